//! SSA form for parts of private structs and arrays, made when a part is first asked for.

use std::cell::OnceCell;
use std::ops::{Index, Range};

use rustc_hash::{FxHashMap, FxHashSet};

use super::definitions::{Def, Definitions, Event, Merge};
use super::form::{Form, Node};
use super::joins::are_equal_given;
use super::objects::{ANYWHERE, Access, Base, Kind, overlap};
use crate::builtins::GENERIC_SPACE;
use crate::ir::*;

/// Each takes a pass over the function.
const MAX_SLOTS: usize = 512;

/// Some bytes of one object.
pub struct Slot {
    pub object: u32,
    pub bytes: Range<i64>,
    pub merges: Vec<Merge>,
    before: FxHashMap<InstId, Def>,
}

impl Slot {
    /// What the slot holds just before an access to its object, or a `ret`.
    pub fn before(&self, inst: InstId) -> Def {
        self.before.get(&inst).copied().unwrap_or_default()
    }

    /// Whether two definitions leave the same, as when both arms of a branch say `s.count++`.
    pub fn are_equal(&self, form: &Form, a: Def, b: Def) -> bool {
        /// How many `if`s deep the arms may lie.
        const MAX_DEPTH: u32 = 3;
        self.are_equal_within(form, a, b, MAX_DEPTH)
    }

    fn are_equal_within(&self, form: &Form, a: Def, b: Def, depth: u32) -> bool {
        let function = form.function;
        let is_whole = |pointer: Value, ty: Type| {
            let size = form.layout.store_size(ty);
            size.and_then(|size| form.target(pointer, &(0..size as i64)))
                == Some((self.object, self.bytes.clone()))
        };
        let stored = |store: InstId| match (function[store].op, function.operands(store)) {
            (Op::Store(_), &[value, to]) if is_whole(to, function.type_of(value)) => {
                Some(Node::Value(value))
            }
            _ => None,
        };
        let find_the_same = |a: InstId, b: InstId| {
            is_whole(function.operands(a)[0], function[a].ty) && self.before(a) == self.before(b)
        };
        match (a, b) {
            _ if a == b => true,
            (Def::Merge(merge), other) | (other, Def::Merge(merge)) if depth > 0 => {
                let incoming = &self.merges[merge as usize].incoming;
                incoming.len() == 2
                    && incoming.iter().all(|e| self.are_equal_within(form, e.1, other, depth - 1))
            }
            (Def::Write(a), Def::Write(b)) => stored(a)
                .zip(stored(b))
                .is_some_and(|(a, b)| are_equal_given(form, a, b, &find_the_same)),
            _ => false,
        }
    }
}

pub struct Slots<'a> {
    form: &'a Form<'a>,
    all: Vec<Slot>,
    /// The objects that are indexed as if they had members or rows.
    structured: OnceCell<FxHashSet<u32>>,
}

impl<'a> Slots<'a> {
    pub fn new(form: &'a Form<'a>) -> Slots<'a> {
        Slots { form, all: Vec::new(), structured: OnceCell::new() }
    }

    /// Whether each work-item has its own copy of an object.
    pub fn is_private(&self, object: u32) -> bool {
        let (form, function) = (self.form, self.form.function);
        match form.objects[object].base {
            Base::Private(_) => true,
            Base::Global(_) => false,
            Base::Param(index) => match function.signature.params()[index as usize].address_space()
            {
                // A function that waits for other work-items probably shares this with them.
                Some(GENERIC_SPACE) if form.program.target().is_spir() => {
                    !form.program.synchronizes(function.name)
                }
                space => space == Some(form.layout.alloca_space),
            },
        }
    }

    /// `None` if the bytes are not private, or cannot be followed.
    pub fn slot(&mut self, object: u32, bytes: Range<i64>) -> Option<usize> {
        let known = self.all.iter().position(|slot| slot.object == object && slot.bytes == bytes);
        if known.is_some() {
            return known;
        }
        let is_vague = bytes == ANYWHERE && !self.is_plain_array(object);
        (self.is_private(object) && !is_vague && self.all.len() < MAX_SLOTS).then_some(())?;
        let form = self.form;
        let event = |inst, writes| Event {
            block: form.block(inst),
            inst,
            variable: 0,
            reads: true,
            writes,
        };
        let accesses = form.accesses.iter().filter(|access| access.object == object);
        let mut events: Vec<Event> =
            accesses.map(|a| event(a.inst, self.changes(a, &bytes))).collect();
        events.extend(
            form.flow.exits.iter().map(|&exit| event(form.function.terminator(exit), false)),
        );
        events.sort_by_key(|event| {
            (form.flow.dominators.position(event.block), event.inst, !event.writes)
        });
        events.dedup_by_key(|event| event.inst);
        let Definitions { before, merges, .. } = Definitions::new(&form.flow, 1, &events);
        let before = events.iter().map(|event| event.inst).zip(before).collect();
        self.all.push(Slot { object, bytes, merges, before });
        Some(self.all.len() - 1)
    }

    /// The access by which an instruction changes those bytes.
    pub fn write_by(&self, inst: InstId, object: u32, bytes: &Range<i64>) -> Option<&'a Access> {
        self.accesses_by(inst).find(|access| access.object == object && self.changes(access, bytes))
    }

    pub fn accesses_by(&self, inst: InstId) -> impl Iterator<Item = &'a Access> + use<'a> {
        let form = self.form;
        let key = |inst: InstId| (form.flow.dominators.position(form.block(inst)), inst);
        let first = form.accesses.partition_point(|access| key(access.inst) < key(inst));
        form.accesses[first..].iter().take_while(move |access| access.inst == inst)
    }

    /// A store to `s.array[i]` is taken to miss the other members of `s`.
    fn changes(&self, access: &Access, bytes: &Range<i64>) -> bool {
        let is_vague = access.kind != Kind::MayWrite && access.bytes == ANYWHERE;
        access.kind.may_write()
            && overlap(&access.bytes, bytes)
            && (!is_vague || self.is_plain_array(access.object))
    }

    /// Whether an index that is not constant may well mean any part of the object.
    pub fn is_plain_array(&self, object: u32) -> bool {
        match self.form.objects[object].shape.map(|shape| (shape.ty, shape.ty.kind())) {
            Some((_, TypeKind::Array { element, .. })) => !element.is_aggregate(),
            Some((ty, _)) => !ty.is_aggregate(),
            None => !self.structured.get_or_init(|| structured(self.form)).contains(&object),
        }
    }
}

fn structured(form: &Form) -> FxHashSet<u32> {
    let object = |inst: InstId| {
        let Op::Gep(source) = form.function[inst].op else { return None };
        let operands = form.function.operands(inst);
        // An optimiser reaches members by their offsets in bytes.
        let is_member = source.int_width() == Some(8) && form.int(*operands.last()?).is_some();
        (source.is_aggregate() || is_member).then_some(form.target(operands[0], &ANYWHERE)?.0)
    };
    form.insts().filter_map(object).collect()
}

impl Index<usize> for Slots<'_> {
    type Output = Slot;

    fn index(&self, slot: usize) -> &Slot {
        &self.all[slot]
    }
}
