//! Rewrites the valid IR of which the SPIR-V translators for LLVM 14 and 15 make invalid SPIR-V.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::cfg::edges::split_predecessors;

pub fn run(function: &Function, _: &dyn Context) -> Option<Function> {
    let cfg = Cfg::new(function);
    let mut editor = Editor::on_copy_of(function);
    let mut is_changed = !follows_dominators(&cfg);
    for &block in &cfg.order {
        is_changed |= widen_conditions(&mut editor, function, block);
        is_changed |= split_edges(&mut editor, function, &cfg, block);
    }
    if !is_changed {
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
fn widen_conditions(editor: &mut Editor, function: &Function, block: BlockId) -> bool {
    let mut is_changed = false;
    for &inst in function[block].insts.iter().filter(|&&inst| function[inst].op == Op::Select) {
        let condition = function.operands(inst)[0];
        let lanes = function[inst].ty.lanes().filter(|_| function.type_of(condition) == Type::I1);
        let Some(lanes) = lanes else { continue };
        let (mut b, ty) = (editor.before(inst), Type::vector(Type::I1, lanes));
        let (none, zero) = (b.editor.constant(Const::undef(ty)), b.int(Type::I32, 0));
        let first = b.insert_element(none, condition, zero);
        let mask = b.editor.constant(Const::zero(Type::vector(Type::I32, lanes)));
        let all = b.inst(Op::ShuffleVector, ty, &[first, none, mask]);
        editor.operands_mut(inst)[0] = all.into();
        is_changed = true;
    }
    is_changed
}

/// An `OpPhi` has one entry for each predecessor, not for each edge. And the hints of a conditional
/// back edge would be translated once for each loop in the function.
fn split_edges(editor: &mut Editor, function: &Function, cfg: &Cfg, block: BlockId) -> bool {
    let branch = function.terminator(block);
    if !matches!(function[branch].op, Op::CondBr | Op::Switch) {
        return false;
    }
    let hints =
        function.attachment(branch, "llvm.loop").filter(|id| !id.loop_properties().is_empty());
    let mut targets: Vec<BlockId> = function.successors(block).collect();
    targets.sort_unstable();
    let mut is_changed = false;
    for edges in targets.chunk_by(|a, b| a == b) {
        let target = edges[0];
        let hints = hints.filter(|_| cfg.position(target) <= cfg.position(block));
        if hints.is_some() || edges.len() > 1 && function.phis(target).next().is_some() {
            let between = split_predecessors(editor, &[block], target);
            if let Some(hints) = hints {
                editor.retain_attachments(branch, |attachment| attachment.0 != "llvm.loop");
                let back_edge = editor.terminator(between);
                editor.attach(back_edge, Symbol::new("llvm.loop"), hints.clone());
            }
            is_changed = true;
        }
    }
    is_changed
}
