//! All of a shader module that stands outside its functions.
//!
//! It stays as the input has it, ids included, so the interface is untouched and what respin does not
//! know passes through. Linking leaves out what nothing needs any more, and gives new declarations
//! and the results within functions ids from the input's bound on. No pass sees any of it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{FunctionDebugInfo, ShaderType};
use crate::ir::{Const, Symbol};

#[derive(Debug, Default)]
pub struct ShaderModule {
    /// The whole input, with its header, and then the instructions that the reader wrote in place of
    /// others: fixed specialisation constants, and the decorations of groups. The bound allows for them.
    pub words: Vec<u32>,
    /// The instructions outside functions, in order.
    pub globals: Vec<GlobalInstruction>,
    /// The lists that [`GlobalInstruction::uses`] and [`KeptFunction::uses`] index.
    pub used_ids: Vec<u32>,
    /// The id of each function and variable, and of each
    /// [`ConstKind::Declared`](crate::ir::ConstKind::Declared).
    pub symbol_ids: FxHashMap<Symbol, u32>,
    /// The first id of each type that the IR can name, function types apart.
    pub type_ids: FxHashMap<ShaderType, u32>,
    /// The first id of each constant that has no decoration, by its value and whether it is signed.
    pub constant_ids: FxHashMap<(Const, bool), u32>,
    /// The id of each imported instruction set, by its name.
    pub set_ids: FxHashMap<Symbol, u32>,
    /// The functions that have something that the grammar does not know. The IR only declares them.
    pub kept_functions: Vec<KeptFunction>,
    /// For each function that has lines or scopes.
    pub debug_info: FxHashMap<Symbol, FunctionDebugInfo>,
}

/// What linking leaves out, although the input has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Strip {
    /// Lines, sources, names and non-semantic debug info.
    pub debug_info: bool,
    /// The variables with a descriptor set and a binding that no code uses.
    pub unused_bindings: bool,
}

#[derive(Clone, Debug)]
pub struct GlobalInstruction {
    /// Its place in [`ShaderModule::words`].
    pub words: Range<u32>,
    /// The id that it defines, or that it names, decorates or declares forward. It stays just if that
    /// id does. With 0 it always stays. An `OpLine` goes with the definition that follows it, and a
    /// `DebugSourceContinued` with its source.
    pub subject: u32,
    /// The other ids that it needs. If the grammar does not know it, each word that could be one.
    pub uses: Range<u32>,
    /// Whether it must stand after the functions, as a non-semantic instruction that names one must.
    pub follows_functions: bool,
}

/// A function that is written out word for word, with the names and decorations of its ids.
#[derive(Clone, Debug)]
pub struct KeptFunction {
    pub name: Symbol,
    /// From `OpFunction` to after `OpFunctionEnd`.
    pub words: Range<u32>,
    /// Each of its words that could be an id, its own results among them.
    pub uses: Range<u32>,
}
