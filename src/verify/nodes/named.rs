//! Module flags, and the other named lists whose shape LLVM relies on.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, METADATA, fault, require, tbaa};

pub(super) fn check(metadata: &Metadata, found: &mut Vec<Diagnostic>) {
    let mut seen = FxHashSet::default();
    for list in ["llvm.module.flags", "llvm.ident", "llvm.commandline", "llvm.errno.tbaa"] {
        for entry in metadata.named(list) {
            let verdict = match list {
                "llvm.module.flags" => module_flag(metadata, entry, &mut seen),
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
        7 => (value.as_int().is_some(), "an integer"),
        8 => (value.as_int() >= Some(0), "an integer that is not negative"),
        _ if &**name == "wchar_size" => (value.as_int().is_some(), "an integer"),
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
