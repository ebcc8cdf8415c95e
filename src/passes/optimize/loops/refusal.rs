//! Why a loop was not unrolled.

use super::Nest;
use crate::diagnostic::{Diagnostic, Place};
use crate::passes::optimize::PassState;
use crate::passes::optimize::remarks::in_caller;

pub enum Refusal {
    /// By a pragma, or because it has been unrolled as far as one asked.
    Disabled,
    SmallCode,
    CannotCopy,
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

impl Refusal {
    pub fn remark(&self, pass: &PassState, nest: &Nest, number: usize) {
        let why = match *self {
            Refusal::Disabled => return,
            Refusal::SmallCode => "the function is optimised for size".into(),
            Refusal::CannotCopy => "it holds a call that must not be copied".into(),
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
        };
        // The header's branch has the line of the loop's test. A `do` loop has it in its latch.
        let (editor, header) = (&pass.editor, nest.loops.all[number].header);
        let latches = nest.loops.latches(&nest.cfg, number);
        let leaves =
            |block: &_| editor.successors(*block).any(|to| !nest.loops.contains(number, to));
        let test = latches.into_iter().find(leaves).unwrap_or(header);
        let branch = editor.terminator(test);
        let message = format!("the loop is not unrolled: {why}");
        let mut remark = Diagnostic::remark("not-unrolled", Place::of(editor, branch), message);
        remark.notes.extend(in_caller(editor, branch));
        let is_asked = ["unroll.full", "unroll.enable", "unroll.count"]
            .iter()
            .any(|hint| nest.hint(editor, number, hint).is_some());
        pass.context.remark(match self {
            Refusal::Costly { .. } | Refusal::Long { .. } | Refusal::SmallCode if !is_asked => {
                remark.help("`#pragma unroll` overrides the cost")
            }
            _ => remark,
        });
    }
}
