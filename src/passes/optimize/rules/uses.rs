//! Approximate use counts. They say what is profitable, never what is correct.
//!
//! The IR has no use lists. So uses are counted once, before the walk, and the rules adjust the
//! counts as they go. What the rest of the walk removes, such as a forwarded load, is missed.

use crate::ir::*;

/// How far a dead instruction's operands are followed.
const MAX_DEPTH: u32 = 4;

pub struct UseCounts {
    counts: InstMap<u32>,
    last_kept: Option<Kept>,
}

/// An instruction that no rule changed. Value numbering may still find that it is a duplicate, and
/// by then its operands are gone.
struct Kept {
    inst: InstId,
    first_operands: [Option<InstId>; 2],
}

impl UseCounts {
    pub fn new(function: &Function) -> UseCounts {
        let mut counts = function.inst_map(0);
        for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
            for used in function.operands(inst).iter().filter_map(|value| value.as_inst()) {
                counts[used] += 1;
            }
        }
        UseCounts { counts, last_kept: None }
    }

    /// Whether the value is an instruction with no more uses than that.
    #[inline]
    pub fn is_at_most(&self, value: Value, uses: u32) -> bool {
        value.as_inst().is_some_and(|inst| self.counts[inst] <= uses)
    }

    #[inline]
    pub fn note_kept(&mut self, function: &Function, inst: InstId) {
        let operands = function.operands(inst);
        let operand = |index: usize| operands.get(index)?.as_inst();
        self.last_kept = Some(Kept { inst, first_operands: [operand(0), operand(1)] });
    }

    /// Moves the uses of `inst` to `value`.
    #[inline]
    pub fn transfer(&mut self, inst: InstId, value: Value) {
        let count = std::mem::take(&mut self.counts[inst]);
        if let Some(heir) = value.as_inst() {
            self.counts[heir] = self.counts[heir].saturating_add(count);
        }
        if let Some(duplicate) = self.last_kept.take_if(|kept| kept.inst == inst) {
            for operand in duplicate.first_operands.into_iter().flatten() {
                self.drop_one(operand.into());
            }
        }
    }

    #[inline]
    pub fn drop_one(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            self.counts[inst] = self.counts[inst].saturating_sub(1);
        }
    }

    /// Adds one use of each value.
    pub fn acquire(&mut self, values: &[Value]) {
        for inst in values.iter().filter_map(|value| value.as_inst()) {
            self.counts[inst] = self.counts[inst].saturating_add(1);
        }
    }

    /// Takes back the uses that `user` makes, and those of what dies with it.
    pub fn release_operands(&mut self, function: &Function, user: InstId) {
        self.last_kept = None;
        self.release(function, user, 0);
    }

    fn release(&mut self, function: &Function, user: InstId, depth: u32) {
        for inst in function.operands(user).iter().filter_map(|value| value.as_inst()) {
            let dies = self.counts[inst] == 1;
            self.drop_one(inst.into());
            // A phi may be its own user, and a call stays for its effects.
            let is_plain = !matches!(function[inst].op, Op::Phi | Op::Call(_) | Op::Invoke(_));
            if dies && is_plain && depth < MAX_DEPTH {
                self.release(function, inst, depth + 1);
            }
        }
    }
}
