//! Variables, aliases, module flags, and calls against what they call.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::operations::{self, is_data};
use super::{CALLEE_TYPE, Check, GLOBAL, INTRINSIC, METADATA, TYPE, fault, require};
use super::{headers, intrinsics};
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
        sound_aliases: RefCell::default(),
    };

    let mut found = Vec::new();
    for variable in variables.filter(|_| part.start == 0) {
        found.extend(globals.variable(variable).err().map(|f| f.at(Place::Global(variable.name))));
    }
    for Bound { item: function, .. } in &module.functions[part.clone()] {
        globals.calls(function, &mut found);
        for (constant, id) in function.consts().iter().zip(0..) {
            if let Err(fault) = globals.block_addresses(constant) {
                let uses = |&inst: &InstId| function.operands(inst).contains(&ConstId(id).into());
                let user = function.inst_ids().find(uses);
                let place = user.map_or(Place::Global(function.name), |i| Place::of(function, i));
                found.push(fault.at(place));
            }
        }
    }
    let (is_last, mut seen) = (part.end == module.functions.len(), FxHashSet::default());
    for list in ["llvm.module.flags", "llvm.ident"].into_iter().filter(|_| is_last) {
        for entry in module.metadata.named(list) {
            let verdict = match list {
                "llvm.ident" => producer(module.metadata.operands(entry)),
                _ => module_flag(&module.metadata, entry, &mut seen),
            };
            let place = match entry {
                Md::Ref(number) => Place::Node(*number),
                _ => Place::NamedMetadata(Symbol::new(list)),
            };
            found.extend(verdict.err().map(|fault| fault.at(place)));
        }
    }
    found
}

impl<'a> Globals<'a> {
    fn variable(&self, variable: &Variable) -> Check {
        let Variable { name, kind, placement, ty, value, .. } = variable;
        headers::linkage(*name, placement, value.is_some())?;
        value.iter().try_for_each(|value| operations::constant(value, self.layout))?;
        value.iter().try_for_each(|value| self.block_addresses(value))?;
        match (kind, value) {
            (VariableKind::Alias | VariableKind::IFunc, Some(value)) => {
                return self.alias(variable, value);
            }
            (_, Some(value)) => {
                let found = value.ty;
                require!(found == *ty, TYPE, "the initialiser has type `{found}`, not `{ty}`");
                require!(ty.is_sized(), GLOBAL, "`{ty}` has no size, so it cannot be initialised");
            }
            (_, None) => {}
        }
        let is_scalable = ty.is_vector() && ty.lanes().is_none();
        require!(is_data(*ty) && !is_scalable, GLOBAL, "a variable cannot have type `{ty}`");
        let element = match ty.kind() {
            TypeKind::Array { element, .. } => Some(element),
            _ => None,
        };
        let is_appending = placement.linkage == Linkage::Appending;
        require!(!is_appending || element.is_some(), GLOBAL, "only an array can be `appending`");
        if placement.linkage == Linkage::Common {
            let fits = *kind == VariableKind::Global
                && value.as_ref().is_some_and(Const::is_zero)
                && placement.comdat(*name).is_none();
            require!(fits, GLOBAL, "a `common` variable is zero, not constant and in no comdat");
        }

        let (fits, members) = match name.as_str() {
            "llvm.used" | "llvm.compiler.used" => {
                (element.is_none_or(Type::is_pointer), "pointers")
            }
            "llvm.global_ctors" | "llvm.global_dtors" => {
                let is_entry = |entry: Type| matches!(entry.struct_body(), Some(([Type::I32, run, data], _)) if run.is_pointer() && data.is_pointer());
                (element.is_none_or(is_entry), "`{ i32, ptr, ptr }`")
            }
            _ => return Ok(()),
        };
        let fits = fits && (is_appending || value.is_none());
        require!(fits, GLOBAL, "`@{name}` must be an `appending` array of {members}");
        Ok(())
    }

    fn alias(&self, alias: &Variable, value: &Const) -> Check {
        let (kind, linkage) = (alias.kind.keyword(), alias.placement.linkage);
        let fits = !matches!(linkage, Linkage::Common | Linkage::Appending);
        require!(fits, GLOBAL, "an {kind} cannot have `{}` linkage", linkage.keyword());
        let is_address = matches!(value.kind, ConstKind::Global(_) | ConstKind::Expr(_));
        require!(is_address && value.ty.is_pointer(), GLOBAL, "an {kind} must point at a global");
        let mut names = Vec::new();
        value.for_each_global(&mut |name| names.push(name));
        if alias.kind == VariableKind::IFunc {
            let fits = names.iter().any(|name| match self.by_name.get(name) {
                Some(Global::Function(Bound { item: f, .. })) => {
                    f.is_definition() && f.signature.result().is_pointer()
                }
                Some(Global::Variable(variable)) => variable.is_alias(),
                None => false,
            });
            require!(fits, GLOBAL, "a resolver must be a defined function that returns a pointer");
            return Ok(());
        }
        let (ty, found) = (alias.ty, value.ty);
        let fits = found.pointee().is_none_or(|pointee| pointee == ty);
        require!(fits, TYPE, "an alias of `{ty}` cannot point at a `{found}`");

        let (mut seen, mut sound) = (FxHashSet::default(), self.sound_aliases.borrow_mut());
        let mut is_tangled = false;
        while let Some(name) = names.pop() {
            is_tangled |= seen.contains(&name);
            require!(name != alias.name, GLOBAL, "the alias `@{name}` points at itself");
            let (is_defined, placement) = match self.by_name.get(&name) {
                Some(Global::Function(Bound { item, .. })) => {
                    (item.is_definition(), &item.placement)
                }
                Some(Global::Variable(variable)) => {
                    if variable.kind == VariableKind::Alias && seen.insert(name) {
                        let fits = !variable.placement.linkage.is_interposable();
                        require!(fits, GLOBAL, "the linker may replace the alias `@{name}`");
                        let mut add = |name| names.push(name);
                        let value = variable.value.iter().filter(|_| !sound.contains(&name));
                        value.for_each(|value| value.for_each_global(&mut add));
                    }
                    (variable.value.is_some(), &variable.placement)
                }
                None => continue,
            };
            let is_copy = |linkage| linkage == Linkage::AvailableExternally;
            let fits = is_defined && is_copy(placement.linkage) == is_copy(linkage);
            require!(fits, GLOBAL, "an alias must point at a definition, which `@{name}` is not");
        }
        // A cycle is reported only by its members, so those must still be followed.
        if !is_tangled {
            sound.extend(seen.into_iter().chain([alias.name]));
        }
        Ok(())
    }

    fn block_addresses(&self, constant: &Const) -> Check {
        let ConstKind::BlockAddress(name, label) = constant.kind else {
            return constant.children().iter().try_for_each(|child| self.block_addresses(child));
        };
        let Some(Global::Function(Bound { item, binding })) = self.by_name.get(&name) else {
            return Err(fault!(GLOBAL, "`blockaddress` needs a function, which `@{name}` is not"));
        };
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
        for inst in function.inst_ids() {
            let Some(call) = function[inst].op.signature() else { continue };
            let Some(name) = function.callee(inst) else { continue };
            let Some(declared) = callee(name).filter(|declared| declared.ty != call.ty) else {
                continue;
            };
            let (declared, called, place) = (declared.ty, call.ty, Place::of(function, inst));
            let message = format!("`@{name}` has type `{declared}`, but is called as `{called}`");
            let diagnostic = match intrinsics::is_reserved(name) {
                true => Diagnostic::error(INTRINSIC, place, message),
                false => Diagnostic::warning(CALLEE_TYPE, place, message)
                    .note("what such a call does is undefined, or depends on the target"),
            };
            found.push(diagnostic.related(Place::Global(name), "it is declared here"));
        }
    }
}

fn producer(operands: &[Md]) -> Check {
    require!(matches!(operands, [Md::String(_)]), METADATA, "a producer's name is one string");
    Ok(())
}

fn module_flag<'a>(metadata: &'a Metadata, flag: &'a Md, seen: &mut FxHashSet<&'a str>) -> Check {
    const REQUIRE: i64 = 3;
    let [behaviour, Md::String(name), value] = metadata.operands(flag) else {
        return Err(fault!(METADATA, "a module flag must hold a behaviour, a name and a value"));
    };
    let behaviour = behaviour.as_int().unwrap_or(0);
    require!((1..=8).contains(&behaviour), METADATA, "a flag's behaviour is a number from 1 to 8");
    let (fits, wanted) = match behaviour {
        REQUIRE => (matches!(metadata.operands(value), [Md::String(_), _]), "a name and a value"),
        5 | 6 => (metadata.node(value).is_some(), "a node"),
        7 | 8 => (value.as_int().is_some(), "an integer"),
        _ => (true, ""),
    };
    require!(fits, METADATA, "with behaviour {behaviour}, a flag's value must be {wanted}");
    require!(
        behaviour == REQUIRE || seen.insert(name),
        METADATA,
        "the flag \"{name}\" is set twice"
    );
    Ok(())
}
