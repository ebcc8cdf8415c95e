//! The seeded input of a run: arguments, the memory that they point to, and the surroundings.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use respin::internal::ir::{AttributeValue, Attributes, DataLayout, Function, Symbol, Type};
use rustc_hash::FxBuildHasher;

use super::executable::Executable;
use super::memory::{Byte, CONSTANT, GENERIC, GLOBAL, LOCAL, Label, Memory, PRIVATE, encode};
use super::races::MAX_ITEMS;
use super::value::{Pointer, fill, plausible};
use super::{Reading, Val};

/// What the caller decides of a launch. The seed decides the rest.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// The size of the work-group: 1, 2 or 4.
    pub items: usize,
    /// The bytes behind each pointer.
    pub buffer_size: u64,
    /// Whether inputs may be poison or `undef`, and pointers null, less aligned or into one buffer.
    pub is_hostile: bool,
    /// How many instructions the source may execute.
    pub fuel: u64,
    pub reading: Reading,
}

pub struct Launch {
    pub function: Symbol,
    pub conditions: Conditions,
    pub seed: u64,
    pub sub_group_size: usize,
    /// Whether public variables have changed since the program started.
    pub has_history: bool,
    /// Whether external functions access public memory that they are not given.
    pub has_nosy_externals: bool,
    /// Whether external functions often do not return.
    pub has_quitting_externals: bool,
    /// The buffers.
    pub memory: Memory,
    /// Those of each work-item.
    pub arguments: Vec<Vec<Val>>,
}

impl Launch {
    pub fn new(
        executable: &Executable,
        function: &Function,
        conditions: Conditions,
        seed: u64,
    ) -> Launch {
        assert!(conditions.items <= MAX_ITEMS);
        let mut maker = ArgumentMaker {
            layout: &executable.module.target.layout,
            conditions,
            rng: Rng::with_seed(seed),
            memory: Memory::new(executable.has_opencl_spaces()),
            first_of_item: 0,
        };
        let signature = function.signature;
        let mut arguments: Vec<Vec<Val>> = Vec::new();
        for _ in 0..conditions.items {
            maker.first_of_item = maker.memory.objects.len();
            let mut own = Vec::new();
            for (index, &ty) in signature.params().iter().enumerate() {
                let is_private =
                    ty.address_space().is_some_and(|space| space == PRIVATE || space == GENERIC);
                // A kernel's arguments are the same for all, and another function's may be.
                let is_shared =
                    signature.is_kernel() || !is_private && seed >> (index % 8) & 1 == 0;
                own.push(match arguments.first() {
                    Some(first) if is_shared => first[index].clone(),
                    _ => maker.argument(ty, signature.param_attributes[index]),
                });
            }
            arguments.push(own);
        }
        let ArgumentMaker { mut rng, memory, .. } = maker;
        Launch {
            function: function.name,
            conditions,
            seed,
            sub_group_size: conditions.items.min(if rng.bool() { 2 } else { 4 }),
            has_history: !signature.is_kernel() && rng.bool(),
            has_nosy_externals: rng.bool(),
            has_quitting_externals: conditions.is_hostile && seed.is_multiple_of(4),
            memory,
            arguments,
        }
    }

    /// Random numbers that depend only on the seed and on `key`, and so are the same in all runs.
    pub fn rng(&self, key: impl Hash) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((self.seed, key)))
    }
}

struct ArgumentMaker<'a> {
    layout: &'a DataLayout,
    conditions: Conditions,
    rng: Rng,
    memory: Memory,
    /// How many buffers were made for earlier work-items.
    first_of_item: usize,
}

impl ArgumentMaker<'_> {
    fn argument(&mut self, ty: Type, attributes: Attributes) -> Val {
        if let Some(AttributeValue::Type(contents)) = attributes.get("byval") {
            return Val::Pointer(self.filled_buffer(ty, contents, attributes));
        }
        let may_be_undefined = self.conditions.is_hostile && attributes.is_empty();
        fill(ty, &mut |ty| match self.rng.u8(..24) {
            0 if may_be_undefined => Val::Poison,
            1 if may_be_undefined => Val::Undef,
            2 if may_be_undefined && ty.is_pointer() => Val::Bits(0),
            _ if ty.is_pointer() => Val::Pointer(self.pointer(ty, attributes)),
            _ => plausible(ty, &mut self.rng),
        })
    }

    fn pointer(&mut self, ty: Type, attributes: Attributes) -> Pointer {
        let space = ty.address_space().unwrap();
        let step = attributes.align().max(4);
        if self.conditions.is_hostile && self.rng.bool() {
            let mut reachable = Vec::new();
            for (index, (object, buffer)) in self.memory.objects.iter().enumerate() {
                let is_foreign = buffer.space == PRIVATE && index < self.first_of_item;
                let is_in_space =
                    buffer.space == space || space == GENERIC && buffer.space != CONSTANT;
                if is_in_space && !is_foreign {
                    let address = buffer.start + step * self.rng.u64(..3).saturating_sub(1);
                    reachable.push(Pointer { object, address, based_on: None });
                }
            }
            if let Some(pointer) = self.rng.choice(reachable) {
                return pointer;
            }
        }
        let mut size = self.conditions.buffer_size;
        if let Some(AttributeValue::Int(promised)) = attributes.get("dereferenceable") {
            size = size.max(promised);
        }
        let is_less_aligned = self.conditions.is_hostile && self.rng.u8(..4) == 0;
        self.buffer(space, size, if is_less_aligned { step } else { step.max(128) })
    }

    fn buffer(&mut self, space: u32, size: u64, align: u64) -> Pointer {
        let is_opencl = self.memory.has_opencl_spaces;
        let space = match space {
            GENERIC if is_opencl => [PRIVATE, GLOBAL, LOCAL][self.rng.usize(..3)],
            _ => space,
        };
        let label = Label::Buffer(self.memory.objects.len());
        let pointer = self.memory.allocate(label, space, size, align);
        let buffer = &mut self.memory[pointer.object];
        buffer.bytes = random_bytes(size as usize, &mut self.rng);
        buffer.is_writable = !(is_opencl && space == CONSTANT);
        buffer.is_public = true;
        if self.conditions.is_hostile && size >= 8 && self.rng.u8(..4) == 0 {
            let word = 4 * self.rng.usize(..2);
            buffer.bytes[word..word + 4].fill(Byte::Poison);
        }
        pointer
    }

    /// A buffer that holds a value of a type, whose pointers lead to further buffers.
    fn filled_buffer(&mut self, ty: Type, contents: Type, attributes: Attributes) -> Pointer {
        let value = self.argument(contents, Attributes::NONE);
        let size = self.layout.alloc_size(contents).unwrap();
        let pointer = self.buffer(ty.address_space().unwrap(), size, attributes.align().max(128));
        // If the type is not supported, the run says so when it loads the value.
        let bytes = encode(self.layout, contents, &value).unwrap_or_default();
        self.memory[pointer.object].bytes[..bytes.len()].copy_from_slice(&bytes);
        pointer
    }
}

/// Words of 32 bits, of which half are small numbers.
pub fn random_bytes(count: usize, rng: &mut Rng) -> Vec<Byte> {
    let mut bytes = Vec::with_capacity(count + 3);
    while bytes.len() < count {
        let word = if rng.bool() { rng.u32(..8) } else { rng.u32(..) };
        bytes.extend(word.to_le_bytes().map(Byte::known));
    }
    bytes.truncate(count);
    bytes
}
