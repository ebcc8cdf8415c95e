//! Which globals refer to which.

use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::ir::{Module, Symbol};

/// The reference graph. Its nodes are the functions, by index, and then the variables.
///
/// Any mention counts, as a pass may turn an address, even one in an initialiser, into a call.
pub struct References {
    graph: DiGraph<Symbol, ()>,
    /// The strongly connected components, each after those that it refers to.
    pub components: Vec<Vec<usize>>,
}

impl References {
    pub fn new(module: &Module) -> References {
        let mut graph = DiGraph::new();
        let names = module
            .functions
            .iter()
            .map(|f| f.item.name)
            .chain(module.variables.iter().map(|v| v.item.name));
        let nodes: FxHashMap<Symbol, NodeIndex> =
            names.map(|name| (name, graph.add_node(name))).collect();
        let mut add = |from: usize, to: Symbol| {
            nodes.get(&to).map(|&to| graph.add_edge(NodeIndex::new(from), to, ()))
        };
        for (index, function) in module.functions.iter().enumerate() {
            function.item.for_each_global(&mut |name| _ = add(index, name));
        }
        for (variable, index) in module.variables.iter().zip(module.functions.len()..) {
            variable
                .item
                .value
                .iter()
                .for_each(|value| value.for_each_global(&mut |name| _ = add(index, name)));
        }
        let indices =
            |component: Vec<NodeIndex>| component.into_iter().map(NodeIndex::index).collect();
        let components = petgraph::algo::kosaraju_scc(&graph).into_iter().map(indices).collect();
        References { graph, components }
    }

    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    pub fn referenced_by(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index)
    }

    /// For each node, whether one of `roots` leads to it.
    pub fn reached_from(&self, roots: impl Iterator<Item = usize>) -> Vec<bool> {
        let (mut is_reached, mut work) =
            (vec![false; self.node_count()], roots.collect::<Vec<_>>());
        while let Some(node) = work.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                work.extend(self.referenced_by(node));
            }
        }
        is_reached
    }

    /// For each function in a cycle, the cycle's functions by name.
    pub fn cycles(&self, function_count: usize) -> FxHashMap<Symbol, Arc<[Symbol]>> {
        let mut cycles = FxHashMap::default();
        for component in &self.components {
            if component.len() > 1
                || self.referenced_by(component[0]).any(|node| node == component[0])
            {
                let functions = component.iter().filter(|&&node| node < function_count);
                let mut names: Vec<Symbol> =
                    functions.map(|&node| self.graph[NodeIndex::new(node)]).collect();
                names.sort_unstable();
                let names: Arc<[Symbol]> = names.into();
                cycles.extend(names.iter().map(|&name| (name, names.clone())));
            }
        }
        cycles
    }
}
