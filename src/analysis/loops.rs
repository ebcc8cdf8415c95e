//! Natural loops. A cycle with several entries is not one.

use std::ops::Range;

use super::{Cfg, Dominators};
use crate::ir::{BlockId, Function};

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<usize>,
    /// The loop's own number, and those of the loops inside it.
    nest: Range<usize>,
    /// Where its blocks, with those of the loops inside it, lie in `Loops::blocks`.
    blocks: Range<usize>,
}

/// A function's loops, numbered so that each comes just before those inside it.
#[derive(Clone, Debug)]
pub struct Loops {
    pub all: Vec<Loop>,
    innermost: Vec<u32>,
    blocks: Vec<BlockId>,
}

const NONE: u32 = u32::MAX;

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        // Inner loops first. `outermost` is a union-find that leads to the largest loop so far.
        let mut found: Vec<(BlockId, u32)> = Vec::new();
        let mut outermost: Vec<u32> = Vec::new();
        let mut innermost = vec![NONE; cfg.block_count()];
        let mut stack: Vec<BlockId> = Vec::new();
        for &header in dominators.preorder.iter().rev() {
            stack.extend(
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&latch| dominators.dominates(header, latch)),
            );
            if stack.is_empty() {
                continue;
            }
            let this = found.len() as u32;
            found.push((header, NONE));
            outermost.push(this);
            innermost[header.index()] = this;
            while let Some(mut block) = stack.pop() {
                let mut inner = innermost[block.index()];
                if inner == NONE {
                    innermost[block.index()] = this;
                } else {
                    while outermost[inner as usize] != inner {
                        inner = std::mem::replace(&mut outermost[inner as usize], this);
                    }
                    if inner == this {
                        continue;
                    }
                    (outermost[inner as usize], found[inner as usize].1) = (this, this);
                    block = found[inner as usize].0;
                }
                stack.extend(
                    cfg.predecessors(block).iter().filter(|&&other| cfg.is_reachable(other)),
                );
            }
        }
        Loops::renumber(cfg, &found, innermost)
    }

    /// `found` has each loop's header and parent, inner loops first.
    fn renumber(cfg: &Cfg, found: &[(BlockId, u32)], mut innermost: Vec<u32>) -> Loops {
        let mut sizes = vec![(1, 0); found.len()];
        innermost.iter().filter(|&&old| old != NONE).for_each(|&old| sizes[old as usize].1 += 1);
        let own_blocks: Vec<usize> = sizes.iter().map(|size| size.1).collect();
        for (old, &(_, parent)) in found.iter().enumerate().filter(|(_, entry)| entry.1 != NONE) {
            sizes[parent as usize].0 += sizes[old].0;
            sizes[parent as usize].1 += sizes[old].1;
        }
        let empty = Loop { header: BlockId(0), parent: None, nest: 0..0, blocks: 0..0 };
        let mut all = vec![empty; found.len()];
        let mut numbers = vec![0; found.len()];
        // The next free number and block within each loop, and last outside all of them.
        let mut free = vec![(0, 0); found.len() + 1];
        for (old, &(header, parent)) in found.iter().enumerate().rev() {
            let outer = &mut free[(parent as usize).min(found.len())];
            let (number, first) = *outer;
            *outer = (number + sizes[old].0, first + sizes[old].1);
            let (nest, blocks) = (number..outer.0, first..outer.1);
            all[number] =
                Loop { header, parent: numbers.get(parent as usize).copied(), nest, blocks };
            (numbers[old], free[old]) = (number, (number + 1, first + own_blocks[old]));
        }
        let mut next: Vec<usize> = all.iter().map(|each| each.blocks.start).collect();
        let mut blocks = vec![BlockId(0); free[found.len()].1];
        for &block in &cfg.order {
            if let Some(&number) = numbers.get(innermost[block.index()] as usize) {
                innermost[block.index()] = number as u32;
                blocks[next[number]] = block;
                next[number] += 1;
            }
        }
        Loops { all, innermost, blocks }
    }

    /// The innermost loop around a block. A block added since is in none.
    #[inline]
    pub fn around(&self, block: BlockId) -> Option<usize> {
        self.innermost
            .get(block.index())
            .filter(|&&number| number != NONE)
            .map(|&number| number as usize)
    }

    #[inline]
    pub fn contains(&self, number: usize, block: BlockId) -> bool {
        self.around(block).is_some_and(|inner| self.encloses(number, inner))
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: usize, inner: usize) -> bool {
        self.all[outer].nest.contains(&inner)
    }

    pub fn is_innermost(&self, number: usize) -> bool {
        self.all[number].nest.len() == 1
    }

    /// The header, the loop's other own blocks in reverse postorder, and then those of the loops
    /// inside it.
    pub fn blocks(&self, number: usize) -> &[BlockId] {
        &self.blocks[self.all[number].blocks.clone()]
    }

    /// The blocks that branch back to the header, or else those that enter the loop; each once.
    fn header_predecessors(&self, cfg: &Cfg, number: usize, inside: bool) -> Vec<BlockId> {
        let predecessors = cfg.predecessors(self.all[number].header).iter().copied();
        let mut blocks: Vec<_> =
            predecessors.filter(|&block| self.contains(number, block) == inside).collect();
        blocks.dedup();
        blocks
    }

    pub fn latches(&self, cfg: &Cfg, number: usize) -> Vec<BlockId> {
        self.header_predecessors(cfg, number, true)
    }

    pub fn entries(&self, cfg: &Cfg, number: usize) -> Vec<BlockId> {
        self.header_predecessors(cfg, number, false)
    }

    /// Each edge that leaves the loop.
    pub fn exits(&self, function: &Function, number: usize) -> Vec<(BlockId, BlockId)> {
        let edges = self
            .blocks(number)
            .iter()
            .flat_map(|&from| function.successors(from).map(move |to| (from, to)));
        edges.filter(|edge| !self.contains(number, edge.1)).collect()
    }
}
