//! Which functions are kernels, and what they state about their groups.
//!
//! clang 22 makes two functions of a kernel: its *body*, which other kernels may call, and a *stub*
//! under the kernel's own name, which only calls the body.

use super::uniformity::GroupSizes;
use crate::builtins::kernel_of_body;
use crate::ir::*;

pub fn is_kernel(function: &Function) -> bool {
    function.is_definition() && (function.signature.is_kernel() || function.role.is_entry())
}

/// Whether a function is an OpenCL kernel, or the body of one.
pub fn is_kernel_body(function: &Function) -> bool {
    function.signature.is_kernel() || kernel_of_body(function.name).is_some()
}

/// Whether `body` is the function to which the stub `kernel` leads.
pub fn is_body_of(body: Symbol, kernel: Symbol) -> bool {
    kernel_of_body(body) == Some(kernel.as_str())
}

/// Whether a function's arguments may come from the host.
pub fn may_be_launched(function: &Function) -> bool {
    is_kernel(function) || is_kernel_body(function)
}

pub fn required_size(kernel: &Function) -> Option<[u64; 3]> {
    stated(kernel, "reqd_work_group_size")
}

pub fn stated_sizes(kernel: &Function) -> GroupSizes {
    let [x, y, z] = required_size(kernel).map_or([None; 3], |size| size.map(Some));
    let lanes = stated(kernel, "intel_reqd_sub_group_size").map(|[lanes]| lanes);
    let sub_groups = || Some(x?.checked_mul(y?)?.checked_mul(z?)?.div_ceil(lanes?.max(1)));
    [x, y, z, lanes, sub_groups()]
}

fn stated<const N: usize>(kernel: &Function, attribute: &str) -> Option<[u64; N]> {
    let sizes = find_attachment(&kernel.attachments, attribute)?.operands();
    let sizes: Option<Vec<u64>> = sizes.iter().map(|size| size.as_int()?.try_into().ok()).collect();
    sizes?.try_into().ok()
}
