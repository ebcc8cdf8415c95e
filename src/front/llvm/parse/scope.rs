//! What an item is parsed against, and what its parse depended on.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::front::llvm::nodes::{HeldAs, classify};
use crate::ir::*;

/// What the names in an item mean.
#[derive(Default)]
pub struct ModuleScope {
    /// The parts that are known so far.
    pub module: Module,
    pub types: FxHashMap<Symbol, Type>,
    pub groups: FxHashMap<u32, Attributes>,
    /// From each global's spelling to its symbol.
    pub globals: FxHashMap<Symbol, Symbol>,
    pub roles: FxHashMap<Symbol, Role>,
}

/// Each answer that an item got from the [`ModuleScope`]. While they hold, so does the parse.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lookups {
    pub types: Vec<TypeLookup>,
    pub groups: Vec<GroupLookup>,
    pub globals: Vec<GlobalLookup>,
    pub nodes: Vec<NodeLookup>,
    /// Whether the parse depends on metadata in ways that this list does not show.
    pub is_partial: bool,
}

/// `%struct.name`
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TypeLookup {
    pub name: Symbol,
    pub ty: Type,
}

/// `#12`
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GroupLookup {
    pub number: u32,
    /// `None` if the group is not defined.
    pub attributes: Option<Attributes>,
}

/// `@name`
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GlobalLookup {
    pub spelling: Symbol,
    /// `None` if the global is not defined.
    pub symbol: Option<Symbol>,
    /// The type that the use gives it, or `void` if it gives none.
    pub stated_type: Type,
}

/// `!12`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeLookup {
    pub number: u32,
    pub held_as: HeldAs,
}

impl Lookups {
    /// Whether `scope` gives the same answers.
    pub fn hold(&self, scope: &ModuleScope) -> bool {
        let node = |number: u32| classify(&scope.module.metadata, &Md::Ref(number));
        !self.is_partial
            && self.types.iter().all(|it| scope.types.get(&it.name) == Some(&it.ty))
            && self.groups.iter().all(|it| scope.groups.get(&it.number) == it.attributes.as_ref())
            && self.globals.iter().all(|it| scope.globals.get(&it.spelling) == it.symbol.as_ref())
            && self.nodes.iter().all(|it| node(it.number).as_ref() == Some(&it.held_as))
    }

    /// The globals that were looked up, and are defined.
    pub fn found_globals(&self) -> impl Iterator<Item = Symbol> {
        self.globals.iter().filter_map(|lookup| lookup.symbol)
    }
}
