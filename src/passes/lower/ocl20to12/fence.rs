//! `atomic_work_item_fence(flags, order, scope)` as `mem_fence(flags)`.

use super::super::calls::Callee;
use super::builtin_error;
use super::emit::subroutine_convention;
use crate::builtins::ordering::*;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub const BOTH_FENCES: u64 = LOCAL_FENCE | GLOBAL_FENCE;

pub const IMAGE_ADVICE: &str = "1.2 has no `CLK_IMAGE_MEM_FENCE`; read the image in a later kernel";

/// Rewrites the call in place, so it keeps its position and attachments.
pub fn lower(editor: &mut Editor, call: InstId, cx: &dyn Context) -> Result<(), Box<Diagnostic>> {
    let Op::Call(old) = editor[call].op else { return Ok(()) };
    if old.ty != Type::function(Type::VOID, &[Type::I32; 3]) {
        // Someone else's overload of the name.
        return Ok(());
    }
    let place = Place::of(editor, call);
    let [flags, order, scope] = [0, 1, 2].map(|i| editor.as_int(editor.arguments(call)[i]));
    if let Some(help) = objection(flags, order, scope, cx) {
        return Err(builtin_error("atomic_work_item_fence", place).help(help).into());
    }

    let narrowed = |signature: Signature, convention| SignatureData {
        ty: Type::function(Type::VOID, &[Type::I32]),
        convention,
        param_attributes: vec![signature.param_attributes.first().copied().unwrap_or_default()],
        ..signature.data()
    };
    let declared = editor.callee(call).and_then(|name| cx.header(name)).map(|h| h.signature);
    let declared = declared.filter(|declared| declared.ty == old.ty).unwrap_or(old);
    let convention = subroutine_convention(cx.target()).or(declared.convention);
    let wanted = SignatureData { bundles: Vec::new(), ..narrowed(declared, convention) };
    let callee = Callee::declare(editor, cx, "_Z9mem_fencej", &wanted, place)?;

    let operands = editor.operands(call);
    let operands = [&[callee.address, operands[1]], &operands[4..]].concat();
    editor.set_operands(call, &operands);
    editor[call].op = Op::Call(narrowed(old, callee.signature.convention).intern());
    editor[call].flags.remove(Flags::MUSTTAIL);
    Ok(())
}

/// Why `mem_fence` promises less than this fence, as advice. `None` stands for any value.
pub fn objection(
    flags: Option<u64>,
    order: Option<u64>,
    scope: Option<u64>,
    cx: &dyn Context,
) -> Option<&'static str> {
    if flags.is_some_and(|flags| flags & IMAGE_FENCE != 0) {
        return Some(IMAGE_ADVICE);
    }
    if order == Some(RELAXED) || flags.is_some_and(|flags| flags & GLOBAL_FENCE == 0) {
        return None;
    }
    match scope {
        Some(WORK_ITEM | WORK_GROUP | SUB_GROUP) => None,
        Some(DEVICE) if cx.lowering().options().assume_device_fences => None,
        Some(DEVICE) => Some(
            "1.2 orders memory only within a work-group; use `memory_order_relaxed` or \
             `memory_scope_work_group`, or pass `--assume-device-fences` if this device's \
             `mem_fence` reaches further",
        ),
        Some(ALL_DEVICES) => {
            Some("1.2 shares no memory with other devices; use `memory_scope_work_group`")
        }
        _ => Some(
            "the scope could be wider than 1.2 can order; pass a constant such as \
             `memory_scope_work_group`",
        ),
    }
}
