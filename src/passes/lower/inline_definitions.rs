//! Gives a body to each function that is only `inline`.
//!
//! ```text
//! define available_externally float @stir(...)   =>   define internal float @stir(...)
//! ```
//!
//! In C99 a plain `inline` function promises that another file has the real definition, so a back
//! end emits none, and a call that is not inlined fails to link. OpenCL programs are written as if
//! `inline` meant `static inline`, and drivers accept them. Both definitions must mean the same, so
//! a private copy is right even if there is another. That holds for a builtin's name too: a program
//! defines one, such as `ctz` in OpenCL C 1.2, just where the device lacks it.

use crate::ir::{Function, Linkage};
use crate::passes::{Context, spaces};

pub fn run(function: &Function, _: &dyn Context) -> Option<Function> {
    if function.placement.linkage != Linkage::AvailableExternally {
        return None;
    }
    let mut result = function.clone();
    if function.signature.is_kernel() {
        // The host looks for it by name.
        result.placement.linkage = Linkage::External;
    } else {
        result.placement = spaces::internal(&function.placement);
    }
    Some(result)
}
