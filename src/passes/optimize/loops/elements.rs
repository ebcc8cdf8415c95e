//! Tells apart two elements of one buffer by the distance of their 32-bit indices.
//!
//! ```text
//! p[(y - 1) * 64 + x]    and    p[y * 64 + x]    are 64 elements apart
//! ```
//!
//! Unrolling leaves such pairs. The distance holds modulo 2^32, so no flag is needed: indices that
//! differ still do so when they are extended.

use crate::ir::*;

const MAX_DEPTH: u32 = 6;
/// In bytes. Below it not even a 32-bit address wraps round onto the other element.
const MAX_SPAN: u64 = 1 << 31;

/// Whether a load and a store of the same iteration access different elements.
pub fn are_distinct(function: &Function, layout: &DataLayout, load: InstId, store: InstId) -> bool {
    let [Some(a), Some(b)] = [load, store].map(|access| Element::of(function, layout, access))
    else {
        return false;
    };
    let is_apart = |distance: i32| {
        distance != 0 && u64::from(distance.unsigned_abs()).saturating_mul(a.size) < MAX_SPAN
    };
    a.base == b.base
        && a.size == b.size
        && a.extension == b.extension
        && distance(function, a.index, b.index, MAX_DEPTH).is_some_and(is_apart)
}

/// An access of just `base[index]`.
struct Element {
    base: Value,
    size: u64,
    index: Value,
    extension: CastOp,
}

impl Element {
    fn of(function: &Function, layout: &DataLayout, access: InstId) -> Option<Element> {
        let ty = match function.as_store(access) {
            Some(store) => function.type_of(store.value),
            None => function.as_load(access).map(|_| function[access].ty)?,
        };
        let gep = function.as_gep(function.accessed_pointer(access)?.as_inst()?)?;
        let &[index] = gep.indices else { return None };
        let (index, extension) = match function.as_cast(index.as_inst()?) {
            Some(Cast { op: op @ (CastOp::SExt | CastOp::ZExt), value }) => (value, op),
            _ => (index, CastOp::SExt),
        };
        let size = layout.alloc_size(gep.element)?;
        let is_plain = function.type_of(index) == Type::I32
            && layout.store_size(ty)? <= size
            && layout.pointer_bits(function.type_of(gep.base).address_space()?) >= 32;
        is_plain.then_some(Element { base: gep.base, size, index, extension })
    }
}

/// `a - b`, which wraps, if that is a constant.
fn distance(function: &Function, a: Value, b: Value, depth: u32) -> Option<i32> {
    if a == b {
        return Some(0);
    }
    let depth = depth.checked_sub(1)?;
    let constant = |value: Value| function.as_int(value).map(|number| number as i32);
    let binary = |value: Value| function.as_binary(value.as_inst()?);
    let with_addend = |value: Value| {
        let sum = binary(value).filter(|it| it.op == BinaryOp::Add)?;
        Some((sum.left, constant(sum.right)?))
    };
    if let Some((term, addend)) = with_addend(a) {
        return Some(distance(function, term, b, depth)?.wrapping_add(addend));
    }
    if let Some((term, addend)) = with_addend(b) {
        return Some(distance(function, a, term, depth)?.wrapping_sub(addend));
    }
    let (a, b) = binary(a).zip(binary(b)).filter(|(a, b)| a.op == b.op)?;
    let left = distance(function, a.left, b.left, depth)?;
    match a.op {
        BinaryOp::Add => Some(left.wrapping_add(distance(function, a.right, b.right, depth)?)),
        BinaryOp::Mul if a.right == b.right => Some(left.wrapping_mul(constant(a.right)?)),
        BinaryOp::Shl if a.right == b.right => left.checked_shl(constant(a.right)?.cast_unsigned()),
        _ => None,
    }
}
