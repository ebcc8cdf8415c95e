//! The functions that look across the lanes of a vector.

use super::lane_bits;
use crate::ir::{Const, Type};

/// For each lane, whether its top bit is set.
fn top_bits(value: &Const) -> Option<Vec<bool>> {
    let top = value.ty.scalar().int_width()? - 1;
    let lanes = 0..value.ty.lanes().unwrap_or(1);
    lanes.map(|lane| Some(lane_bits(value, lane)? >> top == 1)).collect()
}

pub fn any(ty: Type, arguments: &[&Const]) -> Option<Const> {
    Some(Const::int(ty, top_bits(arguments.first()?)?.contains(&true).into()))
}

pub fn all(ty: Type, arguments: &[&Const]) -> Option<Const> {
    Some(Const::int(ty, (!top_bits(arguments.first()?)?.contains(&false)).into()))
}

/// `shuffle` and `shuffle2`. The mask counts through the lanes of all sources, and its higher bits
/// are ignored.
pub fn shuffle(ty: Type, arguments: &[&Const]) -> Option<Const> {
    let (mask, sources) = arguments.split_last()?;
    let length = u64::from(sources.first()?.ty.lanes()?);
    let mut lanes = Vec::new();
    for lane in 0..ty.lanes()? {
        let index = lane_bits(mask, lane)? % (length * sources.len() as u64);
        lanes.push(sources[(index / length) as usize].member(index % length)?);
    }
    Some(Const::aggregate(ty, lanes))
}
