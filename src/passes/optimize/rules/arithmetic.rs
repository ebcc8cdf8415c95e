//! Integer sums, products and quotients.

use super::rewriter::{other, shared};
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Flags, Op, Value, sign_extend};

const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);

impl Rewriter<'_> {
    pub(super) fn add(&mut self, a: Value, b: Value) -> Step {
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, Xor, a, b);
        }
        if let Some(c) = self.bits(b) {
            return self.add_constant(a, c);
        }
        if a == b {
            let one = self.constant(self.ty, 1);
            return self.rewrite_with(Rule::AddSelf, Op::Binary(Shl), self.flags, &[a, one]);
        }
        let (left, right) = (self.shape(a), self.shape(b));
        for (shape, rest) in [(left, b), (right, a)] {
            match shape {
                Binary(Sub, x, y) if y == rest => return self.replace(Rule::AddCancels, x),
                Binary(Sub, zero, y) if self.bits(zero) == Some(0) => {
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

    fn add_constant(&mut self, a: Value, c: u64) -> Step {
        if c == 0 {
            return self.replace(Rule::Identity, a);
        }
        match self.shape(a) {
            Binary(Add, x, first) if let Some(first) = self.bits(first) => {
                let mut flags = self.flags & self.flags_of(a);
                let signed = |bits| i128::from(sign_extend(bits, self.width));
                let sum = first.wrapping_add(c) & self.ones();
                if signed(sum) != signed(first) + signed(c) {
                    flags -= Flags::NSW;
                }
                if sum < c {
                    flags -= Flags::NUW;
                }
                let sum = self.constant(self.ty, sum);
                self.rewrite_with(Rule::AddConstants, Op::Binary(Add), flags, &[x, sum])
            }
            Binary(Sub, first, x) if let Some(first) = self.bits(first) => {
                self.become_difference(Rule::AddToDifference, first.wrapping_add(c), x)
            }
            Binary(Xor, x, ones) if self.bits(ones) == Some(self.ones()) => {
                self.become_difference(Rule::AddToNot, c - 1, x)
            }
            Binary(Or, x, first)
                if let Some(first) = self.bits(first)
                    && self.known(x, self.width).max() & first == 0 =>
            {
                self.become_constant_op(Rule::AddToDisjointOr, Add, x, first.wrapping_add(c))
            }
            _ => self.reassociate(Add, a, self.editor.operands(self.inst)[1]),
        }
    }

    /// Brings two constants together in a chain of one associative and commutative operation.
    pub(super) fn reassociate(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let Binary(found, x, y) = self.shape(a) else { return None };
        (found == op).then_some(())?;
        let split = |value| match self.shape(value) {
            Binary(found, x, c) if found == op && c.is_const() && self.is_single(value) => {
                Some((x, c))
            }
            _ => None,
        };
        let (x, y, first, second) = match (y.is_const(), b.is_const()) {
            (true, true) => (x, None, y, b),
            _ if !self.is_single(a) => return None,
            (true, false) => split(b).map(|(z, second)| (x, Some(z), y, second))?,
            (false, true) => match (split(x), split(y)) {
                (Some((x, first)), _) => (x, Some(y), first, b),
                (_, Some((y, first))) => (x, Some(y), first, b),
                _ => return None,
            },
            (false, false) => return None,
        };
        let constant = self.folded(Op::Binary(op), self.ty, &[first, second])?;
        let constant = self.editor.constant(constant);
        let rest = y.map_or(x, |y| self.emit_binary(op, x, y));
        self.become_binary(Rule::Reassociate, op, rest, constant)
    }

    pub(super) fn sub(&mut self, a: Value, b: Value) -> Step {
        if a == b {
            return self.replace_by_bits(Rule::SubSelf, 0);
        }
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, Xor, a, b);
        }
        if let Some(c) = self.bits(b) {
            let keeps_sign = c != 1 << (self.width - 1);
            let flags = if keeps_sign { self.flags & Flags::NSW } else { Flags::empty() };
            let negated = self.constant(self.ty, c.wrapping_neg());
            return self.rewrite_with(Rule::SubConstant, Op::Binary(Add), flags, &[a, negated]);
        }
        if let Some(c) = self.bits(a) {
            return self.subtract_from_constant(c, b);
        }
        match (self.shape(a), self.shape(b)) {
            (Binary(Add, x, y), _) if let Some(rest) = other(b, x, y) => {
                self.replace(Rule::SubCancels, rest)
            }
            (_, Binary(Sub, x, y)) if x == a => self.replace(Rule::SubCancels, y),
            (_, Binary(Add, x, y)) if let Some(rest) = other(a, x, y) => {
                self.become_difference(Rule::SubLeavesNegation, 0, rest)
            }
            (Binary(Sub, x, y), _) if x == b => {
                self.become_difference(Rule::SubLeavesNegation, 0, y)
            }
            (_, Binary(Sub, zero, y)) if self.bits(zero) == Some(0) => {
                self.become_binary(Rule::SubNegation, Add, a, y)
            }
            (Binary(Add, p, q), Binary(Add, r, s))
                if let Some((_, x, y)) = shared([p, q], [r, s]) =>
            {
                self.become_binary(Rule::SubCommonTerm, Sub, x, y)
            }
            (_, Binary(And, x, mask))
                if x == a
                    && let Some(mask) = self.bits(mask) =>
            {
                self.become_constant_op(Rule::SubMasked, And, a, !mask)
            }
            (_, Binary(Mul, p, q)) if let Some((op, divisor)) = self.rounded_down(a, p, q) => {
                if self.known(divisor, self.width).min() == 0 {
                    return None;
                }
                self.become_binary(Rule::Remainder, op, a, divisor)
            }
            _ => self.factor_sum(Sub, a, b),
        }
    }

    /// If `p * q` is `x / d * d` and nothing else needs the quotient: the remainder's operation
    /// and `d`.
    fn rounded_down(&self, x: Value, p: Value, q: Value) -> Option<(BinaryOp, Value)> {
        [(p, q), (q, p)].into_iter().find_map(|(quotient, d)| match self.shape(quotient) {
            _ if !self.is_single(quotient) => None,
            shape if shape == Binary(UDiv, x, d) => Some((URem, d)),
            shape if shape == Binary(SDiv, x, d) => Some((SRem, d)),
            _ => None,
        })
    }

    fn subtract_from_constant(&mut self, c: u64, b: Value) -> Step {
        match self.shape(b) {
            Binary(Add, x, d) if let Some(d) = self.bits(d) => {
                self.become_difference(Rule::SubFromConstant, c.wrapping_sub(d), x)
            }
            Binary(Sub, d, x) if let Some(d) = self.bits(d) => {
                self.become_constant_op(Rule::SubFromConstant, Add, x, c.wrapping_sub(d))
            }
            Binary(Xor, x, ones) if self.bits(ones) == Some(self.ones()) => {
                self.become_constant_op(Rule::SubFromConstant, Add, x, c.wrapping_add(1))
            }
            Binary(Sub, x, y) if c == 0 => self.become_binary(Rule::NegateDifference, Sub, y, x),
            Binary(Mul, x, d)
                if c == 0
                    && self.is_single(b)
                    && let Some(d) = self.bits(d) =>
            {
                self.become_constant_op(Rule::NegateProduct, Mul, x, d.wrapping_neg())
            }
            _ if c == self.ones() => self.become_not(Rule::SubToNot, b),
            _ => None,
        }
    }

    /// The value as `x * c`.
    fn scaled(&self, value: Value) -> (Value, u64) {
        match self.shape(value) {
            Binary(Mul, x, c) if let Some(c) = self.bits(c) => (x, c),
            Binary(Shl, x, n) if let Some(n) = self.shift_amount(n) => (x, 1 << n),
            _ => (value, 1),
        }
    }

    /// `x * p ± x * q` as one product.
    fn factor_sum(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let ((x, p), (y, q)) = (self.scaled(a), self.scaled(b));
        if x == y && (x != a && self.is_single(a) || x != b && self.is_single(b)) {
            let factor = if op == Add { p.wrapping_add(q) } else { p.wrapping_sub(q) };
            return self.become_constant_op(Rule::SumOfMultiples, Mul, x, factor);
        }
        (self.is_single(a) && self.is_single(b)).then_some(())?;
        let (inner, (factor, x, y)) = match (self.shape(a), self.shape(b)) {
            (Binary(Mul, p, q), Binary(Mul, r, s)) => (Mul, shared([p, q], [r, s])?),
            (Binary(Shl, x, n), Binary(Shl, y, m)) if n == m => (Shl, (n, x, y)),
            _ => return None,
        };
        let sum = self.emit_binary(op, x, y);
        self.become_binary(Rule::FactorSum, inner, sum, factor)
    }

    pub(super) fn mul(&mut self, a: Value, b: Value) -> Step {
        if self.width == 1 {
            return self.become_binary(Rule::BooleanArithmetic, And, a, b);
        }
        if let Some(c) = self.bits(b) {
            return self.mul_constant(a, b, c);
        }
        if let (Some(x), Some(y)) = (self.negation_of(a), self.negation_of(b)) {
            return self.become_binary(Rule::MulNegations, Mul, x, y);
        }
        for (factor, rest) in [(a, b), (b, a)] {
            if let Some(condition) = self.extended_bool(CastOp::ZExt, factor) {
                let zero = self.constant(self.ty, 0);
                return self.rewrite(Rule::MulBoolean, Op::Select, &[condition, rest, zero]);
            }
            if let Some(n) = self.exponent_of(factor) {
                return self.become_binary(Rule::MulShiftedOne, Shl, rest, n);
            }
        }
        self.reassociate(Mul, a, b)
    }

    /// `n` of `shl 1, n`.
    fn exponent_of(&mut self, value: Value) -> Option<Value> {
        match self.shape(value) {
            Binary(Shl, one, n) if self.bits(one) == Some(1) && self.is_below_width(n) => Some(n),
            _ => None,
        }
    }

    fn mul_constant(&mut self, a: Value, b: Value, c: u64) -> Step {
        let (x, first) = self.negation_of(a).map_or(self.scaled(a), |x| (x, u64::MAX));
        match c {
            0 => self.replace(Rule::Absorb, b),
            1 => self.replace(Rule::Identity, a),
            _ if c == self.ones() => self.become_difference(Rule::MulMinusOne, 0, a),
            _ if c.is_power_of_two() => {
                let n = c.trailing_zeros();
                let flags = self.flags & if n + 1 < self.width { NO_WRAP } else { Flags::NUW };
                let n = self.constant(self.ty, n.into());
                self.rewrite_with(Rule::MulToShift, Op::Binary(Shl), flags, &[a, n])
            }
            _ if x != a => {
                self.become_constant_op(Rule::MulConstants, Mul, x, first.wrapping_mul(c))
            }
            _ => self.reassociate(Mul, a, b),
        }
    }

    pub(super) fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let (is_signed, is_quotient) = (matches!(op, SDiv | SRem), matches!(op, UDiv | SDiv));
        let divisor = self.bits(b);
        if divisor == Some(1) && is_quotient {
            return self.replace(Rule::Identity, a);
        }
        let is_minus_one = is_signed && divisor == Some(self.ones());
        if self.bits(a) == Some(0) || !is_quotient && (a == b || divisor == Some(1) || is_minus_one)
        {
            return self.replace_by_bits(Rule::DivideToZero, 0);
        }
        if a == b {
            return self.replace_by_bits(Rule::DivideSelf, 1);
        }
        if is_minus_one {
            return self.become_difference(Rule::DivideMinusOne, 0, a);
        }
        let no_wrap = if is_signed { Flags::NSW } else { Flags::NUW };
        if let Binary(Mul, x, y) = self.shape(a)
            && let Some(rest) = other(b, x, y)
            && self.flags_of(a).contains(no_wrap)
        {
            let result = if is_quotient { rest } else { self.constant(self.ty, 0) };
            return self.replace(Rule::DivideProduct, result);
        }
        let (left, right) = (self.known(a, self.width), self.known(b, self.width));
        let exact = self.flags & Flags::EXACT;
        if is_signed && left.is_non_negative() && right.is_non_negative() {
            let op = Op::Binary(if is_quotient { UDiv } else { URem });
            return self.rewrite_with(Rule::DivideUnsigned, op, exact, &[a, b]);
        }
        if !is_signed && left.max() < right.min() {
            let result = if is_quotient { self.constant(self.ty, 0) } else { a };
            return self.replace(Rule::DivideSmall, result);
        }
        match (op, divisor.filter(|c| c.is_power_of_two())) {
            (URem, Some(c)) => self.become_constant_op(Rule::RemainderToMask, And, a, c - 1),
            (UDiv | SDiv, Some(c)) => {
                let is_multiple = !exact.is_empty() || left.max() & (c - 1) == 0;
                (!is_signed || is_multiple && right.is_non_negative()).then_some(())?;
                let n = self.constant(self.ty, c.trailing_zeros().into());
                let op = Op::Binary(if is_signed { AShr } else { LShr });
                self.rewrite_with(Rule::DivideToShift, op, exact, &[a, n])
            }
            (UDiv, None) if let Some(n) = self.exponent_of(b) => {
                self.become_binary(Rule::DivideShiftedOne, LShr, a, n)
            }
            (UDiv | URem, None) => self.binary_of_extensions(op, a, b),
            _ => None,
        }
    }
}
