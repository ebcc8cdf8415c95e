//! Turning positions into files, lines, columns and excerpts.

mod excerpts;
mod lines;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize, Serializer};

pub use self::excerpts::Excerpt;
use self::excerpts::{excerpt, line_at, quote};
use self::lines::Lines;
use super::files::{Unsaved, normalized};
use crate::diagnostic::{Message, Position, Report, SourcePosition};
use crate::front::bom_length;
use crate::toolchain::ClangMessage;

/// A diagnostic with all that is needed to show it, whatever becomes of the files.
pub type Located = Message<Location>;

/// What a diagnostic points at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The OpenCL C source if it is known, and otherwise the input.
    pub span: Span,
    /// The place in the input as well, if that is IR and `span` is its source.
    pub ir: Option<Span>,
}

/// Part of one line of a file. A file as a whole is line 1, column 1, with no width.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// As the user or the `#include` spelled it, so it may be relative.
    #[serde(serialize_with = "as_shown")]
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
    /// In bytes, from 1. A byte order mark does not count.
    pub column: u32,
    /// The columns to underline, which include `column`. Empty if they are not known.
    pub underline: Range<u32>,
    /// `None` if the line could not be read.
    pub excerpt: Option<Excerpt>,
}

fn as_shown<S: Serializer>(file: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&file.display())
}

impl Location {
    /// A file as a whole.
    pub fn file(file: impl Into<PathBuf>) -> Location {
        Span::unread(file.into(), 1, 1).into()
    }
}

impl From<Span> for Location {
    fn from(span: Span) -> Location {
        Location { span, ir: None }
    }
}

impl Span {
    fn unread(file: PathBuf, line: u32, column: u32) -> Span {
        let (line, column) = (line.max(1), column.max(1));
        Span { file, line, column, underline: column..column, excerpt: None }
    }
}

/// Locates the messages of one build. It reads each file once, and only if a message needs it.
pub struct Locator<'a> {
    input: &'a Path,
    texts: &'a Unsaved,
    files: FxHashMap<PathBuf, Option<Rc<Lines>>>,
    /// How each header is spelled, by its [`key`].
    spellings: FxHashMap<String, PathBuf>,
}

impl<'a> Locator<'a> {
    /// `texts` holds the input as it was compiled.
    pub fn new(input: &'a Path, texts: &'a Unsaved) -> Locator<'a> {
        Locator { input, texts, files: FxHashMap::default(), spellings: FxHashMap::default() }
    }

    /// Names these files so, however clang names them: a precompiled header has absolute paths.
    pub fn spell_as<'p>(&mut self, files: impl IntoIterator<Item = &'p PathBuf>) {
        self.spellings.extend(files.into_iter().map(|file| (key(file), file.clone())));
    }

    /// A report on IR that the user wrote or gave.
    pub fn in_ir(&mut self, report: Report) -> Located {
        report.map_places(|Position { ir, source }| {
            let ir = ir.and_then(|range| self.bytes_of_input(range));
            match (source.and_then(|source| self.source(&source)), ir) {
                (Some(span), ir) => Location { span, ir },
                (None, Some(span)) => span.into(),
                (None, None) => Location::file(self.input),
            }
        })
    }

    /// A report on `ir`, which clang made of the input and the user never sees.
    pub fn in_generated(&mut self, mut report: Report, ir: &[u8]) -> Located {
        if let Position { ir: Some(range), source: None } = &report.place {
            report.notes.insert(0, format!("in clang's IR: {}", line_at(ir, range.start)));
        }
        report.map_places(|position| {
            let span = position.source.and_then(|source| self.source(&source));
            span.map_or_else(|| Location::file(self.input), Location::from)
        })
    }

    /// A report on `ir`, which `llvm-dis` made of the input. Places without a source become notes.
    pub fn in_disassembly(&mut self, report: Report, ir: &[u8]) -> Located {
        let Message { severity, code, message, place, related, notes, blames_declaration } = report;
        let mut quotes = Vec::new();
        let mut locate = |label: &str, Position { ir: range, source }| {
            let span = source.and_then(|source| self.source(&source));
            if span.as_ref().is_none_or(|span| span.excerpt.is_none()) {
                quotes.extend(range.map(|range| format!("{label}{}", quote(ir, range.start))));
            }
            span.map(Location::from)
        };
        let place = locate("", place);
        let related = (related.into_iter())
            .filter_map(|(place, label)| Some((locate(&format!("{label}: "), place)?, label)))
            .collect();
        let place = place.unwrap_or_else(|| Location::file(self.input));
        let notes = [quotes, notes].concat();
        Message { severity, code, message, place, related, notes, blames_declaration }
    }

    pub fn of_clang(&mut self, message: ClangMessage) -> Located {
        message.map_places(|place| match place {
            Some(place) => {
                let file = self.spelling(&place.file);
                self.span(file, place.line, place.column, place.underline).into()
            }
            None => Location::file(self.input),
        })
    }

    /// A whole line of any file.
    pub fn line(&mut self, file: &Path, line: u32) -> Location {
        self.span(file.to_owned(), line, 0, None).into()
    }

    /// Shows `look` the whole line of a span, and the line above it.
    pub fn with_lines<T>(
        &mut self,
        span: &Span,
        look: impl FnOnce(&[u8], &[u8]) -> T,
    ) -> Option<T> {
        let (lines, number) =
            (span.excerpt.as_ref().and(self.lines(&span.file))?, span.line as usize);
        Some(look(lines.get(number)?, lines.get(number - 1).unwrap_or_default()))
    }

    fn source(&mut self, source: &SourcePosition) -> Option<Span> {
        let folder = Path::new(&source.directory);
        let is_here = key(&folder.join(".")) == key(Path::new("."));
        let named = if is_here { source.file.clone().into() } else { folder.join(&source.file) };
        let mut file = self.spelling(&named);
        // IR often travels with its source, away from where it was compiled.
        if self.lines(&file).is_none() && named.is_relative() {
            let beside_input = self.spelling(&self.input.with_file_name("").join(&named));
            if self.lines(&beside_input).is_some() {
                file = beside_input;
            }
        }
        (source.line > 0).then(|| self.span(file, source.line, source.column, None))
    }

    /// The input as the user spelled it; other files without a leading `./`.
    fn spelling(&self, file: &Path) -> PathBuf {
        if key(file) == key(self.input) {
            return self.input.to_owned();
        }
        let file = self.spellings.get(&key(file)).map_or(file, PathBuf::as_path);
        file.strip_prefix(".").unwrap_or(file).components().collect()
    }

    /// The token at `column` together with `extent`, or the whole line if `column` is 0.
    fn span(&mut self, file: PathBuf, line: u32, column: u32, extent: Option<Range<u32>>) -> Span {
        let lines = self.lines(&file);
        let text = lines.as_ref().and_then(|lines| lines.get(line as usize));
        // A column past the end means that the file has changed since it was compiled.
        let Some(text) = text.filter(|text| column as usize <= text.len() + 1) else {
            return Span::unread(file, line, column);
        };
        let token = match (column as usize).checked_sub(1) {
            Some(start) => start..start + token_length(&text[start..]),
            None => text.len() - text.trim_ascii_start().len()..text.len(),
        };
        let offset = |column: u32| (column.saturating_sub(1) as usize).min(text.len());
        let underline = extent.map_or(token.clone(), |extent| {
            offset(extent.start).min(token.start)..offset(extent.end).max(token.end)
        });
        span_in(file, line, text, token.start, underline)
    }

    fn bytes_of_input(&mut self, range: Range<usize>) -> Option<Span> {
        let lines = self.lines(self.input)?;
        // The end of the file is best shown on the last line that there is.
        let last = lines.text.trim_ascii_end().len();
        let line = lines.number(range.start.min(last));
        let (text, line_start) = (lines.get(line)?, lines.start(line)?);
        let offset = |byte: usize| byte.saturating_sub(line_start).min(text.len());
        let (start, end) = (offset(range.start), offset(range.end.max(range.start)));
        let end = if start == end { start + token_length(&text[start..]) } else { end };
        // The reader objects to the first byte of a character.
        let end = end + text[end..].iter().take(3).take_while(|byte| **byte >> 6 == 0b10).count();
        Some(span_in(self.input.to_owned(), line as u32, text, start, start..end))
    }

    fn lines(&mut self, file: &Path) -> Option<Rc<Lines>> {
        /// Debug info can name any file at all.
        const LARGEST_SOURCE: u64 = 1 << 28;
        let read = || {
            let metadata = file.metadata().ok()?;
            let is_source = metadata.is_file() && (1..=LARGEST_SOURCE).contains(&metadata.len());
            is_source.then(|| std::fs::read(file).ok().map(Arc::new))?
        };
        let load = || self.texts.get(file).cloned().or_else(read).map(Lines::new).map(Rc::new);
        self.files.entry(file.to_owned()).or_insert_with(load).clone()
    }
}

/// The absolute path as debug info gives it, which has lost the bytes that are not UTF-8.
fn key(file: &Path) -> String {
    normalized(file).to_string_lossy().into_owned()
}

fn span_in(file: PathBuf, line: u32, text: &[u8], caret: usize, underline: Range<usize>) -> Span {
    // clang counts a byte order mark, which nobody sees.
    let mark = if line == 1 { bom_length(text) } else { 0 };
    let column = |offset: usize| u32::try_from(offset.saturating_sub(mark) + 1).unwrap_or(u32::MAX);
    let excerpt = Some(excerpt(text, underline.clone()));
    let underline = column(underline.start)..column(underline.end);
    Span { file, line, column: column(caret), underline, excerpt }
}

fn token_length(text: &[u8]) -> usize {
    let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii();
    text.iter().take_while(in_word).count().max(1).min(text.len())
}
