//! The interned text of tokens.

use std::borrow::Cow;
use std::fmt;

use super::Keyword;
use crate::ir::intern::Interner;

/// A large kernel has thousands of names in use at once.
static NAMES: Interner<Entry, { 1 << 14 }> = Interner::new();

struct Entry {
    bytes: Box<[u8]>,
    keyword: Keyword,
}

/// The spelling of a token, without line splices. It need not be UTF-8, as a string may not be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u32);

impl Name {
    /// Stands where a token's kind tells its text. It has none itself.
    pub const NONE: Name = Name(u32::MAX);

    #[inline]
    pub fn new(text: impl AsRef<[u8]>) -> Name {
        let bytes = text.as_ref();
        let create = || Entry { bytes: bytes.into(), keyword: Keyword::of(bytes) };
        Name(NAMES.intern(bytes, |known| *known.bytes == *bytes, create))
    }

    #[inline]
    pub fn bytes(self) -> &'static [u8] {
        if self == Name::NONE { b"" } else { &NAMES.get(self.0).bytes }
    }

    pub fn text(self) -> Cow<'static, str> {
        String::from_utf8_lossy(self.bytes())
    }

    #[inline]
    pub fn keyword(self) -> Keyword {
        NAMES.get(self.0).keyword
    }

    /// Small, and different for each name, but not the same in each run.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl PartialEq<&str> for Name {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        self.bytes() == text.as_bytes()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
