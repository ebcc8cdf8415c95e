//! One build: read the input, take it through the stages, and link the output.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tracing::{Span, info_span};

use super::databases::Purpose;
use super::function_stage::{Extent, FunctionStage};
use super::module_stage::ModuleStage;
use super::{Cancelled, Compiled, Engine, Goal, INSTS_PER_THREAD, environment, link};
use crate::back::Writer;
use crate::db::{self, Db, StageSettings};
use crate::diagnostic::{Diagnostic, Place};
use crate::driver::inspect::Checked;
use crate::driver::linter::{Linter, lint_alone};
use crate::driver::observe::{self, Observed};
use crate::driver::workers::CurrentPool;
use crate::driver::{Output, fork, formats};
use crate::front::{Input, Revision, Validity};
use crate::ir::{Capabilities, Module, Program, Symbol};
use crate::lints;
use crate::passes::module::ModulePass;
use crate::passes::{OptLevel, Pass, Probes, Recipe, Stage, StepBudget};

/// A build in progress, on the engine's pool.
pub struct Run<'a> {
    engine: &'a mut Engine,
    recipe: &'a Recipe,
    goal: Goal,
    /// What the build ends in, if it goes that far.
    writer: Option<Writer>,
    /// The module as it was read, for the recipe's target.
    input: Arc<Module>,
    /// The module as the stages so far have left it.
    program: Program,
    /// Whether functions of the input were replaced by declarations, as they have errors.
    is_salvaged: bool,
    /// The settings of the lints, until they have run.
    lints: Option<lints::Settings>,
    steps: StepBudget,
    /// The stages that have had their turn.
    past: Vec<Stage>,
    /// Those of them that are stages of functions.
    function_stages: Vec<FunctionStage>,
    last_database: Option<Purpose>,
    diagnostics: Vec<Diagnostic>,
    compiled: Compiled,
}

pub fn build(
    engine: &mut Engine,
    input: &Input,
    recipe: &Recipe,
    goal: Goal,
) -> Result<Compiled, Cancelled> {
    let mut compiled = Compiled::default();
    let mut revision = read(engine, input, goal, &mut compiled.timings.load)?;
    let insts: usize = revision.module.functions.iter().map(|it| it.item.inst_count()).sum();
    engine.reserve.start_up_to(insts / INSTS_PER_THREAD);
    compiled.parsed = revision.parsed;
    compiled.functions =
        revision.module.functions.iter().filter(|it| it.item.is_definition()).count();
    let target = &revision.module.target;
    // The lints know the operations of kernels only.
    let is_linted = goal == Goal::Diagnostics && !target.is_shader() || target.is_opencl();
    if revision.validity != Validity::Invalid
        && let Some(error) = environment::mismatch(target, recipe, goal)
    {
        revision.diagnostics.push(error);
        revision.validity = Validity::Invalid;
    }
    let module = with_promises(&mut revision, recipe);
    let program = program_for(module, &revision, recipe);
    let mut run = Run {
        lints: engine.lints.clone().filter(|_| is_linted),
        engine,
        recipe,
        goal,
        writer: writer_to_run(goal, recipe, &revision),
        input: program.module.clone(),
        program,
        is_salvaged: revision.validity == Validity::Salvaged,
        steps: StepBudget::new(&recipe.inspection),
        past: Vec::new(),
        function_stages: Vec::new(),
        last_database: None,
        diagnostics: std::mem::take(&mut revision.diagnostics),
        compiled,
    };
    if revision.validity != Validity::Invalid {
        run.compile()?;
    }
    run.count_work();
    Ok(run.finish(revision))
}

fn read(
    engine: &mut Engine,
    input: &Input,
    goal: Goal,
    time: &mut Duration,
) -> Result<Revision, Cancelled> {
    let Engine { readers, databases, canceller, .. } = engine;
    canceller.check()?;
    let read = || readers.read(input, goal == Goal::Diagnostics, &CurrentPool);
    // Reading begins on one thread, which leaves another free to make the database.
    let prepare = || _ = databases.get_or_make(Purpose::Functions(0));
    let revision = timed(time, info_span!("read"), || fork::beside(read, prepare))?;
    canceller.check()?;
    Ok(revision)
}

/// A check runs the writer only for its errors. It does not wait for them if the input has its own.
fn writer_to_run(goal: Goal, recipe: &Recipe, revision: &Revision) -> Option<Writer> {
    match goal {
        Goal::Output(writer) => Some(writer),
        Goal::Diagnostics
            if formats::may_refuse(recipe) && revision.validity == Validity::Valid =>
        {
            Some(formats::writer_for(recipe))
        }
        Goal::Diagnostics => None,
    }
}

/// The module that was read, with the host's promises. Those that are wrong or unused are reported.
fn with_promises(revision: &mut Revision, recipe: &Recipe) -> Arc<Module> {
    // The kernel that a promise names may be the one that has an error.
    if revision.validity == Validity::Valid
        && let Some(module) = recipe.promises.apply(&revision.module, &mut revision.diagnostics)
    {
        return Arc::new(module);
    }
    revision.module.clone()
}

/// The input, for the recipe's device, and for a target that can do no more than the output's format can say.
fn program_for(mut module: Arc<Module>, revision: &Revision, recipe: &Recipe) -> Program {
    if module.target.device != recipe.device {
        Arc::make_mut(&mut module).target.device = recipe.device.clone();
    }
    if recipe.level == OptLevel::Os {
        Arc::make_mut(&mut module).target.wants_small_code = true;
    }
    if module.strip != recipe.strip {
        Arc::make_mut(&mut module).strip = recipe.strip;
    }
    let of_output = Capabilities::for_output(recipe.format, &module.target, recipe.llvm_version);
    let limits = of_output.intersection(recipe.limits);
    if limits != Capabilities::default() {
        Arc::make_mut(&mut module).target.narrow_to(limits);
    }
    Program::new(module, &revision.pinned)
}

impl Run<'_> {
    /// Takes the module as far as the goal.
    fn compile(&mut self) -> Result<(), Cancelled> {
        self.run_stages()?;
        if self.function_stages.is_empty() {
            return Ok(());
        }
        // A lowering of the whole module has promoted variables and replaced collectives, which
        // hides mistakes. So the lints get the input, in a database of their own.
        if self.lints.take().is_some() {
            let db = self.engine.databases.get_or_make(Purpose::Lints);
            let lint = || lint_alone(db, &self.input);
            let found = timed(&mut self.compiled.timings.passes, info_span!("lints"), lint)?;
            self.diagnostics.extend(found);
        }
        self.observe()?;
        self.link()
    }

    fn run_stages(&mut self) -> Result<(), Cancelled> {
        let mut stages = self.recipe.stages(&self.input);
        if !self.wants_every_pass() {
            stages = Stage::for_check(stages);
        }
        let checked_in_full = Stage::checked_in_full(&stages);
        let last_of_functions = stages.iter().rposition(|it| matches!(it, Stage::Functions(_)));
        for (index, stage) in stages.into_iter().enumerate() {
            // A check reports all that it can, but nothing else goes on after an error.
            let is_needed_by_check = self.goal == Goal::Diagnostics && index <= checked_in_full;
            if self.has_errors() {
                self.writer = None;
                if !is_needed_by_check {
                    break;
                }
            }
            match &stage {
                Stage::Functions(passes) => {
                    let extent = match self.writer {
                        Some(writer) if Some(index) == last_of_functions => Extent::Write(writer),
                        _ if index == checked_in_full && !self.wants_every_pass() => Extent::Check,
                        _ => Extent::Finish,
                    };
                    self.run_function_stage(passes, extent)?;
                }
                Stage::Module(pass, run) => self.run_module_stage(pass, *run)?,
            }
            self.past.push(stage);
        }
        Ok(())
    }

    /// A check too runs the whole pipeline for the writer, or if the user asks to see what that does.
    fn wants_every_pass(&self) -> bool {
        self.goal != Goal::Diagnostics || self.writer.is_some() || self.recipe.inspection.is_on()
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn run_function_stage(
        &mut self,
        passes: &[&'static Pass],
        extent: Extent,
    ) -> Result<(), Cancelled> {
        let settings = self.stage_settings(passes);
        let timings = &mut self.compiled.timings;
        let database = Purpose::Functions(self.function_stages.len());
        let maker = self.last_database.replace(database);
        let db = self.engine.databases.downstream_of(maker, database);
        let load = || FunctionStage::load(db, database, self.program.clone(), settings);
        let stage = timed(&mut timings.load, info_span!("load"), load)?;
        if self.engine.builds_once && !observe::wants_bodies(self.recipe) {
            db.serve_one_build();
        }

        // The lints look at the input, which a stage has only if none before it made a new module.
        let lints = self.lints.take_if(|_| Arc::ptr_eq(&self.program.module, &self.input));
        let mut found = Vec::new();
        let run = || {
            let linter = lints
                .as_ref()
                .map(|_| Linter::new(stage.module(), &stage.references, &stage.inputs));
            stage.run(db, extent, linter.as_ref());
            let output = stage.output(db, extent, &mut found);
            found.extend(linter.into_iter().flat_map(|linter| linter.finish(db)));
            (output, db.phase_signature())
        };
        let (output, signature) = timed(&mut timings.passes, info_span!("passes"), run)?;
        self.program = output;
        if signature.is_some() {
            self.compiled.phase_signature = signature;
        }
        self.report(found);
        self.function_stages.push(stage);
        Ok(())
    }

    fn stage_settings(&mut self, passes: &[&'static Pass]) -> StageSettings {
        let mut lowering = self.recipe.lowering.clone();
        // An earlier stage may have removed the writes from which it made its signature.
        if let Some(signature) = &self.compiled.phase_signature {
            lowering.phase_signature = Some(signature.clone());
        }
        let cutoff = self.steps.take_for_functions(passes, &self.program.module);
        StageSettings {
            passes: passes.to_vec(),
            passes_before: self.function_stages.iter().map(|stage| stage.passes.len()).sum(),
            lowering,
            probes: Probes::new(self.recipe, cutoff),
            may_cache: !self.recipe.inspection.is_on(),
        }
    }

    /// A pass that fails leaves the module as it was.
    fn run_module_stage(&mut self, pass: &'static Pass, run: ModulePass) -> Result<(), Cancelled> {
        if !self.steps.take_for_module(pass) {
            return Ok(());
        }
        let is_same_pass =
            |stage: &&Stage| matches!(stage, Stage::Module(other, _) if *other == pass);
        let stage = ModuleStage {
            pass,
            program: &self.program,
            recipe: self.recipe,
            databases: &mut self.engine.databases,
            database: Purpose::Module(pass.name, self.past.iter().filter(is_same_pass).count()),
            last_database: &mut self.last_database,
            inference: None,
        };
        let span = info_span!("program", pass = pass.name);
        match timed(&mut self.compiled.timings.passes, span, || stage.run(run))? {
            Ok(program) => self.program = program,
            Err(mut errors) => {
                errors.retain(|error| !(self.is_salvaged && error.blames_declaration));
                self.report(errors);
                // What its database made is not what the next stage gets.
                self.last_database = self.function_stages.last().map(|stage| stage.database);
            }
        }
        Ok(())
    }

    /// Adds diagnostics about the program, as diagnostics about the input.
    fn report(&mut self, found: Vec<Diagnostic>) {
        let in_input = |place| match place {
            Place::Global(name) => Place::Global(self.program.original(name)),
            Place::Inst { function, ordinal } => {
                Place::Inst { function: self.program.original(function), ordinal }
            }
            _ => place,
        };
        self.diagnostics
            .extend(found.into_iter().map(|diagnostic| diagnostic.map_places(in_input)));
    }

    /// Tells a profile what the stages did, and adds the remarks that were asked for.
    fn observe(&mut self) -> Result<(), Cancelled> {
        let last = self.function_stages.len() - 1;
        let stages = self.function_stages.iter().enumerate().map(|(index, stage)| {
            let is_whole = self.wants_every_pass() || index < last;
            Observed::new(stage, self.engine.databases.get(stage.database), self.recipe, is_whole)
        });
        let stages: Vec<Observed> = stages.collect();
        let remarks = Db::cancellable(|| observe::report(&stages, &self.past, &self.program));
        self.report(remarks.ok_or(Cancelled)?);
        Ok(())
    }

    /// Reports what the writer cannot say, or else makes the output if that is the goal.
    fn link(&mut self) -> Result<(), Cancelled> {
        let Some(writer) = self.writer.filter(|_| !self.has_errors()) else { return Ok(()) };
        let last = self.function_stages.last().expect("a pipeline has a stage of functions");
        let link = || link::link(&mut self.program, writer, last, &mut self.engine.databases);
        match timed(&mut self.compiled.timings.print, info_span!("print"), link)? {
            Err(errors) => self.report(errors),
            Ok(_) if self.goal == Goal::Diagnostics => {}
            Ok(pieces) => {
                let lowering = self.recipe.lowering.clone();
                self.compiled.output = Some(Output::linked(
                    writer,
                    pieces,
                    &self.program,
                    lowering,
                    &self.engine.pool,
                ));
            }
        }
        Ok(())
    }

    /// Notes how much work the build was, and why.
    fn count_work(&mut self) {
        let functions = self.functions_of_all_stages();
        let databases = self.engine.databases.all();
        let mut recompiled = FxHashSet::default();
        let mut rewritten = FxHashSet::default();
        for db in &databases {
            recompiled.extend(db.take_recompiled());
            rewritten.extend(db.take_rewritten());
            self.compiled.tally += db.take_tally();
        }
        let recompiled = functions.iter().filter(|function| recompiled.contains(function));
        self.compiled.recompiled = recompiled.map(Symbol::to_string).collect();
        let in_output = self.program.module.functions.iter().map(|function| function.item.name);
        self.compiled.rewritten = in_output.filter(|name| rewritten.contains(name)).collect();
        self.compiled.why = db::explain(&databases, &functions);
        if let Some(why) = &self.compiled.why {
            observe::emit_causes(why);
        }
        for db in databases {
            db.report_queries();
        }
    }

    /// Those that the stages of functions were given, each once, in the order of the module.
    fn functions_of_all_stages(&self) -> Vec<Symbol> {
        let names = |module: &Module| module.functions.iter().map(|it| it.item.name).collect();
        let Some((first, later)) = self.function_stages.split_first() else {
            return names(&self.program.module);
        };
        let mut functions: Vec<Symbol> = names(first.module());
        for stage in later {
            let known: FxHashSet<Symbol> = functions.iter().copied().collect();
            functions.extend(names(stage.module()).into_iter().filter(|it| !known.contains(it)));
        }
        functions
    }

    /// Locates the diagnostics. A check leaves its module in the engine, for the editor to ask about.
    fn finish(mut self, revision: Revision) -> Compiled {
        self.compiled.reports = revision.locate(self.diagnostics);
        if let (Goal::Diagnostics, Some(stage)) = (self.goal, self.function_stages.pop()) {
            let lowering = self.recipe.lowering.clone();
            self.engine.checked = Some(Checked { revision, stage, lowering });
        }
        self.compiled
    }
}

/// Runs a step of a build, whose queries may be cancelled, and adds its time to `total`.
fn timed<T>(total: &mut Duration, span: Span, run: impl FnOnce() -> T) -> Result<T, Cancelled> {
    let start = Instant::now();
    let result = span.in_scope(|| Db::cancellable(run));
    *total += start.elapsed();
    result.ok_or(Cancelled)
}
