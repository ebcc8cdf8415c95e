//! What the optimiser learns about other functions.
//!
//! Each answer is a query of its own, so an edit that leaves it equal goes no further.

use std::sync::Arc;

use macro_rules_attribute::apply;

use super::inputs::{global, settings};
use super::steps::{PassContext, before};
use super::why::query;
use super::{Database, Global};
use crate::ir::{Function, Symbol, Type};
use crate::passes::Kind;
use crate::passes::optimize::{Callees, Effects, Inlinable};

#[apply(query!)]
#[fact(Body)]
#[salsa::tracked]
fn optimized(db: &dyn Database, input: Global, end: usize) -> Option<Arc<Function>> {
    before(db, input, end).cloned()
}

#[apply(query!)]
#[fact(Effects)]
#[salsa::tracked(returns(copy))]
fn declared_effects(db: &dyn Database, input: Global) -> Option<(Type, Effects)> {
    let function = input.function(db).as_ref()?;
    let effects =
        Effects::of_declaration(function.name, function.signature, settings(db).target(db));
    Some((function.signature.ty, effects))
}

#[apply(query!)]
#[fact(Effects)]
#[salsa::tracked(returns(copy))]
fn defined_effects(db: &dyn Database, input: Global, end: usize) -> Option<(Type, Effects)> {
    let function = optimized(db, input, end).as_ref()?;
    let context = PassContext::new(db, input, end - 1, function);
    Some((function.signature.ty, Effects::of_definition(function, &context)))
}

#[apply(query!)]
#[fact(Inlinable)]
#[salsa::tracked(returns(copy))]
fn inlinable(db: &dyn Database, input: Global, end: usize) -> Option<Inlinable> {
    Inlinable::of(optimized(db, input, end).as_ref()?)
}

impl PassContext<'_> {
    /// The stage after the run of optimisation passes that this one is in.
    fn end_of_run(&self) -> usize {
        let rest = &settings(self.db).pipeline(self.db)[self.stage..];
        self.stage + rest.iter().take_while(|pass| pass.kind == Kind::Optimize).count()
    }

    /// Whether asking for a definition's final body cannot lead back to this query. The cycles
    /// know nothing of the calls that passes introduce.
    fn may_wait_for(&self, callee: Symbol) -> bool {
        self.input.cycle(self.db).binary_search(&callee).is_err()
            && self.function.introduced.iter().all(|introduced| introduced.0 != callee)
            && !callee.as_str().starts_with("llvm.")
    }

    fn finished_callee(&self, name: Symbol) -> Option<Global> {
        let input = self.may_wait_for(name).then(|| global(self.db, name))?;
        input.header(self.db).as_ref()?.is_definition.then_some(input)
    }
}

impl Callees for PassContext<'_> {
    fn effects(&self, function: Symbol) -> Option<(Type, Effects)> {
        let input = global(self.db, function);
        let header = input.header(self.db).as_ref()?;
        match header.is_definition {
            false => declared_effects(self.db, input),
            // The lowering for 1.2 promotes variables before there is any pipeline.
            true if self.end_of_run() > 0 && self.may_wait_for(function) => {
                defined_effects(self.db, input, self.end_of_run())
            }
            true => Some((header.signature.ty, Effects::UNKNOWN)),
        }
    }

    fn inlinable(&self, function: Symbol) -> Option<Inlinable> {
        inlinable(self.db, self.finished_callee(function)?, self.end_of_run())
    }

    fn can_call_back(&self, function: Symbol) -> bool {
        self.input.cycle(self.db).binary_search(&function).is_ok()
    }

    fn body(&self, function: Symbol) -> Option<&Arc<Function>> {
        optimized(self.db, self.finished_callee(function)?, self.end_of_run()).as_ref()
    }
}
