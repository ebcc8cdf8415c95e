//! Loop unrolling: in full where the trip count is a constant, and in part for `#pragma unroll N`.
//!
//! ```text
//! for (i = 0; i < 3; i++) a[i] = i;    =>    a[0] = 0; a[1] = 1; a[2] = 2;
//! ```
//!
//! The loop is copied whole, exit tests and all, and each copy's back edges lead to the next copy.
//! `simplify` then folds the tests that have become constant. [`trips`] finds the trip count, and
//! [`cost`] has all the limits. Inner loops go first, one level in each round.
//!
//! There is no remainder loop, so a partly unrolled loop keeps a test in each copy. A loop with a
//! convergent call is never unrolled, as work-items could come to run different copies of it.

mod cost;
mod private_arrays;
mod refusal;
mod trips;

use self::cost::{Candidate, Request, Unrolling};
use self::refusal::Refusal;
use super::{add_preheader, run_on_loops};
use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::optimize::copier::{Copier, UnmergeableUses, can_copy};
use crate::passes::optimize::evaluate::PartialEvaluator;
use crate::passes::optimize::loop_hints::{self, LOOP_ID, LoopHints, set_loop_id};
use crate::passes::optimize::{PassState, cfg, simplify};
use crate::passes::{Context, Remark};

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
        let mut growth = 0;
        for _ in 0..MAX_ROUNDS {
            let graph = pass.graph();
            let Decisions { plans, refusals } = decide(pass, &graph, &mut growth);
            if plans.is_empty() {
                if context.wants(Remark::Unroll) {
                    for (id, refusal) in refusals {
                        refusal.remark(pass, &graph, id);
                    }
                }
                break;
            }
            unroll(pass, &graph, &plans);
            pass.clean_up();
            simplify::simplify(pass);
        }
    })
}

/// Goes from inner loops to outer ones. `growth` counts the instructions that the plans copy.
fn decide(pass: &PassState, graph: &FlowGraph, growth: &mut usize) -> Decisions {
    let (editor, loops) = (&pass.editor, graph.loops());
    let mut decisions = Decisions::default();
    if loops.is_empty() {
        return decisions;
    }
    let mut evaluator = PartialEvaluator::new(editor, pass.context);
    private_arrays::mark_promotable(pass, loops, &graph.cfg, &mut evaluator);
    let unmergeable = UnmergeableUses::find(pass);

    // Both tables take in a loop's inner loops before its own turn comes. A loop is blocked if it
    // holds code that cannot be copied, or a loop that is unrolled in this round.
    let mut sizes = loops.map(0);
    let mut is_blocked = loops.map(false);
    for id in loops.ids().rev() {
        pass.context.poll();
        for &block in loops.own_blocks(id) {
            sizes[id] += editor.code(block).count();
            is_blocked[id] = is_blocked[id] || !can_copy(pass, block);
        }
        let decision = if is_blocked[id] {
            Err(Refusal::CannotCopy)
        } else if unmergeable.any_leaves(loops.blocks(id), |block| loops.contains(id, block)) {
            Err(Refusal::Target)
        } else {
            let request = Request::of(&LoopHints::of(editor, graph, id));
            let candidate = Candidate { function: editor, graph, id, size: sizes[id], request };
            candidate.decide(*growth, &mut evaluator)
        };
        match decision {
            Ok(unrolling) => {
                *growth += unrolling.copies() * sizes[id];
                decisions.plans.push(Plan { id, unrolling });
                is_blocked[id] = true;
            }
            Err(refusal) => decisions.refusals.push((id, refusal)),
        }
        if let Some(parent) = loops.parent(id) {
            sizes[parent] += sizes[id];
            is_blocked[parent] |= is_blocked[id];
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

fn unroll(pass: &mut PassState, graph: &FlowGraph, plans: &[Plan]) {
    let editor = &mut pass.editor;
    let mut preheaders = Vec::new();
    let mut regions = editor.block_map(None);
    for plan in plans {
        preheaders.push(add_preheader(editor, graph, plan.id));
        for &block in graph.loops().blocks(plan.id) {
            regions[block] = Some(plan.id);
        }
    }
    let mut copier = Copier::new(editor, |block| regions[block]);
    for (plan, preheader) in plans.iter().zip(preheaders) {
        unroll_loop(editor, &mut copier, graph, plan, preheader);
    }
    copier.finish(pass);
}

fn unroll_loop(
    editor: &mut Editor,
    copier: &mut Copier,
    graph: &FlowGraph,
    plan: &Plan,
    preheader: BlockId,
) {
    let blocks = blocks_in_order(graph, plan.id);
    let latches = graph.loops().latches(&graph.cfg, plan.id);
    let must_progress = LoopHints::of(editor, graph, plan.id).must_progress();
    for &latch in &latches {
        editor.detach(editor.terminator(latch), LOOP_ID);
    }

    // Chain the copies. The original stays as it is until the last one is made.
    let first = copier.copy(editor, &blocks, None);
    let mut last_latches = first.latches.clone();
    for _ in 1..plan.unrolling.copies() {
        let copy = copier.copy(editor, &blocks, None);
        copy.take_edges(editor, &last_latches);
        last_latches = copy.latches;
    }

    match plan.unrolling {
        // The chain takes the loop's place, and its last copy is known not to go round again.
        Unrolling::Full { .. } => {
            let nowhere = editor.add_block();
            editor.append(nowhere, Inst::new(Op::Unreachable, Type::VOID), &[]);
            cfg::retarget(editor, &last_latches, graph.loops().header(plan.id), nowhere);
            first.take_edges(editor, &[preheader]);
        }
        // The chain follows the original, and its last copy goes back to the header.
        Unrolling::Partial { .. } => {
            first.take_edges(editor, &latches);
            let mut hints = vec![loop_hints::flag("unroll.disable")];
            if must_progress {
                hints.push(loop_hints::flag("mustprogress"));
            }
            for latch in last_latches {
                set_loop_id(editor, latch, Md::loop_id(hints.clone()));
            }
        }
    }
}
