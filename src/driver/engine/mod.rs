//! One module's incremental compiler, from IR text to IR text.

mod run;

use std::cell::LazyCell;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::run::Run;
use super::inspect::{Definition, Loaded, Optimized};
use super::readers::{Input, Readers};
use super::{MissReason, Output, Resources, fork, input, observe};
use crate::db::{Db, FunctionTally, Why};
use crate::diagnostic::Report;
use crate::ir::Symbol;
use crate::lints;
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;

/// Compiles successive versions of one module, and redoes only what changed.
pub struct Engine {
    pool: Arc<rayon::ThreadPool>,
    readers: Readers,
    db: LazyDb,
    /// Infers address spaces: before `db` for a 1.2 device, and after it for a 2.0 one.
    spaces_db: LazyDb,
    /// Holds the input for the lints, when `db` holds it lowered to OpenCL 1.2.
    lint_db: LazyDb,
    canceller: Canceller,
    /// What the last run left, if it was a check.
    loaded: Option<Loaded>,
    lints: Option<lints::Settings>,
    builds_once: bool,
}

/// A database takes a twentieth of a small build to make, so none is made before it is needed.
pub(super) type LazyDb = LazyCell<Db, Box<dyn FnOnce() -> Db + Send>>;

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
        let [db, spaces_db, lint_db] = [resources.shelf.clone(), None, None].map(|shelf| {
            let cancelled = canceller.0.clone();
            LazyDb::new(Box::new(|| {
                let db = Db::new(cancelled);
                shelf.into_iter().for_each(|shelf| db.use_shelf(shelf));
                db
            }))
        });
        Engine {
            pool: resources.pool.clone(),
            readers: Readers::new(resources.library.clone()),
            db,
            spaces_db,
            lint_db,
            canceller,
            loaded: None,
            lints: None,
            builds_once: false,
        }
    }

    /// Promises that the next build is the last, which then keeps less.
    pub(super) fn build_only_once(&mut self) {
        self.builds_once = true;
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
        self.spaces_db.record_causes();
    }

    /// Says why the disk cache did not have the module of the next build.
    pub(super) fn explain_misses(&self, reason: Option<MissReason>) {
        let setting = match reason.filter(|_| observe::wants_causes()) {
            Some(MissReason::OptionsChanged) => "an option",
            Some(MissReason::CompilerChanged) => "the build of respin or clang",
            _ => return,
        };
        self.record_causes();
        self.db.blame_misses_on(setting);
    }

    /// Reads a file with all threads.
    pub fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        input::read_in_parts(path, &self.pool)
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
        fork::install(&self.pool.clone(), || Run::new(self, recipe, goal).build(input.into()))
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
}
