//! What 1.2 lacks, and a builtin's name does not give away.
//!
//! One pipe or image shows in many instructions, so each such feature is reported once in a
//! function, and not at all where an error about a call already covers it.

use super::super::calls::builtin_calls;
use super::fence::IMAGE_ADVICE;
use super::{KERNEL_BODY, advice, feature_error};
use crate::builtins::ordering::IMAGE_FENCE;
use crate::builtins::{Feature, split_mangled, version2_type};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// `builtins` are the function's calls of 2.0 builtins.
pub fn check(
    function: &Function,
    cx: &dyn Context,
    builtins: &[(InstId, (&str, Feature))],
) -> Vec<Diagnostic> {
    let reported = builtins.iter().map(|(_, (_, feature))| *feature).collect();
    let mut checker = Checker { function, cx, reported, errors: Vec::new() };
    checker.image_fences();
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
    fn image_fences(&mut self) {
        let function = self.function;
        let fence = |symbol| {
            let (name, _) = split_mangled(symbol)?;
            matches!(name, "barrier" | "mem_fence" | "read_mem_fence" | "write_mem_fence")
                .then_some(())
        };
        for (call, ()) in builtin_calls(function, self.cx, fence) {
            let flags = function.arguments(call).first().and_then(|&flags| function.as_int(flags));
            if flags.is_some_and(|flags| flags & IMAGE_FENCE != 0) {
                let error = feature_error("image fence", Place::of(function, call));
                self.errors.push(error.help(IMAGE_ADVICE));
            }
        }
    }

    fn header(&mut self) {
        let function = self.function;
        let types =
            function.signature.params().iter().copied().chain([function.signature.result()]);
        let mut features: Vec<_> = types.filter_map(feature_of).collect();
        // With opaque pointers and no target types, only the kernel's metadata tells.
        let described = [
            ("kernel_arg_access_qual", "read_write", Feature::ReadWriteImages),
            ("kernel_arg_type_qual", "pipe", Feature::Pipes),
            ("kernel_arg_base_type", "queue_t", Feature::DeviceEnqueue),
        ];
        for (kind, word, feature) in described {
            let entries =
                find_attachment(&function.attachments, kind).map_or(&[][..], Md::operands);
            if entries.iter().filter_map(Md::as_str).any(|text| text.split(' ').any(|w| w == word))
            {
                features.push(feature);
            }
        }
        // The kernel has the same parameters as its body, and the error for them.
        let kernel = function.name.as_str().strip_prefix(KERNEL_BODY);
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
        let in_consts: Vec<_> =
            function.consts().iter().map(|c| in_const(c, &feature_of)).collect();
        let (mut in_code, mut in_allocas) = (Vec::new(), Vec::new());
        for inst in function.inst_ids() {
            match function[inst].op {
                Op::Debug(..) => {}
                // These have no position, so any other instruction makes a better error.
                Op::Alloca(ty, _) => in_allocas.extend(feature_of(ty).map(|found| (found, inst))),
                _ if is_lifetime_marker(function, inst) => {}
                _ => {
                    let constants = function.operands(inst).iter().filter_map(|it| it.as_const());
                    let constants = constants.filter_map(|constant| in_consts[constant.index()]);
                    let found = feature_of(function[inst].ty).into_iter().chain(constants);
                    in_code.extend(found.map(|feature| (feature, inst)));
                }
            }
        }
        for (feature, inst) in in_code.into_iter().chain(in_allocas) {
            self.report(feature, Place::of(function, inst));
        }
    }

    fn report(&mut self, feature: Feature, place: Place) {
        if !self.reported.contains(&feature) {
            self.reported.push(feature);
            self.errors.push(feature_error(noun(feature), place).help(advice(feature)));
        }
    }
}

/// A call of `llvm.lifetime.*`, or with typed pointers the cast of a variable that feeds one.
fn is_lifetime_marker(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        Op::Cast(CastOp::BitCast) => {
            let source = function.operands(inst)[0].as_inst();
            source.is_some_and(|source| matches!(function[source].op, Op::Alloca(..)))
        }
        _ => function.callee(inst).is_some_and(|name| name.as_str().starts_with("llvm.lifetime.")),
    }
}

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
