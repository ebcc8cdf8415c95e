//! What the lowering passes learn about other functions.

use rustc_hash::FxHashMap;

use super::Db;
use super::inputs::settings;
use super::steps::PassContext;
use crate::diagnostic::Diagnostic;
use crate::ir::{Module, Symbol};
use crate::passes::Pass;
use crate::passes::lower::{ModuleFacts, Options, PhaseSignature, Program, Uses};

/// The inputs that only a look at the whole module gives. It runs on every build.
pub fn survey(_module: &Module, _pipeline: &[&Pass]) -> (ModuleFacts, FxHashMap<Symbol, Uses>) {
    Default::default()
}

impl Db {
    /// Lowers what belongs to no function. `module` holds the finished functions.
    pub fn lower_module(&self, _module: &mut Module) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// The signature of the module's coarse phase, if it has one and the pass ran.
    pub fn phase_signature(&self) -> Option<PhaseSignature> {
        None
    }
}

impl Program for PassContext<'_> {
    fn options(&self) -> &Options {
        settings(self.db).lowering(self.db)
    }
}
