//! The module's part of legalisation: variables and declarations get the types with which the
//! functions now refer to them, and the intrinsics that were expanded are no longer declared.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::limits::Limits;
use super::retype::unlowered_constant;
use super::survey::{Survey, constant_features, signature_features};
use crate::builtins::Intrinsic;
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::module::{ModuleContext, ModuleResult};

pub fn run(program: &Program, _: &mut dyn ModuleContext) -> ModuleResult {
    let module = &*program.module;
    let limits = Limits::of(&module.target);
    let expanded = expanded_intrinsics(program, limits);
    let has_lacking_structs = module.types.iter().any(|&(_, ty)| limits.lacks_value(ty));
    if expanded.is_empty()
        && !has_lacking_structs
        && !module.variables.iter().any(|it| variable_needs_retyping(&it.item, limits))
        && !module.functions.iter().any(|it| declaration_needs_retyping(&it.item, limits))
    {
        return Ok(None);
    }

    let mut result = module.clone();
    result.functions.retain(|function| !expanded.contains(&function.item.name));
    for Bound { item: function, .. } in &mut result.functions {
        if declaration_needs_retyping(function, limits) {
            Arc::make_mut(function).signature = limits.signature(function.signature);
        }
    }
    for Bound { item: variable, .. } in &mut result.variables {
        if variable_needs_retyping(variable, limits) {
            let error = || vec![unlowered_constant(Place::Global(variable.name))];
            *variable = Arc::new(retype_variable(variable, limits).ok_or_else(error)?);
        }
    }
    if has_lacking_structs && !may_mention_lacking_types(program, limits) {
        result.types.retain(|&(_, ty)| !limits.lacks_value(ty));
    }
    Ok(Some(result.into()))
}

/// Whether such a type may be left, in an instruction that has no lowering or in metadata.
fn may_mention_lacking_types(program: &Program, limits: Limits) -> bool {
    let mut functions = program.module.functions.iter().map(|bound| &bound.item);
    !program.pinned.is_empty()
        || functions.any(|it| it.is_definition() && Survey::of(it, limits).has_lacking_types)
}

/// The declared intrinsics that the target lacks, and that nothing calls any more.
fn expanded_intrinsics(program: &Program, limits: Limits) -> FxHashSet<Symbol> {
    let functions = || program.module.functions.iter().map(|bound| &bound.item);
    let is_lacking = |function: &Function| {
        function.name.is_llvm_reserved() && limits.lacks_value(function.signature.ty)
            || Intrinsic::named(function.name).is_some_and(|it| !it.is_within(limits.capabilities))
    };
    let mut unused: FxHashSet<Symbol> =
        functions().filter(|it| is_lacking(it)).map(|function| function.name).collect();
    if unused.is_empty() {
        return unused;
    }
    for function in functions() {
        function.for_each_global(&mut |name| _ = unused.remove(&name));
    }
    unused.retain(|name| !program.pinned.contains(name));
    unused
}

fn declaration_needs_retyping(function: &Function, limits: Limits) -> bool {
    !function.is_definition()
        && limits.lacks(signature_features(function.signature))
        && !function.name.is_llvm_reserved()
}

fn variable_needs_retyping(variable: &Variable, limits: Limits) -> bool {
    limits.memory_type(variable.ty) != variable.ty
        || variable.value.as_ref().is_some_and(|value| limits.lacks(constant_features(value)))
}

fn retype_variable(old: &Variable, limits: Limits) -> Option<Variable> {
    let mut new = Variable { ty: limits.memory_type(old.ty), ..old.clone() };
    if let Some(value) = &old.value {
        let convert = if old.is_alias() { Limits::value_constant } else { Limits::memory_constant };
        new.value = Some(convert(limits, value)?);
    }
    let relied_on_type = !old.is_alias() && new.ty != old.ty && old.placement.align().is_none();
    if relied_on_type && let Some(align) = limits.layout.align(old.ty) {
        new.placement.properties.push(Property::Align(Align::new(align)));
    }
    Some(new)
}
