//! Funnel shifts and rotations that are spelled with two shifts.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, MathIntrinsic::*, Value};

impl Rewriter<'_> {
    /// `a op b` for a left and a right shift, where `op` is `or`, `xor` or `add`. These agree, as
    /// the two shifts have no bit in common.
    pub(super) fn funnel_shift(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let ((Binary(Shl, x, left), Binary(LShr, y, right))
        | (Binary(LShr, y, right), Binary(Shl, x, left))) = (self.pattern(a), self.pattern(b))
        else {
            return None;
        };
        if !self.has_one_use(a) && !self.has_one_use(b) {
            return None;
        }
        // (x << C) | (y >>u (W - C))  =>  fshl(x, y, C)
        if let (Some(up), Some(down)) = (self.shift_amount(left), self.shift_amount(right)) {
            if up + down != self.width {
                return None;
            }
            return self.become_call(Rule::FunnelShift, Fshl, &[x, y, left]);
        }
        for (intrinsic, amount, rest) in [(Fshl, left, right), (Fshr, right, left)] {
            // (x << z) | (y >>u (W - z))  =>  fshl(x, y, z)
            // With z at 0 the other shift is unspecified, and may be 0. With z at W the result has
            // all bits of y, which only a rotation gives.
            if let Binary(Sub, total, z) = self.pattern(rest)
                && z == amount
                && self.literal(total) == Some(self.width.into())
                && (x == y || self.is_below_width(z))
            {
                return self.become_call(Rule::VariableFunnelShift, intrinsic, &[x, y, z]);
            }
            // (x << (z % W)) | (x >>u (-z % W))  =>  fshl(x, x, z)
            // With z at 0 both shifts give x, so this holds for `or` alone.
            if op == Or
                && x == y
                && let Some(z) = self.opposite_modulo_width(amount, rest)
            {
                return self.become_call(Rule::MaskedRotation, intrinsic, &[x, x, z]);
            }
        }
        None
    }

    /// If `rest` is `-z` modulo the width and `amount` is `z` or that modulo the width: a value
    /// that is `z` modulo the width.
    fn opposite_modulo_width(&self, amount: Value, rest: Value) -> Option<Value> {
        if !self.width.is_power_of_two() {
            return None;
        }
        let low = u64::from(self.width) - 1;
        let unmasked = |value| match self.with_constant(And, value) {
            Some((x, mask)) if mask == low => Some(x),
            _ => None,
        };
        // Eight bits hold all that matters of an amount.
        let unextended = |value| match self.pattern(value) {
            Cast(CastOp::ZExt | CastOp::SExt, x) if self.width_of(x) >= Some(8) => x,
            _ => value,
        };
        let Binary(Sub, total, negated) = self.pattern(unextended(unmasked(rest)?)) else {
            return None;
        };
        let z = unmasked(amount).unwrap_or(amount);
        let is_multiple_of_width = self.literal(total)? & low == 0;
        let is_same = negated == amount || unextended(negated) == unextended(z);
        (is_multiple_of_width && is_same).then_some(z)
    }
}
