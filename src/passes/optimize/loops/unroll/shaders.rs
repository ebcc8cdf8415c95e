//! Unrolls a shader's loops, in full or not at all.
//!
//! ```text
//! loop { if (i >= 2) break; body; continue: i++; }    =>    scope { body; body; }
//! ```
//!
//! All of the loop's construct is copied, also the blocks that only break or return, and a scope takes
//! the breaks. A driver unrolls for its own GPU, so only these are worth their words:
//!
//! | The loop has a constant trip count, and | Is unrolled if it costs at most |
//! |--|--|
//! | Has `Unroll`, and indexes an array that could then live in registers | [`MAX_REQUESTED_COST_FREEING_ARRAY`] |
//! | Has `Unroll`, but not under `-Os` | [`MAX_REQUESTED_COST`] |
//! | Indexes such an array, but not under `-Os` | [`MAX_COST_FREEING_ARRAY`] |
//! | Has no `DontUnroll` | As much as the loop did |
//!
//! A loop that stays keeps its hint for the driver.
//! The invocations that ran an iteration together run its copy together, so a loop may sample
//! textures and hold barriers.

use super::cost::{Request, Unrolling};
use super::refusal::Refusal;
use super::trips::{self, TripLimits};
use super::{Decisions, Plan, private_arrays};
use crate::analysis::{Cfg, ConstructTree, FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::cfg::markers::Continues;
use crate::passes::optimize::copier::UnmergeableUses;
use crate::passes::optimize::cost::block_cost;
use crate::passes::optimize::evaluate::PartialEvaluator;
use crate::passes::optimize::loop_hints::LoopHints;

/// HLSL's arrays of textures are legal only once they are free.
const MAX_REQUESTED_COST_FREEING_ARRAY: usize = 1_024;
const MAX_REQUESTED_COST: usize = 256;
const MAX_COST_FREEING_ARRAY: usize = 160;
/// What a loop's blocks, marker and counter take in words, beside the cost of its code.
const LOOP_COST: usize = 4;
/// How many instructions unrolling may copy in one function.
const MAX_GROWTH: usize = 1 << 17;

/// Goes from inner loops to outer ones. `growth` counts the instructions that the plans copy.
pub(super) fn decide(
    pass: &PassState,
    graph: &FlowGraph,
    tree: &ConstructTree,
    growth: &mut usize,
) -> Decisions {
    let loops = graph.loops();
    let mut decisions = Decisions::default();
    if loops.is_empty() {
        return decisions;
    }
    let mut judge = LoopJudge {
        pass,
        graph,
        tree,
        evaluator: PartialEvaluator::new(&pass.editor, pass.context),
        planned: pass.editor.block_set(),
        growth,
    };
    private_arrays::mark_promotable(pass, loops, &graph.cfg, &mut judge.evaluator);
    let unmergeable = std::cell::LazyCell::new(|| UnmergeableUses::find(pass));
    // A loop in a block that breaks is no inner loop of the forest, but comes later in this order.
    let mut ids: Vec<LoopId> = loops.ids().collect();
    ids.sort_by_key(|&id| std::cmp::Reverse(graph.cfg.position(loops.header(id))));
    for id in ids {
        pass.context.poll();
        match judge.trips_to_copy(id, || &unmergeable) {
            Ok(trips) => decisions.plans.push(Plan { id, unrolling: Unrolling::Full { trips } }),
            Err(refusal) => decisions.refusals.push((id, refusal)),
        }
    }
    decisions
}

struct LoopJudge<'j, 'a> {
    pass: &'j PassState<'a>,
    graph: &'j FlowGraph,
    tree: &'j ConstructTree,
    evaluator: PartialEvaluator<'j>,
    /// The headers of the loops that this round unrolls.
    planned: BlockSet,
    growth: &'j mut usize,
}

impl LoopJudge<'_, '_> {
    fn trips_to_copy<'u>(
        &mut self,
        id: LoopId,
        unmergeable: impl FnOnce() -> &'u UnmergeableUses,
    ) -> Result<usize, Refusal> {
        let LoopJudge { pass, graph, tree, .. } = *self;
        let (editor, loops) = (&pass.editor, graph.loops());
        let header = loops.header(id);
        let request = Request::of(&LoopHints::of(editor, graph, id));
        if request == Request::Never {
            return Err(Refusal::Disabled);
        }
        let construct = tree.loop_headed_by(header).expect("a back edge leads to a loop's header");
        if tree.is_in_continue(header)
            || Continues::of(editor, tree, &graph.cfg, construct).is_none()
        {
            return Err(Refusal::Structure);
        }
        let blocks = construct_blocks(editor, header);
        if blocks.iter().any(|&block| self.planned.contains(block)) {
            return Err(Refusal::NotNow);
        }

        let cost_of = |blocks: &[BlockId]| blocks.iter().map(|&it| block_cost(editor, it)).sum();
        let rolled_cost: usize = cost_of(&blocks);
        let size: usize = blocks.iter().map(|&block| editor.code(block).count()).sum();
        let limit =
            |frees_array| self.cost_limit(request, frees_array).max(rolled_cost + LOOP_COST);
        let (usual_limit, highest_limit) = (limit(false), limit(true));
        let iterations = MAX_GROWTH.saturating_sub(*self.growth) / size;
        let limits = TripLimits { iterations, cost: highest_limit, most_trips: None };
        let run = trips::evaluate(editor, graph, id, limits, &mut self.evaluator)?;
        // The evaluation does not follow the ways out.
        let cost = run.cost + (run.trips - 1) * (rolled_cost - cost_of(loops.blocks(id)));
        let limit = if run.frees_array { highest_limit } else { usual_limit };
        if cost > limit {
            return Err(Refusal::Costly { cost, limit });
        }

        let mut is_inside = editor.block_set();
        is_inside.extend(blocks.iter().copied());
        if unmergeable().any_leaves(&blocks, |block| is_inside.contains(block)) {
            return Err(Refusal::Target);
        }
        self.planned.insert(header);
        *self.growth += run.trips * size;
        Ok(run.trips)
    }

    fn cost_limit(&self, request: Request, frees_array: bool) -> usize {
        let wants_small_code = self.pass.context.target().wants_small_code;
        match (request.asks_to_unroll(), frees_array) {
            (true, true) => MAX_REQUESTED_COST_FREEING_ARRAY,
            _ if wants_small_code => 0,
            (true, false) => MAX_REQUESTED_COST,
            (false, true) => MAX_COST_FREEING_ARRAY,
            (false, false) => 0,
        }
    }
}

/// The blocks of the loop construct at `header`, which is the first. Every way out is to its merge block.
fn construct_blocks(function: &Function, header: BlockId) -> Vec<BlockId> {
    let mut is_seen = function.block_set();
    is_seen.insert(header);
    is_seen.extend(function.loop_of(header).and_then(|marker| marker.merge));
    let mut blocks = vec![header];
    let mut visited = 0;
    while let Some(&block) = blocks.get(visited) {
        visited += 1;
        for next in function.successors(block) {
            if is_seen.insert(next) {
                blocks.push(next);
            }
        }
    }
    blocks
}

/// Replaces a loop's construct by a scope that starts at its preheader. Returns the blocks to copy.
pub(super) fn replace_by_scope(
    editor: &mut Editor,
    tree: &ConstructTree,
    cfg: &Cfg,
    header: BlockId,
    preheader: BlockId,
) -> Vec<BlockId> {
    let continues = tree.loop_headed_by(header).and_then(|id| Continues::of(editor, tree, cfg, id));
    continues.expect("the loop was judged").dissolve(editor, header);
    let blocks = construct_blocks(editor, header);
    let marker = editor.loop_of(header).expect("it heads a loop");
    let (marker, merge) = (marker.marker, marker.merge);
    editor.remove(marker);
    editor.add_scope(preheader, merge);
    blocks
}
