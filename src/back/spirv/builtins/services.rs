//! `printf` and the clocks.

use rspirv::spirv::{Capability, Op as Opcode, OpenclStd100Op as Std, Scope};

use super::no_instruction;
use super::types::{arguments, ensure, mistyped};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::{MAX_INSTRUCTION_WORDS, Word};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Dialect, Operation, Space};
use crate::ir::{Type, TypeKind};

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    match call.builtin.operation() {
        Operation::Printf => printf(body, call),
        Operation::DeviceClock => read_clock(body, call, Scope::Device),
        Operation::WorkGroupClock => read_clock(body, call, Scope::Workgroup),
        Operation::SubGroupClock => read_clock(body, call, Scope::Subgroup),
        _ => Err(no_instruction(call)),
    }
}

fn printf(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    const MAX_ARGUMENTS: usize = MAX_INSTRUCTION_WORDS - 5;
    if call.arguments.len() > MAX_ARGUMENTS {
        return Err(Refusal::past_limit(MAX_ARGUMENTS, "arguments of `printf`"));
    }
    let format = body.term(*call.arguments.first().ok_or_else(|| mistyped(call))?)?;
    ensure(call.ty == Type::I32 && format.ty.is_pointer(), call)?;
    if Space::of(format.ty) != Some(Space::Constant) {
        return Err(Refusal::lacks("`printf` whose format is outside constant memory"));
    }
    let mut operands: Vec<Word> = vec![body.repoint(format, Type::I8).into()];
    for position in 1..call.arguments.len() {
        operands.push(printed_value(body, call, position)?.into());
    }
    Ok(body.emit_std(Std::printf, Type::I32, &operands))
}

/// An argument in the type that the environment prints. clang has promoted most of them already.
fn printed_value(body: &mut Body, call: BuiltinCall, position: usize) -> Result<Term> {
    let value = body.term(call.arguments[position])?;
    let is_text = |ty: Type| matches!(ty.kind(), TypeKind::Array { element: Type::I8, .. });
    Ok(match value.ty {
        Type::HALF => body.emit(Opcode::FConvert, Type::FLOAT, &[value.into()]),
        Type::I1 => body.boolean_to_int(value, Type::I32, 1),
        Type::I8 | Type::I16 => {
            let signature = body.function[call.inst].op.signature();
            let is_signed =
                signature.is_some_and(|it| it.param_attributes[position].has("signext"));
            body.resize(value, Type::I32, is_signed)
        }
        ty if ty.pointee().is_some_and(is_text) => body.repoint(value, Type::I8),
        _ => value,
    })
}

/// In SPIR-V's dialect, the argument is the scope.
fn read_clock(body: &mut Body, call: BuiltinCall, named_scope: Scope) -> Result<Term> {
    let scope = if call.builtin.dialect() == Dialect::Spirv {
        let [scope] = arguments(body, call)?;
        let stated = body.function.as_int(call.arguments[0]);
        let scopes = [Scope::Device, Scope::Workgroup, Scope::Subgroup];
        ensure(scope.ty == Type::I32 && scopes.iter().any(|&it| Some(it as u64) == stated), call)?;
        scope
    } else {
        body.int(Type::I32, named_scope as i64)
    };
    ensure(call.ty == Type::I64 || call.ty == Type::vector(Type::I32, 2), call)?;
    body.require(Capability::ShaderClockKHR)?;
    Ok(body.emit(Opcode::ReadClockKHR, call.ty, &[scope.into()]))
}
