//! `convert_TYPE`, with `_sat` and the rounding modes.

use rustc_apfloat::{Float, Round};

use super::{Lane, saturate};
use crate::builtins::Rounding;
use crate::ir::Const;

pub fn convert(lane: &Lane) -> Option<Const> {
    let to = lane.builtin.converted_element()?;
    let [value] = lane.floats();
    let mode = match lane.builtin.rounding() {
        Some(Rounding::NearestEven) => Round::NearestTiesToEven,
        Some(Rounding::TowardZero) => Round::TowardZero,
        Some(Rounding::TowardPositive) => Round::TowardPositive,
        Some(Rounding::TowardNegative) => Round::TowardNegative,
        None if to.is_float() => Round::NearestTiesToEven,
        None => Round::TowardZero,
    };
    if to.is_float() {
        return lane.rounded_by(value, mode);
    }
    // This saturates at 128 bits, and gives 0 for a NaN, as `_sat` does.
    let whole = value.to_i128_r(128, mode, &mut true).value;
    let saturated = saturate(whole, to);
    if lane.builtin.saturates() {
        return lane.wrapped(saturated);
    }
    // An integer that does not fit wraps. What a float then gives is the device's choice.
    let is_defined = !lane.element().is_float() || saturated == whole && !value.is_nan();
    if is_defined { lane.wrapped(whole) } else { None }
}
