//! Blocks, branches and phis.
//!
//! A kernel's SPIR-V needs no structured control flow. But each block must follow its dominator, and
//! a phi has one entry for each predecessor where the IR has one for each edge.

use rspirv::spirv::Op as Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::loop_hints::{HintedLoop, hinted_loops};
use super::{Body, Term};
use crate::analysis::{Edge, FlowGraph};
use crate::back::spirv::code::{Id, Word, number_words};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::*;

/// SPIR-V's universal limit.
pub const MAX_CASES: usize = 16383;
/// As many as fit in an instruction.
const MAX_PHI_ENTRIES: usize = 32766;

#[derive(Default)]
pub(super) struct Blocks {
    /// `None` for a block that is never reached, and so is left out.
    pub labels: BlockMap<Option<Id>>,
    /// The label under which each block ends. Some instructions become several blocks.
    pub last_labels: BlockMap<Id>,
    pub current_label: Id,
    /// For the header of each loop that has a hint.
    hinted_loops: BlockMap<Option<HintedLoop>>,
    /// For the block that such a loop's exit starts at.
    merge_blocks: BlockMap<Option<MergeBlock>>,
    /// The block through which a switch goes to another, where several of its edges lead there.
    detours: FxHashMap<(BlockId, BlockId), Id>,
    /// The phi that last took an entry from each block.
    last_phi: BlockMap<Option<InstId>>,
    pub pending: Vec<PendingEntry>,
}

/// A block on an edge, which only branches on.
#[derive(Clone, Copy)]
struct MergeBlock {
    label: Id,
    to: BlockId,
}

/// An entry of a phi, whose value and block may not have been written yet.
pub(super) struct PendingEntry {
    pub phi: InstId,
    /// Where the value's id goes. The block's follows.
    position: usize,
    pub value: Value,
    edge: Edge,
}

impl Blocks {
    pub fn label(&self, block: BlockId) -> Id {
        self.labels[block].expect("a block that is branched to is reached")
    }

    fn merge_label(&self, edge: Edge) -> Option<Id> {
        self.merge_blocks[edge.from].filter(|merge| merge.to == edge.to).map(|merge| merge.label)
    }

    /// The block that has been put on an edge, if any.
    fn label_on(&self, edge: Edge) -> Option<Id> {
        self.merge_label(edge).or_else(|| self.detours.get(&(edge.from, edge.to)).copied())
    }
}

impl Body<'_> {
    pub(super) fn write_blocks(&mut self) {
        let function = self.function;
        let graph = (function.blocks.len() > 1).then(|| FlowGraph::new(function));
        let order = graph.as_ref().map_or(&[BlockId::ENTRY][..], |graph| &graph.cfg.order);
        for &block in order {
            let label = self.new_id();
            self.blocks.labels[block] = Some(label);
            self.name_if_new(label, 0, function[block].name);
        }
        for hinted in graph.iter().flat_map(|graph| hinted_loops(function, graph)) {
            let merge = MergeBlock { label: self.new_id(), to: hinted.exit.to };
            self.blocks.merge_blocks[hinted.exit.from] = Some(merge);
            self.blocks.hinted_loops[hinted.header] = Some(hinted);
        }
        for &block in order {
            let label = self.blocks.label(block);
            if block == BlockId::ENTRY {
                self.start_first_block(label);
            } else {
                self.start_block(label);
            }
            self.write_block(block);
            self.blocks.last_labels[block] = self.blocks.current_label;
            if let Some(merge) = self.blocks.merge_blocks[block] {
                self.start_block(merge.label);
                self.emit_void(Opcode::Branch, &[self.blocks.label(merge.to).into()]);
            }
        }
        self.complete_phis();
    }

    /// Its label precedes the function's variables.
    pub(super) fn start_first_block(&mut self, label: Id) {
        self.fragment.head.instruction(Opcode::Label, &[label.into()]);
        self.blocks.current_label = label;
    }

    /// Opens a block. The one before it must have ended in a branch.
    pub fn start_block(&mut self, label: Id) {
        self.emit_void(Opcode::Label, &[label.into()]);
        self.blocks.current_label = label;
    }

    pub fn current_label(&self) -> Id {
        self.blocks.current_label
    }

    pub(super) fn phi(&mut self, phi: InstId, block: BlockId) -> Result<Term> {
        let count = self.reserve_phi_entries(phi, block)?;
        let blanks = smallvec::SmallVec::<[Word; 8]>::from_elem(Id::default().into(), 2 * count);
        Ok(self.emit(Opcode::Phi, self.function[phi].ty, &blanks))
    }

    /// Notes the entries of the phi that is written next, and returns how many there are.
    pub(super) fn reserve_phi_entries(&mut self, phi: InstId, block: BlockId) -> Result<usize> {
        // The opcode, the type and the result precede the entries.
        let first_position = self.fragment.code.len() + 3;
        let mut count = 0;
        for (value, from) in self.function.incoming(phi) {
            let is_repeat = self.blocks.last_phi[from].replace(phi) == Some(phi);
            if self.blocks.labels[from].is_some() && !is_repeat {
                let position = first_position + 2 * count;
                let edge = Edge { from, to: block };
                self.blocks.pending.push(PendingEntry { phi, position, value, edge });
                count += 1;
            }
        }
        if count > MAX_PHI_ENTRIES {
            self.blocks.pending.truncate(self.blocks.pending.len() - count);
            return Err(Refusal::past_limit(MAX_PHI_ENTRIES, "edges into a phi"));
        }
        Ok(count)
    }

    fn complete_phis(&mut self) {
        for entry in std::mem::take(&mut self.blocks.pending) {
            self.origin = self.function[entry.phi].origin;
            let value = self.term(entry.value).map(|value| value.id);
            self.complete_phi_entry(&entry, value);
        }
    }

    pub(super) fn complete_phi_entry(&mut self, entry: &PendingEntry, value: Result<Id>) {
        match value {
            Ok(value) => self.fragment.code.replace_id(entry.position, value),
            Err(refusal) => self.refuse(refusal, entry.phi),
        }
        let own_label = self.blocks.last_labels[entry.edge.from];
        let label = self.blocks.label_on(entry.edge).unwrap_or(own_label);
        self.fragment.code.replace_id(entry.position + 1, label);
    }

    pub(super) fn terminator(&mut self, inst: InstId, block: BlockId) -> Result {
        let function = self.function;
        if let Some(target) = function.as_br(inst) {
            self.loop_merge(block);
            self.emit_void(Opcode::Branch, &[self.blocks.label(target).into()]);
        } else if let Some(branch) = function.as_cond_br(inst) {
            self.conditional_branch(branch, block)?;
        } else if let Some(switch) = function.as_switch(inst) {
            self.switch(switch, block)?;
        } else if let Some(value) = function.returned_value(inst) {
            let value = self.term(value)?;
            self.emit_void(Opcode::ReturnValue, &[value.into()]);
        } else if function[inst].op == Op::Ret {
            self.emit_void(Opcode::Return, &[]);
        } else {
            self.emit_void(Opcode::Unreachable, &[]);
        }
        Ok(())
    }

    fn conditional_branch(&mut self, branch: CondBr, block: BlockId) -> Result {
        let condition = self.term(branch.condition)?;
        let [if_true, if_false] = [branch.if_true, branch.if_false].map(|to| {
            self.blocks.merge_label(Edge { from: block, to }).unwrap_or(self.blocks.label(to))
        });
        self.loop_merge(block);
        // SPIR-V 1.6 wants the two targets to differ.
        if if_true == if_false {
            self.emit_void(Opcode::Branch, &[if_true.into()]);
        } else {
            let operands = [condition.into(), if_true.into(), if_false.into()];
            self.emit_void(Opcode::BranchConditional, &operands);
        }
        Ok(())
    }

    fn loop_merge(&mut self, header: BlockId) {
        let Some(hinted) = self.blocks.hinted_loops[header] else { return };
        // It must stand in the block that the back edge leads to.
        if self.blocks.current_label == self.blocks.label(header)
            && let Some(merge) = self.blocks.merge_label(hinted.exit)
        {
            let (latch, control) = (self.blocks.label(hinted.latch), hinted.control.bits());
            self.emit_void(
                Opcode::LoopMerge,
                &[merge.into(), latch.into(), Word::Literal(control)],
            );
        }
    }

    fn switch(&mut self, switch: Switch, block: BlockId) -> Result {
        if switch.cases().len() > MAX_CASES {
            return Err(Refusal::past_limit(MAX_CASES, "cases in a switch"));
        }
        let mut selector = self.term(switch.value)?;
        if selector.ty == Type::I1 {
            selector = self.boolean_to_int(selector, Type::I32, 1);
        }
        let width = selector.ty.int_width().unwrap_or_default();
        let detours = self.add_detours(switch, block);
        let label =
            |to| self.blocks.label_on(Edge { from: block, to }).unwrap_or(self.blocks.label(to));
        let mut operands = vec![selector.into(), label(switch.default).into()];
        for (case, target) in switch.cases() {
            let Some(bits) = self.function.as_int(case) else {
                return Err(Refusal::lacks(format_args!("type `{}`", selector.ty)));
            };
            operands.extend(number_words(bits, width).map(Word::Literal));
            operands.push(label(target).into());
        }
        self.emit_void(Opcode::Switch, &operands);
        // The current label stays, as the switch's other edges start from it.
        for (detour, to) in detours {
            self.emit_void(Opcode::Label, &[detour.into()]);
            self.emit_void(Opcode::Branch, &[self.blocks.label(to).into()]);
        }
        Ok(())
    }

    /// Gives a label to each successor that has a phi and several edges from this switch. The
    /// Khronos translator, up to version 15, and so Intel's compiler, need one edge for each entry.
    fn add_detours(&mut self, switch: Switch, from: BlockId) -> Vec<(Id, BlockId)> {
        let function = self.function;
        let (mut seen, mut added) = (FxHashSet::default(), Vec::new());
        for to in switch.cases().map(|(_, to)| to).chain([switch.default]) {
            let has_phi = function.code(to).next().is_some_and(|first| function[first].op.is_phi());
            if has_phi && !seen.insert(to) && self.blocks.label_on(Edge { from, to }).is_none() {
                let detour = self.new_id();
                self.blocks.detours.insert((from, to), detour);
                added.push((detour, to));
            }
        }
        added
    }
}
