//! Types, identified by content.

use std::fmt;
use std::sync::OnceLock;

use super::intern::Interner;
use super::shader::Declaration;
use super::{LayoutCache, Restrictions, Symbol, TypeFeatures, keywords};

/// A handle to a type. Equal types have equal handles, in every module of the process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

// Integers, opaque pointers and keyword types are encoded in the handle itself.
const TAG: u32 = 3 << 30;
const SIMPLE: u32 = 0;
const INTEGER: u32 = 1 << 30;
const POINTER: u32 = 2 << 30;
const COMPOUND: u32 = 3 << 30;

/// LLVM's own limits.
pub const MAX_INT_WIDTH: u32 = 1 << 23;
pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

keywords! {
    /// The types that are one keyword.
    Simple {
        Void = "void", Float = "float", Double = "double", Half = "half", BFloat = "bfloat",
        X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128", Label = "label",
        Metadata = "metadata", Token = "token", X86Mmx = "x86_mmx", X86Amx = "x86_amx",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Simple(Simple),
    Int(u32),
    /// `pointee` is present in modules with typed pointers.
    Pointer {
        space: u32,
        pointee: Option<Type>,
    },
    Vector {
        element: Type,
        lanes: u32,
        scalable: bool,
    },
    Array {
        element: Type,
        length: u64,
    },
    Struct {
        fields: &'a [Type],
        packed: bool,
    },
    /// A struct with a name. `stem` lacks the numeric suffix that front ends add; `key` stands for
    /// the content. [`Type::struct_body`] gives the fields.
    Named {
        stem: Symbol,
        key: u128,
    },
    Function {
        result: Type,
        params: &'a [Type],
        variadic: bool,
    },
    Target {
        name: Symbol,
        types: &'a [Type],
        ints: &'a [u32],
    },
}

struct Node {
    kind: TypeKind<'static>,
    declaration: Option<Box<Declaration>>,
    /// The literal struct behind a name. Set after creation, as typed pointers allow cycles.
    body: OnceLock<Type>,
    restrictions: OnceLock<Restrictions>,
    features: OnceLock<TypeFeatures>,
    layouts: LayoutCache,
}

static NODES: Interner<Node> = Interner::new();

impl Type {
    pub const VOID: Type = Type::simple(Simple::Void);
    pub const HALF: Type = Type::simple(Simple::Half);
    pub const BFLOAT: Type = Type::simple(Simple::BFloat);
    pub const FLOAT: Type = Type::simple(Simple::Float);
    pub const DOUBLE: Type = Type::simple(Simple::Double);
    pub const LABEL: Type = Type::simple(Simple::Label);
    pub const METADATA: Type = Type::simple(Simple::Metadata);
    pub const TOKEN: Type = Type::simple(Simple::Token);
    pub const X86_AMX: Type = Type::simple(Simple::X86Amx);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);

    pub const fn simple(simple: Simple) -> Type {
        Type(SIMPLE | simple as u32)
    }

    pub const fn int(width: u32) -> Type {
        Type(INTEGER | width)
    }

    pub const fn opaque_pointer(space: u32) -> Type {
        Type(POINTER | space)
    }

    pub fn vector(element: Type, lanes: u32) -> Type {
        Type::new(TypeKind::Vector { element, lanes, scalable: false })
    }

    pub fn array(element: Type, length: u64) -> Type {
        Type::new(TypeKind::Array { element, length })
    }

    pub fn function(result: Type, params: &[Type]) -> Type {
        Type::new(TypeKind::Function { result, params, variadic: false })
    }

    pub fn new(kind: TypeKind) -> Type {
        match kind {
            TypeKind::Simple(simple) => Type::simple(simple),
            TypeKind::Int(width) => Type::int(width),
            TypeKind::Pointer { space, pointee: None } => Type::opaque_pointer(space),
            _ => Type::compound(kind, None),
        }
    }

    /// A shader's array, struct, typed pointer or target type. It equals no type of the same kind
    /// with another declaration, or with none.
    pub fn declared(kind: TypeKind, declaration: &Declaration) -> Type {
        Type::compound(kind, Some(declaration))
    }

    fn compound(kind: TypeKind, declaration: Option<&Declaration>) -> Type {
        let is_same = |node: &Node| node.kind == kind && node.declaration.as_deref() == declaration;
        let create = || Node {
            kind: kind.leak(),
            declaration: declaration.cloned().map(Box::new),
            body: OnceLock::new(),
            restrictions: OnceLock::new(),
            features: OnceLock::new(),
            layouts: LayoutCache::default(),
        };
        let symbol = declaration.map(|declaration| declaration.symbol);
        Type(COMPOUND | NODES.intern((kind, symbol), is_same, create))
    }

    #[inline]
    pub fn declaration(self) -> Option<&'static Declaration> {
        self.node()?.declaration.as_deref()
    }

    #[inline]
    pub fn kind(self) -> TypeKind<'static> {
        let payload = self.0 & !TAG;
        match self.0 & TAG {
            SIMPLE => TypeKind::Simple(Simple::ALL[payload as usize]),
            INTEGER => TypeKind::Int(payload),
            POINTER => TypeKind::Pointer { space: payload, pointee: None },
            _ => NODES.get(payload).kind,
        }
    }

    #[inline]
    fn node(self) -> Option<&'static Node> {
        (self.0 & TAG == COMPOUND).then(|| NODES.get(self.0 & !TAG))
    }

    pub(super) fn layout_cache(self) -> Option<&'static LayoutCache> {
        self.node().map(|node| &node.layouts)
    }

    /// Gives a named struct its fields. The key decides them, so a repeat changes nothing.
    pub fn define(self, literal: Type) {
        if let Some(node) = self.node() {
            node.body.get_or_init(|| literal);
        }
    }

    /// The fields of a literal or named struct, and whether it is packed. `None` if it is opaque.
    pub fn struct_body(self) -> Option<(&'static [Type], bool)> {
        let node = self.node()?;
        match node.kind {
            TypeKind::Struct { fields, packed } => Some((fields, packed)),
            _ => node.body.get()?.struct_body(),
        }
    }

    #[inline]
    pub fn int_width(self) -> Option<u32> {
        self.is_int().then_some(self.0 & !TAG)
    }

    #[inline]
    pub fn is_int(self) -> bool {
        self.0 & TAG == INTEGER
    }

    #[inline]
    pub fn float_width(self) -> Option<u32> {
        match self {
            Type::HALF | Type::BFLOAT => Some(16),
            Type::FLOAT => Some(32),
            Type::DOUBLE => Some(64),
            _ if self == Type::simple(Simple::X86Fp80) => Some(80),
            _ if self == Type::simple(Simple::Fp128) => Some(128),
            _ if self == Type::simple(Simple::PpcFp128) => Some(128),
            _ => None,
        }
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.float_width().is_some()
    }

    /// The address space, if this is a pointer.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    /// What a typed pointer points at.
    #[inline]
    pub fn pointee(self) -> Option<Type> {
        match self.node()?.kind {
            TypeKind::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    /// A pointer to `pointee` in the same space and dialect as this pointer.
    #[inline]
    pub fn repoint(self, pointee: Type) -> Type {
        match self.kind() {
            TypeKind::Pointer { space, pointee: Some(_) } => {
                Type::new(TypeKind::Pointer { space, pointee: Some(pointee) })
            }
            _ => self,
        }
    }

    /// True for fixed and scalable vectors.
    #[inline]
    pub fn is_vector(self) -> bool {
        self.node().is_some_and(|node| matches!(node.kind, TypeKind::Vector { .. }))
    }

    /// The length of a fixed vector.
    #[inline]
    pub fn lanes(self) -> Option<u32> {
        match self.node()?.kind {
            TypeKind::Vector { lanes, scalable: false, .. } => Some(lanes),
            _ => None,
        }
    }

    /// A vector's element type, or the type itself.
    #[inline]
    pub fn scalar(self) -> Type {
        match self.node().map(|node| &node.kind) {
            Some(TypeKind::Vector { element, .. }) => *element,
            _ => self,
        }
    }

    /// `scalar`, or a vector of it if this is a vector.
    #[inline]
    pub fn with_scalar(self, scalar: Type) -> Type {
        match self.kind() {
            TypeKind::Vector { lanes, scalable, .. } => {
                Type::new(TypeKind::Vector { element: scalar, lanes, scalable })
            }
            _ => scalar,
        }
    }

    /// True for arrays and structs.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        use TypeKind::*;
        self.node().is_some_and(|n| matches!(n.kind, Array { .. } | Struct { .. } | Named { .. }))
    }

    /// Whether clang made this struct of a union. It then shows only one of the members.
    pub fn is_union(self) -> bool {
        matches!(self.kind(), TypeKind::Named { stem, .. } if stem.as_str().starts_with("union."))
    }

    /// How many members a struct, array or fixed vector has.
    pub fn member_count(self) -> Option<u64> {
        match self.kind() {
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { .. } => self.lanes().map(u64::from),
            _ => self.struct_body().map(|(fields, _)| fields.len() as u64),
        }
    }

    /// The type of a member. Only a struct's index is checked.
    pub fn member(self, index: u64) -> Option<Type> {
        match self.kind() {
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => Some(element),
            _ => self.struct_body()?.0.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The width of an integer, a float or a fixed vector of them. Pointers need a layout.
    pub fn primitive_bits(self) -> Option<u64> {
        let scalar = self.scalar();
        let lanes = if scalar == self { 1 } else { self.lanes()? };
        Some(u64::from(scalar.int_width().or(scalar.float_width())?) * u64::from(lanes))
    }

    /// Whether values of this type have a size in memory.
    #[inline]
    pub fn is_sized(self) -> bool {
        !self.restrictions().contains(Restrictions::UNSIZED)
    }

    #[inline]
    pub fn restrictions(self) -> Restrictions {
        match self.node() {
            Some(node) => *node.restrictions.get_or_init(|| Restrictions::of(self)),
            None if self.0 & TAG != SIMPLE || self.is_float() => Restrictions::empty(),
            None => Restrictions::of(self),
        }
    }

    /// What a value of this type has, in itself or behind a typed pointer.
    #[inline]
    pub fn features(self) -> TypeFeatures {
        match self.node() {
            Some(node) => *node.features.get_or_init(|| TypeFeatures::of_compound(self)),
            None => TypeFeatures::of_scalar(self),
        }
    }

    /// The result type, parameter types and variadic flag of a function type.
    #[inline]
    pub fn as_function(self) -> Option<(Type, &'static [Type], bool)> {
        match self.kind() {
            TypeKind::Function { result, params, variadic } => Some((result, params, variadic)),
            _ => None,
        }
    }

    /// Spells the type. `named` spells the structs that have names.
    pub fn write<W: fmt::Write>(
        self,
        out: &mut W,
        named: &mut impl FnMut(&mut W, Type) -> fmt::Result,
    ) -> fmt::Result {
        let mut list = |out: &mut W, types: &[Type]| {
            types.iter().enumerate().try_for_each(|(i, ty)| {
                out.write_str(if i == 0 { "" } else { ", " })?;
                ty.write(out, named)
            })
        };
        // What tells a shader's type from others of its shape comes first, as in `signed i32*`.
        match (self.declaration(), self.kind()) {
            (None, _) | (_, TypeKind::Named { .. }) => {}
            (Some(declared), TypeKind::Target { .. }) => {
                return write!(out, "%{}", declared.symbol);
            }
            (Some(declared), _) if declared.is_matrix => out.write_str("matrix ")?,
            (Some(declared), _) => write!(out, "{} ", declared.symbol)?,
        }
        match self.kind() {
            TypeKind::Simple(simple) => out.write_str(simple.keyword()),
            TypeKind::Int(width) => write!(out, "i{width}"),
            TypeKind::Pointer { space, pointee } => {
                match pointee {
                    Some(pointee) => list(out, &[pointee])?,
                    None => out.write_str("ptr")?,
                }
                if space != 0 {
                    write!(out, " addrspace({space})")?;
                }
                out.write_str(if pointee.is_some() { "*" } else { "" })
            }
            TypeKind::Vector { element, lanes, scalable } => {
                write!(out, "<{}{lanes} x ", if scalable { "vscale x " } else { "" })?;
                list(out, &[element])?;
                out.write_char('>')
            }
            TypeKind::Array { element, length } => {
                write!(out, "[{length} x ")?;
                list(out, &[element])?;
                out.write_char(']')
            }
            TypeKind::Struct { fields: [], packed } => {
                out.write_str(if packed { "<{}>" } else { "{}" })
            }
            TypeKind::Struct { fields, packed } => {
                out.write_str(if packed { "<{ " } else { "{ " })?;
                list(out, fields)?;
                out.write_str(if packed { " }>" } else { " }" })
            }
            TypeKind::Named { .. } => named(out, self),
            TypeKind::Function { result, params, variadic } => {
                list(out, &[result])?;
                out.write_str(" (")?;
                list(out, params)?;
                if variadic {
                    out.write_str(if params.is_empty() { "..." } else { ", ..." })?;
                }
                out.write_char(')')
            }
            TypeKind::Target { name, types, ints } => {
                write!(out, "target(\"{}\"", name.as_str())?;
                out.write_str(if types.is_empty() { "" } else { ", " })?;
                list(out, types)?;
                ints.iter().try_for_each(|int| write!(out, ", {int}"))?;
                out.write_char(')')
            }
        }
    }
}

impl TypeKind<'_> {
    fn leak(self) -> TypeKind<'static> {
        use TypeKind::*;
        match self {
            Simple(simple) => Simple(simple),
            Int(width) => Int(width),
            Pointer { space, pointee } => Pointer { space, pointee },
            Vector { element, lanes, scalable } => Vector { element, lanes, scalable },
            Array { element, length } => Array { element, length },
            Struct { fields, packed } => Struct { fields: fields.to_vec().leak(), packed },
            Named { stem, key } => Named { stem, key },
            Function { result, params, variadic } => {
                Function { result, params: params.to_vec().leak(), variadic }
            }
            Target { name, types, ints } => {
                Target { name, types: types.to_vec().leak(), ints: ints.to_vec().leak() }
            }
        }
    }
}

/// For messages: a named struct shows its stem.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, &mut |f, ty| match ty.kind() {
            TypeKind::Named { stem, .. } => write!(f, "%{stem}"),
            _ => Ok(()),
        })
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
