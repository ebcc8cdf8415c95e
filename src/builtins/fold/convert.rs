//! `convert_TYPE`, with `_sat` and the rounding modes.

use rustc_apfloat::{Float, Round};

use super::{Lane, saturate};
use crate::builtins::Rounding;
use crate::ir::Const;

pub fn convert(lane: &Lane) -> Option<Const> {
    let to = lane.builtin.converted_element()?;
    let [value] = lane.floats();
    let mode = match lane.builtin.rounding().unwrap_or(Rounding::usual(to.is_float())) {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::TowardPositive => Round::TowardPositive,
        Rounding::TowardNegative => Round::TowardNegative,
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
