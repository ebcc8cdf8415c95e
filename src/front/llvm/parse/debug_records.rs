//! Debug records and debug intrinsics, which become the same instruction.

use super::attributes::Owner;
use super::body::BodyParser;
use super::*;

impl BodyParser<'_, '_> {
    /// `#dbg_value(...)` and its kin.
    pub fn debug_record(&mut self) -> Parsed<Inst> {
        let kind = self.text().strip_prefix(b"#dbg_").and_then(DebugKind::from_keyword);
        let kind = kind.filter(|&kind| kind != DebugKind::Addr);
        let kind = kind.ok_or_else(|| self.expected("a debug record such as `#dbg_value`"))?;
        self.syntax_used.debug_records = true;
        let inst = self.debug_operands(kind, false)?;
        self.expect(b',')?;
        let ordinal = self.next_inst().0;
        self.location(ordinal)?;
        self.expect(b')')?;
        Ok(inst)
    }

    /// From the callee of `call void @llvm.dbg.value(...)` and its kin.
    pub fn debug_intrinsic(&mut self, kind: DebugKind) -> Parsed<Inst> {
        self.syntax_used.debug_intrinsics = true;
        let mut inst = self.debug_operands(kind, true)?;
        self.expect(b')')?;
        inst.op = Op::Debug(kind, self.attributes(Owner::Function)?);
        Ok(inst)
    }

    fn debug_operands(&mut self, kind: DebugKind, is_call: bool) -> Parsed<Inst> {
        use DebugOperand::*;
        let mut inst = Inst::new(Op::Debug(kind, Attributes::NONE), Type::VOID);
        let mut list = Vec::new();
        self.advance();
        for (index, &role) in kind.operands().iter().enumerate() {
            self.expect(if index == 0 { b'(' } else { b',' })?;
            // The offset that `llvm.dbg.value` took before LLVM 6.
            if is_call && index == 1 && self.word() == b"i64" {
                self.typed_constant()?;
                self.expect(b',')?;
            }
            if is_call {
                self.expect_word("metadata")?;
            }
            if role == NoValue && self.text() == b"!DIArgList" {
                inst.flags |= Flags::ARG_LIST;
                self.advance();
                self.expect(b'(')?;
                self.operand_list(b')', |body| body.typed_operand().map(drop))?;
            } else if matches!(role, NoValue | NoAddress) && !self.starts_metadata() {
                self.typed_operand()?;
            } else if matches!(role, NoValue | NoAddress) {
                list.push((role.kind(), self.held_metadata()?));
            } else {
                list.push((role.kind(), self.held_node()?));
            }
        }
        inst.attachments = self.editor.intern_attachments(&list);
        Ok(inst)
    }
}
