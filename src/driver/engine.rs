//! One module's incremental compiler, from IR text to IR text.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tracing::info_span;

use super::inspect::{Definition, Loaded, Optimized};
use super::linter::{Linter, lint_alone};
use super::observe::{self, Observed};
use super::output::Printed;
use super::readers::{Input, Readers};
use super::workers::{self, CurrentPool};
use super::{Output, Resources, fork, program, schedule, version1};
use crate::analysis::References;
use crate::db::{Db, FunctionTally, Global, Why, finished, lowered};
use crate::diagnostic::{Diagnostic, Report};
use crate::ir::{Module, Symbol};
use crate::lints;
use crate::llvm::{self, Templates};
use crate::passes::Recipe;
use crate::passes::lower::{PhaseSignature, generic};

/// Compiles successive versions of one module, and redoes only what changed.
pub struct Engine {
    pool: Arc<rayon::ThreadPool>,
    readers: Readers,
    db: Db,
    /// Infers address spaces: before `db` for a 1.2 device, and after it for a 2.0 one.
    version1_db: Db,
    /// Holds the input for the lints, when `db` holds it lowered to OpenCL 1.2.
    lint_db: Option<Db>,
    canceller: Canceller,
    /// What the last run left, if it was a check.
    loaded: Option<Loaded>,
    lints: Option<lints::Settings>,
}

/// The input of a build.
#[derive(Clone, Debug)]
pub struct IrText {
    /// The engine keeps these until the next build, to see what changed.
    pub bytes: Arc<Vec<u8>>,
    /// The debug info is there only to place diagnostics: no pass sees it, nor does the output.
    pub hidden_lines: bool,
}

/// How far a build goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Output,
    /// Only as far as the passes that can object to the input.
    Diagnostics,
}

#[derive(Default)]
pub struct Compiled {
    /// `None` if there is an error.
    pub output: Option<Output>,
    /// In the order of the module.
    pub reports: Vec<Report>,
    pub phase_signature: Option<PhaseSignature>,
    /// How many functions the input defines.
    pub functions: usize,
    /// How many of them had to be parsed.
    pub parsed: usize,
    /// The functions on which some pass really ran, in the order of the module.
    pub recompiled: Vec<String>,
    /// `None` unless the engine [records causes](Engine::record_causes).
    pub why: Option<Why>,
    pub timings: Timings,
    pub tally: FunctionTally,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    pub load: Duration,
    pub passes: Duration,
    pub print: Duration,
}

/// The build was cancelled. What it had finished is kept for the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// Cancels an engine's work from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the build that is running, and every later one until [`reset`](Canceller::reset).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

impl Engine {
    /// An engine with its own threads; 0 means one for each core.
    pub fn new(threads: usize) -> io::Result<Engine> {
        Ok(Engine::with(&Resources::new(threads, None)?, Canceller::default()))
    }

    pub fn with(resources: &Resources, canceller: Canceller) -> Engine {
        let [db, version1_db] = [(); 2].map(|()| Db::new(canceller.0.clone()));
        resources.shelf.iter().for_each(|shelf| db.use_shelf(shelf.clone()));
        let (pool, readers) = (resources.pool.clone(), Readers::new(resources.library.clone()));
        Engine {
            pool,
            readers,
            db,
            version1_db,
            lint_db: None,
            canceller,
            loaded: None,
            lints: None,
        }
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Has later builds of OpenCL modules run the lints, all at the level of a warning.
    pub fn set_lints(&mut self, settings: Option<lints::Settings>) {
        self.lints = settings;
    }

    /// Has each build say why it recompiled what it did. Call it before the first.
    pub fn record_causes(&self) {
        self.db.record_causes();
        self.version1_db.record_causes();
    }

    /// Reads a file with all threads.
    pub fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        fork::install(&self.pool, || workers::read_file(path))
    }

    pub fn build(&mut self, input: &IrText, recipe: &Recipe) -> Result<Compiled, Cancelled> {
        self.run(input, recipe, Goal::Output)
    }

    pub fn run<'a>(
        &mut self,
        input: impl Into<Input<'a>> + Send,
        recipe: &Recipe,
        goal: Goal,
    ) -> Result<Compiled, Cancelled> {
        self.unload();
        if observe::wants_causes() {
            self.record_causes();
        }
        fork::install(&self.pool.clone(), || self.build_on_pool(input.into(), recipe, goal))
    }

    /// Says that the module of the last check is out of date.
    pub fn unload(&mut self) {
        self.loaded = None;
    }

    /// The functions of the last check that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        self.loaded.as_ref().map(|loaded| loaded.definitions(name)).unwrap_or_default()
    }

    /// Runs the rest of the pipeline on one function of the last check, and on those it needs.
    pub fn optimize(&self, symbol: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let (Some(loaded), db) = (&self.loaded, self.db.clone()) else { return Ok(None) };
        fork::install(&self.pool, move || loaded.optimize(&db, symbol))
    }

    fn build_on_pool(
        &mut self,
        input: Input,
        recipe: &Recipe,
        goal: Goal,
    ) -> Result<Compiled, Cancelled> {
        let mut timings = Timings::default();
        self.canceller.check()?;
        let mut revision =
            timed(&mut timings.load, info_span!("read"), || self.readers.read(input));
        self.canceller.check()?;
        let is_faulty = revision.has_errors();
        let mut is_usable = !is_faulty || goal == Goal::Diagnostics && revision.salvage();
        let (mut diagnostics, mut loaded) = (revision.take_diagnostics(), None);
        let (read, mut program) = (revision.module(), None);
        if is_usable && recipe.makes_version1(&read.target) {
            let has_uses = !revision.metadata_globals().is_empty();
            let lower = || {
                Db::cancellable(|| version1::lower(&mut self.version1_db, read, recipe, has_uses))
            };
            match timed(&mut timings.passes, info_span!("version1"), lower).ok_or(Cancelled)? {
                Ok(lowered) => program = Some(lowered),
                Err(mut errors) => {
                    // A faulty function was replaced by its declaration.
                    errors.retain(|error| !(is_faulty && generic::blames_declaration(error)));
                    diagnostics.extend(errors);
                    // A check goes on with the module as it is.
                    is_usable = goal == Goal::Diagnostics;
                }
            }
        }
        let module = program.as_ref().map_or(read, |program| &program.module);
        let lints =
            self.lints.as_ref().filter(|_| goal == Goal::Diagnostics || read.target.is_opencl());
        let (mut output, mut phase_signature) = (None, None);
        if is_usable {
            let (references, inputs) = timed(&mut timings.load, info_span!("load"), || {
                let references = References::new(module);
                program.iter().for_each(|_| self.db.inherit_causes(&self.version1_db));
                let inputs = self.db.load(module, recipe, &references);
                (references, inputs)
            });
            let linter = lints.filter(|_| program.is_none());
            let linter = linter.map(|settings| Linter::new(settings, module, &references, &inputs));
            let run = || {
                Db::cancellable(|| {
                    self.run_passes(module, &references, &inputs, linter, goal, &mut diagnostics)
                })
            };
            let (mut result, mut templates) =
                timed(&mut timings.passes, info_span!("passes"), run).ok_or(Cancelled)?;
            phase_signature = Db::cancellable(|| self.db.phase_signature()).ok_or(Cancelled)?;

            if goal == Goal::Output && !diagnostics.iter().any(Diagnostic::is_error) {
                self.version1_db.inherit_causes(&self.db);
                let (db, pinned) = (&mut self.version1_db, revision.metadata_globals());
                let optimize =
                    || program::optimize(db, &mut result, &mut templates, recipe, pinned);
                let run = || Db::cancellable(optimize);
                let done =
                    timed(&mut timings.passes, info_span!("program"), run).ok_or(Cancelled)?;
                diagnostics.extend(done.err().map(|fault| *fault));
            }
            let observed = Observed {
                db: &self.db,
                module,
                program: program.as_ref(),
                references: &references,
                inputs: &inputs,
                recipe,
                pinned: revision.metadata_globals(),
            };
            let remarks = Db::cancellable(|| observed.report(goal, &result, &templates));
            diagnostics.extend(remarks.ok_or(Cancelled)?);
            if goal == Goal::Output && !diagnostics.iter().any(Diagnostic::is_error) {
                let pieces = timed(&mut timings.print, info_span!("print"), || {
                    llvm::roles::encode(&mut result);
                    llvm::print(module, &result, &templates, &CurrentPool)
                });
                let (pool, lowering) = (self.pool.clone(), recipe.lowering.clone());
                output = Some(Output::new(Printed { pieces, pool, module: result, lowering }));
            }
            loaded = (goal == Goal::Diagnostics).then(|| (references, inputs, recipe.clone()));
        }
        let mut ran = self.db.take_recompiled();
        ran.extend(self.version1_db.take_recompiled());
        let names = module.functions.iter().map(|function| function.item.name);
        let why = self.db.take_why(&self.version1_db, names.clone());
        why.iter().for_each(observe::emit_causes);
        [&self.db, &self.version1_db].into_iter().chain(&self.lint_db).for_each(Db::report_queries);
        let recompiled =
            names.filter(|name| ran.contains(name)).map(|name| name.to_string()).collect();
        let functions =
            read.functions.iter().filter(|function| function.item.is_definition()).count();
        if let Some(program) = &program {
            let in_input =
                |diagnostic: Diagnostic| diagnostic.map_places(|at| program.in_input(at));
            diagnostics = diagnostics.into_iter().map(in_input).collect();
            // Lowering has promoted variables and replaced collectives, which hides mistakes.
            if let Some(settings) = lints {
                let db = self.lint_db.get_or_insert_with(|| Db::new(self.canceller.0.clone()));
                let run = || Db::cancellable(|| lint_alone(db, read, settings));
                diagnostics
                    .extend(timed(&mut timings.passes, info_span!("lints"), run).ok_or(Cancelled)?);
            }
        }
        let (reports, parsed) = (revision.locate(diagnostics), revision.parsed());
        self.loaded = loaded.map(|(references, inputs, recipe)| Loaded {
            revision,
            program,
            references,
            inputs,
            recipe,
        });
        let tally = self.db.take_tally();
        Ok(Compiled {
            output,
            reports,
            phase_signature,
            functions,
            parsed,
            recompiled,
            why,
            timings,
            tally,
        })
    }

    /// The module after the pipeline, and the text of each of its functions.
    fn run_passes(
        &self,
        module: &Module,
        references: &References,
        inputs: &[Global],
        linter: Option<Linter>,
        goal: Goal,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> (Module, Templates) {
        if goal == Goal::Output {
            super::recall::functions::fetch(&self.db, module, references, inputs);
        }
        schedule::callees_first(module, references, self.db.clone(), |db, index| {
            linter.iter().for_each(|linter| linter.visit(db, index));
            match goal {
                Goal::Output => _ = finished(db, inputs[index]),
                Goal::Diagnostics => _ = lowered(db, inputs[index]),
            }
        });
        let (mut result, mut templates) = (module.clone(), Templates::default());
        for (function, &input) in result.functions.iter_mut().zip(inputs) {
            if goal == Goal::Diagnostics {
                let done = lowered(&self.db, input).as_ref().expect("the input is a function");
                function.item = done.0.clone();
                diagnostics.extend_from_slice(&done.1);
                continue;
            }
            let done = finished(&self.db, input).as_ref().expect("the input is a function");
            function.item = done.function.clone();
            templates.insert(done.function.name, done.text.clone());
            diagnostics.extend_from_slice(&done.diagnostics);
        }
        diagnostics.extend(linter.into_iter().flat_map(|linter| linter.finish(&self.db)));
        (result, templates)
    }
}

fn timed<T>(total: &mut Duration, span: tracing::Span, run: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = span.in_scope(run);
    *total += start.elapsed();
    result
}
