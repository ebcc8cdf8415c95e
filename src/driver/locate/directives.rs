//! What `#line` directives and line markers make of a source's lines.
//!
//! After `#line 40 "kernel.in"`, or the marker `# 40 "kernel.in"`, clang calls the next line
//! `kernel.in:40`, in its messages and in debug info. In its terms that is the *presumed* location,
//! and where the text really stands is the *physical* one.
//!
//! This is no preprocessor. It cannot tell whether a directive in an `#if` counts, nor what a
//! macro in one stands for, so it lists all that a presumed line may mean.

use std::ops::Range;
use std::sync::Arc;

use super::lines::Lines;
use crate::front::bom_length;

/// A source, as far as it helps to find a presumed line.
pub struct LineMap {
    /// The text with spaces in place of its comments.
    pub code: Lines,
    pub regions: Vec<Region>,
    /// The outermost pairs of braces, in order.
    bodies: Vec<Body>,
}

/// Lines that are numbered on from one directive, or from the top of the file.
pub struct Region {
    /// Physical lines. They reach past later directives that are in an `#if`.
    pub lines: Range<u32>,
    /// The line of the next directive, up to which it holds whatever the conditions are.
    pub certain_end: u32,
    /// The presumed number of its first line; `None` if a macro gives that.
    first_number: Option<u32>,
    pub name: PresumedName,
}

#[derive(Clone)]
pub enum PresumedName {
    /// That of the file itself.
    Own,
    Given(String),
    /// A macro gives it.
    Unknown,
}

struct Body {
    /// The bytes from the end of the declaration before it to its opening brace.
    head: Range<usize>,
    end: usize,
}

/// Whether a text may have such a directive. Few have, and this is much quicker than a [`LineMap`].
pub fn may_have_directives(text: &[u8]) -> bool {
    memchr::memchr_iter(b'#', text).any(|at| line_arguments(&text[at + 1..]).is_some())
}

impl LineMap {
    pub fn new(text: &[u8]) -> LineMap {
        let mut code = without_comments(text);
        code[..bom_length(text)].fill(b' ');
        let code = Lines::new(Arc::new(code));
        LineMap { regions: regions(&code), bodies: bodies(&code), code }
    }

    /// What stands before the body that a line is part of. Of a function, that has its name.
    pub fn head_around(&self, line: u32, column: u32) -> Option<&[u8]> {
        let offset = self.code.start(line as usize)? + (column as usize).saturating_sub(1);
        let body = self.bodies.get(self.bodies.partition_point(|body| body.end <= offset))?;
        Some(&self.code.text[body.head.clone()])
    }
}

impl Region {
    /// Its physical lines that may have this presumed number.
    pub fn lines_numbered(&self, number: u32) -> Range<u32> {
        let Some(first_number) = self.first_number else { return self.lines.clone() };
        let line = number.checked_sub(first_number).and_then(|n| self.lines.start.checked_add(n));
        match line {
            Some(line) if self.lines.contains(&line) => line..line + 1,
            _ => 0..0,
        }
    }

    /// The region that starts after a directive on its line `line`.
    fn next(&self, line: u32, arguments: &[u8], end: u32) -> Region {
        let (number, rest) = split_word(arguments);
        let first_number = match number {
            b"__LINE__" => self.first_number.and_then(|it| it.checked_add(line - self.lines.start)),
            digits => str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok()),
        };
        let name = match rest.trim_ascii() {
            b"" | b"__FILE__" => self.name.clone(),
            [b'"', quoted @ ..] => PresumedName::Given(unquoted(quoted)),
            _ => PresumedName::Unknown,
        };
        Region { lines: line + 1..end, certain_end: end, first_number, name }
    }
}

fn regions(code: &Lines) -> Vec<Region> {
    let end = code.number(code.text.len()) as u32 + 1;
    let top =
        Region { lines: 1..end, certain_end: end, first_number: Some(1), name: PresumedName::Own };
    let mut regions = vec![top];
    // Those from this one on may still hold.
    let mut first_open = 0;
    let mut open_conditionals = 0usize;
    for (line, (_, text)) in (1..).zip(code.iter()) {
        let Some(directive) = text.trim_ascii_start().strip_prefix(b"#") else { continue };
        match split_word(directive.trim_ascii_start()) {
            (b"if" | b"ifdef" | b"ifndef", _) => open_conditionals += 1,
            (b"endif", _) => open_conditionals = open_conditionals.saturating_sub(1),
            _ => {}
        }
        let Some(arguments) = line_arguments(directive) else { continue };
        let previous = regions.last_mut().expect("there is one for the top");
        // A message can be about the directive itself.
        previous.certain_end = line + 1;
        let region = previous.next(line, arguments, end);
        if open_conditionals == 0 {
            for ended in &mut regions[first_open..] {
                ended.lines.end = line + 1;
            }
            first_open = regions.len();
        }
        regions.push(region);
    }
    regions
}

/// What follows `line` in a directive, or all of a line marker. `directive` starts after the `#`.
fn line_arguments(directive: &[u8]) -> Option<&[u8]> {
    let directive = directive.trim_ascii_start();
    match split_word(directive) {
        (b"line", arguments) => Some(arguments.trim_ascii_start()),
        ([b'0'..=b'9', ..], _) => Some(directive),
        _ => None,
    }
}

fn bodies(code: &Lines) -> Vec<Body> {
    let mut bodies = Vec::new();
    let mut depth = 0usize;
    let mut head = 0..0;
    for (start, text) in code.iter().filter(|(_, text)| !is_directive(text)) {
        for (offset, &byte) in (start..).zip(text) {
            match (byte, depth) {
                (b';', 0) => head.start = offset + 1,
                (b'{', 0) => head.end = offset,
                (b'}', 1) => {
                    bodies.push(Body { head: head.clone(), end: offset + 1 });
                    head.start = offset + 1;
                }
                _ => {}
            }
            match byte {
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
    bodies
}

pub fn is_directive(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"#")
}

pub fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The identifier or number at the start, which may be empty, and the rest.
pub fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| is_in_word(byte)).count())
}

/// The value of a string literal, which is given from after its opening quote.
fn unquoted(mut literal: &[u8]) -> String {
    let mut value = Vec::new();
    loop {
        let (byte, rest) = match literal {
            [] | [b'"', ..] => return String::from_utf8_lossy(&value).into_owned(),
            // A preprocessor writes the bytes outside ASCII so.
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), rest)
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        value.push(byte);
        literal = rest;
    }
}

/// Every byte keeps its line and its column.
fn without_comments(text: &[u8]) -> Vec<u8> {
    let is_line_end = |byte: u8| byte == b'\n' || byte == b'\r';
    let mut code = text.to_vec();
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let comment_length = match rest {
            [b'/', b'/', ..] => rest.iter().take_while(|&&byte| !is_line_end(byte)).count(),
            [b'/', b'*', inside @ ..] => {
                memchr::memmem::find(inside, b"*/").map_or(rest.len(), |length| length + 4)
            }
            [b'"' | b'\'', ..] => {
                at += literal_length(rest);
                continue;
            }
            _ => 0,
        };
        for byte in &mut code[at..at + comment_length] {
            if !is_line_end(*byte) {
                *byte = b' ';
            }
        }
        at += comment_length.max(1);
    }
    code
}

/// Of a string or a character. One that is not closed ends with its line.
fn literal_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length) {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] || byte == b'\n' {
            break;
        }
    }
    length
}
