//! Words that remarks share.

use crate::builtins::base_name;
use crate::ir::{Function, InstId, Symbol};
use crate::passes::lower::ocl20to12::KERNEL_BODY;

/// The note for a remark on code that was inlined, which may fare differently in each caller.
pub fn in_caller(function: &Function, inst: InstId) -> Option<String> {
    let (own, caller) =
        (source_name(function.origin_function(function[inst].origin)), source_name(function.name));
    (own != caller).then(|| format!("where `{own}` is inlined into `{caller}`"))
}

/// What the source calls a function. clang puts the body of a kernel in one of its own.
pub fn source_name(function: Symbol) -> String {
    base_name(function.to_string().trim_start_matches(KERNEL_BODY)).to_owned()
}
