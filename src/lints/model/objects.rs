//! The memory that a function's pointers point into, and what the function does there.
//!
//! An *object* is a global variable, an `alloca` that is not a [variable](super::variables), or
//! whatever a parameter points into. Different objects are taken not to overlap.

use std::ops::{Index, Range};

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::analysis::{by_value, is_in_local_memory};
use crate::ir::*;

/// Offsets from the start of an object, or from a pointer.
pub type ByteRange = Range<i64>;

/// Bytes that could be any of an object's.
pub const ANYWHERE: ByteRange = i64::MIN..i64::MAX;

pub fn overlap(a: &ByteRange, b: &ByteRange) -> bool {
    a.start < b.end && b.start < a.end
}

pub fn contains(outer: &ByteRange, inner: &ByteRange) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The smallest range that contains both.
pub fn hull(a: &ByteRange, b: &ByteRange) -> ByteRange {
    a.start.min(b.start)..a.end.max(b.end)
}

/// `bytes` moved by an offset that may not be known.
#[inline]
pub fn shifted(bytes: &ByteRange, offset: Option<i64>) -> ByteRange {
    let shift = |offset| Some(bytes.start.checked_add(offset)?..bytes.end.checked_add(offset)?);
    offset.filter(|_| *bytes != ANYWHERE).and_then(shift).unwrap_or(ANYWHERE)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId);

impl ObjectId {
    /// What a parameter points into. Those objects come first.
    pub fn of_param(index: u32) -> ObjectId {
        ObjectId(index)
    }
}

/// Some bytes of one object.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemoryRegion {
    pub object: ObjectId,
    pub bytes: ByteRange,
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryObject {
    pub base: ObjectBase,
    /// `None` if its size is not known.
    pub allocation: Option<Allocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectBase {
    Param(u32),
    Alloca(InstId),
    Global(Symbol),
}

/// An object of known size, described so that it means the same in any function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allocation {
    pub ty: Type,
    pub size: u64,
    /// As OpenCL C spells it.
    #[serde(deserialize_with = "encoding::word")]
    space: encoding::Word,
    name: Option<Symbol>,
}

impl Allocation {
    fn of_global(variable: &Variable, target: &Target) -> Option<Allocation> {
        let is_final = variable.value.is_some()
            && !variable.is_alias()
            && !variable.placement.linkage.is_interposable();
        let space = match variable.kind {
            _ if is_in_local_memory(variable, target) => "local",
            VariableKind::Constant => "constant",
            _ => "global",
        };
        // A size of 0 stands for one that the host sets.
        let size = target.layout.alloc_size(variable.ty).filter(|&size| is_final && size > 0)?;
        Some(Allocation { ty: variable.ty, size, space, name: Some(variable.name) })
    }

    pub fn private(ty: Type, name: Option<&str>, layout: &DataLayout) -> Option<Allocation> {
        let size = layout.alloc_size(ty)?;
        Some(Allocation { ty, size, space: "private", name: name.map(Symbol::new) })
    }

    pub fn bytes(&self) -> ByteRange {
        0..self.size as i64
    }

    /// For an array that is not empty: its length, and the bytes from one element to the next.
    pub fn length_and_stride(&self) -> Option<(u64, i64)> {
        let TypeKind::Array { length, .. } = self.ty.kind() else { return None };
        let stride = self.size.checked_div(length)? as i64;
        (stride > 0).then_some((length, stride))
    }

    /// The object in a sentence: "the local array `tile`", "a private variable".
    pub fn describe(&self) -> String {
        let is_array = matches!(self.ty.kind(), TypeKind::Array { .. });
        let kind = if is_array { "array" } else { "variable" };
        match self.name.and_then(variable_name) {
            Some(name) => format!("the {} {kind} `{name}`", self.space),
            None => format!("a {} {kind}", self.space),
        }
    }
}

/// What the source calls a variable that clang names `kernel.variable`, perhaps with a number.
pub fn variable_name(symbol: Symbol) -> Option<&'static str> {
    if symbol.as_str().contains(CONTENT_MARK) {
        return None;
    }
    symbol.as_str().rsplit('.').find(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))
}

#[derive(Default)]
pub struct Objects {
    all: PrimaryMap<ObjectId, MemoryObject>,
    globals: FxHashMap<Symbol, ObjectId>,
}

impl Objects {
    pub(super) fn of_params(function: &Function, layout: &DataLayout) -> Objects {
        let mut objects = Objects::default();
        for (&attributes, index) in function.signature.param_attributes.iter().zip(0..) {
            let allocation =
                by_value(attributes).and_then(|ty| Allocation::private(ty, None, layout));
            objects.add(ObjectBase::Param(index), allocation);
        }
        objects
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn add(&mut self, base: ObjectBase, allocation: Option<Allocation>) -> ObjectId {
        self.all.push(MemoryObject { base, allocation })
    }

    /// The object of a global variable, which is added when first met.
    pub(super) fn global(&mut self, variable: &Variable, target: &Target) -> ObjectId {
        *self.globals.entry(variable.name).or_insert_with(|| {
            let allocation = Allocation::of_global(variable, target);
            self.all.push(MemoryObject { base: ObjectBase::Global(variable.name), allocation })
        })
    }
}

impl Index<ObjectId> for Objects {
    type Output = MemoryObject;

    fn index(&self, object: ObjectId) -> &MemoryObject {
        &self.all[object]
    }
}

#[derive(Clone, Debug)]
pub struct MemoryAccess {
    pub inst: InstId,
    pub kind: AccessKind,
    pub object: ObjectId,
    /// Within the object; [`ANYWHERE`] if the offset or the size is not constant.
    pub bytes: ByteRange,
    /// Only an access that certainly happens, and whose size is constant, has one.
    pub address: Option<AccessAddress>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    /// The source of a copy, which need not be initialised.
    CopyOut,
    Write,
    /// A read and then a write.
    Update,
    /// The pointer goes to a function, as the argument with this number.
    Passed(u32),
    /// A callee may write these bytes, or the pointer escapes to where it cannot be followed.
    MayWrite,
}

impl AccessKind {
    pub fn may_write(self) -> bool {
        matches!(self, AccessKind::Write | AccessKind::Update | AccessKind::MayWrite)
    }
}

/// `size` bytes at `pointer`, moved on by the index of a `vloadN` or a `vstoreN`.
#[derive(Clone, Copy, Debug)]
pub struct AccessAddress {
    pub pointer: Value,
    pub size: u32,
    pub index: Option<ScaledIndex>,
}

/// `value * stride` bytes.
#[derive(Clone, Copy, Debug)]
pub struct ScaledIndex {
    pub value: Value,
    pub stride: u32,
}
