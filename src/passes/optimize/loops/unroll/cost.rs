//! Whether to unroll a loop, and how far.
//!
//! There are two measures. A loop's *size* is its number of instructions, and bounds the work of
//! copying. Its *cost* is the [`cost`](crate::passes::optimize::cost::cost) of what is left of all
//! iterations once they are folded, and bounds the code that results.
//!
//! | The loop | Is unrolled | If |
//! |--|--|--|
//! | Has a constant trip count | In full | Its cost is at most [`MAX_COST`] |
//! | And indexes a private array that could then live in registers | In full | Its cost is at most [`MAX_COST_FREEING_ARRAY`] |
//! | Has a constant trip count, and a pragma for as many | In full | Its cost is at most [`MAX_REQUESTED_COST`] |
//! | Has `#pragma unroll N` | `N` times | `N` times its size is at most [`MAX_REQUESTED_COST`] |
//!
//! In each case the copies must fit into what is left of the function's budget for growth.

use super::refusal::Refusal;
use super::trips::{self, TripLimits};
use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::optimize::evaluate::PartialEvaluator;
use crate::passes::optimize::loop_hints::LoopHints;

const MAX_COST: usize = 160;
const MAX_COST_FREEING_ARRAY: usize = 1_200;
const MAX_REQUESTED_COST: usize = 32_768;
/// How many instructions unrolling may copy in one function, without and with a pragma.
const MAX_GROWTH: usize = 16_384;
const MAX_REQUESTED_GROWTH: usize = 1 << 19;

/// What the source asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Nothing,
    /// `#pragma nounroll`, or the mark of a loop that has been unrolled as far as was asked.
    Never,
    /// `#pragma unroll`
    Full,
    /// `#pragma unroll N`
    Count(usize),
}

impl Request {
    pub fn of(hints: &LoopHints) -> Request {
        let count = hints.get("unroll.count").and_then(|values| values.first()?.as_int());
        match count.and_then(|count| usize::try_from(count).ok()) {
            _ if hints.has("unroll.disable") => Request::Never,
            Some(1) => Request::Never,
            Some(count) => Request::Count(count),
            None if hints.has("unroll.full") || hints.has("unroll.enable") => Request::Full,
            None if hints.has("disable_nonforced") => Request::Never,
            None => Request::Nothing,
        }
    }

    pub fn asks_to_unroll(self) -> bool {
        matches!(self, Request::Full | Request::Count(_))
    }
}

#[derive(Clone, Copy)]
pub enum Unrolling {
    /// One copy for each time that the header can run. No loop is left.
    Full { trips: usize },
    /// The loop stays, and does so many of its old iterations in each new one.
    Partial { factor: usize },
}

impl Unrolling {
    pub fn copies(self) -> usize {
        match self {
            Unrolling::Full { trips } => trips,
            Unrolling::Partial { factor } => factor - 1,
        }
    }
}

/// A loop that may be copied.
pub struct Candidate<'c> {
    pub function: &'c Function,
    pub graph: &'c FlowGraph,
    pub id: LoopId,
    pub size: usize,
    pub request: Request,
}

impl Candidate<'_> {
    /// `growth` is how many instructions unrolling has copied in the function so far.
    pub fn decide(
        &self,
        growth: usize,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Unrolling, Refusal> {
        let room = self.room_for_copies(growth)?;
        let full = self.unroll_fully(room, evaluator);
        match self.request {
            Request::Count(factor @ 2..) if full.is_err() => self.unroll_partly(factor, room),
            _ => full,
        }
    }

    /// How many copies the function has room for. It makes the tests that need no evaluation.
    fn room_for_copies(&self, growth: usize) -> Result<usize, Refusal> {
        let attributes = self.function.signature.attributes;
        let max_growth = match self.request {
            Request::Never => return Err(Refusal::Disabled),
            Request::Nothing if attributes.has("optsize") || attributes.has("minsize") => {
                return Err(Refusal::SmallCode);
            }
            Request::Nothing if self.size > MAX_COST_FREEING_ARRAY => {
                return Err(Refusal::Large { limit: MAX_COST_FREEING_ARRAY });
            }
            Request::Nothing => MAX_GROWTH,
            Request::Full | Request::Count(_) => MAX_REQUESTED_GROWTH,
        };
        match max_growth.saturating_sub(growth) / self.size {
            0 => Err(Refusal::Growth),
            room => Ok(room),
        }
    }

    fn unroll_fully(
        &self,
        room: usize,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Unrolling, Refusal> {
        let limits = match self.request {
            Request::Count(count) => {
                TripLimits { iterations: room.min(count), cost: MAX_REQUESTED_COST }
            }
            Request::Full => TripLimits { iterations: room, cost: MAX_REQUESTED_COST },
            _ => TripLimits { iterations: room, cost: MAX_COST_FREEING_ARRAY },
        };
        let run = trips::evaluate(self.function, self.graph, self.id, limits, evaluator)?;
        let limit = if run.frees_array { MAX_COST_FREEING_ARRAY } else { MAX_COST };
        if run.cost > limit && !self.request.asks_to_unroll() {
            return Err(Refusal::Costly { cost: run.cost, limit });
        }
        Ok(Unrolling::Full { trips: run.trips })
    }

    fn unroll_partly(&self, factor: usize, room: usize) -> Result<Unrolling, Refusal> {
        if factor > room || factor * self.size > MAX_REQUESTED_COST {
            return Err(Refusal::Large { limit: MAX_REQUESTED_COST });
        }
        Ok(Unrolling::Partial { factor })
    }
}
