//! From what a diagnostic is about to a source line, or else to a word of the file.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::binary::Id;
use super::index::Line;
use super::stencil::InstPositions;
use crate::diagnostic::{Diagnostic, Place, Position, Report, SourcePosition};
use crate::front::Locate;
use crate::ir::{Binding, Symbol};

/// Where a function or a variable stands.
pub struct GlobalPosition {
    pub word: usize,
    pub line: Option<Line>,
    pub places: Arc<InstPositions>,
}

#[derive(Default)]
pub struct SourceMap {
    pub positions: FxHashMap<Symbol, GlobalPosition>,
    pub files: FxHashMap<Id, Vec<u8>>,
}

impl Locate for SourceMap {
    /// Where there is no line, the message names the function and the word.
    fn locate(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        diagnostics.sort_by_key(|diagnostic| self.word(&diagnostic.place));
        let report = |mut diagnostic: Diagnostic| {
            self.say_where(&diagnostic.place, &mut diagnostic.message);
            for (place, label) in &mut diagnostic.related {
                self.say_where(place, label);
            }
            diagnostic
                .map_places(|place| Position { source: self.source(&place), ..Position::default() })
        };
        diagnostics.into_iter().map(report).collect()
    }

    fn source_of(&self, _: crate::ir::Symbol, _: &Binding) -> Option<SourcePosition> {
        None
    }
}

impl SourceMap {
    fn word(&self, place: &Place) -> Option<usize> {
        match place {
            Place::Text(words) => Some(words.start),
            Place::Global(name) => Some(self.positions.get(name)?.word),
            Place::Inst { function, ordinal } => {
                Some(*self.positions.get(function)?.places.offsets.get(*ordinal as usize)? as usize)
            }
            _ => None,
        }
    }

    /// The place's own line.
    fn line(&self, place: &Place) -> Option<Line> {
        let line = match place {
            Place::Global(name) => self.positions.get(name)?.line,
            Place::Inst { function, ordinal } => {
                self.positions.get(function)?.places.line(*ordinal)
            }
            _ => None,
        };
        line.filter(|line| line.line > 0)
    }

    fn source(&self, place: &Place) -> Option<SourcePosition> {
        let Line { file, line, column } = self.line(place)?;
        let file = String::from_utf8_lossy(self.files.get(&file)?).into_owned();
        Some(SourcePosition { file, directory: String::new(), line, column })
    }

    fn say_where(&self, place: &Place, text: &mut String) {
        let Some(word) = self.word(place).filter(|_| self.source(place).is_none()) else { return };
        text.push_str(&match place {
            Place::Global(name) | Place::Inst { function: name, .. } => {
                format!(" (in `{name}`, at word {word})")
            }
            _ => format!(" (at word {word})"),
        });
    }
}
