//! Variables, aliases and ifuncs.

use rustc_hash::FxHashSet;

use super::{Global, Globals};
use crate::ir::*;
use crate::verify::{Check, GLOBAL, TYPE, headers, operations, require};

impl Globals<'_> {
    pub(super) fn variable(&self, variable: &Variable) -> Check {
        let Variable { name, kind, placement, ty, value, .. } = variable;
        headers::linkage(*name, placement, value.is_some())?;
        value.iter().try_for_each(|value| operations::constant(value, self.layout))?;
        value.iter().try_for_each(|value| self.addresses(value, false))?;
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
        let is_storable = ty.is_data()
            && !ty.restrictions().intersects(Restrictions::SCALABLE | Restrictions::NO_GLOBAL);
        require!(is_storable, GLOBAL, "a variable cannot have type `{ty}`");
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
                let is_named = |name| self.renamed.get(&name) != Some(&None);
                let is_member = |member| whole_global(member).is_some_and(is_named);
                let are_globals = |list| {
                    !Const::children(list).is_empty() && list.children().iter().all(is_member)
                };
                let fits = element.is_none_or(Type::is_pointer) && value.iter().all(are_globals);
                (fits, "pointers to globals with names")
            }
            "llvm.global_ctors" | "llvm.global_dtors" => {
                let is_entry = |entry: Type| match entry.struct_body() {
                    Some(([Type::I32, run, data], _)) => {
                        let fits = |space| self.program_space.is_none_or(|it| it == space);
                        run.address_space().is_some_and(fits) && data.is_pointer()
                    }
                    _ => false,
                };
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
}

/// The global whose own address a constant is, through any casts.
fn whole_global(constant: &Const) -> Option<Symbol> {
    let ConstKind::Expr(expr) = &constant.kind else { return constant.as_global() };
    let (base, indices) = expr.operands.split_first()?;
    whole_global(base).filter(|_| indices.iter().all(Const::is_zero))
}
