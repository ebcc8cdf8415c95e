//! Loop deletion: removes loops that end, have no effect, and compute nothing that is used later.
//!
//! ```text
//! for (i = 0; i < n; i++) {}    =>    (nothing)
//! ```
//!
//! Such loops are what is left once `licm`, `dse` or `loop-idiom` have moved the work out. An endless
//! loop is an effect, so a loop must be promised to end, or count up to a bound. It must have one
//! exit. A loop whose counter is used afterwards stays, as no final value is worked out. So does one
//! with a convergent call, even if that has no other effect. In a shader, the exit must be to the
//! loop's merge block.

use super::counter::{BoundTest, increment};
use super::{ValueLoops, run_on_loops};
use crate::analysis::{Edge, FlowGraph, LoopId, LoopMap};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;
use crate::passes::optimize::cfg::Landings;
use crate::passes::optimize::loop_hints::LoopHints;

/// Each round removes one level of a nest.
const MAX_ROUNDS: usize = 4;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        for _ in 0..MAX_ROUNDS {
            if !pass.step(delete_innermost) {
                break;
            }
            pass.clean_up();
        }
    })
}

/// Makes the header of each dead loop leave at once. The rest of the loop is then unreachable.
fn delete_innermost(pass: &mut PassState) {
    let graph = pass.graph();
    let dead = find_dead_loops(pass, &graph);
    let editor = &mut pass.editor;
    let mut landings = Landings::default();
    for (id, exit) in dead {
        let landing = landings.on(editor, exit);
        let header = graph.loops().header(id);
        if let Some(marker) = editor.loop_of(header).map(|it| it.marker) {
            editor.set_continue_target(marker, None);
        }
        let branch = editor.terminator(header);
        if let Some(selection) = editor.selection_of(header) {
            editor.remove(selection.marker);
        }
        editor.make_branch(branch, landing);
        editor.detach_all(branch);
    }
    landings.update_phis(editor);
    editor.flush_blocks();
}

/// Each comes with its only exit.
fn find_dead_loops(pass: &PassState, graph: &FlowGraph) -> Vec<(LoopId, Edge)> {
    let (editor, loops) = (&pass.editor, graph.loops());
    let is_idle = |&id: &LoopId| loops.is_innermost(id) && has_no_effect(pass, loops.blocks(id));
    let idle: Vec<LoopId> = loops.ids().filter(is_idle).collect();
    if idle.is_empty() {
        return Vec::new();
    }
    let homes = ValueLoops::new(editor, graph);
    let has_results = find_results(editor, &homes);
    let mut dead = Vec::new();
    for id in idle {
        if !has_results[id]
            && let [exit] = loops.exits(editor, id)[..]
            && editor.loop_of(loops.header(id)).is_none_or(|it| it.merge == Some(exit.to))
            && must_end(editor, &homes, id, exit.from)
        {
            dead.push((id, exit));
        }
    }
    dead
}

fn has_no_effect(pass: &PassState, blocks: &[BlockId]) -> bool {
    blocks.iter().flat_map(|&block| pass.code(block)).all(|inst| {
        let effects = pass.calls.effects_of(&pass.editor, inst);
        effects.is_removable() && !effects.is_convergent()
    })
}

/// For each loop, whether code outside it uses a value of its own blocks.
fn find_results(function: &Function, homes: &ValueLoops) -> LoopMap<bool> {
    let loops = homes.graph.loops();
    let mut has_results = loops.map(false);
    for &block in &homes.graph.cfg.order {
        for operand in function.code(block).flat_map(|user| function.operands(user)) {
            if let Some(home) = operand.as_inst().and_then(|used| homes.innermost[used]) {
                has_results[home] |= !loops.contains(home, block);
            }
        }
    }
    has_results
}

/// Whether a loop without effects, that only `exiting` can leave, is sure to end.
fn must_end(function: &Function, homes: &ValueLoops, id: LoopId, exiting: BlockId) -> bool {
    let is_promised = || {
        function.signature.attributes.has("mustprogress")
            || LoopHints::of(function, homes.graph, id).must_progress()
    };
    !has_inner_cycle(function, homes.graph, id)
        && (is_promised() || counts_to_bound(function, homes, id, exiting))
}

/// An innermost loop may still hold a cycle with several entries.
fn has_inner_cycle(function: &Function, graph: &FlowGraph, id: LoopId) -> bool {
    let loops = graph.loops();
    loops.blocks(id).iter().any(|&block| {
        function.successors(block).any(|next| {
            next != loops.header(id)
                && loops.contains(id, next)
                && graph.cfg.is_back_edge(block, next)
        })
    })
}

/// Whether each iteration tests a counter against a fixed bound. The counter then takes every value
/// in turn, and one of them fails the test.
fn counts_to_bound(function: &Function, homes: &ValueLoops, id: LoopId, exiting: BlockId) -> bool {
    let (graph, loops) = (homes.graph, homes.graph.loops());
    let [latch] = loops.latches(&graph.cfg, id)[..] else { return false };
    let Some(test) = BoundTest::of(function, loops, id, exiting) else { return false };
    let is_tested_counter = |phi: InstId| {
        increment(function, phi, latch)
            .is_some_and(|next| [phi.into(), next].contains(&test.tested))
    };
    graph.dominators().dominates(exiting, latch)
        && homes.is_invariant(test.bound, id)
        && function.phis(loops.header(id)).any(is_tested_counter)
}
