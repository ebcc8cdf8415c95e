//! Post-dominators, and control dependence.
//!
//! A block *post-dominates* another if every path from that one to an exit passes it. These are the
//! dominators of the reversed graph. A block is *control dependent* on a branch if one edge of the
//! branch must lead to it and another need not: in `if (c) f(); g();`, `f()` is and `g()` is not.
//!
//! Paths that reach no exit are ignored.

use std::cell::OnceCell;

use super::{Cfg, Dominators};
use crate::ir::{BlockId, ListMap, filled_map};

/// A ladder of branches would otherwise make each block depend on all those above it.
const MAX_DEPENDENCES: usize = 256;

/// Node 0 of the reversed graph joins the exits, and node `n + 1` is block `n`.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Dominators,
    reversed: Cfg,
    dependences: OnceCell<ListMap<BlockId, BlockId>>,
}

fn node_of(block: BlockId) -> BlockId {
    BlockId(block.0 + 1)
}

fn block_of(node: BlockId) -> Option<BlockId> {
    node.0.checked_sub(1).map(BlockId)
}

impl PostDominators {
    pub fn new(cfg: &Cfg, exits: &[BlockId]) -> PostDominators {
        let reversed = Cfg::of_graph(cfg.block_count() + 1, |node| {
            let earlier = block_of(node).map_or(exits, |block| cfg.predecessors(block));
            earlier.iter().copied().filter(|&block| cfg.is_reachable(block)).map(node_of)
        });
        PostDominators { tree: Dominators::new(&reversed), reversed, dependences: OnceCell::new() }
    }

    /// Whether every path from `block` to an exit passes `later`. False if either reaches no exit.
    pub fn post_dominates(&self, later: BlockId, block: BlockId) -> bool {
        self.tree.dominates(node_of(later), node_of(block))
    }

    /// The blocks on whose branches `block` is control dependent. Some are missing for a block that
    /// has very many, and for those that follow it.
    pub fn control_dependences(&self, block: BlockId) -> &[BlockId] {
        &self.dependences.get_or_init(|| self.find_dependences())[node_of(block)]
    }

    /// What depends on a branch is on the way up the tree from one of its targets to its own
    /// parent.
    fn find_dependences(&self) -> ListMap<BlockId, BlockId> {
        let count = self.reversed.block_count();
        let mut last_branch = filled_map(count, None);
        let mut dependence_counts = filled_map(count, 0);
        let mut pairs = Vec::new();
        for &branch in &self.reversed.order {
            let Some(block) = block_of(branch) else { continue };
            let targets = self.reversed.predecessors(branch).iter().copied();
            for mut node in targets.filter(|&target| self.reversed.is_reachable(target)) {
                while node != self.tree.parent(branch)
                    && dependence_counts[node] < MAX_DEPENDENCES
                    && last_branch[node] != Some(branch)
                {
                    last_branch[node] = Some(branch);
                    dependence_counts[node] += 1;
                    pairs.push((node, block));
                    node = self.tree.parent(node);
                }
            }
        }
        ListMap::new(count, pairs.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether `from` reaches the last block without passing `avoided`.
    fn escapes(edges: &[Vec<BlockId>], from: BlockId, avoided: Option<BlockId>) -> bool {
        let (mut seen, mut work) = (vec![false; edges.len()], vec![from]);
        while let Some(at) = work.pop() {
            if Some(at) != avoided && !std::mem::replace(&mut seen[at.index()], true) {
                work.extend(&edges[at.index()]);
            }
        }
        seen[edges.len() - 1]
    }

    #[test]
    fn random_graphs_agree_with_the_definitions() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let count = random.u32(2..10);
            let mut targets = |_| [0; 2].map(|_| BlockId(random.u32(1..count))).to_vec();
            let edges: Vec<_> = (1..count).map(&mut targets).chain([Vec::new()]).collect();
            let cfg = Cfg::of_graph(edges.len(), |block| edges[block.index()].iter().copied());
            let post = PostDominators::new(&cfg, &[BlockId(count - 1)]);
            let must_pass =
                |later, from| escapes(&edges, from, None) && !escapes(&edges, from, Some(later));
            for (&later, &block) in
                cfg.order.iter().flat_map(|a| cfg.order.iter().map(move |b| (a, b)))
            {
                assert_eq!(post.post_dominates(later, block), must_pass(later, block), "{edges:?}");
                let ways = || edges[block.index()].iter().filter(|&&to| escapes(&edges, to, None));
                let decides = ways().any(|&to| must_pass(later, to))
                    && (later == block || !must_pass(later, block));
                assert_eq!(post.control_dependences(later).contains(&block), decides, "{edges:?}");
            }
        }
    }
}
