//! The results of builtins and of callees, as polynomials.

use super::{Expander, IdCall, IdFormula, Unknown, is_wide};
use crate::builtins::{Builtin, Operation};
use crate::ir::*;
use crate::lints::model::CalleeKind;
use crate::lints::symbolic::conditions::Alternative;
use crate::lints::uniformity::polynomial::{Atom, LANES, Polynomial, SUB_GROUPS};

impl Expander<'_> {
    pub(super) fn call(&mut self, call: InstId) -> Option<Polynomial> {
        match self.model.callee(call) {
            CalleeKind::Builtin(query) if query.is_work_item_query() => {
                self.work_item_query(call, query)
            }
            CalleeKind::Builtin(builtin) => self.integer_builtin(call, builtin.operation()),
            CalleeKind::Defined(callee) => {
                let result = self.model.context.transfer(callee, self.scope)?.formula.as_ref()?;
                self.import(call, &result.formula, Unknown::InResult(call))
            }
            CalleeKind::Unknown => None,
        }
    }

    fn work_item_query(&mut self, call: InstId, query: Builtin) -> Option<Polynomial> {
        let answer = answer_to(query.operation(), self.model.queried_dimension(call, query))?;
        for atom in answer.atoms() {
            if let Atom::Id(dimension) = atom {
                self.note_id(IdCall {
                    dimension,
                    place: self.model.place(call),
                    name: query.name(),
                });
            }
        }
        Some(answer)
    }

    fn integer_builtin(&mut self, call: InstId, operation: Operation) -> Option<Polynomial> {
        let function = self.model.function;
        match (operation, function.arguments(call)) {
            (Operation::Min | Operation::Max | Operation::Clamp, arguments) => {
                let alternative =
                    |&value: &Value| Alternative { value: value.into(), conditions: Vec::new() };
                self.choice(call.into(), &arguments.iter().map(alternative).collect::<Vec<_>>())
            }
            (Operation::Convert, &[from]) if is_wide(function.type_of(from)) => {
                Some(self.value(from))
            }
            (Operation::Mul24, &[a, b]) => self.value(a).times(self.value(b)),
            (Operation::Mad24, &[a, b, c]) => {
                self.value(a).times(self.value(b))?.plus(self.value(c))
            }
            _ => None,
        }
    }

    /// The first call for each dimension is the one that a finding points at.
    fn note_id(&mut self, id: IdCall) {
        if self.ids.iter().all(|other| other.dimension != id.dimension) {
            self.ids.push(id);
        }
    }

    /// A callee's formula, with the call's arguments for its parameters. Each of its unknowns gets
    /// a new number here, which stands for `meaning`.
    pub(super) fn import(
        &mut self,
        call: InstId,
        formula: &IdFormula,
        meaning: Unknown,
    ) -> Option<Polynomial> {
        for id in &formula.ids {
            self.note_id(id.clone());
        }
        let arguments = self.model.function.arguments(call);
        let mut imported = Vec::<(Atom, Polynomial)>::new();
        formula.observation.polynomial.substitute(|atom| {
            self.model.budget.spend(1);
            if let Some((_, known)) = imported.iter().find(|(old, _)| *old == atom) {
                return Some(known.clone());
            }
            let polynomial: Polynomial = match atom {
                Atom::Param(index) => self.value(*arguments.get(index as usize)?),
                Atom::Unknown(_) => Atom::Unknown(self.fresh_number(meaning)).into(),
                Atom::Iteration(_) => Atom::Iteration(self.fresh_number(meaning)).into(),
                _ => atom.into(),
            };
            imported.push((atom, polynomial.clone()));
            Some(polynomial)
        })
    }
}

/// What a work-item function gives. The global offset counts as 0.
fn answer_to(query: Operation, dimension: Option<u64>) -> Option<Polynomial> {
    use Operation::*;
    let size = |dimension| Polynomial::from(Atom::Size(dimension));
    let linear_id =
        || size(1).times(Atom::Id(2))?.plus(Atom::Id(1))?.times(size(0))?.plus(Atom::Id(0));
    match (query, dimension.and_then(|dimension| usize::try_from(dimension).ok())) {
        (LocalId | GlobalId, Some(3..)) | (GlobalOffset, _) => Some(0.into()),
        (_, Some(3..)) => None,
        (LocalId, Some(d)) => Some(Atom::Id(d).into()),
        (GlobalId, Some(d)) => size(d).times(Atom::Group(d))?.plus(Atom::Id(d)),
        (GroupId, Some(d)) => Some(Atom::Group(d).into()),
        (NumGroups, Some(d)) => Some(Atom::GroupCount(d).into()),
        (LocalSize | EnqueuedLocalSize, Some(d)) => Some(size(d)),
        (GlobalSize, Some(d)) => size(d).times(Atom::GroupCount(d)),
        (LocalLinearId, _) => linear_id(),
        // Exact in one dimension, where it is mostly used.
        (GlobalLinearId, _) => {
            size(0).times(size(1))?.times(size(2))?.times(Atom::Group(0))?.plus(linear_id()?)
        }
        (SubGroupLocalId, _) => Some(Atom::Id(LANES).into()),
        (SubGroupId, _) => Some(Atom::Id(SUB_GROUPS).into()),
        (SubGroupSize | MaxSubGroupSize, _) => Some(size(LANES)),
        (NumSubGroups | EnqueuedNumSubGroups, _) => Some(size(SUB_GROUPS)),
        _ => None,
    }
}
