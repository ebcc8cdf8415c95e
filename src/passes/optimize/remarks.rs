//! Words that remarks share.

use crate::builtins::source_name;
use crate::ir::{Function, InstId};

/// The note for a remark on code that was inlined, which may fare differently in each caller.
pub fn in_caller(function: &Function, inst: InstId) -> Option<String> {
    let own = source_name(function.origin_function(function[inst].origin));
    let caller = source_name(function.name);
    (own != caller).then(|| format!("where `{own}` is inlined into `{caller}`"))
}
