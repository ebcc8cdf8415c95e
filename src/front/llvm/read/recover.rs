//! Making the most of a module that has errors.
//!
//! This helps to choose between two splits of a faulty text, drops the errors that only follow
//! from a file being cut short, and salvages the valid functions so that they can still be linted.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Item, ItemKind};
use super::{GlobalItem, ParsedText};
use crate::diagnostic::{Diagnostic, Place};
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::front::llvm::parse::{Parser, SYNTAX, UNDEFINED};
use crate::ir::{Bound, Function, Symbol};

impl ParsedText {
    /// The definitions that parsed, and so are known to be split right.
    pub(super) fn whole_definitions(&self) -> Vec<Item> {
        let is_syntax = |error: &&Diagnostic| error.code == SYNTAX;
        let broken: FxHashSet<usize> =
            self.diagnostics.iter().filter(is_syntax).filter_map(|e| self.item_at(e)).collect();
        let parsed: FxHashSet<Symbol> =
            self.module().functions.iter().map(|function| function.item.name).collect();
        let is_whole = |global: &&GlobalItem| {
            parsed.contains(&global.name)
                && !broken.contains(&global.index)
                && self.text_of(&self.items[global.index]).ends_with(b"\n}")
        };
        self.global_items.iter().filter(is_whole).map(|it| self.items[it.index].clone()).collect()
    }

    /// Whether this reading of a faulty text makes more sense than `other`. A stray quote, for
    /// one, turns all up to the next quote into a string.
    pub(super) fn is_likelier_than(&self, other: &ParsedText) -> bool {
        other.has_syntax_errors()
            && self.global_items.len() > other.global_items.len()
            && self.diagnostics.len() <= other.diagnostics.len()
    }

    /// If the text stops in the middle of an item, it would have defined what is missing.
    pub(super) fn excuse_truncation(&mut self) {
        let text = &self.text[..];
        let Some(cut) = self.diagnostics.iter().position(|error| self.shows_truncation(error))
        else {
            return;
        };
        // Types stand at the top and values in their functions, so a cut takes no `%name`.
        let is_excused = |error: &Diagnostic| {
            matches!(&error.place, Place::Text(span)
                if error.code == UNDEFINED && text.get(span.start) != Some(&b'%'))
        };
        if self.diagnostics.iter().any(is_excused) {
            let note = "the file seems cut short, so the names that it lacks are not reported";
            self.diagnostics[cut].notes.push(note.into());
            self.diagnostics.retain(|error| !is_excused(error));
        }
    }

    /// Whether an error is at the very end of the text, or in a string or comment that runs there.
    fn shows_truncation(&self, error: &Diagnostic) -> bool {
        let Place::Text(span) = &error.place else { return false };
        if error.code != SYNTAX || self.item_at(error) != self.items.len().checked_sub(1) {
            return false;
        }
        let tokens_from = |start| Lexer::new(&self.text, start..self.text.len());
        let never_ends = error.message.ends_with("never ends")
            && tokens_from(span.start).next_token().kind == Kind::Invalid;
        let is_at_end = tokens_from(span.end).next().is_none();
        never_ends || is_at_end && !error.message.ends_with("found `}`")
    }

    /// Leaves only what is valid in the module: a faulty function becomes a declaration, and any
    /// other faulty global is dropped. Returns false if what all functions rely on is faulty.
    pub fn salvage(&mut self) -> bool {
        let is_about_target = |error: &Diagnostic| {
            let item = self.item_at(error).map(|item| &self.items[item]);
            item.is_some_and(|item| self.text_of(item).starts_with(b"target"))
        };
        if self.has_faulty_metadata || self.diagnostics.iter().any(is_about_target) {
            return false;
        }
        self.declare_faulty();
        // Syntax errors have kept the module as a whole from being verified so far.
        if self.has_syntax_errors() {
            let found = crate::verify::module(self.module(), 0..self.module().functions.len());
            // A declaration that stands in for a definition is not the user's mistake.
            let is_about_user = |found: &Diagnostic| matches!(found.place, Place::Inst { .. });
            let faulty = self.owners(&found);
            self.diagnostics.extend(found.into_iter().filter(is_about_user));
            self.scope.module.variables.retain(|variable| !faulty.contains(&variable.item.name));
            self.declare_faulty();
        }
        true
    }

    fn declare_faulty(&mut self) {
        let faulty = self.owners(&self.diagnostics);
        let known = self.module().functions.iter().map(|f| (f.item.name, f.clone()));
        let mut known: FxHashMap<_, _> = known.collect();
        let mut functions = Vec::new();
        for &GlobalItem { name, index } in &self.global_items {
            let item = &self.items[index];
            let old = known.remove(&name);
            if old.is_some() && !faulty.contains(&name) {
                functions.extend(old);
            } else if item.kind == ItemKind::Function {
                // The binding still places the function's own errors in the source.
                let binding = old.map(|old| old.binding).unwrap_or_default();
                if let Some(declaration) = self.declaration(name, item) {
                    functions.push(Bound { item: Arc::new(declaration), binding });
                }
            }
        }
        self.scope.module.functions = functions;
        self.scope.module.variables.retain(|variable| !faulty.contains(&variable.item.name));
    }

    fn declaration(&self, name: Symbol, item: &Item) -> Option<Function> {
        let (header, ..) =
            Parser::new(&self.text, item.span.clone(), &self.scope).header(name).ok()?;
        let mut function = Function::new(name, header.signature);
        function.placement.address_space = header.placement.address_space;
        let diagnostics = crate::verify::function(&function, &self.module().target);
        (!diagnostics.iter().any(Diagnostic::is_error)).then_some(function)
    }

    /// The globals that have errors.
    fn owners(&self, diagnostics: &[Diagnostic]) -> FxHashSet<Symbol> {
        let owner = |error: &Diagnostic| match error.place {
            Place::Global(name) | Place::Inst { function: name, .. } => Some(name),
            _ => {
                let item = self.item_at(error)?;
                let at = self.global_items.binary_search_by_key(&item, |it| it.index).ok()?;
                Some(self.global_items[at].name)
            }
        };
        diagnostics.iter().filter(|error| error.is_error()).filter_map(owner).collect()
    }

    /// The index of the item in whose text `error` lies.
    fn item_at(&self, error: &Diagnostic) -> Option<usize> {
        let Place::Text(span) = &error.place else { return None };
        self.items.partition_point(|item| item.span.start <= span.start).checked_sub(1)
    }
}
