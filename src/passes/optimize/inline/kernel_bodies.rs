//! Makes one function again of a kernel that clang 22 has split into a *stub* and a *body*.
//!
//! ```text
//! kernel @k(%p) { call @__clang_ocl_kern_imp_k(%p) }   =>   kernel @k(%p) { ... }
//! ```
//!
//! Inlined like any callee, the body would be optimised twice: by itself, and then in the stub. So
//! [`defer`] hides the call from the inliner, and [`merge`] copies the finished body once the
//! optimiser is done. That ignores size, `noinline` and `optnone`, which speak of the kernel as a
//! whole. The same work-items run the copy as ran the call.

use super::inlinable::{attributes_agree, can_move_to_caller};
use super::plan::{Plan, ReachedBlock};
use super::splice::Splicer;
use super::splice_own_calls;
use crate::analysis::Cfg;
use crate::builtins::kernel_of_body;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, cfg};

pub fn defer(function: &Function, _: &dyn Context) -> Option<Function> {
    let call = call_of_body(function)?;
    let mut signature = function[call].op.signature()?.data();
    signature.attributes = signature.attributes.with(Attribute::flag("noinline"));
    let mut result = function.clone();
    result[call].op = Op::Call(signature.intern());
    Some(result)
}

pub fn merge(function: &Function, context: &dyn Context) -> Option<Function> {
    let call = call_of_body(function)?;
    let body = context.callees().body(function.callee(call)?)?;
    if !can_merge(function, call, body, context.target()) {
        return None;
    }
    let blocks = Cfg::new(body).order.into_iter().map(|block| ReachedBlock { block, taken: None });
    let plan = Plan {
        call,
        callee: body,
        blocks: blocks.collect(),
        has_constructs: false,
        inherited_calls: [].into(),
    };
    PassState::run(function, context, |pass| {
        let mut splicer = Splicer::default();
        splice_own_calls(pass, &mut splicer, &[plan]);
        splicer.finish(&mut pass.editor);
        pass.editor.set_signature(merged_signature(function, call, body));
        // A body that never returns leaves the stub's end unreachable.
        cfg::remove_unreachable(pass);
    })
}

/// What a stub promises of a `byval` parameter holds only because the call copies it. The merged body
/// works on the parameter itself, so only the promises that it makes too remain.
fn merged_signature(stub: &Function, call: InstId, body: &Function) -> Signature {
    const PROMISES: [&str; 7] =
        ["readonly", "readnone", "writeonly", "captures", "nocapture", "memory", "argmemonly"];
    let shared = |own: Attributes, of_body: Attributes| {
        own.filter(|it| !PROMISES.contains(&it.name.as_str()) || of_body.list().contains(it))
    };
    let mut merged = stub.signature.data();
    // The body's own word is enough if the stub does nothing but pass the buffer on, once.
    if stub.code(BlockId::ENTRY).count() == 2 {
        let arguments = stub.arguments(call);
        for (of_body, argument) in body.signature.param_attributes.iter().zip(arguments) {
            if let Some(param) = argument.as_param()
                && of_body.has("readonly")
                && !of_body.has("byval")
                && arguments.iter().filter(|&other| other == argument).count() == 1
                && let own = &mut merged.param_attributes[param as usize]
                && own.stated_access() == ModRef::all()
            {
                *own = own.with(Attribute::flag("readonly"));
            }
        }
    }
    for (&of_body, argument) in body.signature.param_attributes.iter().zip(stub.arguments(call)) {
        if let Some(param) = argument.as_param().filter(|_| of_body.has("byval")) {
            let own = &mut merged.param_attributes[param as usize];
            *own = shared(*own, of_body);
            merged.attributes = shared(merged.attributes, body.signature.attributes);
        }
    }
    merged.intern()
}

/// The call with which a stub ends.
fn call_of_body(stub: &Function) -> Option<InstId> {
    if stub.blocks.len() != 1 || !stub.signature.is_kernel() {
        return None;
    }
    let call = stub.code(BlockId::ENTRY).nth_back(1)?;
    (kernel_of_body(stub.callee(call)?) == Some(stub.name.as_str())).then_some(call)
}

fn can_merge(stub: &Function, call: InstId, body: &Function, target: &Target) -> bool {
    let Op::Call(signature) = stub[call].op else { return false };
    // The stub's own copy of such an argument has no other use, so the body may have that.
    let needs_no_copy = |(attributes, argument): (&Attributes, &Value)| {
        let own = argument.as_param().map(|it| stub.signature.param_attributes[it as usize]);
        !attributes.has("byval") || own.is_some_and(|own| own.has("byval"))
    };
    let has_plain_control = |inst: InstId| {
        matches!(body[inst].op, Op::Ret | Op::Br | Op::CondBr | Op::Switch | Op::Unreachable)
    };
    signature.ty == body.signature.ty
        && attributes_agree(stub.signature.attributes, body.signature.attributes, target)
        && body.signature.param_attributes.iter().zip(stub.arguments(call)).all(needs_no_copy)
        && body.terminators().all(has_plain_control)
        && body.inst_ids().all(|inst| can_move_to_caller(body, inst))
        && !body.has_convergence_tokens()
}
