//! Iterated dominance frontiers, in time that depends on the answer's size.
//!
//! A table of all frontiers is quadratic for nested loops and for ladders, so there is none.
//! Instead this uses Sreedhar and Gao's view of a frontier. A *join edge* is an edge that is not
//! one of the dominator tree. A block's frontier is the targets of those join edges that start in
//! its subtree and end no deeper than the block.
//!
//! The join edges are sorted by their source's place in the tree's preorder, so those of a subtree
//! are a range. A segment tree over their targets' depths finds the shallow ones in that range.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::ir::{BlockId, BlockMap, filled_map};

pub struct Frontiers<'a> {
    dominators: &'a Dominators,
    /// In the dominator tree. The entry block's is 1.
    depths: BlockMap<u32>,
    /// The target of each join edge. A place in this list is the edge's number.
    targets: Vec<BlockId>,
    /// For each place in the preorder, the first edge that starts there or later.
    first_edges: Vec<usize>,
    /// The depth of the target of each edge that a search can find.
    findable: MinTree,
    /// The edges that end at or above the floor, and so are not findable yet. Deepest last.
    waiting: Vec<usize>,
    /// For each block, the last search that visited it.
    visited_in: BlockMap<u32>,
    search: u32,
    /// The blocks whose frontiers the running search has yet to look at.
    work: Vec<BlockId>,
    /// The edges that the running search has found.
    found: Vec<usize>,
}

impl<'a> Frontiers<'a> {
    pub fn new(cfg: &Cfg, dominators: &'a Dominators) -> Frontiers<'a> {
        let mut depths = filled_map(cfg.block_count(), 0);
        let mut join_edges = Vec::new();
        for &block in &dominators.preorder {
            let parent = dominators.parent(block);
            depths[block] = depths[parent] + 1;
            for &source in cfg.predecessors(block) {
                if source != parent && cfg.is_reachable(source) {
                    join_edges.push((dominators.position(source), block));
                }
            }
        }
        join_edges.sort_unstable();

        let mut first_edges = vec![0; dominators.preorder.len() + 1];
        for &(source, _) in &join_edges {
            first_edges[source as usize + 1] += 1;
        }
        for place in 1..first_edges.len() {
            first_edges[place] += first_edges[place - 1];
        }
        let targets: Vec<BlockId> = join_edges.iter().map(|&(_, target)| target).collect();
        let mut waiting: Vec<usize> = (0..targets.len()).collect();
        waiting.sort_unstable_by_key(|&edge| depths[targets[edge]]);
        Frontiers {
            dominators,
            findable: MinTree::new(targets.len()),
            visited_in: filled_map(cfg.block_count(), 0),
            depths,
            targets,
            first_edges,
            waiting,
            search: 0,
            work: Vec::new(),
            found: Vec::new(),
        }
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depths[block]
    }

    /// Visits each block of the iterated frontier of `blocks` that is deeper than `floor`, which
    /// may not rise from one call to the next. `visit` says whether that block's frontier counts
    /// too.
    pub fn iterated(
        &mut self,
        blocks: &[BlockId],
        floor: u32,
        mut visit: impl FnMut(BlockId) -> bool,
    ) {
        while let Some(edge) = self.waiting.pop_if(|edge| self.depths[self.targets[*edge]] > floor)
        {
            self.make_findable(edge);
        }
        self.search += 1;
        self.work.extend_from_slice(blocks);
        while let Some(block) = self.work.pop() {
            // The edges stay out until the end, so that the blocks above do not find them again.
            let first_new = self.found.len();
            self.findable.take_at_most(self.edges_from(block), self.depths[block], &mut self.found);
            for &edge in &self.found[first_new..] {
                let target = self.targets[edge];
                if self.visited_in[target] != self.search {
                    self.visited_in[target] = self.search;
                    if visit(target) {
                        self.work.push(target);
                    }
                }
            }
        }
        while let Some(edge) = self.found.pop() {
            self.make_findable(edge);
        }
    }

    /// The join edges that start in a block's subtree.
    fn edges_from(&self, block: BlockId) -> Range<usize> {
        let subtree = self.dominators.subtree(block);
        self.first_edges[subtree.start as usize]..self.first_edges[subtree.end as usize]
    }

    fn make_findable(&mut self, edge: usize) {
        self.findable.set(edge, self.depths[self.targets[edge]]);
    }
}

/// A segment tree: a list of numbers, in which the small ones of any range are quickly found.
struct MinTree {
    /// Node `n` holds the minimum of its children `2n` and `2n + 1`. The second half is the list.
    nodes: Vec<u32>,
    /// The nodes that a search has yet to look into.
    work: Vec<usize>,
}

impl MinTree {
    const ABSENT: u32 = u32::MAX;

    fn new(length: usize) -> MinTree {
        MinTree { nodes: vec![MinTree::ABSENT; 2 * length], work: Vec::new() }
    }

    fn first_leaf(&self) -> usize {
        self.nodes.len() / 2
    }

    fn set(&mut self, index: usize, number: u32) {
        let mut node = self.first_leaf() + index;
        let mut minimum = number;
        while self.nodes[node] != minimum {
            self.nodes[node] = minimum;
            if node == 1 {
                break;
            }
            let sibling = node ^ 1;
            minimum = minimum.min(self.nodes[sibling]);
            node /= 2;
        }
    }

    /// Removes the numbers in `range` that are at most `limit`, and adds their indices to `taken`.
    fn take_at_most(&mut self, range: Range<usize>, limit: u32, taken: &mut Vec<usize>) {
        self.start_at_cover(range);
        while let Some(node) = self.work.pop() {
            if self.nodes[node] > limit {
                continue;
            }
            match node.checked_sub(self.first_leaf()) {
                Some(index) => {
                    self.set(index, MinTree::ABSENT);
                    taken.push(index);
                }
                None => self.work.extend([2 * node, 2 * node + 1]),
            }
        }
    }

    /// Starts a search at the nodes whose leaves are just this range.
    fn start_at_cover(&mut self, range: Range<usize>) {
        let mut low = self.first_leaf() + range.start;
        let mut high = self.first_leaf() + range.end;
        while low < high {
            if low % 2 == 1 {
                self.work.push(low);
            }
            if high % 2 == 1 {
                self.work.push(high - 1);
            }
            low = low.div_ceil(2);
            high /= 2;
        }
    }
}
