//! What the optimiser learns about other functions.
//!
//! Each answer is a query of its own, so an edit that leaves it equal goes no further.

use std::sync::Arc;

use macro_rules_attribute::apply;

use super::inputs::{self, global, settings};
use super::steps::{PassContext, before};
use super::why::{self, query};
use super::{Database, Global, cached};
use crate::ir::{Function, Symbol, Type};
use crate::passes::Kind;
use crate::passes::optimize::{Callees, Effects, Inlinable};

/// The position at which a pass sees a callee; `None` if it may not wait for that one.
pub type SeenAt = Option<usize>;

#[apply(query!)]
#[fact(Body)]
#[salsa::tracked]
pub fn optimized(db: &dyn Database, input: Global, end: usize) -> Option<Arc<Function>> {
    let function = cached::optimized(db, input, end).or_else(|| before(db, input, end).cloned())?;
    // The cache only knows which bodies the passes looked at.
    why::note_inlining(db, |callee| function.sites.iter().any(|site| site.callee == callee));
    Some(function)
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
    let find = || Effects::of_definition(function, &PassContext::at(db, input, end - 1, function));
    let effects = cached::summary(db, input, end).map_or_else(find, |summary| summary.effects);
    Some((function.signature.ty, effects))
}

#[apply(query!)]
#[fact(Inlinable)]
#[salsa::tracked(returns(copy))]
pub fn inlinable(db: &dyn Database, input: Global, end: usize) -> Option<Inlinable> {
    let function = optimized(db, input, end).as_ref()?;
    let find = || find_inlinable(db, input, function);
    cached::summary(db, input, end).map_or_else(find, |summary| summary.inlinable)
}

/// What [`inlinable`] answers, worked out from the optimised `function`.
pub fn find_inlinable(db: &dyn Database, input: Global, function: &Function) -> Option<Inlinable> {
    Inlinable::of(function, !input.cycle(db).is_empty(), settings(db).target(db))
}

/// A callee whose body can be had, and the position at which to take it.
pub fn definition(db: &dyn Database, name: Symbol, seen_at: SeenAt) -> Option<(Global, usize)> {
    let end = seen_at?;
    Some((inputs::definition(db, name)?, end))
}

pub fn effects(db: &dyn Database, name: Symbol, seen_at: SeenAt) -> Option<(Type, Effects)> {
    let input = global(db, name);
    let header = input.header(db).as_ref()?;
    match seen_at {
        _ if !header.is_definition => declared_effects(db, input),
        Some(end) => defined_effects(db, input, end),
        None => Some((header.signature.ty, Effects::UNKNOWN)),
    }
}

impl PassContext<'_> {
    /// The position after the run of optimisation passes that this one is in, if asking for the callee
    /// there cannot lead back to this query.
    pub fn seen_at(&self, callee: Symbol) -> SeenAt {
        let position = self.position?;
        let rest = &settings(self.db).pipeline(self.db)[position..];
        let end = position + rest.iter().take_while(|pass| pass.kind == Kind::Optimize).count();
        // The cycles know nothing of the calls that passes introduce.
        let may_wait = !self.can_call_back(callee)
            && self.function.introduced.iter().all(|&(introduced, _)| introduced != callee)
            && !callee.is_llvm_reserved();
        // A callee's summary is made in the context of the last pass before `end`.
        (may_wait && end > 0).then_some(end)
    }
}

impl Callees for PassContext<'_> {
    fn effects(&self, function: Symbol) -> Option<(Type, Effects)> {
        effects(self.db, function, self.seen_at(function))
    }

    fn inlinable(&self, function: Symbol) -> Option<Inlinable> {
        let (input, end) = definition(self.db, function, self.seen_at(function))?;
        inlinable(self.db, input, end)
    }

    fn can_call_back(&self, function: Symbol) -> bool {
        self.input.cycle(self.db).binary_search(&function).is_ok()
    }

    fn body(&self, function: Symbol) -> Option<&Arc<Function>> {
        let (input, end) = definition(self.db, function, self.seen_at(function))?;
        optimized(self.db, input, end).as_ref()
    }
}
