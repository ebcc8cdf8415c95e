//! Values that are kept in memory while they are in use, up to a total size.

use std::hash::Hash;

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;

/// Any number of threads may share one.
pub struct Recent<K, V>(Cache<K, (V, usize), Stated, FxBuildHasher>);

#[derive(Clone)]
struct Stated;

impl<K, V> Weighter<K, (V, usize)> for Stated {
    fn weight(&self, _: &K, entry: &(V, usize)) -> u64 {
        entry.1 as u64
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Recent<K, V> {
    pub fn new(bytes: u64) -> Recent<K, V> {
        // Each shard has its own share of the size, which a large function must fit into.
        let options = (OptionsBuilder::new().shards(2).hot_allocation(0.7))
            .estimated_items_capacity(2048)
            .weight_capacity(bytes)
            .build()
            .expect("the options are valid");
        Recent(Cache::with_options(options, Stated, FxBuildHasher, DefaultLifecycle::default()))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).map(|entry| entry.0)
    }

    pub fn contains(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    pub fn insert(&self, key: K, value: V, bytes: usize) {
        self.0.insert(key, (value, bytes));
    }

    /// `make` gives the value and its size. Others who want the same key wait for it.
    pub fn get_or(&self, key: &K, make: impl FnOnce() -> Option<(V, usize)>) -> Option<V> {
        self.0.get_or_insert_with(key, || make().ok_or(())).ok().map(|entry| entry.0)
    }
}
