//! Which LLVM's language the output is in.

use super::versions::opaque;
use crate::ir::{Dialect, Symbol, Target};

/// The last LLVM that can keep typed pointers. It and all before it get them, as a program that
/// works with opaque pointers still reads typed ones, and not the other way round.
const LAST_WITH_TYPED_POINTERS: u32 = 16;

/// Whether the text of a module has typed pointers, if it is written for that version of LLVM.
pub fn has_typed_pointers(version: Option<u32>, input_has_them: bool) -> bool {
    version.map_or(input_has_them, |version| version <= LAST_WITH_TYPED_POINTERS)
}

#[derive(Clone, Copy)]
pub struct Syntax {
    pub dialect: Dialect,
    /// Without one, all is written as it was read.
    pub version: Option<u32>,
    pub pointers: Pointers,
}

/// The output's kind of pointers, and whether that is the input's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointers {
    Typed,
    Opaque,
    MadeTyped,
    MadeOpaque,
}

impl Syntax {
    /// `dialect` is the input's.
    pub fn new(target: &Target, dialect: Dialect, version: Option<u32>) -> Syntax {
        let pointers =
            match (target.typed_pointers, has_typed_pointers(version, target.typed_pointers)) {
                (true, true) => Pointers::Typed,
                (false, false) => Pointers::Opaque,
                (false, true) => Pointers::MadeTyped,
                (true, false) => Pointers::MadeOpaque,
            };
        let dialect = match version {
            Some(version) => {
                Dialect { debug_records: version >= 19, splats: version >= 20, ..dialect }
            }
            None => dialect,
        };
        Syntax { dialect, version, pointers }
    }

    /// Whether a version was asked for that lacks what came with `first`.
    #[inline]
    pub fn is_before(self, first: u32) -> bool {
        self.version.is_some_and(|version| version < first)
    }

    /// Whether a version was asked for that has what came with `first`.
    #[inline]
    pub fn is_at_least(self, first: u32) -> bool {
        self.version.is_some_and(|version| version >= first)
    }

    #[inline]
    pub fn has_typed_pointers(self) -> bool {
        matches!(self.pointers, Pointers::Typed | Pointers::MadeTyped)
    }

    /// What the output calls a global.
    #[inline]
    pub fn spelled_name(self, name: Symbol) -> Symbol {
        if self.pointers == Pointers::MadeOpaque { opaque::intrinsic_name(name) } else { name }
    }

    /// The version that `word` needs, if the one that was asked for is older.
    pub fn lacks(self, word: &str, additions: &Additions) -> Option<u32> {
        let later = additions.iter().filter(|&&(first, _)| self.is_before(first));
        let mut listing = later.filter(|(_, words)| words.split(' ').any(|added| added == word));
        listing.next().map(|&(first, _)| first)
    }
}

/// Words that LLVM 14 lacks: each version, and those that came with it, with spaces between them.
pub type Additions = [(u32, &'static str)];
