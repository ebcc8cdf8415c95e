//! Where a function works with numbers of one type.

use crate::ir::{Function, InstId, Op, Type};

/// Whether a function has a value of this type, or a vector of such.
pub fn uses_scalar(function: &Function, scalar: Type) -> bool {
    let is_wanted = |ty: Type| ty.scalar() == scalar;
    function.signature.params().iter().any(|&ty| is_wanted(ty))
        || function.consts().iter().any(|constant| is_wanted(constant.ty))
        || function.inst_ids().any(|inst| is_wanted(function[inst].ty))
}

/// The instruction at which a message about such values should point: the first that computes
/// with one, or else the first that moves one.
pub fn first_use_of_scalar(function: &Function, scalar: Type) -> Option<InstId> {
    let is_wanted = |ty: Type| ty.scalar() == scalar;
    let is_use = |&inst: &InstId| {
        let takes_one =
            || function.operands(inst).iter().any(|&it| is_wanted(function.type_of(it)));
        !function[inst].op.is_debug() && (is_wanted(function[inst].ty) || takes_one())
    };
    function.inst_ids().filter(is_use).min_by_key(|&inst| ScalarUse::of(function, inst))
}

/// The best place to point at comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum ScalarUse {
    Computes,
    Moves,
    /// The store that spills a parameter has no line.
    MovesParameter,
}

impl ScalarUse {
    fn of(function: &Function, inst: InstId) -> ScalarUse {
        if !matches!(function[inst].op, Op::Load(_) | Op::Store(_) | Op::Phi | Op::Ret) {
            return ScalarUse::Computes;
        }
        match function.operands(inst).first().and_then(|first| first.as_param()) {
            Some(_) => ScalarUse::MovesParameter,
            None => ScalarUse::Moves,
        }
    }
}
