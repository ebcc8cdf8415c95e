//! Digests for definitions that refer to each other, perhaps in cycles.
//!
//! Both readers identify a type by what it holds, as its name or id changes with edits elsewhere.
//! This is a Merkle hash over the strongly connected components: each is hashed as a whole, after
//! all that it reaches, and a reference inside it counts as the position of its target there.

use std::hash::{Hash, Hasher};

use petgraph::graph::{DiGraph, NodeIndex};
use xxhash_rust::xxh3::xxh3_128;

/// Definitions are known by their positions in the input.
pub struct DefinitionGraph {
    references: Vec<Vec<usize>>,
    components: Vec<Vec<usize>>,
}

impl DefinitionGraph {
    /// `references` has, for each definition, those that it mentions.
    pub fn new(references: Vec<Vec<usize>>) -> DefinitionGraph {
        let mut graph = DiGraph::<(), ()>::with_capacity(references.len(), 2 * references.len());
        let nodes: Vec<NodeIndex> = references.iter().map(|_| graph.add_node(())).collect();
        for (&from, targets) in nodes.iter().zip(&references) {
            graph.extend_with_edges(targets.iter().map(|&to| (from, nodes[to])));
        }
        let sorted = |component: Vec<NodeIndex>| {
            let mut members: Vec<usize> = component.into_iter().map(NodeIndex::index).collect();
            members.sort_unstable();
            members
        };
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter().map(sorted).collect();
        DefinitionGraph { references, components }
    }

    pub fn references(&self, definition: usize) -> &[usize] {
        &self.references[definition]
    }

    /// The strongly connected components, each after all that it reaches, with sorted members.
    pub fn components(&self) -> &[Vec<usize>] {
        &self.components
    }

    /// For each definition, a digest of its `own` data and that of all that it reaches. The disk
    /// cache relies on it, so `own` must hold no interned handle.
    pub fn digests<T: Hash>(&self, own: impl Fn(usize) -> T) -> Vec<u128> {
        let mut digests = vec![0; self.references.len()];
        let mut hasher = BufferedHasher::default();
        for members in &self.components {
            for &member in members {
                own(member).hash(&mut hasher);
                for &target in self.references(member) {
                    (members.binary_search(&target).ok(), digests[target]).hash(&mut hasher);
                }
            }
            let of_component = hasher.take_digest();
            for (&member, position) in members.iter().zip(0..) {
                digests[member] = of_component.wrapping_add(position);
            }
        }
        digests
    }
}

/// Collects what is hashed, as most inputs are too short for a streaming hasher to pay.
#[derive(Default)]
pub struct BufferedHasher(Vec<u8>);

impl BufferedHasher {
    /// The digest of all that was written since the last one.
    pub fn take_digest(&mut self) -> u128 {
        let digest = xxh3_128(&self.0);
        self.0.clear();
        digest
    }
}

impl Hasher for BufferedHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}
