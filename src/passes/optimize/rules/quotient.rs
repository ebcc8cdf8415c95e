//! Integer division and remainder.
//!
//! With a divisor of zero any result will do, so a rule need only hold for the other divisors.

use super::pattern::other;
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, Flags, Op, Value};

fn is_signed(op: BinaryOp) -> bool {
    matches!(op, SDiv | SRem)
}

fn is_quotient(op: BinaryOp) -> bool {
    matches!(op, UDiv | SDiv)
}

impl Rewriter<'_> {
    pub(super) fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let trivial = self.divide_trivially(op, a, b);
        trivial
            .or_else(|| self.divide_product(op, a, b))
            .or_else(|| self.divide_by_known_bits(op, a, b))
    }

    fn divide_trivially(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let is_by_one = self.literal(b) == Some(1);
        let is_by_minus_one = is_signed(op) && self.is_all_ones(b);
        // x / 1  =>  x
        if is_quotient(op) && is_by_one {
            return self.replace(Rule::Identity, a);
        }
        // 0 / x, 0 % x, x % x, x % 1 and x % -1  =>  0
        if self.is_zero(a) || !is_quotient(op) && (a == b || is_by_one || is_by_minus_one) {
            return self.replace_by_bits(Rule::DivideToZero, 0);
        }
        // x / x  =>  1
        if a == b {
            return self.replace_by_bits(Rule::DivideSelf, 1);
        }
        // x / -1  =>  -x
        if is_by_minus_one {
            return self.become_difference(Rule::DivideMinusOne, 0, a);
        }
        None
    }

    /// `(x * y) / y  =>  x` and `(x * y) % y  =>  0`, if the product does not wrap
    fn divide_product(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let Binary(Mul, x, y) = self.pattern(a) else { return None };
        let rest = other(b, x, y)?;
        let no_wrap = if is_signed(op) { Flags::NSW } else { Flags::NUW };
        if !self.flags_of(a).contains(no_wrap) {
            return None;
        }
        let result = if is_quotient(op) { rest } else { self.constant(self.ty, 0) };
        self.replace(Rule::DivideProduct, result)
    }

    fn divide_by_known_bits(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let dividend = self.known_bits(a, self.width);
        let divisor = self.known_bits(b, self.width);
        let exact = self.flags & Flags::EXACT;
        // x sdiv y  =>  x udiv y, if neither is negative
        if is_signed(op) && dividend.is_non_negative() && divisor.is_non_negative() {
            let unsigned = Op::Binary(if is_quotient(op) { UDiv } else { URem });
            return self.rewrite_with(Rule::DivideUnsigned, unsigned, exact, &[a, b]);
        }
        // x / y  =>  0 and x % y  =>  x, if x < y
        if !is_signed(op) && dividend.max() < divisor.min() {
            let result = if is_quotient(op) { self.constant(self.ty, 0) } else { a };
            return self.replace(Rule::DivideSmall, result);
        }
        match (op, self.literal(b).filter(|c| c.is_power_of_two())) {
            // x urem 2^n  =>  x & (2^n - 1)
            (URem, Some(c)) => self.become_constant_op(Rule::RemainderToMask, And, a, c - 1),
            // x udiv 2^n  =>  x >>u n
            (UDiv, Some(c)) => self.become_shift_for(LShr, a, c),
            // x sdiv 2^n  =>  x >>s n, if nothing is rounded: a shift rounds down, not to zero
            (SDiv, Some(c))
                if divisor.is_non_negative()
                    && (!exact.is_empty() || dividend.max() & (c - 1) == 0) =>
            {
                self.become_shift_for(AShr, a, c)
            }
            // x udiv (1 << y)  =>  x >>u y
            (UDiv, None) if let Some(exponent) = self.exponent_of(b) => {
                self.become_binary(Rule::DivideShiftedOne, LShr, a, exponent)
            }
            (UDiv | URem, None) => self.binary_of_extensions(op, a, b),
            _ => None,
        }
    }

    fn become_shift_for(&mut self, shift: BinaryOp, dividend: Value, power_of_two: u64) -> Rewrite {
        let amount = self.constant(self.ty, power_of_two.trailing_zeros().into());
        let exact = self.flags & Flags::EXACT;
        self.rewrite_with(Rule::DivideToShift, Op::Binary(shift), exact, &[dividend, amount])
    }
}
