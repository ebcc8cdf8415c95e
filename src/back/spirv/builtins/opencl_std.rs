//! The functions of numbers in OpenCL.std, and `dot`.

use rspirv::spirv::{Op as Opcode, OpenclStd100Op as Std};
use smallvec::SmallVec;

use super::no_instruction;
use super::types::{arguments, check_like_opencl, ensure};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::Dialect;
use crate::ir::{MathIntrinsic, Type};

pub fn write(body: &mut Body, call: BuiltinCall, instruction: Std) -> Result<Term> {
    let builtin = call.builtin;
    check_types(body, call, instruction)?;
    // `llvm.abs` and `llvm.ctlz` also take a flag, which only allows a result to be poison.
    let count = builtin.math_intrinsic().map_or(call.arguments.len(), MathIntrinsic::value_count);
    let second_result = builtin.operation().second_result(call.ty);
    let mut operands = SmallVec::<[Word; 4]>::new();
    for &argument in call.arguments.iter().take(count) {
        let term = body.term(argument)?;
        let operand = if let Some(pointee) = second_result.filter(|_| term.ty.is_pointer()) {
            body.check_writable(term)?;
            body.repoint(term, pointee)
        } else if builtin.is_lanewise() && term.ty.lanes() != call.ty.lanes() {
            // OpenCL C has `fmin(float4, float)`, but the instructions take only whole vectors.
            body.splat(term, call.ty.with_scalar(term.ty))
        } else {
            term
        };
        operands.push(operand.into());
    }
    Ok(body.emit_std(instruction, call.ty, &operands))
}

fn check_types(body: &Body, call: BuiltinCall, instruction: Std) -> Result {
    use Std::*;
    let scalar = call.ty.scalar();
    if call.builtin.dialect() == Dialect::Llvm {
        let has_odd_exponent =
            instruction == ldexp && body.function.type_of(call.arguments[1]).scalar() != Type::I32;
        if scalar == Type::I1 || has_odd_exponent {
            return Err(no_instruction(call));
        }
    }
    check_like_opencl(body, call)?;
    // One function of OpenCL C stands for each three of these.
    match instruction {
        s_min | u_min | s_max | u_max | s_clamp | u_clamp => ensure(scalar.is_int(), call),
        fmin_common | fmax_common | fclamp => ensure(scalar.is_float(), call),
        _ => Ok(()),
    }
}

/// `OpDot` takes only vectors.
pub fn dot(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let [left, right] = arguments(body, call)?;
    ensure(call.ty.is_float() && left.ty.scalar() == call.ty && left.ty == right.ty, call)?;
    let opcode = if left.ty.is_vector() { Opcode::Dot } else { Opcode::FMul };
    Ok(body.emit(opcode, call.ty, &[left.into(), right.into()]))
}
