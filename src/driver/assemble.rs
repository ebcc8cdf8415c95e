//! Putting a module together from the results of its functions' queries.

use crate::back::llvm::Templates;
use crate::db::{Db, Global, finished, lowered};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;

/// The module after the pipeline, and the text of each of its functions.
pub fn finished_module(
    db: &Db,
    module: &Module,
    inputs: &[Global],
    diagnostics: &mut Vec<Diagnostic>,
) -> (Module, Templates) {
    let (mut result, mut templates) = (module.clone(), Templates::default());
    for (function, &input) in result.functions.iter_mut().zip(inputs) {
        let done = finished(db, input).as_ref().expect("the input is a function");
        function.item = done.function.clone();
        templates.insert(done.function.name, done.text.clone());
        diagnostics.extend_from_slice(&done.diagnostics);
    }
    (result, templates)
}

/// The module after the passes that can object to it.
pub fn lowered_module(
    db: &Db,
    module: &Module,
    inputs: &[Global],
    diagnostics: &mut Vec<Diagnostic>,
) -> Module {
    let mut result = module.clone();
    for (function, &input) in result.functions.iter_mut().zip(inputs) {
        let (item, found) = lowered(db, input).as_ref().expect("the input is a function");
        function.item = item.clone();
        diagnostics.extend_from_slice(found);
    }
    result
}
