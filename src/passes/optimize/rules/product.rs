//! Integer `mul`.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp::*, CastOp, Flags, Op, Value};

impl Rewriter<'_> {
    pub(super) fn mul(&mut self, a: Value, b: Value) -> Rewrite {
        // x * y  =>  x & y, for booleans
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, And, a, b);
        }
        if let Some(c) = self.literal(b) {
            return self.mul_constant(a, b, c);
        }
        // -x * -y  =>  x * y
        if let (Some(x), Some(y)) = (self.negation_of(a), self.negation_of(b)) {
            return self.become_binary(Rule::MulNegations, Mul, x, y);
        }
        for (factor, rest) in [(a, b), (b, a)] {
            // zext c * x  =>  c ? x : 0
            if let Some(condition) = self.extended_bool(CastOp::ZExt, factor) {
                let zero = self.constant(self.ty, 0);
                return self.rewrite(Rule::MulBoolean, Op::Select, &[condition, rest, zero]);
            }
            // (1 << y) * x  =>  x << y
            if let Some(exponent) = self.exponent_of(factor) {
                return self.become_binary(Rule::MulShiftedOne, Shl, rest, exponent);
            }
        }
        self.reassociate(Mul, a, b)
    }

    /// `a * b`, where `b` is the constant `c`.
    fn mul_constant(&mut self, a: Value, b: Value, c: u64) -> Rewrite {
        match c {
            // x * 0  =>  0
            0 => self.replace(Rule::Absorb, b),
            // x * 1  =>  x
            1 => self.replace(Rule::Identity, a),
            // x * -1  =>  -x
            _ if c == self.all_ones() => self.become_difference(Rule::MulMinusOne, 0, a),
            // x * 2^n  =>  x << n
            _ if c.is_power_of_two() => {
                let n = c.trailing_zeros();
                // With sign, the highest power of two is negative, and the shift is no product.
                let kept = if n + 1 < self.width { Flags::NSW | Flags::NUW } else { Flags::NUW };
                let n = self.constant(self.ty, n.into());
                self.rewrite_with(Rule::MulToShift, Op::Binary(Shl), self.flags & kept, &[a, n])
            }
            // -x * C  =>  x * -C
            _ if let Some(x) = self.negation_of(a) => {
                self.become_constant_op(Rule::MulConstants, Mul, x, c.wrapping_neg())
            }
            // (x * D) * C  =>  x * (D * C)
            _ if let (x, d) = self.as_multiple(a)
                && x != a =>
            {
                self.become_constant_op(Rule::MulConstants, Mul, x, d.wrapping_mul(c))
            }
            _ => self.reassociate(Mul, a, b),
        }
    }

    /// `x` and `C` of a value that is seen as `x * C`. Any value is itself times 1.
    pub(super) fn as_multiple(&self, value: Value) -> (Value, u64) {
        match self.pattern(value) {
            Binary(Mul, x, c) if let Some(c) = self.literal(c) => (x, c),
            Binary(Shl, x, n) if let Some(n) = self.shift_amount(n) => (x, 1 << n),
            _ => (value, 1),
        }
    }

    /// `y` of `1 << y`, if that is sure to be a power of two.
    pub(super) fn exponent_of(&mut self, value: Value) -> Option<Value> {
        match self.pattern(value) {
            Binary(Shl, one, y) if self.literal(one) == Some(1) && self.is_below_width(y) => {
                Some(y)
            }
            _ => None,
        }
    }
}
