//! Conversions between floats and integers of more than 64 bits, and what they need to know of
//! the formats of floats.

use super::emitter::{Emitter, Signedness};
use super::limits::lane_width;
use crate::builtins::Intrinsic;
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// The fields of a float of at most 64 bits.
#[derive(Clone, Copy)]
pub struct FloatFields {
    pub fraction_bits: u32,
    pub bias: u32,
}

impl FloatFields {
    /// Of a float, or of a vector's lanes.
    pub fn of(ty: Type) -> Option<FloatFields> {
        let (fraction_bits, bias) = match ty.scalar() {
            Type::HALF => (10, 15),
            Type::BFLOAT => (7, 127),
            Type::FLOAT => (23, 127),
            Type::DOUBLE => (52, 1023),
            _ => return None,
        };
        Some(FloatFields { fraction_bits, bias })
    }

    /// The bits of 2 to this power, or of infinity if that is too large.
    pub fn power_of_two(self, exponent: u32) -> u64 {
        u64::from(self.bias + exponent.min(self.bias + 1)) << self.fraction_bits
    }

    pub fn infinity(self) -> u64 {
        self.power_of_two(u32::MAX)
    }
}

/// An integer as `significand * 2^exponent`, where the significand has a limited number of bits.
pub struct Scaled {
    pub significand: Value,
    pub exponent: Value,
    pub is_negative: Value,
}

/// Cuts an integer's magnitude to its top `precision` bits, of which the last is *sticky*: it is set
/// if any bit was lost. Rounding that to at least two bits fewer is like rounding the integer.
pub fn scale(e: &mut Emitter, value: Value, signedness: Signedness, precision: u32) -> Scaled {
    let ty = e.type_of(value);
    let value = e.freeze(value);
    let is_negative = match signedness {
        Signedness::Signed => e.is_negative(value),
        Signedness::Unsigned => e.int(ty.with_scalar(Type::I1), 0),
    };
    let magnitude = e.negate_if(is_negative, value);
    let above_precision = e.binary_with(LShr, magnitude, precision);
    let zeros = e.leading_zeros(above_precision);
    let exponent = e.subtract_from(lane_width(ty), zeros);
    let kept = e.binary(LShr, magnitude, exponent);
    let restored = e.binary(Shl, kept, exponent);
    let is_inexact = e.icmp(IntPredicate::Ne, restored, magnitude);
    let sticky = e.resize_unsigned(is_inexact, ty);
    Scaled { significand: e.binary(Or, kept, sticky), exponent, is_negative }
}

/// The float of type `to` that is nearest to a scaled integer with at most 64 bits of precision.
pub fn scaled_to_float(e: &mut Emitter, scaled: Scaled, carrier: Type, to: Type) -> Value {
    let significand = e.resize_unsigned(scaled.significand, carrier);
    let rounded = e.cast(CastOp::UiToFp, significand, to);
    let exponent = e.resize_unsigned(scaled.exponent, Type::I32);
    let magnitude = e.intrinsic(Intrinsic::Ldexp, &[rounded, exponent]);
    let negated = e.fneg(magnitude);
    e.select(scaled.is_negative, negated, magnitude)
}

/// `uitofp` and `sitofp` of a wide integer.
pub fn to_float(e: &mut Emitter, value: Value, to: Type, signedness: Signedness) -> Option<Value> {
    FloatFields::of(to)?;
    let scaled = scale(e, value, signedness, u64::BITS);
    Some(scaled_to_float(e, scaled, Type::I64, to))
}

/// `fptoui` and `fptosi` to a wide integer: the significand, shifted by the exponent.
pub fn to_integer(e: &mut Emitter, value: Value, to: Type, sign: Signedness) -> Option<Value> {
    let ty = e.type_of(value);
    let FloatFields { fraction_bits, bias } = FloatFields::of(ty)?;
    let bits = e.bits_of(value);
    let bits = e.freeze(bits);
    let wide_bits = e.resize_unsigned(bits, Type::I64);
    let fraction = e.binary_with(And, wide_bits, low_bits(fraction_bits) as i64);
    let significand = e.binary_with(Or, fraction, 1i64 << fraction_bits);
    let significand = e.resize_unsigned(significand, to);
    let sign_and_exponent = e.binary_with(LShr, wide_bits, fraction_bits);
    let exponent = e.binary_with(And, sign_and_exponent, 2 * bias + 1);

    // With this exponent, the significand is the integer.
    let neutral = bias + fraction_bits;
    let up = e.binary_with(Sub, exponent, neutral);
    let up = e.resize_unsigned(up, to);
    let down = e.subtract_from(neutral, exponent);
    let down = e.resize_unsigned(down, to);
    let raised = e.binary(Shl, significand, up);
    let lowered = e.binary(LShr, significand, down);
    let is_large = e.icmp_with(IntPredicate::Uge, exponent, neutral.into());
    let at_least_one = e.select(is_large, raised, lowered);
    let is_below_one = e.icmp_with(IntPredicate::Ult, exponent, bias.into());
    let zero = e.int(to, 0);
    let magnitude = e.select(is_below_one, zero, at_least_one);
    if !sign.is_signed() {
        return Some(magnitude);
    }
    let is_negative = e.is_negative(bits);
    Some(e.negate_if(is_negative, magnitude))
}
