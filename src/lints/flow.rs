//! A function's control flow, without the paths that are known never to be taken.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::{Cfg, Dominators, Loops, PostDominators};
use crate::ir::*;

/// The successors of each block, in the order of its terminator.
pub type Edges = Vec<SmallVec<[BlockId; 2]>>;

pub struct Flow {
    pub edges: Edges,
    pub cfg: Cfg,
    pub dominators: Dominators,
    /// The reachable blocks that return.
    pub exits: Vec<BlockId>,
    post_dominators: OnceCell<PostDominators>,
    loops: OnceCell<Loops>,
}

impl Flow {
    pub fn new(function: &Function, mut edges: Edges) -> Flow {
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
        let exits = cfg.order.iter().copied().filter(returns).collect();
        let (post_dominators, loops) = Default::default();
        Flow { edges, dominators: Dominators::new(&cfg), cfg, exits, post_dominators, loops }
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.edges[block.index()]
    }

    pub fn post_dominators(&self) -> &PostDominators {
        self.post_dominators.get_or_init(|| {
            // A loop with no way out, as in a persistent kernel, counts as ending after each round.
            let endless =
                (0..self.loops().all.len()).filter(|&number| self.exiting(number).next().is_none());
            let mut ends = self.exits.clone();
            ends.extend(endless.flat_map(|number| self.loops().latches(&self.cfg, number)));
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

    /// The blocks of a loop that can leave it, other than for `unreachable`.
    pub fn exiting(&self, number: usize) -> impl Iterator<Item = BlockId> {
        let is_outside = move |&to: &BlockId| {
            !self.loops().contains(number, to)
                && (!self.successors(to).is_empty() || self.exits.contains(&to))
        };
        let blocks = self.loops().blocks(number).iter().copied();
        blocks.filter(move |&block| self.successors(block).iter().any(is_outside))
    }

    /// Adds to `blocks` each block that decides whether one of them runs, nearest first, as far as
    /// `is_within` allows.
    pub fn add_deciders(&self, blocks: &mut Vec<BlockId>, is_within: impl Fn(BlockId) -> bool) {
        let mut seen: FxHashSet<BlockId> = blocks.iter().copied().collect();
        let mut next = 0;
        while let Some(&block) = blocks.get(next) {
            let deciders = self.post_dominators().deciders(block);
            blocks.extend(deciders.filter(|&decider| is_within(decider) && seen.insert(decider)));
            next += 1;
        }
    }

    /// For each block, whether a path of at least one edge leads from it to `block`.
    pub fn reaching(&self, block: BlockId) -> Vec<bool> {
        let mut reaches = vec![false; self.edges.len()];
        let mut work = self.cfg.predecessors(block).to_vec();
        while let Some(at) = work.pop() {
            if !std::mem::replace(&mut reaches[at.index()], true) {
                work.extend(self.cfg.predecessors(at));
            }
        }
        reaches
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
