//! LLVM's own atomics. Unlike those of OpenCL C, each orders all memory.

use super::{Atomic, Exchanged};
use crate::back::spirv::body::{Body, Term};
use crate::back::spirv::builtins::barriers::write_fence_instruction;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::ordering::*;
use crate::ir::{Access, InstId, Op, RmwOp};

/// `atomicrmw`, `cmpxchg`, `fence`, and a load or a store that has an ordering.
pub fn write_instruction(body: &mut Body, inst: InstId) -> Result<Option<Term>> {
    let function = body.function;
    let ty = function[inst].ty;
    let operands = function.operands(inst);
    match function[inst].op {
        Op::Fence(access) => write_fence_instruction(body, access).map(|()| None),
        Op::Load(access) => {
            let object = body.term(operands[0])?;
            atomic(body, object, access)?.load(body, ty).map(Some)
        }
        Op::Store(access) => {
            let [value, object] = body.terms(operands)?;
            atomic(body, object, access)?.store(body, value).map(|()| None)
        }
        Op::AtomicRmw(update, access) => {
            let Some(operation) = operation_of_update(update) else {
                return Err(Refusal::lacks(format_args!("`atomicrmw {}`", update.keyword())));
            };
            let is_signed = !matches!(update, RmwOp::UMin | RmwOp::UMax);
            let [object, value] = body.terms(operands)?;
            atomic(body, object, access)?.update(body, operation, is_signed, value).map(Some)
        }
        Op::CmpXchg(on_failure, access) => {
            let [object, expected, desired] = body.terms(operands)?;
            let failure_order = Some(order_of_instruction(on_failure));
            let atomic = atomic(body, object, access)?;
            let Exchanged { old, succeeded } =
                atomic.compare_exchange(body, expected, desired, failure_order)?;
            Ok(Some(body.assemble(ty, &[old, succeeded])))
        }
        op => unreachable!("`{}` is no atomic", op.keyword()),
    }
}

fn atomic(body: &Body, object: Term, access: Access) -> Result<Atomic> {
    let order = access.ordering.map(order_of_instruction);
    let scope = scope_of_instruction(access.scope).unwrap_or(ALL_DEVICES);
    Atomic::new(body, object, LOCAL_FENCE | GLOBAL_FENCE, order, Some(scope))
}
