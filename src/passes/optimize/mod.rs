//! The optimiser.
//!
//! No decision may depend on debug records, origins or names, so that `-g` changes no code.

mod alias;
pub mod align_versions;
mod builtin_calls;
mod calls;
pub mod cfg;
mod copier;
mod cost;
pub mod dce;
pub mod dead_lanes;
pub mod debug_globals;
pub mod dse;
mod effects;
mod evaluate;
pub mod expand_builtins;
pub mod expand_mul24;
pub mod hoist;
pub mod inline;
pub mod local_size;
mod loop_hints;
pub mod loops;
mod marks;
pub mod memory;
pub mod private_variables;
pub mod read_only;
mod remarks;
pub mod rules;
pub mod sccp;
pub mod select_elements;
pub mod select_lanes;
pub mod share_locals;
pub mod simplify;
pub mod sroa;
mod ssa;
mod state;
pub mod stored_resources;
pub mod unpromoted;
pub mod whole_vectors;

use std::sync::Arc;

pub use effects::Effects;
pub use inline::Inlinable;
pub(super) use state::PassState;

use crate::builtins::kernel_of_body;
use crate::ir::{BlockId, Function, Op, Symbol, Target, Type};

/// What the optimiser may ask about other functions. It sees them as the current run of
/// optimisation passes leaves them, unless they can call back.
pub trait Callees {
    /// The type of a function, and what a call of it may do.
    fn effects(&self, function: Symbol) -> Option<(Type, Effects)>;

    fn inlinable(&self, function: Symbol) -> Option<Inlinable>;

    /// Whether a function is in a cycle with the one being optimised.
    fn can_call_back(&self, function: Symbol) -> bool;

    /// The body of a function that is inlinable. Any edit to it then reruns the pass.
    fn body(&self, function: Symbol) -> Option<&Arc<Function>>;
}

/// Whether the optimiser may touch a function. GPUs have neither exceptions nor computed jumps, so
/// functions with those stay as they are. So do those with convergence tokens, which restrict where
/// a call may move to and what may be inlined.
pub fn may_change(function: &Function) -> bool {
    let attributes = function.signature.attributes;
    !["optnone", "naked", "presplitcoroutine"].iter().any(|name| attributes.has(name))
        && has_plain_flow(function)
        && !function.has_convergence_tokens()
}

/// Whether a function is a kernel, or the body that clang 22 splits off one.
fn is_kernel_code(function: &Function) -> bool {
    function.signature.is_kernel() || kernel_of_body(function.name).is_some()
}

fn has_allocas(function: &Function) -> bool {
    function[BlockId::ENTRY].insts.iter().any(|&inst| function[inst].op.is_alloca())
}

/// Whether the user or the source asks for small code rather than fast code.
fn wants_small_code(function: &Function, target: &Target) -> bool {
    target.wants_small_code
        || ["optsize", "minsize"].iter().any(|name| function.signature.attributes.has(name))
}

pub fn has_plain_flow(function: &Function) -> bool {
    function.terminators().all(|terminator| {
        matches!(
            function[terminator].op,
            Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable
        )
    })
}
