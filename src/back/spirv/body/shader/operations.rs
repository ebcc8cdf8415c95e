//! The instructions that the IR holds just as SPIR-V has them.

use rspirv::grammar::reflect::is_abort;
use rspirv::spirv::Op as Opcode;

use super::{ShaderBody, Words};
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::{Item, ShaderItem, Sign};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::OperandWord;
use crate::ir::*;

/// A copy of an `OpSampledImage`, which only the block with this label may use.
#[derive(Clone, Copy)]
pub struct SampledImage {
    label: Id,
    id: Id,
}

impl ShaderBody<'_> {
    pub(super) fn operation(&mut self, inst: InstId, op: ShaderOp) -> Result<Option<Id>> {
        let Some(opcode) = Opcode::from_u32(op.opcode.into()) else {
            return Err(Refusal::vulkan_lacks(format_args!("opcode {}", op.opcode)));
        };
        let mut operands = Words::new();
        if let Some((set, number)) = op.extended {
            operands.push(self.body.item(Item::Shader(ShaderItem::InstructionSet(set))).into());
            operands.push(Word::Literal(number));
        }
        let mut position = 0;
        for &word in &op.words {
            match word {
                OperandWord::Literal(bits) => operands.push(Word::Literal(bits)),
                OperandWord::Operand { .. } => {
                    operands.push(self.operand(inst, position)?.into());
                    position += 1;
                }
            }
        }
        if !op.has_result {
            self.body.emit_void(opcode, &operands);
            return Ok(None);
        }
        let id = self.emit_result(inst, opcode, &operands);
        for decoration in &op.decorations {
            let decorations = &mut self.body.fragment.decorations;
            decorations.open(Opcode::Decorate, decoration.len() + 1);
            decorations.push(id.into());
            for &literal in decoration {
                decorations.push(Word::Literal(literal));
            }
        }
        Ok(Some(id))
    }

    /// Whether an instruction ends its block in SPIR-V, as `OpKill` does.
    #[inline]
    pub(super) fn is_abort(&self, inst: InstId) -> bool {
        let Op::Shader(Behavior::Anything, op) = self.function[inst].op else { return false };
        Opcode::from_u32(op.opcode.into()).is_some_and(is_abort)
    }

    /// It is written only as it is used, and again in each block that does.
    #[inline]
    pub(super) fn is_sampled_image(&self, inst: InstId) -> bool {
        let Op::Shader(_, op) = self.function[inst].op else { return false };
        op.opcode == Opcode::SampledImage as u16
    }

    /// The value of an instruction that was not written in its place.
    pub(super) fn unwritten(&mut self, inst: InstId) -> Result<Id> {
        let Inst { op, ty, .. } = self.function[inst];
        let (Op::Shader(_, op), true) = (op, self.is_sampled_image(inst)) else {
            // It was refused, or stands where nothing reaches.
            return Ok(self.constant(Const::undef(ty), Some(Sign::Unsigned)));
        };
        let label = self.body.current_label();
        if let Some(copy) = self.sampled_images.get(&inst).filter(|copy| copy.label == label) {
            return Ok(copy.id);
        }
        let id = self.operation(inst, op)?.unwrap_or_default();
        self.write_marks(inst, id);
        self.sampled_images.insert(inst, SampledImage { label, id });
        Ok(id)
    }
}
