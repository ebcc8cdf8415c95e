//! A `swifterror` slot is a register in disguise, so its address must not get away.

use std::sync::LazyLock;

use super::{ATTRIBUTE, Check, require};
use crate::ir::*;

pub(super) fn is_param_of(signature: &SignatureData) -> bool {
    static MARK: LazyLock<Attribute> = LazyLock::new(|| Attribute::flag("swifterror"));
    let mark = *MARK;
    signature.param_attributes.iter().any(|attributes| attributes.list().contains(&mark))
}

fn is_slot(function: &Function, value: Value) -> bool {
    let params = &function.signature.param_attributes;
    value.as_inst().is_some_and(|inst| function[inst].flags.contains(Flags::SWIFTERROR))
        || value.as_param().is_some_and(|at| params[at as usize].has("swifterror"))
}

#[cold]
pub(super) fn check(function: &Function, id: InstId) -> Check {
    let (Inst { op, flags, .. }, operands) = (function[id], function.operands(id));
    if let Op::Alloca(ty, _) = op
        && flags.contains(Flags::SWIFTERROR)
    {
        let fits = ty.is_pointer() && operands.iter().all(|&n| function.as_int(n) == Some(1));
        require!(fits, ATTRIBUTE, "a `swifterror` slot holds one pointer");
    }
    for (at, &value) in operands.iter().enumerate() {
        let attributes =
            op.signature().and_then(|call| call.param_attributes.get(at.checked_sub(1)?).copied());
        if attributes.is_some_and(|it| it.has("swifterror")) {
            let fits = is_slot(function, value);
            require!(fits, ATTRIBUTE, "argument {at} must be a `swifterror` slot or parameter");
        } else if !matches!((op, at), (Op::Load(_), 0) | (Op::Store(_), 1) | (Op::Debug(..), _)) {
            require!(
                !is_slot(function, value),
                ATTRIBUTE,
                "a `swifterror` address can only be loaded from, stored to or passed on as one"
            );
        }
    }
    Ok(())
}
