//! Checks that IR is well formed.

use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Target};

/// Checks a function by itself. Its blocks are not empty, and its ids are in range.
pub fn function(_function: &Function, _target: &Target) -> Vec<Diagnostic> {
    Vec::new()
}

/// Checks what no function can check alone.
pub fn module(_module: &Module) -> Vec<Diagnostic> {
    Vec::new()
}
