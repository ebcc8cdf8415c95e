//! `unsupported-fp64`

use super::{Lint, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// Where a function first computes with a `double` or, failing that, first moves one.
pub fn first_double(function: &Function) -> Option<Place> {
    let is_double = |ty: Type| ty.scalar() == Type::DOUBLE;
    let uses = |&inst: &InstId| {
        !function[inst].op.is_debug()
            && (is_double(function[inst].ty)
                || function.operands(inst).iter().any(|&value| is_double(function.type_of(value))))
    };
    let only_moves = |&inst: &InstId| {
        matches!(function[inst].op, Op::Load(_) | Op::Store(_) | Op::Phi | Op::Ret)
    };
    // The store that spills a parameter has no line.
    let is_spill = |&inst: &InstId| {
        function.operands(inst).first().is_some_and(|first| first.as_param().is_some())
    };
    let rank = |inst: &InstId| (only_moves(inst), only_moves(inst) && is_spill(inst));
    function.inst_ids().filter(uses).min_by_key(rank).map(|inst| Place::of(function, inst))
}

pub fn warning(function: &Function, place: &Place) -> Diagnostic {
    let message =
        format!("`{}` uses `double`, which the device does not have", source_name(function.name));
    Diagnostic::warning(Lint::UnsupportedFp64.code(), place.clone(), message)
        .help("use `float`, and end literals in `f`: `0.5` is a `double`")
}
