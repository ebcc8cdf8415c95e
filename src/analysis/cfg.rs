//! The control-flow graph.

use std::ops::Index;

use crate::ir::{BlockId, Function};

/// A list for each of a dense set of keys, all in one allocation.
#[derive(Clone, Debug)]
pub struct Adjacency<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Adjacency<T> {
    /// Groups `pairs` by key, keeping their order. Every key is below `keys`.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Adjacency<T> {
        let mut starts = vec![0; keys + 1];
        pairs.iter().for_each(|pair| starts[pair.0 as usize] += 1);
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut items = vec![T::default(); pairs.len()];
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Adjacency { starts, items }
    }
}

impl<T> Index<usize> for Adjacency<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

/// Predecessors and traversal orders. Empty blocks count as removed.
#[derive(Clone, Debug)]
pub struct Cfg {
    predecessors: Adjacency<BlockId>,
    /// The reachable blocks in reverse postorder.
    pub order: Vec<BlockId>,
    positions: Vec<u32>,
    /// The reachable blocks in preorder, each with its parent in the search.
    pub(super) preorder: Vec<(BlockId, BlockId)>,
}

const UNREACHABLE: u32 = u32::MAX;

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        Cfg::of_graph(function.blocks.len(), |block| {
            let operands =
                function[block].insts.last().map_or(&[][..], |&last| function.operands(last));
            operands.iter().filter_map(|value| value.as_block())
        })
    }

    /// Of any graph with `count` nodes that is entered at node 0.
    pub fn of_graph<I>(count: usize, successors_of: impl Fn(BlockId) -> I) -> Cfg
    where
        I: DoubleEndedIterator<Item = BlockId>,
    {
        let mut edges = Vec::with_capacity(count * 2);
        for block in (0..count as u32).map(BlockId) {
            edges.extend(successors_of(block).map(|successor| (successor.0, block)));
        }

        // Last successor first, so that the reverse order follows the source.
        let entry = BlockId(0);
        let mut positions = vec![UNREACHABLE; count];
        let (mut order, mut preorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut stack = Vec::with_capacity(count.min(64));
        preorder.push((entry, entry));
        stack.push((entry, successors_of(entry)));
        positions[0] = 0;
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(next) if positions[next.index()] == UNREACHABLE => {
                    positions[next.index()] = 0;
                    preorder.push((next, *block));
                    stack.push((next, successors_of(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order.iter().zip(0..).for_each(|(block, position)| positions[block.index()] = position);
        Cfg { predecessors: Adjacency::new(count, &edges), order, positions, preorder }
    }

    /// One block for each incoming edge, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.positions[block.index()] != UNREACHABLE
    }

    /// The block's place in [`order`](Cfg::order); past all others if it is unreachable.
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.positions[block.index()]
    }

    pub fn block_count(&self) -> usize {
        self.positions.len()
    }
}

/// How many edges enter each block, if the order of the blocks shows that all are reachable. That
/// is much quicker than a [`Cfg`]. Empty blocks count as removed.
pub fn edge_counts(function: &Function) -> Option<Vec<u32>> {
    let mut counts = vec![0; function.blocks.len()];
    for block in function.block_ids().filter(|&block| !function[block].insts.is_empty()) {
        (block.index() == 0 || counts[block.index()] > 0).then_some(())?;
        function.successors(block).for_each(|successor| counts[successor.index()] += 1);
    }
    Some(counts)
}

/// Whether control can come back to a block. It needs no [`Cfg`], and errs towards yes unless the
/// blocks are in reverse postorder. Empty blocks count as removed.
pub fn may_have_cycle(function: &Function) -> bool {
    let mut blocks = function.block_ids().filter(|&block| !function[block].insts.is_empty());
    blocks.any(|block| function.successors(block).any(|successor| successor <= block))
}
