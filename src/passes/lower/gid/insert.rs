//! ImplicitGlobalId: gives each function with debug info a prologue that computes the ids.

use super::super::calls::{Callee, GENX, signature};
use super::{ANCHOR, ID_FUNCTIONS, MARKER, VARIABLES, anchors, mark};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn insert(function: &Function, cx: &dyn Context) -> Option<Function> {
    let scope = function.subprogram().filter(|_| cx.target().debug_info)?;
    // A prologue in the id functions themselves would never return.
    if !anchors(function).is_empty() || cx.lowering().uses(function.name).computes_debugger_ids {
        return None;
    }
    with_prologue(function, scope, cx).map_err(|error| cx.report(*error)).ok()
}

fn with_prologue(
    function: &Function,
    scope: &Md,
    cx: &dyn Context,
) -> Result<Function, Box<Diagnostic>> {
    let place = || Place::Global(function.name);
    let bits = cx.target().layout.pointer_bits(0);
    let type_name = match bits {
        32 => "int",
        64 => "long long",
        _ => {
            let message = format!("work-item ids need pointers of 32 or 64 bits, not {bits}");
            return Err(Diagnostic::error("pointer-width", place(), message).into());
        }
    };
    let source_type = Md::special(
        "DIBasicType",
        [
            ("name", Md::string(type_name)),
            ("size", Md::Int(bits.into())),
            ("encoding", Md::word("DW_ATE_signed")),
        ],
    );
    let variable = |name| {
        let fields = [("name", Md::string(name)), ("scope", scope.clone()), ("line", Md::Int(1))];
        Md::special("DILocalVariable", fields.into_iter().chain([("type", source_type.clone())]))
    };

    let mut editor = Editor::on_copy_of(function);
    let mut b = editor.before(function[BlockId(0)].insts[0]);
    let id = Type::int(bits);
    let gives_ids = signature(Type::vector(id, 3), &[], &["nounwind", "readnone"]);
    let keeps_id = signature(Type::VOID, &[id], &["nounwind"]);
    for (source, names) in ID_FUNCTIONS.into_iter().zip(VARIABLES.chunks(3)) {
        let callee = Callee::declare(b.editor, cx, source, &gives_ids, place())?;
        let anchor = format!("{GENX}{ANCHOR}.{id}");
        let anchor = Callee::declare(b.editor, cx, &anchor, &keeps_id, place())?;

        // LLVM requires a location on a call that it could inline with debug info.
        let is_inlinable = cx.header(Symbol::new(source)).is_some_and(|h| h.has_subprogram);
        b.origin = if is_inlinable { Origin::FUNCTION_LINE } else { Origin::NONE };
        let ids = callee.call(&mut b, &[]).into();
        b.editor.set_name(ids, "globalId");

        b.origin = Origin::NONE;
        let values = [0, 1, 2].map(|lane| {
            let index = b.int(Type::I64, lane as i64);
            let value = b.inst(Op::ExtractElement, id, &[ids, index]);
            b.editor.set_name(value.into(), names[lane]);
            mark(b.editor, value, MARKER);
            Value::from(value)
        });

        b.origin = Origin::FUNCTION_LINE;
        for (value, name) in values.into_iter().zip(names) {
            b.debug_value(value, variable(name), Md::expression([]));
            let call = anchor.call(&mut b, &[value]);
            mark(b.editor, call, MARKER);
            mark(b.editor, call, name);
        }
    }
    Ok(editor.finish())
}
