//! Arithmetic, logic, comparisons and conversions.

use super::*;
use crate::front::spirv::opcodes::counterpart;
use crate::front::spirv::shader::operations::{Native, is_numeric, native};

impl BodyTranslator<'_> {
    /// `None` for any other instruction, and for one on types that the IR cannot compute with.
    #[inline]
    pub(super) fn arithmetic(&mut self) -> Result<Option<Value>> {
        // The operations that the IR has lie in this range, and start with a value.
        let opcodes = Code::ConvertFToU as u32..=Code::Not as u32;
        if !opcodes.contains(&(self.inst.code as u32)) {
            return Ok(None);
        }
        let first = self.operand(0)?;
        let ty = self.result()?.ty;
        let Some(native) = native(self.inst.code, first.ty, ty) else {
            let fits = counterpart(self.inst.code).is_none() || is_unmodelled(first.ty);
            require!(fits, "{} cannot make a `{ty}` of a `{}`", self.inst, first.ty);
            return Ok(None);
        };
        let inst = match native {
            Native::Same => return Ok(Some(first.value)),
            Native::Unary(op) => self.emit(op, ty, &[first.value]),
            Native::Binary(op) => {
                let second = self.operand(1)?;
                self.emit(op, ty, &[first.value, second.value])
            }
            Native::Shift(op) => {
                let amount = self.operand(1)?;
                let Some(amount) = self.shift_amount(amount, first.ty) else { return Ok(None) };
                self.emit(op, ty, &[first.value, amount])
            }
            Native::Negation => {
                let zero = self.editor.int(ty, 0);
                self.emit(Op::Binary(BinaryOp::Sub), ty, &[zero, first.value])
            }
            Native::Complement => {
                let ones = self.editor.int(ty, -1);
                self.emit(Op::Binary(BinaryOp::Xor), ty, &[first.value, ones])
            }
        };
        Ok(Some(inst.into()))
    }

    /// The amount with the type of what is shifted. `None` if that would take an instruction.
    fn shift_amount(&mut self, amount: Operand, shifted: Type) -> Option<Value> {
        if amount.ty == shifted {
            return Some(amount.value);
        }
        let constant = self.editor.as_const(amount.value).filter(|it| is_numeric(it.ty))?;
        let bits = constant.lane_int()?;
        Some(self.editor.int(shifted, bits as i64))
    }

    pub(super) fn select(&mut self) -> Result<Value> {
        let operands = [self.operand(0)?.value, self.operand(1)?.value, self.operand(2)?.value];
        let ty = self.result()?.ty;
        // Passes make no select of such a type, so the writer has none.
        if is_unmodelled(ty) || is_unmodelled(self.editor.type_of(operands[0])) {
            return Ok(self.generic(None)?.into());
        }
        Ok(self.emit(Op::Select, ty, &operands).into())
    }

    /// A copy stays only for its decorations.
    pub(super) fn copy(&mut self) -> Result<Option<Value>> {
        let source = self.operand(0)?.value;
        if !self.marks.intersects(Marks::RELAXED | Marks::NON_UNIFORM) {
            return Ok(Some(source));
        }
        // A sampled image must be made in the block of its use, which the writer sees to only if
        // nothing stands between the two.
        if let Some(inst) = source.as_inst()
            && let Op::Shader(_, operation) = self.editor[inst].op
            && operation.opcode == Code::SampledImage as u16
        {
            if self.marks.contains(Marks::NON_UNIFORM) {
                self.editor[inst].flags |= Flags::NON_UNIFORM;
            }
            return Ok(Some(source));
        }
        Ok(None)
    }
}
