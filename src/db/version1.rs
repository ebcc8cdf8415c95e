//! The queries that turn a 2.0 program into a 1.2 one.
//!
//! They run in a database of their own, whose inputs are the functions as they were read. What
//! they make is loaded into the main one, where a copy is a function like any other.

use std::sync::{Arc, PoisonError};

use super::inputs::{global, settings};
use super::steps::PassContext;
use super::{Database, Db, Global, poll};
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::ir::{Function, Symbol};
use crate::opencl::Space;
use crate::passes::lower::generic::{self, Analysis, Instance, Summary};
use crate::passes::lower::ocl20to12::{self, LoweredFunction};
use crate::verify;

impl Db {
    /// What the callers of a definition need to know of its pointers.
    pub fn pointer_summary(&self, function: Symbol) -> Option<&Summary> {
        summary_of(self, function)
    }

    /// `None` unless the original is a definition.
    pub fn lowered_function(&self, instance: &Instance) -> Option<Arc<LoweredFunction>> {
        lowered(self, definition(self, instance.original)?, instance.spaces.clone()).clone()
    }
}

fn definition(db: &dyn Database, name: Symbol) -> Option<Global> {
    let input = global(db, name);
    input.header(db).is_some_and(|header| header.is_definition).then_some(input)
}

fn summary_of(db: &dyn Database, name: Symbol) -> Option<&Summary> {
    summary(db, definition(db, name)?).as_ref()
}

#[salsa::tracked]
fn summary(db: &dyn Database, input: Global) -> Option<Summary> {
    Some(analysis(db, input).as_ref()?.summary.clone())
}

#[salsa::tracked]
fn analysis(db: &dyn Database, input: Global) -> Option<Analysis> {
    poll(db);
    let function = input.function(db).as_ref().filter(|function| function.is_definition())?;
    if let Some(&leader) = input.cycle(db).first() {
        let all = cycle_analyses(db, global(db, leader));
        return all.iter().find(|analysis| analysis.function.name == function.name).cloned();
    }
    let _span =
        tracing::info_span!("pass", pass = "infer-pointers", function = %function.name).entered();
    let context = PassContext::new(db, input, 0, function);
    Some(generic::analyze(function, &context, &|name| summary_of(db, name)))
}

#[salsa::tracked]
fn cycle_analyses(db: &dyn Database, leader: Global) -> Vec<Analysis> {
    let members =
        leader.cycle(db).iter().filter_map(|&name| definition(db, name)?.function(db).as_ref());
    let members: Vec<&Arc<Function>> = members.collect();
    let Some(first) = members.first() else { return Vec::new() };
    let context = PassContext::new(db, leader, 0, first);
    generic::analyze_cycle(&members, &context, &|name| summary_of(db, name))
}

#[salsa::tracked]
fn lowered(db: &dyn Database, input: Global, spaces: Vec<Space>) -> Option<Arc<LoweredFunction>> {
    poll(db);
    let (original, analysis) = (input.function(db).as_ref()?, analysis(db, input).as_ref()?);
    (spaces.len() == analysis.summary.key_length()).then_some(())?;
    let _span =
        tracing::info_span!("pass", pass = ocl20to12::NAME, function = %original.name).entered();
    let context = PassContext::new(db, input, 0, original);
    let mut lowered = ocl20to12::lower_function(original, analysis, &spaces, &context, &|name| {
        summary_of(db, name)
    });
    db.shared()
        .recompiled
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .insert(lowered.function.name);
    if *settings(db).verify_each(db) && lowered.errors.is_empty() {
        let verdict = verify::function(&lowered.function, settings(db).target(db));
        lowered.errors.extend(verdict.into_iter().find(Diagnostic::is_error).map(|error| {
            let message = format!(
                "pass `{}` on `{}` left invalid IR: {}",
                ocl20to12::NAME,
                original.name,
                error.message
            );
            Diagnostic::error(INTERNAL_ERROR, Place::Global(original.name), message)
                .note("this is a fault in respin")
        }));
    }
    Some(Arc::new(lowered))
}
