//! `--whole-program`: nothing will be linked with the module, so only its kernels are needed.
//!
//! The module's part keeps the kernels and what they reach. It runs before all else, so that no
//! other function is compiled, and again at the end. The function's part makes each helper internal,
//! which lets `globaldce` remove it once it is inlined. That depends on none of its callers.
//!
//! What `llvm.used` lists stays as it is. The kernel that wraps a block is not for the host to
//! launch, so it stays only if something enqueues it.

use std::sync::Arc;

use super::globaldce::remove_unreached;
use super::{ModuleContext, ModuleResult};
use crate::builtins::is_enqueued_block;
use crate::ir::{Function, Module, Program, Symbol, Variable};
use crate::passes::{Context, spaces};

/// The arrays whose members something that the compiler cannot see refers to.
const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

pub fn run(program: &Program, _: &mut dyn ModuleContext) -> ModuleResult {
    let module = &*program.module;
    let keeps_function =
        |function: &Function| is_entry(function) && !is_enqueued_block(function.name);
    let keeps_variable = |variable: &Variable| is_for_outside(variable, module);
    let mut result = remove_unreached(program, keeps_function, keeps_variable);

    let lists = USED_LISTS.map(|name| variable_named(module, name));
    let is_needlessly_exported = |variable: &Variable| {
        variable.value.is_some()
            && !variable.placement.linkage.is_local()
            && !is_for_outside(variable, module)
            && !lists.iter().flatten().any(|list| mentions(list, variable.name))
    };
    if result.as_ref().unwrap_or(module).variables.iter().any(|it| is_needlessly_exported(&it.item))
    {
        for variable in &mut result.get_or_insert_with(|| module.clone()).variables {
            if is_needlessly_exported(&variable.item) {
                Arc::make_mut(&mut variable.item).placement =
                    spaces::internal(&variable.item.placement);
            }
        }
    }
    Ok(result.map(Into::into))
}

pub fn internalize(function: &Function, context: &dyn Context) -> Option<Function> {
    let mut lists = USED_LISTS.iter().filter_map(|&name| context.variable(Symbol::new(name)));
    if function.placement.linkage.is_local()
        || is_entry(function)
        || lists.any(|list| mentions(list, function.name))
    {
        return None;
    }
    let mut result = function.clone();
    result.placement = spaces::internal(&function.placement);
    Some(result)
}

/// Whether a driver starts it, by name.
fn is_entry(function: &Function) -> bool {
    let role = &function.role;
    let is_phase = role.is_coarse_phase || role.is_pixel_phase;
    function.is_definition() && (function.signature.is_kernel() || role.is_entry() || is_phase)
}

/// Whether it is one of LLVM's own lists, or another name for a kernel.
fn is_for_outside(variable: &Variable, module: &Module) -> bool {
    let names_kernel = || {
        let mut functions = module.functions.iter().map(|bound| &bound.item);
        functions.any(|function| is_entry(function) && mentions(variable, function.name))
    };
    variable.name.is_llvm_reserved() || variable.is_alias() && names_kernel()
}

fn variable_named<'a>(module: &'a Module, name: &str) -> Option<&'a Variable> {
    module.variables.iter().map(|bound| &*bound.item).find(|variable| variable.name == name)
}

fn mentions(variable: &Variable, global: Symbol) -> bool {
    let mut is_found = false;
    if let Some(value) = &variable.value {
        value.for_each_global(&mut |name| is_found |= name == global);
    }
    is_found
}
