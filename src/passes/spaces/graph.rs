//! Which pointers must share a space, and which pointers memory holds: a union-find structure.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::builtins::Space;
use crate::diagnostic::Place;
use crate::ir::InstId;

bitflags::bitflags! {
    /// What is known of a class of pointers. The low bits are the [`Space`]s that they come from.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Facts: u16 {
        const PRIVATE = 1;
        const SPACES = 15;
        /// One comes from memory that cannot be followed.
        const UNKNOWN = 16;
        /// The class has its error already.
        const REPORTED = 32;
        /// The class needs a space: one is generic or, when optimising, is accessed as such.
        const USED = 64;
        /// One is a parameter.
        const PARAMETER = 128;
        /// One is read from memory.
        const LOADED = 256;
        /// One is null or undefined.
        const NULL = 512;
        /// One is not merely passed on, so its space makes a difference.
        const MATTERS = 1024;
    }
}

impl Facts {
    pub fn of(space: Space) -> Facts {
        Facts::from_bits_retain(1 << space as u8)
    }

    pub fn spaces(self) -> impl Iterator<Item = Space> {
        Space::ALL.into_iter().filter(move |&space| self.contains(Facts::of(space)))
    }

    pub fn is_mixed(self) -> bool {
        (self & Facts::SPACES).bits().count_ones() > 1
    }

    pub fn is_bad(self) -> bool {
        self.is_mixed() || self.contains(Facts::UNKNOWN)
    }

    /// Whether only callers can tell the space.
    pub fn is_open(self) -> bool {
        !self.intersects(Facts::SPACES | Facts::UNKNOWN)
    }
}

/// A place in an abstract object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: usize,
    pub offset: i64,
}

impl Pointer {
    pub fn plus(self, bytes: i64) -> Pointer {
        Pointer { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    /// The class of the pointers to it.
    pub class: usize,
    /// Offsets that differ by a multiple of this are not told apart. 0 tells all apart.
    pub period: u64,
    /// Code that is not seen may access it.
    pub has_escaped: bool,
    /// It is cleared, or is given null pointers in bulk.
    pub has_nulls: bool,
    /// The pointer at each offset.
    pub slots: BTreeMap<i64, Pointer>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    pub facts: Facts,
    /// Where two spaces first met.
    pub mixed_at: Option<InstId>,
    /// Where two parameters first met.
    pub joined_at: Option<Place>,
}

#[derive(Default)]
pub struct Graph {
    pub objects: Vec<Object>,
    pub classes: Vec<Class>,
    /// Where each object starts within the one that it was merged into, and its tree's size.
    object_links: Vec<(Pointer, usize)>,
    class_links: Vec<(usize, usize)>,
    pending: Vec<(Pointer, Pointer)>,
    /// The instruction that is the reason for what is being merged.
    pub reason: Option<(InstId, Place)>,
}

impl Graph {
    pub fn add_class(&mut self, class: Class) -> usize {
        self.class_links.push((self.classes.len(), 1));
        self.classes.push(class);
        self.classes.len() - 1
    }

    pub fn add_object(&mut self, object: Object) -> Pointer {
        let start = Pointer { object: self.objects.len(), offset: 0 };
        self.objects.push(object);
        self.object_links.push((start, 1));
        start
    }

    /// A pointer that has nothing to do with any other.
    pub fn fresh(&mut self, facts: Facts) -> Pointer {
        let class = self.add_class(Class { facts, ..Class::default() });
        self.add_object(Object { class, ..Object::default() })
    }

    /// A pointer in the same space, through which no pointer can be followed.
    pub fn detached(&mut self, from: Pointer) -> Pointer {
        let class = self.class(from);
        self.add_object(Object { class, has_escaped: true, ..Object::default() })
    }

    pub fn find(&self, mut pointer: Pointer) -> Pointer {
        while let (start, _) = self.object_links[pointer.object]
            && start.object != pointer.object
        {
            pointer = start.plus(pointer.offset);
        }
        pointer
    }

    pub fn class(&self, pointer: Pointer) -> usize {
        let mut class = self.objects[self.find(pointer).object].class;
        while self.class_links[class].0 != class {
            class = self.class_links[class].0;
        }
        class
    }

    pub fn facts(&self, pointer: Pointer) -> Facts {
        self.classes[self.class(pointer)].facts
    }

    pub fn learn(&mut self, pointer: Pointer, facts: Facts) {
        let class = self.class(pointer);
        self.classes[class].facts |= facts;
    }

    pub fn escape(&mut self, pointer: Pointer) {
        let object = self.find(pointer).object;
        self.objects[object].has_escaped = true;
    }

    pub fn fill_with_nulls(&mut self, pointer: Pointer) {
        let object = self.find(pointer).object;
        self.objects[object].has_nulls = true;
    }

    /// The pointer that is stored at `address`.
    pub fn slot(&mut self, address: Pointer) -> Pointer {
        let Pointer { object, offset } = self.find(address);
        let offset = reduce(offset, self.objects[object].period);
        if let Some(&known) = self.objects[object].slots.get(&offset) {
            return known;
        }
        let stored = self.fresh(Facts::empty());
        self.objects[object].slots.insert(offset, stored);
        stored
    }

    /// Says that any multiple of `stride` may be added to the pointer.
    pub fn fold(&mut self, pointer: Pointer, stride: u64) {
        self.shorten_period(self.find(pointer).object, stride);
        self.settle();
    }

    pub fn unify(&mut self, first: Pointer, second: Pointer) {
        self.pending.push((first, second));
        self.settle();
    }

    fn settle(&mut self) {
        while let Some((first, second)) = self.pending.pop() {
            let (mut kept, mut gone) = (self.find(first), self.find(second));
            if kept.object == gone.object {
                self.shorten_period(kept.object, kept.offset.abs_diff(gone.offset));
                continue;
            }
            if self.object_links[kept.object].1 < self.object_links[gone.object].1 {
                std::mem::swap(&mut kept, &mut gone);
            }
            self.join(self.class(kept), self.class(gone));
            let start = kept.plus(gone.offset.wrapping_neg());
            self.object_links[kept.object].1 += self.object_links[gone.object].1;
            self.object_links[gone.object].0 = start;
            let old = std::mem::take(&mut self.objects[gone.object]);
            self.objects[kept.object].has_escaped |= old.has_escaped;
            self.objects[kept.object].has_nulls |= old.has_nulls;
            self.shorten_period(kept.object, old.period);
            old.slots.into_iter().for_each(|(offset, slot)| self.put(start.plus(offset), slot));
        }
    }

    fn join(&mut self, mut kept: usize, mut gone: usize) {
        if kept == gone {
            return;
        }
        if self.class_links[kept].1 < self.class_links[gone].1 {
            std::mem::swap(&mut kept, &mut gone);
        }
        self.class_links[kept].1 += self.class_links[gone].1;
        self.class_links[gone].0 = kept;
        let (old, class) = (std::mem::take(&mut self.classes[gone]), &mut self.classes[kept]);
        let are_parameters = (class.facts & old.facts).contains(Facts::PARAMETER);
        class.facts |= old.facts;
        let reason = self.reason.as_ref();
        let mixed_here = reason.filter(|_| class.facts.is_mixed()).map(|reason| reason.0);
        class.mixed_at = class.mixed_at.or(old.mixed_at).or(mixed_here);
        let joined_here = reason.filter(|_| are_parameters).map(|reason| reason.1.clone());
        class.joined_at = class.joined_at.take().or(old.joined_at).or(joined_here);
    }

    fn shorten_period(&mut self, object: usize, stride: u64) {
        let (mut period, mut rest) = (self.objects[object].period, stride);
        while rest != 0 {
            (period, rest) = (rest, period % rest);
        }
        if std::mem::replace(&mut self.objects[object].period, period) != period {
            for (offset, slot) in std::mem::take(&mut self.objects[object].slots) {
                self.put(Pointer { object, offset }, slot);
            }
        }
    }

    fn put(&mut self, address: Pointer, stored: Pointer) {
        let object = &mut self.objects[address.object];
        match object.slots.entry(reduce(address.offset, object.period)) {
            Entry::Vacant(slot) => drop(slot.insert(stored)),
            Entry::Occupied(slot) => self.pending.push((*slot.get(), stored)),
        }
    }

    /// Whether the object's slots are beyond following: only private memory has one user.
    pub fn is_shared(&self, pointer: Pointer) -> bool {
        self.objects[self.find(pointer).object].has_escaped
            || self.facts(pointer).intersects((Facts::SPACES - Facts::PRIVATE) | Facts::UNKNOWN)
    }

    /// Tells each pointer in memory what is known of that memory. If it is shared, nothing is.
    pub fn close(&mut self) {
        let cleared = self.objects.iter().filter(|object| object.has_nulls);
        let nulls: Vec<Pointer> = cleared.flat_map(|it| it.slots.values().copied()).collect();
        nulls.into_iter().for_each(|stored| self.learn(stored, Facts::NULL));
        let mut holders: Vec<Pointer> = (0..self.objects.len())
            .filter(|&object| !self.objects[object].slots.is_empty())
            .map(|object| Pointer { object, offset: 0 })
            .collect();
        loop {
            let shared: Vec<Pointer> = holders.extract_if(.., |at| self.is_shared(*at)).collect();
            if shared.is_empty() {
                return;
            }
            for holder in shared {
                for stored in self.objects[holder.object].slots.clone().into_values() {
                    self.learn(stored, Facts::UNKNOWN);
                }
            }
        }
    }
}

pub fn reduce(offset: i64, period: u64) -> i64 {
    if period == 0 { offset } else { i128::from(offset).rem_euclid(period.into()) as i64 }
}
