//! Redirecting the uses of an instruction, without use lists.
//!
//! A replacement is only noted. The users' operands are *stale* until they are resolved: one by
//! one, as a pass that walks the function gets to them, or all in one sweep of the operand pool.

use super::Editor;
use crate::ir::*;

/// What the uses of each instruction now mean. The value may have been replaced in its turn.
#[derive(Default)]
pub(super) struct Replacements {
    /// An instruction that was not replaced means itself, or lies past the end.
    meanings: PrimaryMap<InstId, Value>,
}

impl Replacements {
    #[inline]
    fn is_empty(&self) -> bool {
        self.meanings.is_empty()
    }

    #[inline]
    fn add(&mut self, inst: InstId, value: Value, inst_count: usize) {
        if !self.meanings.is_valid(inst) {
            self.meanings.reserve(inst_count - self.meanings.len());
            while self.meanings.len() < inst_count {
                self.meanings.push(self.meanings.next_key().into());
            }
        }
        self.meanings[inst] = value;
    }

    #[inline]
    fn resolve(&self, mut value: Value) -> Value {
        while let Some(&next) = value.as_inst().and_then(|inst| self.meanings.get(inst))
            && next != value
        {
            value = next;
        }
        value
    }

    /// Makes every replacement one step long, so that a long chain is walked once.
    pub(super) fn shorten_chains(&mut self) {
        for start in self.meanings.keys() {
            let end = self.resolve(start.into());
            let mut at = Value::from(start);
            while at != end
                && let Some(inst) = at.as_inst()
            {
                at = std::mem::replace(&mut self.meanings[inst], end);
            }
        }
    }
}

impl Editor {
    /// Removes an instruction, and makes all of its uses mean `value`.
    #[inline]
    pub fn replace(&mut self, inst: InstId, value: Value) {
        debug_assert!(self.resolve(inst.into()) == inst.into(), "an instruction is replaced twice");
        let value = self.resolve(value);
        debug_assert!(value != inst.into(), "an instruction cannot replace itself");
        debug_assert!(
            self[inst].ty == self.type_of(value) || self[inst].ty.address_space().is_some(),
            "only a pointer, whose users are then retyped, may be replaced by another type"
        );
        self.replacements.add(inst, value, self.function.inst_count());
        self.remove(inst);
    }

    /// What a value means after the replacements so far.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        self.replacements.resolve(value)
    }

    /// Brings one instruction's operands up to date with the replacements so far.
    #[inline]
    pub fn refresh(&mut self, inst: InstId) {
        if !self.replacements.is_empty() {
            for operand in self.function.operands_mut(inst) {
                *operand = self.replacements.resolve(*operand);
            }
        }
    }

    pub(super) fn flush_operands(&mut self) {
        if !self.replacements.is_empty() {
            self.replacements.shorten_chains();
            for operand in &mut self.function.pool {
                *operand = self.replacements.resolve(*operand);
            }
        }
    }

    pub(super) fn are_current(&self, values: &[Value]) -> bool {
        self.replacements.is_empty() || values.iter().all(|&value| self.resolve(value) == value)
    }

    /// The operands as they were last written, for a caller that copies or resolves them.
    #[inline]
    pub fn unresolved_operands(&self, inst: InstId) -> &[Value] {
        self.function.operands(inst)
    }
}
