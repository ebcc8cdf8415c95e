//! What the pipeline makes of one function, found without running it on the others.

use std::path::{Path, PathBuf};

use super::files::normalized;
use super::readers::Revision;
use super::version1::Program;
use super::{Cancelled, schedule};
use crate::analysis::{Bytes, Footprints, References};
use crate::back::llvm::{self, Templates};
use crate::builtins;
use crate::db::{Db, Global, code_size, finished};
use crate::diagnostic::INTERNAL_ERROR;
use crate::ir::{Function, Module, Symbol};
use crate::passes::Recipe;
use crate::passes::lower::implicit;
use crate::passes::lower::ocl20to12::KERNEL_BODY;

/// A function that the input defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Its name in the IR.
    pub symbol: Symbol,
    /// The absolute path of its source, and its line there.
    pub source: Option<(PathBuf, u32)>,
}

/// A function after the whole pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimized {
    /// Its name in the IR.
    pub symbol: Symbol,
    /// Its own, without debug records.
    pub instructions: usize,
    /// For each work-item, along the deepest chain of calls.
    pub private_memory: Bytes,
    /// For each work-group, without the buffers of `local` arguments.
    pub local_memory: Bytes,
    /// The calls of a barrier in it and in the functions that it reaches.
    pub barriers: usize,
    /// Their names in the ABI.
    pub implicit_arguments: Vec<&'static str>,
    /// Its IR.
    pub text: String,
    /// The messages about passes that panicked on the way.
    pub faults: Vec<String>,
}

/// The module that the database holds.
pub(super) struct Loaded {
    pub revision: Revision,
    /// What stands in for the revision's module on a 1.2 device.
    pub program: Option<Program>,
    pub references: References,
    pub inputs: Vec<Global>,
    pub recipe: Recipe,
}

impl Loaded {
    fn module(&self) -> &Module {
        self.program.as_ref().map_or(self.revision.module(), |program| &program.module)
    }

    fn original(&self, name: Symbol) -> Symbol {
        self.program.as_ref().map_or(name, |program| program.original(name))
    }

    /// The definitions that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        let module = self.revision.module();
        let mut found = Vec::new();
        for function in module.functions.iter().filter(|function| function.item.is_definition()) {
            let (symbol, subprogram) = (function.item.name, function.binding.subprogram.as_ref());
            let stated = subprogram.and_then(|md| module.metadata.field(md, "name")?.as_str());
            if !symbol.as_str().starts_with(KERNEL_BODY)
                && (stated == Some(name) || builtins::base_name(&symbol.to_string()) == name)
            {
                let source = self.revision.source_of(&function.binding).map(|source| {
                    (normalized(&Path::new(&source.directory).join(source.file)), source.line)
                });
                found.push(Definition { symbol, source });
            }
        }
        found
    }

    /// Runs on the current pool. Of a function that has copies, it describes the first.
    pub fn optimize(&self, db: &Db, symbol: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let module = self.module();
        let root = module.functions.iter().position(|it| self.original(it.item.name) == symbol);
        let Some(root) = root.filter(|&root| module.functions[root].item.is_definition()) else {
            return Ok(None);
        };
        let is_reached = self.references.reached_from(std::iter::once(root));
        let run = || {
            schedule::callees_first(module, &self.references, db.clone(), |db, index| {
                _ = is_reached[index].then(|| finished(db, self.inputs[index]));
            });
            let mut result = Module { functions: Vec::new(), ..module.clone() };
            let (mut templates, mut faults) = (Templates::default(), Vec::new());
            for index in (0..module.functions.len()).filter(|&index| is_reached[index]) {
                let done = finished(db, self.inputs[index]).as_ref().expect("it is a function");
                let mut function = module.functions[index].clone();
                function.item = done.function.clone();
                result.functions.push(function);
                templates.insert(done.function.name, done.text.clone());
                let panics = done.diagnostics.iter().filter(|found| found.code == INTERNAL_ERROR);
                faults.extend(panics.map(|fault| fault.message.clone()));
            }
            self.describe(&result, &templates, module.functions[root].item.name, faults)
        };
        Db::cancellable(run).ok_or(Cancelled)
    }

    fn describe(
        &self,
        result: &Module,
        templates: &Templates,
        symbol: Symbol,
        faults: Vec<String>,
    ) -> Option<Optimized> {
        let by_name: rustc_hash::FxHashMap<Symbol, &Function> =
            result.functions.iter().map(|bound| (bound.item.name, &*bound.item)).collect();
        let function = *by_name.get(&symbol)?;
        let (mut reached, mut work) = (rustc_hash::FxHashSet::default(), vec![symbol]);
        while let Some(name) = work.pop() {
            if let Some(function) = by_name.get(&name).filter(|_| reached.insert(name)) {
                function.for_each_global(&mut |name| work.push(name));
            }
        }
        let is_body = |name: &&Symbol| {
            self.original(**name).as_str().strip_prefix(KERNEL_BODY) == Some(symbol.as_str())
        };
        let body = reached.iter().filter(is_body).min().map(|name| by_name[name]);
        let shown: Vec<&Function> = [function].into_iter().chain(body).collect();
        let barriers = |f: &Function| {
            f.inst_ids().filter_map(|inst| f.callee(inst)).filter(|name| is_barrier(*name)).count()
        };
        let footprint = Footprints::new(result).of(symbol)?;
        let implicit_args = function.role.implicit_args.iter();
        Some(Optimized {
            symbol,
            instructions: shown.iter().copied().map(code_size).sum(),
            private_memory: footprint.private,
            local_memory: footprint.local,
            barriers: reached.iter().map(|name| barriers(by_name[name])).sum(),
            implicit_arguments: implicit_args
                .filter_map(|&argument| implicit::name_of(argument, &self.recipe.lowering))
                .collect(),
            text: llvm::print_functions(self.module(), result, templates, &shown),
            faults,
        })
    }
}

fn is_barrier(name: Symbol) -> bool {
    let base = builtins::base_name(name.as_str());
    builtins::is_collective(name.as_str())
        && (base.ends_with("barrier") || base.ends_with("Barrier"))
}
