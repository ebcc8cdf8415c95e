//! The order of a shader's blocks.
//!
//! It is the reverse postorder of a graph in which a header also leads to its continue target and its
//! merge block. Those are searched first, so they follow all that their construct holds. Where a
//! marker names no block that is reached, SPIR-V still wants one, and the order has a stand-in.

use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::analysis::{Cfg, Dominators};
use crate::ir::shader::{LoopMerge, SelectionMerge};
use crate::ir::*;

pub struct Layout<'a> {
    /// Stand-ins have the numbers after those of the function's blocks.
    pub order: Vec<BlockId>,
    pub headers: BlockMap<Header<'a>>,
    stand_ins: Vec<StandIn>,
    cfg: Cfg,
    dominators: OnceCell<Dominators>,
}

/// The constructs that a block heads. Each names all its blocks.
#[derive(Clone, Copy, Default)]
pub struct Header<'a> {
    pub selection: Option<HeadedSelection>,
    pub repetition: Option<HeadedLoop<'a>>,
}

#[derive(Clone, Copy)]
pub struct HeadedSelection {
    pub merge: BlockId,
    pub control: u32,
}

#[derive(Clone, Copy)]
pub struct HeadedLoop<'a> {
    pub merge: BlockId,
    pub continue_target: BlockId,
    pub control: u32,
    pub parameters: &'a [Value],
}

/// A block that nothing reaches.
#[derive(Clone, Copy)]
pub enum StandIn {
    Merge,
    ContinueTarget { header: BlockId },
}

impl<'a> Layout<'a> {
    pub fn new(function: &'a Function) -> Layout<'a> {
        let mut layout = Layout {
            order: Vec::new(),
            headers: BlockMap::new(),
            stand_ins: Vec::new(),
            cfg: Cfg::new(function),
            dominators: OnceCell::new(),
        };
        for position in 0..layout.cfg.order.len() {
            let block = layout.cfg.order[position];
            for &inst in &function[block].insts {
                if let Some(marker) = function.as_selection_merge(inst) {
                    layout.add_selection(function, block, marker);
                } else if let Some(marker) = function.as_loop_merge(inst) {
                    layout.add_loop(block, marker);
                }
            }
        }
        let count = function.blocks.len() + layout.stand_ins.len();
        layout.order = Cfg::of_graph(count, |block| layout.followers(function, block)).order;
        layout
    }

    pub fn stand_in(&self, block: BlockId) -> Option<StandIn> {
        block.index().checked_sub(self.cfg.block_count()).map(|index| self.stand_ins[index])
    }

    /// The function's code in the order in which it is written. Only phis use what comes later.
    pub fn code(&self, function: &Function) -> impl DoubleEndedIterator<Item = InstId> {
        let blocks = self.order.iter().filter(|&&block| self.stand_in(block).is_none());
        blocks.flat_map(|&block| function.code(block))
    }

    /// The blocks are the function's own.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let dominators = || self.dominators.get_or_init(|| Dominators::new(&self.cfg));
        dominator == block || dominators().dominates(dominator, block)
    }

    /// One that chooses nothing, and that no block within it leaves, is left out.
    fn add_selection(&mut self, function: &Function, header: BlockId, marker: SelectionMerge) {
        let chooses = function.tested_value(function.terminator(header)).is_some();
        if chooses || marker.merge.is_some_and(|merge| self.cfg.is_reachable(merge)) {
            let merge = self.reached_or(marker.merge, StandIn::Merge);
            self.headers[header].selection =
                Some(HeadedSelection { merge, control: marker.control });
        }
    }

    fn add_loop(&mut self, header: BlockId, marker: LoopMerge<'a>) {
        let LoopMerge { merge, continue_target, control, parameters, .. } = marker;
        let merge = self.reached_or(merge, StandIn::Merge);
        let continue_target = self.reached_or(continue_target, StandIn::ContinueTarget { header });
        self.headers[header].repetition =
            Some(HeadedLoop { merge, continue_target, control, parameters });
    }

    fn reached_or(&mut self, named: Option<BlockId>, stand_in: StandIn) -> BlockId {
        named.filter(|&block| self.cfg.is_reachable(block)).unwrap_or_else(|| {
            self.stand_ins.push(stand_in);
            BlockId((self.cfg.block_count() + self.stand_ins.len() - 1) as u32)
        })
    }

    /// What comes after a block, the nearest first.
    fn followers(&self, function: &Function, block: BlockId) -> smallvec::IntoIter<[BlockId; 6]> {
        let mut followers = SmallVec::new();
        if self.stand_in(block).is_none() {
            let Header { selection, repetition } = self.headers[block];
            followers.extend(function.successors(block));
            followers.extend(selection.map(|selection| selection.merge));
            if let Some(repetition) = repetition {
                followers.extend([repetition.continue_target, repetition.merge]);
            }
        }
        followers.into_iter()
    }
}
