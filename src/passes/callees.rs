//! Which builtin a call is, in the module that a pass is working on.

use super::Context;
use crate::builtins::{self, Resolution};
use crate::ir::{Function, InstId};

/// What an instruction calls. Only a callee that is named like a builtin becomes a dependency.
pub fn resolve_call(function: &Function, call: InstId, context: &dyn Context) -> Resolution {
    let (Some(name), Some(signature)) = (function.callee(call), function[call].op.signature())
    else {
        return Resolution::Ordinary;
    };
    builtins::resolve(name, &signature, context.target(), || {
        context.header(name).is_some_and(|header| header.is_definition)
            || context.variable(name).is_some()
    })
}
