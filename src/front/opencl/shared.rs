//! What the modules of a batch have in common: their headers, and most of the bodies in those.
//!
//! Nothing here is taken on trust. A header is compared with the file as it is now, and a body
//! with [what its words mean](super::bodies) in the module that wants it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::bodies::Body;
use super::environment::Language;
use super::settings::Rules;
use super::text::File;
use crate::ir::Symbol;
use crate::recent::Recent;

const HEADER_BYTES: u64 = 64 << 20;
const BODY_BYTES: u64 = 64 << 20;
/// How many results are kept for one text, whose macros and types differ between permutations.
const MAX_VARIANTS: usize = 8;

/// Any number of threads may share one.
pub struct SharedWork {
    languages: Mutex<FxHashMap<Arc<Rules>, Arc<Language>>>,
    headers: Recent<OsString, Arc<File>>,
    /// The newest variant comes first.
    bodies: Recent<BodyKey, Arc<[Arc<Body>]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct BodyKey {
    /// Its address, which no other gets while `languages` holds it.
    language: usize,
    function: Symbol,
    digest: u128,
}

impl BodyKey {
    pub fn new(language: &Arc<Language>, function: Symbol, digest: u128) -> BodyKey {
        BodyKey { language: Arc::as_ptr(language).addr(), function, digest }
    }
}

impl Default for SharedWork {
    fn default() -> SharedWork {
        SharedWork {
            languages: Mutex::default(),
            headers: Recent::new(HEADER_BYTES),
            bodies: Recent::new(BODY_BYTES),
        }
    }
}

impl SharedWork {
    pub(super) fn language(&self, rules: &Arc<Rules>) -> Arc<Language> {
        let new = || Arc::new(Language::new(rules.clone()));
        self.languages.lock().entry(rules.clone()).or_insert_with(new).clone()
    }

    pub(super) fn header(&self, path: &Path) -> Option<Arc<File>> {
        self.headers.get(&path.into())
    }

    pub(super) fn add_header(&self, file: &Arc<File>) {
        self.headers.insert(file.path.clone().into(), file.clone(), 1024 + file.bytes.len());
    }

    pub(super) fn body(&self, key: BodyKey, fits: impl Fn(&Body) -> bool) -> Option<Arc<Body>> {
        self.bodies.get(&key)?.iter().find(|body| fits(body)).cloned()
    }

    pub(super) fn add_body(&self, key: BodyKey, body: &Arc<Body>) {
        let older = self.bodies.get(&key).unwrap_or_default();
        let variants: Arc<[Arc<Body>]> =
            [body].into_iter().chain(&*older).take(MAX_VARIANTS).cloned().collect();
        let bytes = variants.iter().map(|variant| variant.bytes()).sum();
        self.bodies.insert(key, variants, bytes);
    }
}
