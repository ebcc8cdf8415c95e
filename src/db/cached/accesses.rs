//! Sharing the lints' dearest summary between the modules of a batch, and with later batches.
//!
//! The key is the function, and all that a lint can learn of each global that it mentions. So a
//! change to a callee that leaves its summary equal goes no further.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::super::inputs::{global, settings};
use super::super::{Database, Global};
use super::facts::variable_digest;
use crate::builtins::Scope;
use crate::cache::{Key, Kind};
use crate::ir::{Symbol, Target, Variable};
use crate::lints::{DivergenceSummary, LintContext, MemorySummary, TransferFunction};

/// A function of fewer instructions is linted sooner than its summary is read from the disk.
const MIN_STORED_SIZE: usize = 64;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accesses {
    pub memory: Option<Arc<MemorySummary>>,
    /// Of `memory`. Only a batch has it.
    digest: Option<Key>,
}

/// What a function's lints see.
pub struct Surroundings<'a> {
    pub program: &'a dyn LintContext,
    /// What stands behind [`LintContext::memory`].
    pub callee: &'a dyn Fn(Symbol) -> Option<&'a Accesses>,
}

/// Where on the disk a function's latest summary is, with the key for which it holds.
pub(super) fn place(db: &dyn Database, input: Global) -> Option<Key> {
    let function_cache = db
        .shared()
        .function_cache
        .get()
        .filter(|function_cache| function_cache.memories.is_some())?;
    let function = input.function(db).as_ref().filter(|it| it.inst_count() >= MIN_STORED_SIZE)?;
    Some(Key::of(&("accesses", (*settings(db).cache_key(db))?, function_cache.digest(function))))
}

/// A function's summary from another module, or else from `make`. Ask for callees first.
pub fn accesses_or(
    db: &dyn Database,
    input: Global,
    Surroundings { program, callee }: Surroundings,
    make: impl Fn(&dyn LintContext) -> Option<MemorySummary>,
) -> Accesses {
    let shared = || {
        let (function_cache, function) =
            (db.shared().function_cache.get()?, input.function(db).as_ref()?);
        let (memories, settings) =
            (function_cache.memories.as_ref()?, (*settings(db).cache_key(db))?);
        let (mut names, mut facts) = (FxHashSet::default(), Vec::new());
        function.for_each_global(&mut |name| {
            if names.insert(name) {
                let variable = variable_digest(db, global(db, name));
                facts.push((program.is_defined(name), variable, callee(name).map(|it| it.digest)));
            }
        });
        let (digest, waits) =
            (function_cache.digest(function), program.synchronizes(function.name));
        let key = Key::of(&(settings, digest, waits, facts));
        if let Some(known) = memories.get(&key) {
            return Some(known);
        }
        let (cache, place) = (function_cache.cache(), place(db, input));
        let stored = place.and_then(|place| cache.get::<(Key, Accesses)>(place));
        let fence = Fence { program, own: function.name, names, is_crossed: Cell::new(false) };
        let accesses = stored.filter(|it| it.0 == key).map(|it| it.1).unwrap_or_else(|| {
            let memory = make(&fence).map(Arc::new);
            let accesses = Accesses { digest: Some(Key::of(&memory)), memory };
            if let Some(place) = place.filter(|_| !fence.is_crossed.get()) {
                cache.put(place, Kind::Analysis, &(key, &accesses));
            }
            accesses
        });
        if !fence.is_crossed.get() {
            memories.insert(key, accesses.clone(), 512 + function.inst_count() * 8);
        }
        Some(accesses)
    };
    shared().unwrap_or_else(|| Accesses { memory: make(program).map(Arc::new), digest: None })
}

/// Notes a question whose answer the key does not cover, such as one about a global that only an
/// initialiser mentions.
struct Fence<'a> {
    program: &'a dyn LintContext,
    own: Symbol,
    names: FxHashSet<Symbol>,
    is_crossed: Cell<bool>,
}

impl<'a> Fence<'a> {
    fn ask(&self, is_covered: bool) -> &'a dyn LintContext {
        self.is_crossed.update(|is_crossed| is_crossed || !is_covered);
        self.program
    }
}

impl LintContext for Fence<'_> {
    fn target(&self) -> &Target {
        self.program.target()
    }

    fn is_defined(&self, function: Symbol) -> bool {
        self.ask(self.names.contains(&function)).is_defined(function)
    }

    fn variable(&self, name: Symbol) -> Option<&Variable> {
        self.ask(self.names.contains(&name)).variable(name)
    }

    fn memory(&self, function: Symbol) -> Option<&MemorySummary> {
        self.ask(self.names.contains(&function)).memory(function)
    }

    fn synchronizes(&self, function: Symbol) -> bool {
        self.ask(function == self.own).synchronizes(function)
    }

    fn divergence(&self, function: Symbol) -> Option<&DivergenceSummary> {
        self.ask(false).divergence(function)
    }

    fn transfer(&self, function: Symbol, scope: Scope) -> Option<&TransferFunction> {
        self.ask(false).transfer(function, scope)
    }

    fn poll(&self) {
        self.program.poll();
    }
}
