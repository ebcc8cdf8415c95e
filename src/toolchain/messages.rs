//! Reading what clang writes to standard error.

use std::ops::Range;
use std::path::PathBuf;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{CLANG_ARGUMENT, path_from_bytes};
use crate::diagnostic::{Message, Severity};

/// A message of clang's, or about it. It has no place if it concerns the input as a whole.
pub type ClangMessage = Message<Option<ClangPlace>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClangPlace {
    /// This and `line` are as `#line` has them.
    pub file: PathBuf,
    pub line: u32,
    /// In bytes, from 1.
    pub column: u32,
    /// What clang would underline.
    pub ranges: Vec<ClangRange>,
}

/// Its lines are those of the file itself, whatever `#line` says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClangRange {
    pub first_line: u32,
    pub last_line: u32,
    /// From one on the first line to one on the last.
    pub columns: Range<u32>,
}

impl ClangPlace {
    /// The columns that the ranges within one line cover.
    pub fn underline(&self, line: u32) -> Option<Range<u32>> {
        let within = self.ranges.iter().filter(|it| it.first_line == line && it.last_line == line);
        let columns = within.map(|range| range.columns.clone());
        columns.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }
}

/// The options under which clang writes what [`parse`] reads.
pub const FORMAT: &[&str] = &[
    "-fdiagnostics-format=clang",
    "-fdiagnostics-print-source-range-info",
    "-fno-caret-diagnostics",
    "-fno-color-diagnostics",
    "-fshow-source-location",
    "-fshow-column",
    "-fmessage-length=0",
];

/// `None` is a note on the message before.
const LEVELS: [(&str, Option<Severity>); 5] = [
    ("fatal error: ", Some(Severity::Error)),
    ("error: ", Some(Severity::Error)),
    ("warning: ", Some(Severity::Warning)),
    ("remark: ", Some(Severity::Note)),
    ("note: ", None),
];

pub fn parse(stderr: &[u8]) -> Vec<ClangMessage> {
    let mut messages: Vec<ClangMessage> = Vec::new();
    for line in stderr.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end) {
        if line.is_empty() || line.starts_with(b"In file included from ") {
            continue;
        }
        let (prefix, severity, text) = split(line).unwrap_or((b"", None, line));
        let place = place(prefix);
        let mut text = String::from_utf8_lossy(text).into_owned();
        // The driver signs its messages; the compiler proper quotes the option.
        let is_about_options = place.is_none() && (!prefix.is_empty() || text.contains(" '-"));
        let place = place.filter(|place| {
            let is_made_up = ["<built-in>", "<command line>", "<scratch space>"]
                .iter()
                .any(|name| place.file.as_os_str() == *name);
            if is_made_up {
                text = format!("{}: {text}", place.file.display());
            }
            !is_made_up
        });
        match (severity, messages.last_mut()) {
            (None, Some(last)) if place.is_none() || same_spot(&place, &last.place) => {
                last.notes.push(format!("note: {text}"));
            }
            (None, Some(last)) => last.related.push((place, text)),
            (severity, _) => {
                let severity = severity.unwrap_or(Severity::Note);
                let code = match severity {
                    Severity::Error if is_about_options => CLANG_ARGUMENT,
                    Severity::Error => "clang-error",
                    Severity::Warning => "clang-warning",
                    Severity::Note => "clang-note",
                };
                messages.push(Message { severity, ..Message::error(code, place, text) });
            }
        }
    }
    messages
}

fn same_spot(a: &Option<ClangPlace>, b: &Option<ClangPlace>) -> bool {
    matches!((a, b), (Some(a), Some(b)) if (&a.file, a.line, a.column) == (&b.file, b.line, b.column))
}

/// Splits `PREFIX: LEVEL: TEXT`. Paths and texts may both contain what looks like a level, so the
/// first one that follows a place wins.
fn split(line: &[u8]) -> Option<(&[u8], Option<Severity>, &[u8])> {
    let at = |prefix_end: usize, level_start: usize| {
        LEVELS.iter().find_map(|(name, severity)| {
            let text = line[level_start..].strip_prefix(name.as_bytes())?;
            Some((&line[..prefix_end], *severity, text))
        })
    };
    let splits = || memmem::find_iter(line, ": ").filter_map(|colon| at(colon, colon + 2));
    splits().find(|(prefix, ..)| place(prefix).is_some()).or(at(0, 0)).or_else(|| splits().next())
}

/// Reads `FILE:LINE:COLUMN`, which may go on with `:{LINE:COLUMN-LINE:COLUMN}{...}`.
fn place(mut prefix: &[u8]) -> Option<ClangPlace> {
    let number = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u32>().ok();
    let mut ranges = Vec::new();
    while let Some(rest) = prefix.strip_suffix(b"}") {
        let open = memchr::memrchr(b'{', rest)?;
        let numbers = rest[open + 1..].split(|byte| b":-".contains(byte)).map(number);
        let [first_line, start, last_line, end] = numbers.collect::<Option<Vec<_>>>()?[..] else {
            return None;
        };
        ranges.push(ClangRange { first_line, last_line, columns: start..end });
        prefix = rest[..open].strip_suffix(b":").unwrap_or(&rest[..open]);
    }
    let mut parts = prefix.rsplitn(3, |&byte| byte == b':');
    let (column, line) = (number(parts.next()?)?, number(parts.next()?)?);
    Some(ClangPlace { file: path_from_bytes(parts.next()?), line, column, ranges })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_texts_may_look_like_levels() {
        let messages =
            parse(b"a: note: b:1/k.cl:5:23:{5:19-5:22}{5:25-5:26}: error: x:1:2: note: y\n");
        let file = "a: note: b:1/k.cl".into();
        let range = |columns| ClangRange { first_line: 5, last_line: 5, columns };
        let ranges = vec![range(25..26), range(19..22)];
        let place = ClangPlace { file, line: 5, column: 23, ranges };
        assert_eq!([place.underline(5), place.underline(6)], [Some(19..26), None]);
        assert_eq!(messages, [Message::error("clang-error", Some(place), "x:1:2: note: y")]);
    }

    #[test]
    fn notes_join_the_message_before() {
        let messages = parse(
            b"In file included from k.cl:1:\nk.cl:4:1: warning: w [-Wx]\r\n\
              h.h:1:2: note: from here\nk.cl:4:1:{4:3-4:5}: note: same spot\nnote: nowhere\n",
        );
        let [message] = &messages[..] else { panic!("{messages:?}") };
        assert_eq!((message.code, &*message.message), ("clang-warning", "w [-Wx]"));
        assert_eq!(message.related[0].1, "from here");
        assert_eq!(message.notes, ["note: same spot", "note: nowhere"]);
    }

    #[test]
    fn rejected_options_have_their_own_code() {
        let messages = parse(
            b"clang-22: error: unknown argument: '-x'\nerror: invalid value 'a' in '-cl-std=a'\n\
              <built-in>:1:10: fatal error: 'x.h' file not found\n",
        );
        let codes: Vec<_> = messages.iter().map(|message| message.code).collect();
        assert_eq!(codes, [CLANG_ARGUMENT, CLANG_ARGUMENT, "clang-error"]);
        assert!(messages.iter().all(|message| message.place.is_none()));
    }
}
