//! Two comparisons that one can stand for.

use super::truth_table::combine;
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::analysis::Interval;
use crate::ir::fold::Relations;
use crate::ir::{BinaryOp, BinaryOp::*, IntPredicate::*, Op, Value, low_bits};

impl Rewriter<'_> {
    /// `a op b`, for a bitwise operation.
    pub(super) fn join_conditions(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        self.join_tests_of_same_values(op, a, b).or_else(|| self.join_zero_tests(op, a, b))
    }

    /// As the result is poison only if `a` is, this also serves the `select` forms of `and` and
    /// `or`.
    pub(super) fn join_tests_of_same_values(
        &mut self,
        op: BinaryOp,
        a: Value,
        b: Value,
    ) -> Rewrite {
        let is_same_pair = |[x, y]: [Value; 2], other| [x, y] == other || [y, x] == other;
        match (self.pattern(a), self.pattern(b)) {
            // x < y || x == y  =>  x <= y
            (ICmp(first, x, y), ICmp(second, p, q))
                if is_same_pair([x, y], [p, q]) && Relations::share_an_order(first, second) =>
            {
                let second = if x == p { second } else { second.swapped() };
                let joined = combine(op, Relations::of_int(first), Relations::of_int(second));
                match joined.int_predicate(first.is_signed() || second.is_signed()) {
                    Some(predicate) => self.become_icmp(Rule::JoinPredicates, predicate, x, y),
                    None => self.replace_by_bits(Rule::JoinPredicates, (!joined.is_empty()).into()),
                }
            }
            // x olt y || x ogt y  =>  x one y
            (FCmp(first, x, y), FCmp(second, p, q))
                if is_same_pair([x, y], [p, q]) && !self.float_mode().is_strict =>
            {
                let second = if x == p { second } else { second.swapped() };
                let joined = combine(op, Relations::of_float(first), Relations::of_float(second));
                let comparison = Op::FCmp(joined.float_predicate());
                let flags = self.flags_of(a) & self.flags_of(b);
                self.rewrite_with(Rule::JoinFloatPredicates, comparison, flags, &[x, y])
            }
            _ => self.join_intervals(op, a, b),
        }
    }

    /// The value that a comparison with a constant tests, and where that lies if it holds.
    fn tested_interval(&self, condition: Value) -> Option<(Value, Interval)> {
        let ICmp(predicate, x, c) = self.pattern(condition) else { return None };
        let interval = Interval::accepted(predicate, self.literal(c)?, self.width_of(x)?);
        Some(match self.with_constant(Add, x) {
            Some((x, offset)) => (x, interval.before_adding(offset)),
            None => (x, interval),
        })
    }

    fn join_intervals(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let (x, first) = self.tested_interval(a)?;
        let (y, second) = self.tested_interval(b)?;
        let joined = match op {
            And if x == y => first.intersection(second)?,
            Or if x == y => first.union(second)?,
            _ => return None,
        };
        // x < 10 && x < 5  =>  x < 5
        if let Some(outcome) = self.become_interval_test(Rule::JoinIntervals, x, joined) {
            return Some(outcome);
        }
        // x >= C && x < D  =>  x - C ult D - C
        if !self.both_have_one_use(a, b) {
            return None;
        }
        let moved = self.emit_with_constant(Add, x, joined.start().wrapping_neg());
        self.become_constant_icmp(Rule::RangeCheck, Ult, moved, joined.length() as u64)
    }

    /// The same test of two values, as one test of both.
    fn join_zero_tests(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let (ICmp(predicate, x, c), ICmp(second, y, d)) = (self.pattern(a), self.pattern(b)) else {
            return None;
        };
        if predicate != second || c != d || !self.both_have_one_use(a, b) {
            return None;
        }
        let bound = self.literal(c)?;
        let minus_one = low_bits(self.width_of(x)?);
        let inner = match (op, predicate) {
            // x == 0 && y == 0  =>  x | y == 0
            (And, Eq) | (Or, Ne) if bound == 0 => Or,
            // x < 0 op y < 0  =>  x op y < 0
            (_, Slt) if bound == 0 => op,
            // x > -1 && y > -1  =>  x | y > -1
            (And, Sgt) if bound == minus_one => Or,
            // x > -1 || y > -1  =>  x & y > -1
            (Or, Sgt) if bound == minus_one => And,
            _ => return None,
        };
        let both = self.emit_binary(inner, x, y);
        self.become_icmp(Rule::JoinZeroTests, predicate, both, c)
    }
}
