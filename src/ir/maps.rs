//! Side tables: a value for each instruction, block or constant of one function.
//!
//! They are vectors whose index has a type, so a block's number cannot look up an instruction. A
//! key past the end reads as the table's default, and writing to one grows the table. So a table
//! stays usable while a pass adds instructions and blocks.

use std::marker::PhantomData;
use std::ops::Index;

use cranelift_entity::EntityRef;
pub use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};

use super::{BlockId, ConstId, Function, InstId};

pub type InstMap<T> = SecondaryMap<InstId, T>;
pub type BlockMap<T> = SecondaryMap<BlockId, T>;
pub type ConstMap<T> = SecondaryMap<ConstId, T>;

/// One bit for each instruction.
pub type InstSet = EntitySet<InstId>;
/// One bit for each block.
pub type BlockSet = EntitySet<BlockId>;

/// A table in which each of `count` keys starts as `default`.
pub fn filled_map<K: EntityRef, T: Clone>(count: usize, default: T) -> SecondaryMap<K, T> {
    let mut map = SecondaryMap::with_default(default);
    map.resize(count);
    map
}

/// A list for each key, all in one allocation. Unlike the other tables it has a fixed set of keys.
#[derive(Clone, Debug)]
pub struct ListMap<K, T> {
    /// Where each key's list starts in `items`, and last where they all end.
    starts: Vec<u32>,
    items: Vec<T>,
    keys: PhantomData<K>,
}

impl<K: EntityRef, T: Copy + Default> ListMap<K, T> {
    /// Groups `pairs` by key, keeping their order. It goes through them twice.
    pub fn new(
        key_count: usize,
        pairs: impl DoubleEndedIterator<Item = (K, T)> + Clone,
    ) -> ListMap<K, T> {
        // Each entry first says where its list ends, and moves down as the list is filled.
        let mut starts = vec![0; key_count + 1];
        for (key, _) in pairs.clone() {
            starts[key.index()] += 1;
        }
        for key in 0..key_count {
            starts[key + 1] += starts[key];
        }
        let mut items = vec![T::default(); starts[key_count] as usize];
        for (key, item) in pairs.rev() {
            starts[key.index()] -= 1;
            items[starts[key.index()] as usize] = item;
        }
        ListMap { starts, items, keys: PhantomData }
    }

    pub fn key_count(&self) -> usize {
        self.starts.len() - 1
    }
}

impl<K: EntityRef, T> Index<K> for ListMap<K, T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: K) -> &[T] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}

impl Function {
    pub fn inst_map<T: Clone>(&self, default: T) -> InstMap<T> {
        filled_map(self.inst_count(), default)
    }

    pub fn block_map<T: Clone>(&self, default: T) -> BlockMap<T> {
        filled_map(self.blocks.len(), default)
    }

    pub fn const_map<T: Clone>(&self, default: T) -> ConstMap<T> {
        filled_map(self.consts().len(), default)
    }

    pub fn inst_set(&self) -> InstSet {
        InstSet::with_capacity(self.inst_count())
    }

    pub fn block_set(&self) -> BlockSet {
        BlockSet::with_capacity(self.blocks.len())
    }
}
