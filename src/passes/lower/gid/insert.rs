//! ImplicitGlobalId: gives each function with debug info a prologue that computes the ids.
//!
//! ```text
//! %globalId = call <3 x i64> @__intel_GlobalInvocationId()
//! %__ocl_dbg_gid0 = extractelement <3 x i64> %globalId, i64 0     ; and lanes 1 and 2
//!   #dbg_value(i64 %__ocl_dbg_gid0, ...)
//! call void @llvm.genx.GenISA.dummyInstID.i64(i64 %__ocl_dbg_gid0)
//! ```
//!
//! The same follows for the local and the group ids. It must run before `intel-bridge`, which
//! lowers those calls. None of them is convergent.

use super::super::calls::{Callee, Lowered, at_entry, signature};
use super::{MARKER, VARIABLES, anchors, id_functions, mark};
use crate::builtins::Operation;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn insert(function: &Function, cx: &dyn Context) -> Option<Function> {
    let subprogram = function.subprogram().filter(|_| cx.target().debug_info)?;
    // A prologue in the id functions themselves would never return.
    if !anchors(function).is_empty() || cx.lowering().uses(function.name).computes_debugger_ids {
        return None;
    }
    with_prologue(function, subprogram, cx).map_err(|error| cx.report(*error)).ok()
}

fn with_prologue(function: &Function, subprogram: &Md, cx: &dyn Context) -> Lowered<Function> {
    let place = || Place::Global(function.name);
    let bits = cx.target().layout.pointer_bits(0);
    let source_type = source_type(bits, place())?;
    let id_type = Type::int(bits);
    let gives_ids = signature(Type::vector(id_type, 3), &[], &["nounwind", "readnone"]);
    let keeps_id = signature(Type::VOID, &[id_type], &["nounwind"]);
    let anchor = Operation::DebugAnchor.intrinsic_symbol(&[id_type]).expect("it is an intrinsic");

    let mut editor = Editor::on_copy_of(function);
    let mut b = at_entry(&mut editor, function);
    for (source, names) in id_functions().into_iter().zip(VARIABLES.chunks(3)) {
        let callee = Callee::declare(b.editor, cx, source, &gives_ids, place())?;
        let anchor = Callee::declare(b.editor, cx, anchor, &keeps_id, place())?;

        // LLVM requires a location on a call that it could inline with debug info.
        let is_inlinable = cx.header(source).is_some_and(|header| header.has_subprogram);
        b.origin = if is_inlinable { Origin::FUNCTION_LINE } else { Origin::NONE };
        let vector = callee.call(&mut b, &[]).into();
        b.editor.set_name(vector, "globalId");

        b.origin = Origin::NONE;
        let mut ids = Vec::new();
        for (lane, name) in (0..).zip(names) {
            let index = b.int(Type::I64, lane);
            let id = b.inst(Op::ExtractElement, id_type, &[vector, index]);
            b.editor.set_name(id.into(), name);
            mark(b.editor, id, MARKER);
            ids.push(Value::from(id));
        }

        b.origin = Origin::FUNCTION_LINE;
        for (id, name) in ids.into_iter().zip(names) {
            b.debug_value(id, variable(name, subprogram, &source_type), Md::expression([]));
            let call = anchor.call(&mut b, &[id]);
            mark(b.editor, call, MARKER);
            mark(b.editor, call, name);
        }
    }
    Ok(editor.finish())
}

/// The type that a debugger shows for an id of so many bits.
fn source_type(bits: u32, place: Place) -> Lowered<Md> {
    let name = match bits {
        32 => "int",
        64 => "long long",
        _ => {
            let message = format!("work-item ids need pointers of 32 or 64 bits, not {bits}");
            return Err(Diagnostic::error("pointer-width", place, message).into());
        }
    };
    let fields = [
        ("name", Md::string(name)),
        ("size", Md::Int(bits.into())),
        ("encoding", Md::word("DW_ATE_signed")),
    ];
    Ok(Md::special("DIBasicType", fields))
}

fn variable(name: &str, subprogram: &Md, ty: &Md) -> Md {
    let fields = [
        ("name", Md::string(name)),
        ("scope", subprogram.clone()),
        ("line", Md::Int(1)),
        ("type", ty.clone()),
    ];
    Md::special("DILocalVariable", fields)
}
