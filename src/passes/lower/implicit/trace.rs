//! Carrying an entry that describes a parameter from a callee to its caller.

use rustc_hash::FxHashSet;

use super::describe;
use super::table::{OBJECT_ID, Row};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::lower::Options;

/// Each direct `call`, `invoke` and `callbr`, with its callee.
pub fn call_sites(function: &Function) -> impl Iterator<Item = (InstId, Symbol)> {
    function.inst_ids().filter_map(|inst| Some((inst, function.callee(inst)?)))
}

/// What the caller calls an entry of the callee's list. `None` if the entry describes a parameter,
/// and the argument for it is not one of the caller's.
pub fn in_caller(
    caller: &Function,
    call: InstId,
    arg: ImplicitArg,
    options: &Options,
) -> Option<ImplicitArg> {
    let row = Row::of(arg, options).filter(|row| row.describes_parameter());
    let Some((row, number)) = row.zip(arg.number) else { return Some(arg) };
    let argument = *caller.arguments(call).get(usize::try_from(number).ok()?)?;
    let param = parameter_behind(caller, argument, row.id == OBJECT_ID)?;
    Some(ImplicitArg { number: Some(param.into()), ..arg })
}

pub fn untraceable(
    caller: &Function,
    call: InstId,
    arg: ImplicitArg,
    cx: &dyn Context,
) -> Diagnostic {
    let (needed, name) = (describe(arg, cx), caller.name);
    let message =
        format!("the callee needs {needed}, but that argument is no parameter of `{name}`");
    Diagnostic::error("implicit-arg-untraceable", Place::of(caller, call), message)
        .help("the runtime describes only a kernel's parameters; pass one down unchanged")
}

/// The one parameter that a value always is or, with `any_offset`, points into.
fn parameter_behind(function: &Function, value: Value, any_offset: bool) -> Option<u32> {
    let (mut work, mut seen, mut found) = (vec![value], FxHashSet::default(), None);
    while let Some(value) = work.pop() {
        if let Some(param) = value.as_param() {
            if *found.get_or_insert(param) != param {
                return None;
            }
            continue;
        }
        let inst = value.as_inst()?;
        if !seen.insert(inst) {
            continue;
        }
        let operands = function.operands(inst);
        let is_zero = |&index: &Value| function.as_const(index).is_some_and(Const::is_zero);
        match function[inst].op {
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Freeze => {
                work.push(operands[0])
            }
            Op::Gep(_) if any_offset || operands[1..].iter().all(is_zero) => work.push(operands[0]),
            Op::Select => work.extend(&operands[1..]),
            Op::Phi => work.extend(function.incoming(inst).map(|(value, _)| value)),
            Op::Load(_) => work.extend(stored_in(function, operands[0], function[inst].ty)?),
            _ => return None,
        }
    }
    found
}

/// The values stored in a variable that is only ever loaded and stored whole, as clang keeps each
/// parameter.
fn stored_in(function: &Function, variable: Value, ty: Type) -> Option<Vec<Value>> {
    if !matches!(function[variable.as_inst()?].op, Op::Alloca(..)) {
        return None;
    }
    let users = |value| function.inst_ids().filter(move |&i| function.operands(i).contains(&value));
    let marks_lifetime = |inst| {
        function.callee(inst).is_some_and(|name| name.as_str().starts_with("llvm.lifetime."))
    };
    let mut stored = Vec::new();
    for user in users(variable) {
        match (function[user].op, function.operands(user)) {
            (Op::Store(_), &[value, _]) if value != variable && function.type_of(value) == ty => {
                stored.push(value);
            }
            (Op::Load(_) | Op::Debug(..), _) => {}
            // Typed pointers need a cast to `i8*` for that.
            (Op::Cast(CastOp::BitCast), _) if users(user.into()).all(marks_lifetime) => {}
            _ if marks_lifetime(user) => {}
            _ => return None,
        }
    }
    Some(stored)
}
