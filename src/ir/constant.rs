//! Constants, identified by content.

use std::sync::Arc;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::{Flags, Md, Op, Restrictions, Symbol, Type, TypeKind};

/// A constant. Build one through the functions here, which keep one form for each value, so that
/// equal values compare equal. Floats compare as bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Const {
    pub ty: Type,
    pub kind: ConstKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ConstKind {
    /// An integer of at most 64 bits, zero-extended.
    Int(u64),
    /// The bits of a `half`, `bfloat`, `float` or `double`.
    Float(u64),
    /// The bits of a wider integer or float.
    Wide(Arc<BigUint>),
    /// `null`, `none` or `zeroinitializer`; never an integer or a float.
    Zero,
    Undef,
    Poison,
    /// The members of a struct, an array or a fixed vector.
    Aggregate(#[serde(deserialize_with = "super::encoding::nested")] Arc<[Const]>),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    /// A scalable vector with one value in every lane.
    Splat(#[serde(deserialize_with = "super::encoding::nested")] Arc<Const>),
    /// The address of a function, variable or alias.
    Global(Symbol),
    Expr(#[serde(deserialize_with = "super::encoding::nested")] Arc<ConstExpr>),
    /// A function and one of its labels, as the input spells it.
    BlockAddress(Symbol, Symbol),
    /// `dso_local_equivalent @f`, `no_cfi @f` or `ptrauth (...)`: the keyword and the operands.
    Wrapped(#[serde(deserialize_with = "super::encoding::nested")] Arc<(Symbol, Vec<Const>)>),
    /// Everything from `asm` to the constraint string.
    InlineAsm(Arc<str>),
    /// What a shader module declares and passes cannot know: a specialisation constant, a constant
    /// that is made of one or is of an opaque type, or, as a `token`, a type or a string.
    Declared {
        symbol: Symbol,
        is_signed: bool,
    },
    /// The operand of an intrinsic that takes `metadata`.
    Metadata(#[serde(deserialize_with = "super::encoding::nested")] Arc<Md>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    pub operands: Vec<Const>,
    pub in_range: Option<InRange>,
}

/// The two spellings of `inrange` on a constant `getelementptr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum InRange {
    /// Before this operand, up to LLVM 18.
    Operand(u32),
    Bytes(i64, i64),
}

/// The low `width` bits, for widths from 1 to 64.
#[inline]
pub fn low_bits(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// Reads the low `width` bits as a signed number.
#[inline]
pub fn sign_extend(bits: u64, width: u32) -> i64 {
    ((bits << (64 - width)) as i64) >> (64 - width)
}

impl Const {
    /// An integer, or a vector with it in every lane. The value is cut or sign-extended to fit.
    pub fn int(ty: Type, value: i64) -> Const {
        let scalar = ty.scalar();
        let kind = match scalar.int_width() {
            Some(width @ ..=64) => ConstKind::Int(value as u64 & low_bits(width)),
            Some(width) if value < 0 => {
                ConstKind::Wide(Arc::new((BigUint::from(1u8) << width) - value.unsigned_abs()))
            }
            _ => ConstKind::Wide(Arc::new(BigUint::from(value as u64))),
        };
        Const::splat(ty, Const { ty: scalar, kind })
    }

    pub fn bool(value: bool) -> Const {
        Const::int(Type::I1, value.into())
    }

    /// A float with these bits, or a vector with it in every lane.
    pub fn float(ty: Type, bits: u64) -> Const {
        let scalar = ty.scalar();
        let kind = match scalar.float_width() {
            Some(..=64) => ConstKind::Float(bits),
            _ => ConstKind::Wide(Arc::new(bits.into())),
        };
        Const::splat(ty, Const { ty: scalar, kind })
    }

    pub fn zero(ty: Type) -> Const {
        match ty {
            _ if ty.is_int() => Const::int(ty, 0),
            _ if ty.is_float() => Const::float(ty, 0),
            _ => Const { ty, kind: ConstKind::Zero },
        }
    }

    pub fn undef(ty: Type) -> Const {
        Const { ty, kind: ConstKind::Undef }
    }

    pub fn poison(ty: Type) -> Const {
        Const { ty, kind: ConstKind::Poison }
    }

    /// The address of a global; `ty` is the pointer's type.
    pub fn global(ty: Type, name: Symbol) -> Const {
        Const { ty, kind: ConstKind::Global(name) }
    }

    pub fn expr(ty: Type, op: Op, flags: Flags, operands: Vec<Const>) -> Const {
        Const {
            ty,
            kind: ConstKind::Expr(Arc::new(ConstExpr { op, flags, operands, in_range: None })),
        }
    }

    /// `scalar` in every lane if `ty` is a vector, and otherwise `scalar` itself.
    #[inline]
    pub fn splat(ty: Type, scalar: Const) -> Const {
        match ty.kind() {
            TypeKind::Vector { .. } if scalar.is_zero() => Const::zero(ty),
            TypeKind::Vector { scalable: true, .. } => {
                Const { ty, kind: ConstKind::Splat(Arc::new(scalar)) }
            }
            TypeKind::Vector { lanes, .. } => Const::aggregate(ty, vec![scalar; lanes as usize]),
            _ => scalar,
        }
    }

    pub fn aggregate(ty: Type, members: Vec<Const>) -> Const {
        let all = |kind: ConstKind| members.iter().all(|member| member.kind == kind);
        let is_byte = |member: &Const| member.ty == Type::I8 && member.as_int().is_some();
        let kind = if members.iter().all(Const::is_zero) {
            ConstKind::Zero
        } else if all(ConstKind::Undef) {
            ConstKind::Undef
        } else if all(ConstKind::Poison) {
            ConstKind::Poison
        } else if matches!(ty.kind(), TypeKind::Array { .. }) && members.iter().all(is_byte) {
            ConstKind::Bytes(members.iter().filter_map(Const::as_int).map(|n| n as u8).collect())
        } else {
            ConstKind::Aggregate(members.into())
        };
        Const { ty, kind }
    }

    pub fn bytes(bytes: &[u8]) -> Const {
        let ty = Type::array(Type::I8, bytes.len() as u64);
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        Const { ty, kind: if is_zero { ConstKind::Zero } else { ConstKind::Bytes(bytes.into()) } }
    }

    /// A scalar integer of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_int(&self) -> Option<u64> {
        match self.kind {
            ConstKind::Int(value) => Some(value),
            _ => None,
        }
    }

    /// The integer that a scalar is, or that every lane of a vector is.
    #[inline]
    pub fn lane_int(&self) -> Option<u64> {
        match &self.kind {
            ConstKind::Int(value) => Some(*value),
            ConstKind::Zero => (self.ty.is_vector() && self.ty.scalar().is_int()).then_some(0),
            _ => self.repeated_lane()?.as_int(),
        }
    }

    /// The one value in all lanes of a vector that is neither zero nor undefined as a whole.
    pub fn repeated_lane(&self) -> Option<&Const> {
        match &self.kind {
            ConstKind::Splat(lane) => Some(lane),
            ConstKind::Aggregate(lanes) if self.ty.is_vector() => {
                lanes.first().filter(|first| lanes.iter().all(|lane| lane == *first))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn as_signed(&self) -> Option<i64> {
        Some(sign_extend(self.as_int()?, self.ty.int_width()?))
    }

    #[inline]
    pub fn as_global(&self) -> Option<Symbol> {
        match self.kind {
            ConstKind::Global(name) => Some(name),
            _ => None,
        }
    }

    /// Whether every bit is zero. `-0.0` is not.
    pub fn is_zero(&self) -> bool {
        match &self.kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => *bits == 0,
            ConstKind::Wide(bits) => bits.bits() == 0,
            kind => *kind == ConstKind::Zero,
        }
    }

    /// True for `undef` and `poison` as a whole.
    #[inline]
    pub fn is_undefined(&self) -> bool {
        matches!(self.kind, ConstKind::Undef | ConstKind::Poison)
    }

    /// A member of a struct, an array or a fixed vector.
    pub fn member(&self, index: u64) -> Option<Const> {
        let ty = self.ty.member(index).filter(|_| Some(index) < self.ty.member_count())?;
        match &self.kind {
            ConstKind::Aggregate(members) => members.get(index as usize).cloned(),
            ConstKind::Bytes(bytes) => Some(Const::int(ty, (*bytes.get(index as usize)?).into())),
            // An aggregate may be zero although a member, such as an image, has no such constant.
            ConstKind::Zero if !ty.restrictions().contains(Restrictions::NO_ZERO) => {
                Some(Const::zero(ty))
            }
            ConstKind::Undef => Some(Const::undef(ty)),
            ConstKind::Poison => Some(Const::poison(ty)),
            _ => None,
        }
    }

    /// The constants that this one is built from.
    pub fn children(&self) -> &[Const] {
        match &self.kind {
            ConstKind::Aggregate(members) => members,
            ConstKind::Splat(scalar) => std::slice::from_ref(scalar),
            ConstKind::Expr(expr) => &expr.operands,
            ConstKind::Wrapped(wrapped) => &wrapped.1,
            _ => &[],
        }
    }

    /// Whether it mentions a global, at any depth.
    pub fn has_global(&self) -> bool {
        matches!(self.kind, ConstKind::Global(_) | ConstKind::BlockAddress(..))
            || self.children().iter().any(Const::has_global)
    }

    /// Calls `visit` for each mention of a global, at any depth.
    pub fn for_each_global(&self, visit: &mut impl FnMut(Symbol)) {
        match self.kind {
            ConstKind::Global(name) | ConstKind::BlockAddress(name, _) => visit(name),
            _ => {
                for child in self.children() {
                    child.for_each_global(visit);
                }
            }
        }
    }
}

/// A `splat` takes memory for every lane, however short its text is.
pub const MAX_SPLAT_LANES: u32 = 4096;
