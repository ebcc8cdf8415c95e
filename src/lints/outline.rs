//! What one look at a function's instructions tells.

use rustc_hash::FxHashSet;

use super::{LintContext, groups};
use crate::diagnostic::Place;
use crate::ir::*;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// The first call of each function that the module defines.
    pub calls: Vec<(Symbol, Place)>,
    /// The variables in local memory that it mentions.
    pub(super) locals: Vec<Symbol>,
    /// Whether it calls a builtin that may be a collective.
    pub has_collective: bool,
}

impl Outline {
    pub fn of(function: &Function, program: &dyn LintContext) -> Outline {
        let mut outline = Outline::default();
        let mut seen = FxHashSet::default();
        for (call, name) in function.direct_calls().filter(|call| seen.insert(call.1)) {
            if program.is_defined(name) && !groups::is_reserved(name) {
                outline.calls.push((name, Place::of(function, call)));
            } else {
                outline.has_collective |= groups::collective(name, Some(2)).is_some();
            }
        }
        function.for_each_global(&mut |name| {
            let is_local = |v: &Variable| v.placement.address_space == crate::analysis::LOCAL_SPACE;
            if seen.insert(name) && program.variable(name).is_some_and(is_local) {
                outline.locals.push(name);
            }
        });
        outline
    }
}
