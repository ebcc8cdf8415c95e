//! What 1.2 lacks, and a builtin's name does not give away.
//!
//! One pipe or image shows in many instructions, so each such feature is reported once in a
//! function, and not at all where an error about a call already covers it.

use super::super::calls::{builtin_calls, marks_lifetime};
use super::fence::Shortfall;
use super::{advice, feature_error};
use crate::builtins::ordering::IMAGE_FENCE;
use crate::builtins::{self, Builtin, Dialect, Feature, Operation, Requirement, version2_type};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// `calls` are the function's calls of 2.0 builtins.
pub fn check(
    function: &Function,
    cx: &dyn Context,
    calls: &[(InstId, Builtin)],
) -> Vec<Diagnostic> {
    let reported = calls.iter().filter_map(|(_, builtin)| builtin.feature()).collect();
    let mut checker = Checker { function, cx, reported, errors: Vec::new() };
    // A device of 3.0 may have these images, and yet lack generic pointers.
    if Requirement::READ_WRITE_IMAGES.is_met_by(&cx.target().device) {
        checker.reported.push(Feature::ReadWriteImages);
    } else {
        checker.image_fences();
    }
    checker.header();
    checker.values();
    checker.errors
}

struct Checker<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    reported: Vec<Feature>,
    errors: Vec<Diagnostic>,
}

fn feature_of(ty: Type) -> Option<Feature> {
    version2_type(ty, None)
}

impl Checker<'_> {
    /// The barrier and the fences of 1.2 are 2.0's too, where they take one more flag.
    fn image_fences(&mut self) {
        use Operation::{Barrier, Fence, ReadFence, WriteFence};
        let function = self.function;
        let takes_flags = |builtin: Builtin| {
            let is_fence = matches!(builtin.operation(), Barrier | Fence | ReadFence | WriteFence);
            let is_of_opencl1 = builtin.dialect() == Dialect::OpenCl && builtin.feature().is_none();
            (is_fence && is_of_opencl1).then_some(builtin)
        };
        for (call, _) in builtin_calls(function, self.cx, takes_flags) {
            let flags = function.arguments(call).first().and_then(|&flags| function.as_int(flags));
            if flags.is_some_and(|flags| flags & IMAGE_FENCE != 0) {
                let error = feature_error("image fence", Place::of(function, call));
                self.errors.push(error.help(Shortfall::Images.advice()));
            }
        }
    }

    fn header(&mut self) {
        let function = self.function;
        let signature = function.signature;
        let types = signature.params().iter().copied().chain([signature.result()]);
        let features: Vec<Feature> =
            types.filter_map(feature_of).chain(described_features(function)).collect();
        // The kernel has the same parameters as its body, and the error for them.
        let kernel = builtins::kernel_of_body(function.name);
        let kernel = kernel.and_then(|name| self.cx.header(Symbol::new(name)));
        if kernel.is_some_and(|kernel| kernel.is_definition) {
            self.reported.extend(features);
            return;
        }
        for feature in features {
            self.report(feature, Place::Global(function.name));
        }
    }

    fn values(&mut self) {
        let function = self.function;
        let mut of_constant = function.const_map(None);
        for (constant, feature) in function.consts().iter().zip(of_constant.values_mut()) {
            *feature = in_const(constant, &feature_of);
        }
        let mut allocas = Vec::new();
        for inst in function.inst_ids() {
            match function[inst].op {
                Op::Debug(..) => {}
                Op::Alloca(ty, _) => allocas.push((inst, ty)),
                _ if is_lifetime_marker(function, inst) => {}
                _ => {
                    let constants = function.operands(inst).iter().filter_map(|it| it.as_const());
                    let of_operands = constants.filter_map(|constant| of_constant[constant]);
                    for feature in feature_of(function[inst].ty).into_iter().chain(of_operands) {
                        self.report(feature, Place::of(function, inst));
                    }
                }
            }
        }
        // These have no position, so any other instruction makes a better error.
        for (alloca, ty) in allocas {
            if let Some(feature) = feature_of(ty) {
                self.report(feature, Place::of(function, alloca));
            }
        }
    }

    fn report(&mut self, feature: Feature, place: Place) {
        if !self.reported.contains(&feature) {
            self.reported.push(feature);
            self.errors.push(feature_error(noun(feature), place).help(advice(feature)));
        }
    }
}

/// With opaque pointers and no target types, only a kernel's metadata tells what its parameters are.
fn described_features(kernel: &Function) -> impl Iterator<Item = Feature> {
    const WORDS: [(&str, &str, Feature); 3] = [
        ("kernel_arg_access_qual", "read_write", Feature::ReadWriteImages),
        ("kernel_arg_type_qual", "pipe", Feature::Pipes),
        ("kernel_arg_base_type", "queue_t", Feature::DeviceEnqueue),
    ];
    WORDS.into_iter().filter_map(|(kind, word, feature)| {
        let entries = find_attachment(&kernel.attachments, kind)?.operands();
        let mut words = entries.iter().filter_map(Md::as_str).flat_map(|text| text.split(' '));
        words.any(|found| found == word).then_some(feature)
    })
}

/// A call of `llvm.lifetime.*`, or with typed pointers the cast of a variable that feeds one.
fn is_lifetime_marker(function: &Function, inst: InstId) -> bool {
    match function.as_cast(inst) {
        Some(Cast { op: CastOp::BitCast, value }) => {
            value.as_inst().is_some_and(|source| function[source].op.is_alloca())
        }
        _ => marks_lifetime(function, inst),
    }
}

/// The first feature that the type of a constant, or of a part of it, needs.
pub fn in_const(constant: &Const, of: &impl Fn(Type) -> Option<Feature>) -> Option<Feature> {
    of(constant.ty).or_else(|| constant.children().iter().find_map(|child| in_const(child, of)))
}

/// What to call a value whose type needs the feature.
pub fn noun(feature: Feature) -> &'static str {
    match feature {
        Feature::Pipes => "pipe",
        Feature::DeviceEnqueue => "device queue or event",
        _ => "read_write image",
    }
}
