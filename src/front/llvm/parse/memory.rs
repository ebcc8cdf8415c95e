//! Instructions that allocate, read or write memory. Each starts after its keyword.

use super::body::BodyParser;
use super::*;

impl BodyParser<'_, '_> {
    #[inline]
    fn flag(&mut self, word: &str, flag: Flags) -> Flags {
        if self.eat_word(word) { flag } else { Flags::empty() }
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.keyword(Ordering::from_keyword)
            .ok_or_else(|| self.expected("an ordering such as `seq_cst`"))
    }

    fn atomicity(&mut self) -> Parsed<Access> {
        let mut scope = SyncScope::default();
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            let span = self.token.span();
            let named = SyncScope::new(self.string_symbol()?);
            scope = named.ok_or_else(|| self.error(LIMIT, span, "there are too many scopes"))?;
            self.expect(b')')?;
        }
        Ok(Access { align: Align::UNSTATED, ordering: Some(self.ordering()?), scope })
    }

    #[inline]
    fn aligned(&mut self, mut access: Access) -> Parsed<Access> {
        if self.eat_operand_comma() {
            self.expect_word("align")?;
            access.align = self.alignment()?;
        }
        Ok(access)
    }

    /// The pointer of a load or store, and all that follows it.
    #[inline]
    fn access(&mut self, is_atomic: bool) -> Parsed<Access> {
        self.expect(b',')?;
        self.typed_operand()?;
        let access = if is_atomic { self.atomicity()? } else { Access::default() };
        self.aligned(access)
    }

    pub fn load(&mut self) -> Parsed<Inst> {
        let is_atomic = self.eat_word("atomic");
        let flags = self.flag("volatile", Flags::VOLATILE);
        let ty = self.ty()?;
        Ok(Inst::new(Op::Load(self.access(is_atomic)?), ty).with_flags(flags))
    }

    pub fn store(&mut self) -> Parsed<Inst> {
        let is_atomic = self.eat_word("atomic");
        let flags = self.flag("volatile", Flags::VOLATILE);
        self.typed_operand()?;
        Ok(Inst::new(Op::Store(self.access(is_atomic)?), Type::VOID).with_flags(flags))
    }

    pub fn alloca(&mut self) -> Parsed<Inst> {
        let flags =
            self.flag("inalloca", Flags::INALLOCA) | self.flag("swifterror", Flags::SWIFTERROR);
        let ty = self.ty()?;
        let mut align = Align::UNSTATED;
        let mut space = 0;
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = self.alignment()?;
            } else if let Some(stated) = self.address_space()? {
                space = stated;
            } else if self.operands.is_empty() {
                self.typed_operand()?;
            } else {
                return Err(self.expected("`align` or `addrspace`"));
            }
        }
        Ok(Inst::new(Op::Alloca(ty, align), self.target().pointer(ty, space)).with_flags(flags))
    }

    pub fn atomic_rmw(&mut self) -> Parsed<Inst> {
        let flags = self.flag("volatile", Flags::VOLATILE);
        let op = self
            .keyword(RmwOp::from_keyword)
            .ok_or_else(|| self.expected("an operation such as `add`"))?;
        self.typed_operand()?;
        self.expect(b',')?;
        let ty = self.typed_operand()?;
        let access = self.atomicity()?;
        Ok(Inst::new(Op::AtomicRmw(op, self.aligned(access)?), ty).with_flags(flags))
    }

    pub fn compare_exchange(&mut self) -> Parsed<Inst> {
        let flags = self.flag("weak", Flags::WEAK) | self.flag("volatile", Flags::VOLATILE);
        self.typed_operand()?;
        self.expect(b',')?;
        let value = self.typed_operand()?;
        self.expect(b',')?;
        self.typed_operand()?;
        let access = self.atomicity()?;
        let op = Op::CmpXchg(self.ordering()?, self.aligned(access)?);
        let ty = Type::new(TypeKind::Struct { fields: &[value, Type::I1], packed: false });
        Ok(Inst::new(op, ty).with_flags(flags))
    }

    pub fn fence(&mut self) -> Parsed<Inst> {
        Ok(Inst::new(Op::Fence(self.atomicity()?), Type::VOID))
    }
}
