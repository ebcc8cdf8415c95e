//! Whether a body's idea of a function or a variable is that of its definition.
//!
//! The checker sees to that wherever the definition can see the body's declaration. This is for the rest:
//! a declaration within a body, and a kernel that was called before it was known to be one.

use std::sync::Arc;

use super::bodies::Body;
use super::entities::Traits;
use super::messages;
use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::Symbol;

pub fn conflicts(outline: &Outline, bodies: &[Arc<Body>]) -> Vec<Diagnostic> {
    let has_late_kernel =
        outline.functions.iter().any(|it| it.header.callee.traits.contains(Traits::LATE_KERNEL));
    let mut conflicts = Vec::new();
    for user in bodies.iter().filter_map(|body| body.lowered.as_ref()) {
        if !has_late_kernel && !user.mentions.has_own_declarations {
            continue;
        }
        let mut report = |name: Symbol, what: &str| {
            let text = format!("`{}` uses this, but {what}", user.function.name.as_str());
            conflicts.push(messages::error(Place::Global(name), text));
        };
        for callee in &user.mentions.callees {
            let Some(&index) = outline.function_symbols.get(&callee.name) else { continue };
            let Some(defined) = bodies[index].lowered.as_ref() else { continue };
            if outline.functions[index].header.callee.traits.contains(Traits::KERNEL) {
                report(callee.name, "its declaration there lacks `kernel`");
            } else if defined.function.signature.ty != callee.signature.ty {
                report(callee.name, "declares it with other types");
            }
        }
        for declared in &user.mentions.externs {
            let defined = outline.variables.iter().find(|it| it.variable.name == declared.name);
            if defined.is_some_and(|it| {
                it.variable.placement.address_space != declared.placement.address_space
            }) {
                report(declared.name, "declares it in another address space");
            }
        }
    }
    conflicts
}
