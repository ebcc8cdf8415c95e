//! Keeps a shader's markers true while its branches are decided and its blocks are cut.

use super::{rename_source, split_predecessors};
use crate::analysis::{Cfg, ConstructId, ConstructTree};
use crate::ir::*;
use crate::passes::optimize::PassState;

/// Whether a branch to just `target` would leave a loop without its back edge. Such a branch waits
/// for [`dissolve`](super::dissolve), which knows what the loop's continues need.
pub fn would_open_loop(function: &Function, terminator: InstId, target: BlockId) -> bool {
    let Some(branch) = function.as_cond_br(terminator) else { return false };
    let other = if branch.if_true == target { branch.if_false } else { branch.if_true };
    function.loop_of(other).is_some_and(|marker| marker.merge == Some(target))
}

/// Makes a terminator lead only to `target`. A switch becomes a scope, as it may have breaks.
pub(super) fn decide_branch(editor: &mut Editor, terminator: InstId, target: BlockId) {
    if let Some(switch) = editor.as_switch(terminator) {
        if switch.cases().len() > 0 || !switch.value.is_const() {
            make_scope_switch(editor, terminator, target);
        }
    } else if !would_open_loop(editor, terminator, target) {
        editor.make_branch(terminator, target);
    }
}

fn make_scope_switch(editor: &mut Editor, terminator: InstId, body: BlockId) {
    let zero = editor.int(Type::I32, 0);
    editor.make_switch(terminator, zero, body, &[]);
}

/// Runs once the unreachable blocks are gone. No marker names one of those afterwards, and none is
/// left before an unconditional branch.
pub(super) fn mend(pass: &mut PassState) {
    let editor = &mut pass.editor;
    let mut decided = Vec::new();
    let mut stale = Vec::new();
    for block in editor.live_blocks() {
        for &inst in editor[block].insts.iter().filter(|&&inst| editor[inst].op.is_marker()) {
            let mut named = editor.operands(inst).iter().filter_map(|it| it.as_block());
            if named.any(|named| editor[named].insts.is_empty()) {
                stale.push(inst);
            }
            if editor[inst].op == Op::SelectionMerge
                && editor.as_br(editor.terminator(block)).is_some()
            {
                decided.push(inst);
            }
        }
    }
    for marker in stale {
        editor.forget_removed_blocks(marker);
    }
    if decided.is_empty() {
        return;
    }
    let graph = pass.graph();
    for marker in decided {
        hand_on(&mut pass.editor, &graph.cfg, marker);
    }
    pass.editor.flush_blocks();
}

/// Removes the marker of a decided selection. The arm that is left may itself branch to the merge
/// block on a condition, and the first such branch then heads the selection.
fn hand_on(editor: &mut Editor, cfg: &Cfg, marker: InstId) {
    let merge = editor.as_selection_merge(marker).and_then(|selection| selection.merge);
    editor.remove(marker);
    let Some(merge) = merge else { return };
    let forks = cfg.predecessors(merge).iter().copied().filter(|&source| {
        !cfg.is_back_edge(source, merge) && editor.as_cond_br(editor.terminator(source)).is_some()
    });
    if let Some(first) = forks.min_by_key(|&source| cfg.position(source)) {
        editor.add_selection(first, Some(merge));
    }
}

/// Moves the instructions of a block that `is_moved` accepts, and its terminator, to a new block.
/// The old one branches to that, and keeps its place in any marker.
pub fn split_block(
    editor: &mut Editor,
    block: BlockId,
    is_moved: impl Fn(&Inst) -> bool,
) -> BlockId {
    let rest = editor.add_block();
    let origin = editor[editor.terminator(block)].origin;
    let moved = editor.take_insts_if(block, |_, inst| inst.op.is_terminator() || is_moved(inst));
    editor.set_insts(rest, &moved);
    rename_source(editor, block, rest);
    editor.append_branch(block, rest, origin);
    rest
}

/// Puts all that follows a loop's marker into a switch without cases, which ends at `merge`.
pub(super) fn open_switch_scope(editor: &mut Editor, header: BlockId, merge: BlockId) {
    let body = split_block(editor, header, |inst| !matches!(inst.op, Op::Phi | Op::LoopMerge));
    make_scope_switch(editor, editor.terminator(header), body);
    editor.add_selection(header, Some(merge));
}

/// The edges to a loop's continue target, and what they need if it is to become an ordinary block.
pub enum Continues {
    /// The body simply runs into it, unless it breaks just there.
    Plain,
    /// They must become breaks of a scope round the body.
    Breaks { sources: Vec<BlockId> },
}

impl Continues {
    /// `None` if one is in a switch, from which no break could get out.
    pub fn of(
        function: &Function,
        tree: &ConstructTree,
        cfg: &Cfg,
        id: ConstructId,
    ) -> Option<Continues> {
        let Some(target) = tree[id].continue_target.filter(|&it| it != tree[id].header) else {
            return Some(Continues::Plain);
        };
        let sources = cfg.distinct_predecessors(target);
        let sources: Vec<BlockId> = sources.filter(|&it| !cfg.is_back_edge(it, target)).collect();
        let ends_body = |source: BlockId| {
            let mut targets = function.successors(source);
            tree.around_edges_from(source) == Some(id)
                && targets.all(|next| next == target || Some(next) == tree[id].merge)
        };
        if matches!(sources[..], [only] if ends_body(only)) {
            return Some(Continues::Plain);
        }
        let can_break = !sources.iter().any(|&source| tree.is_in_switch(source));
        can_break.then_some(Continues::Breaks { sources })
    }

    /// Takes the continue target out of the marker of the loop at `header`. Invocations still meet
    /// there. The caller removes the back edge.
    pub fn dissolve(&self, editor: &mut Editor, header: BlockId) {
        let marker = editor.loop_of(header).expect("it heads a loop");
        let (marker, target) = (marker.marker, marker.continue_target);
        if let (Continues::Breaks { sources }, Some(target)) = (self, target) {
            let end_of_body = split_predecessors(editor, sources, target);
            open_switch_scope(editor, header, end_of_body);
        }
        editor.set_continue_target(marker, None);
    }
}
