//! Marks `readonly` each `noalias` buffer that a kernel does not write.
//!
//! ```text
//! kernel @k(ptr noalias %in, ptr %out)    =>    kernel @k(ptr noalias readonly %in, ptr %out)
//! ```
//!
//! With both attributes nothing changes the buffer while the kernel runs, so a back end may load it
//! through the read-only cache, and ahead of any store. A pointer that passes through a phi or memory
//! counts as written. Output for a driver stays as it is, as that would report the argument as `const`.

use super::{Effects, is_kernel_code};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let signature = function.signature;
    let is_candidate = |attributes: &Attributes| {
        attributes.has("noalias") && attributes.stated_access() == ModRef::all()
    };
    if !is_kernel_code(function)
        || context.target().capabilities.is_enforced
        || !signature.param_attributes.iter().any(is_candidate)
    {
        return None;
    }
    let effects = Effects::of_definition(function, context);
    let mut marked = signature.data();
    for (position, attributes) in marked.param_attributes.iter_mut().enumerate() {
        let may_be_written = effects.writes.has(position) || effects.captures(position);
        if is_candidate(attributes) && !attributes.has("byval") && !may_be_written {
            *attributes = attributes.with(Attribute::flag("readonly"));
        }
    }
    let marked = marked.intern();
    (marked != signature).then(|| {
        let mut result = function.clone();
        result.signature = marked;
        result
    })
}
