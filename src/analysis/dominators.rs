//! The dominator tree, by Lengauer and Tarjan's algorithm, which stays near linear on any graph.
//!
//! A block *dominates* another if every path from the entry to that one passes it. The tree is
//! numbered in preorder, so that the question is one about two intervals, and takes constant time.

use std::ops::Range;

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use super::Cfg;
use crate::ir::{BlockId, BlockMap, ListMap, PrimaryMap, filled_map};

#[derive(Clone, Debug)]
pub struct Dominators {
    /// The reachable blocks, each before its subtree, siblings in reverse postorder. So a block
    /// follows all of its predecessors, except along edges that close a cycle.
    pub preorder: Vec<BlockId>,
    parents: BlockMap<BlockId>,
    children: ListMap<BlockId, BlockId>,
    /// The places in `preorder` of each block's subtree.
    subtrees: BlockMap<Range<u32>>,
}

/// The subtree of an unreachable block: it holds no place, and starts in no other subtree.
const NO_SUBTREE: Range<u32> = Range { start: u32::MAX, end: 0 };

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let count = cfg.block_count();
        let parents = LengauerTarjan::new(cfg).immediate_dominators(cfg);
        let children = ListMap::new(count, cfg.order[1..].iter().map(|&it| (parents[it], it)));

        let mut subtrees = filled_map(count, NO_SUBTREE);
        let mut preorder = Vec::with_capacity(cfg.order.len());
        let mut stack = vec![BlockId::ENTRY];
        while let Some(block) = stack.pop() {
            let place = preorder.len() as u32;
            subtrees[block] = place..place + 1;
            preorder.push(block);
            stack.extend(children[block].iter().rev());
        }
        for &block in preorder.iter().rev() {
            let parent = parents[block];
            subtrees[parent].end = subtrees[parent].end.max(subtrees[block].end);
        }
        Dominators { preorder, parents, children, subtrees }
    }

    /// Whether every path to `block` passes `dominator`. True if they are the same, and false if
    /// either is unreachable.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.subtrees[dominator].contains(&self.position(block))
    }

    /// The immediate dominator. The entry block's is itself.
    #[inline]
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parents[block]
    }

    #[inline]
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        &self.children[block]
    }

    /// The places in [`preorder`](Dominators::preorder) of the blocks that a block dominates.
    #[inline]
    pub fn subtree(&self, block: BlockId) -> Range<u32> {
        self.subtrees[block].clone()
    }

    /// The block's place in [`preorder`](Dominators::preorder).
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.subtrees[block].start
    }
}

/// A reachable block, by its place in the preorder of the depth-first search.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Vertex(u32);
entity_impl!(Vertex);

struct VertexData {
    block: BlockId,
    /// The vertex from which the search entered this one.
    search_parent: Vertex,
    /// The earliest vertex with a path to this one that passes only later ones.
    semidominator: Vertex,
    dominator: Vertex,
    /// Some vertex above it in the search tree, once it has been handled.
    ancestor: PackedOption<Vertex>,
    /// The vertex with the earliest semidominator from here up to `ancestor`, that excluded.
    lowest: Vertex,
    /// A linked list of the vertices that wait for this one, their semidominator.
    first_waiting: PackedOption<Vertex>,
    next_waiting: PackedOption<Vertex>,
}

/// The simple form of the algorithm: path compression, but no balancing.
struct LengauerTarjan {
    vertices: PrimaryMap<Vertex, VertexData>,
    vertex_of: BlockMap<PackedOption<Vertex>>,
    /// Scratch space for path compression.
    path: Vec<Vertex>,
}

impl LengauerTarjan {
    fn new(cfg: &Cfg) -> LengauerTarjan {
        let mut vertices = PrimaryMap::with_capacity(cfg.search_tree.len());
        let mut vertex_of = filled_map(cfg.block_count(), PackedOption::default());
        for edge in &cfg.search_tree {
            let vertex: Vertex = vertices.next_key();
            vertex_of[edge.to] = vertex.into();
            vertices.push(VertexData {
                block: edge.to,
                search_parent: vertex_of[edge.from].expect("a parent comes first in preorder"),
                semidominator: vertex,
                dominator: vertex,
                ancestor: None.into(),
                lowest: vertex,
                first_waiting: None.into(),
                next_waiting: None.into(),
            });
        }
        LengauerTarjan { vertices, vertex_of, path: Vec::new() }
    }

    fn immediate_dominators(mut self, cfg: &Cfg) -> BlockMap<BlockId> {
        let below_root = (1..self.vertices.len() as u32).map(Vertex);
        for vertex in below_root.clone().rev() {
            self.find_semidominator(cfg, vertex);
            let parent = self.vertices[vertex].search_parent;
            self.vertices[vertex].ancestor = parent.into();
            self.settle_those_waiting_for(parent);
        }
        let mut parents = filled_map(cfg.block_count(), BlockId::ENTRY);
        for vertex in below_root {
            let VertexData { block, mut dominator, semidominator, .. } = self.vertices[vertex];
            if dominator != semidominator {
                dominator = self.vertices[dominator].dominator;
                self.vertices[vertex].dominator = dominator;
            }
            parents[block] = self.vertices[dominator].block;
        }
        parents
    }

    /// Also makes the vertex wait for its semidominator.
    fn find_semidominator(&mut self, cfg: &Cfg, vertex: Vertex) {
        let mut earliest = vertex;
        for &predecessor in cfg.predecessors(self.vertices[vertex].block) {
            if let Some(source) = self.vertex_of[predecessor].expand() {
                let lowest = self.lowest_above(source);
                earliest = earliest.min(self.semidominator(lowest));
            }
        }
        self.vertices[vertex].semidominator = earliest;
        self.vertices[vertex].next_waiting = self.vertices[earliest].first_waiting;
        self.vertices[earliest].first_waiting = vertex.into();
    }

    /// Gives each either its immediate dominator, or a vertex that has the same one.
    fn settle_those_waiting_for(&mut self, semidominator: Vertex) {
        let mut next = self.vertices[semidominator].first_waiting.take();
        while let Some(waiting) = next {
            let lowest = self.lowest_above(waiting);
            let can_bypass = self.semidominator(lowest) < semidominator;
            self.vertices[waiting].dominator = if can_bypass { lowest } else { semidominator };
            next = self.vertices[waiting].next_waiting.expand();
        }
    }

    /// Among a vertex and its handled ancestors, the one with the earliest semidominator.
    fn lowest_above(&mut self, vertex: Vertex) -> Vertex {
        let mut top = vertex;
        while let Some(ancestor) = self.vertices[top].ancestor.expand()
            && self.vertices[ancestor].ancestor.is_some()
        {
            self.path.push(top);
            top = ancestor;
        }
        let mut above = top;
        while let Some(at) = self.path.pop() {
            let VertexData { lowest, ancestor, .. } = self.vertices[above];
            if self.semidominator(lowest) < self.semidominator(self.vertices[at].lowest) {
                self.vertices[at].lowest = lowest;
            }
            self.vertices[at].ancestor = ancestor;
            above = at;
        }
        self.vertices[vertex].lowest
    }

    #[inline]
    fn semidominator(&self, vertex: Vertex) -> Vertex {
        self.vertices[vertex].semidominator
    }
}
