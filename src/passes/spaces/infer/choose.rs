//! Reads each pointer's space, and the summary for callers, off the finished graph.

use super::{Inference, StoredPointers};
use crate::builtins::Space;
use crate::passes::spaces::graph::{ClassFacts, ClassId};
use crate::passes::spaces::report::{self, Reason};
use crate::passes::spaces::{
    Analysis, Choice, Position, Purpose, Summary, has_one_width, is_generic,
};

/// Each call copies its callee's summary, so they could double at every level.
const MAX_SUMMARY_OBJECTS: usize = 4096;

impl Inference<'_> {
    pub(super) fn choose_spaces(mut self, analysis: &mut Analysis, stored: StoredPointers) {
        if stored == StoredPointers::Hidden || self.has_too_large_summary() {
            for pointer in self.interface.pointers() {
                self.graph.escape(pointer);
            }
        }
        self.graph.propagate_to_slots();
        match self.purpose {
            Purpose::Lower => self.choose_all(analysis),
            Purpose::Optimize => self.choose_proven(analysis),
        }
    }

    fn has_too_large_summary(&self) -> bool {
        if self.graph.objects.len() <= MAX_SUMMARY_OBJECTS {
            return false;
        }
        let (summary, _) = Summary::of(&self.graph, &self.interface, |_| false);
        summary.object_count() > MAX_SUMMARY_OBJECTS
    }

    /// Gives every pointer a space, or else an error.
    fn choose_all(mut self, analysis: &mut Analysis) {
        let function = self.function;
        self.find_moved_pointers();
        if let Some(need) = self.needs.first()
            && !has_one_width(self.cx.target())
        {
            self.errors.push(Reason::Widths.at(report::place(function, need.inst)));
        }
        self.errors.extend(report::conflicts(function, &mut self.graph, &self.needs, &self.values));

        // The spaces in the signature are in the key whatever is known of them.
        let in_signature = self.generic_classes_in_signature();
        let (summary, visible) = Summary::of(&self.graph, &self.interface, |class| {
            let facts = self.graph.classes[class].facts;
            facts.contains(ClassFacts::USED) && facts.is_open() || in_signature.contains(&class)
        });
        // A class that callers can see may yet get its origin from them.
        self.needs.retain(|need| !visible.contains_key(&self.graph.class(need.pointer)));
        self.errors.extend(report::without_origin(function, &mut self.graph, &self.needs));

        for (position, pointer) in self.positions {
            let facts = self.graph.facts(pointer);
            let in_key = visible.get(&self.graph.class(pointer)).and_then(|it| it.place_in_key);
            let choice = match (facts.spaces().next(), in_key) {
                // Local memory allows the most, so this leads to no further errors.
                _ if facts.is_unresolvable() => Choice::Fixed(Space::Local),
                (Some(space), _) => Choice::Fixed(space),
                (None, Some(index)) => Choice::Key(index),
                // It is only ever null, or only passed on, and so fits any space.
                (None, None) => Choice::Fixed(Space::Global),
            };
            analysis.choices.insert(position, choice);
        }
        analysis.summary = summary;
        analysis.errors = self.errors;
    }

    /// A `global` pointer changes its type if it points into a variable that moves.
    fn find_moved_pointers(&mut self) {
        for inst in self.function.inst_ids() {
            if let Some(pointer) = self.values[inst]
                && Space::of(self.function[inst].ty) == Some(Space::Global)
                && self.graph.facts(pointer).contains(ClassFacts::of(Space::Constant))
            {
                self.need(inst, Position::Value(inst.into()), pointer);
            }
        }
    }

    /// A kernel has none, as the host calls it with one signature.
    fn generic_classes_in_signature(&self) -> Vec<ClassId> {
        let signature = self.function.signature;
        if signature.is_kernel() {
            return Vec::new();
        }
        let params = signature.params().iter().copied().zip(self.interface.params.iter().copied());
        let all = params.chain([(signature.result(), self.interface.result)]);
        let generic = all.filter_map(|(ty, pointer)| pointer.filter(|_| is_generic(ty)));
        generic.map(|pointer| self.graph.class(pointer)).collect()
    }

    /// A caller may add any space to a class that it can see, so only callers decide those.
    fn choose_proven(self, analysis: &mut Analysis) {
        let (summary, visible) = Summary::of(&self.graph, &self.interface, |class| {
            let facts = self.graph.classes[class].facts;
            facts.contains(ClassFacts::USED) && !facts.is_unresolvable()
        });
        for (position, pointer) in self.positions {
            let facts = self.graph.facts(pointer);
            let choice = match visible.get(&self.graph.class(pointer)) {
                Some(class) => class.place_in_key.map(Choice::Key),
                None if facts.is_unresolvable() => None,
                None => facts.spaces().next().map(Choice::Fixed),
            };
            if let Some(choice) = choice {
                analysis.choices.insert(position, choice);
            }
        }
        analysis.summary = summary;
    }
}
