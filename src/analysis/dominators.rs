//! The dominator tree, by Lengauer and Tarjan's algorithm, which stays near linear on any graph.

use super::{Adjacency, Cfg};
use crate::ir::BlockId;

#[derive(Clone, Debug)]
pub struct Dominators {
    parents: Vec<BlockId>,
    children: Adjacency<BlockId>,
    /// Each block's place in `preorder`, and the place after its subtree.
    intervals: Vec<(u32, u32)>,
    /// The reachable blocks, each before its subtree, siblings in reverse postorder. So a block
    /// follows all of its predecessors, except along edges that close a cycle.
    pub preorder: Vec<BlockId>,
}

const NONE: u32 = u32::MAX;

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let count = cfg.block_count();
        let mut parents = vec![BlockId(0); count];
        for (vertex, parent) in immediate_dominators(cfg).into_iter().enumerate() {
            parents[cfg.preorder[vertex].0.index()] = cfg.preorder[parent as usize].0;
        }
        let edges: Vec<_> = cfg.order[1..].iter().map(|&b| (parents[b.index()].0, b)).collect();
        let children = Adjacency::new(count, &edges);

        let mut intervals = vec![(NONE, 0); count];
        let mut preorder = Vec::with_capacity(cfg.order.len());
        let mut stack = vec![BlockId(0)];
        while let Some(block) = stack.pop() {
            intervals[block.index()] = (preorder.len() as u32, preorder.len() as u32 + 1);
            preorder.push(block);
            stack.extend(children[block.index()].iter().rev());
        }
        for block in preorder.iter().rev() {
            let end = intervals[block.index()].1;
            let parent_end = &mut intervals[parents[block.index()].index()].1;
            *parent_end = end.max(*parent_end);
        }
        Dominators { parents, children, intervals, preorder }
    }

    /// Whether every path to `block` passes `dominator`. True if they are the same, and false if
    /// either is unreachable.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (start, end) = self.intervals[dominator.index()];
        (start..end).contains(&self.intervals[block.index()].0)
    }

    /// The immediate dominator. The entry block's is itself.
    #[inline]
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parents[block.index()]
    }

    #[inline]
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block.index()]
    }

    /// The places in [`preorder`](Dominators::preorder) of the blocks that a block dominates.
    #[inline]
    pub fn subtree(&self, block: BlockId) -> std::ops::Range<u32> {
        self.intervals[block.index()].0..self.intervals[block.index()].1
    }

    /// The block's place in [`preorder`](Dominators::preorder).
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.intervals[block.index()].0
    }
}

/// Works on vertices: places in the depth-first preorder.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let count = cfg.preorder.len();
    let mut vertex_of = vec![NONE; cfg.block_count()];
    cfg.preorder.iter().zip(0..).for_each(|(entry, vertex)| vertex_of[entry.0.index()] = vertex);
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: (0..count as u32).collect(),
        semi: (0..count as u32).collect(),
        path: Vec::new(),
    };
    let mut dominator = vec![0; count];
    let (mut bucket, mut next_in_bucket) = (vec![NONE; count], vec![NONE; count]);
    for vertex in (1..count).rev() {
        let (block, parent) = cfg.preorder[vertex];
        let parent = vertex_of[parent.index()];
        for predecessor in cfg.predecessors(block) {
            if vertex_of[predecessor.index()] != NONE {
                let best = forest.lowest(vertex_of[predecessor.index()]);
                forest.semi[vertex] = forest.semi[vertex].min(forest.semi[best as usize]);
            }
        }
        let semi = forest.semi[vertex] as usize;
        next_in_bucket[vertex] = std::mem::replace(&mut bucket[semi], vertex as u32);
        forest.ancestor[vertex] = parent;
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.lowest(waiting);
            let is_lower = forest.semi[best as usize] < forest.semi[waiting as usize];
            dominator[waiting as usize] = if is_lower { best } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    }
    for vertex in 1..count {
        if dominator[vertex] != forest.semi[vertex] {
            dominator[vertex] = dominator[dominator[vertex] as usize];
        }
    }
    dominator
}

struct Forest {
    ancestor: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The vertex with the lowest semidominator on the way to the root, the root excluded.
    fn lowest(&mut self, vertex: u32) -> u32 {
        let mut at = vertex as usize;
        while self.ancestor[at] != NONE && self.ancestor[self.ancestor[at] as usize] != NONE {
            self.path.push(at);
            at = self.ancestor[at] as usize;
        }
        while let Some(at) = self.path.pop() {
            let above = self.ancestor[at] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[at] as usize] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[vertex as usize]
    }
}
