//! A second look at the calls in a kernel's loops that are given private variables.
//!
//! ```text
//! for (...) { hmac(state); }    =>    for (...) { transform(state); }    =>    no call, and no array
//! ```
//!
//! The first inlining may have brought such a call in with a small wrapper, which knew neither of the
//! loop nor of whose variables they are. Here it may [cost](super::cost) far more, if nothing else
//! keeps those variables in memory. The same work-items run the copy as ran the call.

use super::inline_chosen;
use super::plan::{Purpose, inlinable_calls};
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
    inline_chosen(function, context, Purpose::HotCalls, choose_calls)
}

/// In the order of the blocks.
fn choose_calls(pass: &PassState) -> Vec<InstId> {
    let (editor, graph) = (&pass.editor, pass.graph());
    let mut addresses = Addresses::default();
    let mut variable_behind = |value| addresses.alloca_behind(editor, pass.layout, value);
    let mut candidates = Vec::new();
    let mut kept = editor.inst_set();
    for block in editor.live_blocks() {
        let is_in_loop = graph.loops().around(block).is_some();
        for inst in editor.code(block) {
            let Some(callee) = editor.callee(inst).filter(|it| !it.is_llvm_reserved()) else {
                continue;
            };
            let variables = editor.arguments(inst).iter().filter_map(|&it| variable_behind(it));
            let variables: Vec<InstId> = variables.collect();
            if !variables.is_empty() && is_in_loop && is_inlinable_leaf(pass, inst, callee) {
                candidates.push((inst, variables));
            } else {
                kept.extend(variables);
            }
        }
    }
    candidates.retain(|(_, variables)| !variables.iter().any(|&variable| kept.contains(variable)));
    candidates.into_iter().map(|(call, _)| call).collect()
}

/// A callee that has calls of its own left would mostly pass the variables on.
fn is_inlinable_leaf(pass: &PassState, call: InstId, callee: Symbol) -> bool {
    let callees = pass.context.callees();
    callees.inlinable(callee).is_some_and(|it| it.may_be_cheap(pass.editor.arguments(call)))
        && callees
            .body(callee)
            .is_some_and(|body| inlinable_calls(body, pass.context).next().is_none())
}
