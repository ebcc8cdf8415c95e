//! Comparisons of integers and pointers.

use super::rewriter::{other, shared};
use super::{Rewriter, Rule, Shape::*, Step};
use crate::analysis::Bits;
use crate::analysis::Interval;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{Flags, IntPredicate, Op, Value, low_bits, sign_extend};

/// The result of a comparison, if the known bits decide it.
pub(super) fn decide(predicate: IntPredicate, a: Bits, b: Bits) -> Option<bool> {
    let bounds = |bits: Bits| match predicate.is_signed() {
        true => (i128::from(bits.signed_min()), i128::from(bits.signed_max())),
        false => (bits.min().into(), bits.max().into()),
    };
    match predicate {
        Eq => (a.ones & b.zeros | a.zeros & b.ones != 0).then_some(false),
        Ult | Slt if bounds(a).1 < bounds(b).0 => Some(true),
        Ult | Slt => (bounds(a).0 >= bounds(b).1).then_some(false),
        Ugt | Sgt => decide(predicate.swapped(), b, a),
        _ => decide(predicate.inverse(), a, b).map(|result| !result),
    }
}

/// The flag that keeps a sum in the order that a predicate uses.
fn order_flag(predicate: IntPredicate) -> Flags {
    match predicate {
        Eq | Ne => Flags::empty(),
        _ if predicate.is_signed() => Flags::NSW,
        _ => Flags::NUW,
    }
}

impl Rewriter<'_> {
    pub(super) fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Step {
        if a.is_const() && !b.is_const() {
            return self.swap_operands(Op::ICmp(predicate.swapped()), 0);
        }
        if a == b {
            let holds = matches!(predicate, Eq | Uge | Ule | Sge | Sle);
            return self.replace_by_bits(Rule::CompareSelf, holds.into());
        }
        let width = self.width_of(a)?;
        if let Some(result) = decide(predicate, self.known(a, width), self.known(b, width)) {
            return self.replace_by_bits(Rule::CompareKnown, result.into());
        }
        if let Some(c) = self.bits(b) {
            let step = self.fold_into_select(Op::ICmp(predicate), &[a, b]);
            return step.or_else(|| self.compare_with_constant(predicate, a, c, width));
        }
        let keeps_order = |value| self.flags_of(value).contains(order_flag(predicate));
        let (rule, predicate, x, y) = match (self.shape(a), self.shape(b)) {
            (Cast(first @ (ZExt | SExt), x), Cast(second, y))
                if first == second
                    && self.type_of(x) == self.type_of(y)
                    && (predicate.is_equality() || self.width_of(x) > Some(1)) =>
            {
                let unsigned = [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][predicate as usize];
                (Rule::CompareExtensions, if first == ZExt { unsigned } else { predicate }, x, y)
            }
            (Binary(Add, p, q), Binary(Add, r, s)) if keeps_order(a) && keeps_order(b) => {
                let (_, x, y) = shared([p, q], [r, s])?;
                (Rule::CompareCommonTerm, predicate, x, y)
            }
            (Binary(Xor, p, q), Binary(Xor, r, s)) if predicate.is_equality() => {
                let (_, x, y) = shared([p, q], [r, s])?;
                (Rule::CompareCommonTerm, predicate, x, y)
            }
            (Binary(Add, p, q), _)
                if keeps_order(a)
                    && let Some(x) = other(b, p, q) =>
            {
                (Rule::CompareWithTerm, predicate, x, self.constant(self.type_of(a), 0))
            }
            (_, Binary(Add, p, q))
                if keeps_order(b)
                    && let Some(x) = other(a, p, q) =>
            {
                (Rule::CompareWithTerm, predicate.swapped(), x, self.constant(self.type_of(a), 0))
            }
            _ => return None,
        };
        self.rewrite(rule, Op::ICmp(predicate), &[x, y])
    }

    fn become_comparison(&mut self, rule: Rule, predicate: IntPredicate, x: Value, c: u64) -> Step {
        let c = self.constant(self.type_of(x), c);
        self.rewrite(rule, Op::ICmp(predicate), &[x, c])
    }

    /// Ends the step with a test of whether `x` lies in the interval, if one instruction can do it.
    pub(super) fn become_interval_test(
        &mut self,
        rule: Rule,
        x: Value,
        interval: Interval,
    ) -> Step {
        if interval.length() == 0 || interval.is_full() {
            return self.replace_by_bits(rule, interval.is_full().into());
        }
        if self.width_of(x) == Some(1) {
            return if interval.start() == 1 {
                self.replace(rule, x)
            } else {
                self.become_not(rule, x)
            };
        }
        let (predicate, c) = interval.as_comparison()?;
        self.become_comparison(rule, predicate, x, c)
    }

    fn compare_with_constant(
        &mut self,
        predicate: IntPredicate,
        a: Value,
        c: u64,
        width: u32,
    ) -> Step {
        let accepted = Interval::accepted(predicate, c, width);
        if width == 1 || accepted.as_comparison() != Some((predicate, c)) {
            return self.become_interval_test(Rule::CanonicalCompare, a, accepted);
        }
        let (is_equality, ones) = (predicate.is_equality(), low_bits(width));
        match self.shape(a) {
            Cast(op @ (ZExt | SExt), x) => {
                let narrow = accepted.before_extending(self.width_of(x)?, op == SExt)?;
                self.become_interval_test(Rule::CompareExtension, x, narrow)
            }
            // While the sum is needed anyway, as a loop's next counter is, testing it is as cheap.
            Binary(Add, x, d)
                if self.is_single(a)
                    && let Some(d) = self.bits(d) =>
            {
                let step =
                    self.become_interval_test(Rule::CompareSum, x, accepted.before_adding(d));
                step.or_else(|| {
                    self.flags_of(a).contains(order_flag(predicate)).then_some(())?;
                    let signed = |bits| i128::from(sign_extend(bits, width));
                    let limit = c.wrapping_sub(d) & ones;
                    let fits = match predicate.is_signed() {
                        true => signed(limit) == signed(c) - signed(d),
                        false => c >= d,
                    };
                    fits.then(|| {
                        self.become_comparison(Rule::CompareExactSum, predicate, x, limit)
                    })?
                })
            }
            Binary(Sub, d, x) if let Some(d) = self.bits(d) => {
                let before = accepted.before_subtracting_from(d);
                self.become_interval_test(Rule::CompareDifference, x, before)
            }
            Binary(Xor, x, d) if let Some(d) = self.bits(d) => match is_equality {
                true => self.become_comparison(Rule::CompareXor, predicate, x, c ^ d),
                false if d == ones => {
                    self.become_comparison(Rule::CompareXor, predicate.swapped(), x, !c)
                }
                false => None,
            },
            Binary(op @ (Sub | Xor), x, y) if c == 0 && self.is_single(a) => {
                let is_exact =
                    op == Sub && predicate.is_signed() && self.flags_of(a).contains(Flags::NSW);
                (is_equality || is_exact).then_some(())?;
                self.rewrite(Rule::CompareToZero, Op::ICmp(predicate), &[x, y])
            }
            Binary(And, x, mask) if is_equality => {
                let mask = self.bits(mask)?;
                if c == mask && mask.is_power_of_two() {
                    return self.become_comparison(Rule::CompareBit, predicate.inverse(), a, 0);
                }
                let length = u128::from(!mask & ones) + 1;
                (length.is_power_of_two() && c & !mask == 0 && self.is_single(a)).then_some(())?;
                let equal = Interval::new(c, length, width);
                let accepted = if predicate == Eq { equal } else { equal.complement() };
                self.become_interval_test(Rule::CompareHighBits, x, accepted)
            }
            Binary(op @ (LShr | AShr), x, n) if self.is_single(a) => {
                let n = self.bits(n).filter(|&n| 0 < n && n < width.into())? as u32;
                let high = accepted.before_extending(width - n, op == AShr)?;
                let whole = Interval::new(high.start() << n, high.length() << n, width);
                self.become_interval_test(Rule::CompareShifted, x, whole)
            }
            _ => None,
        }
    }
}
