//! Intrinsics that move or count bits, in any width.

use num_bigint::BigUint;

use super::{IntrinsicCall, as_builtin, is_opencl_integer};
use crate::builtins::Intrinsic::*;
use crate::builtins::Operation;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::lower::legalize::emitter::{Emitter, Signedness};
use crate::passes::lower::legalize::limits::{container, lane_width};
use crate::passes::lower::legalize::wide_integers;

pub fn expand(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    Some(match call.intrinsic {
        Fshl | Fshr => rotation(e, call).unwrap_or_else(|| funnel_shift(e, call)),
        Bswap => reverse_groups(e, call.arguments[0], 8),
        BitReverse => reverse_groups(e, call.arguments[0], 1),
        Ctpop | Ctlz if is_opencl_integer(call.ty) => as_builtin(e, call, &call.arguments[..1])?,
        Ctpop => {
            let promoted = e.resize_unsigned(call.arguments[0], container(lane_width(call.ty)));
            let mut count = None;
            for limb in wide_integers::limbs(e, promoted) {
                let in_limb = e.intrinsic(Ctpop, &[limb]);
                count = Some(count.map_or(in_limb, |below| e.binary(Add, below, in_limb)));
            }
            e.resize_unsigned(count?, call.ty)
        }
        Ctlz => {
            let [value] = call.frozen(e);
            let width = lane_width(call.ty);
            let container = container(width);
            let promoted = e.resize_unsigned(value, container);
            let zeros = match is_opencl_integer(container) {
                true => e.leading_zeros(promoted),
                false => wide_integers::leading_zeros(e, promoted),
            };
            let own_zeros = e.binary_with(Sub, zeros, lane_width(container) - width);
            e.resize_unsigned(own_zeros, call.ty)
        }
        // cttz(x) = ctpop(~x & (x - 1))
        Cttz => {
            let [value] = call.frozen(e);
            let inverted = e.not(value);
            let less_one = e.binary_with(Sub, value, 1);
            let trailing = e.binary(And, inverted, less_one);
            e.intrinsic(Ctpop, &[trailing])
        }
        _ => return None,
    })
}

/// fshl(x, x, n) = rotate(x, n), and fshr(x, x, n) = rotate(x, -n)
fn rotation(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    let &[high, low, amount] = call.arguments.as_slice() else { return None };
    if high != low || !is_opencl_integer(call.ty) {
        return None;
    }
    let leftwards = if call.intrinsic == Fshl { amount } else { e.subtract_from(0, amount) };
    e.builtin(Operation::Rotate, Signedness::Unsigned, call.ty, &[high, leftwards])
}

/// fshl(a, b, n) = a << n | b >> 1 >> (width - 1 - n), which shifts by less than the width if n is 0.
fn funnel_shift(e: &mut Emitter, call: &IntrinsicCall) -> Value {
    let width = lane_width(call.ty);
    let (kept, other, onwards, backwards) = match call.intrinsic {
        Fshl => (call.arguments[0], call.arguments[1], Shl, LShr),
        _ => (call.arguments[1], call.arguments[0], LShr, Shl),
    };
    let amount = e.freeze(call.arguments[2]);
    let amount = match width.is_power_of_two() {
        true => e.binary_with(And, amount, width - 1),
        false => e.binary_with(URem, amount, width),
    };
    let filled = match e.as_number(amount) {
        Some(0) => return kept,
        Some(amount) => e.binary_with(backwards, other, width - amount as u32),
        None => {
            let first_step = e.binary_with(backwards, other, 1);
            let rest = e.subtract_from(width - 1, amount);
            e.binary(backwards, first_step, rest)
        }
    };
    let shifted = e.binary(onwards, kept, amount);
    e.binary(Or, shifted, filled)
}

/// Reverses the order of the groups of so many bits: it swaps the halves, then the halves of those,
/// and so on.
fn reverse_groups(e: &mut Emitter, value: Value, group: u32) -> Value {
    let ty = e.type_of(value);
    let width = lane_width(ty).next_power_of_two();
    let mut result = e.resize_unsigned(value, Type::int(width));
    let mut half = width / 2;
    while half >= group {
        let mut low_halves = BigUint::ZERO;
        for bit in (0..width).filter(|bit| bit & half == 0) {
            low_halves.set_bit(bit.into(), true);
        }
        let mask = e.big_int(e.type_of(result), low_halves);
        let low = e.binary(And, result, mask);
        let raised = e.binary_with(Shl, low, half);
        let high = e.binary_with(LShr, result, half);
        let lowered = e.binary(And, high, mask);
        result = e.binary(Or, raised, lowered);
        half /= 2;
    }
    let aligned = e.binary_with(LShr, result, width - lane_width(ty));
    e.resize_unsigned(aligned, ty)
}
