//! Which passes run, and in what order.

use super::{Pass, lower};
use crate::ir::Target;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    /// Only lowers.
    O0,
    O1,
    #[default]
    O2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Abi {
    /// Builtins stay calls.
    #[default]
    Generic,
    /// Work-item and device-enqueue builtins become implicit arguments.
    Intel,
}

/// What the user asked to have done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// Exactly these passes, whatever the level and the ABI.
    pub passes: Option<Vec<&'static Pass>>,
    pub level: OptLevel,
    pub abi: Abi,
    pub lowering: lower::Options,
    /// Verify each function after each pass.
    pub verify_each: bool,
}

impl Recipe {
    pub fn pipeline(&self, _target: &Target) -> Vec<&'static Pass> {
        self.passes.clone().unwrap_or_default()
    }
}
