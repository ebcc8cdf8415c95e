//! The phase signature. The plan looks at every function, but only at the position before, and each
//! phase depends on just its own part of it.

use std::collections::BTreeSet;

use macro_rules_attribute::apply;

use super::super::Database;
use super::super::inputs::{Settings, global, settings};
use super::super::steps::before;
use super::super::why::query;
use crate::ir::Function;
use crate::passes::Needs;
use crate::passes::lower::cross_phase::{self, Plan};
use crate::passes::lower::{PhaseInputs, PhaseSignature};

#[apply(query!)]
#[fact(Phases)]
#[salsa::tracked]
fn plan(db: &dyn Database, settings: Settings, position: usize) -> Plan {
    // Callees come first, as they do in the driver, to keep the stack shallow.
    let names = settings.module_facts(db).phase_functions.iter();
    let functions: Vec<&Function> =
        names.filter_map(|&name| Some(&**before(db, global(db, name), position)?)).collect();
    let earlier = match last_run_before(db, position) {
        Some(previous) => inputs(db, settings, previous).as_ref().map(|inputs| &inputs.signature),
        None => settings.lowering(db).phase_signature.as_ref(),
    };
    let initializer = |name| global(db, name).variable(db).as_ref()?.value.as_ref();
    let has_all_phases = functions.iter().any(|function| cross_phase::is_pixel_entry(function))
        && !settings.module_facts(db).declares_phase;
    let tells_every_reader = has_all_phases || settings.lowering(db).exports_phase_signature;
    cross_phase::plan(&functions, initializer, earlier, tells_every_reader)
}

#[apply(query!)]
#[fact(Phases)]
#[salsa::tracked]
pub fn inputs(db: &dyn Database, settings: Settings, position: usize) -> Option<PhaseInputs> {
    plan(db, settings, position).inputs.clone()
}

#[apply(query!)]
#[fact(Phases)]
#[salsa::tracked]
pub fn freed(db: &dyn Database, settings: Settings, position: usize) -> BTreeSet<u32> {
    plan(db, settings, position).freed.clone()
}

pub fn final_signature(db: &dyn Database) -> Option<PhaseSignature> {
    let plan = plan(db, settings(db), last_run_before(db, usize::MAX)?);
    Some(plan.inputs.as_ref().filter(|_| plan.has_coarse_phase)?.signature.clone())
}

fn last_run_before(db: &dyn Database, position: usize) -> Option<usize> {
    let mut earlier = settings(db).pipeline(db).iter().take(position);
    earlier.rposition(|pass| pass.needs.contains(Needs::PHASES))
}
