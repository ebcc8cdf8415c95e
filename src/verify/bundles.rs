//! The operands of a call's bundles.

use super::{CALL, Check, attributes, require};
use crate::builtins::Operation;
use crate::ir::*;

/// The bundles of which a call has one at most.
pub(super) const SINGLE: [&str; 9] = [
    "cfguardtarget",
    "convergencectrl",
    "deopt",
    "funclet",
    "gc-live",
    "gc-transition",
    "kcfi",
    "preallocated",
    "ptrauth",
];

/// `values` start with the first bundle's operands.
#[cold]
pub(super) fn check(
    function: &Function,
    call: &SignatureData,
    mut values: &[Value],
    is_assumption: bool,
) -> Check {
    for &(tag, count) in &call.bundles {
        let operands;
        (operands, values) = values.split_at(count as usize);
        let types: Vec<Type> = operands.iter().map(|&value| function.type_of(value)).collect();
        let is_key = || types[0] == Type::I32 && function.as_int(operands[0]).is_some();
        let (fits, wanted) = match tag.as_str() {
            name if is_assumption => {
                let is_known =
                    is_attribute(name.as_bytes()) || matches!(name, "ignore" | "separate_storage");
                require!(is_known, CALL, "an assumption must name an attribute, not \"{tag}\"");
                assumption(name, &types)
            }
            "funclet" => {
                let is_pad =
                    |inst: InstId| matches!(function[inst].op, Op::CatchPad | Op::CleanupPad);
                (matches!(operands, [pad] if pad.as_inst().is_some_and(is_pad)), "one pad")
            }
            "cfguardtarget" => (count == 1, "one value"),
            "convergencectrl" => {
                let callee = |token: &Value| function.callee(token.as_inst()?);
                let is_control =
                    |name: Symbol| name.operation() == Some(Operation::ConvergenceToken);
                let fits = matches!(operands, [token] if callee(token).is_some_and(is_control));
                (fits, "one token from a convergence intrinsic")
            }
            "preallocated" => (types == [Type::TOKEN], "one token"),
            "kcfi" => (count == 1 && is_key(), "one `i32` constant"),
            "ptrauth" => {
                (matches!(types[..], [_, Type::I64]) && is_key(), "an `i32` constant and an `i64`")
            }
            _ => continue,
        };
        require!(fits, CALL, "the bundle \"{tag}\" must hold {wanted}");
    }
    Ok(())
}

fn assumption(name: &str, types: &[Type]) -> (bool, &'static str) {
    let is_pointer_and = |most: usize| match types {
        [pointer, numbers @ ..] if (1..=most).contains(&numbers.len()) => {
            pointer.is_pointer() && numbers.iter().all(|ty| ty.is_int())
        }
        _ => false,
    };
    match name {
        "ignore" => (true, ""),
        "separate_storage" => {
            (matches!(types, [a, b] if a.is_pointer() && b.is_pointer()), "two pointers")
        }
        "align" => (is_pointer_and(2), "a pointer and one or two integers"),
        "dereferenceable" | "dereferenceable_or_null" => {
            (is_pointer_and(1), "a pointer and an integer")
        }
        "alignstack" | "allockind" | "allocsize" | "captures" | "memory" | "nofpclass"
        | "uwtable" | "vscale_range" => (types.len() == 2, "two values"),
        _ if attributes::is_for_params(name) => (types.len() == 1, "one value"),
        _ => (types.is_empty(), "nothing"),
    }
}
