//! Whether a function with a builtin's name is that builtin.

use super::{Builtin, Dialect, Operation};
use crate::ir::{SignatureData, Symbol, Target};

/// What a callee is, in one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// The device provides it. A call may be folded or lowered.
    Provided(Builtin),
    /// The module has a body for it, which a call runs, but it is still what its name says: a
    /// barrier or a work-item query from a library such as libclc.
    Implemented(Builtin),
    /// It is declared with a builtin's symbol, but not with its type.
    Mistyped(Builtin),
    /// The program's own function, or a library's whose body tells all.
    Ordinary,
}

/// The one policy for builtins' names. `is_defined` tells whether the module has a definition or a
/// variable of that name, and is asked only if that matters, so that it adds no other dependency.
#[inline]
pub fn resolve(
    name: Symbol,
    signature: &SignatureData,
    target: &Target,
    is_defined: impl FnOnce() -> bool,
) -> Resolution {
    let Some(builtin) = name.builtin() else { return Resolution::Ordinary };
    if builtin.dialect() == Dialect::Llvm {
        // No module may define one.
        return Resolution::Provided(builtin);
    }
    let outlasts_a_body = builtin.dialect() == Dialect::OpenCl
        && (builtin.operation() == Operation::Barrier || builtin.is_work_item_query());
    match (is_defined(), builtin.has_type(signature, target)) {
        (false, true) => Resolution::Provided(builtin),
        (false, false) => Resolution::Mistyped(builtin),
        (true, true) if outlasts_a_body => Resolution::Implemented(builtin),
        (true, _) => Resolution::Ordinary,
    }
}

impl Resolution {
    /// For a pass, which may replace only what the device provides.
    #[inline]
    pub fn provided(self) -> Option<Builtin> {
        match self {
            Resolution::Provided(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// For an analysis, which wants to know what a call means.
    #[inline]
    pub fn meaning(self) -> Option<Builtin> {
        match self {
            Resolution::Provided(builtin) | Resolution::Implemented(builtin) => Some(builtin),
            _ => None,
        }
    }
}
