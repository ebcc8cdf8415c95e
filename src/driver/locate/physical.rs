//! Finding where a presumed line really stands. [`directives`](super::directives) has the terms.
//!
//! Several lines may have one presumed number: `#line 1` after a preamble is enough for that. The
//! one that fits the rest of the diagnostic best is taken.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::directives::{LineMap, PresumedName, is_directive, is_in_word, split_word};

/// A macro in a directive makes a candidate of every line after it.
const MOST_CANDIDATES: usize = 20_000;

/// Where a line stands, whatever `#line` calls it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PhysicalLine {
    /// A file that was compiled.
    pub file: PathBuf,
    /// From 1.
    pub line: u32,
}

/// What else is known of a place.
#[derive(Default)]
pub struct Clues<'a> {
    /// A physical line of the same statement.
    pub nearby_line: Option<u32>,
    /// What the source calls the function that it is in.
    pub function: Option<String>,
    /// What is said of it, which may quote the word that is there.
    pub message: &'a str,
}

/// How well a line suits a place. An earlier field outweighs all later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    distance_to_nearby_line: Reverse<u32>,
    is_in_function: bool,
    is_quoted: bool,
    starts_token: bool,
    is_code: bool,
    /// No directive in an `#if` may have renumbered it.
    is_certain: bool,
}

/// The best of the lines that were offered so far.
pub struct Search<'a> {
    line: u32,
    column: u32,
    clues: Clues<'a>,
    candidates: usize,
    best: Option<Match>,
}

pub struct Match {
    pub place: PhysicalLine,
    /// Another line, with another text, fits just as well.
    pub is_ambiguous: bool,
    fit: Fit,
    text: Vec<u8>,
}

impl<'a> Search<'a> {
    /// For a presumed line and a column, which is 0 if it is not known.
    pub fn new(line: u32, column: u32, clues: Clues<'a>) -> Search<'a> {
        Search { line, column, clues, candidates: 0, best: None }
    }

    /// Offers the lines of `file`, from the regions for which `has_name` holds.
    pub fn offer(&mut self, file: &Path, map: &LineMap, has_name: impl Fn(&PresumedName) -> bool) {
        for region in &map.regions {
            let lines = region.lines_numbered(self.line);
            if lines.is_empty() || !has_name(&region.name) {
                continue;
            }
            for line in lines.take(MOST_CANDIDATES - self.candidates) {
                self.candidates += 1;
                self.consider(file, map, line, line < region.certain_end);
            }
        }
    }

    pub fn finish(self) -> Option<Match> {
        self.best
    }

    fn consider(&mut self, file: &Path, map: &LineMap, line: u32, is_certain: bool) {
        let Some(text) = map.code.get(line as usize) else { return };
        let Some(from_column) = text.get((self.column as usize).saturating_sub(1)..) else {
            return;
        };
        let Clues { nearby_line, function, message } = &self.clues;
        let head = function.as_ref().zip(map.head_around(line, self.column));
        let (word, _) = split_word(from_column);
        let fit = Fit {
            distance_to_nearby_line: Reverse(nearby_line.map_or(0, |near| near.abs_diff(line))),
            is_in_function: head.is_some_and(|(function, head)| declares(head, function)),
            is_quoted: !word.is_empty()
                && message.contains(&format!("'{}'", String::from_utf8_lossy(word))),
            starts_token: starts_token(text, self.column),
            is_code: !is_directive(text),
            is_certain,
        };
        match &mut self.best {
            Some(best) if best.fit > fit => {}
            Some(best) if best.fit == fit => best.is_ambiguous |= best.text != text,
            _ => {
                let place = PhysicalLine { file: file.to_owned(), line };
                self.best = Some(Match { place, is_ambiguous: false, fit, text: text.to_vec() });
            }
        }
    }
}

/// Whether a message could point at that column. A missing `;` is reported after the last token.
pub fn starts_token(line: &[u8], column: u32) -> bool {
    let Some(offset) = (column as usize).checked_sub(1) else {
        return !line.trim_ascii().is_empty();
    };
    let Some((before, after)) = line.split_at_checked(offset) else { return false };
    match (before.last(), after.first()) {
        (Some(last), _) if after.trim_ascii().is_empty() => !last.is_ascii_whitespace(),
        (Some(&last), Some(&first)) if is_in_word(last) && is_in_word(first) => false,
        (_, first) => first.is_some_and(|first| !first.is_ascii_whitespace()),
    }
}

/// Whether `function` is the word before one of the `(` in `head`.
fn declares(head: &[u8], function: &str) -> bool {
    memchr::memchr_iter(b'(', head).any(|parenthesis| {
        let mut words = head[..parenthesis].trim_ascii_end().rsplit(|&byte| !is_in_word(byte));
        words.next() == Some(function.as_bytes())
    })
}
