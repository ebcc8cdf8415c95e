//! LLVM's hints. Those that the device has an instruction for are kept, and the others dropped.

use rspirv::spirv::{Capability, Op as Opcode};

use super::no_instruction;
use super::types::ensure;
use crate::analysis::derived_from;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::{Builtin, Operation};
use crate::ir::{Const, DataLayout, Function, InstId, Op, Type, Value};

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    match call.builtin.operation() {
        Operation::LifetimeStart => lifetime(body, call, Opcode::LifetimeStart).map(|()| None),
        Operation::LifetimeEnd => lifetime(body, call, Opcode::LifetimeStop).map(|()| None),
        Operation::Assume => assume(body, call).map(|()| None),
        Operation::Expect => expect(body, call).map(Some),
        Operation::RemarkOnValue => {
            ensure(!call.arguments.is_empty(), call)?;
            let value = body.term(call.arguments[0])?;
            Ok(Some(body.bitcast(value, call.ty)))
        }
        Operation::Invariant | Operation::ScopeDeclaration | Operation::Remark => {
            // What `llvm.invariant.start` returns is of use only to `llvm.invariant.end`.
            Ok((call.ty != Type::VOID).then(|| body.constant(Const::undef(call.ty))))
        }
        _ => Err(no_instruction(call)),
    }
}

fn assume(body: &mut Body, call: BuiltinCall) -> Result {
    // With a constant, all that it says is in its operand bundles.
    if !call.arguments[0].is_const() && body.allows(Capability::ExpectAssumeKHR) {
        body.require(Capability::ExpectAssumeKHR)?;
        let condition = body.term(call.arguments[0])?;
        body.emit_void(Opcode::AssumeTrueKHR, &[condition.into()]);
    }
    Ok(())
}

fn expect(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let value = body.term(call.arguments[0])?;
    // The instruction has no place for a probability, which may even be low.
    if call.arguments.len() != 2 || !body.allows(Capability::ExpectAssumeKHR) {
        return Ok(value);
    }
    body.require(Capability::ExpectAssumeKHR)?;
    let likely = body.term(call.arguments[1])?;
    Ok(body.emit(Opcode::ExpectKHR, call.ty, &[value.into(), likely.into()]))
}

/// The instruction names the variable itself, with the size 0 that stands for its type's.
fn lifetime(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result {
    let function = body.function;
    let layout = &body.target.layout;
    // To drop a start and keep an end would leave a variable dead, so it is all markers or none.
    let keeps_markers = *body.keeps_lifetime_markers.get_or_insert_with(|| {
        let calls = function.direct_calls();
        let mut markers =
            calls.filter(|(_, name)| name.builtin().is_some_and(Builtin::is_lifetime_marker));
        markers.all(|(marker, _)| marked_variable(function, layout, marker).is_some())
    });
    if keeps_markers && let Some(variable) = marked_variable(function, layout, call.inst) {
        let variable = body.term(variable.into())?;
        body.emit_void(opcode, &[variable.into(), Word::Literal(0)]);
    }
    Ok(())
}

/// The `alloca` of one value that a marker plainly covers in full.
fn marked_variable(function: &Function, layout: &DataLayout, marker: InstId) -> Option<InstId> {
    let (&pointer, size) = function.arguments(marker).split_last()?;
    let variable = without_casts(function, pointer)?;
    let Op::Alloca(contents, _) = function[variable].op else { return None };
    let is_single =
        function.operands(variable).iter().all(|&count| function.as_int(count) == Some(1));
    let whole = layout.alloc_size(contents)?;
    let is_whole = size.iter().all(|&size| function.as_int(size) >= Some(whole));
    (is_single && is_whole).then_some(variable)
}

/// The instruction that first gave this very address.
fn without_casts(function: &Function, pointer: Value) -> Option<InstId> {
    /// Also ends the walk in dead code, where an instruction may be its own operand.
    const MAX_CASTS: usize = 8;
    let is_zero = |&index: &Value| function.as_int(index) == Some(0);
    let operand = |&inst: &InstId| {
        let keeps_address = function.as_gep(inst).is_none_or(|gep| gep.indices.iter().all(is_zero));
        derived_from(function, inst).filter(|_| keeps_address)?.as_inst()
    };
    std::iter::successors(pointer.as_inst(), operand).take(MAX_CASTS).last()
}
