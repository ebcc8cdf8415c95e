//! Comparisons of integers and pointers. The identities show any predicate as `<`.

use super::pattern::{other, shared};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::fold::Relations;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{Flags, IntPredicate, Op, Value};

/// The predicate that accepts the same relations, without sign.
fn unsigned(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        Sgt => Ugt,
        Sge => Uge,
        Slt => Ult,
        Sle => Ule,
        _ => predicate,
    }
}

impl Rewriter<'_> {
    pub(super) fn icmp(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Rewrite {
        // C < x  =>  x > C
        if a.is_const() && !b.is_const() {
            return self.swap_operands(Op::ICmp(predicate.swapped()));
        }
        // x < x  =>  false, and x <= x  =>  true
        if a == b {
            let holds = Relations::of_int(predicate).contains(Relations::EQUAL);
            return self.replace_by_bits(Rule::CompareSelf, holds.into());
        }
        // x < y  =>  true or false, if the known bits decide it
        let width = self.width_of(a)?;
        let left = self.known_bits(a, width);
        if let Some(holds) = left.compare(predicate, self.known_bits(b, width)) {
            return self.replace_by_bits(Rule::CompareKnown, holds.into());
        }
        match self.literal(b) {
            Some(c) => self
                .fold_into_select(Op::ICmp(predicate), &[a, b])
                .or_else(|| self.compare_with_constant(predicate, a, c, width)),
            None => self.compare_variables(predicate, a, b),
        }
    }

    fn compare_variables(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Rewrite {
        match (self.pattern(a), self.pattern(b)) {
            // ext x < ext y  =>  x < y
            (Cast(extension @ (ZExt | SExt), x), Cast(second, y))
                if extension == second
                    && self.type_of(x) == self.type_of(y)
                    && (predicate.is_equality() || self.width_of(x) > Some(1)) =>
            {
                let predicate = if extension == ZExt { unsigned(predicate) } else { predicate };
                self.become_icmp(Rule::CompareExtensions, predicate, x, y)
            }
            // z + x < z + y  =>  x < y, if neither sum wraps
            (Binary(Add, p, q), Binary(Add, r, s))
                if self.keeps_order(a, predicate) && self.keeps_order(b, predicate) =>
            {
                let terms = shared([p, q], [r, s])?;
                self.become_icmp(Rule::CompareCommonTerm, predicate, terms.left, terms.right)
            }
            // z ^ x == z ^ y  =>  x == y
            (Binary(Xor, p, q), Binary(Xor, r, s)) if predicate.is_equality() => {
                let terms = shared([p, q], [r, s])?;
                self.become_icmp(Rule::CompareCommonTerm, predicate, terms.left, terms.right)
            }
            // y + x < y  =>  x < 0, if the sum does not wrap
            (Binary(Add, p, q), _)
                if self.keeps_order(a, predicate)
                    && let Some(x) = other(b, p, q) =>
            {
                self.become_constant_icmp(Rule::CompareWithTerm, predicate, x, 0)
            }
            // y < y + x  =>  x > 0, likewise
            (_, Binary(Add, p, q))
                if self.keeps_order(b, predicate)
                    && let Some(x) = other(a, p, q) =>
            {
                self.become_constant_icmp(Rule::CompareWithTerm, predicate.swapped(), x, 0)
            }
            _ => None,
        }
    }

    /// Whether a sum promises not to wrap in the order that a predicate uses. For equality,
    /// wrapping does no harm.
    pub(super) fn keeps_order(&self, sum: Value, predicate: IntPredicate) -> bool {
        let no_wrap = if predicate.is_signed() { Flags::NSW } else { Flags::NUW };
        predicate.is_equality() || self.flags_of(sum).contains(no_wrap)
    }

    pub(super) fn become_icmp(
        &mut self,
        rule: Rule,
        predicate: IntPredicate,
        x: Value,
        y: Value,
    ) -> Rewrite {
        self.rewrite(rule, Op::ICmp(predicate), &[x, y])
    }

    pub(super) fn become_constant_icmp(
        &mut self,
        rule: Rule,
        predicate: IntPredicate,
        x: Value,
        c: u64,
    ) -> Rewrite {
        let c = self.constant(self.type_of(x), c);
        self.become_icmp(rule, predicate, x, c)
    }
}
