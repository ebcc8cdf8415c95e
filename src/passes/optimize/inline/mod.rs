//! Inlining: puts a copy of a callee's body in the place of a call.
//!
//! It works bottom-up. Callees are optimised first, so their bodies need no further look, and only
//! the blocks that a call's constant arguments can reach are copied. [`inlinable`] says what can be
//! inlined, [`cost`] what is worth it, [`plan`] applies both to each call, and [`splice`] copies.
//!
//! One kind of call is left for later. An `alwaysinline` function that will be gone once its callers
//! have it keeps its large `alwaysinline` calls, or each function of a chain would hold a copy of
//! all below it. The first caller that stays *inherits* those calls, and inlines them top-down.
//!
//! In a kernel, no decision depends on how many callers a function has, or an edit to one caller would
//! recompile the others. [`shaders`] have rules of their own, and need their [`returns`] merged.
//! Recursive and indirect calls stay. The same work-items run a copy together as ran the call, so a
//! callee may hold barriers.

pub mod by_value;
mod cost;
pub mod flatten;
pub mod hot;
mod inlinable;
pub mod kernel_bodies;
mod plan;
mod refusal;
pub mod returns;
mod shaders;
mod sites;
mod splice;

pub use inlinable::Inlinable;
pub use refusal::NOT_INLINED;

use self::plan::{Plan, Planner, Purpose};
use self::refusal::Refusal;
use self::splice::{InheritedCall, Splicer};
use super::{PassState, cfg};
use crate::ir::*;
use crate::passes::{Context, Remark};

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !function.mentions(|name| context.callees().inlinable(name).is_some()) {
        if context.wants(Remark::Inline) {
            for (call, _) in function.direct_calls() {
                Refusal::Callee.remark(function, call, context);
            }
        }
        return None;
    }
    PassState::run(function, context, |pass| {
        let mut planner = Planner::new(function, pass, Purpose::Ordinary);
        let plans = planner.plan_own_calls(pass);
        inline_planned(pass, &mut planner, &plans);
    })
}

/// Inlines the calls that `choose` gives, in the order of the blocks.
fn inline_chosen(
    function: &Function,
    context: &dyn Context,
    purpose: Purpose,
    choose: fn(&PassState) -> Vec<InstId>,
) -> Option<Function> {
    PassState::run(function, context, |pass| {
        let calls = choose(pass);
        let mut planner = Planner::new(function, pass, purpose);
        let plans = planner.plan_calls(pass, &calls);
        inline_planned(pass, &mut planner, &plans);
    })
}

/// `plans` are in the order of the blocks.
fn inline_planned<'a>(pass: &mut PassState<'a>, planner: &mut Planner<'a>, plans: &[Plan]) {
    if plans.is_empty() {
        return;
    }
    if pass.has_constructs() {
        shaders::separate_continue_targets(&mut pass.editor);
    }
    let mut splicer = Splicer::default();
    for plan in plans {
        splicer.copy_arguments(&mut pass.editor, pass.context.target(), plan);
    }
    splice_own_calls(pass, &mut splicer, plans);
    inline_inherited_calls(pass, &mut splicer, planner);
    splicer.finish(&mut pass.editor);
    cfg::remove_unreachable(pass);
}

/// Lists each block anew, in one walk, so that many calls in one block take linear time. A call
/// cuts its block: the code after it goes on in the block where the callee's copy returns.
fn splice_own_calls(pass: &mut PassState, splicer: &mut Splicer, plans: &[Plan]) {
    let editor = &mut pass.editor;
    editor.reserve(plans.iter().map(Plan::inst_count).sum());
    editor.flush_blocks();

    let mut plans = plans.iter().peekable();
    let mut last_parts = editor.block_map(BlockId::NOWHERE);
    let mut phis = Vec::new();
    for block in editor.block_ids() {
        pass.context.poll();
        phis.extend(editor.phis(block));
        let mut part = block;
        let mut selection_marker = None;
        for inst in editor.take_insts(block) {
            if let Some(plan) = plans.next_if(|plan| plan.call == inst) {
                part = splicer.splice(editor, part, plan);
            } else if block == BlockId::ENTRY && part != block && editor.is_fixed_alloca(inst) {
                // Outside the entry block it would be allocated at run time.
                splicer.allocas.push(inst);
            } else if matches!(editor[inst].op, Op::SelectionMerge) {
                // It stays with the terminator, even if a call follows it.
                selection_marker = Some(inst);
            } else {
                editor.place_at_end(part, inst);
            }
        }
        if let Some(marker) = selection_marker {
            editor.place_before_terminator(part, &[marker]);
        }
        last_parts[block] = part;
    }
    for phi in phis {
        editor.map_blocks(phi, |source| last_parts[source]);
    }
}

/// Depth first, so that a caller that reaches its limit has more code than calls.
fn inline_inherited_calls<'a>(
    pass: &mut PassState<'a>,
    splicer: &mut Splicer,
    planner: &mut Planner<'a>,
) {
    let mut stack = Vec::new();
    loop {
        stack.extend(splicer.inherited.drain(..).rev());
        let Some(InheritedCall { call, slot }) = stack.pop() else { return };
        pass.context.poll();
        pass.editor.refresh(call);
        let Some(plan) = planner.plan_inherited_call(pass, call) else { continue };
        let editor = &mut pass.editor;
        splicer.copy_arguments(editor, pass.context.target(), &plan);
        let onward = editor.take_insts(slot);
        let last_part = splicer.splice(editor, slot, &plan);
        for inst in onward {
            editor.place_at_end(last_part, inst);
        }
    }
}
