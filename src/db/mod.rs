//! The query database: the only module that knows salsa.
//!
//! Each stage of the pipeline has a database. In it each global is an input, and each pass's result
//! on a function is a query. Queries never use rayon and never form a cycle; the driver asks for
//! callees first, which keeps the stack shallow.

mod body;
mod cached;
mod callees;
mod faults;
mod fragments;
mod inputs;
mod lints;
mod lowering;
mod observe;
mod pointers;
mod steps;
mod why;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashSet;

pub use cached::{FunctionCache, FunctionTally};
pub use faults::catch_fault;
pub use fragments::{fragment, writer_fault};
pub use inputs::{Global, StageSettings};
use inputs::{Globals, Settings};
pub use lints::linted;
pub use observe::COUNTS;
pub use steps::{Finished, before, checked, finished, remarks};
pub use why::{Cause, Fact, Link, Root, Stop, Why, explain};

use crate::ir::Symbol;

#[salsa::db]
#[derive(Clone)]
pub struct Db {
    storage: salsa::Storage<Db>,
    shared: Arc<Shared>,
}

/// What all clones of a database share beside the queries.
#[derive(Default)]
pub struct Shared {
    globals: Globals,
    settings: OnceLock<Settings>,
    /// The functions on which a pass ran since the driver last asked.
    recompiled: Mutex<FxHashSet<Symbol>>,
    /// Those whose fragment a writer made since then.
    rewritten: Mutex<FxHashSet<Symbol>>,
    cancelled: Arc<AtomicBool>,
    serves_one_build: AtomicBool,
    /// See [`StageSettings::passes_before`]. Only profiles read it, so it is no input.
    passes_before: AtomicUsize,
    journal: OnceLock<Mutex<why::Journal>>,
    tally: Option<Arc<observe::QueryCounts>>,
    function_cache: OnceLock<Arc<FunctionCache>>,
    cache_tally: Mutex<FunctionTally>,
}

impl Shared {
    #[inline]
    fn has_journal(&self) -> bool {
        self.journal.get().is_some()
    }

    /// The journal compares the results of passes, so it needs them all.
    fn serves_one_build(&self) -> bool {
        self.serves_one_build.load(Ordering::Relaxed) && !self.has_journal()
    }

    fn journal(&self) -> Option<MutexGuard<'_, why::Journal>> {
        Some(self.journal.get()?.lock())
    }
}

/// The payload with which a cancelled query unwinds.
struct Interrupted;

#[salsa::db]
pub trait Database: salsa::Database {
    fn shared(&self) -> &Shared;
}

#[salsa::db]
impl salsa::Database for Db {}

#[salsa::db]
impl Database for Db {
    fn shared(&self) -> &Shared {
        &self.shared
    }
}

impl Db {
    /// An empty database, whose queries unwind while `cancelled` is set.
    pub fn new(cancelled: Arc<AtomicBool>) -> Db {
        let tally = observe::QueryCounts::if_wanted();
        let storage = salsa::Storage::new(tally.clone().map(observe::QueryCounts::into_hook));
        Db { storage, shared: Arc::new(Shared { cancelled, tally, ..Shared::default() }) }
    }

    /// Frees each body between two optimisations as soon as it is used. Nothing may be loaded
    /// afterwards.
    pub fn serve_one_build(&self) {
        self.shared.serves_one_build.store(true, Ordering::Relaxed);
    }

    /// Whether a pass ran on the function since the last [`take_recompiled`](Db::take_recompiled).
    pub fn has_recompiled(&self, function: Symbol) -> bool {
        self.shared.recompiled.lock().contains(&function)
    }

    pub fn take_recompiled(&self) -> FxHashSet<Symbol> {
        std::mem::take(&mut self.shared.recompiled.lock())
    }

    pub fn take_rewritten(&self) -> FxHashSet<Symbol> {
        std::mem::take(&mut self.shared.rewritten.lock())
    }

    /// Runs queries, and returns `None` if they were cancelled. Finished results are kept.
    pub fn cancellable<T>(run: impl FnOnce() -> T) -> Option<T> {
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)) {
            Ok(result) => Some(result),
            Err(payload) if is_cancellation(&*payload) => None,
            Err(payload) => std::panic::resume_unwind(payload),
        }
    }
}

fn is_cancellation(payload: &(dyn std::any::Any + Send)) -> bool {
    payload.is::<Interrupted>() || payload.is::<salsa::Cancelled>()
}

fn poll(db: &dyn Database) {
    if db.shared().cancelled.load(Ordering::Relaxed) {
        std::panic::resume_unwind(Box::new(Interrupted));
    }
}
