//! Inlines calls. Callees are optimised first, so their bodies need no further look, but for the
//! large `alwaysinline` calls that one leaves to its callers.
//!
//! No decision depends on how many callers a function has, or an edit to one caller would
//! recompile the others.

mod cost;
mod refusal;
mod splice;

pub use cost::Inlinable;
pub use refusal::NOT_INLINED;

use self::cost::{Plan, Planner};
use self::refusal::Refusal;
use self::splice::Splicer;
use super::{PassState, cfg};
use crate::ir::*;
use crate::passes::{Context, Remark};

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !function.mentions(|name| context.callees().inlinable(name).is_some()) {
        if context.wants(Remark::Inline) {
            let calls = function.direct_calls();
            calls.for_each(|(call, _)| Refusal::Callee.remark(function, call, context));
        }
        return None;
    }
    PassState::run(function, context, |pass| {
        let mut planner = Planner::new(function, pass);
        let plans = planner.choose(pass);
        if plans.is_empty() {
            return;
        }
        let editor = &mut pass.editor;
        let copied =
            |plan: &Plan| plan.blocks.iter().map(|it| plan.callee[it.0].insts.len()).sum::<usize>();
        editor.reserve(plans.iter().map(copied).sum());
        let mut splicer = Splicer::default();
        plans.iter().for_each(|plan| splicer.copy_arguments(editor, context.target(), plan));
        editor.flush_blocks();
        let mut plans = plans.into_iter().peekable();
        let mut last_parts: Vec<BlockId> = editor.block_ids().collect();
        let mut phis = Vec::new();
        for block in editor.block_ids() {
            context.poll();
            phis.extend(editor.phis(block));
            let current = &mut last_parts[block.index()];
            for inst in std::mem::take(&mut editor[block].insts) {
                match plans.next_if(|plan| plan.call == inst) {
                    Some(plan) => *current = splicer.splice(editor, *current, &plan),
                    // Outside the entry block it would be allocated at run time.
                    None if block == BlockId(0) && *current != block && is_static(editor, inst) => {
                        splicer.allocas.push(inst)
                    }
                    None => editor[*current].insts.push(inst),
                }
            }
        }
        for phi in phis {
            for source in editor.operands_mut(phi).iter_mut().skip(1).step_by(2) {
                *source =
                    source.as_block().map_or(*source, |block| last_parts[block.index()].into());
            }
        }
        inline_inherited(pass, &mut planner, &mut splicer);
        splicer.finish(&mut pass.editor);
        cfg::remove_unreachable(pass);
    })
}

/// Depth first, so that a caller that reaches its limit has more code than calls.
fn inline_inherited<'a>(
    pass: &mut PassState<'a>,
    planner: &mut Planner<'a>,
    splicer: &mut Splicer,
) {
    let mut open = Vec::new();
    loop {
        open.extend(splicer.inherited.drain(..).rev());
        let Some((call, slot)) = open.pop() else { return };
        pass.context.poll();
        pass.editor.refresh(call);
        let Some(plan) = planner.inherit(pass, call) else { continue };
        let editor = &mut pass.editor;
        splicer.copy_arguments(editor, pass.context.target(), &plan);
        let branch = std::mem::take(&mut editor[slot].insts);
        let last = splicer.splice(editor, slot, &plan);
        editor[last].insts.extend(branch);
    }
}

fn is_static(function: &Function, inst: InstId) -> bool {
    function[inst].op.is_alloca() && function.operands(inst).iter().all(|count| count.is_const())
}
