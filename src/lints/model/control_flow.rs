//! A function's control flow, without the edges that are known never to be taken.
//!
//! Loops and post-dominators are worked out when first asked for, as most functions need neither.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::analysis::ssa::{SsaOverlay, VarAccess};
use crate::analysis::{Cfg, Dominators, LoopForest, LoopId, LoopMap, PostDominators};
use crate::ir::*;
use crate::lints::budget::{SHORT_SEARCH, StepBudget};

/// The successors of each block, in the order of its terminator.
pub type Edges = BlockMap<SmallVec<[BlockId; 2]>>;

/// A branch whose condition is constant.
pub struct DecidedBranch {
    pub block: BlockId,
    pub target: BlockId,
}

pub struct ControlFlow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    /// The reachable blocks that return.
    pub returns: Vec<BlockId>,
    is_return: BlockSet,
    edges: Edges,
    post_dominators: OnceCell<PostDominators>,
    loops: OnceCell<LoopForest>,
    loop_ends: OnceCell<LoopMap<OnceCell<LoopEnds>>>,
}

/// Where the iterations of a loop end.
#[derive(Clone)]
pub struct LoopEnds {
    /// The blocks that can leave it, other than for `unreachable`.
    pub exiting: Vec<BlockId>,
    is_exiting: FxHashSet<BlockId>,
    /// In the dominator tree's preorder.
    pub latches: Vec<BlockId>,
}

impl LoopEnds {
    pub fn is_exiting(&self, block: BlockId) -> bool {
        self.is_exiting.contains(&block)
    }
}

impl ControlFlow {
    pub fn new(function: &Function, mut edges: Edges) -> ControlFlow {
        let count = function.blocks.len();
        let search = |edges: &Edges| Cfg::of_graph(count, |block| edges[block].iter().copied());
        let mut cfg = search(&edges);
        if cfg.order.len() < count {
            // So that every predecessor is reachable.
            for block in function.block_ids().filter(|&block| !cfg.is_reachable(block)) {
                edges[block].clear();
            }
            cfg = search(&edges);
        }
        let mut returns = Vec::new();
        let mut is_return = function.block_set();
        for &block in &cfg.order {
            if function[function.terminator(block)].op == Op::Ret {
                returns.push(block);
                is_return.insert(block);
            }
        }
        ControlFlow {
            dominators: Dominators::new(&cfg),
            cfg,
            returns,
            is_return,
            edges,
            post_dominators: OnceCell::new(),
            loops: OnceCell::new(),
            loop_ends: OnceCell::new(),
        }
    }

    /// The flow in which those branches go one way only.
    pub fn with_decided(self, function: &Function, decided: &[DecidedBranch]) -> ControlFlow {
        let mut edges = self.edges;
        for branch in decided {
            edges[branch.block] = smallvec![branch.target];
        }
        ControlFlow::new(function, edges)
    }

    /// Whether loops nest so deep that a walk out through them for each value would be quadratic.
    pub fn nests_too_deep(&self) -> bool {
        const MAX_DEPTH: usize = 64;
        let is_deep =
            |id| self.loops().all_around(self.loops().header(id)).nth(MAX_DEPTH).is_some();
        self.cfg.block_count() > SHORT_SEARCH && self.loops().ids().any(is_deep)
    }

    /// The SSA form of some variables. `None` if it would be too large: with `n` variables that are
    /// live where `n` paths meet, it is quadratic.
    pub fn ssa_form(&self, variable_count: usize, accesses: &[VarAccess]) -> Option<SsaOverlay> {
        const BASE_ENTRIES: usize = 1 << 18;
        const ENTRIES_PER_ITEM: usize = 32;
        let limit = BASE_ENTRIES + ENTRIES_PER_ITEM * (accesses.len() + self.cfg.block_count());
        SsaOverlay::within(limit, &self.cfg, &self.dominators, variable_count, accesses)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.edges[block]
    }

    /// Whether control can go more than one way at the end of a block.
    pub fn forks(&self, block: BlockId) -> bool {
        self.successors(block).len() > 1
    }

    pub fn loops(&self) -> &LoopForest {
        self.loops.get_or_init(|| LoopForest::new(&self.cfg, &self.dominators))
    }

    /// The loops that control leaves on its way from one block to another, innermost first.
    pub fn loops_left(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = LoopId> {
        self.loops().all_around(from).take_while(move |&id| !self.loops().contains(id, to))
    }

    pub fn loop_ends(&self, id: LoopId) -> &LoopEnds {
        let all = self.loop_ends.get_or_init(|| self.loops().map(OnceCell::new()));
        all[id].get_or_init(|| {
            let blocks = self.loops().blocks(id).iter().copied();
            let exiting: Vec<_> = blocks.filter(|&block| self.can_leave(id, block)).collect();
            let mut latches = self.loops().latches(&self.cfg, id);
            latches.sort_by_key(|&latch| self.dominators.position(latch));
            LoopEnds { is_exiting: exiting.iter().copied().collect(), exiting, latches }
        })
    }

    fn can_leave(&self, id: LoopId, block: BlockId) -> bool {
        self.successors(block).iter().any(|&to| {
            let is_dead_end = self.successors(to).is_empty() && !self.is_return.contains(to);
            !self.loops().contains(id, to) && !is_dead_end
        })
    }

    pub fn post_dominators(&self) -> &PostDominators {
        self.post_dominators.get_or_init(|| {
            let mut exits = self.returns.clone();
            for ends in self.loops().ids().map(|id| self.loop_ends(id)) {
                // A loop with no way out, as in a persistent kernel, ends after each iteration.
                if ends.exiting.is_empty() {
                    exits.extend(&ends.latches);
                }
            }
            PostDominators::new(&self.cfg, &exits)
        })
    }

    /// Adds to `blocks` each block whose branch decides whether one of them runs, nearest first:
    /// their iterated control dependences. It stays among those that `is_within` accepts, and
    /// follows at most `limit` dependences.
    pub fn add_controlling_branches(
        &self,
        blocks: &mut Vec<BlockId>,
        is_within: impl Fn(BlockId) -> bool,
        limit: usize,
        budget: &StepBudget,
    ) {
        let mut seen: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let mut followed = 0;
        let mut next = 0;
        while next < blocks.len() && followed < limit {
            let branches = self.post_dominators().control_dependences(blocks[next]);
            for &branch in branches.iter().take(limit - followed) {
                followed += 1;
                if is_within(branch) && seen.insert(branch) {
                    blocks.push(branch);
                }
            }
            next += 1;
        }
        budget.spend(blocks.len().max(followed));
    }

    /// The blocks from which a path of at least one edge leads to `block`, if the budget allows.
    pub fn blocks_reaching(&self, block: BlockId, budget: &StepBudget) -> Option<BlockSet> {
        if !budget.try_spend(self.cfg.block_count()) {
            return None;
        }
        let mut reaching = BlockSet::with_capacity(self.cfg.block_count());
        let mut work = self.cfg.predecessors(block).to_vec();
        while let Some(earlier) = work.pop() {
            if reaching.insert(earlier) {
                work.extend(self.cfg.predecessors(earlier));
            }
        }
        Some(reaching)
    }
}
