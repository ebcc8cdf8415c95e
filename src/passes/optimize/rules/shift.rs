//! Shifts. A constant amount is below the width by the time that these rules see it.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Flags, Op, Value};

impl Rewriter<'_> {
    /// A constant that is less than the result's width.
    #[inline]
    pub(super) fn shift_amount(&self, value: Value) -> Option<u32> {
        self.literal(value).filter(|&n| n < self.width.into()).map(|n| n as u32)
    }

    /// Whether a shift by this amount is sure to have a specified result.
    pub(super) fn is_below_width(&mut self, amount: Value) -> bool {
        self.known_bits(amount, self.width).max() < self.width.into()
    }

    pub(super) fn shift(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        // x << 0  =>  x, and 0 << x  =>  0
        if self.is_zero(b) || self.is_zero(a) {
            return self.replace(Rule::Identity, a);
        }
        if op == AShr {
            let bits = self.known_bits(a, self.width);
            // x >>s y  =>  x, if x is 0 or -1
            if bits.signs == self.width {
                return self.replace(Rule::ShiftSignBits, a);
            }
            // x >>s y  =>  x >>u y, if x is not negative
            if bits.is_non_negative() {
                let unsigned = Op::Binary(LShr);
                return self.rewrite_with(Rule::ShiftUnsigned, unsigned, self.flags, &[a, b]);
            }
        }
        let n = self.shift_amount(b)?;
        self.shift_by_constant(op, a, b, n).or_else(|| self.shift_demanded_bits(op, a, b, n))
    }

    /// `a op b`, where `b` is the constant `n`.
    fn shift_by_constant(&mut self, op: BinaryOp, a: Value, b: Value, n: u32) -> Rewrite {
        let top = self.width - 1;
        match (op, self.pattern(a)) {
            // (x >>s m) >>s n  =>  x >>s min(m + n, W - 1)
            (AShr, Binary(AShr, x, m)) if let Some(m) = self.shift_amount(m) => {
                self.become_constant_op(Rule::SignedShifts, AShr, x, (m + n).min(top).into())
            }
            (AShr, Binary(Shl, x, m)) if m == b => self.sign_extend_in_place(a, x, n),
            // (x >>s y) >>u (W - 1)  =>  x >>u (W - 1)
            (LShr, Binary(AShr, x, _)) if n == top => {
                self.become_binary(Rule::SignOfShift, LShr, x, b)
            }
            // (x * C) << n  =>  x * (C << n)
            (Shl, Binary(Mul, x, c))
                if self.has_one_use(a)
                    && let Some(c) = self.literal(c) =>
            {
                self.become_constant_op(Rule::ShiftProduct, Mul, x, c << n)
            }
            (Shl | LShr, _) => self.bit_field(),
            _ => None,
        }
    }

    /// The bits that a shift by the constant `n` drops do not matter.
    fn shift_demanded_bits(&mut self, op: BinaryOp, a: Value, b: Value, n: u32) -> Rewrite {
        let kept = if op == Shl { self.all_ones() >> n } else { self.all_ones() >> n << n };
        // x << n  =>  a constant, if the bits that stay are known
        if self.cheap_known_bits(a, self.width).known() & kept == kept {
            return self.replace_if_known();
        }
        // x << n  =>  y << n, for a simpler y that agrees with x in the bits that stay
        let simpler = self.simpler_for(a, kept, self.width)?;
        self.become_binary(Rule::DemandedByShift, op, simpler, b)
    }

    /// `shifted >>s n`, where `shifted` is `x << n`.
    fn sign_extend_in_place(&mut self, shifted: Value, x: Value, n: u32) -> Rewrite {
        // (x << n) >>s n  =>  x, if only copies of the sign are shifted out
        if self.flags_of(shifted).contains(Flags::NSW) || self.known_bits(x, self.width).signs > n {
            return self.replace(Rule::ShiftRoundTrip, x);
        }
        match self.pattern(x) {
            // (zext y << n) >>s n  =>  sext y, if the extension adds n bits
            Cast(CastOp::ZExt, y) if self.width_of(y) == Some(self.width - n) => {
                self.become_cast(Rule::ShiftsToExtension, CastOp::SExt, y)
            }
            _ => None,
        }
    }
}
