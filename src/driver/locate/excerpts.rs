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
    // Returns where the piece ends in `text`.
    let mut append = |range: Range<usize>| {
        let piece = String::from_utf8_lossy(&line[range]);
        let visible = |c: char| if c.is_control() && c != '\t' { '\u{fffd}' } else { c };
        text.extend(piece.chars().filter(|&c| c != '\u{feff}').map(visible));
        text.len()
    };
    let underline_end = underline.end.min(shown.end);
    let marked_start = append(shown.start..underline.start);
    let marked_end = append(underline.start..underline_end);
    append(underline_end..shown.end);
    text.push_str(if shown.end < line.len() { "..." } else { "" });
    Excerpt { text, underline: marked_start..marked_end }
}

/// The line of `llvm-dis`'s output that holds the byte `at`, with its number and its function.
pub fn quote(ir: &[u8], at: usize) -> String {
    let number = memchr::memchr_iter(b'\n', &ir[..at.min(ir.len())]).count() + 1;
    let line = line_at(ir, at);
    // A function's header names it anyway.
    let function = match function_at(ir, at) {
        Some(name) if line.starts_with(' ') => format!(", in @{}", excerpt(name, 0..0).text),
        _ => String::new(),
    };
    format!("line {number} of the disassembly{function}: {}", line.trim_start())
}

/// An excerpt of the line of generated IR that holds the byte `at`.
pub fn line_at(ir: &[u8], at: usize) -> String {
    let line = line_around(ir, at);
    let column = at.min(ir.len()) - line.start;
    excerpt(&ir[line], column..column).text
}

/// The name of the function that holds the byte `at` of IR as LLVM prints it.
pub fn function_at(ir: &[u8], at: usize) -> Option<&[u8]> {
    let line = line_around(ir, at);
    let header_start = match ir[line.clone()] {
        [b' ', ..] => memchr::memmem::rfind(&ir[..line.start], b"\ndefine ")? + 1,
        ref text if text.starts_with(b"define ") => line.start,
        _ => return None,
    };
    let header = &ir[line_around(ir, header_start)];
    let name = &header[memchr::memchr(b'@', header)? + 1..];
    Some(&name[..memchr::memchr(b'(', name)?])
}

fn line_around(ir: &[u8], at: usize) -> Range<usize> {
    let (before, after) = ir.split_at(at.min(ir.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    start..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
}
