//! Hoists the first instructions that both arms of a branch share, and sinks their last stores to
//! one place.
//!
//! ```text
//! if (c) { a = x * y; *p = a; }           a = x * y;
//! else   { b = x * y; *p = -b; }    =>    if (c) v = a; else v = -a;
//!                                         *p = v;
//! ```
//!
//! The arms may then be empty, or cheap enough for a select. Nothing changes order on any path, so
//! no alias analysis is needed, and hoisting stops at the first difference. A convergent call stays:
//! above the branch, the work-items of both arms would run it together.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::memory::is_simple_access;

pub fn merge(pass: &mut PassState) {
    let graph = pass.graph();
    let cfg = &graph.cfg;
    for &block in &cfg.order {
        if let Some(arms) = own_arms(&pass.editor, cfg, block) {
            hoist(pass, block, arms);
        }
        if let &[left, right] = cfg.predecessors(block)
            && left != right
            && !cfg.is_back_edge(left, block)
            && !cfg.is_back_edge(right, block)
        {
            sink_stores(pass, [left, right], block);
        }
    }
    if pass.has_changed() {
        pass.editor.flush();
    }
}

/// The two targets of a block's branch, if nothing else leads to either.
fn own_arms(function: &Function, cfg: &Cfg, block: BlockId) -> Option<[BlockId; 2]> {
    let branch = function.as_cond_br(function.terminator(block))?;
    let arms = [branch.if_true, branch.if_false];
    arms.iter().all(|&arm| cfg.predecessors(arm).len() == 1).then_some(arms)
}

/// Moves the left arm's instructions up into `block`, and lets them stand for the right arm's.
fn hoist(pass: &mut PassState, block: BlockId, [left, right]: [BlockId; 2]) {
    let mut hoisted = Vec::new();
    let (mut left_position, mut right_position) = (0, 0);
    loop {
        let kept = next_code(&pass.editor, left, &mut left_position);
        let twin = next_code(&pass.editor, right, &mut right_position);
        pass.editor.refresh(kept);
        pass.editor.refresh(twin);
        if !can_stand_for(pass, kept, twin) {
            break;
        }
        let editor = &mut pass.editor;
        let shared_flags = editor[kept].flags & editor[twin].flags;
        editor[kept].flags = shared_flags;
        if editor[kept].ty == Type::VOID {
            editor.remove(twin);
        } else {
            editor.replace(twin, kept.into());
        }
        hoisted.push(kept);
    }
    if hoisted.is_empty() {
        return;
    }
    let editor = &mut pass.editor;
    let (passed, rest) = editor[left].insts.split_at(left_position - 1);
    let records = passed.iter().filter(|&&inst| editor[inst].op.is_debug());
    let remaining: Vec<InstId> = records.chain(rest).copied().collect();
    editor.set_insts(left, &remaining);
    editor.place_before_terminator(block, &hoisted);
}

/// The first instruction from `position` on that is code; moves `position` past it.
fn next_code(function: &Function, block: BlockId, position: &mut usize) -> InstId {
    loop {
        let inst = function[block].insts[*position];
        *position += 1;
        if function[inst].op.is_code() {
            return inst;
        }
    }
}

/// Whether two instructions do the same, and may do it before the branch.
fn can_stand_for(pass: &PassState, kept: InstId, twin: InstId) -> bool {
    let editor = &pass.editor;
    let (first, second) = (editor[kept], editor[twin]);
    let is_same = first.op == second.op
        && first.ty == second.ty
        && first.attachments == second.attachments
        && !(first.flags ^ second.flags).intersects(Flags::DECORATIONS)
        && editor.operands(kept) == editor.operands(twin);
    let is_tied_to_block = first.op.is_terminator()
        || first.op.is_marker()
        || matches!(first.op, Op::Phi | Op::Alloca(..))
        || first.ty == Type::TOKEN
        || (first.flags | second.flags).intersects(Flags::VOLATILE | Flags::MUSTTAIL);
    if !is_same || is_tied_to_block || pass.has_constructs() && may_pick_descriptor(editor, kept) {
        return false;
    }
    let effects = pass.calls.effects_of(editor, kept);
    !effects.has_side_effects() && !effects.is_convergent()
}

/// Whether a shader's instruction may index an array of images or buffers by a variable. That can be
/// uniform in each arm, as it must be without NonUniform, and yet not before the branch.
fn may_pick_descriptor(function: &Function, inst: InstId) -> bool {
    let Inst { op, ty, .. } = function[inst];
    match function.as_gep(inst) {
        Some(chain) => {
            let is_handle = |it| ValueClasses::of(it).contains(ValueClasses::HANDLES);
            !chain.has_constant_indices() && ty.pointee().is_some_and(is_handle)
        }
        // An array of buffers is opaque.
        None => ty.is_pointer() && matches!(op, Op::Shader(..)),
    }
}

/// If both arms end by storing to one place, stores a phi of the two values in `join` instead.
fn sink_stores(pass: &mut PassState, [left, right]: [BlockId; 2], join: BlockId) {
    let capabilities = pass.capabilities();
    let editor = &mut pass.editor;
    let Some(first) = final_store(editor, left) else { return };
    let Some(second) = final_store(editor, right) else { return };
    editor.refresh(first);
    editor.refresh(second);
    let (Some(from_left), Some(from_right)) = (editor.as_store(first), editor.as_store(second))
    else {
        return;
    };
    let ty = editor.type_of(from_left.value);
    let is_same_place = from_left.pointer == from_right.pointer
        && from_left.access == from_right.access
        && ty == editor.type_of(from_right.value)
        && editor[first].attachments == editor[second].attachments;
    if !is_same_place || !capabilities.allows_phi(ty) {
        return;
    }
    let phi = editor.create_phi(ty, &[(from_left.value, left), (from_right.value, right)]);
    let merged = editor.create(editor[first], &[phi.into(), from_left.pointer]);
    editor.remove(first);
    editor.remove(second);
    editor.place_after_phis(join, &[phi, merged]);
}

/// The plain store just before a block's unconditional branch.
fn final_store(function: &Function, block: BlockId) -> Option<InstId> {
    let mut backwards = function.code(block).rev();
    function.as_br(backwards.next()?)?;
    let last = backwards.next()?;
    (function.as_store(last).is_some() && is_simple_access(&function[last])).then_some(last)
}
