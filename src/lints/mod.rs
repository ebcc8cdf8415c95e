//! Lints: mistakes in GPU kernels that are valid IR.
//!
//! They look at the input, before any pass can erase a mistake, and see other functions through
//! summaries. Each reports only what it has evidence for, and stays silent when in doubt.

mod affine;
mod barriers;
mod bounds;
mod callee;
mod causes;
mod cleanups;
mod comments;
mod conditions;
mod definitions;
mod doubles;
mod expr;
mod flow;
mod form;
mod gather;
mod groups;
mod guards;
mod joins;
mod kernels;
mod memory;
mod objects;
mod outline;
mod propagation;
mod settings;
mod slots;
mod spread;
mod sum;
mod uniformity;
mod uninitialized;
mod variables;
mod witness;

pub(crate) use barriers::Barriers;
pub(crate) use comments::Comments;
pub(crate) use doubles::first_double;
pub(crate) use gather::{Linted, diagnostics};
pub(crate) use groups::Scope;
pub(crate) use kernels::is_kernel;
pub(crate) use memory::MemorySummary;
pub(crate) use outline::Outline;
pub use settings::{Level, Lint, Settings, UnknownLint};
pub(crate) use uniformity::Transfer;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::ir::{Symbol, Target, Variable};

/// What clang 22 puts before a kernel's name, to name its body.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// What a lint may ask about the module. There is no summary of a function that can call back.
pub(crate) trait LintContext {
    fn target(&self) -> &Target;

    /// Whether the module has the body that a call of this function runs.
    fn is_defined(&self, function: Symbol) -> bool;

    fn variable(&self, name: Symbol) -> Option<&Variable>;

    fn memory(&self, function: Symbol) -> Option<&MemorySummary>;

    /// Whether a function reaches a barrier or a collective.
    fn synchronizes(&self, function: Symbol) -> bool;

    fn barriers(&self, function: Symbol) -> Option<&Barriers>;

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&Transfer>;

    /// Unwinds if the build was cancelled.
    fn poll(&self);
}

/// A mistake in one function, if its proviso holds for a kernel that reaches it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Finding {
    diagnostic: Diagnostic,
    proviso: Proviso,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Proviso {
    None,
    /// The group may have several work-items, and this, if given, differs between them. The sizes
    /// are those that other conditions round the same barrier suggest.
    Differs(Scope, Option<spread::Spread>, Option<spread::Sizes>),
    /// No other function mentions this variable.
    SoleUser(Symbol),
    /// The function's arguments come from the host.
    Launched,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, proviso: Proviso::None }
    }
}

/// What the source calls a function.
fn source_name(function: Symbol) -> &'static str {
    let name = crate::builtins::base_name(function.as_str());
    name.strip_prefix(KERNEL_BODY).unwrap_or(name)
}
