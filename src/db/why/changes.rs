//! What it means when an input is given another value.

use std::sync::Arc;

use super::Root;
use crate::cache;
use crate::ir::{Dialect, Function, Symbol, Target, Variable};
use crate::passes::{Header, Pass, Probes, lower};

/// The type of a field of an input.
pub trait Input {
    fn change_to(&self, new: &Self) -> Root;
}

fn presence<T>(old: &Option<T>, new: &Option<T>, differ: impl Fn(&T, &T) -> Root) -> Root {
    match (old, new) {
        (Some(old), Some(new)) => differ(old, new),
        (None, _) => Root::Added,
        (_, None) => Root::Removed,
    }
}

/// Names the parts of a setting that differ.
fn setting<const N: usize>(parts: [(bool, &str); N]) -> Root {
    let names: Vec<_> = parts.into_iter().filter(|part| part.0).map(|part| part.1).collect();
    Root::Setting(names.join(" and ").into())
}

impl Input for Option<Arc<Function>> {
    fn change_to(&self, new: &Self) -> Root {
        presence(self, new, |old, new| match () {
            _ if Header::of(old) != Header::of(new) => Root::Header,
            _ if old.role != new.role => Root::Role,
            _ => Root::Body,
        })
    }
}

impl Input for Option<Header> {
    fn change_to(&self, new: &Self) -> Root {
        presence(self, new, |_, _| Root::Header)
    }
}

impl Input for Option<Arc<Variable>> {
    fn change_to(&self, new: &Self) -> Root {
        presence(self, new, |_, _| Root::Definition)
    }
}

impl Input for Arc<[Symbol]> {
    fn change_to(&self, _: &Self) -> Root {
        Root::Cycle
    }
}

impl Input for lower::Uses {
    fn change_to(&self, _: &Self) -> Root {
        Root::Uses
    }
}

impl Input for Vec<&'static Pass> {
    fn change_to(&self, new: &Self) -> Root {
        const NAMES_SHOWN: usize = 3;
        let only_in = |word: &str, one: &Self, other: &Self| {
            let extra = one.iter().filter(|pass| !other.contains(pass));
            let mut names: Vec<_> = extra.map(|pass| pass.name).collect();
            names.sort_unstable();
            names.dedup();
            if names.len() > NAMES_SHOWN {
                names.splice(NAMES_SHOWN.., ["..."]);
            }
            (!names.is_empty()).then(|| format!(" ({word} {})", names.join(", ")))
        };
        let notes = [only_in("now with", new, self), only_in("now without", self, new)];
        let notes: String = notes.into_iter().flatten().collect();
        Root::Setting(format!("the list of passes{notes}").into())
    }
}

impl Input for Target {
    fn change_to(&self, new: &Self) -> Root {
        let Target {
            layout,
            triple,
            typed_pointers,
            opencl_version,
            debug_info,
            capabilities,
            shader,
            wants_small_code,
            device,
        } = self;
        setting([
            (*layout != new.layout, "the data layout"),
            (*triple != new.triple, "the target triple"),
            (*typed_pointers != new.typed_pointers, "the kind of pointers"),
            (*opencl_version != new.opencl_version, "the module's OpenCL version"),
            (*debug_info != new.debug_info, "whether there is debug info"),
            (*capabilities != new.capabilities, "what the output format allows"),
            (*shader != new.shader, "the shader's version or modes"),
            (*wants_small_code != new.wants_small_code, "`-Os`"),
            (*device != new.device, "the device"),
        ])
    }
}

impl Input for Dialect {
    fn change_to(&self, _: &Self) -> Root {
        setting([(true, "the dialect of the IR")])
    }
}

impl Input for lower::Options {
    fn change_to(&self, new: &Self) -> Root {
        let lower::Options {
            implicit_ids_2022,
            bf16_select_compare,
            phase_signature,
            exports_phase_signature,
        } = self;
        setting([
            (*implicit_ids_2022 != new.implicit_ids_2022, "`--implicit-ids`"),
            (*bf16_select_compare != new.bf16_select_compare, "`--bf16-select`"),
            (*phase_signature != new.phase_signature, "`--phase-signature`"),
            (*exports_phase_signature != new.exports_phase_signature, "`--emit-phase-signature`"),
        ])
    }
}

impl Input for lower::ModuleFacts {
    fn change_to(&self, new: &Self) -> Root {
        let lower::ModuleFacts { has_implicit_params, phase_functions, declares_phase } = self;
        setting([
            (*has_implicit_params != new.has_implicit_params, "the input's implicit parameters"),
            (*phase_functions != new.phase_functions, "the shader's list of functions"),
            (*declares_phase != new.declares_phase, "whether a phase is only declared"),
        ])
    }
}

impl Input for Option<cache::Key> {
    fn change_to(&self, _: &Self) -> Root {
        setting([(true, "the options under which the cache keeps it")])
    }
}

impl Input for Probes {
    fn change_to(&self, new: &Self) -> Root {
        let Probes { verify_each, remarks, bisection } = self;
        setting([
            (*verify_each != new.verify_each, "`--verify-each`"),
            (*remarks != new.remarks, "`--remarks`"),
            (*bisection != new.bisection, "what `--opt-bisect-limit` allows"),
        ])
    }
}
