//! Putting a module together from its functions, with just the variables, declarations and types
//! that they need.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::Body;
use super::entities::Traits;
use super::lower::{
    LoweredFunction, kernel_body_symbol, with_own_slots, without_kernel_convention,
};
use super::outline::Outline;
use crate::builtins::kernel_of_body;
use crate::front::{Revision, Validity};
use crate::ir::*;

/// Each body that has been lowered belongs in it.
pub fn assemble(outline: &Outline, bodies: &[Arc<Body>]) -> Module {
    let language = &outline.language;
    let mut module = Module {
        target: language.target.clone(),
        dialect: Dialect { debug_records: true, splats: true, locations: false },
        source_filename: outline
            .files
            .tried
            .first()
            .map(|(path, _)| escape(path.as_os_str().as_encoded_bytes())),
        layout_text: Some(language.rules.layout_text()),
        ..Module::default()
    };
    let lowered: Vec<&LoweredFunction> =
        bodies.iter().filter_map(|body| body.lowered.as_ref()).collect();
    let binding = Arc::<Binding>::default();
    let used = used_symbols(outline, bodies);
    let functions = functions(outline, bodies, &lowered, &used);
    module.functions =
        functions.into_iter().map(|item| Bound { item, binding: binding.clone() }).collect();
    let mut variables = variables(outline, &lowered);
    if !used.is_empty() {
        variables.push(used_list(&used).into());
    }
    module.variables =
        variables.into_iter().map(|item| Bound { item, binding: binding.clone() }).collect();
    name_nameless_variables(&mut module);
    let own_types = module.variables.iter().map(|variable| &variable.item.ty);
    module.types = named_types(
        own_types.chain(&outline.types).chain(lowered.iter().flat_map(|it| &it.mentions.types)),
    );
    let (major, minor) = language.rules.version;
    let version = Md::tuple([Md::i32(major.into()), Md::i32(minor.into())]);
    module.metadata.set_named("opencl.ocl.version", vec![version.clone()]);
    module.metadata.set_named("opencl.spir.version", vec![version]);
    module
}

/// The definitions in the order of the source, and then whatever else they call.
fn functions(
    outline: &Outline,
    bodies: &[Arc<Body>],
    lowered: &[&LoweredFunction],
    used: &[Symbol],
) -> Vec<Arc<Function>> {
    let mut functions: Vec<Arc<Function>> = lowered.iter().map(|it| it.function.clone()).collect();
    let mut known: FxHashSet<Symbol> = functions.iter().map(|function| function.name).collect();
    for callee in
        lowered.iter().flat_map(|it| &it.mentions.callees).filter(|it| known.insert(it.name))
    {
        functions
            .push(callable_copy(outline, bodies, callee.name).unwrap_or_else(|| callee.clone()));
    }
    for &symbol in used.iter().filter(|it| !known.contains(it)) {
        functions.extend(callable_copy(outline, bodies, symbol));
    }
    functions
}

/// The functions that have the attribute `used`, with the callable copies of those that are kernels.
fn used_symbols(outline: &Outline, bodies: &[Arc<Body>]) -> Vec<Symbol> {
    let mut used = Vec::new();
    for (function, body) in outline.functions.iter().zip(bodies) {
        let callee = &function.header.callee;
        if callee.traits.contains(Traits::USED) && body.lowered.is_some() {
            used.push(callee.symbol);
            if callee.traits.contains(Traits::KERNEL) {
                used.push(kernel_body_symbol(callee.symbol));
            }
        }
    }
    used
}

/// The variable that keeps the passes from removing them.
fn used_list(used: &[Symbol]) -> Variable {
    let pointer = Type::opaque_pointer(0);
    let ty = Type::array(pointer, used.len() as u64);
    let addresses = used.iter().map(|&symbol| Const::global(pointer, symbol));
    Variable {
        name: Symbol::new("llvm.compiler.used"),
        kind: VariableKind::Global,
        placement: Placement {
            linkage: Linkage::Appending,
            properties: vec![Property::Text(Symbol::new("section \"llvm.metadata\""))],
            ..Placement::external(1)
        },
        externally_initialized: false,
        ty,
        value: Some(Const::aggregate(ty, addresses.collect())),
        attributes: Attributes::NONE,
        attachments: Vec::new(),
    }
}

/// `None` unless the symbol is that of the copy of a kernel which is defined here.
fn callable_copy(outline: &Outline, bodies: &[Arc<Body>], symbol: Symbol) -> Option<Arc<Function>> {
    let index = *outline.function_symbols.get(&Symbol::new(kernel_of_body(symbol)?))?;
    let body = &bodies[index];
    let is_exported = outline.functions[index].header.callee.traits.contains(Traits::USED);
    let kernel = &*body.lowered.as_ref()?.function;
    let copy = || {
        let mut copy = kernel.clone();
        copy.name = kernel_body_symbol(kernel.name);
        copy.signature = without_kernel_convention(kernel.signature);
        copy.placement.linkage = if is_exported { Linkage::External } else { Linkage::Internal };
        copy.attachments.clear();
        Arc::new(if kernel.subprogram().is_some() { with_own_slots(copy) } else { copy })
    };
    Some(body.callable_copy.get_or_init(copy).clone())
}

/// Those of the file that others can see or that something names, and then those of its functions.
fn variables(outline: &Outline, lowered: &[&LoweredFunction]) -> Vec<Arc<Variable>> {
    let of_file: FxHashMap<Symbol, &Arc<Variable>> =
        outline.variables.iter().map(|it| (it.variable.name, &it.variable)).collect();
    let externs = lowered.iter().flat_map(|it| &it.mentions.externs);
    let visible = of_file.values().copied().filter(|it| !it.placement.linkage.is_local());
    let mut pending: Vec<Symbol> =
        visible.chain(externs.clone()).map(|variable| variable.name).collect();
    let mut needed = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if needed.insert(name)
            && let Some(value) = of_file.get(&name).and_then(|it| it.value.as_ref())
        {
            value.for_each_global(&mut |inner| pending.push(inner));
        }
    }
    let own = lowered.iter().flat_map(|it| &it.mentions.variables).map(|placed| &placed.variable);
    let defined = outline.variables.iter().map(|it| &it.variable);
    let declared = outline.externs.iter().chain(externs);
    let is_needed = |variable: &&Arc<Variable>| needed.contains(&variable.name);
    let mut known = FxHashSet::default();
    let all = defined.filter(is_needed).chain(own).chain(declared.filter(is_needed));
    all.filter(|variable| known.insert(variable.name)).cloned().collect()
}

/// `.str`, `.str.1` and so on.
fn name_nameless_variables(module: &mut Module) {
    let mut counts = FxHashMap::<&str, usize>::default();
    for variable in &module.variables {
        if let Some((stem, _)) = variable.item.name.as_str().split_once(CONTENT_MARK) {
            let count = counts.entry(stem).or_default();
            module.renamed.insert(variable.item.name, Some(numbered(stem, *count)));
            *count += 1;
        }
    }
}

fn numbered(stem: &str, count: usize) -> Symbol {
    if count == 0 && !stem.starts_with("__") {
        Symbol::new(stem)
    } else {
        Symbol::new(&format!("{stem}.{count}"))
    }
}

/// Each named struct within some types, with a name that no other has.
fn named_types<'a>(roots: impl Iterator<Item = &'a Type>) -> Vec<(Symbol, Type)> {
    let mut named = Vec::new();
    let mut seen = FxHashSet::default();
    let mut counts = FxHashMap::<Symbol, usize>::default();
    let mut pending = Vec::new();
    for &root in roots {
        pending.push(root);
        while let Some(ty) = pending.pop() {
            if !ty.is_aggregate() || !seen.insert(ty) {
                continue;
            }
            if let TypeKind::Named { stem, .. } = ty.kind() {
                let count = counts.entry(stem).or_default();
                named.push((numbered(stem.as_str(), *count), ty));
                *count += 1;
            }
            match ty.struct_body() {
                Some((fields, _)) => pending.extend(fields.iter().rev()),
                None => pending.extend(ty.member(0)),
            }
        }
    }
    named
}

/// What the front end makes is right by construction, so only a debug build spends time on this.
pub fn verify(revision: &mut Revision) {
    let module = revision.module.clone();
    for function in &module.functions {
        let errors = crate::verify::function(&function.item, &module.target);
        revision.diagnostics.extend(errors);
    }
    if revision.diagnostics.iter().any(|message| message.is_error()) {
        revision.validity = Validity::Invalid;
    }
}
