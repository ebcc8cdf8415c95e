//! The results of builtins and of callees, as sums.

use super::{Formula, IdCall, Reader, Unknown, is_wide};
use crate::ir::*;
use crate::lints::callee::Callee;
use crate::lints::form::Node;
use crate::lints::source_name;
use crate::lints::sum::{Atom, LANES, SUB_GROUPS, Sum};

impl Reader<'_> {
    pub(super) fn call(&mut self, call: InstId) -> Option<Sum> {
        let (form, function) = (self.form, self.form.function);
        let (symbol, arguments) = (function.callee(call)?, function.arguments(call));
        let name = source_name(symbol);
        if let Some(query) = name.strip_prefix("get_")
            && let Some(sum) =
                work_item(query, arguments.first().and_then(|&first| form.int(first)))
        {
            for atom in sum.atoms() {
                if let Atom::Id(dimension) = atom {
                    self.note(IdCall { dimension, place: form.place(call), name });
                }
            }
            return Some(sum);
        }
        match (name, arguments) {
            _ if form.callees.of(function, call) == Callee::Defined(symbol) => {
                let formula = form.program.transfer(symbol, self.scope)?.formula()?;
                self.import(call, formula, Unknown::Result(call))
            }
            ("min" | "max" | "clamp", _) => {
                let alternatives = arguments.iter().map(|&value| (Node::Value(value), Vec::new()));
                self.choice(Node::Value(call.into()), alternatives.collect())
            }
            (_, &[from]) if name.starts_with("convert_") && is_wide(function.type_of(from)) => {
                Some(self.value(from))
            }
            ("mul24", &[a, b]) => self.value(a).times(self.value(b)),
            ("mad24", &[a, b, c]) => self.value(a).times(self.value(b))?.plus(self.value(c)),
            _ => None,
        }
    }

    fn note(&mut self, id: IdCall) {
        if self.ids.iter().all(|other| other.dimension != id.dimension) {
            self.ids.push(id);
        }
    }

    pub(super) fn import(
        &mut self,
        call: InstId,
        formula: &Formula,
        unknown: Unknown,
    ) -> Option<Sum> {
        formula.ids.iter().for_each(|id| self.note(id.clone()));
        let (arguments, mut known) =
            (self.form.function.arguments(call), Vec::<(Atom, Sum)>::new());
        formula.spread.sum.substitute(|atom| {
            if let Some((_, sum)) = known.iter().find(|entry| entry.0 == atom) {
                return Some(sum.clone());
            }
            let fresh = self.unknowns.len() as u32;
            let sum: Sum = match atom {
                Atom::Param(index) => self.value(*arguments.get(index as usize)?),
                Atom::Unknown(_) => Atom::Unknown(fresh).into(),
                Atom::Round(_) => Atom::Round(fresh).into(),
                _ => atom.into(),
            };
            if matches!(atom, Atom::Unknown(_) | Atom::Round(_)) {
                self.unknowns.push(unknown);
            }
            known.push((atom, sum.clone()));
            Some(sum)
        })
    }
}

/// What `get_NAME(dimension)` gives. The global offset counts as 0.
fn work_item(name: &str, dimension: Option<u64>) -> Option<Sum> {
    let size = |dimension| Sum::from(Atom::Size(dimension));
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
