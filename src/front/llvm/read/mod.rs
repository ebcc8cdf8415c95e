//! Reading successive versions of a module, and parsing only the globals that changed.
//!
//! 1. [`split`] cuts the text into top-level items, mostly without looking at tokens.
//! 2. [`named_types`] and [`tables`] read all that globals refer to, anew in each revision.
//! 3. [`globals`] parses and verifies the functions and variables in parallel. It skips one whose
//!    text is as before, or is in the [`parse_cache`], if all that it looked up still means the same.
//! 4. [`uses`] and the verifier check the module as a whole.
//!
//! Two things are guessed at the start: that the text has LLVM's own layout, and whether pointers
//! are typed. If there are errors, the steps are run again with the other choice. [`recover`] makes
//! the most of a module that still has some, and [`locate`] finds the positions of diagnostics.

mod globals;
mod locate;
mod metadata;
mod named_types;
mod numbers;
mod outline;
mod parse_cache;
mod recover;
mod split;
mod tables;
mod type_serials;
mod uses;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::globals::PreviousGlobals;
pub use self::outline::{OutlineEntry, OutlineKind, TextOutline};
pub use self::parse_cache::{ParseCache, ParseStore, StoredParse, TextKey};
use self::split::{Item, ItemKind};
use self::type_serials::TypeSerials;
use super::lexer::{Kind, Lexer, Token};
use super::parse::{ModuleScope, symbol_of};
use crate::diagnostic::{Diagnostic, Place};
use crate::front::{IrText, Revision, Validity};
use crate::ir::{Md, Module, Symbol};
use crate::verify;
use crate::workers::Workers;

pub struct Reader {
    parse_cache: Option<Arc<ParseCache>>,
    /// A module with errors is tried with both kinds of pointer, so each has its own past.
    with_opaque_pointers: PreviousRevision,
    with_typed_pointers: PreviousRevision,
    /// Counts the revisions.
    revision: u64,
    known_trees: FxHashSet<Md>,
}

#[derive(Default)]
struct PreviousRevision {
    globals: PreviousGlobals,
    types: TypeSerials,
}

/// A function or a variable in the text.
#[derive(Clone, Copy)]
struct GlobalItem {
    name: Symbol,
    /// Among all the items.
    index: usize,
}

/// One version of a module, with the text that it was read from.
struct ParsedText {
    text: Arc<Vec<u8>>,
    items: Arc<Vec<Item>>,
    scope: ModuleScope,
    global_items: Vec<GlobalItem>,
    has_faulty_metadata: bool,
    /// The globals that metadata mentions.
    metadata_globals: Vec<Symbol>,
    /// If any is an error, the module is incomplete and is good only for locating them, until
    /// it is [salvaged](ParsedText::salvage).
    diagnostics: Vec<Diagnostic>,
    /// How many definitions had to be parsed.
    parsed: usize,
}

impl ParsedText {
    fn new(input: &IrText, items: &Arc<Vec<Item>>, typed_pointers: bool) -> ParsedText {
        let mut scope = ModuleScope::default();
        scope.module.target.typed_pointers = typed_pointers;
        scope.module.hidden_lines = input.hidden_lines;
        ParsedText {
            text: input.bytes.clone(),
            items: items.clone(),
            scope,
            global_items: Vec::new(),
            has_faulty_metadata: false,
            metadata_globals: Vec::new(),
            diagnostics: Vec::new(),
            parsed: 0,
        }
    }

    fn text_of(&self, item: &Item) -> &[u8] {
        &self.text[item.span.clone()]
    }

    fn items_of(&self, kind: ItemKind) -> Vec<Item> {
        self.items.iter().filter(|item| item.kind == kind).cloned().collect()
    }

    fn module(&self) -> &Module {
        &self.scope.module
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn has_syntax_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|error| error.is_error() && matches!(error.place, Place::Text(_)))
    }
}

impl Reader {
    pub fn new(parse_cache: Option<Arc<ParseCache>>) -> Reader {
        Reader {
            parse_cache,
            with_opaque_pointers: PreviousRevision::default(),
            with_typed_pointers: PreviousRevision::default(),
            revision: 0,
            known_trees: FxHashSet::default(),
        }
    }

    /// Reads and verifies a module. With `salvages`, it tries to make the most of a faulty one.
    pub fn read(&mut self, input: &IrText, salvages: bool, workers: &impl Workers) -> Revision {
        let mut text = self.parse(input, workers);
        let validity = if !text.has_errors() {
            Validity::Valid
        } else if salvages && text.salvage() {
            Validity::Salvaged
        } else {
            Validity::Invalid
        };
        Revision {
            module: Arc::new(text.module().clone()),
            validity,
            diagnostics: std::mem::take(&mut text.diagnostics),
            pinned: std::mem::take(&mut text.metadata_globals),
            parsed: text.parsed,
            locator: Box::new(text),
        }
    }

    fn parse(&mut self, input: &IrText, workers: &impl Workers) -> ParsedText {
        self.revision += 1;
        let by_lines = tracing::info_span!("split").in_scope(|| split::by_lines(&input.bytes));
        let by_lines = Arc::new(by_lines);
        // Like LLVM 22, read typed pointers that are mixed or mismatched as opaque ones.
        if looks_typed(&input.bytes) {
            let typed = self.parse_with_best_split(input, &by_lines, true, workers);
            if !typed.has_errors() {
                return typed;
            }
        }
        let mut opaque = self.parse_with_best_split(input, &by_lines, false, workers);
        opaque.excuse_truncation();
        opaque
    }

    /// A syntax error may only mean that the split by lines was wrong.
    fn parse_with_best_split(
        &mut self,
        input: &IrText,
        by_lines: &Arc<Vec<Item>>,
        typed_pointers: bool,
        workers: &impl Workers,
    ) -> ParsedText {
        let first = self.parse_items(input, by_lines, typed_pointers, workers);
        if !first.has_syntax_errors() {
            return first;
        }
        let by_tokens = Arc::new(split::by_tokens(&input.bytes, &first.whole_definitions()));
        if split::agree(by_lines, &by_tokens) {
            return first;
        }
        let second = self.parse_items(input, &by_tokens, typed_pointers, workers);
        if first.is_likelier_than(&second) { first } else { second }
    }

    fn parse_items(
        &mut self,
        input: &IrText,
        items: &Arc<Vec<Item>>,
        typed_pointers: bool,
        workers: &impl Workers,
    ) -> ParsedText {
        let mut text = ParsedText::new(input, items, typed_pointers);
        let previous = if typed_pointers {
            &mut self.with_typed_pointers
        } else {
            &mut self.with_opaque_pointers
        };

        let span = tracing::info_span!("tables").entered();
        text.read_preamble();
        text.read_named_types(&mut previous.types);
        text.read_groups();
        text.name_globals();
        let metadata_uses = text.read_metadata(&mut self.known_trees, workers);
        drop(span);

        let parse_cache = self.parse_cache.as_deref();
        let globals = text.read_globals(&mut previous.globals, self.revision, parse_cache, workers);
        text.check_uses(&globals, &metadata_uses);
        previous.globals.replace(&text.text, globals);
        if !text.has_syntax_errors() {
            text.diagnostics.extend(verify::whole_module(&text.scope.module, workers));
        }
        text
    }
}

/// Whether the first pointer type is a typed one or, if there is none, an old clang made the text.
fn looks_typed(text: &[u8]) -> bool {
    for token in Lexer::new(text, 0..text.len()) {
        match token.kind {
            Kind::Mark(b'*') => return true,
            Kind::Word if &text[token.span()] == b"ptr" => return false,
            _ => {}
        }
    }
    clang_version(text).is_some_and(|version| version <= 15)
}

/// The newest clang that `!llvm.ident` names.
pub fn producer_version(module: &Module) -> Option<u64> {
    let metadata = &module.metadata;
    let producers = metadata.named("llvm.ident").iter().flat_map(|md| metadata.operands(md));
    producers.filter_map(|md| clang_version(md.as_str()?.as_bytes())).max()
}

/// The major version in the first `clang version N`.
fn clang_version(text: &[u8]) -> Option<u64> {
    const MARKER: &[u8] = b"clang version ";
    let start = memchr::memmem::find(text, MARKER)? + MARKER.len();
    let digits = text[start..].split(|byte| !byte.is_ascii_digit()).next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The symbol for a token such as `@name` or `%name`.
fn name_in(text: &[u8], token: Token) -> Symbol {
    symbol_of(&text[token.span()][1..])
}

/// The name of a function or variable.
fn global_token(text: &[u8], item: &Item) -> Option<Token> {
    debug_assert!(matches!(item.kind, ItemKind::Function | ItemKind::Variable));
    Lexer::new(text, item.span.clone()).find(|token| token.kind == Kind::Global)
}
