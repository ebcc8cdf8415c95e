//! Calls of builtins whose results are known: `min(3, 4)` => `3`, `max(x, x)` => `x`.
//!
//! The table of builtins computes the values. A function that the module defines is not the builtin,
//! whatever its name, and the module is asked about that only once there is something to gain.

use smallvec::SmallVec;

use crate::builtins::{Builtin, Dialect, Operation};
use crate::ir::fold::FloatMode;
use crate::ir::*;
use crate::passes::{Context, resolve_call};

/// The result of a call with these arguments, in the default floating-point environment.
pub fn fold(
    function: &Function,
    call: InstId,
    arguments: &[&Const],
    context: &dyn Context,
) -> Option<Const> {
    let result = function.callee(call)?.builtin()?.fold(function[call].ty, arguments)?;
    is_provided(function, call, context).then_some(result)
}

/// What a call of one of OpenCL C's builtins equals. The rules see to LLVM's intrinsics.
#[inline]
pub fn simplify(editor: &mut Editor, call: InstId, context: &dyn Context) -> Option<Value> {
    let builtin = editor.callee(call)?.builtin()?;
    if builtin.dialect() != Dialect::OpenCl || editor[call].flags.contains(Flags::MUSTTAIL) {
        return None;
    }
    if let Some(result) = fold_in_mode(editor, call, context) {
        return Some(editor.constant(result));
    }
    let argument = returned_argument(editor, call, builtin)?;
    is_provided(editor, call, context).then_some(argument)
}

fn fold_in_mode(function: &Function, call: InstId, context: &dyn Context) -> Option<Const> {
    let arguments = function.arguments(call).iter().map(|&value| function.as_const(value));
    let arguments: SmallVec<[&Const; 4]> = arguments.collect::<Option<_>>()?;
    let result = fold(function, call, &arguments, context)?;
    FloatMode::of(function).permits(&arguments, &result).then_some(result)
}

/// The argument that a function of integers gives back unchanged.
fn returned_argument(function: &Function, call: InstId, builtin: Builtin) -> Option<Value> {
    let &[x, y] = function.arguments(call) else { return None };
    let ty = function[call].ty;
    let is_identity = match builtin.operation() {
        // min(x, x) => x
        Operation::Min | Operation::Max => x == y,
        // rotate(x, C) => x, if the width divides C
        Operation::Rotate => {
            function.as_const(y)?.lane_int()? % u64::from(builtin.element()?.bits()) == 0
        }
        _ => false,
    };
    (is_identity && ty.scalar().is_int() && builtin.is_called_directly(ty, &[ty, ty])).then_some(x)
}

fn is_provided(function: &Function, call: InstId, context: &dyn Context) -> bool {
    certain_builtin(function, call, context).is_some()
}

/// The builtin that an instruction calls, if the table's word on it holds in this module.
pub fn certain_builtin(
    function: &Function,
    call: InstId,
    context: &dyn Context,
) -> Option<Builtin> {
    let builtin = resolve_call(function, call, context).provided()?;
    builtin.is_certain_on(context.target()).then_some(builtin)
}
