//! Structured control flow.
//!
//! A header block has a marker that names where its construct ends. A marker is no edge, so the
//! control-flow graph is that of the branches alone. A merge block or continue target that nothing
//! reaches is no block of the function: the marker has `undef` in its place, and the writer makes one.
//!
//! ```text
//! header:
//!   %i = phi ...
//!   loop_merge %done, %next, 0       ; before all other code
//!   ...
//!   selection_merge %joined, 0       ; after all other code
//!   br %c, %then, %joined
//! ```
//!
//! So a block may head both a loop and a selection, and splitting it leaves each marker in the
//! right half. The writer splits what SPIR-V cannot have in one block.

use crate::ir::{BlockId, Const, Function, InstId, Op, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct SelectionMerge {
    pub marker: InstId,
    /// `None` if nothing reaches it.
    pub merge: Option<BlockId>,
    /// SPIR-V's mask of hints.
    pub control: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct LoopMerge<'a> {
    pub marker: InstId,
    /// `None` if nothing reaches it.
    pub merge: Option<BlockId>,
    /// `None` if nothing reaches it, so that the body runs once.
    pub continue_target: Option<BlockId>,
    /// SPIR-V's mask of hints.
    pub control: u32,
    /// Those of the hints, as `i32` constants.
    pub parameters: &'a [Value],
}

/// What a marker has in place of a block that nothing reaches.
pub fn no_block() -> Const {
    Const::undef(Type::LABEL)
}

impl Function {
    pub fn as_selection_merge(&self, marker: InstId) -> Option<SelectionMerge> {
        let (Op::SelectionMerge, &[merge, control]) = (self[marker].op, self.operands(marker))
        else {
            return None;
        };
        let control = self.as_int(control)? as u32;
        Some(SelectionMerge { marker, merge: merge.as_block(), control })
    }

    pub fn as_loop_merge(&self, marker: InstId) -> Option<LoopMerge<'_>> {
        let (Op::LoopMerge, [merge, continue_target, control, parameters @ ..]) =
            (self[marker].op, self.operands(marker))
        else {
            return None;
        };
        Some(LoopMerge {
            marker,
            merge: merge.as_block(),
            continue_target: continue_target.as_block(),
            control: self.as_int(*control)? as u32,
            parameters,
        })
    }

    /// The selection that a block is the header of. Code that a pass put before the terminator may
    /// follow the marker.
    pub fn selection_of(&self, header: BlockId) -> Option<SelectionMerge> {
        self.code(header).rev().find_map(|inst| self.as_selection_merge(inst))
    }

    /// The loop that a block is the header of.
    pub fn loop_of(&self, header: BlockId) -> Option<LoopMerge<'_>> {
        self.code(header).find_map(|inst| self.as_loop_merge(inst))
    }
}
