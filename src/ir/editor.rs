//! Changing a function.

use std::hash::BuildHasher;
use std::ops::{Deref, Index, IndexMut};
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::*;

/// A function that is being changed. It dereferences to the [`Function`], for reading only.
///
/// There are no use lists. [`replace`](Editor::replace), [`remove`](Editor::remove) and
/// [`insert_before`](Editor::insert_before) take constant time and leave a note; operands and
/// block lists catch up at [`flush`](Editor::flush) or [`finish`](Editor::finish). Until then, read
/// an instruction's operands only after [`refresh`](Editor::refresh), and pass a value that was
/// read earlier through [`resolve`](Editor::resolve). Debug builds check this protocol.
///
/// The editor [counts](Editor::edit_count) the edits itself, so a pass cannot forget to report
/// one. Borrowing an instruction, its operands or a block mutably counts as an edit.
///
/// Ids stay valid until `finish`. Equal constants have equal [`Value`]s.
pub struct Editor {
    function: Function,
    /// Empty until a constant is asked for.
    const_index: HashTable<u32>,
    list_index: FxHashMap<Arc<[Attachment]>, AttachmentsId>,
    taken_names: Option<FxHashSet<Arc<str>>>,
    /// What each instruction's uses now mean. Empty until something is replaced.
    forward: Vec<Value>,
    /// An anchor, and the instruction to put before it.
    pending: Vec<(InstId, InstId)>,
    has_stale_operands: bool,
    edit_count: u64,
}

impl Editor {
    pub fn new(function: Function) -> Editor {
        Editor {
            function,
            const_index: HashTable::new(),
            list_index: FxHashMap::default(),
            taken_names: None,
            forward: Vec::new(),
            pending: Vec::new(),
            has_stale_operands: false,
            edit_count: 0,
        }
    }

    /// Edits a copy. It has room to grow, or the first new instruction would copy it all again.
    pub fn on_copy_of(function: &Function) -> Editor {
        fn roomy<T: Copy>(items: &[T]) -> Vec<T> {
            let mut copy = Vec::with_capacity(items.len() + items.len() / 4 + 16);
            copy.extend_from_slice(items);
            copy
        }
        Editor::new(Function {
            insts: roomy(&function.insts),
            pool: roomy(&function.pool),
            placement: function.placement.clone(),
            attachments: function.attachments.clone(),
            role: function.role.clone(),
            param_names: function.param_names.clone(),
            blocks: function.blocks.clone(),
            sites: function.sites.clone(),
            introduced: function.introduced.clone(),
            consts: function.consts.clone(),
            attachment_lists: function.attachment_lists.clone(),
            names: function.names.clone(),
            ..*function
        })
    }

    /// How often the code was edited. Debug records are not code, so that `-g` changes no decision.
    /// Nor is a constant or an instruction that was created but not placed.
    #[inline]
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    #[inline]
    fn count_edit_of(&mut self, inst: InstId) {
        self.edit_count += u64::from(!self.function[inst].op.is_debug());
    }

    /// Whether every insertion, removal and replacement has taken effect. It takes linear time.
    pub fn is_flushed(&self) -> bool {
        let is_current = |&inst: &InstId| {
            let is_resolved = |&operand: &Value| self.resolve(operand) == operand;
            !self[inst].op.is_nop() && self.operands(inst).iter().all(is_resolved)
        };
        self.pending.is_empty() && self.blocks.iter().flat_map(|block| &block.insts).all(is_current)
    }

    pub fn set_signature(&mut self, signature: Signature) {
        self.edit_count += 1;
        self.function.signature = signature;
    }

    pub fn param_names_mut(&mut self) -> &mut Vec<NameId> {
        &mut self.function.param_names
    }

    pub fn role_mut(&mut self) -> &mut Role {
        self.edit_count += 1;
        &mut self.function.role
    }

    /// The attachments of the function itself.
    pub fn attachments_mut(&mut self) -> &mut Vec<Attachment> {
        &mut self.function.attachments
    }

    pub fn sites_mut(&mut self) -> &mut Vec<Site> {
        &mut self.function.sites
    }

    /// Makes room for that many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.function.insts.reserve(insts);
        self.function.pool.reserve(insts * 2);
    }

    #[inline]
    pub fn constant(&mut self, constant: Const) -> Value {
        if self.const_index.is_empty() {
            self.index_constants();
        }
        let consts = &mut self.function.consts;
        let entry = self.const_index.entry(
            FxBuildHasher.hash_one(&constant),
            |&i| consts[i as usize] == constant,
            |&i| FxBuildHasher.hash_one(&consts[i as usize]),
        );
        let add = || {
            consts.push(constant);
            consts.len() as u32 - 1
        };
        ConstId(*entry.or_insert_with(add).get()).into()
    }

    #[cold]
    fn index_constants(&mut self) {
        let consts = &self.function.consts;
        let hash = |&i: &u32| FxBuildHasher.hash_one(&consts[i as usize]);
        self.const_index = HashTable::with_capacity(consts.len() + 8);
        for i in 0..consts.len() as u32 {
            self.const_index.insert_unique(hash(&i), i, hash);
        }
    }

    /// See [`Const::int`].
    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Const::int(ty, value))
    }

    /// Creates an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, inst: Inst, operands: &[Value]) -> InstId {
        let function = &mut self.function;
        let (first, count) = (function.pool.len() as u32, operands.len() as u32);
        function.pool.extend_from_slice(operands);
        function.insts.push(Inst { first, count, ..inst });
        InstId(function.insts.len() as u32 - 1)
    }

    /// Creates an instruction at the end of a block.
    #[inline]
    pub fn append(&mut self, block: BlockId, inst: Inst, operands: &[Value]) -> InstId {
        let id = self.create(inst, operands);
        self.function[block].insts.push(id);
        self.count_edit_of(id);
        id
    }

    /// Places an unplaced instruction just before `anchor`, after those placed there earlier.
    /// The anchor may be removed, but it must be in a block's list.
    pub fn insert_before(&mut self, anchor: InstId, inst: InstId) {
        debug_assert!(anchor != inst, "an instruction cannot stand before itself");
        self.count_edit_of(inst);
        self.pending.push((anchor, inst));
    }

    /// Gives a block these instructions. For a walk that lists each block anew, and mostly alike.
    pub fn set_insts(&mut self, block: BlockId, insts: &[InstId]) {
        if self.function[block].insts == insts {
            return;
        }
        let is_code = |inst: &&InstId| !matches!(self[**inst].op, Op::Debug(..) | Op::Nop);
        let is_same_code =
            self[block].insts.iter().filter(is_code).eq(insts.iter().filter(is_code));
        self.edit_count += u64::from(!is_same_code);
        insts.clone_into(&mut self.function[block].insts);
    }

    /// A builder whose instructions go before `anchor` and have its origin.
    pub fn before(&mut self, anchor: InstId) -> Builder<'_> {
        Builder { origin: self[anchor].origin, editor: self, anchor }
    }

    /// Adds an empty block. Blocks that are still empty at the end are dropped.
    pub fn add_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default());
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        self.count_edit_of(inst);
        self.function.operands_mut(inst)
    }

    #[inline]
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.count_edit_of(inst);
        let function = &mut self.function;
        if operands.len() > function[inst].count as usize {
            function[inst].first = function.pool.len() as u32;
            function[inst].count = operands.len() as u32;
            function.pool.extend_from_slice(operands);
        } else {
            function[inst].count = operands.len() as u32;
            function.operands_mut(inst).copy_from_slice(operands);
        }
    }

    /// Removes an instruction. Only debug records may still use it; they then get `poison`.
    #[inline]
    pub fn remove(&mut self, inst: InstId) {
        self.count_edit_of(inst);
        self.function[inst].op = Op::Nop;
        self.function[inst].count = 0;
    }

    /// Removes an instruction, and makes all of its uses mean `value`.
    #[inline]
    pub fn replace(&mut self, inst: InstId, value: Value) {
        let value = self.resolve(value);
        debug_assert!(value != inst.into(), "an instruction cannot replace itself");
        debug_assert!(
            self[inst].ty == self.type_of(value) || self[inst].ty.address_space().is_some(),
            "only a pointer, whose users are then retyped, may be replaced by another type"
        );
        if self.forward.len() <= inst.index() {
            let ids = self.forward.len() as u32..self.function.insts.len() as u32;
            self.forward.extend(ids.map(|id| Value::from(InstId(id))));
        }
        self.forward[inst.index()] = value;
        self.has_stale_operands = true;
        self.remove(inst);
    }

    /// What a value means after the replacements so far.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        follow(&self.forward, value)
    }

    /// Brings one instruction's operands up to date with the replacements so far.
    #[inline]
    pub fn refresh(&mut self, inst: InstId) {
        if self.has_stale_operands {
            for operand in self.function.operands_mut(inst) {
                *operand = follow(&self.forward, *operand);
            }
        }
    }

    pub fn intern_attachments(&mut self, list: &[Attachment]) -> AttachmentsId {
        if list.is_empty() {
            return AttachmentsId(0);
        }
        let lists = &mut self.function.attachment_lists;
        if self.list_index.is_empty() {
            self.list_index.extend(lists.iter().cloned().zip((1..).map(AttachmentsId)));
        }
        if let Some(&id) = self.list_index.get(list) {
            return id;
        }
        lists.push(list.into());
        let id = AttachmentsId(lists.len() as u32);
        self.list_index.insert(lists[lists.len() - 1].clone(), id);
        id
    }

    /// Attaches a node, in place of any of the same kind.
    pub fn attach(&mut self, inst: InstId, kind: Symbol, node: Md) {
        let mut list = self.attachment_list(self[inst].attachments).to_vec();
        match list.iter_mut().find(|attachment| attachment.0 == kind) {
            Some(attachment) => attachment.1 = node,
            None => list.push((kind, node)),
        }
        self[inst].attachments = self.intern_attachments(&list);
    }

    /// Drops the attachments that `keep` rejects.
    pub fn retain_attachments(&mut self, inst: InstId, keep: impl Fn(&Attachment) -> bool) {
        let list = self.attachment_list(self[inst].attachments);
        if !list.iter().all(&keep) {
            let kept: Vec<Attachment> = list.iter().filter(|a| keep(a)).cloned().collect();
            self[inst].attachments = self.intern_attachments(&kept);
        }
    }

    /// Adds a name that the caller knows to be free.
    pub fn add_name(&mut self, name: Arc<str>) -> NameId {
        if let Some(taken) = &mut self.taken_names {
            taken.insert(name.clone());
        }
        self.function.names.push(name);
        NameId(self.function.names.len() as u32)
    }

    /// Adds `name`, with a number after it if it is taken. One counter serves the whole function.
    pub fn unique_name(&mut self, name: &str) -> NameId {
        let function = &mut self.function;
        let taken =
            self.taken_names.get_or_insert_with(|| function.names.iter().cloned().collect());
        let mut unique: Arc<str> = name.into();
        while taken.contains(&unique) {
            function.last_suffix += 1;
            unique = format!("{name}{}", function.last_suffix).into();
        }
        self.add_name(unique)
    }

    /// Names an instruction; see [`unique_name`](Editor::unique_name). Other values stay as is.
    pub fn set_name(&mut self, value: Value, name: &str) {
        if let Some(inst) = value.as_inst() {
            self.function[inst].name = self.unique_name(name);
        }
    }

    /// The address of a function that a pass is about to call. If the module lacks the function,
    /// it is declared with `signature`; the caller checks that an existing one has that type.
    pub fn introduce(&mut self, name: Symbol, signature: Signature, target: &Target) -> Value {
        self.declare(name, signature);
        let ty = target.pointer(signature.ty, target.layout.program_space);
        self.constant(Const::global(ty, name))
    }

    /// Has the printer declare a function, if the module lacks it.
    pub fn declare(&mut self, name: Symbol, signature: Signature) {
        if self.introduced.iter().all(|&(known, _)| known != name) {
            self.function.introduced.push((name, signature));
        }
    }

    /// Applies all pending insertions, removals and replacements.
    pub fn flush(&mut self) {
        self.flush_blocks();
        if self.has_stale_operands {
            self.shorten_chains();
            for operand in &mut self.function.pool {
                *operand = follow(&self.forward, *operand);
            }
        }
    }

    /// Makes every replacement one step long, so that a long chain is walked once.
    fn shorten_chains(&mut self) {
        for start in 0..self.forward.len() {
            let (mut at, end) = (self.forward[start], follow(&self.forward, self.forward[start]));
            self.forward[start] = end;
            while let Some(inst) = at.as_inst().filter(|_| at != end) {
                at = std::mem::replace(&mut self.forward[inst.index()], end);
            }
        }
    }

    /// Applies pending insertions and removals to the block lists.
    pub fn flush_blocks(&mut self) {
        let Function { blocks, insts, .. } = &mut self.function;
        let is_live = |inst: &InstId| !insts[inst.index()].op.is_nop();
        if self.pending.is_empty() {
            blocks.iter_mut().for_each(|block| block.insts.retain(is_live));
            return;
        }
        // A linked list for each anchor, through the inserted instructions.
        const END: u32 = u32::MAX;
        let (mut first, mut next) = (vec![END; insts.len()], vec![END; insts.len()]);
        let mut unplaced = self.pending.len();
        for (anchor, inst) in self.pending.drain(..).rev() {
            next[inst.index()] = std::mem::replace(&mut first[anchor.index()], inst.0);
        }
        let mut merged = Vec::new();
        for block in blocks {
            for &anchor in &block.insts {
                let mut inst = first[anchor.index()];
                while inst != END {
                    merged.push(InstId(inst));
                    unplaced -= 1;
                    inst = next[inst as usize];
                }
                merged.push(anchor);
            }
            block.insts.clear();
            block.insts.extend(merged.drain(..).filter(is_live));
        }
        debug_assert!(unplaced == 0, "an instruction was put before one that is in no block");
    }

    /// The function in canonical form.
    pub fn finish(self) -> Function {
        let order: Vec<BlockId> = self.block_ids().collect();
        self.finish_in_order(&order)
    }

    /// The function in canonical form, with just these blocks, in this order. Debug records of
    /// instructions that are gone get `poison`.
    pub fn finish_in_order(mut self, order: &[BlockId]) -> Function {
        self.flush_blocks();
        self.shorten_chains();
        self.compact(order);
        self.function
    }

    /// The function as it is, for a reader that built it in canonical form.
    pub(crate) fn finish_unchanged(mut self) -> Function {
        self.function.insts.shrink_to_fit();
        self.function.pool.shrink_to_fit();
        self.function
    }

    fn compact(&mut self, order: &[BlockId]) {
        const GONE: u32 = u32::MAX;
        let mut new_block = vec![GONE; self.blocks.len()];
        let mut new_inst = vec![GONE; self.insts.len()];
        let mut blocks = Vec::with_capacity(order.len());
        let (mut inst_count, mut operand_count) = (0, 0);
        for &id in order {
            let block = std::mem::take(&mut self.function[id]);
            if !block.insts.is_empty() {
                new_block[id.index()] = blocks.len() as u32;
                for &inst in &block.insts {
                    debug_assert!(new_inst[inst.index()] == GONE, "an instruction stands twice");
                    new_inst[inst.index()] = inst_count;
                    inst_count += 1;
                    operand_count += self[inst].count as usize;
                }
                blocks.push(block);
            }
        }

        let mut consts = Renumbering::new(self.consts.len(), 0);
        let mut lists = Renumbering::new(self.attachment_lists.len(), 1);
        let mut names = Renumbering::new(self.names.len(), 1);
        let mut insts = Vec::with_capacity(inst_count as usize);
        let mut pool = Vec::with_capacity(operand_count);
        self.function.param_names.iter_mut().for_each(|name| name.0 = names.get(name.0));
        for block in &mut blocks {
            block.name.0 = names.get(block.name.0);
            for id in &mut block.insts {
                let mut inst = self[*id];
                let range = inst.range();
                inst.first = pool.len() as u32;
                for at in range {
                    let value = self.resolve(self.pool[at]);
                    pool.push(match value.kind() {
                        ValueKind::Inst(old) if new_inst[old.index()] == GONE => {
                            debug_assert!(inst.op.is_debug(), "a removed instruction is in use");
                            let poison = self.constant(Const::poison(self[old].ty));
                            ConstId(consts.get(poison.as_const().unwrap_or_default().0)).into()
                        }
                        ValueKind::Inst(old) => InstId(new_inst[old.index()]).into(),
                        ValueKind::Const(old) => ConstId(consts.get(old.0)).into(),
                        ValueKind::Block(old) => {
                            assert!(new_block[old.index()] != GONE, "a removed block is in use");
                            BlockId(new_block[old.index()]).into()
                        }
                        ValueKind::Param(_) => value,
                    });
                }
                inst.attachments.0 = lists.get(inst.attachments.0);
                inst.name.0 = if inst.ty == Type::VOID { 0 } else { names.get(inst.name.0) };
                *id = InstId(insts.len() as u32);
                insts.push(inst);
            }
            block.insts.shrink_to_fit();
        }

        let function = &mut self.function;
        function.consts = consts.select(&function.consts);
        function.attachment_lists = lists.select(&function.attachment_lists);
        function.names = names.select(&function.names);
        (function.blocks, function.insts, function.pool) = (blocks, insts, pool);
        drop_unused_sites(function);
        if !function.introduced.is_empty() {
            let mut introduced = std::mem::take(&mut function.introduced);
            introduced.retain(|known| function.mentions(|name| name == known.0));
            function.introduced = introduced;
        }
    }
}

#[inline]
fn follow(forward: &[Value], mut value: Value) -> Value {
    while let Some(&next) = value.as_inst().and_then(|inst| forward.get(inst.index())) {
        if next == value {
            break;
        }
        value = next;
    }
    value
}

fn drop_unused_sites(function: &mut Function) {
    if function.sites.is_empty() {
        return;
    }
    let mut is_used = vec![false; function.sites.len() + 1];
    function.insts.iter().for_each(|inst| is_used[inst.origin.site as usize] = true);
    for (index, site) in function.sites.iter().enumerate().rev() {
        is_used[site.call.site as usize] |= is_used[index + 1];
    }
    if is_used[1..].iter().all(|&is_used| is_used) {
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
    function
        .insts
        .iter_mut()
        .for_each(|inst| inst.origin.site = new_site[inst.origin.site as usize]);
}

/// Numbers a table's entries in order of first use. Ids below `base` are not in the table.
struct Renumbering {
    new_ids: Vec<u32>,
    old_ids: Vec<u32>,
    base: u32,
}

impl Renumbering {
    const UNSEEN: u32 = u32::MAX;

    fn new(entries: usize, base: u32) -> Renumbering {
        let mut new_ids: Vec<u32> = (0..base).collect();
        new_ids.resize(entries + base as usize, Renumbering::UNSEEN);
        Renumbering { new_ids, old_ids: Vec::new(), base }
    }

    #[inline]
    fn get(&mut self, old: u32) -> u32 {
        match self.new_ids.get(old as usize) {
            Some(&new) if new != Renumbering::UNSEEN => new,
            _ => self.assign(old),
        }
    }

    fn assign(&mut self, old: u32) -> u32 {
        self.new_ids.resize(self.new_ids.len().max(old as usize + 1), Renumbering::UNSEEN);
        self.new_ids[old as usize] = self.base + self.old_ids.len() as u32;
        self.old_ids.push(old);
        self.new_ids[old as usize]
    }

    fn select<T: Clone>(&self, table: &[T]) -> Vec<T> {
        self.old_ids.iter().map(|&old| table[(old - self.base) as usize].clone()).collect()
    }
}

impl Deref for Editor {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Index<InstId> for Editor {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.function[inst]
    }
}

impl IndexMut<InstId> for Editor {
    #[inline]
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        self.count_edit_of(inst);
        &mut self.function[inst]
    }
}

impl Index<BlockId> for Editor {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.function[block]
    }
}

impl IndexMut<BlockId> for Editor {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        self.edit_count += 1;
        &mut self.function[block]
    }
}

impl Index<ConstId> for Editor {
    type Output = Const;

    #[inline]
    fn index(&self, constant: ConstId) -> &Const {
        &self.function[constant]
    }
}
