//! How control flow makes values differ: where paths meet, and after loops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::Flow;
use super::form::{Form, Node};
use crate::ir::{BlockId, Op};

/// The branches that choose between different entries of a phi in `join`.
///
/// The ways into a loop and the ways round it are not alternatives to each other.
pub fn deciders<T: Copy>(
    flow: &Flow,
    join: BlockId,
    incoming: &[(BlockId, T)],
    are_equal: impl Fn(T, T) -> bool,
) -> Vec<BlockId> {
    let (round, entering): (Vec<_>, Vec<_>) =
        incoming.iter().copied().partition(|entry| flow.dominators.dominates(join, entry.0));
    let mut all = among(flow, join, flow.dominators.parent(join), &entering, &are_equal);
    all.extend(among(flow, join, join, &round, &are_equal));
    all
}

/// The deciders on the paths from `top` to these entries.
fn among<T: Copy>(
    flow: &Flow,
    join: BlockId,
    top: BlockId,
    entries: &[(BlockId, T)],
    are_equal: &impl Fn(T, T) -> bool,
) -> Vec<BlockId> {
    if entries.iter().all(|entry| are_equal(entry.1, entries[0].1)) {
        return Vec::new();
    }
    // The one entry that each block leads to, or `None` if there are several.
    let mut leads_to = FxHashMap::<BlockId, Option<T>>::default();
    let mut work: Vec<_> = entries.iter().map(|&(from, value)| (from, Some(value))).collect();
    while let Some((block, value)) = work.pop() {
        let merged = match (leads_to.get(&block), value) {
            (None, _) => value,
            (Some(None), _) => continue,
            (Some(&Some(old)), Some(new)) if are_equal(old, new) => continue,
            _ => None,
        };
        leads_to.insert(block, merged);
        if block != top && block != join {
            work.extend(flow.cfg.predecessors(block).iter().map(|&from| (from, merged)));
        }
    }
    let mut blocks: Vec<BlockId> = entries.iter().map(|entry| entry.0).collect();
    flow.add_deciders(&mut blocks, |block| leads_to.contains_key(&block));
    // Work-items that take an edge that avoids the join are not there to disagree.
    let arrives = |&&to: &&BlockId| to == join || to != top && leads_to.contains_key(&to);
    blocks.retain(|block| {
        leads_to[block].is_none() && flow.successors(*block).iter().filter(arrives).count() > 1
    });
    blocks
}

/// Whether a value of a loop may differ from one iteration to the next.
pub fn changes_in(form: &Form, node: Node, number: usize) -> bool {
    let loops = form.flow.loops();
    let (mut seen, mut work) = (FxHashSet::default(), vec![node]);
    while let Some(node) = work.pop() {
        let node = form.resolve(node);
        if !seen.insert(node) {
            continue;
        }
        if let Some((block, _)) = form.phi(node) {
            if loops.contains(number, block) {
                return true;
            }
        } else if let Some(inst) =
            node.as_inst().filter(|&inst| loops.contains(number, form.block(inst)))
            && !matches!(form.function[inst].op, Op::Alloca(..))
        {
            work.extend(form.function.operands(inst).iter().map(|&operand| Node::Value(operand)));
        }
    }
    false
}
