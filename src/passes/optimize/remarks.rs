//! Words and places that remarks share.

use crate::analysis::{FlowGraph, LoopId};
use crate::builtins::source_name;
use crate::ir::{Function, InstId};

/// The note for a remark on code that was inlined, which may fare differently in each caller.
pub fn in_caller(function: &Function, inst: InstId) -> Option<String> {
    let own = source_name(function.origin_function(function[inst].origin));
    let caller = source_name(function.name);
    (own != caller).then(|| format!("where `{own}` is inlined into `{caller}`"))
}

/// The branch that has the line of a loop's test: the header's, or in a `do` loop the latch's.
pub fn loop_test(function: &Function, graph: &FlowGraph, id: LoopId) -> InstId {
    let loops = graph.loops();
    let mut latches = loops.latches(&graph.cfg, id).into_iter();
    let exiting = latches.find(|&latch| loops.is_exiting(function, id, latch));
    function.terminator(exiting.unwrap_or(loops.header(id)))
}
