//! Finds an earlier instruction that computes the same value.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::Flow;
use crate::ir::*;

struct Leader {
    hash: u32,
    inst: InstId,
    block: BlockId,
}

/// A leader that does not dominate the current block never will again, so it is just replaced.
pub struct Numbering(HashTable<Leader>);

/// The operation and its first two operands, in one order for both spellings.
#[inline]
fn canonical(op: Op, operands: &[Value]) -> (Op, [Option<Value>; 2]) {
    let (left, right) = (operands.first().copied(), operands.get(1).copied());
    match op {
        _ if left <= right => (op, [left, right]),
        Op::Binary(binary) if binary.is_commutative() => (op, [right, left]),
        Op::ICmp(predicate) => (Op::ICmp(predicate.swapped()), [right, left]),
        Op::FCmp(predicate) => (Op::FCmp(predicate.swapped()), [right, left]),
        _ => (op, [left, right]),
    }
}

#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Numbering {
    pub fn new(function: &Function) -> Numbering {
        Numbering(HashTable::with_capacity(function.inst_count() / 2))
    }

    /// An available instruction that can stand for `inst`. If there is none, `inst` leads.
    #[inline]
    pub fn leader(&mut self, editor: &mut Editor, flow: &Flow, inst: InstId) -> Option<InstId> {
        let Inst { op, ty, attachments, flags, .. } = editor[inst];
        let operands = editor.operands(inst);
        let (key, rest) = (canonical(op, operands), operands.get(2..).unwrap_or_default());
        let mut hasher = FxBuildHasher.build_hasher();
        key.hash(&mut hasher);
        rest.iter().for_each(|operand| operand.hash(&mut hasher));
        let hash = hasher.finish() as u32;

        let is_same = |leader: &Leader| {
            let (other, operands) = (&editor[leader.inst], editor.operands(leader.inst));
            leader.hash == hash
                && (other.ty, other.attachments) == (ty, attachments)
                && canonical(other.op, operands) == key
                && operands.get(2..).unwrap_or_default() == rest
        };
        let new = Leader { hash, inst, block: flow.current };
        match self.0.entry(widen(hash), is_same, |leader| widen(leader.hash)) {
            Entry::Vacant(entry) => drop(entry.insert(new)),
            Entry::Occupied(mut entry) => {
                let Leader { inst: leader, block, .. } = *entry.get();
                if block == flow.current || !op.is_phi() && flow.is_available(block) {
                    // It now also serves users that were promised less.
                    editor[leader].flags &= flags;
                    return Some(leader);
                }
                *entry.get_mut() = new;
            }
        }
        None
    }
}
