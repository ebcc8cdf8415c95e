//! Comparisons, tests and selections.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rustc_apfloat::Float;

use super::Lane;
use crate::ir::Const;
use crate::ir::fold::FloatFormat;

/// True is 1 in a scalar, and all ones in a vector.
fn truth(lane: &Lane, holds: bool) -> Option<Const> {
    let when_true = if lane.is_of_vector { -1 } else { 1 };
    lane.wrapped(if holds { when_true } else { 0 })
}

/// Whether the arguments compare in one of these ways. `None` is unordered.
fn compares_as(lane: &Lane, outcomes: &[Option<Ordering>]) -> Option<Const> {
    let [x, y] = lane.floats();
    truth(lane, outcomes.contains(&x.partial_cmp(&y)))
}

pub fn is_equal(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Equal)])
}

pub fn is_not_equal(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Less), Some(Greater), None])
}

pub fn is_greater(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Greater)])
}

pub fn is_greater_equal(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Greater), Some(Equal)])
}

pub fn is_less(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Less)])
}

pub fn is_less_equal(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Less), Some(Equal)])
}

pub fn is_less_greater(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Less), Some(Greater)])
}

pub fn is_ordered(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[Some(Less), Some(Equal), Some(Greater)])
}

pub fn is_unordered(lane: &Lane) -> Option<Const> {
    compares_as(lane, &[None])
}

pub fn is_finite(lane: &Lane) -> Option<Const> {
    let [x] = lane.floats();
    truth(lane, x.is_finite())
}

pub fn is_inf(lane: &Lane) -> Option<Const> {
    let [x] = lane.floats();
    truth(lane, x.is_infinite())
}

pub fn is_nan(lane: &Lane) -> Option<Const> {
    let [x] = lane.floats();
    truth(lane, x.is_nan())
}

pub fn is_normal(lane: &Lane) -> Option<Const> {
    let [x] = lane.bits();
    truth(lane, FloatFormat::of(lane.element().ty())?.is_normal(x))
}

pub fn signbit(lane: &Lane) -> Option<Const> {
    let [x] = lane.bits();
    truth(lane, has_top_bit(lane, x))
}

pub fn bitselect(lane: &Lane) -> Option<Const> {
    let [a, b, mask] = lane.bits();
    lane.with_bits(a & !mask | b & mask)
}

/// A vector tests the top bit of each lane, and a scalar all its bits.
pub fn select(lane: &Lane) -> Option<Const> {
    let [a, b, condition] = lane.bits();
    let holds = if lane.is_of_vector { has_top_bit(lane, condition) } else { condition != 0 };
    lane.with_bits(if holds { b } else { a })
}

fn has_top_bit(lane: &Lane, bits: u64) -> bool {
    bits >> (lane.element().bits() - 1) == 1
}
