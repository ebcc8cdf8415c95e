//! What a lint finds in one function, before the kernels that reach the function are known.

use serde::{Deserialize, Serialize};

use super::uniformity::{GroupSizes, Observation};
use crate::builtins::Scope;
use crate::diagnostic::Diagnostic;
use crate::ir::Symbol;

/// It is reported if its precondition holds for some kernel that reaches its function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub precondition: Precondition,
}

/// What only the whole module can tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precondition {
    None,
    /// The kernel's groups may have several work-items.
    WorkItemsDiffer {
        scope: Scope,
        /// If there is one, they must also disagree on this.
        observation: Option<Observation>,
        /// The sizes that other conditions near by suggest.
        likely_sizes: Option<GroupSizes>,
    },
    /// No other function that the kernel reaches mentions this variable, nor does an initialiser.
    SoleUserOf(Symbol),
    /// The function's arguments come from the host: no other function calls it.
    Launched,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Finding {
        Finding { diagnostic, precondition: Precondition::None }
    }
}
