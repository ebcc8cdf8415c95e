//! Which work-items execute a convergent call together.
//!
//! This is LLVM's *maximal convergence*, which is what running in lockstep gives: two work-items
//! meet at an instruction if they came there through the same calls, and are in the same iteration
//! of each loop around it. A work-item's *progress* says just that, as a list of numbers, and is so
//! made that whoever is further on has the greater list. So those with the least can go ahead, as
//! nobody else will join them.

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use respin::internal::ir::{BlockId, BlockMap, Function};

/// A weak topological order: edges lead forwards, but for those to a loop's header, and the blocks
/// of a loop are consecutive.
pub struct BlockOrder {
    blocks: BlockMap<Standing>,
    next_rank: u32,
}

#[derive(Clone, Default)]
struct Standing {
    rank: u32,
    /// The headers of the loops around the block, from the outermost.
    headers: Vec<BlockId>,
    /// Whether one of these has several entries. LLVM then leaves convergence to the target.
    is_irreducible: bool,
}

impl BlockOrder {
    pub fn new(function: &Function) -> BlockOrder {
        let mut order = BlockOrder { blocks: BlockMap::new(), next_rank: 0 };
        let reachable = reachable_blocks(function);
        order.place(function, &reachable, &reachable, &Standing::default());
        order
    }

    /// Ranks the blocks of a region, which is the function or the loop that `around` ends with.
    fn place(
        &mut self,
        function: &Function,
        all: &[BlockId],
        region: &[BlockId],
        around: &Standing,
    ) {
        for component in components(function, region, around.headers.last().copied()) {
            let first = component[0];
            let has_own_edge = function.successors(first).any(|next| next == first);
            if component.len() == 1 && (!has_own_edge || around.headers.last() == Some(&first)) {
                self.blocks[first] = Standing { rank: self.next_rank, ..around.clone() };
                self.next_rank += 1;
                continue;
            }
            let outside = all.iter().filter(|block| !component.contains(block));
            let targets = outside.flat_map(|&block| function.successors(block));
            let entries: Vec<BlockId> = targets.filter(|next| component.contains(next)).collect();
            let mut inner = around.clone();
            inner.headers.push(entries[0]);
            inner.is_irreducible |= entries.iter().any(|&entry| entry != entries[0]);
            self.place(function, all, &component, &inner);
        }
    }

    pub fn is_irreducible(&self, block: BlockId) -> bool {
        self.blocks[block].is_irreducible
    }

    /// Counts the iterations of each loop, by its header, as a work-item takes an edge.
    pub fn count_iteration(&self, from: BlockId, to: BlockId, iterations: &mut BlockMap<u32>) {
        if self.blocks[to].headers.last() == Some(&to) {
            let is_back_edge = self.blocks[from].headers.contains(&to);
            iterations[to] = if is_back_edge { iterations[to] + 1 } else { 0 };
        }
    }

    /// The progress of a work-item within one function, up to the start of a block.
    pub fn progress(&self, block: BlockId, iterations: &BlockMap<u32>) -> Vec<u32> {
        let mut progress = Vec::new();
        for &header in &self.blocks[block].headers {
            progress.extend([self.blocks[header].rank, iterations[header]]);
        }
        progress.push(self.blocks[block].rank);
        progress
    }
}

fn reachable_blocks(function: &Function) -> Vec<BlockId> {
    let mut found = Vec::new();
    let mut is_found = function.block_set();
    let mut waiting = vec![BlockId(0)];
    while let Some(block) = waiting.pop() {
        if is_found.insert(block) {
            found.push(block);
            waiting.extend(function.successors(block));
        }
    }
    found
}

/// The strongly connected components of a region without the edges to its header, sources first.
fn components(
    function: &Function,
    region: &[BlockId],
    header: Option<BlockId>,
) -> Vec<Vec<BlockId>> {
    let mut graph = DiGraph::<BlockId, ()>::new();
    let mut nodes = function.block_map(None);
    for &block in region {
        nodes[block] = Some(graph.add_node(block));
    }
    for &block in region {
        for next in function.successors(block).filter(|&next| Some(next) != header) {
            if let (Some(from), Some(to)) = (nodes[block], nodes[next]) {
                graph.add_edge(from, to, ());
            }
        }
    }
    let sinks_first = tarjan_scc(&graph).into_iter();
    sinks_first.rev().map(|nodes| nodes.into_iter().map(|node| graph[node]).collect()).collect()
}
