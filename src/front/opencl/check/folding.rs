//! Arithmetic on constant scalars, as the device would do it.

use std::cmp::Ordering;

use crate::front::opencl::tree::{BinaryOp, Intrinsic, Number, UnaryOp};
use crate::front::opencl::types::Scalar;
use crate::ir::fold::float;
use crate::ir::{self, Type};

/// Exact, as every `half` and `float` is a `double` too.
fn as_double(bits: u64, scalar: Scalar) -> Option<f64> {
    match scalar {
        Scalar::Double => Some(f64::from_bits(bits)),
        Scalar::Float => Some(f32::from_bits(bits as u32).into()),
        _ => float::convert(Type::HALF, Type::DOUBLE, bits).map(|it| f64::from_bits(it.bits)),
    }
}

pub fn is_true(number: Number, scalar: Scalar) -> bool {
    match number {
        Number::Float(bits) => bits << (65 - scalar.bits()) != 0,
        _ => number.as_integer() != Some(0),
    }
}

/// `None` where the device decides the result.
#[inline]
pub fn convert(number: Number, from: Scalar, to: Scalar) -> Option<Number> {
    match (number, number.as_integer()) {
        _ if to == Scalar::Bool => Some(Number::integer(is_true(number, from).into())),
        (_, Some(value)) if !to.is_float() => Some(Number::integer(to.wrap(value))),
        (_, Some(value)) if value < 0 && !from.is_signed() => None,
        (_, Some(value)) => float::from_int(to.ir(), value).map(Number::Float),
        (Number::Float(bits), _) if to.is_float() => {
            float::convert(from.ir(), to.ir(), bits).map(|it| Number::Float(it.bits))
        }
        (Number::Float(bits), _) => {
            // Out of range it is some value, and an initialiser needs one.
            let most = (u128::MAX >> (128 - to.bits() + u32::from(to.is_signed())))
                .min(i128::MAX as u128) as i128;
            let least = if to.is_signed() { -most - 1 } else { 0 };
            Some(Number::integer((as_double(bits, from)? as i128).clamp(least, most)))
        }
        (Number::Integer { .. }, None) => None,
    }
}

/// Whether a conversion to an integer keeps the value of a float.
pub fn is_whole(number: Number, from: Scalar, converted: Number) -> bool {
    match (number, converted.as_integer()) {
        (Number::Float(bits), Some(integer)) => as_double(bits, from) == Some(integer as f64),
        _ => true,
    }
}

/// `None` for an intrinsic that is not folded.
pub fn bit_operation(intrinsic: Intrinsic, value: i128, scalar: Scalar) -> Option<i128> {
    let (Intrinsic::Plain(stem) | Intrinsic::Counting(stem)) = intrinsic else { return None };
    let spare = 128 - scalar.bits();
    Some(match stem {
        "ctlz" => (value << spare).leading_zeros().min(scalar.bits()).into(),
        "cttz" => value.trailing_zeros().min(scalar.bits()).into(),
        "ctpop" => (value << spare).count_ones().into(),
        "bswap" => (value << spare).swap_bytes(),
        "bitreverse" => (value << spare).reverse_bits(),
        "abs" => value.wrapping_abs(),
        _ => return None,
    })
}

pub fn unary(op: UnaryOp, number: Number, scalar: Scalar) -> Number {
    let value = number.as_integer().unwrap_or_default();
    match (op, number) {
        (UnaryOp::Not, _) => Number::integer((!is_true(number, scalar)).into()),
        (_, Number::Float(bits)) => Number::Float(bits ^ 1 << (scalar.bits() - 1)),
        (UnaryOp::Negate, _) => Number::integer(scalar.wrap(value.wrapping_neg())),
        (UnaryOp::Complement, _) => Number::integer(scalar.wrap(!value)),
    }
}

/// `scalar` is the type of the left operand. `None` for a division by zero, `&&` and `||`.
#[inline]
pub fn binary(op: BinaryOp, left: Number, right: Number, scalar: Scalar) -> Option<Number> {
    use BinaryOp::*;
    let (Some(a), Some(b)) = (left.as_integer(), right.as_integer()) else {
        return float_binary(op, left, right, scalar);
    };
    let is_signed = scalar.is_signed();
    let count = b as u32 & (scalar.bits() - 1);
    let value = match op {
        Add => a.wrapping_add(b),
        Subtract => a.wrapping_sub(b),
        Multiply => a.wrapping_mul(b),
        Divide | Remainder if b == 0 => return None,
        Divide if is_signed => a.wrapping_div(b),
        Remainder if is_signed => a.wrapping_rem(b),
        Divide => (a as u128 / b as u128) as i128,
        Remainder => (a as u128 % b as u128) as i128,
        ShiftLeft => a << count,
        ShiftRight if is_signed => a >> count,
        ShiftRight => (a as u128 >> count) as i128,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        _ => {
            return compare(
                op,
                Some(if is_signed { a.cmp(&b) } else { (a as u128).cmp(&(b as u128)) }),
            );
        }
    };
    Some(Number::integer(scalar.wrap(value)))
}

fn float_binary(op: BinaryOp, left: Number, right: Number, scalar: Scalar) -> Option<Number> {
    let (Number::Float(a), Number::Float(b)) = (left, right) else { return None };
    let op = match op {
        BinaryOp::Add => ir::BinaryOp::FAdd,
        BinaryOp::Subtract => ir::BinaryOp::FSub,
        BinaryOp::Multiply => ir::BinaryOp::FMul,
        BinaryOp::Divide => ir::BinaryOp::FDiv,
        _ => return compare(op, as_double(a, scalar)?.partial_cmp(&as_double(b, scalar)?)),
    };
    float::binary(op, scalar.ir(), a, b).map(Number::Float)
}

fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<Number> {
    let holds = match op {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::LessEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::GreaterEqual => order.is_some_and(Ordering::is_ge),
        _ => return None,
    };
    Some(Number::integer(holds.into()))
}
