//! The queries that infer the spaces of generic pointers, and make a copy for each choice of them.
//!
//! They serve the module passes `ocl20to12` and `infer-address-spaces`, in those stages' databases.

use std::sync::Arc;

use macro_rules_attribute::apply;

use super::faults::Attempt;
use super::inputs::{definition, global, settings};
use super::observe::PassSpan;
use super::steps::PassContext;
use super::why::{self, query};
use super::{Database, Db, Global, poll};
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR};
use crate::ir::{Function, Symbol};
use crate::passes::lower::ocl20to12::{self, LoweredFunction};
use crate::passes::module::Specialization;
use crate::passes::optimize::may_change;
use crate::passes::spaces::{self, Analysis, Instance, Purpose, Summary, Variant};

impl Db {
    /// What the callers of a definition need to know of its pointers.
    pub fn pointer_summary(&self, function: Symbol, purpose: Purpose) -> Option<&Summary> {
        summary_of(self, function, purpose)
    }

    /// `None` unless the original is a definition, and has such an instance.
    pub fn lowered_function(&self, instance: &Instance) -> Option<Arc<LoweredFunction>> {
        lowered(self, definition(self, instance.original)?, instance.clone()).clone()
    }

    pub fn specialized_function(&self, variant: &Variant) -> Specialization {
        specialized(self, global(self, variant.original), variant.clone()).clone()
    }
}

/// The optimisation takes a function that it must not copy or change for a declaration.
fn body(db: &dyn Database, input: Global, purpose: Purpose) -> Option<&Arc<Function>> {
    input.function(db).as_ref().filter(|function| {
        function.is_definition()
            && (purpose == Purpose::Lower
                || may_change(function) && !function.placement.linkage.is_interposable())
    })
}

/// The module pass that this database serves.
fn pass_name(db: &dyn Database) -> &'static str {
    settings(db).pipeline(db)[0].name
}

fn attempt<'a>(db: &'a dyn Database, function: &Function) -> Attempt<'a> {
    Attempt { db, pass: pass_name(db), function: function.name }
}

fn note_recompiled(db: &dyn Database, name: Symbol) {
    why::note_run(db, pass_name(db), name);
    db.shared().recompiled.lock().insert(name);
}

fn summary_of(db: &dyn Database, name: Symbol, purpose: Purpose) -> Option<&Summary> {
    summary(db, definition(db, name)?, purpose).as_ref()
}

#[apply(query!)]
#[fact(Pointers)]
#[salsa::tracked]
fn summary(db: &dyn Database, input: Global, purpose: Purpose) -> Option<Summary> {
    Some(analysis(db, input, purpose).as_ref()?.summary.clone())
}

#[apply(query!)]
#[fact(Analysis)]
#[salsa::tracked]
fn analysis(db: &dyn Database, input: Global, purpose: Purpose) -> Option<Analysis> {
    poll(db);
    let function = body(db, input, purpose)?;
    if let Some(&leader) = input.cycle(db).first() {
        let all = cycle_analyses(db, global(db, leader), purpose);
        return all.iter().find(|analysis| analysis.function.name == function.name).cloned();
    }
    let _span = PassSpan::enter(db, "infer-pointers", None, function);
    let context = PassContext::on_input(db, input, function);
    let callees = |name| summary_of(db, name, purpose);
    let analyze = || spaces::analyze(function, &context, &callees, purpose);
    Some(attempt(db, function).run(analyze).unwrap_or_else(|it| failed(function, &it)))
}

#[apply(query!)]
#[fact(Analysis)]
#[salsa::tracked]
fn cycle_analyses(db: &dyn Database, leader: Global, purpose: Purpose) -> Vec<Analysis> {
    let members =
        leader.cycle(db).iter().filter_map(|&name| body(db, definition(db, name)?, purpose));
    let members: Vec<&Arc<Function>> = members.collect();
    let Some(first) = members.first() else { return Vec::new() };
    let context = PassContext::on_input(db, leader, first);
    let outside = |name| summary_of(db, name, purpose);
    attempt(db, first)
        .run(|| spaces::analyze_cycle(&members, &context, &outside, purpose))
        .unwrap_or_else(|fault| members.iter().map(|member| failed(member, &fault)).collect())
}

fn failed(function: &Arc<Function>, fault: &Diagnostic) -> Analysis {
    let mut analysis = Analysis::empty(function);
    analysis.errors.push(fault.clone());
    analysis
}

fn fault_in(analysis: &Analysis) -> Result<(), Box<Diagnostic>> {
    let fault = analysis.errors.iter().find(|error| error.code == INTERNAL_ERROR);
    fault.map_or(Ok(()), |fault| Err(fault.clone().into()))
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn lowered(db: &dyn Database, input: Global, instance: Instance) -> Option<Arc<LoweredFunction>> {
    poll(db);
    let original = input.function(db).as_ref()?;
    let analysis = analysis(db, input, Purpose::Lower).as_ref()?;
    let summary = &analysis.summary;
    let exists = instance.spaces.len() == summary.key_length()
        && (instance.takes_scratch == summary.takes_scratch || summary.is_kernel);
    if !exists {
        return None;
    }
    let span = PassSpan::enter(db, pass_name(db), None, original);
    let context = PassContext::on_input(db, input, original);
    let attempt = attempt(db, original);
    let callees = |name| summary_of(db, name, Purpose::Lower);
    let lower = || ocl20to12::lower_function(original, analysis, &instance, &context, &callees);
    let result = fault_in(analysis).and_then(|()| attempt.run(lower)).and_then(|lowered| {
        if lowered.errors.is_empty() {
            attempt.verify(&lowered.function)?;
        }
        Ok(lowered)
    });
    let lowered = result.unwrap_or_else(|fault| LoweredFunction::rejected(original, vec![*fault]));
    note_recompiled(db, lowered.function.name);
    span.record_result(&lowered.function);
    Some(Arc::new(lowered))
}

#[apply(query!)]
#[fact(Code)]
#[salsa::tracked]
fn specialized(db: &dyn Database, input: Global, variant: Variant) -> Specialization {
    poll(db);
    let Some(analysis) = analysis(db, input, Purpose::Optimize) else { return Ok(None) };
    fault_in(analysis)?;
    let original = &analysis.function;
    let span = PassSpan::enter(db, pass_name(db), None, original);
    let context = PassContext::on_input(db, input, original);
    let attempt = attempt(db, original);
    let callees = |name| summary_of(db, name, Purpose::Optimize);
    let specialize = || spaces::specialize(analysis, &variant, &context, &callees);
    let Some(result) = attempt.run(specialize)? else { return Ok(None) };
    attempt.verify(&result.function)?;
    note_recompiled(db, original.name);
    span.record_result(&result.function);
    Ok(Some(Arc::new(result)))
}
