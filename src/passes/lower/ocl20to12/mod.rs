//! OCL20To12: OpenCL C 2.0 for a 1.2 device.
//!
//! ```text
//! work_group_barrier(flags, memory_scope_work_group)  =>  barrier(flags)
//! vload4(i, (generic float *)p)                       =>  vload4(i, (global float *)p)
//! ```
//!
//! For such a device the whole program is lowered before any pass runs. [`spaces`](crate::passes::spaces)
//! gives each generic pointer a named space, [`instance`] makes one copy of a function for one choice
//! of spaces and replaces its [`builtins`], and [`module`] puts the copies together. What 1.2 cannot
//! promise is an error. A barrier stays where it was, and [`collectives`] adds its own only where the
//! whole group has to be anyway.
//!
//! For any other device, [`run`] only repairs the fences of a module that says it is 1.x, as
//! upstream's pass did.

mod atomics;
mod builtins;
mod collectives;
mod debug;
mod emit;
mod features;
mod fence;
mod instance;
mod module;

pub use debug::Duplicator;
pub use instance::{LoweredFunction, address_error, lower_function};
pub use module::{Globals, Survivors, is_list, is_version2};

use crate::builtins::{Feature, Requirement};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Editor, Function, Module, Target};
use crate::passes::Context;
use crate::passes::spaces::{feature_error, is_generic};

/// Whether the whole module is lowered: for a device of 1.x, or for a later one that lacks the
/// generic pointers which the module has.
pub fn lowers(module: &Module) -> bool {
    let Target { device, opencl_version, .. } = &module.target;
    let has_generic_pointer = |function: &Function| {
        function.signature.params().iter().copied().any(is_generic)
            || function.inst_ids().any(|inst| is_generic(function[inst].ty))
    };
    let needs_generic_pointers = || {
        module.target.spaces().has_generic()
            && module.functions.iter().any(|bound| has_generic_pointer(&bound.item))
    };
    device.is_opencl1()
        || opencl_version.is_some_and(|version| device.lowers(version))
        || !Requirement::GENERIC_POINTERS.is_met_by(device) && needs_generic_pointers()
}

/// Whether [`run`] does anything. Like upstream, it takes a module without a version for 1.x.
pub fn repairs_fences(target: &Target) -> bool {
    target.opencl_version < Some((2, 0)) && !target.device.is_opencl1()
}

fn claims_opencl1(target: &Target) -> bool {
    target.opencl_version.is_some_and(|version| version < (2, 0))
}

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    let target = cx.target();
    if !repairs_fences(target) {
        return None;
    }
    let mut editor = None;
    for (call, builtin) in builtins::version2_calls(function, cx) {
        match builtin.feature() {
            Some(Feature::Fence) => {
                let editor = editor.get_or_insert_with(|| Editor::on_copy_of(function));
                if let Err(error) = fence::lower(editor, call, cx) {
                    cx.report(*error);
                }
            }
            // A 1.2 module may have sub-groups from an extension.
            Some(feature) if feature != Feature::SubGroups && claims_opencl1(target) => {
                let error = builtin_error(builtin.name(), Place::of(function, call));
                cx.report(error.help(advice(feature)));
            }
            _ => {}
        }
    }
    editor.map(Editor::finish).filter(|lowered| lowered != function)
}

fn builtin_error(name: &str, place: Place) -> Diagnostic {
    Diagnostic::error("ocl20-builtin", place, format!("OCL 2.0 builtin {name} used in 1.2"))
}

fn advice(feature: Feature) -> &'static str {
    match feature {
        Feature::SubGroups => "1.2 has no sub-groups; share values through `local` memory",
        Feature::Pipes => "1.2 has no pipes; pass the packets in a `global` buffer",
        Feature::DeviceEnqueue => "in 1.2 only the host can enqueue work",
        Feature::ReadWriteImages => "use one `read_only` image and one `write_only` image",
        _ => "pass `--target-env opencl1.2` to have it lowered",
    }
}
