//! Approximate use counts. They say what is profitable, never what is correct.

use crate::ir::*;

/// How far a dead instruction's operands are followed.
const MAX_DEPTH: u32 = 4;

pub struct UseCounts {
    counts: Vec<u32>,
    /// The latest instruction that stayed, and its first operands: it may be a duplicate.
    latest: Option<(InstId, [Option<InstId>; 2])>,
}

impl UseCounts {
    pub fn new(function: &Function) -> UseCounts {
        let mut counts = vec![0; function.inst_count()];
        for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
            for used in function.operands(inst).iter().filter_map(|value| value.as_inst()) {
                counts[used.index()] += 1;
            }
        }
        UseCounts { counts, latest: None }
    }

    /// Whether the value is an instruction that dies with its user.
    #[inline]
    pub fn is_single(&self, value: Value) -> bool {
        self.is_at_most(value, 1)
    }

    #[inline]
    pub fn is_at_most(&self, value: Value, uses: u32) -> bool {
        value.as_inst().is_some_and(|inst| self.counts.get(inst.index()).is_none_or(|&n| n <= uses))
    }

    #[inline]
    fn count(&mut self, inst: InstId) -> &mut u32 {
        if self.counts.len() <= inst.index() {
            self.counts.resize(inst.index() + 1, 0);
        }
        &mut self.counts[inst.index()]
    }

    #[inline]
    pub fn remember(&mut self, function: &Function, inst: InstId) {
        let operands = function.operands(inst);
        let operand = |index: usize| operands.get(index)?.as_inst();
        self.latest = Some((inst, [operand(0), operand(1)]));
    }

    /// Moves the uses of `inst` to `value`.
    #[inline]
    pub fn transfer(&mut self, inst: InstId, value: Value) {
        let count = std::mem::take(self.count(inst));
        if let Some(heir) = value.as_inst() {
            *self.count(heir) = self.count(heir).saturating_add(count);
        }
        if let Some((_, operands)) = self.latest.take_if(|latest| latest.0 == inst) {
            operands.into_iter().flatten().for_each(|operand| self.drop_one(operand.into()));
        }
    }

    #[inline]
    pub fn drop_one(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            *self.count(inst) = self.count(inst).saturating_sub(1);
        }
    }

    pub fn acquire(&mut self, values: &[Value]) {
        for inst in values.iter().filter_map(|value| value.as_inst()) {
            *self.count(inst) = self.count(inst).saturating_add(1);
        }
    }

    /// Takes back the uses that `user` makes, and those of what dies with it.
    pub fn release_operands(&mut self, editor: &Editor, user: InstId) {
        self.latest = None;
        self.release(editor, user, 0);
    }

    fn release(&mut self, editor: &Editor, user: InstId, depth: u32) {
        for inst in editor.operands(user).iter().filter_map(|value| value.as_inst()) {
            let count = self.count(inst);
            let dies = *count == 1;
            *count = count.saturating_sub(1);
            let is_plain = !matches!(editor[inst].op, Op::Phi | Op::Call(_) | Op::Invoke(_));
            if dies && is_plain && depth < MAX_DEPTH {
                self.release(editor, inst, depth + 1);
            }
        }
    }
}
