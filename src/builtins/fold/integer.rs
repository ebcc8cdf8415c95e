//! The integer functions. They are computed in 128 bits, where nothing overflows unless it says so.

use super::{Lane, saturate};
use crate::ir::{Const, low_bits, sign_extend};

pub fn abs(lane: &Lane) -> Option<Const> {
    let [x] = lane.ints();
    lane.wrapped(x.abs())
}

pub fn abs_diff(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.ints();
    lane.wrapped((x - y).abs())
}

pub fn add_sat(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.ints();
    lane.wrapped(saturate(x + y, lane.element()))
}

pub fn sub_sat(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.ints();
    lane.wrapped(saturate(x - y, lane.element()))
}

pub fn hadd(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.ints();
    lane.wrapped((x + y) >> 1)
}

pub fn rhadd(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.ints();
    lane.wrapped((x + y + 1) >> 1)
}

/// A product of two `ulong`s can reach the sign bit, which leaves its bits as they should be.
fn high_half(lane: &Lane) -> i128 {
    let [x, y] = lane.ints();
    x.wrapping_mul(y) >> lane.element().bits()
}

pub fn mul_hi(lane: &Lane) -> Option<Const> {
    lane.wrapped(high_half(lane))
}

pub fn mad_hi(lane: &Lane) -> Option<Const> {
    let [_, _, z] = lane.ints();
    lane.wrapped(high_half(lane) + z)
}

pub fn mad_sat(lane: &Lane) -> Option<Const> {
    let [x, y, z] = lane.ints();
    lane.wrapped(saturate(x.saturating_mul(y).saturating_add(z), lane.element()))
}

/// `None` unless both factors fit 24 bits.
fn product_of_24_bits(lane: &Lane) -> Option<i128> {
    let [x, y] = lane.ints();
    let range = if lane.element().is_signed() { -(1 << 23)..1 << 23 } else { 0..1 << 24 };
    (range.contains(&x) && range.contains(&y)).then_some(x * y)
}

pub fn mul24(lane: &Lane) -> Option<Const> {
    lane.wrapped(product_of_24_bits(lane)?)
}

pub fn mad24(lane: &Lane) -> Option<Const> {
    let [_, _, z] = lane.ints();
    lane.wrapped(product_of_24_bits(lane)? + z)
}

pub fn clz(lane: &Lane) -> Option<Const> {
    let [x] = lane.bits();
    lane.wrapped((x.leading_zeros() - (64 - lane.element().bits())).into())
}

pub fn ctz(lane: &Lane) -> Option<Const> {
    let [x] = lane.bits();
    lane.wrapped(x.trailing_zeros().min(lane.element().bits()).into())
}

pub fn rotate(lane: &Lane) -> Option<Const> {
    let [x, amount] = lane.bits().map(u128::from);
    let width = u128::from(lane.element().bits());
    let shifted = x << (amount % width);
    lane.with_bits((shifted | shifted >> width) as u64)
}

pub fn upsample(lane: &Lane) -> Option<Const> {
    let [high, low] = lane.bits();
    lane.with_bits(high << lane.element().bits() | low)
}

/// A run of bits that lies inside the type and is not empty.
struct Field {
    offset: u32,
    count: u32,
}

impl Field {
    fn new(lane: &Lane, offset: u64, count: u64) -> Option<Field> {
        let fits = count > 0 && offset + count <= lane.element().bits().into();
        fits.then_some(Field { offset: offset as u32, count: count as u32 })
    }

    fn of(&self, bits: u64) -> u64 {
        bits >> self.offset & low_bits(self.count)
    }
}

pub fn bitfield_insert(lane: &Lane) -> Option<Const> {
    let [base, insert, offset, count] = lane.bits();
    let field = Field::new(lane, offset, count)?;
    let mask = low_bits(field.count) << field.offset;
    lane.with_bits(base & !mask | insert << field.offset & mask)
}

pub fn bitfield_extract_signed(lane: &Lane) -> Option<Const> {
    let [base, offset, count] = lane.bits();
    let field = Field::new(lane, offset, count)?;
    lane.wrapped(sign_extend(field.of(base), field.count).into())
}

pub fn bitfield_extract_unsigned(lane: &Lane) -> Option<Const> {
    let [base, offset, count] = lane.bits();
    lane.with_bits(Field::new(lane, offset, count)?.of(base))
}
