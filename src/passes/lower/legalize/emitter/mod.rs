//! Rewriting a function instruction by instruction, where a replacement may have blocks of its own.
//!
//! | File | Emits |
//! |--|--|
//! | `arithmetic` | Constants and operations on numbers |
//! | `members` | What takes vectors and aggregates apart, and puts them together |
//! | `pointers` | Addresses, loads and stores |
//! | `calls` | Calls of intrinsics and of OpenCL's builtins |
//! | `control` | Conditions and loops |

mod arithmetic;
mod calls;
mod control;
mod members;
mod pointers;

pub use self::arithmetic::Signedness;
use super::limits::Limits;
use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;

/// Writes the code that stands for one instruction, at the end of the current block.
pub struct Emitter<'a> {
    pub editor: Editor,
    pub limits: Limits<'a>,
    context: &'a dyn Context,
    block: BlockId,
    origin: Origin,
    /// The block of the input that is being rewritten.
    source: BlockId,
    /// The new blocks that are laid out after each block of the input.
    continuations: BlockMap<Vec<BlockId>>,
    /// The new `alloca`s, which go to the entry block at the end.
    temporaries: Vec<InstId>,
}

impl<'a> Emitter<'a> {
    pub fn new(function: &Function, context: &'a dyn Context, limits: Limits<'a>) -> Emitter<'a> {
        Emitter {
            editor: Editor::on_copy_of(function),
            limits,
            context,
            block: BlockId::ENTRY,
            origin: Origin::NONE,
            source: BlockId::ENTRY,
            continuations: function.block_map(Vec::new()),
            temporaries: Vec::new(),
        }
    }

    /// Offers each instruction to `replace`, after those that dominate it, and tells whether any
    /// was taken. `replace` gives the value that stands for it; [`nothing`](Emitter::nothing) if it
    /// has no result; the instruction itself, if that was edited in place; or `None` to keep it.
    pub fn rewrite(&mut self, mut replace: impl FnMut(&mut Self, InstId) -> Option<Value>) -> bool {
        let cfg = Cfg::new(&self.editor);
        self.remove_unreachable_blocks(&cfg);
        let mut is_changed = false;
        for &block in &cfg.order {
            self.context.poll();
            self.source = block;
            self.block = block;
            for inst in self.editor.take_insts(block) {
                self.editor.refresh(inst);
                self.origin = self.editor[inst].origin;
                let first_new = InstId(self.editor.inst_count() as u32);
                let replacement = replace(self, inst);
                is_changed |= replacement.is_some();
                match replacement.filter(|&value| value != inst.into()) {
                    Some(value) => self.substitute(inst, value, first_new),
                    None => self.place(inst),
                }
            }
            self.rename_predecessor(block, self.block);
        }
        is_changed
    }

    /// The function, without the computations that nothing uses any more.
    pub fn finish(mut self) -> Function {
        self.editor.place_at_start(BlockId::ENTRY, &self.temporaries);
        self.editor.flush();
        self.remove_unused_computations();
        let mut order = Vec::new();
        for (block, continuations) in self.continuations.iter() {
            order.push(block);
            order.extend(continuations);
        }
        self.editor.finish_in_order(&order)
    }

    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.flagged(op, ty, Flags::empty(), operands)
    }

    pub fn flagged(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = Inst::new(op, ty).with_origin(self.origin).with_flags(flags);
        self.editor.append(self.block, inst, operands).into()
    }

    /// A copy of an instruction, with its flags and attachments, that has other operands.
    pub fn copy(&mut self, inst: InstId, operands: &[Value]) -> InstId {
        let mut copy = self.editor[inst];
        copy.name = NameId::default();
        self.editor.append(self.block, copy, operands)
    }

    /// Places an instruction that is in no block.
    pub fn place(&mut self, inst: InstId) {
        self.editor.place_at_end(self.block, inst);
    }

    /// What replaces an instruction that has no result.
    pub fn nothing(&mut self) -> Value {
        self.poison(Type::VOID)
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    /// An instruction's operands, in a list that does not borrow the emitter.
    pub fn operands(&self, inst: InstId) -> Vec<Value> {
        self.editor.operands(inst).to_vec()
    }

    fn substitute(&mut self, inst: InstId, value: Value, first_new: InstId) {
        if self.editor[inst].ty == Type::VOID {
            self.editor.remove(inst);
            return;
        }
        if let Some(new) = value.as_inst().filter(|&new| new >= first_new) {
            self.editor[new].name = self.editor[inst].name;
        }
        self.editor.replace(inst, value);
    }

    /// Code that nothing reaches may use its own results, which no expansion expects.
    fn remove_unreachable_blocks(&mut self, cfg: &Cfg) {
        if cfg.order.len() == self.editor.blocks.len() {
            return;
        }
        for block in self.editor.block_ids() {
            if !cfg.is_reachable(block) {
                self.editor.remove_block(block);
            }
            for phi in self.editor.phi_list(block) {
                self.editor.take_incoming(phi, |source| !cfg.is_reachable(source));
            }
        }
    }

    /// Tells the successors' phis that the terminator of `old` now stands in `new`.
    fn rename_predecessor(&mut self, old: BlockId, new: BlockId) {
        if old == new {
            return;
        }
        let successors: Vec<BlockId> = self.editor.successors(new).collect();
        for successor in successors {
            for phi in self.editor.phi_list(successor) {
                self.editor.map_blocks(phi, |source| if source == old { new } else { source });
            }
        }
    }

    fn remove_unused_computations(&mut self) {
        let editor = &mut self.editor;
        let insts: Vec<InstId> = editor.placed_insts().collect();
        let is_root = |op: Op| !op.is_computation() && !op.is_phi() && !op.is_debug();
        let mut worklist: Vec<InstId> =
            insts.iter().copied().filter(|&inst| is_root(editor[inst].op)).collect();
        let mut used = editor.inst_set();
        while let Some(inst) = worklist.pop() {
            if used.insert(inst) {
                worklist.extend(editor.operands(inst).iter().filter_map(|value| value.as_inst()));
            }
        }
        for inst in insts {
            if !used.contains(inst) && !editor[inst].op.is_debug() {
                editor.remove(inst);
            }
        }
    }
}
