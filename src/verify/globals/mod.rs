//! What one global says of another: addresses, and calls against what they call.

mod convergence;
mod variables;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ATTRIBUTE, CALLEE_TYPE, Check, GLOBAL, INTRINSIC, TYPE, fault, intrinsics, require};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

#[derive(Clone, Copy)]
enum Global<'a> {
    Function(&'a Bound<Function>),
    Variable(&'a Variable),
}

struct Globals<'a> {
    by_name: FxHashMap<Symbol, Global<'a>>,
    layout: &'a DataLayout,
    /// Where functions are. LLVM takes that from the triple if there is no layout.
    program_space: Option<u32>,
    renamed: &'a FxHashMap<Symbol, Option<Symbol>>,
    /// The variables that only the linker reads.
    lists: [Symbol; 4],
    speculatable: Attribute,
    /// The intrinsics with `immarg` parameters that only their declarations tell of.
    has_immediates: FxHashSet<Symbol>,
    /// The aliases whose whole chains were found valid, so that a long one is followed only once.
    sound_aliases: RefCell<FxHashSet<Symbol>>,
}

pub(super) fn check(module: &Module, part: std::ops::Range<usize>) -> Vec<Diagnostic> {
    let functions = module.functions.iter();
    let variables = module.variables.iter().map(|bound| &*bound.item);
    let by_name = (functions.map(|function| (function.item.name, Global::Function(function))))
        .chain(variables.clone().map(|variable| (variable.name, Global::Variable(variable))));
    let globals = Globals {
        by_name: by_name.collect(),
        layout: &module.target.layout,
        program_space: (module.layout_text.is_some() || module.target.triple.is_none())
            .then_some(module.target.layout.program_space),
        renamed: &module.renamed,
        lists: ["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"]
            .map(Symbol::new),
        speculatable: Attribute::flag("speculatable"),
        has_immediates: (module.functions.iter().map(|bound| &*bound.item))
            .filter(|it| it.name.is_llvm_reserved() && !intrinsics::has_type(it.name))
            .filter_map(|it| it.signature.has_param_with("immarg").then_some(it.name))
            .collect(),
        sound_aliases: RefCell::default(),
    };

    let mut found = Vec::new();
    for variable in variables.filter(|_| part.start == 0) {
        found.extend(globals.variable(variable).err().map(|f| f.at(Place::Global(variable.name))));
    }
    for Bound { item: function, .. } in &module.functions[part] {
        globals.calls(function, &mut found);
        if function.has_convergence_tokens() {
            found.extend(convergence::check(&globals, function).err().map(|error| *error));
        }
        for (constant, id) in function.consts().iter().zip(0..) {
            if let Err(fault) = globals.addresses(constant, true) {
                let uses = |&inst: &InstId| function.operands(inst).contains(&ConstId(id).into());
                let user = function.inst_ids().find(uses);
                let place = user.map_or(Place::Global(function.name), |i| Place::of(function, i));
                found.push(fault.at(place));
            }
        }
    }
    found
}

impl Globals<'_> {
    /// Checks each address within a constant against the global that it names.
    fn addresses(&self, constant: &Const, may_be_called: bool) -> Check {
        match constant.kind {
            ConstKind::Global(name) if self.lists.contains(&name) => {
                Err(fault!(GLOBAL, "nothing may use `@{name}`"))
            }
            ConstKind::Wrapped(ref wrapped) if wrapped.0 == "dso_local_equivalent" => {
                let global = wrapped.1[0].as_global().and_then(|name| self.by_name.get(&name));
                let fits =
                    !matches!(global, Some(Global::Variable(it)) if it.ty.as_function().is_none());
                require!(fits, GLOBAL, "`dso_local_equivalent` needs a function");
                self.addresses(&wrapped.1[0], may_be_called)
            }
            ConstKind::BlockAddress(function, label) => {
                self.block_address(constant.ty, function, label)
            }
            ConstKind::Global(name) if !may_be_called && name.is_llvm_reserved() => {
                let fits = !matches!(self.by_name.get(&name), Some(Global::Function(_)));
                require!(fits, INTRINSIC, "`@{name}` can only be called");
                Ok(())
            }
            _ => constant
                .children()
                .iter()
                .try_for_each(|child| self.addresses(child, may_be_called)),
        }
    }

    fn block_address(&self, ty: Type, name: Symbol, label: Symbol) -> Check {
        let Some(Global::Function(Bound { item, binding })) = self.by_name.get(&name) else {
            return Err(fault!(GLOBAL, "`blockaddress` needs a function, which `@{name}` is not"));
        };
        let fits = ty.address_space() == Some(item.placement.address_space);
        require!(fits, TYPE, "a `{ty}` is not in the address space of `@{name}`");
        let block = match label.as_str().strip_prefix(CONTENT_MARK) {
            Some(digits) => {
                let number = digits.parse().unwrap_or(0);
                let found = binding.block_numbers.iter().find(|block| block.0 == number);
                found.map(|block| block.1 as usize)
            }
            None => item.blocks.iter().position(|b| item.name_text(b.name) == Some(label.as_str())),
        };
        require!(block.is_some(), GLOBAL, "`blockaddress` names a block that `@{name}` lacks");
        require!(block != Some(0), GLOBAL, "the entry block has no address");
        Ok(())
    }

    /// Compares each direct call with its callee's header.
    fn calls(&self, function: &Function, found: &mut Vec<Diagnostic>) {
        let callee = |name| match self.by_name.get(&name) {
            Some(Global::Function(callee)) => Some(callee.item.signature),
            _ => None,
        };
        if !function.mentions(|name| callee(name).is_some()) {
            return;
        }
        let is_speculatable =
            |signature: Signature| signature.attributes.list().contains(&self.speculatable);
        for inst in function.inst_ids() {
            let Some(call) = function[inst].op.signature() else { continue };
            let Some(name) = function.callee(inst) else { continue };
            let Some(declared) = callee(name) else { continue };
            if is_speculatable(call) || self.has_immediates.contains(&name) {
                let verdict = promises(function, inst, name, declared);
                found.extend(verdict.err().map(|fault| fault.at(Place::of(function, inst))));
            }
            if declared.ty == call.ty {
                continue;
            }
            let (declared, called, place) = (declared.ty, call.ty, Place::of(function, inst));
            let message = format!("`@{name}` has type `{declared}`, but is called as `{called}`");
            let diagnostic = match name.is_llvm_reserved() {
                true => Diagnostic::error(INTRINSIC, place, message),
                false => Diagnostic::warning(CALLEE_TYPE, place, message)
                    .note("what such a call does is undefined, or depends on the target"),
            };
            found.push(diagnostic.related(Place::Global(name), "it is declared here"));
        }
    }
}

/// Checks a call against the attributes of the function `name`.
#[cold]
fn promises(function: &Function, call: InstId, name: Symbol, declared: Signature) -> Check {
    let is_speculatable = |signature: Signature| signature.attributes.has("speculatable");
    // LLVM gives an intrinsic its attributes.
    let fits = name.is_llvm_reserved()
        || is_speculatable(declared)
        || !function[call].op.signature().is_some_and(is_speculatable);
    require!(fits, ATTRIBUTE, "this call is `speculatable`, but `@{name}` is not");
    let arguments = declared.param_attributes.iter().zip(function.arguments(call));
    for ((attributes, argument), number) in arguments.zip(1..) {
        let fits = argument.is_const() || !attributes.has("immarg");
        require!(fits, INTRINSIC, "argument {number} of `@{name}` must be a constant");
    }
    Ok(())
}
