//! Deciding, for a whole module, which slots hold constants and which writes may go.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::{PhaseSignature, Record};
use super::{SlotAccess, accesses, is_coarse_entry, is_pixel_entry};
use crate::ir::*;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Plan {
    /// `None` if there is neither a coarse phase nor an earlier signature.
    pub inputs: Option<PhaseInputs>,
    pub has_coarse_phase: bool,
    /// The constant slots whose writes are all in the coarse function, and that lose every reader.
    pub freed: BTreeSet<u32>,
}

/// All that the readers of slots depend on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PhaseInputs {
    pub(crate) signature: PhaseSignature,
    /// The constant slots that only an earlier run of the pass saw written.
    pub(super) inherited: BTreeSet<u32>,
    /// The slots that functions outside the coarse phase write.
    pub(super) written_elsewhere: BTreeSet<u32>,
}

/// `functions` holds every definition, callees first. `earlier` is the signature from an earlier
/// run of the pass, in this pipeline or another. Unless the pass `tells_every_reader`, by rewriting
/// it or through the signature, no write goes.
pub fn plan<'a>(
    functions: &[&Function],
    initializer: impl Fn(Symbol) -> Option<&'a Const>,
    earlier: Option<&PhaseSignature>,
    tells_every_reader: bool,
) -> Plan {
    let coarse = functions.iter().copied().find(|function| is_coarse_entry(function));
    if coarse.is_none() && earlier.is_none() {
        return Plan::default();
    }
    let phase = reachable(coarse, functions, initializer);
    let mut inputs = PhaseInputs::default();
    let slots = &mut inputs.signature.slots;
    let mut needed = BTreeSet::new();
    let mut always_written = FxHashMap::default();
    for &function in functions {
        let accesses: Vec<SlotAccess> = accesses(function).into_iter().flatten().collect();
        let is_in_phase = phase.contains(&function.name);
        for access in &accesses {
            let goes = match access.written {
                None => is_pixel_entry(function) && !access.is_vector,
                Some(value) if is_in_phase => {
                    record_write(slots, access, function.as_const(value));
                    is_coarse_entry(function)
                }
                Some(_) => {
                    inputs.written_elsewhere.insert(access.slot);
                    continue;
                }
            };
            if !goes {
                needed.insert(access.slot);
            }
        }
        if is_in_phase
            && (is_coarse_entry(function) || !function.placement.linkage.is_interposable())
        {
            let slots = written_on_every_path(function, &accesses, &always_written);
            always_written.insert(function.name, slots);
        }
    }

    let certain = coarse.and_then(|coarse| always_written.remove(&coarse.name)).unwrap_or_default();
    for (slot, record) in slots.iter_mut() {
        record.constant.take_if(|_| !certain.contains(slot));
    }
    let is_free = |slot: &&u32| {
        tells_every_reader && slots[slot].constant.is_some() && !needed.contains(slot)
    };
    let freed = certain.iter().filter(is_free).copied().collect();
    for (&slot, record) in earlier.into_iter().flat_map(|signature| &signature.slots) {
        // Only constants vanish from a coarse phase; any other record of a lost write is stale.
        if !slots.contains_key(&slot) && (coarse.is_none() || record.constant.is_some()) {
            slots.insert(slot, record.clone());
            inputs.inherited.extend(record.constant.as_ref().map(|_| slot));
        }
    }
    Plan { inputs: Some(inputs), has_coarse_phase: coarse.is_some(), freed }
}

fn record_write(slots: &mut BTreeMap<u32, Record>, write: &SlotAccess, value: Option<&Const>) {
    let is_literal = |value: &&Const| {
        value.ty.is_float() && matches!(value.kind, ConstKind::Float(_) | ConstKind::Wide(_))
    };
    let ty = Some(write.ty).filter(|&ty| Record::can_name(ty));
    let constant = value.filter(is_literal).filter(|_| !write.is_vector);
    let record = slots.entry(write.slot).or_insert(Record { ty, constant: constant.cloned() });
    record.ty.take_if(|known| Some(*known) != ty);
    record.constant.take_if(|known| Some(&*known) != constant);
}

/// The globals that the coarse function refers to, at any depth: it may call any of them.
fn reachable<'a>(
    coarse: Option<&Function>,
    functions: &[&Function],
    initializer: impl Fn(Symbol) -> Option<&'a Const>,
) -> FxHashSet<Symbol> {
    let by_name: FxHashMap<_, _> = functions.iter().map(|f| (f.name, f)).collect();
    let mut work: Vec<Symbol> = coarse.iter().map(|function| function.name).collect();
    let mut found: FxHashSet<Symbol> = work.iter().copied().collect();
    while let Some(name) = work.pop() {
        let mut visit = |name| work.extend(found.insert(name).then_some(name));
        match by_name.get(&name) {
            Some(function) => function.for_each_global(&mut visit),
            None => initializer(name).into_iter().for_each(|c| c.for_each_global(&mut visit)),
        }
    }
    found
}

/// The slots that no return is reached without. A callee that `callees` lacks promises nothing.
fn written_on_every_path(
    function: &Function,
    accesses: &[SlotAccess],
    callees: &FxHashMap<Symbol, BTreeSet<u32>>,
) -> BTreeSet<u32> {
    let own = accesses.iter().filter(|access| access.written.is_some()).map(|w| (w.slot, w.call));
    let in_callees = function.direct_calls().flat_map(|(call, callee)| {
        callees.get(&callee).into_iter().flatten().map(move |&slot| (slot, call))
    });
    let blocks = function.inst_blocks();
    let mut writers = BTreeMap::<u32, Vec<BlockId>>::new();
    for (slot, call) in own.chain(in_callees) {
        writers.entry(slot).or_default().push(blocks[call.index()]);
    }
    let is_unavoidable = |writers: &[BlockId]| {
        let mut is_done = vec![false; function.blocks.len()];
        writers.iter().for_each(|block| is_done[block.index()] = true);
        let mut work = vec![BlockId(0)];
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut is_done[block.index()], true) {
                if function[function.terminator(block)].op == Op::Ret {
                    return false;
                }
                work.extend(function.successors(block));
            }
        }
        true
    };
    writers.into_iter().filter(|entry| is_unavoidable(&entry.1)).map(|entry| entry.0).collect()
}
