//! Post-dominators, and the branches that decide whether a block runs.

use std::cell::OnceCell;

use super::{Adjacency, Cfg, Dominators};
use crate::ir::BlockId;

/// The dominators of the reversed graph, whose node 0 joins the exits and whose node `n + 1` is
/// block `n`. Paths that reach no exit are ignored.
#[derive(Clone, Debug)]
pub struct PostDominators {
    tree: Dominators,
    reversed: Cfg,
    deciders: OnceCell<Adjacency<BlockId>>,
}

/// A ladder of branches would otherwise give each block all those above it.
const MAX_DECIDERS: usize = 256;

fn node(block: BlockId) -> BlockId {
    BlockId(block.0 + 1)
}

impl PostDominators {
    pub fn new(cfg: &Cfg, exits: &[BlockId]) -> PostDominators {
        let reversed = Cfg::of_graph(cfg.block_count() + 1, |at| {
            let blocks = at.0.checked_sub(1).map_or(exits, |at| cfg.predecessors(BlockId(at)));
            blocks.iter().copied().filter(|&block| cfg.is_reachable(block)).map(node)
        });
        PostDominators { tree: Dominators::new(&reversed), reversed, deciders: OnceCell::new() }
    }

    /// Whether every path from `block` to an exit passes `later`. False if either reaches no exit.
    pub fn post_dominates(&self, later: BlockId, block: BlockId) -> bool {
        self.tree.dominates(node(later), node(block))
    }

    /// The blocks that have one edge that must lead to `block`, and another that need not. Some
    /// are missing for a block that has very many, and for those that follow it.
    pub fn deciders(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.deciders.get_or_init(|| self.find_deciders())[node(block).index()].iter().copied()
    }

    fn find_deciders(&self) -> Adjacency<BlockId> {
        let (mut last_branch, mut pairs) = (vec![None; self.reversed.block_count()], Vec::new());
        let mut counts = vec![0; self.reversed.block_count()];
        for &branch in &self.reversed.order[1..] {
            let targets = self.reversed.predecessors(branch).iter().copied();
            for mut at in targets.filter(|&target| self.reversed.is_reachable(target)) {
                while at != self.tree.parent(branch)
                    && counts[at.index()] < MAX_DECIDERS
                    && last_branch[at.index()].replace(branch) != Some(branch)
                {
                    counts[at.index()] += 1;
                    pairs.push((at.0, BlockId(branch.0 - 1)));
                    at = self.tree.parent(at);
                }
            }
        }
        Adjacency::new(self.reversed.block_count(), &pairs)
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
                assert_eq!(post.deciders(later).any(|each| each == block), decides, "{edges:?}");
            }
        }
    }
}
