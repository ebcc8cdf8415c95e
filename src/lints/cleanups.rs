//! Edges that lead past the blocks in which clang ends a scope.

use smallvec::SmallVec;

use super::callee::{Callee, Callees};
use super::flow::{Edges, taken};
use crate::ir::*;

/// A function's edges, with each way out of a scope leading straight to where it ends up.
///
/// clang sends `break`, `continue` and `return` through shared blocks that end the lifetimes of
/// variables and then switch on a number stored before. Taken literally, any of them could be any
/// other.
pub fn edges(function: &Function, callees: &Callees) -> Edges {
    let of_block = |block| match past_cleanups(function, callees, block) {
        Some(target) => [target].into_iter().collect(),
        None => function.successors(block).collect(),
    };
    function.block_ids().map(of_block).collect()
}

fn past_cleanups(function: &Function, callees: &Callees, block: BlockId) -> Option<BlockId> {
    /// Deeper than any nest of scopes; it ends a cycle of empty blocks.
    const MAX_HOPS: usize = 256;
    let code = |block: BlockId| {
        function[block].insts.iter().rev().copied().filter(|&inst| match function[inst].op {
            Op::Debug(..) => false,
            Op::Cast(CastOp::BitCast) => !function[inst].ty.is_pointer(),
            Op::Call(_) => callees.of(function, inst) != Callee::Marker,
            _ => true,
        })
    };
    let mut last = code(block);
    let jump = last.next().filter(|&jump| function[jump].op == Op::Br)?;
    let store = last.next().filter(|&store| matches!(function[store].op, Op::Store(_)))?;
    let (number, slot) = (function.operands(store)[0], function.operands(store)[1]);
    function.as_int(number)?;
    slot.as_inst().filter(|&slot| function[slot].op.is_alloca())?;

    let (mut at, mut target) = (function.operands(jump)[0].as_block()?, None);
    for _ in 0..MAX_HOPS {
        let rest: SmallVec<[InstId; 3]> = code(at).take(3).collect();
        match rest[..] {
            [jump] if function[jump].op == Op::Br => at = function.operands(jump)[0].as_block()?,
            [switch, load]
                if function[switch].op == Op::Switch
                    && matches!(function[load].op, Op::Load(_))
                    && function[load].ty == function.type_of(number)
                    && function.operands(switch)[0] == load.into()
                    && function.operands(load)[0] == slot =>
            {
                at = taken(function, switch, function.as_int(number)?)?;
                target = function.phis(at).next().is_none().then_some(at).or(target);
            }
            _ => break,
        }
    }
    target
}
