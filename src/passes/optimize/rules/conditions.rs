//! Two comparisons that one can stand for.

use super::truth_table::combine;
use super::{Rewriter, Rule, Shape::*, Step};
use crate::analysis::Interval;
use crate::ir::{BinaryOp, BinaryOp::*, FloatPredicate, IntPredicate, IntPredicate::*, Op, Value};

/// The outcomes that a predicate accepts: equal 1, greater 2 and less 4.
fn outcomes(predicate: IntPredicate) -> u8 {
    [1, 6, 2, 3, 4, 5, 2, 3, 4, 5][predicate as usize]
}

impl Rewriter<'_> {
    /// `a op b`, for a bitwise operation.
    pub(super) fn join_conditions(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        self.join_tests_of_same_values(op, a, b).or_else(|| self.join_zero_tests(op, a, b))
    }

    /// As the result is poison only if `a` is, this also serves the `select` forms of `and` and
    /// `or`.
    pub(super) fn join_tests_of_same_values(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        match (self.shape(a), self.shape(b)) {
            (ICmp(first, x, y), ICmp(second, p, q)) if (x, y) == (p, q) || (x, y) == (q, p) => {
                let second = if x == p { second } else { second.swapped() };
                let is_signed = first.is_signed() || second.is_signed();
                let fits = |p: IntPredicate| p.is_equality() || p.is_signed() == is_signed;
                if !(fits(first) && fits(second)) {
                    return self.join_intervals(op, a, b);
                }
                let joined = combine(op, outcomes(first), outcomes(second));
                match IntPredicate::ALL.iter().find(|&&p| fits(p) && outcomes(p) == joined) {
                    Some(&predicate) => {
                        self.rewrite(Rule::JoinPredicates, Op::ICmp(predicate), &[x, y])
                    }
                    None => self.replace_by_bits(Rule::JoinPredicates, (joined != 0).into()),
                }
            }
            (FCmp(first, x, y), FCmp(second, p, q)) if (x, y) == (p, q) || (x, y) == (q, p) => {
                (!self.state.float_mode.is_strict).then_some(())?;
                let second = if x == p { second } else { second.swapped() };
                let joined =
                    FloatPredicate::ALL[usize::from(combine(op, first as u8, second as u8))];
                let flags = self.flags_of(a) & self.flags_of(b);
                self.rewrite_with(Rule::JoinFloatPredicates, Op::FCmp(joined), flags, &[x, y])
            }
            _ => self.join_intervals(op, a, b),
        }
    }

    /// The value that a comparison with a constant tests, and where that lies if it holds.
    fn tested_interval(&self, condition: Value) -> Option<(Value, Interval)> {
        let ICmp(predicate, x, c) = self.shape(condition) else { return None };
        let interval = Interval::accepted(predicate, self.bits(c)?, self.width_of(x)?);
        Some(match self.with_constant(Add, x) {
            Some((x, offset)) => (x, interval.before_adding(offset)),
            None => (x, interval),
        })
    }

    fn join_intervals(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let ((x, first), (y, second)) = (self.tested_interval(a)?, self.tested_interval(b)?);
        let joined = match op {
            And if x == y => first.intersection(second)?,
            Or if x == y => first.union(second)?,
            _ => return None,
        };
        self.become_interval_test(Rule::JoinIntervals, x, joined).or_else(|| {
            (self.is_single(a) && self.is_single(b)).then_some(())?;
            let moved = self.emit_with_constant(Add, x, joined.start().wrapping_neg());
            let length = self.constant(self.type_of(x), joined.length() as u64);
            self.rewrite(Rule::RangeCheck, Op::ICmp(Ult), &[moved, length])
        })
    }

    /// `x == 0 && y == 0` as `(x | y) == 0`, and the same for signs.
    fn join_zero_tests(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let (ICmp(predicate, x, c), ICmp(second, y, d)) = (self.shape(a), self.shape(b)) else {
            return None;
        };
        (predicate == second && c == d && self.is_single(a) && self.is_single(b)).then_some(())?;
        let (bits, ones) = (self.bits(c)?, crate::ir::low_bits(self.width_of(x)?));
        let inner = match (op, predicate) {
            (And, Eq) | (Or, Ne) if bits == 0 => Or,
            (_, Slt) if bits == 0 => op,
            (And, Sgt) if bits == ones => Or,
            (Or, Sgt) if bits == ones => And,
            _ => return None,
        };
        let both = self.emit_binary(inner, x, y);
        self.rewrite(Rule::JoinZeroTests, Op::ICmp(predicate), &[both, c])
    }
}
