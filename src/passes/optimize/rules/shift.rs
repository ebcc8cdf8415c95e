//! Shifts.

use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Flags, Op, Value};

impl Rewriter<'_> {
    /// A constant that is less than the result's width.
    #[inline]
    pub(super) fn shift_amount(&self, value: Value) -> Option<u32> {
        self.bits(value).filter(|&n| n < self.width.into()).map(|n| n as u32)
    }

    /// Whether a shift by this amount is sure to have a specified result.
    pub(super) fn is_below_width(&mut self, amount: Value) -> bool {
        self.known(amount, self.width).max() < self.width.into()
    }

    pub(super) fn shift(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let (width, amount) = (self.width, self.bits(b));
        if amount == Some(0) || self.bits(a) == Some(0) {
            return self.replace(Rule::Identity, a);
        }
        if op == AShr {
            let bits = self.known(a, width);
            if bits.signs == width {
                return self.replace(Rule::ShiftSignBits, a);
            }
            if bits.is_non_negative() {
                return self.rewrite_with(
                    Rule::ShiftUnsigned,
                    Op::Binary(LShr),
                    self.flags,
                    &[a, b],
                );
            }
        }
        let n = self.shift_amount(b)?;
        let step = match (op, self.shape(a)) {
            (AShr, Binary(AShr, x, m)) if let Some(m) = self.shift_amount(m) => {
                self.become_constant_op(Rule::SignedShifts, AShr, x, (m + n).min(width - 1).into())
            }
            (AShr, Binary(Shl, x, m)) if m == b => self.sign_extend_in_place(a, x, n),
            (LShr, Binary(AShr, x, _)) if n == width - 1 => {
                self.become_binary(Rule::SignOfShift, LShr, x, b)
            }
            (Shl, Binary(Mul, x, c))
                if self.is_single(a)
                    && let Some(c) = self.bits(c) =>
            {
                self.become_constant_op(Rule::ShiftProduct, Mul, x, c << n)
            }
            (Shl | LShr, _) => self.bit_field(),
            _ => None,
        };
        let demanded = if op == Shl { self.ones() >> n } else { self.ones() >> n << n };
        step.or_else(|| {
            if self.evident(a, width).known() & demanded == demanded {
                return self.known_result();
            }
            let simpler = self.simpler_for(a, demanded, width)?;
            self.become_binary(Rule::DemandedByShift, op, simpler, b)
        })
    }

    /// `ashr (shl x, n), n`
    fn sign_extend_in_place(&mut self, shifted: Value, x: Value, n: u32) -> Step {
        if self.flags_of(shifted).contains(Flags::NSW) || self.known(x, self.width).signs > n {
            return self.replace(Rule::ShiftRoundTrip, x);
        }
        match self.shape(x) {
            Cast(CastOp::ZExt, narrow) if self.width_of(narrow) == Some(self.width - n) => {
                self.rewrite(Rule::ShiftsToExtension, Op::Cast(CastOp::SExt), &[narrow])
            }
            _ => None,
        }
    }
}
