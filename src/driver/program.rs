//! The optimisations that follow the pipeline, as they depend on a function's callers.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::LazyDb;
use super::fork::Fork;
use super::{prune, schedule};
use crate::analysis::References;
use crate::back::llvm::{Template, Templates};
use crate::db::Db;
use crate::diagnostic::Diagnostic;
use crate::ir::{Bound, Function, Module, Symbol};
use crate::passes::Recipe;
use crate::passes::lower::ocl20to12::Duplicator;
use crate::passes::optimize::GLOBAL_DCE;
use crate::passes::spaces::{self, Purpose, Variant};

/// Copies can multiply at each level of calls. None are made if they would have more instructions
/// than this many times the module's, and than the floor.
const GROWTH_FACTOR: usize = 4;
const GROWTH_FLOOR: usize = 20_000;

/// What takes the place of each original, or stands after it.
type Variants = FxHashMap<Symbol, Vec<(Arc<Function>, Arc<Template>)>>;

/// `db` serves only the inference of spaces. Metadata mentions the `pinned` globals.
pub(super) fn optimize(
    db: &mut LazyDb,
    module: &mut Module,
    templates: &mut Templates,
    recipe: &Recipe,
    pinned: &[Symbol],
) -> Result<(), Box<Diagnostic>> {
    let pipeline = recipe.pipeline(&module.target);
    if !recipe.inspection.allows_last_step(&pipeline, module) {
        return Ok(());
    }
    let runs = |name| pipeline.iter().any(|pass| pass.name == name);
    let prune =
        |module: &mut Module| runs(GLOBAL_DCE).then(|| prune::remove_unused(module, pinned));
    prune(module);
    if runs(spaces::accesses::NAME)
        && spaces::has_spir_spaces(&module.target)
        && spaces::has_one_width(&module.target)
        && module.functions.par_iter().any(|function| spaces::has_generic_access(&function.item))
    {
        let variants = find_variants(db, module, recipe)?;
        if !variants.is_empty() {
            install(module, templates, variants);
            prune(module);
        }
    }
    Ok(())
}

/// The originals that change, and the copies that they call, a level at a time.
fn find_variants(
    db: &mut Db,
    module: &Module,
    recipe: &Recipe,
) -> Result<Variants, Box<Diagnostic>> {
    let references = References::new(module);
    db.load(module, &Recipe { passes: Some(Vec::new()), ..recipe.clone() }, &references);
    schedule::callees_first(module, &references, db.clone(), |db, index| {
        db.pointer_summary(module.functions[index].item.name, Purpose::Optimize);
    });

    let functions = || module.functions.iter().map(|it| &it.item).filter(|it| it.is_definition());
    let sizes: FxHashMap<Symbol, usize> =
        functions().map(|it| (it.name, it.inst_count())).collect();
    let mut budget = (sizes.values().sum::<usize>() * GROWTH_FACTOR).max(GROWTH_FLOOR);
    let mut names: FxHashSet<Symbol> = module.address_types().map(|entry| entry.0).collect();
    let mut level: Vec<Variant> =
        functions().map(|it| Variant { original: it.name, spaces: Vec::new() }).collect();
    let (mut variants, mut seen) = (Variants::default(), FxHashSet::default());
    while !level.is_empty() {
        let results: Vec<_> = Fork::run(|fork| {
            let specialize = |db: &mut Db, variant: &Variant| {
                fork.function(variant.original, || db.specialized_function(variant))
            };
            level.par_iter().map_with(db.clone(), specialize).collect()
        });
        for (variant, result) in std::mem::take(&mut level).into_iter().zip(results) {
            let Some(result) = result? else { continue };
            let (specialized, text) = &*result;
            let function = &specialized.function;
            if function.name != variant.original && !names.insert(function.name) {
                return Ok(Variants::default());
            }
            level.extend(specialized.callees.iter().filter(|&it| seen.insert(it.clone())).cloned());
            variants.entry(variant.original).or_default().push((function.clone(), text.clone()));
        }
        // Before the copies are made, as one level can have any number of them.
        match budget.checked_sub(level.iter().map(|variant| sizes[&variant.original]).sum()) {
            Some(rest) => budget = rest,
            None => return Ok(Variants::default()),
        }
    }
    Ok(variants)
}

/// Copies stand after their original, in the order of their names.
fn install(module: &mut Module, templates: &mut Templates, mut variants: Variants) {
    let mut duplicator = Duplicator::new(&module.metadata);
    for original in std::mem::take(&mut module.functions) {
        let (name, at) = (original.item.name, module.functions.len());
        let mut own = variants.remove(&name).unwrap_or_default();
        own.sort_by_key(|variant| variant.0.name);
        module.functions.push(original);
        for (item, text) in own {
            templates.insert(item.name, text);
            if item.name == name {
                module.functions[at].item = item;
                continue;
            }
            let mut binding = module.functions[at].binding.clone();
            if item.subprogram().is_some() {
                binding = Arc::new(duplicator.duplicate(&binding));
            }
            module.functions.push(Bound { item, binding });
        }
    }
    module.metadata = duplicator.finish();
}
