//! Memory, as scalars at offsets in objects. A cell exists only once it is written.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use respin::internal::ir::Type;
use rspirv::spirv::Op;

use super::calculator::Calculator;
use super::datum::{Address, Datum, Number};
use super::types::{DESCRIPTOR_STRIDE, Leaf};
use super::{Dispatch, INVOCATIONS};
use crate::evaluator::{Halt, Val, interesting, too_open, undefined, width};

/// The object that buffer addresses point into.
pub const DEVICE: usize = 0;
/// The object that pointers to texels point into.
pub const TEXELS: usize = 1;

pub struct Memory {
    pub objects: Vec<Object>,
    /// Counts the barriers that all invocations have passed.
    pub epoch: u32,
    dispatch: Dispatch,
}

#[derive(Default)]
pub struct Object {
    /// The same in the source and the target, unless it is private.
    pub label: String,
    /// Whether all invocations have the same one.
    pub is_shared: bool,
    /// Whether the world sees it.
    pub is_public: bool,
    /// Whether it has defined contents at the start.
    pub is_filled: bool,
    pub is_relaxed: bool,
    /// Whether it is a buffer, or an array of them.
    pub is_buffer: bool,
    /// Whether all buffers of an array are the same memory.
    pub has_one_descriptor: bool,
    /// Whether other stages read and write it while they run for this one.
    pub is_payload: bool,
    /// Counts how often they have, for each invocation.
    pub generations: [u32; INVOCATIONS],
    pub cells: [BTreeMap<u64, Datum>; INVOCATIONS],
    pub uses: BTreeMap<u64, Uses>,
}

/// Who has accessed a shared cell in an epoch, as masks of invocations.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    epoch: u32,
    readers: u8,
    writers: u8,
    atomic_users: u8,
    last_atomic: Option<Op>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    Atomic,
    /// An initialiser, or a look by the interpreter.
    Untracked,
}

/// The written cells of some public objects.
pub type Snapshot = BTreeMap<CellName, Change>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CellName {
    pub object: String,
    pub invocation: usize,
    pub offset: u64,
}

#[derive(Clone)]
pub struct Change {
    pub before: Number,
    pub after: Number,
}

pub fn device_address(offset: u64) -> Datum {
    Datum::Pointer(Address { object: DEVICE, offset, is_valid: true, is_volatile: false })
}

pub fn rng_for(key: impl Hash) -> Rng {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

/// A value from outside. Unless it is hostile, it is small enough for an index or a trip count.
pub fn arbitrary(leaf: Leaf, is_hostile: bool, rng: &mut Rng) -> Datum {
    match leaf {
        Leaf::Pointer => device_address(rng.u64(1..4) << 16),
        Leaf::Opaque => Number::new(Type::I64, rng.u64(..)).into(),
        Leaf::Number(ty) if is_hostile && rng.bool() => {
            Number::new(ty, interesting(ty, rng)).into()
        }
        Leaf::Number(ty) if ty.is_float() => {
            Number::float(ty, f64::from(rng.i8(-24..40)) / 8.0).into()
        }
        Leaf::Number(ty) => Number::new(ty, rng.u64(..8)).into(),
    }
}

impl Calculator {
    pub fn undefined_cell(&mut self, leaf: Leaf) -> Datum {
        match leaf {
            Leaf::Number(ty) => self.any(ty).into(),
            Leaf::Opaque => self.any(Type::I64).into(),
            Leaf::Pointer => Datum::Pointer(Address {
                object: DEVICE,
                offset: 0,
                is_valid: false,
                is_volatile: false,
            }),
        }
    }
}

impl Memory {
    pub fn new(dispatch: Dispatch) -> Memory {
        let outside = |label: &str| Object {
            label: label.into(),
            is_shared: true,
            is_public: true,
            is_filled: true,
            ..Object::default()
        };
        Memory { objects: vec![outside("device memory"), outside("texels")], epoch: 0, dispatch }
    }

    /// `None` if the cell is undefined.
    pub fn read(
        &mut self,
        invocation: usize,
        address: Address,
        leaf: Leaf,
        access: Access,
    ) -> Result<Option<Datum>, Halt> {
        let offset = self.begin(invocation, address, access)?;
        let object = &self.objects[address.object];
        let copy = if object.is_shared { 0 } else { invocation };
        match (object.cells[copy].get(&offset), leaf) {
            (Some(Datum::Number(number)), Leaf::Number(ty)) if width(number.ty) != width(ty) => {
                too_open("accesses of two widths")
            }
            (Some(Datum::Number(number)), Leaf::Number(ty)) => Ok(Some(number.retyped(ty).into())),
            (Some(datum), _) => Ok(Some(datum.clone())),
            (None, _) => Ok(self.initial(object, copy, offset, leaf)),
        }
    }

    pub fn write(
        &mut self,
        invocation: usize,
        address: Address,
        datum: Datum,
        access: Access,
    ) -> Result<(), Halt> {
        let offset = self.begin(invocation, address, access)?;
        let object = &mut self.objects[address.object];
        object.cells[if object.is_shared { 0 } else { invocation }].insert(offset, datum);
        Ok(())
    }

    /// Whether the order of this atomic operation and those of other invocations matters to the cell.
    pub fn is_order_dependent(&mut self, invocation: usize, address: Address, op: Op) -> bool {
        let object = &mut self.objects[address.object];
        let offset = object.offset_of(address);
        let uses = object.uses.entry(offset).or_default();
        let commutes =
            !matches!(op, Op::AtomicStore | Op::AtomicExchange | Op::AtomicCompareExchange);
        let is_the_same = uses.last_atomic.replace(op).is_none_or(|last| last == op);
        uses.atomic_users & !(1 << invocation) != 0 && !(commutes && is_the_same)
    }

    /// Checks an access, and gives the offset of its cell.
    fn begin(&mut self, invocation: usize, address: Address, access: Access) -> Result<u64, Halt> {
        if !address.is_valid {
            return undefined("an access out of range");
        }
        let object = &mut self.objects[address.object];
        let offset = object.offset_of(address);
        if !object.is_shared || access == Access::Untracked || self.dispatch.invocations == 1 {
            return Ok(offset);
        }
        let uses = object.uses.entry(offset).or_default();
        if uses.epoch != self.epoch {
            *uses = Uses { epoch: self.epoch, ..Uses::default() };
        }
        let (conflicting, own) = match access {
            Access::Read => (uses.writers | uses.atomic_users, &mut uses.readers),
            Access::Write => (uses.writers | uses.atomic_users | uses.readers, &mut uses.writers),
            _ => (uses.writers | uses.readers, &mut uses.atomic_users),
        };
        *own |= 1 << invocation;
        if conflicting & !(1 << invocation) != 0 {
            return undefined(format!("a race on {} at {offset}", object.label));
        }
        Ok(offset)
    }

    fn initial(&self, object: &Object, copy: usize, offset: u64, leaf: Leaf) -> Option<Datum> {
        if !object.is_filled {
            return None;
        }
        let key = (self.dispatch.seed, &object.label, object.generations[copy], copy, offset);
        Some(arbitrary(leaf, self.dispatch.is_hostile, &mut rng_for(key)))
    }

    /// Of those copies of public objects that `is_wanted`, by the object and the invocation.
    pub fn snapshot(&self, is_wanted: impl Fn(&Object, usize) -> bool) -> Snapshot {
        let mut snapshot = Snapshot::new();
        for object in self.objects.iter().filter(|object| object.is_public) {
            for invocation in (0..INVOCATIONS).filter(|&copy| is_wanted(object, copy)) {
                for (&offset, datum) in &object.cells[invocation] {
                    let after = datum.numbers().remove(0);
                    let is_pointer = matches!(datum, Datum::Pointer(_));
                    let leaf = if is_pointer { Leaf::Pointer } else { Leaf::Number(after.ty) };
                    let before = match self.initial(object, invocation, offset, leaf) {
                        Some(initial) => initial.numbers().remove(0),
                        None => Number { ty: after.ty, val: Val::Undef },
                    };
                    let name = CellName { object: object.label.clone(), invocation, offset };
                    snapshot.insert(name, Change { before, after });
                }
            }
        }
        snapshot
    }
}

impl Object {
    fn offset_of(&self, address: Address) -> u64 {
        if self.has_one_descriptor { address.offset % DESCRIPTOR_STRIDE } else { address.offset }
    }
}
