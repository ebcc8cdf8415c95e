//! Stand-ins for the types that SPIR-V would lay out differently in memory, or cannot declare.
//!
//! A kernel's SPIR-V states no offsets: each type has the layout of OpenCL C. That leaves out a
//! struct with a flexible array member, a `bool`, a `bfloat`, an `i24`, and what an unusual data
//! layout packs in its own way. Behind a pointer, such a type becomes integers of the same size, and
//! a `getelementptr` into it counts bytes.

use rustc_hash::FxHashMap;

use crate::builtins::Handle;
use crate::ir::*;

pub struct MemoryTypes<'a> {
    layout: &'a DataLayout,
    /// For each struct or array so far, its alignment in OpenCL C if the two layouts agree.
    aggregates: FxHashMap<Type, Option<u64>>,
}

impl<'a> MemoryTypes<'a> {
    pub fn new(layout: &'a DataLayout) -> MemoryTypes<'a> {
        MemoryTypes { layout, aggregates: FxHashMap::default() }
    }

    /// Whether SPIR-V can declare the type, and gives it the IR's size and offsets.
    #[inline]
    pub fn is_faithful(&mut self, ty: Type) -> bool {
        matches!(ty, Type::I8 | Type::I32 | Type::FLOAT) || self.opencl_align(ty).is_some()
    }

    /// What SPIR-V's pointer points at where the IR's points at `ty`.
    pub fn pointee(&mut self, ty: Type) -> Type {
        if self.is_faithful(ty) {
            return ty;
        }
        match (self.layout.alloc_size(ty), self.layout.align(ty)) {
            (Some(size @ 1..), Some(align)) => {
                let unit = align.min(8);
                let element = Type::int(unit as u32 * 8);
                if size == unit { element } else { Type::array(element, size / unit) }
            }
            _ if matches!(ty.kind(), TypeKind::Named { .. }) && ty.struct_body().is_none() => ty,
            _ => Type::I8,
        }
    }

    /// The contents of a variable as a value of its stand-in. `None` if they hold an address, or
    /// are too large to list.
    pub fn initializer(&mut self, value: &Const) -> Option<Const> {
        const MAX_LISTED_BYTES: u64 = 1 << 26;
        let ty = self.pointee(value.ty);
        if ty == value.ty {
            return Some(value.clone());
        }
        let size = self.layout.store_size(value.ty)?;
        if value.is_zero() || value.is_undefined() || size == 0 {
            return Some(Const::zero(ty));
        }
        if size > MAX_LISTED_BYTES {
            return None;
        }
        let element = ty.member(0).unwrap_or(ty);
        let unit = self.layout.alloc_size(element)?;
        let mut bytes = vec![0; self.layout.alloc_size(ty)? as usize];
        self.store(value, &mut bytes)?;
        let number = |chunk: &[u8]| {
            let bits = chunk.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
            Const::int(element, bits as i64)
        };
        let mut members: Vec<Const> = bytes.chunks(unit as usize).map(number).collect();
        if ty == element { members.pop() } else { Some(Const::aggregate(ty, members)) }
    }

    /// Puts a constant at the start of `bytes`, which are zero so far.
    fn store(&self, value: &Const, bytes: &mut [u8]) -> Option<()> {
        let size = self.layout.store_size(value.ty)? as usize;
        match &value.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
            }
            ConstKind::Wide(bits) => {
                for (place, byte) in bytes.iter_mut().zip(bits.to_bytes_le()) {
                    *place = byte;
                }
            }
            ConstKind::Bytes(own) => bytes[..size].copy_from_slice(own),
            ConstKind::Aggregate(members) => {
                for (member, index) in members.iter().zip(0..) {
                    let offset = self.layout.member_offset(value.ty, index)? as usize;
                    self.store(member, &mut bytes[offset..])?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// `None` unless the type is faithful.
    fn opencl_align(&mut self, ty: Type) -> Option<u64> {
        if !ty.is_aggregate() {
            let size = self.opencl_size(ty)?;
            return (self.layout.alloc_size(ty) == Some(size)).then_some(size);
        }
        if let Some(&known) = self.aggregates.get(&ty) {
            return known;
        }
        let align = match ty.kind() {
            TypeKind::Array { length: 0, .. } => None,
            TypeKind::Array { element, .. } => self.opencl_align(element),
            _ => self.struct_align(ty),
        };
        self.aggregates.insert(ty, align);
        align
    }

    /// Of a number, a vector or a pointer, each of which is aligned to its size.
    fn opencl_size(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Int(width @ (8 | 16 | 32 | 64)) => Some(u64::from(width / 8)),
            TypeKind::Simple(Simple::Half | Simple::Float | Simple::Double) => {
                ty.primitive_bits().map(|bits| bits / 8)
            }
            TypeKind::Vector { element, lanes: lanes @ (2 | 3 | 4 | 8 | 16), scalable: false }
                if !element.is_pointer() =>
            {
                Some(self.opencl_size(element)? * u64::from(lanes.next_power_of_two()))
            }
            TypeKind::Pointer { .. } => self.layout.store_size(ty),
            TypeKind::Target { .. } => Handle::of(ty).and(self.layout.store_size(ty)),
            _ => None,
        }
    }

    fn struct_align(&mut self, ty: Type) -> Option<u64> {
        let (fields, is_packed) = ty.struct_body()?;
        let offsets = self.layout.field_offsets(ty)?;
        let mut end = 0u64;
        let mut strictest = 1;
        for (&field, &offset) in fields.iter().zip(offsets) {
            let own = self.opencl_align(field)?;
            let align = if is_packed { 1 } else { own };
            if offset != end.next_multiple_of(align) {
                return None;
            }
            end = offset + self.layout.alloc_size(field)?;
            strictest = strictest.max(align);
        }
        let size = end.checked_next_multiple_of(strictest)?;
        (self.layout.alloc_size(ty) == Some(size)).then_some(strictest)
    }
}
