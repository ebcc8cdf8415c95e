//! Redirecting and splitting edges, with the phi entries that go with them.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::Edge;
use crate::ir::*;

/// The entries that a phi has lost with its edges.
pub struct MovedEntries {
    pub phi: InstId,
    pub entries: Vec<(Value, BlockId)>,
}

/// Makes the edges from `sources` to `old` lead to `new`. Returns the entries of those edges, for
/// each phi of `old` in turn. The phis of `new` are left to the caller.
pub fn retarget(
    editor: &mut Editor,
    sources: &[BlockId],
    old: BlockId,
    new: BlockId,
) -> Vec<MovedEntries> {
    for &source in sources {
        editor.redirect_edges(source, old, new);
    }
    let mut sorted: SmallVec<[BlockId; 4]> = sources.into();
    sorted.sort_unstable();
    let mut moved = Vec::new();
    for phi in editor.phi_list(old) {
        let entries = editor.take_incoming(phi, |source| sorted.binary_search(&source).is_ok());
        moved.push(MovedEntries { phi, entries });
    }
    moved
}

/// Tells the phis of `new`'s successors that it has taken over the terminator of `old`.
pub fn rename_source(editor: &mut Editor, old: BlockId, new: BlockId) {
    let successors: FxHashSet<BlockId> = editor.successors(new).collect();
    for successor in successors {
        for phi in editor.phi_list(successor) {
            editor.map_blocks(phi, |source| if source == old { new } else { source });
        }
    }
}

/// Puts one new block on all edges from `sources` to `block`, and returns it.
pub fn split_predecessors(editor: &mut Editor, sources: &[BlockId], block: BlockId) -> BlockId {
    let between = editor.add_block();
    for MovedEntries { phi, entries } in retarget(editor, sources, block, between) {
        let (mut value, _) = entries[0];
        if entries.iter().any(|&(other, _)| other != value) {
            let merged = editor.create_phi(editor[phi].ty, &entries);
            editor[merged].flags = editor[phi].flags & Flags::DECORATIONS;
            editor.place_at_end(between, merged);
            value = merged.into();
        }
        editor.add_incoming(phi, &[(value, between)]);
    }
    editor.append_branch(between, block, editor[editor.terminator(sources[0])].origin);
    between
}

/// Splits single edges, each by a *landing*: a new block that only branches to the edge's target.
/// The phis learn of the landings all at once, as many edges may share a target.
#[derive(Default)]
pub struct Landings {
    on_edges: FxHashMap<Edge, BlockId>,
}

impl Landings {
    /// A block that branches to `edge.to`, whose phis will take it for `edge.from`. Nothing leads
    /// to it yet, and `edge.from` must not keep an edge of its own to that target.
    pub fn on(&mut self, editor: &mut Editor, edge: Edge) -> BlockId {
        *self.on_edges.entry(edge).or_insert_with(|| {
            let landing = editor.add_block();
            editor.append_branch(landing, edge.to, editor[editor.terminator(edge.from)].origin);
            landing
        })
    }

    pub fn update_phis(self, editor: &mut Editor) {
        let mut targets: Vec<BlockId> = self.on_edges.keys().map(|edge| edge.to).collect();
        targets.sort_unstable();
        targets.dedup();
        for target in targets {
            for phi in editor.phi_list(target) {
                let entries = self.entries_through_landings(editor, phi, target);
                editor.set_incoming(phi, &entries);
            }
        }
    }

    fn entries_through_landings(
        &self,
        function: &Function,
        phi: InstId,
        target: BlockId,
    ) -> Vec<(Value, BlockId)> {
        // A landing has one edge, however many its source had.
        let mut listed = FxHashSet::default();
        let mut entries = Vec::new();
        for (value, source) in function.incoming(phi) {
            let Some(&landing) = self.on_edges.get(&Edge { from: source, to: target }) else {
                entries.push((value, source));
                continue;
            };
            if listed.insert(landing) {
                entries.push((value, landing));
            }
        }
        entries
    }
}
