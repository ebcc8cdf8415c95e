//! The markers of a shader's [constructs](crate::ir::shader::constructs).

use super::Editor;
use crate::ir::shader::no_block;
use crate::ir::*;

impl Editor {
    /// Makes a block that ends in a conditional branch or a switch the header of a selection.
    pub fn add_selection(&mut self, header: BlockId, merge: Option<BlockId>) {
        let operands = [self.block_or_none(merge), self.int(Type::I32, 0)];
        let marker = self.create_marker(header, Op::SelectionMerge, &operands);
        self.place_before_terminator(header, &[marker]);
    }

    /// Makes a block the header of a loop that runs once.
    pub fn add_scope(&mut self, header: BlockId, merge: Option<BlockId>) {
        let operands =
            [self.block_or_none(merge), self.block_or_none(None), self.int(Type::I32, 0)];
        let marker = self.create_marker(header, Op::LoopMerge, &operands);
        self.place_after_phis(header, &[marker]);
    }

    /// For a marker of either kind.
    pub fn set_merge(&mut self, marker: InstId, merge: Option<BlockId>) {
        self.operands_mut(marker)[0] = self.block_or_none(merge);
    }

    pub fn set_continue_target(&mut self, marker: InstId, target: Option<BlockId>) {
        debug_assert!(self[marker].op == Op::LoopMerge, "only a loop has a continue target");
        self.operands_mut(marker)[1] = self.block_or_none(target);
    }

    /// Makes a marker say of each removed block that nothing reaches it.
    pub fn forget_removed_blocks(&mut self, marker: InstId) {
        for position in 0..self.operands(marker).len() {
            let named = self.operands(marker)[position].as_block();
            if named.is_some_and(|block| self[block].insts.is_empty()) {
                self.operands_mut(marker)[position] = self.block_or_none(None);
            }
        }
    }

    fn create_marker(&mut self, header: BlockId, op: Op, operands: &[Value]) -> InstId {
        let origin = self[self.terminator(header)].origin;
        self.create(Inst::new(op, Type::VOID).with_origin(origin), operands)
    }

    fn block_or_none(&mut self, block: Option<BlockId>) -> Value {
        block.map_or_else(|| self.constant(no_block()), Value::from)
    }
}
