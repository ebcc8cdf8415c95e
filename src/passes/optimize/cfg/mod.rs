//! Simplifies control flow.

mod common_code;
pub mod edges;
mod empty_blocks;
mod linear_switch;
mod selects;
mod switches;
mod threading;

pub(super) use edges::{Landings, known_target, remove_unreachable, retarget, split_predecessors};

use super::{PassState, dce};
use crate::analysis::{Cfg, edge_counts};
use crate::ir::*;
use crate::passes::Context;

/// Each round takes linear time and at least halves any chain of needless blocks.
const MAX_ROUNDS: usize = 8;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    PassState::run(function, context, |pass| {
        tidy(pass);
        if pass.step(restructure) {
            dce::sweep(pass);
        }
    })
}

/// Removes the phis and blocks that do nothing.
pub(super) fn tidy(pass: &mut PassState) {
    for _ in 0..MAX_ROUNDS {
        if pass.editor.successors(BlockId(0)).next().is_none() {
            return;
        }
        pass.step(remove_trivial_phis);
        pass.step(merge_chains);
        if !pass.step(empty_blocks::bypass) {
            return;
        }
        remove_unreachable(pass);
    }
}

/// Turns branches into switches, arithmetic or selects, and skips those that an edge decides.
pub(super) fn restructure(pass: &mut PassState) {
    for _ in 0..MAX_ROUNDS {
        if pass.editor.successors(BlockId(0)).next().is_none() {
            return;
        }
        let mut changed = pass.step(switches::form) | pass.step(switches::prune);
        if changed {
            tidy(pass);
        }
        changed |= pass.step(linear_switch::convert) | pass.step(common_code::merge);
        if !(changed | pass.step(threading::thread) | pass.step(selects::convert)) {
            return;
        }
        tidy(pass);
    }
}

/// Replaces each phi that merges just one value.
pub(super) fn remove_trivial_phis(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let mut phis: Vec<InstId> = editor.block_ids().flat_map(|block| editor.phis(block)).collect();
    let count = phis.len();
    for _ in 0..MAX_ROUNDS {
        let before = phis.len();
        phis.retain(|&phi| {
            let mut values = editor
                .incoming(phi)
                .map(|entry| editor.resolve(entry.0))
                .filter(|&value| value != phi.into());
            let only = values.next().filter(|&first| values.all(|value| value == first));
            drop(values);
            only.inspect(|&value| editor.replace(phi, value)).is_none()
        });
        if phis.len() == before {
            break;
        }
        // What a late phi stood for may make an earlier one trivial.
        phis.reverse();
    }
    if phis.len() < count {
        editor.flush();
    }
}

/// Joins each block to its only successor, if that has no other predecessor.
fn merge_chains(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let has_chain = |counts: BlockMap<u32>| {
        let mut ends = editor.blocks.iter().filter_map(|block| block.insts.last());
        ends.any(|&end| match (editor[end].op, editor.operands(end)) {
            (Op::Br, &[next]) => next.as_block().is_some_and(|next| counts[next] == 1),
            _ => false,
        })
    };
    if !edge_counts(editor).is_none_or(has_chain) {
        return;
    }
    let cfg = Cfg::new(editor);
    let mut merged_into: Vec<BlockId> = editor.block_ids().collect();
    let mut has_merged = false;
    for &block in &cfg.order {
        while let Some(&branch) =
            editor[block].insts.last().filter(|&&last| editor[last].op == Op::Br)
        {
            let next = editor.successors(block).next().unwrap_or(block);
            if cfg.predecessors(next).len() != 1 {
                break;
            }
            for phi in editor.phis(next).collect::<Vec<_>>() {
                editor.replace(phi, editor.operands(phi)[0]);
            }
            editor.remove(branch);
            let mut insts = std::mem::take(&mut editor[next].insts);
            editor[block].insts.append(&mut insts);
            (merged_into[next.index()], has_merged) = (block, true);
        }
    }
    if has_merged {
        editor.flush();
        edges::rename_incoming(editor, |block| merged_into[block.index()]);
    }
}
