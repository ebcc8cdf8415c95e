//! A second look at a kernel's calls: those in its loops that are given private variables, and the
//! one call of a kernel that does nothing else.
//!
//! ```text
//! for (...) { hmac(state); }    =>    for (...) { transform(state); }    =>    no call, and no array
//! ```
//!
//! The first inlining may have brought such a call in with a small wrapper, which knew neither of the
//! loop nor of whose variables they are. Here it may [cost](super::cost) far more, if nothing else
//! keeps those variables in memory.
//!
//! A library often writes one function, and a kernel for each of its variants. Behind the call, a back
//! end knows neither the variant nor which buffers are read-only, so such a kernel is [flattened](flatten).
//! The same work-items run each copy as ran the call.

use super::plan::{Purpose, inlinable_calls};
use super::{flatten, inline_chosen};
use crate::analysis::{Addresses, may_have_cycle};
use crate::builtins::kernel_of_body;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, has_allocas, is_kernel_code};

/// In instructions.
const MAX_WRAPPER_SIZE: usize = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function) {
        return None;
    }
    if is_wrapper(function, context) {
        return flatten::run(function, context);
    }
    let may_have_hot_call = has_allocas(function)
        && may_have_cycle(function)
        && inlinable_calls(function, context).next().is_some();
    if !may_have_hot_call {
        return None;
    }
    inline_chosen(function, context, Purpose::HotCalls, choose_calls)
}

fn is_wrapper(kernel: &Function, context: &dyn Context) -> bool {
    if kernel.blocks.len() > 1 || kernel.code(BlockId::ENTRY).nth(MAX_WRAPPER_SIZE).is_some() {
        return false;
    }
    let mut calls = inlinable_calls(kernel, context);
    // clang 22 makes a wrapper of every kernel, whose body counts as the kernel.
    calls.next().is_some_and(|(_, callee)| kernel_of_body(callee).is_none())
        && calls.next().is_none()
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
