//! Giving messages their files, lines and chains of `#include`s, in the order of the source.

use std::ops::Range;

use super::text::{Loc, Sources};
use crate::diagnostic::{Diagnostic, LIMIT, Place, Position, Report, SourcePosition, TextPosition};

/// After so many errors, the rest mostly follow from them.
const MOST_ERRORS: usize = 20;

/// The text that a place stands for. An empty range stands for the token there.
type TextOf<'a> = &'a dyn Fn(&Place) -> Option<Range<Loc>>;

pub struct Reporter<'a> {
    pub sources: &'a Sources,
    /// What lies before this is predefined, and the user never sees it.
    pub prelude_end: Loc,
}

/// The text of a place that the front end itself gave.
pub fn text_of_bytes(place: &Place) -> Option<Range<Loc>> {
    match place {
        Place::Text(bytes) => Some(Loc(bytes.start as u32)..Loc(bytes.end as u32)),
        _ => None,
    }
}

impl Reporter<'_> {
    pub fn reports(&self, mut diagnostics: Vec<Diagnostic>, text_of: TextOf) -> Vec<Report> {
        diagnostics.sort_by_cached_key(|message| self.order(text_of(&message.place)));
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
        diagnostics.into_iter().map(|message| self.report(message, text_of)).collect()
    }

    pub fn position(&self, text: Option<Range<Loc>>) -> Position {
        let Some(text) = text else { return Position::default() };
        let at = self.sources.presumed(text.start);
        let (file, directory) = (at.path.to_string_lossy().into_owned(), String::new());
        let length = text.end.relative_to(text.start);
        Position {
            ir: None,
            source: Some(SourcePosition { file, directory, line: at.line, column: at.column }),
            text: Some(TextPosition { file: at.file.path.clone(), line: at.physical_line, length }),
        }
    }

    fn report(&self, mut message: Diagnostic, text_of: TextOf) -> Report {
        let is_shown = |place: &Place| text_of(place).is_some_and(|it| !self.is_built_in(it.start));
        message.related.retain(|(place, _)| is_shown(place));
        // What is only declared has no place of its own, so its use stands for it.
        let is_unplaced = matches!(message.place, Place::Global(_)) && !is_shown(&message.place);
        if is_unplaced && !message.related.is_empty() {
            (message.place, _) = message.related.remove(0);
        }
        if let Some(text) = text_of_bytes(&message.place) {
            if self.is_built_in(text.start) {
                message.notes.insert(0, format!("the options say: {}", self.line_at(text.start)));
                message.place = Place::Module;
            }
            let mut chain = self.include_chain(text.start);
            chain.pop();
            for loc in chain.into_iter().filter(|&loc| !self.is_built_in(loc)) {
                message.related.push((Loc::place(loc..loc), "included from here".into()));
            }
        }
        message.map_places(|place| self.position(text_of(&place)))
    }

    /// Without the comment that ends the definition which a `-D` becomes.
    fn line_at(&self, loc: Loc) -> String {
        let at = self.sources.presumed(loc);
        let line = at.file.bytes.split(|&byte| byte == b'\n').nth(at.physical_line as usize - 1);
        String::from_utf8_lossy(line.unwrap_or_default()).trim_end_matches(" /**/").to_owned()
    }

    /// The `#include`s that lead to a position, outermost first, and then the position itself.
    fn include_chain(&self, loc: Loc) -> Vec<Loc> {
        let included_at = |&inner: &Loc| self.sources.included_at(self.sources.split(inner).0);
        let mut chain: Vec<Loc> = std::iter::successors(Some(loc), included_at).collect();
        chain.reverse();
        chain
    }

    /// Orders positions as the compiler met them.
    fn order(&self, text: Option<Range<Loc>>) -> Vec<(bool, usize)> {
        let chain = text.map(|text| self.include_chain(text.start)).unwrap_or_default();
        chain.into_iter().map(|loc| (!self.is_built_in(loc), self.sources.current(loc).1)).collect()
    }

    fn is_built_in(&self, loc: Loc) -> bool {
        loc < self.prelude_end
    }
}
