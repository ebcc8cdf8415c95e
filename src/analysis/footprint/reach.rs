//! Which of a graph's *marked* nodes each node reaches.
//!
//! A search from each of many kernels would pass the helpers that they share again and again. So
//! each strongly connected component gets the list of all that it reaches, from the bottom up, and
//! one that adds nothing shares the list of a successor. As the lists too can be quadratic, making
//! them has a budget. Above the last that was made, a search goes down to the nearest lists.

use std::rc::Rc;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many entries of lists may be read or written, for each node and edge.
const STEPS_PER_ITEM: usize = 32;

pub struct MarkedReach {
    /// Each after its successors.
    components: Vec<Component>,
    component_of: FxHashMap<NodeIndex, usize>,
}

enum Component {
    /// All marked nodes that it reaches, sorted.
    Listed(Rc<[NodeIndex]>),
    Unlisted {
        marked: Vec<NodeIndex>,
        successors: Vec<usize>,
    },
}

pub struct Reached {
    /// Sorted.
    pub marked: Vec<NodeIndex>,
    pub steps: usize,
}

impl MarkedReach {
    pub fn new<N>(graph: &DiGraph<N, ()>, is_marked: impl Fn(&N) -> bool) -> MarkedReach {
        let mut reach = MarkedReach { components: Vec::new(), component_of: FxHashMap::default() };
        let mut budget = STEPS_PER_ITEM * (graph.node_count() + graph.edge_count());
        for members in petgraph::algo::kosaraju_scc(graph) {
            // The members have no component yet, so the edges among them drop out.
            let targets = members.iter().flat_map(|&member| graph.neighbors(member));
            let mut successors: Vec<usize> =
                targets.filter_map(|target| reach.component_of.get(&target).copied()).collect();
            successors.sort_unstable();
            successors.dedup();
            let marked: Vec<_> =
                members.iter().copied().filter(|&it| is_marked(&graph[it])).collect();

            let component = match reach.union(&marked, &successors, &mut budget) {
                Some(list) => Component::Listed(list),
                None => Component::Unlisted { marked, successors },
            };
            let number = reach.components.len();
            reach.components.push(component);
            reach.component_of.extend(members.into_iter().map(|member| (member, number)));
        }
        reach
    }

    /// `None` if a successor has no list, or the budget does not allow one.
    fn union(
        &self,
        marked: &[NodeIndex],
        successors: &[usize],
        budget: &mut usize,
    ) -> Option<Rc<[NodeIndex]>> {
        let mut lists = Vec::new();
        for &successor in successors {
            let Component::Listed(list) = &self.components[successor] else { return None };
            lists.push(list);
        }
        let longest = lists.iter().copied().max_by_key(|it| it.len()).cloned().unwrap_or_default();
        let mut added = marked.to_vec();
        for list in lists.into_iter().filter(|list| !Rc::ptr_eq(list, &longest)) {
            *budget = budget.checked_sub(list.len())?;
            added.extend(list.iter().filter(|node| longest.binary_search(node).is_err()));
        }
        if added.is_empty() {
            return Some(longest);
        }
        *budget = budget.checked_sub(longest.len())?;
        added.extend(longest.iter());
        added.sort_unstable();
        added.dedup();
        Some(added.into())
    }

    pub fn search(&self, root: NodeIndex) -> Reached {
        let mut found = Vec::new();
        let mut edges = 0;
        let mut seen = FxHashSet::default();
        let mut work = vec![self.component_of[&root]];
        while let Some(number) = work.pop() {
            edges += 1;
            if !seen.insert(number) {
                continue;
            }
            match &self.components[number] {
                Component::Listed(list) => found.extend(list.iter()),
                Component::Unlisted { marked, successors } => {
                    found.extend(marked);
                    work.extend(successors);
                }
            }
        }
        let steps = edges + found.len();
        found.sort_unstable();
        found.dedup();
        Reached { marked: found, steps }
    }
}

#[cfg(test)]
mod tests {
    use petgraph::visit::{Dfs, Walker};

    use super::*;

    #[test]
    fn random_graphs_agree_with_a_plain_search() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut unlisted = 0;
        for _ in 0..12 {
            // Mostly a chain, so that the lists grow until the budget runs out.
            let count = random.u32(2..400);
            let mut graph = DiGraph::<bool, ()>::new();
            for node in 0..count {
                let added = graph.add_node(random.u8(..4) != 0);
                graph.add_edge(added, node.saturating_sub(1).into(), ());
            }
            for _ in 0..count / 20 {
                let from = random.u32(..count);
                graph.add_edge(from.into(), random.u32(..count.min(from + 5)).into(), ());
            }
            let reach = MarkedReach::new(&graph, |&is_marked| is_marked);
            for root in graph.node_indices().step_by(7) {
                let mut expected: Vec<_> =
                    Dfs::new(&graph, root).iter(&graph).filter(|&node| graph[node]).collect();
                expected.sort();
                assert_eq!(reach.search(root).marked, expected);
            }
            unlisted +=
                reach.components.iter().filter(|it| !matches!(it, Component::Listed(_))).count();
        }
        assert!(unlisted > 0);
    }

    #[test]
    fn a_search_does_not_walk_a_chain_that_adds_nothing() {
        let mut graph = DiGraph::<bool, ()>::new();
        let marked = graph.add_node(true);
        let mut top = marked;
        for _ in 0..1000 {
            let link = graph.add_node(false);
            graph.extend_with_edges([(link, top), (link, marked)]);
            top = link;
        }
        let reached = MarkedReach::new(&graph, |&is_marked| is_marked).search(top);
        assert_eq!((reached.marked, reached.steps), (vec![marked], 2));
    }
}
