//! Why a loop was not unrolled.

use super::arrays::loops_that_index_any;
use super::cost::Request;
use crate::analysis::{FlowGraph, LoopId};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, InstId};
use crate::passes::optimize::PassState;
use crate::passes::optimize::loop_hints::LoopHints;
use crate::passes::optimize::remarks::in_caller;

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
}

/// A loop that runs as often as the kernel's input says is no cause for a remark, unless a pragma
/// asks for more, or it keeps a private array in memory.
pub fn remark_on_all(pass: &PassState, refusals: &[(LoopId, Refusal)]) {
    let (editor, graph) = (&pass.editor, pass.graph());
    let indexes_array = loops_that_index_any(pass, &graph);
    for &(id, refusal) in refusals {
        let is_requested = Request::of(&LoopHints::of(editor, &graph, id)).asks_to_unroll();
        let pragma_would_do = matches!(refusal, Refusal::Costly { .. } | Refusal::SmallCode);
        if is_requested || indexes_array[id] || pragma_would_do {
            refusal.remark(pass, &graph, id);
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
        })
    }
}

/// The branch that has the line of the loop's test: the header's, or in a `do` loop the latch's.
fn loop_test(function: &Function, graph: &FlowGraph, id: LoopId) -> InstId {
    let loops = graph.loops();
    let mut latches = loops.latches(&graph.cfg, id).into_iter();
    let exiting = latches.find(|&latch| loops.is_exiting(function, id, latch));
    function.terminator(exiting.unwrap_or(loops.header(id)))
}
