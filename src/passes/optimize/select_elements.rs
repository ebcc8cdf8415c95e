//! Indexes a short private array by selects, so that `sroa` can then promote it.
//!
//! ```text
//! x = a[i];    =>    x = i == 2 ? a[2] : i == 1 ? a[1] : a[0];
//! a[i] = x;    =>    a[0] = i == 0 ? x : a[0]; a[1] = i == 1 ? x : a[1]; ...
//! ```
//!
//! An index out of bounds is undefined, so its low bits tell the elements apart. An array is changed
//! only if that leaves it no variable index, and if the selects are few beside the accesses that they
//! save. Only private memory is touched and no branch is added, so convergent code is safe.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::cost::frequency;
use super::memory::{BlockWrite, LifetimeMarker, is_plain_bits, is_simple_access, offset_pointer};
use super::{PassState, dce, has_allocas};
use crate::analysis::{Address, Addresses, derives_pointer};
use crate::ir::*;
use crate::passes::Context;

/// How many elements one access may choose among.
pub const MAX_CHOICES: i64 = 32;
/// How many selects of a word are worth one access of memory.
const SELECTS_PER_ACCESS: u64 = 4;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !has_allocas(function) || !context.target().capabilities.has_physical_addresses() {
        return None;
    }
    PassState::run(function, context, |pass| {
        for (alloca, uses) in survey(pass) {
            if uses.is_worth_changing() {
                for access in &uses.indexed {
                    access.expand(pass, alloca);
                }
            }
        }
        if pass.has_changed() {
            pass.editor.flush();
            dce::sweep(pass);
        }
    })
}

/// A load or a store at `offset + index * scale`.
struct IndexedAccess {
    inst: InstId,
    ty: Type,
    address: Address,
    /// Those that keep it within the array.
    indices: RangeInclusive<i64>,
}

/// An operand that points into an array.
#[derive(Clone, Copy)]
struct PointerUse {
    user: InstId,
    position: usize,
    address: Address,
    weight: u64,
}

#[derive(Default)]
struct ArrayUses {
    indexed: Vec<IndexedAccess>,
    /// These two are weighed by how often they run.
    accesses: u64,
    selects: u64,
    stays_in_memory: bool,
    /// The lanes of what is written, in bits.
    narrowest_write: Option<u64>,
    widest_indexed_store: u64,
}

impl ArrayUses {
    fn is_worth_changing(&self) -> bool {
        // To store an element back would spread the poison of a part of it over the whole.
        let spreads_poison = self.narrowest_write.is_some_and(|it| it < self.widest_indexed_store);
        !self.stays_in_memory
            && !spreads_poison
            && self.selects <= SELECTS_PER_ACCESS * self.accesses
    }

    fn add(&mut self, pass: &PassState, each: PointerUse) {
        let PointerUse { user, position, address, .. } = each;
        let editor = &pass.editor;
        let has_constant_offset = address.object_offset().is_some();
        if is_simple_access(&editor[user]) && editor[user].op.pointer_position() == Some(position) {
            self.add_access(pass, each);
        } else if let Some(write) = BlockWrite::simple(editor, user) {
            self.stays_in_memory |= !has_constant_offset || !write.length.is_const();
            if position == 1 + BlockWrite::TO && write.from().is_some() {
                self.note_write(8);
            }
        } else {
            self.stays_in_memory |=
                !derives_pointer(editor, user) && LifetimeMarker::of(editor, user).is_none();
        }
    }

    fn add_access(&mut self, pass: &PassState, each: PointerUse) {
        let PointerUse { user: inst, address, weight, .. } = each;
        let editor = &pass.editor;
        let store = editor.as_store(inst);
        let ty = store.map_or(editor[inst].ty, |store| editor.type_of(store.value));
        let lane_bits = ty.scalar().primitive_bits().unwrap_or(8);
        self.accesses += weight;
        if store.is_some() {
            self.note_write(lane_bits);
        }
        if address.object_offset().is_some() {
            return;
        }
        let Some(indices) = indices_in_bounds(pass, ty, &address) else {
            self.stays_in_memory = true;
            return;
        };
        if store.is_some() {
            self.widest_indexed_store = self.widest_indexed_store.max(lane_bits);
        }
        let words = ty.primitive_bits().unwrap_or(32).div_ceil(32);
        self.selects += weight * words * indices.clone().count() as u64;
        self.indexed.push(IndexedAccess { inst, ty, address, indices });
    }

    fn note_write(&mut self, lane_bits: u64) {
        self.narrowest_write = Some(self.narrowest_write.map_or(lane_bits, |it| it.min(lane_bits)));
    }
}

fn survey(pass: &PassState) -> BTreeMap<InstId, ArrayUses> {
    let (editor, graph) = (&pass.editor, pass.graph());
    let mut addresses = Addresses::default();
    let mut arrays = BTreeMap::<InstId, ArrayUses>::new();
    for &block in &graph.cfg.order {
        let weight = frequency(&graph, block);
        for user in editor.code(block) {
            let operands = editor.operands(user).iter().enumerate();
            for (position, &pointer) in operands.filter(|&(_, &it)| editor.type_of(it).is_pointer())
            {
                let address = addresses.get(editor, pass.layout, pointer);
                if let Some(alloca) = address.alloca(editor) {
                    let each = PointerUse { user, position, address, weight };
                    arrays.entry(alloca).or_default().add(pass, each);
                }
            }
        }
    }
    arrays
}

/// `None` unless there are few, and the elements that they lead to do not overlap.
fn indices_in_bounds(pass: &PassState, ty: Type, at: &Address) -> Option<RangeInclusive<i64>> {
    let editor = &pass.editor;
    let alloca = at.alloca(editor)?;
    let (Op::Alloca(array, _), []) = (editor[alloca].op, editor.operands(alloca)) else {
        return None;
    };
    let size = i32::try_from(pass.layout.store_size(ty)?).ok()?.into();
    let array_size = i64::from(i32::try_from(pass.layout.alloc_size(array)?).ok()?);
    let offset = i64::from(i32::try_from(at.offset).ok()?);
    let is_simple = at.base == at.object
        && is_plain_bits(ty)
        && (size..=array_size).contains(&at.scale)
        // Indices that wrap round to the same address then have the same low bits.
        && at.scale < 1 << 16
        && editor.type_of(at.index).int_width().is_some_and(|width| (8..=64).contains(&width));
    if !is_simple {
        return None;
    }
    let first = -offset.div_euclid(at.scale);
    let last = (array_size - size - offset).div_euclid(at.scale);
    (0..MAX_CHOICES).contains(&(last - first)).then_some(first..=last)
}

impl IndexedAccess {
    fn expand(&self, pass: &mut PassState, alloca: InstId) {
        pass.editor.refresh(self.inst);
        let stored = pass.editor.as_store(self.inst).map(|store| store.value);
        let mut builder = pass.editor.before(self.inst);
        let index = builder.editor.resolve(self.address.index);
        let index_type = builder.type_of(index);
        let mask = MAX_CHOICES - 1;
        let mask_value = builder.int(index_type, mask);
        let masked = builder.binary(BinaryOp::And, index, mask_value);
        // All comparisons must see the same index, or a store could change two elements.
        let masked = builder.inst(Op::Freeze, index_type, &[masked]).into();

        let mut loaded = None;
        for choice in self.indices.clone() {
            let offset = (self.address.offset + choice * self.address.scale) as u64;
            let pointer = offset_pointer(&mut builder, pass.layout, alloca.into(), offset, self.ty);
            let element = builder.load(self.ty, pointer, 1);
            let choice = builder.int(index_type, choice & mask);
            let is_chosen = builder.icmp(IntPredicate::Eq, masked, choice);
            match (stored, loaded) {
                (Some(stored), _) => {
                    let value = builder.select(is_chosen, stored, element);
                    builder.store(value, pointer, 1);
                }
                (None, Some(other)) => loaded = Some(builder.select(is_chosen, element, other)),
                (None, None) => loaded = Some(element),
            }
        }
        match loaded {
            Some(value) => pass.editor.replace(self.inst, value),
            None => pass.editor.remove(self.inst),
        }
    }
}
