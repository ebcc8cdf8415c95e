//! Gives each value, and all memory, of a type that the target lacks [another type](types).
//!
//! After [expansion](super::expand) such values are only passed around, which works alike in any
//! type, or cross a bridge, which then does little or nothing. Any other instruction keeps its
//! types, with conversions around it. The function is valid either way, and the writer's error is
//! then about the instruction that could not be lowered.

mod constants;
mod types;

use super::emitter::{Emitter, Signedness};
use super::limits::{LIMB_BITS, Limits, container, lane_width, limb_vector};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context, limits: Limits) -> Option<Function> {
    let mut e = Emitter::new(function, context, limits);
    let mut constants = function.const_map(None);
    for (id, old) in (0..).map(ConstId).zip(function.consts()) {
        constants[id] = limits.value_constant(old).map(|new| e.editor.constant(new));
    }
    e.editor.set_signature(limits.signature(function.signature));
    for inst in function.inst_ids() {
        e.editor[inst].ty = limits.value_type(function[inst].ty);
        for operand in e.editor.operands_mut(inst) {
            let Some(old) = operand.as_const() else { continue };
            match constants[old] {
                Some(new) => *operand = new,
                None if function[inst].op.is_debug() => {}
                None => {
                    context.report(unlowered_constant(Place::of(function, inst)));
                    return None;
                }
            }
        }
    }
    e.rewrite(|e, inst| instruction(e, function, inst));
    Some(e.finish())
}

pub fn unlowered_constant(place: Place) -> Diagnostic {
    let message = "a constant expression computes in a type that the target lacks";
    Diagnostic::error("constant-type", place, message)
        .help("compute it with instructions, or in a type of OpenCL C")
}

/// Mends an instruction whose operands and result have their new types. `old` is the function as
/// it was.
fn instruction(e: &mut Emitter, old: &Function, inst: InstId) -> Option<Value> {
    let limits = e.limits;
    let Inst { op, ty, .. } = old[inst];
    let operand_types = || old.operands(inst).iter().map(|&value| old.type_of(value));
    let changes = |ty: Type| !ty.is_pointer() && limits.lacks_value(ty);
    let changes_only_pointees = !changes(ty) && !operand_types().any(changes);
    match op {
        Op::Phi | Op::Freeze | Op::ExtractValue | Op::InsertValue | Op::Ret => {}
        Op::Select | Op::ShuffleVector if !operand_types().any(|ty| limits.is_split(ty)) => {}
        Op::ExtractElement | Op::InsertElement => return access_lane(e, old, inst),
        Op::Debug(..) => describe_only_same_bits(e, old, inst),
        Op::Alloca(contents, align) => {
            let align = align.bytes().or(limits.layout.align(contents)).unwrap_or(1);
            e.editor[inst].op = Op::Alloca(limits.memory_type(contents), Align::new(align));
        }
        Op::Call(_) if old.callee(inst).is_some_and(Symbol::is_llvm_reserved) => {
            let is_affected =
                old.arguments(inst).iter().any(|&it| limits.lacks_value(old.type_of(it)));
            return (is_affected || limits.lacks_value(ty)).then(|| keep_types(e, old, inst));
        }
        Op::Call(signature) => e.editor[inst].op = Op::Call(limits.signature(signature)),
        Op::Invoke(signature) => e.editor[inst].op = Op::Invoke(limits.signature(signature)),
        Op::Cast(cast) if let Some(value) = cross_bridge(e, old, inst, cast) => return Some(value),
        _ if !changes_only_pointees && !op.is_terminator() => {
            return Some(keep_types(e, old, inst));
        }
        Op::Gep(source) => e.editor[inst].op = Op::Gep(limits.memory_type(source)),
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => match_pointee(e, inst),
        _ => {}
    }
    // Attachments such as `!range` speak of the old type.
    if changes(ty) {
        e.editor.detach_all(inst);
        e.editor[inst].flags -= Flags::FAST;
    }
    None
}

fn cross_bridge(e: &mut Emitter, old: &Function, inst: InstId, op: CastOp) -> Option<Value> {
    let from = old.type_of(old.as_cast(inst)?.value);
    let value = e.editor.as_cast(inst)?.value;
    if e.type_of(value) != e.editor[inst].ty {
        return None;
    }
    match op {
        CastOp::BitCast | CastOp::Trunc => Some(value),
        CastOp::ZExt | CastOp::SExt if from.is_int() => {
            let signedness = Signedness::signed_if(op == CastOp::SExt);
            let width = lane_width(from);
            if width < LIMB_BITS {
                return Some(extend_in_place(e, value, width, signedness));
            }
            let top = u64::from(width / LIMB_BITS);
            let limb = e.member(value, top);
            let limb = extend_in_place(e, limb, width % LIMB_BITS, signedness);
            Some(e.with_member(value, top, limb))
        }
        _ => None,
    }
}

/// Extends the low `width` bits of an integer over the rest of it.
fn extend_in_place(e: &mut Emitter, value: Value, width: u32, signedness: Signedness) -> Value {
    if !signedness.is_signed() {
        return e.binary_with(BinaryOp::And, value, low_bits(width) as i64);
    }
    let spare = lane_width(e.type_of(value)) - width;
    let raised = e.binary_with(BinaryOp::Shl, value, spare);
    e.binary_with(BinaryOp::AShr, raised, spare)
}

/// A vector that is split is now an array.
fn access_lane(e: &mut Emitter, old: &Function, inst: InstId) -> Option<Value> {
    let operands = e.operands(inst);
    if e.type_of(operands[0]).is_vector() {
        return None;
    }
    let Some(lane) = e.editor.as_int(*operands.last()?) else {
        return Some(keep_types(e, old, inst));
    };
    Some(match operands[..] {
        [array, inserted, _] => e.with_member(array, lane, inserted),
        _ => e.member(operands[0], lane),
    })
}

/// In memory a pointer may have another pointee than as a value.
fn match_pointee(e: &mut Emitter, inst: InstId) {
    let Inst { op, ty, .. } = e.editor[inst];
    let operands = e.operands(inst);
    let accessed = match op {
        Op::Load(_) => ty,
        Op::Store(_) => e.type_of(operands[0]),
        _ => e.type_of(operands[1]),
    };
    if let Some(position) = op.pointer_position() {
        let pointer = e.repoint(operands[position], accessed);
        e.editor.operands_mut(inst)[position] = pointer;
    }
}

/// A debugger would misread a value that has other bits than its variable.
fn describe_only_same_bits(e: &mut Emitter, old: &Function, inst: InstId) {
    for (position, &value) in old.operands(inst).iter().enumerate() {
        let ty = old.type_of(value);
        let has_same_bits = ty.is_pointer() || ty == Type::BFLOAT;
        if e.limits.lacks_value(ty) && !has_same_bits {
            let unknown = e.poison(Type::I32);
            e.editor.operands_mut(inst)[position] = unknown;
        }
    }
}

/// The instruction as it was, between conversions.
fn keep_types(e: &mut Emitter, old: &Function, inst: InstId) -> Value {
    let mut operands = e.operands(inst);
    for (operand, &original) in operands.iter_mut().zip(old.operands(inst)) {
        *operand = convert(e, *operand, old.type_of(original));
    }
    let copy = e.copy(inst, &operands);
    e.editor[copy].ty = old[inst].ty;
    convert(e, copy.into(), e.editor[inst].ty)
}

/// From a type to the one that stands for it, or back.
fn convert(e: &mut Emitter, value: Value, to: Type) -> Value {
    let from = e.type_of(value);
    let limbs_of = |ty: Type| limb_vector(container(ty.int_width()?));
    if from == to {
        value
    } else if from.is_int() && to.is_int() {
        e.resize_unsigned(value, to)
    } else if let Some(limbs) = limbs_of(from) {
        let promoted = e.resize_unsigned(value, container(lane_width(from)));
        let vector = e.bitcast(promoted, limbs);
        convert(e, vector, to)
    } else if let Some(limbs) = limbs_of(to) {
        let vector = convert(e, value, limbs);
        let promoted = e.bitcast(vector, container(lane_width(to)));
        e.resize_unsigned(promoted, to)
    } else if from.is_aggregate() || to.is_aggregate() {
        let mut members = e.members(value);
        for (index, member) in (0..).zip(&mut members) {
            *member = convert(e, *member, to.member(index).expect("both have the same members"));
        }
        e.assemble(to, &members)
    } else {
        e.bitcast(value, to)
    }
}
