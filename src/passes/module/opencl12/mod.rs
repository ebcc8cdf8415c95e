//! The module's part in `ocl20to12`: makes an OpenCL 1.2 program of a 2.0 or 3.0 one.
//!
//! 1.2 has no generic pointers, so a function that takes one is monomorphised: it gets a copy for
//! each choice of address spaces with which it is called.
//!
//! ```text
//! call @sum(generic %p)   ; %p is global   =>   call @sum.global(global %p)
//! ```
//!
//! The copies are found from the kernels down. What 1.2 cannot express is an error if a kernel
//! reaches it; any other function that leads to such an error is dropped. In a module without
//! kernels, the exported functions count as kernels. The work on each copy is in
//! [`ocl20to12`](crate::passes::lower::ocl20to12).

mod errors;
mod search;

use rustc_hash::FxHashMap;

use self::search::{Content, Search};
use super::{ModuleContext, ModuleResult, NewModule, Pointers};
use crate::builtins;
use crate::diagnostic::INTERNAL_ERROR;
use crate::ir::{Function, Module, Program, Symbol};
use crate::passes::lower::ocl20to12::{self, Survivors};
use crate::passes::spaces::Purpose;

pub fn run(program: &Program, context: &mut dyn ModuleContext) -> ModuleResult {
    if !ocl20to12::lowers(&program.module) {
        return Ok(None);
    }
    let module = &*program.module;
    let pointers = context.infer_pointers(Purpose::Lower);
    let summaries = |name| pointers.summary(name);
    let mut search = Search::new(module, pointers, &summaries);

    let functions = standalone_functions(module, pointers);
    let (entry_kind, entries) = entry_points(&functions);
    let mut roots = search.explore(entries).map_err(|error| vec![*error])?;
    let errors = errors::gather(&search.nodes, entry_kind, module.hidden_lines);
    if !errors.is_empty() {
        return Err(errors);
    }

    let variables = module.variables.iter().map(|bound| &bound.item);
    let variables = variables.filter(|variable| !ocl20to12::is_list(variable));
    let others = functions.iter().map(|it| it.name).chain(variables.map(|it| it.name));
    roots.extend(search.explore(others.collect()).map_err(|error| vec![*error])?);
    // A function that no kernel reaches may be dropped for its own errors, but not for respin's.
    let mut errors = search.nodes.iter().flat_map(|node| node.errors());
    if let Some(fault) = errors.find(|error| error.code == INTERNAL_ERROR) {
        return Err(vec![fault.clone()]);
    }
    Ok(Some(assemble(program, search, roots)))
}

/// The functions that could stay in the module without a caller.
fn standalone_functions<'a>(module: &'a Module, pointers: &dyn Pointers) -> Vec<&'a Function> {
    let stands_alone = |function: &&Function| match pointers.summary(function.name) {
        Some(summary) => !summary.needs_callers() && !builtins::is_enqueued_block(function.name),
        None => !ocl20to12::is_version2(function, &module.target),
    };
    module.functions.iter().map(|bound| &*bound.item).filter(stands_alone).collect()
}

/// The functions that must be lowered, and what messages call them.
fn entry_points(functions: &[&Function]) -> (&'static str, Vec<Symbol>) {
    let definitions = || functions.iter().filter(|function| function.is_definition());
    let kernels = definitions().filter(|function| function.signature.is_kernel());
    let kernels: Vec<Symbol> = kernels.map(|function| function.name).collect();
    if !kernels.is_empty() {
        return ("kernel", kernels);
    }
    let exported = definitions().filter(|function| !function.placement.linkage.is_discardable());
    ("function", exported.map(|function| function.name).collect())
}

fn assemble(program: &Program, mut search: Search, roots: Vec<usize>) -> NewModule {
    let mut survivors = Survivors::default();
    let mut copies = FxHashMap::default();
    for number in search.survivors(roots) {
        let node = &search.nodes[number];
        let name = node.instance.original;
        match &node.content {
            Content::Function(lowered) => {
                survivors.functions.entry(name).or_default().push(&**lowered);
                copies.insert(lowered.function.name, name);
            }
            Content::Variable(variable) => _ = survivors.variables.insert(name, variable.clone()),
            Content::Declaration => _ = survivors.declarations.insert(name),
            Content::Rejected(_) => {}
        }
    }
    let has_metadata_uses = !program.pinned.is_empty();
    let module = search.globals.assemble(&program.module, survivors, has_metadata_uses);
    NewModule { module, copies }
}
