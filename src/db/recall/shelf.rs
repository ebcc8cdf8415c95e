//! Functions' results in the disk cache, with the latest ones kept decoded.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::super::steps::Finished;
use super::facts::{Answer, Question};
use crate::cache::{Cache, Key, Kind};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, encoding};
use crate::lints::Memory;
use crate::recent::Recent;

/// How many sets of callees and variables are remembered for one body.
const MAX_TRACES: usize = 64;
/// How many of one body's remote outcomes are fetched before it is known which one holds.
const LIKELY_TRACES: usize = 4;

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
    traces: Recent<Key, Traces>,
    outcomes: Recent<Key, Arc<Outcome>>,
    /// By the function's address, which the weak pointer keeps from being used again.
    digests: Recent<usize, (Key, Weak<Function>)>,
    /// Only in a batch: under edits, each would depend on all that its function reaches.
    pub(super) memories: Option<Recent<Key, Arc<Memory>>>,
    /// Held while a list of traces grows.
    growing: Mutex<()>,
    /// The lists that have the remote cache's traces in them.
    merged: Mutex<FxHashSet<Key>>,
}

impl Shelf {
    pub fn new(cache: Cache, is_batch: bool) -> Shelf {
        Shelf {
            cache,
            traces: Recent::new(4 << 20),
            outcomes: Recent::new(32 << 20),
            digests: Recent::new(2 << 20),
            memories: is_batch.then(|| Recent::new(4 << 20)),
            growing: Mutex::default(),
            merged: Mutex::default(),
        }
    }

    /// The modules of a batch share their functions, so most are encoded only once.
    pub(super) fn digest(&self, function: &Arc<Function>) -> Key {
        let address = Arc::as_ptr(function).addr();
        self.digests.get(&address).map(|known| known.0).unwrap_or_else(|| {
            let digest = Key::of(function);
            self.digests.insert(address, (digest, Arc::downgrade(function)), size_of::<Function>());
            digest
        })
    }

    #[cfg(fuzzing)]
    pub fn decode_as_each_entry(bytes: &[u8]) {
        crate::ir::encoding::decode::<Traces>(bytes);
        crate::ir::encoding::decode::<Stored>(bytes);
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Adds the remote cache's traces of these bodies to the local ones, and copies the outcomes of
    /// the newest. That takes two rounds.
    pub fn fetch(&self, mut keys: Vec<Key>) {
        let merged = || self.merged.lock().unwrap_or_else(PoisonError::into_inner);
        keys.retain(|key| !merged().contains(key));
        let mut likely = Vec::new();
        for (key, mut remote) in self.cache.remote_lists::<Arc<Trace>>(keys.clone()) {
            likely.extend(remote.iter().take(LIKELY_TRACES).map(|trace| trace.outcome));
            let _growing = self.growing.lock().unwrap_or_else(PoisonError::into_inner);
            let known = self.traces(key);
            remote.retain(|trace| known.iter().all(|it| it.outcome != trace.outcome));
            if !remote.is_empty() {
                // A full local list must not keep the remote traces out.
                let kept = MAX_TRACES - remote.len().min(MAX_TRACES / 2);
                let traces: Traces =
                    known.iter().take(kept).cloned().chain(remote).take(MAX_TRACES).collect();
                self.cache.put_local(key, &traces);
                self.traces.insert(key, traces.clone(), size_of_traces(&traces));
            }
        }
        self.cache.fetch(likely, Kind::Function);
        merged().extend(keys);
    }

    pub(super) fn traces(&self, key: Key) -> Traces {
        let read = || {
            let traces = self.cache.get(key).unwrap_or_default();
            Some((Arc::clone(&traces), size_of_traces(&traces)))
        };
        self.traces.get_or(&key, read).unwrap_or_default()
    }

    pub(super) fn outcome(
        &self,
        key: Key,
        finish: impl FnOnce(Arc<Function>, Vec<Diagnostic>) -> Finished,
    ) -> Option<Arc<Outcome>> {
        let read = || {
            let bytes = self.cache.get_shared(key, Kind::Function)?;
            let (function, optimized, diagnostics): Stored = encoding::decode(&bytes)?;
            let optimized = optimized.unwrap_or_else(|| function.clone());
            let outcome = Outcome { finished: finish(function, diagnostics), optimized };
            let size = outcome.size();
            Some((Arc::new(outcome), size))
        };
        self.outcomes.get_or(&key, read)
    }

    pub(super) fn add(&self, key: Key, facts: Vec<(Question, Answer)>, outcome: Outcome) {
        let trace = Arc::new(Trace { outcome: Key::of(&(key, &facts)), facts });
        let Finished { function, diagnostics, .. } = &outcome.finished;
        let optimized = Some(outcome.optimized.clone()).filter(|it| !Arc::ptr_eq(it, function));
        let stored: Stored = (function.clone(), optimized, diagnostics.clone());
        self.cache.put(trace.outcome, Kind::Function, &stored);
        let size = outcome.size();
        self.outcomes.insert(trace.outcome, Arc::new(outcome), size);

        let _growing = self.growing.lock().unwrap_or_else(PoisonError::into_inner);
        let known = self.traces(key);
        let others = known.iter().filter(|it| it.outcome != trace.outcome).cloned();
        let traces: Traces = [trace.clone()].into_iter().chain(others).take(MAX_TRACES).collect();
        self.cache.put(key, Kind::Index, &traces);
        self.traces.insert(key, traces.clone(), size_of_traces(&traces));
    }
}

fn size_of_traces(traces: &Traces) -> usize {
    128 + traces.iter().map(|it| 80 + size_of_val(&it.facts[..])).sum::<usize>()
}

impl Outcome {
    /// For each instruction, its operands and its text.
    fn size(&self) -> usize {
        1024 + 128 * self.optimized.inst_count()
    }
}
