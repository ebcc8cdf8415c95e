//! Turns the copy that initialises a private variable with addresses into stores.
//!
//! A constant could not hold those generic pointers in 1.2, and stores can be followed.

use super::prepare::contains;
use super::{is_generic, variable_behind};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::memory::{align_at, offset_pointer};

/// A larger constant stays one.
const MAX_BYTES: u64 = 4096;

pub fn expand(function: &Function, cx: &dyn Context) -> Option<Function> {
    let copies: Vec<(InstId, &Const)> = (function.direct_calls())
        .filter(|(_, callee)| callee.as_str().starts_with("llvm.memcpy."))
        .filter_map(|(call, _)| Some((call, copied_addresses(function, call, cx)?)))
        .collect();
    (!copies.is_empty()).then_some(())?;
    let (mut editor, layout) = (Editor::on_copy_of(function), &cx.target().layout);
    for (call, value) in copies {
        let to = function.arguments(call)[0];
        let align = function[call].op.signature()?.param_attributes[0].align();
        let (mut builder, mut pending) = (editor.before(call), vec![(0, value.clone())]);
        while let Some((offset, part)) = pending.pop() {
            if layout.store_size(part.ty)? == 0 {
                continue;
            } else if !part.ty.is_aggregate() {
                let address = offset_pointer(&mut builder, layout, to, offset, part.ty);
                let stored = builder.editor.constant(part);
                builder.store(stored, address, align_at(align, offset));
                continue;
            }
            for index in (0..part.ty.member_count()?).rev() {
                let member = part.member(index)?;
                let start = match part.ty.kind() {
                    TypeKind::Array { .. } => index * layout.alloc_size(member.ty)?,
                    _ => layout.field_offsets(part.ty)?[index as usize],
                };
                pending.push((offset + start, member));
            }
        }
        editor.remove(call);
    }
    Some(editor.finish())
}

/// The value of the constant that a `memcpy` copies in full, if a generic address is in it.
fn copied_addresses<'a>(
    function: &Function,
    call: InstId,
    cx: &'a dyn Context,
) -> Option<&'a Const> {
    let &[to, from, length, is_volatile] = function.arguments(call) else { return None };
    let source = function.as_const(from).filter(|_| function.type_of(to).is_pointer())?;
    let value = cx.variable(variable_behind(function, from)?)?.constant_value()?;
    let size = cx.target().layout.alloc_size(value.ty).filter(|&size| size <= MAX_BYTES)?;
    let has_offset = |part: &Const| match &part.kind {
        ConstKind::Expr(expr) if matches!(expr.op, Op::Gep(_)) => {
            !expr.operands[1..].iter().all(Const::is_zero)
        }
        ConstKind::Expr(expr) => !matches!(expr.op, Op::Cast(_)),
        _ => false,
    };
    let is_address = |part: &Const| is_generic(part.ty) && matches!(part.kind, ConstKind::Expr(_));
    (function.as_int(length) == Some(size)
        && function.as_int(is_volatile) == Some(0)
        && !contains(source, &has_offset)
        && contains(value, &is_address))
    .then_some(value)
}
