//! The measure of code that inlining, unrolling and other copying go by.

use crate::ir::*;

/// Roughly how much code an instruction becomes.
#[inline]
pub fn cost(function: &Function, inst: InstId) -> usize {
    let operands = function.operands(inst);
    match function[inst].op {
        Op::Nop | Op::Debug(..) | Op::Phi | Op::Alloca(..) | Op::Br | Op::Ret | Op::Unreachable => {
            0
        }
        Op::Cast(CastOp::BitCast) => 0,
        Op::Gep(_) => usize::from(!operands[1..].iter().all(|index| index.is_const())),
        Op::Switch => operands.len() / 2,
        Op::Call(_) => {
            match function.callee(inst).and_then(|name| name.as_str().strip_prefix("llvm.")) {
                Some(name) => usize::from(!name.starts_with("lifetime.")),
                None => 1 + operands.len() / 2,
            }
        }
        _ => 1,
    }
}
