//! Merges chains of blocks: each block with its only successor, if that has no other predecessor.
//!
//! ```text
//! a: ...; br b        =>   a: ...; ...; ret
//! b: ...; ret
//! ```
//!
//! The same work-items run both blocks, in the same order, so nothing can tell.

use crate::analysis::{Cfg, edge_counts};
use crate::ir::*;
use crate::passes::optimize::PassState;

pub fn merge(pass: &mut PassState) {
    if !may_have_chain(&pass.editor) {
        return;
    }
    let graph = pass.graph();
    let editor = &mut pass.editor;
    // In reverse postorder, the first block of a chain takes in all the others.
    let mut merged_into = editor.block_map(None);
    for &block in &graph.cfg.order {
        while let Some(next) = next_in_chain(editor, &graph.cfg, block) {
            take_in(editor, block, next);
            merged_into[next] = Some(block);
        }
    }
    if merged_into.values().all(Option::is_none) {
        return;
    }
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

fn take_in(editor: &mut Editor, block: BlockId, next: BlockId) {
    for phi in editor.phi_list(next) {
        let (value, _) = editor.incoming(phi).next().expect("a phi has an entry for each edge");
        editor.replace(phi, value);
    }
    editor.remove(editor.terminator(block));
    editor.move_insts(next, block);
}
