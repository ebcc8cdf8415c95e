//! Dissolves the constructs of a shader that are no longer needed.
//!
//! ```text
//! selection { if (c) break; }                =>   if (c) break;        which needs no marker
//! do { a; } while (false);                   =>   scope { a; }
//! scope { a; if (c) { b; break; } d; }       =>   a; if (c) { b; } else { d; }
//! ```
//!
//! A *scope* runs once, and is there for its breaks. Early returns, unrolled loops and decided
//! switches leave one. It goes if the code after each break can be nested in the other arm of the
//! selection that breaks, which takes that only one edge leads to that selection's merge block.
//! No invocations then meet there, so each block is run by the same ones as before.
//!
//! A scope that stays becomes a switch if it can, as that takes fewer words than a loop.

use smallvec::SmallVec;

use super::markers::{Continues, open_switch_scope};
use super::structure::MAX_NESTED_BREAKS;
use super::{known_target, remove_unreachable, split_predecessors};
use crate::analysis::{Cfg, Construct, ConstructId, ConstructKind, ConstructTree, Landmark};
use crate::ir::*;
use crate::passes::optimize::PassState;

pub fn run(pass: &mut PassState) {
    if with_tree(pass, open_spent_loops) {
        remove_unreachable(pass);
    }
    with_tree(pass, dissolve_scopes);
    with_tree(pass, drop_needless_selections);
}

/// Runs a step on the constructs as they are now, and says whether it changed anything.
fn with_tree(pass: &mut PassState, step: fn(&mut Editor, &ConstructTree, &Cfg)) -> bool {
    let structure = pass.structure();
    let Some(tree) = structure.constructs() else { return false };
    let graph = pass.graph();
    let edits_before = pass.editor.edit_count();
    step(&mut pass.editor, tree, &graph.cfg);
    let has_changed = pass.editor.edit_count() > edits_before;
    if has_changed {
        pass.editor.flush_blocks();
    }
    has_changed
}

/// Makes a scope of each loop whose latch is known to leave it.
fn open_spent_loops(editor: &mut Editor, tree: &ConstructTree, cfg: &Cfg) {
    for id in tree.ids() {
        let Construct { header, latch: Some(latch), merge: Some(merge), .. } = tree[id] else {
            continue;
        };
        let branch = editor.terminator(latch);
        let tested = editor.tested_value(branch).and_then(|value| editor.as_const(value));
        if tested.and_then(|it| known_target(editor, branch, it)) == Some(merge)
            && let Some(continues) = Continues::of(editor, tree, cfg, id)
        {
            continues.dissolve(editor, header);
            editor.make_branch(branch, merge);
        }
    }
}

/// A header with a break or a continue for one arm needs no marker, unless edges meet after it.
fn drop_needless_selections(editor: &mut Editor, tree: &ConstructTree, cfg: &Cfg) {
    for id in tree.ids().filter(|&id| tree[id].kind == ConstructKind::Selection) {
        let leaves = |target| match tree.landmark(target) {
            Landmark::MergeOf(left) | Landmark::ContinueTargetOf(left) => left != id,
            Landmark::CaseOf(_) | Landmark::None => false,
        };
        if editor.successors(tree[id].header).any(leaves) && is_open_ended(editor, cfg, &tree[id]) {
            editor.remove(tree[id].marker);
        }
    }
}

/// Whether a selection's merge block could be an ordinary one, at the end of one arm.
fn is_open_ended(function: &Function, cfg: &Cfg, selection: &Construct) -> bool {
    let Some(merge) = selection.merge else { return true };
    let mut sources = cfg.predecessors(merge).iter().filter(|&&it| !cfg.is_back_edge(it, merge));
    match (sources.next(), sources.next()) {
        (Some(&only), None) => {
            only == selection.header || function.as_br(function.terminator(only)).is_some()
        }
        _ => false,
    }
}

/// Outer scopes go first, and leave those inside them as they are.
fn dissolve_scopes(editor: &mut Editor, tree: &ConstructTree, cfg: &Cfg) {
    let mut split_headers = editor.block_set();
    for scope in tree.ids().filter(|&id| tree[id].is_scope) {
        let Construct { kind, header, marker, merge, .. } = tree[scope];
        if split_headers.contains(header) {
            continue;
        }
        let breaks: Vec<BlockId> = merge.map_or(Vec::new(), |merge| {
            cfg.distinct_predecessors(merge).filter(|&it| !cfg.is_back_edge(it, merge)).collect()
        });
        let left = || breaks.iter().flat_map(|&source| tree.left_by(source, scope));
        let can_be_opened = |id: ConstructId| {
            tree[id].kind == ConstructKind::Selection && is_open_ended(editor, cfg, &tree[id])
        };
        let can_nest = breaks.len() <= MAX_NESTED_BREAKS
            && !tree.has_loose_join()
            && left().nth(MAX_NESTED_BREAKS * MAX_NESTED_BREAKS).is_none()
            && left().all(can_be_opened);
        if can_nest {
            Nester { editor, tree, scope, opened: left().collect() }.dissolve();
        } else if let (ConstructKind::Loop, Some(merge)) = (kind, merge)
            && !breaks.iter().any(|&source| tree.is_in_switch(source))
        {
            editor.remove(marker);
            open_switch_scope(editor, header, merge);
            split_headers.insert(header);
        }
    }
}

/// Turns the breaks of one scope into the ends of nested selections.
struct Nester<'a> {
    editor: &'a mut Editor,
    tree: &'a ConstructTree,
    scope: ConstructId,
    /// The selections that hold a break. Each gets a new merge block, just before the scope's.
    opened: Vec<ConstructId>,
}

impl Nester<'_> {
    fn dissolve(mut self) {
        let Construct { header, marker, merge, .. } = self.tree[self.scope];
        self.editor.remove(marker);
        let mut start = header;
        if self.tree[self.scope].kind == ConstructKind::Switch {
            let terminator = self.editor.terminator(header);
            start = self.editor.as_switch(terminator).expect("it heads a switch").default;
            self.editor.make_branch(terminator, start);
        }
        if let Some(end) = merge.filter(|&end| end != start) {
            self.nest(start, end);
        }
    }

    /// Leaves the code from `start` on with at most one edge to `end`, and returns its source.
    fn nest(&mut self, start: BlockId, end: BlockId) -> Option<BlockId> {
        let tree = self.tree;
        let mut block = start;
        loop {
            let inner_loop = tree.loop_headed_by(block).filter(|&id| id != self.scope);
            let selection = tree.selection_headed_by(block);
            if let Some(closed) = inner_loop.or(selection.filter(|id| !self.opened.contains(id))) {
                block = tree[closed].merge?;
                continue;
            }
            let targets: SmallVec<[BlockId; 2]> = self.editor.successors(block).collect();
            let breaks = targets.contains(&end);
            if selection.is_some() || breaks && targets.len() > 1 {
                return self.nest_arms(block, &targets, end);
            }
            if breaks {
                return Some(block);
            }
            block = targets.into_iter().find(|&target| self.goes_on(target))?;
        }
    }

    fn nest_arms(&mut self, header: BlockId, arms: &[BlockId], end: BlockId) -> Option<BlockId> {
        let mut sources = SmallVec::<[BlockId; 2]>::new();
        for &arm in arms {
            if arm == end {
                sources.push(header);
            } else if self.goes_on(arm) {
                sources.extend(self.nest(arm, end));
            }
        }
        let merge = (!sources.is_empty()).then(|| split_predecessors(self.editor, &sources, end));
        match self.tree.selection_headed_by(header) {
            Some(id) => self.editor.set_merge(self.tree[id].marker, merge),
            None => self.editor.add_selection(header, merge),
        }
        merge
    }

    /// Whether an edge to a block stays within the scope.
    fn goes_on(&self, target: BlockId) -> bool {
        match self.tree.landmark(target) {
            Landmark::None => true,
            Landmark::MergeOf(id) => self.opened.contains(&id),
            Landmark::ContinueTargetOf(_) | Landmark::CaseOf(_) => false,
        }
    }
}
