//! A document's text, and the protocol's positions in it.

use std::ops::Range;
use std::sync::Arc;

use gen_lsp_types as lsp;

use crate::front::bom_length;

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Encoding> {
        [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32].into_iter().find(|e| e.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Encoding::Utf8 => "utf-8",
            Encoding::Utf16 => "utf-16",
            Encoding::Utf32 => "utf-32",
        }
    }

    /// A byte's share of the units. Only the first byte of a character has any but in UTF-8.
    fn units(self, byte: u8) -> usize {
        match (self, byte) {
            (Encoding::Utf8, _) => 1,
            (_, 0x80..0xc0) => 0,
            (Encoding::Utf16, 0xf0..) => 2,
            _ => 1,
        }
    }
}

pub struct Text {
    bytes: Arc<Vec<u8>>,
    line_starts: Vec<usize>,
    encoding: Encoding,
    spare: Option<Spare>,
}

/// An older version. The compiler holds on to the text that it last read, so an edit needs another
/// buffer, and patching this one is much quicker than copying a large text.
struct Spare {
    bytes: Arc<Vec<u8>>,
    /// How many bytes at either end are those of the current text.
    prefix: usize,
    suffix: usize,
}

impl Text {
    pub fn new(bytes: Vec<u8>, encoding: Encoding) -> Text {
        let line_starts = [0].into_iter().chain(line_starts(&bytes, 0..bytes.len())).collect();
        Text { bytes: Arc::new(bytes), line_starts, encoding, spare: None }
    }

    pub fn bytes(&self) -> &Arc<Vec<u8>> {
        &self.bytes
    }

    pub fn string(&self, span: Range<usize>) -> String {
        String::from_utf8_lossy(&self.bytes[span]).into_owned()
    }

    pub fn replace(&mut self, range: lsp::Range, new: &[u8]) {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        let (start, end) = (start.min(end), start.max(end));
        self.unshare();
        if let Some(spare) = &mut self.spare {
            spare.prefix = spare.prefix.min(start);
            spare.suffix = spare.suffix.min(self.bytes.len() - end);
        }
        Arc::make_mut(&mut self.bytes).splice(start..end, new.iter().copied());

        // From the byte before, as the edit may join or part a `\r` and a `\n`.
        let from = start.saturating_sub(1);
        let after = |offset| self.line_starts.partition_point(|&line| line <= offset);
        let (first, last) = (after(from), after(end));
        for line in &mut self.line_starts[last..] {
            *line = *line - end + start + new.len();
        }
        let starts: Vec<_> = line_starts(&self.bytes, from..start + new.len()).collect();
        self.line_starts.splice(first..last, starts);
    }

    fn unshare(&mut self) {
        if Arc::get_mut(&mut self.bytes).is_some() {
            return;
        }
        let current = &self.bytes;
        let patched = self.spare.take().and_then(|Spare { bytes, prefix, suffix }| {
            let mut bytes = Arc::into_inner(bytes)?;
            let middle = &current[prefix..current.len() - suffix];
            bytes.splice(prefix..bytes.len() - suffix, middle.iter().copied());
            Some(bytes)
        });
        let bytes = patched.unwrap_or_else(|| {
            let mut copy = Vec::with_capacity(current.len() + current.len() / 16);
            copy.extend_from_slice(current);
            copy
        });
        let bytes = std::mem::replace(&mut self.bytes, Arc::new(bytes));
        self.spare = Some(Spare { bytes, prefix: usize::MAX, suffix: usize::MAX });
    }

    /// The bytes of a line, without its ending. A line past the last is the end of the text.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start_of = |line| self.line_starts.get(line).copied().unwrap_or(self.bytes.len());
        let (start, end) = (start_of(line), start_of(line.saturating_add(1)));
        let ending = self.bytes[start..end].iter().rev().take_while(|b| b"\r\n".contains(b));
        start..end - ending.count()
    }

    /// Past the end of its line a position is that end, and inside a character its start.
    pub fn offset(&self, position: lsp::Position) -> usize {
        let line = self.line(position.line as usize);
        let is_start = |&at: &usize| !(0x80..0xc0).contains(&self.bytes[at]);
        let mut units = 0;
        for at in line.clone() {
            units += self.encoding.units(self.bytes[at]);
            if units > position.character as usize {
                return (0..=at).rfind(is_start).unwrap_or(0);
            }
        }
        line.end
    }

    pub fn position(&self, offset: usize) -> lsp::Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let bytes = self.line(line);
        let before = &self.bytes[bytes.start..offset.min(bytes.end)];
        let character: usize = before.iter().map(|&byte| self.encoding.units(byte)).sum();
        lsp::Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: Range<usize>) -> lsp::Range {
        lsp::Range { start: self.position(span.start), end: self.position(span.end) }
    }

    /// The range of some columns of a line, as the compiler counts: in bytes, both from 1, and
    /// after any byte order mark.
    pub fn columns(&self, line: u32, columns: Range<u32>) -> lsp::Range {
        let mut line = self.line(line.saturating_sub(1) as usize);
        line.start = line.start.max(bom_length(&self.bytes));
        let offset = |column: u32| (line.start + column.saturating_sub(1) as usize).min(line.end);
        self.range(offset(columns.start)..offset(columns.end))
    }

    /// The same for a file on disk. Editors drop its byte order mark.
    pub fn columns_once_opened(&self, line: u32, columns: Range<u32>) -> lsp::Range {
        let mut range = self.columns(line, columns);
        let skipped = self.position(bom_length(&self.bytes)).character;
        for end in [&mut range.start, &mut range.end].into_iter().filter(|end| end.line == 0) {
            end.character = end.character.saturating_sub(skipped);
        }
        range
    }
}

/// The starts of the lines whose endings end in `span`.
fn line_starts(bytes: &[u8], span: Range<usize>) -> impl Iterator<Item = usize> {
    let start = span.start;
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[span]).map(move |at| start + at);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_in_the_agreed_units() {
        for (encoding, after) in [(Encoding::Utf8, 7), (Encoding::Utf16, 4), (Encoding::Utf32, 3)] {
            let text = Text::new("x\r\naé😀b\rz".into(), encoding);
            let at = |line, character| text.offset(lsp::Position { line, character });
            assert_eq!(text.position(10), lsp::Position { line: 1, character: after });
            assert_eq!([at(1, after), at(1, after - 1), at(1, 99)], [10, 6, 11]);
            assert_eq!([at(0, 2), at(2, 0), at(3, 0), at(u32::MAX, u32::MAX)], [1, 12, 13, 13]);
        }
    }

    #[test]
    fn the_byte_order_mark_of_a_closed_file_takes_no_column() {
        for encoding in [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32] {
            let text = Text::new("\u{feff}int a;\nint b;".into(), encoding);
            let found = [(1, 5..6), (1, 1..1), (2, 5..6)].map(|(line, columns)| {
                let range = text.columns_once_opened(line, columns);
                range.start.character..range.end.character
            });
            assert_eq!(found, [4..5, 0..0, 4..5]);
        }
    }

    #[test]
    fn edits_keep_the_lines_right_and_leave_shared_versions_alone() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = Text::new(Vec::new(), Encoding::Utf16);
        let mut held = std::collections::VecDeque::new();
        for _ in 0..5000 {
            let mut position = || lsp::Position { line: rng.u32(..6), character: rng.u32(..5) };
            let (start, end) = (position(), position());
            let pieces = ["\r", "\n", "a", "é", "😀"];
            let new: String = (0..rng.usize(..8)).map(|_| pieces[rng.usize(..5)]).collect();
            let mut expected = text.bytes.to_vec();
            let (from, to) = (text.offset(start), text.offset(end));
            expected.splice(from.min(to)..from.max(to), new.bytes());
            text.replace(lsp::Range { start, end }, new.as_bytes());
            assert_eq!(*text.bytes, expected);
            assert_eq!(text.line_starts, Text::new(expected.clone(), text.encoding).line_starts);
            if rng.bool() {
                held.push_front((text.bytes.clone(), expected));
                held.truncate(rng.usize(1..3));
            }
            assert!(held.iter().all(|(shared, copy)| **shared == *copy));
        }
    }
}
