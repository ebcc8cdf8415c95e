//! Objects, their bytes, and how values lie in bytes.

use std::ops::{Index, IndexMut, RangeInclusive};

use cranelift_entity::{PrimaryMap, entity_impl};
use respin::internal::ir::{DataLayout, Symbol, Type};

use super::compute::check_supported;
use super::value::{Partial, Pointer, width};
use super::{Halt, Val, unsupported};

// OpenCL's address spaces, as SPIR numbers them.
pub const PRIVATE: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const CONSTANT: u32 = 2;
pub const LOCAL: u32 = 3;
pub const GENERIC: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId);

/// What an object is called, alike in the source and the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    /// Memory that the launch hands to the function.
    Buffer(usize),
    /// A variable or a function.
    Global(Symbol),
    /// An `alloca` or a `byval` copy. Passes add, merge and remove these, so they have no names.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Live,
    /// Outside its lifetime markers.
    Dormant,
    /// Its function has returned.
    Freed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Byte {
    Poison,
    /// As in a [`Partial`].
    Bits {
        bits: u8,
        open: u8,
    },
    /// One byte of a pointer, counted from the least significant.
    OfPointer {
        pointer: Pointer,
        index: u8,
    },
}

impl Byte {
    pub const UNDEF: Byte = Byte::Bits { bits: 0, open: 0xff };

    pub fn known(bits: u8) -> Byte {
        Byte::Bits { bits, open: 0 }
    }
}

#[derive(Clone)]
pub struct Object {
    pub label: Label,
    pub space: u32,
    pub start: u64,
    /// All that an access may assume.
    pub align: u64,
    pub bytes: Vec<Byte>,
    pub life: Life,
    pub is_writable: bool,
    /// Whether code outside the module can reach it without being given a pointer.
    pub is_public: bool,
}

impl Object {
    /// Its addresses, and that of its end.
    pub fn bounds(&self) -> RangeInclusive<u64> {
        self.start..=self.start + self.bytes.len() as u64
    }

    /// The bits of its addresses that may differ between the source and the target.
    pub fn open_bits(&self) -> u64 {
        if matches!(self.label, Label::Buffer(_)) { 0 } else { !(self.align - 1) }
    }
}

#[derive(Clone)]
pub struct Memory {
    pub objects: PrimaryMap<ObjectId, Object>,
    /// Whether the named spaces are disjoint, and the generic one overlaps them.
    pub has_opencl_spaces: bool,
    /// No address is used twice, and objects do not touch.
    next_address: u64,
}

impl Memory {
    pub fn new(has_opencl_spaces: bool) -> Memory {
        Memory { objects: PrimaryMap::new(), has_opencl_spaces, next_address: 0x10_0000 }
    }

    /// One object, for code that computes addresses but accesses nothing.
    pub fn with_bounds_only(bounds: RangeInclusive<u64>) -> Memory {
        let mut memory = Memory { next_address: *bounds.start(), ..Memory::new(false) };
        memory.allocate(Label::Buffer(0), 0, bounds.end() - bounds.start(), 1);
        memory
    }

    /// A new object, which is writable and full of `undef`.
    pub fn allocate(&mut self, label: Label, space: u32, size: u64, align: u64) -> Pointer {
        let mut start = self.next_address.next_multiple_of(align);
        // A buffer is aligned no better than it is promised to be.
        if matches!(label, Label::Buffer(_)) {
            start |= align;
        }
        self.next_address = start + size + 0x1000;
        let object = self.objects.push(Object {
            label,
            space,
            start,
            align,
            bytes: vec![Byte::UNDEF; size as usize],
            life: Life::Live,
            is_writable: true,
            is_public: false,
        });
        Pointer { object, address: start, based_on: None }
    }

    /// The object that a pointer may access. A bare address may access the one that it lies in.
    pub fn object_of(&self, pointer: &Val) -> Option<ObjectId> {
        match *pointer {
            Val::Pointer(pointer) => Some(pointer.object),
            Val::Bits(address) => {
                self.objects.keys().find(|&id| self[id].bounds().contains(&address))
            }
            _ => None,
        }
    }

    /// The value that `bytes` hold. If the run `covers` all choices, the bits of an address are
    /// open where the place of its object is.
    pub fn decode(
        &self,
        layout: &DataLayout,
        ty: Type,
        bytes: &[Byte],
        covers: bool,
    ) -> Result<Val, Halt> {
        if let Some(count) = ty.member_count() {
            let mut members = Vec::new();
            for index in 0..count {
                let offset = member_offset(layout, ty, index)?;
                members.push(self.decode(
                    layout,
                    ty.member(index).unwrap(),
                    &bytes[offset..],
                    covers,
                )?);
            }
            return Ok(Val::List(members));
        }
        let size = size_of(layout, ty)? as usize;
        let byte = |significance| bytes[place_of(layout, significance, size)];
        if let Byte::OfPointer { pointer, .. } = byte(0)
            && ty.is_pointer()
            && (0..size).all(|i| byte(i) == Byte::OfPointer { pointer, index: i as u8 })
        {
            return Ok(Val::Pointer(pointer));
        }
        let mut scalar = Partial { bits: 0, open: 0 };
        for significance in 0..size {
            let (bits, open) = match byte(significance) {
                Byte::Poison => return Ok(Val::Poison),
                Byte::Bits { bits, open } => (bits, open),
                Byte::OfPointer { pointer, index } => {
                    let open = if covers { self[pointer.object].open_bits() } else { 0 };
                    ((pointer.address >> (8 * index)) as u8, (open >> (8 * index)) as u8)
                }
            };
            scalar.bits |= u64::from(bits) << (8 * significance);
            scalar.open |= u64::from(open) << (8 * significance);
        }
        Ok(Val::partly(ty, scalar.bits, scalar.open))
    }
}

/// The bytes that storing a value writes. Padding is `undef`.
pub fn encode(layout: &DataLayout, ty: Type, value: &Val) -> Result<Vec<Byte>, Halt> {
    let mut bytes = vec![Byte::UNDEF; size_of(layout, ty)? as usize];
    encode_into(layout, ty, value, &mut bytes)?;
    Ok(bytes)
}

fn encode_into(layout: &DataLayout, ty: Type, value: &Val, bytes: &mut [Byte]) -> Result<(), Halt> {
    if let Val::List(members) = value {
        for (index, member) in (0..).zip(members) {
            let offset = member_offset(layout, ty, index)?;
            encode_into(layout, ty.member(index).unwrap(), member, &mut bytes[offset..])?;
        }
        return Ok(());
    }
    let size = size_of(layout, ty)? as usize;
    let known = value.partial(ty);
    let padding = u64::MAX.checked_shl(width(ty)).unwrap_or(0);
    for significance in 0..size {
        let part = |bits: u64| (bits >> (8 * significance)) as u8;
        bytes[place_of(layout, significance, size)] = match (value, known) {
            (&Val::Pointer(pointer), _) => Byte::OfPointer { pointer, index: significance as u8 },
            (_, Some(Partial { bits, open })) => {
                Byte::Bits { bits: part(bits), open: part(open | padding) }
            }
            (_, None) => Byte::Poison,
        };
    }
    Ok(())
}

/// The bytes that a load or a store touches.
pub fn size_of(layout: &DataLayout, ty: Type) -> Result<u64, Halt> {
    check_supported(ty)?;
    match layout.store_size(ty) {
        Some(size) => Ok(size),
        None => unsupported(format!("the size of {ty}")),
    }
}

/// Where a byte lies among the `size` of a scalar.
fn place_of(layout: &DataLayout, significance: usize, size: usize) -> usize {
    if layout.big_endian { size - 1 - significance } else { significance }
}

fn member_offset(layout: &DataLayout, ty: Type, index: u64) -> Result<usize, Halt> {
    let member = ty.member(index).unwrap();
    let offset = if ty.struct_body().is_some() {
        layout.field_offsets(ty).unwrap()[index as usize]
    } else if !ty.is_vector() {
        index * layout.alloc_size(member).unwrap()
    } else if width(member).is_multiple_of(8) {
        index * size_of(layout, member)?
    } else {
        return unsupported(format!("{ty} in memory"));
    };
    Ok(offset as usize)
}

impl Index<ObjectId> for Memory {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id]
    }
}

impl IndexMut<ObjectId> for Memory {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id]
    }
}
