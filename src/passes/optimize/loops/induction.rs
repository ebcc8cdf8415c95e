//! Induction variables: a counter that moves by a fixed step, and the test that ends its loop.
//!
//! ```text
//! for (x = c - 1; x < c + 2; x++)         at most 3 iterations
//! for (i = 0; i < min(n, 4); i++)         at most 4
//! ```
//!
//! The bound on the trip count comes from how far apart the start and the bound can be: by a
//! constant, if both are one value plus a constant, or else by their ranges. It holds only if the
//! counter cannot wrap round before the test fails.

use std::ops::RangeInclusive;

use super::ValueLoops;
use crate::analysis::{KnownBits, LoopId};
use crate::builtins::Operation;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::builtin_calls::certain_builtin;

/// How many `min`s and `max`es deep a value is followed.
const MAX_DEPTH: u32 = 3;

/// The counter of a loop with one latch, which every iteration tests against an invariant bound.
#[derive(Clone, Copy)]
pub struct Induction {
    pub phi: InstId,
    pub start: Value,
    /// `add phi, step`
    pub increment: InstId,
    pub step: Value,
    /// Whether the test sees the increment, and not the phi.
    pub tests_next: bool,
    /// How the test widens the counter. The increment has the flag that makes this commute with it.
    pub extension: Option<CastOp>,
    /// The loop goes on while `counter predicate bound`.
    pub predicate: IntPredicate,
    pub bound: Value,
    /// The header or the latch.
    pub exiting: BlockId,
    pub latch: BlockId,
    /// The outcome of the branch that stays in the loop.
    pub stays_if: bool,
    /// The counter's position among the operands of the comparison.
    pub counter_position: usize,
}

impl Induction {
    pub fn of(function: &Function, homes: &ValueLoops, id: LoopId) -> Option<Induction> {
        let loops = homes.graph.loops();
        let [latch] = loops.latches(&homes.graph.cfg, id)[..] else { return None };
        let tested_in = |exiting| Induction::tested_in(function, homes, id, exiting, latch);
        tested_in(latch).or_else(|| tested_in(loops.header(id)))
    }

    fn tested_in(
        function: &Function,
        homes: &ValueLoops,
        id: LoopId,
        exiting: BlockId,
        latch: BlockId,
    ) -> Option<Induction> {
        let loops = homes.graph.loops();
        let branch = function.as_cond_br(function.terminator(exiting))?;
        let stays_if = loops.contains(id, branch.if_true);
        if stays_if == loops.contains(id, branch.if_false) {
            return None;
        }
        let ICmp { predicate, left, right } = function.as_icmp(branch.condition.as_inst()?)?;
        let predicate = if stays_if { predicate } else { predicate.inverse() };
        let (tested, predicate, bound) = match [left, right].map(|it| homes.is_invariant(it, id)) {
            [false, true] => (left, predicate, right),
            [true, false] => (right, predicate.swapped(), left),
            _ => return None,
        };
        function.type_of(bound).int_width().filter(|width| (8..=64).contains(width))?;
        let (counter, extension) = match function.as_cast(tested.as_inst()?) {
            Some(Cast { op: op @ (CastOp::SExt | CastOp::ZExt), value }) => (value, Some(op)),
            _ => (tested, None),
        };

        let is_counter = |&phi: &InstId| {
            [Some(phi.into()), function.incoming_from(phi, latch)].contains(&Some(counter))
        };
        let phi = function.phis(loops.header(id)).find(is_counter)?;
        let increment = function.incoming_from(phi, latch)?.as_inst()?;
        let step = match function.as_binary(increment)? {
            Binary { op: BinaryOp::Add, left, right } if left == phi.into() => right,
            Binary { op: BinaryOp::Add, left, right } if right == phi.into() => left,
            _ => return None,
        };
        let needed_flags = match extension {
            Some(CastOp::SExt) => Flags::NSW,
            Some(_) => Flags::NUW,
            None => Flags::empty(),
        };
        if function.incoming_count(phi) != 2
            || !homes.is_invariant(step, id)
            || !function[increment].flags.contains(needed_flags)
        {
            return None;
        }
        let (start, _) = function.incoming(phi).find(|&(_, source)| source != latch)?;
        Some(Induction {
            phi,
            start,
            increment,
            step,
            tests_next: counter != phi.into(),
            extension,
            predicate,
            bound,
            exiting,
            latch,
            stays_if,
            counter_position: usize::from(tested == right),
        })
    }

    /// Whether the predicate is one for counting up. `None` for `==` and `!=`.
    pub fn counts_up(&self) -> Option<bool> {
        use IntPredicate::*;
        match self.predicate {
            Slt | Sle | Ult | Ule => Some(true),
            Sgt | Sge | Ugt | Uge => Some(false),
            Eq | Ne => None,
        }
    }

    /// The step as the test sees it, if that is a constant.
    pub fn constant_step(&self, function: &Function) -> Option<i128> {
        let step = function.as_const(self.step)?;
        match self.extension {
            Some(CastOp::ZExt) => step.as_int().map(i128::from),
            _ => step.as_signed().map(i128::from),
        }
    }

    /// How often the header runs at most.
    pub fn most_trips(&self, pass: &PassState) -> Option<usize> {
        let bounds = [self.trips_to_equality(&pass.editor), self.trips_by_distance(pass)];
        bounds.into_iter().flatten().min()
    }

    /// How often the header runs, unless another exit is taken first.
    pub fn exact_trips(&self, pass: &PassState) -> Option<usize> {
        pass.editor.as_int(self.start).and(pass.editor.as_int(self.bound))?;
        match self.predicate {
            IntPredicate::Ne => self.trips_to_equality(&pass.editor),
            _ => self.trips_by_distance(pass),
        }
    }

    /// Whether a `min` or a `max` gives the start or the bound, as at the edge of an image.
    pub fn is_clipped(&self, pass: &PassState) -> bool {
        let is_signed = self.predicate.is_signed();
        let ranges = Ranges { pass, bits: KnownBits::default(), is_signed };
        [self.start, self.bound].into_iter().any(|end| ranges.extremum(end).is_some())
    }

    fn is_strict(&self) -> bool {
        use IntPredicate::*;
        matches!(self.predicate, Slt | Ult | Sgt | Ugt | Ne)
    }

    /// A strict test fails once the counter equals the bound, whatever has wrapped on the way.
    fn trips_to_equality(&self, function: &Function) -> Option<usize> {
        if !self.is_strict() || self.extension.is_some() {
            return None;
        }
        let step = self.constant_step(function)?;
        let distance = difference(function, self.start, self.bound)?;
        if distance.checked_rem(step)? != 0 {
            return None;
        }
        let passed_tests = usize::try_from(distance / step - i128::from(self.tests_next)).ok()?;
        passed_tests.checked_add(1)
    }

    fn trips_by_distance(&self, pass: &PassState) -> Option<usize> {
        let counts_up = self.counts_up()?;
        let step = self.constant_step(&pass.editor)?;
        if step == 0 || (step > 0) != counts_up {
            return None;
        }
        let is_signed = self.predicate.is_signed();
        let mut ranges = Ranges { pass, bits: KnownBits::default(), is_signed };
        let distance = match self.extension {
            Some(extension) if counts_up => {
                ranges.is_signed = extension == CastOp::SExt;
                let least_start = *ranges.of(self.start, MAX_DEPTH).start();
                ranges.is_signed = is_signed;
                // A negative number is a huge one to a test without sign.
                if least_start < 0 && !is_signed {
                    return None;
                }
                ranges.of(self.bound, MAX_DEPTH).end() - least_start
            }
            Some(_) => return None,
            None if self.may_wrap(&mut ranges, step) => return None,
            None if counts_up => ranges.distance(self.start, self.bound, MAX_DEPTH),
            None => ranges.distance(self.bound, self.start, MAX_DEPTH),
        };
        let last_passing = (distance - i128::from(self.is_strict())).div_euclid(step.abs());
        let passed_tests = (last_passing + 1 - i128::from(self.tests_next)).max(0);
        usize::try_from(passed_tests + 1).ok()
    }

    /// Whether a value that is tested may have wrapped round without becoming poison.
    fn may_wrap(&self, ranges: &mut Ranges, step: i128) -> bool {
        let flags = ranges.pass.editor[self.increment].flags;
        let is_promised = match ranges.is_signed {
            true => flags.contains(Flags::NSW),
            false => flags.contains(Flags::NUW) && step > 0,
        };
        if is_promised {
            return false;
        }
        let all = ranges.of_type(self.bound);
        let furthest =
            |range: RangeInclusive<i128>| if step > 0 { *range.end() } else { *range.start() };
        let last_passing = furthest(ranges.of(self.bound, MAX_DEPTH))
            - step.signum() * i128::from(self.is_strict());
        let start = furthest(ranges.of(self.start, MAX_DEPTH));
        !all.contains(&(last_passing + step)) || self.tests_next && !all.contains(&(start + step))
    }
}

/// `to - from` as a signed number, if both are the same value plus a constant.
fn difference(function: &Function, from: Value, to: Value) -> Option<i128> {
    let width = function.type_of(from).int_width()?;
    let [from, to] = [from, to].map(|value| Sum::of(function, value));
    (from.term == to.term)
        .then(|| sign_extend(to.constant.wrapping_sub(from.constant), width).into())
}

/// `term + constant`, which may wrap.
struct Sum {
    term: Option<Value>,
    constant: u64,
}

impl Sum {
    fn of(function: &Function, mut value: Value) -> Sum {
        if let Some(constant) = function.as_int(value) {
            return Sum { term: None, constant };
        }
        let mut constant = 0u64;
        for _ in 0..MAX_DEPTH {
            let Some(inst) = value.as_inst() else { break };
            let Some(Binary { op, left, right }) = function.as_binary(inst) else { break };
            let is_sum = op == BinaryOp::Add
                || op == BinaryOp::Or && function[inst].flags.contains(Flags::DISJOINT);
            let Some(addend) = function.as_int(right).filter(|_| is_sum) else { break };
            constant = constant.wrapping_add(addend);
            value = left;
        }
        Sum { term: Some(value), constant }
    }
}

/// What integers of at most 64 bits can be, all read either with or without sign.
struct Ranges<'r, 'a> {
    pass: &'r PassState<'a>,
    bits: KnownBits,
    is_signed: bool,
}

/// A call that picks one of its arguments by their order.
#[derive(Clone, Copy)]
enum Extremum {
    Min([Value; 2]),
    Max([Value; 2]),
}

impl Ranges<'_, '_> {
    fn width(&self, value: Value) -> u32 {
        self.pass.editor.type_of(value).int_width().expect("a counter is an integer")
    }

    fn of_type(&self, value: Value) -> RangeInclusive<i128> {
        let count = 1i128 << self.width(value);
        if self.is_signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    fn of(&mut self, value: Value, depth: u32) -> RangeInclusive<i128> {
        if depth > 0
            && let Some(extremum) = self.extremum(value)
        {
            let (Extremum::Min(arguments) | Extremum::Max(arguments)) = extremum;
            let [a, b] = arguments.map(|argument| self.of(argument, depth - 1));
            let pick = if matches!(extremum, Extremum::Min(_)) { i128::min } else { i128::max };
            return pick(*a.start(), *b.start())..=pick(*a.end(), *b.end());
        }
        if let Some([low, high]) = self.clamp_limits(value) {
            return *self.of(low, 0).start()..=*self.of(high, 0).end();
        }
        let width = self.width(value);
        let bits = self.bits.get(&self.pass.editor, value, width);
        match self.is_signed {
            true => bits.signed_min().into()..=bits.signed_max().into(),
            false => bits.min().into()..=bits.max().into(),
        }
    }

    /// The most that `high - low` can be.
    fn distance(&mut self, low: Value, high: Value, depth: u32) -> i128 {
        let mut most = self.of(high, depth).end() - self.of(low, depth).start();
        // If just one of the sums has wrapped, `high` is the lower.
        if let Some(difference @ 0..) = difference(&self.pass.editor, low, high) {
            most = most.min(difference);
        }
        let Some(depth) = depth.checked_sub(1) else { return most };
        if let Some(Extremum::Min(highs)) = self.extremum(high) {
            for high in highs {
                most = most.min(self.distance(low, high, depth));
            }
        } else if let Some(Extremum::Max(lows)) = self.extremum(low) {
            for low in lows {
                most = most.min(self.distance(low, high, depth));
            }
        }
        most
    }

    /// Those of a call of `clamp` with the same sign, if they are constants in the right order.
    fn clamp_limits(&mut self, value: Value) -> Option<[Value; 2]> {
        let (editor, call) = (&self.pass.editor, value.as_inst()?);
        let &[_, low, high] = editor.arguments(call) else { return None };
        let builtin = certain_builtin(editor, call, self.pass.context)?;
        let is_plain = builtin.operation() == Operation::Clamp
            && builtin.element()?.is_signed() == self.is_signed
            && [low, high].iter().all(|&it| it.is_const() && editor.type_of(it) == editor[call].ty);
        (is_plain && self.of(low, 0).end() <= self.of(high, 0).start()).then_some([low, high])
    }

    /// Only one that orders its arguments with the same sign.
    fn extremum(&self, value: Value) -> Option<Extremum> {
        use MathIntrinsic::{SMax, SMin, UMax, UMin};
        let (editor, call) = (&self.pass.editor, value.as_inst()?);
        let &[a, b] = editor.arguments(call) else { return None };
        let builtin = certain_builtin(editor, call, self.pass.context)?;
        let (is_min, is_signed) = match (builtin.math_intrinsic(), builtin.operation()) {
            (Some(which @ (SMin | UMin)), _) => (true, which == SMin),
            (Some(which @ (SMax | UMax)), _) => (false, which == SMax),
            (None, which @ (Operation::Min | Operation::Max)) => {
                (which == Operation::Min, builtin.element()?.is_signed())
            }
            _ => return None,
        };
        let is_alike = [a, b].iter().all(|&argument| editor.type_of(argument) == editor[call].ty);
        let extremum = if is_min { Extremum::Min([a, b]) } else { Extremum::Max([a, b]) };
        (is_alike && is_signed == self.is_signed).then_some(extremum)
    }
}
