//! One pass's work on one function.

use super::calls::Calls;
use super::{cfg, dce};
use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;

/// A function being optimised. Between the steps of a pass it has no unreachable blocks, and no
/// change is pending in the editor.
pub struct PassState<'a> {
    pub editor: Editor,
    pub context: &'a dyn Context,
    pub layout: &'a DataLayout,
    pub calls: Calls<'a>,
    /// The editor's count of edits when the innermost running step began.
    step_start: u64,
}

impl<'a> PassState<'a> {
    pub fn new(function: &Function, context: &'a dyn Context) -> PassState<'a> {
        let (editor, layout) = (Editor::on_copy_of(function), &context.target().layout);
        let mut pass =
            PassState { editor, context, layout, calls: Calls::new(context), step_start: 0 };
        if function.blocks.len() > 1 {
            cfg::remove_unreachable(&mut pass);
        }
        pass
    }

    /// Runs `steps` on a function, and returns the result if they changed it.
    pub fn run(
        function: &Function,
        context: &dyn Context,
        steps: impl FnOnce(&mut PassState),
    ) -> Option<Function> {
        let mut pass = PassState::new(function, context);
        steps(&mut pass);
        pass.has_changed().then(|| {
            let order = Cfg::new(&pass.editor).order;
            pass.editor.finish_in_order(&order)
        })
    }

    /// Runs a step, and says whether it changed anything.
    pub fn step(&mut self, step: impl FnOnce(&mut PassState<'a>)) -> bool {
        self.context.poll();
        let outer_start = std::mem::replace(&mut self.step_start, self.editor.edit_count());
        step(self);
        debug_assert!(self.editor.is_flushed(), "a step must flush the editor");
        let changed = self.has_changed();
        self.step_start = outer_start;
        changed
    }

    /// Whether the running step, or outside of steps the pass, has changed the code so far.
    pub fn has_changed(&self) -> bool {
        self.editor.edit_count() > self.step_start
    }

    /// Removes what a transformation left behind: dead code, and needless blocks and phis.
    pub fn clean_up(&mut self) {
        cfg::remove_unreachable(self);
        dce::sweep(self);
        cfg::tidy(self);
    }

    /// The instructions of a block, without debug records.
    pub fn code(&self, block: BlockId) -> impl DoubleEndedIterator<Item = InstId> + Clone {
        let insts = self.editor[block].insts.iter().copied();
        insts.filter(|&inst| !matches!(self.editor[inst].op, Op::Debug(..) | Op::Nop))
    }
}
