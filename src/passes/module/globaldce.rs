//! Global dead code elimination: removes the functions and variables that nothing can reach.
//!
//! The roots are the kernels, the definitions that other modules can name, and the globals that
//! metadata mentions. Whatever a root refers to stays, and so does every member of a comdat of
//! which one stays. Declarations go like anything else, and so does the body that clang 22 splits
//! off a kernel, although it is exported.
//!
//! It does not look at how a global is used, so a variable that is only ever written stays.

use rustc_hash::FxHashMap;

use super::{ModuleContext, ModuleResult};
use crate::analysis::{References, reachable};
use crate::builtins::kernel_of_body;
use crate::ir::{Function, Module, Program, Symbol, Variable};

pub fn run(program: &Program, _: &mut dyn ModuleContext) -> ModuleResult {
    let is_exported = |variable: &Variable| {
        variable.value.is_some() && !variable.placement.linkage.is_discardable()
    };
    Ok(remove_unreached(program, is_root, is_exported).map(Into::into))
}

/// Removes only the bodies of kernels that nothing calls.
pub fn remove_kernel_bodies(program: &Program, _: &mut dyn ModuleContext) -> ModuleResult {
    let is_kept = |function: &Function| kernel_of_body(function.name).is_none();
    Ok(remove_unreached(program, is_kept, |_| true).map(Into::into))
}

/// Whether a function stays even if nothing in the module refers to it.
pub fn is_root(function: &Function) -> bool {
    let is_exported =
        !function.placement.linkage.is_discardable() && kernel_of_body(function.name).is_none();
    function.is_definition() && (is_exported || function.signature.is_kernel())
}

/// The module without the globals that neither these roots nor metadata lead to, if it has any.
pub(super) fn remove_unreached(
    program: &Program,
    is_root_function: impl Fn(&Function) -> bool,
    is_root_variable: impl Fn(&Variable) -> bool,
) -> Option<Module> {
    let module = &*program.module;
    let references = References::new(module);
    let comdats = Comdats::new(module);
    let functions = module.functions.iter().map(|bound| is_root_function(&bound.item));
    let variables = module.variables.iter().map(|bound| is_root_variable(&bound.item));
    let nodes = functions.chain(variables).enumerate();
    let roots = nodes.filter(|&(_, is_root)| is_root).map(|(node, _)| node);
    let pinned = program.pinned.iter().filter_map(|&name| references.node_of(name));
    let is_live = reachable(references.node_count(), roots.chain(pinned), |node| {
        references.referenced_by(node).chain(comdats.next_member.get(&node).copied())
    });

    let is_used = |comdat| comdats.first_member.get(&comdat).is_some_and(|&node| is_live[node]);
    if !is_live.contains(&false) && module.comdats.iter().all(|&(comdat, _)| is_used(comdat)) {
        return None;
    }
    let (live_functions, live_variables) = is_live.split_at(module.functions.len());
    let mut result = module.clone();
    retain_by_index(&mut result.functions, live_functions);
    retain_by_index(&mut result.variables, live_variables);
    result.comdats.retain(|&(comdat, _)| is_used(comdat));
    Some(result)
}

/// The members of a comdat stay or go together, so the search sees them as a ring of references.
#[derive(Default)]
struct Comdats {
    first_member: FxHashMap<Symbol, usize>,
    next_member: FxHashMap<usize, usize>,
}

impl Comdats {
    fn new(module: &Module) -> Comdats {
        let functions = module.functions.iter().map(|it| it.item.placement.comdat(it.item.name));
        let variables = module.variables.iter().map(|it| it.item.placement.comdat(it.item.name));
        let mut comdats = Comdats::default();
        for (node, comdat) in functions.chain(variables).enumerate() {
            let Some(comdat) = comdat else { continue };
            // The new member goes between the first one and its successor.
            let first = *comdats.first_member.entry(comdat).or_insert(node);
            let successor = comdats.next_member.insert(first, node).unwrap_or(first);
            comdats.next_member.insert(node, successor);
        }
        comdats
    }
}

fn retain_by_index<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let all = std::mem::take(items).into_iter().zip(is_kept);
    items.extend(all.filter(|(_, is_kept)| **is_kept).map(|(item, _)| item));
}
