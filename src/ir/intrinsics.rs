//! The intrinsics that LLVM 14 to 22 know, with the types of those that belong to no target, and
//! of those that give a GPU thread its place.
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

/// Starts the names of those that give convergence tokens.
pub const CONVERGENCE: &str = "llvm.experimental.convergence.";

/// One of LLVM's own functions, or all those of one target.
#[derive(Clone, Copy)]
pub struct Intrinsic {
    /// Without `llvm.`, and without the types that follow, which LLVM corrects when it reads them.
    pub name: &'static str,
    types: &'static str,
}

static TABLE: LazyLock<FxHashMap<&str, Intrinsic>> = LazyLock::new(|| {
    const TEXT: &str = include_str!("intrinsics.txt");
    let mut table = FxHashMap::with_capacity_and_hasher(TEXT.len() / 16, FxBuildHasher);
    let mut types = "";
    for line in TEXT.lines() {
        let names;
        (types, names) = line.split_once(':').unwrap_or((types, line));
        table.extend(names.split_ascii_whitespace().map(|name| (name, Intrinsic { name, types })));
    }
    table
});

impl Intrinsic {
    /// The one with the longest name that starts `symbol`.
    #[inline]
    pub fn find(symbol: Symbol) -> Option<Intrinsic> {
        let name = symbol.as_str().strip_prefix("llvm.")?;
        let mut starts = name.rmatch_indices('.').map(|(end, _)| &name[..end]);
        let with_suffix = || starts.find_map(|start| TABLE.get(start).filter(|it| it.is_generic()));
        TABLE.get(name).or_else(with_suffix).copied()
    }

    /// The types that it may have, in the table's notation. Most of a target's have none.
    pub fn types(self) -> impl Iterator<Item = &'static str> {
        self.types.split(" | ").filter(|&ty| ty != "?")
    }

    fn is_generic(self) -> bool {
        self.types.contains(|letter: char| letter.is_ascii_uppercase() || letter == '?')
            || self.types.contains("ptr")
    }
}
