//! `__attribute__((...))` and `[[...]]`

use super::{Checker, Parsed};
use crate::front::opencl::entities::Traits;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::{Span, TokenIndex};
use crate::front::opencl::types::{Layouts, RecordAttributes, Scalar, Shape, Space, Ty};

/// What the attributes of one declaration say.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub traits: Traits,
    pub align: Option<u32>,
    pub is_packed: bool,
    pub is_unused: bool,
    pub may_alias: bool,
    /// From `__asm__("name")`.
    pub symbol: Option<Name>,
    pub space: Space,
    /// From `ext_vector_type`, or in bytes from `vector_size`.
    pub lanes: Option<(VectorSize, TokenIndex)>,
    /// From `mode`: the width and the kind of a number, whose sign stays the type's own.
    pub mode: Option<(Scalar, TokenIndex)>,
    pub kernel: KernelAttributes,
    /// 0 leaves the count to the compiler.
    pub unroll: Option<u32>,
}

impl Attributes {
    pub fn of_record(&self) -> RecordAttributes {
        RecordAttributes { is_packed: self.is_packed, align: self.align, may_alias: self.may_alias }
    }

    /// Whether some of them, or a specifier, can belong only to a function.
    pub fn need_function(&self) -> bool {
        self.traits.intersects(Traits::KERNEL | Traits::INLINE | Traits::OVERLOADABLE)
            || self.kernel != KernelAttributes::default()
    }
}

#[derive(Clone, Copy)]
pub enum VectorSize {
    Lanes(u32),
    Bytes(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct KernelAttributes {
    pub required_size: Option<[u32; 3]>,
    pub size_hint: Option<[u32; 3]>,
    pub type_hint: Option<Ty>,
    pub sub_group_size: Option<u32>,
}

impl KernelAttributes {
    /// With what an earlier declaration said, where this one is silent.
    pub fn or(self, earlier: KernelAttributes) -> KernelAttributes {
        KernelAttributes {
            required_size: self.required_size.or(earlier.required_size),
            size_hint: self.size_hint.or(earlier.size_hint),
            type_hint: self.type_hint.or(earlier.type_hint),
            sub_group_size: self.sub_group_size.or(earlier.sub_group_size),
        }
    }
}

#[derive(Clone, Copy)]
enum Attribute {
    Trait(Traits),
    Aligned,
    Packed,
    Unused,
    Used,
    MayAlias,
    InSpace(Space),
    NumberedSpace,
    ExtVectorType,
    VectorSize,
    Mode,
    RequiredSize,
    SizeHint,
    TypeHint,
    SubGroupSize,
    UnrollHint,
    /// It changes no result.
    Ignored,
    /// To ignore it would change what the program does.
    Unsupported,
}

fn attribute(name: &str) -> Option<Attribute> {
    use Attribute::*;
    let name = name.strip_prefix("__").and_then(|it| it.strip_suffix("__")).unwrap_or(name);
    Some(match name {
        "overloadable" => Trait(Traits::OVERLOADABLE),
        "always_inline" => Trait(Traits::ALWAYS_INLINE),
        "noinline" => Trait(Traits::NO_INLINE),
        "optnone" => Trait(Traits::OPT_NONE),
        "noreturn" => Trait(Traits::NO_RETURN),
        "const" => Trait(Traits::CONST),
        "pure" => Trait(Traits::PURE),
        "weak" => Trait(Traits::WEAK),
        "noduplicate" => Trait(Traits::NO_DUPLICATE),
        "gnu_inline" => Trait(Traits::GNU_INLINE),
        "may_alias" => MayAlias,
        "aligned" => Aligned,
        "packed" => Packed,
        "unused" => Unused,
        "used" => Used,
        "opencl_private" => InSpace(Space::Private),
        "opencl_global" => InSpace(Space::Global),
        "opencl_constant" => InSpace(Space::Constant),
        "opencl_local" => InSpace(Space::Local),
        "opencl_generic" => InSpace(Space::Generic),
        "ext_vector_type" => ExtVectorType,
        "vector_size" => VectorSize,
        "mode" => Mode,
        "reqd_work_group_size" => RequiredSize,
        "work_group_size_hint" => SizeHint,
        "vec_type_hint" => TypeHint,
        "intel_reqd_sub_group_size" => SubGroupSize,
        "opencl_unroll_hint" => UnrollHint,
        "align_value"
        | "alloc_align"
        | "alloc_size"
        | "assume_aligned"
        | "internal_linkage"
        | "no_sanitize"
        | "noescape"
        | "not_tail_called"
        | "returns_nonnull"
        | "uninitialized"
        | "annotate"
        | "artificial"
        | "cold"
        | "convergent"
        | "deprecated"
        | "fallthrough"
        | "flatten"
        | "format"
        | "hot"
        | "leaf"
        | "malloc"
        | "minsize"
        | "nodebug"
        | "nonnull"
        | "nosvm"
        | "nothrow"
        | "section"
        | "visibility"
        | "warn_unused_result"
        | "amdgpu_flat_work_group_size"
        | "amdgpu_num_sgpr"
        | "amdgpu_num_vgpr"
        | "amdgpu_waves_per_eu"
        | "endian" => Ignored,
        "address_space" => NumberedSpace,
        "alias" | "cleanup" | "constructor" | "destructor" | "enable_if" | "unavailable"
        | "transparent_union" | "weakref" => Unsupported,
        _ => return None,
    })
}

/// What `[[name]]` means without a vendor's prefix.
fn standard_attribute(name: &str) -> Option<Attribute> {
    match name.trim_matches('_') {
        "maybe_unused" => Some(Attribute::Unused),
        "noreturn" | "Noreturn" => Some(Attribute::Trait(Traits::NO_RETURN)),
        "deprecated" | "fallthrough" | "nodiscard" => Some(Attribute::Ignored),
        _ => None,
    }
}

/// For `__has_attribute`.
pub fn is_known_attribute(name: &str) -> bool {
    !matches!(attribute(name), None | Some(Attribute::Unsupported))
}

impl Checker<'_> {
    #[inline]
    pub(super) fn is_at_attributes(&self) -> bool {
        self.token.keyword == Keyword::Attribute
            || self.token.kind == Kind::OpenBracket && self.next_token().kind == Kind::OpenBracket
    }

    /// Adds any that stand here.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Parsed {
        while self.is_at_attributes() {
            self.attribute_list(into)?;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Parsed {
        let is_gnu = self.eat_keyword(Keyword::Attribute);
        let (open, close) = match is_gnu {
            true => (Kind::OpenParen, Kind::CloseParen),
            false => (Kind::OpenBracket, Kind::CloseBracket),
        };
        self.expect(open)?;
        self.expect(open)?;
        loop {
            if self.token.kind == Kind::Word {
                let meaning =
                    if is_gnu { attribute(&self.token.name.text()) } else { self.after_vendor()? };
                self.attribute(meaning, into)?;
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(close)?;
        self.expect(close)
    }

    /// Passes any `vendor::`, and says what the name after it means.
    fn after_vendor(&mut self) -> Parsed<Option<Attribute>> {
        let first = self.token.name.text();
        if self.next_token().kind != Kind::Colon {
            return Ok(standard_attribute(&first));
        }
        self.move_to(self.position + 2);
        self.expect(Kind::Colon)?;
        let is_known = matches!(first.trim_matches('_'), "gnu" | "clang" | "Clang");
        Ok(attribute(&self.token.name.text()).filter(|_| is_known))
    }

    /// The index of the first token from `index` on that belongs to no attribute.
    pub(super) fn after_attributes(&self, mut index: TokenIndex) -> TokenIndex {
        loop {
            let token = self.token_at(index);
            index = match token.kind {
                _ if token.keyword == Keyword::Attribute => self.closing(index + 1) + 1,
                Kind::OpenBracket if self.token_at(index + 1).kind == Kind::OpenBracket => {
                    self.closing(index) + 1
                }
                _ => return index,
            };
        }
    }

    /// At its name.
    fn attribute(&mut self, meaning: Option<Attribute>, into: &mut Attributes) -> Parsed {
        let name = self.token.name;
        let at = self.advance();
        let has_operands = self.token.kind == Kind::OpenParen;
        match meaning {
            Some(Attribute::Trait(traits)) => into.traits |= traits,
            Some(Attribute::Packed) => into.is_packed = true,
            Some(Attribute::Unused) => into.is_unused = true,
            Some(Attribute::Used) => {
                into.is_unused = true;
                into.traits |= Traits::USED;
            }
            Some(Attribute::MayAlias) => into.may_alias = true,
            Some(Attribute::InSpace(space)) => into.space = space,
            Some(Attribute::NumberedSpace) => {
                self.expect(Kind::OpenParen)?;
                let number = self.integer_constant()?.unwrap_or(0);
                self.expect(Kind::CloseParen)?;
                match number.try_into().ok().and_then(Space::of_number) {
                    Some(space) => into.space = space,
                    None => self.unsupported(at, &format!("the address space {number}")),
                }
            }
            Some(Attribute::Aligned) if has_operands => {
                let [bytes] = self.positive_operands()?;
                self.raise_alignment(into, bytes.into(), at);
            }
            // As in clang, for any target.
            Some(Attribute::Aligned) => into.align = into.align.max(Some(16)),
            Some(Attribute::ExtVectorType) => {
                let [lanes] = self.positive_operands()?;
                into.lanes = Some((VectorSize::Lanes(lanes), at));
            }
            Some(Attribute::VectorSize) => {
                let [bytes] = self.positive_operands()?;
                into.lanes = Some((VectorSize::Bytes(bytes), at));
            }
            Some(Attribute::Mode) => into.mode = self.mode()?.map(|mode| (mode, at)),
            Some(Attribute::RequiredSize) => {
                into.kernel.required_size.get_or_insert(self.positive_operands()?);
            }
            Some(Attribute::SizeHint) => {
                into.kernel.size_hint.get_or_insert(self.positive_operands()?);
            }
            Some(Attribute::SubGroupSize) => {
                let [size] = self.positive_operands()?;
                into.kernel.sub_group_size = Some(size);
            }
            Some(Attribute::TypeHint) => into.kernel.type_hint = self.type_hint(at)?,
            Some(Attribute::UnrollHint) => {
                let [count] = if has_operands { self.positive_operands()? } else { [0] };
                into.unroll = Some(count);
            }
            known => {
                match known {
                    Some(Attribute::Ignored) => {}
                    Some(_) => self.unsupported(at, &format!("the attribute `{name}`")),
                    None => {
                        let text = format!("the unknown attribute `{name}` is ignored");
                        self.warn(Warning::UnknownAttributes, Span::of(at), text);
                    }
                }
                if has_operands {
                    self.move_to(self.closing(self.position) + 1);
                }
            }
        }
        Ok(())
    }

    /// `_Alignas(...)`, after its keyword.
    pub(super) fn alignas(&mut self, into: &mut Attributes) -> Parsed {
        let at = self.previous();
        self.expect(Kind::OpenParen)?;
        let bytes = if self.starts_type(self.token) {
            let ty = self.type_name()?;
            self.environment.align(ty).into()
        } else {
            self.integer_constant()?.unwrap_or(0)
        };
        if bytes != 0 {
            self.raise_alignment(into, bytes, at);
        }
        self.expect(Kind::CloseParen)
    }

    fn raise_alignment(&mut self, into: &mut Attributes, bytes: i128, at: TokenIndex) {
        match u32::try_from(bytes).ok().filter(|bytes| bytes.is_power_of_two()) {
            Some(bytes) => into.align = into.align.max(Some(bytes)),
            None => self
                .error_at(at, format!("an alignment must be a power of two, which {bytes} is not")),
        }
    }

    fn positive_operands<const N: usize>(&mut self) -> Parsed<[u32; N]> {
        let mut numbers = [1; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            self.expect(if index == 0 { Kind::OpenParen } else { Kind::Comma })?;
            let first = self.position;
            match self.integer_constant()?.map(u32::try_from) {
                Some(Ok(value @ 1..)) => *number = value,
                Some(_) => self.error_at(first, "the attribute needs a positive number of 32 bits"),
                None => {}
            }
        }
        self.expect(Kind::CloseParen)?;
        Ok(numbers)
    }

    /// The operand of `mode`, in its brackets.
    fn mode(&mut self) -> Parsed<Option<Scalar>> {
        self.expect(Kind::OpenParen)?;
        let name = self.token.name;
        let token = self.expect_identifier("the name of a mode")?;
        self.expect(Kind::CloseParen)?;
        Ok(Some(match name.text().trim_matches('_') {
            "QI" | "byte" => Scalar::SChar,
            "HI" => Scalar::Short,
            "SI" => Scalar::Int,
            "DI" => Scalar::Long,
            "word" | "pointer" if self.rules.address_bits == 64 => Scalar::Long,
            "word" | "pointer" => Scalar::Int,
            "SF" => Scalar::Float,
            "DF" => Scalar::Double,
            _ => {
                self.unsupported(token, &format!("the mode `{name}`"));
                return Ok(None);
            }
        }))
    }

    /// The type that the attribute `mode`, at that token, makes of a declared one.
    pub(super) fn in_mode(&mut self, ty: Ty, mode: Scalar, at: TokenIndex) -> Ty {
        let scalar = match ty.shape() {
            Shape::Error => return ty,
            Shape::Scalar(own) if own.is_float() != mode.is_float() => {
                return self
                    .error_type(Span::of(at), format!("this mode does not fit {}", ty.quoted()));
            }
            Shape::Scalar(own) if own.is_float() || own.is_signed() => mode,
            Shape::Scalar(_) => Scalar::integer(mode.bytes(), false),
            _ => {
                self.unsupported(at, &format!("`mode` for {}", ty.quoted()));
                return Ty::ERROR;
            }
        };
        Ty::from(scalar).qualified_like(ty)
    }

    fn type_hint(&mut self, at: TokenIndex) -> Parsed<Option<Ty>> {
        self.expect(Kind::OpenParen)?;
        let ty = self.type_name()?;
        self.expect(Kind::CloseParen)?;
        let is_fit = ty.lanes().is_some_and(|(element, _)| element.element().is_some());
        if !is_fit && !ty.is_error() {
            self.error_at(at, format!("{} is no type to vectorise for", ty.quoted()));
        }
        Ok(is_fit.then_some(ty))
    }
}
