//! The types of numbers that the device lacks.
//!
//! A pointer to `half` needs nothing, as `vload_half` and `vstore_half` are in every device.

use super::DeviceCheck;
use crate::analysis::{first_use_of_scalar, uses_scalar};
use crate::builtins::Requirement;
use crate::diagnostic::Place;
use crate::ir::{Function, Type};
use crate::passes::module::ModuleContext;

pub fn check(check: &mut DeviceCheck, context: &dyn ModuleContext) {
    let device = check.device;
    // The portable device has lost `double` only to `--no-fp64`, which asks for the lint.
    let fp64 = Requirement("cl_khr_fp64");
    if !device.is_portable()
        && check.misses(fp64)
        && context.any_function(|it| uses_scalar(it, Type::DOUBLE))
    {
        report_first_uses(check, "`double`", fp64, |it| first_use(it, Type::DOUBLE));
    }
    let fp16 = Requirement("cl_khr_fp16");
    if check.misses(fp16) && context.any_function(|it| uses_scalar(it, Type::HALF)) {
        report_first_uses(check, "a value of type `half`", fp16, |it| first_use(it, Type::HALF));
    }
    // With wider addresses, `size_t` is such an integer too.
    let int64 = Requirement("__opencl_c_int64");
    if device.is_embedded() && device.address_bits() == Some(32) && check.misses(int64) {
        report_first_uses(check, "`long`", int64, first_long);
    }
}

fn report_first_uses(
    check: &mut DeviceCheck,
    subject: &str,
    requirement: Requirement,
    find: fn(&Function) -> Option<Place>,
) {
    for place in check.bodies.clone().into_iter().filter_map(find) {
        check.report(subject, requirement, place);
    }
}

fn first_use(function: &Function, scalar: Type) -> Option<Place> {
    first_use_of_scalar(function, scalar).map(|inst| Place::of(function, inst))
}

/// Constants do not count, as the sizes that LLVM's intrinsics take are always 64 bits wide.
fn first_long(function: &Function) -> Option<Place> {
    let inst = function.inst_ids().find(|&inst| function[inst].ty.scalar() == Type::I64)?;
    Some(Place::of(function, inst))
}
