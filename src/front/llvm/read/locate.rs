//! From what a diagnostic is about to where that stands now.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::split::{Item, ItemKind};
use super::{ParsedText, global_token};
use crate::diagnostic::{Diagnostic, Place, Position, Report, SourcePosition};
use crate::front::Locate;
use crate::front::llvm::lexer::Lexer;
use crate::front::llvm::parse::{InstSpans, Parser, symbol_of};
use crate::ir::{Binding, Md, Metadata, Symbol, unescape};

struct PositionFinder<'a> {
    parsed: &'a ParsedText,
    items: FxHashMap<Symbol, &'a Item>,
    bindings: FxHashMap<Symbol, &'a Binding>,
    /// Positions are not kept, as they change with every edit: the function is parsed again.
    spans: FxHashMap<Symbol, InstSpans>,
}

impl Locate for ParsedText {
    fn source_of(&self, _: crate::ir::Symbol, binding: &Binding) -> Option<SourcePosition> {
        source_position(&self.module().metadata, binding.subprogram.as_ref()?)
    }

    fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        let mut finder = PositionFinder {
            parsed: self,
            items: self.global_items.iter().map(|it| (it.name, &self.items[it.index])).collect(),
            bindings: self.module().bindings().collect(),
            spans: FxHashMap::default(),
        };
        let mut reports: Vec<Report> =
            diagnostics.into_iter().map(|d| d.map_places(|place| finder.locate(place))).collect();
        reports.sort_by_key(|report| report.place.ir.as_ref().map(|span| span.start));
        reports
    }
}

impl PositionFinder<'_> {
    fn locate(&mut self, place: Place) -> Position {
        let text = &self.parsed.text[..];
        let in_text = |ir| Position { ir, ..Position::default() };
        match place {
            Place::Module => Position::default(),
            Place::Text(span) => in_text(Some(span)),
            Place::Global(name) => Position {
                text: None,
                ir: self.items.get(&name).and_then(|item| Some(global_token(text, item)?.span())),
                source: self.source(name, None),
            },
            Place::Inst { function, ordinal } => Position {
                text: None,
                ir: self.instruction(function, ordinal),
                source: self.source(function, Some(ordinal)),
            },
            Place::Node(number) => {
                let has_number = |name: &[u8]| {
                    str::from_utf8(name).is_ok_and(|name| name.trim().parse() == Ok(number))
                };
                in_text(self.definition(ItemKind::Node, has_number))
            }
            Place::NamedMetadata(name) => {
                let has_name = |spelling: &[u8]| symbol_of(spelling) == name;
                in_text(self.definition(ItemKind::NamedMetadata, has_name))
            }
        }
    }

    /// The first item of that kind whose name passes `test`.
    fn definition(&self, kind: ItemKind, test: impl Fn(&[u8]) -> bool) -> Option<Range<usize>> {
        let text = &self.parsed.text[..];
        let items = self.parsed.items.iter().filter(|item| item.kind == kind);
        let mut names = items.map(|item| Lexer::new(text, item.span.clone()).next_token().span());
        names.find(|name| test(&text[name.start + 1..name.end]))
    }

    fn instruction(&mut self, function: Symbol, ordinal: u32) -> Option<Range<usize>> {
        let item = self.items.get(&function)?;
        let spans = self.spans.entry(function).or_insert_with(|| {
            let mut spans = InstSpans::new();
            let mut parser = Parser::new(&self.parsed.text, item.span.clone(), &self.parsed.scope);
            parser.item(|parser| parser.function(function, Some(&mut spans)));
            spans
        });
        spans.get(ordinal as usize).cloned()
    }

    /// The instruction's line or, failing that, its function's.
    fn source(&self, global: Symbol, ordinal: Option<u32>) -> Option<SourcePosition> {
        let binding = self.bindings.get(&global)?;
        let metadata = &self.parsed.module().metadata;
        let location = ordinal.and_then(|ordinal| binding.location(ordinal));
        location.iter().chain(&binding.subprogram).find_map(|md| source_position(metadata, md))
    }
}

/// Where a location, a subprogram or a global variable's expression says that it is.
fn source_position(metadata: &Metadata, md: &Md) -> Option<SourcePosition> {
    let md = metadata.field(md, "var").unwrap_or(md);
    let number = |name| u32::try_from(metadata.field(md, name)?.as_int()?).ok();
    let line = number("line").filter(|&line| line > 0)?;
    // The bound ends a cycle of scopes.
    let scopes = std::iter::successors(Some(md), |md| metadata.field(md, "scope")).take(1000);
    let file = scopes.filter_map(|scope| metadata.field(scope, "file")).next()?;
    let string = |name| {
        let escaped = metadata.field(file, name)?.as_str()?;
        Some(String::from_utf8_lossy(&unescape(escaped.as_bytes())).into_owned())
    };
    Some(SourcePosition {
        file: string("filename")?,
        directory: string("directory").unwrap_or_default(),
        line,
        column: number("column").unwrap_or(0),
    })
}
