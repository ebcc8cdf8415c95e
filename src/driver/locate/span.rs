//! What a diagnostic points at, in the end.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};

use super::directives::split_word;
use super::excerpts::{Excerpt, excerpt};
use super::physical::PhysicalLine;
use crate::front::bom_length;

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
    /// As the user, the `#include` or a `#line` spelled it, so it may be relative.
    #[serde(serialize_with = "as_shown")]
    pub file: PathBuf,
    /// From 1, or as `#line` says.
    pub line: u32,
    /// In bytes, from 1. A byte order mark does not count.
    pub column: u32,
    /// The columns to underline, which include `column`. Empty if they are not known.
    pub underline: Range<u32>,
    /// The text that was compiled; `None` if the line could not be read.
    pub excerpt: Option<Excerpt>,
    /// Where that text stands, if `#line` has given it another file or line.
    #[serde(skip)]
    pub physical: Option<Box<PhysicalLine>>,
}

fn as_shown<S: Serializer>(file: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&file.display())
}

impl Location {
    /// A file as a whole.
    pub fn file(file: impl Into<PathBuf>) -> Location {
        Span::unread(file.into(), 1, 1).into()
    }

    /// The same place, but where its text stands, whatever `#line` calls it. An editor marks that.
    pub fn into_physical(mut self) -> Location {
        if let Some(physical) = self.span.physical.take() {
            self.span.file = physical.file;
            self.span.line = physical.line;
        }
        self
    }
}

impl From<Span> for Location {
    fn from(span: Span) -> Location {
        Location { span, ir: None }
    }
}

impl Span {
    /// The file and the line in which its text stands, whatever `#line` calls them.
    pub(crate) fn physical_line(&self) -> (&Path, u32) {
        (self.physical_file(), self.physical.as_ref().map_or(self.line, |physical| physical.line))
    }

    pub(crate) fn physical_file(&self) -> &Path {
        self.physical.as_ref().map_or(&self.file, |physical| &physical.file)
    }

    pub(super) fn unread(file: PathBuf, line: u32, column: u32) -> Span {
        let column = column.max(1);
        let underline = column..column;
        Span { file, line: line.max(1), column, underline, excerpt: None, physical: None }
    }

    /// The token at `column` of `text` together with the columns of `extent`; or the whole line if
    /// `column` is 0.
    pub(super) fn at_column(
        file: PathBuf,
        line: u32,
        text: &[u8],
        column: u32,
        extent: Option<Range<u32>>,
    ) -> Span {
        // The file has changed since it was compiled.
        if column as usize > text.len() + 1 {
            return Span::unread(file, line, column);
        }
        let token = match (column as usize).checked_sub(1) {
            Some(start) => start..start + token_length(&text[start..]),
            None => text.len() - text.trim_ascii_start().len()..text.len(),
        };
        let mut underline = token.clone();
        if let Some(extent) = extent {
            let offset = |column: u32| (column.saturating_sub(1) as usize).min(text.len());
            underline = offset(extent.start).min(token.start)..offset(extent.end).max(token.end);
        }
        Span::at_offsets(file, line, text, token.start, underline)
    }

    /// `caret` and `underline` are offsets into `text`, which is the line.
    pub(super) fn at_offsets(
        file: PathBuf,
        line: u32,
        text: &[u8],
        caret: usize,
        underline: Range<usize>,
    ) -> Span {
        // clang counts a byte order mark, which nobody sees.
        let mark = if line == 1 { bom_length(text) } else { 0 };
        let column =
            |offset: usize| u32::try_from(offset.saturating_sub(mark) + 1).unwrap_or(u32::MAX);
        Span {
            file,
            line,
            column: column(caret),
            underline: column(underline.start)..column(underline.end),
            excerpt: Some(excerpt(text, underline)),
            physical: None,
        }
    }

    /// Gives it the name that clang has for its line.
    pub(super) fn presumed_as(mut self, file: PathBuf, line: u32) -> Span {
        if self.file != file || self.line != line {
            let file = std::mem::replace(&mut self.file, file);
            self.physical = Some(Box::new(PhysicalLine { file, line: self.line }));
            self.line = line.max(1);
        }
        self
    }
}

/// Of the word at the start of `text`, or else of one byte.
pub(super) fn token_length(text: &[u8]) -> usize {
    let (word, _) = split_word(text);
    word.len().max(1).min(text.len())
}
