//! Where the walk is, and which edges it has found that are never taken.

use crate::analysis::{Cfg, Dominators, FlowGraph};
use crate::ir::*;

/// What the walk knows of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockStatus {
    Unvisited,
    /// Nothing that runs leads to it.
    Dead,
    Live,
    /// Live, and known to branch only there.
    LiveTowards(BlockId),
}

/// The graph is the one from before the walk: a branch that gets decided keeps its edges until the
/// walk is over.
pub struct WalkProgress<'a> {
    graph: &'a FlowGraph,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    pub current: BlockId,
    status: BlockMap<BlockStatus>,
}

impl<'a> WalkProgress<'a> {
    pub fn new(function: &Function, graph: &'a FlowGraph) -> WalkProgress<'a> {
        WalkProgress {
            graph,
            cfg: &graph.cfg,
            dominators: graph.dominators(),
            current: BlockId::ENTRY,
            status: function.block_map(BlockStatus::Unvisited),
        }
    }

    /// Makes a block the current one, unless it is dead. Says whether it did.
    pub fn enter(&mut self, block: BlockId) -> bool {
        let leads_in =
            |&from: &BlockId| self.may_take(from, block) && !self.dominators.dominates(block, from);
        let is_live = block == BlockId::ENTRY || self.cfg.predecessors(block).iter().any(leads_in);
        if is_live {
            self.current = block;
        } else {
            self.status[block] = BlockStatus::Dead;
        }
        is_live
    }

    /// Ends the current block, whose branch may have been decided.
    pub fn leave(&mut self, only_target: Option<BlockId>) {
        self.status[self.current] = only_target.map_or(BlockStatus::Live, BlockStatus::LiveTowards);
    }

    #[inline]
    pub fn is_dead(&self, block: BlockId) -> bool {
        self.status[block] == BlockStatus::Dead
    }

    /// Whether the walk has been through all of a block's instructions.
    #[inline]
    pub fn has_passed(&self, block: BlockId) -> bool {
        matches!(self.status[block], BlockStatus::Live | BlockStatus::LiveTowards(_))
    }

    /// False only for an edge that is known never to be taken.
    #[inline]
    pub fn may_take(&self, from: BlockId, to: BlockId) -> bool {
        match self.status[from] {
            BlockStatus::Dead => false,
            BlockStatus::LiveTowards(only) => only == to,
            BlockStatus::Unvisited | BlockStatus::Live => true,
        }
    }

    /// Whether a block lies in a loop that the current one is outside of.
    pub fn has_left_loop_of(&self, block: BlockId) -> bool {
        let loops = self.graph.loops();
        loops.around(block).is_some_and(|id| !loops.contains(id, self.current))
    }

    /// Whether what a block computes is there in the current one.
    #[inline]
    pub fn is_available(&self, block: BlockId) -> bool {
        block == self.current || self.dominators.dominates(block, self.current)
    }
}
