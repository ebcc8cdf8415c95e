//! Turning positions into files, lines, columns and excerpts.
//!
//! Under `#line`, a place is named as clang names it, and quoted from the text that was compiled.

mod directives;
mod excerpts;
mod lines;
mod physical;
mod sources;
mod span;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use self::excerpts::Excerpt;
use self::excerpts::{function_at, line_at, quote};
use self::physical::Clues;
pub use self::physical::PhysicalLine;
use self::sources::{Sources, Whereabouts, key};
use self::span::token_length;
pub use self::span::{Location, Span};
use super::files::Unsaved;
use crate::builtins::source_name;
use crate::diagnostic::{Message, Position, Report, SourcePosition};
use crate::ir::Symbol;
use crate::toolchain::{ClangMessage, ClangPlace};

/// A diagnostic with all that is needed to show it, whatever becomes of the files.
pub type Located = Message<Location>;

/// Locates the messages of one build.
pub struct Locator<'a> {
    input: &'a Path,
    sources: Sources<'a>,
}

impl<'a> Locator<'a> {
    /// `texts` holds the input as it was compiled.
    pub fn new(input: &'a Path, texts: &'a Unsaved) -> Locator<'a> {
        Locator { input, sources: Sources::new(input, texts) }
    }

    /// Tells it the files that clang read. They are then named so, however debug info names them.
    pub fn spell_as<'p>(&mut self, files: impl IntoIterator<Item = &'p PathBuf>) {
        self.sources.add_compiled(self.input);
        for file in files {
            self.sources.add_compiled(file);
        }
    }

    /// A report on IR that the user wrote or gave.
    pub fn in_ir(&mut self, report: Report) -> Located {
        let input = self.sources.lines(self.input);
        let text = input.as_ref().map_or(&[][..], |lines| &lines.text);
        report.map_places(|position| {
            let source = self.source_of(&position, text);
            let ir = position.ir.and_then(|range| self.bytes_of_input(range));
            match (source, ir) {
                (Some(span), ir) => Location { span, ir },
                (None, Some(span)) => span.into(),
                (None, None) => Location::file(self.input),
            }
        })
    }

    /// Has a file quoted as it was compiled, even if the disk has moved on.
    pub fn quote_from(&mut self, file: &Path, text: &super::files::Text) {
        self.sources.add_text(file, text.clone());
    }

    /// A report of the built-in front end's, or on what that made.
    pub fn in_source(&mut self, report: Report) -> Located {
        report.map_places(|position| {
            let (Some(source), Some(text)) = (position.source, position.text) else {
                return Location::file(self.input);
            };
            let extent = source.column..source.column.saturating_add(text.length);
            let (file, named) =
                (self.sources.spelling(&text.file), self.sources.spelling(Path::new(&source.file)));
            let is_as_named = (&file, text.line) == (&named, source.line);
            let span = self.physical_span(file, text.line, source.column, Some(extent));
            if is_as_named { span } else { span.presumed_as(named, source.line) }.into()
        })
    }

    /// A report on `ir`, which clang made of the input and the user never sees.
    pub fn in_generated(&mut self, mut report: Report, ir: &[u8]) -> Located {
        if let Position { ir: Some(range), source: None, .. } = &report.place {
            report.notes.insert(0, format!("in clang's IR: {}", line_at(ir, range.start)));
        }
        report.map_places(|position| match self.source_of(&position, ir) {
            Some(span) => span.into(),
            None => Location::file(self.input),
        })
    }

    /// A report on `ir`, which `llvm-dis` made of the input. Places without a source become notes.
    pub fn in_disassembly(&mut self, report: Report, ir: &[u8]) -> Located {
        let Message { severity, code, message, place, related, notes, blames_declaration } = report;
        let mut quotes = Vec::new();
        let mut locate = |label: &str, position: Position| {
            let span = self.source_of(&position, ir);
            if span.as_ref().is_none_or(|span| span.excerpt.is_none())
                && let Some(range) = position.ir
            {
                quotes.push(format!("{label}{}", quote(ir, range.start)));
            }
            span.map(Location::from)
        };
        let place = locate("", place);
        let mut labels = Vec::new();
        for (position, label) in related {
            if let Some(place) = locate(&format!("{label}: "), position) {
                labels.push((place, label));
            }
        }
        let place = place.unwrap_or_else(|| Location::file(self.input));
        let notes = [quotes, notes].concat();
        Message { severity, code, message, place, related: labels, notes, blames_declaration }
    }

    pub fn of_clang(&mut self, message: ClangMessage) -> Located {
        let mut wording = message.message.clone();
        wording.extend(message.related.iter().map(|(_, label)| label.as_str()));
        message.map_places(|place| match place {
            Some(place) => self.place_of_clang(&place, &wording).into(),
            None => Location::file(self.input),
        })
    }

    /// A whole line of any file, as it stands there.
    pub fn line(&mut self, file: &Path, line: u32) -> Location {
        self.physical_span(file.to_owned(), line, 0, None).into()
    }

    /// The line on which debug info says that `function` is defined.
    pub fn definition(&mut self, function: &str, file: &Path, line: u32) -> Location {
        let clues = || Clues { function: Some(function.to_owned()), ..Clues::default() };
        self.presumed_span(self.sources.spelling(file), line, 0, clues, |_| None).into()
    }

    /// Shows `look` the whole line of a span, and the line above it.
    pub fn with_lines<T>(
        &mut self,
        span: &Span,
        look: impl FnOnce(&[u8], &[u8]) -> T,
    ) -> Option<T> {
        span.excerpt.as_ref()?;
        let (file, line) = span.physical_line();
        let lines = self.sources.lines(file)?;
        let above = lines.get(line as usize - 1).unwrap_or_default();
        Some(look(lines.get(line as usize)?, above))
    }

    fn place_of_clang(&mut self, place: &ClangPlace, message: &str) -> Span {
        let nearby_line = place.ranges.first().map(|range| range.first_line);
        let clues = || Clues { nearby_line, message, function: None };
        let file = self.sources.spelling(&place.file);
        self.presumed_span(file, place.line, place.column, clues, |line| place.underline(line))
    }

    /// Where debug info puts a position in `ir`.
    fn source_of(&mut self, position: &Position, ir: &[u8]) -> Option<Span> {
        let source = position.source.as_ref().filter(|source| source.line > 0)?;
        let file = self.file_of(source);
        let clues = || {
            let symbol = position.ir.as_ref().and_then(|range| function_at(ir, range.start));
            let function = symbol.map(|it| source_name(Symbol::new(&String::from_utf8_lossy(it))));
            Clues { function, ..Clues::default() }
        };
        Some(self.presumed_span(file, source.line, source.column, clues, |_| None))
    }

    fn file_of(&mut self, source: &SourcePosition) -> PathBuf {
        let folder = Path::new(&source.directory);
        let is_here = key(&folder.join(".")) == key(Path::new("."));
        let named = if is_here { source.file.clone().into() } else { folder.join(&source.file) };
        let file = self.sources.spelling(&named);
        // IR often travels with its source, away from where it was compiled.
        if !self.sources.has_compiled()
            && named.is_relative()
            && self.sources.lines(&file).is_none()
        {
            let beside_input = self.sources.spelling(&self.input.with_file_name("").join(&named));
            if self.sources.lines(&beside_input).is_some() {
                return beside_input;
            }
        }
        file
    }

    /// A place as clang names it. `extent` gives the columns to underline on a physical line.
    fn presumed_span<'c>(
        &mut self,
        file: PathBuf,
        line: u32,
        column: u32,
        clues: impl FnOnce() -> Clues<'c>,
        extent: impl FnOnce(u32) -> Option<Range<u32>>,
    ) -> Span {
        let found = match self.sources.find(&file, line, column, clues) {
            Whereabouts::AsNamed => return self.physical_span(file, line, column, extent(line)),
            Whereabouts::Unknown => return Span::unread(file, line, column),
            Whereabouts::Found(found) => found,
        };
        let place = found.place;
        let mut span = self.physical_span(place.file, place.line, column, extent(place.line));
        // No quotation is better than a wrong one.
        if found.is_ambiguous {
            span.excerpt = None;
        }
        span.presumed_as(file, line)
    }

    fn physical_span(
        &mut self,
        file: PathBuf,
        line: u32,
        column: u32,
        extent: Option<Range<u32>>,
    ) -> Span {
        let lines = self.sources.lines(&file);
        match lines.as_ref().and_then(|lines| lines.get(line as usize)) {
            Some(text) => Span::at_column(file, line, text, column, extent),
            None => Span::unread(file, line, column),
        }
    }

    fn bytes_of_input(&mut self, range: Range<usize>) -> Option<Span> {
        let lines = self.sources.lines(self.input)?;
        // The end of the file is best shown on the last line that there is.
        let last = lines.text.trim_ascii_end().len();
        let line = lines.number(range.start.min(last));
        let text = lines.get(line)?;
        let line_start = lines.start(line)?;
        let offset = |byte: usize| byte.saturating_sub(line_start).min(text.len());
        let start = offset(range.start);
        let mut end = offset(range.end).max(start);
        if start == end {
            end += token_length(&text[start..]);
        }
        // The reader objects to the first byte of a character.
        let continues_character = |byte: &&u8| **byte >> 6 == 0b10;
        end += text[end..].iter().take(3).take_while(continues_character).count();
        Some(Span::at_offsets(self.input.to_owned(), line as u32, text, start, start..end))
    }
}

#[cfg(test)]
mod tests;
