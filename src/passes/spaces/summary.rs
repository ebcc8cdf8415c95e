//! The part of a function's points-to graph that its callers can see.
//!
//! Each call gets a copy of it in the caller's graph, so the analysis is context-sensitive: one
//! function may be called with `global` pointers here and with `local` ones there.

use rustc_hash::FxHashMap;

use super::graph::{
    AbstractObject, Class, ClassFacts, ClassId, ObjectId, Pointer, PointsToGraph, within_period,
};
use crate::ir::PrimaryMap;

/// The pointers that pass between a function and its callers. Only private and generic ones count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Interface {
    pub params: Vec<Option<Pointer>>,
    pub result: Option<Pointer>,
}

impl Interface {
    pub fn pointers(&self) -> impl Iterator<Item = Pointer> {
        self.params.iter().flatten().copied().chain(self.result)
    }

    fn map(&self, mut map: impl FnMut(Pointer) -> Pointer) -> Interface {
        let params = self.params.iter().map(|param| param.map(&mut map)).collect();
        Interface { params, result: self.result.map(map) }
    }
}

/// It is numbered in the order in which it is reached from the parameters, so an edit that
/// changes no constraint leaves it equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    interface: Interface,
    objects: PrimaryMap<ObjectId, AbstractObject>,
    classes: PrimaryMap<ClassId, Class>,
    /// A pointer of each class whose space tells the copies apart.
    key: Vec<Pointer>,
    /// Callers pass a last argument: the local memory for work-group collectives.
    pub takes_scratch: bool,
    pub is_kernel: bool,
}

/// A class of the function's own graph that callers can see.
#[derive(Clone, Copy)]
pub(super) struct VisibleClass {
    in_summary: ClassId,
    pub place_in_key: Option<usize>,
}

pub(super) type VisibleClasses = FxHashMap<ClassId, VisibleClass>;

/// A summary's pointers, in the graph of one caller.
pub(super) struct Instantiation {
    pub interface: Interface,
    pub key: Vec<Pointer>,
    /// A pointer into each object whose class needs a space.
    pub used: Vec<Pointer>,
}

impl Summary {
    /// Copies what can be reached from the interface. `is_key` chooses the classes of the key.
    pub(super) fn of(
        graph: &PointsToGraph,
        interface: &Interface,
        is_key: impl Fn(ClassId) -> bool,
    ) -> (Summary, VisibleClasses) {
        let mut walk = Walk { graph, numbers: FxHashMap::default(), reached: PrimaryMap::new() };
        let interface = interface.map(|pointer| walk.visit(pointer));
        let mut summary = Summary { interface, ..Summary::default() };
        let mut visible = VisibleClasses::default();
        while let Some(&start) = walk.reached.get(summary.objects.next_key()) {
            let class = graph.class(start);
            let class = visible
                .entry(class)
                .or_insert_with(|| summary.add_class(&graph.classes[class], is_key(class)));
            summary.objects.push(walk.copy_object(start, class.in_summary));
        }
        (summary, visible)
    }

    /// Adds the class of the object that comes next.
    fn add_class(&mut self, class: &Class, is_key: bool) -> VisibleClass {
        let place_in_key = is_key.then_some(self.key.len());
        if is_key {
            self.key.push(Pointer::start_of(self.objects.next_key()));
        }
        let facts = class.facts - ClassFacts::PARAMETER;
        let copy = Class { facts, mixed_at: None, joined_at: class.joined_at.clone() };
        VisibleClass { in_summary: self.classes.push(copy), place_in_key }
    }

    /// Adds a copy to a caller's graph.
    pub(super) fn instantiate(&self, graph: &mut PointsToGraph) -> Instantiation {
        let first_object = graph.objects.next_key().as_u32();
        let first_class = graph.classes.next_key().as_u32();
        let moved = |pointer: Pointer| Pointer {
            object: ObjectId::from_u32(first_object + pointer.object.as_u32()),
            ..pointer
        };
        for class in self.classes.values() {
            graph.add_class(class.clone());
        }
        let mut used = Vec::new();
        for object in self.objects.values() {
            let class = ClassId::from_u32(first_class + object.class.as_u32());
            let slots = object.slots.iter().map(|(&at, &stored)| (at, moved(stored))).collect();
            let start = graph.add_object(AbstractObject { class, slots, ..*object });
            if self.is_used(object) {
                used.push(start);
            }
        }
        let key = self.key.iter().copied().map(moved).collect();
        Instantiation { interface: self.interface.map(moved), key, used }
    }

    /// For the functions of its own cycle, which could otherwise all leave an error to each other.
    pub(super) fn within_cycle(&self) -> Summary {
        let unreported =
            |class: &Class| Class { facts: class.facts - ClassFacts::REPORTED, ..Class::default() };
        Summary { classes: self.classes.values().map(unreported).collect(), ..self.clone() }
    }

    pub(super) fn object_count(&self) -> usize {
        self.objects.len()
    }

    pub fn key_length(&self) -> usize {
        self.key.len()
    }

    /// Whether the function can be lowered only for callers that are known.
    pub fn needs_callers(&self) -> bool {
        let mut stored = self.objects.values().flat_map(|object| object.slots.values());
        !self.key.is_empty()
            || self.takes_scratch && !self.is_kernel
            || stored.any(|pointer| self.is_used(&self.objects[pointer.object]))
    }

    fn is_used(&self, object: &AbstractObject) -> bool {
        self.classes[object.class].facts.contains(ClassFacts::USED)
    }
}

/// A breadth-first search of a graph, which numbers the objects anew.
struct Walk<'a> {
    graph: &'a PointsToGraph,
    /// From the graph's numbers to the new ones.
    numbers: FxHashMap<ObjectId, ObjectId>,
    /// By new number, the first pointer that was met into each object. It becomes offset 0.
    reached: PrimaryMap<ObjectId, Pointer>,
}

impl Walk<'_> {
    /// What a pointer of the graph is in the summary.
    fn visit(&mut self, pointer: Pointer) -> Pointer {
        let found = self.graph.find(pointer);
        let object = *self.numbers.entry(found.object).or_insert_with(|| self.reached.push(found));
        let period = if self.graph.is_shared(found) { 1 } else { self.graph.object(found).period };
        let offset = found.offset.wrapping_sub(self.reached[object].offset);
        Pointer { object, offset: within_period(offset, period) }
    }

    fn copy_object(&mut self, start: Pointer, class: ClassId) -> AbstractObject {
        // Callers learn nothing from the slots of shared memory.
        if self.graph.is_shared(start) {
            return AbstractObject { class, period: 1, has_escaped: true, ..Default::default() };
        }
        let object = self.graph.object(start);
        let from_start =
            |offset: i64| within_period(offset.wrapping_sub(start.offset), object.period);
        let slots = object.slots.iter().map(|(&at, &stored)| (from_start(at), self.visit(stored)));
        AbstractObject { class, slots: slots.collect(), ..*object }
    }
}
