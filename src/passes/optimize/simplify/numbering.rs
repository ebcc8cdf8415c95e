//! Value numbering: finds an earlier instruction that computes the same value.
//!
//! A hash table holds one *leader* for each computation. The walk is in the dominator tree's
//! preorder, so a leader that does not dominate the current block never will again. It is just
//! replaced, and the table needs no scopes.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::progress::WalkProgress;
use crate::ir::*;

pub struct Numbering {
    leaders: HashTable<Leader>,
    /// The flags that are part of a value's number.
    marks: Flags,
}

#[derive(Clone, Copy)]
struct Leader {
    /// That of its [`Computation`]. Half a hash keeps the table small.
    hash: u32,
    inst: InstId,
    block: BlockId,
}

impl Leader {
    /// The table looks at the highest bits of a hash and at the lowest.
    #[inline]
    fn table_hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

/// An operation and its operands, in one order for both spellings of `x + y` or `x < y`.
#[derive(PartialEq)]
struct Computation<'a> {
    op: Op,
    first_two: [Option<Value>; 2],
    rest: &'a [Value],
}

impl Computation<'_> {
    #[inline]
    fn of(function: &Function, inst: InstId) -> Computation<'_> {
        let op = function[inst].op;
        let operands = function.operands(inst);
        let left = operands.first().copied();
        let right = operands.get(1).copied();
        let (op, first_two) = match op {
            _ if left <= right => (op, [left, right]),
            Op::Binary(binary) if binary.is_commutative() => (op, [right, left]),
            Op::ICmp(predicate) => (Op::ICmp(predicate.swapped()), [right, left]),
            Op::FCmp(predicate) => (Op::FCmp(predicate.swapped()), [right, left]),
            _ => (op, [left, right]),
        };
        Computation { op, first_two, rest: operands.get(2..).unwrap_or_default() }
    }

    #[inline]
    fn short_hash(&self) -> u32 {
        let mut hasher = FxBuildHasher.build_hasher();
        self.op.hash(&mut hasher);
        self.first_two.hash(&mut hasher);
        Value::hash_slice(self.rest, &mut hasher);
        std::hash::Hasher::finish(&hasher) as u32
    }
}

impl Numbering {
    pub fn new(function: &Function, target: &Target) -> Numbering {
        let marks =
            if target.is_shader() { Flags::DECORATIONS | Flags::CONTRACT } else { Flags::empty() };
        Numbering { leaders: HashTable::with_capacity(function.inst_count() / 2), marks }
    }

    /// An available instruction that can stand for `inst`. If there is none, `inst` leads.
    #[inline]
    pub fn leader(
        &mut self,
        editor: &mut Editor,
        progress: &WalkProgress,
        inst: InstId,
    ) -> Option<InstId> {
        let Inst { op, ty, attachments, flags, .. } = editor[inst];
        let computation = Computation::of(editor, inst);
        let new = Leader { hash: computation.short_hash(), inst, block: progress.current };
        let marks = self.marks;
        let is_same = |leader: &Leader| {
            leader.hash == new.hash
                && editor[leader.inst].ty == ty
                && !(editor[leader.inst].flags ^ flags).intersects(marks)
                && editor[leader.inst].attachments == attachments
                && Computation::of(editor, leader.inst) == computation
        };
        let old = match self.leaders.entry(new.table_hash(), is_same, Leader::table_hash) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(new);
                return None;
            }
        };
        let is_usable = match op {
            _ if old.block == new.block => true,
            // A phi's value depends on the edge into its own block.
            Op::Phi => false,
            // The invocations of a quad may leave a loop at different times, and meet again after it.
            Op::Shader(Behavior::Derivative, _) => {
                progress.is_available(old.block) && !progress.has_left_loop_of(old.block)
            }
            _ => progress.is_available(old.block),
        };
        if !is_usable {
            *old = new;
            return None;
        }
        // It now also serves users that were promised less.
        editor[old.inst].flags &= flags;
        Some(old.inst)
    }
}
