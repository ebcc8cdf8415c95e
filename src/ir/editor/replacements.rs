//! Redirecting the uses of an instruction, without use lists.
//!
//! A replacement is only noted. The users' operands are *stale* until they are resolved: one by
//! one, as a pass that walks the function gets to them, or all in one sweep of the operand pool.

use super::Editor;
use crate::ir::*;

/// The check for stale operands looks at no more, so that it stays cheap on a huge phi or switch.
const MAX_CHECKED_OPERANDS: usize = 8;

/// What the uses of each instruction now mean. The value may have been replaced in its turn.
#[derive(Default)]
pub(super) struct Replacements {
    /// An instruction that was not replaced means itself, or lies past the end.
    meanings: PrimaryMap<InstId, Value>,
    /// Whether the pass has said that it reads stale operands on purpose.
    allows_stale_reads: bool,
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

    /// Lets stale operands be read until the next [`flush`](Editor::flush). It is for a walk that
    /// looks at instructions before it has refreshed them, and asks a replaced one only its type.
    pub fn allow_stale_reads(&mut self) {
        self.replacements.allows_stale_reads = true;
    }

    pub(super) fn flush_operands(&mut self) {
        self.replacements.allows_stale_reads = false;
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

    #[inline]
    #[track_caller]
    fn check_operands(&self, inst: InstId) {
        if cfg!(debug_assertions) && !self.replacements.allows_stale_reads {
            let operands = self.function.operands(inst);
            assert!(
                self.are_current(&operands[..operands.len().min(MAX_CHECKED_OPERANDS)]),
                "the operands of `{}` are stale: refresh it, or use `unresolved_operands`",
                self[inst].op.keyword()
            );
        }
    }
}

/// Declares the editor's own form of some of the function's methods that read operands.
macro_rules! checked_reads {
    ($($name:ident -> $result:ty),* $(,)?) => {
        impl Editor {$(
            #[doc = concat!("As [`Function::", stringify!($name), "`]. No operand may be stale.")]
            #[inline]
            #[cfg_attr(debug_assertions, track_caller)]
            pub fn $name(&self, inst: InstId) -> $result {
                self.check_operands(inst);
                self.function.$name(inst)
            }
        )*}
    };
}

checked_reads! {
    operands -> &[Value],
    arguments -> &[Value],
}

/// The same for views. Asking one of an instruction of another kind reads no operand.
macro_rules! checked_views {
    ($($name:ident -> $view:ty),* $(,)?) => {
        impl Editor {$(
            #[doc = concat!("As [`Function::", stringify!($name), "`]. No operand may be stale.")]
            #[inline]
            #[cfg_attr(debug_assertions, track_caller)]
            pub fn $name(&self, inst: InstId) -> Option<$view> {
                let view = self.function.$name(inst)?;
                self.check_operands(inst);
                Some(view)
            }
        )*}
    };
}

checked_views! {
    as_load -> Load,
    as_store -> Store,
    as_gep -> Gep<'_>,
    as_binary -> Binary,
    as_cast -> Cast,
    as_icmp -> ICmp,
    as_select -> Select,
    as_cond_br -> CondBr,
    as_switch -> Switch<'_>,
    accessed_pointer -> Value,
    tested_value -> Value,
}
