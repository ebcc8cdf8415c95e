//! Iterated dominance frontiers, in time that depends on the answer's size.
//!
//! A table of all frontiers is quadratic for nested loops and for ladders, so there is none. A
//! block's frontier is the targets of those edges that start in its subtree of the dominator tree
//! and end no deeper than the block. The edges are sorted by source, so a subtree is a range, and
//! a tree of minima over their targets' depths finds them.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::ir::BlockId;

const ABSENT: u32 = u32::MAX;

pub struct Frontiers<'a> {
    dominators: &'a Dominators,
    /// In the dominator tree. The entry block's is 1.
    depths: Vec<u32>,
    /// The target of each edge that is not one of the dominator tree.
    targets: Vec<BlockId>,
    /// The first edge of each place in the preorder.
    starts: Vec<usize>,
    /// Node `n` has the children `2n` and `2n + 1`, and the leaves are the edges.
    minima: Vec<u32>,
    /// The edges that are not in `minima` yet, deepest target last.
    waiting: Vec<usize>,
    /// For each block, the last question whose answer had it.
    answered: Vec<u32>,
    question: u32,
    nodes: Vec<usize>,
    taken: Vec<usize>,
}

impl<'a> Frontiers<'a> {
    pub fn new(cfg: &Cfg, dominators: &'a Dominators) -> Frontiers<'a> {
        let mut depths = vec![0; cfg.block_count()];
        let mut edges = Vec::new();
        for &block in &dominators.preorder {
            let parent = dominators.parent(block);
            depths[block.index()] = depths[parent.index()] + 1;
            let sources = cfg.predecessors(block).iter();
            let sources = sources.filter(|&&source| source != parent && cfg.is_reachable(source));
            edges.extend(sources.map(|&source| (dominators.position(source), block)));
        }
        edges.sort_unstable();
        let mut starts = vec![0; dominators.preorder.len() + 1];
        edges.iter().for_each(|edge| starts[edge.0 as usize + 1] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let targets: Vec<BlockId> = edges.iter().map(|edge| edge.1).collect();
        let mut waiting: Vec<usize> = (0..targets.len()).collect();
        waiting.sort_unstable_by_key(|&edge| depths[targets[edge].index()]);
        Frontiers {
            dominators,
            minima: vec![ABSENT; 2 * targets.len()],
            answered: vec![0; depths.len()],
            depths,
            targets,
            starts,
            waiting,
            question: 0,
            nodes: Vec::new(),
            taken: Vec::new(),
        }
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.depths[block.index()]
    }

    /// Visits each block of the iterated frontier of `blocks` that is deeper than `floor`, which
    /// may not rise from one call to the next. `visit` says whether that block's frontier counts
    /// too. It empties `blocks`.
    pub fn iterated(
        &mut self,
        blocks: &mut Vec<BlockId>,
        floor: u32,
        mut visit: impl FnMut(BlockId) -> bool,
    ) {
        while let Some(edge) =
            self.waiting.pop_if(|edge| self.depths[self.targets[*edge].index()] > floor)
        {
            self.set(edge, self.depth(self.targets[edge]));
        }
        self.question += 1;
        while let Some(block) = blocks.pop() {
            let subtree = self.dominators.subtree(block);
            self.cover(self.starts[subtree.start as usize]..self.starts[subtree.end as usize]);
            while let Some(node) = self.nodes.pop() {
                if self.minima[node] > self.depth(block) {
                    continue;
                }
                let Some(edge) = node.checked_sub(self.targets.len()) else {
                    self.nodes.extend([2 * node, 2 * node + 1]);
                    continue;
                };
                // Taken out, so that the blocks above do not find it again.
                self.set(edge, ABSENT);
                self.taken.push(edge);
                let target = self.targets[edge];
                if self.answered[target.index()] != self.question {
                    self.answered[target.index()] = self.question;
                    blocks.extend(visit(target).then_some(target));
                }
            }
        }
        while let Some(edge) = self.taken.pop() {
            self.set(edge, self.depth(self.targets[edge]));
        }
    }

    /// Puts into `nodes` those whose leaves are just these edges.
    fn cover(&mut self, edges: Range<usize>) {
        let (mut low, mut high) =
            (edges.start + self.targets.len(), edges.end + self.targets.len());
        while low < high {
            self.nodes.extend((low % 2 == 1).then_some(low));
            self.nodes.extend((high % 2 == 1).then_some(high - 1));
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    fn set(&mut self, edge: usize, mut depth: u32) {
        let mut node = edge + self.targets.len();
        while std::mem::replace(&mut self.minima[node], depth) != depth && node > 1 {
            depth = depth.min(self.minima[node ^ 1]);
            node /= 2;
        }
    }
}
