//! `recursion`

use std::collections::VecDeque;

use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Calls;
use crate::diagnostic::Diagnostic;
use crate::lints::{Lint, source_name};

impl Calls<'_> {
    /// One report for each set of functions that call each other.
    pub(super) fn cycles(&self) -> Vec<Diagnostic> {
        let mut reports = Vec::new();
        for members in petgraph::algo::kosaraju_scc(&self.graph) {
            if members.len() == 1 && !self.graph.contains_edge(members[0], members[0]) {
                continue;
            }
            let members: FxHashSet<NodeIndex> = members.into_iter().collect();
            let entry = |reached: &Vec<NodeIndex>| {
                Some((reached[0], *reached.iter().find(|node| members.contains(node))?))
            };
            if let Some((kernel, first)) = self.kernels.iter().find_map(entry) {
                reports.extend(self.recursion(kernel, &self.shortest_cycle(first)));
            }
        }
        reports
    }

    /// The functions on the shortest way from `first` back to it, beginning with it.
    fn shortest_cycle(&self, first: NodeIndex) -> Vec<NodeIndex> {
        let (mut callers, mut work) = (FxHashMap::default(), VecDeque::from([first]));
        while let Some(caller) = work.pop_front().filter(|_| !callers.contains_key(&first)) {
            for callee in self.graph.neighbors(caller) {
                callers.entry(callee).or_insert_with(|| {
                    work.push_back(callee);
                    caller
                });
            }
        }
        let back = |node: &NodeIndex| callers.get(node).copied().filter(|_| *node != first);
        let mut cycle: Vec<_> = std::iter::successors(callers.get(&first).copied(), back).collect();
        cycle.reverse();
        cycle
    }

    fn recursion(&self, kernel: NodeIndex, cycle: &[NodeIndex]) -> Option<Diagnostic> {
        const MAX_LABELS: usize = 8;
        let name = |node: NodeIndex| source_name(self.graph[node].function.name);
        let call = |from, to| Some(self.graph[self.graph.find_edge(from, to)?].clone());
        let (first, last) = (*cycle.first()?, *cycle.last()?);
        let message = match first == last {
            true => format!("`{}` calls itself", name(first)),
            false => format!("`{}` calls `{}`, which leads back to it", name(last), name(first)),
        };
        let mut warning = Diagnostic::warning(Lint::Recursion.code(), call(last, first)?, message);
        for pair in cycle.windows(2).take(MAX_LABELS) {
            warning = warning.related(
                call(pair[0], pair[1])?,
                format!("`{}` calls `{}`", name(pair[0]), name(pair[1])),
            );
        }
        let note = format!(
            "the kernel `{}` reaches this, and OpenCL does not allow recursion",
            name(kernel)
        );
        Some(warning.note(note).help("use a loop, with an array as its stack if it needs one"))
    }
}
