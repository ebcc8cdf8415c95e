//! Float operations, computed in the processor's `f64` and then rounded by hand.
//!
//! For the narrower types, rounding a sum, product, quotient or root twice is the same as once.

use respin::internal::ir::{Flags, Op, Type};

use super::choices::Choices;
use super::compute::Operation;
use super::{Halt, Val, integers, too_open, unsupported, width};

/// The bits of the fraction, and the bias of the exponent.
fn format(ty: Type) -> (i32, i32) {
    match ty {
        Type::HALF => (10, 15),
        Type::BFLOAT => (7, 127),
        Type::FLOAT => (23, 127),
        _ => (52, 1023),
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

pub fn decode(ty: Type, bits: u64) -> f64 {
    if ty == Type::DOUBLE {
        return f64::from_bits(bits);
    }
    let (places, bias) = format(ty);
    let (exponent, fraction) = ((bits >> places) as i32 & (2 * bias + 1), bits % (1 << places));
    let magnitude = match exponent {
        0 => fraction as f64 * power_of_two(1 - bias - places),
        _ if exponent <= 2 * bias => {
            (fraction + (1 << places)) as f64 * power_of_two(exponent - bias - places)
        }
        _ if fraction == 0 => f64::INFINITY,
        _ => f64::NAN,
    };
    if bits >> (width(ty) - 1) == 1 { -magnitude } else { magnitude }
}

/// Rounds to nearest, ties to even.
pub fn encode(ty: Type, number: f64) -> u64 {
    if ty == Type::DOUBLE {
        return number.to_bits();
    }
    let (places, bias) = format(ty);
    let infinity = (2 * bias as u64 + 1) << places;
    let exponent = ((number.abs().to_bits() >> 52) as i32 - 1023).max(1 - bias);
    let magnitude = match number {
        _ if number.is_nan() => infinity | 1 << (places - 1),
        _ if exponent > bias => infinity,
        _ => {
            let steps = (number.abs() / power_of_two(exponent - places)).round_ties_even();
            (((exponent + bias - 1) as u64) << places) + steps as u64
        }
    };
    magnitude | u64::from(number.is_sign_negative()) << (width(ty) - 1)
}

/// Likewise for an integer, which an `f64` may not hold.
pub fn encode_integer(ty: Type, whole: i128) -> u64 {
    let error = if ty == Type::DOUBLE { 0 } else { whole - whole as f64 as i128 };
    encode(ty, to_odd(whole as f64, error as f64))
}

/// `nearest + error`, rounded to the neighbour whose last bit is set, which can be rounded again.
pub fn to_odd(nearest: f64, error: f64) -> f64 {
    match error {
        _ if error == 0.0 || !nearest.is_finite() || nearest.to_bits() % 2 == 1 => nearest,
        0.0.. => nearest.next_up(),
        _ => nearest.next_down(),
    }
}

fn fused(ty: Type, a: f64, b: f64, c: f64) -> f64 {
    if ty == Type::DOUBLE {
        return a.mul_add(b, c);
    }
    // The product is exact, and so is the error of the sum.
    let (product, sum) = (a * b, a * b + c);
    let (large, small) = if product.abs() > c.abs() { (product, c) } else { (c, product) };
    to_odd(sum, small - (sum - large))
}

/// `number * 2^exponent`, rounded once. The step that could lose bits comes last.
fn scaled(number: f64, exponent: i32) -> f64 {
    if number == 0.0 || !number.is_finite() {
        return number;
    }
    let own = exponent_of(number);
    let fraction = number * power_of_two(-own / 2) * power_of_two(own / 2 - own);
    let total = own.saturating_add(exponent).clamp(-1100, 1100);
    fraction * power_of_two(total / 2) * power_of_two(total - total / 2)
}

/// The exponent with which the fraction is at least a half and below one; or else 0.
fn exponent_of(number: f64) -> i32 {
    match number.abs().to_bits() {
        _ if number == 0.0 || !number.is_finite() => 0,
        bits if number.is_normal() => (bits >> 52) as i32 - 1022,
        bits => bits.ilog2() as i32 - 1073,
    }
}

/// The bit of `is.fpclass` that stands for a float.
fn class(ty: Type, bits: u64) -> u32 {
    let (places, bias) = format(ty);
    let number = decode(ty, bits);
    let rank = match number.abs() {
        size if size.is_nan() => return (bits >> (places - 1) & 1) as u32,
        0.0 => 0,
        size if size < power_of_two(1 - bias) => 1,
        size if size.is_finite() => 2,
        _ => 3,
    };
    if number.is_sign_negative() { 5 - rank } else { 6 + rank }
}

pub fn interesting(ty: Type, rng: &mut fastrand::Rng) -> u64 {
    let (places, bias) = format(ty);
    let (sign, infinity) = (1 << (width(ty) - 1), encode(ty, f64::INFINITY));
    let magnitude = match rng.u8(..8) {
        0 => 0,
        1 => [1, (1 << places) - 1, 1 << places, infinity - 1][rng.usize(..4)],
        2 => [infinity, infinity, infinity + 1, sign - 1][rng.usize(..4)],
        3 => encode(ty, f64::from(rng.u8(1..8)) / 2.0),
        4 => encode(ty, power_of_two(rng.i32(-8..66))) - u64::from(rng.bool()),
        5 => rng.u64(1..=2 * bias as u64) << places,
        6 => encode(ty, rng.f64() * 300.0),
        _ => rng.u64(..sign),
    };
    if rng.bool() { magnitude | sign } else { magnitude }
}

/// The operation on inputs that are neither poison nor open.
pub fn evaluate(operation: Operation, inputs: &[Val], choices: &mut Choices) -> Result<Val, Halt> {
    let Operation { name, op, flags, result: to, .. } = operation;
    let from = operation.operands[0];
    if let (false, Val::Bits(bits)) = (from.is_float(), &inputs[0]) {
        if flags.contains(Flags::NNEG) && integers::signed(*bits, width(from)) < 0 {
            return Ok(Val::Poison);
        }
        let whole =
            if name == "sitofp" { integers::signed(*bits, width(from)) } else { (*bits).into() };
        return Ok(Val::Bits(encode_integer(to, whole)));
    }
    let is_barred = |number: f64| {
        flags.contains(Flags::NNAN) && number.is_nan()
            || flags.contains(Flags::NINF) && number.is_infinite()
    };
    let loosen = |number: f64, choices: &mut Choices| {
        let flips = flags.contains(Flags::NSZ) && number == 0.0 && choices.either();
        if flips { -number } else { number }
    };
    let [a, b, c] = [0, 1, 2].map(|index| match inputs.get(index) {
        Some(&Val::Bits(bits)) if operation.operands[index].is_int() => {
            integers::signed(bits, width(operation.operands[index])) as f64
        }
        Some(&Val::Bits(bits)) => loosen(decode(from, bits), choices),
        Some(_) => f64::NAN,
        None => 1.0,
    });
    if [a, b, c].into_iter().any(is_barred) {
        return Ok(Val::Poison);
    }
    let round = |number| decode(to, encode(to, number));
    let sign = 1 << (width(from) - 1);
    let result = match name {
        // These keep a NaN's payload.
        "fneg" | "fabs" | "copysign" if a.is_nan() || b.is_nan() => {
            return match (name, inputs) {
                ("fneg", &[Val::Bits(bits)]) => Ok(Val::Bits(bits ^ sign)),
                ("fabs", &[Val::Bits(bits)]) => Ok(Val::Bits(bits & !sign)),
                (_, &[Val::Bits(bits), Val::Bits(other)]) => {
                    Ok(Val::Bits(bits & !sign | other & sign))
                }
                (_, [_]) => Ok(Val::SomeNan),
                _ => too_open("the sign of a NaN"),
            };
        }
        "fcmp" => {
            let Op::FCmp(predicate) = op else { unreachable!() };
            let holds = match predicate.keyword().split_at(1) {
                ("t" | "f", _) => predicate.keyword() == "true",
                (kind, _) if a.is_nan() || b.is_nan() => kind == "u",
                (_, "eq") => a == b,
                (_, "ne") => a != b,
                (_, "lt") => a < b,
                (_, "le") => a <= b,
                (_, "gt") => a > b,
                (_, "ge") => a >= b,
                (kind, _) => kind == "o",
            };
            return Ok(Val::Bits(holds.into()));
        }
        "is.fpclass" => {
            let Val::Bits(bits) = inputs[0] else { return too_open("the class of a NaN") };
            return Ok(Val::Bits(b as u64 >> class(from, bits) & 1));
        }
        "lround" | "llround" | "lrint" | "llrint" => {
            let whole = if name.ends_with("round") { a.round() } else { a.round_ties_even() };
            let half = 1i128 << (width(to) - 1);
            if a.is_nan() || !(-half..half).contains(&(whole as i128)) {
                return choices.any(to);
            }
            return Ok(Val::partly(to, whole as i64 as u64, 0));
        }
        // The device chooses these results. Where they are too many to try, `undef` covers them.
        "ilogb" if a == 0.0 || !a.is_finite() => return Ok(choices.any(to).unwrap_or(Val::Undef)),
        "ilogb" => return Ok(Val::partly(to, (exponent_of(a) - 1) as u64, 0)),
        "frexp.exponent" if !a.is_finite() => return choices.any(to),
        "frexp.exponent" => return Ok(Val::partly(to, exponent_of(a) as u64, 0)),
        "frexp.fraction" => scaled(a, -exponent_of(a)),
        "ldexp" => scaled(a, b as i32),
        "modf.fraction" if a.is_infinite() => 0f64.copysign(a),
        "modf.fraction" => a.fract().copysign(a),
        "fptosi" | "fptoui" | "fptosi.sat" | "fptoui.sat" => {
            let size = 1i128 << width(to);
            let least = if name.starts_with("fptosi") { -size / 2 } else { 0 };
            if name.ends_with("sat") {
                return Ok(Val::partly(to, (a as i128).clamp(least, least + size - 1) as u64, 0));
            }
            let fits = !a.is_nan() && (least..least + size).contains(&(a as i128));
            return Ok(if fits {
                Val::Bits((a as i128).rem_euclid(size) as u64)
            } else {
                Val::Poison
            });
        }
        "fneg" => -a,
        "fabs" => a.abs(),
        "copysign" => a.copysign(b),
        "fpext" | "fptrunc" | "canonicalize" => a,
        "fadd" => a + b,
        "fsub" => a - b,
        "fmul" => a * b,
        "fdiv" if flags.contains(Flags::ARCP) && choices.either() => a * round(1.0 / b),
        "fdiv" => a / b,
        "frem" => a % b,
        "fmuladd" if choices.either() => round(a * b) + c,
        "fma" | "fmuladd" => fused(to, a, b, c),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "trunc" => a.trunc(),
        "round" => a.round(),
        "roundeven" | "rint" | "nearbyint" => a.round_ties_even(),
        "sqrt" => a.sqrt(),
        "minnum" | "maxnum" | "minimumnum" | "maximumnum" if a.is_nan() || b.is_nan() => a.min(b),
        "minimum" | "maximum" if a.is_nan() || b.is_nan() => f64::NAN,
        "minnum" | "minimum" | "minimumnum" => std::cmp::min_by(a, b, f64::total_cmp),
        "maxnum" | "maximum" | "maximumnum" => std::cmp::max_by(a, b, f64::total_cmp),
        _ => return unsupported(format!("the operation `{name}`")),
    };
    Ok(match round(result) {
        result if is_barred(result) => Val::Poison,
        result if result.is_nan() => Val::SomeNan,
        result => Val::Bits(encode(to, loosen(result, choices))),
    })
}
