//! What the world outside can see of a run.

use std::fmt;

use respin::internal::ir::Type;

use super::external::Visit;
use super::memory::{Byte, Label, Life};
use super::run::{Run, Status};
use super::value::{Partial, Pointer};
use super::{Halt, Val};

pub struct Behaviour {
    /// The events of each work-item, in order.
    pub events: Vec<Vec<Event>>,
    pub ending: Ending,
    pub steps: u64,
}

/// A volatile access, or a call of an external function that may write.
pub struct Event {
    pub name: String,
    pub observations: Vec<Observation>,
    pub visits: Vec<Visit>,
}

pub enum Ending {
    /// With the results, and the contents of all public memory.
    Returned(Vec<Observation>),
    /// An external function did not return.
    Exited,
    /// It is certain never to end.
    Endless,
    OutOfFuel,
    Halted(Halt),
}

pub struct Observation {
    pub what: String,
    pub values: Vec<Seen>,
}

/// A scalar or a byte, in a form that means the same in every run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Seen {
    Poison,
    Number(Partial),
    Address { object: Label, offset: u64 },
}

impl Seen {
    pub fn is_definite(&self) -> bool {
        matches!(self, Seen::Number(Partial { open: 0, .. }) | Seen::Address { .. })
    }

    /// Whether the target may show `other` where the source shows this.
    pub fn allows(&self, other: &Seen) -> bool {
        match (self, other) {
            (Seen::Poison, _) => true,
            (Seen::Number(old), Seen::Number(new)) => {
                ((old.bits ^ new.bits) | new.open) & !old.open == 0
            }
            // An `undef` byte or pointer may become any pointer.
            (Seen::Number(old), Seen::Address { .. }) => old.bits == 0 && old.open & 0xff == 0xff,
            _ => self == other,
        }
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Seen::Poison => write!(f, "poison"),
            Seen::Number(Partial { bits, open: 0 }) => write!(f, "{bits:#x}"),
            Seen::Number(Partial { bits, open }) => {
                write!(f, "{bits:#x} with undef bits {open:#x}")
            }
            Seen::Address { object, offset } => write!(f, "the address of {object:?} + {offset}"),
        }
    }
}

impl Run<'_> {
    /// Each scalar of a value.
    pub fn observe(&self, ty: Type, value: &Val) -> Vec<Seen> {
        match *value {
            Val::List(ref members) => {
                let observe = |(index, member)| self.observe(ty.member(index).unwrap(), member);
                (0..).zip(members).flat_map(observe).collect()
            }
            Val::Pointer(pointer) => vec![self.observe_pointer(pointer)],
            _ => vec![value.partial(ty).map_or(Seen::Poison, Seen::Number)],
        }
    }

    fn observe_pointer(&self, pointer: Pointer) -> Seen {
        let object = &self.memory[pointer.object];
        if object.life == Life::Freed && self.is_source() {
            return Seen::Poison;
        }
        Seen::Address { object: object.label, offset: pointer.address.wrapping_sub(object.start) }
    }

    pub fn observe_bytes(&self, bytes: &[Byte]) -> Vec<Seen> {
        let observe = |byte: &Byte| match *byte {
            Byte::Poison => Seen::Poison,
            Byte::Bits { bits, open } => {
                Seen::Number(Partial { bits: bits.into(), open: open.into() })
            }
            Byte::OfPointer { pointer, .. } => self.observe_pointer(pointer),
        };
        bytes.iter().map(observe).collect()
    }

    pub fn note_event(&mut self, event: Event) {
        self.effects += 1;
        self.item().events.push(event);
    }

    pub fn note_volatile(&mut self, access: &str, pointers: &[&Val], values: &[(Type, &Val)]) {
        let addresses = pointers.iter().flat_map(|it| self.observe(Type::I64, it)).collect();
        let values = values.iter().flat_map(|&(ty, value)| self.observe(ty, value)).collect();
        let observations = vec![
            Observation { what: "the address".into(), values: addresses },
            Observation { what: "the value".into(), values },
        ];
        let name = format!("a volatile {access}");
        self.note_event(Event { name, observations, visits: Vec::new() });
    }

    /// Once all work-items have returned.
    pub fn final_observations(&self) -> Vec<Observation> {
        let ty = self.executable.function(self.launch.function).unwrap().signature.result();
        let mut observations = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let Status::Returned(result) = &item.status else { unreachable!() };
            let what = format!("the result of work-item {index}");
            observations.push(Observation { what, values: self.observe(ty, result) });
        }
        for object in self.memory.objects.values().filter(|it| it.is_public && it.is_writable) {
            let what = format!("the memory of {:?}", object.label);
            observations.push(Observation { what, values: self.observe_bytes(&object.bytes) });
        }
        observations
    }
}
