//! Reading a constant's bits as another type: loads and bit casts.

use super::{bits, build, from_bits, is_poison};
use crate::ir::*;

/// What a load of `ty` reads at that byte offset in a variable's initialiser.
///
/// `None` if that is out of bounds, or part of a pointer, or a pointer of another type.
pub fn load(initializer: &Const, offset: u64, ty: Type, layout: &DataLayout) -> Option<Const> {
    let size = layout.store_size(ty)?;
    (offset.checked_add(size)? <= layout.store_size(initializer.ty)?).then_some(())?;
    let (mut part, mut offset) = (initializer.clone(), offset);
    loop {
        if offset == 0 && part.ty == ty {
            return Some(part);
        }
        match member_at(&part, offset, layout) {
            Some((member, inner)) if inner + size <= layout.store_size(member.ty)? => {
                (part, offset) = (member, inner);
            }
            _ => break,
        }
    }
    if let Some(count) = ty.member_count() {
        // Members of a few levels multiply.
        (size.max(count) <= 8 * super::MAX_MEMBERS).then_some(())?;
        return build(ty, |index| {
            load(&part, offset + member_offset(ty, index, layout)?, ty.member(index)?, layout)
        });
    }
    whole_bytes(ty).filter(|&size| size <= 8)?;
    let (mut value, mut is_defined) = (0, false);
    for index in 0..size {
        let byte = byte_at(&part, offset + index, layout)?;
        is_defined |= byte.is_some();
        value |= u64::from(byte.unwrap_or(0)) << (8 * significance(index, size, layout));
    }
    Some(if is_defined { from_bits(ty, value) } else { Const::undef(ty) })
}

/// The size of a number that fills its bytes.
fn whole_bytes(ty: Type) -> Option<u64> {
    ty.primitive_bits().filter(|bits| bits.is_multiple_of(8)).map(|bits| bits / 8)
}

/// How many of `count` parts are less significant than the one at that place in memory.
fn significance(index: u64, count: u64, layout: &DataLayout) -> u64 {
    if layout.big_endian { count - 1 - index } else { index }
}

/// The distance between the members of an array or a vector.
fn stride(ty: Type, layout: &DataLayout) -> Option<u64> {
    match ty.kind() {
        TypeKind::Array { element, .. } => layout.alloc_size(element),
        TypeKind::Vector { element, .. } => {
            layout.bits(element).filter(|bits| bits.is_multiple_of(8)).map(|bits| bits / 8)
        }
        _ => None,
    }
}

fn member_offset(ty: Type, index: u64, layout: &DataLayout) -> Option<u64> {
    match ty.struct_body() {
        Some(_) => layout.field_offsets(ty)?.get(index as usize).copied(),
        None => Some(stride(ty, layout)? * index),
    }
}

/// The last member that starts at or before the offset, and the offset from its start.
fn member_at(whole: &Const, offset: u64, layout: &DataLayout) -> Option<(Const, u64)> {
    let index = match whole.ty.struct_body() {
        Some(_) => {
            let offsets = layout.field_offsets(whole.ty)?;
            offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64
        }
        None => offset.checked_div(stride(whole.ty, layout)?)?,
    };
    Some((whole.member(index)?, offset - member_offset(whole.ty, index, layout)?))
}

/// The inner `None` is an undefined byte.
fn byte_at(whole: &Const, offset: u64, layout: &DataLayout) -> Option<Option<u8>> {
    if whole.is_undefined() {
        return Some(None);
    }
    let size = layout.store_size(whole.ty)?;
    if offset >= size {
        // Padding, which back ends fill with zeros.
        return Some(Some(0));
    }
    if whole.ty.member_count().is_some() {
        let (member, inner) = member_at(whole, offset, layout)?;
        return byte_at(&member, inner, layout);
    }
    whole_bytes(whole.ty)?;
    Some(Some((bits(whole)? >> (8 * significance(offset, size, layout))) as u8))
}

pub fn bitcast(value: &Const, ty: Type, layout: &DataLayout) -> Option<Const> {
    if value.ty == ty || value.is_undefined() {
        return Some(Const { ty, kind: value.kind.clone() });
    }
    if ty.scalar().is_pointer() {
        return value.is_zero().then(|| Const::zero(ty));
    }
    let lane_bits = |ty: Type| ty.scalar().primitive_bits().filter(|&bits| bits <= 64);
    let (total, from, to) = (ty.primitive_bits()?, lane_bits(value.ty)?, lane_bits(ty)?);
    let lane = |index: u64| {
        let start = significance(index, total / to, layout) * to;
        let mut result = 0;
        for place in start / from..(start + to).div_ceil(from) {
            let source = match value.ty.is_vector() {
                true => value.member(significance(place, total / from, layout))?,
                false => value.clone(),
            };
            if is_poison(&source) {
                return Some(Const::poison(ty.scalar()));
            }
            result |= match (place * from).checked_sub(start) {
                Some(shift) => bits(&source)? << shift,
                None => bits(&source)? >> (start - place * from),
            };
        }
        Some(from_bits(ty.scalar(), result & low_bits(to as u32)))
    };
    if ty.is_vector() { build(ty, lane) } else { lane(0) }
}
