//! Whether to unroll a loop, and how far.
//!
//! There are two measures. A loop's *size* is its number of instructions, and bounds the work of
//! copying. Its *cost* is the [`cost`](crate::passes::optimize::cost::cost) of what is left of all
//! iterations once they are folded, and bounds the code that results.
//!
//! | Aim | The loop | Is unrolled | If |
//! |--|--|--|--|
//! | Balance | Has a constant trip count, or a small bound | In full | Its cost is at most [`MAX_COST`] |
//! | | And indexes a private array that could then live in registers | In full | Its cost is at most [`MAX_COST_FREEING_ARRAY`] |
//! | | Has a bounded trip count, and a pragma for as many | In full | Its cost is at most [`MAX_REQUESTED_COST`] |
//! | | Has `#pragma unroll N` | `N` times | `N` times its size is at most [`MAX_REQUESTED_COST`] |
//! | Arrays | Has a bounded trip count | In full | Its cost is at most [`MAX_REQUESTED_COST`] |
//! | Speed | Has a constant trip count, or a small bound | In full | Its cost is at most [`MAX_COST_FOR_SPEED`] |
//! | | And is an inner loop that loads only local memory | In full | Its cost is at most [`MAX_COST_ON_LOCAL_TILE`] |
//! | | Is innermost, has a counter, and is no row of a window | Up to [`MAX_FACTOR`] times | The copies cost at most [`MAX_ROUND_COST`] |
//! | Whole tiles | Loads, and has a small bound by `min` or `max` | By that bound, with a remainder | The copies cost at most [`MAX_COST`] |
//!
//! In each case the copies must fit into what is left of the function's budget for growth.

use super::refusal::Refusal;
use super::trips::{self, Evaluation, TripLimits};
use super::{Contents, remainder};
use crate::analysis::LoopId;
use crate::ir::*;
use crate::passes::optimize::cost::block_cost;
use crate::passes::optimize::evaluate::PartialEvaluator;
use crate::passes::optimize::loop_hints::LoopHints;
use crate::passes::optimize::loops::ValueLoops;
use crate::passes::optimize::loops::induction::Induction;
use crate::passes::optimize::{PassState, wants_small_code};

const MAX_COST: usize = 160;
const MAX_COST_FOR_SPEED: usize = 640;
const MAX_COST_ON_LOCAL_TILE: usize = 4_096;
const MAX_COST_FREEING_ARRAY: usize = 1_200;
const MAX_REQUESTED_COST: usize = 32_768;
/// A loop whose count is only bounded may mostly run far less often, and keeps a test in each copy.
const MAX_BOUNDED_TRIPS: usize = 9;
/// For unrolling in part, where no pragma gives the factor.
const MAX_FACTOR: usize = 8;
const MAX_ROUND_COST: usize = 320;
/// How many instructions unrolling may copy in one function: unasked, to free arrays, and for pragmas.
const MAX_GROWTH: usize = 16_384;
const MAX_GROWTH_FREEING_ARRAYS: usize = 32_768;
const MAX_REQUESTED_GROWTH: usize = 1 << 19;

/// What a pass unrolls for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Aim<'a> {
    /// What the source asks for, and what adds little code.
    Balance,
    /// Constant indices into these `alloca`s, which are sorted.
    FreeArrays(&'a [InstId]),
    /// Fewer tests, and more loads in flight at once.
    Speed,
    /// No test between the loads of a short loop that only an edge cuts shorter.
    WholeTiles,
}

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
    /// The loop stays, and does so many of its old iterations in each new one. Each copy keeps its
    /// tests, but for one that only the last copy can fail.
    Partial { factor: usize, passing_test: Option<Induction> },
    /// A new loop does so many iterations for each test, and the old one does the rest.
    WithRemainder { factor: usize, induction: Induction },
}

impl Unrolling {
    pub fn copies(self) -> usize {
        match self {
            Unrolling::Full { trips } => trips,
            Unrolling::Partial { factor, .. } => factor - 1,
            Unrolling::WithRemainder { factor, .. } => factor,
        }
    }
}

/// A loop that may be copied.
pub(super) struct Candidate<'c, 'a> {
    pub pass: &'c PassState<'a>,
    pub homes: &'c ValueLoops<'c>,
    pub id: LoopId,
    pub contents: Contents,
    pub request: Request,
    pub aim: Aim<'c>,
}

impl Candidate<'_, '_> {
    /// `growth` is how many instructions unrolling has copied in the function so far.
    pub fn decide(
        &self,
        growth: usize,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Unrolling, Refusal> {
        let room = self.room_for_copies(growth)?;
        if self.aim == Aim::WholeTiles {
            return self.unroll_whole_tile(room).ok_or(Refusal::NotNow);
        }
        let refusal = match self.unroll_fully(room, evaluator) {
            Ok(unrolling) => return Ok(unrolling),
            Err(refusal) => refusal,
        };
        match (self.request, self.aim) {
            (_, Aim::FreeArrays(_)) => Err(refusal),
            (Request::Count(factor @ 2..), _) => self.unroll_as_requested(factor, room),
            (_, Aim::Speed) => self.unroll_for_speed(room).ok_or(refusal),
            _ => Err(refusal),
        }
    }

    /// Whether only the hard limits apply.
    fn is_forced(&self) -> bool {
        self.request.asks_to_unroll() || matches!(self.aim, Aim::FreeArrays(_))
    }

    /// How many copies the function has room for. It makes the tests that need no evaluation.
    fn room_for_copies(&self, growth: usize) -> Result<usize, Refusal> {
        let max_growth = match self.request {
            Request::Never => return Err(Refusal::Disabled),
            Request::Nothing if wants_small_code(&self.pass.editor, self.pass.context.target()) => {
                return Err(Refusal::SmallCode);
            }
            Request::Nothing if self.is_forced() => MAX_GROWTH_FREEING_ARRAYS,
            Request::Nothing if self.contents.size > MAX_COST_FREEING_ARRAY => {
                return Err(Refusal::Large { limit: MAX_COST_FREEING_ARRAY });
            }
            Request::Nothing => MAX_GROWTH,
            Request::Full | Request::Count(_) => MAX_REQUESTED_GROWTH,
        };
        match max_growth.saturating_sub(growth) / self.contents.size {
            0 => Err(Refusal::Growth),
            room => Ok(room),
        }
    }

    fn induction(&self) -> Option<Induction> {
        Induction::of(&self.pass.editor, self.homes, self.id)
    }

    fn unroll_fully(
        &self,
        room: usize,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Unrolling, Refusal> {
        let iterations = match self.request {
            Request::Count(count) => room.min(count),
            _ => room,
        };
        let for_speed = match self.aim == Aim::Speed && self.works_on_local_tile() {
            true => MAX_COST_ON_LOCAL_TILE,
            false => MAX_COST_FOR_SPEED,
        };
        let cost = match self.aim {
            _ if self.is_forced() => MAX_REQUESTED_COST,
            Aim::Speed => for_speed.max(MAX_COST_FREEING_ARRAY),
            _ => MAX_COST_FREEING_ARRAY,
        };
        let limits = TripLimits { iterations, cost, most_trips: None };
        let run = match self.evaluate(limits, evaluator) {
            Err(Refusal::TripCount) => self.evaluate_up_to_bound(limits, evaluator)?,
            run => run?,
        };
        let limit = match self.aim {
            _ if run.frees_array => MAX_COST_FREEING_ARRAY,
            Aim::Speed => for_speed,
            _ => MAX_COST,
        };
        if run.cost > limit && !self.is_forced() {
            return Err(Refusal::Costly { cost: run.cost, limit });
        }
        Ok(Unrolling::Full { trips: run.trips })
    }

    /// Whether it is an inner loop that loads local memory and no other. Without it, the loop around
    /// it can fetch its next tile during the work on this one.
    fn works_on_local_tile(&self) -> bool {
        let (editor, loops) = (&self.pass.editor, self.homes.graph.loops());
        let spaces = self.pass.context.target().spaces();
        let is_local = |load: Load| {
            let space = editor.type_of(load.pointer).address_space();
            space.is_some_and(|space| spaces.is(space, SpaceKind::Local))
        };
        let code = loops.blocks(self.id).iter().flat_map(|&block| editor.code(block));
        let mut loads = code.filter_map(|inst| editor.as_load(inst)).peekable();
        loops.parent(self.id).is_some()
            && loops.is_innermost(self.id)
            && loads.peek().is_some()
            && loads.all(is_local)
    }

    fn evaluate(
        &self,
        limits: TripLimits,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Evaluation, Refusal> {
        trips::evaluate(&self.pass.editor, self.homes.graph, self.id, limits, evaluator)
    }

    fn evaluate_up_to_bound(
        &self,
        limits: TripLimits,
        evaluator: &mut PartialEvaluator,
    ) -> Result<Evaluation, Refusal> {
        /// Past this, a bound tells only the width of a type or of a mask.
        const MAX_MEANINGFUL_TRIPS: usize = 65;
        let most_trips = self.induction().and_then(|induction| induction.most_trips(self.pass));
        if most_trips.is_none_or(|trips| trips > MAX_MEANINGFUL_TRIPS) {
            return Err(Refusal::TripCount);
        }
        let run = self.evaluate(TripLimits { most_trips, ..limits }, evaluator)?;
        let is_worth_it = run.trips <= MAX_BOUNDED_TRIPS || run.frees_array || self.is_forced();
        if is_worth_it { Ok(run) } else { Err(Refusal::TripCount) }
    }

    fn unroll_as_requested(&self, factor: usize, room: usize) -> Result<Unrolling, Refusal> {
        if factor > room || factor * self.contents.size > MAX_REQUESTED_COST {
            return Err(Refusal::Large { limit: MAX_REQUESTED_COST });
        }
        let with_all_tests = Unrolling::Partial { factor, passing_test: None };
        Ok(self.with_one_test(factor).unwrap_or(with_all_tests))
    }

    fn unroll_for_speed(&self, room: usize) -> Option<Unrolling> {
        let loops = self.homes.graph.loops();
        if !loops.is_innermost(self.id) || self.contents.has_convergent_call || self.may_be_window()
        {
            return None;
        }
        let most = MAX_ROUND_COST.checked_div(self.iteration_cost())?.min(MAX_FACTOR).min(room);
        let factor = 1 << most.checked_ilog2().filter(|&log| log > 0)?;
        self.with_one_test(factor)
    }

    /// Whether it has an unknown count, within a loop that waits at no barrier. That is mostly a row
    /// of a small window, for which a main loop would only cost tests and registers.
    fn may_be_window(&self) -> bool {
        let (editor, loops) = (&self.pass.editor, self.homes.graph.loops());
        let Some(outer) = loops.parent(self.id) else { return false };
        let mut code = loops.own_blocks(outer).iter().flat_map(|&block| editor.code(block));
        self.induction().is_none_or(|induction| induction.exact_trips(self.pass).is_none())
            && !code.any(|inst| self.pass.calls.is_convergent(editor, inst))
    }

    /// The main loop runs once, for a work-item whose loop is not cut short.
    fn unroll_whole_tile(&self, room: usize) -> Option<Unrolling> {
        let (editor, loops) = (&self.pass.editor, self.homes.graph.loops());
        if !loops.is_innermost(self.id) || self.request == Request::Full {
            return None;
        }
        let induction = self.induction().filter(|it| it.is_clipped(self.pass))?;
        let trips = induction.most_trips(self.pass)?;
        let mut code = loops.blocks(self.id).iter().flat_map(|&block| editor.code(block));
        let is_worth_it = (2..=MAX_BOUNDED_TRIPS.min(room)).contains(&trips)
            && !matches!(self.request, Request::Count(count) if count < trips)
            && trips * self.iteration_cost() <= MAX_COST
            && code.any(|inst| editor.as_load(inst).is_some());
        if is_worth_it { self.with_one_test(trips) } else { None }
    }

    fn iteration_cost(&self) -> usize {
        let blocks = self.homes.graph.loops().blocks(self.id).iter();
        blocks.map(|&block| block_cost(&self.pass.editor, block)).sum()
    }

    /// Unrolls in part, so that the counter is tested once for `factor` iterations.
    fn with_one_test(&self, factor: usize) -> Option<Unrolling> {
        let induction = self.induction()?;
        if induction.exact_trips(self.pass).is_some_and(|trips| trips % factor == 0) {
            return Some(Unrolling::Partial { factor, passing_test: Some(induction) });
        }
        let can_have_remainder = !self.contents.has_convergent_call
            && self.pass.capabilities().has_free_control_flow()
            && remainder::is_possible(&self.pass.editor, &induction, factor);
        can_have_remainder.then_some(Unrolling::WithRemainder { factor, induction })
    }
}
