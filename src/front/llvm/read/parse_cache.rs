//! Functions that were parsed for other modules.
//!
//! Permutations of a shader repeat most of their text, but number its metadata and attribute groups
//! differently. So a function is found by its text with those numbers counted from their first use.

use std::hash::BuildHasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::globals::{Global, Parse};
use super::numbers::{Numbers, digest};
use crate::ir::{Function, Module, Symbol};
use crate::recent::Recent;
use crate::workers::Workers;

const BYTES: u64 = 32 << 20;
/// A shorter text is parsed sooner than it is fetched.
const MIN_ARCHIVED_BYTES: usize = 4096;

/// What the readers of a batch share.
pub struct ParseCache {
    recent: Recent<TextKey, Arc<(Global, Reading)>>,
    archive: Option<Arc<dyn Archive>>,
}

/// Where a parse_cache keeps functions for later batches.
pub trait Archive: Send + Sync {
    /// Says which keys are about to be asked for.
    fn expect(&self, keys: &mut dyn Iterator<Item = TextKey>);
    fn get(&self, key: TextKey) -> Option<(Arc<Function>, Reading)>;
    fn put(&self, key: TextKey, function: &Arc<Function>, reading: &Reading);
}

/// A global's name, and a digest of its text and of the settings.
pub type TextKey = (Symbol, u128);

/// What it takes to use a global in another module.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    parse: Parse,
    numbers: Numbers,
}

/// The search for one global.
pub(super) struct Search<'a> {
    parse_cache: &'a ParseCache,
    key: TextKey,
    numbers: Numbers,
    text_length: usize,
}

impl ParseCache {
    pub fn new(archive: Option<Arc<dyn Archive>>) -> ParseCache {
        ParseCache { recent: Recent::new(BYTES), archive }
    }

    /// Starts a search for each of a module's globals, given its name and its text.
    pub(super) fn search(
        &self,
        module: &Module,
        globals: &[(Symbol, &[u8])],
        workers: &impl Workers,
    ) -> Vec<Option<Search<'_>>> {
        // All in a module's preamble that a parse or its verdict may depend on.
        let settings = Xxh3DefaultBuilder.hash_one((&module.target, module.hidden_lines));
        let searches = workers.map(globals, |&(name, text)| {
            let (digest, numbers) = digest(text, settings)?;
            Some(Search {
                parse_cache: self,
                key: (name, digest),
                numbers,
                text_length: text.len(),
            })
        });
        if let Some(archive) = &self.archive {
            let keys =
                searches.iter().flatten().filter(|it| it.archive().is_some()).map(|it| it.key);
            archive.expect(&mut keys.filter(|key| !self.recent.contains(key)));
        }
        searches
    }
}

impl Search<'_> {
    /// The global with this text's numbers. Whether they still mean the same is left to check.
    pub fn found(&self) -> Option<(Global, Parse)> {
        let fetch = || {
            let (function, reading) = self.archive()?.get(self.key)?;
            Some((Arc::new((Global::Function(function), reading)), self.size()))
        };
        let (global, known) = &*self.parse_cache.recent.get_or(&self.key, fetch)?;
        let mut parse = known.parse.clone();
        if known.numbers != self.numbers {
            let pairs = |kind: usize| {
                known.numbers[kind].iter().copied().zip(self.numbers[kind].clone()).collect()
            };
            parse.renumber(&pairs(0), &pairs(1))?;
        }
        Some((global.clone(), parse))
    }

    pub fn keep(&self, global: &Global, parse: &Parse) {
        let reading = Reading { parse: parse.clone(), numbers: self.numbers.clone() };
        if let (Some(archive), Global::Function(function)) = (self.archive(), global) {
            archive.put(self.key, function, &reading);
        }
        self.parse_cache.recent.insert(self.key, Arc::new((global.clone(), reading)), self.size());
    }

    fn archive(&self) -> Option<&dyn Archive> {
        self.parse_cache.archive.as_deref().filter(|_| self.text_length >= MIN_ARCHIVED_BYTES)
    }

    /// A parsed function is a little larger than its text.
    fn size(&self) -> usize {
        1024 + self.text_length * 5 / 4
    }
}
