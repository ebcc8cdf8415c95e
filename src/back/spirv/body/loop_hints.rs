//! Passing `#pragma unroll` and `#pragma nounroll` on to the driver.
//!
//! The IR has a hint on a loop's back edge. SPIR-V has it in an `OpLoopMerge` in the header, which
//! also names the loop's latch and a block after the loop that no other loop names. A loop that has
//! no such blocks loses its hint.

use rspirv::spirv::LoopControl;

use crate::analysis::FlowGraph;
use crate::ir::*;

#[derive(Clone, Copy)]
pub struct LoopMerge {
    pub exit: BlockId,
    pub latch: BlockId,
    pub control: LoopControl,
}

/// For the header of each loop that has a hint.
pub fn merges(function: &Function, graph: &FlowGraph) -> BlockMap<Option<LoopMerge>> {
    let mut merges = BlockMap::new();
    let mut is_named = function.block_set();
    for &latch in &graph.cfg.order {
        let Some(control) = control(function, function.terminator(latch)) else { continue };
        let loops = graph.loops();
        let closed = function.successors(latch).filter_map(|header| loops.headed_by(header));
        let Some(hinted) = closed.filter(|&it| loops.contains(it, latch)).last() else { continue };
        let header = loops.header(hinted);
        let is_free = |&exit: &BlockId| {
            !is_named.contains(exit) && graph.dominators().dominates(header, exit)
        };
        let exit = loops.exits(function, hinted).into_iter().map(|edge| edge.to).find(is_free);
        if let (Some(exit), None) = (exit, merges[header]) {
            is_named.insert(exit);
            merges[header] = Some(LoopMerge { exit, latch, control });
        }
    }
    merges
}

/// A count other than 1 is left out, as it needs SPIR-V 1.4.
fn control(function: &Function, terminator: InstId) -> Option<LoopControl> {
    let properties = function.attachment(terminator, "llvm.loop")?.loop_properties();
    properties.iter().find_map(|property| {
        let (name, values) = property.operands().split_first()?;
        match name.as_str()?.strip_prefix("llvm.loop.unroll.")? {
            "disable" => Some(LoopControl::DONT_UNROLL),
            "count" if values.first()?.as_int() == Some(1) => Some(LoopControl::DONT_UNROLL),
            "enable" | "full" => Some(LoopControl::UNROLL),
            _ => None,
        }
    })
}
