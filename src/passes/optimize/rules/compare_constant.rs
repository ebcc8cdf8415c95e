//! Comparisons of an integer with a constant.
//!
//! Each is a test of whether the integer lies in an [`Interval`]. Most rules work out which
//! interval that means for the operand of the instruction before, and test that one instead. The
//! identities show one example of each.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::analysis::Interval;
use crate::ir::fold::integer;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{IntPredicate, Value, low_bits};

/// `tested predicate bound`
#[derive(Clone, Copy)]
struct ConstantTest {
    tested: Value,
    predicate: IntPredicate,
    bound: u64,
    /// That of `tested`.
    width: u32,
}

impl ConstantTest {
    fn accepted(self) -> Interval {
        Interval::accepted(self.predicate, self.bound, self.width)
    }
}

impl Rewriter<'_> {
    pub(super) fn compare_with_constant(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        c: u64,
        width: u32,
    ) -> Rewrite {
        let test = ConstantTest { tested: a, predicate, bound: c, width };
        let accepted = test.accepted();
        // x <= 4  =>  x < 5, and x ult 1  =>  x == 0, so that each interval has one spelling
        if width == 1 || accepted.as_comparison() != Some((predicate, c)) {
            return self.become_interval_test(Rule::CanonicalCompare, a, accepted);
        }
        match self.pattern(a) {
            // zext x < C  =>  x < C, in the narrow type
            Cast(op @ (ZExt | SExt), x) => {
                let narrow = accepted.before_extending(self.width_of(x)?, op == SExt)?;
                self.become_interval_test(Rule::CompareExtension, x, narrow)
            }
            // While the sum is needed anyway, as a loop's next counter is, testing it is as cheap.
            Binary(Add, x, d)
                if self.has_one_use(a)
                    && let Some(d) = self.literal(d) =>
            {
                self.compare_sum(test, x, d)
            }
            // D - x == C  =>  x == D - C
            Binary(Sub, d, x) if let Some(d) = self.literal(d) => {
                let before = accepted.before_subtracting_from(d);
                self.become_interval_test(Rule::CompareDifference, x, before)
            }
            Binary(Xor, x, d) if let Some(d) = self.literal(d) => self.compare_xor(test, x, d),
            // x - y == 0 and x ^ y == 0  =>  x == y, and x - y < 0  =>  x < y, if it does not wrap
            Binary(op @ (Sub | Xor), x, y) if c == 0 && self.has_one_use(a) => {
                let is_exact = op == Sub && predicate.is_signed() && self.keeps_order(a, predicate);
                if !(predicate.is_equality() || is_exact) {
                    return None;
                }
                self.become_icmp(Rule::CompareToZero, predicate, x, y)
            }
            Binary(And, x, mask) if predicate.is_equality() => {
                self.compare_masked(test, x, self.literal(mask)?)
            }
            // x >> 4 < 3  =>  x < 48
            Binary(op @ (LShr | AShr), x, n) if self.has_one_use(a) => {
                let n = self.literal(n).filter(|&n| 0 < n && n < width.into())? as u32;
                let high = accepted.before_extending(width - n, op == AShr)?;
                let whole = Interval::new(high.start() << n, high.length() << n, width);
                self.become_interval_test(Rule::CompareShifted, x, whole)
            }
            _ => None,
        }
    }

    /// A test of `x + d`.
    fn compare_sum(&mut self, test: ConstantTest, x: Value, d: u64) -> Rewrite {
        // x + D == C  =>  x == C - D
        let before = test.accepted().before_adding(d);
        if let Some(outcome) = self.become_interval_test(Rule::CompareSum, x, before) {
            return Some(outcome);
        }
        // x + D < C  =>  x < C - D, if neither the sum nor the difference wraps
        let ConstantTest { tested, predicate, bound, width } = test;
        let number = |bits| integer::value(bits, width, predicate.is_signed());
        let limit = bound.wrapping_sub(d) & low_bits(width);
        if self.keeps_order(tested, predicate) && number(limit) == number(bound) - number(d) {
            return self.become_constant_icmp(Rule::CompareExactSum, predicate, x, limit);
        }
        None
    }

    /// A test of `x ^ d`.
    fn compare_xor(&mut self, test: ConstantTest, x: Value, d: u64) -> Rewrite {
        let predicate = match test.predicate {
            // x ^ D == C  =>  x == C ^ D
            Eq | Ne => test.predicate,
            // ~x < C  =>  x > ~C
            _ if d == low_bits(test.width) => test.predicate.swapped(),
            _ => return None,
        };
        self.become_constant_icmp(Rule::CompareXor, predicate, x, test.bound ^ d)
    }

    /// A test of `x & mask` for equality.
    fn compare_masked(&mut self, test: ConstantTest, x: Value, mask: u64) -> Rewrite {
        let ConstantTest { tested, predicate, bound, width } = test;
        // x & 4 == 4  =>  x & 4 != 0
        if bound == mask && mask.is_power_of_two() {
            return self.become_constant_icmp(Rule::CompareBit, predicate.inverse(), tested, 0);
        }
        if bound == 0
            && mask.is_power_of_two()
            && self.has_one_use(tested)
            && let Some(outcome) = self.test_mask_bit(predicate, x, mask.ilog2())
        {
            return Some(outcome);
        }
        // x & -16 == 0  =>  x ult 16
        let length = u128::from(!mask & low_bits(width)) + 1;
        let clears_low_bits = length.is_power_of_two();
        if !(clears_low_bits && bound & !mask == 0 && self.has_one_use(tested)) {
            return None;
        }
        let equal = Interval::new(bound, length, width);
        let accepted = if predicate == Eq { equal } else { equal.complement() };
        self.become_interval_test(Rule::CompareHighBits, x, accepted)
    }

    /// A test of whether `x` lies in the interval, if at most one instruction can do it.
    pub(super) fn become_interval_test(
        &mut self,
        rule: Rule,
        x: Value,
        interval: Interval,
    ) -> Rewrite {
        if interval.is_empty() || interval.is_full() {
            return self.replace_by_bits(rule, interval.is_full().into());
        }
        if self.width_of(x) == Some(1) {
            let accepts_true = interval.start() == 1;
            return if accepts_true { self.replace(rule, x) } else { self.become_not(rule, x) };
        }
        let (predicate, c) = interval.as_comparison()?;
        self.become_constant_icmp(rule, predicate, x, c)
    }
}
