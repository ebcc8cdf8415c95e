//! Answering questions about the functions of the last check.

use std::collections::BTreeSet;
use std::path::Path;

use super::messages::{Answer, FunctionName, Question, SourcePlace};
use super::{Worker, fault};
use crate::driver::files::Unsaved;
use crate::driver::locate::Locator;
use crate::driver::{Cancelled, Definition, Optimized, Session, normalized};
use crate::front::bom_length;
use crate::ir::Symbol;
use crate::lsp::opencl;
use crate::lsp::text::{Encoding, Text};

impl Worker {
    pub(super) fn answer(&mut self, question: &Question) -> Result<Answer, Cancelled> {
        match question {
            Question::Define(name) => Ok(Answer::Places(self.definitions(name))),
            Question::Optimize(function) => self.optimize(function),
        }
    }

    fn optimize(&mut self, function: &FunctionName) -> Result<Answer, Cancelled> {
        let Some(session) = &self.session else {
            return Ok(Answer::Optimized(Vec::new(), Box::default()));
        };
        let mut found = Vec::new();
        for symbol in self.symbols(session, function) {
            found.extend(session.optimize(symbol)?);
        }
        let recipe = session.options().recipe.clone();
        self.report_faults(&found);
        Ok(Answer::Optimized(found, Box::new(recipe)))
    }

    fn symbols(&self, session: &Session, function: &FunctionName) -> Vec<Symbol> {
        let (name, line) = match function {
            FunctionName::Symbol(symbol) => return vec![*symbol],
            FunctionName::InSource { name, line } => (name, line),
        };
        let is_meant = |definition: &Definition| match (&definition.source, line) {
            (Some((file, own_line)), Some(line)) => *file == self.setup.path && own_line == line,
            _ => true,
        };
        self.compiled_definitions(session, name)
            .into_iter()
            .filter(is_meant)
            .map(|it| it.symbol)
            .collect()
    }

    /// A check stops before the optimiser, so only now can its faults be known.
    fn report_faults(&mut self, functions: &[Optimized]) {
        for message in functions.iter().flat_map(|function| &function.faults) {
            let Some(last) = &self.last else { return };
            if last.diagnostics.iter().all(|known| known.message != *message) {
                let mut checked = last.clone();
                checked.diagnostics.push(fault(&self.setup.path, message));
                self.report(checked);
            }
        }
    }

    /// Where a function of OpenCL C is defined: as compiled or, failing that, as it looks.
    fn definitions(&self, name: &str) -> Vec<SourcePlace> {
        let definitions =
            self.session.iter().flat_map(|session| self.compiled_definitions(session, name));
        let compiled: BTreeSet<_> = definitions.filter_map(|it| it.source).collect();
        if compiled.is_empty() {
            let headers = self.last.iter().flat_map(|last| &last.read);
            let files: BTreeSet<_> = headers.chain([&self.setup.path]).collect();
            return files
                .into_iter()
                .filter_map(|it| self.spelled_in(it, name))
                .flatten()
                .collect();
        }
        let mut places = Vec::new();
        for (file, line) in compiled {
            let Some(spelled) = self.spelled_in(&file, name) else { continue };
            // A macro may have made the function, whose name is then not on its line.
            let exact = spelled.into_iter().find(|place| place.line == line);
            places.push(exact.unwrap_or(SourcePlace { file, line, columns: 1..1 }));
        }
        places
    }

    /// The functions that the source calls `name`, where they stand whatever `#line` says.
    fn compiled_definitions(&self, session: &Session, name: &str) -> Vec<Definition> {
        let mut texts = Unsaved::default();
        for (path, text) in &self.snapshot.texts {
            texts.insert(path, text.clone());
        }
        let mut locator = Locator::new(session.input(), &texts);
        locator.spell_as(self.last.iter().flat_map(|last| &last.read));
        let mut definitions = session.definitions(name);
        for (file, line) in definitions.iter_mut().filter_map(|it| it.source.as_mut()) {
            let span = locator.definition(name, file, *line).into_physical().span;
            *file = normalized(&span.file);
            *line = span.line;
        }
        definitions
    }

    /// The names of what look like definitions of `name`. `None` if the file cannot be read.
    fn spelled_in(&self, file: &Path, name: &str) -> Option<Vec<SourcePlace>> {
        let bytes = self.text(file)?;
        let text = Text::new(bytes[bom_length(&bytes)..].to_vec(), Encoding::Utf8);
        let mut places = Vec::new();
        for function in opencl::functions(text.bytes()) {
            if text.bytes()[function.name.clone()] == *name.as_bytes() {
                let range = text.range(function.name);
                let columns = range.start.character + 1..range.end.character + 1;
                places.push(SourcePlace {
                    file: file.to_owned(),
                    line: range.start.line + 1,
                    columns,
                });
            }
        }
        Some(places)
    }
}
