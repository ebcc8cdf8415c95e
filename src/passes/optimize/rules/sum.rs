//! Integer `add` and `sub`.

use super::pattern::{Shared, other, shared};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::fold::integer;
use crate::ir::{BinaryOp, BinaryOp::*, Flags, Op, Value};

impl Rewriter<'_> {
    pub(super) fn add(&mut self, a: Value, b: Value) -> Rewrite {
        // x + y  =>  x ^ y, for booleans
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, Xor, a, b);
        }
        if let Some(c) = self.literal(b) {
            return self.add_constant(a, b, c);
        }
        // x + x  =>  x << 1
        if a == b {
            let one = self.constant(self.ty, 1);
            return self.rewrite_with(Rule::AddSelf, Op::Binary(Shl), self.flags, &[a, one]);
        }
        let left = self.pattern(a);
        let right = self.pattern(b);
        for (term, rest) in [(left, b), (right, a)] {
            match term {
                // (x - y) + y  =>  x
                Binary(Sub, x, y) if y == rest => return self.replace(Rule::AddCancels, x),
                // -y + x  =>  x - y
                Binary(Sub, zero, y) if self.is_zero(zero) => {
                    return self.become_binary(Rule::AddNegation, Sub, rest, y);
                }
                _ => {}
            }
        }
        match (left, right) {
            (Binary(Shl, ..), Binary(LShr, ..)) | (Binary(LShr, ..), Binary(Shl, ..)) => {
                self.funnel_shift(Add, a, b)
            }
            (Binary(Mul | Shl, ..), _) | (_, Binary(Mul | Shl, ..)) => self.factor_sum(Add, a, b),
            _ => self.reassociate(Add, a, b),
        }
    }

    /// `a + b`, where `b` is the constant `c`.
    fn add_constant(&mut self, a: Value, b: Value, c: u64) -> Rewrite {
        // x + 0  =>  x
        if c == 0 {
            return self.replace(Rule::Identity, a);
        }
        match self.pattern(a) {
            // (x + D) + C  =>  x + (D + C)
            Binary(Add, x, d) if let Some(d) = self.literal(d) => {
                // Where no instruction goes, it is worth more to know that this sum does not wrap.
                let loses_flag =
                    self.flags.contains(Flags::NSW) && !self.flags_of(a).contains(Flags::NSW);
                if loses_flag && !self.has_one_use(a) {
                    return None;
                }
                let flags = self.flags & self.flags_of(a) & self.no_wrap_flags_of_sum(d, c);
                let sum = self.constant(self.ty, d.wrapping_add(c));
                self.rewrite_with(Rule::AddConstants, Op::Binary(Add), flags, &[x, sum])
            }
            // (D - x) + C  =>  (D + C) - x
            Binary(Sub, d, x) if let Some(d) = self.literal(d) => {
                self.become_difference(Rule::AddToDifference, d.wrapping_add(c), x)
            }
            // ~x + C  =>  (C - 1) - x
            Binary(Xor, x, ones) if self.is_all_ones(ones) => {
                self.become_difference(Rule::AddToNot, c - 1, x)
            }
            // (x | D) + C  =>  x + (D + C), if x has no bit of D
            Binary(Or, x, d)
                if let Some(d) = self.literal(d)
                    && self.known_bits(x, self.width).max() & d == 0 =>
            {
                self.become_constant_op(Rule::AddToDisjointOr, Add, x, d.wrapping_add(c))
            }
            _ => self.reassociate(Add, a, b),
        }
    }

    /// Which of `nsw` and `nuw` hold for the sum of two constants.
    fn no_wrap_flags_of_sum(&self, c: u64, d: u64) -> Flags {
        let sum = c.wrapping_add(d) & self.all_ones();
        let is_exact = |is_signed| {
            let number = |bits| integer::value(bits, self.width, is_signed);
            number(sum) == number(c) + number(d)
        };
        let mut flags = Flags::empty();
        flags.set(Flags::NSW, is_exact(true));
        flags.set(Flags::NUW, is_exact(false));
        flags
    }

    pub(super) fn sub(&mut self, a: Value, b: Value) -> Rewrite {
        // x - x  =>  0
        if a == b {
            return self.replace_by_bits(Rule::SubSelf, 0);
        }
        // x - y  =>  x ^ y, for booleans
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, Xor, a, b);
        }
        // x - C  =>  x + -C
        if let Some(c) = self.literal(b) {
            let is_own_negation = c == 1 << (self.width - 1);
            let flags = if is_own_negation { Flags::empty() } else { self.flags & Flags::NSW };
            let negated = self.constant(self.ty, c.wrapping_neg());
            return self.rewrite_with(Rule::SubConstant, Op::Binary(Add), flags, &[a, negated]);
        }
        if let Some(c) = self.literal(a) {
            return self.subtract_from_constant(c, b);
        }
        match (self.pattern(a), self.pattern(b)) {
            // (x + y) - x  =>  y
            (Binary(Add, x, y), _) if let Some(rest) = other(b, x, y) => {
                self.replace(Rule::SubCancels, rest)
            }
            // x - (x - y)  =>  y
            (_, Binary(Sub, x, y)) if x == a => self.replace(Rule::SubCancels, y),
            // x - (x + y)  =>  -y
            (_, Binary(Add, x, y)) if let Some(rest) = other(a, x, y) => {
                self.become_difference(Rule::SubLeavesNegation, 0, rest)
            }
            // (x - y) - x  =>  -y
            (Binary(Sub, x, y), _) if x == b => {
                self.become_difference(Rule::SubLeavesNegation, 0, y)
            }
            // x - -y  =>  x + y
            (_, Binary(Sub, zero, y)) if self.is_zero(zero) => {
                self.become_binary(Rule::SubNegation, Add, a, y)
            }
            // (z + x) - (z + y)  =>  x - y
            (Binary(Add, p, q), Binary(Add, r, s)) if let Some(terms) = shared([p, q], [r, s]) => {
                self.become_binary(Rule::SubCommonTerm, Sub, terms.left, terms.right)
            }
            // x - (x & C)  =>  x & ~C
            (_, Binary(And, x, mask))
                if x == a
                    && let Some(mask) = self.literal(mask) =>
            {
                self.become_constant_op(Rule::SubMasked, And, a, !mask)
            }
            // x - x / y * y  =>  x % y, if y is not zero
            (_, Binary(Mul, p, q)) if let Some((op, divisor)) = self.rounded_down(a, p, q) => {
                // In a shader the division has already ruled that out.
                if !self.state.is_shader && self.known_bits(divisor, self.width).min() == 0 {
                    return None;
                }
                self.become_binary(Rule::Remainder, op, a, divisor)
            }
            _ => self.factor_sum(Sub, a, b),
        }
    }

    /// If `p * q` is `x / y * y` and nothing else needs the quotient: the operation that gives the
    /// remainder, and `y`.
    fn rounded_down(&self, x: Value, p: Value, q: Value) -> Option<(BinaryOp, Value)> {
        let counts_words = self.state.is_shader && self.state.target.wants_small_code;
        [(p, q), (q, p)].into_iter().find_map(|(quotient, y)| match self.pattern(quotient) {
            _ if !self.has_one_use(quotient) && !counts_words => None,
            found if found == Binary(UDiv, x, y) => Some((URem, y)),
            // Vulkan leaves the remainder of a negative number undefined.
            found if found == Binary(SDiv, x, y) && !self.state.is_shader => Some((SRem, y)),
            _ => None,
        })
    }

    fn subtract_from_constant(&mut self, c: u64, b: Value) -> Rewrite {
        match self.pattern(b) {
            // C - (x + D)  =>  (C - D) - x
            Binary(Add, x, d) if let Some(d) = self.literal(d) => {
                self.become_difference(Rule::SubFromConstant, c.wrapping_sub(d), x)
            }
            // C - (D - x)  =>  x + (C - D)
            Binary(Sub, d, x) if let Some(d) = self.literal(d) => {
                self.become_constant_op(Rule::SubFromConstant, Add, x, c.wrapping_sub(d))
            }
            // C - ~x  =>  x + (C + 1)
            Binary(Xor, x, ones) if self.is_all_ones(ones) => {
                self.become_constant_op(Rule::SubFromConstant, Add, x, c.wrapping_add(1))
            }
            // -(x - y)  =>  y - x
            Binary(Sub, x, y) if c == 0 => self.become_binary(Rule::NegateDifference, Sub, y, x),
            // -(x * D)  =>  x * -D
            Binary(Mul, x, d)
                if c == 0
                    && self.has_one_use(b)
                    && let Some(d) = self.literal(d) =>
            {
                self.become_constant_op(Rule::NegateProduct, Mul, x, d.wrapping_neg())
            }
            // -1 - x  =>  ~x
            _ if c == self.all_ones() => self.become_not(Rule::SubToNot, b),
            _ => None,
        }
    }

    /// Takes a common factor out of a sum or a difference.
    fn factor_sum(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        // x * C + x * D  =>  x * (C + D), if one of the products goes away
        let (x, c) = self.as_multiple(a);
        let (y, d) = self.as_multiple(b);
        let is_freed = |product| product != x && self.has_one_use(product);
        if x == y && (is_freed(a) || is_freed(b)) {
            let factor = if op == Add { c.wrapping_add(d) } else { c.wrapping_sub(d) };
            return self.become_constant_op(Rule::SumOfMultiples, Mul, x, factor);
        }
        if !self.both_have_one_use(a, b) {
            return None;
        }
        let (outer, terms) = match (self.pattern(a), self.pattern(b)) {
            // x * z + y * z  =>  (x + y) * z
            (Binary(Mul, p, q), Binary(Mul, r, s)) => (Mul, shared([p, q], [r, s])?),
            // (x << z) + (y << z)  =>  (x + y) << z
            (Binary(Shl, left, common), Binary(Shl, right, amount)) if amount == common => {
                (Shl, Shared { common, left, right })
            }
            _ => return None,
        };
        let sum = self.emit_binary(op, terms.left, terms.right);
        self.become_binary(Rule::FactorSum, outer, sum, terms.common)
    }
}
