//! Module flags, and the other named lists whose shape LLVM relies on.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, METADATA, fault, require, tbaa};

/// The behaviour of a flag that asks for the value of another.
const REQUIRE: i64 = 3;

pub(super) fn check(metadata: &Metadata, found: &mut Vec<Diagnostic>) {
    let mut seen = FxHashSet::default();
    let setting = |flag| match metadata.operands(flag) {
        [behaviour, Md::String(name), value] if behaviour.as_int() != Some(REQUIRE) => {
            Some((&**name, value))
        }
        _ => None,
    };
    let settings = metadata.named("llvm.module.flags").iter().filter_map(setting).collect();
    for list in ["llvm.module.flags", "llvm.ident", "llvm.commandline", "llvm.errno.tbaa"] {
        for entry in metadata.named(list) {
            let verdict = match list {
                "llvm.module.flags" => module_flag(metadata, entry, &settings, &mut seen),
                "llvm.errno.tbaa" => tag(metadata, entry),
                _ => text(list, metadata.operands(entry)),
            };
            let place = match entry {
                Md::Ref(number) => Place::Node(*number),
                _ => Place::NamedMetadata(Symbol::new(list)),
            };
            found.extend(verdict.err().map(|fault| fault.at(place)));
        }
    }
}

fn text(list: &str, operands: &[Md]) -> Check {
    require!(
        matches!(operands, [Md::String(_)]),
        METADATA,
        "each entry of `!{list}` is one string"
    );
    Ok(())
}

fn tag(metadata: &Metadata, entry: &Md) -> Check {
    let fits = tbaa::is_valid(Tuples(Some(metadata)), entry);
    require!(fits, METADATA, "each entry of `!llvm.errno.tbaa` is a `!tbaa` tag");
    Ok(())
}

fn module_flag<'a>(
    metadata: &'a Metadata,
    flag: &'a Md,
    settings: &FxHashMap<&str, &Md>,
    seen: &mut FxHashSet<&'a str>,
) -> Check {
    let [behaviour, Md::String(name), value] = metadata.operands(flag) else {
        return Err(fault!(METADATA, "a module flag must hold a behaviour, a name and a value"));
    };
    let behaviour = behaviour.as_int().unwrap_or(0);
    require!((1..=8).contains(&behaviour), METADATA, "a flag's behaviour is a number from 1 to 8");
    let (fits, wanted) = match behaviour {
        REQUIRE => (matches!(metadata.operands(value), [Md::String(_), _]), "a name and a value"),
        5 | 6 => (metadata.node(value).is_some(), "a node"),
        7 => (value.as_int().is_some(), "an integer"),
        8 => (value.as_int() >= Some(0), "an integer that is not negative"),
        _ if matches!(
            &**name,
            "wchar_size" | "SemanticInterposition" | "PIC Level" | "PIE Level"
        ) =>
        {
            (value.as_int().is_some(), "an integer")
        }
        _ => (true, ""),
    };
    require!(fits, METADATA, "with behaviour {behaviour}, a flag's value must be {wanted}");
    match (behaviour, &**name, metadata.operands(value)) {
        (REQUIRE, _, [Md::String(other), wanted]) => {
            // LLVM merges equal nodes, so two that differ here may be one.
            let is_met = |found: &&Md| {
                *found == wanted || metadata.node(found).and(metadata.node(wanted)).is_some()
            };
            let fits = settings.get(&**other).is_some_and(is_met);
            require!(
                fits,
                METADATA,
                "the flag \"{other}\" is not set to the value that this one requires"
            );
        }
        (_, "Linker Options", _) => {
            let fits = metadata.named.iter().any(|list| list.0 == "llvm.linker.options");
            require!(fits, METADATA, "this flag has given way to `!llvm.linker.options`");
        }
        (_, "CG Profile", edges) => {
            let is_edge =
                |edge| matches!(metadata.operands(edge), [_, _, count] if count.as_int().is_some());
            require!(edges.iter().all(is_edge), METADATA, "each edge is two functions and a count");
        }
        _ => {}
    }
    require!(
        behaviour == REQUIRE || seen.insert(name),
        METADATA,
        "the flag \"{name}\" is set twice"
    );
    Ok(())
}
