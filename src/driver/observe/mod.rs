//! Tells a profile what a build did, in `tracing` events. Nothing is worked out unless a subscriber
//! wants its target, or the recipe asks for it.

mod graphs;
mod history;
mod listing;
mod remarks;

use std::fmt::Display;

use rustc_hash::FxHashMap;
use tracing::{Level, enabled, info, info_span};

use super::assemble::finished_module;
use super::version1::Program;
use super::{Goal, Located, prune, schedule};
use crate::analysis::References;
use crate::back::llvm::Templates;
pub use crate::db::COUNTS;
use crate::db::{self, Db, Global, Why, code_size};
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Symbol};
use crate::passes::optimize::{GLOBAL_DCE, source_name};
use crate::passes::{Kind, Pass, Recipe};

/// The target of the events that say why each function was recompiled.
pub const CAUSES: &str = "profile::causes";
/// The target of the events with what each pass changed in some of the recompiled functions.
pub const HISTORY: &str = "profile::history";
/// The target of the events that say whether a build failed, and why.
pub const OUTCOMES: &str = "profile::outcomes";
/// The target of the events with the listings and graphs that a recipe asks for.
pub const TEXTS: &str = "profile::texts";

/// A module on which the passes have run.
pub struct Observed<'a> {
    pub db: &'a Db,
    pub module: &'a Module,
    pub program: Option<&'a Program>,
    pub references: &'a References,
    pub inputs: &'a [Global],
    pub recipe: &'a Recipe,
    /// The globals that metadata mentions.
    pub pinned: &'a [Symbol],
}

impl Observed<'_> {
    /// Emits all that is wanted, and returns the remarks. `result` is as far as `goal` goes.
    pub fn report(&self, goal: Goal, result: &Module, templates: &Templates) -> Vec<Diagnostic> {
        let is_inspected = self.recipe.inspection.is_on();
        let (counts, history) =
            (enabled!(target: COUNTS, Level::INFO), enabled!(target: HISTORY, Level::INFO));
        if !(is_inspected || counts || history) {
            return Vec::new();
        }
        let _span = info_span!("profile").entered();
        let pipeline = self.db.pipeline();
        let lowering = pipeline.iter().take_while(|pass| pass.kind == Kind::Lower).count();
        let done = if goal == Goal::Output { pipeline } else { &pipeline[..lowering] };
        if counts {
            self.count(result, done);
        }
        if history {
            history::emit(self, templates, done);
        }
        match goal {
            _ if !is_inspected => Vec::new(),
            Goal::Output => self.inspect(pipeline, result, templates),
            Goal::Diagnostics => {
                let (output, templates) = self.finish(pipeline);
                self.inspect(pipeline, &output, &templates)
            }
        }
    }

    fn count(&self, result: &Module, done: &[&Pass]) {
        self.db.report_reuses(self.definitions().map(|index| self.inputs[index]), done);
        let functions = &self.module.functions;
        let sizes: FxHashMap<Symbol, usize> =
            result.functions.iter().map(|it| (it.item.name, code_size(&it.item))).collect();
        let defined = |node: usize| functions.get(node).filter(|it| it.item.is_definition());
        // Callees first, as the critical path is found in one sweep.
        for &index in self.references.components.iter().flatten() {
            let Some(function) = defined(index).map(|bound| &*bound.item) else { continue };
            let (before, after) =
                (code_size(function), sizes.get(&function.name).copied().unwrap_or(0));
            let (is_kernel, function) = (function.signature.is_kernel(), function.name);
            info!(name: "function", target: COUNTS, %function, before, after, is_kernel);
            for callee in self.references.referenced_by(index).filter_map(defined) {
                info!(name: "use", target: COUNTS, %function, callee = %callee.item.name);
            }
        }
    }

    /// Runs what a check has left of the pipeline, as that is what the user asks to see.
    fn finish(&self, pipeline: &[&Pass]) -> (Module, Templates) {
        let inputs = self.inputs;
        schedule::callees_first(self.module, self.references, self.db.clone(), |db, index| {
            db::finished(db, inputs[index]);
        });
        let (mut output, templates) =
            finished_module(self.db, self.module, inputs, &mut Vec::new());
        if pipeline.iter().any(|pass| pass.name == GLOBAL_DCE) {
            prune::remove_unused(&mut output, self.pinned);
        }
        (output, templates)
    }

    fn inspect(
        &self,
        pipeline: &[&'static Pass],
        output: &Module,
        templates: &Templates,
    ) -> Vec<Diagnostic> {
        let inspection = &self.recipe.inspection;
        listing::emit(self, templates, pipeline);
        if inspection.cfg {
            graphs::emit_cfgs(self, output, templates);
        }
        if inspection.call_graph {
            graphs::emit_call_graph(self, output);
        }
        if inspection.remarks.is_empty() { Vec::new() } else { remarks::gather(self) }
    }

    fn name(&self, index: usize) -> Symbol {
        self.module.functions[index].item.name
    }

    fn definitions(&self) -> impl Iterator<Item = usize> {
        (0..self.inputs.len()).filter(|&index| self.module.functions[index].item.is_definition())
    }

    /// The definitions that the user wants to see.
    fn chosen(&self) -> impl Iterator<Item = usize> {
        self.definitions().filter(|&index| self.is_chosen(self.name(index)))
    }

    fn is_chosen(&self, function: Symbol) -> bool {
        let wanted = &self.recipe.inspection.functions;
        let original = self.program.map_or(function, |program| program.original(function));
        let names = || [function.to_string(), original.to_string(), source_name(original)];
        wanted.is_empty() || names().iter().any(|name| wanted.contains(name))
    }
}

/// Whether anything will look at the functions between passes.
pub fn wants_bodies(recipe: &Recipe) -> bool {
    recipe.inspection.is_on() || enabled!(target: HISTORY, Level::INFO)
}

/// Says how the build of `module` has ended: it failed if one of `diagnostics` is an error.
///
/// A session does so itself. Its caller may do so again, if it knows of more errors, such as an
/// output that cannot be written, or settings that kept the build from starting.
pub fn emit_outcome(module: impl Display, diagnostics: &[Located]) {
    if !enabled!(target: OUTCOMES, Level::INFO) {
        return;
    }
    info!(name: "outcome", target: OUTCOMES, %module);
    for error in diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
        let span = &error.place.span;
        let place = format!("{}:{}:{}", span.file.display(), span.line, span.column);
        info!(name: "error", target: OUTCOMES, %module, place, code = error.code, text = error.message);
    }
}

pub fn wants_causes() -> bool {
    enabled!(target: CAUSES, Level::INFO)
}

pub fn emit_causes(why: &Why) {
    info!(name: "explained", target: CAUSES, recompiled = why.causes.len());
    for (function, cause) in &why.causes {
        info!(
            name: "cause",
            target: CAUSES,
            %function,
            reason = cause.sentence(*function),
            code = cause.root.code(),
            summary = cause.summary(),
            culprit = cause.culprit.map(tracing::field::display),
            via = cause.links().find_map(|link| link.subject).map(tracing::field::display),
        );
    }
    for (function, stop) in &why.stops {
        info!(name: "stop", target: CAUSES, %function, reason = stop.sentence(*function));
    }
}
