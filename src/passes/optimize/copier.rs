//! Copies a region with one entry, its *head*: a block for threading and rotation, a loop for
//! unrolling.
//!
//! Once a region has copies, a value that it defines no longer dominates its uses outside. So such
//! values are first demoted to variables, which each copy writes and each outside use reads. When
//! all copies are wired up, promoting the variables again places the phis that are needed.
//!
//! The caller decides whether copying is sound: see [`can_copy`] and [`UnmergeableUses`].

use rustc_hash::FxHashMap;

use super::ssa::Variables;
use super::{PassState, cfg};
use crate::ir::*;

/// Whether a block's instructions may be copied. A convergent call may not, as work-items that run
/// different copies of it would no longer run it together.
pub fn can_copy(pass: &PassState, block: BlockId) -> bool {
    pass.code(block).all(|inst| pass.calls.can_copy(&pass.editor, inst))
}

/// The uses in other blocks of values that the target lets no phi carry. A region that such a value
/// leaves cannot be copied, as a phi would have to merge it with its copies.
pub struct UnmergeableUses {
    /// For each block, those that use such a value of it. `None` if there is no such use at all.
    users: Option<ListMap<BlockId, BlockId>>,
}

impl UnmergeableUses {
    pub fn find(pass: &PassState) -> UnmergeableUses {
        let (editor, capabilities) = (&pass.editor, pass.capabilities());
        if capabilities.phis.is_all() {
            return UnmergeableUses { users: None };
        }
        let parents = editor.parent_blocks();
        let mut uses = Vec::new();
        let mut note_use = |value: Value, user: BlockId| {
            if let Some(inst) = value.as_inst()
                && parents[inst] != user
                && !capabilities.allows_phi(editor[inst].ty)
            {
                uses.push((parents[inst], user));
            }
        };
        for block in editor.block_ids() {
            for inst in editor.code(block) {
                if editor[inst].op.is_phi() {
                    for (value, source) in editor.incoming(inst) {
                        note_use(value, source);
                    }
                } else {
                    for &value in editor.operands(inst) {
                        note_use(value, block);
                    }
                }
            }
        }
        let by_block = || ListMap::new(editor.blocks.len(), uses.iter().copied());
        UnmergeableUses { users: (!uses.is_empty()).then(by_block) }
    }

    pub fn any_leaves_block(&self, block: BlockId) -> bool {
        self.any_leaves(&[block], |user| user == block)
    }

    pub fn any_leaves(&self, region: &[BlockId], is_inside: impl Fn(BlockId) -> bool) -> bool {
        let Some(users) = &self.users else { return false };
        region.iter().flat_map(|&block| &users[block]).any(|&user| !is_inside(user))
    }
}

pub struct Copier {
    variables: Variables,
    /// The copy that is being made of each instruction and block.
    insts: InstMap<Option<InstId>>,
    blocks: BlockMap<Option<BlockId>>,
    /// The entries that phis outside the regions gain. They are added at the end, and all at once.
    gained_entries: Vec<GainedEntry>,
    /// What each such phi takes from each source. Many regions may lead to one, so it is read once.
    known_entries: FxHashMap<(InstId, BlockId), Value>,
}

struct GainedEntry {
    phi: InstId,
    value: Value,
    source: BlockId,
}

/// A copy that nothing leads to yet. Its branches to the region's head lead to the original.
pub struct RegionCopy {
    original_head: BlockId,
    pub head: BlockId,
    /// The copied blocks that branch to the original head.
    pub latches: Vec<BlockId>,
}

impl RegionCopy {
    /// The copy of one of the blocks of `region`.
    pub fn block_for(&self, region: &[BlockId], original: BlockId) -> BlockId {
        let position = region.iter().position(|&block| block == original);
        // The copies are numbered in the region's order.
        BlockId(self.head.0 + position.expect("the block is in the region") as u32)
    }

    /// Makes the edges from `sources` to the original head lead here instead. They are all the
    /// edges that will ever enter this copy.
    pub fn take_edges(&self, editor: &mut Editor, sources: &[BlockId]) {
        let moved = cfg::retarget(editor, sources, self.original_head, self.head);
        for (phi, moved) in editor.phi_list(self.head).into_iter().zip(moved) {
            editor.set_incoming(phi, &moved.entries);
        }
    }
}

impl Copier {
    /// Prepares to copy the regions. `region_of` tells which one a block is in, if any.
    pub fn new<R: PartialEq>(
        editor: &mut Editor,
        region_of: impl Fn(BlockId) -> Option<R>,
    ) -> Copier {
        Copier {
            variables: Variables::demote(editor, region_of),
            insts: editor.inst_map(None),
            blocks: editor.block_map(None),
            gained_entries: Vec::new(),
            known_entries: FxHashMap::default(),
        }
    }

    /// Copies `region`, whose first block is its head. With `head_target`, the copy of the head
    /// branches there unconditionally.
    pub fn copy(
        &mut self,
        editor: &mut Editor,
        region: &[BlockId],
        head_target: Option<BlockId>,
    ) -> RegionCopy {
        let head = region[0];
        let first_inst = editor.inst_count() as u32;
        let copies: Vec<BlockId> =
            region.iter().map(|&block| self.copy_block(editor, block, head)).collect();
        if let Some(target) = head_target {
            let branch = editor.terminator(copies[0]);
            editor.make_branch(branch, target);
            editor.detach_all(branch);
        }
        for inst in (first_inst..editor.inst_count() as u32).map(InstId) {
            self.point_at_copies(editor, inst, head);
        }

        let mut result = RegionCopy { original_head: head, head: copies[0], latches: Vec::new() };
        for (&block, &copy) in region.iter().zip(&copies) {
            let is_old = |&target: &BlockId| target < result.head;
            let targets: Vec<BlockId> = editor.successors(copy).filter(is_old).collect();
            for target in targets {
                self.add_entries(editor, block, copy, target, head);
                if target == head {
                    result.latches.push(copy);
                }
            }
        }
        self.forget_copies(editor, region);
        result
    }

    /// The copy still has the original's operands. The head's phis get their entries with its edges.
    fn copy_block(&mut self, editor: &mut Editor, block: BlockId, head: BlockId) -> BlockId {
        let copy = editor.add_block();
        self.blocks[block] = Some(copy);
        let mut operands = Vec::new();
        for position in 0..editor[block].insts.len() {
            let original = editor[block].insts[position];
            let mut inst = editor[original];
            inst.name = NameId::default();
            operands.clear();
            if !(block == head && inst.op.is_phi()) {
                operands.extend_from_slice(editor.operands(original));
            }
            let new = editor.append(copy, inst, &operands);
            self.insts[original] = Some(new);
            if let Some(variable) = self.variables.accessed_by(original) {
                self.variables.mark(new, variable);
            }
        }
        copy
    }

    fn point_at_copies(&self, editor: &mut Editor, inst: InstId, head: BlockId) {
        let is_terminator = editor[inst].op.is_terminator();
        for operand in editor.operands_mut(inst) {
            let leads_to_head = is_terminator && *operand == head.into();
            if !leads_to_head {
                *operand = self.copy_of(*operand);
            }
        }
    }

    /// Gives the phis of `target` an entry for an edge from `copy`, like the one from `block`.
    fn add_entries(
        &mut self,
        editor: &mut Editor,
        block: BlockId,
        copy: BlockId,
        target: BlockId,
        head: BlockId,
    ) {
        for phi in editor.phi_list(target) {
            if !self.known_entries.contains_key(&(phi, block)) {
                let entries = editor.incoming(phi).map(|(value, source)| ((phi, source), value));
                self.known_entries.extend(entries);
            }
            let value = self.copy_of(self.known_entries[&(phi, block)]);
            if target == head {
                // The next copy may take this edge over, with its entry.
                editor.add_incoming(phi, &[(value, copy)]);
            } else {
                self.gained_entries.push(GainedEntry { phi, value, source: copy });
            }
        }
    }

    /// A value from outside the region stays as it is.
    #[inline]
    fn copy_of(&self, value: Value) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].map_or(value, Value::from),
            ValueKind::Block(block) => self.blocks[block].map_or(value, Value::from),
            ValueKind::Param(_) | ValueKind::Const(_) => value,
        }
    }

    fn forget_copies(&mut self, function: &Function, region: &[BlockId]) {
        for &block in region {
            self.blocks[block] = None;
            for &inst in &function[block].insts {
                self.insts[inst] = None;
            }
        }
    }

    /// Restores SSA form, and removes the blocks that nothing leads to. It may leave dead phis.
    pub fn finish(mut self, pass: &mut PassState) {
        self.gained_entries.sort_by_key(|entry| entry.phi);
        for gained in self.gained_entries.chunk_by(|left, right| left.phi == right.phi) {
            let entries: Vec<_> = gained.iter().map(|entry| (entry.value, entry.source)).collect();
            pass.editor.add_incoming(gained[0].phi, &entries);
        }
        cfg::remove_unreachable(pass);
        if !self.variables.is_empty() {
            let graph = pass.graph();
            self.variables.promote_along(&mut pass.editor, &graph);
        }
    }
}
