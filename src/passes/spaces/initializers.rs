//! Turns the copy that initialises a private variable with addresses into stores.
//!
//! A constant could not hold those generic pointers in 1.2, and stores can be followed.

use super::is_generic;
use super::types::contains;
use super::variables::variable_behind;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::memory::{BlockWrite, align_at, offset_pointer};

/// A larger constant stays one.
const MAX_BYTES: u64 = 4096;

/// A copy of a whole constant that has a generic address in it.
struct Initializer<'a> {
    call: InstId,
    copy: BlockWrite,
    value: &'a Const,
}

pub fn expand(function: &Function, cx: &dyn Context) -> Option<Function> {
    let initializers: Vec<Initializer> =
        function.inst_ids().filter_map(|inst| Initializer::of(function, inst, cx)).collect();
    if initializers.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    for initializer in initializers {
        initializer.store_members(&mut editor.before(initializer.call), &cx.target().layout)?;
        editor.remove(initializer.call);
    }
    Some(editor.finish())
}

impl<'a> Initializer<'a> {
    fn of(function: &Function, call: InstId, cx: &'a dyn Context) -> Option<Initializer<'a>> {
        let copy = BlockWrite::simple(function, call)?;
        let from = copy.from()?;
        let source = function.as_const(from)?;
        let value = cx.variable(variable_behind(function, from)?)?.constant_value()?;
        let size = cx.target().layout.alloc_size(value.ty).filter(|&size| size <= MAX_BYTES)?;
        let is_whole =
            function.as_int(copy.length) == Some(size) && !contains(source, &adds_offset);
        let is_address = |it: &Const| is_generic(it.ty) && matches!(it.kind, ConstKind::Expr(_));
        (is_whole && contains(value, &is_address)).then_some(Initializer { call, copy, value })
    }

    /// `None` if a member has no size.
    fn store_members(&self, builder: &mut Builder, layout: &DataLayout) -> Option<()> {
        let mut pending = vec![(0, self.value.clone())];
        while let Some((offset, part)) = pending.pop() {
            if layout.store_size(part.ty)? == 0 {
                continue;
            }
            if part.ty.is_aggregate() {
                for index in (0..part.ty.member_count()?).rev() {
                    let start = offset + layout.member_offset(part.ty, index)?;
                    pending.push((start, part.member(index)?));
                }
            } else {
                let address = offset_pointer(builder, layout, self.copy.to, offset, part.ty);
                let stored = builder.editor.constant(part);
                builder.store(stored, address, align_at(self.copy.align(BlockWrite::TO), offset));
            }
        }
        Some(())
    }
}

/// Whether a constant expression may point elsewhere than its first operand.
fn adds_offset(constant: &Const) -> bool {
    let ConstKind::Expr(expr) = &constant.kind else { return false };
    match (expr.op, &expr.operands[..]) {
        (Op::Gep(_), [_, indices @ ..]) => !indices.iter().all(Const::is_zero),
        (op, _) => !matches!(op, Op::Cast(_)),
    }
}
