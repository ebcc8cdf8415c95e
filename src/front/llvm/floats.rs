//! Floats narrower than `double`, which LLVM's text spells as the `double` of equal value.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::ir::Type;

/// The bits of `ty` that have exactly the value of a `double`, NaN payloads included.
pub fn narrow(ty: Type, double: u64) -> Option<u64> {
    match ty {
        Type::DOUBLE => Some(double),
        Type::FLOAT => narrow_to::<Single>(double),
        Type::HALF => narrow_to::<Half>(double),
        Type::BFLOAT => narrow_to::<BFloat>(double),
        _ => None,
    }
}

fn narrow_to<T: Float>(double: u64) -> Option<u64>
where
    Double: FloatConvert<T>,
{
    // A conversion would make a signalling NaN quiet.
    if f64::from_bits(double).is_nan() {
        let payload = double & ((1 << 52) - 1);
        let dropped = 53 - T::PRECISION as u32;
        let bits =
            double >> 63 << (T::BITS - 1) | T::INFINITY.to_bits() as u64 | payload >> dropped;
        return (payload.trailing_zeros() >= dropped).then_some(bits);
    }
    let mut loses_info = false;
    let narrow: T = Double::from_bits(double.into()).convert(&mut loses_info).value;
    (!loses_info).then(|| narrow.to_bits() as u64)
}
