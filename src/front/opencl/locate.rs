//! From places in a module to positions in the source. It needs no debug info.

use std::ops::Range;
use std::sync::Arc;

use super::bodies::{Body, BodySource};
use super::edits::Unit;
use super::reporter::{Reporter, text_of_bytes};
use super::text::Loc;
use crate::builtins::kernel_of_body;
use crate::diagnostic::{Diagnostic, Place, Report, SourcePosition};
use crate::front::Locate;
use crate::ir::{Binding, Symbol};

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
            Place::Text(_) => return text_of_bytes(place),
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

    fn reporter(&self) -> Reporter<'_> {
        Reporter { sources: &self.unit.sources, prelude_end: self.unit.outline.scope.prelude_end }
    }
}

impl Locate for UnitLocator {
    fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        self.reporter().reports(diagnostics, &|place| self.text_of(place))
    }

    fn source_of(&self, function: Symbol, _: &Binding) -> Option<SourcePosition> {
        self.reporter().position(self.text_of(&Place::Global(function))).source
    }
}
