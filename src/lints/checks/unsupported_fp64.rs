//! `unsupported-fp64`: a use of `double`, when the user says that the device has none.
//!
//! The usual cause is a literal such as `0.5`, which makes the arithmetic round it `double` too. So
//! each function is reported once, where it first computes with one.

use super::Lint;
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::module::LintedModule;

pub fn check(module: &LintedModule) -> Vec<Diagnostic> {
    if !module.settings.no_fp64 {
        return Vec::new();
    }
    module.reached_functions().filter_map(|(_, linted)| check_function(linted.function)).collect()
}

fn check_function(function: &Function) -> Option<Diagnostic> {
    let uses = function.inst_ids().filter(|&inst| uses_double(function, inst));
    let first = uses.min_by_key(|&inst| DoubleUse::of(function, inst))?;
    let name = source_name(function.name);
    let message = format!("`{name}` uses `double`, which the device does not have");
    let warning =
        Diagnostic::warning(Lint::UnsupportedFp64.code(), Place::of(function, first), message);
    Some(warning.help("use `float`, and end literals in `f`: `0.5` is a `double`"))
}

fn uses_double(function: &Function, inst: InstId) -> bool {
    let is_double = |ty: Type| ty.scalar() == Type::DOUBLE;
    let takes_one = || function.operands(inst).iter().any(|&it| is_double(function.type_of(it)));
    !function[inst].op.is_debug() && (is_double(function[inst].ty) || takes_one())
}

/// The best place to point at comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum DoubleUse {
    Computes,
    Moves,
    /// The store that spills a parameter has no line.
    MovesParameter,
}

impl DoubleUse {
    fn of(function: &Function, inst: InstId) -> DoubleUse {
        if !matches!(function[inst].op, Op::Load(_) | Op::Store(_) | Op::Phi | Op::Ret) {
            return DoubleUse::Computes;
        }
        match function.operands(inst).first().and_then(|first| first.as_param()) {
            Some(_) => DoubleUse::MovesParameter,
            None => DoubleUse::Moves,
        }
    }
}
