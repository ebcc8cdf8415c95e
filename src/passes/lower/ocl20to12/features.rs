//! The uses of OpenCL 2.0 that a builtin's name does not give away.
//!
//! One pointer or pipe shows in many instructions, so each such feature is reported once in a
//! function, and not at all where an error about a call already covers it.

use super::super::calls::builtin_calls;
use super::fence::{IMAGE_ADVICE, IMAGE_FLAG};
use super::{advice, builtin_error, claims_version1, feature_error, generic_space};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::opencl::{Feature, split_mangled, version2_type};
use crate::passes::Context;

/// `rejected` holds the calls that have an error already.
pub fn check(function: &Function, cx: &dyn Context, rejected: Vec<(InstId, Feature)>) {
    let name = function.name.as_str();
    let is_block = name.starts_with("__") && name.contains("_block_invoke");
    if is_block && function.signature.is_kernel() {
        // clang's wrapper around a block, which has its own error.
        return;
    }
    let mut checker = Checker {
        function,
        cx,
        generic: generic_space(cx.target()),
        is_covered: vec![false; function.inst_count()],
        reported: Vec::new(),
    };
    if is_block {
        // It takes its captures by a generic pointer that the user never wrote.
        checker.reported.push(Feature::GenericPointers);
        let error = feature_error("block", Place::Global(function.name));
        cx.report(error.help("use a function, and pass it what the block captures"));
    }
    for (call, feature) in rejected {
        checker.cover(call);
        match feature {
            // clang passes blocks and packets by generic pointer.
            Feature::DeviceEnqueue => checker.reported.extend([feature, Feature::GenericPointers]),
            Feature::Pipes => checker.reported.push(feature),
            _ => {}
        }
    }
    checker.overloads();
    checker.atomic_instructions();
    checker.header();
    checker.values();
}

struct Checker<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    generic: Option<u32>,
    /// By instruction: it needs no error of its own.
    is_covered: Vec<bool>,
    reported: Vec<Feature>,
}

impl Checker<'_> {
    /// Covers an instruction, and the casts and offsets that make its pointers.
    fn cover(&mut self, inst: InstId) {
        let function = self.function;
        self.is_covered[inst.index()] = true;
        for &operand in function.operands(inst) {
            let mut value = operand;
            while let Some(inst) = value.as_inst().filter(|inst| !self.is_covered[inst.index()])
                && matches!(function[inst].op, Op::Cast(_) | Op::Gep(_))
            {
                self.is_covered[inst.index()] = true;
                value = function.operands(inst)[0];
            }
        }
    }

    /// 1.2 builtins with arguments that 1.2 lacks.
    fn overloads(&mut self) {
        let function = self.function;
        let known = |symbol| {
            let (name, _) = split_mangled(symbol)?;
            let is_fence =
                matches!(name, "barrier" | "mem_fence" | "read_mem_fence" | "write_mem_fence");
            let takes_pointer = name.starts_with("vload")
                || name.starts_with("vstore")
                || matches!(name, "fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos")
                || name == "wait_group_events";
            (is_fence || takes_pointer).then_some((name, is_fence))
        };
        for (call, (name, is_fence)) in builtin_calls(function, self.cx, known) {
            let (place, arguments) = (Place::of(function, call), function.arguments(call));
            let is_generic = |&value: &Value| {
                self.generic.is_some() && function.type_of(value).address_space() == self.generic
            };
            if is_fence {
                let flags = arguments.first().and_then(|&flags| function.as_int(flags));
                if flags.is_some_and(|flags| flags & IMAGE_FLAG != 0) {
                    self.cx.report(feature_error("image fence", place).help(IMAGE_ADVICE));
                }
            } else if arguments.iter().any(is_generic) {
                self.cover(call);
                // clang 14 and 15 use this overload in 1.2 as well.
                if name != "wait_group_events" || !claims_version1(self.cx.target()) {
                    let error =
                        builtin_error(name, place).note("this overload takes a generic pointer");
                    self.cx.report(error.help(advice(Feature::GenericPointers)));
                }
            }
        }
    }

    /// What clang makes of `__opencl_atomic_*`. In a 1.x module these come from `__sync_*`.
    fn atomic_instructions(&mut self) {
        if claims_version1(self.cx.target()) {
            return;
        }
        for inst in self.function.inst_ids() {
            let op = self.function[inst].op;
            let is_atomic = match op {
                Op::AtomicRmw(..) | Op::CmpXchg(..) | Op::Fence(_) => true,
                Op::Load(access) | Op::Store(access) => access.ordering.is_some(),
                _ => false,
            };
            if is_atomic {
                self.cover(inst);
                let what = format!("atomic operation `{}`", op.keyword());
                let error = feature_error(&what, Place::of(self.function, inst));
                self.cx.report(error.help(advice(Feature::Atomics)));
            }
        }
    }

    fn header(&mut self) {
        let function = self.function;
        let types =
            function.signature.params().iter().copied().chain([function.signature.result()]);
        let mut features: Vec<_> = types.filter_map(|ty| version2_type(ty, self.generic)).collect();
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
        // clang 22 gives a kernel's body a function of its own, with the same parameters.
        let kernel = function.name.as_str().strip_prefix("__clang_ocl_kern_imp_");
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
        let feature_of = |ty| version2_type(ty, self.generic);
        let in_consts: Vec<_> =
            function.consts().iter().map(|c| in_const(c, &feature_of)).collect();
        let (mut in_code, mut in_allocas) = (Vec::new(), Vec::new());
        for inst in function.inst_ids().filter(|inst| !self.is_covered[inst.index()]) {
            let op = function[inst].op;
            let of_operand = |&value: &Value| match value.as_const() {
                Some(constant) => in_consts[constant.index()],
                None => feature_of(function.type_of(value)),
            };
            match op {
                Op::Debug(..) => {}
                // These have no position, so any other instruction makes a better error.
                Op::Alloca(ty, _) => in_allocas.extend(feature_of(ty).map(|found| (found, inst))),
                _ if is_lifetime_marker(function, inst) => {}
                _ => {
                    let operands = function.operands(inst).iter().filter_map(of_operand);
                    let found = feature_of(function[inst].ty).into_iter().chain(operands);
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
            self.cx.report(feature_error(noun(feature), place).help(advice(feature)));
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
        Feature::ReadWriteImages => "read_write image",
        _ => "generic pointer",
    }
}
