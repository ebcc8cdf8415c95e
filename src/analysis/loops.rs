//! The loop nesting forest: a function's natural loops, and which lies inside which.
//!
//! A *latch* is a block that branches to one of its dominators, the *header*. The loop of that
//! header is all that can reach a latch without passing the header. So loops that share a header
//! are one loop, and a cycle with several entries is none.
//!
//! Headers are tried from the leaves of the dominator tree upwards, which finds inner loops first.
//! The search back from a latch steps over each loop that is known already, by way of a union-find,
//! so the whole takes nearly linear time.

use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};

use super::{Cfg, Dominators, Edge};
use crate::ir::{BlockId, BlockMap, Function, PrimaryMap, SecondaryMap, filled_map};

/// A loop of one [`LoopForest`]. Each is numbered just before the loops inside it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

pub type LoopMap<T> = SecondaryMap<LoopId, T>;

#[derive(Clone, Debug)]
pub struct LoopForest {
    loops: PrimaryMap<LoopId, NaturalLoop>,
    innermost: BlockMap<Option<LoopId>>,
    /// The blocks of all loops, so arranged that those of each loop lie together.
    blocks: Vec<BlockId>,
}

#[derive(Clone, Debug)]
struct NaturalLoop {
    header: BlockId,
    parent: Option<LoopId>,
    /// The highest id among this loop and those inside it.
    last_inner: LoopId,
    /// Where its blocks lie in [`LoopForest::blocks`]. Those of inner loops come last.
    blocks: Range<usize>,
    own_block_count: usize,
}

impl LoopForest {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> LoopForest {
        let mut search =
            LoopSearch { found: PrimaryMap::new(), innermost: filled_map(cfg.block_count(), None) };
        let mut latches = Vec::new();
        for &header in dominators.preorder.iter().rev() {
            let sources = cfg.predecessors(header).iter();
            latches.extend(sources.filter(|&&source| dominators.dominates(header, source)));
            if !latches.is_empty() {
                search.add_loop(cfg, header, &mut latches);
            }
        }
        search.into_forest(cfg)
    }

    /// All loops, outer ones before those inside them.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// A table in which each loop starts with `default`.
    pub fn map<T: Clone>(&self, default: T) -> LoopMap<T> {
        filled_map(self.loops.len(), default)
    }

    #[inline]
    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops[id].header
    }

    /// The loop just around this one.
    #[inline]
    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    /// The innermost loop around a block. A block added since is in none.
    #[inline]
    pub fn around(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// All loops around a block, innermost first.
    pub fn all_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.around(block), |&id| self.parent(id))
    }

    /// The loop whose header this block is.
    #[inline]
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.around(block).filter(|&id| self.header(id) == block)
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).is_some_and(|inner| self.encloses(id, inner))
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: LoopId, inner: LoopId) -> bool {
        outer <= inner && inner <= self.loops[outer].last_inner
    }

    pub fn is_innermost(&self, id: LoopId) -> bool {
        self.loops[id].last_inner == id
    }

    /// The loop's [own blocks](LoopForest::own_blocks), and then those of the loops inside it.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        &self.blocks[self.loops[id].blocks.clone()]
    }

    /// The loop's blocks that are in no inner loop, in reverse postorder. The header is the first.
    pub fn own_blocks(&self, id: LoopId) -> &[BlockId] {
        &self.blocks(id)[..self.loops[id].own_block_count]
    }

    /// The blocks that branch back to the header, each once.
    pub fn latches(&self, cfg: &Cfg, id: LoopId) -> Vec<BlockId> {
        let sources = cfg.distinct_predecessors(self.header(id));
        sources.filter(|&source| self.contains(id, source)).collect()
    }

    /// The blocks that branch to the header from outside, each once.
    pub fn entries(&self, cfg: &Cfg, id: LoopId) -> Vec<BlockId> {
        let sources = cfg.distinct_predecessors(self.header(id));
        sources.filter(|&source| !self.contains(id, source)).collect()
    }

    /// Whether a block of the loop can branch out of it.
    pub fn is_exiting(&self, function: &Function, id: LoopId, block: BlockId) -> bool {
        function.successors(block).any(|next| !self.contains(id, next))
    }

    /// Each edge that leaves the loop.
    pub fn exits(&self, function: &Function, id: LoopId) -> Vec<Edge> {
        let mut exits = Vec::new();
        for &from in self.blocks(id) {
            let outside = function.successors(from).filter(|&to| !self.contains(id, to));
            exits.extend(outside.map(|to| Edge { from, to }));
        }
        exits
    }
}

/// A loop in the order of discovery, in which inner ones come first.
#[derive(Clone, Copy, PartialEq, Eq)]
struct FoundId(u32);
entity_impl!(FoundId);

struct FoundLoop {
    header: BlockId,
    parent: Option<FoundId>,
    /// The union-find's link: some loop around this one, or itself if none is known yet.
    outer: FoundId,
    own_block_count: usize,
    /// With the loops inside it.
    block_count: usize,
    inner_loop_count: usize,
}

struct LoopSearch {
    found: PrimaryMap<FoundId, FoundLoop>,
    innermost: BlockMap<Option<FoundId>>,
}

/// The next id and the next place in the list of blocks that are free within a loop.
#[derive(Clone, Copy, Default)]
struct FreePlaces {
    id: usize,
    block: usize,
}

impl LoopSearch {
    /// Searches backwards from the latches, which are in `work`, up to the header.
    fn add_loop(&mut self, cfg: &Cfg, header: BlockId, work: &mut Vec<BlockId>) {
        let this = self.found.push(FoundLoop {
            header,
            parent: None,
            outer: self.found.next_key(),
            own_block_count: 0,
            block_count: 0,
            inner_loop_count: 0,
        });
        self.add_block(this, header);
        while let Some(block) = work.pop() {
            let entered_at = match self.innermost[block] {
                None => {
                    self.add_block(this, block);
                    block
                }
                Some(inner) => {
                    let outermost = self.outermost(inner, this);
                    if outermost == this {
                        continue;
                    }
                    self.add_inner_loop(this, outermost);
                    self.found[outermost].header
                }
            };
            let sources = cfg.predecessors(entered_at).iter();
            work.extend(sources.filter(|&&source| cfg.is_reachable(source)));
        }
    }

    fn add_block(&mut self, to: FoundId, block: BlockId) {
        self.innermost[block] = Some(to);
        self.found[to].own_block_count += 1;
        self.found[to].block_count += 1;
    }

    fn add_inner_loop(&mut self, to: FoundId, inner: FoundId) {
        self.found[inner].parent = Some(to);
        self.found[inner].outer = to;
        self.found[to].block_count += self.found[inner].block_count;
        self.found[to].inner_loop_count += 1 + self.found[inner].inner_loop_count;
    }

    /// The largest loop so far around `inner`. All on the way end up inside `current`, and so are
    /// linked straight to that.
    fn outermost(&mut self, mut inner: FoundId, current: FoundId) -> FoundId {
        while self.found[inner].outer != inner {
            inner = std::mem::replace(&mut self.found[inner].outer, current);
        }
        inner
    }

    /// Numbers the loops from the outside in, giving each a range of ids and one of blocks.
    fn into_forest(self, cfg: &Cfg) -> LoopForest {
        let mut ids: SecondaryMap<FoundId, LoopId> = filled_map(self.found.len(), LoopId(0));
        let mut free_inside: SecondaryMap<FoundId, FreePlaces> = SecondaryMap::new();
        let mut free_outside = FreePlaces::default();
        let mut loops = Vec::with_capacity(self.found.len());
        for (found_id, found) in self.found.iter().rev() {
            let free = found.parent.map_or(&mut free_outside, |parent| &mut free_inside[parent]);
            let first = *free;
            free.id += 1 + found.inner_loop_count;
            free.block += found.block_count;
            free_inside[found_id] =
                FreePlaces { id: first.id + 1, block: first.block + found.own_block_count };
            ids[found_id] = LoopId::new(first.id);
            let numbered = NaturalLoop {
                header: found.header,
                parent: found.parent.map(|parent| ids[parent]),
                last_inner: LoopId::new(first.id + found.inner_loop_count),
                blocks: first.block..first.block + found.block_count,
                own_block_count: found.own_block_count,
            };
            loops.push((ids[found_id], numbered));
        }
        loops.sort_unstable_by_key(|&(id, _)| id);

        let mut forest = LoopForest {
            loops: loops.into_iter().map(|(_, numbered)| numbered).collect(),
            innermost: filled_map(cfg.block_count(), None),
            blocks: vec![BlockId::ENTRY; free_outside.block],
        };
        let mut listed = forest.map(0);
        for &block in &cfg.order {
            let Some(found_id) = self.innermost[block] else { continue };
            let id = ids[found_id];
            forest.innermost[block] = Some(id);
            forest.blocks[forest.loops[id].blocks.start + listed[id]] = block;
            listed[id] += 1;
        }
        forest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The blocks that `start` reaches along `edges` without entering `barrier`.
    fn reached(edges: &[Edge], start: BlockId, barrier: BlockId) -> Vec<BlockId> {
        let (mut seen, mut work) = (Vec::new(), vec![start]);
        while let Some(block) = work.pop() {
            if block != barrier && !seen.contains(&block) {
                seen.push(block);
                work.extend(edges.iter().filter(|edge| edge.from == block).map(|edge| edge.to));
            }
        }
        seen
    }

    #[test]
    fn dominators_and_loops_meet_their_definitions() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.u32(2..12);
            let random_edge =
                |_| Edge { from: BlockId(random.u32(..count)), to: BlockId(random.u32(1..count)) };
            let edges: Vec<Edge> = (0..2 * count).map(random_edge).collect();
            let cfg = Cfg::of_graph(count as usize, |block| {
                edges.iter().filter(move |edge| edge.from == block).map(|edge| edge.to)
            });
            let dominators = Dominators::new(&cfg);
            let forest = LoopForest::new(&cfg, &dominators);
            for &header in &cfg.order {
                let avoiding = reached(&edges, BlockId::ENTRY, header);
                let is_latch = |block: &BlockId| {
                    dominators.dominates(header, *block)
                        && edges.contains(&Edge { from: *block, to: header })
                };
                let id = forest.headed_by(header);
                assert_eq!(id.is_some(), cfg.order.iter().any(is_latch), "seed {seed}");
                for &block in &cfg.order {
                    let is_dominated = !avoiding.contains(&block);
                    assert_eq!(dominators.dominates(header, block), is_dominated, "seed {seed}");
                    let Some(id) = id else { continue };
                    let is_inside =
                        block == header || reached(&edges, block, header).iter().any(is_latch);
                    assert_eq!(forest.contains(id, block), is_inside, "seed {seed}");
                    assert_eq!(forest.blocks(id).contains(&block), is_inside, "seed {seed}");
                    let is_own = forest.around(block) == Some(id);
                    assert_eq!(forest.own_blocks(id).contains(&block), is_own, "seed {seed}");
                }
            }
        }
    }
}
