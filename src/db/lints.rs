//! The lints' summaries of each function. They read the input, so no pass's result depends on them,
//! nor they on any.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::cached::{SharedSummary, Surroundings};
use super::inputs::{global, settings};
use super::{Database, Global, cached, is_cancellation, poll};
use crate::builtins::Scope;
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::ir::{Function, Symbol, Target, Variable};
use crate::lints::{
    DivergenceSummary, LintContext, LintedFunction, MemorySummary, Outline, TransferFunction,
};

/// A transfer function is asked for from the top down, so its depth of calls is limited by the
/// stack.
const MAX_TRANSFER_HEIGHT: u32 = 24;

/// All that the lints know of a definition. Ask for callees first.
///
/// # Errors
///
/// If a lint panics.
pub fn linted(
    db: &dyn Database,
    input: Global,
) -> Result<Option<LintedFunction<'_>>, Box<Diagnostic>> {
    let Some(function) = input.function(db).as_deref().filter(|f| f.is_definition()) else {
        return Ok(None);
    };
    let gather = || LintedFunction {
        function,
        outline: outline(db, input),
        memory: memory(db, input).memory.as_deref(),
        divergence: divergence(db, input).as_ref(),
    };
    match catch_unwind(AssertUnwindSafe(gather)) {
        Ok(linted) => Ok(Some(linted)),
        Err(payload) if is_cancellation(&*payload) => resume_unwind(payload),
        Err(_) => {
            let message = format!("a lint panicked on `{}`", function.name);
            let error = Diagnostic::error(INTERNAL_ERROR, Place::Global(function.name), message);
            Err(error.help("`--no-lints` gets past this").into())
        }
    }
}

/// Makes one of the summaries of a definition.
fn summarize<T>(
    db: &dyn Database,
    input: Global,
    run: impl FnOnce(&Function, &dyn LintContext) -> Option<T>,
) -> Option<T> {
    poll(db);
    let function = input.function(db).as_ref().filter(|function| function.is_definition())?;
    let _span = tracing::info_span!("lint", function = %function.name).entered();
    run(function, &QueryContext { db, input })
}

#[salsa::tracked]
fn outline(db: &dyn Database, input: Global) -> Outline {
    summarize(db, input, |it, context| Some(Outline::of(it, context))).unwrap_or_default()
}

/// What holds of a function together with all that it calls.
#[derive(Clone, Copy, PartialEq, Eq)]
struct CallTree {
    has_collective: bool,
    needs_divergence: bool,
    /// How deep its calls go. It stops just past the limit, so that most edits leave it equal.
    height: u32,
}

#[salsa::tracked(returns(copy))]
fn call_tree(db: &dyn Database, input: Global) -> CallTree {
    let &Outline { has_collective, needs_divergence, ref calls, .. } = outline(db, input);
    let mut all = CallTree { has_collective, needs_divergence, height: 0 };
    let context = QueryContext { db, input };
    for callee in calls.iter().filter_map(|call| context.callee(call.callee)) {
        let below = call_tree(db, callee);
        all.has_collective |= below.has_collective;
        all.needs_divergence |= below.needs_divergence;
        all.height = all.height.max(below.height.min(MAX_TRANSFER_HEIGHT) + 1);
    }
    all
}

#[salsa::tracked]
fn memory(db: &dyn Database, input: Global) -> SharedSummary {
    let context = QueryContext { db, input };
    let callee = |name| context.callee(name).map(|callee| memory(db, callee));
    let make =
        |context: &dyn LintContext| summarize(db, input, |it, _| MemorySummary::of(it, context));
    cached::summary_or(db, input, Surroundings { context: &context, callee: &callee }, make)
}

#[salsa::tracked]
fn divergence(db: &dyn Database, input: Global) -> Option<DivergenceSummary> {
    if !call_tree(db, input).needs_divergence {
        return None;
    }
    summarize(db, input, DivergenceSummary::of)
}

#[salsa::tracked]
fn work_group_transfer(db: &dyn Database, input: Global) -> Option<TransferFunction> {
    summarize(db, input, |it, context| TransferFunction::of(it, context, Scope::WorkGroup))
}

#[salsa::tracked]
fn sub_group_transfer(db: &dyn Database, input: Global) -> Option<TransferFunction> {
    summarize(db, input, |it, context| TransferFunction::of(it, context, Scope::SubGroup))
}

/// The module, as a query on `input` may see it.
struct QueryContext<'db> {
    db: &'db dyn Database,
    input: Global,
}

impl QueryContext<'_> {
    /// A definition whose queries cannot lead back to this one.
    fn callee(&self, name: Symbol) -> Option<Global> {
        let is_outside = self.input.cycle(self.db).binary_search(&name).is_err();
        (is_outside && self.is_defined(name)).then(|| global(self.db, name))
    }
}

impl LintContext for QueryContext<'_> {
    fn target(&self) -> &Target {
        settings(self.db).target(self.db)
    }

    fn is_defined(&self, function: Symbol) -> bool {
        let header = global(self.db, function).header(self.db);
        header.is_some_and(|header| header.is_definition && !header.linkage.is_interposable())
    }

    fn variable(&self, name: Symbol) -> Option<&Variable> {
        global(self.db, name).variable(self.db).as_deref()
    }

    fn memory(&self, function: Symbol) -> Option<&MemorySummary> {
        memory(self.db, self.callee(function)?).memory.as_deref()
    }

    fn synchronizes(&self, function: Symbol) -> bool {
        call_tree(self.db, global(self.db, function)).has_collective
    }

    fn divergence(&self, function: Symbol) -> Option<&DivergenceSummary> {
        divergence(self.db, self.callee(function)?).as_ref()
    }

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&TransferFunction> {
        let callee = self
            .callee(function)
            .filter(|&callee| call_tree(self.db, callee).height <= MAX_TRANSFER_HEIGHT)?;
        match scope {
            Scope::WorkGroup => work_group_transfer(self.db, callee).as_ref(),
            Scope::SubGroup => sub_group_transfer(self.db, callee).as_ref(),
        }
    }

    fn poll(&self) {
        poll(self.db);
    }
}
