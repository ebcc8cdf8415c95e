//! Lints: mistakes in GPU kernels that are valid IR.
//!
//! They look at the input, before any pass can erase a mistake. Each reports only what it has
//! evidence for, and stays silent when in doubt.
//!
//! Most look at one function at a time, callees first, and see other functions only through
//! [`summaries`]. So an edit reruns them on few functions. What depends on a kernel, such as the
//! size of its groups, is left as the [precondition](finding::Precondition) of a finding until the
//! findings of the whole [`module`] are gathered.
//!
//! | Folder | Job |
//! |--|--|
//! | [`checks`] | The lints, one for each file, and their table. It says how to add one |
//! | [`model`] | A function in SSA form, with its constants, pointers and accesses to memory |
//! | [`symbolic`] | Offsets and conditions as expressions of the parameters |
//! | [`uniformity`] | Whether work-items agree on a value |
//! | [`module`] | The call graph, and the gathering of findings |
//! | [`levels`] | What the user allows and denies |

mod budget;
mod checks;
mod finding;

mod kernels;
mod levels;
mod model;
mod module;
mod summaries;
mod symbolic;
mod uniformity;

pub use self::checks::Lint;

pub(crate) use self::kernels::is_kernel;

pub(crate) use self::levels::Comments;
pub use self::levels::{Level, Settings, UnknownLint};
pub(crate) use self::module::{LintedFunction, diagnostics};
pub(crate) use self::summaries::{DivergenceSummary, MemorySummary, Outline};
pub(crate) use self::uniformity::TransferFunction;
use crate::builtins::Scope;
use crate::ir::{Symbol, Target, Variable};

/// What a lint may ask about the rest of the module. Each answer becomes a dependency.
///
/// There is no summary of a function that can call back into the one that is linted.
pub(crate) trait LintContext {
    fn target(&self) -> &Target;

    /// Whether the module has the body that a call of this function runs.
    fn is_defined(&self, function: Symbol) -> bool;

    fn variable(&self, name: Symbol) -> Option<&Variable>;

    fn memory(&self, function: Symbol) -> Option<&MemorySummary>;

    /// Whether a function reaches a barrier or a collective.
    fn synchronizes(&self, function: Symbol) -> bool;

    fn divergence(&self, function: Symbol) -> Option<&DivergenceSummary>;

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&TransferFunction>;

    /// Unwinds if the build was cancelled.
    fn poll(&self);
}
