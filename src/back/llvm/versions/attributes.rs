//! Attributes, in the words of the chosen version. Each that is left out is a promise or a hint.

use crate::back::llvm::syntax::{Additions, Syntax};
use crate::ir::*;

const ADDED: &Additions = &[
    (15, "allocalign allockind allocptr fn_ret_thunk_extern nosanitize_bounds presplitcoroutine"),
    (16, "skipprofile"),
    (17, "nofpclass"),
    (18, "coro_only_destroy_when_complete dead_on_unwind optdebug writable"),
    (19, "hybrid_patchable initializes range sanitize_numerical_stability"),
    (
        20,
        "coro_elide_safe nodivergencesource noext sanitize_realtime sanitize_realtime_blocking \
         sanitize_type",
    ),
    (21, "dead_on_return"),
    (22, "nocreateundeforpoison sanitize_alloc_token"),
    // Only snapshots of LLVM had this.
    (u32::MAX, "sanitize_realtime_unsafe"),
];

const FIRST_WITH_MEMORY: u32 = 16;
/// LLVM 20 reads `captures`, but still goes by `nocapture`.
const FIRST_WITH_CAPTURES: u32 = 21;

/// What `memory(...)` replaced.
const OLD_MEMORY_ATTRIBUTES: [&str; 6] = [
    "readnone",
    "readonly",
    "writeonly",
    "argmemonly",
    "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly",
];

/// What a set of attributes is about. `readonly`, for one, has another history on each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AttributeOwner {
    /// A function, a call or a variable.
    Function,
    /// A parameter, an argument or a result.
    Value,
}

pub fn restate(attributes: Attributes, owner: AttributeOwner, syntax: Syntax) -> Attributes {
    let restates_memory =
        owner == AttributeOwner::Function && needs_other_memory(attributes, syntax);
    let mut list = Vec::new();
    for &attribute in attributes.list() {
        if !(restates_memory && is_about_memory(&attribute)) {
            list.extend(restate_one(attribute, syntax));
        }
    }
    if restates_memory {
        let effects = memory_effects(attributes);
        match syntax.is_before(FIRST_WITH_MEMORY) {
            true => list.extend(old_memory_attributes(effects).map(Attribute::flag)),
            false => list.push(memory_attribute(effects)),
        }
    }
    Attributes::new(&list)
}

fn restate_one(attribute: Attribute, syntax: Syntax) -> Option<Attribute> {
    let with_value = |value| Some(Attribute { value, ..attribute });
    match (attribute.name.as_str(), attribute.value) {
        ("frame-pointer", AttributeValue::String(kind))
            if kind == "reserved" && syntax.is_before(19)
                || kind == "non-leaf-no-reserve" && syntax.is_before(22) =>
        {
            with_value(AttributeValue::String(Symbol::new("all")))
        }
        // LLVM 22 allows no empty entry.
        ("target-features", AttributeValue::String(list)) if syntax.is_at_least(22) => {
            let features: Vec<&str> =
                list.as_str().split(',').filter(|it| !it.is_empty()).collect();
            with_value(AttributeValue::String(Symbol::new(&features.join(","))))
        }
        (_, AttributeValue::String(_)) => Some(attribute),
        ("captures", AttributeValue::Arguments(parts)) if syntax.is_before(FIRST_WITH_CAPTURES) => {
            (parts == "none").then(|| Attribute::flag("nocapture"))
        }
        ("nocapture", _) if syntax.is_at_least(FIRST_WITH_CAPTURES) => {
            Some(with_arguments("captures", "none"))
        }
        ("uwtable", _) if syntax.is_before(15) => with_value(AttributeValue::None),
        // No release limits this one to some bytes.
        ("dead_on_return", AttributeValue::Arguments(_)) => None,
        (name, _) => syntax.lacks(name, ADDED).is_none().then_some(attribute),
    }
}

fn with_arguments(name: &str, arguments: &str) -> Attribute {
    Attribute { name: Symbol::new(name), value: AttributeValue::Arguments(Symbol::new(arguments)) }
}

fn is_about_memory(attribute: &Attribute) -> bool {
    let name = attribute.name.as_str();
    !attribute.is_quoted() && (name == "memory" || OLD_MEMORY_ATTRIBUTES.contains(&name))
}

/// What stands in the brackets of `memory`.
fn memory_clauses(attributes: Attributes) -> Option<&'static str> {
    match attributes.get("memory")? {
        AttributeValue::Arguments(clauses) => Some(clauses.as_str()),
        _ => None,
    }
}

fn needs_other_memory(attributes: Attributes, syntax: Syntax) -> bool {
    match memory_clauses(attributes) {
        Some(clauses) => {
            syntax.is_before(FIRST_WITH_MEMORY)
                || syntax.is_before(21) && clauses.contains("errnomem")
                || syntax.is_before(22) && clauses.contains("target_mem")
        }
        None => {
            syntax.is_at_least(FIRST_WITH_MEMORY) && attributes.list().iter().any(is_about_memory)
        }
    }
}

fn memory_effects(attributes: Attributes) -> MemoryEffects {
    let mut effects = attributes.memory_effects();
    // A target's own state counts as other memory here, and was inaccessible before it had a name.
    if memory_clauses(attributes).is_some_and(|clauses| clauses.contains("target_mem")) {
        effects.inaccessible |= effects.other;
    }
    effects
}

/// One for the kind of access and one for the places, as far as they say anything.
fn old_memory_attributes(effects: MemoryEffects) -> impl Iterator<Item = &'static str> {
    let MemoryEffects { arguments, inaccessible, other } = effects;
    let access = match arguments | inaccessible | other {
        ModRef::READ => Some("readonly"),
        ModRef::WRITE => Some("writeonly"),
        all => all.is_empty().then_some("readnone"),
    };
    let places = match (arguments.is_empty(), inaccessible.is_empty()) {
        _ if !other.is_empty() => None,
        (true, true) => None,
        (false, true) => Some("argmemonly"),
        (true, false) => Some("inaccessiblememonly"),
        (false, false) => Some("inaccessiblemem_or_argmemonly"),
    };
    places.into_iter().chain(access)
}

fn memory_attribute(effects: MemoryEffects) -> Attribute {
    let word = |access: ModRef| match access {
        ModRef::READ => "read",
        ModRef::WRITE => "write",
        _ if access.is_empty() => "none",
        _ => "readwrite",
    };
    let mut clauses = Vec::new();
    if !effects.other.is_empty() || effects == MemoryEffects::NONE {
        clauses.push(word(effects.other).to_owned());
    }
    for (place, access) in
        [("argmem", effects.arguments), ("inaccessiblemem", effects.inaccessible)]
    {
        if access != effects.other {
            clauses.push(format!("{place}: {}", word(access)));
        }
    }
    with_arguments("memory", &clauses.join(", "))
}
