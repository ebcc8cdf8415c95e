//! One pass's work on one function.

use super::calls::Calls;
use super::{cfg, dce};
use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::Context;

/// A function being optimised. Between the steps of a pass it has no unreachable blocks, and no
/// change is pending in the editor.
pub struct Session<'a> {
    pub editor: Editor,
    pub context: &'a dyn Context,
    pub layout: &'a DataLayout,
    pub calls: Calls<'a>,
    /// Whether the code changed. Debug records alone never set it, so that `-g` changes nothing.
    pub changed: bool,
}

impl<'a> Session<'a> {
    pub fn new(function: &Function, context: &'a dyn Context) -> Session<'a> {
        let (editor, layout) = (Editor::on_copy_of(function), &context.target().layout);
        let mut session =
            Session { editor, context, layout, calls: Calls::new(context), changed: false };
        if function.blocks.len() > 1 {
            cfg::remove_unreachable(&mut session);
        }
        session
    }

    /// Runs `steps` on a function, and returns the result if they changed it.
    pub fn run(
        function: &Function,
        context: &dyn Context,
        steps: impl FnOnce(&mut Session),
    ) -> Option<Function> {
        let mut session = Session::new(function, context);
        steps(&mut session);
        session.changed.then(|| {
            let order = Cfg::new(&session.editor).order;
            session.editor.finish_in_order(&order)
        })
    }

    /// Runs a step, and says whether it changed anything.
    pub fn step(&mut self, step: impl FnOnce(&mut Session<'a>)) -> bool {
        self.context.poll();
        let had_changed = std::mem::take(&mut self.changed);
        step(self);
        let changed = self.changed;
        self.changed |= had_changed;
        changed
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
