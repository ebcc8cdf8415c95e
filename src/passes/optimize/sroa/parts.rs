//! The parts of an `alloca`, and accesses that cover less than a part or see it as another type.
//!
//! In memory each byte is poison by itself, such as the padding of a 3-vector, but in a value a
//! whole lane is. So a part never has wider lanes than what is written to it.

use smallvec::SmallVec;

use super::uses::{Use, UseKind};
use crate::ir::*;
use crate::passes::optimize::memory::{is_plain_bits, is_reinterpretable, is_usual_lane_count};

/// Bytes that are always accessed together, and the type of the variable that holds them.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: u32,
    pub size: u32,
    pub ty: Type,
    /// For an access: whether it writes.
    pub writes: bool,
}

pub type Parts = SmallVec<[Part; 4]>;

impl Part {
    pub fn new(offset: u32, size: u32, ty: Type) -> Part {
        Part { offset, size, ty, writes: false }
    }

    /// What a load or store of `ty` covers.
    pub fn of(access: &Use, ty: Type) -> Part {
        Part { writes: access.kind == UseKind::Store, ..Part::new(access.offset, access.size, ty) }
    }

    pub fn lane_size(&self) -> u32 {
        self.size / self.ty.lanes().unwrap_or(1)
    }

    pub fn end(&self) -> u32 {
        self.offset + self.size
    }
}

/// The loads and stores of single values among `uses`.
pub fn scalar_accesses(function: &Function, uses: &[Use]) -> impl Iterator<Item = Part> {
    let as_part = |access: &Use| Some(Part::of(access, access.accessed_type(function)?));
    uses.iter().filter_map(as_part).filter(|access| !access.ty.is_aggregate())
}

/// Groups overlapping accesses, sorted by offset. `None` if some group has no fitting type.
pub fn partition(layout: &DataLayout, accesses: impl Iterator<Item = Part>) -> Option<Parts> {
    let mut sorted = Parts::new();
    for access in accesses {
        match sorted.last_mut() {
            Some(last) if (last.offset, last.ty) == (access.offset, access.ty) => {
                last.writes |= access.writes
            }
            _ => sorted.push(access),
        }
    }
    if sorted.len() < 2 {
        return Some(sorted);
    }
    sorted.sort_by_key(|access| access.offset);
    let (mut parts, mut rest) = (Parts::new(), &sorted[..]);
    while let [first, ..] = rest {
        let mut end = first.end();
        let mut count = 1;
        while let Some(access) = rest.get(count).filter(|access| access.offset < end) {
            (count, end) = (count + 1, end.max(access.end()));
        }
        let group = rest.split_off(..count)?;
        let (offset, size) = (first.offset, end - first.offset);
        parts.push(Part::new(offset, size, choose_type(layout, group, offset, size)?));
    }
    Some(parts)
}

fn choose_type(layout: &DataLayout, group: &[Part], offset: u32, size: u32) -> Option<Type> {
    let whole = || group.iter().filter(|access| access.size == size).map(|access| access.ty);
    let narrowest = |only_writes: bool| {
        let accesses = group.iter().filter(|access| access.writes || !only_writes);
        accesses.map(|access| access.ty.scalar()).min_by_key(|lane| lane.primitive_bits())
    };
    let lanes = [narrowest(true), narrowest(false), Some(Type::I8)];
    let of_lanes = lanes.into_iter().filter_map(|lane| vector_of(lane?, size));
    let integer = matches!(size, 2 | 4 | 8).then(|| Type::int(size * 8));
    let mut choices = whole()
        .find(|ty| ty.is_vector())
        .into_iter()
        .chain(whole().take(1))
        .chain(integer)
        .chain(of_lanes);
    choices.find(|&ty| {
        group.iter().all(|access| View::of(layout, Part::new(offset, size, ty), *access).is_some())
    })
}

/// The vector of `lane`s that has that many bytes.
pub fn vector_of(lane: Type, size: u32) -> Option<Type> {
    let lane_size = lane.primitive_bits().filter(|_| is_plain_bits(lane))? / 8;
    let lanes = u64::from(size) / lane_size;
    (u64::from(size) % lane_size == 0 && is_usual_lane_count(lanes))
        .then(|| Type::vector(lane, lanes as u32))
}

/// How an access sees a part.
#[derive(Clone, Copy)]
pub enum View {
    Whole,
    /// `count` lanes, from `first` on, of the part as this vector.
    Lanes {
        vector: Type,
        first: u32,
        count: u32,
    },
    /// Some bits of the part as this integer. Only a load of a scalar part sees it so.
    Bits {
        integer: Type,
        shift: u32,
    },
}

impl View {
    pub fn of(layout: &DataLayout, part: Part, access: Part) -> Option<View> {
        if access.writes && access.lane_size() < part.lane_size() {
            return None;
        }
        if access.ty == part.ty
            || access.size == part.size && is_reinterpretable(part.ty, access.ty)
        {
            return Some(View::Whole);
        }
        // Pointers never become integers, which would lose track of what they point into.
        (is_plain_bits(part.ty) && is_plain_bits(access.ty)).then_some(())?;
        let start = access.offset - part.offset;
        let lanes_of = |like: Part| {
            let (vector, size) = (vector_of(like.ty.scalar(), part.size)?, like.lane_size());
            let (first, count) = (start / size, access.size / size);
            let is_usual = count == access.ty.lanes().unwrap_or(1)
                || count == 1
                || is_usual_lane_count(count.into());
            (is_usual && start.is_multiple_of(size) && access.size.is_multiple_of(size))
                .then_some(View::Lanes { vector, first, count })
        };
        let is_scalar_load = !access.writes && !part.ty.is_vector();
        if is_scalar_load && matches!(part.size, 2 | 4 | 8) && matches!(access.size, 1 | 2 | 4) {
            let shift = 8 * if layout.big_endian { part.end() - access.end() } else { start };
            Some(View::Bits { integer: Type::int(part.size * 8), shift })
        } else if access.writes && access.lane_size() > part.lane_size() {
            lanes_of(part)
        } else {
            lanes_of(access).or_else(|| lanes_of(part))
        }
    }

    /// What a load of `ty` gives.
    pub fn read(self, builder: &mut Builder, whole: Value, ty: Type) -> Value {
        let value = match self {
            View::Whole => whole,
            View::Lanes { vector, first, count } => {
                let whole = builder.cast(CastOp::BitCast, whole, vector);
                if count == 1 {
                    let index = builder.int(Type::I32, first.into());
                    builder.extract_element(whole, index)
                } else {
                    shuffle(builder, whole, None, (first..first + count).map(Some))
                }
            }
            View::Bits { integer, shift } => {
                let whole = builder.cast(CastOp::BitCast, whole, integer);
                let shift = builder.int(integer, shift.into());
                let low = builder.binary(BinaryOp::LShr, whole, shift);
                builder.cast(CastOp::Trunc, low, integer_like(ty))
            }
        };
        builder.cast(CastOp::BitCast, value, ty)
    }

    /// What the part is after a store of `value`.
    pub fn write(self, builder: &mut Builder, whole: Value, value: Value) -> Value {
        let written = match self {
            View::Lanes { vector, first, count } => {
                let (lane, all) = (vector.scalar(), vector.lanes().unwrap_or(1));
                let whole = builder.cast(CastOp::BitCast, whole, vector);
                if count == 1 {
                    let value = builder.cast(CastOp::BitCast, value, lane);
                    let index = builder.int(Type::I32, first.into());
                    builder.insert_element(whole, value, index)
                } else {
                    let value = builder.cast(CastOp::BitCast, value, Type::vector(lane, count));
                    let within = |lane: u32| lane.checked_sub(first).filter(|&lane| lane < count);
                    let wide = shuffle(builder, value, None, (0..all).map(within));
                    let pick = |lane| Some(if within(lane).is_some() { all + lane } else { lane });
                    shuffle(builder, whole, Some(wide), (0..all).map(pick))
                }
            }
            _ => value,
        };
        builder.cast(CastOp::BitCast, written, builder.type_of(whole))
    }
}

fn integer_like(ty: Type) -> Type {
    Type::int(ty.primitive_bits().unwrap_or(8) as u32)
}

fn shuffle(
    builder: &mut Builder,
    left: Value,
    right: Option<Value>,
    mask: impl Iterator<Item = Option<u32>>,
) -> Value {
    let ty = builder.type_of(left);
    let lane = |index: Option<u32>| {
        index.map_or(Const::poison(Type::I32), |index| Const::int(Type::I32, index.into()))
    };
    let lanes: Vec<Const> = mask.map(lane).collect();
    let mask_type = Type::vector(Type::I32, lanes.len() as u32);
    let mask = builder.editor.constant(Const::aggregate(mask_type, lanes));
    let right = right.unwrap_or_else(|| builder.editor.constant(Const::poison(ty)));
    builder.inst(Op::ShuffleVector, mask_type.with_scalar(ty.scalar()), &[left, right, mask]).into()
}
