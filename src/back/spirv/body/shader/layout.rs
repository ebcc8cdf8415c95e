//! The order of a shader's blocks.
//!
//! It is the reverse postorder of a graph in which a header also leads to its continue target and its
//! merge block. Those are searched first, so they follow all that their construct holds. Where a
//! marker names no block that is reached, SPIR-V still wants one, and the order has a stand-in.

use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::shader::{LoopMerge, SelectionMerge};
use crate::ir::*;

pub struct Layout<'a> {
    /// Stand-ins have the numbers after those of the function's blocks.
    pub order: Vec<BlockId>,
    pub headers: BlockMap<Header<'a>>,
    stand_ins: Vec<StandIn>,
    block_count: usize,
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
            block_count: function.blocks.len(),
        };
        let cfg = Cfg::new(function);
        for &block in &cfg.order {
            for &inst in &function[block].insts {
                if let Some(marker) = function.as_selection_merge(inst) {
                    layout.add_selection(block, marker, &cfg);
                } else if let Some(marker) = function.as_loop_merge(inst) {
                    layout.add_loop(block, marker, &cfg);
                }
            }
        }
        let count = layout.block_count + layout.stand_ins.len();
        layout.order = Cfg::of_graph(count, |block| layout.followers(function, block)).order;
        layout
    }

    pub fn stand_in(&self, block: BlockId) -> Option<StandIn> {
        block.index().checked_sub(self.block_count).map(|index| self.stand_ins[index])
    }

    /// The function's code in the order in which it is written. Only phis use what comes later.
    pub fn code(&self, function: &Function) -> impl DoubleEndedIterator<Item = InstId> {
        let blocks = self.order.iter().filter(|block| block.index() < self.block_count);
        blocks.flat_map(|&block| function.code(block))
    }

    fn add_selection(&mut self, header: BlockId, marker: SelectionMerge, cfg: &Cfg) {
        let merge = self.reached_or(marker.merge, StandIn::Merge, cfg);
        self.headers[header].selection = Some(HeadedSelection { merge, control: marker.control });
    }

    fn add_loop(&mut self, header: BlockId, marker: LoopMerge<'a>, cfg: &Cfg) {
        let LoopMerge { merge, continue_target, control, parameters, .. } = marker;
        let merge = self.reached_or(merge, StandIn::Merge, cfg);
        let continue_target =
            self.reached_or(continue_target, StandIn::ContinueTarget { header }, cfg);
        self.headers[header].repetition =
            Some(HeadedLoop { merge, continue_target, control, parameters });
    }

    fn reached_or(&mut self, named: Option<BlockId>, stand_in: StandIn, cfg: &Cfg) -> BlockId {
        named.filter(|&block| cfg.is_reachable(block)).unwrap_or_else(|| {
            self.stand_ins.push(stand_in);
            BlockId((self.block_count + self.stand_ins.len() - 1) as u32)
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
