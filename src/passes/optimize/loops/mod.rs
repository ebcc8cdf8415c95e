//! Loop passes.

pub mod delete;
pub mod idiom;
pub mod licm;
mod promote;
mod refusal;
pub mod rotate;
pub mod unroll;

use super::{PassState, cfg};
use crate::analysis::{Cfg, Dominators, Loops, may_have_cycle};
use crate::ir::*;
use crate::passes::Context;

/// A function's loops and the graph that they were found in.
struct Nest {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
}

impl Nest {
    fn new(function: &Function) -> Nest {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        Nest { loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    /// Gives a loop a new block that is the only way into it. It may be called once for each loop.
    fn add_preheader(&self, editor: &mut Editor, number: usize) -> BlockId {
        cfg::split_predecessors(
            editor,
            &self.loops.entries(&self.cfg, number),
            self.loops.all[number].header,
        )
    }

    /// A property such as `llvm.loop.unroll.count`, by the end of its name.
    fn hint<'a>(&self, function: &'a Function, number: usize, name: &str) -> Option<&'a [Md]> {
        let mut latches = self.loops.latches(&self.cfg, number).into_iter();
        latches.find_map(|latch| latch_hint(function, latch, name))
    }

    /// Whether a loop is marked `mustprogress`. Two loops of the source may share a header, so
    /// each way back to it must be marked.
    fn must_progress(&self, function: &Function, number: usize) -> bool {
        let mut latches = self.loops.latches(&self.cfg, number).into_iter();
        latches.all(|latch| latch_hint(function, latch, "mustprogress").is_some())
    }
}

fn latch_hint<'a>(function: &'a Function, latch: BlockId, name: &str) -> Option<&'a [Md]> {
    let id = function.attachment(function.terminator(latch), "llvm.loop")?;
    id.loop_properties().iter().find_map(|property| {
        let (key, values) = property.operands().split_first()?;
        (key.as_str()?.strip_prefix("llvm.loop.")? == name).then_some(values)
    })
}

/// Like [`PassState::run`], but quick for a function without loops.
fn run_on_loops(
    function: &Function,
    context: &dyn Context,
    steps: impl FnOnce(&mut PassState),
) -> Option<Function> {
    may_have_cycle(function).then(|| PassState::run(function, context, steps))?
}

/// Whether a block's instructions may be copied.
fn can_copy(pass: &PassState, block: BlockId) -> bool {
    pass.code(block).all(|inst| pass.calls.can_copy(&pass.editor, inst))
}
