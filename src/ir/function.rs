//! A function: its header, its blocks and the tables that its instructions index.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::*;

/// A function's definition or, without blocks, its declaration.
///
/// Outside an [`Editor`] a function is in canonical form: instructions are numbered in layout
/// order, and each table holds just what is used, in order of first use. Functions that print
/// alike and have the same origins are therefore equal.
///
/// Inside an editor, a removed instruction stays as an [`Op::Nop`] and a removed block as one
/// without instructions, so that no id changes. Code that may be given such a function walks
/// [`live_blocks`](Function::live_blocks) and [`placed_insts`](Function::placed_insts).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: Symbol,
    pub signature: Signature,
    pub placement: Placement,
    /// `!dbg`, `!kernel_arg_type` and the like.
    pub attachments: Vec<Attachment>,
    pub role: Role,
    pub param_names: Vec<NameId>,
    pub blocks: Vec<Block>,
    /// The calls that were inlined; see [`Origin::site`].
    pub sites: Vec<Site>,
    /// The functions that passes introduced calls to. The printer declares those that the module
    /// lacks.
    pub introduced: Vec<(Symbol, Signature)>,
    pub(super) insts: Vec<Inst>,
    pub(super) pool: Vec<Value>,
    pub(super) consts: Vec<Const>,
    pub(super) attachment_lists: Vec<Arc<[Attachment]>>,
    pub(super) names: Vec<Arc<str>>,
    /// The last suffix that made a name unique.
    pub(super) last_suffix: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    pub name: NameId,
    /// The block's place in the input's function, by which `blockaddress` finds it again.
    pub ordinal: Option<u32>,
    pub insts: Vec<InstId>,
}

/// An inlined call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub callee: Symbol,
    /// Where the call stood. It refers only to earlier sites.
    pub call: Origin,
}

impl Function {
    /// A declaration with external linkage.
    pub fn new(name: Symbol, signature: Signature) -> Function {
        Function {
            name,
            signature,
            placement: Placement::external(0),
            attachments: Vec::new(),
            role: Role::default(),
            param_names: vec![NameId(0); signature.params().len()],
            blocks: Vec::new(),
            sites: Vec::new(),
            introduced: Vec::new(),
            insts: Vec::new(),
            pool: Vec::new(),
            consts: Vec::new(),
            attachment_lists: Vec::new(),
            names: Vec::new(),
            last_suffix: 0,
        }
    }

    pub fn is_definition(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// The function's `DISubprogram`, if the user asked for debug info.
    pub fn subprogram(&self) -> Option<&Md> {
        find_attachment(&self.attachments, "dbg")
    }

    /// One more than the highest [`InstId`]: the size of a side table.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// How many instructions it has, without debug records.
    pub fn code_size(&self) -> usize {
        self.insts.iter().filter(|inst| !inst.op.is_debug()).count()
    }

    /// Every block, by number, with those that an editor has removed.
    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The blocks that have not been removed, by number. Each has a terminator.
    pub fn live_blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.block_ids().filter(|&block| !self[block].insts.is_empty())
    }

    /// The terminator of each block that has not been removed.
    pub fn terminators(&self) -> impl DoubleEndedIterator<Item = InstId> {
        self.blocks.iter().filter_map(|block| block.insts.last().copied())
    }

    /// The instructions that the blocks list, block by block.
    pub fn placed_insts(&self) -> impl DoubleEndedIterator<Item = InstId> {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    /// The instructions of a block, without debug records and what was removed.
    #[inline]
    pub fn code(&self, block: BlockId) -> impl DoubleEndedIterator<Item = InstId> + Clone {
        self[block].insts.iter().copied().filter(|&inst| self[inst].op.is_code())
    }

    /// The block of each instruction, or [`BlockId::NOWHERE`].
    pub fn parent_blocks(&self) -> InstMap<BlockId> {
        let mut parents = self.inst_map(BlockId::NOWHERE);
        for block in self.block_ids() {
            for &inst in &self[block].insts {
                parents[inst] = block;
            }
        }
        parents
    }

    /// Every instruction, by number. In canonical form that is layout order.
    pub fn inst_ids(&self) -> impl DoubleEndedIterator<Item = InstId> + use<> {
        (0..self.insts.len() as u32).map(InstId)
    }

    #[inline]
    pub fn operands(&self, inst: InstId) -> &[Value] {
        &self.pool[self[inst].range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        let range = self[inst].range();
        &mut self.pool[range]
    }

    /// Every constant that is an operand, by [`ConstId`].
    #[inline]
    pub fn consts(&self) -> &[Const] {
        &self.consts
    }

    #[inline(always)]
    pub fn type_of(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].ty,
            ValueKind::Param(index) => self.signature.params()[index as usize],
            ValueKind::Const(constant) => self[constant].ty,
            ValueKind::Block(_) => Type::LABEL,
        }
    }

    #[inline]
    pub fn as_const(&self, value: Value) -> Option<&Const> {
        value.as_const().map(|constant| &self[constant])
    }

    /// A scalar integer constant of at most 64 bits, zero-extended.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<u64> {
        self.as_const(value)?.as_int()
    }

    /// The function that a `call`, `invoke` or `callbr` names directly.
    #[inline]
    pub fn callee(&self, inst: InstId) -> Option<Symbol> {
        self[inst].op.signature()?;
        self.as_const(self.operands(inst)[0])?.as_global()
    }

    /// The arguments of a `call`, `invoke` or `callbr`; none for other instructions.
    #[inline]
    pub fn arguments(&self, inst: InstId) -> &[Value] {
        let signature = self[inst].op.signature();
        signature
            .map_or(&[], |signature| &self.operands(inst)[1..=signature.param_attributes.len()])
    }

    /// Each direct `call`, with its callee, by number.
    pub fn direct_calls(&self) -> impl Iterator<Item = (InstId, Symbol)> {
        let calls = self.inst_ids().filter(|&inst| matches!(self[inst].op, Op::Call(_)));
        calls.filter_map(|inst| Some((inst, self.callee(inst)?)))
    }

    /// Whether some operand is a global that `test` accepts: a quick way to skip a function.
    pub fn mentions(&self, mut test: impl FnMut(Symbol) -> bool) -> bool {
        self.consts.iter().filter_map(Const::as_global).any(&mut test)
    }

    /// The signature with which a pass introduced a function, if one did.
    pub fn introduced_signature(&self, name: Symbol) -> Option<Signature> {
        self.introduced.iter().find(|&&(known, _)| known == name).map(|&(_, signature)| signature)
    }

    /// Calls `visit` for each global that the function refers to outside metadata.
    pub fn for_each_global(&self, visit: &mut impl FnMut(Symbol)) {
        for constant in self.consts.iter().chain(self.placement.constants()) {
            constant.for_each_global(visit);
        }
    }

    /// The last instruction of a block that is not empty.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> InstId {
        *self[block].insts.last().expect("a block ends in a terminator")
    }

    /// One block for each outgoing edge.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        self.operands(self.terminator(block)).iter().filter_map(|value| value.as_block())
    }

    /// The phis at the top of a block.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        let live = self[block].insts.iter().copied().filter(|&inst| !self[inst].op.is_nop());
        live.take_while(|&inst| self[inst].op.is_phi())
    }

    /// A phi's value and block for each incoming edge.
    #[inline]
    pub fn incoming(&self, phi: InstId) -> impl Iterator<Item = (Value, BlockId)> {
        self.operands(phi).chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].as_block()?)))
    }

    /// How many edges a phi has entries for.
    #[inline]
    pub fn incoming_count(&self, phi: InstId) -> usize {
        self.operands(phi).len() / 2
    }

    /// The value that a phi takes on the edges from `source`.
    pub fn incoming_from(&self, phi: InstId, source: BlockId) -> Option<Value> {
        self.incoming(phi).find(|&(_, from)| from == source).map(|(value, _)| value)
    }

    pub fn has_phis(&self, block: BlockId) -> bool {
        self.phis(block).next().is_some()
    }

    #[inline]
    pub fn attachment_list(&self, id: AttachmentsId) -> &[Attachment] {
        id.index().checked_sub(1).map_or(&[], |index| &self.attachment_lists[index])
    }

    /// One more than the highest [`AttachmentsId`].
    pub fn attachment_list_count(&self) -> usize {
        self.attachment_lists.len() + 1
    }

    pub fn attachment(&self, inst: InstId, kind: &str) -> Option<&Md> {
        find_attachment(self.attachment_list(self[inst].attachments), kind)
    }

    /// Escaped like a [`Symbol`]; `None` for an unnamed value.
    #[inline]
    pub fn name_text(&self, name: NameId) -> Option<&str> {
        name.index().checked_sub(1).map(|index| &*self.names[index])
    }

    /// The inlined call that an origin lies in, if any.
    pub fn site_of(&self, origin: Origin) -> Option<Site> {
        origin.site.checked_sub(1).map(|index| self.sites[index as usize])
    }

    /// The function of the input that an origin's ordinal counts in.
    pub fn origin_function(&self, origin: Origin) -> Symbol {
        self.site_of(origin).map_or(self.name, |site| site.callee)
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst.index()]
    }
}

impl IndexMut<InstId> for Function {
    #[inline]
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        &mut self.insts[inst.index()]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

impl Index<ConstId> for Function {
    type Output = Const;

    #[inline]
    fn index(&self, constant: ConstId) -> &Const {
        &self.consts[constant.index()]
    }
}
