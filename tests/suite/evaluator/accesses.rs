//! Reading and writing memory, with all the checks that an access must pass.

use std::ops::Range;

use respin::internal::ir::{Md, Ordering, RmwOp, Type};

use super::aliasing::PromiseId;
use super::compute::reinterpret;
use super::memory::{Byte, GENERIC, Label, Life, ObjectId, encode, size_of};
use super::run::Run;
use super::value::width;
use super::wide::is_wide;
use super::{Halt, Val, too_open, undefined};

/// A pointer, and what an access through it claims.
#[derive(Clone, Copy)]
pub struct Address<'a> {
    pub pointer: &'a Val,
    /// The space of the pointer's type.
    pub space: u32,
    pub align: u64,
    /// Present if the access is atomic.
    pub ordering: Option<Ordering>,
    pub tbaa: Option<&'a Md>,
}

impl<'a> Address<'a> {
    /// For a plain access that claims no alignment.
    pub fn new(pointer: &'a Val, pointer_type: Type) -> Address<'a> {
        let space = pointer_type.address_space().expect("an address is a pointer");
        Address { pointer, space, align: 1, ordering: None, tbaa: None }
    }
}

/// Bytes that lie within an object.
pub struct Place {
    pub object: ObjectId,
    pub bytes: Range<usize>,
    pub based_on: Option<PromiseId>,
}

impl Run<'_> {
    /// The `size` bytes at an address, if it may access them.
    pub fn locate(&self, at: Address, size: u64) -> Result<Place, Halt> {
        let (address, based_on) = match *at.pointer {
            Val::Pointer(pointer) => (pointer.address, pointer.based_on),
            Val::Bits(address) => (address, None),
            _ => return undefined("an access through poison or undef"),
        };
        let Some(id) = self.memory.object_of(at.pointer) else {
            return undefined("an access to no object");
        };
        let object = &self.memory[id];
        if object.life == Life::Freed {
            return undefined("an access after its function has returned");
        }
        if self.memory.has_opencl_spaces && at.space != GENERIC && at.space != object.space {
            return undefined("an access in the wrong address space");
        }
        if address < object.start || address.saturating_add(size) > *object.bounds().end() {
            return undefined("an access out of bounds");
        }
        let offset = address - object.start;
        // A program may test the address of a buffer, and then rely on what it found.
        let is_object_aligned =
            matches!(object.label, Label::Buffer(_)) || at.align <= object.align;
        if !is_object_aligned || !address.is_multiple_of(at.align) {
            return undefined("a misaligned access");
        }
        Ok(Place { object: id, bytes: offset as usize..(offset + size) as usize, based_on })
    }

    pub fn read(&mut self, at: Address, size: u64) -> Result<Vec<Byte>, Halt> {
        let place = self.locate(at, size)?;
        let object = &self.memory[place.object];
        if object.life == Life::Dormant {
            return Ok(vec![Byte::Poison; size as usize]);
        }
        let mut bytes = object.bytes[place.bytes.clone()].to_vec();
        if self.may_race(&place) {
            for offset in self.races.read(self.current, &place, at.ordering) {
                bytes[offset - place.bytes.start] = self.raced_byte();
            }
        }
        if self.is_source() {
            self.aliasing.check(self.current, &place, false, at.tbaa)?;
        }
        Ok(bytes)
    }

    pub fn write(&mut self, at: Address, bytes: &[Byte]) -> Result<(), Halt> {
        let place = self.locate(at, bytes.len() as u64)?;
        let object = &mut self.memory[place.object];
        if object.life == Life::Dormant {
            return undefined("a store outside the lifetime of its object");
        }
        if !object.is_writable {
            return undefined("a store to a constant");
        }
        object.bytes[place.bytes.clone()].copy_from_slice(bytes);
        if self.may_race(&place) {
            for offset in self.races.write(self.current, &place, at.ordering) {
                self.memory[place.object].bytes[offset] = self.raced_byte();
            }
        }
        if self.is_source() {
            self.aliasing.check(self.current, &place, true, at.tbaa)?;
        }
        self.effects += 1;
        Ok(())
    }

    fn may_race(&self, place: &Place) -> bool {
        self.items.len() > 1 && self.memory[place.object].label != Label::Stack
    }

    /// A race gives `undef`. The source may also see any of the values written, even poison.
    fn raced_byte(&self) -> Byte {
        if self.is_source() { Byte::Poison } else { Byte::UNDEF }
    }

    /// The vector of bytes that stands in memory for a wide integer, or for a vector whose lanes are
    /// not whole bytes.
    fn as_bytes(&self, ty: Type) -> Option<Type> {
        let is_packed = ty.lanes().is_some() && !width(ty.scalar()).is_multiple_of(8);
        let size = self.layout().store_size(ty).filter(|_| is_packed || is_wide(ty.scalar()))?;
        Some(Type::vector(Type::I8, size as u32))
    }

    pub fn load(&mut self, at: Address, ty: Type) -> Result<Val, Halt> {
        if let Some(bytes) = self.as_bytes(ty) {
            return Ok(reinterpret(self.layout(), bytes, ty, &self.load(at, bytes)?));
        }
        let bytes = self.read(at, size_of(self.layout(), ty)?)?;
        self.memory.decode(self.layout(), ty, &bytes, self.choices.covers())
    }

    pub fn store(&mut self, at: Address, ty: Type, value: &Val) -> Result<(), Halt> {
        if let Some(bytes) = self.as_bytes(ty) {
            return self.store(at, bytes, &reinterpret(self.layout(), ty, bytes, value));
        }
        self.write(at, &encode(self.layout(), ty, value)?)
    }

    /// `atomicrmw`, which gives the old value.
    pub fn modify(&mut self, at: Address, op: RmwOp, ty: Type, operand: &Val) -> Result<Val, Halt> {
        let old = self.load(at, ty)?;
        let mut apply = |name| self.apply(name, ty, vec![old.clone(), operand.clone()]);
        let new = match op {
            RmwOp::Xchg => operand.clone(),
            RmwOp::Max => apply("smax")?,
            RmwOp::Min => apply("smin")?,
            RmwOp::FMax => apply("maxnum")?,
            RmwOp::FMin => apply("minnum")?,
            RmwOp::FMaximum => apply("maximum")?,
            RmwOp::FMinimum => apply("minimum")?,
            RmwOp::USubSat => apply("usub.sat")?,
            RmwOp::Nand => {
                let both = apply("and")?;
                self.apply("xor", ty, vec![both, Val::partly(ty, u64::MAX, 0)])?
            }
            RmwOp::UIncWrap | RmwOp::UDecWrap | RmwOp::USubCond => {
                let (&Val::Bits(old), &Val::Bits(limit)) = (&old, operand) else {
                    return too_open("an atomic test of poison or undef");
                };
                Val::Bits(match op {
                    RmwOp::UIncWrap if old >= limit => 0,
                    RmwOp::UIncWrap => old + 1,
                    RmwOp::UDecWrap if old == 0 || old > limit => limit,
                    RmwOp::UDecWrap => old - 1,
                    _ => old.checked_sub(limit).unwrap_or(old),
                })
            }
            _ => apply(op.keyword())?,
        };
        self.store(at, ty, &new)?;
        Ok(old)
    }

    /// `cmpxchg`, which gives the old value and whether it was replaced. Even a weak one succeeds.
    pub fn compare_exchange(
        &mut self,
        at: Address,
        ty: Type,
        expected: &Val,
        new: &Val,
    ) -> Result<(Val, bool), Halt> {
        let old = self.load(at, ty)?;
        if self.is_source() && !(old.is_defined() && expected.is_defined()) {
            return too_open("an exchange that depends on poison or undef");
        }
        let is_equal = old.partial(ty) == expected.partial(ty);
        if is_equal {
            self.store(at, ty, new)?;
        }
        Ok((old, is_equal))
    }
}
