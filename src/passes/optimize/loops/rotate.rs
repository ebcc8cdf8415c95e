//! Loop rotation: moves a loop's test from its top to its bottom, behind a copy that guards the loop.
//!
//! ```text
//! while (test) { body }    =>    if (test) do { body } while (test);
//! ```
//!
//! An iteration then takes one branch, and the body is sure to run once the loop is entered, so that
//! `licm` can hoist its loads. The header is copied into the preheader, and the old header becomes
//! the latch. So the header must be small and hold no convergent call; the body is not copied, and
//! may hold barriers. A loop with several latches, or whose latch can already leave it, stays. So
//! does any for a target with structured control flow, where the guard and the loop would share an exit.

use super::{add_preheader, run_on_loops};
use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;
use crate::passes::optimize::copier::{Copier, UnmergeableUses, can_copy};
use crate::passes::optimize::cost::block_cost;
use crate::passes::optimize::loop_hints::{LOOP_ID, loop_id, set_loop_id};

const MAX_HEADER_COST: usize = 16;

struct Rotation {
    id: LoopId,
    header: BlockId,
    latch: BlockId,
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !context.target().capabilities.has_free_control_flow() {
        return None;
    }
    run_on_loops(function, context, |pass| {
        let graph = pass.graph();
        let unmergeable = UnmergeableUses::find(pass);
        let mut rotations: Vec<Rotation> =
            graph.loops().ids().filter_map(|id| plan(pass, &graph, id)).collect();
        rotations.retain(|rotation| !unmergeable.any_leaves_block(rotation.header));
        if !rotations.is_empty() {
            rotate(pass, &graph, &rotations);
            pass.clean_up();
        }
    })
}

fn plan(pass: &PassState, graph: &FlowGraph, id: LoopId) -> Option<Rotation> {
    let (editor, loops) = (&pass.editor, graph.loops());
    let header = loops.header(id);
    let [latch] = loops.latches(&graph.cfg, id)[..] else { return None };
    let tests_at_top = editor.as_cond_br(editor.terminator(header)).is_some()
        && loops.is_exiting(editor, id, header)
        && !loops.is_exiting(editor, id, latch);
    // The copy of an edge that closes an outer loop would give that loop a second latch.
    let closes_loop = |next| graph.dominators().dominates(next, header);
    let should_rotate = tests_at_top
        && loops.around(latch) == Some(id)
        && !editor.successors(header).any(closes_loop)
        && block_cost(editor, header) <= MAX_HEADER_COST
        && can_copy(pass, header);
    should_rotate.then_some(Rotation { id, header, latch })
}

fn rotate(pass: &mut PassState, graph: &FlowGraph, rotations: &[Rotation]) {
    let editor = &mut pass.editor;
    let mut preheaders = Vec::new();
    let mut headers = editor.block_set();
    for rotation in rotations {
        preheaders.push(add_preheader(editor, graph, rotation.id));
        headers.insert(rotation.header);
    }
    let mut copier = Copier::new(editor, |block| headers.contains(block).then_some(block));
    for (&Rotation { header, latch, .. }, preheader) in rotations.iter().zip(preheaders) {
        copier.copy(editor, &[header], None).take_edges(editor, &[preheader]);
        // The old header now ends the iteration.
        if let Some(id) = loop_id(editor, latch).cloned() {
            editor.detach(editor.terminator(latch), LOOP_ID);
            set_loop_id(editor, header, id);
        }
    }
    copier.finish(pass);
}
