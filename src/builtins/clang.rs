//! The functions that clang makes up, which only their names give away.

use super::mangle::base_name;
use crate::ir::Symbol;

/// clang 22 moves a kernel's body into a function whose name is the kernel's, after this.
pub const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// The name of the kernel whose body this function is.
pub fn kernel_of_body(function: Symbol) -> Option<&'static str> {
    function.as_str().strip_prefix(KERNEL_BODY)
}

/// What the source calls a function, for messages.
pub fn source_name(function: Symbol) -> String {
    let spelled = function.to_string();
    let name = base_name(spelled.strip_prefix(KERNEL_BODY).unwrap_or(&spelled));
    name.strip_prefix(KERNEL_BODY).unwrap_or(name).to_owned()
}

/// Whether a function is the body of a block, such as `__k_block_invoke_2`, or the kernel that
/// wraps one.
pub fn is_block(function: Symbol) -> bool {
    let Some((owner, rest)) = function.as_str().rsplit_once("_block_invoke") else { return false };
    let mut suffixes = rest.split(['_', '.']).skip(1);
    !owner.is_empty()
        && (rest.is_empty() || rest.starts_with(['_', '.']))
        && suffixes.all(|suffix| suffix == "kernel" || suffix.parse::<u32>().is_ok())
}

/// Whether a function is a block that stands inside another function, and so can be enqueued.
pub fn is_enqueued_block(function: Symbol) -> bool {
    function.as_str().starts_with("__") && is_block(function)
}
