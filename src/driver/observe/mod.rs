//! Tells a profile what a build did, in `tracing` events. Nothing is worked out unless a subscriber
//! wants its target, or the recipe asks for it.

mod graphs;
mod history;
mod listing;
mod remarks;

use std::fmt::Display;

use rustc_hash::FxHashMap;
use tracing::{Level, enabled, info, info_span};

use super::Located;
use super::engine::FunctionStage;
use crate::builtins::source_name;
pub use crate::db::COUNTS;
use crate::db::{Db, Global, Why};
use crate::diagnostic::Diagnostic;
pub use crate::front::CAUSES;
use crate::ir::{Module, Program, Symbol};
use crate::passes::{Inspection, Kind, Pass, Recipe, Stage};

/// The target of the events with what each pass changed in some of the recompiled functions.
pub const HISTORY: &str = "profile::history";
/// The target of the events that say whether a build failed, and why.
pub const OUTCOMES: &str = "profile::outcomes";
/// The target of the events with the listings and graphs that a recipe asks for.
pub const TEXTS: &str = "profile::texts";

/// Emits all that is wanted, and returns the remarks.
///
/// `past` are the stages that ran, `stages` those of them that are stages of functions, and
/// `output` what came of it all. Sizes and the call graph start from the first of them.
pub fn report(stages: &[Observed], past: &[Stage], output: &Program) -> Vec<Diagnostic> {
    let first = &stages[0];
    let inspection = &first.recipe.inspection;
    let wants_counts = enabled!(target: COUNTS, Level::INFO);
    let wants_history = enabled!(target: HISTORY, Level::INFO);
    if !(inspection.is_on() || wants_counts || wants_history) {
        return Vec::new();
    }
    let _span = info_span!("profile").entered();
    if wants_counts {
        for stage in stages {
            stage.db.report_reuses(stage.definitions().map(|it| stage.inputs[it]), stage.passes);
        }
        first.emit_sizes(&output.module);
    }
    if wants_history {
        history::emit(stages);
    }
    if let Some(limit) = inspection.bisect_limit {
        listing::emit_bisection(stages, past, limit);
    }
    for (index, stage) in stages.iter().enumerate() {
        listing::emit(stage, stages[..index].last());
    }
    if inspection.cfg {
        graphs::emit_cfgs(inspection, output);
    }
    if inspection.call_graph {
        graphs::emit_call_graph(first, &output.module);
    }
    if inspection.remarks.is_empty() {
        return Vec::new();
    }
    remarks::gather(stages)
}

/// A stage of functions that has run.
pub struct Observed<'a> {
    db: &'a Db,
    stage: &'a FunctionStage,
    module: &'a Module,
    inputs: &'a [Global],
    /// The passes that ran.
    passes: &'a [&'static Pass],
    recipe: &'a Recipe,
}

impl<'a> Observed<'a> {
    /// Unless `is_whole`, only the stage's leading lowering passes ran.
    pub fn new(stage: &'a FunctionStage, db: &'a Db, recipe: &'a Recipe, is_whole: bool) -> Self {
        let ran = stage.passes.iter().take_while(|pass| is_whole || pass.kind == Kind::Lower);
        let passes = &stage.passes[..ran.count()];
        Observed { db, stage, module: stage.module(), inputs: &stage.inputs, passes, recipe }
    }

    /// Each function's size here and in the output, and the functions that it refers to.
    fn emit_sizes(&self, output: &Module) {
        let functions = &self.module.functions;
        let references = &self.stage.references;
        let sizes: FxHashMap<Symbol, usize> =
            output.functions.iter().map(|it| (it.item.name, it.item.code_size())).collect();
        let defined = |node: usize| functions.get(node).filter(|it| it.item.is_definition());
        // Callees first, as the critical path is found in one sweep.
        for &index in references.components().iter().flatten() {
            let Some(function) = defined(index).map(|bound| &*bound.item) else { continue };
            let before = function.code_size();
            let after = sizes.get(&function.name).copied().unwrap_or(0);
            let is_kernel = function.signature.is_kernel();
            let function = function.name;
            info!(name: "function", target: COUNTS, %function, before, after, is_kernel);
            for callee in references.referenced_by(index).filter_map(defined) {
                info!(name: "use", target: COUNTS, %function, callee = %callee.item.name);
            }
        }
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
        is_chosen(function, &self.stage.program, &self.recipe.inspection)
    }
}

fn is_chosen(function: Symbol, program: &Program, inspection: &Inspection) -> bool {
    let wanted = &inspection.functions;
    let original = program.original(function);
    let names = || [function.to_string(), original.to_string(), source_name(original)];
    wanted.is_empty() || names().iter().any(|name| wanted.contains(name))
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
