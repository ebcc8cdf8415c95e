//! Intrinsics on floats.

use super::{IntrinsicCall, as_builtin};
use crate::builtins::Intrinsic::{self, *};
use crate::builtins::Operation;
use crate::ir::BinaryOp::*;
use crate::ir::FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, One};
use crate::ir::*;
use crate::passes::lower::legalize::emitter::{Emitter, Signedness};
use crate::passes::lower::legalize::limits::lane_width;
use crate::passes::lower::legalize::wide_floats::FloatFields;

pub fn expand(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    let &first = call.arguments.first()?;
    if call.intrinsic == ConvertFromFp16 {
        let half = e.bitcast(first, Type::HALF);
        return Some(e.cast(CastOp::FpExt, half, call.ty));
    }
    let ty = e.type_of(first);
    let fields = FloatFields::of(ty)?;
    Some(match call.intrinsic {
        Minimum | Maximum | MinimumNum | MaximumNum => extreme(e, call),
        FpToUiSat | FpToSiSat => saturating_conversion(e, call, fields),
        IsFpClass => is_in_classes(e, first, e.as_number(call.arguments[1])?, fields),
        Canonicalize => {
            let one = e.float(ty, fields.power_of_two(0));
            e.binary(FMul, first, one)
        }
        LRound | LLRound | LRint | LLRint => {
            let rounding = if matches!(call.intrinsic, LRound | LLRound) { Round } else { Rint };
            let whole = e.intrinsic(rounding, &[first]);
            // Out of range it gives some value, and not poison.
            let converted = e.cast(CastOp::FpToSi, whole, call.ty);
            e.freeze(converted)
        }
        ConvertToFp16 => {
            let half = e.cast(CastOp::FpTrunc, first, Type::HALF);
            e.bits_of(half)
        }
        Powi => {
            let exponent = e.resize(call.arguments[1], Type::I32, Signedness::Signed);
            let exponents = e.splat(exponent, ty);
            e.builtin(Operation::Pown, Signedness::Signed, ty, &[first, exponents])?
        }
        Ldexp if e.type_of(call.arguments[1]).scalar() != Type::I32 => {
            let exponent = clamped_to_i32(e, call.arguments[1]);
            e.intrinsic(Ldexp, &[first, exponent])
        }
        SinCos => {
            let [angle] = call.frozen(e);
            let results = [Sin, Cos].map(|function| e.intrinsic(function, &[angle]));
            e.assemble(call.ty, &results)
        }
        SinCosPi => {
            let [angle] = call.frozen(e);
            let sine = float_builtin(e, Operation::Sinpi, angle)?;
            let cosine = float_builtin(e, Operation::Cospi, angle)?;
            e.assemble(call.ty, &[sine, cosine])
        }
        Frexp => split_exponent(e, call, fields)?,
        Modf => split_fraction(e, call),
        intrinsic if intrinsic.group() == Intrinsics::LIBRARY => {
            as_builtin(e, call, &call.arguments)?
        }
        _ => return None,
    })
}

/// A float of a type that OpenCL C has.
fn as_opencl_float(e: &mut Emitter, value: Value) -> Value {
    let ty = e.type_of(value);
    match ty.scalar() {
        Type::BFLOAT => e.cast(CastOp::FpExt, value, ty.with_scalar(Type::FLOAT)),
        _ => value,
    }
}

fn float_builtin(e: &mut Emitter, operation: Operation, argument: Value) -> Option<Value> {
    let usual = as_opencl_float(e, argument);
    let result = e.builtin(operation, Signedness::Signed, e.type_of(usual), &[usual])?;
    Some(e.cast(CastOp::FpTrunc, result, e.type_of(argument)))
}

fn clamped_to_i32(e: &mut Emitter, mut value: Value) -> Value {
    if lane_width(e.type_of(value)) > 32 {
        for (intrinsic, bound) in [(SMax, i32::MIN), (SMin, i32::MAX)] {
            let bound = e.int_like(value, bound.into());
            value = e.intrinsic(intrinsic, &[value, bound]);
        }
    }
    e.resize(value, Type::I32, Signedness::Signed)
}

/// `minimum` and `maximum`, for which -0 is less than 0, and their forms that ignore one NaN.
fn extreme(e: &mut Emitter, call: &IntrinsicCall) -> Value {
    let [a, b] = call.frozen(e);
    let is_minimum = matches!(call.intrinsic, Minimum | MinimumNum);
    let a_wins = e.fcmp(if is_minimum { Olt } else { Ogt }, a, b);
    let winner = e.select(a_wins, a, b);
    // Equal numbers differ at most in the sign of a zero.
    let [a_bits, b_bits] = [a, b].map(|value| e.bits_of(value));
    let tie_bits = e.binary(if is_minimum { Or } else { And }, a_bits, b_bits);
    let tie = e.bitcast(tie_bits, call.ty);
    let is_tie = e.fcmp(Oeq, a, b);
    let mut result = e.select(is_tie, tie, winner);

    let [a_is_nan, b_is_nan] = [a, b].map(|value| e.is_nan(value));
    let is_nan = if matches!(call.intrinsic, Minimum | Maximum) {
        e.binary(Or, a_is_nan, b_is_nan)
    } else {
        result = e.select(b_is_nan, a, result);
        e.binary(And, a_is_nan, b_is_nan)
    };
    let quiet_nan = e.binary(FAdd, a, b);
    e.select(is_nan, quiet_nan, result)
}

/// The bounds are powers of two, which a float holds exactly or not at all.
fn saturating_conversion(e: &mut Emitter, call: &IntrinsicCall, fields: FloatFields) -> Value {
    let [value] = call.frozen(e);
    let ty = e.type_of(value);
    let is_signed = call.intrinsic == FpToSiSat;
    let limit = fields.power_of_two(lane_width(call.ty) - u32::from(is_signed));
    let zero = e.int(call.ty, 0);
    let (op, lower_limit, least, greatest) = if is_signed {
        let negative_limit = limit | 1 << (lane_width(ty) - 1);
        (CastOp::FpToSi, negative_limit, e.sign_bit(call.ty), e.greatest_signed(call.ty))
    } else {
        (CastOp::FpToUi, 0, zero, e.int(call.ty, -1))
    };
    let mut result = e.cast(op, value, call.ty);
    for (predicate, limit, bound) in [(Ole, lower_limit, least), (Oge, limit, greatest)] {
        let limit = e.float(ty, limit);
        let is_beyond = e.fcmp(predicate, value, limit);
        result = e.select(is_beyond, bound, result);
    }
    let is_nan = e.is_nan(value);
    e.select(is_nan, zero, result)
}

/// `is.fpclass`. Each class is a range of bit patterns, and neighbouring ranges are tested at once.
fn is_in_classes(e: &mut Emitter, value: Value, classes: u64, fields: FloatFields) -> Value {
    let ty = e.type_of(value);
    let sign = 1u128 << (lane_width(ty) - 1);
    let least_normal = 1u128 << fields.fraction_bits;
    let infinity = u128::from(fields.infinity());
    // Where zero, subnormal, normal, infinity, signalling NaN and quiet NaN start, and the last ends.
    let starts = [0, 1, least_normal, infinity, infinity + 1, infinity + least_normal / 2, sign];
    // The bit of `classes` for each of those.
    let positive_bits = [6, 7, 8, 9, 0, 1];
    let negative_bits = [5, 4, 3, 2, 0, 1];

    let mut ranges: Vec<std::ops::Range<u128>> = Vec::new();
    for (offset, class_bits) in [(0, positive_bits), (sign, negative_bits)] {
        for (bounds, bit) in starts.windows(2).zip(class_bits) {
            let range = offset + bounds[0]..offset + bounds[1];
            match ranges.last_mut() {
                _ if classes >> bit & 1 == 0 => {}
                Some(last) if last.end == range.start => last.end = range.end,
                _ => ranges.push(range),
            }
        }
    }
    let bits = e.bits_of(value);
    let bits = e.freeze(bits);
    let mut result = e.int(ty.with_scalar(Type::I1), 0);
    for range in ranges {
        let distance = e.binary_with(Sub, bits, range.start as i64);
        let is_within =
            e.icmp_with(IntPredicate::Ule, distance, (range.end - 1 - range.start) as i64);
        result = e.binary(Or, result, is_within);
    }
    result
}

/// `frexp`: the exponent is `ilogb(x) + 1`, or 0 for a zero, an infinity and a NaN.
fn split_exponent(e: &mut Emitter, call: &IntrinsicCall, fields: FloatFields) -> Option<Value> {
    let [value] = call.frozen(e);
    let ty = e.type_of(value);
    let usual = as_opencl_float(e, value);
    let int = ty.with_scalar(Type::I32);
    let logarithm = e.builtin(Operation::Ilogb, Signedness::Signed, int, &[usual])?;
    let above = e.binary_with(Add, logarithm, 1);

    let magnitude = e.intrinsic(FAbs, &[value]);
    let [zero, infinity] = [0, fields.infinity()].map(|bits| e.float(ty, bits));
    let is_finite = e.fcmp(Olt, magnitude, infinity);
    let is_not_zero = e.fcmp(One, value, zero);
    let has_exponent = e.binary(And, is_finite, is_not_zero);
    let none = e.int(int, 0);
    let exponent = e.select(has_exponent, above, none);

    let negated = e.subtract_from(0, exponent);
    let fraction = e.intrinsic(Ldexp, &[value, negated]);
    let exponent = e.resize(exponent, call.ty.member(1)?, Signedness::Signed);
    Some(e.assemble(call.ty, &[fraction, exponent]))
}

/// `modf`: both parts have the argument's sign, and the fraction of an infinity is zero.
fn split_fraction(e: &mut Emitter, call: &IntrinsicCall) -> Value {
    let [value] = call.frozen(e);
    let whole = e.intrinsic(Intrinsic::Trunc, &[value]);
    let is_whole = e.fcmp(Oeq, value, whole);
    let difference = e.binary(FSub, value, whole);
    let zero = e.float(e.type_of(value), 0);
    let magnitude = e.select(is_whole, zero, difference);
    let fraction = e.intrinsic(CopySign, &[magnitude, value]);
    e.assemble(call.ty, &[fraction, whole])
}
