//! Where instructions stand, and where terminators lead.
//!
//! [`Editor::insert_before`] needs no search, and takes effect at the next flush. The `place_*` and
//! `take_*` methods name a block, and take effect at once. No method here touches a phi's entries:
//! whoever changes an edge mends those.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};

use super::Editor;
use crate::ir::*;

/// An instruction that is yet to go before another.
pub(super) struct Insertion {
    anchor: InstId,
    inst: InstId,
}

impl ReservedValue for InstId {
    #[inline]
    fn reserved_value() -> InstId {
        InstId(u32::MAX)
    }

    #[inline]
    fn is_reserved_value(&self) -> bool {
        *self == InstId::reserved_value()
    }
}

impl Editor {
    /// Adds an empty block. Blocks that are still empty at the end are dropped.
    pub fn add_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    /// Removes all of a block's instructions, and so the block.
    pub fn remove_block(&mut self, block: BlockId) {
        for inst in self.take_insts(block) {
            self.remove(inst);
        }
    }

    /// Creates an instruction at the end of a block.
    #[inline]
    pub fn append(&mut self, block: BlockId, inst: Inst, operands: &[Value]) -> InstId {
        let id = self.create(inst, operands);
        self.place_at_end(block, id);
        id
    }

    /// Ends a block with an unconditional branch.
    pub fn append_branch(&mut self, block: BlockId, target: BlockId, origin: Origin) -> InstId {
        self.append(block, Inst::new(Op::Br, Type::VOID).with_origin(origin), &[target.into()])
    }

    /// Places an unplaced instruction just before `anchor`, after those placed there earlier.
    /// The anchor may be removed, but it must be in a block's list.
    pub fn insert_before(&mut self, anchor: InstId, inst: InstId) {
        debug_assert!(anchor != inst, "an instruction cannot stand before itself");
        debug_assert!(!self[inst].op.is_nop(), "a removed instruction is inserted");
        self.count_edit_of(inst);
        self.insertions.push(Insertion { anchor, inst });
    }

    /// A builder whose instructions go before `anchor` and have its origin.
    pub fn before(&mut self, anchor: InstId) -> Builder<'_> {
        Builder { origin: self[anchor].origin, editor: self, anchor }
    }

    /// Places an unplaced instruction last in a block that has no terminator yet.
    #[inline]
    pub fn place_at_end(&mut self, block: BlockId, inst: InstId) {
        self.count_edit_of(inst);
        self.function[block].insts.push(inst);
    }

    /// Places unplaced instructions before all others of a block.
    pub fn place_at_start(&mut self, block: BlockId, insts: &[InstId]) {
        self.place_at(block, 0, insts);
    }

    /// Places unplaced instructions just after a block's phis.
    pub fn place_after_phis(&mut self, block: BlockId, insts: &[InstId]) {
        let is_phi_or_gone = |&&inst: &&InstId| matches!(self[inst].op, Op::Phi | Op::Nop);
        let position = self[block].insts.iter().take_while(is_phi_or_gone).count();
        self.place_at(block, position, insts);
    }

    /// Places unplaced instructions just before a block's terminator.
    pub fn place_before_terminator(&mut self, block: BlockId, insts: &[InstId]) {
        debug_assert!(self[self.terminator(block)].op.is_terminator(), "the block has no end");
        self.place_at(block, self[block].insts.len() - 1, insts);
    }

    fn place_at(&mut self, block: BlockId, position: usize, insts: &[InstId]) {
        for &inst in insts {
            self.count_edit_of(inst);
        }
        self.function[block].insts.splice(position..position, insts.iter().copied());
    }

    /// Takes all instructions out of a block. Each is then to be placed again, or removed.
    pub fn take_insts(&mut self, block: BlockId) -> Vec<InstId> {
        let insts = std::mem::take(&mut self.function[block].insts);
        self.edit_count += u64::from(!insts.is_empty());
        insts
    }

    /// Takes the instructions that `is_taken` accepts out of a block, in order.
    pub fn take_insts_if(
        &mut self,
        block: BlockId,
        is_taken: impl Fn(InstId, &Inst) -> bool,
    ) -> Vec<InstId> {
        let Function { blocks, insts, .. } = &mut self.function;
        let list = &mut blocks[block.index()].insts;
        let taken: Vec<InstId> =
            list.extract_if(.., |&mut inst| is_taken(inst, &insts[inst.index()])).collect();
        for &inst in &taken {
            self.count_edit_of(inst);
        }
        taken
    }

    /// Moves all instructions of `from` to the end of `to`, whose terminator is gone.
    pub fn move_insts(&mut self, from: BlockId, to: BlockId) {
        let insts = self.take_insts(from);
        self.function[to].insts.extend(insts);
    }

    /// Gives a block these instructions. For a walk that lists each block anew, and mostly alike.
    pub fn set_insts(&mut self, block: BlockId, insts: &[InstId]) {
        if self.function[block].insts == insts {
            return;
        }
        let new_code = insts.iter().copied().filter(|&inst| self[inst].op.is_code());
        let is_same_code = self.code(block).eq(new_code);
        self.edit_count += u64::from(!is_same_code);
        insts.clone_into(&mut self.function[block].insts);
    }

    /// Turns a terminator into an unconditional branch. Its attachments stay.
    pub fn make_branch(&mut self, terminator: InstId, target: BlockId) {
        debug_assert!(self[terminator].op.is_terminator(), "only a terminator becomes a branch");
        self[terminator].op = Op::Br;
        self.set_operands(terminator, &[target.into()]);
    }

    /// Turns a terminator into a conditional branch. Its attachments stay.
    pub fn make_cond_br(&mut self, terminator: InstId, branch: CondBr) {
        self[terminator].op = Op::CondBr;
        self.set_operands(
            terminator,
            &[branch.condition, branch.if_true.into(), branch.if_false.into()],
        );
    }

    /// Turns a terminator into a `switch`. Its attachments stay.
    pub fn make_switch(
        &mut self,
        terminator: InstId,
        value: Value,
        default: BlockId,
        cases: &[(Value, BlockId)],
    ) {
        debug_assert!(self[terminator].op.is_terminator(), "only a terminator becomes a switch");
        let mut operands = vec![value, default.into()];
        operands.extend(cases.iter().flat_map(|&(case, target)| [case, target.into()]));
        self[terminator].op = Op::Switch;
        self.set_operands(terminator, &operands);
    }

    /// Makes each edge from `block` to `old` lead to `new`.
    pub fn redirect_edges(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        self.map_blocks(self.terminator(block), |target| if target == old { new } else { target });
    }

    /// Changes each block that an instruction names: a terminator's targets, or a phi's sources.
    #[inline]
    pub fn map_blocks(&mut self, inst: InstId, map: impl Fn(BlockId) -> BlockId) {
        for operand in self.operands_mut(inst) {
            if let Some(block) = operand.as_block() {
                *operand = map(block).into();
            }
        }
    }

    /// Applies pending insertions and removals to the block lists.
    pub fn flush_blocks(&mut self) {
        if !self.insertions.is_empty() {
            self.apply_insertions();
        }
        let Function { blocks, insts, .. } = &mut self.function;
        for block in blocks {
            block.insts.retain(|inst| !insts[inst.index()].op.is_nop());
        }
    }

    fn apply_insertions(&mut self) {
        // A linked list for each anchor, through the instructions that go before it.
        let mut first = self.inst_map(PackedOption::<InstId>::default());
        let mut next = first.clone();
        let mut unplaced = self.insertions.len();
        for Insertion { anchor, inst } in self.insertions.drain(..).rev() {
            next[inst] = std::mem::replace(&mut first[anchor], inst.into());
        }
        let mut merged = Vec::new();
        for block in &mut self.function.blocks {
            merged.clear();
            for &anchor in &block.insts {
                let mut waiting = first[anchor];
                while let Some(inst) = waiting.expand() {
                    merged.push(inst);
                    unplaced -= 1;
                    waiting = next[inst];
                }
                merged.push(anchor);
            }
            block.insts.clone_from(&merged);
        }
        debug_assert!(unplaced == 0, "an instruction was put before one that is in no block");
    }
}
