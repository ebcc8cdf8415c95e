//! Reading successive versions of a module, and parsing only the globals that changed.

mod globals;
mod locate;
mod named_types;
mod numbers;
mod outline;
mod parse_cache;
mod recover;
mod split;
mod tables;
mod twins;
mod uses;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::globals::Memory;
pub use self::outline::{Entry, EntryKind, Outline};
pub use self::parse_cache::{Archive, ParseCache, Reading, TextKey};
use self::split::{Item, ItemKind};
use super::lexer::{Kind, Lexer, Token};
use super::parse::Scope;
use crate::diagnostic::{Diagnostic, Place};
use crate::front::{IrText, Revision, Validity};
use crate::ir::{Md, Module, Symbol};
use crate::verify;
use crate::workers::Workers;

pub struct Reader {
    parse_cache: Option<Arc<ParseCache>>,
    revisions: u64,
    /// For opaque and for typed pointers, as a module with errors is tried both ways.
    memories: [Memory; 2],
    twins: [twins::Twins; 2],
    known_trees: FxHashSet<Md>,
}

/// One version of a module, with the text that it was read from.
struct ParsedText {
    text: Arc<Vec<u8>>,
    items: Arc<Vec<Item>>,
    scope: Scope,
    /// The item of each function and variable.
    global_items: Vec<(Symbol, usize)>,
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
        let (memories, twins, known_trees) = Default::default();
        Reader { parse_cache, revisions: 0, memories, twins, known_trees }
    }

    /// Reads and verifies a module. With `salvages`, it tries to make the most of a faulty one.
    pub fn read(&mut self, input: &IrText, salvages: bool, workers: &impl Workers) -> Revision {
        let mut text = self.parse(&input.bytes, input.hidden_lines, workers);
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

    fn parse(
        &mut self,
        text: &Arc<Vec<u8>>,
        hidden_lines: bool,
        workers: &impl Workers,
    ) -> ParsedText {
        self.revisions += 1;
        let by_lines = Arc::new(tracing::info_span!("split").in_scope(|| split::by_lines(text)));
        let mut read_as = |typed_pointers: bool| {
            let revision = self.attempt(text, &by_lines, typed_pointers, hidden_lines, workers);
            if !revision.has_syntax_errors() {
                return revision;
            }
            let items = Arc::new(split::by_tokens(text, &revision.whole_definitions()));
            if split::agree(&by_lines, &items) {
                return revision;
            }
            let second = self.attempt(text, &items, typed_pointers, hidden_lines, workers);
            if revision.is_likelier_than(&second) { revision } else { second }
        };
        // Like LLVM 22, read typed pointers that are mixed or mismatched as opaque ones.
        let typed =
            looks_typed(text).then(|| read_as(true)).filter(|revision| !revision.has_errors());
        let mut revision = typed.unwrap_or_else(|| read_as(false));
        revision.excuse_truncation();
        revision
    }

    fn attempt(
        &mut self,
        text: &Arc<Vec<u8>>,
        items: &Arc<Vec<Item>>,
        typed_pointers: bool,
        hidden_lines: bool,
        workers: &impl Workers,
    ) -> ParsedText {
        let mut revision = ParsedText {
            text: text.clone(),
            items: items.clone(),
            scope: Scope::default(),
            global_items: Vec::new(),
            has_faulty_metadata: false,
            metadata_globals: Vec::new(),
            diagnostics: Vec::new(),
            parsed: 0,
        };
        revision.scope.module.target.typed_pointers = typed_pointers;
        revision.scope.module.hidden_lines = hidden_lines;
        let dialect = usize::from(typed_pointers);

        let span = tracing::info_span!("tables").entered();
        revision.read_preamble();
        let type_errors =
            named_types::define(text, items, &mut revision.scope, &mut self.twins[dialect]);
        revision.diagnostics.extend(type_errors);
        revision.read_groups();
        revision.name_globals();
        let metadata_uses = revision.read_metadata(&mut self.known_trees, workers);
        drop(span);

        let memory = &mut self.memories[dialect];
        revision.read_globals(
            memory,
            self.revisions,
            self.parse_cache.as_deref(),
            &metadata_uses,
            workers,
        );
        if !revision.has_syntax_errors() {
            revision.diagnostics.extend(verify::whole_module(&revision.scope.module, workers));
        }
        revision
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

/// A name without the `.12` that a front end adds to make it unique.
fn stem(name: &str) -> &str {
    if name.starts_with(crate::ir::CONTENT_MARK) {
        return "";
    }
    match name.rsplit_once('.') {
        Some((stem, number))
            if !number.is_empty() && number.bytes().all(|b| b.is_ascii_digit()) =>
        {
            stem
        }
        _ => name,
    }
}

/// The name of a function or variable.
fn global_token(text: &[u8], item: &Item) -> Option<Token> {
    debug_assert!(matches!(item.kind, ItemKind::Function | ItemKind::Variable));
    Lexer::new(text, item.span.clone()).find(|token| token.kind == Kind::Global)
}
