//! What the source says about a loop: `#pragma unroll`, and the promise that it ends.
//!
//! These hints are the properties of a *loop id*, an attachment of the branch that goes back to the
//! header. A pass that makes another branch the one to go back must move the id there.
//!
//! A shader's are in its loop's marker. Each of its loops must end, as Vulkan loses the device otherwise.

use rspirv::spirv::LoopControl;

use crate::analysis::{FlowGraph, LoopId};
use crate::ir::*;

/// The kind of the attachment. The name of each hint starts with this and a dot.
pub const LOOP_ID: &str = "llvm.loop";

/// The loop id of a block's terminator.
pub fn loop_id(function: &Function, block: BlockId) -> Option<&Md> {
    function.attachment(function.terminator(block), LOOP_ID)
}

pub fn set_loop_id(editor: &mut Editor, block: BlockId, id: Md) {
    editor.attach(editor.terminator(block), Symbol::new(LOOP_ID), id);
}

/// Whether a block's terminator has hints. An id without any only locates the loop for a debugger,
/// and so must decide nothing.
pub fn has_hints(function: &Function, block: BlockId) -> bool {
    loop_id(function, block).is_some_and(|id| !id.loop_properties().is_empty())
}

/// A hint without values, such as `unroll.disable`.
pub fn flag(name: &str) -> Md {
    Md::tuple([Md::string(&format!("{LOOP_ID}.{name}"))])
}

/// The hints of one loop.
pub struct LoopHints<'a> {
    function: &'a Function,
    latches: Vec<BlockId>,
    /// Present in a shader.
    control: Option<LoopControl>,
}

impl<'a> LoopHints<'a> {
    pub fn of(function: &'a Function, graph: &FlowGraph, id: LoopId) -> LoopHints<'a> {
        let marker = function.loop_of(graph.loops().header(id));
        let control = marker.map(|marker| LoopControl::from_bits_truncate(marker.control));
        LoopHints { function, latches: graph.loops().latches(&graph.cfg, id), control }
    }

    /// The values of a hint such as `unroll.count`, if any latch has it.
    pub fn get(&self, name: &str) -> Option<&'a [Md]> {
        self.latches.iter().find_map(|&latch| self.of_latch(latch, name))
    }

    pub fn has(&self, name: &str) -> bool {
        match (self.control, name) {
            (Some(control), "unroll.full") => control.contains(LoopControl::UNROLL),
            (Some(control), "unroll.disable") => control.contains(LoopControl::DONT_UNROLL),
            _ => self.get(name).is_some(),
        }
    }

    /// Whether the loop is promised to end or to have an effect. Two loops of the source may share
    /// a header, so each way back to it must have the promise.
    pub fn must_progress(&self) -> bool {
        self.control.is_some()
            || self.latches.iter().all(|&latch| self.of_latch(latch, "mustprogress").is_some())
    }

    fn of_latch(&self, latch: BlockId, name: &str) -> Option<&'a [Md]> {
        loop_id(self.function, latch)?.loop_properties().iter().find_map(|property| {
            let (key, values) = property.operands().split_first()?;
            let own_name = key.as_str()?.strip_prefix(LOOP_ID)?.strip_prefix('.')?;
            (own_name == name).then_some(values)
        })
    }
}
