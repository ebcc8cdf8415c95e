//! Functions' results in the disk cache, with the latest ones kept decoded.

use std::sync::{Arc, Mutex, PoisonError};

use quick_cache::Weighter;
use quick_cache::sync::Cache as Recent;
use serde::{Deserialize, Serialize};

use super::super::steps::Finished;
use super::facts::{Answer, Question};
use crate::cache::{Cache, Key, Kind};
use crate::diagnostic::Diagnostic;
use crate::ir::Function;

/// How many sets of callees and variables are remembered for one body.
const MAX_TRACES: usize = 64;
const RECENT_TRACE_BYTES: u64 = 4 << 20;
const RECENT_OUTCOME_BYTES: u64 = 32 << 20;

/// What the passes asked while they compiled a function, and where its outcome is.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub facts: Vec<(Question, Answer)>,
    pub outcome: Key,
}

/// The newest comes first.
type Traces = Arc<[Arc<Trace>]>;

#[derive(PartialEq, Eq)]
pub struct Outcome {
    pub finished: Finished,
    /// The function after the last optimisation, which is what callers see.
    pub optimized: Arc<Function>,
}

/// The finished function, the optimised one if it differs, and the diagnostics.
type Stored = (Arc<Function>, Option<Arc<Function>>, Vec<Diagnostic>);

/// Any number of databases may share one.
pub struct Shelf {
    cache: Cache,
    traces: Recent<Key, Traces, Bytes>,
    outcomes: Recent<Key, Arc<Outcome>, Bytes>,
    /// Held while a list of traces grows.
    growing: Mutex<()>,
}

impl Shelf {
    pub fn new(cache: Cache) -> Shelf {
        let traces = Recent::with_weighter(2048, RECENT_TRACE_BYTES, Bytes);
        // So few items leave the memory undivided, where a large function can use much of it.
        let outcomes = Recent::with_weighter(64, RECENT_OUTCOME_BYTES, Bytes);
        Shelf { cache, traces, outcomes, growing: Mutex::default() }
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    pub(super) fn traces(&self, key: Key) -> Traces {
        let read = || Ok::<_, ()>(self.cache.get(key).unwrap_or_default());
        self.traces.get_or_insert_with(&key, read).unwrap_or_default()
    }

    pub(super) fn outcome(
        &self,
        key: Key,
        finish: impl FnOnce(Arc<Function>, Vec<Diagnostic>) -> Finished,
    ) -> Option<Arc<Outcome>> {
        let read = || {
            let (function, optimized, diagnostics): Stored = self.cache.get(key).ok_or(())?;
            let optimized = optimized.unwrap_or_else(|| function.clone());
            Ok::<_, ()>(Arc::new(Outcome { finished: finish(function, diagnostics), optimized }))
        };
        self.outcomes.get_or_insert_with(&key, read).ok()
    }

    pub(super) fn add(&self, key: Key, facts: Vec<(Question, Answer)>, outcome: Outcome) {
        let trace = Arc::new(Trace { outcome: Key::of(&(key, &facts)), facts });
        let Finished { function, diagnostics, .. } = &outcome.finished;
        let optimized = Some(outcome.optimized.clone()).filter(|it| !Arc::ptr_eq(it, function));
        let stored: Stored = (function.clone(), optimized, diagnostics.clone());
        self.cache.put(trace.outcome, Kind::Function, &stored);
        self.outcomes.insert(trace.outcome, Arc::new(outcome));

        let _growing = self.growing.lock().unwrap_or_else(PoisonError::into_inner);
        let known = self.traces(key);
        let others = known.iter().filter(|it| it.outcome != trace.outcome).cloned();
        let traces: Traces = [trace.clone()].into_iter().chain(others).take(MAX_TRACES).collect();
        self.cache.put(key, Kind::Index, &traces);
        self.traces.insert(key, traces);
    }
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Key, Traces> for Bytes {
    fn weight(&self, _: &Key, traces: &Traces) -> u64 {
        128 + traces.iter().map(|it| 80 + size_of_val(&it.facts[..]) as u64).sum::<u64>()
    }
}

impl Weighter<Key, Arc<Outcome>> for Bytes {
    fn weight(&self, _: &Key, outcome: &Arc<Outcome>) -> u64 {
        // An instruction, its operands and its text.
        1024 + 128 * outcome.optimized.inst_count() as u64
    }
}
