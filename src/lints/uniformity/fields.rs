//! SSA form for parts of private structs and arrays.
//!
//! A *field* is any range of bytes of a private object that a search asks about. It gets its own
//! SSA form then, in which each access that may write one of those bytes is a definition.

use std::cell::OnceCell;
use std::ops::Index;

use cranelift_entity::entity_impl;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::ssa::{Def, PhiId, SsaOverlay, VarAccess, VarId};
use crate::ir::*;
use crate::lints::model::{
    ANYWHERE, AccessKind, FunctionModel, MemoryAccess, MemoryRegion, ObjectBase, ObjectId,
    PhiEntry, overlap,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(u32);
entity_impl!(FieldId);

pub struct PrivateField {
    pub region: MemoryRegion,
    ssa: SsaOverlay,
    before: FxHashMap<InstId, Def>,
}

impl PrivateField {
    /// What the field holds just before an access to its object, or a `ret`.
    pub fn before(&self, inst: InstId) -> Def {
        self.before.get(&inst).copied().unwrap_or(Def::Entry)
    }

    pub fn phi_block(&self, phi: PhiId) -> BlockId {
        self.ssa.phis[phi].block
    }

    pub fn incoming(&self, phi: PhiId) -> impl ExactSizeIterator<Item = PhiEntry<Def>> {
        self.ssa.incoming(phi).iter().map(|edge| PhiEntry { from: edge.from, value: edge.def })
    }

    /// Whether two definitions leave the same, as when both arms of a branch say `s.count++`.
    pub fn are_equal(&self, model: &FunctionModel, a: Def, b: Def) -> bool {
        /// How many `if`s deep the arms may lie.
        const MAX_DEPTH: u32 = 3;
        self.are_equal_within(model, a, b, MAX_DEPTH)
    }

    fn are_equal_within(&self, model: &FunctionModel, a: Def, b: Def, depth: u32) -> bool {
        match (a, b) {
            _ if a == b => true,
            (Def::Phi(phi), other) | (other, Def::Phi(phi)) if depth > 0 => {
                let mut incoming = self.incoming(phi);
                incoming.len() == 2
                    && incoming.all(|it| self.are_equal_within(model, it.value, other, depth - 1))
            }
            (Def::Write(a), Def::Write(b)) => self.store_the_same(model, a, b),
            _ => false,
        }
    }

    fn store_the_same(&self, model: &FunctionModel, a: InstId, b: InstId) -> bool {
        let function = model.function;
        let is_whole = |pointer, ty| model.region_of(pointer, ty).as_ref() == Some(&self.region);
        let stored = |inst| {
            let Store { value, pointer, .. } = function.as_store(inst)?;
            is_whole(pointer, function.type_of(value)).then_some(value)
        };
        let see_same_memory = |a: InstId, b: InstId| {
            function.as_load(a).is_some_and(|load| is_whole(load.pointer, function[a].ty))
                && self.before(a) == self.before(b)
        };
        match (stored(a), stored(b)) {
            (Some(a), Some(b)) => model.are_equal_given(a.into(), b.into(), &see_same_memory),
            _ => false,
        }
    }
}

pub struct PrivateFields<'a> {
    model: &'a FunctionModel<'a>,
    all: PrimaryMap<FieldId, PrivateField>,
    by_region: FxHashMap<MemoryRegion, Option<FieldId>>,
    /// The objects that are indexed as if they had members or rows.
    structured: OnceCell<FxHashSet<ObjectId>>,
}

impl<'a> PrivateFields<'a> {
    pub fn new(model: &'a FunctionModel<'a>) -> PrivateFields<'a> {
        PrivateFields {
            model,
            all: PrimaryMap::new(),
            by_region: FxHashMap::default(),
            structured: OnceCell::new(),
        }
    }

    /// Whether each work-item has its own copy of an object.
    pub fn is_private(&self, object: ObjectId) -> bool {
        let FunctionModel { function, context, layout, objects, .. } = self.model;
        match objects[object].base {
            ObjectBase::Alloca(_) => true,
            ObjectBase::Global(_) => false,
            ObjectBase::Param(index) => {
                let ty = function.signature.params()[index as usize];
                if self.model.points_into(ty, SpaceKind::Generic) {
                    // A function that waits for other work-items probably shares this with them.
                    !context.synchronizes(function.name)
                } else {
                    ty.address_space() == Some(layout.alloca_space)
                }
            }
        }
    }

    /// `None` if the bytes are not private, or cannot be followed.
    pub fn field(&mut self, region: MemoryRegion) -> Option<FieldId> {
        if let Some(&known) = self.by_region.get(&region) {
            return known;
        }
        let field = self.build(&region).map(|field| self.all.push(field));
        self.by_region.insert(region, field);
        field
    }

    fn build(&self, region: &MemoryRegion) -> Option<PrivateField> {
        let model = self.model;
        let is_vague = region.bytes == ANYWHERE && !self.is_plain_array(region.object);
        if !self.is_private(region.object) || is_vague {
            return None;
        }
        let accesses = model.accesses_to(region.object);
        if !model.budget.try_spend(accesses.len() + model.flow.cfg.block_count()) {
            return None;
        }
        let var = VarId::from_u32(0);
        let at =
            |inst, writes| VarAccess { block: model.block(inst), inst, var, reads: true, writes };
        let mut uses = Vec::new();
        for access in accesses {
            uses.push(at(access.inst, self.changes(access, region)));
        }
        for &block in &model.flow.returns {
            uses.push(at(model.function.terminator(block), false));
        }
        // One for each instruction, which writes if any of its accesses does.
        uses.sort_by_key(|it| (model.rank(it.inst), !it.writes));
        uses.dedup_by_key(|it| it.inst);

        let ssa = model.flow.ssa_form(1, &uses)?;
        let before =
            uses.iter().zip(&ssa.reaching).filter_map(|(it, &def)| Some((it.inst, def?))).collect();
        Some(PrivateField { region: region.clone(), ssa, before })
    }

    /// The access by which an instruction changes a region.
    pub fn write_by(&self, inst: InstId, region: &MemoryRegion) -> Option<&'a MemoryAccess> {
        self.model.accesses_by(inst).find(|access| self.changes(access, region))
    }

    /// A store to `s.array[i]` is taken to miss the other members of `s`.
    fn changes(&self, access: &MemoryAccess, region: &MemoryRegion) -> bool {
        let is_vague = access.kind != AccessKind::MayWrite && access.bytes == ANYWHERE;
        access.object == region.object
            && access.kind.may_write()
            && overlap(&access.bytes, &region.bytes)
            && (!is_vague || self.is_plain_array(access.object))
    }

    /// Whether an index that is not constant may well mean any part of the object.
    pub fn is_plain_array(&self, object: ObjectId) -> bool {
        match self.model.objects[object].allocation {
            Some(allocation) => match allocation.ty.kind() {
                TypeKind::Array { element, .. } => !element.is_aggregate(),
                _ => !allocation.ty.is_aggregate(),
            },
            None => !self.structured.get_or_init(|| structured(self.model)).contains(&object),
        }
    }
}

fn structured(model: &FunctionModel) -> FxHashSet<ObjectId> {
    let mut objects = FxHashSet::default();
    for gep in model.insts().filter_map(|inst| model.function.as_gep(inst)) {
        // An optimiser reaches members by their offsets in bytes.
        let is_byte_offset = gep.element.int_width() == Some(8)
            && gep.indices.last().is_some_and(|&index| model.int(index).is_some());
        if gep.element.is_aggregate() || is_byte_offset {
            objects.extend(model.object_of(gep.base));
        }
    }
    objects
}

impl Index<FieldId> for PrivateFields<'_> {
    type Output = PrivateField;

    fn index(&self, field: FieldId) -> &PrivateField {
        &self.all[field]
    }
}
