//! The part of [propagation](super::propagation) that lists accesses to memory, and what calls do.

use super::callees::CalleeKind;
use super::known::KnownValue;
use super::objects::{
    ANYWHERE, AccessAddress, AccessKind, ByteRange, MemoryAccess, ObjectId, ScaledIndex, shifted,
};
use super::propagation::Propagation;
use super::values::SsaValue;
use crate::analysis::by_value;
use crate::builtins::{AtomicKind, Builtin, MemoryUse, Operation, VectorLayout};
use crate::ir::*;

impl Propagation<'_, '_> {
    /// Lists the accesses of a call, and returns what is known of its result.
    pub(super) fn call(&mut self, call: InstId) -> Option<KnownValue> {
        match self.model.callee(call) {
            CalleeKind::Defined(callee) => return self.call_of_definition(call, callee),
            CalleeKind::Builtin(builtin) => self.call_of_builtin(call, builtin),
            CalleeKind::Unknown => self.escape_operands_of(call),
        }
        None
    }

    fn call_of_builtin(&mut self, call: InstId, builtin: Builtin) {
        let function = self.function;
        let result = function[call].ty;
        match (builtin.memory_use(), function.arguments(call)) {
            (MemoryUse::Hint, _) => {}
            (MemoryUse::Copy, &[to, from, length, _]) => {
                let size = self.model.int(length);
                self.access(call, AccessKind::CopyOut, from, size, None);
                self.access(call, AccessKind::Write, to, size, None);
            }
            (MemoryUse::Fill, &[to, _, length, _]) => {
                self.access(call, AccessKind::Write, to, self.model.int(length), None);
            }
            (MemoryUse::GroupCopy, &[to, from, ..]) => {
                self.access(call, AccessKind::Read, from, None, None);
                self.escape(call, to);
            }
            (MemoryUse::VectorLoad(lanes), &[index, pointer]) => {
                let (size, index) = self.vector_extent(result, index, lanes);
                self.access(call, AccessKind::Read, pointer, size, index);
            }
            (MemoryUse::VectorStore(lanes), &[value, index, pointer]) => {
                let (size, index) = self.vector_extent(function.type_of(value), index, lanes);
                self.access(call, AccessKind::Write, pointer, size, index);
            }
            (MemoryUse::SecondResult { is_int }, &[.., pointer]) => {
                let lane = if is_int { Type::int(32) } else { result.scalar() };
                let lanes = u64::from(result.lanes().unwrap_or(1));
                let size = self.model.layout.store_size(lane).map(|size| size * lanes);
                self.access(call, AccessKind::Write, pointer, size, None);
            }
            (MemoryUse::Atomic(AtomicKind::Update), &[pointer, ..])
                if computes_from_old(builtin) =>
            {
                self.typed_access(call, AccessKind::Update, pointer, result);
            }
            _ => self.escape_operands_of(call),
        }
    }

    /// The arguments, and the operands of bundles after them.
    fn escape_operands_of(&mut self, call: InstId) {
        if let [_callee, operands @ ..] = self.function.operands(call) {
            self.escape_all(call, operands);
        }
    }

    fn call_of_definition(&mut self, call: InstId, callee: Symbol) -> Option<KnownValue> {
        let summary = self.model.context.memory(callee);
        let signature = self.function[call].op.signature()?;
        let arguments = self.function.arguments(call);
        for (&argument, index) in arguments.iter().zip(0..) {
            let KnownValue::Pointer { object, offset } = self.model.known(argument) else {
                continue;
            };
            self.add(call, AccessKind::Passed(index), object, ANYWHERE);
            if by_value(signature.param_attributes[index as usize]).is_some() {
                continue;
            }
            match summary.and_then(|summary| summary.written.get(index as usize)) {
                Some(Some(bytes)) => {
                    self.add(call, AccessKind::MayWrite, object, shifted(bytes, offset));
                }
                Some(None) => {}
                None => self.escape_object(call, object),
            }
        }
        let result = summary?.result.as_ref()?;
        if self.function[call].ty.int_width()? > 64 {
            return None;
        }
        let argument = |index: u32| self.model.int(*arguments.get(index as usize)?);
        result.evaluate(&argument).map(KnownValue::Int)
    }

    /// How many bytes a `vloadN` or a `vstoreN` of that type accesses, and how far its index moves
    /// it.
    fn vector_extent(
        &self,
        ty: Type,
        index: Value,
        how: VectorLayout,
    ) -> (Option<u64>, Option<ScaledIndex>) {
        let lane = match how {
            VectorLayout::Packed => self.model.layout.store_size(ty.scalar()),
            VectorLayout::Halves | VectorLayout::AlignedHalves => Some(2),
        };
        let lanes = u64::from(ty.lanes().unwrap_or(1));
        let room =
            if how == VectorLayout::AlignedHalves { lanes.next_power_of_two() } else { lanes };
        if let Some(lane) = lane
            && let Ok(stride) = u32::try_from(lane * room)
        {
            (Some(lane * lanes), Some(ScaledIndex { value: index, stride }))
        } else {
            (None, None)
        }
    }

    #[inline]
    pub(super) fn typed_access(
        &mut self,
        inst: InstId,
        kind: AccessKind,
        pointer: Value,
        ty: Type,
    ) {
        self.access(inst, kind, pointer, self.model.layout.store_size(ty), None);
    }

    /// An access that certainly happens, of `size` bytes if that is known.
    fn access(
        &mut self,
        inst: InstId,
        kind: AccessKind,
        pointer: Value,
        size: Option<u64>,
        index: Option<ScaledIndex>,
    ) {
        let KnownValue::Pointer { object, mut offset } = self.model.known(pointer) else { return };
        if size == Some(0) {
            return;
        }
        if let Some(index) = index {
            offset = offset.and_then(|offset| {
                let count = self.model.int(index.value)? as i64;
                offset.checked_add(count.checked_mul(index.stride.into())?)
            });
        }
        let size = size.and_then(|size| u32::try_from(size).ok());
        let bytes = size.map_or(ANYWHERE, |size| shifted(&(0..size.into()), offset));
        let address = size.map(|size| AccessAddress { pointer, size, index });
        self.model.accesses.push(MemoryAccess { inst, kind, object, bytes, address });
    }

    pub(super) fn escape_all(&mut self, inst: InstId, values: &[Value]) {
        for &value in values {
            self.escape(inst, value);
        }
    }

    /// A value goes where it cannot be followed. That matters only if it is a pointer.
    #[inline]
    pub(super) fn escape(&mut self, inst: InstId, value: impl Into<SsaValue>) {
        if let Some(object) = self.model.known(value).object() {
            self.escape_object(inst, object);
        }
    }

    /// From here on, anything may write the object.
    pub(super) fn escape_object(&mut self, inst: InstId, object: ObjectId) {
        self.add(inst, AccessKind::MayWrite, object, ANYWHERE);
    }

    fn add(&mut self, inst: InstId, kind: AccessKind, object: ObjectId, bytes: ByteRange) {
        self.model.accesses.push(MemoryAccess { inst, kind, object, bytes, address: None });
    }
}

/// Whether an atomic update works out the new value from the old one, which it returns.
fn computes_from_old(atomic: Builtin) -> bool {
    use Operation::{AtomicCompareExchange, AtomicExchange, AtomicFlagTestAndSet};
    !matches!(atomic.operation(), AtomicExchange | AtomicCompareExchange | AtomicFlagTestAndSet)
}
