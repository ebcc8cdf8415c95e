//! CrossPhaseConstProp: moves the constants that a coarse phase writes into the pixel phase.
//!
//! ```text
//! coarse:  PHASE.OUTPUT(float 0.5, slot 0)      =>  nothing, if no reader is left
//! pixel:   %x = PHASE.INPUT(slot 0)             =>  0.5
//! ```
//!
//! This is interprocedural constant propagation, with slots for variables. The [`plan`] looks at the
//! whole module once, and this pass applies it to one function. Only literals count, so `sroa` and
//! `simplify` should have run. Vectors and integers are left as they are. Nothing moves, so
//! convergence is as it was.

mod plan;
mod signature;

pub use plan::{PhaseInputs, Plan, plan};
pub use signature::{PhaseSignature, SignatureError};

use super::calls::{Lowered, wrong_signature};
use crate::builtins::Operation;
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

/// Whether this is an intrinsic that reads or writes a slot.
pub fn is_intrinsic(name: Symbol) -> bool {
    use Operation::{PhaseInput, PhaseInputVector, PhaseOutput, PhaseOutputVector};
    matches!(
        name.operation(),
        Some(PhaseInput | PhaseInputVector | PhaseOutput | PhaseOutputVector)
    )
}

/// Each call of a phase intrinsic, or what is wrong with it.
fn accesses(function: &Function) -> Vec<Lowered<SlotAccess>> {
    if !function.mentions(is_intrinsic) {
        return Vec::new();
    }
    let calls = function.direct_calls().filter(|&(_, callee)| is_intrinsic(callee));
    calls.filter_map(|(call, callee)| Some(access(function, call, callee.operation()?))).collect()
}

fn access(function: &Function, call: InstId, operation: Operation) -> Lowered<SlotAccess> {
    use Operation::{PhaseInput, PhaseInputVector, PhaseOutput, PhaseOutputVector};
    let result = function[call].ty;
    let wrong = |expected| Err(wrong_signature(function, call, expected));
    let (written, slot) = match (operation, function.arguments(call)) {
        (PhaseOutput | PhaseOutputVector, &[value, slot]) if result == Type::VOID => {
            (Some(value), slot)
        }
        (PhaseInput, &[slot]) | (PhaseInputVector, &[slot, _, _]) => (None, slot),
        (PhaseInput, _) => return wrong("a slot"),
        (PhaseInputVector, _) => return wrong("a slot, an element and a length"),
        _ => return wrong("a value and a slot"),
    };
    let Some(slot) = function.as_int(slot).and_then(|slot| slot.try_into().ok()) else {
        let message = "the slot of a phase intrinsic must be a 32-bit constant";
        return Err(Diagnostic::error("phase-slot", Place::of(function, call), message).into());
    };
    let ty = written.map_or(result, |value| function.type_of(value));
    let is_vector = matches!(operation, PhaseInputVector | PhaseOutputVector);
    Ok(SlotAccess { call, slot, written, ty, is_vector })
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
        match access {
            Ok(write) if write.written.is_some() => {
                if is_coarse_entry(function) && cx.lowering().freed_slots().contains(&write.slot) {
                    editor.get_or_insert_with(edit).remove(write.call);
                }
            }
            Ok(read) => {
                if let Some(constant) = constant_read(function, read, cx) {
                    let editor = editor.get_or_insert_with(edit);
                    let value = editor.constant(constant);
                    editor.replace(read.call, value);
                }
            }
            Err(error) if is_pixel_entry(function) || cx.lowering().phase_inputs().is_some() => {
                cx.report(*error);
            }
            // A module without phases is none of this pass's business.
            Err(_) => {}
        }
    }
    editor.map(Editor::finish)
}

/// Checks a read against the signature, and returns the constant that replaces it.
fn constant_read(function: &Function, read: SlotAccess, cx: &dyn Context) -> Option<Const> {
    let inputs = cx.lowering().phase_inputs()?;
    let slot = read.slot;
    let Some(record) = inputs.signature.slots.get(&slot) else {
        // A later phase may pass its own values on.
        if !inputs.written_elsewhere.contains(&slot) {
            report_unwritten(function, read, cx);
        }
        return None;
    };
    // The write of an inherited constant is gone, so every reader must do without it.
    let is_gone = inputs.inherited.contains(&slot);
    if !is_gone && !is_pixel_entry(function) {
        return None;
    }
    let place = Place::of(function, read.call);
    let ty = record.ty?;
    let constant = record.constant.as_ref().filter(|_| !read.is_vector);
    if ty.scalar() != read.ty.scalar() || constant.is_some() && ty != read.ty {
        let message = format!("slot {slot} is written as `{ty}` but read as `{}`", read.ty);
        cx.report(Diagnostic::error("phase-type", place, message));
        return None;
    }
    if read.is_vector && is_gone {
        let message = format!("slot {slot} became a constant, which `PHASE.INPUTVEC` cannot read");
        let error = Diagnostic::error("phase-reader", place, message);
        cx.report(error.help("read it with `PHASE.INPUT`, or compile both phases in one module"));
    }
    constant.cloned()
}

fn report_unwritten(function: &Function, read: SlotAccess, cx: &dyn Context) {
    let place = Place::of(function, read.call);
    let message = format!("slot {} is read, but the coarse phase never writes it", read.slot);
    if cx.lowering().options().phase_signature.is_some() {
        let error = Diagnostic::error("phase-unwritten", place, message);
        cx.report(error.help("is the signature file that of this shader's coarse phase?"));
    } else if is_pixel_entry(function) {
        cx.report(Diagnostic::warning("phase-unwritten", place, message));
    }
}
