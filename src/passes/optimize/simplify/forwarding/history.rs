//! What memory was seen to hold, during a walk of the dominator tree.
//!
//! The records of one location form a chain, newest first. Nothing is undone when the walk leaves a
//! block: a look-up skips the records whose blocks do not dominate the current one.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use super::writers::Point;
use crate::ir::{PrimaryMap, Value};
use crate::passes::optimize::simplify::progress::WalkProgress;

/// That a location held a value at some point.
#[derive(Clone, Copy)]
pub struct Record {
    /// For a block of memory, the call that filled or copied it.
    pub value: Value,
    pub point: Point,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct EntryId(u32);
entity_impl!(EntryId);

/// The records of one location, from some record back.
#[derive(Clone, Copy, Default)]
pub struct Chain(PackedOption<EntryId>);

struct Entry {
    record: Record,
    /// What this hides, and what may hold again once the walk leaves this block's subtree.
    hidden: Chain,
    /// All that came before in the walk, in whichever block.
    previous: Chain,
}

pub struct History {
    entries: PrimaryMap<EntryId, Entry>,
}

impl History {
    pub fn with_capacity(records: usize) -> History {
        History { entries: PrimaryMap::with_capacity(records) }
    }

    /// Puts a record before all others of its chain.
    pub fn push(&mut self, chain: &mut Chain, record: Record) {
        let entry = Entry { record, hidden: *chain, previous: *chain };
        *chain = Chain(self.entries.push(entry).into());
    }

    /// Adds a record of the current block, which replaces any other of that block. Returns the
    /// latest one that was available.
    #[inline]
    pub fn update(
        &mut self,
        chain: &mut Chain,
        progress: &WalkProgress,
        record: Record,
    ) -> Option<Record> {
        let available = self.available(*chain, progress);
        let earlier = available.map(|id| self.entries[id].record);
        match available {
            Some(id) if self.entries[id].record.point.block == progress.current => {
                self.entries[id].record = record;
                *chain = Chain(id.into());
            }
            _ => {
                let entry = Entry { record, hidden: Chain(available.into()), previous: *chain };
                *chain = Chain(self.entries.push(entry).into());
            }
        }
        earlier
    }

    /// Drops a chain's records up to the latest that is available, and returns that.
    pub fn rewind(&self, chain: &mut Chain, progress: &WalkProgress) -> Option<Record> {
        let available = self.available(*chain, progress);
        *chain = Chain(available.into());
        Some(self.entries[available?].record)
    }

    /// The first entry whose block dominates the current one.
    #[inline]
    fn available(&self, mut chain: Chain, progress: &WalkProgress) -> Option<EntryId> {
        loop {
            let id = chain.0.expand()?;
            let entry = &self.entries[id];
            if progress.is_available(entry.record.point.block) {
                return Some(id);
            }
            chain = entry.hidden;
        }
    }

    /// The earlier records of the location whose record was added last, if that is of `value` and
    /// there are any.
    pub fn before_newest(&self, value: Value) -> Option<Chain> {
        let (_, newest) = self.entries.last()?;
        (newest.record.value == value && newest.previous.0.is_some()).then_some(newest.previous)
    }

    /// Every record of a chain, newest first, whether it is available or not.
    pub fn all(&self, chain: Chain) -> impl Iterator<Item = Record> {
        let ids =
            std::iter::successors(chain.0.expand(), |&id| self.entries[id].previous.0.expand());
        ids.map(|id| self.entries[id].record)
    }
}
