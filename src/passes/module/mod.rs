//! Passes on a whole module: those that add or remove globals, or depend on a function's callers.
//!
//! A module pass is not memoized, so it should take little time for each function. Work on bodies
//! belongs in a function pass, or in queries that the [`ModuleContext`] offers.

pub mod device_check;
pub mod globaldce;
pub mod opencl12;
pub mod specialize;
pub mod whole_program;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lower;
use super::lower::ocl20to12::LoweredFunction;
use super::spaces::{Instance, Purpose, Specialized, Summary, Variant};
use crate::diagnostic::Diagnostic;
use crate::ir::{Function, Module, Program, Symbol};

/// Returns `None` if it changes nothing, and errors if the module cannot be done.
pub type ModulePass = fn(&Program, &mut dyn ModuleContext) -> ModuleResult;

pub type ModuleResult = Result<Option<NewModule>, Vec<Diagnostic>>;

/// What a module pass made.
pub struct NewModule {
    pub module: Module,
    /// For each function under a new name, the one that it was made from. Diagnostics about a copy
    /// are shown on its original.
    pub copies: FxHashMap<Symbol, Symbol>,
}

impl From<Module> for NewModule {
    fn from(module: Module) -> NewModule {
        NewModule { module, copies: FxHashMap::default() }
    }
}

/// What a module pass may ask.
pub trait ModuleContext {
    fn options(&self) -> &lower::Options;

    /// Whether `test` holds of some function. The functions are tried in parallel.
    fn any_function(&self, test: fn(&Function) -> bool) -> bool;

    /// Infers the address spaces of each function's generic pointers.
    fn infer_pointers(&mut self, purpose: Purpose) -> &dyn Pointers;
}

/// The module's pointers. Each answer is memoized, and those for a list are made in parallel.
pub trait Pointers {
    /// What the callers of a definition need to know of its pointers.
    fn summary(&self, function: Symbol) -> Option<&Summary>;

    /// The 1.2 form of each instance, if its original is a definition and has such an instance.
    fn lower(&self, instances: &[&Instance]) -> Vec<Option<Arc<LoweredFunction>>>;

    /// Each variant, unless it is the original and stays as it is.
    fn specialize(&self, variants: &[Variant]) -> Vec<Specialization>;
}

pub type Specialization = Result<Option<Arc<Specialized>>, Box<Diagnostic>>;
