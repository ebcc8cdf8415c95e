//! Folds branches whose target is known, and removes the code that then cannot run.
//!
//! ```text
//! br true, %a, %b                                  =>   br %a
//! br %c, %a, %b     ; %b is only `unreachable`     =>   br %a
//! switch %x, %a [1: %a, 2: %b]                     =>   switch %x, %a [2: %b]
//! ```
//!
//! A pass that cuts or redirects edges may leave the rest to this step: phis may have too many
//! entries beforehand, though not too few. It makes one round, and so does not notice that a block
//! now leads only to `unreachable`. No work-item takes a removed edge, so none can tell.
//! A shader's [markers](super::markers) follow.

use super::markers;
use crate::analysis::{Cfg, edge_counts};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::loop_hints::LOOP_ID;

/// Where a `br` or `switch` goes if its condition is `condition`.
pub fn known_target(function: &Function, terminator: InstId, condition: &Const) -> Option<BlockId> {
    // Branching on `undef` or `poison` is undefined, so any target will do.
    if let Some(branch) = function.as_cond_br(terminator) {
        let is_taken = !condition.is_undefined() && condition.as_int()? != 0;
        return Some(branch.target(is_taken));
    }
    let switch = function.as_switch(terminator)?;
    let case = if condition.is_undefined() {
        switch.cases().last()
    } else {
        // A constant expression may equal a case without looking like it.
        condition.as_int()?;
        switch.cases().find(|&(case, _)| function.as_const(case) == Some(condition))
    };
    Some(case.map_or(switch.default, |(_, target)| target))
}

pub fn remove_unreachable(pass: &mut PassState) {
    let has_constructs = pass.has_constructs();
    for block in pass.editor.block_ids() {
        fold_terminator(&mut pass.editor, block, has_constructs);
    }
    if !is_evidently_clean(&pass.editor) {
        remove_blocks_and_entries(pass);
    }
    if has_constructs {
        markers::mend(pass);
    }
}

fn remove_blocks_and_entries(pass: &mut PassState) {
    let graph = pass.graph();
    let editor = &mut pass.editor;
    let mut edges_left = editor.block_map(0);
    for block in editor.block_ids() {
        if graph.cfg.is_reachable(block) {
            drop_spare_entries(editor, &graph.cfg, block, &mut edges_left);
        } else {
            editor.remove_block(block);
        }
    }
}

fn fold_terminator(editor: &mut Editor, block: BlockId, has_constructs: bool) {
    let Some(&terminator) = editor[block].insts.last() else { return };
    let Some(tested) = editor.tested_value(terminator) else { return };
    let known = editor.as_const(tested).and_then(|it| known_target(editor, terminator, it));
    if let Some(target) = known.or_else(|| only_viable_target(editor, block)) {
        if has_constructs {
            return markers::decide_branch(editor, terminator, target);
        }
        editor.make_branch(terminator, target);
        editor.detach_all_but(terminator, LOOP_ID);
    } else if let Some(switch) = editor.as_switch(terminator)
        && switch.cases().any(|(_, target)| target == switch.default)
    {
        let cases: Vec<_> = switch.cases().filter(|&(_, to)| to != switch.default).collect();
        set_cases(editor, terminator, switch.default, &cases);
    }
}

/// Gives a `switch` other cases. The weights of its edges no longer fit, and go.
pub(super) fn set_cases(
    editor: &mut Editor,
    switch: InstId,
    default: BlockId,
    cases: &[(Value, BlockId)],
) {
    let value = editor.tested_value(switch).expect("a switch tests a value");
    editor.make_switch(switch, value, default, cases);
    editor.detach(switch, "prof");
}

/// The successor of a block, if all its other edges lead straight to `unreachable`.
fn only_viable_target(function: &Function, block: BlockId) -> Option<BlockId> {
    let is_viable = |&target: &BlockId| {
        let mut ops = function.code(target).map(|inst| function[inst].op);
        !matches!(ops.find(|op| !op.is_phi()), Some(Op::Unreachable))
    };
    let mut viable = function.successors(block).filter(is_viable);
    match viable.next() {
        Some(first) => viable.all(|other| other == first).then_some(first),
        None => function.successors(block).next(),
    }
}

/// Whether it is plain without a graph that all blocks are reachable, and no phi has a spare entry.
fn is_evidently_clean(function: &Function) -> bool {
    let Some(edge_counts) = edge_counts(function) else { return false };
    edge_counts.iter().all(|(block, &count)| {
        function.phis(block).all(|phi| function.incoming_count(phi) == count as usize)
    })
}

/// Leaves each phi of a block one entry for each edge from a reachable block. `edges_left` is
/// scratch space, which is all zeros before and after.
fn drop_spare_entries(
    editor: &mut Editor,
    cfg: &Cfg,
    block: BlockId,
    edges_left: &mut BlockMap<u32>,
) {
    let sources = || cfg.predecessors(block).iter().filter(|&&source| cfg.is_reachable(source));
    let edge_count = sources().count();
    let mut kept = Vec::new();
    for phi in editor.phi_list(block) {
        if editor.incoming_count(phi) == edge_count {
            continue;
        }
        for &source in sources() {
            edges_left[source] += 1;
        }
        kept.clear();
        for (value, source) in editor.incoming(phi) {
            if edges_left[source] > 0 {
                edges_left[source] -= 1;
                kept.push((value, source));
            }
        }
        debug_assert!(kept.len() == edge_count, "a phi lacks an entry for an edge");
        editor.set_incoming(phi, &kept);
    }
}
