//! Warns of a resource that a shader still holds in a variable.
//!
//! HLSL lets code assign textures, samplers and buffers, and Vulkan does not. Inlining and `sroa` make
//! most such code legal, so this pass comes last, and changes nothing. It leaves out the functions that
//! will be inlined, as their callers may yet resolve what they store.

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let is_inlined =
        function.placement.linkage.is_local() && !function.signature.attributes.has("noinline");
    if is_inlined || !context.target().is_shader() {
        return None;
    }
    let is_resource = |ty| {
        ValueClasses::of(ty).intersects(ValueClasses::HANDLES | ValueClasses::POINTERS)
            && !context.target().capabilities.allows_phi(ty)
    };
    let stores_resource = |&inst: &InstId| {
        function.as_store(inst).is_some_and(|store| is_resource(function.type_of(store.value)))
    };
    if let Some(store) = function.inst_ids().find(stores_resource) {
        let message = "a resource is still stored in a variable, which Vulkan does not allow";
        let warning = Diagnostic::warning("stored-resource", Place::of(function, store), message);
        context
            .report(warning.help("use each resource in its own branch, or index an array of them"));
    }
    None
}
