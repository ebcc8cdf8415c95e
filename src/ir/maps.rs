//! Side tables: a value for each instruction, block or constant of one function.
//!
//! They are vectors whose index has a type, so a block's number cannot look up an instruction. A
//! key past the end reads as the table's default, and writing to one grows the table. So a table
//! stays usable while a pass adds instructions and blocks.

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
