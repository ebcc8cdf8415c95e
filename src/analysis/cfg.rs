//! The control-flow graph: each block's predecessors, and the orders of a depth-first search.
//!
//! Successors are not kept, as a block's terminator lists them. A block that an editor has emptied
//! has no edges, and so is unreachable.

use crate::ir::{BlockId, BlockMap, Function, ListMap, filled_map};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    pub from: BlockId,
    pub to: BlockId,
}

#[derive(Clone, Debug)]
pub struct Cfg {
    /// The reachable blocks in reverse postorder: each follows its predecessors, except along
    /// [back edges](Cfg::is_back_edge).
    pub order: Vec<BlockId>,
    positions: BlockMap<u32>,
    predecessors: ListMap<BlockId, BlockId>,
    /// Every edge, by its source and then as the terminator lists them.
    edges: Vec<Edge>,
    /// The edge by which the search entered each reachable block, in preorder. That of the entry
    /// block comes from itself.
    pub(super) search_tree: Vec<Edge>,
}

const UNREACHABLE: u32 = u32::MAX;

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        Cfg::of_graph(function.blocks.len(), |block| successors_if_any(function, block))
    }

    /// Of any graph with `count` nodes that is entered at node 0.
    pub fn of_graph<I>(count: usize, successors_of: impl Fn(BlockId) -> I) -> Cfg
    where
        I: DoubleEndedIterator<Item = BlockId>,
    {
        let mut edges = Vec::with_capacity(count * 2);
        for from in (0..count as u32).map(BlockId) {
            edges.extend(successors_of(from).map(|to| Edge { from, to }));
        }
        let mut cfg = Cfg {
            order: Vec::with_capacity(count),
            positions: filled_map(count, UNREACHABLE),
            predecessors: ListMap::new(count, edges.iter().map(|edge| (edge.to, edge.from))),
            edges,
            search_tree: Vec::with_capacity(count),
        };
        cfg.search(successors_of);
        cfg
    }

    /// Takes the last successor first, so that the reverse postorder follows the source.
    fn search<I>(&mut self, successors_of: impl Fn(BlockId) -> I)
    where
        I: DoubleEndedIterator<Item = BlockId>,
    {
        // Any position marks a block as seen, until the real ones are known.
        const SEEN: u32 = 0;
        let entry = BlockId::ENTRY;
        let mut path = Vec::with_capacity(self.block_count().min(64));
        self.positions[entry] = SEEN;
        self.search_tree.push(Edge { from: entry, to: entry });
        path.push((entry, successors_of(entry)));
        while let Some((block, successors)) = path.last_mut() {
            match successors.next_back() {
                Some(next) if self.positions[next] == UNREACHABLE => {
                    self.positions[next] = SEEN;
                    self.search_tree.push(Edge { from: *block, to: next });
                    path.push((next, successors_of(next)));
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    path.pop();
                }
            }
        }
        self.order.reverse();
        for (&block, position) in self.order.iter().zip(0..) {
            self.positions[block] = position;
        }
    }

    /// Whether the function has just these blocks and edges. It is much quicker than a new graph.
    pub fn describes(&self, function: &Function) -> bool {
        if function.blocks.len() != self.block_count() {
            return false;
        }
        let mut known = self.edges.iter();
        for from in function.block_ids() {
            for to in successors_if_any(function, from) {
                if known.next() != Some(&Edge { from, to }) {
                    return false;
                }
            }
        }
        known.next().is_none()
    }

    /// One block for each incoming edge, unreachable ones included, in rising order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// Each predecessor once, however many of its edges lead here.
    pub fn distinct_predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.predecessors(block).chunk_by(|left, right| left == right).map(|equal| equal[0])
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions[block] != UNREACHABLE
    }

    /// The block's place in [`order`](Cfg::order); past all others if it is unreachable.
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.positions[block]
    }

    /// Whether an edge leads against [`order`](Cfg::order). Every cycle has such an edge, whether
    /// or not it is a natural loop.
    #[inline]
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.position(to) <= self.position(from)
    }

    /// For each block, whether a back edge enters it.
    pub fn cycle_headers(&self) -> BlockMap<bool> {
        let mut is_header = filled_map(self.block_count(), false);
        for edge in &self.edges {
            is_header[edge.to] |= self.is_back_edge(edge.from, edge.to);
        }
        is_header
    }

    pub fn block_count(&self) -> usize {
        self.predecessors.key_count()
    }
}

#[inline]
fn successors_if_any(
    function: &Function,
    block: BlockId,
) -> impl DoubleEndedIterator<Item = BlockId> {
    let operands = function[block].insts.last().map_or(&[][..], |&last| function.operands(last));
    operands.iter().filter_map(|value| value.as_block())
}

/// How many edges enter each block, if the order of the blocks shows that all are reachable. That
/// is much quicker than a [`Cfg`].
pub fn edge_counts(function: &Function) -> Option<BlockMap<u32>> {
    let mut counts = function.block_map(0);
    for block in function.live_blocks() {
        if block != BlockId::ENTRY && counts[block] == 0 {
            return None;
        }
        for successor in function.successors(block) {
            counts[successor] += 1;
        }
    }
    Some(counts)
}

/// Whether control can come back to a block. It needs no [`Cfg`], and errs towards yes unless the
/// blocks are in reverse postorder.
pub fn may_have_cycle(function: &Function) -> bool {
    function.live_blocks().any(|block| function.successors(block).any(|next| next <= block))
}
