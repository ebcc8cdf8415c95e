//! The part of a function's graph that its callers can see.

use rustc_hash::FxHashMap;

use super::graph::{Class, Facts, Graph, Object, Pointer, reduce};

/// It is numbered in the order in which it is reached from the parameters, so an edit that
/// changes no constraint leaves it equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// Each parameter and then the result, if it is a private or generic pointer.
    pub(super) interface: Vec<Option<Pointer>>,
    pub(super) objects: Vec<Object>,
    pub(super) classes: Vec<Class>,
    /// A pointer of each class whose space tells the copies apart.
    pub(super) key: Vec<Pointer>,
    /// Callers pass a last argument: the local memory for work-group collectives.
    pub takes_scratch: bool,
    pub is_kernel: bool,
}

impl Summary {
    /// Also returns each class of `graph` that callers can see, with its place in the key.
    pub(super) fn of(
        graph: &Graph,
        interface: &[Option<Pointer>],
        is_key: impl Fn(usize) -> bool,
    ) -> (Summary, FxHashMap<usize, Option<usize>>) {
        let mut walk = Walk { graph, numbers: FxHashMap::default(), reached: Vec::new() };
        let interface = interface.iter().map(|entry| entry.map(|at| walk.visit(at))).collect();
        let mut summary = Summary { interface, ..Summary::default() };
        let (mut class_numbers, mut visible) = (FxHashMap::default(), FxHashMap::default());
        while let Some(&start) = walk.reached.get(summary.objects.len()) {
            let (object, old_class) = (&graph.objects[start.object], graph.class(start));
            let class = *class_numbers.entry(old_class).or_insert_with(|| {
                let Class { mut facts, ref joined_at, .. } = graph.classes[old_class];
                let place = is_key(old_class).then_some(summary.key.len());
                let first = Pointer { object: summary.objects.len(), offset: 0 };
                summary.key.extend(place.map(|_| first));
                visible.insert(old_class, place);
                facts -= Facts::PARAMETER;
                summary.classes.push(Class { facts, mixed_at: None, joined_at: joined_at.clone() });
                summary.classes.len() - 1
            });
            summary.objects.push(match graph.is_shared(start) {
                true => Object { class, period: 1, has_escaped: true, ..Object::default() },
                false => {
                    let from_start =
                        |offset: i64| reduce(offset.wrapping_sub(start.offset), object.period);
                    let slots =
                        object.slots.iter().map(|(&at, &to)| (from_start(at), walk.visit(to)));
                    Object { class, slots: slots.collect(), ..*object }
                }
            });
        }
        (summary, visible)
    }

    /// Adds a copy to a caller's graph. Returns what to add to each object's number.
    pub(super) fn instantiate(&self, graph: &mut Graph) -> usize {
        let (first_object, first_class) = (graph.objects.len(), graph.classes.len());
        self.classes.iter().for_each(|class| _ = graph.add_class(class.clone()));
        for mut object in self.objects.iter().cloned() {
            object.class += first_class;
            object.slots.values_mut().for_each(|slot| slot.object += first_object);
            graph.add_object(object);
        }
        first_object
    }

    /// For the functions of its own cycle, which could otherwise all leave an error to each other.
    pub(super) fn within_cycle(&self) -> Summary {
        let plain =
            |class: &Class| Class { facts: class.facts - Facts::REPORTED, ..Class::default() };
        Summary { classes: self.classes.iter().map(plain).collect(), ..self.clone() }
    }

    pub fn key_length(&self) -> usize {
        self.key.len()
    }

    /// Whether the function can be lowered only for callers that are known.
    pub fn needs_callers(&self) -> bool {
        let is_used = |slot: &Pointer| {
            self.classes[self.objects[slot.object].class].facts.contains(Facts::USED)
        };
        !self.key.is_empty()
            || self.takes_scratch && !self.is_kernel
            || self.objects.iter().flat_map(|object| object.slots.values()).any(is_used)
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    numbers: FxHashMap<usize, usize>,
    /// The first pointer that was met into each object. It becomes offset 0.
    reached: Vec<Pointer>,
}

impl Walk<'_> {
    fn visit(&mut self, pointer: Pointer) -> Pointer {
        let found = self.graph.find(pointer);
        let object = *self.numbers.entry(found.object).or_insert_with(|| {
            self.reached.push(found);
            self.reached.len() - 1
        });
        let period =
            if self.graph.is_shared(found) { 1 } else { self.graph.objects[found.object].period };
        Pointer {
            object,
            offset: reduce(found.offset.wrapping_sub(self.reached[object].offset), period),
        }
    }
}
