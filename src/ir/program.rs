//! A module on its way through the pipeline.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Binding, Module, Symbol};

/// A module, and what later stages must know of its earlier forms. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Program {
    pub module: Arc<Module>,
    /// The globals that metadata mentions, which must therefore stay.
    pub pinned: Arc<[Symbol]>,
    /// The modules that this one was made from, oldest first.
    earlier: Vec<Arc<Module>>,
    /// The function of the input that each copy stands for.
    originals: Arc<FxHashMap<Symbol, Symbol>>,
}

impl Program {
    pub fn new(module: Arc<Module>, pinned: &[Symbol]) -> Program {
        Program { module, pinned: pinned.into(), earlier: Vec::new(), originals: Arc::default() }
    }

    /// Goes on with a module that has the same globals, and so the same bindings.
    pub fn with_bodies(&self, module: Module) -> Program {
        Program { module: Arc::new(module), ..self.clone() }
    }

    /// Goes on with a module that has other globals. `copies` gives, for each new function, the
    /// one that it was made from.
    pub fn with_globals(&self, module: Module, copies: &FxHashMap<Symbol, Symbol>) -> Program {
        let mut next = self.with_bodies(module);
        next.earlier.push(self.module.clone());
        for (&copy, &source) in copies {
            Arc::make_mut(&mut next.originals).insert(copy, self.original(source));
        }
        next
    }

    /// The function of the input that a function stands for: itself, unless it is a copy.
    pub fn original(&self, function: Symbol) -> Symbol {
        self.originals.get(&function).copied().unwrap_or(function)
    }

    /// The binding of each global, and of each that is gone: inlined code keeps referring to the
    /// function that it came from.
    pub fn bindings(&self) -> FxHashMap<Symbol, &Binding> {
        self.earlier.iter().chain([&self.module]).flat_map(|module| module.bindings()).collect()
    }
}
