//! The math and common functions that are exact, where no intrinsic of LLVM means the same.

use std::cmp::Ordering;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::Quad;

use super::{Lane, Number};
use crate::builtins::Element;
use crate::ir::fold;
use crate::ir::{Const, MathIntrinsic};

/// `y` if it compares to `x` as `wanted`, and otherwise `x`. That decides between zeros too.
fn preferring(wanted: Ordering, x: Number, y: Number) -> Option<Number> {
    Some(if y.exact().partial_cmp(&x.exact())? == wanted { y } else { x })
}

/// `min` and `max` take integers as well. Of a NaN they are undefined.
fn extreme(lane: &Lane, wanted: Ordering) -> Option<Const> {
    lane.with_bits(preferring(wanted, lane.arguments[0], lane.arguments[1])?.bits)
}

pub fn min(lane: &Lane) -> Option<Const> {
    extreme(lane, Ordering::Less)
}

pub fn max(lane: &Lane) -> Option<Const> {
    extreme(lane, Ordering::Greater)
}

/// It is undefined if the bounds are the wrong way round.
pub fn clamp(lane: &Lane) -> Option<Const> {
    let &[x, least, greatest] = &lane.arguments[..] else { return None };
    if least.exact() > greatest.exact() {
        return None;
    }
    let raised = preferring(Ordering::Greater, x, least)?;
    lane.with_bits(preferring(Ordering::Less, raised, greatest)?.bits)
}

/// A NaN loses to a number.
fn extreme_number(lane: &Lane, wanted: Ordering) -> Option<Const> {
    match lane.floats() {
        [x, y] if x.is_nan() => lane.rounded(y),
        [x, y] if y.is_nan() => lane.rounded(x),
        _ => extreme(lane, wanted),
    }
}

pub fn fmin(lane: &Lane) -> Option<Const> {
    extreme_number(lane, Ordering::Less)
}

pub fn fmax(lane: &Lane) -> Option<Const> {
    extreme_number(lane, Ordering::Greater)
}

fn extreme_magnitude(lane: &Lane, wanted: Ordering) -> Option<Const> {
    let [x, y] = lane.floats();
    match x.abs().partial_cmp(&y.abs()) {
        None | Some(Ordering::Equal) => extreme_number(lane, wanted),
        Some(order) => lane.rounded(if order == wanted { x } else { y }),
    }
}

pub fn minmag(lane: &Lane) -> Option<Const> {
    extreme_magnitude(lane, Ordering::Less)
}

pub fn maxmag(lane: &Lane) -> Option<Const> {
    extreme_magnitude(lane, Ordering::Greater)
}

pub fn fdim(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.floats();
    lane.rounded(if x <= y { Quad::ZERO } else { (x - y).value })
}

pub fn fmod(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.floats();
    lane.rounded(x.c_fmod(y).value)
}

pub fn remainder(lane: &Lane) -> Option<Const> {
    let [x, y] = lane.floats();
    lane.rounded(x.ieee_rem(y).value)
}

pub fn ldexp(lane: &Lane) -> Option<Const> {
    // Beyond this every `double` overflows or vanishes, and within it the product is exact.
    const REACH: i128 = 4096;
    let ([x], [_, exponent]) = (lane.floats(), lane.ints());
    lane.rounded(x.scalbn(exponent.clamp(-REACH, REACH) as _))
}

/// The device chooses what zero and NaN give.
pub fn ilogb(lane: &Lane) -> Option<Const> {
    let [x] = lane.floats();
    if x.is_finite_non_zero() { lane.wrapped(x.ilogb().into()) } else { None }
}

pub fn logb(lane: &Lane) -> Option<Const> {
    lane.rounded(match lane.floats() {
        [x] if x.is_zero() => -Quad::INFINITY,
        [x] if x.is_finite() => Quad::from_i128(x.ilogb().into()).value,
        [x] => x.abs(),
    })
}

/// Floats of one sign are ordered as their bits are.
pub fn nextafter(lane: &Lane) -> Option<Const> {
    let [from, towards] = lane.floats();
    let [from_bits, towards_bits] = lane.bits();
    let sign = 1 << (lane.element().bits() - 1);
    lane.with_bits(match from.partial_cmp(&towards)? {
        Ordering::Equal => towards_bits,
        _ if from.is_zero() => towards_bits & sign | 1,
        order if (order == Ordering::Less) == from.is_negative() => from_bits - 1,
        _ => from_bits + 1,
    })
}

/// Only that of a `double` has to be correctly rounded.
pub fn sqrt(lane: &Lane) -> Option<Const> {
    if lane.element() != Element::Double {
        return None;
    }
    let [x] = lane.bits();
    fold::intrinsic(MathIntrinsic::Sqrt, lane.result, &[&Const::float(lane.result, x)])
}

pub fn sign(lane: &Lane) -> Option<Const> {
    lane.rounded(match lane.floats() {
        [x] if x.is_nan() => Quad::ZERO,
        [x] if x.is_zero() => x,
        [x] => Quad::from_i128(1).value.copy_sign(x),
    })
}

pub fn step(lane: &Lane) -> Option<Const> {
    let [edge, x] = lane.floats();
    lane.rounded(Quad::from_i128(if x < edge { 0 } else { 1 }).value)
}
