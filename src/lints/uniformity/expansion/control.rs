//! Phis and `select`s as polynomials: the counters of loops, and choices between values.

use super::{Expander, Unknown, loose_terms};
use crate::lints::kernels::may_be_launched;
use crate::lints::model::SsaValue;
use crate::lints::symbolic::BranchCondition;
use crate::lints::symbolic::conditions::{self, Alternative};
use crate::lints::uniformity::polynomial::{Atom, Polynomial};

const MAX_ALTERNATIVES: usize = 32;

impl Expander<'_> {
    pub(super) fn phi_or_select(&mut self, value: SsaValue) -> Option<Polynomial> {
        self.choice(value, &conditions::alternatives(self.model, value)?)
    }

    /// c ? b : a = a + (b - a) * c, so what the alternatives have in common stays in sight.
    pub(super) fn choice(
        &mut self,
        choice: SsaValue,
        alternatives: &[Alternative],
    ) -> Option<Polynomial> {
        if alternatives.len() > MAX_ALTERNATIVES {
            return None;
        }
        let mut values = Vec::new();
        for alternative in alternatives {
            let value = self.value(alternative.value);
            values.push(self.given(value, alternative.conditions.iter().copied()));
        }
        let first = values.first()?;
        let mut sum = first.clone();
        for (index, other) in values.iter().enumerate().skip(1) {
            let difference = other.clone().minus(first.clone())?;
            let conditions =
                alternatives[0].conditions.iter().chain(&alternatives[index].conditions);
            if self.is_switched_by_flag(choice, &difference, conditions.copied()) {
                return None;
            }
            let is_taken = self.unknown(Unknown::Choice { of: choice, alternative: index });
            sum = sum.plus(difference.times(is_taken)?)?;
        }
        Some(sum)
    }

    /// Whether a caller's flag may switch off a difference between work-items. The search keeps
    /// such a flag as a guard, where a polynomial would lose it.
    fn is_switched_by_flag(
        &self,
        choice: SsaValue,
        difference: &Polynomial,
        mut conditions: impl Iterator<Item = BranchCondition>,
    ) -> bool {
        let model = self.model;
        let Some(block) = model.defining_block(choice) else { return false };
        let is_in_difference = |index| difference.has(Atom::Param(index));
        let tests_flag = |condition| {
            conditions::as_guards(model, block, [condition])
                .is_some_and(|guards| guards.iter().any(|it| !it.has_param(&is_in_difference)))
        };
        let may_differ = difference.has_id() || loose_terms(difference) > 0;
        !may_be_launched(model.function) && may_differ && conditions.any(tests_flag)
    }

    /// A phi to which each way round its loop adds the same is `start + step * iteration`. One that
    /// each way multiplies is `start * factor`.
    pub(super) fn counter(&mut self, phi: SsaValue, has_ended: bool) -> Option<Polynomial> {
        let recurrence = self.model.recurrence(phi)?;
        if self.open_counters.contains(&phi) {
            return None;
        }
        let old = Atom::Unknown(self.number(Unknown::Value(phi)));
        let next = self.next_values(phi, &recurrence.next)?;
        let step = next.first()?.clone().minus(old)?;
        let adds_the_same = next.iter().all(|other| *other == next[0]) && !step.has(old);
        if !adds_the_same {
            let multiplies =
                next.iter().flat_map(Polynomial::terms).all(|it| it.atoms.contains(&old));
            if !multiplies {
                return None;
            }
            return self.value(recurrence.start).times(self.unknown(Unknown::Factor(phi)));
        }
        let start = self.value(recurrence.start);
        let iteration = if has_ended {
            Atom::Unknown(self.number(Unknown::LastIteration(recurrence.loop_id)))
        } else {
            let number = self.number(Unknown::Iteration(recurrence.loop_id));
            // Only the step of a loop that may start at an id suggests the size of the group.
            let is_strided = start.has_id() || start.has_param();
            if is_strided { Atom::Iteration(number) } else { Atom::Unknown(number) }
        };
        start.plus(step.times(iteration)?)
    }

    /// A phi's values for the next iteration, as seen inside its loop and in terms of the phi
    /// itself.
    fn next_values(&mut self, phi: SsaValue, next: &[SsaValue]) -> Option<Vec<Polynomial>> {
        let user = std::mem::replace(&mut self.user, self.model.defining_block(phi)?);
        self.open_counters.push(phi);
        let values = next.iter().map(|&next| self.value(next)).collect();
        self.open_counters.pop();
        self.user = user;
        Some(values)
    }
}
