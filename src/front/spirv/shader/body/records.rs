//! `DebugDeclare` and `DebugValue`.

use std::sync::Arc;

use rspirv::spirv::NonsemanticShaderDebuginfo100Op as DebugOp;

use super::*;
use crate::front::spirv::shader::stencils::PLAIN_RECORD_OPERANDS;

impl BodyTranslator<'_> {
    #[inline]
    pub(super) fn is_record(&self) -> bool {
        let set = || self.inst.operands.first().map(|&set| self.meaning(set));
        self.inst.code == Code::ExtInst
            && matches!(set(), Some(Meaning::Set(_, SetKind::DebugInfo)))
    }

    /// A record whose value is not defined yet, or that nothing reaches, is dropped.
    pub(super) fn record(&mut self) -> Result {
        self.record_count += 1;
        if self.block == BlockId::NOWHERE {
            return Ok(());
        }
        let Some(Operand { value, ty, .. }) = self.find_operand(self.inst.word(2)?) else {
            return Ok(());
        };
        let is_declaration = self.inst.word(1)? == DebugOp::DebugDeclare as u32;
        if is_declaration && !ty.is_pointer() {
            return Ok(());
        }
        let slot =
            Slot { owner: self.editor.name, index: self.record_count, facts: SlotFacts::None };
        let variable = Md::Slot(Arc::new(slot));
        let is_plain = self.inst.operands.len() == PLAIN_RECORD_OPERANDS;
        let expression = if is_plain { Md::expression([]) } else { variable.clone() };
        let kind = if is_declaration { DebugKind::Declare } else { DebugKind::Value };
        let record = self.emit(Op::Debug(kind, Attributes::NONE), Type::VOID, &[value]);
        self.editor[record].attachments = self.editor.intern_attachments(&[
            (DebugOperand::Variable.kind(), variable),
            (DebugOperand::Expression.kind(), expression),
        ]);
        Ok(())
    }
}
