//! Why a value may differ between work-items.

use std::ops::Range;

use super::affine::Formula;
use super::spread::Spread;
use crate::diagnostic::Place;

/// Where work-items come to differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub place: Place,
    /// The builtin or the instruction.
    pub name: &'static str,
    /// They differ only if this does, which depends on the size of the group.
    pub spread: Option<Spread>,
}

/// Something that a caller decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Param(u32),
    /// Bytes of the private memory that a parameter points at.
    Memory(u32, Range<i64>),
    /// An expression of parameters, in which the caller's ids may cancel or fill a stride.
    Formula(Formula),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Causes {
    /// The nearest source for each spread, and for none.
    pub sources: Vec<Source>,
    pub inputs: Vec<Input>,
}

impl Causes {
    pub fn add(&mut self, other: &Causes) {
        other.sources.iter().for_each(|source| self.add_source(source.clone()));
        other.inputs.iter().for_each(|input| self.add_input(input.clone()));
    }

    pub fn add_source(&mut self, source: Source) {
        const MAX_SIGNS: usize = 16;
        let sources = &mut self.sources;
        // A sign is the most likely to be the same for all, so it is the first to be left out.
        let is_sign = source.spread.as_ref().is_some_and(|spread| spread.is_sign);
        let is_plain = source.spread.is_none();
        let room = if is_sign { MAX_SIGNS } else { 2 * MAX_SIGNS };
        if (is_plain || sources.len() < room)
            && sources.iter().all(|old| old.spread != source.spread)
        {
            sources.push(source);
        }
    }

    pub fn add_input(&mut self, input: Input) {
        const MAX_INPUTS: usize = 64;
        if self.inputs.len() < MAX_INPUTS && !self.inputs.contains(&input) {
            self.inputs.push(input);
        }
    }
}
