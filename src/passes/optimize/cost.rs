//! The measure of code that inlining, unrolling and other copying go by.
//!
//! The unit is one machine instruction, roughly. What leaves no code of its own costs nothing, and
//! neither does a debug record, so that `-g` changes no decision.

use crate::analysis::FlowGraph;
use crate::builtins::Builtin;
use crate::ir::*;

/// Roughly how much code an instruction becomes.
#[inline]
pub fn cost(function: &Function, inst: InstId) -> usize {
    match function[inst].op {
        Op::Nop | Op::Debug(..) => 0,
        // Registers and the layout of blocks take care of these.
        Op::Phi | Op::Cast(CastOp::BitCast) | Op::Alloca(..) => 0,
        Op::Br | Op::Ret | Op::Unreachable | Op::SelectionMerge | Op::LoopMerge => 0,
        // A constant offset becomes part of the access.
        Op::Gep(_) if function.as_gep(inst).is_some_and(|gep| gep.has_constant_indices()) => 0,
        Op::Switch => function.as_switch(inst).map_or(1, |switch| 1 + switch.cases().len()),
        Op::Call(_) => call_cost(function, inst),
        _ => 1,
    }
}

fn call_cost(function: &Function, call: InstId) -> usize {
    match function.callee(call) {
        Some(name) if name.builtin().is_some_and(Builtin::is_lifetime_marker) => 0,
        Some(name) if name.is_llvm_reserved() => 1,
        // About half of the operands need a move.
        _ => 1 + function.operands(call).len() / 2,
    }
}

/// A guess at how often a block runs for each call of its function.
pub fn frequency(graph: &FlowGraph, block: BlockId) -> u64 {
    const TRIPS: u64 = 8;
    const MAX_DEPTH: usize = 4;
    TRIPS.pow(graph.loops().all_around(block).take(MAX_DEPTH).count() as u32)
}

pub fn block_cost(function: &Function, block: BlockId) -> usize {
    function[block].insts.iter().map(|&inst| cost(function, inst)).sum()
}
