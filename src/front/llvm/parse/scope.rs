//! What an item is parsed against, and what its parse depended on.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::front::llvm::nodes::{Meaning, classify};
use crate::ir::*;

/// What the names in an item mean.
#[derive(Default)]
pub struct Scope {
    /// The parts that are known so far.
    pub module: Module,
    pub types: FxHashMap<Symbol, Type>,
    pub groups: FxHashMap<u32, Attributes>,
    /// From each global's spelling to its symbol.
    pub globals: FxHashMap<Symbol, Symbol>,
    pub roles: FxHashMap<Symbol, Role>,
}

/// Each answer that an item got from the [`Scope`]. While they hold, so does the parse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lookups {
    pub types: Vec<(Symbol, Type)>,
    pub groups: Vec<(u32, Option<Attributes>)>,
    /// The spelling, the symbol if there is one, and the type of the use.
    pub globals: Vec<(Symbol, Option<Symbol>, Type)>,
    pub nodes: Vec<(u32, Meaning)>,
    /// Whether the parse depends on metadata in ways that this list does not show.
    pub is_partial: bool,
}

impl Lookups {
    pub fn hold(&self, scope: &Scope) -> bool {
        let node = |number: u32| classify(&scope.module.metadata, &Md::Ref(number));
        !self.is_partial
            && self.types.iter().all(|(name, ty)| scope.types.get(name) == Some(ty))
            && self.groups.iter().all(|(number, set)| scope.groups.get(number) == set.as_ref())
            && self
                .globals
                .iter()
                .all(|(name, symbol, _)| scope.globals.get(name) == symbol.as_ref())
            && self.nodes.iter().all(|(number, meaning)| node(*number).as_ref() == Some(meaning))
    }
}
