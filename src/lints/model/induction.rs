//! Induction variables: the phis at the head of a loop, and what each iteration does to them.

use smallvec::SmallVec;

use super::FunctionModel;
use super::values::SsaValue;
use crate::analysis::LoopId;
use crate::ir::*;

/// A phi at the head of a loop, which has the same value on each way in.
pub struct Recurrence {
    pub loop_id: LoopId,
    pub start: SsaValue,
    /// Its next value, for each way round the loop.
    pub next: SmallVec<[SsaValue; 2]>,
}

/// A recurrence to which each iteration adds the same constant, other than 0.
pub struct Counter {
    pub loop_id: LoopId,
    pub step: i64,
}

impl FunctionModel<'_> {
    pub fn recurrence(&self, value: SsaValue) -> Option<Recurrence> {
        if self.is_huge_phi(value) {
            return None;
        }
        let phi = self.as_phi(value)?;
        let loop_id = self.flow.loops().headed_by(phi.block)?;
        let mut start = None;
        let mut next = SmallVec::new();
        for entry in phi.incoming {
            if self.flow.loops().contains(loop_id, entry.from) {
                next.push(entry.value);
            } else if *start.get_or_insert(entry.value) != entry.value {
                return None;
            }
        }
        let start = start.filter(|&start| start != SsaValue::Undefined)?;
        Some(Recurrence { loop_id, start, next })
    }

    pub fn counter(&self, phi: SsaValue) -> Option<Counter> {
        let Recurrence { loop_id, next, .. } = self.recurrence(phi)?;
        let step = self.step(phi, *next.first()?)?;
        let is_steady = step != 0 && next.iter().all(|&next| self.step(phi, next) == Some(step));
        is_steady.then_some(Counter { loop_id, step })
    }

    /// `c`, if `next` is `phi + c`.
    fn step(&self, phi: SsaValue, next: SsaValue) -> Option<i64> {
        let update = self.function.as_binary(self.resolve_int(next).as_inst()?)?;
        let amount = self.signed_int(update.right)?;
        if self.resolve_int(update.left) != phi {
            return None;
        }
        match update.op {
            BinaryOp::Add => Some(amount),
            BinaryOp::Sub => amount.checked_neg(),
            _ => None,
        }
    }
}
