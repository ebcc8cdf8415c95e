//! The values that a program computes with.

use fastrand::Rng;
use num_bigint::BigUint;
use respin::internal::ir::Type;

use super::aliasing::PromiseId;
use super::memory::ObjectId;
use super::{OBJECT, floats};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Val {
    Poison,
    /// Any value but poison.
    Undef,
    /// An integer, a float, or an address that belongs to no particular object.
    Bits(u64),
    /// An integer of more than 64 bits.
    Wide(BigUint),
    /// A scalar of which only some bits are `undef`.
    Partly(Partial),
    Pointer(Pointer),
    /// A NaN from arithmetic, whose sign and payload are open.
    SomeNan,
    /// The members of a vector, an array or a struct. These types have no other form.
    List(Vec<Val>),
}

/// The bits of a scalar, of which some may be anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Partial {
    /// Zero where `open` is set.
    pub bits: u64,
    pub open: u64,
}

/// An address, with its provenance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// The only object that it may access, wherever it points.
    pub object: ObjectId,
    pub address: u64,
    /// The latest `noalias` parameter that it is based on.
    pub based_on: Option<PromiseId>,
}

impl Val {
    /// A scalar of a type, in its simplest form.
    pub fn partly(ty: Type, bits: u64, open: u64) -> Val {
        let all = mask(width(ty));
        match open & all {
            0 => Val::Bits(bits & all),
            open if open == all => Val::Undef,
            open => Val::Partly(Partial { bits: bits & all & !open, open }),
        }
    }

    /// What is known of the bits of a scalar, unless it is poison.
    pub fn partial(&self, ty: Type) -> Option<Partial> {
        let all = mask(width(ty));
        match *self {
            Val::Poison => None,
            Val::Undef => Some(Partial { bits: 0, open: all }),
            Val::Bits(bits) => Some(Partial { bits, open: 0 }),
            // Only its low bits are seen from outside.
            Val::Wide(ref number) => {
                Some(Partial { bits: number.iter_u64_digits().next().unwrap_or(0), open: 0 })
            }
            Val::Partly(partial) => Some(partial),
            Val::Pointer(pointer) => Some(Partial { bits: pointer.address, open: 0 }),
            Val::SomeNan => {
                let exponent = floats::encode(ty, f64::INFINITY);
                Some(Partial { bits: exponent, open: all & !exponent })
            }
            Val::List(_) => unreachable!("a list is no scalar"),
        }
    }

    /// The members of a list, or a scalar by itself.
    pub fn members(&self) -> &[Val] {
        match self {
            Val::List(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    /// Whether this is a scalar with `undef` bits.
    pub fn is_open(&self) -> bool {
        matches!(self, Val::Undef | Val::Partly(_))
    }

    /// Whether it is what `noundef` promises.
    pub fn is_defined(&self) -> bool {
        match self {
            Val::Poison | Val::Undef | Val::Partly(_) => false,
            Val::Bits(_) | Val::Wide(_) | Val::Pointer(_) | Val::SomeNan => true,
            Val::List(members) => members.iter().all(Val::is_defined),
        }
    }

    /// This value of type `ty`, with each scalar replaced.
    pub fn map_scalars<E>(
        &self,
        ty: Type,
        replace: &mut impl FnMut(Type, &Val) -> Result<Val, E>,
    ) -> Result<Val, E> {
        let Val::List(members) = self else { return replace(ty, self) };
        let mut replaced = Vec::with_capacity(members.len());
        for (index, member) in (0..).zip(members) {
            replaced.push(member.map_scalars(ty.member(index).unwrap(), replace)?);
        }
        Ok(Val::List(replaced))
    }

    /// A scalar that allows all that either of two does.
    pub fn join(&self, other: &Val, ty: Type) -> Val {
        if self == other {
            return self.clone();
        }
        match (self.partial(ty), other.partial(ty)) {
            (Some(_), Some(_)) if ty.is_pointer() => Val::Undef,
            (Some(a), Some(b)) => Val::partly(ty, a.bits, a.open | b.open | (a.bits ^ b.bits)),
            _ => Val::Poison,
        }
    }
}

/// The width of a scalar. Addresses and handles have 64 bits.
pub fn width(ty: Type) -> u32 {
    ty.int_width().or(ty.float_width()).unwrap_or(64)
}

/// The lowest `width` bits.
pub fn mask(width: u32) -> u64 {
    u64::MAX >> 64u32.saturating_sub(width)
}

/// A value of a type, built from its scalars.
pub fn fill(ty: Type, scalar: &mut impl FnMut(Type) -> Val) -> Val {
    match ty.member_count() {
        Some(count) => Val::List((0..count).map(|i| fill(ty.member(i).unwrap(), scalar)).collect()),
        None => scalar(ty),
    }
}

pub fn poison(ty: Type) -> Val {
    fill(ty, &mut |_| Val::Poison)
}

pub fn undef(ty: Type) -> Val {
    fill(ty, &mut |_| Val::Undef)
}

/// A scalar that is often at an edge of its type.
pub fn interesting(ty: Type, rng: &mut Rng) -> u64 {
    if ty.is_float() {
        return floats::interesting(ty, rng);
    }
    if ty.is_pointer() {
        return OBJECT.start() + [0, 8, 512, 1024][rng.usize(..4)];
    }
    let width = width(ty);
    let sign = 1u64 << (width - 1);
    let bits = match rng.u8(..8) {
        0 => rng.i64(-2..=2) as u64,
        1 => sign.wrapping_add_signed(rng.i64(-2..=2)),
        2 => 1 << rng.u32(..width),
        3 => u64::MAX << rng.u32(..width),
        4 => !(u64::MAX << rng.u32(..width)),
        5 => rng.u64(..=u64::from(width)),
        _ => rng.u64(..),
    };
    bits & mask(width)
}

/// A scalar that, if it is an integer, is mostly small enough for an index or a trip count.
pub fn plausible(ty: Type, rng: &mut Rng) -> Val {
    if width(ty) > 64 {
        return Val::Poison;
    }
    Val::Bits(match rng.u8(..8) {
        0..5 if ty.is_int() => rng.u64(..6) & mask(width(ty)),
        5 if ty.is_int() => rng.i64(-5..0) as u64 & mask(width(ty)),
        _ => interesting(ty, rng),
    })
}
