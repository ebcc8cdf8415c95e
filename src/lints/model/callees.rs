//! What each call of a function calls: a builtin, a function of the module, or neither.

use crate::builtins::{self, Builtin, MemoryUse, Resolution};
use crate::ir::*;
use crate::lints::LintContext;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CalleeKind {
    /// The table of builtins says what it does, even if the module has a library's body for it.
    Builtin(Builtin),
    /// Its summaries say what it does.
    Defined(Symbol),
    /// It may do anything with its pointers, and its result counts as uniform.
    #[default]
    Unknown,
}

impl CalleeKind {
    pub fn of(function: &Function, call: InstId, context: &dyn LintContext) -> CalleeKind {
        let (Op::Call(signature), Some(name)) = (function[call].op, function.callee(call)) else {
            return CalleeKind::Unknown;
        };
        match builtins::resolve(name, &signature, context.target(), || context.is_defined(name)) {
            Resolution::Provided(builtin) | Resolution::Implemented(builtin) => {
                CalleeKind::Builtin(builtin)
            }
            // IR that is written by hand often has a `size_t` of the wrong width. It is still the
            // builtin that is linked, and unlike a pass a lint cannot make it worse.
            Resolution::Mistyped(builtin) => CalleeKind::Builtin(builtin),
            Resolution::Ordinary if context.is_defined(name) => CalleeKind::Defined(name),
            Resolution::Ordinary => CalleeKind::Unknown,
        }
    }

    /// Whether it has no use for what its pointers point at, like `llvm.lifetime.start`.
    #[inline]
    pub fn is_marker(self) -> bool {
        matches!(self, CalleeKind::Builtin(builtin) if builtin.memory_use() == MemoryUse::Hint)
    }
}

/// The callees of one function. Each is looked up once, as that asks about the module.
pub struct CalleeTable(ConstMap<Option<CalleeKind>>);

impl CalleeTable {
    pub fn new(function: &Function, context: &dyn LintContext) -> CalleeTable {
        let mut callees = function.const_map(None);
        for call in function.inst_ids() {
            if let Some(constant) = called_constant(function, call) {
                callees[constant].get_or_insert_with(|| CalleeKind::of(function, call, context));
            }
        }
        CalleeTable(callees)
    }

    /// Unknown for an instruction that is not a `call`.
    #[inline]
    pub fn of(&self, function: &Function, inst: InstId) -> CalleeKind {
        called_constant(function, inst).and_then(|constant| self.0[constant]).unwrap_or_default()
    }
}

#[inline]
fn called_constant(function: &Function, inst: InstId) -> Option<ConstId> {
    let Op::Call(_) = function[inst].op else { return None };
    function.operands(inst).first()?.as_const()
}
