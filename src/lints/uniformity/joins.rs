//! How control flow makes values differ.
//!
//! - *Sync dependence.* After `if (id < 4) x = 1; else x = 2;` both entries of the phi for `x` are
//!   uniform, but `x` is not. So a phi depends on the branches that choose between its entries.
//! - *Temporal divergence.* In `for (i = 0; i < id; i++)`, the work-items that are still in the
//!   loop agree on `i`, but each takes its own `i` out. So a use after a loop of a value that
//!   changes in it depends on the branches that end the loop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Question, Uniformity};
use crate::analysis::LoopId;
use crate::ir::*;
use crate::lints::model::{FunctionModel, PhiEntry, SsaValue};
use crate::lints::symbolic::conditions;

impl Uniformity<'_> {
    pub(super) fn ask_branch(&mut self, block: BlockId) {
        if self.model.flow.forks(block) {
            self.ask(Question::Branch(block));
        }
    }

    pub(super) fn visit_branch(&mut self, block: BlockId) {
        let model = self.model;
        let terminator = model.function.terminator(block);
        if let Some(tested) = model.function.tested_value(terminator) {
            let find = || conditions::guards_of_block(model, block);
            let guards = self.guards_of_blocks.entry(block).or_insert_with(find).clone();
            self.ask_under(guards, |it| it.ask_operands(&[tested], None, terminator));
        }
    }

    /// Asks for the branches at the end of these blocks, and for all that decide whether they run.
    pub(super) fn ask_controlling_branches(
        &mut self,
        blocks: &[BlockId],
        is_within: impl Fn(BlockId) -> bool,
    ) {
        let FunctionModel { flow, budget, .. } = self.model;
        let limit = budget.search_limit();
        let mut blocks: Vec<BlockId> = blocks.iter().copied().take(limit).collect();
        flow.add_controlling_branches(&mut blocks, is_within, limit, budget);
        for block in blocks {
            self.ask_branch(block);
        }
    }

    /// `min`, `max` and `clamp` choose by the difference of their operands, which is asked for
    /// anyway.
    pub(super) fn visit_choice(&mut self, value: SsaValue, lane: Option<u32>) {
        let model = self.model;
        if let Some(mut phi) = model.as_phi(value) {
            phi.incoming.retain(|entry| entry.value != SsaValue::Undefined);
            for block in
                sync_dependences(model, phi.block, &phi.incoming, |a, b| model.are_equal(a, b))
            {
                self.ask_branch(block);
            }
        } else if let Some(inst) = value.as_inst()
            && let Some(select) = model.function.as_select(inst)
            && !model.are_equal(select.if_true, select.if_false)
        {
            self.ask_operands(&[select.condition], lane, inst);
        }
    }

    /// Asks when each loop ends that `value` changes in and `user` comes after.
    pub(super) fn ask_exits_of_loops_left(&mut self, value: SsaValue, user: BlockId) {
        let model = self.model;
        let Some(home) = model.defining_block(value) else { return };
        for id in model.flow.loops_left(home, user) {
            model.budget.spend(1);
            let find = || changes_in_loop(model, value, id);
            if *self.changes_in_loop.entry((value, id)).or_insert_with(find) {
                self.ask(Question::LoopExit(id));
            }
        }
    }

    pub(super) fn visit_loop_exit(&mut self, id: LoopId) {
        let flow = &self.model.flow;
        let exiting = &flow.loop_ends(id).exiting;
        self.ask_controlling_branches(exiting, |block| flow.loops().contains(id, block));
    }
}

/// The blocks whose branches choose between different entries of a phi in `join`.
pub(super) fn sync_dependences<T: Copy>(
    model: &FunctionModel,
    join: BlockId,
    incoming: &[PhiEntry<T>],
    are_equal: impl Fn(T, T) -> bool,
) -> Vec<BlockId> {
    let flow = &model.flow;
    // The ways into a loop and the ways round it are not alternatives to each other.
    let (round, entering): (Vec<_>, Vec<_>) =
        incoming.iter().partition(|entry| flow.dominators.dominates(join, entry.from));
    // Those that stay in a loop when others leave it come to the join too, later.
    let above = flow.dominators.parent(join);
    let top = match flow.loops_left(above, join).last() {
        Some(outermost) => flow.dominators.parent(flow.loops().header(outermost)),
        None => above,
    };
    let mut branches = Paths { model, top, join }.choosing_branches(&entering, &are_equal);
    branches.extend(Paths { model, top: join, join }.choosing_branches(&round, &are_equal));
    branches
}

/// The paths from the end of `top` to `join`.
struct Paths<'a> {
    model: &'a FunctionModel<'a>,
    top: BlockId,
    join: BlockId,
}

/// Which entries of a phi a block can lead to.
#[derive(Clone, Copy)]
enum LeadsTo<T> {
    One(T),
    Several,
}

impl Paths<'_> {
    fn choosing_branches<T: Copy>(
        &self,
        entries: &[PhiEntry<T>],
        are_equal: &impl Fn(T, T) -> bool,
    ) -> Vec<BlockId> {
        let FunctionModel { flow, budget, .. } = self.model;
        if entries.iter().all(|entry| are_equal(entry.value, entries[0].value)) {
            return Vec::new();
        }
        let Some(leads_to) = self.label_blocks(entries, are_equal) else { return Vec::new() };
        let mut blocks: Vec<BlockId> = entries.iter().map(|entry| entry.from).collect();
        let is_on_a_path = |block| leads_to.contains_key(&block);
        flow.add_controlling_branches(&mut blocks, is_on_a_path, budget.search_limit(), budget);

        // Work-items that take an edge that avoids the join are not there to disagree.
        let arrives = |&&to: &&BlockId| to == self.join || to != self.top && is_on_a_path(to);
        blocks.retain(|&block| {
            matches!(leads_to[&block], LeadsTo::Several)
                && flow.successors(block).iter().filter(arrives).nth(1).is_some()
        });
        blocks
    }

    /// Walks back from the entries over all blocks on the paths. `None` if they are too many.
    fn label_blocks<T: Copy>(
        &self,
        entries: &[PhiEntry<T>],
        are_equal: &impl Fn(T, T) -> bool,
    ) -> Option<FxHashMap<BlockId, LeadsTo<T>>> {
        let FunctionModel { flow, budget, .. } = self.model;
        let limit = budget.search_limit();
        let mut labels = FxHashMap::<BlockId, LeadsTo<T>>::default();
        let mut work: Vec<_> = entries.iter().map(|it| (it.from, LeadsTo::One(it.value))).collect();
        while let Some((block, arriving)) = work.pop() {
            let label = match (labels.get(&block), arriving) {
                (None, _) => arriving,
                (Some(LeadsTo::Several), _) => continue,
                (Some(&LeadsTo::One(old)), LeadsTo::One(new)) if are_equal(old, new) => continue,
                _ => LeadsTo::Several,
            };
            labels.insert(block, label);
            if labels.len() > limit {
                return None;
            }
            if block != self.top && block != self.join {
                let predecessors = flow.cfg.predecessors(block);
                budget.spend(predecessors.len());
                work.extend(predecessors.iter().map(|&from| (from, label)));
            }
        }
        Some(labels)
    }
}

/// Whether a value comes from a phi of the loop, and so may differ from one iteration to the next.
fn changes_in_loop(model: &FunctionModel, value: SsaValue, id: LoopId) -> bool {
    let loops = model.flow.loops();
    let limit = model.budget.search_limit();
    let mut seen = FxHashSet::default();
    let mut work = vec![value];
    while let Some(value) = work.pop()
        && seen.len() < limit
    {
        let value = model.resolve(value);
        let is_inside = model.defining_block(value).is_some_and(|block| loops.contains(id, block));
        if !is_inside || !seen.insert(value) {
            continue;
        }
        match value.as_inst() {
            Some(inst) if model.function[inst].op.is_alloca() => {}
            Some(inst) if !model.function[inst].op.is_phi() => {
                let operands = model.function.operands(inst);
                model.budget.spend(operands.len());
                work.extend(operands.iter().map(|&operand| SsaValue::Ir(operand)));
            }
            _ => return true,
        }
    }
    false
}
