//! Rewrites a polynomial so that it shows when ids cannot change its sign.

use super::{Expander, Unknown};

use crate::ir::*;
use crate::lints::model::KnownValue;
use crate::lints::symbolic::{BranchCondition, conditions};
use crate::lints::uniformity::observation::GRANULE;
use crate::lints::uniformity::polynomial::{Atom, Polynomial, Term};

impl Expander<'_> {
    /// For a polynomial of which only the sign matters.
    pub(super) fn simplify_sign(&mut self, mut polynomial: Polynomial) -> Option<Polynomial> {
        if polynomial.atoms().any(|atom| matches!(atom, Atom::Iteration(_))) {
            polynomial = self.given(polynomial, conditions::of_block(self.model, self.user));
        }
        let polynomial = self.without_small_remainders(polynomial)?;
        Some(self.without_stored_id(&polynomial).unwrap_or(polynomial))
    }

    /// `lid / 16 + rest` has the sign of `lid + 16 * rest`.
    pub(super) fn undivided(&mut self, polynomial: &Polynomial) -> Option<Polynomial> {
        let (quotient, division) = polynomial.terms().find_map(|term| {
            let atom = term.as_atom()?;
            let Unknown::Quotient(inst) = self.meaning(atom)? else { return None };
            Some((atom, self.model.function.as_binary(inst)?))
        })?;
        let dividend = self.value(division.left);
        // That holds only if the dividend is not negative.
        let is_local = dividend.atoms().all(|atom| matches!(atom, Atom::Id(_) | Atom::Size(_)));
        if !is_local || !dividend.has_id() || dividend.subtracts_id() {
            return None;
        }
        polynomial.clone().minus(quotient)?.times(self.divisor(division)?)?.plus(dividend)
    }

    /// Where the conditions say that `n % d == 0`, writes `n` as `n / d * d`.
    pub(super) fn given(
        &mut self,
        mut polynomial: Polynomial,
        conditions: impl Iterator<Item = BranchCondition>,
    ) -> Polynomial {
        for condition in conditions {
            polynomial = self.given_one(&polynomial, condition).unwrap_or(polynomial);
        }
        polynomial
    }

    fn given_one(
        &mut self,
        polynomial: &Polynomial,
        condition: BranchCondition,
    ) -> Option<Polynomial> {
        let (inst, remainder) = self.remainder_that_is_zero(condition)?;
        let dividend = self.value(remainder.left);
        if dividend.has_id() || self.is_high_mask(remainder.right) {
            return None;
        }
        // Adding a multiple of `n / d * d - n`, which is 0, takes this term of `n` out.
        let term = dividend.terms().find(|term| !term.is_constant() && term.coefficient == 1)?;
        let times = polynomial.terms().find(|other| other.atoms == term.atoms)?.coefficient;
        polynomial.clone().plus(self.rounded_down(inst)?.minus(dividend)?.times(times)?)
    }

    /// The remainder of which a condition says that it is 0, or at most 0.
    fn remainder_that_is_zero(&self, condition: BranchCondition) -> Option<(InstId, Binary)> {
        use IntPredicate::*;
        let model = self.model;
        if condition.constant != 0 {
            return None;
        }
        let ICmp { predicate, left, right } =
            model.function.as_icmp(model.resolve_int(condition.value).as_inst()?)?;
        let is_false = condition.is_equal;
        let predicate = if is_false { predicate.inverse() } else { predicate };
        if !matches!(predicate, Eq | Ule | Sle) || model.int(right) != Some(0) {
            return None;
        }
        self.as_remainder(Unknown::Value(model.resolve_int(left)))
    }

    /// Drops the remainders that are too small to change the sign: `lid % 16` in
    /// `lid % 16 + 16 * k`.
    fn without_small_remainders(&self, polynomial: Polynomial) -> Option<Polynomial> {
        let count_of_values = |atom| {
            let (_, remainder) = self.as_remainder(self.meaning(atom)?)?;
            let is_mask = remainder.op == BinaryOp::And;
            self.model.int(remainder.right)?.checked_add(is_mask.into())
        };
        if polynomial.may_change_sign(count_of_values) {
            return Some(polynomial);
        }
        polynomial.substitute(|atom| match count_of_values(atom) {
            Some(_) => Some(0.into()),
            None => Some(atom.into()),
        })
    }

    /// Ids are not followed through the members of a struct that calls fill or receive. A member
    /// that starts a loop whose bound is a multiple of its stride is taken for an id below that
    /// stride.
    fn without_stored_id(&self, polynomial: &Polynomial) -> Option<Polynomial> {
        let is_iteration = |&atom: &Atom| matches!(self.meaning(atom), Some(Unknown::Iteration(_)));
        let start = polynomial.terms().filter_map(Term::as_atom).find(|&it| self.is_member(it))?;
        let rest = polynomial.clone().minus(start)?;
        let stride = rest.terms().find(|term| term.atoms.iter().any(is_iteration))?;
        let is_multiple = |term: Term| {
            term.coefficient.checked_rem(stride.coefficient) == Some(0)
                && stride.atoms.iter().all(|atom| is_iteration(atom) || term.atoms.contains(atom))
        };
        let may_be_size = stride.atoms.len() > 1 || stride.coefficient % GRANULE as i64 == 0;
        (may_be_size && rest.terms().all(is_multiple)).then_some(rest)
    }

    /// Whether an atom is loaded from a constant offset into what may be private memory.
    fn is_member(&self, atom: Atom) -> bool {
        let model = self.model;
        let Some(Unknown::Value(value)) = self.meaning(atom) else { return false };
        let Some(load) = value.as_inst().and_then(|inst| model.function.as_load(inst)) else {
            return false;
        };

        matches!(model.known(load.pointer), KnownValue::Pointer { offset: Some(_), .. })
            && model.may_be_private(load.pointer)
    }
}
