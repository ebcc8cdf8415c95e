//! Functions that were parsed for other modules.
//!
//! Permutations of a shader repeat most of their text, but number its metadata and attribute groups
//! differently. So a function is found by its text with those numbers counted from their first use.

use std::hash::BuildHasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::globals::{GlobalValue, ParseRecord};
use super::numbers::{UsedNumbers, digest};
use crate::ir::{Function, Module, Symbol};
use crate::recent::Recent;
use crate::workers::Workers;

const MEMORY_BYTES: u64 = 32 << 20;
/// A shorter text is parsed sooner than it is fetched.
const MIN_STORED_BYTES: usize = 4096;

/// What the readers of a batch share.
pub struct ParseCache {
    recent: Recent<TextKey, Arc<(GlobalValue, StoredParse)>>,
    store: Option<Arc<dyn ParseStore>>,
}

/// Where a [`ParseCache`] keeps functions for later batches.
pub trait ParseStore: Send + Sync {
    /// Says which keys are about to be asked for.
    fn expect(&self, keys: &mut dyn Iterator<Item = TextKey>);
    fn get(&self, key: TextKey) -> Option<(Arc<Function>, StoredParse)>;
    fn put(&self, key: TextKey, function: &Arc<Function>, stored: &StoredParse);
}

/// A global's name, and a digest of its text and of the module's target.
pub type TextKey = (Symbol, u128);

/// What it takes to use a global in another module.
#[derive(Serialize, Deserialize)]
pub struct StoredParse {
    record: ParseRecord,
    numbers: UsedNumbers,
}

/// One global's place in the cache.
pub(super) struct CacheProbe<'a> {
    cache: &'a ParseCache,
    key: TextKey,
    numbers: UsedNumbers,
    text_length: usize,
}

impl ParseCache {
    pub fn new(store: Option<Arc<dyn ParseStore>>) -> ParseCache {
        ParseCache { recent: Recent::new(MEMORY_BYTES), store }
    }

    /// A probe for each of a module's globals, given its name and its text; `None` for one that
    /// cannot be cached. The store starts to fetch them.
    pub(super) fn probes(
        &self,
        module: &Module,
        globals: &[(Symbol, &[u8])],
        workers: &impl Workers,
    ) -> Vec<Option<CacheProbe<'_>>> {
        // All in a module's preamble that the parser or the verifier may depend on.
        let seed = Xxh3DefaultBuilder.hash_one((&module.target, module.hidden_lines));
        let probes = workers.map(globals, |&(name, text)| {
            let (digest, numbers) = digest(text, seed)?;
            Some(CacheProbe { cache: self, key: (name, digest), numbers, text_length: text.len() })
        });
        if let Some(store) = &self.store {
            let keys = probes.iter().flatten().filter(|it| it.store().is_some()).map(|it| it.key);
            store.expect(&mut keys.filter(|key| !self.recent.contains(key)));
        }
        probes
    }
}

impl CacheProbe<'_> {
    /// The global with this text's numbers. Whether they still mean the same is left to check.
    pub fn get(&self) -> Option<(GlobalValue, ParseRecord)> {
        let fetch = || {
            let (function, stored) = self.store()?.get(self.key)?;
            Some((Arc::new((GlobalValue::Function(function), stored)), self.size()))
        };
        let (global, known) = &*self.cache.recent.get_or(&self.key, fetch)?;
        let mut record = known.record.clone();
        if known.numbers != self.numbers {
            record = record.renumbered(&known.numbers.renumbering_to(&self.numbers))?;
        }
        Some((global.clone(), record))
    }

    pub fn insert(&self, global: &GlobalValue, record: &ParseRecord) {
        let stored = StoredParse { record: record.clone(), numbers: self.numbers.clone() };
        if let (Some(store), GlobalValue::Function(function)) = (self.store(), global) {
            store.put(self.key, function, &stored);
        }
        self.cache.recent.insert(self.key, Arc::new((global.clone(), stored)), self.size());
    }

    fn store(&self) -> Option<&dyn ParseStore> {
        self.cache.store.as_deref().filter(|_| self.text_length >= MIN_STORED_BYTES)
    }

    /// A parsed function is a little larger than its text.
    fn size(&self) -> usize {
        1024 + self.text_length * 5 / 4
    }
}
