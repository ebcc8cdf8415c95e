//! What one global says of another: addresses, and calls against what they call.

mod convergence;
mod variables;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ATTRIBUTE, CALL, CALLEE_TYPE, Check, GLOBAL, INTRINSIC, TYPE, fault, intrinsics, require,
};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

#[derive(Clone, Copy)]
enum GlobalRef<'a> {
    Function(&'a Bound<Function>),
    Variable(&'a Variable),
}

struct GlobalChecker<'a> {
    by_name: FxHashMap<Symbol, GlobalRef<'a>>,
    layout: &'a DataLayout,
    /// Where functions are. LLVM takes that from the triple if there is no layout.
    program_space: Option<u32>,
    renamed: &'a FxHashMap<Symbol, Option<Symbol>>,
    /// The variables that only the linker reads.
    lists: [Symbol; 4],
    speculatable: Attribute,
    is_shader: bool,
    /// The intrinsics with `immarg` parameters that only their declarations tell of.
    has_immediates: FxHashSet<Symbol>,
    /// The aliases whose whole chains were found valid, so that a long one is followed only once.
    sound_aliases: RefCell<FxHashSet<Symbol>>,
}

/// Checks the functions in `part`. The variables go with the first.
pub(super) fn check(module: &Module, part: std::ops::Range<usize>) -> Vec<Diagnostic> {
    let checker = GlobalChecker::new(module);
    let mut found = Vec::new();
    if part.start == 0 {
        for Bound { item: variable, .. } in &module.variables {
            if let Err(fault) = checker.variable(variable) {
                found.push(fault.at(Place::Global(variable.name)));
            }
        }
    }
    for Bound { item: function, .. } in &module.functions[part] {
        checker.calls(function, &mut found);
        if function.has_convergence_tokens()
            && let Err(error) = convergence::check(&checker, function)
        {
            found.push(*error);
        }
        checker.constants(function, &mut found);
    }
    found
}

impl<'a> GlobalChecker<'a> {
    fn new(module: &'a Module) -> GlobalChecker<'a> {
        let functions = module.functions.iter().map(|it| (it.item.name, GlobalRef::Function(it)));
        let variables =
            module.variables.iter().map(|it| (it.item.name, GlobalRef::Variable(&it.item)));
        let has_immediates = |function: &&Function| {
            function.name.is_llvm_reserved()
                && !intrinsics::has_type(function.name)
                && function.signature.has_param_with("immarg")
        };
        let with_immediates = module.functions.iter().map(|it| &*it.item).filter(has_immediates);
        let knows_layout = module.layout_text.is_some() || module.target.triple.is_none();
        GlobalChecker {
            by_name: functions.chain(variables).collect(),
            layout: &module.target.layout,
            program_space: knows_layout.then_some(module.target.layout.program_space),
            renamed: &module.renamed,
            lists: ["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"]
                .map(Symbol::new),
            speculatable: Attribute::flag("speculatable"),
            is_shader: module.target.is_shader(),
            has_immediates: with_immediates.map(|function| function.name).collect(),
            sound_aliases: RefCell::default(),
        }
    }

    /// Checks the addresses in a function's constants. A fault goes to the constant's first user.
    fn constants(&self, function: &Function, found: &mut Vec<Diagnostic>) {
        for (constant, id) in function.consts().iter().zip(0..) {
            if let Err(fault) = self.addresses(constant, true) {
                let uses = |&inst: &InstId| function.operands(inst).contains(&ConstId(id).into());
                let user = function.inst_ids().find(uses);
                let place = user.map_or(Place::Global(function.name), |i| Place::of(function, i));
                found.push(fault.at(place));
            }
        }
    }

    /// Checks each address within a constant against the global that it names.
    fn addresses(&self, constant: &Const, may_be_called: bool) -> Check {
        match constant.kind {
            ConstKind::Global(name) if self.lists.contains(&name) => {
                Err(fault!(GLOBAL, "nothing may use `@{name}`"))
            }
            ConstKind::Wrapped(ref wrapped) if wrapped.0 == "dso_local_equivalent" => {
                let global = wrapped.1[0].as_global().and_then(|name| self.by_name.get(&name));
                let fits = !matches!(global, Some(GlobalRef::Variable(it)) if it.ty.as_function().is_none());
                require!(fits, GLOBAL, "`dso_local_equivalent` needs a function");
                self.addresses(&wrapped.1[0], may_be_called)
            }
            ConstKind::BlockAddress(function, label) => {
                self.block_address(constant.ty, function, label)
            }
            ConstKind::Global(name) if !may_be_called && name.is_llvm_reserved() => {
                let fits = !matches!(self.by_name.get(&name), Some(GlobalRef::Function(_)));
                require!(fits, INTRINSIC, "`@{name}` can only be called");
                Ok(())
            }
            _ => {
                for child in constant.children() {
                    self.addresses(child, may_be_called)?;
                }
                Ok(())
            }
        }
    }

    fn block_address(&self, ty: Type, name: Symbol, label: Symbol) -> Check {
        let Some(GlobalRef::Function(Bound { item, binding })) = self.by_name.get(&name) else {
            return Err(fault!(GLOBAL, "`blockaddress` needs a function, which `@{name}` is not"));
        };
        let fits = ty.address_space() == Some(item.placement.address_space);
        require!(fits, TYPE, "a `{ty}` is not in the address space of `@{name}`");
        let block = match label.as_str().strip_prefix(CONTENT_MARK) {
            Some(digits) => {
                let number = digits.parse().unwrap_or(0);
                let found = binding.block_numbers.iter().find(|&&(own, _)| own == number);
                found.map(|&(_, block)| block as usize)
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
            Some(GlobalRef::Function(callee)) => Some(callee.item.signature),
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
            if (is_speculatable(call) || self.has_immediates.contains(&name))
                && let Err(fault) = promises(function, inst, name, declared)
            {
                found.push(fault.at(Place::of(function, inst)));
            }
            if declared.ty != call.ty {
                let place = Place::of(function, inst);
                found.push(self.type_mismatch(name, declared.ty, call.ty, place));
            }
        }
    }

    /// LLVM lets a function be called as another type, unless it is an intrinsic. SPIR-V does not.
    #[cold]
    fn type_mismatch(
        &self,
        name: Symbol,
        declared: Type,
        called: Type,
        place: Place,
    ) -> Diagnostic {
        let message = format!("`@{name}` has type `{declared}`, but is called as `{called}`");
        let diagnostic = if name.is_llvm_reserved() {
            Diagnostic::error(INTRINSIC, place, message)
        } else if self.is_shader {
            Diagnostic::error(CALL, place, message)
        } else {
            Diagnostic::warning(CALLEE_TYPE, place, message)
                .note("what such a call does is undefined, or depends on the target")
        };
        diagnostic.related(Place::Global(name), "it is declared here")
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
