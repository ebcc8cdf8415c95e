//! spirv-prepare: rewrites the valid IR of which the SPIR-V translators for LLVM 14 and 15 make
//! invalid SPIR-V.
//!
//! | Before | After |
//! |--|--|
//! | A `select` of vectors by one `i1` | The same by a splat of it |
//! | Several edges from one block to a phi | One edge, from a new block |
//! | Loop hints on a conditional back edge | The hints on a new block's branch |
//! | A block that stands before its dominator | Blocks in reverse postorder |
//!
//! It must run last, as `simplify` would undo it. New blocks only forward, so the same work-items
//! reach each call.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::cfg::edges::split_predecessors;

const LOOP_ID: &str = "llvm.loop";

pub fn run(function: &Function, _: &dyn Context) -> Option<Function> {
    let cfg = Cfg::new(function);
    let mut editor = Editor::on_copy_of(function);
    for &block in &cfg.order {
        for &inst in &function[block].insts {
            widen_condition(&mut editor, function, inst);
        }
        split_edges(&mut editor, function, &cfg, block);
    }
    if editor.edit_count() == 0 && follows_dominators(&cfg) {
        return None;
    }
    editor.flush();
    let cfg = Cfg::new(&editor);
    let unreachable = editor.block_ids().filter(|&block| !cfg.is_reachable(block));
    let order: Vec<BlockId> = cfg.order.iter().copied().chain(unreachable).collect();
    Some(editor.finish_in_order(&order))
}

/// SPIR-V wants each block after its dominators. It is if a path leads to it from above.
fn follows_dominators(cfg: &Cfg) -> bool {
    cfg.order[1..].iter().all(|&block| cfg.predecessors(block).iter().any(|&source| source < block))
}

/// Before SPIR-V 1.4, a selection of vectors needs a condition for each lane.
fn widen_condition(editor: &mut Editor, function: &Function, inst: InstId) {
    let Some(Select { condition, if_true, if_false }) = function.as_select(inst) else { return };
    let Some(lanes) = function[inst].ty.lanes() else { return };
    if function.type_of(condition) != Type::I1 {
        return;
    }
    let ty = Type::vector(Type::I1, lanes);
    let mut b = editor.before(inst);
    let empty = b.editor.constant(Const::undef(ty));
    let zero = b.int(Type::I32, 0);
    let first = b.insert_element(empty, condition, zero);
    let mask = b.editor.constant(Const::zero(Type::vector(Type::I32, lanes)));
    let splat = b.inst(Op::ShuffleVector, ty, &[first, empty, mask]);
    editor.set_operands(inst, &[splat.into(), if_true, if_false]);
}

/// An `OpPhi` has one entry for each predecessor, not for each edge. And the hints of a conditional
/// back edge would be translated once for each loop in the function.
fn split_edges(editor: &mut Editor, function: &Function, cfg: &Cfg, block: BlockId) {
    let branch = function.terminator(block);
    if !matches!(function[branch].op, Op::CondBr | Op::Switch) {
        return;
    }
    let hints = function.attachment(branch, LOOP_ID).filter(|id| !id.loop_properties().is_empty());
    let mut targets: Vec<BlockId> = function.successors(block).collect();
    targets.sort_unstable();
    for edges in targets.chunk_by(|a, b| a == b) {
        let target = edges[0];
        if let Some(hints) = hints.filter(|_| cfg.is_back_edge(block, target)) {
            let latch = split_predecessors(editor, &[block], target);
            editor.detach(branch, LOOP_ID);
            editor.attach(editor.terminator(latch), Symbol::new(LOOP_ID), hints.clone());
        } else if edges.len() > 1 && function.has_phis(target) {
            split_predecessors(editor, &[block], target);
        }
    }
}
