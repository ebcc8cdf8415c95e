//! Loads and stores that cover less than their part, or see it as another type.
//!
//! In memory each byte is poison or not by itself, but in a value a whole lane is. So a store may
//! not have narrower lanes than its part: the padding lane of a `uchar3` would spoil an `i32` that
//! held all four bytes. Under that rule, a part is poison in just the bytes that memory would be.

use std::ops::Range;

use super::parts::Slice;
use crate::ir::*;
use crate::passes::optimize::memory::{is_plain_bits, is_reinterpretable};

/// How an access sees the value of its part.
#[derive(Clone, Copy)]
pub enum Projection {
    /// All of it, perhaps as another type.
    Whole,
    /// A generic pointer, as one of a space whose pointers have the same bits.
    NamedSpace,
    /// `count` lanes, from `first` on, of the part as this vector.
    Lanes { vector: Type, first: u32, count: u32 },
    /// Some bits of the part as this integer. Only a load of a scalar part sees it so.
    Bits { integer: Type, shift: u32 },
}

impl Projection {
    /// `None` if a variable of the part's type cannot serve the access.
    pub fn of(target: &Target, part: Slice, access: Slice) -> Option<Projection> {
        if access.writes && access.lane_size() < part.lane_size() {
            return None;
        }
        let is_same_size = access.size == part.size;
        if access.ty == part.ty || is_same_size && is_reinterpretable(part.ty, access.ty) {
            return Some(Projection::Whole);
        }
        if let (Some(outer), Some(inner)) = (part.ty.address_space(), access.ty.address_space()) {
            let is_same_bits = is_same_size && target.widens_without_change(inner, outer);
            return is_same_bits.then_some(Projection::NamedSpace);
        }
        // Pointers never become integers, which would lose track of what they point into.
        if !is_plain_bits(part.ty) || !is_plain_bits(access.ty) {
            return None;
        }
        if let Some(bits) = Projection::bits(target, part, access) {
            return Some(bits);
        }
        let with_lanes_of = |like| Projection::lanes(target, part, access, like);
        if access.writes && access.lane_size() > part.lane_size() {
            // A cast of the whole part to wider lanes would spread its poison.
            with_lanes_of(part)
        } else {
            with_lanes_of(access).or_else(|| with_lanes_of(part))
        }
    }

    fn bits(target: &Target, part: Slice, access: Slice) -> Option<Projection> {
        if access.writes || part.ty.is_vector() || integer_of(target, access.size).is_none() {
            return None;
        }
        let bytes_below = match target.layout.big_endian {
            true => part.end() - access.end(),
            false => access.offset - part.offset,
        };
        Some(Projection::Bits { integer: integer_of(target, part.size)?, shift: 8 * bytes_below })
    }

    /// Sees the part as a vector whose lanes are those of `like`.
    fn lanes(target: &Target, part: Slice, access: Slice, like: Slice) -> Option<Projection> {
        let vector = vector_of(target, like.ty.scalar(), part.size)?;
        let lane_size = like.lane_size();
        let start = access.offset - part.offset;
        let count = access.size / lane_size;
        let is_aligned = start.is_multiple_of(lane_size) && access.size.is_multiple_of(lane_size);
        let is_allowed = count == 1
            || access.ty.lanes() == Some(count)
            || target.capabilities.allows_lanes(count.into());
        let first = start / lane_size;
        (is_aligned && is_allowed).then_some(Projection::Lanes { vector, first, count })
    }

    /// What a load of `ty` gives, if the part is `whole`.
    pub fn read(self, builder: &mut Builder, whole: Value, ty: Type) -> Value {
        let value = match self {
            Projection::Whole => whole,
            Projection::NamedSpace => builder.cast(CastOp::AddrSpaceCast, whole, ty),
            Projection::Lanes { vector, first, count } => {
                let whole = builder.cast(CastOp::BitCast, whole, vector);
                extract_lanes(builder, whole, first..first + count)
            }
            Projection::Bits { integer, shift } => {
                let whole = builder.cast(CastOp::BitCast, whole, integer);
                let shift = builder.int(integer, shift.into());
                let shifted = builder.binary(BinaryOp::LShr, whole, shift);
                let bits = ty.primitive_bits().expect("only numbers are read from bits");
                builder.cast(CastOp::Trunc, shifted, Type::int(bits as u32))
            }
        };
        builder.cast(CastOp::BitCast, value, ty)
    }

    /// What the part is after a store of `value`, if it was `whole` before.
    pub fn write(self, builder: &mut Builder, whole: Value, value: Value) -> Value {
        let written = match self {
            Projection::Whole => value,
            Projection::NamedSpace => {
                builder.cast(CastOp::AddrSpaceCast, value, builder.type_of(whole))
            }
            Projection::Lanes { vector, first, count } => {
                let whole = builder.cast(CastOp::BitCast, whole, vector);
                insert_lanes(builder, whole, first..first + count, value)
            }
            Projection::Bits { .. } => unreachable!("a store covers whole lanes"),
        };
        builder.cast(CastOp::BitCast, written, builder.type_of(whole))
    }
}

/// The integer of that many bytes, if it is a machine's word or smaller, and the target has it.
pub fn integer_of(target: &Target, size: u32) -> Option<Type> {
    let exists = matches!(size, 1 | 2 | 4 | 8) && target.capabilities.allows_int_width(size * 8);
    exists.then(|| Type::int(size * 8))
}

/// The vector of `lane`s that has that many bytes, if the target has it.
pub fn vector_of(target: &Target, lane: Type, size: u32) -> Option<Type> {
    let lane_size = lane.primitive_bits().filter(|_| is_plain_bits(lane))? / 8;
    let lanes = u64::from(size) / lane_size;
    let exists = u64::from(size).is_multiple_of(lane_size)
        && target.capabilities.allows_lanes(lanes)
        && target.capabilities.allows_type(lane);
    exists.then(|| Type::vector(lane, lanes as u32))
}

fn extract_lanes(builder: &mut Builder, vector: Value, lanes: Range<u32>) -> Value {
    if lanes.len() == 1 {
        let index = builder.int(Type::I32, lanes.start.into());
        return builder.extract_element(vector, index);
    }
    shuffle(builder, vector, None, lanes.map(Some))
}

/// `vector` with the bits of `value` in these lanes.
fn insert_lanes(builder: &mut Builder, vector: Value, lanes: Range<u32>, value: Value) -> Value {
    let ty = builder.type_of(vector);
    if lanes.len() == 1 {
        let value = builder.cast(CastOp::BitCast, value, ty.scalar());
        let index = builder.int(Type::I32, lanes.start.into());
        return builder.insert_element(vector, value, index);
    }
    // A shuffle takes two vectors of one length, so the value is first moved into place in one.
    let value = builder.cast(CastOp::BitCast, value, Type::vector(ty.scalar(), lanes.len() as u32));
    let length = ty.lanes().unwrap_or(1);
    let moved = (0..length).map(|lane| lanes.contains(&lane).then(|| lane - lanes.start));
    let moved = shuffle(builder, value, None, moved);
    let blend = (0..length).map(|lane| if lanes.contains(&lane) { length + lane } else { lane });
    shuffle(builder, vector, Some(moved), blend.map(Some))
}

/// `None` stands for poison, both as the second vector and in the mask.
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
