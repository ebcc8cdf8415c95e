//! Which globals refer to which, and the one search for what some roots lead to.

use std::sync::Arc;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::ir::{Module, Symbol};

/// For each node of a graph with `count` nodes, whether it is one of `roots` or they lead to it.
pub fn reachable<Next: IntoIterator<Item = usize>>(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    successors: impl Fn(usize) -> Next,
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut pending: Vec<usize> = roots.into_iter().collect();
    while let Some(node) = pending.pop() {
        if !is_reached[node] {
            is_reached[node] = true;
            pending.extend(successors(node));
        }
    }
    is_reached
}

/// The reference graph. Its nodes are the functions, by index, and then the variables.
///
/// Any mention counts, as a pass may turn an address, even one in an initialiser, into a call.
pub struct References {
    graph: DiGraph<Symbol, ()>,
    nodes: FxHashMap<Symbol, NodeIndex>,
    /// Found on demand, as a search needs none.
    components: std::sync::OnceLock<Vec<Vec<usize>>>,
}

impl References {
    pub fn new(module: &Module) -> References {
        let mut graph = DiGraph::new();
        let functions = module.functions.iter().map(|function| function.item.name);
        let variables = module.variables.iter().map(|variable| variable.item.name);
        let nodes: FxHashMap<Symbol, NodeIndex> =
            functions.chain(variables).map(|name| (name, graph.add_node(name))).collect();
        let mut add_edge = |user: usize, used: Symbol| {
            if let Some(&used) = nodes.get(&used) {
                graph.add_edge(NodeIndex::new(user), used, ());
            }
        };
        for (node, function) in module.functions.iter().enumerate() {
            function.item.for_each_global(&mut |used| add_edge(node, used));
        }
        for (variable, node) in module.variables.iter().zip(module.functions.len()..) {
            if let Some(value) = &variable.item.value {
                value.for_each_global(&mut |used| add_edge(node, used));
            }
        }
        References { graph, nodes, components: Default::default() }
    }

    pub fn node_count(&self) -> usize {
        self.graph.node_count()
    }

    pub fn node_of(&self, global: Symbol) -> Option<usize> {
        self.nodes.get(&global).map(|node| node.index())
    }

    /// The strongly connected components, each after those that it refers to.
    pub fn components(&self) -> &[Vec<usize>] {
        self.components.get_or_init(|| {
            let components = petgraph::algo::kosaraju_scc(&self.graph).into_iter();
            components.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
        })
    }

    /// The nodes that this one refers to.
    pub fn referenced_by(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index)
    }

    /// The nodes that refer to this one, each once for each of its constants that does.
    pub fn users_of(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph
            .neighbors_directed(NodeIndex::new(node), petgraph::Incoming)
            .map(NodeIndex::index)
    }

    /// For each node, whether it is one of `roots` or they lead to it.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reachable(self.node_count(), roots, |node| self.referenced_by(node))
    }

    /// For each function in a cycle, the cycle's functions by name.
    pub fn cycles(&self, function_count: usize) -> FxHashMap<Symbol, Arc<[Symbol]>> {
        let mut cycles = FxHashMap::default();
        for component in self.components() {
            let first = component[0];
            let refers_to_itself = || self.referenced_by(first).any(|node| node == first);
            if component.len() == 1 && !refers_to_itself() {
                continue;
            }
            let functions = component.iter().filter(|&&node| node < function_count);
            let mut names: Vec<Symbol> =
                functions.map(|&node| self.graph[NodeIndex::new(node)]).collect();
            names.sort_unstable();
            let names: Arc<[Symbol]> = names.into();
            cycles.extend(names.iter().map(|&name| (name, names.clone())));
        }
        cycles
    }
}
