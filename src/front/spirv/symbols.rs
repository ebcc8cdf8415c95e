//! Names for functions and variables.
//!
//! Entry points and globals with linkage must keep their names, so those are given out first. Any
//! other global gets the name that it asks for, with a number if that is taken.

use rspirv::spirv::{LinkageType, Op as Code};
use rustc_hash::{FxHashMap, FxHashSet};

use super::binary::{Id, instructions};
use super::error::*;
use super::index::{FunctionRange, Index};
use crate::ir::{Linkage, Symbol};

/// Hands out names, each once.
#[derive(Default)]
pub struct NamePool {
    taken: FxHashSet<Symbol>,
    counts: FxHashMap<Symbol, u32>,
}

impl NamePool {
    /// `wanted`, with a number after it if it is taken.
    pub fn unique(&mut self, wanted: &str) -> Symbol {
        let mut name = Symbol::new(wanted);
        let count = self.counts.entry(name).or_default();
        while !self.taken.insert(name) {
            *count += 1;
            name = Symbol::new(&format!("{wanted}.{count}"));
        }
        name
    }

    /// Likewise, but it is neither a builtin's name nor one that LLVM keeps for itself.
    pub fn unique_global(&mut self, wanted: &str) -> Symbol {
        let symbol = Symbol::new(wanted);
        if symbol.is_llvm_reserved() || symbol.builtin().is_some() {
            return self.unique(&format!("own.{wanted}"));
        }
        self.unique(wanted)
    }
}

pub struct EntryPoint {
    pub name: Symbol,
    /// The function that `OpEntryPoint` names, which has the execution modes.
    pub entry: Id,
    /// The function that has the code: `entry`, or the one that it only wraps.
    pub body: Id,
}

#[derive(Default)]
pub struct Symbols {
    pub kernels: Vec<EntryPoint>,
    /// The globals that other modules can name, without the kernels.
    pub linked: FxHashMap<Id, (Symbol, LinkageType)>,
    names: NamePool,
}

impl Symbols {
    /// Gives out the names that are not respin's to choose.
    pub fn new(index: &Index) -> Result<Symbols> {
        let mut symbols = Symbols::default();
        symbols.name_entry_points(index)?;
        symbols.name_linked_globals(index)?;
        Ok(symbols)
    }

    fn name_entry_points(&mut self, index: &Index) -> Result {
        let ranges: FxHashMap<Id, &FunctionRange> =
            index.functions.iter().map(|range| (range.id, range)).collect();
        for &(entry, name) in &index.entry_points {
            let Some(range) = ranges.get(&entry) else {
                return Err(invalid!("the entry point `{name}` is not a function"));
            };
            require!(name != "", "an entry point has no name");
            require!(self.names.taken.insert(name), "two entry points are called `{name}`");
            let is_namesake = |id: &Id| {
                ranges.contains_key(id)
                    && index.decorations(*id).linkage == Some((name, LinkageType::Export))
            };
            let body = wrapped_function(index, range).filter(is_namesake).unwrap_or(entry);
            self.kernels.push(EntryPoint { name, entry, body });
        }
        Ok(())
    }

    fn name_linked_globals(&mut self, index: &Index) -> Result {
        let kernel_names: FxHashSet<Symbol> = self.kernels.iter().map(|it| it.name).collect();
        let variables = index.globals.iter().filter(|inst| inst.code == Code::Variable);
        for id in variables.map(|inst| inst.id).chain(index.functions.iter().map(|f| f.id)) {
            let decorations = index.decorations(id);
            let Some((name, kind)) = decorations.linkage else { continue };
            // The namesake of a kernel has to yield, and becomes internal.
            let yields = kind != LinkageType::Import && kernel_names.contains(&name);
            if !yields && name != "" && decorations.builtin.is_none() {
                require!(self.names.taken.insert(name), "two globals are called `{name}`");
                self.linked.insert(id, (name, kind));
            }
        }
        Ok(())
    }

    /// The name and linkage of a global that other modules can name.
    pub fn linkage(&self, id: Id, is_defined: bool) -> Option<(Symbol, Linkage)> {
        let &(name, kind) = self.linked.get(&id)?;
        let linkage = match kind {
            LinkageType::Import if is_defined => Linkage::AvailableExternally,
            LinkageType::LinkOnceODR if is_defined => Linkage::LinkOnceOdr,
            _ => Linkage::External,
        };
        Some((name, linkage))
    }

    /// A name for an internal global. It avoids those that the translation may call.
    pub fn internal(&mut self, wanted: &str) -> Symbol {
        self.names.unique_global(wanted)
    }
}

/// The function to which this one only passes on its parameters, as `llvm-spirv` has it do.
fn wrapped_function(index: &Index, range: &FunctionRange) -> Option<Id> {
    let all = instructions(&index.words[..range.words.end], range.words.start).flatten();
    let is_line = |code| matches!(code, Code::Line | Code::NoLine);
    let mut code = all.filter(|inst| !index.is_ignored(*inst) && !is_line(inst.code)).peekable();
    let header = code.next()?;
    let parameter = || code.next_if(|inst| inst.code == Code::FunctionParameter).map(|p| p.id);
    let parameters: Vec<Id> = std::iter::from_fn(parameter).collect();
    let [label, call, end] = [code.next()?, code.next()?, code.next()?];
    let callee = index.definition(*call.operands.first()?).ok()?;
    let is_wrapper = [label.code, call.code, end.code]
        == [Code::Label, Code::FunctionCall, Code::Return]
        && code.next().is_none()
        && call.rest(1) == parameters
        && callee.rest(1) == header.rest(1);
    is_wrapper.then_some(callee.id)
}
