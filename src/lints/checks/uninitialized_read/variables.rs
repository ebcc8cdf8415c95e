//! Reads of scalar variables, whose SSA form says which writes each load sees.

use rustc_hash::FxHashSet;

use super::{Declarations, results, uses, warning};
use crate::analysis::ssa::{Def, PhiId};
use crate::ir::*;
use crate::lints::finding::Finding;
use crate::lints::model::{Allocation, FunctionModel, LaneSource};

pub(super) fn check(
    model: &FunctionModel,
    declarations: &Declarations,
    findings: &mut Vec<Finding>,
) {
    let function = model.function;
    for inst in model.insts().take_while(|_| !model.budget.is_exhausted()) {
        let (load, part) = match model.variables.read_by(inst) {
            Some(read) if is_mistake(model, inst, read.definition) => (inst, ""),
            None if let Some(load) = load_of_unwritten_lane(model, inst) => {
                (load, "a component of ")
            }
            _ => continue,
        };
        if results::reads_unwritten_return_slot(model, declarations, load) {
            continue;
        }
        let Some(alloca) = function.accessed_pointer(load).and_then(Value::as_inst) else {
            continue;
        };
        let name = function.name_text(function[alloca].name);
        if let Some(variable) = Allocation::private(function[load].ty, name, model.layout) {
            let warning = warning(model, inst, "this", &format!("{part}{}", variable.describe()));
            findings.push(declarations.point_out(alloca, warning).into());
        }
    }
}

#[inline]
fn is_mistake(model: &FunctionModel, load: InstId, definition: Def) -> bool {
    match definition {
        Def::Write(_) => false,
        Def::Entry => uses::is_used(model, load, false),
        Def::Phi(phi) => {
            sees_only_later_writes(model, load, phi) && uses::is_used(model, load, true)
        }
    }
}

/// Whether each write that reaches a load through a phi comes after the load, round a loop.
fn sees_only_later_writes(model: &FunctionModel, load: InstId, phi: PhiId) -> bool {
    let limit = model.budget.search_limit();
    let mut steps = 0;
    // Neither allocates for the usual phi, which has an earlier write among its own entries.
    let mut seen = FxHashSet::default();
    let mut work = Vec::new();
    let mut next = Some(phi);
    while let Some(phi) = next {
        let incoming = model.variables.ssa.incoming(phi);
        for edge in incoming {
            steps += 1;
            model.budget.spend(1);
            let is_earlier = matches!(edge.def, Def::Write(store) if !model.dominates(load, store));
            if is_earlier || steps > limit {
                return false;
            }
        }
        for edge in incoming {
            if let Def::Phi(earlier) = edge.def
                && seen.insert(earlier)
            {
                work.push(earlier);
            }
        }
        next = work.pop();
    }
    true
}

/// For `v.y`, when only other components of `v` were written: the first load of `v`.
fn load_of_unwritten_lane(model: &FunctionModel, extract: InstId) -> Option<InstId> {
    /// Enough to set each lane of the widest vector.
    const MAX_STEPS: usize = 128;
    let (mut vector, mut lane) = model.extracted_lane(extract)?;
    for step in 0..MAX_STEPS {
        let inst = vector.as_inst()?;
        match model.variables.read_by(inst).map(|read| read.definition) {
            // If no lane was written, the load itself is reported.
            Some(Def::Entry) => return (step > 0).then_some(inst),
            Some(Def::Write(store)) => vector = model.function.as_store(store)?.value,
            Some(Def::Phi(_)) => return None,
            None => match model.lane_source(inst, lane)? {
                LaneSource::Lane { vector: from, lane: from_lane } => {
                    vector = from;
                    lane = from_lane;
                }
                LaneSource::Scalar(_) => return None,
            },
        }
    }
    None
}
