//! Turns reads and writes of variables into SSA values.
//!
//! SROA's variables are the parts of `alloca`s. Passes that copy code make variables of the values
//! that are used outside it, and so need no SSA repair of their own.

use rustc_hash::FxHashSet;

use crate::analysis::{Adjacency, Cfg, Dominators, Frontiers};
use crate::ir::*;

/// How many phis a variable gets without a look at where it is live.
const FIRST_PHI_BUDGET: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub u32);

/// A read is a load, and a write is a store of its first operand; their pointers do not matter.
#[derive(Default)]
pub struct Variables {
    types: Vec<Type>,
    /// For each instruction, one more than the variable that it accesses.
    accessed: Vec<u32>,
}

/// A phi that [`Variables::promote`] made.
pub struct Merge {
    pub variable: Variable,
    pub block: BlockId,
    pub phi: InstId,
}

impl Variables {
    pub fn add(&mut self, ty: Type) -> Variable {
        self.types.push(ty);
        Variable(self.types.len() as u32 - 1)
    }

    #[inline]
    pub fn mark(&mut self, access: InstId, variable: Variable) {
        if self.accessed.len() <= access.index() {
            self.accessed.resize((access.index() + 1).next_power_of_two(), 0);
        }
        self.accessed[access.index()] = variable.0 + 1;
    }

    #[inline]
    pub fn accessed_by(&self, inst: InstId) -> Option<Variable> {
        self.accessed.get(inst.index())?.checked_sub(1).map(Variable)
    }

    /// Creates a read that is in no block yet.
    pub fn read(&mut self, editor: &mut Editor, variable: Variable) -> InstId {
        let read = editor
            .create(Inst::new(Op::Load(Access::default()), self.types[variable.0 as usize]), &[]);
        self.mark(read, variable);
        read
    }

    /// Creates a write that is in no block yet.
    pub fn write(&mut self, editor: &mut Editor, variable: Variable, value: Value) -> InstId {
        let write = editor.create(Inst::new(Op::Store(Access::default()), Type::VOID), &[value]);
        self.mark(write, variable);
        write
    }

    /// Makes a variable of each value that is defined in a region and used outside it. `region_of`
    /// gives a block's region, if it is in one. A phi uses its operand at the end of the edge's
    /// source.
    pub fn demote(editor: &mut Editor, region_of: impl Fn(BlockId) -> Option<usize>) -> Variables {
        let blocks = editor.inst_blocks();
        let mut uses = Vec::new();
        let mut escapes = vec![false; editor.inst_count()];
        for block in editor.block_ids() {
            for &user in &editor[block].insts {
                let operands = editor.operands(user);
                for (index, operand) in operands.iter().enumerate() {
                    // A debug record may still mention what was removed.
                    let is_there = |&inst: &InstId| !editor[inst].op.is_nop();
                    let Some(definition) = operand.as_inst().filter(is_there) else { continue };
                    let Some(region) = region_of(blocks[definition.index()]) else { continue };
                    let source = (editor[user].op.is_phi())
                        .then(|| operands[index + 1].as_block())
                        .flatten();
                    if region_of(source.unwrap_or(block)) != Some(region) {
                        escapes[definition.index()] = true;
                        uses.push((user, index, definition, source));
                    }
                }
            }
        }
        // In order of definition, which uses by debug records cannot change.
        let mut variables = Variables::default();
        let mut variable_of = vec![Variable(0); escapes.len()];
        for definition in editor.inst_ids().filter(|inst| escapes[inst.index()]) {
            variable_of[definition.index()] = variables.add(editor[definition].ty);
            let write = variables.write(editor, variable_of[definition.index()], definition.into());
            editor.insert_before(editor.terminator(blocks[definition.index()]), write);
        }
        // A phi's entries for one block must stay equal, so they share a read.
        let mut edge_reads = rustc_hash::FxHashMap::default();
        for (user, index, definition, source) in uses {
            let anchor = source.map_or(user, |source| editor.terminator(source));
            let read = *edge_reads.entry((anchor, definition)).or_insert_with(|| {
                let read = variables.read(editor, variable_of[definition.index()]);
                editor.insert_before(anchor, read);
                read
            });
            editor.operands_mut(user)[index] = read.into();
        }
        editor.flush_blocks();
        variables
    }

    /// Replaces all reads and writes. It may leave phis that nothing uses. The function has no
    /// unreachable blocks, and no insertion is pending.
    pub fn promote(&self, editor: &mut Editor) -> Vec<Merge> {
        if self.types.is_empty() {
            return Vec::new();
        }
        let cfg = Cfg::new(editor);
        let dominators = Dominators::new(&cfg);
        let merges = self.place_phis(editor, &cfg, &dominators);
        let pairs: Vec<_> =
            merges.iter().map(|merge| (merge.block.0, (merge.variable.0, merge.phi))).collect();
        let phis = Adjacency::new(cfg.block_count(), &pairs);

        let mut current: Vec<Value> =
            self.types.iter().map(|&ty| editor.constant(Const::undef(ty))).collect();
        // What to restore on leaving each block of the path from the entry.
        let (mut undo, mut path) = (Vec::<(u32, Value)>::new(), Vec::<(BlockId, usize)>::new());
        let mut edges_seen = vec![0; cfg.block_count()];
        let (mut insts, mut successors) = (Vec::new(), Vec::new());
        for &block in &dominators.preorder {
            while let Some((_, mark)) = path.pop_if(|top| top.0 != dominators.parent(block)) {
                undo.drain(mark..)
                    .rev()
                    .for_each(|(variable, value)| current[variable as usize] = value);
            }
            path.push((block, undo.len()));
            let mut set = |current: &mut [Value], variable: u32, value| {
                undo.push((variable, std::mem::replace(&mut current[variable as usize], value)));
            };
            for &(variable, phi) in &phis[block.index()] {
                set(&mut current, variable, phi.into());
                insts.push(phi);
            }
            for index in 0..editor[block].insts.len() {
                let inst = editor[block].insts[index];
                match self.accessed_by(inst) {
                    None => insts.push(inst),
                    Some(variable) if editor[inst].ty == Type::VOID => {
                        set(&mut current, variable.0, editor.operands(inst)[0]);
                        editor.remove(inst);
                    }
                    Some(variable) => editor.replace(inst, current[variable.0 as usize]),
                }
            }
            editor[block].insts.clear();
            editor[block].insts.append(&mut insts);
            successors.extend(editor.successors(block));
            for successor in successors.drain(..) {
                let slot = 2 * edges_seen[successor.index()];
                edges_seen[successor.index()] += 1;
                for &(variable, phi) in &phis[successor.index()] {
                    editor.operands_mut(phi)[slot..slot + 2]
                        .copy_from_slice(&[current[variable as usize], block.into()]);
                }
            }
        }
        editor.flush();
        merges
    }

    /// Creates a phi at the iterated dominance frontier of each variable's writes, unless the
    /// variable never lives past the end of a block.
    fn place_phis(&self, editor: &mut Editor, cfg: &Cfg, dominators: &Dominators) -> Vec<Merge> {
        let mut merges = Vec::new();
        if cfg.order.len() == 1 {
            return merges;
        }
        let mut last_write = vec![None; self.types.len()];
        let mut lives_on = vec![false; self.types.len()];
        let mut reads = Vec::new();
        // The block of a write that dominates all other accesses, if there is one.
        let mut first_write = vec![None; self.types.len()];
        let mut writes = Vec::new();
        for &block in &dominators.preorder {
            for &inst in &editor[block].insts {
                let Some(Variable(variable)) = self.accessed_by(inst) else { continue };
                let index = variable as usize;
                if last_write[index] == Some(block) {
                    continue;
                }
                first_write[index].take_if(|first| !dominators.dominates(*first, block));
                if editor[inst].ty != Type::VOID {
                    lives_on[index] = true;
                    reads.extend(
                        (reads.last() != Some(&(variable, block))).then_some((variable, block)),
                    );
                    continue;
                }
                if last_write[index].replace(block).is_none() && !lives_on[index] {
                    first_write[index] = Some(block);
                }
                writes.push((variable, block));
            }
        }
        let writes = Adjacency::new(self.types.len(), &writes);
        let mut frontiers = Frontiers::new(cfg, dominators);
        // Above its first write a variable is dead, and needs no phis.
        let floor = |index: usize| first_write[index].map_or(0, |block| frontiers.depth(block));
        let mut live: Vec<(u32, usize)> = (0..self.types.len())
            .filter(|&index| lives_on[index])
            .map(|index| (floor(index), index))
            .collect();
        live.sort_unstable();
        let (mut places, mut blocks, mut operands) = (Vec::new(), Vec::new(), Vec::new());
        let reads = Adjacency::new(self.types.len(), &reads);
        for &(floor, index) in live.iter().rev() {
            // Either the frontier or the live range may be far larger than the other, so each
            // gets a turn with a growing budget.
            let start = places.len();
            for budget in (0..).map(|turn| FIRST_PHI_BUDGET << (2 * turn)) {
                blocks.extend_from_slice(&writes[index]);
                frontiers.iterated(&mut blocks, floor, |block| {
                    places.push((index, block));
                    places.len() - start <= budget
                });
                if places.len() - start <= budget {
                    break;
                }
                places.truncate(start);
                if let Some(live) = live_blocks(cfg, &reads[index], &writes[index], 8 * budget) {
                    blocks.extend_from_slice(&writes[index]);
                    frontiers.iterated(&mut blocks, floor, |block| {
                        places.extend(live.contains(&block).then_some((index, block)));
                        live.contains(&block)
                    });
                    break;
                }
            }
        }
        places.sort_unstable();
        for (index, block) in places {
            operands.resize(2 * cfg.predecessors(block).len(), block.into());
            let phi = editor.create(Inst::new(Op::Phi, self.types[index]), &operands);
            merges.push(Merge { variable: Variable(index as u32), block, phi });
        }
        merges
    }
}

/// The blocks at whose start a variable is live, unless that takes more than `budget` edges.
/// `reads` are the blocks that read it before they write it.
fn live_blocks(
    cfg: &Cfg,
    reads: &[BlockId],
    writes: &[BlockId],
    mut budget: usize,
) -> Option<FxHashSet<BlockId>> {
    let writes: FxHashSet<BlockId> = writes.iter().copied().collect();
    let (mut live, mut stack) = (FxHashSet::default(), reads.to_vec());
    while let Some(block) = stack.pop() {
        if live.insert(block) {
            budget = budget.checked_sub(cfg.predecessors(block).len())?;
            stack.extend(cfg.predecessors(block).iter().filter(|source| !writes.contains(source)));
        }
    }
    Some(live)
}
