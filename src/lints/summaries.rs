//! What is kept of each function: its findings, and what its callers need to know of it.
//!
//! Each summary is one query. If an edit leaves a function's summaries equal, its callers are not
//! linted again.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::LintContext;
use super::checks::{DivergenceLints, MemoryLints};
use super::finding::Finding;
use super::model::{ByteRange, CalleeKind, FunctionModel, ObjectBase, hull};
use super::symbolic::{Expr, SymbolicExecution};
use crate::analysis::is_in_local_memory;
use crate::builtins::Convergence;
use crate::diagnostic::Place;
use crate::ir::*;

/// What one look at a function's instructions tells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The first call of each function that the module defines.
    pub calls: Vec<FirstCall>,
    /// The variables in local memory that it mentions.
    pub(super) local_variables: Vec<Symbol>,
    /// Whether it calls a barrier or a collective.
    pub has_collective: bool,
    /// Whether it and its callers need a [`DivergenceSummary`].
    pub needs_divergence: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FirstCall {
    pub callee: Symbol,
    pub place: Place,
}

impl Outline {
    pub fn of(function: &Function, context: &dyn LintContext) -> Outline {
        let mut outline = Outline::default();
        let mut seen = FxHashSet::default();
        for (call, callee) in function.direct_calls() {
            if !seen.insert(callee) {
                continue;
            }
            match CalleeKind::of(function, call, context) {
                CalleeKind::Defined(_) => {
                    outline.calls.push(FirstCall { callee, place: Place::of(function, call) })
                }
                CalleeKind::Builtin(builtin) => {
                    outline.has_collective |= builtin.convergence() == Convergence::All
                }
                CalleeKind::Unknown => {}
            }
        }
        let is_local = |variable: &Variable| is_in_local_memory(variable, context.target());
        function.for_each_global(&mut |name| {
            if seen.insert(name) && context.variable(name).is_some_and(is_local) {
                outline.local_variables.push(name);
            }
        });
        outline.needs_divergence = DivergenceLints::apply_to(function, &outline);
        outline
    }
}

/// What a function does to memory. It is made for all that kernels reach.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemorySummary {
    /// For each parameter, the bytes from it that the function may write.
    pub(super) written: Vec<Option<ByteRange>>,
    /// The integer that it returns.
    pub(super) result: Option<Expr>,
    pub(super) lints: MemoryLints,
    pub(super) findings: Vec<Finding>,
}

impl MemorySummary {
    /// `None` if nothing is known.
    pub fn of(function: &Function, context: &dyn LintContext) -> Option<MemorySummary> {
        let model = FunctionModel::new(function, context)?;
        let mut findings = Vec::new();
        let lints = MemoryLints::check(&model, &mut findings);
        Some(MemorySummary { written: written(&model), result: result(&model), lints, findings })
    }
}

fn written(model: &FunctionModel) -> Vec<Option<ByteRange>> {
    let mut written: Vec<Option<ByteRange>> = vec![None; model.function.signature.params().len()];
    for access in model.accesses.iter().filter(|access| access.kind.may_write()) {
        if let ObjectBase::Param(index) = model.objects[access.object].base {
            let so_far = &mut written[index as usize];
            *so_far = Some(hull(so_far.as_ref().unwrap_or(&access.bytes), &access.bytes));
        }
    }
    written
}

fn result(model: &FunctionModel) -> Option<Expr> {
    let returned = model.sole_return()?;
    SymbolicExecution::first(model, returned.block).value(returned.value)
}

/// The results of the lints that ask whether work-items agree. That is dear, so it is made only for
/// the functions whose [`Outline`] says so, and for their callers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DivergenceSummary {
    pub(super) lints: DivergenceLints,
    pub(super) findings: Vec<Finding>,
}

impl DivergenceSummary {
    /// `None` if nothing is known.
    pub fn of(function: &Function, context: &dyn LintContext) -> Option<DivergenceSummary> {
        let model = FunctionModel::new(function, context)?;
        let mut findings = Vec::new();
        let lints = DivergenceLints::check(&model, &mut findings);
        Some(DivergenceSummary { lints, findings })
    }
}
