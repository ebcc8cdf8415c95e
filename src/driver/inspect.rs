//! What the pipeline makes of one function, found without running it on the others.

use std::path::{Path, PathBuf};

use super::engine::{Extent, FunctionStage};
use super::files::normalized;
use super::{Cancelled, schedule};
use crate::analysis::{Bytes, Footprints, References};
use crate::back::llvm;
use crate::builtins::{self, Operation};
use crate::db::Db;
use crate::diagnostic::INTERNAL_ERROR;
use crate::front::Revision;
use crate::ir::{Bound, Function, Module, Program, Symbol};
use crate::passes::lower::{self, implicit};

/// A function that the input defines.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Definition {
    /// Its name in the IR.
    pub symbol: Symbol,
    /// The absolute path of its source, and its line there.
    pub source: Option<(PathBuf, u32)>,
}

/// A function after the whole pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

/// What a check leaves behind.
pub(super) struct Checked {
    pub revision: Revision,
    /// The stage in which it stopped.
    pub stage: FunctionStage,
    pub lowering: lower::Options,
}

impl Checked {
    /// The definitions that the source calls `name`.
    pub fn definitions(&self, name: &str) -> Vec<Definition> {
        let module = &self.revision.module;
        let mut found = Vec::new();
        for function in module.functions.iter().filter(|function| function.item.is_definition()) {
            let symbol = function.item.name;
            let subprogram = function.binding.subprogram.as_ref();
            let stated = subprogram.and_then(|md| module.metadata.field(md, "name")?.as_str());
            if builtins::kernel_of_body(symbol).is_none()
                && (stated == Some(name) || builtins::source_name(symbol) == name)
            {
                let source =
                    self.revision.locator.source_of(symbol, &function.binding).map(|source| {
                        (normalized(&Path::new(&source.directory).join(source.file)), source.line)
                    });
                found.push(Definition { symbol, source });
            }
        }
        found
    }

    /// Runs on the current pool. Of a function that has copies, it describes the first.
    pub fn optimize(&self, db: &Db, symbol: Symbol) -> Result<Option<Optimized>, Cancelled> {
        let FunctionStage { program, references, .. } = &self.stage;
        let functions = &program.module.functions;
        let root = functions.iter().position(|it| program.original(it.item.name) == symbol);
        let Some(root) = root.filter(|&root| functions[root].item.is_definition()) else {
            return Ok(None);
        };
        let is_needed = references.reached_from([root]);
        let run = || {
            let (result, faults) = self.finish(db, &is_needed);
            self.describe(&result, functions[root].item.name, faults)
        };
        Db::cancellable(run).ok_or(Cancelled)
    }

    /// A program of just the needed functions, after the stage; and the passes' panics.
    fn finish(&self, db: &Db, is_needed: &[bool]) -> (Program, Vec<String>) {
        let stage = &self.stage;
        let module = stage.module();
        schedule::callees_first(module, &stage.references, db.clone(), |db, index| {
            if is_needed[index] {
                stage.result(db, index, Extent::Finish);
            }
        });
        let mut functions = Vec::new();
        let mut faults = Vec::new();
        for (index, function) in module.functions.iter().enumerate() {
            if is_needed[index] {
                let result = stage.result(db, index, Extent::Finish);
                functions.push(Bound { item: result.function.clone(), ..function.clone() });
                let panics = result.diagnostics.iter().filter(|found| found.code == INTERNAL_ERROR);
                faults.extend(panics.map(|fault| fault.message.clone()));
            }
        }
        let module = Module { functions, ..module.clone() };
        (stage.program.with_globals(module, &Default::default()), faults)
    }

    fn describe(&self, result: &Program, symbol: Symbol, faults: Vec<String>) -> Option<Optimized> {
        let module = &*result.module;
        let references = References::new(module);
        let root = references.node_of(symbol)?;
        let function = &*module.functions[root].item;
        let reached = module.functions.iter().zip(references.reached_from([root]));
        let reached: Vec<&Function> =
            reached.filter(|&(_, is_reached)| is_reached).map(|(it, _)| &*it.item).collect();

        // A kernel is shown with the function that holds its body, if that was not inlined.
        let is_body = |other: &&Function| {
            builtins::kernel_of_body(result.original(other.name)) == Some(symbol.as_str())
        };
        let body = reached.iter().copied().filter(is_body).min_by_key(|body| body.name);
        let shown: Vec<&Function> = [function].into_iter().chain(body).collect();
        let footprint = Footprints::new(module).of(symbol)?;
        let implicit_args = function.role.implicit_args.iter();
        Some(Optimized {
            symbol,
            instructions: shown.iter().map(|function| function.code_size()).sum(),
            private_memory: footprint.private,
            local_memory: footprint.local,
            barriers: reached.iter().map(|function| barrier_count(function)).sum(),
            implicit_arguments: implicit_args
                .filter_map(|&argument| implicit::name_of(argument, &self.lowering))
                .collect(),
            text: llvm::print_functions(result, &shown),
            faults,
        })
    }
}

fn barrier_count(function: &Function) -> usize {
    function
        .direct_calls()
        .filter(|&(_, callee)| callee.operation() == Some(Operation::Barrier))
        .count()
}
