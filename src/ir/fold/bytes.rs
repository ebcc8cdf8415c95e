//! Reading a constant's bits as another type: loads and bit casts.
//!
//! Bits that are `undef` or poison read as zero beside defined ones, so that a padding lane or one
//! bad field never spoils its neighbours.

use super::{MAX_MEMBERS, bits, build, from_bits, is_numeric};
use crate::ir::*;

/// What a load of `ty` reads at that byte offset in a variable's initialiser.
///
/// `None` if that is out of bounds, or part of a pointer, or a pointer of another type.
pub fn load(initializer: &Const, offset: u64, ty: Type, layout: &DataLayout) -> Option<Const> {
    let size = layout.store_size(ty)?;
    if offset.checked_add(size)? > layout.store_size(initializer.ty)? {
        return None;
    }
    // Descend to the smallest member that holds all of the bytes.
    let mut place = BytePosition { within: initializer.clone(), offset };
    loop {
        if place.offset == 0 && place.within.ty == ty {
            return Some(place.within);
        }
        match member_at(&place.within, place.offset, layout) {
            Some(inner) if inner.offset + size <= layout.store_size(inner.within.ty)? => {
                place = inner;
            }
            _ => break,
        }
    }
    let Some(count) = ty.member_count() else { return load_number(&place, ty, layout) };
    // Members of a few levels multiply.
    if size.max(count) > 8 * MAX_MEMBERS {
        return None;
    }
    build(ty, |index| {
        let offset = place.offset + layout.member_offset(ty, index)?;
        load(&place.within, offset, ty.member(index)?, layout)
    })
}

/// A byte's position in a constant.
struct BytePosition {
    within: Const,
    offset: u64,
}

enum Byte {
    Known(u8),
    Undef,
}

/// Puts an integer or a float together from single bytes.
fn load_number(place: &BytePosition, ty: Type, layout: &DataLayout) -> Option<Const> {
    let size = whole_bytes(ty).filter(|&size| size <= 8)?;
    let mut value = None;
    for index in 0..size {
        if let Byte::Known(byte) = byte_at(&place.within, place.offset + index, layout)? {
            *value.get_or_insert(0) |= u64::from(byte) << (8 * significance(index, size, layout));
        }
    }
    Some(value.map_or(Const::undef(ty), |value| from_bits(ty, value)))
}

/// The size of a number that fills its bytes.
fn whole_bytes(ty: Type) -> Option<u64> {
    ty.primitive_bits().filter(|bits| bits.is_multiple_of(8)).map(|bits| bits / 8)
}

/// How many of `count` parts are less significant than the one at that place in memory.
fn significance(index: u64, count: u64, layout: &DataLayout) -> u64 {
    if layout.big_endian { count - 1 - index } else { index }
}

/// The same position, in the last member that starts at or before it.
fn member_at(whole: &Const, offset: u64, layout: &DataLayout) -> Option<BytePosition> {
    let index = match whole.ty.struct_body() {
        Some(_) => {
            let offsets = layout.field_offsets(whole.ty)?;
            offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64
        }
        None => offset.checked_div(layout.stride(whole.ty)?)?,
    };
    let within = whole.member(index)?;
    Some(BytePosition { within, offset: offset - layout.member_offset(whole.ty, index)? })
}

fn byte_at(whole: &Const, offset: u64, layout: &DataLayout) -> Option<Byte> {
    match whole.kind {
        ConstKind::Undef => return Some(Byte::Undef),
        ConstKind::Poison => return Some(Byte::Known(0)),
        _ => {}
    }
    let size = layout.store_size(whole.ty)?;
    if offset >= size {
        // Padding, which back ends fill with zeros.
        return Some(Byte::Known(0));
    }
    if whole.ty.member_count().is_some() {
        let inner = member_at(whole, offset, layout)?;
        return byte_at(&inner.within, inner.offset, layout);
    }
    whole_bytes(whole.ty)?;
    Some(Byte::Known((bits(whole)? >> (8 * significance(offset, size, layout))) as u8))
}

pub fn bitcast(value: &Const, ty: Type, layout: &DataLayout) -> Option<Const> {
    if value.kind == ConstKind::Poison && is_numeric(ty) {
        return Some(Const::zero(ty));
    }
    if value.ty == ty || value.is_undefined() {
        return Some(Const { ty, kind: value.kind.clone() });
    }
    if ty.scalar().is_pointer() {
        return value.is_zero().then(|| Const::zero(ty));
    }
    let total = ty.primitive_bits()?;
    let width = lane_bits(ty)?;
    let lane = |index: u64| {
        let start = significance(index, total / width, layout) * width;
        Some(from_bits(ty.scalar(), bit_range(value, start, width, layout)?))
    };
    if ty.is_vector() { build(ty, lane) } else { lane(0) }
}

fn lane_bits(ty: Type) -> Option<u64> {
    ty.scalar().primitive_bits().filter(|&bits| bits <= 64)
}

/// `count` bits of a number or a vector that is seen as one long integer, from bit `start` up.
fn bit_range(value: &Const, start: u64, count: u64, layout: &DataLayout) -> Option<u64> {
    let width = lane_bits(value.ty)?;
    let mut result = 0;
    for rank in start / width..(start + count).div_ceil(width) {
        let lane = match value.ty.lanes() {
            Some(lanes) => bits(&value.member(significance(rank, lanes.into(), layout))?)?,
            None => bits(value)?,
        };
        let lane_start = rank * width;
        result |= match lane_start.checked_sub(start) {
            Some(above) => lane << above,
            None => lane >> (start - lane_start),
        };
    }
    Some(result & low_bits(count as u32))
}
