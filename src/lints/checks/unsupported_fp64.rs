//! `unsupported-fp64`: a use of `double`, under `--no-fp64`.
//!
//! The usual cause is a literal such as `0.5`, which makes the arithmetic round it `double` too. So
//! each function is reported once, where it first computes with one.

use super::Lint;
use crate::analysis::first_use_of_scalar;
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::module::LintedModule;

pub fn check(module: &LintedModule) -> Vec<Diagnostic> {
    let device = &module.module.target.device;
    // For a device that is named, it is an error of `check-device`.
    if device.has_fp64() || !device.is_portable() {
        return Vec::new();
    }
    module.reached_functions().filter_map(|(_, linted)| check_function(linted.function)).collect()
}

fn check_function(function: &Function) -> Option<Diagnostic> {
    let first = first_use_of_scalar(function, Type::DOUBLE)?;
    let name = source_name(function.name);
    let message = format!("`{name}` uses `double`, which the device does not have");
    let warning =
        Diagnostic::warning(Lint::UnsupportedFp64.code(), Place::of(function, first), message);
    Some(warning.help("use `float`, and end literals in `f`: `0.5` is a `double`"))
}
