//! Taking vectors, arrays and structs apart, and putting them together.

use super::{bits, build, is_numeric};
use crate::ir::{Const, ConstKind, Type};

/// A number that is read from a lane is one fixed number, even if the lane is padding.
pub fn extract_element(vector: &Const, index: &Const) -> Option<Const> {
    let lane = bits(index)?;
    let ty = vector.ty.scalar();
    let is_in_range = lane < vector.ty.lanes()?.into();
    let element = if is_in_range { vector.member(lane)? } else { Const::undef(ty) };
    Some(if element.is_undefined() && is_numeric(ty) { Const::zero(ty) } else { element })
}

pub fn insert_element(vector: &Const, element: &Const, index: &Const) -> Option<Const> {
    with_member(vector, bits(index)?, element)
}

/// A lane that the mask leaves open is `undef`, which unlike poison spoils no lane beside it when
/// the vector is cast.
pub fn shuffle(ty: Type, left: &Const, right: &Const, mask: &Const) -> Option<Const> {
    let left_lanes = u64::from(left.ty.lanes()?);
    build(ty, |index| match mask.member(index)?.kind {
        ConstKind::Int(lane) if lane < left_lanes => left.member(lane),
        ConstKind::Int(lane) => right.member(lane - left_lanes),
        ConstKind::Undef | ConstKind::Poison => Some(Const::undef(ty.scalar())),
        _ => None,
    })
}

/// `insertvalue`
pub fn insert(whole: &Const, member: &Const, path: &[&Const]) -> Option<Const> {
    let Some((index, rest)) = path.split_first() else { return Some(member.clone()) };
    let index = index.as_int()?;
    with_member(whole, index, &insert(&whole.member(index)?, member, rest)?)
}

/// An index out of range changes nothing.
fn with_member(whole: &Const, index: u64, member: &Const) -> Option<Const> {
    build(whole.ty, |at| if at == index { Some(member.clone()) } else { whole.member(at) })
}
