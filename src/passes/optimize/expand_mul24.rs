//! Replaces `mul24` and `mad24` by plain arithmetic.
//!
//! ```text
//! mad24(y, w, x)    =>    y * w + x
//! ```
//!
//! OpenCL leaves the product of factors beyond 24 bits to the implementation. A library cuts them
//! with shifts, which cost more than the multiplication and hide an address's constant offset. Output
//! for a driver keeps the calls, as its device may have an instruction for them.

use super::PassState;
use super::builtin_calls::certain_builtin;
use crate::builtins::Operation::{Mad24, Mul24};
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if context.target().capabilities.is_enforced
        || !function.mentions(|name| matches!(name.operation(), Some(Mul24 | Mad24)))
    {
        return None;
    }
    PassState::run(function, context, |pass| {
        let editor = &mut pass.editor;
        let insts: Vec<InstId> = editor.placed_insts().collect();
        for call in insts {
            editor.refresh(call);
            let Some(builtin) = certain_builtin(editor, call, context) else { continue };
            let (a, b, addend) = match (builtin.operation(), editor.arguments(call)) {
                (Mul24, &[a, b]) => (a, b, None),
                (Mad24, &[a, b, c]) => (a, b, Some(c)),
                _ => continue,
            };
            let types: Vec<Type> =
                editor.arguments(call).iter().map(|&it| editor.type_of(it)).collect();
            if !builtin.is_called_directly(editor[call].ty, &types) {
                continue;
            }
            let mut builder = editor.before(call);
            let product = builder.binary(BinaryOp::Mul, a, b);
            let result = addend.map_or(product, |c| builder.binary(BinaryOp::Add, product, c));
            editor.replace(call, result);
        }
        editor.flush();
    })
}
