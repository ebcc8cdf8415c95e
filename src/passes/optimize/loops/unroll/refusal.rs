//! Why a loop was not unrolled. The remarks are made at the end, on the loops that are left.

use super::arrays::loops_that_keep_arrays;
use super::cost::{Aim, Request};
use super::{Decisions, decide_round};
use crate::analysis::{FlowGraph, LoopId, may_have_cycle};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::Function;
use crate::passes::optimize::loop_hints::LoopHints;
use crate::passes::optimize::remarks::{in_caller, loop_test};
use crate::passes::optimize::{PassState, is_kernel_code, may_change};
use crate::passes::{Context, Remark};

pub const NOT_UNROLLED: &str = "not-unrolled";

#[derive(Clone, Copy)]
pub enum Refusal {
    /// It is not what this pass is after, or an inner loop goes first.
    NotNow,
    /// By a pragma, or because it has been unrolled as far as one asked.
    Disabled,
    SmallCode,
    CannotCopy,
    Target,
    /// Its copies could not be written with a shader's constructs.
    Structure,
    TripCount,
    /// Too large to try.
    Large {
        limit: usize,
    },
    /// Its iterations were followed up to that cost.
    Long {
        limit: usize,
    },
    Iterations {
        most: usize,
    },
    Costly {
        cost: usize,
        limit: usize,
    },
    Growth,
    /// Nothing speaks against it in the end.
    Missed,
}

pub fn remark(function: &Function, context: &dyn Context) {
    remark_on_loops(function, context, Aim::Balance);
}

pub fn remark_for_speed(function: &Function, context: &dyn Context) {
    if is_kernel_code(function) {
        remark_on_loops(function, context, Aim::Speed);
    }
}

/// A loop that runs as often as the kernel's input says is no cause for a remark, unless a pragma
/// asks for more, or it keeps a private array in memory. Nor is one round a loop that stays.
fn remark_on_loops(function: &Function, context: &dyn Context, aim: Aim) {
    if !context.wants(Remark::Unroll) || !may_change(function) || !may_have_cycle(function) {
        return;
    }
    let pass = PassState::new(function, context);
    let graph = pass.graph();
    let is_requested = |id| Request::of(&LoopHints::of(&pass.editor, &graph, id)).asks_to_unroll();
    let Decisions { plans, mut refusals } = decide_round(&pass, &graph, aim, &mut 0);
    let missed = plans.iter().filter(|plan| is_requested(plan.id));
    refusals.extend(missed.map(|plan| (plan.id, Refusal::Missed)));
    let keeps_array = loops_that_keep_arrays(&pass, &graph);
    for (id, refusal) in refusals {
        let pragma_would_do = matches!(refusal, Refusal::Costly { .. } | Refusal::SmallCode)
            && graph.loops().is_innermost(id);
        if is_requested(id) || keeps_array[id] || pragma_would_do {
            refusal.remark(&pass, &graph, id);
        }
    }
}

impl Refusal {
    fn remark(self, pass: &PassState, graph: &FlowGraph, id: LoopId) {
        let Some(reason) = self.reason() else { return };
        let editor = &pass.editor;
        let test = loop_test(editor, graph, id);
        let message = format!("the loop is not unrolled: {reason}");
        let mut remark = Diagnostic::remark(NOT_UNROLLED, Place::of(editor, test), message);
        remark.notes.extend(in_caller(editor, test));
        let is_about_cost =
            matches!(self, Refusal::Costly { .. } | Refusal::Long { .. } | Refusal::SmallCode);
        if is_about_cost && !Request::of(&LoopHints::of(editor, graph, id)).asks_to_unroll() {
            remark = remark.help("`#pragma unroll` overrides the cost");
        }
        pass.context.remark(remark);
    }

    /// `None` if the author needs no telling.
    fn reason(self) -> Option<String> {
        Some(match self {
            Refusal::NotNow | Refusal::Disabled => return None,
            Refusal::SmallCode => "the function is optimised for size".into(),
            Refusal::CannotCopy => "it holds a call that must not be copied".into(),
            Refusal::Target => "the target has no phi for a value that is used after it".into(),
            Refusal::Structure => {
                "it is in a continue construct, or continues from a switch".into()
            }
            Refusal::TripCount => "its trip count is not a constant".into(),
            Refusal::Large { limit } => format!("it would have more than {limit} instructions"),
            Refusal::Long { limit } => format!("its iterations cost more than {limit}"),
            Refusal::Iterations { most } => {
                format!("the function has room for only {most} copies of it")
            }
            Refusal::Costly { cost, limit } => {
                format!("its iterations cost {cost}, and the limit is {limit}")
            }
            Refusal::Growth => "unrolling has grown the function too much already".into(),
            Refusal::Missed => {
                "the function had no room for it, or its trip count was found too late".into()
            }
        })
    }
}
