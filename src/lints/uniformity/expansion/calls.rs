//! The results of builtins and of callees, as polynomials.

use super::{Expander, Formula, IdCall, Unknown, is_wide};
use crate::ir::*;
use crate::lints::source_name;
use crate::lints::symbolic::conditions::Alternative;
use crate::lints::uniformity::polynomial::{Atom, LANES, Polynomial, SUB_GROUPS};

impl Expander<'_> {
    pub(super) fn call(&mut self, call: InstId) -> Option<Polynomial> {
        let model = self.model;
        let arguments = model.function.arguments(call);
        let name = source_name(model.function.callee(call)?);
        if let Some(query) = name.strip_prefix("get_")
            && let Some(polynomial) =
                work_item(query, arguments.first().and_then(|&first| model.int(first)))
        {
            for atom in polynomial.atoms() {
                if let Atom::Id(dimension) = atom {
                    self.note_id(IdCall { dimension, place: model.place(call), name });
                }
            }
            return Some(polynomial);
        }
        if let Some(callee) = model.defined_callee(call) {
            let result = model.context.transfer(callee, self.scope)?.formula.as_ref()?;
            return self.import(call, &result.formula, Unknown::InResult(call));
        }
        match (name, arguments) {
            ("min" | "max" | "clamp", _) => {
                let alternative =
                    |&value: &Value| Alternative { value: value.into(), conditions: Vec::new() };
                self.choice(call.into(), &arguments.iter().map(alternative).collect::<Vec<_>>())
            }
            (_, &[from])
                if name.starts_with("convert_") && is_wide(model.function.type_of(from)) =>
            {
                Some(self.value(from))
            }
            ("mul24", &[a, b]) => self.value(a).times(self.value(b)),
            ("mad24", &[a, b, c]) => self.value(a).times(self.value(b))?.plus(self.value(c)),
            _ => None,
        }
    }

    /// The first call for each dimension is the one that a finding points at.
    fn note_id(&mut self, id: IdCall) {
        if self.ids.iter().all(|other| other.dimension != id.dimension) {
            self.ids.push(id);
        }
    }

    /// A callee's formula, with the call's arguments for its parameters. Each of its unknowns gets a
    /// new number here, which stands for `meaning`.
    pub(super) fn import(
        &mut self,
        call: InstId,
        formula: &Formula,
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

/// What `get_NAME(dimension)` gives. The global offset counts as 0.
fn work_item(name: &str, dimension: Option<u64>) -> Option<Polynomial> {
    let size = |dimension| Polynomial::from(Atom::Size(dimension));
    let linear =
        || size(1).times(Atom::Id(2))?.plus(Atom::Id(1))?.times(size(0))?.plus(Atom::Id(0));
    match (name, dimension.and_then(|dimension| usize::try_from(dimension).ok())) {
        ("local_id" | "global_id", Some(3..)) | ("global_offset", _) => Some(0.into()),
        (_, Some(3..)) => None,
        ("local_id", Some(d)) => Some(Atom::Id(d).into()),
        ("global_id", Some(d)) => size(d).times(Atom::Group(d))?.plus(Atom::Id(d)),
        ("group_id", Some(d)) => Some(Atom::Group(d).into()),
        ("num_groups", Some(d)) => Some(Atom::GroupCount(d).into()),
        ("local_size" | "enqueued_local_size", Some(d)) => Some(size(d)),
        ("global_size", Some(d)) => size(d).times(Atom::GroupCount(d)),
        ("local_linear_id", _) => linear(),
        // Exact in one dimension, where it is mostly used.
        ("global_linear_id", _) => {
            size(0).times(size(1))?.times(size(2))?.times(Atom::Group(0))?.plus(linear()?)
        }
        ("sub_group_local_id", _) => Some(Atom::Id(LANES).into()),
        ("sub_group_id", _) => Some(Atom::Id(SUB_GROUPS).into()),
        ("sub_group_size" | "max_sub_group_size", _) => Some(size(LANES)),
        ("num_sub_groups" | "enqueued_num_sub_groups", _) => Some(size(SUB_GROUPS)),
        _ => None,
    }
}
