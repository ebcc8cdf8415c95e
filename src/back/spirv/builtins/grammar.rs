//! Appending a core instruction together with the capability that the grammar gives it.

use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::{Capability, Op as Opcode};

use crate::back::spirv::body::{Body, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Builtin, SpirvOp};
use crate::ir::Type;

/// The core instruction that the table gives an overload.
pub fn opcode_of(builtin: Builtin) -> Result<Opcode> {
    match builtin.spirv() {
        Some(SpirvOp::Core(opcode)) => Ok(opcode),
        _ => Err(Refusal::lacks(format_args!("instruction for `{}`", builtin.name()))),
    }
}

/// Where the grammar offers a choice, the first is the one for kernels.
pub fn capability_of(opcode: Opcode) -> Capability {
    INSTRUCTION_TABLE.get(opcode).capabilities.first().copied().unwrap_or(Capability::Kernel)
}

/// `ty` is `void` for an instruction that has no result.
pub fn emit(body: &mut Body, opcode: Opcode, ty: Type, operands: &[Word]) -> Result<Option<Term>> {
    body.require(capability_of(opcode))?;
    if ty == Type::VOID {
        body.emit_void(opcode, operands);
        return Ok(None);
    }
    Ok(Some(body.emit(opcode, ty, operands)))
}
