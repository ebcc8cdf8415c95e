//! The functions of `cl_khr_extended_bit_ops` and of `cl_khr_integer_dot_product`.

use rspirv::spirv::{Capability, Op as Opcode, PackedVectorFormat};
use smallvec::SmallVec;

use super::types::{arguments, check_like_opencl, ensure, is_of_integers};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::Operation;
use crate::ir::Type;

pub fn reverse(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let [value] = arguments(body, call)?;
    ensure(value.ty == call.ty && is_of_integers(call.ty), call)?;
    body.require(Capability::BitInstructions)?;
    Ok(body.emit(Opcode::BitReverse, call.ty, &[value.into()]))
}

/// The offset and the count are scalars, in OpenCL C and in SPIR-V.
pub fn field(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result<Term> {
    check_like_opencl(body, call)?;
    body.require(Capability::BitInstructions)?;
    let operands = call.arguments.iter().map(|&argument| body.term(argument).map(Word::from));
    let operands = operands.collect::<Result<SmallVec<[Word; 4]>>>()?;
    Ok(body.emit(opcode, call.ty, &operands))
}

/// Vectors of bytes are packed, as that is the form that every device with the extension takes.
pub fn integer_dot(body: &mut Body, call: BuiltinCall, opcode: Opcode) -> Result<Term> {
    let accumulates = !matches!(opcode, Opcode::SDot | Opcode::UDot | Opcode::SUDot);
    let count = 2 + usize::from(accumulates);
    // In SPIR-V's dialect, the one format of packed vectors may follow.
    let arguments = call.arguments.get(..count).unwrap_or(call.arguments);
    check_like_opencl(body, BuiltinCall { arguments, ..call })?;
    body.require(Capability::DotProduct)?;
    body.require(Capability::DotProductInput4x8BitPacked)?;

    let mut operands = SmallVec::<[Word; 4]>::new();
    for &argument in arguments {
        let term = body.term(argument)?;
        operands.push(body.bitcast(term, Type::I32).into());
    }
    let operation = call.builtin.operation();
    if matches!(operation, Operation::SwappedMixedDot | Operation::SwappedMixedDotAccSat) {
        operands.swap(0, 1);
    }
    operands.push(Word::Literal(PackedVectorFormat::PackedVectorFormat4x8Bit as u32));
    Ok(body.emit(opcode, call.ty, &operands))
}
