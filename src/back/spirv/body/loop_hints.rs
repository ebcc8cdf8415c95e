//! Passing `#pragma unroll` and `#pragma nounroll` on to the driver.
//!
//! The IR has a hint on a loop's back edge. SPIR-V has it in an `OpLoopMerge` in the header, which
//! also names the loop's latch and its merge block. The header must dominate that block, and no other
//! loop may name it, so it is a new one on an edge that leaves the loop.

use rspirv::spirv::LoopControl;

use crate::analysis::{Edge, FlowGraph};
use crate::ir::*;

#[derive(Clone, Copy)]
pub struct HintedLoop {
    pub header: BlockId,
    pub latch: BlockId,
    /// It starts at a conditional branch, as no other loop's does.
    pub exit: Edge,
    pub control: LoopControl,
}

/// A loop that no conditional branch leaves loses its hint.
pub fn hinted_loops(function: &Function, graph: &FlowGraph) -> Vec<HintedLoop> {
    let mut hinted = Vec::new();
    let (mut headers, mut exiting) = (function.block_set(), function.block_set());
    for &latch in &graph.cfg.order {
        let Some(control) = control(function, function.terminator(latch)) else { continue };
        let loops = graph.loops();
        let mut entered = function.successors(latch).filter_map(|header| loops.headed_by(header));
        let Some(closed) = entered.find(|&it| loops.contains(it, latch)) else { continue };
        let is_free = |edge: &Edge| {
            !exiting.contains(edge.from)
                && function[function.terminator(edge.from)].op == Op::CondBr
        };
        let Some(exit) = loops.exits(function, closed).into_iter().find(is_free) else { continue };
        let header = loops.header(closed);
        if headers.insert(header) {
            exiting.insert(exit.from);
            hinted.push(HintedLoop { header, latch, exit, control });
        }
    }
    hinted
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
