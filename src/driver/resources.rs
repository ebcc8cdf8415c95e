//! The threads and the cache, which the sessions of a batch share.

use std::io;
use std::sync::Arc;

use super::workers;
use crate::cache::{Cache, CacheOptions};
use crate::db::Shelf;

/// What a [`Session`](super::Session) works with. A clone shares it all.
#[derive(Clone)]
pub struct Resources {
    pub(super) pool: Arc<rayon::ThreadPool>,
    pub(super) shelf: Option<Arc<Shelf>>,
}

impl Resources {
    /// Starts the threads; 0 means one for each core.
    pub fn new(threads: usize, cache: Option<CacheOptions>) -> io::Result<Resources> {
        let shelf = cache.map(|options| Arc::new(Shelf::new(Cache::new(options))));
        Ok(Resources { pool: Arc::new(workers::pool(threads)?), shelf })
    }

    pub fn cache(&self) -> Option<&Cache> {
        self.shelf.as_deref().map(Shelf::cache)
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// The same, but with one new thread in place of the others.
    pub(super) fn narrowed(&self) -> io::Result<Resources> {
        Ok(Resources { pool: Arc::new(workers::pool(1)?), ..self.clone() })
    }
}
