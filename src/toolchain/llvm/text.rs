//! Which versions of LLVM can read a module's text.

use std::ops::RangeInclusive;

use super::tools::VERSIONS;

/// The versions that can keep typed pointers.
pub const TYPED: RangeInclusive<u32> = *VERSIONS.start()..=16;
/// LLVM 14's opaque pointers were unfinished.
const OPAQUE: RangeInclusive<u32> = 15..=*VERSIONS.end();

/// A module's text, and what decides which LLVM can read it.
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub typed_pointers: bool,
    /// The major version of the LLVM that it came from.
    pub version: Option<u32>,
    pub triple: Option<&'a str>,
}

impl Text<'_> {
    pub(super) fn versions(&self) -> RangeInclusive<u32> {
        if self.typed_pointers { TYPED } else { OPAQUE }
    }

    /// Those whose bitcode a program of that version reads.
    pub(super) fn versions_up_to(&self, reader: Option<u32>) -> RangeInclusive<u32> {
        let (oldest, newest) = self.versions().into_inner();
        oldest..=reader.unwrap_or(newest).clamp(oldest, newest)
    }

    /// Without a usable version, typed pointers are for old readers and opaque ones for new.
    pub(super) fn best(&self) -> u32 {
        let (oldest, newest) = self.versions().into_inner();
        match self.version {
            Some(version) if self.versions().contains(&version) => version,
            _ if self.typed_pointers => oldest,
            _ => newest,
        }
    }

    pub(super) fn pointers(&self) -> &'static str {
        if self.typed_pointers { "typed" } else { "opaque" }
    }
}
