//! The decorations of a shader's results that no pass may lose or spread.

use rspirv::spirv::Op as Opcode;

use crate::ir::shader::{OperandWord, ShaderOpData, is_float_arithmetic};
use crate::ir::*;

/// RelaxedPrecision, and how a relaxed integer is extended.
pub const PRECISION: Flags = Flags::DECORATIONS.difference(Flags::NON_UNIFORM);

/// Whether putting `value` in the place of an instruction with these flags would lose NonUniform. A
/// constant is uniform anyway.
#[inline]
pub fn loses_non_uniform(function: &Function, flags: Flags, value: Value) -> bool {
    let is_marked = |inst: InstId| function[inst].flags.contains(Flags::NON_UNIFORM);
    flags.contains(Flags::NON_UNIFORM)
        && !value.is_const()
        && !value.as_inst().is_some_and(is_marked)
}

/// Whether a shader's instruction must be left to the device, although its operands are constants.
///
/// The device may be off by some error, and what is precise or feeds an Invariant output must be off by
/// the same in every module. Such arithmetic lacks `nsz`.
#[inline]
pub fn is_left_to_device(op: Op, ty: Type, flags: Flags) -> bool {
    let may_be_inexact = matches!(op, Op::Shader(..) | Op::Binary(BinaryOp::FDiv | BinaryOp::FRem));
    may_be_inexact && !flags.contains(Flags::NSZ) && is_float_arithmetic(op, ty)
}

/// An instruction of SPIR-V's core that is a function of so many operands, none of them signed.
pub fn pure_operation(opcode: Opcode, operand_count: usize) -> Op {
    let data = ShaderOpData {
        opcode: opcode as u16,
        extended: None,
        words: vec![OperandWord::Operand { is_signed: false }; operand_count],
        has_result: true,
        is_result_signed: false,
        decorations: Vec::new(),
    };
    Op::Shader(Behavior::Pure, data.intern())
}
