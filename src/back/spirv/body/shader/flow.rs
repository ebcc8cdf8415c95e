//! Blocks, phis, merge instructions and branches.

use rspirv::spirv::Op as Opcode;

use super::arithmetic::can_merge;
use super::layout::{HeadedLoop, HeadedSelection, Header, Layout, StandIn};
use super::values::Written;
use super::{ShaderBody, Words};
use crate::back::spirv::body::flow::MAX_CASES;
use crate::back::spirv::code::{Id, Word, number_words};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::*;

impl ShaderBody<'_> {
    pub(super) fn write_blocks(&mut self, layout: &Layout) {
        for &block in &layout.order {
            self.body.blocks.labels[block] = Some(self.body.new_id());
        }
        // The blocks that a branch can lead to without a selection of its own.
        let mut exits = BlockSet::new();
        for &block in &layout.order {
            self.open_block(block, layout);
            match layout.stand_in(block) {
                None => self.write_block(block, layout, &mut exits),
                Some(StandIn::Merge) => self.body.emit_void(Opcode::Unreachable, &[]),
                Some(StandIn::ContinueTarget { header }) => self.branch(header),
            }
            self.body.blocks.last_labels[block] = self.body.current_label();
        }
        self.complete_phis();
    }

    fn open_block(&mut self, block: BlockId, layout: &Layout) {
        let label = self.body.blocks.label(block);
        if block != BlockId::ENTRY {
            return self.body.start_block(label);
        }
        // Nothing may branch to the first block, as a continue target would.
        if layout.headers[block].repetition.is_some() {
            let first = self.body.new_id();
            self.body.start_first_block(first);
            self.branch(block);
            self.body.start_block(label);
        } else {
            self.body.start_first_block(label);
        }
    }

    fn write_block(&mut self, block: BlockId, layout: &Layout, exits: &mut BlockSet) {
        let function = self.function;
        let mut header = layout.headers[block];
        let terminator = function.terminator(block);
        self.block = block;
        self.write_phis(block, layout);
        exits.extend(header.selection.map(|selection| selection.merge));
        if let Some(repetition) = header.repetition {
            exits.extend([block, repetition.merge, repetition.continue_target]);
            let is_branch = matches!(function[terminator].op, Op::Br | Op::CondBr);
            if header.selection.is_some() || !is_branch {
                self.split_loop_header(repetition);
                header.repetition = None;
            }
        }
        for &inst in &function[block].insts {
            let op = function[inst].op;
            if let Op::Debug(kind, _) = op
                && self.body.has_lines
            {
                self.note_record(inst, kind, layout);
            }
            if !op.is_code() || op.is_phi() || op.is_marker() || inst == terminator {
                continue;
            }
            self.write_code(inst);
            if self.is_abort(inst) {
                if function[terminator].op != Op::Unreachable {
                    self.body.refuse(Refusal::vulkan_lacks("way to go on after a kill"), inst);
                }
                return;
            }
        }
        self.body.start_instruction(terminator);
        if let Err(refusal) = self.terminator(terminator, header, exits) {
            self.body.refuse(refusal, terminator);
        }
        exits.extend(function.successors(block));
    }

    fn write_phis(&mut self, block: BlockId, layout: &Layout) {
        let function = self.function;
        let continue_target = layout.headers[block].repetition.map(|it| it.continue_target);
        let stand_in = continue_target.filter(|&target| layout.stand_in(target).is_some());
        for phi in function.phis(block) {
            self.body.origin = function[phi].origin;
            match self.phi(phi, block, stand_in) {
                Ok(id) => {
                    self.define(phi, id);
                    self.write_marks(phi, id);
                }
                Err(refusal) => self.body.refuse(refusal, phi),
            }
        }
        // No cast may stand among the phis.
        let end = self.body.fragment.code.len() as u32;
        for phi in function.phis(block) {
            self.written[phi] = self.written[phi].map(|written| Written { end, ..written });
        }
    }

    /// `stand_in` is a continue target that nothing reaches. The phi keeps its value on that edge.
    fn phi(&mut self, phi: InstId, block: BlockId, stand_in: Option<BlockId>) -> Result<Id> {
        let ty = self.function[phi].ty;
        if !can_merge(ty) {
            return Err(Refusal::vulkan_lacks(format_args!("way to choose a `{ty}` by branching"))
                .help("each use must be of one resource or variable, which is known in advance"));
        }
        let count = self.body.reserve_phi_entries(phi, block)?;
        let mut operands = Words::from_elem(Id::default().into(), 2 * count);
        if let Some(stand_in) = stand_in {
            let own_id = Id::local(self.body.fragment.local_count);
            operands.extend([own_id, self.body.blocks.label(stand_in)].map(Word::Id));
        }
        Ok(self.emit_result(phi, Opcode::Phi, &operands))
    }

    fn complete_phis(&mut self) {
        for entry in std::mem::take(&mut self.body.blocks.pending) {
            self.body.origin = self.function[entry.phi].origin;
            let value = self.value(entry.value, Some(self.signs.of(entry.phi)));
            self.body.complete_phi_entry(&entry, value);
        }
    }

    /// A loop's header must end in a plain branch, so all else goes into a block after it.
    fn split_loop_header(&mut self, repetition: HeadedLoop) {
        let rest = self.body.new_id();
        self.loop_merge(Some(repetition));
        self.body.emit_void(Opcode::Branch, &[rest.into()]);
        self.body.start_block(rest);
    }

    fn label(&self, block: BlockId) -> Word {
        self.body.blocks.label(block).into()
    }

    fn branch(&mut self, target: BlockId) {
        self.body.emit_void(Opcode::Branch, &[self.label(target)]);
    }

    fn loop_merge(&mut self, repetition: Option<HeadedLoop>) {
        let Some(HeadedLoop { merge, continue_target, control, parameters }) = repetition else {
            return;
        };
        let mut operands = Words::new();
        operands.extend([self.label(merge), self.label(continue_target), Word::Literal(control)]);
        let numbers = parameters.iter().filter_map(|&value| self.function.as_int(value));
        operands.extend(numbers.map(|number| Word::Literal(number as u32)));
        self.body.emit_void(Opcode::LoopMerge, &operands);
    }

    fn selection_merge(&mut self, HeadedSelection { merge, control }: HeadedSelection) {
        self.body.emit_void(Opcode::SelectionMerge, &[self.label(merge), Word::Literal(control)]);
    }

    fn terminator(&mut self, inst: InstId, header: Header, exits: &BlockSet) -> Result {
        let function = self.function;
        if let Some(target) = function.as_br(inst) {
            self.unconditional_branch(target, header);
        } else if let Some(branch) = function.as_cond_br(inst) {
            self.conditional_branch(branch, header, exits)?;
        } else if let Some(switch) = function.as_switch(inst) {
            self.switch(inst, switch, header)?;
        } else if function.returned_value(inst).is_some() {
            let value = self.operand(inst, 0)?;
            self.body.emit_void(Opcode::ReturnValue, &[value.into()]);
        } else {
            let opcode = match function[inst].op {
                Op::Ret => Opcode::Return,
                Op::Unreachable => Opcode::Unreachable,
                op => return Err(Refusal::vulkan_lacks(format_args!("`{}`", op.keyword()))),
            };
            self.body.emit_void(opcode, &[]);
        }
        Ok(())
    }

    fn unconditional_branch(&mut self, target: BlockId, header: Header) {
        match header.selection {
            // Blocks within may leave through the merge block, so the construct has to stay.
            Some(selection) if selection.merge != target => {
                let selector = self.constant(Const::zero(Type::I32), None);
                self.selection_merge(selection);
                self.body.emit_void(Opcode::Switch, &[selector.into(), self.label(target)]);
            }
            _ => {
                self.loop_merge(header.repetition);
                self.branch(target);
            }
        }
    }

    fn conditional_branch(&mut self, branch: CondBr, header: Header, exits: &BlockSet) -> Result {
        let CondBr { condition, if_true, if_false } = branch;
        // SPIR-V 1.6 and maximal reconvergence want the two targets to differ.
        let reconverges = self.body.target.shader.is_some_and(|it| it.reconverges_maximally);
        let must_differ = self.version >= (1, 6) || reconverges;
        if if_true == if_false && (must_differ || header.selection.is_none()) {
            self.unconditional_branch(if_true, header);
            return Ok(());
        }
        let condition = self.value(condition, None)?;
        match header.selection {
            Some(selection) => self.selection_merge(selection),
            None if exits.contains(if_true) || exits.contains(if_false) => {
                self.loop_merge(header.repetition);
            }
            None => return Err(Refusal::vulkan_lacks("branches without a merge block")),
        }
        let operands = [condition.into(), self.label(if_true), self.label(if_false)];
        self.body.emit_void(Opcode::BranchConditional, &operands);
        Ok(())
    }

    fn switch(&mut self, inst: InstId, switch: Switch, header: Header) -> Result {
        let function = self.function;
        if switch.cases().len() > MAX_CASES {
            return Err(Refusal::past_limit(MAX_CASES, "cases in a switch"));
        }
        let Some(selection) = header.selection else {
            return Err(Refusal::vulkan_lacks("switches without a merge block"));
        };
        let width = function.type_of(switch.value).int_width().unwrap_or_default();
        let selector =
            if width == 1 { self.index(switch.value, 1)? } else { self.operand(inst, 0)? };
        let mut operands = Words::from_slice(&[selector.into(), self.label(switch.default)]);
        for (case, target) in switch.cases() {
            let bits = function.as_int(case).unwrap_or_default();
            operands.extend(number_words(bits, width).map(Word::Literal));
            operands.push(self.label(target));
        }
        self.selection_merge(selection);
        self.body.emit_void(Opcode::Switch, &operands);
        Ok(())
    }
}
