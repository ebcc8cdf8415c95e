//! Why a value may differ between work-items.

use std::ops::Range;

use super::affine::Formula;
use super::expr::Expr;
use super::guards::{Guards, asks_less, both};
use super::spread::{Aspect, Spread};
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
    MemorySummary(u32, Range<i64>),
    /// An expression of parameters, in which the caller's ids may cancel or fill a stride.
    Formula(Formula),
}

/// A cause counts only if its guards hold, as when a flag chooses between an id and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Causes {
    /// The nearest source for each spread, and for none.
    pub sources: Vec<(Source, Guards)>,
    pub inputs: Vec<(Input, Guards)>,
}

impl Causes {
    /// Adds causes that count only if `guards` hold too.
    pub fn add(&mut self, other: &Causes, guards: &[Expr]) {
        for (source, own) in &other.sources {
            self.add_source(source.clone(), both(own.clone(), guards));
        }
        for (input, own) in &other.inputs {
            self.add_input(input.clone(), both(own.clone(), guards));
        }
    }

    pub fn add_source(&mut self, source: Source, guards: Guards) {
        const MAX_SIGNS: usize = 16;
        let room = match &source.spread {
            // A sign is the most likely to be the same for all, so it is the first to be left out.
            Some(spread) if spread.aspect == Aspect::Sign => MAX_SIGNS,
            None if guards.is_empty() => usize::MAX,
            _ => 2 * MAX_SIGNS,
        };
        let covers =
            |old: &(Source, Guards)| old.0.spread == source.spread && asks_less(&old.1, &guards);
        if self.sources.len() < room && !self.sources.iter().any(covers) {
            self.sources.push((source, guards));
        }
    }

    pub fn add_input(&mut self, input: Input, guards: Guards) {
        const MAX_INPUTS: usize = 64;
        let covers = |old: &(Input, Guards)| old.0 == input && asks_less(&old.1, &guards);
        if self.inputs.len() < MAX_INPUTS && !self.inputs.iter().any(covers) {
            self.inputs.push((input, guards));
        }
    }
}
