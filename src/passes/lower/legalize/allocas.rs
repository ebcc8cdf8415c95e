//! Moves each `alloca` of a constant size to the entry block, where SPIR-V has its variables.
//!
//! In a loop, an `alloca` gives a new object each time. One variable can stand for them all only if
//! no address outlives its iteration, so there it moves only if its address is never kept.

use crate::analysis::may_have_cycle;
use crate::builtins::Dialect;
use crate::ir::*;

pub fn hoist(function: &Function) -> Option<Function> {
    let entry_length = function[BlockId::ENTRY].insts.len();
    let later = function.inst_ids().skip(entry_length);
    let mut allocas: Vec<InstId> = later.filter(|&inst| function.is_fixed_alloca(inst)).collect();
    if !allocas.is_empty() && may_have_cycle(function) {
        let blocks = function.parent_blocks();
        let repeated = blocks_in_cycles(function);
        let kept = kept_addresses(function);
        allocas.retain(|&alloca| !repeated.contains(blocks[alloca]) || !kept.contains(alloca));
    }
    if allocas.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    for block in function.block_ids() {
        editor.take_insts_if(block, |inst, _| allocas.binary_search(&inst).is_ok());
    }
    editor.place_at_start(BlockId::ENTRY, &allocas);
    Some(editor.finish())
}

fn blocks_in_cycles(function: &Function) -> BlockSet {
    let mut graph = petgraph::graph::DiGraph::<(), ()>::new();
    let mut repeated = function.block_set();
    for block in function.block_ids() {
        graph.extend_with_edges(function.successors(block).map(|next| (block.0, next.0)));
        if function.successors(block).any(|next| next == block) {
            repeated.insert(block);
        }
    }
    let components = petgraph::algo::kosaraju_scc(&graph).into_iter();
    for node in components.filter(|nodes| nodes.len() > 1).flatten() {
        repeated.insert(BlockId(node.index() as u32));
    }
    repeated
}

/// The instructions whose result, or an address derived from it, is used for more than an access.
fn kept_addresses(function: &Function) -> InstSet {
    let derives = |inst: InstId| {
        matches!(function[inst].op, Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast))
    };
    let mut worklist = Vec::new();
    for inst in function.inst_ids() {
        let op = function[inst].op;
        if op.is_debug() || derives(inst) {
            continue;
        }
        for (position, operand) in function.operands(inst).iter().enumerate() {
            if op.pointer_position() != Some(position) && !lends(function, inst, position) {
                worklist.extend(operand.as_inst());
            }
        }
    }
    let mut kept = function.inst_set();
    while let Some(inst) = worklist.pop() {
        if kept.insert(inst) && derives(inst) {
            worklist.extend(function.operands(inst)[0].as_inst());
        }
    }
    kept
}

/// Whether the operand at `position` is an argument that the callee has no more once it returns.
fn lends(function: &Function, inst: InstId, position: usize) -> bool {
    let Op::Call(signature) = function[inst].op else { return false };
    let builtin = function.callee(inst).and_then(Symbol::builtin);
    let is_provided =
        builtin.is_some_and(|it| matches!(it.dialect(), Dialect::Llvm | Dialect::OpenCl));
    let attributes = position.checked_sub(1).and_then(|it| signature.param_attributes.get(it));
    is_provided && !function[inst].ty.is_pointer()
        || attributes.is_some_and(|it| it.has("byval") || it.has("nocapture"))
}
