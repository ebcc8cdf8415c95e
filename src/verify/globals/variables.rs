//! Variables, aliases and ifuncs.

use rustc_hash::FxHashSet;

use super::{GlobalChecker, GlobalRef};
use crate::ir::*;
use crate::verify::{Check, GLOBAL, TYPE, headers, operations, require};

impl GlobalChecker<'_> {
    pub(super) fn variable(&self, variable: &Variable) -> Check {
        let Variable { name, kind, placement, ty, value, .. } = variable;
        headers::linkage(*name, placement, value.is_some())?;
        if let Some(value) = value {
            operations::constant(value, self.layout)?;
            self.addresses(value, false)?;
            if matches!(kind, VariableKind::Alias | VariableKind::IFunc) {
                return self.alias_or_ifunc(variable, value);
            }
            let found = value.ty;
            require!(found == *ty, TYPE, "the initialiser has type `{found}`, not `{ty}`");
            require!(ty.is_sized(), GLOBAL, "`{ty}` has no size, so it cannot be initialised");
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
        self.linker_list(variable, element)
    }

    /// Checks a variable such as `@llvm.used`, which is an array of `element`s if it is one at all.
    fn linker_list(&self, variable: &Variable, element: Option<Type>) -> Check {
        let Variable { name, placement, value, .. } = variable;
        let (has_right_members, members) = match name.as_str() {
            "llvm.used" | "llvm.compiler.used" => (
                element.is_none_or(Type::is_pointer)
                    && value.as_ref().is_none_or(|list| self.are_named_globals(list.children())),
                "pointers to globals with names",
            ),
            "llvm.global_ctors" | "llvm.global_dtors" => (
                element.is_none_or(|entry| self.is_constructor_entry(entry)),
                "`{ i32, ptr, ptr }`",
            ),
            _ => return Ok(()),
        };
        let fits =
            has_right_members && (placement.linkage == Linkage::Appending || value.is_none());
        require!(fits, GLOBAL, "`@{name}` must be an `appending` array of {members}");
        Ok(())
    }

    fn are_named_globals(&self, members: &[Const]) -> bool {
        let is_named = |name| self.renamed.get(&name) != Some(&None);
        !members.is_empty() && members.iter().all(|it| whole_global(it).is_some_and(is_named))
    }

    /// A priority, a function and its data.
    fn is_constructor_entry(&self, entry: Type) -> bool {
        let Some(([Type::I32, function, data], _)) = entry.struct_body() else { return false };
        let holds_code = |space| self.program_space.is_none_or(|it| it == space);
        function.address_space().is_some_and(holds_code) && data.is_pointer()
    }

    fn alias_or_ifunc(&self, alias: &Variable, value: &Const) -> Check {
        let kind = alias.kind.keyword();
        let linkage = alias.placement.linkage;
        let fits = !matches!(linkage, Linkage::Common | Linkage::Appending);
        require!(fits, GLOBAL, "an {kind} cannot have `{}` linkage", linkage.keyword());
        let is_address = matches!(value.kind, ConstKind::Global(_) | ConstKind::Expr(_));
        require!(is_address && value.ty.is_pointer(), GLOBAL, "an {kind} must point at a global");
        let mut names = Vec::new();
        value.for_each_global(&mut |name| names.push(name));
        if alias.kind == VariableKind::IFunc {
            let fits = names.iter().any(|&name| self.may_be_resolver(name));
            require!(fits, GLOBAL, "a resolver must be a defined function that returns a pointer");
            return Ok(());
        }
        let ty = alias.ty;
        let found = value.ty;
        let fits = found.pointee().is_none_or(|pointee| pointee == ty);
        require!(fits, TYPE, "an alias of `{ty}` cannot point at a `{found}`");
        self.alias_targets(alias, names)
    }

    fn may_be_resolver(&self, name: Symbol) -> bool {
        match self.by_name.get(&name) {
            Some(GlobalRef::Function(Bound { item, .. })) => {
                item.is_definition() && item.signature.result().is_pointer()
            }
            Some(GlobalRef::Variable(variable)) => variable.is_alias(),
            None => false,
        }
    }

    /// Follows the `names` in an alias's value, through other aliases, to their definitions.
    fn alias_targets(&self, alias: &Variable, mut names: Vec<Symbol>) -> Check {
        let linkage = alias.placement.linkage;
        let mut sound = self.sound_aliases.borrow_mut();
        let mut seen = FxHashSet::default();
        let mut may_have_cycle = false;
        while let Some(name) = names.pop() {
            may_have_cycle |= seen.contains(&name);
            require!(name != alias.name, GLOBAL, "the alias `@{name}` points at itself");
            let (is_defined, placement) = match self.by_name.get(&name) {
                Some(GlobalRef::Function(Bound { item, .. })) => {
                    (item.is_definition(), &item.placement)
                }
                Some(GlobalRef::Variable(variable)) => {
                    if variable.kind == VariableKind::Alias && seen.insert(name) {
                        let fits = !variable.placement.linkage.is_interposable();
                        require!(fits, GLOBAL, "the linker may replace the alias `@{name}`");
                        if let Some(value) = &variable.value
                            && !sound.contains(&name)
                        {
                            value.for_each_global(&mut |inner| names.push(inner));
                        }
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
        if !may_have_cycle {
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
