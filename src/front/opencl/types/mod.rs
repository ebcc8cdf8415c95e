//! The types of OpenCL C.
//!
//! A type is interned, and means the same in every file and every version of one. So a struct's type
//! holds only its [identity](RecordId). What is in it depends on the place, and is looked up there.

mod layout;
mod mangling;
mod record;
mod scalar;
mod spelling;

use std::sync::LazyLock;

use rspirv::spirv::AccessQualifier;

pub use self::layout::Layouts;
pub use self::mangling::{from_param, mangled};
pub use self::record::{Member, Record, RecordAttributes, RecordId, RecordKey};
pub use self::scalar::Scalar;

use super::interned::Interned;
use super::text::Name;
use crate::builtins::Handle;
use crate::ir::intern::Interner;

/// A type with its qualifiers. Those of an array are those of its elements.
///
/// `==` tells apart even two names of one type. Use [`Ty::is`] for what C means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    node: u32,
    pub qualifiers: Qualifiers,
    pub space: Space,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 1 << 1;
        const RESTRICT = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    /// Of a value, or not yet deduced. An object or a pointee always has a space.
    #[default]
    Unstated,
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

impl Space {
    /// In SPIR.
    pub fn number(self) -> u32 {
        (self as u32).saturating_sub(1)
    }

    pub fn of_number(number: u32) -> Option<Space> {
        use Space::*;
        [Private, Global, Constant, Local, Generic].get(number as usize).copied()
    }

    pub fn keyword(self) -> &'static str {
        ["", "private", "global", "constant", "local", "generic"][self as usize]
    }

    /// Whether a pointer into `inner` converts to one into this space.
    pub fn encloses(self, inner: Space) -> bool {
        self == inner || self == Space::Generic && inner != Space::Constant
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Of what has had an error reported. Anything may be done with it, so that one mistake gives one
    /// message.
    Error,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Pointer(Ty),
    /// Its element, and its length if that is known.
    Array(Ty, Option<u64>),
    Record(RecordId),
    /// What it is called, such as `enum mode`, and the type that holds its values.
    Enum(Name, Scalar),
    Function(Interned<FunctionType>),
    /// What clang calls a block. That of a value names the function behind it.
    Closure(Interned<FunctionType>, Option<crate::ir::Symbol>),
    /// Any but a pipe.
    Handle(Handle),
    /// With the type of its packets.
    Pipe(Ty, AccessQualifier),
    Atomic(Scalar),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Ty,
    /// Arrays have become pointers, and no parameter has qualifiers of its own.
    pub params: Box<[Ty]>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    shape: Shape,
    /// The `typedef` by which it was named, for messages and for a kernel's argument info; and
    /// the node of the type that it names.
    alias: Option<(Name, u32)>,
    /// How many pointers, arrays and functions it is made with.
    depth: u16,
    /// What the `aligned` attribute of a `typedef` says.
    align: Option<u32>,
    /// Whether a `typedef` has the attribute `may_alias`.
    may_alias: bool,
    /// Whether its `typedef` has qualifiers or an address space.
    hides_qualifiers: bool,
}

impl Node {
    fn new(shape: Shape, depth: u16) -> Node {
        Node { shape, alias: None, depth, align: None, may_alias: false, hides_qualifiers: false }
    }
}

const LANE_COUNTS: [u8; 5] = [2, 3, 4, 8, 16];
const FIRST_SCALAR: u32 = 2;

/// It starts with the types whose indices are known: the error, `void`, and then the scalars.
static NODES: LazyLock<&Interner<Node>> = LazyLock::new(|| {
    static TABLE: Interner<Node> = Interner::new();
    for shape in [Shape::Error, Shape::Void].into_iter().chain(Scalar::ALL.map(Shape::Scalar)) {
        TABLE.intern_owned(Node::new(shape, 0));
    }
    &TABLE
});

impl FunctionType {
    pub fn intern(self) -> Interned<FunctionType> {
        static TABLE: Interner<FunctionType> = Interner::new();
        Interned::new(&TABLE, self)
    }

    pub fn has_same_params(&self, other: &FunctionType) -> bool {
        self.is_variadic == other.is_variadic
            && self.params.len() == other.params.len()
            && self.params.iter().zip(&other.params).all(|(own, &other)| own.is_compatible(other))
    }
}

impl From<Scalar> for Ty {
    #[inline]
    fn from(scalar: Scalar) -> Ty {
        Ty::at(FIRST_SCALAR + scalar as u32)
    }
}

impl Ty {
    pub const ERROR: Ty = Ty::at(0);
    pub const VOID: Ty = Ty::at(1);
    pub const BOOL: Ty = Ty::at(FIRST_SCALAR + Scalar::Bool as u32);
    pub const INT: Ty = Ty::at(FIRST_SCALAR + Scalar::Int as u32);

    const fn at(node: u32) -> Ty {
        Ty { node, qualifiers: Qualifiers::empty(), space: Space::Unstated }
    }

    pub fn new(shape: Shape) -> Ty {
        let depth = match shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) | Shape::Pipe(inner, _) => {
                inner.node().depth.saturating_add(1)
            }
            Shape::Function(function) | Shape::Closure(function, _) => {
                function.result.node().depth.saturating_add(1)
            }
            _ => 0,
        };
        Ty::at(NODES.intern_owned(Node::new(shape, depth)))
    }

    pub fn is_lane_count(count: u64) -> bool {
        LANE_COUNTS.iter().any(|&known| u64::from(known) == count)
    }

    /// A vector or, for one lane, the scalar.
    pub fn vector(element: Scalar, lanes: u8) -> Ty {
        if lanes == 1 { element.into() } else { Ty::new(Shape::Vector(element, lanes)) }
    }

    /// Each vector type that OpenCL C names.
    pub fn named_vectors() -> impl Iterator<Item = (Scalar, u8)> {
        let elements = Scalar::ALL.into_iter().filter(|scalar| scalar.element().is_some());
        elements.flat_map(|element| LANE_COUNTS.map(|lanes| (element, lanes)))
    }

    pub fn pointer(self) -> Ty {
        Ty::new(Shape::Pointer(self))
    }

    pub fn array(self, length: Option<u64>) -> Ty {
        Ty::new(Shape::Array(self.unqualified(), length)).qualified_like(self)
    }

    /// The same type, as a `typedef` names it.
    pub fn aliased(self, name: Name) -> Ty {
        let hides_qualifiers = self != self.unqualified();
        self.with_node(Node { alias: Some((name, self.node)), hides_qualifiers, ..*self.node() })
    }

    /// With another alignment than its own, if one is given.
    pub fn aligned(self, align: Option<u32>) -> Ty {
        if align.is_none() { self } else { self.with_node(Node { align, ..*self.node() }) }
    }

    /// The same type, but an access through it may touch an object of any other.
    pub fn aliasing_all(self) -> Ty {
        self.with_node(Node { may_alias: true, ..*self.node() })
    }

    #[inline]
    pub fn may_alias(self) -> bool {
        self.node().may_alias
    }

    fn with_node(self, node: Node) -> Ty {
        Ty { node: NODES.intern_owned(node), ..self }
    }

    /// Without its qualifiers, and without each `typedef` that would bring one back.
    fn bare(self) -> Ty {
        let mut ty = self.unqualified();
        while let Node { alias: Some((_, named)), hides_qualifiers: true, .. } = *ty.node() {
            ty = Ty::at(named);
        }
        ty
    }

    #[inline]
    fn node(self) -> &'static Node {
        NODES.get(self.node)
    }

    #[inline]
    pub fn shape(self) -> Shape {
        self.node().shape
    }

    pub fn alias(self) -> Option<Name> {
        self.aliases().next()
    }

    /// The `typedef` that names it, the one that names what that stands for, and so on.
    pub fn aliases(self) -> impl Iterator<Item = Name> {
        std::iter::successors(self.node().alias, |&(_, named)| NODES.get(named).alias)
            .map(|(name, _)| name)
    }

    pub fn depth(self) -> usize {
        self.node().depth.into()
    }

    #[inline]
    pub fn unqualified(self) -> Ty {
        Ty::at(self.node)
    }

    /// With the qualifiers of a whole that it is part of.
    #[inline]
    pub fn qualified_like(self, whole: Ty) -> Ty {
        Ty { qualifiers: self.qualifiers | whole.qualifiers, space: whole.space, ..self }
    }

    #[inline]
    pub fn in_space(self, space: Space) -> Ty {
        Ty { space, ..self }
    }

    /// In `space`, unless it has one.
    pub fn or_in_space(self, space: Space) -> Ty {
        if self.space == Space::Unstated { self.in_space(space) } else { self }
    }

    /// Whether the two are one type, apart from their own qualifiers.
    #[inline]
    pub fn is(self, other: Ty) -> bool {
        self.node == other.node || self.agrees(other, false)
    }

    /// As [`Ty::is`], but an enum is its integer type, and an array's length may be left out.
    pub fn is_compatible(self, other: Ty) -> bool {
        self.node == other.node || self.agrees(other, true)
    }

    fn agrees(self, other: Ty, is_lenient: bool) -> bool {
        let agree = |left: Ty, right: Ty| {
            (left.qualifiers, left.space) == (right.qualifiers, right.space)
                && left.agrees(right, is_lenient)
        };
        match (self.shape(), other.shape()) {
            (Shape::Pointer(left), Shape::Pointer(right)) => agree(left, right),
            (Shape::Array(left, length), Shape::Array(right, other_length)) => {
                let is_open = is_lenient && (length.is_none() || other_length.is_none());
                (length == other_length || is_open) && agree(left, right)
            }
            (Shape::Function(left), Shape::Function(right))
            | (Shape::Closure(left, _), Shape::Closure(right, _)) => {
                agree(left.result, right.result) && left.has_same_params(&right)
            }
            (Shape::Pipe(left, access), Shape::Pipe(right, other_access)) => {
                access == other_access && left.agrees(right, is_lenient)
            }
            (Shape::Enum(_, left), Shape::Scalar(right))
            | (Shape::Scalar(left), Shape::Enum(_, right)) => is_lenient && left == right,
            (left, right) => left == right,
        }
    }

    #[inline]
    pub fn is_error(self) -> bool {
        self.shape() == Shape::Error
    }

    #[inline]
    pub fn is_void(self) -> bool {
        matches!(self.shape(), Shape::Void)
    }

    /// Of a number or an enum.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        match self.shape() {
            Shape::Scalar(scalar) | Shape::Enum(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The element and the number of lanes, of a vector or of a number.
    #[inline]
    pub fn lanes(self) -> Option<(Scalar, u8)> {
        match self.shape() {
            Shape::Scalar(scalar) | Shape::Enum(_, scalar) => Some((scalar, 1)),
            Shape::Vector(element, lanes) => Some((element, lanes)),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_float())
    }

    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.shape(), Shape::Vector(..))
    }

    #[inline]
    pub fn pointee(self) -> Option<Ty> {
        if let Shape::Pointer(pointee) = self.shape() { Some(pointee) } else { None }
    }

    /// With the array's qualifiers.
    pub fn element(self) -> Option<Ty> {
        if let Shape::Array(element, _) = self.shape() {
            Some(element.qualified_like(self))
        } else {
            None
        }
    }

    /// What is left without any levels of arrays.
    pub fn innermost_element(mut self) -> Ty {
        while let Some(element) = self.element() {
            self = element;
        }
        self
    }

    /// Whether its values live in memory, and never in the IR's registers.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        matches!(self.shape(), Shape::Array(..) | Shape::Record(_))
    }

    pub fn handle(self) -> Option<Handle> {
        match self.shape() {
            Shape::Handle(handle) => Some(handle),
            Shape::Pipe(_, access) => Some(Handle::Pipe(access)),
            _ => None,
        }
    }

    pub fn is_closure(self) -> bool {
        matches!(self.shape(), Shape::Closure(..))
    }

    pub fn is_sampler(self) -> bool {
        self.handle() == Some(Handle::Sampler)
    }
}
