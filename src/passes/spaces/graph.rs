//! Which pointers must share a space, and which pointers memory holds.
//!
//! This is Steensgaard's points-to analysis by unification, with fields told apart by offset as in
//! Lattner's data structure analysis. It has two union-find structures:
//!
//! - An *object* stands for all the memory that some pointers may point into. Its *slots* are the
//!   pointers that it holds. When two pointers meet, their objects become one, and so in turn do
//!   those of the slots that then coincide.
//! - A *class* is the pointers that must have one address space. The pointers to one object are in
//!   one class, but a class may have several objects.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use cranelift_entity::entity_impl;

use crate::builtins::Space;
use crate::diagnostic::Place;
use crate::ir::{InstId, PrimaryMap};

bitflags::bitflags! {
    /// What is known of a class of pointers. The low bits are the [`Space`]s that they come from.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ClassFacts: u16 {
        const PRIVATE = 1;
        const SPACES = 0b1111;
        /// One comes from memory that cannot be followed.
        const UNKNOWN = 1 << 4;
        /// The class has its error already.
        const REPORTED = 1 << 5;
        /// The class needs a space: one is generic or, when optimising, is accessed as such.
        const USED = 1 << 6;
        /// One is a parameter.
        const PARAMETER = 1 << 7;
        /// One is read from memory.
        const LOADED = 1 << 8;
        /// One is null or undefined.
        const NULL = 1 << 9;
        /// One is not merely passed on, so its space makes a difference.
        const MATTERS = 1 << 10;
    }
}

impl ClassFacts {
    pub fn of(space: Space) -> ClassFacts {
        ClassFacts::from_bits_retain(1 << space as u8)
    }

    pub fn spaces(self) -> impl Iterator<Item = Space> {
        Space::ALL.into_iter().filter(move |&space| self.contains(ClassFacts::of(space)))
    }

    /// Whether the pointers come from more than one space.
    pub fn is_mixed(self) -> bool {
        (self & ClassFacts::SPACES).bits().count_ones() > 1
    }

    /// Whether no one space can be given to the class, whatever its callers do.
    pub fn is_unresolvable(self) -> bool {
        self.is_mixed() || self.contains(ClassFacts::UNKNOWN)
    }

    /// Whether only callers can tell the space.
    pub fn is_open(self) -> bool {
        !self.intersects(ClassFacts::SPACES | ClassFacts::UNKNOWN)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassId(u32);
entity_impl!(ClassId);

/// A place in an abstract object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub object: ObjectId,
    pub offset: i64,
}

impl Pointer {
    pub fn start_of(object: ObjectId) -> Pointer {
        Pointer { object, offset: 0 }
    }

    pub fn plus(self, bytes: i64) -> Pointer {
        Pointer { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AbstractObject {
    /// The class of the pointers to it.
    pub class: ClassId,
    /// Offsets that differ by a multiple of this are not told apart, as in an array that a variable
    /// indexes. 0 tells all apart.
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
    pub facts: ClassFacts,
    /// Where two spaces first met.
    pub mixed_at: Option<InstId>,
    /// Where two parameters first met.
    pub joined_at: Option<Place>,
}

/// The instruction that is the reason for what is being merged. Errors point at it.
pub struct Blame {
    pub inst: InstId,
    pub place: Place,
}

/// A node of a union-find forest. A root is its own parent.
#[derive(Clone, Copy)]
struct Node<P> {
    parent: P,
    /// Of a root: how many nodes its tree has.
    size: u32,
}

#[derive(Default)]
pub struct PointsToGraph {
    /// An object or a class that was merged into another is left empty.
    pub objects: PrimaryMap<ObjectId, AbstractObject>,
    pub classes: PrimaryMap<ClassId, Class>,
    /// An object's parent is the place where it starts within the one that it was merged into.
    object_forest: PrimaryMap<ObjectId, Node<Pointer>>,
    class_forest: PrimaryMap<ClassId, Node<ClassId>>,
    /// The pairs of pointers that have yet to be unified.
    pending: Vec<(Pointer, Pointer)>,
    pub blame: Option<Blame>,
}

impl PointsToGraph {
    pub fn add_class(&mut self, class: Class) -> ClassId {
        let id = self.classes.push(class);
        self.class_forest.push(Node { parent: id, size: 1 })
    }

    pub fn add_object(&mut self, object: AbstractObject) -> Pointer {
        let start = Pointer::start_of(self.objects.push(object));
        self.object_forest.push(Node { parent: start, size: 1 });
        start
    }

    /// A pointer that has nothing to do with any other.
    pub fn fresh(&mut self, facts: ClassFacts) -> Pointer {
        let class = self.add_class(Class { facts, ..Class::default() });
        self.add_object(AbstractObject { class, ..AbstractObject::default() })
    }

    /// A pointer in the same space, through which no pointer can be followed.
    pub fn detached(&mut self, from: Pointer) -> Pointer {
        let class = self.class(from);
        self.add_object(AbstractObject { class, has_escaped: true, ..AbstractObject::default() })
    }

    /// The same place, in the object that its own was merged into.
    pub fn find(&self, mut pointer: Pointer) -> Pointer {
        loop {
            let start = self.object_forest[pointer.object].parent;
            if start.object == pointer.object {
                return pointer;
            }
            pointer = start.plus(pointer.offset);
        }
    }

    pub fn class(&self, pointer: Pointer) -> ClassId {
        let mut class = self.object(pointer).class;
        while self.class_forest[class].parent != class {
            class = self.class_forest[class].parent;
        }
        class
    }

    pub fn object(&self, pointer: Pointer) -> &AbstractObject {
        &self.objects[self.find(pointer).object]
    }

    fn object_mut(&mut self, pointer: Pointer) -> &mut AbstractObject {
        let object = self.find(pointer).object;
        &mut self.objects[object]
    }

    pub fn facts(&self, pointer: Pointer) -> ClassFacts {
        self.classes[self.class(pointer)].facts
    }

    pub fn learn(&mut self, pointer: Pointer, facts: ClassFacts) {
        let class = self.class(pointer);
        self.classes[class].facts |= facts;
    }

    pub fn escape(&mut self, pointer: Pointer) {
        self.object_mut(pointer).has_escaped = true;
    }

    pub fn fill_with_nulls(&mut self, pointer: Pointer) {
        self.object_mut(pointer).has_nulls = true;
    }

    /// The pointer that is stored at `address`.
    pub fn slot(&mut self, address: Pointer) -> Pointer {
        let Pointer { object, offset } = self.find(address);
        let offset = within_period(offset, self.objects[object].period);
        if let Some(&known) = self.objects[object].slots.get(&offset) {
            return known;
        }
        let stored = self.fresh(ClassFacts::empty());
        self.objects[object].slots.insert(offset, stored);
        stored
    }

    /// Says that any multiple of `stride` may be added to the pointer.
    pub fn add_stride(&mut self, pointer: Pointer, stride: u64) {
        self.shorten_period(self.find(pointer).object, stride);
        self.unify_pending();
    }

    /// Says that the two may be the same pointer.
    pub fn unify(&mut self, first: Pointer, second: Pointer) {
        self.pending.push((first, second));
        self.unify_pending();
    }

    fn unify_pending(&mut self) {
        while let Some((first, second)) = self.pending.pop() {
            let (first, second) = (self.find(first), self.find(second));
            let size = |pointer: Pointer| self.object_forest[pointer.object].size;
            if first.object == second.object {
                self.shorten_period(first.object, first.offset.abs_diff(second.offset));
            } else if size(first) < size(second) {
                self.merge_objects(second, first);
            } else {
                self.merge_objects(first, second);
            }
        }
    }

    /// Lays the object of `gone` over that of `kept`, so that the two places coincide.
    fn merge_objects(&mut self, kept: Pointer, gone: Pointer) {
        self.merge_classes(self.class(kept), self.class(gone));
        let start = kept.plus(gone.offset.wrapping_neg());
        self.object_forest[kept.object].size += self.object_forest[gone.object].size;
        self.object_forest[gone.object].parent = start;

        let old = std::mem::take(&mut self.objects[gone.object]);
        self.objects[kept.object].has_escaped |= old.has_escaped;
        self.objects[kept.object].has_nulls |= old.has_nulls;
        self.shorten_period(kept.object, old.period);
        for (offset, stored) in old.slots {
            self.add_slot(start.plus(offset), stored);
        }
    }

    fn merge_classes(&mut self, mut kept: ClassId, mut gone: ClassId) {
        if kept == gone {
            return;
        }
        if self.class_forest[kept].size < self.class_forest[gone].size {
            std::mem::swap(&mut kept, &mut gone);
        }
        self.class_forest[kept].size += self.class_forest[gone].size;
        self.class_forest[gone].parent = kept;

        let old = std::mem::take(&mut self.classes[gone]);
        let class = &mut self.classes[kept];
        let joins_parameters = (class.facts & old.facts).contains(ClassFacts::PARAMETER);
        class.facts |= old.facts;
        class.mixed_at = class.mixed_at.or(old.mixed_at);
        class.joined_at = class.joined_at.take().or(old.joined_at);
        let Some(blame) = &self.blame else { return };
        if class.facts.is_mixed() {
            class.mixed_at.get_or_insert(blame.inst);
        }
        if joins_parameters {
            class.joined_at.get_or_insert_with(|| blame.place.clone());
        }
    }

    /// Makes the period divide `stride`. The slots that then coincide become pending.
    fn shorten_period(&mut self, object: ObjectId, stride: u64) {
        let old = self.objects[object].period;
        let period = greatest_common_divisor(old, stride);
        if period == old {
            return;
        }
        self.objects[object].period = period;
        for (offset, stored) in std::mem::take(&mut self.objects[object].slots) {
            self.add_slot(Pointer { object, offset }, stored);
        }
    }

    fn add_slot(&mut self, address: Pointer, stored: Pointer) {
        let object = &mut self.objects[address.object];
        match object.slots.entry(within_period(address.offset, object.period)) {
            Entry::Vacant(slot) => _ = slot.insert(stored),
            Entry::Occupied(slot) => self.pending.push((*slot.get(), stored)),
        }
    }

    /// Whether the object's slots are beyond following: only private memory has one user.
    pub fn is_shared(&self, pointer: Pointer) -> bool {
        let not_private = (ClassFacts::SPACES - ClassFacts::PRIVATE) | ClassFacts::UNKNOWN;
        self.object(pointer).has_escaped || self.facts(pointer).intersects(not_private)
    }

    /// Tells each pointer in memory what is known of that memory. If it is shared, nothing is.
    pub fn propagate_to_slots(&mut self) {
        let mut holders: Vec<ObjectId> = self.objects.keys().collect();
        holders.retain(|&holder| !self.objects[holder].slots.is_empty());
        for &holder in &holders {
            if self.objects[holder].has_nulls {
                self.learn_of_slots(holder, ClassFacts::NULL);
            }
        }
        // An unknown pointer makes its own object shared, so this goes on until no more are.
        loop {
            let is_shared = |holder: &mut ObjectId| self.is_shared(Pointer::start_of(*holder));
            let shared: Vec<ObjectId> = holders.extract_if(.., is_shared).collect();
            if shared.is_empty() {
                return;
            }
            for holder in shared {
                self.learn_of_slots(holder, ClassFacts::UNKNOWN);
            }
        }
    }

    fn learn_of_slots(&mut self, holder: ObjectId, facts: ClassFacts) {
        let slots: Vec<Pointer> = self.objects[holder].slots.values().copied().collect();
        for stored in slots {
            self.learn(stored, facts);
        }
    }
}

/// The offset that stands for all that a period does not tell from this one.
pub fn within_period(offset: i64, period: u64) -> i64 {
    if period == 0 { offset } else { i128::from(offset).rem_euclid(period.into()) as i64 }
}

fn greatest_common_divisor(mut first: u64, mut second: u64) -> u64 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}
