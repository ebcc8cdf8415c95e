//! Interned names.

use std::fmt;
use std::sync::OnceLock;

use super::intern::Interner;

static SYMBOLS: Interner<Entry> = Interner::new();

struct Entry {
    text: Box<str>,
    /// See [`Symbol::meaning`].
    meaning: OnceLock<u32>,
}

/// The name of a global, an attribute or a metadata kind, without sigil or quotes.
///
/// Like all text in the IR it is printable ASCII: other bytes, `"` and `\` stand as `\XX`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

impl Symbol {
    #[inline]
    pub fn new(text: &str) -> Symbol {
        Symbol::from_ascii(text.as_bytes())
    }

    #[inline]
    pub(crate) fn from_ascii(text: &[u8]) -> Symbol {
        let create =
            || Entry { text: String::from_utf8_lossy(text).into(), meaning: OnceLock::new() };
        Symbol(SYMBOLS.intern(text, |known| known.text.as_bytes() == text, create))
    }

    #[inline]
    pub fn as_str(self) -> &'static str {
        &SYMBOLS.get(self.0).text
    }

    /// Whether it starts with `llvm.`, which LLVM keeps for its intrinsics and its own variables.
    #[inline]
    pub fn is_llvm_reserved(self) -> bool {
        self.as_str().starts_with("llvm.")
    }

    /// What the table of builtins makes of this name. Only the first call runs `look_up`.
    #[inline]
    pub(crate) fn meaning(self, look_up: fn(Symbol) -> u32) -> u32 {
        *SYMBOLS.get(self.0).meaning.get_or_init(|| look_up(self))
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Symbol) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Symbol) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

/// The name as its author wrote it, for messages.
impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.as_str().split(CONTENT_MARK).next().unwrap_or_default();
        f.write_str(&plain(name))
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "@{}", self.as_str())
    }
}

/// Separates a name from the suffix that identifies a global by content. No real name has it.
pub const CONTENT_MARK: &str = "\\#";

/// Spells arbitrary bytes as IR text.
pub fn escape(bytes: &[u8]) -> String {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        if (b' '..=b'~').contains(&byte) && byte != b'"' && byte != b'\\' {
            text.push(byte as char);
        } else {
            let digits = [b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]];
            text.extend(digits.map(char::from));
        }
    }
    text
}

/// The bytes that IR text stands for. A backslash that starts no escape stands for itself.
pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match *text {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

/// Whether a byte may stand in a name without quotes.
#[inline]
pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$' | b'.')
}

/// IR text without its escapes.
pub fn plain(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text.as_bytes())).into_owned()
}
