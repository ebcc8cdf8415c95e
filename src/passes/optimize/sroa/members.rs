//! The single values that some bytes are made of: an aggregate's members, or else integers.

use std::ops::Range;

use smallvec::SmallVec;

use super::parts::{Slice, Slices};
use super::projection::{integer_of, vector_of};
use crate::ir::*;
use crate::passes::optimize::memory::align_at;

/// How many values that the function never names one copy or aggregate access may turn into.
pub const MAX_LEAVES: usize = 64;
/// How many members may wait to be looked at. Some of them may yet turn out empty.
const MAX_PENDING_MEMBERS: usize = 4 * MAX_LEAVES;
/// In bytes.
pub const WIDEST_INTEGER: u32 = 8;

/// A member that is not an aggregate itself.
pub struct Leaf {
    pub slice: Slice,
    /// The indices that lead to it.
    pub path: SmallVec<[u32; 4]>,
}

/// The leaves of `ty` that overlap `range`, in order, unless there are too many.
pub fn leaves(layout: &DataLayout, ty: Type, range: Range<u32>) -> Option<Vec<Leaf>> {
    let slice_at = |offset, ty| Some(Slice::new(offset, layout.store_size(ty)? as u32, ty));
    let mut found = Vec::new();
    let mut pending = vec![Leaf { slice: slice_at(0, ty)?, path: SmallVec::new() }];
    while let Some(member) = pending.pop() {
        let Slice { offset, size, ty, .. } = member.slice;
        if size == 0 || offset >= range.end || member.slice.end() <= range.start {
            continue;
        }
        if !ty.is_aggregate() {
            found.push(member);
            continue;
        }
        let within = range.start.saturating_sub(offset)..range.end - offset;
        let indices = members_near(layout, ty, within)?;
        if found.len() + indices.len() > MAX_PENDING_MEMBERS {
            return None;
        }
        for index in indices.rev() {
            let start = offset + layout.member_offset(ty, index.into())? as u32;
            let path = member.path.iter().copied().chain([index]).collect();
            pending.push(Leaf { slice: slice_at(start, ty.member(index.into())?)?, path });
        }
    }
    (found.len() <= MAX_LEAVES).then_some(found)
}

/// The indices of an array's elements that overlap `range`, or of all of a struct's fields.
fn members_near(layout: &DataLayout, ty: Type, range: Range<u32>) -> Option<Range<u32>> {
    let TypeKind::Array { element, length } = ty.kind() else {
        return Some(0..ty.member_count()? as u32);
    };
    let stride = layout.alloc_size(element)? as u32;
    Some(range.start / stride..range.end.div_ceil(stride).min(length as u32))
}

/// Covers `range` with integers, or with vectors of them where they would be wider than
/// `lane_size`. Each is aligned to its size, counting from `base`. `None` if the target lacks them.
pub fn cover_with_integers(
    target: &Target,
    range: Range<u32>,
    base: u32,
    lane_size: u32,
) -> Option<Slices> {
    let mut slices = Slices::new();
    let mut offset = range.start;
    while offset < range.end {
        let align = align_at(WIDEST_INTEGER.into(), (offset - base).into()) as u32;
        let of_size = |size: u32| {
            let ty = match size <= lane_size.max(1) {
                true => integer_of(target, size)?,
                false => vector_of(target, integer_of(target, lane_size.max(1))?, size)?,
            };
            Some(Slice::new(offset, size, ty))
        };
        let widest = align.min(range.end - offset).ilog2();
        let slice = (0..=widest).rev().find_map(|exponent| of_size(1 << exponent))?;
        offset = slice.end();
        slices.push(slice);
    }
    Some(slices)
}
