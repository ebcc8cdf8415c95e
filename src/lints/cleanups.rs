//! Edges that lead past the blocks in which clang ends a scope.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::callee::{Callee, Callees};
use super::flow::Edges;
use crate::ir::*;

/// A function's edges, with each way out of a scope leading straight to where it ends up.
///
/// clang sends `break`, `continue` and `return` through shared blocks that end the lifetimes of
/// variables and then switch on a number stored before. Taken literally, any of them could be any
/// other.
pub fn edges(function: &Function, callees: &Callees) -> Edges {
    let mut switches = Switches::default();
    let of_block = |block| match past_cleanups(function, callees, &mut switches, block) {
        Some(target) => [target].into_iter().collect(),
        None => function.successors(block).collect(),
    };
    function.block_ids().map(of_block).collect()
}

/// The cases of each switch that was met, as every block of a state machine leads to the same one.
#[derive(Default)]
struct Switches(FxHashMap<InstId, FxHashMap<u64, Value>>);

impl Switches {
    fn taken(&mut self, function: &Function, switch: InstId, number: u64) -> Option<BlockId> {
        let operands = function.operands(switch);
        let case = |case: &[Value]| Some((function.as_int(case[0])?, case[1]));
        let index = || operands[2..].chunks_exact(2).filter_map(case).collect();
        self.0.entry(switch).or_insert_with(index).get(&number).unwrap_or(&operands[1]).as_block()
    }
}

fn past_cleanups(
    function: &Function,
    callees: &Callees,
    switches: &mut Switches,
    block: BlockId,
) -> Option<BlockId> {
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
                at = switches.taken(function, switch, function.as_int(number)?)?;
                target = function.phis(at).next().is_none().then_some(at).or(target);
            }
            _ => break,
        }
    }
    target
}
