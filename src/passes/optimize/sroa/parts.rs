//! Divides an `alloca` into parts, and chooses the type of the variable that holds each.
//!
//! A *slice* is the bytes that one access covers, with its type. A *part* is the union of slices
//! that overlap. Its type must be one that every such access has a [`Projection`] onto.

use std::ops::Range;

use smallvec::SmallVec;

use super::projection::{Projection, integer_of, vector_of};
use super::survey::{Use, UseKind};
use crate::ir::*;

/// Some bytes of an `alloca`, seen as a value that is not an aggregate.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub offset: u32,
    pub size: u32,
    pub ty: Type,
    /// For an access: whether it writes.
    pub writes: bool,
}

pub type Slices = SmallVec<[Slice; 4]>;

impl Slice {
    pub fn new(offset: u32, size: u32, ty: Type) -> Slice {
        Slice { offset, size, ty, writes: false }
    }

    /// What a use covers, if it is a load or a store.
    #[inline]
    pub fn of(access: &Use) -> Option<Slice> {
        let writes = matches!(access.kind, UseKind::Store(_));
        Some(Slice {
            offset: access.offset,
            size: access.size,
            ty: access.accessed_type()?,
            writes,
        })
    }

    /// In bytes. A scalar has one lane.
    pub fn lane_size(&self) -> u32 {
        self.size / self.ty.lanes().unwrap_or(1)
    }

    pub fn end(&self) -> u32 {
        self.offset + self.size
    }

    pub fn range(&self) -> Range<u32> {
        self.offset..self.end()
    }
}

/// The parts that the accesses fall into, sorted by offset. `None` if one has no fitting type.
pub fn partition(target: &Target, accesses: impl Iterator<Item = Slice>) -> Option<Slices> {
    let mut slices = without_repeats(accesses);
    if slices.len() < 2 {
        return Some(slices);
    }
    slices.sort_by_key(|slice| slice.offset);
    let mut parts = Slices::new();
    let mut rest = &slices[..];
    while let [first, ..] = rest {
        let mut end = first.end();
        let mut count = 1;
        while let Some(next) = rest.get(count).filter(|next| next.offset < end) {
            end = end.max(next.end());
            count += 1;
        }
        let (group, later) = rest.split_at(count);
        parts.push(part_for(target, group, first.offset..end)?);
        rest = later;
    }
    Some(parts)
}

/// Merges accesses in a row that are alike, as all those of most `alloca`s are.
fn without_repeats(accesses: impl Iterator<Item = Slice>) -> Slices {
    let mut slices = Slices::new();
    for access in accesses {
        match slices.last_mut() {
            Some(last) if last.offset == access.offset && last.ty == access.ty => {
                last.writes |= access.writes;
            }
            _ => slices.push(access),
        }
    }
    slices
}

/// The part for a group of overlapping accesses, which together cover `range`.
fn part_for(target: &Target, group: &[Slice], range: Range<u32>) -> Option<Slice> {
    let size = range.end - range.start;
    let whole_types = || group.iter().filter(|access| access.size == size).map(|access| access.ty);
    let narrowest_lane = |only_writes: bool| {
        let accesses = group.iter().filter(|access| access.writes || !only_writes);
        accesses.map(|access| access.ty.scalar()).min_by_key(|lane| lane.primitive_bits())
    };
    let lanes = [narrowest_lane(true), narrowest_lane(false), Some(Type::I8)];

    // The types that the function already uses need the fewest conversions, so they come first.
    let is_generic =
        |ty: &Type| ty.address_space().is_some_and(|it| target.spaces().is(it, SpaceKind::Generic));
    let vector = whole_types().find(|ty| ty.is_vector());
    let used = [vector, whole_types().next(), whole_types().find(is_generic)];
    let integer = integer_of(target, size).filter(|_| size > 1);
    let vectors = lanes.into_iter().filter_map(|lane| vector_of(target, lane?, size));
    let choices = used.into_iter().flatten().chain(integer).chain(vectors);
    choices
        .map(|ty| Slice::new(range.start, size, ty))
        .find(|&part| group.iter().all(|&access| Projection::of(target, part, access).is_some()))
}

/// The stretches of `range` that sorted slices, which all overlap it, leave free.
pub fn gaps<'a>(slices: impl Iterator<Item = &'a Slice>, range: Range<u32>) -> Vec<Range<u32>> {
    let mut gaps = Vec::new();
    let mut start = range.start;
    for slice in slices {
        if start < slice.offset {
            gaps.push(start..slice.offset);
        }
        start = slice.end();
    }
    if start < range.end {
        gaps.push(start..range.end);
    }
    gaps
}
