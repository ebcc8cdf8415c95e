//! Process-wide tables that turn small immutable values into `Copy` handles.
//!
//! Entries are never freed, so only things with few distinct values belong here: names, types and
//! attribute lists. An index depends on thread timing, so nothing may be ordered by one.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

/// By default its recent look-ups take one page, as a small build pays more for touching a page than
/// for any lock.
pub struct Interner<T, const RECENT: usize = { 1 << 10 }> {
    items: boxcar::Vec<T>,
    index: Mutex<HashTable<Slot>>,
    /// The last index found for each hash bucket, so that most look-ups take no lock.
    recent: [AtomicU32; RECENT],
}

/// Where an item is. The hash is kept so that the table can grow without reading the items.
struct Slot {
    hash: u64,
    index: u32,
}

impl<T, const RECENT: usize> Interner<T, RECENT> {
    pub const fn new() -> Self {
        Interner {
            items: boxcar::Vec::new(),
            index: Mutex::new(HashTable::new()),
            recent: [const { AtomicU32::new(0) }; RECENT],
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.items[index as usize]
    }

    /// The index of the entry that `matches` the key, made by `create` if there is none.
    #[inline]
    pub fn intern(
        &self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        create: impl FnOnce() -> T,
    ) -> u32 {
        let hash = FxBuildHasher.hash_one(key);
        let recent = &self.recent[hash as usize % RECENT];
        let guess = recent.load(Ordering::Relaxed);
        if self.items.get(guess as usize).is_some_and(&matches) {
            return guess;
        }
        let mut index = self.index.lock();
        let entry = index.entry(hash, |slot| matches(self.get(slot.index)), |slot| slot.hash);
        let add = || Slot { hash, index: self.items.push(create()) as u32 };
        let found = entry.or_insert_with(add).get().index;
        recent.store(found, Ordering::Relaxed);
        found
    }
}

impl<T: Hash + Eq> Interner<T> {
    /// For an item that is its own key.
    #[inline]
    pub fn intern_owned(&self, item: T) -> u32 {
        let hash = FxBuildHasher.hash_one(&item);
        let item = std::cell::RefCell::new(Some(item));
        let take = || item.take().expect("an item is created once");
        self.intern(hash, |known| item.borrow().as_ref() == Some(known), take)
    }
}
