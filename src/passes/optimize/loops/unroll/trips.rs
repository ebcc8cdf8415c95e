//! Finds a loop's trip count by running it on the values that are known.
//!
//! Any recurrence will do, such as `i *= 2`, and the same run tells what the iterations cost once
//! they are folded. A branch that the known values do not decide counts as going both ways, so the
//! result is how often the header runs *at most*. A count that only the
//! [induction variable](crate::passes::optimize::loops::induction) bounds is passed in.

use super::blocks_in_order;
use super::private_arrays::indexes_private_array;
use super::refusal::Refusal;
use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;
use crate::passes::optimize::evaluate::{PartialEvaluator, PartialValue};

/// Where the evaluation gives up.
#[derive(Clone, Copy)]
pub struct TripLimits {
    /// Of the body. A loop that tests at its top runs its header once more.
    pub iterations: usize,
    pub cost: usize,
    /// How often the header is known to run at most.
    pub most_trips: Option<usize>,
}

/// A loop, run to its end.
pub struct Evaluation {
    /// How often the header runs at most.
    pub trips: usize,
    /// Of all iterations together.
    pub cost: usize,
    /// Whether a private array that the loop indexes could then live in registers.
    pub frees_array: bool,
}

pub fn evaluate(
    function: &Function,
    graph: &FlowGraph,
    id: LoopId,
    limits: TripLimits,
    evaluator: &mut PartialEvaluator,
) -> Result<Evaluation, Refusal> {
    let blocks = blocks_in_order(graph, id);
    let outcome = run_iterations(function, graph, id, &blocks, limits, evaluator);
    let accesses = evaluator.take_private_accesses();
    // What the last iteration left must not pass for a constant in another loop.
    for &inst in blocks.iter().flat_map(|&block| &function[block].insts) {
        evaluator.set_value(inst, PartialValue::Unknown);
    }
    let mut evaluation = outcome?;
    evaluation.cost += accesses.kept;
    evaluation.frees_array =
        accesses.removed > 0 && indexes_private_array(function, &blocks, evaluator);
    Ok(evaluation)
}

/// Leaves accesses of private memory out of the result, as the evaluator counts those apart.
fn run_iterations(
    function: &Function,
    graph: &FlowGraph,
    id: LoopId,
    blocks: &[BlockId],
    limits: TripLimits,
    evaluator: &mut PartialEvaluator,
) -> Result<Evaluation, Refusal> {
    let loops = graph.loops();
    let header = loops.header(id);
    let latches = loops.latches(&graph.cfg, id);
    let phis: Vec<InstId> = function.phis(header).collect();
    let mut phi_values: Vec<PartialValue> =
        phis.iter().map(|&phi| evaluator.merge(phi, |from| !loops.contains(id, from))).collect();
    let mut cost = 0;
    for trips in 1..=limits.iterations + 1 {
        for (&phi, value) in phis.iter().zip(&phi_values) {
            evaluator.set_value(phi, value.clone());
        }
        let decided_before = evaluator.decided_branches();
        let iteration_cost = evaluator.run(blocks, limits.cost - cost);
        cost += iteration_cost.ok_or(Refusal::Long { limit: limits.cost })?;
        let goes_on = latches.iter().any(|&latch| evaluator.may_take(latch, header));
        if !goes_on || limits.most_trips == Some(trips) {
            return Ok(Evaluation { trips, cost, frees_array: false });
        }
        let comes_back = |from| loops.contains(id, from) && evaluator.may_take(from, header);
        let next_values: Vec<PartialValue> =
            phis.iter().map(|&phi| evaluator.merge(phi, comes_back)).collect();
        // If no branch was decided, or nothing that is known changes, no end is in sight.
        let is_stuck = evaluator.decided_branches() == decided_before || next_values == phi_values;
        if is_stuck && limits.most_trips.is_none() {
            return Err(Refusal::TripCount);
        }
        phi_values = next_values;
    }
    Err(Refusal::Iterations { most: limits.iterations })
}
