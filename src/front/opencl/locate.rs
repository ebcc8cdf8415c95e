//! From places in a module to positions in the source. It needs no debug info.

use std::ops::Range;
use std::sync::Arc;

use super::bodies::{Body, BodySource};
use super::edits::Unit;
use super::text::Loc;
use crate::builtins::kernel_of_body;
use crate::diagnostic::{Diagnostic, LIMIT, Place, Position, Report, SourcePosition, TextPosition};
use crate::front::Locate;
use crate::ir::{Binding, Symbol};

/// After so many errors, the rest mostly follow from them.
const MOST_ERRORS: usize = 20;

pub struct UnitLocator {
    unit: Arc<Unit>,
    bodies: Vec<Arc<Body>>,
}

impl UnitLocator {
    pub fn new(unit: Arc<Unit>, bodies: Vec<Arc<Body>>) -> UnitLocator {
        UnitLocator { unit, bodies }
    }

    fn function(&self, symbol: Symbol) -> Option<usize> {
        let symbol = kernel_of_body(symbol).map_or(symbol, Symbol::new);
        self.unit.outline.function_symbols.get(&symbol).copied()
    }

    fn start(&self, function: usize) -> Loc {
        BodySource::new(&self.unit, function).start()
    }

    /// An empty range stands for the token there.
    fn text_of(&self, place: &Place) -> Option<Range<Loc>> {
        let loc = match *place {
            Place::Text(ref bytes) => return Some(Loc(bytes.start as u32)..Loc(bytes.end as u32)),
            Place::Inst { function, ordinal } => {
                let Some(index) = self.function(function) else {
                    return self.in_closure(function, ordinal).map(|loc| loc..loc);
                };
                self.start(index)
                    + *self.bodies[index].lowered.as_ref()?.offsets.get(ordinal as usize)?
            }
            Place::Global(symbol) => self.global(symbol)?,
            _ => return None,
        };
        Some(loc..loc)
    }

    /// The position of an instruction in the function of a block.
    fn in_closure(&self, symbol: Symbol, ordinal: u32) -> Option<Loc> {
        self.bodies.iter().enumerate().find_map(|(index, body)| {
            let closures = &body.lowered.as_ref()?.mentions.closures;
            let own = closures.iter().find(|it| it.function.name == symbol)?;
            Some(self.start(index) + *own.offsets.get(ordinal as usize)?)
        })
    }

    fn global(&self, symbol: Symbol) -> Option<Loc> {
        let outline = &self.unit.outline;
        if let Some(index) = self.function(symbol) {
            return Some(
                outline.functions[index].start + outline.functions[index].header.name_offset,
            );
        }
        let of_file =
            outline.variables.iter().find(|it| it.variable.name == symbol).map(|it| it.loc);
        of_file.or_else(|| {
            self.bodies.iter().enumerate().find_map(|(index, body)| {
                let own = body
                    .lowered
                    .as_ref()?
                    .mentions
                    .variables
                    .iter()
                    .find(|it| it.variable.name == symbol)?;
                Some(self.start(index) + own.offset)
            })
        })
    }

    fn position(&self, text: Option<Range<Loc>>) -> Position {
        let Some(text) = text else { return Position::default() };
        let at = self.unit.sources.presumed(text.start);
        let (file, directory) = (at.path.to_string_lossy().into_owned(), String::new());
        let length = text.end.relative_to(text.start);
        Position {
            ir: None,
            source: Some(SourcePosition { file, directory, line: at.line, column: at.column }),
            text: Some(TextPosition { file: at.file.path.clone(), line: at.physical_line, length }),
        }
    }

    /// The `#include`s that lead to a position, outermost first, and then the position itself.
    fn include_chain(&self, loc: Loc) -> Vec<Loc> {
        let sources = &self.unit.sources;
        let included_at = |&inner: &Loc| sources.included_at(sources.split(inner).0);
        let mut chain: Vec<Loc> = std::iter::successors(Some(loc), included_at).collect();
        chain.reverse();
        chain
    }

    /// Orders positions as the compiler met them.
    fn order(&self, place: &Place) -> Vec<(bool, usize)> {
        let chain =
            self.text_of(place).map(|text| self.include_chain(text.start)).unwrap_or_default();
        chain
            .into_iter()
            .map(|loc| (!self.is_built_in(loc), self.unit.sources.current(loc).1))
            .collect()
    }

    fn is_built_in(&self, loc: Loc) -> bool {
        self.unit.outline.scope.is_in_prelude(loc)
    }

    fn report(&self, mut message: Diagnostic) -> Report {
        message.related.retain(|(place, _)| {
            self.text_of(place).is_some_and(|text| !self.is_built_in(text.start))
        });
        if let (Place::Text(_), Some(text)) = (&message.place, self.text_of(&message.place)) {
            let mut chain = self.include_chain(text.start);
            chain.pop();
            let includes = chain.into_iter().filter(|&loc| !self.is_built_in(loc));
            message
                .related
                .extend(includes.map(|loc| (Loc::place(loc..loc), "included from here".into())));
        }
        message.map_places(|place| self.position(self.text_of(&place)))
    }
}

impl Locate for UnitLocator {
    fn locate(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        diagnostics.sort_by_cached_key(|message| self.order(&message.place));
        let is_own_error =
            |message: &Diagnostic| message.is_error() && matches!(message.place, Place::Text(_));
        let mut errors =
            diagnostics.iter().enumerate().filter(|(_, message)| is_own_error(message));
        if let (Some((last, _)), left @ 1..) = (errors.nth(MOST_ERRORS - 1), errors.count()) {
            let hidden = diagnostics.split_off(last + 1);
            diagnostics[last].notes.push(format!("{left} more errors are not shown"));
            // It explains why the count may be short.
            diagnostics.extend(hidden.into_iter().find(|message| message.code == LIMIT));
        }
        diagnostics.into_iter().map(|message| self.report(message)).collect()
    }

    fn source_of(&self, function: Symbol, _: &Binding) -> Option<SourcePosition> {
        self.position(self.text_of(&Place::Global(function))).source
    }
}
