//! Answering questions about the functions of the last check.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use super::{Answer, Checked, Question, Target, Worker, fault};
use crate::driver::Cancelled;
use crate::front::bom_length;
use crate::lsp::opencl;
use crate::lsp::text::{Encoding, Text};
use crate::passes::Recipe;

impl Worker {
    pub(super) fn answer(&mut self) -> Result<Answer, Cancelled> {
        let target = match &self.questions[0].1 {
            Question::Define(name) => return Ok(Answer::Places(self.places(name))),
            Question::Optimize(target) => target.clone(),
        };
        let Some(session) = &self.session else {
            return Ok(Answer::Optimized(Vec::new(), Recipe::default()));
        };
        let symbols = match target {
            Target::Symbol(symbol) => vec![symbol],
            Target::Named(name, line) => {
                let mut found = session.definitions(&name);
                if let Some(line) = line {
                    let here = Some((self.setup.path.clone(), line));
                    found.retain(|definition| {
                        definition.source.is_none() || definition.source == here
                    });
                }
                found.into_iter().map(|definition| definition.symbol).collect()
            }
        };
        let mut found = Vec::new();
        for symbol in symbols {
            found.extend(session.optimize(symbol)?);
        }
        let recipe = session.options().recipe.clone();
        // A check stops before the optimiser, so only now can its faults be known.
        for message in found.iter().flat_map(|function| &function.faults) {
            let is_new =
                |last: &mut Checked| last.diagnostics.iter().all(|d| d.message != *message);
            if let Some(mut checked) = self.last.take_if(is_new) {
                checked.diagnostics.push(fault(&self.setup.path, message));
                self.report(checked);
            }
        }
        Ok(Answer::Optimized(found, recipe))
    }

    /// Where a function of OpenCL C is defined: as compiled or, failing that, as it looks.
    fn places(&self, name: &str) -> Vec<(PathBuf, u32, Range<u32>)> {
        let text = |path| {
            let bytes = self.text(path)?;
            Some(Text::new(bytes[bom_length(&bytes)..].to_vec(), Encoding::Utf8))
        };
        let place = |path: &PathBuf, text: &Text, span: Range<usize>| {
            let range = text.range(span);
            (path.clone(), range.start.line + 1, range.start.character + 1..range.end.character + 1)
        };
        let compiled = self.session.iter().flat_map(|session| session.definitions(name));
        let compiled: Vec<_> = compiled.filter_map(|definition| definition.source).collect();
        let headers = self.last.iter().flat_map(|last| &last.read);
        let mut files: BTreeSet<_> = compiled.iter().map(|source| &source.0).collect();
        if files.is_empty() {
            files.extend(headers.chain([&self.setup.path]));
        }
        let mut places = Vec::new();
        for (path, text) in files.into_iter().filter_map(|path| Some((path, text(path)?))) {
            let functions = opencl::functions(text.bytes()).into_iter();
            let named = functions.filter(|f| text.bytes()[f.name.clone()] == *name.as_bytes());
            let found: Vec<_> = named.map(|function| place(path, &text, function.name)).collect();
            if compiled.is_empty() {
                places.extend(found);
                continue;
            }
            for &(_, line) in compiled.iter().filter(|source| source.0 == *path) {
                // A macro may have made the function.
                let exact = found.iter().find(|place| place.1 == line).cloned();
                places.push(exact.unwrap_or((path.clone(), line, 1..1)));
            }
        }
        places
    }
}
