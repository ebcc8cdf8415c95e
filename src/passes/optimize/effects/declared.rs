//! What a function without a body may do: from the table of builtins, or else from its attributes.

use super::{ArgumentSet, EffectFlags, Effects, Intrinsic};
use crate::builtins::{self, Builtin, Convergence, Dialect, MemoryUse, Operation};
use crate::ir::*;

impl Effects {
    /// Of a function that the module only declares.
    pub fn of_declaration(name: Symbol, signature: Signature, target: &Target) -> Effects {
        if builtins::may_synchronize(name) {
            return Effects::UNKNOWN;
        }
        let Some(builtin) = certain_builtin(name, signature, target) else {
            return of_attributes(signature);
        };
        if let Some(effects) = of_builtin(builtin, signature) {
            return effects;
        }
        let mut effects = of_attributes(signature);
        if builtin.convergence() == Convergence::Unknown && effects.may_fault() {
            effects.flags |= EffectFlags::CONVERGENT;
        }
        effects
    }

    /// Whether a declaration is a function of OpenCL C of which the table tells all.
    pub(in crate::passes::optimize) fn are_in_table(
        name: Symbol,
        signature: Signature,
        target: &Target,
    ) -> bool {
        certain_builtin(name, signature, target).is_some_and(|builtin| {
            builtin.dialect() == Dialect::OpenCl && of_builtin(builtin, signature).is_some()
        })
    }
}

fn certain_builtin(name: Symbol, signature: Signature, target: &Target) -> Option<Builtin> {
    let builtin = builtins::resolve(name, &signature, target, || false).provided()?;
    builtin.is_certain_on(target).then_some(builtin)
}

/// `None` if the table leaves it to the attributes.
fn of_builtin(builtin: Builtin, signature: Signature) -> Option<Effects> {
    let faults = Effects::only(EffectFlags::MAY_FAULT);
    let stays = Effects::only(EffectFlags::SIDE_EFFECTS | EffectFlags::MAY_FAULT);
    let (first, second) = (ArgumentSet::only(0), ArgumentSet::only(1));
    // Older LLVMs pass a size before the pointer.
    let marker = Effects { writes: ArgumentSet(0b11), ..faults };
    let (intrinsic, effects) = match (builtin.operation(), builtin.memory_use()) {
        (_, MemoryUse::Copy) => {
            (Intrinsic::Copy, Effects { writes: first, reads: second, ..faults })
        }
        (_, MemoryUse::Fill) => (Intrinsic::Fill, Effects { writes: first, ..faults }),
        (Operation::LifetimeStart, _) => (Intrinsic::LifetimeStart, marker),
        (Operation::LifetimeEnd, _) => (Intrinsic::LifetimeEnd, marker),
        (Operation::Assume, _) => (Intrinsic::Assume, stays),
        (Operation::ScopeDeclaration, _) => (Intrinsic::ScopeDeclaration, stays),
        (Operation::DebugAnchor, _) => return Some(stays),
        (_, memory) => return of_memory_use(memory, signature),
    };
    Some(Effects { intrinsic: Some(intrinsic), ..effects })
}

/// A CPU's calling convention passes and returns long vectors through further pointers. Such a
/// signature has more than the table knows of, and gives `None`.
fn of_memory_use(memory: MemoryUse, signature: Signature) -> Option<Effects> {
    let faults = Effects::only(EffectFlags::MAY_FAULT);
    let params = signature.params();
    let pointer_count = params.iter().filter(|ty| ty.is_pointer()).count();
    let last = ArgumentSet::only(params.len().saturating_sub(1));
    let passes_in_memory = signature.has_param_with("byval") || signature.has_param_with("sret");
    match memory {
        MemoryUse::None if pointer_count == 0 => Some(Effects::default()),
        MemoryUse::ReadsImage if !passes_in_memory => Some(faults),
        MemoryUse::VectorLoad(_) if pointer_count == 1 => Some(Effects { reads: last, ..faults }),
        MemoryUse::VectorStore(_) | MemoryUse::SecondResult { .. } if pointer_count == 1 => {
            Some(Effects { writes: last, ..faults })
        }
        MemoryUse::Atomic(_) | MemoryUse::Shared => Some(Effects::ORDERED),
        _ => None,
    }
}

fn of_attributes(signature: Signature) -> Effects {
    let attributes = signature.attributes;
    let memory = attributes.memory_effects();
    let has_hidden_state = !memory.inaccessible.is_empty();
    let returns = attributes.has("willreturn") && attributes.has("nounwind");
    let mut flags = EffectFlags::from(memory.other);
    flags.set(EffectFlags::SIDE_EFFECTS, !returns || has_hidden_state);
    flags.set(EffectFlags::MAY_FAULT, !attributes.has("speculatable"));
    if ["convergent", "noduplicate", "returns_twice"].iter().any(|name| attributes.has(name)) {
        // Whatever state work-items share, they may synchronise through it.
        flags |= if has_hidden_state { EffectFlags::all() } else { EffectFlags::CONVERGENT };
    }

    let mut effects = Effects::only(flags);
    let params = signature.params();
    for (position, (ty, &own)) in params.iter().zip(&signature.param_attributes).enumerate() {
        if !ty.scalar().is_float() && !ty.scalar().is_int() {
            add_parameter(&mut effects, ArgumentSet::only(position), own, memory.arguments);
        }
        // Only plain pointers are followed to their objects.
        if ty.is_aggregate() || ty.is_vector() && ty.scalar().is_pointer() {
            effects.flags |= memory.arguments.into();
        }
    }
    if signature.is_variadic() {
        let rest = ArgumentSet::starting_at(params.len());
        add_parameter(&mut effects, rest, Attributes::NONE, memory.arguments);
    }
    effects
}

/// `allowed` is what the function may do through any argument, which `attributes` may narrow.
fn add_parameter(effects: &mut Effects, at: ArgumentSet, attributes: Attributes, allowed: ModRef) {
    effects.add_access(at, allowed & attributes.stated_access());
    // The callee gets a copy, which the call makes.
    let is_copied = attributes.has("byval");
    if is_copied {
        effects.add_access(at, ModRef::READ);
    }
    let captures_nothing = attributes.has("nocapture")
        || attributes.get("captures") == Some(AttributeValue::Arguments(Symbol::new("none")));
    if !captures_nothing && !is_copied {
        effects.captured |= at;
    }
}
