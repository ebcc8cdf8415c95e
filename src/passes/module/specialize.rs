//! The module's part in `infer-address-spaces`: function specialisation by address space.
//!
//! ```text
//! call @sum(generic %p)   ; %p is known to be global
//!   =>   call @sum.global(generic %p)   ; whose loads are from global memory
//! ```
//!
//! Starting from every definition, it asks which copies that one would call, and then which those
//! would, a level at a time. Signatures keep their generic pointers, so giving up is always right:
//! it does if the copies would be too large, or if the name of one is taken. Originals that nothing
//! calls any more are left to `globaldce`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ModuleContext, ModuleResult, NewModule, Pointers};
use crate::diagnostic::Diagnostic;
use crate::ir::{Bound, Function, Module, Program, Symbol};
use crate::passes::lower::ocl20to12::Duplicator;
use crate::passes::spaces::{self, Purpose, Variant};

/// Copies can multiply at each level of calls. None are made if they would have more instructions
/// than this many times the module's, and than the floor.
const GROWTH_FACTOR: usize = 4;
const GROWTH_FLOOR: usize = 20_000;

/// What takes the place of each original, or stands after it.
type Variants = FxHashMap<Symbol, Vec<Arc<Function>>>;

pub fn run(program: &Program, context: &mut dyn ModuleContext) -> ModuleResult {
    let module = &*program.module;
    let may_gain = module.target.spaces().has_generic()
        && spaces::has_one_width(&module.target)
        && context.any_function(spaces::has_generic_access);
    if !may_gain {
        return Ok(None);
    }
    let pointers = context.infer_pointers(Purpose::Optimize);
    let variants = find_variants(module, pointers).map_err(|fault| vec![*fault])?;
    Ok(variants.filter(|variants| !variants.is_empty()).map(|variants| install(module, variants)))
}

/// The originals that change, and the copies that they call. `None` if it gives up.
fn find_variants(
    module: &Module,
    pointers: &dyn Pointers,
) -> Result<Option<Variants>, Box<Diagnostic>> {
    let definitions = || module.functions.iter().map(|it| &it.item).filter(|it| it.is_definition());
    let sizes: FxHashMap<Symbol, usize> =
        definitions().map(|function| (function.name, function.inst_count())).collect();
    let mut budget = (sizes.values().sum::<usize>() * GROWTH_FACTOR).max(GROWTH_FLOOR);
    let mut taken_names: FxHashSet<Symbol> = module.address_types().map(|(name, _)| name).collect();
    let mut seen = FxHashSet::default();
    let mut variants = Variants::default();

    let mut level: Vec<Variant> =
        definitions().map(|it| Variant { original: it.name, spaces: Vec::new() }).collect();
    while !level.is_empty() {
        let mut next_level = Vec::new();
        for (variant, result) in level.iter().zip(pointers.specialize(&level)) {
            let Some(specialized) = result? else { continue };
            let function = &specialized.function;
            if function.name != variant.original && !taken_names.insert(function.name) {
                return Ok(None);
            }
            for callee in &specialized.callees {
                if seen.insert(callee.clone()) {
                    next_level.push(callee.clone());
                }
            }
            variants.entry(variant.original).or_default().push(function.clone());
        }
        // Before the copies are made, as one level can have any number of them.
        let size: usize = next_level.iter().map(|variant| sizes[&variant.original]).sum();
        let Some(rest) = budget.checked_sub(size) else { return Ok(None) };
        budget = rest;
        level = next_level;
    }
    Ok(Some(variants))
}

/// Copies stand after their original, in the order of their names.
fn install(module: &Module, mut variants: Variants) -> NewModule {
    let mut duplicator = Duplicator::new(&module.metadata);
    let mut functions = Vec::new();
    let mut copies = FxHashMap::default();
    for original in &module.functions {
        let name = original.item.name;
        let place_of_original = functions.len();
        functions.push(original.clone());
        let mut own_variants = variants.remove(&name).unwrap_or_default();
        own_variants.sort_by_key(|variant| variant.name);
        for item in own_variants {
            if item.name == name {
                functions[place_of_original].item = item;
                continue;
            }
            let binding = match item.subprogram() {
                Some(_) => Arc::new(duplicator.duplicate(&original.binding)),
                None => original.binding.clone(),
            };
            copies.insert(item.name, name);
            functions.push(Bound { item, binding });
        }
    }
    let module = Module { functions, metadata: duplicator.finish(), ..module.clone() };
    NewModule { module, copies }
}
