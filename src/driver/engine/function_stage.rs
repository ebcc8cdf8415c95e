//! A stage of function passes: loading its database, and asking for every function's result.

use crate::analysis::References;
use crate::back::Writer;
use crate::db::{self, Db, Finished, Global, StageSettings};
use crate::diagnostic::Diagnostic;
use crate::driver::linter::Linter;
use crate::driver::{cached, schedule};
use crate::ir::{Module, Program};
use crate::passes::Pass;
use crate::passes::module::globaldce::is_root;

use super::databases::Purpose;

/// A stage whose database holds its input.
pub struct FunctionStage {
    pub database: Purpose,
    pub passes: Vec<&'static Pass>,
    /// How many function passes the earlier stages have.
    pub passes_before: usize,
    pub program: Program,
    pub references: References,
    /// One for each function of the module.
    pub inputs: Vec<Global>,
}

/// How far a stage takes each function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Through the passes that can object to it.
    Check,
    /// Through all passes.
    Finish,
    /// Through all passes, and on to its fragment if it is sure to be in the output. Its body is
    /// then still in the core's cache, and the work fills time in which a thread would be idle.
    Write(Writer),
}

impl FunctionStage {
    pub fn load(db: &mut Db, database: Purpose, program: Program, settings: StageSettings) -> Self {
        let references = References::new(&program.module);
        let passes = settings.passes.clone();
        let passes_before = settings.passes_before;
        let inputs = db.load(&program.module, &references, settings);
        FunctionStage { database, passes, passes_before, program, references, inputs }
    }

    pub fn module(&self) -> &Module {
        &self.program.module
    }

    /// Runs the passes on all functions in parallel, and the linter in idle time.
    pub fn run(&self, db: &Db, extent: Extent, linter: Option<&Linter>) {
        let module = self.module();
        let references = &self.references;
        if extent != Extent::Check {
            cached::functions::fetch(db, module, references, &self.inputs);
        }
        let compile = |db: &Db, index: usize| {
            let result = self.result(db, index, extent);
            if let Extent::Write(writer) = extent
                && is_root(&result.function)
            {
                db::fragment(db, self.inputs[index], writer);
            }
        };
        match linter {
            Some(linter) => {
                let lint = |db: &Db, index| linter.visit(db, index);
                schedule::by_urgency(module, references, db.clone(), &[&compile, &lint]);
            }
            None => schedule::callees_first(module, references, db.clone(), compile),
        }
    }

    /// What the passes made of one function. Ask for its callees first.
    pub fn result<'db>(&self, db: &'db Db, index: usize, extent: Extent) -> &'db Finished {
        let result = match extent {
            Extent::Check => db::checked(db, self.inputs[index]),
            Extent::Finish | Extent::Write(_) => db::finished(db, self.inputs[index]),
        };
        result.as_ref().expect("the input is a function")
    }

    /// Puts the results together, once the stage has [run](FunctionStage::run).
    pub fn output(&self, db: &Db, extent: Extent, diagnostics: &mut Vec<Diagnostic>) -> Program {
        let mut module = self.module().clone();
        for (index, function) in module.functions.iter_mut().enumerate() {
            let result = self.result(db, index, extent);
            function.item = result.function.clone();
            diagnostics.extend_from_slice(&result.diagnostics);
        }
        self.program.with_bodies(module)
    }
}
