//! OCL20To12. For a 1.x device, the whole program is lowered before any pass runs. Otherwise the
//! pass only repairs the fences of a module that says it is 1.x, as upstream's did.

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

use super::Options;
use super::calls::builtin_calls;
use crate::builtins::{Feature, version2_builtin};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Editor, Function, Target};
use crate::passes::Context;
use crate::passes::spaces::feature_error;

/// clang 22 puts a kernel's body in a function whose name has this prefix.
pub const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// Whether the pass does anything. Like upstream, it takes a module without a version for 1.x.
pub fn applies(target: &Target, options: &Options) -> bool {
    target.opencl_version < Some((2, 0)) || targets_version1(options)
}

pub fn targets_version1(options: &Options) -> bool {
    options.target_env.is_some_and(|version| version < (2, 0))
}

fn claims_version1(target: &Target) -> bool {
    target.opencl_version.is_some_and(|version| version < (2, 0))
}

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    let (target, options) = (cx.target(), cx.lowering().options());
    if !applies(target, options) || targets_version1(options) {
        return None;
    }
    let mut editor = None;
    for (call, (name, feature)) in builtin_calls(function, cx, version2_builtin) {
        if feature == Feature::Fence {
            let editor = editor.get_or_insert_with(|| Editor::on_copy_of(function));
            fence::lower(editor, call, cx).unwrap_or_else(|error| cx.report(*error));
        } else if claims_version1(target) && feature != Feature::SubGroups {
            // A 1.2 module may have sub-groups from an extension.
            cx.report(builtin_error(name, Place::of(function, call)).help(advice(feature)));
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
