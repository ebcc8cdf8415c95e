//! What [propagation](super::propagation) knows of each value.

use super::FunctionModel;
use super::objects::{ByteRange, MemoryRegion, ObjectId, shifted};
use super::values::SsaValue;
use crate::analysis::ssa::PhiId;
use crate::analysis::{Step, gep_steps};
use crate::ir::*;

/// An element of the propagation's lattice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum KnownValue {
    #[default]
    Nothing,
    /// Zero-extended.
    Int(u64),
    Pointer {
        object: ObjectId,
        offset: Option<i64>,
    },
}

impl KnownValue {
    pub fn object(self) -> Option<ObjectId> {
        if let KnownValue::Pointer { object, .. } = self { Some(object) } else { None }
    }

    pub(super) fn somewhere_in(object: ObjectId) -> KnownValue {
        KnownValue::Pointer { object, offset: None }
    }

    /// What holds of a value that is one or the other.
    pub(super) fn meet(self, other: KnownValue) -> KnownValue {
        match self.object() {
            _ if self == other => self,
            Some(object) if other.object() == Some(object) => KnownValue::somewhere_in(object),
            _ => KnownValue::Nothing,
        }
    }
}

#[derive(Default)]
pub(super) struct ValueFacts {
    pub insts: InstMap<KnownValue>,
    pub phis: SecondaryMap<PhiId, KnownValue>,
    pub consts: ConstMap<KnownValue>,
}

impl FunctionModel<'_> {
    #[inline]
    pub fn known(&self, value: impl Into<SsaValue>) -> KnownValue {
        match value.into() {
            SsaValue::Ir(value) => match value.kind() {
                ValueKind::Inst(inst) => self.known.insts[inst],
                ValueKind::Const(constant) => self.known.consts[constant],
                ValueKind::Param(index) if self.function.type_of(value).is_pointer() => {
                    KnownValue::Pointer { object: ObjectId::of_param(index), offset: Some(0) }
                }
                _ => KnownValue::Nothing,
            },
            SsaValue::VariablePhi(phi) => self.known.phis[phi],
            SsaValue::Undefined => KnownValue::Nothing,
        }
    }

    /// The value of a constant integer, zero-extended.
    #[inline]
    pub fn int(&self, value: impl Into<SsaValue>) -> Option<u64> {
        if let KnownValue::Int(bits) = self.known(value) { Some(bits) } else { None }
    }

    /// The same, sign-extended.
    #[inline]
    pub fn signed_int(&self, value: Value) -> Option<i64> {
        let bits = self.int(value)?;
        let width = self.function.type_of(value).int_width().filter(|&width| width <= 64)?;
        Some(sign_extend(bits, width))
    }

    /// The object that a pointer points into.
    pub fn object_of(&self, pointer: Value) -> Option<ObjectId> {
        self.known(pointer).object()
    }

    /// Where the bytes lie that are counted from a pointer.
    pub fn region_at(&self, pointer: Value, bytes: &ByteRange) -> Option<MemoryRegion> {
        let KnownValue::Pointer { object, offset } = self.known(pointer) else { return None };
        Some(MemoryRegion { object, bytes: shifted(bytes, offset) })
    }

    /// Where a value of that type lies if it is loaded or stored through a pointer.
    pub fn region_of(&self, pointer: Value, ty: Type) -> Option<MemoryRegion> {
        self.region_at(pointer, &(0..self.layout.store_size(ty)? as i64))
    }

    /// Each index of a `getelementptr`, after what it does; `None` for a type without a size.
    pub fn gep_steps(&self, gep: Gep) -> impl Iterator<Item = (Option<Step>, Value)> {
        let constants = gep.indices.iter().map(|&index| self.int(index).map(|bits| bits as i64));
        gep_steps(self.layout, gep.element, constants).zip(gep.indices.iter().copied())
    }
}
