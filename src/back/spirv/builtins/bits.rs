//! The functions of `cl_khr_extended_bit_ops` and of `cl_khr_integer_dot_product`.

use rspirv::spirv::{Capability, Op as Opcode, PackedVectorFormat};
use smallvec::SmallVec;

use super::no_instruction;
use super::types::{arguments, check_like_opencl, ensure, is_of_integers};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::{Dialect, Operation};
use crate::ir::{BinaryOp, Flags, Type};

pub fn reverse(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let [value] = arguments(body, call)?;
    ensure(value.ty == call.ty && call.ty.scalar().is_int(), call)?;
    // An optimiser may have made the intrinsic of plain shifts, and that is no reason to need an
    // extension.
    if call.builtin.dialect() == Dialect::Llvm {
        return match call.ty.scalar().int_width() {
            Some(width @ (1 | 8 | 16 | 32 | 64)) => Ok(reverse_by_shifts(body, value, width)),
            _ => Err(no_instruction(call)),
        };
    }
    ensure(is_of_integers(call.ty), call)?;
    body.require(Capability::BitInstructions)?;
    Ok(body.emit(Opcode::BitReverse, call.ty, &[value.into()]))
}

/// Swaps neighbouring bits, then pairs of bits, and so on up to the halves.
fn reverse_by_shifts(body: &mut Body, mut value: Term, width: u32) -> Term {
    for run in (0..width.ilog2()).map(|power| 1 << power) {
        // 0x55.., 0x33.., 0x0f..: the lower run of each pair.
        let mask = body.int(value.ty, (u64::MAX / ((1 << run) + 1)) as i64);
        let distance = body.int(value.ty, run);
        let mut apply = |op, left, right| body.binary(op, Flags::empty(), left, right);
        let lower = apply(BinaryOp::And, value, mask);
        let raised = apply(BinaryOp::Shl, lower, distance);
        let shifted = apply(BinaryOp::LShr, value, distance);
        let lowered = apply(BinaryOp::And, shifted, mask);
        value = apply(BinaryOp::Or, raised, lowered);
    }
    value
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
