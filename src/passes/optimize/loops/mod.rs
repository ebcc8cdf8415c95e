//! Loop passes.
//!
//! They work on natural loops, and leave a cycle with several entries alone. None needs its input
//! in a special form: a pass that wants a *preheader*, a block that is the only way into a loop,
//! adds one when it has decided to change that loop. Each decides about all loops first, from one
//! [`FlowGraph`], and only then edits.

mod counter;
pub mod delete;
mod elements;
pub mod idiom;
mod induction;
pub mod licm;
pub mod prefetch;
mod promote;
pub mod rotate;
mod survey;
pub mod unroll;

use super::{PassState, cfg};
use crate::analysis::{FlowGraph, LoopId, may_have_cycle};
use crate::ir::*;
use crate::passes::Context;

/// Like [`PassState::run`], but quick for a function without loops.
fn run_on_loops(
    function: &Function,
    context: &dyn Context,
    steps: impl FnOnce(&mut PassState),
) -> Option<Function> {
    if may_have_cycle(function) { PassState::run(function, context, steps) } else { None }
}

/// Gives a loop a preheader, which `graph` does not learn of. Call it once for each loop at most.
fn add_preheader(editor: &mut Editor, graph: &FlowGraph, id: LoopId) -> BlockId {
    let loops = graph.loops();
    cfg::split_predecessors(editor, &loops.entries(&graph.cfg, id), loops.header(id))
}

/// Which loop computes each value.
struct ValueLoops<'g> {
    graph: &'g FlowGraph,
    /// An instruction that was added since is in no loop.
    innermost: InstMap<Option<LoopId>>,
}

impl<'g> ValueLoops<'g> {
    fn new(function: &Function, graph: &'g FlowGraph) -> ValueLoops<'g> {
        let loops = graph.loops();
        let mut innermost = function.inst_map(None);
        for id in loops.ids() {
            for &block in loops.own_blocks(id) {
                for &inst in &function[block].insts {
                    innermost[inst] = Some(id);
                }
            }
        }
        ValueLoops { graph, innermost }
    }

    /// Whether a value is computed outside a loop, and so is the same in each iteration.
    #[inline]
    fn is_invariant(&self, value: Value, id: LoopId) -> bool {
        let home = value.as_inst().and_then(|inst| self.innermost[inst]);
        home.is_none_or(|home| !self.graph.loops().encloses(id, home))
    }
}
