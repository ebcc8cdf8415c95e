//! One pass's work on one function.

use std::cell::RefCell;
use std::rc::Rc;

use super::calls::Calls;
use super::cfg::Structure;
use super::{cfg, dce};
use crate::analysis::{ConstructTree, FlowGraph, StructureRule};
use crate::ir::*;
use crate::passes::Context;

/// A function being optimised. Between the steps of a pass it has no unreachable blocks, and no
/// change is pending in the editor.
///
/// That holds from the start, so the editor may differ from the pass's input before the first step
/// has run: branches are folded, and blocks and instructions are gone. The ids are the input's, but
/// whatever was learnt from the input must allow for that, and the function is no longer in
/// canonical form.
pub struct PassState<'a> {
    pub editor: Editor,
    pub context: &'a dyn Context,
    pub layout: &'a DataLayout,
    pub calls: Calls<'a>,
    /// The editor's count of edits when the innermost running step began.
    step_start: u64,
    latest_graph: RefCell<Option<Rc<FlowGraph>>>,
    /// Of that graph.
    latest_constructs: RefCell<Option<Rc<ConstructTree>>>,
}

impl<'a> PassState<'a> {
    pub fn new(function: &Function, context: &'a dyn Context) -> PassState<'a> {
        let mut pass = PassState {
            editor: Editor::on_copy_of(function),
            context,
            layout: &context.target().layout,
            calls: Calls::new(context),
            step_start: 0,
            latest_graph: RefCell::new(None),
            latest_constructs: RefCell::new(None),
        };
        if function.blocks.len() > 1 {
            cfg::remove_unreachable(&mut pass);
        }
        pass
    }

    /// Runs `steps` on a function. If they changed it, returns the result, with its blocks in
    /// reverse postorder.
    pub fn run(
        function: &Function,
        context: &dyn Context,
        steps: impl FnOnce(&mut PassState),
    ) -> Option<Function> {
        let mut pass = PassState::new(function, context);
        steps(&mut pass);
        if !pass.has_changed() || matches!(pass.structure(), Structure::Lost) {
            return None;
        }
        let graph = pass.graph();
        Some(pass.editor.finish_in_order(&graph.cfg.order))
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

    /// The control-flow graph as it is now, with its dominators and loops. Later edits do not reach
    /// the result.
    ///
    /// The last graph is reused if the function still has the same edges. That is checked, in time
    /// linear in the blocks, so no step needs to say what it preserves. Ask once in each step.
    pub fn graph(&self) -> Rc<FlowGraph> {
        let mut latest = self.latest_graph.borrow_mut();
        match &*latest {
            Some(graph) if graph.cfg.describes(&self.editor) => graph.clone(),
            _ => {
                self.latest_constructs.take();
                latest.insert(Rc::new(FlowGraph::new(&self.editor))).clone()
            }
        }
    }

    /// Whether the function is a shader's, whose control flow has markers.
    #[inline]
    pub fn has_constructs(&self) -> bool {
        self.context.target().is_shader()
    }

    /// What the constructs allow as they are now. They are reused like the [graph](PassState::graph).
    ///
    /// # Panics
    ///
    /// If an earlier step has broken them. So no pass can leave a shader unstructured.
    pub fn structure(&self) -> Structure {
        if !self.has_constructs() {
            return Structure::Free;
        }
        let graph = self.graph();
        let mut latest = self.latest_constructs.borrow_mut();
        if let Some(tree) = latest.as_ref().filter(|tree| tree.describes(&self.editor)) {
            return Structure::Constructs(tree.clone());
        }
        match ConstructTree::new(&self.editor, &graph.cfg) {
            Ok(tree) => Structure::Constructs(latest.insert(Rc::new(tree)).clone()),
            Err(broken) if broken.rule == StructureRule::ContinueReachesLatch => Structure::Lost,
            Err(broken) => panic!("{}", broken.rule.complaint()),
        }
    }

    /// What the target lets a pass create.
    #[inline]
    pub fn capabilities(&self) -> &'a Capabilities {
        &self.context.target().capabilities
    }

    /// Whether the target has `memcpy` and `memset`, and the pointers to bytes that they take.
    pub fn can_write_blocks(&self) -> bool {
        let capabilities = self.capabilities();
        capabilities.allows_intrinsics(Intrinsics::BLOCK_MEMORY)
            && capabilities.has_physical_addresses()
    }

    /// Removes what a transformation left behind: dead code, and needless blocks and phis.
    pub fn clean_up(&mut self) {
        cfg::remove_unreachable(self);
        dce::sweep(self);
        cfg::tidy(self);
    }

    /// See [`Function::code`].
    #[inline]
    pub fn code(&self, block: BlockId) -> impl DoubleEndedIterator<Item = InstId> + Clone {
        self.editor.code(block)
    }
}
