//! What a declaration starts with: its storage class, its qualifiers and its basic type.

use rspirv::spirv::AccessQualifier;

use super::attributes::{Attributes, VectorSize};
use super::scopes::nearest;
use super::{Checker, Parsed};
use crate::builtins::{Handle, ImageType};
use crate::front::opencl::entities::{Entity, Traits};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Keyword, Kind, Name, Token};
use crate::front::opencl::tree::{Span, TokenIndex};
use crate::front::opencl::types::{Qualifiers, Scalar, Shape, Space, Ty};

const TAG_WORDS: [&str; 3] = ["struct", "union", "enum"];
const WORDS_BEFORE_TYPES: [&str; 21] = [
    "const",
    "constant",
    "global",
    "local",
    "private",
    "volatile",
    "static",
    "extern",
    "typedef",
    "inline",
    "kernel",
    "unsigned",
    "read_only",
    "write_only",
    "__constant",
    "__global",
    "__local",
    "__private",
    "__kernel",
    "__read_only",
    "__write_only",
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Unstated,
    Typedef,
    Extern,
    Static,
}

#[derive(Clone, Copy)]
pub struct Specifiers {
    pub ty: Ty,
    pub storage: Storage,
    /// With `inline` and `kernel` among its traits.
    pub attributes: Attributes,
    pub first: TokenIndex,
}

/// The qualifiers among specifiers, or after a `*`.
#[derive(Clone, Copy, Default)]
pub struct Qualification {
    pub qualifiers: Qualifiers,
    pub space: Space,
}

/// The words so far that make up the type.
#[derive(Default)]
struct TypeWords {
    /// What is neither a sign nor a size.
    base: Option<Ty>,
    /// Whether `signed` or `unsigned` was said, and which.
    is_signed: Option<bool>,
    is_short: bool,
    longs: u8,
    access: Option<(AccessQualifier, TokenIndex)>,
    is_pipe: bool,
    is_atomic: bool,
}

impl TypeWords {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.is_signed.is_none() && !self.is_short && self.longs == 0
    }
}

impl Checker<'_> {
    /// Whether a token can start the name of a type.
    #[inline]
    pub(super) fn starts_type(&self, token: Token) -> bool {
        use Keyword::*;
        match token.keyword {
            None => {
                token.kind == Kind::Word
                    && matches!(self.look_up(token.name), Some(Entity::Typedef(_)))
            }
            Const | Volatile | Restrict | Global | Local | Constant | Private | Generic
            | ReadOnly | WriteOnly | ReadWrite | Void | Bool | Char | Short | Int | Long | Half
            | Float | Double | Signed | Unsigned | Struct | Union | Enum | Typeof | Atomic
            | Pipe | Image | Attribute => true,
            _ => false,
        }
    }

    /// Whether the current token starts a declaration. Two identifiers in a row can be nothing else.
    #[inline]
    pub(super) fn starts_declaration(&self) -> bool {
        use Keyword::*;
        match self.token.keyword {
            Typedef | Extern | Static | Auto | Register | Inline | Kernel | Noreturn | Alignas
            | StaticAssert | AutoType => true,
            _ => {
                self.starts_type(self.token)
                    || self.token.is_identifier() && self.is_meant_for_type()
            }
        }
    }

    /// Of the current identifier, which names no type.
    fn is_meant_for_type(&self) -> bool {
        let next = self.next_token();
        let precedes_type = match next.kind {
            Kind::Word if next.is_identifier() => return true,
            Kind::Word => self.starts_type(next),
            Kind::Star => self.token_at(self.position + 2).is_identifier(),
            _ => false,
        };
        precedes_type
            && self.look_up(self.token.name).is_none_or(|it| it == super::scopes::UNDECLARED)
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let first = self.position;
        let mut result = Specifiers {
            ty: Ty::ERROR,
            storage: Storage::Unstated,
            attributes: Attributes::default(),
            first,
        };
        let mut words = TypeWords::default();
        let mut qualification = Qualification::default();
        while self.token.kind == Kind::Word || self.is_at_attributes() {
            if self.token.is_identifier() {
                self.mend_keyword(words.is_empty());
            }
            let is_specifier = self.qualifier(&mut qualification)
                || self.type_word(&mut words, result.storage)?
                || self.declaration_word(&mut result)?;
            if !is_specifier {
                break;
            }
        }
        if self.position == first && !self.token.is_identifier() {
            return Err(self.expected("a type"));
        }
        if result.attributes.space != Space::Unstated {
            qualification.space = result.attributes.space;
        }
        let span = Span { first, last: self.previous().max(first), main: first };
        let ty = self.basic_type(&words, span);
        let ty = self.as_vector(ty, &mut result.attributes);
        result.ty = self.qualified(ty, qualification, first);
        Ok(result)
    }

    /// Reports a word that is clearly a mistyped keyword, and takes it for that.
    #[inline]
    fn mend_keyword(&mut self, lacks_type: bool) {
        let next = self.next_token();
        if !lacks_type || !matches!(next.kind, Kind::Word | Kind::OpenBrace) {
            return;
        }
        if self.look_up(self.token.name).is_some() {
            return;
        }
        let opens_members = next.kind == Kind::OpenBrace
            || next.is_identifier()
                && (self.token_at(self.position + 2).kind == Kind::OpenBrace
                    || self.look_up_tag(next.name, false).is_some());
        let precedes_type = next.keyword != Keyword::None || self.starts_type(next);
        let meant = match (opens_members, precedes_type) {
            (_, true) => nearest(self.token.name, WORDS_BEFORE_TYPES.map(Name::new).into_iter()),
            (true, _) => nearest(self.token.name, TAG_WORDS.map(Name::new).into_iter()),
            _ => None,
        };
        if let Some(meant) = meant {
            let text = format!("there is no type `{}`", self.token.name);
            let message = self.message(Span::of(self.position), text);
            self.report(message.help(format!("did you mean `{meant}`?")), self.position);
            self.token = self.token.replaced(Kind::Word, meant);
        }
    }

    /// Takes a qualifier if one stands here.
    pub(super) fn qualifier(&mut self, into: &mut Qualification) -> bool {
        let (qualifiers, space) = match self.token.keyword {
            Keyword::Const => (Qualifiers::CONST, Space::Unstated),
            Keyword::Volatile => (Qualifiers::VOLATILE, Space::Unstated),
            Keyword::Restrict => (Qualifiers::RESTRICT, Space::Unstated),
            Keyword::Private => (Qualifiers::empty(), Space::Private),
            Keyword::Global => (Qualifiers::empty(), Space::Global),
            Keyword::Constant => (Qualifiers::empty(), Space::Constant),
            Keyword::Local => (Qualifiers::empty(), Space::Local),
            Keyword::Generic => (Qualifiers::empty(), Space::Generic),
            _ => return false,
        };
        let at = self.advance();
        if space == Space::Generic && !self.rules.has_generic_space {
            self.error_at(
                at,
                "there is no generic address space in this version of OpenCL C, or on this device",
            );
        }
        into.qualifiers |= qualifiers;
        into.space = self.one_space(into.space, space, at);
        true
    }

    fn one_space(&mut self, earlier: Space, later: Space, at: TokenIndex) -> Space {
        if earlier != later && earlier.min(later) != Space::Unstated {
            let (earlier, later) = (earlier.keyword(), later.keyword());
            self.error_at(at, format!("a type cannot be both `{earlier}` and `{later}`"));
        }
        earlier.max(later)
    }

    pub(super) fn qualified(
        &mut self,
        mut ty: Ty,
        qualification: Qualification,
        at: TokenIndex,
    ) -> Ty {
        let is_restricted = qualification.qualifiers.contains(Qualifiers::RESTRICT);
        if is_restricted && ty.innermost_element().pointee().is_none() && !ty.is_error() {
            self.error_at(at, format!("`restrict` needs a pointer, not {}", ty.quoted()));
        }
        ty.qualifiers |= qualification.qualifiers;
        ty.in_space(self.one_space(ty.space, qualification.space, at))
    }

    /// Takes a storage class, a function specifier or attributes.
    fn declaration_word(&mut self, into: &mut Specifiers) -> Parsed<bool> {
        let (at, word) = (self.position, self.token.name);
        let storage = match self.token.keyword {
            Keyword::Typedef => Storage::Typedef,
            Keyword::Extern => Storage::Extern,
            Keyword::Static => Storage::Static,
            _ if self.is_at_attributes() => {
                return self.attributes(&mut into.attributes).map(|()| true);
            }
            keyword => {
                match keyword {
                    Keyword::Inline => into.attributes.traits |= Traits::INLINE,
                    Keyword::Kernel => into.attributes.traits |= Traits::KERNEL,
                    Keyword::Noreturn => into.attributes.traits |= Traits::NO_RETURN,
                    Keyword::Auto | Keyword::Register
                        if self.pragmas.at(at).enables_storage_classes => {}
                    Keyword::Auto | Keyword::Register => {
                        self.error_at(at, format!("OpenCL C has no `{word}`"))
                    }
                    Keyword::Extension | Keyword::Alignas => {}
                    _ => return Ok(false),
                }
                self.advance();
                if keyword == Keyword::Alignas {
                    self.alignas(&mut into.attributes)?;
                }
                return Ok(true);
            }
        };
        let is_allowed =
            self.rules.version >= (1, 2) || self.pragmas.at(at).enables_storage_classes;
        if storage != Storage::Typedef && !is_allowed {
            self.error_at(at, format!("`{word}` needs OpenCL C 1.2"));
        } else if into.storage != Storage::Unstated && into.storage != storage {
            self.error_at(at, "a declaration can have only one storage class");
        }
        into.storage = storage;
        self.advance();
        Ok(true)
    }

    /// Takes a word of the type.
    fn type_word(&mut self, words: &mut TypeWords, storage: Storage) -> Parsed<bool> {
        let at = self.position;
        let base = match self.token.keyword {
            Keyword::None if words.is_empty() && self.token.kind == Kind::Word => {
                match self.named_type() {
                    Some(ty) => ty,
                    None => return Ok(false),
                }
            }
            Keyword::Struct | Keyword::Union => {
                self.nested(|it| it.record(storage == Storage::Typedef))?
            }
            Keyword::Enum => self.enumeration(storage == Storage::Typedef)?,
            Keyword::Typeof => self.nested(Self::type_of)?,
            Keyword::Atomic if self.next_token().kind == Kind::OpenParen => {
                self.advance();
                words.is_atomic = true;
                self.nested(Self::type_in_brackets)?
            }
            keyword => {
                let base = self.keyword_type();
                if base.is_none() && !self.modifier(keyword, words) {
                    return Ok(false);
                }
                self.advance();
                let Some(base) = base else { return Ok(true) };
                base
            }
        };
        // A word that is no type may have been meant for a qualifier, so the whole is unknown.
        if !words.base.is_some_and(Ty::is_error) && words.base.replace(base).is_some() {
            let message = self.message(Span::of(at), "this declaration has a type already");
            self.report(message.help("a `;` may be missing before this"), at);
        }
        Ok(true)
    }

    fn keyword_type(&self) -> Option<Ty> {
        Some(match self.token.keyword {
            Keyword::Void => Ty::VOID,
            Keyword::Bool => Ty::BOOL,
            Keyword::Char => Scalar::Char.into(),
            Keyword::Int => Ty::INT,
            Keyword::Half => Scalar::Half.into(),
            Keyword::Float => Scalar::Float.into(),
            Keyword::Double => Scalar::Double.into(),
            Keyword::Image => Ty::new(Shape::Handle(Handle::from_name(
                self.token.name.text().strip_suffix("_t")?,
            )?)),
            _ => return None,
        })
    }

    fn modifier(&mut self, keyword: Keyword, words: &mut TypeWords) -> bool {
        let access = match keyword {
            Keyword::ReadOnly => AccessQualifier::ReadOnly,
            Keyword::WriteOnly => AccessQualifier::WriteOnly,
            Keyword::ReadWrite => AccessQualifier::ReadWrite,
            _ => {
                match keyword {
                    Keyword::Signed | Keyword::Unsigned => {
                        let is_signed = keyword == Keyword::Signed;
                        if words.is_signed.replace(is_signed) == Some(!is_signed) {
                            self.error_at(
                                self.position,
                                "a type cannot be both signed and unsigned",
                            );
                        }
                    }
                    Keyword::Short => words.is_short = true,
                    Keyword::Long => words.longs = words.longs.saturating_add(1),
                    Keyword::Pipe => words.is_pipe = true,
                    Keyword::Atomic => words.is_atomic = true,
                    _ => return false,
                }
                return true;
            }
        };
        if words
            .access
            .replace((access, self.position))
            .is_some_and(|(earlier, _)| earlier != access)
        {
            self.error_at(self.position, "a type can have only one access qualifier");
        }
        true
    }

    /// Takes a `typedef`'s name, or a word that is clearly meant for one.
    fn named_type(&mut self) -> Option<Ty> {
        let name = self.token.name;
        let meaning = self.look_up(name);
        if let Some(Entity::Typedef(ty)) = meaning {
            self.advance();
            return Some(ty);
        }
        let next = self.next_token();
        if !matches!(next.kind, Kind::Word | Kind::Star) || next.keyword == Keyword::Attribute {
            return None;
        }
        if meaning == Some(super::scopes::UNDECLARED) {
            self.advance();
            return Some(Ty::ERROR);
        }
        let at = self.advance();
        let message = self.message(Span::of(at), format!("there is no type `{name}`"));
        let message = match self.look_up_tag(name, false) {
            Some(tag) => message.help(format!("did you mean `{}`?", tag.meaning)),
            None => self.with_guess(
                message,
                name,
                |it| matches!(it, Entity::Typedef(ty) if !ty.is_error()),
            ),
        };
        self.report(message, at);
        if meaning.is_none() {
            self.declare(name, Entity::Typedef(Ty::ERROR), self.tokens.site(at));
        }
        Some(Ty::ERROR)
    }

    fn type_of(&mut self) -> Parsed<Ty> {
        self.advance();
        if self.starts_type(self.next_token()) {
            return self.type_in_brackets();
        }
        self.expect(Kind::OpenParen)?;
        let operand = self.expression()?;
        self.expect(Kind::CloseParen)?;
        let ty = self.tree[operand].ty;
        Ok(if ty.space == Space::Private { ty.in_space(Space::Unstated) } else { ty })
    }

    pub(super) fn type_in_brackets(&mut self) -> Parsed<Ty> {
        self.expect(Kind::OpenParen)?;
        let ty = self.type_name()?;
        self.expect(Kind::CloseParen)?;
        Ok(ty)
    }

    fn basic_type(&mut self, words: &TypeWords, span: Span) -> Ty {
        if words.is_empty() && words.is_pipe {
            return self.error_type(span, "a pipe needs the type of its packets");
        }
        if words.is_empty() {
            self.warn(
                Warning::ImplicitInt,
                span,
                "this declaration has no type, and is taken for `int`",
            );
        }
        let mut ty = match sized_and_signed(words) {
            Some(ty) => ty,
            None if words.longs == 1 && words.base == Some(Scalar::Double.into()) => {
                self.unsupported(span.main, "`long double`");
                return Ty::ERROR;
            }
            None => return self.error_type(span, "these words make no type"),
        };
        if words.is_atomic && !ty.is_error() {
            let Some(scalar) = ty.scalar() else {
                return self.error_type(span, "only a number can be atomic");
            };
            ty = Ty::new(Shape::Atomic(scalar));
        }
        self.with_access(ty, words, span)
    }

    pub(super) fn error_type(&mut self, span: Span, text: impl Into<String>) -> Ty {
        self.error(span, text);
        Ty::ERROR
    }

    fn with_access(&mut self, ty: Ty, words: &TypeWords, span: Span) -> Ty {
        let access = words.access.map_or(AccessQualifier::ReadOnly, |(access, _)| access);
        let is_read_write = access == AccessQualifier::ReadWrite;
        if words.is_pipe {
            if is_read_write {
                self.error(span, "a pipe cannot be `read_write`");
            }
            return Ty::new(Shape::Pipe(ty.unqualified(), access));
        }
        let Some((_, at)) = words.access else { return ty };
        match ty.handle() {
            Some(own) if ty.alias().is_some() && own.access().is_some() => {
                if own.access() != Some(access) {
                    self.error_at(at, format!("`{ty}` has another access qualifier already"));
                }
                ty
            }
            Some(Handle::Image(image)) => {
                if is_read_write && self.rules.version < (2, 0) {
                    self.error_at(at, "a `read_write` image needs OpenCL C 2.0");
                }
                Ty::new(Shape::Handle(Handle::Image(ImageType { access, ..image })))
            }
            _ => {
                if !ty.is_error() {
                    self.error_at(at, "only an image or a pipe can have an access qualifier");
                }
                ty
            }
        }
    }

    /// Applies and uses up an attribute that makes a vector.
    pub(super) fn as_vector(&mut self, ty: Ty, attributes: &mut Attributes) -> Ty {
        let Some((size, at)) = attributes.lanes.take().filter(|_| !ty.is_error()) else {
            return ty;
        };
        let Some(element) = ty.scalar().filter(|&element| element != Scalar::Bool) else {
            return self.error_type(Span::of(at), format!("there is no vector of {}", ty.quoted()));
        };
        let lanes = match size {
            VectorSize::Lanes(lanes) => lanes.into(),
            VectorSize::Bytes(bytes) => u64::from(bytes) / element.bytes(),
        };
        if !Ty::is_lane_count(lanes) && ![32, 64, 128].contains(&lanes) {
            self.unsupported(at, &format!("vectors of {lanes} components"));
            return Ty::ERROR;
        }
        Ty::vector(element, lanes as u8).qualified_like(ty)
    }
}

/// `None` if the words contradict each other.
fn sized_and_signed(words: &TypeWords) -> Option<Ty> {
    let base = words.base.unwrap_or(Ty::INT);
    if words.is_signed.is_none() && !words.is_short && words.longs == 0 || base.is_error() {
        return Some(base);
    }
    let is_signed = words.is_signed != Some(false);
    let bytes =
        match (base.scalar().filter(|_| base.alias().is_none())?, words.is_short, words.longs) {
            (Scalar::Char, false, 0) => {
                return Some(if is_signed { Scalar::SChar } else { Scalar::UChar }.into());
            }
            (Scalar::Int, true, 0) => 2,
            (Scalar::Int, false, longs @ 0..=2) => 4 << longs,
            _ => return None,
        };
    Some(Scalar::integer(bytes, is_signed).into())
}
