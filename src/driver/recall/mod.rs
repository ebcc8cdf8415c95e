//! The disk cache's upper levels: what clang made of a source, and whole modules.

pub mod functions;
pub mod module;
pub mod translation;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Key};
use crate::db::FunctionTally;

/// How a build fared in the disk cache.
#[derive(Clone, Copy, Debug, Default)]
pub struct CacheStats {
    /// Whether the whole module was there.
    pub is_hit: bool,
    /// All zero if it was.
    pub functions: FunctionTally,
    pub(super) ingredients: Ingredients,
}

/// What went into a module, in parts that mean something to a user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Ingredients {
    pub compilers: Key,
    pub options: Key,
    pub input: Key,
    pub ir: Key,
}

/// Why a module was not in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MissReason {
    /// No module of that name was built before.
    New,
    InputChanged,
    HeaderChanged,
    OptionsChanged,
    /// respin or clang.
    CompilerChanged,
    /// The entry was evicted or damaged.
    Lost,
}

impl CacheStats {
    /// Compares the build with the last one of the same names, and takes that one's place.
    pub fn explain(&self, cache: &Cache, input: &Path, output: &Path) -> Option<MissReason> {
        let key = Key::of(&("last build", input.as_os_str(), output.as_os_str()));
        let (last, now) = (cache.get::<Ingredients>(key), self.ingredients);
        if last != Some(now) {
            cache.put_local(key, &now);
        }
        (!self.is_hit).then_some(match last {
            None => MissReason::New,
            Some(last) if last.compilers != now.compilers => MissReason::CompilerChanged,
            Some(last) if last.options != now.options => MissReason::OptionsChanged,
            Some(last) if last.input != now.input => MissReason::InputChanged,
            Some(last) if last.ir != now.ir => MissReason::HeaderChanged,
            Some(_) => MissReason::Lost,
        })
    }
}
