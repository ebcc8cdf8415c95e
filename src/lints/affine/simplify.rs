//! Rewrites sums so that it shows when ids cannot change their sign.

use super::{Reader, Unknown};
use crate::builtins::GENERIC_SPACE;
use crate::ir::*;
use crate::lints::guards::Test;
use crate::lints::propagation::Fact;
use crate::lints::spread::GRANULE;
use crate::lints::sum::{Atom, Sum};

impl Reader<'_> {
    /// `lid / 16 + rest` has the sign of `lid + 16 * rest`.
    pub(super) fn undivided(&mut self, sum: &Sum) -> Option<Sum> {
        let (atom, inst) = sum.terms().find_map(|term| match term {
            (&[atom @ Atom::Unknown(number)], 1)
                if let Unknown::Quotient(inst) = self.unknowns[number as usize] =>
            {
                Some((atom, inst))
            }
            _ => None,
        })?;
        let dividend = self.value(self.form.function.operands(inst)[0]);
        let is_local = dividend.atoms().all(|atom| matches!(atom, Atom::Id(_) | Atom::Size(_)));
        (is_local && dividend.has_id() && !dividend.subtracts_id()).then_some(())?;
        sum.clone().minus(atom)?.times(self.divisor(inst)?)?.plus(dividend)
    }

    /// Where the tests say that `n % d == 0`, writes `n` as a multiple of `d`.
    pub(super) fn given(&mut self, sum: Sum, tests: impl Iterator<Item = Test>) -> Sum {
        tests.fold(sum, |sum, test| self.given_one(&sum, test).unwrap_or(sum))
    }

    fn given_one(&mut self, sum: &Sum, test: Test) -> Option<Sum> {
        use IntPredicate::*;
        let (form, function) = (self.form, self.form.function);
        let compare = form.resolve_int(test.value).as_inst().filter(|_| test.constant == 0)?;
        let (Op::ICmp(predicate), &[left, right]) =
            (function[compare].op, function.operands(compare))
        else {
            return None;
        };
        let predicate = if test.is_equal { predicate.inverse() } else { predicate };
        (matches!(predicate, Eq | Ule | Sle) && form.int(right) == Some(0)).then_some(())?;
        let remainder = self.as_remainder(Unknown::Node(form.resolve_int(left)))?;
        let &[dividend, divisor] = function.operands(remainder) else { return None };
        let dividend = self.value(dividend);
        (!dividend.has_id() && !self.is_high_mask(divisor)).then_some(())?;
        let (product, _) = dividend.terms().find(|term| !term.0.is_empty() && term.1 == 1)?;
        let (_, times) = sum.terms().find(|term| term.0 == product)?;
        sum.clone().plus(self.rounded(remainder)?.minus(dividend)?.times(times)?)
    }

    /// Drops the remainders that are too small to change the sign: `lid % 16` in `lid % 16 + 16 * k`.
    pub(super) fn without_small_parts(&self, sum: Sum) -> Option<Sum> {
        let count = |atom| {
            let Atom::Unknown(number) = atom else { return None };
            let inst = self.as_remainder(self.unknowns[number as usize])?;
            let right = self.form.int(self.form.function.operands(inst)[1])?;
            right.checked_add((self.form.function[inst].op == Op::Binary(BinaryOp::And)).into())
        };
        if sum.may_change_sign(count) {
            return Some(sum);
        }
        sum.substitute(|atom| Some(if count(atom).is_some() { 0.into() } else { atom.into() }))
    }

    /// Ids are not followed through the members of a struct that calls fill or receive. A member that
    /// starts a loop whose bound is a multiple of its stride is taken for an id below that stride.
    pub(super) fn without_stored_id(&self, sum: &Sum) -> Option<Sum> {
        let (form, function) = (self.form, self.form.function);
        let meaning = |atom: &Atom| match *atom {
            Atom::Unknown(number) | Atom::Round(number) => Some(self.unknowns[number as usize]),
            _ => None,
        };
        let is_member = |atom: &Atom| {
            let Some(Unknown::Node(node)) = meaning(atom) else { return false };
            node.as_inst().filter(|&load| matches!(function[load].op, Op::Load(_))).is_some_and(
                |load| {
                    let pointer = function.operands(load)[0];
                    let space = function.type_of(pointer).address_space();
                    matches!(form.fact(pointer), Fact::Pointer { offset: Some(_), .. })
                        && [Some(form.layout.alloca_space), Some(GENERIC_SPACE)].contains(&space)
                },
            )
        };
        let is_round = |atom: &Atom| matches!(meaning(atom), Some(Unknown::Round(_)));
        let (start, _) = sum.terms().find(|term| matches!(term, ([atom], 1) if is_member(atom)))?;
        let rest = sum.clone().minus(start[0])?;
        let (stride, factor) = rest.terms().find(|term| term.0.iter().any(is_round))?;
        let is_multiple = |(product, coefficient): (&[Atom], i64)| {
            coefficient.checked_rem(factor) == Some(0)
                && stride.iter().all(|atom| is_round(atom) || product.contains(atom))
        };
        let may_be_size = stride.len() > 1 || factor % GRANULE as i64 == 0;
        (may_be_size && rest.terms().all(is_multiple)).then_some(rest)
    }
}
