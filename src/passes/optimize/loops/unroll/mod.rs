//! Loop unrolling: in full where the trip count has a constant bound, and else in part.
//!
//! ```text
//! for (i = 0; i < 3; i++) a[i] = i;    =>    a[0] = 0; a[1] = 1; a[2] = 2;
//! ```
//!
//! The loop is copied whole, exit tests and all, and each copy's back edges lead to the next copy.
//! `simplify` then folds the tests that have become constant. [`trips`] finds the trip count, and
//! [`cost`] has all the limits. Inner loops go first, one level in each round. Four passes share
//! this, each with its own [`Aim`].
//!
//! A loop with a convergent call may be unrolled: the work-items that ran an iteration together now
//! run its copy together. Only a [`remainder`] loop would part them, so such a loop gets none.
//! [`shaders`] have limits of their own.

pub mod arrays;
mod cost;
mod private_arrays;
mod refusal;
mod remainder;
mod shaders;
mod trips;

pub use self::refusal::{NOT_UNROLLED, remark, remark_for_speed};

use self::cost::{Aim, Candidate, Request, Unrolling};
use self::refusal::Refusal;
use self::remainder::RuntimeLoop;
use super::{ValueLoops, add_preheader, licm, run_on_loops};
use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::cfg::Structure;
use crate::passes::optimize::copier::{Copier, RegionCopy, UnmergeableUses};
use crate::passes::optimize::evaluate::PartialEvaluator;
use crate::passes::optimize::loop_hints::{self, LOOP_ID, LoopHints, set_loop_id};
use crate::passes::optimize::{PassState, cfg, is_kernel_code, simplify};

/// Each round unrolls one level of a nest.
const MAX_ROUNDS: usize = 6;

struct Plan {
    id: LoopId,
    unrolling: Unrolling,
}

/// What one round decides. The planned loops do not contain each other.
#[derive(Default)]
struct Decisions {
    plans: Vec<Plan>,
    refusals: Vec<(LoopId, Refusal)>,
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        // A remainder loop needs its bound to be computed before the loop.
        if asks_for_count(pass) {
            licm::move_invariants(pass);
        }
        unroll_in_rounds(pass, Aim::Balance);
    })
}

/// Only in kernels: a helper's loop may yet get a constant count, once that is inlined.
pub fn run_for_speed(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function) {
        return None;
    }
    run_on_loops(function, context, |pass| unroll_in_rounds(pass, Aim::Speed))
}

/// Only in kernels too. It must come before the loops are unrolled with a test in each copy.
pub fn run_on_clipped(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function) {
        return None;
    }
    run_on_loops(function, context, |pass| unroll_in_rounds(pass, Aim::WholeTiles))
}

fn asks_for_count(pass: &PassState) -> bool {
    let graph = pass.graph();
    let request = |id| Request::of(&LoopHints::of(&pass.editor, &graph, id));
    graph.loops().ids().any(|id| matches!(request(id), Request::Count(_)))
}

fn unroll_in_rounds(pass: &mut PassState, aim: Aim) {
    let mut growth = 0;
    for _ in 0..MAX_ROUNDS {
        let graph = pass.graph();
        let plans = decide_round(pass, &graph, aim, &mut growth).plans;
        if plans.is_empty() {
            return;
        }
        unroll(pass, &graph, &plans);
        pass.clean_up();
        simplify::simplify(pass);
    }
}

fn decide_round(pass: &PassState, graph: &FlowGraph, aim: Aim, growth: &mut usize) -> Decisions {
    match pass.structure() {
        Structure::Free => decide(pass, graph, aim, growth),
        Structure::Constructs(tree) => shaders::decide(pass, graph, &tree, growth),
        Structure::Lost => Decisions::default(),
    }
}

/// What a loop holds, with the loops inside it.
#[derive(Clone, Copy, Default)]
struct Contents {
    size: usize,
    has_unique_code: bool,
    has_convergent_call: bool,
    /// A loop that is unrolled in this round.
    has_planned_loop: bool,
}

impl Contents {
    fn add_block(&mut self, pass: &PassState, block: BlockId) {
        for inst in pass.code(block) {
            self.size += 1;
            if !pass.calls.can_copy(&pass.editor, inst) {
                self.has_convergent_call = true;
                self.has_unique_code |= !pass.calls.can_repeat(&pass.editor, inst);
            }
        }
    }

    fn add(&mut self, inner: Contents) {
        self.size += inner.size;
        self.has_unique_code |= inner.has_unique_code;
        self.has_convergent_call |= inner.has_convergent_call;
        self.has_planned_loop |= inner.has_planned_loop;
    }
}

/// Goes from inner loops to outer ones. `growth` counts the instructions that the plans copy.
fn decide(pass: &PassState, graph: &FlowGraph, aim: Aim, growth: &mut usize) -> Decisions {
    let (editor, loops) = (&pass.editor, graph.loops());
    let mut decisions = Decisions::default();
    if loops.is_empty() {
        return decisions;
    }
    let mut evaluator = PartialEvaluator::new(editor, pass.context);
    private_arrays::mark_promotable(pass, loops, &graph.cfg, &mut evaluator);
    let unmergeable = UnmergeableUses::find(pass);
    let homes = ValueLoops::new(editor, graph);
    let is_wanted = match aim {
        Aim::FreeArrays(arrays) => arrays::loops_that_index(pass, graph, arrays),
        Aim::Balance | Aim::Speed => loops.map(true),
        Aim::WholeTiles => {
            // A loop that stays would keep the array in memory.
            let mut is_wanted = arrays::loops_that_index_any(pass, graph);
            for id in loops.ids() {
                is_wanted[id] = !is_wanted[id];
            }
            is_wanted
        }
    };

    let mut all_contents = loops.map(Contents::default());
    for id in loops.ids().rev() {
        pass.context.poll();
        let mut contents = all_contents[id];
        for &block in loops.own_blocks(id) {
            contents.add_block(pass, block);
        }
        let decision = if contents.has_planned_loop || !is_wanted[id] {
            Err(Refusal::NotNow)
        } else if contents.has_unique_code {
            Err(Refusal::CannotCopy)
        } else if unmergeable.any_leaves(loops.blocks(id), |block| loops.contains(id, block)) {
            Err(Refusal::Target)
        } else {
            let request = Request::of(&LoopHints::of(editor, graph, id));
            let candidate = Candidate { pass, homes: &homes, id, contents, request, aim };
            candidate.decide(*growth, &mut evaluator)
        };
        match decision {
            Ok(unrolling) => {
                *growth += unrolling.copies() * contents.size;
                decisions.plans.push(Plan { id, unrolling });
                contents.has_planned_loop = true;
            }
            Err(refusal) => decisions.refusals.push((id, refusal)),
        }
        if let Some(parent) = loops.parent(id) {
            all_contents[parent].add(contents);
        }
    }
    decisions
}

/// All of a loop's blocks, in reverse postorder.
fn blocks_in_order(graph: &FlowGraph, id: LoopId) -> Vec<BlockId> {
    let mut blocks = graph.loops().blocks(id).to_vec();
    blocks.sort_by_key(|&block| graph.cfg.position(block));
    blocks
}

/// A planned loop, in the form in which it is copied.
struct PreparedLoop {
    unrolling: Unrolling,
    preheader: BlockId,
    /// The header is the first.
    blocks: Vec<BlockId>,
    latches: Vec<BlockId>,
    runtime: Option<RuntimeLoop>,
    /// The loop id of what is still a loop afterwards.
    hints: Md,
}

fn unroll(pass: &mut PassState, graph: &FlowGraph, plans: &[Plan]) {
    let structure = pass.structure();
    let editor = &mut pass.editor;
    // All preheaders come first: the latch of one loop may lead straight into another.
    let preheaders: Vec<BlockId> =
        plans.iter().map(|plan| add_preheader(editor, graph, plan.id)).collect();
    for (plan, &preheader) in plans.iter().zip(&preheaders) {
        structure.note_preheader(editor, graph.loops().header(plan.id), preheader);
    }
    let mut regions = editor.block_map(None);
    let mut prepared = Vec::new();
    for (plan, preheader) in plans.iter().zip(preheaders) {
        let mut each = PreparedLoop::new(editor, graph, plan, preheader);
        if let Some(tree) = structure.constructs() {
            let header = graph.loops().header(plan.id);
            each.blocks = shaders::replace_by_scope(editor, tree, &graph.cfg, header, preheader);
        }
        for &block in &each.blocks {
            regions[block] = Some(plan.id);
        }
        prepared.push(each);
    }
    editor.flush_blocks();
    let mut copier = Copier::new(editor, |block| regions[block]);
    for each in &prepared {
        each.unroll(editor, &mut copier);
    }
    editor.flush_blocks();
    copier.finish(pass);
}

impl PreparedLoop {
    fn new(
        editor: &mut Editor,
        graph: &FlowGraph,
        plan: &Plan,
        preheader: BlockId,
    ) -> PreparedLoop {
        let mut hints = vec![loop_hints::flag("unroll.disable")];
        if LoopHints::of(editor, graph, plan.id).must_progress() {
            hints.push(loop_hints::flag("mustprogress"));
        }
        let latches = graph.loops().latches(&graph.cfg, plan.id);
        for &latch in &latches {
            editor.detach(editor.terminator(latch), LOOP_ID);
        }
        let mut blocks = blocks_in_order(graph, plan.id);
        let mut runtime = None;
        if let Unrolling::WithRemainder { factor, induction } = plan.unrolling {
            let prepared = RuntimeLoop::prepare(editor, induction, factor, preheader);
            blocks.push(prepared.test_block);
            runtime = Some(prepared);
        }
        let hints = Md::loop_id(hints);
        PreparedLoop { unrolling: plan.unrolling, preheader, blocks, latches, runtime, hints }
    }

    fn unroll(&self, editor: &mut Editor, copier: &mut Copier) {
        if let Some(runtime) = &self.runtime {
            return runtime.unroll(editor, copier, &self.blocks, self.hints.clone());
        }
        let Chain { copies } = Chain::new(editor, copier, &self.blocks, self.unrolling.copies());
        let (last, earlier) = copies.split_last().expect("there is at least one copy");
        let Unrolling::Partial { passing_test, .. } = self.unrolling else {
            // The chain takes the loop's place, and its last copy is known not to go round again.
            let nowhere = editor.add_block();
            editor.append(nowhere, Inst::new(Op::Unreachable, Type::VOID), &[]);
            cfg::retarget(editor, &last.latches, self.blocks[0], nowhere);
            return copies[0].take_edges(editor, &[self.preheader]);
        };
        // The chain follows the original, and its last copy goes back to the header.
        copies[0].take_edges(editor, &self.latches);
        mark_unrolled(editor, &last.latches, &self.hints);
        if let Some(test) = passing_test {
            decide_test(editor, test.exiting, test.stays_if);
            for copy in earlier {
                decide_test(editor, copy.block_for(&self.blocks, test.exiting), test.stays_if);
            }
        }
    }
}

/// Copies of a loop, each of whose back edges lead to the next. Nothing leads to the first yet, and
/// the last leads back to the original.
struct Chain {
    copies: Vec<RegionCopy>,
}

impl Chain {
    fn new(editor: &mut Editor, copier: &mut Copier, blocks: &[BlockId], count: usize) -> Chain {
        let mut copies: Vec<RegionCopy> = Vec::with_capacity(count);
        for _ in 0..count {
            let copy = copier.copy(editor, blocks, None);
            if let Some(previous) = copies.last() {
                copy.take_edges(editor, &previous.latches);
            }
            copies.push(copy);
        }
        Chain { copies }
    }
}

/// Gives a block's conditional branch the outcome that it is known to have.
fn decide_test(editor: &mut Editor, block: BlockId, outcome: bool) {
    let branch = editor.terminator(block);
    let test = editor.as_cond_br(branch).expect("it ends in a test");
    let condition = editor.constant(Const::bool(outcome));
    editor.make_cond_br(branch, CondBr { condition, ..test });
}

fn mark_unrolled(editor: &mut Editor, latches: &[BlockId], hints: &Md) {
    for &latch in latches {
        set_loop_id(editor, latch, hints.clone());
    }
}
