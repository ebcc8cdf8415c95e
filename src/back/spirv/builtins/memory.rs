//! `vload`, `vstore` and `prefetch`, and the questions about a generic pointer.

use rspirv::spirv::{FPRoundingMode, Op as Opcode, OpenclStd100Op as Std, StorageClass};
use smallvec::SmallVec;

use super::no_instruction;
use super::types::{arguments, check_like_opencl, ensure, mistyped};
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::Result;
use crate::builtins::{Dialect, Param, Rounding, SpirvOp};
use crate::ir::{BinaryOp, Flags, SpaceKind, Type};

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    use Std::*;
    match call.builtin.spirv() {
        Some(SpirvOp::OpenCl(instruction)) => match instruction {
            vloadn | vload_half | vload_halfn | vloada_halfn => {
                vector_load(body, call, instruction).map(Some)
            }
            vstoren | vstore_half | vstore_halfn | vstorea_halfn | vstore_half_r
            | vstore_halfn_r | vstorea_halfn_r => {
                vector_store(body, call, instruction).map(|()| None)
            }
            prefetch => prefetch_elements(body, call).map(|()| None),
            _ => Err(no_instruction(call)),
        },
        Some(SpirvOp::Core(Opcode::GenericCastToPtrExplicit)) => checked_cast(body, call).map(Some),
        Some(SpirvOp::Core(Opcode::GenericPtrMemSemantics)) => fence_flags(body, call).map(Some),
        _ => Err(no_instruction(call)),
    }
}

/// The arguments that OpenCL C has. In SPIR-V's dialect, the instruction's literal follows them.
fn without_literal<const N: usize>(body: &mut Body, call: BuiltinCall) -> Result<[Term; N]> {
    let arguments = call.arguments.get(..N).ok_or_else(|| mistyped(call))?;
    check_like_opencl(body, BuiltinCall { arguments, ..call })?;
    body.terms(arguments)
}

fn vector_load(body: &mut Body, call: BuiltinCall, instruction: Std) -> Result<Term> {
    let [offset, pointer] = without_literal(body, call)?;
    ensure(call.ty.is_vector() == (instruction != Std::vload_half), call)?;
    let element = if instruction == Std::vloadn { call.ty.scalar() } else { Type::HALF };
    let mut operands = SmallVec::<[Word; 3]>::new();
    operands.push(body.resize(offset, body.size_type(), false).into());
    operands.push(body.repoint(pointer, element).into());
    operands.extend(call.ty.lanes().map(Word::Literal));
    Ok(body.emit_std(instruction, call.ty, &operands))
}

fn vector_store(body: &mut Body, call: BuiltinCall, instruction: Std) -> Result {
    use Std::*;
    let [data, offset, pointer] = without_literal(body, call)?;
    ensure(data.ty.is_vector() != matches!(instruction, vstore_half | vstore_half_r), call)?;
    body.check_writable(pointer)?;
    let element = if instruction == vstoren { data.ty.scalar() } else { Type::HALF };
    let mut operands = SmallVec::<[Word; 4]>::from_elem(data.into(), 1);
    operands.push(body.resize(offset, body.size_type(), false).into());
    operands.push(body.repoint(pointer, element).into());
    if matches!(instruction, vstore_half_r | vstore_halfn_r | vstorea_halfn_r) {
        let mode = stated_rounding(body, call).ok_or_else(|| mistyped(call))?;
        operands.push(Word::Literal(mode as u32));
    }
    body.emit_std(instruction, Type::VOID, &operands);
    Ok(())
}

/// In the name or, in SPIR-V's dialect, in the last argument.
fn stated_rounding(body: &Body, call: BuiltinCall) -> Option<FPRoundingMode> {
    match call.arguments {
        &[_, _, _, mode] => FPRoundingMode::from_u32(body.function.as_int(mode)?.try_into().ok()?),
        _ => call.builtin.rounding().map(Rounding::spirv),
    }
}

/// Only a hint, so one that does not say what it counts is dropped, as `llvm.prefetch` is.
fn prefetch_elements(body: &mut Body, call: BuiltinCall) -> Result {
    let Some(element) = call.builtin.params().first().and_then(pointee_type) else { return Ok(()) };
    let [pointer, count] = arguments(body, call)?;
    if space_of(body, pointer.ty) == Some(SpaceKind::Global) {
        let pointer = body.repoint(pointer, element);
        let count = body.resize(count, body.size_type(), false);
        body.emit_std(Std::prefetch, Type::VOID, &[pointer.into(), count.into()]);
    }
    Ok(())
}

fn pointee_type(param: &Param) -> Option<Type> {
    let scalar = param.element()?.ty();
    match *param.pointee()?.ty {
        Param::Vector(lanes, _) => Some(Type::vector(scalar, lanes)),
        _ => Some(scalar),
    }
}

fn space_of(body: &Body, pointer: Type) -> Option<SpaceKind> {
    body.target.spaces().kind(pointer.address_space()?)
}

/// The first argument, which in SPIR-V's dialect a storage class may follow.
fn generic_pointer(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let pointer = body.term(*call.arguments.first().ok_or_else(|| mistyped(call))?)?;
    ensure(space_of(body, pointer.ty) == Some(SpaceKind::Generic), call)?;
    Ok(pointer)
}

/// `to_global`, `to_local` and `to_private`
fn checked_cast(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let pointer = generic_pointer(body, call)?;
    let class = match space_of(body, call.ty) {
        Some(SpaceKind::Global) => StorageClass::CrossWorkgroup,
        Some(SpaceKind::Local) => StorageClass::Workgroup,
        Some(SpaceKind::Private) => StorageClass::Function,
        _ => return Err(mistyped(call)),
    };
    // The instruction keeps the pointee.
    let pointer = body.repoint(pointer, call.ty.pointee().ok_or_else(|| mistyped(call))?);
    let operands = [pointer.into(), Word::Literal(class as u32)];
    Ok(body.emit(Opcode::GenericCastToPtrExplicit, call.ty, &operands))
}

/// `get_fence`
fn fence_flags(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    /// The bits for local and global memory stand this much higher in SPIR-V's memory semantics.
    const DISTANCE: i64 = 8;
    let pointer = generic_pointer(body, call)?;
    ensure(call.ty == Type::I32, call)?;
    let semantics = body.emit(Opcode::GenericPtrMemSemantics, Type::I32, &[pointer.into()]);
    if call.builtin.dialect() == Dialect::Spirv {
        return Ok(semantics);
    }
    let distance = body.int(Type::I32, DISTANCE);
    Ok(body.binary(BinaryOp::LShr, Flags::empty(), semantics, distance))
}
