//! `atomic_work_item_fence(flags, order, scope)` as `mem_fence(flags)`, and what that cannot promise.

use super::super::calls::{Callee, Lowered};
use super::builtin_error;
use crate::builtins::ordering::*;
use crate::builtins::{Element, Operation};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::Context;

pub const BOTH_FENCES: u64 = LOCAL_FENCE | GLOBAL_FENCE;

/// Rewrites the call in place, so it keeps its position and attachments.
pub fn lower(editor: &mut Editor, call: InstId, cx: &dyn Context) -> Lowered<()> {
    let Op::Call(old) = editor[call].op else { return Ok(()) };
    if old.ty != Type::function(Type::VOID, &[Type::I32; 3]) {
        // The program's own function, under the builtin's symbol.
        return Ok(());
    }
    let place = Place::of(editor, call);
    let [flags, order, scope] = [0, 1, 2].map(|at| editor.as_int(editor.arguments(call)[at]));
    if let Some(shortfall) = Shortfall::of(flags, order, scope, cx) {
        return Err(builtin_error("atomic_work_item_fence", place).help(shortfall.advice()).into());
    }

    let declared = editor.callee(call).and_then(|name| cx.header(name)).map(|it| it.signature);
    let declared = declared.filter(|declared| declared.ty == old.ty).unwrap_or(old);
    let convention = cx.target().function_convention().or(declared.convention);
    let wanted = SignatureData { bundles: Vec::new(), ..with_flags_only(declared, convention) };
    let name = Operation::Fence.opencl_symbol(&[Element::UInt.into()]).expect("1.2 has a fence");
    let callee = Callee::declare(editor, cx, name, &wanted, place)?;

    let [_, flags, _, _, bundled @ ..] = editor.operands(call) else { return Ok(()) };
    let operands = [&[callee.address, *flags], bundled].concat();
    editor.set_operands(call, &operands);
    editor[call].op = Op::Call(with_flags_only(old, callee.signature.convention).intern());
    editor[call].flags.remove(Flags::MUSTTAIL);
    Ok(())
}

fn with_flags_only(signature: Signature, convention: Convention) -> SignatureData {
    SignatureData {
        ty: Type::function(Type::VOID, &[Type::I32]),
        convention,
        param_attributes: vec![signature.param_attributes.first().copied().unwrap_or_default()],
        ..signature.data()
    }
}

/// What a fence asks for, and `mem_fence` does not promise.
#[derive(Clone, Copy, PartialEq)]
pub enum Shortfall {
    Images,
    DeviceScope,
    AllDevices,
    UnknownScope,
}

impl Shortfall {
    /// Of a fence with these operands. `None` stands for any value.
    pub fn of(
        flags: Option<u64>,
        order: Option<u64>,
        scope: Option<u64>,
        cx: &dyn Context,
    ) -> Option<Shortfall> {
        if flags.is_some_and(|flags| flags & IMAGE_FENCE != 0) {
            return Some(Shortfall::Images);
        }
        if order == Some(RELAXED) || flags.is_some_and(|flags| flags & GLOBAL_FENCE == 0) {
            return None;
        }
        match scope {
            Some(WORK_ITEM | WORK_GROUP | SUB_GROUP) => None,
            Some(DEVICE) if cx.target().device.has_device_fences() => None,
            Some(DEVICE) => Some(Shortfall::DeviceScope),
            Some(ALL_DEVICES) => Some(Shortfall::AllDevices),
            _ => Some(Shortfall::UnknownScope),
        }
    }

    pub fn advice(self) -> String {
        self.advice_with("`memory_order_relaxed` or ")
    }

    /// A barrier has no order to weaken.
    pub fn advice_for_barrier(self) -> String {
        self.advice_with("")
    }

    fn advice_with(self, weaker_order: &str) -> String {
        match self {
            Shortfall::Images => {
                "1.2 has no `CLK_IMAGE_MEM_FENCE`; read the image in a later kernel".into()
            }
            Shortfall::DeviceScope => format!(
                "1.2 orders memory only within a work-group; use {weaker_order}\
                 `memory_scope_work_group`, or pass `--assume-device-fences` if this device's \
                 `mem_fence` reaches further"
            ),
            Shortfall::AllDevices => {
                "1.2 shares no memory with other devices; use `memory_scope_work_group`".into()
            }
            Shortfall::UnknownScope => "the scope could be wider than 1.2 can order; pass a \
                constant such as `memory_scope_work_group`"
                .into(),
        }
    }
}
