//! The parts of a loop that counts up by one: `for (i = start; i < bound; i++)`.

use crate::analysis::{LoopForest, LoopId};
use crate::ir::*;

/// A branch that stays in a loop while `tested < bound`, or while `tested != bound`. A value that
/// grows by one fails such a test in the end.
pub struct BoundTest {
    pub tested: Value,
    pub bound: Value,
}

impl BoundTest {
    /// The test at the end of one of the loop's blocks.
    pub fn of(
        function: &Function,
        loops: &LoopForest,
        id: LoopId,
        block: BlockId,
    ) -> Option<BoundTest> {
        let branch = function.as_cond_br(function.terminator(block))?;
        let compare = function.as_icmp(branch.condition.as_inst()?)?;
        let stays_if = match [branch.if_true, branch.if_false].map(|it| loops.contains(id, it)) {
            [true, false] => compare.predicate,
            [false, true] => compare.predicate.inverse(),
            _ => return None,
        };
        matches!(stays_if, IntPredicate::Ne | IntPredicate::Ult | IntPredicate::Slt)
            .then_some(BoundTest { tested: compare.left, bound: compare.right })
    }
}

/// What a header's phi takes from `latch`, if that is the phi plus one.
pub fn increment(function: &Function, phi: InstId, latch: BlockId) -> Option<Value> {
    let next = function.incoming_from(phi, latch)?;
    let Binary { op, left, right } = function.as_binary(next.as_inst()?)?;
    (op == BinaryOp::Add && left == phi.into() && function.as_int(right) == Some(1)).then_some(next)
}
