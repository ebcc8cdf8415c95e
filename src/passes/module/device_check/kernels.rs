//! What the device allows of a kernel's arguments and of its work-groups.

use super::{DeviceCheck, LACKS, PAST_LIMIT};
use crate::analysis::by_value;
use crate::builtins::{Handle, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, SpaceKind, Type};

pub fn check(check: &mut DeviceCheck) {
    let rules = [pointer_to_pointer, constant_arguments, size_of_arguments, work_group_size];
    for kernel in check.kernels() {
        for rule in rules {
            if let Some(error) = rule(kernel, check) {
                check.errors.push(error);
            }
        }
    }
}

fn pointer_to_pointer(kernel: &Function, check: &DeviceCheck) -> Option<Diagnostic> {
    if check.device.opencl_version()? >= (2, 0) {
        return None;
    }
    let properties = check.properties(kernel);
    let is_such = |(index, ty): (usize, &Type)| {
        let source_type = properties.text("kernel_arg_base_type", index);
        ty.pointee().is_some_and(Type::is_pointer)
            || source_type.is_some_and(|text| text.matches('*').count() > 1)
    };
    let number = kernel.signature.params().iter().enumerate().position(is_such)? + 1;
    let (name, device) = (source_name(kernel.name), check.device_in_words());
    let message = format!(
        "argument {number} of the kernel `{name}` is a pointer to a pointer, which {device} does \
         not allow"
    );
    let error = Diagnostic::error(LACKS, Place::Global(kernel.name), message);
    Some(error.help("pass one buffer, and offsets into it"))
}

fn constant_arguments(kernel: &Function, check: &DeviceCheck) -> Option<Diagnostic> {
    let limit = check.device.max_constant_args()?;
    let constant = check.module.target.spaces().number(SpaceKind::Constant)?;
    let properties = check.properties(kernel);
    // A sampler may be such a pointer too, and does not count.
    let is_buffer = |&(index, &ty): &(usize, &Type)| {
        ty.address_space() == Some(constant)
            && Handle::of(ty).is_none()
            && properties.text("kernel_arg_base_type", index).as_deref() != Some("sampler_t")
    };
    let count = kernel.signature.params().iter().enumerate().filter(is_buffer).count() as u64;
    if count <= limit {
        return None;
    }
    let error = past_limit(kernel, &format!("has {count} `constant` arguments"), limit, check);
    Some(error.help("make some of them `global const`"))
}

fn size_of_arguments(kernel: &Function, check: &DeviceCheck) -> Option<Diagnostic> {
    let limit = check.device.max_parameter_size()?;
    let signature = kernel.signature;
    let mut total = 0u64;
    for (&ty, &attributes) in signature.params().iter().zip(&signature.param_attributes) {
        let size = check.module.target.layout.alloc_size(by_value(attributes).unwrap_or(ty));
        total = total.saturating_add(size.unwrap_or(0));
    }
    if total <= limit {
        return None;
    }
    let error = past_limit(kernel, &format!("has {total} bytes of arguments"), limit, check);
    Some(error.help("pass the large ones in a buffer"))
}

fn work_group_size(kernel: &Function, check: &DeviceCheck) -> Option<Diagnostic> {
    let sizes: [u64; 3] = check.properties(kernel).numbers("reqd_work_group_size")?;
    let total = sizes.into_iter().fold(1, u64::saturating_mul);
    if let Some(limit) = check.device.max_work_group_size().filter(|&limit| total > limit) {
        let what = format!("requires work-groups of {total} work-items");
        return Some(past_limit(kernel, &what, limit, check));
    }
    let limits = check.device.max_work_item_sizes()?;
    let dimension = (0..3).find(|&dimension| sizes[dimension] > limits[dimension])?;
    let what = format!("requires {} work-items in dimension {dimension}", sizes[dimension]);
    Some(past_limit(kernel, &what, limits[dimension], check))
}

fn past_limit(kernel: &Function, what: &str, limit: u64, check: &DeviceCheck) -> Diagnostic {
    let (name, device) = (source_name(kernel.name), check.device_in_words());
    let message = format!("the kernel `{name}` {what}, but {device} allows {limit}");
    Diagnostic::error(PAST_LIMIT, Place::Global(kernel.name), message)
}
