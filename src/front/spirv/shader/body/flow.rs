//! Blocks, branches, the markers of constructs, and phis.

use std::ops::Range;

use super::*;
use crate::ir::shader::constructs::no_block;

pub struct Blocks<'a> {
    /// By id. A label that nothing reaches has [`BlockId::NOWHERE`].
    labels: Vec<Option<BlockId>>,
    phis: Vec<PendingPhi<'a>>,
    /// How many phis the current block has so far.
    phi_count: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(id_count: usize) -> Blocks<'a> {
        Blocks { labels: vec![None; id_count], phis: Vec::new(), phi_count: 0 }
    }
}

struct PendingPhi<'a> {
    phi: InstId,
    block: BlockId,
    source: Instruction<'a>,
}

impl<'a> BodyTranslator<'a> {
    /// Checks that the code is a list of blocks, and makes a block of IR for each that can be reached.
    pub(super) fn find_blocks(&mut self, code: &[Instruction<'a>]) -> Result {
        let ranges = self.split_blocks(code)?;
        // For each label, the place of its block among the ranges.
        let mut places = vec![None; self.meanings.len()];
        for (place, range) in ranges.iter().enumerate() {
            places[code[range.start].id as usize] = Some(place as u32);
        }
        let mut types = Vec::new();
        if ranges.iter().any(|range| code[range.end - 1].code == Code::Switch) {
            types = result_types(code, self.meanings.len());
        }
        let mut is_reached = vec![false; ranges.len()];
        let mut pending = vec![0];
        while let Some(place) = pending.pop() {
            if std::mem::replace(&mut is_reached[place], true) {
                continue;
            }
            let last = ranges[place].end - 1;
            self.move_to(code[last], last as u32);
            for label in self.targets(&types) {
                let place = places.get(label as usize).copied().flatten();
                pending.push(place.ok_or_else(|| self.lacks_label())? as usize);
            }
        }
        for (range, is_reached) in ranges.iter().zip(is_reached) {
            let mut block = BlockId::NOWHERE;
            if is_reached {
                block = self.editor.add_block();
                self.editor[block].insts.reserve(range.len());
            }
            self.flow.labels[code[range.start].id as usize] = Some(block);
        }
        Ok(())
    }

    /// The ordinals of each block, from its label to its terminator. There is at least one.
    fn split_blocks(&mut self, code: &[Instruction<'a>]) -> Result<Vec<Range<usize>>> {
        let mut ranges = Vec::new();
        let mut start = None;
        for (ordinal, &inst) in code.iter().enumerate().skip(1) {
            self.inst = inst;
            self.ordinal = ordinal as u32;
            match (inst.code, start) {
                (Code::Label, None) => start = Some(ordinal),
                (Code::Label, _) => return Err(invalid!("the block before has no terminator")),
                (Code::FunctionParameter, None) if ranges.is_empty() => {}
                (_, None) => return Err(invalid!("{inst} stands outside a block")),
                (Code::SelectionMerge | Code::LoopMerge, _) => {
                    let next = code.get(ordinal + 1).map(|next| next.code);
                    let fits = match next {
                        Some(Code::BranchConditional) => true,
                        Some(Code::Branch) => inst.code == Code::LoopMerge,
                        Some(Code::Switch) => inst.code == Code::SelectionMerge,
                        _ => false,
                    };
                    require!(fits, "{inst} is not followed by its branch");
                }
                (code, Some(first)) if is_block_terminator(code) => {
                    ranges.push(first..ordinal + 1);
                    start = None;
                }
                _ => {}
            }
        }
        require!(start.is_none() && !ranges.is_empty(), "the last block has no terminator");
        Ok(ranges)
    }

    /// The labels that the terminator leads to. `types` has the type of each result.
    fn targets(&self, types: &[Id]) -> SmallVec<[Id; 2]> {
        let inst = self.inst;
        match (inst.code, inst.operands) {
            (Code::Branch, &[target]) => [target].into_iter().collect(),
            (Code::BranchConditional, &[_, if_true, if_false, ..]) => [if_true, if_false].into(),
            (Code::Switch, &[selector, default, ref cases @ ..]) => {
                let local_type = types.get(selector as usize).copied().unwrap_or(0);
                let ty = match (self.meaning(selector), self.meaning(local_type)) {
                    (Meaning::Value { constant, .. }, _) => constant.ty,
                    (_, Meaning::Type(info)) => info.ty,
                    _ => Type::I32,
                };
                let labels = cases.chunks(case_words(ty)).filter_map(|case| case.last());
                labels.copied().chain([default]).collect()
            }
            _ => SmallVec::new(),
        }
    }

    #[cold]
    fn lacks_label(&self) -> Error {
        invalid!("{} has something else where it needs a label", self.inst)
    }

    /// [`BlockId::NOWHERE`] if nothing reaches it.
    fn label(&self, id: Id) -> Result<BlockId> {
        self.flow.labels.get(id as usize).copied().flatten().ok_or_else(|| self.lacks_label())
    }

    /// The block that the terminator's label at `index` stands for.
    fn target(&self, index: usize) -> Result<Value> {
        match self.label(self.inst.word(index)?)? {
            BlockId::NOWHERE => Err(self.lacks_label()),
            block => Ok(block.into()),
        }
    }

    pub(super) fn enter_block(&mut self) {
        self.block = self.flow.labels[self.inst.id as usize].unwrap_or(BlockId::NOWHERE);
        self.flow.phi_count = 0;
    }

    pub(super) fn terminator(&mut self) -> Result {
        let mut operands = SmallVec::<[Value; 8]>::new();
        let op = match self.inst.code {
            Code::Branch => {
                operands.push(self.target(0)?);
                Op::Br
            }
            // Its weights are only a hint.
            Code::BranchConditional => {
                operands.extend([self.operand(0)?.value, self.target(1)?, self.target(2)?]);
                Op::CondBr
            }
            Code::Switch => {
                self.switch_operands(&mut operands)?;
                Op::Switch
            }
            Code::Return => Op::Ret,
            Code::ReturnValue => {
                operands.push(self.operand(0)?.value);
                Op::Ret
            }
            Code::Unreachable => Op::Unreachable,
            _ => {
                self.generic(Some(Behavior::Anything))?;
                Op::Unreachable
            }
        };
        self.emit(op, Type::VOID, &operands);
        Ok(())
    }

    fn switch_operands(&mut self, operands: &mut SmallVec<[Value; 8]>) -> Result {
        let Operand { value, ty, .. } = self.operand(0)?;
        require!(ty.int_width() > Some(1), "OpSwitch needs an integer, not a `{ty}`");
        operands.extend([value, self.target(1)?]);
        let mut next = 2;
        for case in self.inst.rest(2).chunks(case_words(ty)) {
            let value = match *case {
                [value, _] => u64::from(value),
                [low, high, _] => u64::from(high) << 32 | u64::from(low),
                _ => return Err(invalid!("a case of OpSwitch has no label")),
            };
            next += case.len();
            operands.extend([self.editor.int(ty, value as i64), self.target(next - 1)?]);
        }
        Ok(())
    }

    pub(super) fn marker(&mut self) -> Result {
        let is_loop = self.inst.code == Code::LoopMerge;
        let label_count = if is_loop { 2 } else { 1 };
        let mut operands = SmallVec::<[Value; 4]>::new();
        for (index, &word) in self.inst.operands.iter().enumerate() {
            operands.push(if index >= label_count {
                self.i32(word)
            } else {
                match self.label(word)? {
                    BlockId::NOWHERE => self.editor.constant(no_block()),
                    block => block.into(),
                }
            });
        }
        if is_loop {
            let marker = self.create(Op::LoopMerge, Type::VOID, &operands);
            self.editor.place_after_phis(self.block, &[marker]);
        } else {
            self.emit(Op::SelectionMerge, Type::VOID, &operands);
        }
        Ok(())
    }

    pub(super) fn phi(&mut self) -> Result<Value> {
        self.refuse_decorations()?;
        let after_phis = &self.editor[self.block].insts[self.flow.phi_count..];
        let has_code = after_phis.iter().any(|&inst| self.editor[inst].op.is_code());
        let fits = !has_code && self.block != BlockId::ENTRY;
        require!(fits, "OpPhi must stand at the top of a block that is branched to");
        let result = self.result()?;
        if result.traits.contains(TypeTraits::UNTYPED_POINTER) {
            return Err(unsupported!("OpPhi of an untyped pointer"));
        }
        let phi = self.create(Op::Phi, result.ty, &[]);
        // Debug records may have come before it.
        self.editor[self.block].insts.insert(self.flow.phi_count, phi);
        self.flow.phi_count += 1;
        self.flow.phis.push(PendingPhi { phi, block: self.block, source: self.inst });
        Ok(phi.into())
    }

    /// SPIR-V has a pair for each predecessor, and LLVM for each edge.
    pub(super) fn fill_phis(&mut self) -> Result {
        let mut entries = Vec::new();
        for PendingPhi { phi, block, source } in std::mem::take(&mut self.flow.phis) {
            self.move_to(source, self.editor[phi].origin.ordinal);
            entries.clear();
            for &[value, parent] in source.operands.as_chunks().0 {
                let from = self.label(parent)?;
                if from != BlockId::NOWHERE {
                    let value = self.operand_of(value)?.value;
                    let edges = self.editor.successors(from).filter(|&to| to == block).count();
                    // The verifier finds an entry that has no edge.
                    entries.extend(std::iter::repeat_n((value, from), edges.max(1)));
                }
            }
            self.editor.set_incoming(phi, &entries);
        }
        Ok(())
    }
}

/// How many words a case of an `OpSwitch` takes, with its label.
fn case_words(selector: Type) -> usize {
    if selector == Type::I64 { 3 } else { 2 }
}

/// The type of each result, by id.
fn result_types(code: &[Instruction], id_count: usize) -> Vec<Id> {
    let mut types = vec![0; id_count];
    for inst in code {
        types[inst.id as usize] = inst.ty;
    }
    types
}
