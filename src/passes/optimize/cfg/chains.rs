//! Merges chains of blocks: each block with its only successor, if that has no other predecessor.
//!
//! ```text
//! a: ...; br b        =>   a: ...; ...; ret
//! b: ...; ret
//! ```
//!
//! The same work-items run both blocks, in the same order, so nothing can tell. In a shader, a merge
//! block stays. The last block of a loop's body takes in the continue target, and becomes that, only
//! if it has no convergent operation and no call.

use crate::analysis::{Cfg, edge_counts};
use crate::ir::*;
use crate::passes::optimize::PassState;

pub fn merge(pass: &mut PassState) {
    if !may_have_chain(&pass.editor) {
        return;
    }
    let graph = pass.graph();
    let structure = pass.structure();
    // In reverse postorder, the first block of a chain takes in all the others.
    let mut merged_into = pass.editor.block_map(None);
    for &block in &graph.cfg.order {
        while let Some(next) = next_in_chain(&pass.editor, &graph.cfg, block) {
            if !structure.may_absorb(next) {
                let marker = structure.may_continue_at(block, next);
                let Some(marker) = marker.filter(|_| fits_continue(pass, block)) else { break };
                pass.editor.set_continue_target(marker, Some(block));
            }
            take_in(&mut pass.editor, block, next);
            merged_into[next] = Some(block);
        }
    }
    if merged_into.values().all(Option::is_none) {
        return;
    }
    let editor = &mut pass.editor;
    editor.flush();
    for block in editor.block_ids() {
        for phi in editor.phi_list(block) {
            editor.map_blocks(phi, |source| merged_into[source].unwrap_or(source));
        }
    }
}

/// A test that needs no graph. Most calls find nothing to merge.
fn may_have_chain(function: &Function) -> bool {
    let Some(edge_counts) = edge_counts(function) else { return true };
    let mut targets = function.terminators().filter_map(|terminator| function.as_br(terminator));
    targets.any(|target| edge_counts[target] == 1)
}

/// `None` too for a block that was itself merged into another.
fn next_in_chain(function: &Function, cfg: &Cfg, block: BlockId) -> Option<BlockId> {
    let next = function.as_br(*function[block].insts.last()?)?;
    (cfg.predecessors(next).len() == 1).then_some(next)
}

/// A callee may have what cannot be inlined there.
fn fits_continue(pass: &PassState, block: BlockId) -> bool {
    let editor = &pass.editor;
    pass.code(block).all(|inst| {
        editor[inst].op.signature().is_none() && !pass.calls.is_convergent(editor, inst)
    })
}

fn take_in(editor: &mut Editor, block: BlockId, next: BlockId) {
    for phi in editor.phi_list(next) {
        let (value, _) = editor.incoming(phi).next().expect("a phi has an entry for each edge");
        editor.replace(phi, value);
    }
    editor.remove(editor.terminator(block));
    editor.move_insts(next, block);
}
