//! Carrying an entry that describes a parameter from a callee to its caller.
//!
//! `imageWidth` with number 2 is the width of the callee's third parameter. If the caller passes its
//! own first parameter there, it needs `imageWidth` with number 0.

use rustc_hash::FxHashSet;

use super::super::calls::marks_lifetime;
use super::describe;
use super::table::{AbiArgument, OBJECT_ID};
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
    let kind = AbiArgument::of(arg, options).filter(|kind| kind.describes_parameter());
    let (Some(kind), Some(number)) = (kind, arg.number) else { return Some(arg) };
    let argument = *caller.arguments(call).get(usize::try_from(number).ok()?)?;
    let param = parameter_behind(caller, argument, kind.id == OBJECT_ID)?;
    Some(ImplicitArg { number: Some(param.into()), ..arg })
}

pub fn untraceable(
    caller: &Function,
    call: InstId,
    arg: ImplicitArg,
    cx: &dyn Context,
) -> Diagnostic {
    let needed = describe(arg, cx);
    let name = caller.name;
    let message =
        format!("the callee needs {needed}, but that argument is no parameter of `{name}`");
    Diagnostic::error("implicit-arg-untraceable", Place::of(caller, call), message)
        .help("the runtime describes only a kernel's parameters; pass one down unchanged")
}

/// The one parameter that a value always is or, with `any_offset`, points into.
fn parameter_behind(function: &Function, value: Value, any_offset: bool) -> Option<u32> {
    let mut pending = vec![value];
    let mut seen = FxHashSet::default();
    let mut found = None;
    while let Some(value) = pending.pop() {
        if let Some(param) = value.as_param() {
            if found.is_some_and(|other| other != param) {
                return None;
            }
            found = Some(param);
        } else if seen.insert(value) {
            pending.extend(copied_from(function, value.as_inst()?, any_offset)?);
        }
    }
    found
}

/// The values of which an instruction's result is always one. `None` if it makes a new one.
fn copied_from(function: &Function, inst: InstId, any_offset: bool) -> Option<Vec<Value>> {
    if let Some(gep) = function.as_gep(inst) {
        let is_zero = |&index: &Value| function.as_const(index).is_some_and(Const::is_zero);
        return (any_offset || gep.indices.iter().all(is_zero)).then(|| vec![gep.base]);
    }
    if let Some(select) = function.as_select(inst) {
        return Some(vec![select.if_true, select.if_false]);
    }
    if let Some(load) = function.as_load(inst) {
        return stored_in(function, load.pointer, function[inst].ty);
    }
    match function[inst].op {
        Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) | Op::Freeze => {
            Some(function.operands(inst).to_vec())
        }
        Op::Phi => Some(function.incoming(inst).map(|(value, _)| value).collect()),
        _ => None,
    }
}

/// The values stored in a variable that is only ever loaded and stored whole, as clang keeps each
/// parameter.
fn stored_in(function: &Function, variable: Value, ty: Type) -> Option<Vec<Value>> {
    if !function[variable.as_inst()?].op.is_alloca() {
        return None;
    }
    let users =
        |value| function.inst_ids().filter(move |&it| function.operands(it).contains(&value));
    let mut stored = Vec::new();
    for user in users(variable) {
        if let Some(Store { value, .. }) = function.as_store(user) {
            if value == variable || function.type_of(value) != ty {
                return None;
            }
            stored.push(value);
            continue;
        }
        let is_harmless = match function[user].op {
            Op::Load(_) | Op::Debug(..) => true,
            // With typed pointers, a lifetime marker needs a cast to `i8*`.
            Op::Cast(CastOp::BitCast) => users(user.into()).all(|it| marks_lifetime(function, it)),
            _ => marks_lifetime(function, user),
        };
        if !is_harmless {
            return None;
        }
    }
    Some(stored)
}
