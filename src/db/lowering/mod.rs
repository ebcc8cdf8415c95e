//! What the lowering passes learn about other functions.
//!
//! Each answer is a query of its own, so an edit that leaves it equal goes no further.

mod implicit;
mod phases;

use std::collections::BTreeSet;

use macro_rules_attribute::apply;

use super::inputs::{definition, global, settings};
use super::steps::{PassContext, before};
use super::why::query;
use super::{Database, Db, Global};
use crate::ir::{Function, ImplicitArg, Signature, Symbol};
use crate::passes::lower::{LoweringContext, Options, PhaseInputs, PhaseSignature, Uses};

impl Db {
    /// The signature of the module's coarse phase, if it has one and the pass ran.
    pub fn phase_signature(&self) -> Option<PhaseSignature> {
        phases::final_signature(self)
    }
}

/// A place in the pipeline from which to look at the module: a pass, or a query on its behalf.
trait Viewpoint {
    fn at(&self) -> (&dyn Database, usize);
}

impl Viewpoint for PassContext<'_> {
    fn at(&self) -> (&dyn Database, usize) {
        (self.db, self.position.unwrap_or(0))
    }
}

impl Viewpoint for (&dyn Database, usize) {
    fn at(&self) -> (&dyn Database, usize) {
        *self
    }
}

impl<T: Viewpoint> LoweringContext for T {
    fn options(&self) -> &Options {
        let (db, _) = self.at();
        settings(db).lowering(db)
    }

    fn uses(&self, function: Symbol) -> Uses {
        let (db, _) = self.at();
        *global(db, function).uses(db)
    }

    fn input_has_implicit_params(&self) -> bool {
        let (db, _) = self.at();
        *implicit::input_has_params(db, settings(db))
    }

    fn signature(&self, name: Symbol) -> Option<Signature> {
        let (db, position) = self.at();
        *signature(db, definition(db, name)?, position)
    }

    fn propagated_args(&self, caller: &Function, callee: Symbol) -> &[ImplicitArg] {
        let (db, position) = self.at();
        implicit::propagated(db, caller, callee, position)
    }

    fn added_params(&self, function: Symbol) -> &[ImplicitArg] {
        let (db, position) = self.at();
        definition(db, function).map_or(&[], |input| implicit::added_params(db, input, position))
    }

    fn phase_inputs(&self) -> Option<&PhaseInputs> {
        let (db, position) = self.at();
        phases::inputs(db, settings(db), position).as_ref()
    }

    fn freed_slots(&self) -> &BTreeSet<u32> {
        let (db, position) = self.at();
        phases::freed(db, settings(db), position)
    }
}

#[apply(query!)]
#[fact(Signature)]
#[salsa::tracked]
fn signature(db: &dyn Database, input: Global, position: usize) -> Option<Signature> {
    Some(before(db, input, position)?.signature)
}
