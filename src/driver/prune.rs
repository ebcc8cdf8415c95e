//! Removes the globals that nothing can reach.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Linkage, Module, Placement, Symbol};

/// Keeps what other modules can name, the kernels, `pinned`, and all that those refer to.
pub fn remove_unused(module: &mut Module, pinned: &[Symbol]) {
    let mut references = FxHashMap::<Symbol, Vec<Symbol>>::default();
    let mut comdats = FxHashMap::<Symbol, Vec<Symbol>>::default();
    let mut pending = pinned.to_vec();
    let mut add = |name: Symbol, placement: &Placement, is_root: bool, mut used: Vec<Symbol>| {
        // The members of a comdat stay or go together, so they refer to each other in a ring.
        if let Some(comdat) = placement.comdat(name) {
            let members = comdats.entry(comdat).or_default();
            used.extend(members.last());
            members
                .first()
                .iter()
                .for_each(|first| references.entry(**first).or_default().push(name));
            members.push(name);
        }
        references.insert(name, used);
        pending.extend(is_root.then_some(name));
    };
    let is_exported = |linkage: Linkage| !linkage.is_discardable();
    for function in module.functions.iter().map(|bound| &bound.item) {
        let mut used = Vec::new();
        function.for_each_global(&mut |name| used.push(name));
        let is_root = function.is_definition()
            && (is_exported(function.placement.linkage) || function.signature.is_kernel());
        add(function.name, &function.placement, is_root, used);
    }
    for variable in module.variables.iter().map(|bound| &bound.item) {
        let mut used = Vec::new();
        variable.value.iter().for_each(|value| value.for_each_global(&mut |name| used.push(name)));
        add(
            variable.name,
            &variable.placement,
            variable.value.is_some() && is_exported(variable.placement.linkage),
            used,
        );
    }

    let mut live = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if live.insert(name) {
            pending.extend(references.get(&name).into_iter().flatten());
        }
    }
    module.functions.retain(|function| live.contains(&function.item.name));
    module.variables.retain(|variable| live.contains(&variable.item.name));
    module
        .comdats
        .retain(|comdat| comdats.get(&comdat.0).is_some_and(|members| live.contains(&members[0])));
}
