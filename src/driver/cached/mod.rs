//! The disk cache's upper levels: what clang made of a source, and whole modules.

pub mod functions;
pub mod module;
pub mod translation;

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Key};
use crate::db::FunctionTally;

/// How a build fared in the disk cache.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CacheStats {
    /// Whether the whole module was there.
    pub is_hit: bool,
    /// All zero if it was.
    pub functions: FunctionTally,
    pub missed: Option<MissReason>,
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

impl Ingredients {
    /// Takes the place of the last build under `name`, and says how it differs from that.
    pub fn replace_last(self, cache: &Cache, name: Key) -> MissReason {
        let last = cache.get::<Ingredients>(name);
        if last != Some(self) {
            cache.put_local(name, &self);
        }
        match last {
            None => MissReason::New,
            Some(last) if last.compilers != self.compilers => MissReason::CompilerChanged,
            Some(last) if last.options != self.options => MissReason::OptionsChanged,
            Some(last) if last.input != self.input => MissReason::InputChanged,
            Some(last) if last.ir != self.ir => MissReason::HeaderChanged,
            Some(_) => MissReason::Lost,
        }
    }
}

/// For the fuzzer: reads `bytes` as each kind of entry, on a worker's stack.
#[cfg(fuzzing)]
pub fn decode_as_each_entry(bytes: &[u8]) {
    use std::sync::LazyLock;

    use crate::ir::encoding::decode;

    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| super::workers::pool(1).unwrap());
    POOL.install(|| {
        Key::default().unseal_unchecked(bytes);
        decode::<Ingredients>(bytes);
        decode::<module::Trailer>(bytes);
        decode::<Vec<translation::Run>>(bytes);
        crate::db::FunctionCache::decode_as_each_entry(bytes);
    });
}
