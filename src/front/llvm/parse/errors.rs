//! The parser's errors.

use std::ops::Range;

use super::Parser;
pub use crate::diagnostic::LIMIT;
use crate::diagnostic::{Diagnostic, Place};
use crate::front::llvm::lexer::Kind;
use crate::ir::escape;

pub const SYNTAX: &str = "syntax";
pub const UNDEFINED: &str = "undefined-name";
pub const REDEFINED: &str = "redefined-name";
pub const TYPE_MISMATCH: &str = "type-mismatch";

pub fn error_at(code: &'static str, span: Range<usize>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(code, Place::Text(span), message)
}

/// For the name at `span` of `text`.
#[cold]
pub(super) fn undefined(text: &[u8], span: Range<usize>) -> Diagnostic {
    let message = format!("`{}` is not defined", shown(&text[span.clone()]));
    error_at(UNDEFINED, span, message)
}

impl Parser<'_> {
    #[cold]
    pub(super) fn error(
        &self,
        code: &'static str,
        span: Range<usize>,
        message: impl Into<String>,
    ) -> Box<Diagnostic> {
        Box::new(error_at(code, span, message))
    }

    #[cold]
    pub(super) fn expected_text(&self, text: &[u8]) -> Box<Diagnostic> {
        self.expected(&format!("`{}`", String::from_utf8_lossy(text)))
    }

    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let found = match (self.token.kind, self.text()) {
            (Kind::End, _) => {
                let span = self.previous_end.saturating_sub(1)..self.previous_end;
                return self.error(SYNTAX, span, format!("expected {what} after this"));
            }
            (Kind::Invalid, [.., b'"', b':'] | [_, _, .., b'"']) => "a name with a NUL byte".into(),
            (Kind::Invalid, [.., b'"']) => "a string that never ends".into(),
            (Kind::Invalid, b"/*") => "a comment that never ends".into(),
            (Kind::Invalid, [0x80..=0xff]) => odd_character(&self.lexer.text[self.token.start..]),
            (_, text) => format!("`{}`", shown(text)),
        };
        self.error(SYNTAX, self.token.span(), format!("expected {what}, found {found}"))
    }
}

/// Names the character that `text` starts with, which is not ASCII and may be invisible.
fn odd_character(text: &[u8]) -> String {
    let first = text.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
    match (first, text[0]) {
        // Alone, that byte is Latin-1.
        (Some('\u{a0}'), _) | (None, 0xa0) => "a no-break space (U+00A0)".into(),
        (Some('\u{feff}'), _) => "a byte order mark (U+FEFF)".into(),
        (Some(odd), _) if odd.is_whitespace() => format!("a special space (U+{:04X})", odd as u32),
        (Some(odd), _) => format!("`{}` (U+{:04X})", odd.escape_debug(), odd as u32),
        (None, _) => format!("`{}`", shown(&text[..1])),
    }
}

/// A token for a message: short, and without control characters.
pub fn shown(text: &[u8]) -> String {
    let show = |&byte: &u8| match byte {
        b' '..=b'~' => char::from(byte).to_string(),
        _ => escape(&[byte]),
    };
    let dots = (text.len() > 80).then(|| "...".to_string());
    text.iter().take(80).map(show).chain(dots).collect()
}
