//! Module flags, and the other named lists whose shape LLVM relies on.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::tuples::Tuples;
use crate::verify::{Check, METADATA, fault, require, tbaa};

// A module flag's behaviour says how the linker merges it with another of its name.
/// The flag asks that another have a given value.
const REQUIRE: i64 = 3;
const APPEND: i64 = 5;
const APPEND_UNIQUE: i64 = 6;
const MAX: i64 = 7;
const MIN: i64 = 8;

pub(super) fn check(metadata: &Metadata, found: &mut Vec<Diagnostic>) {
    let mut flags = FlagChecker::new(metadata);
    for list in ["llvm.module.flags", "llvm.ident", "llvm.commandline", "llvm.errno.tbaa"] {
        for entry in metadata.named(list) {
            let checked = match list {
                "llvm.module.flags" => flags.check(entry),
                "llvm.errno.tbaa" => tag(metadata, entry),
                _ => text(list, metadata.operands(entry)),
            };
            if let Err(fault) = checked {
                found.push(fault.at(match entry {
                    Md::Ref(number) => Place::Node(*number),
                    _ => Place::NamedMetadata(Symbol::new(list)),
                }));
            }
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

struct FlagChecker<'a> {
    metadata: &'a Metadata,
    /// The value of each flag that is no requirement.
    values: FxHashMap<&'a str, &'a Md>,
    seen: FxHashSet<&'a str>,
}

impl<'a> FlagChecker<'a> {
    fn new(metadata: &'a Metadata) -> FlagChecker<'a> {
        let mut values = FxHashMap::default();
        for flag in metadata.named("llvm.module.flags") {
            if let [behaviour, Md::String(name), value] = metadata.operands(flag)
                && behaviour.as_int() != Some(REQUIRE)
            {
                values.insert(&**name, value);
            }
        }
        FlagChecker { metadata, values, seen: FxHashSet::default() }
    }

    fn check(&mut self, flag: &'a Md) -> Check {
        let [behaviour, Md::String(name), value] = self.metadata.operands(flag) else {
            return Err(fault!(
                METADATA,
                "a module flag must hold a behaviour, a name and a value"
            ));
        };
        let behaviour = behaviour.as_int().unwrap_or(0);
        let is_known = (1..=MIN).contains(&behaviour);
        require!(is_known, METADATA, "a flag's behaviour is a number from 1 to 8");
        self.value_kind(behaviour, name, value)?;
        if behaviour == REQUIRE {
            return self.requirement(value);
        }
        self.special_flag(name, value)?;
        require!(self.seen.insert(name), METADATA, "the flag \"{name}\" is set twice");
        Ok(())
    }

    fn value_kind(&self, behaviour: i64, name: &str, value: &Md) -> Check {
        let is_numeric =
            matches!(name, "wchar_size" | "SemanticInterposition" | "PIC Level" | "PIE Level");
        let (fits, wanted) = match behaviour {
            REQUIRE => {
                (matches!(self.metadata.operands(value), [Md::String(_), _]), "a name and a value")
            }
            APPEND | APPEND_UNIQUE => (self.metadata.node(value).is_some(), "a node"),
            MIN => (value.as_int() >= Some(0), "an integer that is not negative"),
            _ if behaviour == MAX || is_numeric => (value.as_int().is_some(), "an integer"),
            _ => return Ok(()),
        };
        require!(fits, METADATA, "with behaviour {behaviour}, a flag's value must be {wanted}");
        Ok(())
    }

    fn requirement(&self, value: &Md) -> Check {
        let [Md::String(other), wanted] = self.metadata.operands(value) else { return Ok(()) };
        // LLVM merges equal nodes, so two that differ here may be one.
        let is_node = |md: &Md| self.metadata.node(md).is_some();
        let is_met = |&found: &&Md| found == wanted || is_node(found) && is_node(wanted);
        require!(
            self.values.get(&**other).is_some_and(is_met),
            METADATA,
            "the flag \"{other}\" is not set to the value that this one requires"
        );
        Ok(())
    }

    /// Checks the flags that LLVM knows by name.
    fn special_flag(&self, name: &str, value: &Md) -> Check {
        let metadata = self.metadata;
        if name == "Linker Options" {
            let fits = metadata.named.iter().any(|(list, _)| *list == "llvm.linker.options");
            require!(fits, METADATA, "this flag has given way to `!llvm.linker.options`");
        } else if name == "CG Profile" {
            let is_edge =
                |edge| matches!(metadata.operands(edge), [_, _, count] if count.as_int().is_some());
            let fits = metadata.operands(value).iter().all(is_edge);
            require!(fits, METADATA, "each edge is two functions and a count");
        }
        Ok(())
    }
}
