//! Promotion: an integer of an odd width is computed in its [`container`].
//!
//! ```text
//! sdiv i24 %a, %b   =>   trunc (sdiv i32 (sext %a), (sext %b))
//! ```
//!
//! A container of more than 64 bits goes on to [`wide_integers`] in the next round. Flags such as
//! `nsw` are dropped, as they speak of the old width.

use super::emitter::{Emitter, Signedness};
use super::limits::{LIMB_BITS, container, lane_width, limb_vector};
use super::{wide_floats, wide_integers};
use crate::ir::*;

/// An operation of which an operand or the result is an odd integer.
pub fn expand(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op, ty, .. } = e.editor[inst];
    match (op, e.operands(inst).as_slice()) {
        (Op::Binary(op), &[left, right]) => binary(e, op, left, right),
        (Op::ICmp(predicate), &[left, right]) => Some(compare(e, predicate, left, right)),
        (Op::Cast(op), &[value]) => cast(e, op, value, ty),
        (Op::Select, &[condition, if_true, if_false]) if lane_width(ty) > LIMB_BITS => {
            let if_true = promote(e, if_true, Signedness::Unsigned);
            let if_false = promote(e, if_false, Signedness::Unsigned);
            let chosen = wide_integers::select(e, condition, if_true, if_false);
            Some(e.resize_unsigned(chosen, ty))
        }
        _ => None,
    }
}

/// An integer in its container, unless the target has its own type.
fn promote(e: &mut Emitter, value: Value, signedness: Signedness) -> Value {
    let promoted = promoted_type(e, e.type_of(value));
    e.resize(value, promoted, signedness)
}

fn promoted_type(e: &Emitter, ty: Type) -> Type {
    if e.limits.is_odd_integer(ty) { container(lane_width(ty)) } else { ty }
}

fn binary(e: &mut Emitter, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::{AShr, SDiv, SRem};
    let ty = e.type_of(left);
    if limb_vector(ty).is_some() {
        return wide_integers::binary(e, op, left, right);
    }
    let left = promote(e, left, Signedness::signed_if(matches!(op, SDiv | SRem | AShr)));
    let right = promote(e, right, Signedness::signed_if(matches!(op, SDiv | SRem)));
    let result = e.binary(op, left, right);
    Some(e.resize_unsigned(result, ty))
}

fn compare(e: &mut Emitter, predicate: IntPredicate, left: Value, right: Value) -> Value {
    if limb_vector(e.type_of(left)).is_some() {
        return wide_integers::compare(e, predicate, left, right);
    }
    let signedness = Signedness::signed_if(predicate.is_signed());
    let left = promote(e, left, signedness);
    let right = promote(e, right, signedness);
    e.icmp(predicate, left, right)
}

fn cast(e: &mut Emitter, op: CastOp, value: Value, to: Type) -> Option<Value> {
    use CastOp::*;
    let from = e.type_of(value);
    let signedness = Signedness::signed_if(matches!(op, SExt | SiToFp | FpToSi));
    Some(match op {
        ZExt | SExt | Trunc => return resize(e, value, to, signedness),
        UiToFp | SiToFp if limb_vector(from).is_some() => {
            wide_floats::to_float(e, value, to, signedness)?
        }
        UiToFp | SiToFp => {
            let promoted = promote(e, value, signedness);
            e.cast(op, promoted, to)
        }
        FpToUi | FpToSi if limb_vector(to).is_some() => {
            wide_floats::to_integer(e, value, to, signedness)?
        }
        FpToUi | FpToSi => {
            let promoted = e.cast(op, value, container(lane_width(to)));
            e.resize_unsigned(promoted, to)
        }
        PtrToInt | PtrToAddr => {
            let address = e.cast(op, value, e.offset_type(value));
            e.resize_unsigned(address, to)
        }
        IntToPtr => {
            let bits = e.limits.layout.pointer_bits(to.address_space()?);
            let address = e.resize_unsigned(value, Type::int(bits));
            e.cast(op, address, to)
        }
        BitCast | FpTrunc | FpExt | AddrSpaceCast => return None,
    })
}

/// From one width to another, by way of their containers. `None` for a bridge.
fn resize(e: &mut Emitter, value: Value, to: Type, signedness: Signedness) -> Option<Value> {
    let from = e.type_of(value);
    let from_container = promoted_type(e, from);
    let to_container = promoted_type(e, to);
    if from_container == to || to_container == from {
        return None;
    }
    if from_container == from && to_container == to {
        return Some(wide_integers::resize(e, value, to, signedness));
    }
    let promoted = e.resize(value, from_container, signedness);
    let resized = e.resize(promoted, to_container, signedness);
    Some(e.resize_unsigned(resized, to))
}

/// Gives a usual width to the odd integers that an instruction indexes with, counts or switches on.
pub fn fit_operands(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let op = e.editor[inst].op;
    let count = e.editor.operands(inst).len();
    let positions = match op {
        Op::ExtractElement | Op::InsertElement => count - 1..count,
        _ => 0..count,
    };
    let is_odd = |e: &Emitter, value: Value| e.limits.is_odd_integer(e.type_of(value));
    if !e.editor.operands(inst)[positions.clone()].iter().any(|&value| is_odd(e, value)) {
        return None;
    }
    let mut operands = e.operands(inst);
    if matches!(op, Op::Switch) && lane_width(e.type_of(operands[0])) > LIMB_BITS {
        number_cases(e, inst);
        return Some(inst.into());
    }
    let signedness = Signedness::signed_if(matches!(op, Op::Gep(_)));
    for operand in &mut operands[positions] {
        if is_odd(e, *operand) {
            let width = lane_width(e.type_of(*operand)).min(LIMB_BITS);
            *operand = e.resize(*operand, container(width), signedness);
        }
    }
    e.editor.set_operands(inst, &operands);
    Some(inst.into())
}

/// A switch on a wide integer becomes one on the number of the case that it equals.
fn number_cases(e: &mut Emitter, inst: InstId) {
    let switch = e.editor.as_switch(inst).expect("it is a switch");
    let Switch { value, default, .. } = switch;
    let mut cases: Vec<(Value, BlockId)> = switch.cases().collect();
    let mut selector = e.int(Type::I32, 0);
    for (number, (case, _)) in (1..).zip(&mut cases) {
        let is_case = e.icmp(IntPredicate::Eq, value, *case);
        *case = e.int(Type::I32, number);
        selector = e.select(is_case, *case, selector);
    }
    e.editor.make_switch(inst, selector, default, &cases);
}
