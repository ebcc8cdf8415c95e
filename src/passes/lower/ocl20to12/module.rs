//! The part of the lowering that belongs to no function.

use rustc_hash::FxHashSet;

use super::features::{in_const, noun};
use super::{advice, claims_version1, feature_error, generic_space, targets_version1};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::opencl::{version2_builtin, version2_type};
use crate::passes::lower::Options;

const GLOBAL_SPACE: u32 = 1;

/// For a 1.x device: checks the variables, drops unused 2.0 declarations and sets the version.
pub fn lower_module(module: &mut Module, options: &Options) -> Vec<Diagnostic> {
    if !targets_version1(options) {
        return Vec::new();
    }
    remove_unused_declarations(module);
    if !claims_version1(&module.target) {
        let node = Md::tuple([Md::i32(1), Md::i32(2)]);
        module.metadata.set_named("opencl.ocl.version", vec![node.clone()]);
        module.metadata.set_named("opencl.spir.version", vec![node]);
        module.target.opencl_version = Some((1, 2));
    }
    let generic = generic_space(&module.target);
    module.variables.iter().filter_map(|bound| check(&bound.item, generic)).collect()
}

fn check(variable: &Variable, generic: Option<u32>) -> Option<Diagnostic> {
    if variable.is_alias() || variable.name.as_str().starts_with("llvm.") {
        return None;
    }
    let place = Place::Global(variable.name);
    if variable.placement.address_space == GLOBAL_SPACE {
        let what = format!("program-scope global variable `{}`", variable.name);
        let help = "declare it `constant`, or keep it in a buffer that the host passes in";
        return Some(feature_error(&what, place).help(help));
    }
    let of = |ty| version2_type(ty, generic);
    let feature = of(Type::opaque_pointer(variable.placement.address_space))
        .or_else(|| of(variable.ty))
        .or_else(|| in_const(variable.value.as_ref()?, &of))?;
    Some(feature_error(noun(feature), place).help(advice(feature)))
}

fn remove_unused_declarations(module: &mut Module) {
    let generic = generic_space(&module.target);
    let is_version2 = |function: &Function| {
        let mut types =
            function.signature.params().iter().copied().chain([function.signature.result()]);
        version2_builtin(function.name.as_str()).is_some()
            || types.any(|ty| version2_type(ty, generic).is_some())
    };
    let functions = || module.functions.iter().map(|bound| &*bound.item);
    let declarations = functions().filter(|f| !f.is_definition() && is_version2(f));
    let mut unused: FxHashSet<Symbol> = declarations.map(|function| function.name).collect();
    if unused.is_empty() {
        return;
    }
    let mut keep = |name| _ = unused.remove(&name);
    functions().for_each(|function| function.for_each_global(&mut keep));
    let in_nodes = module.metadata.nodes.iter().flat_map(|(_, node)| node.operands());
    let in_nodes = in_nodes.filter_map(|md| if let Md::Const(c) = md { Some(c) } else { None });
    let in_variables = module.variables.iter().filter_map(|bound| bound.item.value.as_ref());
    in_variables.chain(in_nodes).for_each(|constant| constant.for_each_global(&mut keep));
    module.functions.retain(|bound| !unused.contains(&bound.item.name));
}
