//! Runs the lints on what a module's kernels reach.

use super::schedule;
use crate::analysis::References;
use crate::db::{Db, Global, StageSettings, linted};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::lints;

pub struct Linter<'a> {
    module: &'a Module,
    inputs: &'a [Global],
    is_reached: Vec<bool>,
}

impl<'a> Linter<'a> {
    pub fn new(module: &'a Module, references: &References, inputs: &'a [Global]) -> Linter<'a> {
        let kernels =
            (0..inputs.len()).filter(|&index| lints::is_kernel(&module.functions[index].item));
        Linter { module, inputs, is_reached: references.reached_from(kernels) }
    }

    /// Lints one function. Its callees must come first.
    pub fn visit(&self, db: &Db, index: usize) {
        if self.is_reached[index] {
            _ = linted(db, self.inputs[index]);
        }
    }

    pub fn finish(self, db: &Db) -> Vec<Diagnostic> {
        let (mut functions, mut faults) = (Vec::new(), Vec::new());
        for (&input, _) in self.inputs.iter().zip(self.is_reached).filter(|entry| entry.1) {
            match linted(db, input) {
                Ok(function) => functions.extend(function),
                Err(fault) => faults.push(*fault),
            }
        }
        [faults, lints::diagnostics(self.module, &functions)].concat()
    }
}

/// Lints a module on which no pass runs in `db`.
pub fn lint_alone(db: &mut Db, module: &Module) -> Vec<Diagnostic> {
    let references = References::new(module);
    let inputs = db.load(module, &references, StageSettings::default());
    let linter = Linter::new(module, &references, &inputs);
    schedule::callees_first(module, &references, db.clone(), |db, index| linter.visit(db, index));
    linter.finish(db)
}
