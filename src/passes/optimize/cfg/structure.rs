//! What a shader's constructs allow a pass to do to its control flow.
//!
//! A pass that changes edges asks its [`Structure`] first. In a kernel the answer is always yes. In
//! a shader, the answers keep three things true, whether or not it asks for maximal reconvergence:
//!
//! - Each edge is one that SPIR-V's [rules](crate::analysis::ConstructTree) allow.
//! - Edges come to meet only at merge blocks, continue targets and headers of loops.
//! - The same invocations run each convergent operation together.
//!
//! Any pass may decide a branch: [`markers`](super::markers) then mends the constructs.

use std::rc::Rc;

use crate::analysis::{Cfg, ConstructId, ConstructKind, ConstructTree, Landmark};
use crate::ir::*;

/// A scope with more breaks stays, as each would nest the code after it one level deeper.
pub(super) const MAX_NESTED_BREAKS: usize = 8;

/// Like a [`FlowGraph`](crate::analysis::FlowGraph), it does not follow later edits.
#[derive(Clone)]
pub enum Structure {
    /// A kernel's: it has no constructs.
    Free,
    Constructs(Rc<ConstructTree>),
    /// A loop in a continue construct has turned out to be endless, which SPIR-V cannot say. Nothing
    /// more is allowed, and the pass's result is dropped.
    Lost,
}

impl Structure {
    pub fn constructs(&self) -> Option<&ConstructTree> {
        match self {
            Structure::Constructs(tree) => Some(tree),
            Structure::Free | Structure::Lost => None,
        }
    }

    /// The answer for a kernel or for lost constructs, or else that of `ask`.
    fn allows(&self, ask: impl FnOnce(&ConstructTree) -> bool) -> bool {
        self.constructs().map_or(matches!(self, Structure::Free), ask)
    }

    /// Whether a block with one predecessor may become part of that.
    pub fn may_absorb(&self, block: BlockId) -> bool {
        self.allows(|tree| {
            tree.landmark(block) == Landmark::None && tree.loop_headed_by(block).is_none()
        })
    }

    /// The marker of the loop whose continue target is `next`, if its only predecessor `block` could
    /// be that in its place.
    pub fn may_continue_at(&self, block: BlockId, next: BlockId) -> Option<InstId> {
        let tree = self.constructs()?;
        let Landmark::ContinueTargetOf(id) = tree.landmark(next) else { return None };
        let ends_body = self.may_absorb(block) && tree.around(block) == Some(id);
        (ends_body && tree.loop_headed_by(next).is_none()).then_some(tree[id].marker)
    }

    /// Whether the edges to an empty block may lead straight to its `target`.
    pub fn may_bypass(&self, cfg: &Cfg, block: BlockId, target: BlockId) -> bool {
        self.allows(|tree| match tree.landmark(block) {
            Landmark::None => cfg.predecessors(block).len() == 1,
            Landmark::CaseOf(switch) => tree[switch].merge == Some(target),
            Landmark::MergeOf(selection) => keeps_scope_from_nesting(tree, cfg, selection, target),
            Landmark::ContinueTargetOf(_) => false,
        })
    }

    pub fn is_in_continue(&self, block: BlockId) -> bool {
        !self.allows(|tree| !tree.is_in_continue(block))
    }

    /// For a new block that has taken over the edges that enter the loop at `header`. If that was a
    /// merge block or a continue target, the new block now is.
    pub fn note_preheader(&self, editor: &mut Editor, header: BlockId, preheader: BlockId) {
        let Some(tree) = self.constructs() else { return };
        match tree.landmark(header) {
            Landmark::MergeOf(id) => editor.set_merge(tree[id].marker, Some(preheader)),
            Landmark::ContinueTargetOf(id) => {
                editor.set_continue_target(tree[id].marker, Some(preheader));
            }
            Landmark::CaseOf(_) | Landmark::None => {}
        }
    }
}

/// Whether a selection, whose merge block only goes on to `target`, also breaks to that from within.
/// Without its merge block, the scope that ends at `target` can be [dissolved](super::dissolve).
fn keeps_scope_from_nesting(
    tree: &ConstructTree,
    cfg: &Cfg,
    selection: ConstructId,
    target: BlockId,
) -> bool {
    let Landmark::MergeOf(scope) = tree.landmark(target) else { return false };
    let breaks = cfg.predecessors(target);
    let is_inside = |&source: &BlockId| tree.left_by(source, scope).any(|id| id == selection);
    tree[selection].kind == ConstructKind::Selection
        && tree[scope].is_scope
        && !tree[scope].is_in_continue
        && breaks.len() <= MAX_NESTED_BREAKS
        && breaks.iter().any(is_inside)
}
