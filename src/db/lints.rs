//! The lints' summaries of each function. They read the input, so no pass's result depends on them,
//! nor they on any.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::cached::{Accesses, Surroundings};
use super::inputs::{global, settings};
use super::{Database, Global, cached, is_cancellation, poll};
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::ir::{Function, Symbol, Target, Variable};
use crate::lints::{self, Barriers, LintContext, Linted, MemorySummary, Outline, Scope, Transfer};

/// A transfer is asked for from the top down, so its depth of calls is limited by the stack.
const MAX_TRANSFER_HEIGHT: u32 = 24;

/// All that the lints know of a definition. Ask for callees first.
///
/// # Errors
///
/// If a lint panics.
pub fn linted(
    db: &dyn Database,
    input: Global,
    no_fp64: bool,
) -> Result<Option<Linted<'_>>, Box<Diagnostic>> {
    let Some(function) = input.function(db).as_deref().filter(|f| f.is_definition()) else {
        return Ok(None);
    };
    let gather = || Linted {
        function,
        outline: outline(db, input),
        memory: memory(db, input).memory.as_deref(),
        barriers: barriers(db, input).as_ref(),
        first_double: no_fp64.then(|| first_double(db, input).as_ref()).flatten(),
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

/// Runs a lint's function on a definition.
fn with<T>(
    db: &dyn Database,
    input: Global,
    run: impl FnOnce(&Function, &dyn LintContext) -> Option<T>,
) -> Option<T> {
    poll(db);
    let function = input.function(db).as_ref().filter(|function| function.is_definition())?;
    let _span = tracing::info_span!("lint", function = %function.name).entered();
    run(function, &Viewpoint { db, input })
}

#[salsa::tracked]
fn outline(db: &dyn Database, input: Global) -> Outline {
    with(db, input, |function, program| Some(Outline::of(function, program))).unwrap_or_default()
}

/// Whether a function reaches a collective, and how deep its calls go, up to a limit.
#[salsa::tracked(returns(copy))]
fn reach(db: &dyn Database, input: Global) -> (bool, u32) {
    let (outline, viewpoint) = (outline(db, input), Viewpoint { db, input });
    let callees = outline.calls.iter().filter_map(|call| viewpoint.callee(call.0));
    callees.map(|callee| reach(db, callee)).fold((outline.has_collective, 0), |own, callee| {
        (own.0 || callee.0, own.1.max(callee.1.min(MAX_TRANSFER_HEIGHT) + 1))
    })
}

#[salsa::tracked]
fn memory(db: &dyn Database, input: Global) -> Accesses {
    let viewpoint = Viewpoint { db, input };
    let callee = |name| viewpoint.callee(name).map(|callee| memory(db, callee));
    let make = |program: &dyn LintContext| with(db, input, |it, _| MemorySummary::of(it, program));
    cached::accesses_or(db, input, Surroundings { program: &viewpoint, callee: &callee }, make)
}

#[salsa::tracked]
fn barriers(db: &dyn Database, input: Global) -> Option<Barriers> {
    reach(db, input).0.then(|| with(db, input, Barriers::of))?
}

#[salsa::tracked]
fn work_group_transfer(db: &dyn Database, input: Global) -> Option<Transfer> {
    with(db, input, |function, program| Transfer::of(function, program, Scope::WorkGroup))
}

#[salsa::tracked]
fn sub_group_transfer(db: &dyn Database, input: Global) -> Option<Transfer> {
    with(db, input, |function, program| Transfer::of(function, program, Scope::SubGroup))
}

#[salsa::tracked]
fn first_double(db: &dyn Database, input: Global) -> Option<Place> {
    with(db, input, |function, _| lints::first_double(function))
}

/// The module, as a query on `input` may see it.
struct Viewpoint<'db> {
    db: &'db dyn Database,
    input: Global,
}

impl Viewpoint<'_> {
    /// A definition whose queries cannot lead back to this one.
    fn callee(&self, name: Symbol) -> Option<Global> {
        let is_outside = self.input.cycle(self.db).binary_search(&name).is_err();
        (is_outside && self.is_defined(name)).then(|| global(self.db, name))
    }
}

impl LintContext for Viewpoint<'_> {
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
        reach(self.db, global(self.db, function)).0
    }

    fn barriers(&self, function: Symbol) -> Option<&Barriers> {
        barriers(self.db, self.callee(function)?).as_ref()
    }

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&Transfer> {
        let callee = self
            .callee(function)
            .filter(|&callee| reach(self.db, callee).1 <= MAX_TRANSFER_HEIGHT)?;
        match scope {
            Scope::WorkGroup => work_group_transfer(self.db, callee).as_ref(),
            Scope::SubGroup => sub_group_transfer(self.db, callee).as_ref(),
        }
    }

    fn poll(&self) {
        poll(self.db);
    }
}
