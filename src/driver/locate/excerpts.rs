//! Quoting lines in messages.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A line made fit for a terminal: of bounded length, valid UTF-8 and without control characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// `...` stands for what was cut from either end.
    pub text: String,
    /// Bytes of `text`.
    pub underline: Range<usize>,
}

pub fn excerpt(line: &[u8], underline: Range<usize>) -> Excerpt {
    const LONGEST_LINE: usize = 320;
    const CONTEXT: usize = 60;
    let shown = if line.len() <= LONGEST_LINE {
        0..line.len()
    } else {
        let end = underline.end.min(underline.start + 2 * CONTEXT) + CONTEXT;
        underline.start.saturating_sub(CONTEXT)..end.min(line.len())
    };
    let mut text = String::from(if shown.start > 0 { "..." } else { "" });
    let mut append = |range: Range<usize>| {
        let piece = String::from_utf8_lossy(&line[range]);
        let visible = |c: char| if c.is_control() && c != '\t' { '\u{fffd}' } else { c };
        text.extend(piece.chars().filter(|&c| c != '\u{feff}').map(visible));
        text.len()
    };
    let underline_end = underline.end.min(shown.end);
    let marked = append(shown.start..underline.start)..append(underline.start..underline_end);
    append(underline_end..shown.end);
    text.push_str(if shown.end < line.len() { "..." } else { "" });
    Excerpt { text, underline: marked }
}

/// The line of `llvm-dis`'s output that holds the byte `at`, with its number and its function.
pub fn quote(ir: &[u8], at: usize) -> String {
    let (before, line) = (&ir[..at.min(ir.len())], line_at(ir, at));
    let number = memchr::memchr_iter(b'\n', before).count() + 1;
    let header = memchr::memmem::rfind(before, b"\ndefine ").filter(|_| line.starts_with(' '));
    let name = header.and_then(|header| {
        let name = &before[header + memchr::memchr(b'@', &before[header..])?..];
        Some(excerpt(&name[..memchr::memchr(b'(', name)?], 0..0).text)
    });
    let function = name.map(|name| format!(", in {name}")).unwrap_or_default();
    format!("line {number} of the disassembly{function}: {}", line.trim_start())
}

/// An excerpt of the line of generated IR that holds the byte `at`.
pub fn line_at(ir: &[u8], at: usize) -> String {
    let (before, after) = ir.split_at(at.min(ir.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let end = before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len());
    let column = before.len() - start;
    excerpt(&ir[start..end], column..column).text
}
