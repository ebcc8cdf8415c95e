//! A function's control flow, without the paths that are known never to be taken.

use std::cell::{Cell, OnceCell};

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::{Cfg, Dominators, Loop, Loops, PostDominators};
use crate::ir::*;

/// The successors of each block, in the order of its terminator.
pub type Edges = Vec<SmallVec<[BlockId; 2]>>;

/// A walk over this many blocks is always allowed.
const SHORT_WALK: usize = 256;
/// Longer walks share this many steps, and more for each block.
const SPARE_STEPS: usize = 1 << 18;
const SPARE_PER_BLOCK: usize = 32;

pub struct ControlFlow {
    pub edges: Edges,
    pub cfg: Cfg,
    pub dominators: Dominators,
    /// The reachable blocks that return.
    pub exits: Vec<BlockId>,
    post_dominators: OnceCell<PostDominators>,
    loops: OnceCell<Loops>,
    is_exit: Vec<bool>,
    ends: OnceCell<Vec<OnceCell<Ends>>>,
    spare: Cell<usize>,
}

/// Where the rounds of a loop end.
pub struct Ends {
    /// The blocks that can leave it, other than for `unreachable`.
    pub exiting: Vec<BlockId>,
    is_exiting: FxHashSet<BlockId>,
    /// In the dominator tree's preorder.
    pub latches: Vec<BlockId>,
}

impl Ends {
    pub fn is_exiting(&self, block: BlockId) -> bool {
        self.is_exiting.contains(&block)
    }
}

impl ControlFlow {
    pub fn new(function: &Function, mut edges: Edges) -> ControlFlow {
        let search =
            |edges: &Edges| Cfg::of_graph(edges.len(), |at| edges[at.index()].iter().copied());
        let mut cfg = search(&edges);
        if cfg.order.len() < edges.len() {
            // So that every predecessor is reachable.
            let dead = function.block_ids().filter(|&block| !cfg.is_reachable(block));
            dead.for_each(|block| edges[block.index()].clear());
            cfg = search(&edges);
        }
        let returns = |block: &BlockId| function[function.terminator(*block)].op == Op::Ret;
        let exits: Vec<_> = cfg.order.iter().copied().filter(returns).collect();
        let mut is_exit = vec![false; edges.len()];
        exits.iter().for_each(|exit| is_exit[exit.index()] = true);
        let spare = Cell::new(SPARE_STEPS + SPARE_PER_BLOCK * edges.len());
        let (dominators, (post_dominators, loops, ends)) =
            (Dominators::new(&cfg), Default::default());
        ControlFlow { edges, dominators, cfg, exits, post_dominators, loops, is_exit, ends, spare }
    }

    /// How many steps a walk may take. One for each of many questions would be quadratic, so a
    /// question goes unanswered once long walks have [taken](ControlFlow::spend) their share.
    pub fn allowance(&self) -> usize {
        SHORT_WALK + self.spare.get()
    }

    /// Counts a walk, and says whether it is within the allowance.
    pub fn spend(&self, steps: usize) -> bool {
        let left = self.spare.get().checked_sub(steps.saturating_sub(SHORT_WALK));
        self.spare.set(left.unwrap_or(0));
        left.is_some()
    }

    /// Whether loops nest so deep that a merge at each for each variable would be too many.
    pub fn is_too_deep(&self) -> bool {
        const MAX_DEPTH: usize = 64;
        let is_deep = |each: &Loop| self.loops_around(each.header).nth(MAX_DEPTH).is_some();
        self.edges.len() > SHORT_WALK && self.loops().all.iter().any(is_deep)
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.edges[block.index()]
    }

    pub fn post_dominators(&self) -> &PostDominators {
        self.post_dominators.get_or_init(|| {
            // A loop with no way out, as in a persistent kernel, counts as ending after each round.
            let endless =
                (0..self.loops().all.len()).filter(|&number| self.ends(number).exiting.is_empty());
            let mut ends = self.exits.clone();
            ends.extend(endless.flat_map(|number| &self.ends(number).latches));
            PostDominators::new(&self.cfg, &ends)
        })
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(&self.cfg, &self.dominators))
    }

    /// The loops around a block, innermost first.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        let loops = self.loops();
        std::iter::successors(loops.around(block), |&number| loops.all[number].parent)
    }

    pub fn ends(&self, number: usize) -> &Ends {
        let all =
            self.ends.get_or_init(|| self.loops().all.iter().map(|_| OnceCell::new()).collect());
        all[number].get_or_init(|| {
            let exiting: Vec<_> = self.exiting(number).collect();
            let mut latches = self.loops().latches(&self.cfg, number);
            latches.sort_by_key(|&latch| self.dominators.position(latch));
            Ends { is_exiting: exiting.iter().copied().collect(), exiting, latches }
        })
    }

    fn exiting(&self, number: usize) -> impl Iterator<Item = BlockId> {
        let is_outside = move |&to: &BlockId| {
            !self.loops().contains(number, to)
                && (!self.successors(to).is_empty() || self.is_exit[to.index()])
        };
        let blocks = self.loops().blocks(number).iter().copied();
        blocks.filter(move |&block| self.successors(block).iter().any(is_outside))
    }

    /// Adds to `blocks` each block that decides whether one of them runs, nearest first, as far as
    /// `is_within` and the allowance let it.
    pub fn add_deciders(&self, blocks: &mut Vec<BlockId>, is_within: impl Fn(BlockId) -> bool) {
        let mut seen: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let (mut next, allowance) = (0, self.allowance());
        while let Some(&block) = blocks.get(next).filter(|_| next < allowance) {
            let deciders = self.post_dominators().deciders(block);
            blocks.extend(deciders.filter(|&decider| is_within(decider) && seen.insert(decider)));
            next += 1;
        }
        self.spend(next);
    }

    /// For each block, whether a path of at least one edge leads from it to `block`.
    pub fn reaching(&self, block: BlockId) -> Option<Vec<bool>> {
        self.spend(self.edges.len()).then_some(())?;
        let mut reaches = vec![false; self.edges.len()];
        let mut work = self.cfg.predecessors(block).to_vec();
        while let Some(at) = work.pop() {
            if !std::mem::replace(&mut reaches[at.index()], true) {
                work.extend(self.cfg.predecessors(at));
            }
        }
        Some(reaches)
    }
}

/// Where a branch or a switch goes for that value of its condition.
pub fn taken(function: &Function, terminator: InstId, condition: u64) -> Option<BlockId> {
    let operands = function.operands(terminator);
    match function[terminator].op {
        Op::CondBr => operands[if condition == 0 { 2 } else { 1 }].as_block(),
        Op::Switch => {
            let mut cases = operands[2..].chunks_exact(2);
            let case = cases.find(|case| function.as_int(case[0]) == Some(condition));
            case.map_or(operands[1], |case| case[1]).as_block()
        }
        _ => None,
    }
}
