//! Taking vectors, arrays and structs apart, and putting them together.

use super::{bits, build, is_poison};
use crate::ir::{Const, ConstKind, Type};

/// The lane that an index names. The inner `None` means that the result is poison.
fn lane(vector: &Const, index: &Const) -> Option<Option<u64>> {
    let lanes = vector.ty.lanes()?;
    if is_poison(index) {
        return Some(None);
    }
    Some(Some(bits(index)?).filter(|&index| index < lanes.into()))
}

pub fn extract_element(vector: &Const, index: &Const) -> Option<Const> {
    match lane(vector, index)? {
        Some(lane) => vector.member(lane),
        None => Some(Const::poison(vector.ty.scalar())),
    }
}

pub fn insert_element(vector: &Const, element: &Const, index: &Const) -> Option<Const> {
    match lane(vector, index)? {
        Some(lane) => with_member(vector, lane, element),
        None => Some(Const::poison(vector.ty)),
    }
}

pub fn shuffle(ty: Type, left: &Const, right: &Const, mask: &Const) -> Option<Const> {
    let lanes = u64::from(left.ty.lanes()?);
    build(ty, |index| match mask.member(index)?.kind {
        ConstKind::Int(lane) if lane < lanes => left.member(lane),
        ConstKind::Int(lane) => right.member(lane - lanes),
        kind @ (ConstKind::Undef | ConstKind::Poison) => Some(Const { ty: ty.scalar(), kind }),
        _ => None,
    })
}

pub fn insert(whole: &Const, member: &Const, path: &[&Const]) -> Option<Const> {
    let Some((index, rest)) = path.split_first() else { return Some(member.clone()) };
    let index = index.as_int()?;
    with_member(whole, index, &insert(&whole.member(index)?, member, rest)?)
}

fn with_member(whole: &Const, index: u64, member: &Const) -> Option<Const> {
    build(whole.ty, |at| if at == index { Some(member.clone()) } else { whole.member(at) })
}
