//! The way back to canonical form.
//!
//! Blocks and instructions are numbered in layout order, the entries of each table in order of
//! first use, and whatever is unused is dropped. No trace of the edits is left, so two functions
//! that print alike are equal however they came about.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;

use super::Editor;
use crate::ir::*;

impl Editor {
    /// The function in canonical form.
    pub fn finish(self) -> Function {
        let order: Vec<BlockId> = self.block_ids().collect();
        self.finish_in_order(&order)
    }

    /// The function in canonical form, with just these blocks, in this order. Debug records of
    /// instructions that are gone get `poison`.
    pub fn finish_in_order(mut self, order: &[BlockId]) -> Function {
        self.flush_blocks();
        self.replacements.shorten_chains();
        self.renumber(order);
        drop_unused_sites(&mut self.function);
        drop_unused_declarations(&mut self.function);
        self.function
    }

    /// The function as it is, for a reader that built it in canonical form.
    pub(crate) fn finish_unchanged(mut self) -> Function {
        self.function.insts.shrink_to_fit();
        self.function.pool.shrink_to_fit();
        self.function
    }

    fn renumber(&mut self, order: &[BlockId]) {
        let mut new_ids = NewIds::new(&self.function, order);
        for name in &mut self.function.param_names {
            *name = new_ids.names.get(*name);
        }
        let mut blocks = Vec::with_capacity(order.len());
        let mut insts = Vec::with_capacity(new_ids.inst_count);
        let mut pool = Vec::with_capacity(new_ids.operand_count);
        for &old_block in order {
            let mut block = std::mem::take(&mut self.function[old_block]);
            if block.insts.is_empty() {
                continue;
            }
            block.name = new_ids.names.get(block.name);
            for id in &mut block.insts {
                let inst = self.renumbered_inst(*id, &mut new_ids, &mut pool);
                *id = InstId::new(insts.len());
                insts.push(inst);
            }
            block.insts.shrink_to_fit();
            blocks.push(block);
        }

        let function = &mut self.function;
        function.consts = new_ids.consts.used_entries(&function.consts);
        function.attachment_lists = new_ids.attachments.used_entries(&function.attachment_lists);
        function.names = new_ids.names.used_entries(&function.names);
        function.blocks = blocks;
        function.insts = insts;
        function.pool = pool;
    }

    /// Adds the instruction's operands to `pool`.
    #[inline]
    fn renumbered_inst(&mut self, id: InstId, new_ids: &mut NewIds, pool: &mut Vec<Value>) -> Inst {
        let mut inst = self.function[id];
        let old_operands = inst.range();
        inst.first = pool.len() as u32;
        for at in old_operands {
            let value = self.resolve(self.pool[at]);
            pool.push(match value.kind() {
                ValueKind::Inst(old) => match new_ids.insts[old].expand() {
                    Some(new) => new.into(),
                    None => {
                        debug_assert!(inst.op.is_debug(), "a removed instruction is in use");
                        let poison = self.intern_constant(Const::poison(self[old].ty));
                        new_ids.consts.get(poison).into()
                    }
                },
                ValueKind::Const(old) => new_ids.consts.get(old).into(),
                ValueKind::Block(old) => {
                    assert!(new_ids.blocks[old] != BlockId::NOWHERE, "a removed block is in use");
                    new_ids.blocks[old].into()
                }
                ValueKind::Param(_) => value,
            });
        }
        inst.attachments = new_ids.attachments.get(inst.attachments);
        let has_result = inst.ty != Type::VOID;
        inst.name = if has_result { new_ids.names.get(inst.name) } else { NameId::default() };
        inst
    }
}

/// What each id becomes.
struct NewIds {
    blocks: BlockMap<BlockId>,
    insts: InstMap<PackedOption<InstId>>,
    inst_count: usize,
    operand_count: usize,
    consts: FirstUseOrder<ConstId>,
    attachments: FirstUseOrder<AttachmentsId>,
    names: FirstUseOrder<NameId>,
}

impl NewIds {
    /// Numbers the blocks and the instructions at once, as an operand may refer to a later one.
    fn new(function: &Function, order: &[BlockId]) -> NewIds {
        let mut blocks = function.block_map(BlockId::NOWHERE);
        let mut insts = function.inst_map(PackedOption::default());
        let (mut inst_count, mut operand_count) = (0, 0);
        let kept = order.iter().filter(|&&block| !function[block].insts.is_empty());
        for (position, &block) in kept.enumerate() {
            blocks[block] = BlockId::new(position);
            for &inst in &function[block].insts {
                debug_assert!(insts[inst].is_none(), "an instruction stands twice");
                insts[inst] = InstId::new(inst_count).into();
                inst_count += 1;
                operand_count += function[inst].count as usize;
            }
        }
        NewIds {
            blocks,
            insts,
            inst_count,
            operand_count,
            consts: FirstUseOrder::new(function.consts.len(), 0),
            attachments: FirstUseOrder::new(function.attachment_lists.len(), 1),
            names: FirstUseOrder::new(function.names.len(), 1),
        }
    }
}

/// Numbers a table's entries in order of first use.
struct FirstUseOrder<K: EntityRef> {
    new_ids: SecondaryMap<K, u32>,
    used: Vec<K>,
    /// The id of the table's first entry. Those below it mean "none", and stay as they are.
    first_id: usize,
}

const UNUSED: u32 = u32::MAX;

impl<K: EntityRef> FirstUseOrder<K> {
    fn new(entry_count: usize, first_id: usize) -> FirstUseOrder<K> {
        let mut new_ids = filled_map(first_id + entry_count, UNUSED);
        for id in 0..first_id {
            new_ids[K::new(id)] = id as u32;
        }
        FirstUseOrder { new_ids, used: Vec::new(), first_id }
    }

    #[inline]
    fn get(&mut self, old: K) -> K {
        match self.new_ids[old] {
            UNUSED => self.assign(old),
            new => K::new(new as usize),
        }
    }

    fn assign(&mut self, old: K) -> K {
        let new = self.first_id + self.used.len();
        self.new_ids[old] = new as u32;
        self.used.push(old);
        K::new(new)
    }

    fn used_entries<T: Clone>(&self, table: &[T]) -> Vec<T> {
        self.used.iter().map(|old| table[old.index() - self.first_id].clone()).collect()
    }
}

/// The tables here go by [`Origin::site`], in which 0 is the function itself.
fn drop_unused_sites(function: &mut Function) {
    if function.sites.is_empty() {
        return;
    }
    let mut is_used = vec![false; function.sites.len() + 1];
    for inst in &function.insts {
        is_used[inst.origin.site as usize] = true;
    }
    // A site keeps the one in which its call stood, and that comes earlier.
    for (index, site) in function.sites.iter().enumerate().rev() {
        is_used[site.call.site as usize] |= is_used[index + 1];
    }
    if !is_used[1..].contains(&false) {
        return;
    }
    let mut new_site = vec![0; is_used.len()];
    for (index, mut site) in std::mem::take(&mut function.sites).into_iter().enumerate() {
        if is_used[index + 1] {
            site.call.site = new_site[site.call.site as usize];
            function.sites.push(site);
            new_site[index + 1] = function.sites.len() as u32;
        }
    }
    for inst in &mut function.insts {
        inst.origin.site = new_site[inst.origin.site as usize];
    }
}

fn drop_unused_declarations(function: &mut Function) {
    let mut introduced = std::mem::take(&mut function.introduced);
    introduced.retain(|&(declared, _)| function.mentions(|name| name == declared));
    function.introduced = introduced;
}
