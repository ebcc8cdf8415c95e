//! Why a value may differ between work-items.

use super::expansion::IdFormula;
use super::observation::{Aspect, Observation};
use crate::diagnostic::Place;
use crate::lints::model::ByteRange;
use crate::lints::symbolic::Guards;

const MAX_SIGNS: usize = 16;
const MAX_SOURCES: usize = 32;
const MAX_INPUTS: usize = 64;

/// The value is uniform if there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Causes {
    /// The nearest source for each observation, and for none.
    pub sources: Vec<Guarded<DivergenceSource>>,
    pub inputs: Vec<Guarded<CallerInput>>,
}

/// A cause counts only if its guards hold, as when a flag chooses between an id and a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guarded<T> {
    pub cause: T,
    pub guards: Guards,
}

/// Where work-items come to differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DivergenceSource {
    pub place: Place,
    /// The builtin or the instruction.
    pub name: &'static str,
    /// They differ only if they do in this, which depends on the size of the group.
    pub observation: Option<Observation>,
}

/// Something that differs if a caller makes it so.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CallerInput {
    Param(u32),
    /// Bytes of the private memory that a parameter points at.
    Pointee {
        param: u32,
        bytes: ByteRange,
    },
    /// An expression of parameters, in which the caller's ids may cancel or fill a stride.
    Formula(IdFormula),
}

impl Causes {
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.inputs.is_empty()
    }

    pub fn len(&self) -> usize {
        self.sources.len() + self.inputs.len()
    }

    /// Whether the value differs for any arguments and any size of group.
    pub fn are_certain(&self) -> bool {
        self.sources.iter().any(|it| it.cause.observation.is_none() && it.guards.is_empty())
    }

    /// Adds causes that count only if `guards` hold too.
    pub fn add(&mut self, other: &Causes, guards: &Guards) {
        for source in &other.sources {
            self.add_source(source.cause.clone(), source.guards.clone().joined(guards));
        }
        for input in &other.inputs {
            self.add_input(input.cause.clone(), input.guards.clone().joined(guards));
        }
    }

    /// Adds a source, if it says something new and there is room.
    pub fn add_source(&mut self, source: DivergenceSource, guards: Guards) {
        let room = match &source.observation {
            // A sign is the most likely to be the same for all, so it is the first to be left out.
            Some(observation) if observation.aspect == Aspect::Sign => MAX_SIGNS,
            None if guards.is_empty() => usize::MAX,
            _ => MAX_SOURCES,
        };
        let covers = |old: &Guarded<DivergenceSource>| {
            old.cause.observation == source.observation && old.guards.follow_from(&guards)
        };
        if self.sources.len() < room && !self.sources.iter().any(covers) {
            self.sources.push(Guarded { cause: source, guards });
        }
    }

    /// Adds an input, if it says something new and there is room.
    pub fn add_input(&mut self, input: CallerInput, guards: Guards) {
        let covers =
            |old: &Guarded<CallerInput>| old.cause == input && old.guards.follow_from(&guards);
        if self.inputs.len() < MAX_INPUTS && !self.inputs.iter().any(covers) {
            self.inputs.push(Guarded { cause: input, guards });
        }
    }
}
