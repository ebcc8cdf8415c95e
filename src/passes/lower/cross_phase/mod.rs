//! CrossPhaseConstProp: moves the constants that a coarse phase writes into the pixel phase.

mod plan;
mod signature;

pub use plan::{PhaseInputs, Plan, plan};
pub use signature::{PhaseSignature, SignatureError};

use super::calls::{GENX, is_genx, wrong_signature};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

/// One call of a phase intrinsic.
#[derive(Clone, Copy)]
struct SlotAccess {
    call: InstId,
    slot: u32,
    /// `None` for a read.
    written: Option<Value>,
    ty: Type,
    is_vector: bool,
}

/// Whether the intrinsic writes, and whether it is the vector form.
fn intrinsic(name: &str) -> Option<(bool, bool)> {
    if !name.starts_with(GENX) {
        return None;
    }
    let forms = [
        ("PHASE.OUTPUT", (true, false)),
        ("PHASE.OUTPUTVEC", (true, true)),
        ("PHASE.INPUT", (false, false)),
        ("PHASE.INPUTVEC", (false, true)),
    ];
    forms.into_iter().find(|form| is_genx(name, form.0)).map(|form| form.1)
}

pub fn is_intrinsic(name: Symbol) -> bool {
    intrinsic(name.as_str()).is_some()
}

fn accesses(function: &Function) -> Vec<Result<SlotAccess, Box<Diagnostic>>> {
    if !function.mentions(is_intrinsic) {
        return Vec::new();
    }
    let access = |call: InstId, (writes, is_vector)| {
        let result = function[call].ty;
        let (written, slot) = match (writes, is_vector, function.arguments(call)) {
            (true, _, &[value, slot]) if result == Type::VOID => (Some(value), slot),
            (false, false, &[slot]) | (false, true, &[slot, _, _]) => (None, slot),
            (true, ..) => return Err(wrong_signature(function, call, "a value and a slot")),
            (_, false, _) => return Err(wrong_signature(function, call, "a slot")),
            _ => return Err(wrong_signature(function, call, "a slot, an element and a length")),
        };
        let Some(slot) = function.as_int(slot).and_then(|slot| slot.try_into().ok()) else {
            let message = "the slot of a phase intrinsic must be a 32-bit constant";
            return Err(Diagnostic::error("phase-slot", Place::of(function, call), message).into());
        };
        let ty = written.map_or(result, |value| function.type_of(value));
        Ok(SlotAccess { call, slot, written, ty, is_vector })
    };
    let calls = function.direct_calls();
    calls.filter_map(|(call, name)| Some(access(call, intrinsic(name.as_str())?))).collect()
}

fn is_coarse_entry(function: &Function) -> bool {
    function.role.is_coarse_phase && function.role.is_entry() && !function.role.is_pixel_phase
}

pub fn is_pixel_entry(function: &Function) -> bool {
    function.role.is_pixel_phase && function.role.is_entry()
}

pub fn run(function: &Function, cx: &dyn Context) -> Option<Function> {
    if function.role.is_coarse_phase && function.role.is_pixel_phase {
        let message = format!("`{}` is both the coarse phase and the pixel phase", function.name);
        let error = Diagnostic::error("phase-overlap", Place::Global(function.name), message);
        cx.report(error.help("name different functions in `!coarse_phase` and `!pixel_phase`"));
        return None;
    }
    let mut editor = None;
    let edit = || Editor::on_copy_of(function);
    for access in accesses(function) {
        let access = match access {
            Ok(access) => access,
            Err(error) => {
                if is_pixel_entry(function) || cx.lowering().phase_inputs().is_some() {
                    cx.report(*error);
                }
                continue;
            }
        };
        if access.written.is_some() {
            if is_coarse_entry(function) && cx.lowering().freed_slots().contains(&access.slot) {
                editor.get_or_insert_with(edit).remove(access.call);
            }
        } else if let Some(constant) = constant_read(function, access, cx) {
            let editor = editor.get_or_insert_with(edit);
            let value = editor.constant(constant);
            editor.replace(access.call, value);
        }
    }
    editor.map(Editor::finish)
}

/// Checks a read against the signature, and returns the constant that replaces it.
fn constant_read(function: &Function, read: SlotAccess, cx: &dyn Context) -> Option<Const> {
    let inputs = cx.lowering().phase_inputs()?;
    let (slot, place) = (read.slot, Place::of(function, read.call));
    let Some(record) = inputs.signature.slots.get(&slot) else {
        let message = format!("slot {slot} is read, but the coarse phase never writes it");
        if inputs.written_elsewhere.contains(&slot) {
            // A later phase passes its own values on.
        } else if cx.lowering().options().phase_signature.is_some() {
            let error = Diagnostic::error("phase-unwritten", place, message);
            cx.report(error.help("is the signature file that of this shader's coarse phase?"));
        } else if is_pixel_entry(function) {
            cx.report(Diagnostic::warning("phase-unwritten", place, message));
        }
        return None;
    };
    // The write of an inherited constant is gone, so every reader must do without it.
    let is_gone = inputs.inherited.contains(&slot);
    if !is_gone && !is_pixel_entry(function) {
        return None;
    }
    let ty = record.ty?;
    let constant = record.constant.as_ref();
    if ty.scalar() != read.ty.scalar() || constant.is_some() && !read.is_vector && ty != read.ty {
        let message = format!("slot {slot} is written as `{ty}` but read as `{}`", read.ty);
        cx.report(Diagnostic::error("phase-type", place, message));
        return None;
    }
    if read.is_vector && is_gone {
        let message = format!("slot {slot} became a constant, which `PHASE.INPUTVEC` cannot read");
        let error = Diagnostic::error("phase-reader", place, message);
        cx.report(error.help("read it with `PHASE.INPUT`, or compile both phases in one module"));
    }
    constant.filter(|_| !read.is_vector).cloned()
}
