//! How often a counted loop runs, as an expression of the parameters.
//!
//! A loop is counted if its only way out, at its top or its bottom, compares a counter with a bound
//! that the counter moves towards.

use super::{Expr, SymbolicExecution};
use crate::analysis::LoopId;
use crate::ir::fold::integer;
use crate::ir::*;
use crate::lints::model::FunctionModel;

pub(super) struct TripCount {
    /// Whether the loop's test lets it go on the first time.
    pub is_entered: Expr,
    /// How often it does so in all, if it does at first.
    pub passes: Expr,
    pub tests_at_bottom: bool,
}

/// The loop goes on while `counter predicate bound`.
struct ExitTest {
    counter: Value,
    predicate: IntPredicate,
    bound: Value,
    step: i64,
    is_at_bottom: bool,
}

impl SymbolicExecution<'_> {
    pub(super) fn trip_count(&self, id: LoopId) -> Option<TripCount> {
        use IntPredicate::*;
        let test = ExitTest::of(self.model, id)?;
        // What to add to the bound for the last value that passes.
        let to_last = match test.predicate {
            Slt | Ult if test.step > 0 => -1,
            Sgt | Ugt if test.step < 0 => 1,
            Sle | Ule if test.step > 0 => 0,
            Sge | Uge if test.step < 0 => 0,
            _ => return None,
        };
        let (start, bound) = self.start_and_bound(id, &test)?;
        let width = integer::width(self.model.function.type_of(test.counter))?;
        let is_entered = start.clone().compare(test.predicate, bound.clone(), width)?;

        // passes = (bound + to_last - start + step) / step
        let extend = if test.predicate.is_signed() { CastOp::SExt } else { CastOp::ZExt };
        let distance =
            bound.cast(extend, width, 64)?.binary(BinaryOp::Sub, start.cast(extend, width, 64)?)?;
        let rounding = Expr::signed(test.step.checked_add(to_last)?);
        let mut passes = distance.binary(BinaryOp::Add, rounding)?;
        if test.step != 1 {
            passes = passes.binary(BinaryOp::SDiv, Expr::signed(test.step))?;
        }
        Some(TripCount { is_entered, passes, tests_at_bottom: test.is_at_bottom })
    }

    /// The two sides of the loop's first test.
    fn start_and_bound(&self, id: LoopId, test: &ExitTest) -> Option<(Expr, Expr)> {
        let header = self.model.flow.loops().header(id);
        let outer: Vec<LoopId> =
            self.in_last_iteration.iter().copied().filter(|&other| other < id).collect();
        let first = SymbolicExecution::new(self.model, header, &outer);
        // The bound is worked out as if before the loop, so it cannot depend on the iteration.
        let preheader = self.model.flow.dominators.parent(header);
        let before = SymbolicExecution::new(self.model, preheader, &outer);
        // Their loops have bounds too, so each gets only a share.
        let fuel = self.fuel.get().checked_sub(1)? / 4;
        first.fuel.set(fuel);
        before.fuel.set(fuel);

        let sides = (first.value(test.counter)?, before.value(test.bound)?);
        for used in [first.outermost_loop.get(), before.outermost_loop.get()].into_iter().flatten()
        {
            self.note_dependence_on(used);
        }
        Some(sides)
    }
}

impl ExitTest {
    fn of(model: &FunctionModel, id: LoopId) -> Option<ExitTest> {
        let function = model.function;
        let ends = model.flow.loop_ends(id);
        let &[exiting] = &ends.exiting[..] else { return None };
        let is_at_bottom = ends.latches == [exiting];
        if !is_at_bottom && exiting != model.flow.loops().header(id) {
            return None;
        }
        let branch = function.as_cond_br(function.terminator(exiting))?;
        let ICmp { predicate, left, right } =
            function.as_icmp(model.resolve(branch.condition).as_inst()?)?;
        let goes_on_if_true = model.flow.loops().contains(id, branch.if_true);
        let predicate = if goes_on_if_true { predicate } else { predicate.inverse() };

        let (counter, predicate, bound) = match step_of(model, id, left) {
            Some(_) => (left, predicate, right),
            None => (right, predicate.swapped(), left),
        };
        let step = step_of(model, id, counter)?;
        let predicate = match (predicate, step) {
            (IntPredicate::Ne, 1) => IntPredicate::Slt,
            (IntPredicate::Ne, -1) => IntPredicate::Sgt,
            _ => predicate,
        };
        Some(ExitTest { counter, predicate, bound, step, is_at_bottom })
    }
}

/// The step of a value that is a counter of the loop, or one plus a constant.
fn step_of(model: &FunctionModel, id: LoopId, value: Value) -> Option<i64> {
    let mut phi = model.resolve_int(value);
    if let Some(sum) = phi.as_inst().and_then(|inst| model.function.as_binary(inst))
        && sum.op == BinaryOp::Add
        && model.int(sum.right).is_some()
    {
        phi = model.resolve_int(sum.left);
    }
    model.counter(phi).filter(|counter| counter.loop_id == id).map(|counter| counter.step)
}
