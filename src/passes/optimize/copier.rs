//! Copies a region that has one entry: a block or a loop.

use rustc_hash::FxHashMap;

use super::ssa::Variables;
use super::{PassState, cfg};
use crate::ir::*;

/// The values that leave the regions were made variables, so that copies need only be wired up.
pub struct Copier {
    variables: Variables,
    /// The copy of each instruction and block, if its stamp is the current one.
    insts: Vec<(u32, InstId)>,
    blocks: Vec<(u32, BlockId)>,
    stamp: u32,
    /// The entries that phis outside the regions gain.
    new_entries: Vec<(InstId, Value, BlockId)>,
    /// The entries that such phis had, as many regions may lead to one.
    old_entries: FxHashMap<(InstId, BlockId), Value>,
}

/// A copy that nothing leads to yet. Its branches to the region's head lead to the original.
pub struct Copy {
    original_head: BlockId,
    pub head: BlockId,
    phis: Vec<InstId>,
    /// The copied blocks that branch to the original head.
    pub latches: Vec<BlockId>,
}

impl Copy {
    /// Makes the edges from `sources` to the original head lead here instead.
    pub fn take_edges(&self, editor: &mut Editor, sources: &[BlockId]) {
        let moved = cfg::retarget(editor, sources, self.original_head, self.head);
        self.phis
            .iter()
            .zip(moved)
            .for_each(|(&phi, (_, entries))| editor.set_operands(phi, &entries));
    }
}

impl Copier {
    pub fn new(variables: Variables) -> Copier {
        Copier {
            variables,
            insts: Vec::new(),
            blocks: Vec::new(),
            stamp: 0,
            new_entries: Vec::new(),
            old_entries: FxHashMap::default(),
        }
    }

    /// Copies `region`, whose first block is its head. With `head_target`, the copy of the head
    /// branches there unconditionally.
    pub fn copy(
        &mut self,
        editor: &mut Editor,
        region: &[BlockId],
        head_target: Option<BlockId>,
    ) -> Copy {
        if self.stamp == 0 {
            self.insts.resize(editor.inst_count(), Default::default());
            self.blocks.resize(editor.blocks.len(), Default::default());
        }
        self.stamp += 1;
        let (head, first) = (region[0], editor.inst_count() as u32);
        let mut operands = Vec::new();
        for &block in region {
            let copy = editor.add_block();
            self.blocks[block.index()] = (self.stamp, copy);
            for index in 0..editor[block].insts.len() {
                let original = editor[block].insts[index];
                let mut inst = editor[original];
                inst.name = NameId(0);
                operands.clear();
                match head_target.filter(|_| block == head && inst.op.is_terminator()) {
                    Some(target) => {
                        (inst.op, inst.attachments) = (Op::Br, AttachmentsId(0));
                        operands.push(target.into());
                    }
                    None if block == head && inst.op == Op::Phi => {}
                    None => operands.extend_from_slice(editor.operands(original)),
                }
                let new = editor.append(copy, inst, &operands);
                self.insts[original.index()] = (self.stamp, new);
                self.variables
                    .accessed_by(original)
                    .into_iter()
                    .for_each(|variable| self.variables.mark(new, variable));
            }
        }
        for inst in (first..editor.inst_count() as u32).map(InstId) {
            let is_branch = editor[inst].op.is_terminator();
            for operand in editor
                .operands_mut(inst)
                .iter_mut()
                .filter(|operand| !(is_branch && **operand == head.into()))
            {
                *operand = self.map(*operand);
            }
        }

        let (head_copy, mut latches) = (self.blocks[head.index()].1, Vec::new());
        for &block in region {
            let copy = self.blocks[block.index()].1;
            for target in
                editor.successors(copy).filter(|&target| target < head_copy).collect::<Vec<_>>()
            {
                for phi in editor.phis(target).collect::<Vec<_>>() {
                    if !self.old_entries.contains_key(&(phi, block)) {
                        let entries =
                            editor.incoming(phi).map(|(value, from)| ((phi, from), value));
                        self.old_entries.extend(entries);
                    }
                    let value = self.map(self.old_entries[&(phi, block)]);
                    match target == head {
                        true => editor.set_operands(
                            phi,
                            &[editor.operands(phi), &[value, copy.into()]].concat(),
                        ),
                        false => self.new_entries.push((phi, value, copy)),
                    }
                }
                latches.extend((target == head).then_some(copy));
            }
        }
        Copy {
            original_head: head,
            head: head_copy,
            phis: editor.phis(head_copy).collect(),
            latches,
        }
    }

    #[inline]
    fn map(&self, value: Value) -> Value {
        let copy = match value.kind() {
            ValueKind::Inst(inst) => {
                self.insts.get(inst.index()).map(|entry| (entry.0, entry.1.into()))
            }
            ValueKind::Block(block) => {
                self.blocks.get(block.index()).map(|entry| (entry.0, entry.1.into()))
            }
            _ => None,
        };
        copy.filter(|copy| copy.0 == self.stamp).map_or(value, |copy| copy.1)
    }

    /// Restores SSA form. It may leave dead phis.
    pub fn finish(mut self, pass: &mut PassState) {
        let editor = &mut pass.editor;
        self.new_entries.sort_by_key(|entry| entry.0);
        for entries in self.new_entries.chunk_by(|left, right| left.0 == right.0) {
            let added = entries.iter().flat_map(|entry| [entry.1, entry.2.into()]);
            let operands: Vec<Value> =
                editor.operands(entries[0].0).iter().copied().chain(added).collect();
            editor.set_operands(entries[0].0, &operands);
        }
        cfg::remove_unreachable(pass);
        self.variables.promote(&mut pass.editor);
    }
}
