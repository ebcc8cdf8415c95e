//! Operations on integers of more than 64 bits. Each is wholly known, `undef` or poison.
//!
//! Flags such as `nsw` are not followed, so an operation that has one gives no verdict.

use num_bigint::{BigInt, BigUint, Sign};
use respin::internal::ir::{Flags, Op, Type};

use super::compute::Operation;
use super::value::poison;
use super::{Halt, Val, floats, too_open, undefined, unsupported, width};

pub fn is_wide(ty: Type) -> bool {
    ty.int_width().is_some_and(|width| width > 64)
}

/// Each bit as an `i1`, from the least significant.
pub fn bits(value: &Val, width: u32) -> Vec<Val> {
    let bit = |place: u32| match value {
        Val::Wide(number) => Val::Bits(number.bit(place.into()).into()),
        Val::Bits(number) => Val::Bits(number.checked_shr(place).unwrap_or(0) & 1),
        other => other.clone(),
    };
    (0..width).map(bit).collect()
}

pub fn from_bits(bits: impl Iterator<Item = Val>) -> Val {
    let mut number = BigUint::ZERO;
    let mut is_open = false;
    for (place, bit) in (0..).zip(bits) {
        match bit {
            Val::Poison => return Val::Poison,
            Val::Bits(bit) => number.set_bit(place, bit == 1),
            _ => is_open = true,
        }
    }
    if is_open { Val::Undef } else { Val::Wide(number) }
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The number modulo the size of an integer type.
fn wrap(number: BigInt, ty: Type) -> Val {
    let (_, bits) = (number & (power(width(ty)) - 1u8)).into_parts();
    if is_wide(ty) { Val::Wide(bits) } else { Val::Bits(bits.try_into().unwrap()) }
}

pub fn evaluate(operation: Operation, inputs: &[Val]) -> Result<Val, Halt> {
    let Operation { name, op, flags, operands, result } = operation;
    let is_division = matches!(name, "udiv" | "sdiv" | "urem" | "srem");
    if inputs.contains(&Val::Poison) && !is_division {
        return Ok(poison(result));
    }
    let mut numbers = [BigInt::ZERO, BigInt::ZERO, BigInt::ZERO];
    for (number, input) in numbers.iter_mut().zip(inputs) {
        *number = match input {
            Val::Wide(wide) => wide.clone().into(),
            Val::Bits(bits) => (*bits).into(),
            _ => return too_open("a wide operation on an open value"),
        };
    }
    if flags.difference(Flags::TAIL) != Flags::empty() {
        return too_open("a flag on a wide operation");
    }
    let from = operands[0];
    let [a, b, c] = numbers;
    if from.is_float() {
        return Ok(from_float(name, floats::decode(from, a.try_into().unwrap()), result));
    }

    let size = width(from);
    let signed =
        |it: &BigInt| if it.bit(u64::from(size) - 1) { it - power(size) } else { it.clone() };
    let (sa, sb) = (signed(&a), signed(&b));
    let (least, greatest) = (-power(size - 1), power(size - 1) - 1u8);
    let amount = u32::try_from(&b).ok().filter(|&amount| amount < size);
    let turn = u32::try_from(c % size).unwrap();
    let checked = |number: BigInt, is_signed: bool| {
        let range =
            if is_signed { least.clone()..power(size - 1) } else { BigInt::ZERO..power(size) };
        let overflows = Val::Bits((!range.contains(&number)).into());
        Ok(Val::List(vec![wrap(number, from), overflows]))
    };
    let gather = |source_of: &dyn Fn(u32) -> u32| -> BigInt {
        (0..size).filter(|&place| a.bit(source_of(place).into())).map(power).sum()
    };
    let number = match (name, amount) {
        _ if is_division && b == BigInt::ZERO => return undefined("division by zero"),
        ("sdiv" | "srem", _) if sa == least && sb == BigInt::from(-1) => {
            return undefined("division overflows");
        }
        ("shl" | "lshr" | "ashr" | "ushl.sat" | "sshl.sat", None) => return Ok(Val::Poison),
        ("shl", Some(amount)) => a << amount,
        ("lshr", Some(amount)) => a >> amount,
        ("ashr", Some(amount)) => sa >> amount,
        ("ushl.sat", Some(amount)) => (a << amount).min(power(size) - 1),
        ("sshl.sat", Some(amount)) => (sa << amount).clamp(least, greatest),
        ("add", _) => a + b,
        ("sub", _) => a - b,
        ("mul", _) => a * b,
        ("udiv", _) => a / b,
        ("urem", _) => a % b,
        ("sdiv", _) => sa / sb,
        ("srem", _) => sa % sb,
        ("and", _) => a & b,
        ("or", _) => a | b,
        ("xor", _) => a ^ b,
        ("trunc" | "zext", _) => a,
        ("sext", _) => sa,
        ("uitofp", _) => return Ok(to_float(a, result)),
        ("sitofp", _) => return Ok(to_float(sa, result)),
        ("icmp", _) => {
            let Op::ICmp(predicate) = op else { unreachable!() };
            let word = predicate.keyword();
            let order = if word.starts_with('s') { sa.cmp(&sb) } else { a.cmp(&b) };
            let holds = match &word[word.len() - 2..] {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            };
            holds.into()
        }
        ("ucmp", _) => (a.cmp(&b) as i8).into(),
        ("scmp", _) => (sa.cmp(&sb) as i8).into(),
        ("umin", _) => a.min(b),
        ("umax", _) => a.max(b),
        ("smin", _) => sa.min(sb),
        ("smax", _) => sa.max(sb),
        ("abs", Some(1)) if sa == least => return Ok(Val::Poison),
        ("ctlz" | "cttz", Some(1)) if a == BigInt::ZERO => return Ok(Val::Poison),
        ("abs", _) => sa.magnitude().clone().into(),
        ("ctpop", _) => a.magnitude().count_ones().into(),
        ("ctlz", _) => (u64::from(size) - a.bits()).into(),
        ("cttz", _) => a.trailing_zeros().unwrap_or(size.into()).into(),
        ("fshl", _) => (a << size | b) >> (size - turn),
        ("fshr", _) => (a << size | b) >> turn,
        ("bswap", _) => gather(&|place| size - 8 - place / 8 * 8 + place % 8),
        ("bitreverse", _) => gather(&|place| size - 1 - place),
        ("uadd.sat", _) => (a + b).min(power(size) - 1),
        ("usub.sat", _) => (a - b).max(BigInt::ZERO),
        ("sadd.sat", _) => (sa + sb).clamp(least, greatest),
        ("ssub.sat", _) => (sa - sb).clamp(least, greatest),
        ("uadd.with.overflow", _) => return checked(a + b, false),
        ("usub.with.overflow", _) => return checked(a - b, false),
        ("umul.with.overflow", _) => return checked(a * b, false),
        ("sadd.with.overflow", _) => return checked(sa + sb, true),
        ("ssub.with.overflow", _) => return checked(sa - sb, true),
        ("smul.with.overflow", _) => return checked(sa * sb, true),
        _ => return unsupported(format!("`{name}` of {from}")),
    };
    Ok(wrap(number, result))
}

/// Rust reads and prints floats exactly, which spares these conversions any arithmetic of their own.
fn exactly(whole: f64) -> BigInt {
    format!("{whole:.0}").parse().unwrap()
}

fn to_float(number: BigInt, ty: Type) -> Val {
    let nearest: f64 = number.to_string().parse().unwrap();
    let error = match (number - exactly(nearest)).sign() {
        Sign::Minus if ty != Type::DOUBLE => -1.0,
        Sign::Plus if ty != Type::DOUBLE => 1.0,
        _ => 0.0,
    };
    Val::Bits(floats::encode(ty, floats::to_odd(nearest, error)))
}

fn from_float(name: &str, number: f64, ty: Type) -> Val {
    let least = if name.starts_with("fptosi") { -power(width(ty) - 1) } else { BigInt::ZERO };
    let greatest = &least + power(width(ty)) - 1u8;
    let whole = if number.is_nan() { 0.0 } else { number.trunc().clamp(f64::MIN, f64::MAX) };
    let whole = exactly(whole);
    let nearest = whole.clone().clamp(least, greatest);
    let fits = nearest == whole && !number.is_nan();
    if fits || name.ends_with("sat") { wrap(nearest, ty) } else { Val::Poison }
}
