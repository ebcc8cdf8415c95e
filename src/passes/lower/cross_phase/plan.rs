//! Deciding, for a whole module, which slots hold constants and which writes may go.
//!
//! A slot is constant if all the coarse phase's writes to it are of one literal, and one of them
//! lies on every path through that phase. Its writes may go if every reader gets the literal instead.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::signature::{PhaseSignature, Record};
use super::{SlotAccess, accesses, is_coarse_entry, is_pixel_entry};
use crate::analysis;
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
    let in_coarse_phase = referred_to(coarse, functions, initializer);
    let mut survey = SlotSurvey::default();
    for function in functions {
        survey.add(function, in_coarse_phase.contains(&function.name));
    }
    let SlotSurvey { mut inputs, kept, mut always_written } = survey;

    let certain = coarse.and_then(|coarse| always_written.remove(&coarse.name)).unwrap_or_default();
    let mut freed = BTreeSet::new();
    for (&slot, record) in &mut inputs.signature.slots {
        if !certain.contains(&slot) {
            record.constant = None;
        }
        if tells_every_reader && record.constant.is_some() && !kept.contains(&slot) {
            freed.insert(slot);
        }
    }
    if let Some(earlier) = earlier {
        inputs.inherit(earlier, coarse.is_some());
    }
    Plan { inputs: Some(inputs), has_coarse_phase: coarse.is_some(), freed }
}

impl PhaseInputs {
    /// Adds the slots that only an earlier run of the pass saw written.
    fn inherit(&mut self, earlier: &PhaseSignature, has_coarse_phase: bool) {
        for (&slot, record) in &earlier.slots {
            // Only constants vanish from a coarse phase; any other record of a lost write is stale.
            let is_stale = has_coarse_phase && record.constant.is_none();
            if is_stale || self.signature.slots.contains_key(&slot) {
                continue;
            }
            self.signature.slots.insert(slot, record.clone());
            if record.constant.is_some() {
                self.inherited.insert(slot);
            }
        }
    }
}

/// What the functions seen so far do with the slots.
#[derive(Default)]
struct SlotSurvey {
    inputs: PhaseInputs,
    /// The slots with an access that the pass cannot remove.
    kept: BTreeSet<u32>,
    /// For each function of the coarse phase, the slots that it writes on every path.
    always_written: FxHashMap<Symbol, BTreeSet<u32>>,
}

impl SlotSurvey {
    fn add(&mut self, function: &Function, is_in_coarse_phase: bool) {
        let accesses: Vec<SlotAccess> = accesses(function).into_iter().flatten().collect();
        for access in &accesses {
            let can_go = match access.written {
                None => is_pixel_entry(function) && !access.is_vector,
                Some(value) if is_in_coarse_phase => {
                    self.record_write(access, function.as_const(value));
                    is_coarse_entry(function)
                }
                Some(_) => {
                    self.inputs.written_elsewhere.insert(access.slot);
                    continue;
                }
            };
            if !can_go {
                self.kept.insert(access.slot);
            }
        }
        let is_what_runs =
            is_coarse_entry(function) || !function.placement.linkage.is_interposable();
        if is_in_coarse_phase && is_what_runs {
            let slots = self.written_on_every_path(function, &accesses);
            self.always_written.insert(function.name, slots);
        }
    }

    /// A slot keeps a type or a constant only while all writes agree on it.
    fn record_write(&mut self, write: &SlotAccess, value: Option<&Const>) {
        let is_literal = |value: &&Const| {
            value.ty.is_float() && matches!(value.kind, ConstKind::Float(_) | ConstKind::Wide(_))
        };
        let ty = Some(write.ty).filter(|&ty| Record::can_name(ty));
        let constant = value.filter(is_literal).filter(|_| !write.is_vector);
        let first = Record { ty, constant: constant.cloned() };
        let record = self.inputs.signature.slots.entry(write.slot).or_insert(first);
        if record.ty != ty {
            record.ty = None;
        }
        if record.constant.as_ref() != constant {
            record.constant = None;
        }
    }

    /// The slots that no return is reached without. A callee that has not been added promises nothing.
    fn written_on_every_path(&self, function: &Function, accesses: &[SlotAccess]) -> BTreeSet<u32> {
        let blocks = function.parent_blocks();
        let mut writers = BTreeMap::<u32, BlockSet>::new();
        for write in accesses.iter().filter(|access| access.written.is_some()) {
            writers.entry(write.slot).or_default().insert(blocks[write.call]);
        }
        for (call, callee) in function.direct_calls() {
            for &slot in self.always_written.get(&callee).into_iter().flatten() {
                writers.entry(slot).or_default().insert(blocks[call]);
            }
        }
        writers.retain(|_, blocks| !can_return_without(function, blocks));
        writers.into_keys().collect()
    }
}

/// Whether some path from the entry to a return passes through none of these blocks.
fn can_return_without(function: &Function, avoided: &BlockSet) -> bool {
    let is_reached =
        analysis::reachable(function.blocks.len(), [BlockId::ENTRY.index()], |index| {
            let block = BlockId(index as u32);
            function.successors(block).filter(move |_| !avoided.contains(block)).map(BlockId::index)
        });
    function.block_ids().zip(is_reached).any(|(block, is_reached)| {
        is_reached && !avoided.contains(block) && function[function.terminator(block)].op == Op::Ret
    })
}

/// The globals that the coarse function refers to, at any depth: it may call any of them.
fn referred_to<'a>(
    coarse: Option<&Function>,
    functions: &[&Function],
    initializer: impl Fn(Symbol) -> Option<&'a Const>,
) -> FxHashSet<Symbol> {
    let by_name: FxHashMap<_, _> = functions.iter().map(|it| (it.name, it)).collect();
    let mut pending: Vec<Symbol> = coarse.iter().map(|function| function.name).collect();
    let mut found = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if !found.insert(name) {
            continue;
        }
        if let Some(function) = by_name.get(&name) {
            function.for_each_global(&mut |name| pending.push(name));
        } else if let Some(value) = initializer(name) {
            value.for_each_global(&mut |name| pending.push(name));
        }
    }
    found
}
