//! The stages of one build.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use tracing::{Span, info_span};

use super::{Cancelled, Compiled, Engine, Goal};
use crate::analysis::References;
use crate::back::llvm::{self, Templates};
use crate::db::{Db, Global, finished, lowered};
use crate::diagnostic::Diagnostic;
use crate::driver::assemble::{finished_module, lowered_module};
use crate::driver::inspect::Loaded;
use crate::driver::linter::{Linter, lint_alone};
use crate::driver::observe::{self, Observed};
use crate::driver::output::{Output, Printed};
use crate::driver::readers::{Input, Revision};
use crate::driver::version1::{self, Program};
use crate::driver::workers::CurrentPool;
use crate::driver::{fork, program, recall, schedule};
use crate::ir::Module;
use crate::lints;
use crate::passes::Recipe;

/// A build in progress, on the engine's pool.
pub struct Run<'a> {
    engine: &'a mut Engine,
    recipe: &'a Recipe,
    goal: Goal,
    diagnostics: Vec<Diagnostic>,
    compiled: Compiled,
}

impl<'a> Run<'a> {
    pub fn new(engine: &'a mut Engine, recipe: &'a Recipe, goal: Goal) -> Run<'a> {
        Run { engine, recipe, goal, diagnostics: Vec::new(), compiled: Compiled::default() }
    }

    pub fn build(mut self, input: Input) -> Result<Compiled, Cancelled> {
        self.engine.canceller.check()?;
        let Engine { readers, db, .. } = self.engine;
        // Reading begins on one thread, which leaves another free to make the database.
        let read = || fork::beside(|| readers.read(input), || _ = LazyCell::force_mut(db));
        let mut revision = timed(&mut self.compiled.timings.load, info_span!("read"), read)?;
        self.engine.canceller.check()?;
        let (is_faulty, is_check) = (revision.has_errors(), self.goal == Goal::Diagnostics);
        let mut is_usable = !is_faulty || is_check && revision.salvage();
        self.diagnostics = revision.take_diagnostics();

        let mut program = None;
        if is_usable && self.recipe.makes_version1(&revision.module().target) {
            program = self.lower_to_version1(&revision, is_faulty)?;
            // A check goes on with the module as it is.
            is_usable = program.is_some() || is_check;
        }
        let loaded = is_usable.then(|| self.compile(&revision, program.as_ref())).transpose()?;
        self.count(revision.module(), program.as_ref());
        if let Some(program) = &program {
            self.return_to_input(revision.module(), program)?;
        }

        let Run { engine, recipe, diagnostics, compiled, .. } = self;
        let (reports, parsed) = (revision.locate(diagnostics), revision.parsed());
        engine.loaded = loaded.filter(|_| is_check).map(|(references, inputs)| Loaded {
            revision,
            program,
            references,
            inputs,
            recipe: recipe.clone(),
        });
        Ok(Compiled { reports, parsed, ..compiled })
    }

    /// `None` if 1.2 cannot express the module.
    fn lower_to_version1(
        &mut self,
        revision: &Revision,
        is_faulty: bool,
    ) -> Result<Option<Program>, Cancelled> {
        let (db, has_uses) = (&mut self.engine.spaces_db, !revision.metadata_globals().is_empty());
        let lower = || version1::lower(db, revision.module(), self.recipe, has_uses);
        let lowered = timed(&mut self.compiled.timings.passes, info_span!("version1"), lower)?;
        // A faulty function was replaced by its declaration.
        let is_own = |error: &Diagnostic| !(is_faulty && error.blames_declaration);
        Ok(lowered
            .map_err(|errors| self.diagnostics.extend(errors.into_iter().filter(is_own)))
            .ok())
    }

    /// Takes the module, or else the 1.2 `program` made of it, as far as the goal.
    fn compile(
        &mut self,
        revision: &Revision,
        program: Option<&Program>,
    ) -> Result<(References, Vec<Global>), Cancelled> {
        let module = program.map_or(revision.module(), |program| &program.module);
        let lints = self.lints(module).filter(|_| program.is_none());
        let Run { engine, recipe, goal, diagnostics, compiled } = self;
        let Engine { db, spaces_db, pool, builds_once, .. } = &mut **engine;
        let (db, timings) = (LazyCell::force_mut(db), &mut compiled.timings);
        let (references, inputs) = timed(&mut timings.load, info_span!("load"), || {
            let references = References::new(module);
            program.iter().for_each(|_| db.inherit_causes(spaces_db));
            let inputs = db.load(module, recipe, &references);
            (references, inputs)
        })?;
        if *builds_once && !observe::wants_bodies(recipe) {
            db.be_frugal();
        }
        let linter = lints.as_ref().map(|it| Linter::new(it, module, &references, &inputs));
        let run = || run_passes(db, module, &references, &inputs, linter, *goal, diagnostics);
        let (mut result, mut templates) = timed(&mut timings.passes, info_span!("passes"), run)?;
        compiled.phase_signature = Db::cancellable(|| db.phase_signature()).ok_or(Cancelled)?;

        let goes_on =
            |found: &[Diagnostic]| *goal == Goal::Output && !found.iter().any(Diagnostic::is_error);
        let pinned = revision.metadata_globals();
        if goes_on(diagnostics) {
            LazyCell::get(spaces_db).inspect(|spaces_db| spaces_db.inherit_causes(db));
            let run = || program::optimize(spaces_db, &mut result, &mut templates, recipe, pinned);
            let done = timed(&mut timings.passes, info_span!("program"), run)?;
            diagnostics.extend(done.err().map(|fault| *fault));
        }
        let observed = Observed {
            db,
            module,
            program,
            references: &references,
            inputs: &inputs,
            recipe,
            pinned,
        };
        let remarks = Db::cancellable(|| observed.report(*goal, &result, &templates));
        diagnostics.extend(remarks.ok_or(Cancelled)?);
        if goes_on(diagnostics) {
            let pieces = timed(&mut timings.print, info_span!("print"), || {
                crate::ir::role_metadata::encode(&mut result);
                llvm::print(module, &result, &templates, &CurrentPool)
            })?;
            let (pool, lowering) = (pool.clone(), recipe.lowering.clone());
            compiled.output = Some(Output::new(Printed { pieces, pool, module: result, lowering }));
        }
        Ok((references, inputs))
    }

    fn lints(&self, module: &Module) -> Option<lints::Settings> {
        let applies = self.goal == Goal::Diagnostics || module.target.is_opencl();
        self.engine.lints.clone().filter(|_| applies)
    }

    /// Notes how much work the build was, and why.
    fn count(&mut self, input: &Module, program: Option<&Program>) {
        let (Engine { db, spaces_db, lint_db, .. }, compiled) = (&*self.engine, &mut self.compiled);
        let (mut ran, spaces_db) = (db.take_recompiled(), LazyCell::get(spaces_db));
        ran.extend(spaces_db.into_iter().flat_map(Db::take_recompiled));
        let module = program.map_or(input, |program| &program.module);
        let names = module.functions.iter().map(|function| function.item.name);
        compiled.why = spaces_db.and_then(|copies| db.take_why(copies, names.clone()));
        compiled.why.iter().for_each(observe::emit_causes);
        [&**db]
            .into_iter()
            .chain(spaces_db)
            .chain(LazyCell::get(lint_db))
            .for_each(Db::report_queries);
        compiled.recompiled =
            names.filter(|it| ran.contains(it)).map(|it| it.to_string()).collect();
        compiled.functions = input.functions.iter().filter(|it| it.item.is_definition()).count();
        compiled.tally = db.take_tally();
    }

    /// Moves the diagnostics from a 1.2 program to its input, and lints that: lowering has promoted
    /// variables and replaced collectives, which hides mistakes.
    fn return_to_input(&mut self, input: &Module, program: &Program) -> Result<(), Cancelled> {
        let found = std::mem::take(&mut self.diagnostics).into_iter();
        self.diagnostics = found.map(|it| it.map_places(|at| program.in_input(at))).collect();
        if let Some(settings) = self.lints(input) {
            let run = || lint_alone(&mut self.engine.lint_db, input, &settings);
            let found = timed(&mut self.compiled.timings.passes, info_span!("lints"), run)?;
            self.diagnostics.extend(found);
        }
        Ok(())
    }
}

/// The module after the pipeline, and the text of each of its functions.
fn run_passes(
    db: &Db,
    module: &Module,
    references: &References,
    inputs: &[Global],
    linter: Option<Linter>,
    goal: Goal,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Module, Templates) {
    if goal == Goal::Output {
        recall::functions::fetch(db, module, references, inputs);
    }
    let compile = |db: &Db, index: usize| match goal {
        Goal::Output => _ = finished(db, inputs[index]),
        Goal::Diagnostics => _ = lowered(db, inputs[index]),
    };
    // No pass waits for a lint, so the lints fill the time in which a thread would be idle.
    match &linter {
        Some(linter) => {
            let lint = |db: &Db, index| linter.visit(db, index);
            schedule::by_urgency(module, references, db.clone(), &[&compile, &lint]);
        }
        None => schedule::callees_first(module, references, db.clone(), compile),
    }
    let result = match goal {
        Goal::Output => finished_module(db, module, inputs, diagnostics),
        Goal::Diagnostics => {
            (lowered_module(db, module, inputs, diagnostics), Templates::default())
        }
    };
    diagnostics.extend(linter.into_iter().flat_map(|linter| linter.finish(db)));
    result
}

/// Runs a stage, whose queries may be cancelled, and adds its time to `total`.
fn timed<T>(total: &mut Duration, span: Span, run: impl FnOnce() -> T) -> Result<T, Cancelled> {
    let start = Instant::now();
    let result = span.in_scope(|| Db::cancellable(run));
    *total += start.elapsed();
    result.ok_or(Cancelled)
}
