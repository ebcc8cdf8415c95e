//! A whole module: its globals, and everything about them that passes must not see.
//!
//! clang renumbers metadata and renames private globals on every edit. So a [`Function`] holds none
//! of those numbers and names, and stays equal when they change. Its [`Binding`] and the [`Module`]
//! say what they are in this revision, for the writers and for placing diagnostics.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::*;

/// Spellings that differ between LLVM versions and mean the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// `#dbg_value(...)` rather than `call void @llvm.dbg.value(...)`.
    pub debug_records: bool,
    /// `splat (i32 1)` rather than `<i32 1, i32 1>`.
    pub splats: bool,
    /// Whether instructions are printed with `!dbg`.
    pub locations: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub target: Target,
    pub dialect: Dialect,
    pub source_filename: Option<String>,
    pub layout_text: Option<String>,
    /// The lines of `module asm`.
    pub assembly: Vec<String>,
    /// Each named struct, with its name in this revision.
    pub types: Vec<(Symbol, Type)>,
    /// Each comdat and its selection kind.
    pub comdats: Vec<(Symbol, Symbol)>,
    pub variables: Vec<Bound<Variable>>,
    pub functions: Vec<Bound<Function>>,
    /// The names of the globals whose symbols stand for their content; `None` if unnamed.
    pub renamed: FxHashMap<Symbol, Option<Symbol>>,
    pub metadata: Metadata,
    /// Whether the debug info is there only to place diagnostics, and is left out of the output.
    pub hidden_lines: bool,
    /// Present just if the target is a shader's.
    pub shader: Option<Arc<shader::ShaderModule>>,
    /// For a shader. A reader leaves it the default, and the engine then puts in the recipe's.
    pub strip: shader::Strip,
}

impl Module {
    /// The type of each global's address: variables first, as they are printed.
    pub fn address_types(&self) -> impl Iterator<Item = (Symbol, Type)> {
        let variables = self.variables.iter().map(|v| (v.item.name, v.item.ty, &v.item.placement));
        let functions =
            self.functions.iter().map(|f| (f.item.name, f.item.signature.ty, &f.item.placement));
        variables
            .chain(functions)
            .map(|(name, ty, placement)| (name, self.target.pointer(ty, placement.address_space)))
    }

    pub fn bindings(&self) -> impl Iterator<Item = (Symbol, &Binding)> {
        let variables = self.variables.iter().map(|v| (v.item.name, &*v.binding));
        variables.chain(self.functions.iter().map(|f| (f.item.name, &*f.binding)))
    }
}

/// A global as it was read, and what its slots and origins mean in this revision.
#[derive(Debug)]
pub struct Bound<T> {
    pub item: Arc<T>,
    pub binding: Arc<Binding>,
}

impl<T> Clone for Bound<T> {
    fn clone(&self) -> Bound<T> {
        Bound { item: self.item.clone(), binding: self.binding.clone() }
    }
}

/// The part of a global that changes when the front end renumbers metadata.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The node behind each [`Slot`] that the global owns.
    pub slots: Vec<Md>,
    /// The function's `DISubprogram`, even if it is hidden.
    pub subprogram: Option<Md>,
    /// The number of each instruction's `!dbg`, by ordinal. The end may be missing.
    pub locations: Vec<Option<u32>>,
    /// The `!dbg` nodes that were written in place, by ordinal.
    pub inline_locations: FxHashMap<u32, Md>,
    /// The number that the input gave each unnamed block, and the block's ordinal.
    pub block_numbers: Vec<(u32, u32)>,
}

impl Binding {
    pub fn has_debug_info(&self) -> bool {
        self.subprogram.is_some() || !self.locations.is_empty() || !self.inline_locations.is_empty()
    }

    pub fn location(&self, ordinal: u32) -> Option<Md> {
        match self.locations.get(ordinal as usize) {
            Some(&Some(number)) => Some(Md::Ref(number)),
            _ => self.inline_locations.get(&ordinal).cloned(),
        }
    }
}

/// A module's numbered and named metadata.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    /// Sorted by number. Shared, so that a copy with other named metadata is cheap.
    pub nodes: Arc<Vec<(u32, MdNode)>>,
    /// For each node, its tree if functions hold it by content.
    pub contents: Arc<Vec<Option<Md>>>,
    pub named: Vec<(Symbol, Vec<Md>)>,
}

impl Metadata {
    /// The place of `!number` in [`nodes`](Metadata::nodes).
    #[inline]
    pub fn position(&self, number: u32) -> Option<usize> {
        match self.nodes.get(number as usize) {
            // Mostly the numbers have no gaps.
            Some(&(found, _)) if found == number => Some(number as usize),
            _ => self.nodes.binary_search_by_key(&number, |&(found, _)| found).ok(),
        }
    }

    /// The node that `md` is or refers to.
    #[inline]
    pub fn node<'a>(&'a self, md: &'a Md) -> Option<&'a MdNode> {
        match md {
            Md::Node(node) => Some(node),
            Md::Ref(number) => {
                let (_, node) = &self.nodes[self.position(*number)?];
                Some(node)
            }
            _ => None,
        }
    }

    /// The operands of the node that `md` is or refers to; otherwise none.
    pub fn operands<'a>(&'a self, md: &'a Md) -> &'a [Md] {
        self.node(md).map_or(&[], MdNode::operands)
    }

    /// A field of the specialised node that `md` is or refers to.
    pub fn field<'a>(&'a self, md: &'a Md, name: &str) -> Option<&'a Md> {
        self.node(md)?.field(name)
    }

    /// The operands of `!name`; none if it is absent.
    pub fn named(&self, name: &str) -> &[Md] {
        self.named.iter().find(|(known, _)| *known == name).map_or(&[], |(_, operands)| operands)
    }

    pub fn set_named(&mut self, name: &str, operands: Vec<Md>) {
        match self.named.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = operands,
            None => self.named.push((Symbol::new(name), operands)),
        }
    }
}
