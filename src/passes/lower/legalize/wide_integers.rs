//! Multi-precision arithmetic: an integer of 128 bits or more is computed in limbs of 64.
//!
//! LLVM's optimiser makes such integers for the high half of a product, and for the closed form of
//! a loop. Limbs are listed from the least significant.

use super::emitter::{Emitter, Signedness};
use super::limits::{LIMB_BITS, lane_width, limb_vector};
use crate::builtins::Operation;
use crate::ir::BinaryOp::*;
use crate::ir::IntPredicate::{Eq, Ne, Uge, Ult};
use crate::ir::*;

/// The limbs of a container; a single one for an `i64`.
pub fn limbs(e: &mut Emitter, value: Value) -> Vec<Value> {
    let Some(vector) = limb_vector(e.type_of(value)) else { return vec![value] };
    if let Some(Const { kind: ConstKind::Wide(number), .. }) = e.editor.as_const(value) {
        let mut digits = number.to_u64_digits();
        digits.resize(vector.lanes().unwrap_or_default() as usize, 0);
        return digits.into_iter().map(|digit| e.int(Type::I64, digit as i64)).collect();
    }
    let bits = e.bitcast(value, vector);
    e.members(bits)
}

fn join(e: &mut Emitter, limbs: &[Value]) -> Value {
    let ty = Type::int(limbs.len() as u32 * LIMB_BITS);
    let bits = e.assemble(limb_vector(ty).unwrap_or(ty), limbs);
    e.bitcast(bits, ty)
}

pub fn binary(e: &mut Emitter, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    if matches!(op, UDiv | URem | SDiv | SRem) {
        return Some(divide(e, op, left, right));
    }
    let left = limbs(e, left);
    let right = limbs(e, right);
    let result = match op {
        Add | Sub => add_or_subtract(e, op, &left, &right),
        Mul => multiply(e, &left, &right)?,
        Shl | LShr | AShr => shift(e, op, left, right[0]),
        _ => left.iter().zip(&right).map(|(&a, &b)| e.binary(op, a, b)).collect(),
    };
    Some(join(e, &result))
}

pub fn select(e: &mut Emitter, condition: Value, if_true: Value, if_false: Value) -> Value {
    let condition = e.freeze(condition);
    let pairs = limbs(e, if_true).into_iter().zip(limbs(e, if_false));
    let chosen: Vec<Value> = pairs.map(|(a, b)| e.select(condition, a, b)).collect();
    join(e, &chosen)
}

/// The highest limb that differs decides. Only the top one has a sign.
pub fn compare(e: &mut Emitter, predicate: IntPredicate, left: Value, right: Value) -> Value {
    use IntPredicate::*;
    let unsigned = match predicate {
        Sgt => Ugt,
        Sge => Uge,
        Slt => Ult,
        Sle => Ule,
        _ => predicate,
    };
    let left = limbs(e, left);
    let right = limbs(e, right);
    let mut outcome = e.icmp(unsigned, left[0], right[0]);
    for index in 1..left.len() {
        let is_top = index == left.len() - 1;
        let here = e.icmp(if is_top { predicate } else { unsigned }, left[index], right[index]);
        let is_tied = e.icmp(Eq, left[index], right[index]);
        outcome = e.select(is_tied, outcome, here);
    }
    outcome
}

/// From one container to another, of which at least one is wide.
pub fn resize(e: &mut Emitter, value: Value, to: Type, signedness: Signedness) -> Value {
    let value = if signedness.is_signed() { e.freeze(value) } else { value };
    let is_wide = lane_width(e.type_of(value)) > LIMB_BITS;
    let whole_limbs = if is_wide { value } else { e.resize(value, Type::I64, signedness) };
    let mut limbs = limbs(e, whole_limbs);
    let fill = fill_above(e, &limbs, signedness);
    limbs.resize(lane_width(to).div_ceil(LIMB_BITS) as usize, fill);
    let joined = join(e, &limbs);
    e.resize_unsigned(joined, to)
}

/// The limb that extends a number.
fn fill_above(e: &mut Emitter, limbs: &[Value], signedness: Signedness) -> Value {
    match signedness {
        Signedness::Signed => e.binary_with(AShr, limbs[limbs.len() - 1], LIMB_BITS - 1),
        Signedness::Unsigned => e.int(Type::I64, 0),
    }
}

/// The sum or difference of two limbs, and the carry or borrow as a limb.
fn with_carry(e: &mut Emitter, op: BinaryOp, left: Value, right: Value) -> (Value, Value) {
    let result = e.binary(op, left, right);
    if e.as_number(right) == Some(0) || op == Add && e.as_number(left) == Some(0) {
        return (result, e.int(Type::I64, 0));
    }
    let wraps = if op == Add { e.icmp(Ult, result, left) } else { e.icmp(Ult, left, right) };
    (result, e.resize_unsigned(wraps, Type::I64))
}

fn add_or_subtract(e: &mut Emitter, op: BinaryOp, left: &[Value], right: &[Value]) -> Vec<Value> {
    let mut carry = e.int(Type::I64, 0);
    let mut result = Vec::new();
    for (&a, &b) in left.iter().zip(right) {
        let (partial, first_carry) = with_carry(e, op, a, b);
        let (limb, second_carry) = with_carry(e, op, partial, carry);
        carry = e.binary(Or, first_carry, second_carry);
        result.push(limb);
    }
    result
}

/// Long multiplication: each limb of `right` adds a row of low halves and a row of high ones.
fn multiply(e: &mut Emitter, left: &[Value], right: &[Value]) -> Option<Vec<Value>> {
    let count = left.len();
    let zero = e.int(Type::I64, 0);
    let mut product = vec![zero; count];
    for (row, &b) in right.iter().enumerate() {
        let mut lows = vec![zero; count];
        let mut highs = vec![zero; count];
        for (column, &a) in (row..count).zip(left) {
            lows[column] = e.binary(Mul, a, b);
            if column + 1 < count && a != zero && b != zero {
                highs[column + 1] =
                    e.builtin(Operation::MulHi, Signedness::Unsigned, Type::I64, &[a, b])?;
            }
        }
        product = add_or_subtract(e, Add, &product, &lows);
        product = add_or_subtract(e, Add, &product, &highs);
    }
    Some(product)
}

/// A barrel shifter: whole limbs move by each bit of `amount / 64`, and then the bits within them.
fn shift(e: &mut Emitter, op: BinaryOp, mut limbs: Vec<Value>, amount: Value) -> Vec<Value> {
    let fill = fill_above(e, &limbs, Signedness::signed_if(op == AShr));
    // With the limbs in this order, each takes its bits from those before it.
    let (onwards, backwards) = if op == Shl { (Shl, LShr) } else { (LShr, Shl) };
    if op != Shl {
        limbs.reverse();
    }
    let earlier = |limbs: &[Value], index: usize, distance: usize| {
        index.checked_sub(distance).map_or(fill, |source| limbs[source])
    };

    let mut distance = 1;
    while distance < limbs.len() {
        let bit = e.binary_with(And, amount, distance as u32 * LIMB_BITS);
        let moves = e.icmp_with(Ne, bit, 0);
        let moved = |index| e.select(moves, earlier(&limbs, index, distance), limbs[index]);
        limbs = (0..limbs.len()).map(moved).collect();
        distance *= 2;
    }

    let bits = e.binary_with(And, amount, LIMB_BITS - 1);
    let mut result = Vec::new();
    for (index, &limb) in limbs.iter().enumerate() {
        let neighbour = earlier(&limbs, index, 1);
        let spilled = match e.as_number(bits) {
            Some(0) => e.int(Type::I64, 0),
            Some(bits) => e.binary_with(backwards, neighbour, LIMB_BITS - bits as u32),
            // In two steps, as a shift by 64 is poison.
            None => {
                let first_step = e.binary_with(backwards, neighbour, 1);
                let rest = e.subtract_from(LIMB_BITS - 1, bits);
                e.binary(backwards, first_step, rest)
            }
        };
        let kept = e.binary(onwards, limb, bits);
        result.push(e.binary(Or, kept, spilled));
    }
    if op != Shl {
        result.reverse();
    }
    result
}

/// Divides the magnitudes. A quotient has the product of the signs, and a remainder the dividend's.
fn divide(e: &mut Emitter, op: BinaryOp, dividend: Value, divisor: Value) -> Value {
    let dividend = e.freeze(dividend);
    let never = e.int(Type::I1, 0);
    let [is_dividend_negative, is_divisor_negative] = [dividend, divisor]
        .map(|value| if matches!(op, SDiv | SRem) { e.is_negative(value) } else { never });
    let dividend = e.negate_if(is_dividend_negative, dividend);
    let divisor = e.negate_if(is_divisor_negative, divisor);
    let [quotient, remainder] = restoring_division(e, dividend, divisor);
    if matches!(op, URem | SRem) {
        return e.negate_if(is_dividend_negative, remainder);
    }
    let signs_differ = e.binary(Xor, is_dividend_negative, is_divisor_negative);
    e.negate_if(signs_differ, quotient)
}

/// The quotient and the remainder. In each step the dividend's top bit moves into the remainder,
/// and one bit of the quotient moves in behind it.
fn restoring_division(e: &mut Emitter, dividend: Value, divisor: Value) -> [Value; 2] {
    let ty = e.type_of(dividend);
    let width = lane_width(ty);
    let steps = e.int(Type::I32, width.into());
    let zero = e.int(ty, 0);
    e.repeat(steps, [dividend, zero], |e, _, [bits, remainder]| {
        let next_bit = e.binary_with(LShr, bits, width - 1);
        let doubled = e.binary_with(Shl, remainder, 1);
        let extended = e.binary(Or, doubled, next_bit);
        // A remainder has no more bits than the steps so far, so doubling it loses none.
        let fits = e.icmp(Uge, extended, divisor);
        let reduced = e.binary(Sub, extended, divisor);
        let quotient_bit = e.resize_unsigned(fits, ty);
        let shifted = e.binary_with(Shl, bits, 1);
        [e.binary(Or, shifted, quotient_bit), e.select(fits, reduced, extended)]
    })
}

/// The number of leading zeros of a container, as an `i64`.
pub fn leading_zeros(e: &mut Emitter, value: Value) -> Value {
    let mut count = e.int(Type::I64, 0);
    for limb in limbs(e, value) {
        let is_zero = e.icmp_with(Eq, limb, 0);
        let through_limb = e.binary_with(Add, count, LIMB_BITS);
        let within_limb = e.leading_zeros(limb);
        count = e.select(is_zero, through_limb, within_limb);
    }
    count
}
