//! The threads and the cache, which the sessions of a batch share.

use std::io;
use std::sync::Arc;

use super::workers::{self, Reserve};
use crate::builtins;
use crate::cache::{Cache, CacheOptions};
use crate::db::FunctionCache;
use crate::front::llvm::ParseCache;
use crate::front::opencl::SharedWork;
use crate::front::spirv::SharedTranslations;

/// What a [`Session`](super::Session) works with. A clone shares it all.
#[derive(Clone)]
pub struct Resources {
    pub(super) pool: Arc<rayon::ThreadPool>,
    pub(super) reserve: Arc<Reserve>,
    pub(super) function_cache: Option<Arc<FunctionCache>>,
    pub(super) parse_cache: Option<Arc<ParseCache>>,
    pub(super) translations: Option<Arc<SharedTranslations>>,
    pub(super) shared_work: Option<Arc<SharedWork>>,
}

impl Resources {
    /// Starts the threads. 0 means as many as the input is worth, up to one for each core.
    pub fn new(threads: usize, cache: Option<CacheOptions>) -> io::Result<Resources> {
        Resources::start(threads, cache, false)
    }

    /// Sessions also share what they parse and lint, which pays if their modules are alike.
    pub fn for_batch(threads: usize, cache: Option<CacheOptions>) -> io::Result<Resources> {
        Resources::start(threads, cache, true)
    }

    fn start(threads: usize, cache: Option<CacheOptions>, is_batch: bool) -> io::Result<Resources> {
        let (pool, reserve) = match threads {
            0 if !is_batch => workers::pool_with_reserve(threads)?,
            _ => (workers::pool(threads)?, Reserve::default()),
        };
        if pool.current_num_threads() > 1 {
            // An idle thread does that while the first build is set up.
            pool.spawn(builtins::fill_tables);
        }
        let open = if is_batch { Cache::gathering } else { Cache::new };
        let function_cache =
            cache.map(|options| Arc::new(FunctionCache::new(open(options), is_batch)));
        let parse_cache =
            is_batch.then(|| Arc::new(ParseCache::new(function_cache.clone().map(|it| it as _))));
        let shared_work = is_batch.then(Arc::default);
        Ok(Resources {
            pool: pool.into(),
            reserve: reserve.into(),
            function_cache,
            parse_cache,
            translations: is_batch.then(Arc::default),
            shared_work,
        })
    }

    pub(super) fn without_cache(pool: Arc<rayon::ThreadPool>) -> Resources {
        Resources {
            pool,
            reserve: Arc::default(),
            function_cache: None,
            parse_cache: None,
            translations: None,
            shared_work: None,
        }
    }

    pub fn cache(&self) -> Option<&Cache> {
        self.function_cache.as_deref().map(FunctionCache::cache)
    }

    /// Writes what the cache has gathered, if there is one.
    pub(super) fn commit_cache(&self) {
        if let Some(cache) = self.cache() {
            cache.commit();
        }
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The same, but with one new thread in place of the others.
    pub(super) fn narrowed(&self) -> io::Result<Resources> {
        Ok(Resources { pool: Arc::new(workers::pool(1)?), ..self.clone() })
    }
}
