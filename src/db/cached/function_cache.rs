//! Functions' results in the disk cache, with the latest ones kept decoded.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::super::steps::Finished;
use super::accesses::LintTraces;
use super::facts::{Answer, Question};
use crate::back::{Fragment, Writer};
use crate::cache::{Cache, Key, Kind, Listed};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, encoding};
use crate::passes::optimize::{Effects, Inlinable};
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

impl Listed for Arc<Trace> {
    const LIMIT: usize = MAX_TRACES;

    fn is_like(&self, other: &Arc<Trace>) -> bool {
        self.outcome == other.outcome
    }
}

/// The newest comes first.
type Traces = Arc<[Arc<Trace>]>;

#[derive(PartialEq, Eq)]
pub struct Outcome {
    pub finished: Finished,
    /// The function after the last optimisation, which is what callers see.
    pub optimized: Arc<Function>,
    pub summary: Option<Summary>,
}

/// What callers learn of an optimised function before they look at it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub effects: Effects,
    pub inlinable: Option<Inlinable>,
}

/// Beside the optimised function: the finished one if it differs, the diagnostics and the summary.
type Stored = (Option<Arc<Function>>, Vec<Diagnostic>, Option<Summary>);

/// Where a definition's entries are.
pub struct Entries {
    pub(super) traces: Key,
    pub(super) accesses: Option<Key>,
}

/// Any number of databases may share one.
pub struct FunctionCache {
    cache: Cache,
    traces: Recent<Key, Traces>,
    outcomes: Recent<Key, Arc<Outcome>>,
    /// By the function's address, which the weak pointer keeps from being used again.
    digests: Recent<usize, (Key, Weak<Function>)>,
    /// Likewise, with the writer and the key of the settings.
    fragments: Recent<(usize, Writer, Key), (Fragment, Weak<Function>)>,
    /// Only in a batch: an editor's own queries have them already.
    pub(super) lint_traces: Option<Recent<Key, LintTraces>>,
    /// Held while a list of traces grows.
    growing: Mutex<()>,
    /// The lists that have the remote cache's traces in them.
    merged: Mutex<FxHashSet<Key>>,
}

impl FunctionCache {
    pub fn new(cache: Cache, is_batch: bool) -> FunctionCache {
        FunctionCache {
            cache,
            traces: Recent::new(4 << 20),
            outcomes: Recent::new(18 << 20),
            fragments: Recent::new(14 << 20),
            digests: Recent::new(2 << 20),
            lint_traces: is_batch.then(|| Recent::new(4 << 20)),
            growing: Mutex::default(),
            merged: Mutex::default(),
        }
    }

    /// The modules of a batch share their functions, so most are encoded only once.
    pub(super) fn digest(&self, function: &Arc<Function>) -> Key {
        let address = Arc::as_ptr(function).addr();
        self.digests.get(&address).map(|known| known.0).unwrap_or_else(|| {
            let digest = Key::of(function);
            self.note_digest(function, digest);
            digest
        })
    }

    /// The fragment of a function that several databases may hold, made only once.
    pub(in crate::db) fn fragment(
        &self,
        function: &Arc<Function>,
        writer: Writer,
        settings: Key,
        write: impl FnOnce() -> Fragment,
    ) -> Fragment {
        let key = (Arc::as_ptr(function).addr(), writer, settings);
        if let Some((fragment, _)) = self.fragments.get(&key) {
            return fragment;
        }
        let fragment = write();
        let size = size_of::<Function>() + fragment.bytes();
        self.fragments.insert(key, (fragment.clone(), Arc::downgrade(function)), size);
        fragment
    }

    fn note_digest(&self, function: &Arc<Function>, digest: Key) {
        let address = Arc::as_ptr(function).addr();
        let size = size_of::<Function>();
        self.digests.insert(address, (digest, Arc::downgrade(function)), size);
    }

    /// Stores a function with its digest, so that neither this process nor another encodes it again.
    pub(super) fn store(
        &self,
        key: Key,
        kind: Kind,
        function: &Arc<Function>,
        rest: &impl Serialize,
    ) {
        let encode = || {
            let body = encoding::encode(function)?;
            let digest = Key::of_bytes(&body);
            self.note_digest(function, digest);
            Some([encoding::encode(&(digest, rest))?, body].concat())
        };
        if let Some(bytes) = encode() {
            self.cache.put_bytes(key, kind, &bytes);
        }
    }

    /// Reads what [`store`](FunctionCache::store) wrote.
    pub(super) fn restore<T: DeserializeOwned>(&self, bytes: &[u8]) -> Option<(Arc<Function>, T)> {
        let ((digest, rest), body) = encoding::decode_first(bytes)?;
        let function = encoding::decode(body)?;
        self.note_digest(&function, digest);
        Some((function, rest))
    }

    #[cfg(fuzzing)]
    pub fn decode_as_each_entry(bytes: &[u8]) {
        encoding::decode::<Traces>(bytes);
        encoding::decode::<Function>(bytes);
        encoding::decode::<Stored>(bytes);
        encoding::decode::<crate::front::llvm::StoredParse>(bytes);
        encoding::decode::<super::accesses::LintTrace>(bytes);
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Reads together the first entries that a module's functions will ask for.
    pub fn prepare(&self, functions: Vec<Entries>) {
        let _span = tracing::info_span!("cache", what = "functions").entered();
        // A function whose traces are in memory has its accesses there too.
        let unseen = functions.iter().filter(|it| !self.traces.contains(&it.traces));
        let keys = unseen.flat_map(|it| it.accesses.into_iter().chain([it.traces]));
        self.cache.read_ahead(keys.collect());
        if self.cache.has_remote() {
            self.fetch(functions.into_iter().map(|it| it.traces).collect());
        }
    }

    /// Adds the remote cache's traces of these bodies to the local ones, and copies the outcomes of
    /// the newest. That takes two rounds.
    fn fetch(&self, mut keys: Vec<Key>) {
        keys.retain(|key| !self.merged.lock().contains(key));
        let mut likely = Vec::new();
        for (key, mut remote) in self.cache.remote_lists::<Arc<Trace>>(keys.clone()) {
            likely.extend(remote.iter().take(LIKELY_TRACES).map(|trace| trace.outcome));
            let _growing = self.growing.lock();
            let known = self.traces(key);
            remote.retain(|trace| known.iter().all(|it| !it.is_like(trace)));
            if !remote.is_empty() {
                // A full local list must not keep the remote traces out.
                let kept = MAX_TRACES - remote.len().min(MAX_TRACES / 2);
                let local = known.iter().take(kept).cloned().collect();
                let traces: Traces = Listed::joined(local, remote).into();
                self.cache.put_local(key, &traces);
                self.traces.insert(key, traces.clone(), size_of_traces(&traces));
            }
        }
        self.cache.fetch(likely, Kind::Function);
        self.merged.lock().extend(keys);
    }

    pub(super) fn traces(&self, key: Key) -> Traces {
        let read = || {
            let traces = self.cache.get(key).unwrap_or_default();
            Some((Arc::clone(&traces), size_of_traces(&traces)))
        };
        self.traces.get_or(&key, read).unwrap_or_default()
    }

    pub(super) fn outcome(&self, key: Key) -> Option<Arc<Outcome>> {
        let read = || {
            let bytes = self.cache.get_shared(key, Kind::Function)?;
            let (optimized, (function, diagnostics, summary)) = self.restore::<Stored>(&bytes)?;
            let function = function.unwrap_or_else(|| optimized.clone());
            let outcome =
                Outcome { finished: Finished { function, diagnostics }, optimized, summary };
            let size = outcome.size();
            Some((Arc::new(outcome), size))
        };
        self.outcomes.get_or(&key, read)
    }

    pub(super) fn add(&self, key: Key, facts: Vec<(Question, Answer)>, outcome: Outcome) {
        let trace = Arc::new(Trace { outcome: Key::of(&(key, &facts)), facts });
        let Finished { function, diagnostics } = &outcome.finished;
        let function = Some(function.clone()).filter(|it| !Arc::ptr_eq(it, &outcome.optimized));
        let stored: Stored = (function, diagnostics.clone(), outcome.summary);
        self.store(trace.outcome, Kind::Function, &outcome.optimized, &stored);
        let size = outcome.size();
        self.outcomes.insert(trace.outcome, Arc::new(outcome), size);

        let _growing = self.growing.lock();
        let traces: Traces = Listed::joined(vec![trace], self.traces(key).to_vec()).into();
        self.cache.put(key, Kind::Index, &traces);
        self.traces.insert(key, traces.clone(), size_of_traces(&traces));
    }
}

fn size_of_traces(traces: &Traces) -> usize {
    128 + traces.iter().map(|it| 80 + size_of_val(&it.facts[..])).sum::<usize>()
}

impl Outcome {
    /// For each instruction, itself and its operands.
    fn size(&self) -> usize {
        1024 + 72 * self.optimized.inst_count()
    }
}
