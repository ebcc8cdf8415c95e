//! OCL20To12: turns `atomic_work_item_fence` into `mem_fence`, and reports the rest of OpenCL 2.0.

mod features;
mod fence;
mod module;

pub use module::lower_module;

use super::Options;
use super::calls::builtin_calls;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Editor, Function, Target};
use crate::opencl::{Feature, GENERIC_SPACE, version2_builtin};
use crate::passes::Context;

pub const NAME: &str = "ocl20to12";

/// Whether the pass does anything. Like upstream, it takes a module without a version for 1.x.
pub fn applies(target: &Target, options: &Options) -> bool {
    target.opencl_version < Some((2, 0)) || targets_version1(options)
}

fn targets_version1(options: &Options) -> bool {
    options.target_env.is_some_and(|version| version < (2, 0))
}

fn claims_version1(target: &Target) -> bool {
    target.opencl_version.is_some_and(|version| version < (2, 0))
}

fn is_spir(target: &Target) -> bool {
    target.triple.as_deref().is_none_or(|triple| triple.is_empty() || triple.starts_with("spir"))
}

fn generic_space(target: &Target) -> Option<u32> {
    is_spir(target).then_some(GENERIC_SPACE)
}

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    let (target, options) = (cx.target(), cx.lowering().options());
    if !applies(target, options) {
        return None;
    }
    let is_strict = targets_version1(options);
    let mut editor = None;
    let mut rejected = Vec::new();
    for (call, (name, feature)) in builtin_calls(function, cx, version2_builtin) {
        if feature == Feature::Fence {
            let editor = editor.get_or_insert_with(|| Editor::new(function.clone()));
            fence::lower(editor, call, cx).unwrap_or_else(|error| cx.report(*error));
        } else if is_strict || claims_version1(target) && feature != Feature::SubGroups {
            // A 1.2 module may have sub-groups from an extension, unless the device is named.
            cx.report(builtin_error(name, Place::of(function, call)).help(advice(feature)));
            rejected.push((call, feature));
        }
    }
    if is_strict {
        features::check(function, cx, rejected);
    }
    editor.map(Editor::finish).filter(|lowered| lowered != function)
}

fn builtin_error(name: &str, place: Place) -> Diagnostic {
    Diagnostic::error("ocl20-builtin", place, format!("OCL 2.0 builtin {name} used in 1.2"))
}

fn feature_error(what: &str, place: Place) -> Diagnostic {
    Diagnostic::error("ocl20-feature", place, format!("OCL 2.0 {what} used in 1.2"))
}

fn advice(feature: Feature) -> &'static str {
    match feature {
        Feature::Fence => "use `mem_fence`",
        Feature::Atomics => {
            "use `atomic_add`, `atomic_xchg`, `atomic_cmpxchg` and the like on a `global` or \
             `local` pointer, with `mem_fence` for ordering"
        }
        Feature::WorkGroupBarrier => "use `barrier`",
        Feature::EnqueuedLocalSize => "use `get_local_size`: in 1.2 all work-groups have one size",
        Feature::LinearIds => "compute it from the ids and sizes of the three dimensions",
        Feature::Ctz => "use `popcount(~x & (x - 1))`",
        Feature::Collectives => "combine the values in a `local` array, between barriers",
        Feature::SubGroups => "1.2 has no sub-groups; share values through `local` memory",
        Feature::Pipes => "1.2 has no pipes; pass the packets in a `global` buffer",
        Feature::DeviceEnqueue => "in 1.2 only the host can enqueue work",
        Feature::GenericPointers => {
            "give each pointer a named address space, or compile the source with `-cl-std=CL1.2`"
        }
        Feature::ReadWriteImages => "use one `read_only` image and one `write_only` image",
    }
}
