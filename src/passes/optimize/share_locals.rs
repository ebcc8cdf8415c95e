//! Stack colouring: lets one variable of a shader serve for several, to make it smaller.
//!
//! ```text
//! store %x, %a; call f(%a)                  store %x, %a; call f(%a)
//! store %y, %b; call f(%b)        =>        store %y, %a; call f(%a)
//! ```
//!
//! glslang passes each argument in a variable of its own. Such a *temporary* is used in one block only,
//! and holds nothing before that. Those of one type share a variable, if one is done before the next
//! begins. A *table* is only ever given one constant, and is then indexed. Those with the same constant
//! share a variable too, which gets it once, at the start. Only private memory changes.

use rustc_hash::FxHashMap;

use super::memory::is_simple_access;
use super::{PassState, has_allocas};
use crate::ir::*;
use crate::passes::Context;

/// How many variables of one type are searched for one that is free.
const MAX_SEARCHED: usize = 32;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !context.target().is_shader() || !has_allocas(function) {
        return None;
    }
    PassState::run(function, context, |pass| {
        let locals = survey(pass);
        let graph = pass.graph();
        let editor = &mut pass.editor;
        let mut tables = FxHashMap::default();
        let mut slots = FxHashMap::<(Type, Flags), Vec<Slot>>::default();
        for local in locals.iter().filter(|local| !local.escapes) {
            let kind = (editor[local.alloca].ty, editor[local.alloca].flags);
            let is_fresh =
                |block| local.first_value.is_some() || graph.loops().around(block).is_none();
            let shared = match (local.only_constant(editor), local.only_block) {
                (Some(constant), _) => {
                    let fill = || fill_at_start(editor, local.alloca, constant);
                    let table = *tables.entry((kind, constant)).or_insert_with(fill);
                    for &store in &local.whole_stores {
                        editor.remove(store);
                    }
                    table
                }
                (None, Some(block)) if is_fresh(block) => {
                    take_slot(slots.entry(kind).or_default(), local)
                }
                _ => continue,
            };
            if shared != local.alloca {
                editor.replace(local.alloca, shared.into());
                for &record in &local.debug_records {
                    editor.remove(record);
                }
            }
        }
        editor.flush();
    })
}

/// How an `alloca` is used.
struct Local {
    alloca: InstId,
    escapes: bool,
    /// `None` if several blocks use it.
    only_block: Option<BlockId>,
    /// Where its first and last uses stand among all the function's instructions.
    first_use: usize,
    last_use: usize,
    /// What its first use stores, if that writes all of it.
    first_value: Option<Value>,
    whole_stores: Vec<InstId>,
    has_other_writes: bool,
    is_passed: bool,
    debug_records: Vec<InstId>,
}

impl Local {
    /// The constant that a table holds.
    fn only_constant(&self, function: &Function) -> Option<Value> {
        let stored = |&store: &InstId| Some(function.as_store(store)?.value);
        let constant = stored(self.whole_stores.first()?).filter(|value| value.is_const())?;
        let is_table = !self.has_other_writes
            && !self.is_passed
            && self.whole_stores.iter().all(|store| stored(store) == Some(constant));
        is_table.then_some(constant)
    }

    fn add_use(&mut self, pass: &PassState, inst: InstId, position: usize) {
        let function: &Function = &pass.editor;
        let is_access = is_simple_access(&function[inst])
            && function[inst].op.pointer_position() == Some(position);
        match function[inst].op {
            Op::Gep(_) if position == 0 => {}
            Op::Load(_) if is_access => {}
            Op::Store(_)
                if is_access && function.operands(inst)[position] == self.alloca.into() =>
            {
                self.whole_stores.push(inst);
            }
            Op::Store(_) if is_access => self.has_other_writes = true,
            Op::Call(_) if !pass.calls.effects_of(function, inst).captures(position - 1) => {
                self.is_passed = true;
            }
            _ => self.escapes = true,
        }
    }
}

/// The `alloca`s that code uses, in the order of their first uses.
fn survey(pass: &PassState) -> Vec<Local> {
    let function: &Function = &pass.editor;
    let mut locals: Vec<Local> = Vec::new();
    let mut places = FxHashMap::default();
    let mut records = Vec::new();
    let placed = function
        .block_ids()
        .flat_map(|block| function[block].insts.iter().map(move |&inst| (block, inst)));
    for (time, (block, inst)) in placed.enumerate() {
        for (position, &operand) in function.operands(inst).iter().enumerate() {
            let Some(alloca) = alloca_behind(function, operand) else { continue };
            if function[inst].op.is_debug() {
                records.push((alloca, inst));
                continue;
            }
            let place = *places.entry(alloca).or_insert(locals.len());
            if place == locals.len() {
                let store = function.as_store(inst).filter(|store| store.pointer == alloca.into());
                locals.push(Local {
                    alloca,
                    escapes: false,
                    only_block: Some(block),
                    first_use: time,
                    last_use: time,
                    first_value: store.map(|store| store.value),
                    whole_stores: Vec::new(),
                    has_other_writes: false,
                    is_passed: false,
                    debug_records: Vec::new(),
                });
            }
            let local = &mut locals[place];
            local.only_block.take_if(|only| *only != block);
            local.last_use = time;
            local.add_use(pass, inst, position);
        }
    }
    for (alloca, record) in records {
        if let Some(&place) = places.get(&alloca) {
            locals[place].debug_records.push(record);
        }
    }
    locals
}

#[inline]
fn alloca_behind(function: &Function, pointer: Value) -> Option<InstId> {
    let mut inst = pointer.as_inst()?;
    while let Some(chain) = function.as_gep(inst) {
        inst = chain.base.as_inst()?;
    }
    function[inst].op.is_alloca().then_some(inst)
}

/// A load that came before the store would have given `undef`, so it may as well give the constant.
fn fill_at_start(editor: &mut Editor, table: InstId, constant: Value) -> InstId {
    editor.take_insts_if(BlockId::ENTRY, |inst, _| inst == table);
    editor.place_at_start(BlockId::ENTRY, &[table]);
    let after_allocas = editor.code(BlockId::ENTRY).find(|&inst| !editor[inst].op.is_alloca());
    let store = Inst::new(Op::Store(Access::default()), Type::VOID);
    let store = editor.create(store, &[constant, table.into()]);
    editor.insert_before(after_allocas.expect("a block ends in a terminator"), store);
    table
}

/// A variable that temporaries share.
struct Slot {
    alloca: InstId,
    busy_until: usize,
    /// What its last temporary began with. Storing that again may then be needless.
    last_value: Option<Value>,
}

fn take_slot(slots: &mut Vec<Slot>, local: &Local) -> InstId {
    let searched = &slots[..slots.len().min(MAX_SEARCHED)];
    let free = (0..searched.len()).filter(|&index| searched[index].busy_until < local.first_use);
    // Of those with another value, the one that was used longest ago is least likely to be wanted.
    let chosen = free.min_by_key(|&index| {
        (searched[index].last_value != local.first_value, searched[index].busy_until)
    });
    let alloca = chosen.map_or(local.alloca, |index| slots[index].alloca);
    let slot = Slot { alloca, busy_until: local.last_use, last_value: local.first_value };
    match chosen {
        Some(index) => slots[index] = slot,
        None => slots.push(slot),
    }
    alloca
}
