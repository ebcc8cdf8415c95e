//! Uses the size that a kernel's work-groups must have, by `reqd_work_group_size`.
//!
//! ```text
//! get_local_size(0)    =>    64
//! get_local_id(0)      =>    get_local_id(0) & 63
//! ```
//!
//! The mask changes no value, but tells the known bits of every later compiler the id's range. The
//! pass follows inlining, so that it reaches the queries of helpers. A kernel that another one calls
//! runs in that one's groups, and is left alone. No query is convergent.

use super::builtin_calls::certain_builtin;
use super::{PassState, is_kernel_code};
use crate::builtins::Operation::{self, EnqueuedLocalSize, LocalId, LocalSize};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::lower::GroupShape;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let is_query =
        |name: Symbol| matches!(name.operation(), Some(LocalSize | EnqueuedLocalSize | LocalId));
    if !is_kernel_code(function) || !function.mentions(is_query) {
        return None;
    }
    let shape = context.lowering().uses(function.name).group_shape?;
    PassState::run(function, context, |pass| {
        let insts: Vec<InstId> = pass.editor.placed_insts().collect();
        for inst in insts {
            pass.editor.refresh(inst);
            if let Some((query, dimension)) = as_query(pass, inst) {
                answer(&mut pass.editor, inst, query, shape, dimension);
            }
        }
        pass.editor.flush();
    })
}

/// The work-item function that an instruction calls, and the dimension that it asks about.
fn as_query(pass: &PassState, call: InstId) -> Option<(Operation, usize)> {
    let editor = &pass.editor;
    let builtin = certain_builtin(editor, call, pass.context)?;
    let by_argument = || editor.as_int(*editor.arguments(call).first()?);
    let dimension = builtin.dimension().map(u64::from).or_else(by_argument)?;
    let is_plain = matches!(editor[call].ty.int_width(), Some(32 | 64))
        && !editor[call].flags.contains(Flags::MUSTTAIL);
    (is_plain && dimension < 3).then(|| (builtin.operation(), dimension as usize))
}

fn answer(
    editor: &mut Editor,
    call: InstId,
    query: Operation,
    shape: GroupShape,
    dimension: usize,
) {
    let Inst { op, ty, .. } = editor[call];
    let size = i64::from(shape.size[dimension]);
    let value = match query {
        EnqueuedLocalSize => editor.int(ty, size),
        LocalSize if shape.is_uniform => editor.int(ty, size),
        LocalId if size == 1 => editor.int(ty, 0),
        LocalId => {
            let operands = editor.operands(call).to_vec();
            let mut builder = editor.before(call);
            let id = builder.inst(op, ty, &operands);
            let mask = builder.int(ty, size.cast_unsigned().next_power_of_two().cast_signed() - 1);
            builder.binary(BinaryOp::And, id.into(), mask)
        }
        _ => return,
    };
    editor.replace(call, value);
}
