//! A second look at the calls in a kernel's loops that are given private variables.
//!
//! ```text
//! for (...) { hmac(state); }    =>    for (...) { transform(state); }    =>    no call, and no array
//! ```
//!
//! The first inlining may have brought such a call in with a small wrapper, which knew neither of the
//! loop nor of whose variables they are. Here it may [cost](super::cost) far more, if promotion can then
//! remove all its accesses of them. The same work-items run the copy as ran the call.

use super::inline_planned;
use super::plan::{Planner, Purpose, alloca_behind, inlinable_calls};
use crate::analysis::{Addresses, may_have_cycle};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, has_allocas, is_kernel_code};

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let may_have_hot_call = is_kernel_code(function)
        && has_allocas(function)
        && may_have_cycle(function)
        && inlinable_calls(function, context).next().is_some();
    if !may_have_hot_call {
        return None;
    }
    PassState::run(function, context, |pass| {
        let (graph, blocks) = (pass.graph(), pass.editor.parent_blocks());
        let mut addresses = Addresses::default();
        let mut calls = Vec::new();
        for (call, _) in inlinable_calls(&pass.editor, context) {
            let mut arguments = pass.editor.arguments(call).iter();
            if graph.loops().around(blocks[call]).is_some()
                && arguments
                    .any(|&argument| alloca_behind(pass, &mut addresses, argument).is_some())
            {
                calls.push(call);
            }
        }
        let mut planner = Planner::new(function, pass, Purpose::HotCalls);
        let plans = planner.plan_calls(pass, &calls);
        inline_planned(pass, &mut planner, &plans);
    })
}
