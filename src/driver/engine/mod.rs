//! One module's incremental compiler, from what a reader takes to what a writer gives.

mod databases;
mod environment;
mod function_stage;
mod link;
mod module_stage;
mod run;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::databases::{Databases, Purpose};
pub(super) use self::function_stage::{Extent, FunctionStage};
use super::inspect::{Checked, Definition, Optimized};
use super::workers::Reserve;
use super::{MissReason, Output, Resources, fork, formats, input, observe};
use crate::back::Writer;
use crate::db::{FunctionTally, Why};
use crate::diagnostic::Report;
use crate::front::{Input, IrText, Readers};
use crate::ir::Symbol;
use crate::lints;
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;

/// So much input, and so many instructions, are worth another thread. Each takes about a millisecond.
const BYTES_PER_THREAD: usize = 32 << 10;
const INSTS_PER_THREAD: usize = 500;

/// Compiles successive versions of one module, and redoes only what changed.
pub struct Engine {
    pool: Arc<rayon::ThreadPool>,
    reserve: Arc<Reserve>,
    readers: Readers,
    databases: Databases,
    canceller: Canceller,
    /// What the last run left, if it was a check.
    checked: Option<Checked>,
    lints: Option<lints::Settings>,
    builds_once: bool,
}

/// How far a build goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// To the output of that writer.
    Output(Writer),
    /// Only as far as the passes, and the writer, that can object to the input.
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
    /// The functions of the output whose fragment had to be written, in its order.
    pub rewritten: Vec<Symbol>,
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

impl std::fmt::Display for Cancelled {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the build was cancelled")
    }
}

impl std::error::Error for Cancelled {}

/// Cancels an engine's work from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the build that is running, and every later one until [`reset`](Canceller::reset).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets builds run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether it was used, and has not been reset since.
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
        Engine {
            pool: resources.pool.clone(),
            reserve: resources.reserve.clone(),
            readers: Readers::new(resources.parse_cache.clone(), resources.translations.clone()),
            databases: Databases::new(canceller.clone(), resources.function_cache.clone()),
            canceller,
            checked: None,
            lints: None,
            builds_once: false,
        }
    }

    /// Promises that the next build is the last, which then keeps less.
    pub(super) fn build_only_once(&mut self) {
        self.builds_once = true;
    }

    pub(super) fn builds_once(&self) -> bool {
        self.builds_once
    }

    /// Does ahead of time what every build needs.
    pub(super) fn make_first_database(&mut self) {
        self.databases.get_or_make(Purpose::Functions(0));
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Has later builds of OpenCL modules run the lints, all at the level of a warning.
    pub fn set_lints(&mut self, settings: Option<lints::Settings>) {
        self.lints = settings;
    }

    /// Has each build say why it recompiled what it did. Call it before the first.
    pub fn record_causes(&mut self) {
        self.databases.record_causes();
    }

    /// Says why the disk cache did not have the module of the next build.
    pub(super) fn explain_misses(&mut self, reason: Option<MissReason>) {
        let setting = match reason.filter(|_| observe::wants_causes()) {
            Some(MissReason::OptionsChanged) => "an option",
            Some(MissReason::CompilerChanged) => "the build of respin or clang",
            _ => return,
        };
        self.record_causes();
        self.databases.get_or_make(Purpose::Functions(0)).blame_misses_on(setting);
    }

    /// Reads a file with all threads.
    pub fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = path.metadata()?.len().try_into().unwrap_or(usize::MAX);
        self.reserve.start_up_to(bytes / BYTES_PER_THREAD);
        input::read_in_parts(path, &self.pool)
    }

    /// From LLVM's text to what the writer of the recipe's format makes.
    pub fn build(&mut self, input: &IrText, recipe: &Recipe) -> Result<Compiled, Cancelled> {
        self.run(&Input::LlvmText(input.clone()), recipe, Goal::Output(formats::writer_for(recipe)))
    }

    pub fn run(
        &mut self,
        input: &Input,
        recipe: &Recipe,
        goal: Goal,
    ) -> Result<Compiled, Cancelled> {
        self.unload();
        if observe::wants_causes() {
            self.record_causes();
        }
        self.reserve.start_up_to(input.size() / BYTES_PER_THREAD);
        fork::install(&self.pool.clone(), || run::build(self, input, recipe, goal))
    }

    /// Says that the module of the last check is out of date.
    pub fn unload(&mut self) {
        self.checked = None;
    }

    /// The functions of the last check that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        self.checked.as_ref().map(|checked| checked.definitions(name)).unwrap_or_default()
    }

    /// Runs the rest of the pipeline on one function of the last check, and on those it needs.
    pub fn optimize(&self, symbol: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let Some(checked) = &self.checked else { return Ok(None) };
        let db = self.databases.get(checked.stage.database).clone();
        fork::install(&self.pool, move || checked.optimize(&db, symbol))
    }
}
