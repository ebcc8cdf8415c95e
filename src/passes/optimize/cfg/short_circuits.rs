//! The pass `merge-branches`: makes one branch of two that the source wrote as one condition, or
//! that test the same one.
//!
//! ```text
//! if (a) if (b) x = *p;        =>    if (a & b) x = *p;
//! if (a) f(); if (a) g();      =>    if (a) { f(); g(); }
//! ```
//!
//! A GPU's back end predicates a short arm of one branch, and can then issue its loads with those
//! around it. It keeps the jumps of a nest. The second test comes to run for all, so it must be cheap,
//! and safe to speculate. The pass runs last, as the others learn more from each branch by itself.
//!
//! No convergent call moves or is copied, and each is reached by the same work-items as before. So an
//! arm that has one is not joined to the next, which may lie outside its loop.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;

/// How many instructions the second test may have, with those that were merged into it.
const MAX_SPECULATED: usize = 6;
/// Each merge goes through the phis of the blocks that the second test leads to.
const MAX_PHI_ENTRIES: usize = 64;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let may_merge = |block| {
        NestedTests::at(function, block).is_some() || RepeatedTest::at(function, block).is_some()
    };
    let capabilities = &context.target().capabilities;
    if !capabilities.has_free_control_flow() || !function.block_ids().any(may_merge) {
        return None;
    }
    PassState::run(function, context, |pass| {
        let graph = pass.graph();
        let mut edge_counts = pass.editor.block_map(0);
        for &block in &graph.cfg.order {
            edge_counts[block] = graph.cfg.predecessors(block).len();
        }
        // Inner tests go first. A block is only ever merged into one that comes before it.
        for &block in graph.cfg.order.iter().rev() {
            while let Some(tests) = NestedTests::at(&pass.editor, block)
                && edge_counts[tests.inner] == 1
                && !leads_to_wide_phi(&pass.editor, &edge_counts, tests.inner)
                && tests.can_merge(pass, &graph.cfg)
            {
                edge_counts[tests.shared] -= 1;
                tests.merge(&mut pass.editor);
            }
            if let Some(test) = RepeatedTest::at(&pass.editor, block)
                && edge_counts[test.arm] == 1
                && edge_counts[test.join] == 2
                && !leads_to_wide_phi(&pass.editor, &edge_counts, test.join)
                && test.can_merge(pass, &graph.cfg)
            {
                test.merge(&mut pass.editor);
            }
        }
        if pass.has_changed() {
            pass.editor.flush();
            super::tidy(pass);
        }
    })
}

/// The conditional branch that ends a block, if it has two targets.
fn two_way_branch(function: &Function, block: BlockId) -> Option<CondBr> {
    let branch = function.as_cond_br(*function[block].insts.last()?)?;
    (branch.if_true != branch.if_false).then_some(branch)
}

/// A latch keeps its branch, which holds the loop's hints.
fn leads_forwards(function: &Function, cfg: &Cfg, block: BlockId) -> bool {
    function.successors(block).all(|next| !cfg.is_back_edge(block, next))
}

fn leads_to_wide_phi(function: &Function, edge_counts: &BlockMap<usize>, block: BlockId) -> bool {
    let is_wide = |next| edge_counts[next] > MAX_PHI_ENTRIES && function.has_phis(next);
    function.successors(block).any(is_wide)
}

/// Two blocks whose branches share a target. The outer one's other target is the inner one.
struct NestedTests {
    outer: BlockId,
    inner: BlockId,
    shared: BlockId,
}

impl NestedTests {
    fn at(function: &Function, outer: BlockId) -> Option<NestedTests> {
        let CondBr { if_true, if_false, .. } = two_way_branch(function, outer)?;
        [(if_true, if_false), (if_false, if_true)].into_iter().find_map(|(inner, shared)| {
            let second = two_way_branch(function, inner)?;
            let is_shared = [second.if_true, second.if_false].contains(&shared);
            // Leaving the function costs no jump, and most kernels begin with such tests.
            let is_exit = || function.code(shared).all(|inst| function[inst].op == Op::Ret);
            (is_shared && !is_exit()).then_some(NestedTests { outer, inner, shared })
        })
    }

    fn can_merge(&self, pass: &PassState, cfg: &Cfg) -> bool {
        let editor = &pass.editor;
        let is_cheap = |inst: InstId| {
            use BinaryOp::*;
            let is_slow = matches!(editor[inst].op, Op::Binary(FDiv | FRem) | Op::Call(_));
            !is_slow && !editor[inst].op.is_phi() && pass.calls.is_speculatable(editor, inst)
        };
        let gets_one_value =
            |phi| editor.incoming_from(phi, self.outer) == editor.incoming_from(phi, self.inner);
        let mut test = editor.code(self.inner).filter(|&inst| !editor[inst].op.is_terminator());
        test.clone().nth(MAX_SPECULATED).is_none()
            && test.all(is_cheap)
            && leads_forwards(editor, cfg, self.outer)
            && leads_forwards(editor, cfg, self.inner)
            && editor.phis(self.shared).all(gets_one_value)
    }

    fn merge(self, editor: &mut Editor) {
        let NestedTests { outer, inner, shared } = self;
        let [first, second] =
            [outer, inner].map(|block| two_way_branch(editor, block).expect("it ends in a test"));
        let mut added = Vec::new();
        for inst in editor.take_insts(inner) {
            match editor[inst].op {
                Op::CondBr => editor.remove(inst),
                // The record would claim its value on both paths.
                Op::Debug(kind, _) if kind != DebugKind::Declare => {
                    added.extend(copy_as_unavailable(editor, inst));
                    editor.remove(inst);
                }
                _ => {
                    editor.detach_path_facts(inst);
                    added.push(inst);
                }
            }
        }

        // A select, as the second condition may be poison where it was not tested.
        let to_shared = editor.constant(Const::bool(second.if_true == shared));
        let operands = match first.if_true == inner {
            true => [first.condition, second.condition, to_shared],
            false => [first.condition, to_shared, second.condition],
        };
        let branch = editor.terminator(outer);
        let select = Inst::new(Op::Select, Type::I1).with_origin(editor[branch].origin);
        let select = editor.create(select, &operands);
        added.push(select);
        editor.place_before_terminator(outer, &added);
        editor.make_cond_br(branch, CondBr { condition: select.into(), ..second });
        editor.detach_all(branch);

        for phi in editor.phi_list(shared) {
            editor.take_incoming(phi, |source| source == inner);
        }
        let own_target = if second.if_true == shared { second.if_false } else { second.if_true };
        rename_edge(editor, own_target, inner, outer);
    }
}

/// A branch round one block, to a block that does nothing but test the same condition.
struct RepeatedTest {
    head: BlockId,
    arm: BlockId,
    join: BlockId,
    /// Where the second test sends those that ran the arm.
    after_arm: BlockId,
    /// Where it sends the others.
    after_head: BlockId,
}

impl RepeatedTest {
    fn at(function: &Function, head: BlockId) -> Option<RepeatedTest> {
        let first = two_way_branch(function, head)?;
        let targets = |branch: CondBr, outcome| match outcome {
            true => (branch.if_true, branch.if_false),
            false => (branch.if_false, branch.if_true),
        };
        [true, false].into_iter().find_map(|outcome| {
            let (arm, join) = targets(first, outcome);
            let second = two_way_branch(function, join)?;
            let (after_arm, after_head) = targets(second, outcome);
            let is_repeated = second.condition == first.condition
                && function.code(join).nth(1).is_none()
                && function.as_br(function.terminator(arm)) == Some(join);
            is_repeated.then_some(RepeatedTest { head, arm, join, after_arm, after_head })
        })
    }

    fn can_merge(&self, pass: &PassState, cfg: &Cfg) -> bool {
        let editor = &pass.editor;
        leads_forwards(editor, cfg, self.join)
            && !editor.code(self.arm).any(|inst| pass.calls.is_convergent(editor, inst))
    }

    fn merge(self, editor: &mut Editor) {
        let mut records = editor.take_insts(self.join);
        editor.remove(records.pop().expect("it ends in a test"));
        let mut copies = Vec::new();
        for &record in &records {
            copies.extend(copy_as_unavailable(editor, record));
        }
        editor.place_after_phis(self.after_head, &copies);
        editor.place_before_terminator(self.arm, &records);
        for (source, target) in [(self.arm, self.after_arm), (self.head, self.after_head)] {
            editor.redirect_edges(source, self.join, target);
            rename_edge(editor, target, self.join, source);
        }
    }
}

/// For a debug record of a variable's value, one that says that the value is unavailable. With no
/// record at all, a debugger would show the value before.
fn copy_as_unavailable(editor: &mut Editor, record: InstId) -> Option<InstId> {
    let inst = editor[record];
    if !matches!(inst.op, Op::Debug(DebugKind::Value, _)) {
        return None;
    }
    let mut operands = editor.operands(record).to_vec();
    for operand in &mut operands {
        let poison = Const::poison(editor.type_of(*operand));
        *operand = editor.constant(poison);
    }
    Some(editor.create(inst, &operands))
}

/// Tells the phis of `target` that its edge from `old` now comes from `new`.
fn rename_edge(editor: &mut Editor, target: BlockId, old: BlockId, new: BlockId) {
    for phi in editor.phi_list(target) {
        editor.map_blocks(phi, |source| if source == old { new } else { source });
    }
}
