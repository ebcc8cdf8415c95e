//! The intrinsics that LLVM 14 to 22 know, with the types of those that belong to no target, and
//! of those that give a GPU thread its place. This tells the reader and the verifier what is valid
//! LLVM. What an intrinsic means is in the table of builtins.
//!
//! Each entry of `intrinsics.txt` has the types that those versions read, today's first, and then
//! the names that share them.
//!
//! | In a type | Means |
//! |--|--|
//! | `I J`, `F G` | Integers and floats, or vectors of them. A letter is one type throughout |
//! | `V W X`, `P`, `T` | Vectors, a pointer, and anything |
//! | `V.lane`, `V.mask`, `V.ptrs` | One lane of `V`; an `i1` or a pointer for each of its lanes |
//! | `iN`, `ptr`, `any` | Any integer, any pointer, and anything |
//! | `#i32` | The argument is a constant |
//! | `?` | The name starts those of a target, whose types are not listed |

use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Symbol;

/// One of LLVM's own functions, or all those of one target.
#[derive(Clone, Copy)]
pub struct KnownIntrinsic {
    /// Without `llvm.`, and without the types that follow, which LLVM corrects when it reads them.
    pub name: &'static str,
    types: &'static str,
}

static BY_NAME: LazyLock<FxHashMap<&str, KnownIntrinsic>> = LazyLock::new(|| {
    const TEXT: &str = include_str!("intrinsics.txt");
    let mut by_name = FxHashMap::with_capacity_and_hasher(TEXT.len() / 16, FxBuildHasher);
    let mut types = "";
    for line in TEXT.lines() {
        // A line without types continues the entry before it.
        let names;
        (types, names) = line.split_once(':').unwrap_or((types, line));
        for name in names.split_ascii_whitespace() {
            by_name.insert(name, KnownIntrinsic { name, types });
        }
    }
    by_name
});

impl KnownIntrinsic {
    /// The one with the longest name that starts `symbol`.
    #[inline]
    pub fn find(symbol: Symbol) -> Option<KnownIntrinsic> {
        let mut name = symbol.as_str().strip_prefix("llvm.")?;
        if let Some(&exact) = BY_NAME.get(name) {
            return Some(exact);
        }
        loop {
            (name, _) = name.rsplit_once('.')?;
            if let Some(&found) = BY_NAME.get(name).filter(|it| it.is_overloaded()) {
                return Some(found);
            }
        }
    }

    /// The types that it may have, in the table's notation. Most of a target's have none.
    pub fn types(self) -> impl Iterator<Item = &'static str> {
        self.types.split(" | ").filter(|&ty| ty != "?")
    }

    /// Whether types may follow its name.
    fn is_overloaded(self) -> bool {
        self.types.contains(|letter: char| letter.is_ascii_uppercase() || letter == '?')
            || self.types.contains("ptr")
    }
}
