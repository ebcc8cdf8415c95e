//! `bfloat` as `float`: it is the top half of one, so each operation extends its operands, computes
//! in `float` and rounds to nearest, ties to even.
//!
//! A `float` has more than twice the precision, so rounding a sum, product, quotient or root twice
//! is the same as once. That does not hold for `fma`, for a `double` or for an integer. Those are
//! first *rounded to odd*: an inexact `float` gets its last bit set, and so is never taken for a tie.

use super::emitter::{Emitter, Signedness};
use super::limits::lane_width;
use super::wide_floats::{FloatFields, scale, scaled_to_float};
use crate::builtins::{Intrinsic, Operation};
use crate::ir::BinaryOp::*;
use crate::ir::*;

/// How many bits of a `float` a `bfloat` lacks.
const LOST_BITS: u32 = 16;
const SIGN: i32 = 0x8000;
const QUIET_BIT: i32 = 0x40;
/// A `float` holds each integer with so many bits.
const FLOAT_PRECISION: u32 = 24;

/// An operation of which an operand or the result is `bfloat`.
pub fn expand(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op, ty, .. } = e.editor[inst];
    Some(match (op, e.operands(inst).as_slice()) {
        (Op::Binary(op), &[left, right]) => {
            let [left, right] = [left, right].map(|value| extend(e, value));
            let result = e.binary(op, left, right);
            round(e, result)
        }
        (Op::FCmp(predicate), &[left, right]) => {
            let [left, right] = [left, right].map(|value| extend(e, value));
            e.fcmp(predicate, left, right)
        }
        (Op::FNeg, &[value]) => {
            let bits = e.bits_of(value);
            let flipped = e.binary_with(Xor, bits, SIGN);
            e.bitcast(flipped, ty)
        }
        (Op::Cast(op @ (CastOp::FpExt | CastOp::FpToUi | CastOp::FpToSi)), &[value]) => {
            let extended = extend(e, value);
            e.cast(op, extended, ty)
        }
        (Op::Cast(CastOp::FpTrunc), &[value]) => {
            let single = float_to_odd(e, value);
            round(e, single)
        }
        (Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)), &[value]) => {
            let single = integer_to_odd(e, op, value);
            round(e, single)
        }
        _ => return None,
    })
}

/// An intrinsic that works lane by lane, and gives `bfloat`.
pub fn intrinsic(e: &mut Emitter, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
    let ty = e.type_of(arguments[0]);
    if let Intrinsic::FAbs | Intrinsic::CopySign = intrinsic {
        // These change only the sign, even of a signalling NaN.
        let bits = e.bits_of(arguments[0]);
        let mut result = e.binary_with(And, bits, !SIGN);
        if let Some(&signed) = arguments.get(1) {
            let bits = e.bits_of(signed);
            let sign = e.binary_with(And, bits, SIGN);
            result = e.binary(Or, result, sign);
        }
        return e.bitcast(result, ty);
    }
    let mut arguments = arguments.to_vec();
    for argument in &mut arguments {
        if e.type_of(*argument) == ty {
            *argument = extend(e, *argument);
        }
    }
    let single = match (intrinsic, arguments.as_slice()) {
        (Intrinsic::Fma | Intrinsic::FMulAdd, &[a, b, c]) => fma_to_odd(e, [a, b, c]),
        _ => e.intrinsic(intrinsic, &arguments),
    };
    round(e, single)
}

/// The functions that only Intel's compiler has an instruction for.
pub fn intel_intrinsic(e: &mut Emitter, call: InstId) -> Option<Value> {
    use Operation::{Bf16Inv, Bf16Sigm, Bf16Tanh};
    let ty = e.editor[call].ty;
    let operation @ (Bf16Inv | Bf16Sigm | Bf16Tanh) = e.editor.callee(call)?.operation()? else {
        return None;
    };
    let &[argument] = e.editor.arguments(call) else { return None };
    if !e.limits.is_bfloat(ty) || e.type_of(argument) != ty {
        return None;
    }
    let x = extend(e, argument);
    let one = e.float(e.type_of(x), FloatFields::of(Type::FLOAT)?.power_of_two(0));
    let result = match operation {
        Bf16Inv => e.binary(FDiv, one, x),
        Bf16Tanh => e.intrinsic(Intrinsic::Tanh, &[x]),
        // sigm(x) = 1 / (1 + exp(-x))
        _ => {
            let negated = e.fneg(x);
            let power = e.intrinsic(Intrinsic::Exp, &[negated]);
            let sum = e.binary(FAdd, one, power);
            e.binary(FDiv, one, sum)
        }
    };
    Some(round(e, result))
}

/// From `bfloat` to `float`.
fn extend(e: &mut Emitter, value: Value) -> Value {
    let bits = e.bits_of(value);
    let wide = e.resize_unsigned(bits, Type::I32);
    let raised = e.binary_with(Shl, wide, LOST_BITS);
    e.bitcast(raised, e.type_of(value).with_scalar(Type::FLOAT))
}

/// From `float` to `bfloat`. Adding just under a half, and the last bit that is kept, carries into
/// that bit exactly when rounding goes up. A NaN could carry into its sign, so it is only made quiet.
fn round(e: &mut Emitter, single: Value) -> Value {
    let bits = e.bits_of(single);
    let truncated = e.binary_with(LShr, bits, LOST_BITS);
    let last_bit = e.binary_with(And, truncated, 1);
    let bias = e.binary_with(Add, last_bit, (1 << (LOST_BITS - 1)) - 1);
    let biased = e.binary(Add, bits, bias);
    let rounded = e.binary_with(LShr, biased, LOST_BITS);
    let quiet = e.binary_with(Or, truncated, QUIET_BIT);
    let is_nan = e.is_nan(single);
    let result = e.select(is_nan, quiet, rounded);
    let result = e.resize_unsigned(result, Type::I16);
    e.bitcast(result, e.type_of(single).with_scalar(Type::BFLOAT))
}

/// Rounds `nearest + error` to odd. Only the sign of the error counts, and a NaN stands for none.
fn to_odd(e: &mut Emitter, nearest: Value, error: Value) -> Value {
    let zero = e.float(e.type_of(error), 0);
    let is_inexact = e.fcmp(FloatPredicate::One, error, zero);
    let is_error_negative = e.fcmp(FloatPredicate::Olt, error, zero);
    let bits = e.bits_of(nearest);
    let is_negative = e.is_negative(bits);
    let is_too_large = e.binary(Xor, is_negative, is_error_negative);
    let excess = e.resize_unsigned(is_too_large, Type::I32);
    let towards_zero = e.binary(Sub, bits, excess);
    let odd = e.binary_with(Or, towards_zero, 1);
    let result = e.select(is_inexact, odd, bits);
    e.bitcast(result, e.type_of(nearest))
}

fn float_to_odd(e: &mut Emitter, value: Value) -> Value {
    let ty = e.type_of(value);
    if ty.scalar() == Type::FLOAT {
        return value;
    }
    let nearest = e.cast(CastOp::FpTrunc, value, ty.with_scalar(Type::FLOAT));
    let restored = e.cast(CastOp::FpExt, nearest, ty);
    let error = e.binary(FSub, value, restored);
    to_odd(e, nearest, error)
}

fn integer_to_odd(e: &mut Emitter, op: CastOp, value: Value) -> Value {
    let ty = e.type_of(value);
    let single = ty.with_scalar(Type::FLOAT);
    if lane_width(ty) <= FLOAT_PRECISION {
        return e.cast(op, value, single);
    }
    let scaled = scale(e, value, Signedness::signed_if(op == CastOp::SiToFp), FLOAT_PRECISION);
    scaled_to_float(e, scaled, Type::I32, single)
}

/// The product of two `bfloat`s is exact, so the error is that of a sum: take the result from the
/// larger term, which is exact too, and add the smaller (Dekker's Fast2Sum). Each step is an `fma`,
/// in which the product cannot overflow.
fn fma_to_odd(e: &mut Emitter, operands: [Value; 3]) -> Value {
    let [a, b, c] = operands.map(|value| e.freeze(value));
    let nearest = e.intrinsic(Intrinsic::Fma, &[a, b, c]);
    let negated = e.fneg(nearest);
    let rest_of_product = e.intrinsic(Intrinsic::Fma, &[a, b, negated]);
    let error_if_product_is_larger = e.binary(FAdd, rest_of_product, c);
    let rest_of_addend = e.binary(FSub, c, nearest);
    let error_if_addend_is_larger = e.intrinsic(Intrinsic::Fma, &[a, b, rest_of_addend]);

    let product = e.binary(FMul, a, b);
    let product_size = e.intrinsic(Intrinsic::FAbs, &[product]);
    let addend_size = e.intrinsic(Intrinsic::FAbs, &[c]);
    let is_product_larger = e.fcmp(FloatPredicate::Ogt, product_size, addend_size);
    let error = e.select(is_product_larger, error_if_product_is_larger, error_if_addend_is_larger);
    to_odd(e, nearest, error)
}
