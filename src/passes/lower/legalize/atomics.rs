//! An `atomicrmw` operation that the target lacks becomes a loop around `cmpxchg`.
//!
//! ```text
//! old = load p;  do { new = op(old, x); } while (!cmpxchg(p, &old, new));
//! ```
//!
//! The exchange compares bits, so that a NaN ends the loop too. Only the one that succeeds has the
//! operation's ordering.

use super::emitter::Emitter;
use super::limits::Limits;
use crate::builtins::Intrinsic;
use crate::device::Device;
use crate::ir::*;

/// Whether the target has an instruction, if that is an `atomicrmw`.
#[inline]
pub fn is_taken(function: &Function, inst: InstId, limits: Limits) -> bool {
    use RmwOp::*;
    let Inst { op: Op::AtomicRmw(operation, _), ty, .. } = function[inst] else { return true };
    let first_version = match operation {
        Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin => return true,
        FMaximum | FMinimum => 21,
        USubCond | USubSat => 20,
        _ if ty.is_vector() => 19,
        UIncWrap | UDecWrap => 16,
        FMax | FMin => 15,
        Nand | FAdd | FSub => 14,
    };
    let capabilities = limits.capabilities;
    if limits.lacks_value(ty) || first_version > capabilities.llvm_version {
        return false;
    }
    capabilities.has_all_atomic_operations
        || has_float_atomic(
            operation,
            ty,
            accessed_space(function, inst, limits),
            &limits.target.device,
        )
}

fn accessed_space(function: &Function, inst: InstId, limits: Limits) -> Option<SpaceKind> {
    let pointer = function.accessed_pointer(inst)?;
    limits.target.spaces().kind(function.type_of(pointer).address_space()?)
}

/// Whether `cl_ext_float_atomics` gives the device this operation, wherever the pointer may lead.
fn has_float_atomic(operation: RmwOp, ty: Type, space: Option<SpaceKind>, device: &Device) -> bool {
    let kind = match operation {
        RmwOp::FAdd | RmwOp::FSub => "add",
        RmwOp::FMin | RmwOp::FMax => "min_max",
        _ => return false,
    };
    let memories: &[&str] = match space {
        Some(SpaceKind::Global) => &["global"],
        Some(SpaceKind::Local) => &["local"],
        _ => &["global", "local"],
    };
    let Some(width) = ty.float_width() else { return false };
    let feature = |memory| format!("__opencl_c_ext_fp{width}_{memory}_atomic_{kind}");
    memories.iter().all(|memory| device.has_feature(&feature(memory)))
}

/// Whether an instruction is an atomic access of private memory, and the target has none.
#[inline]
pub fn is_needlessly_atomic(function: &Function, inst: InstId, limits: Limits) -> bool {
    let is_atomic = match function[inst].op {
        Op::Load(access) | Op::Store(access) => access.ordering.is_some(),
        op => matches!(op, Op::AtomicRmw(..) | Op::CmpXchg(..)),
    };
    is_atomic
        && !limits.capabilities.has_all_atomic_operations
        && accessed_space(function, inst, limits) == Some(SpaceKind::Private)
}

/// No other work-item sees private memory, so plain accesses do the same.
pub fn make_plain(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op, ty, flags, .. } = e.editor[inst];
    let plain = |access: Access| Access { align: access.align, ..Access::default() };
    let flags = flags & Flags::VOLATILE;
    Some(match (op, e.operands(inst).as_slice()) {
        (Op::Load(access), &[pointer]) => e.load(ty, pointer, plain(access), flags),
        (Op::Store(access), &[value, pointer]) => {
            e.store(value, pointer, plain(access), flags);
            e.nothing()
        }
        (Op::AtomicRmw(operation, access), &[pointer, operand]) => {
            let old = e.load(ty, pointer, plain(access), flags);
            let new = apply(e, operation, old, operand);
            e.store(new, pointer, plain(access), flags);
            old
        }
        (Op::CmpXchg(_, access), &[pointer, expected, desired]) => {
            let old = e.load(e.type_of(expected), pointer, plain(access), flags);
            let is_equal = e.icmp(IntPredicate::Eq, old, expected);
            let new = e.select(is_equal, desired, old);
            e.store(new, pointer, plain(access), flags);
            e.assemble(ty, &[old, is_equal])
        }
        _ => return None,
    })
}

pub fn expand(e: &mut Emitter, inst: InstId) -> Option<Value> {
    let Inst { op: Op::AtomicRmw(operation, access), ty, flags, .. } = e.editor[inst] else {
        return None;
    };
    if is_taken(&e.editor, inst, e.limits) {
        return None;
    }
    let &[pointer, operand] = e.editor.operands(inst) else { return None };
    let bits = Type::int(ty.primitive_bits()?.try_into().ok()?);
    let pair = Type::new(TypeKind::Struct { fields: &[bits, Type::I1], packed: false });
    let align = access.align.bytes().or(e.limits.layout.store_size(ty))?;
    let access = Access { align: Align::new(align), ..access };
    let relaxed = Access { ordering: Some(Ordering::Monotonic), ..access };

    let operand = e.freeze(operand);
    let pointer = e.repoint(pointer, bits);
    let initial = e.load(bits, pointer, relaxed, flags);
    let old = e.retry(initial, |e, expected| {
        let old = e.bitcast(expected, ty);
        let new = apply(e, operation, old, operand);
        let new = e.bitcast(new, bits);
        let exchange = Op::CmpXchg(Ordering::Monotonic, access);
        let outcome = e.flagged(exchange, pair, flags, &[pointer, expected, new]);
        (e.member(outcome, 0), e.member(outcome, 1))
    });
    Some(e.bitcast(old, ty))
}

/// What the operation stores, if memory holds `old`.
fn apply(e: &mut Emitter, operation: RmwOp, old: Value, operand: Value) -> Value {
    use IntPredicate::{Uge, Ult};
    let both = [old, operand];
    match operation {
        RmwOp::Xchg => operand,
        RmwOp::Add => e.binary(BinaryOp::Add, old, operand),
        RmwOp::Sub => e.binary(BinaryOp::Sub, old, operand),
        RmwOp::And => e.binary(BinaryOp::And, old, operand),
        RmwOp::Or => e.binary(BinaryOp::Or, old, operand),
        RmwOp::Xor => e.binary(BinaryOp::Xor, old, operand),
        RmwOp::FAdd => e.binary(BinaryOp::FAdd, old, operand),
        RmwOp::FSub => e.binary(BinaryOp::FSub, old, operand),
        RmwOp::Max => e.intrinsic(Intrinsic::SMax, &both),
        RmwOp::Min => e.intrinsic(Intrinsic::SMin, &both),
        RmwOp::UMax => e.intrinsic(Intrinsic::UMax, &both),
        RmwOp::UMin => e.intrinsic(Intrinsic::UMin, &both),
        RmwOp::FMax => e.intrinsic(Intrinsic::MaxNum, &both),
        RmwOp::FMin => e.intrinsic(Intrinsic::MinNum, &both),
        RmwOp::FMaximum => e.intrinsic(Intrinsic::Maximum, &both),
        RmwOp::FMinimum => e.intrinsic(Intrinsic::Minimum, &both),
        RmwOp::USubSat => e.intrinsic(Intrinsic::USubSat, &both),
        RmwOp::Nand => {
            let common = e.binary(BinaryOp::And, old, operand);
            e.not(common)
        }
        RmwOp::UIncWrap => {
            let wraps = e.icmp(Uge, old, operand);
            let zero = e.int_like(old, 0);
            let next = e.binary_with(BinaryOp::Add, old, 1);
            e.select(wraps, zero, next)
        }
        RmwOp::UDecWrap => {
            // `old - 1` is not below the limit just if `old` is zero or above it.
            let previous = e.binary_with(BinaryOp::Sub, old, 1);
            let is_within = e.icmp(Ult, previous, operand);
            e.select(is_within, previous, operand)
        }
        RmwOp::USubCond => {
            let is_enough = e.icmp(Uge, old, operand);
            let difference = e.binary(BinaryOp::Sub, old, operand);
            e.select(is_enough, difference, old)
        }
    }
}
