//! What a call does to memory, by the name of its callee.

use crate::builtins::{self, Builtin};
use crate::ir::*;
use crate::lints::LintContext;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallEffect {
    /// Has no use for what its pointers point at, like `llvm.lifetime.start`.
    Marker,
    /// `memcpy` and `memmove`
    Copy,
    /// `async_work_group_copy`, strided or not.
    GroupCopy,
    /// `memset`
    Fill,
    /// `vloadN` and its like.
    VectorLoad(VectorAccess),
    VectorStore(VectorAccess),
    /// Writes a second result through its last argument, like `sincos`. `frexp`'s is of `int`s.
    TwoResults {
        is_int: bool,
    },
    /// Reads what its first argument points at, and then writes it.
    Atomic,
    Defined(Symbol),
    /// May do anything with its pointers.
    Other,
}

/// How the lanes of a `vload` or `vstore` lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorAccess {
    pub are_halves: bool,
    /// Three of them take the room of four.
    pub are_aligned: bool,
}

/// The kind of each function that one function calls, by [`ConstId`].
pub struct CallEffects(Vec<Option<CallEffect>>);

impl CallEffects {
    pub fn new(function: &Function, context: &dyn LintContext) -> CallEffects {
        let mut kinds = vec![None; function.consts().len()];
        for (call, name) in function.direct_calls() {
            if let Some(constant) = function.operands(call)[0].as_const() {
                let kind = &mut kinds[constant.index()];
                kind.get_or_insert_with(|| classify(name, context));
            }
        }
        CallEffects(kinds)
    }

    #[inline]
    pub fn of(&self, function: &Function, call: InstId) -> CallEffect {
        let Op::Call(_) = function[call].op else { return CallEffect::Other };
        let callee = function.operands(call)[0].as_const();
        callee.and_then(|callee| self.0[callee.index()]).unwrap_or(CallEffect::Other)
    }
}

fn classify(symbol: Symbol, context: &dyn LintContext) -> CallEffect {
    const UPDATES: &str = "add sub inc dec min max and or xor cmpxchg";
    if let Some(name) = symbol.as_str().strip_prefix("llvm.") {
        return match name.split('.').next() {
            Some("lifetime" | "invariant" | "assume" | "prefetch") => CallEffect::Marker,
            Some("memcpy" | "memmove") => CallEffect::Copy,
            Some("memset") => CallEffect::Fill,
            _ => CallEffect::Other,
        };
    }
    if context.is_defined(symbol) {
        return CallEffect::Defined(symbol);
    }
    let name = builtins::base_name(symbol.as_str());
    let lanes = || VectorAccess {
        are_halves: name.contains("_half"),
        are_aligned: name.contains("a_half"),
    };
    let update = ["atomic_fetch_", "atomic_", "atom_"].iter().find_map(|s| name.strip_prefix(s));
    if update
        .is_some_and(|rest| UPDATES.split(' ').any(|op| op == rest.trim_end_matches("_explicit")))
    {
        return CallEffect::Atomic;
    }
    if matches!(name, "async_work_group_copy" | "async_work_group_strided_copy") {
        return CallEffect::GroupCopy;
    }
    if ["fract", "modf", "sincos", "frexp", "lgamma_r", "remquo"].contains(&name)
        && builtins::builtin(symbol.as_str()).is_some()
    {
        return CallEffect::TwoResults { is_int: matches!(name, "frexp" | "lgamma_r" | "remquo") };
    }
    match name.starts_with('v').then(|| builtins::builtin(symbol.as_str())).flatten() {
        Some(Builtin::Loads) => CallEffect::VectorLoad(lanes()),
        Some(Builtin::Stores) => CallEffect::VectorStore(lanes()),
        _ => CallEffect::Other,
    }
}
