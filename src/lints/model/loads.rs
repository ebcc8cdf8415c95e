//! What a load from an object gives: store-to-load forwarding, for the simplest cases only.

use smallvec::SmallVec;

use super::FunctionModel;
use super::objects::{
    ANYWHERE, AccessKind, ByteRange, MemoryAccess, MemoryRegion, ObjectBase, ObjectId, contains,
    overlap,
};
use crate::builtins::MemoryUse;
use crate::ir::*;

/// Each load scans the writes of its object, so this is done only in a function with few accesses.
const MAX_ACCESSES: usize = 256;

impl FunctionModel<'_> {
    /// The integer at an offset into a constant global variable.
    pub(super) fn constant_contents(&self, object: ObjectId, offset: i64, ty: Type) -> Option<u64> {
        let ObjectBase::Global(name) = self.objects[object].base else { return None };
        let initializer = self.context.variable(name)?.constant_value()?;
        fold::load(initializer, offset.try_into().ok()?, ty, self.layout)?.as_int()
    }

    pub(super) fn loaded_region(&self, load: InstId) -> Option<MemoryRegion> {
        self.region_of(self.function.as_load(load)?.pointer, self.function[load].ty)
    }

    /// All accesses of the function that may write a region, wherever they stand.
    pub(super) fn writes_of_region(
        &self,
        region: &MemoryRegion,
    ) -> Option<SmallVec<[&MemoryAccess; 2]>> {
        if self.accesses.len() > MAX_ACCESSES {
            return None;
        }
        let writes = self.writes_to(region.object);
        Some(writes.filter(|write| overlap(&write.bytes, &region.bytes)).collect())
    }

    /// The only write of the private memory that a load reads, if it has certainly run, and the
    /// bytes that are read.
    fn sole_write(&self, load: InstId) -> Option<(&MemoryAccess, ByteRange)> {
        let region = self.loaded_region(load)?;
        let is_private = matches!(self.objects[region.object].base, ObjectBase::Alloca(_));
        if !is_private || region.bytes == ANYWHERE {
            return None;
        }
        let &[write] = &self.writes_of_region(&region)?[..] else { return None };
        let is_certain = write.kind == AccessKind::Write
            && write.bytes != ANYWHERE
            && self.dominates(write.inst, load);
        is_certain.then_some((write, region.bytes))
    }

    /// What a load gives, if its sole write is a store of just those bytes.
    pub fn stored_value(&self, load: InstId) -> Option<Value> {
        let (write, bytes) = self.sole_write(load)?;
        let value = self.function.as_store(write.inst)?.value;
        let is_same =
            write.bytes == bytes && self.function.type_of(value) == self.function[load].ty;
        is_same.then_some(value)
    }

    /// What a load gives, if its sole write is a copy of a constant. That is how clang initialises
    /// an array or a struct.
    pub fn copied_constant(&self, load: InstId) -> Option<u64> {
        let (copy, bytes) = self.sole_write(load)?;
        if !contains(&copy.bytes, &bytes) {
            return None;
        }
        let within = bytes.start - copy.bytes.start..bytes.end - copy.bytes.start;
        let source = self.region_at(self.copy_source(copy.inst)?, &within)?;
        self.constant_contents(source.object, source.bytes.start, self.function[load].ty)
    }

    /// The pointer that a `memcpy` or a `memmove` reads.
    pub fn copy_source(&self, inst: InstId) -> Option<Value> {
        match (self.builtin(inst)?.memory_use(), self.function.arguments(inst)) {
            (MemoryUse::Copy, &[_, from, ..]) => Some(from),
            _ => None,
        }
    }
}
