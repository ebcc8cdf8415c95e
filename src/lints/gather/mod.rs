//! Gathers the findings in what a module's kernels reach.

mod local_memory;
mod recursion;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::kernels::{is_kernel, stated_sizes};
use super::{Barriers, Finding, KERNEL_BODY, MemorySummary, Outline, Proviso, Settings, doubles};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// What the lints know of one definition.
pub struct Linted<'a> {
    pub function: &'a Function,
    pub outline: &'a Outline,
    pub memory: Option<&'a MemorySummary>,
    pub barriers: Option<&'a Barriers>,
    /// Asked for only if the device has no `double`.
    pub first_double: Option<&'a Place>,
}

struct Calls<'a> {
    graph: DiGraph<&'a Linted<'a>, &'a Place>,
    /// Each kernel, and the functions that it reaches, itself first.
    kernels: Vec<Vec<NodeIndex>>,
}

/// `functions` are in the module's order, and include all that the kernels reach.
pub fn diagnostics(module: &Module, functions: &[Linted], settings: &Settings) -> Vec<Diagnostic> {
    let calls = Calls::new(functions);
    let mut diagnostics = Vec::new();
    let mut reported = FxHashSet::default();
    for reached in &calls.kernels {
        for &node in reached {
            let linted = calls.graph[node];
            if is_stub(linted) {
                continue;
            }
            let findings = linted.memory.iter().flat_map(|memory| &memory.findings);
            for Finding { diagnostic, proviso } in
                findings.chain(linted.barriers.iter().flat_map(|b| &b.findings))
            {
                // A comment may allow a callee's mistake at one call and not at another.
                let is_own = diagnostic.place.function() == Some(linted.function.name);
                let key =
                    (diagnostic.code, &diagnostic.place, (!is_own).then_some(&diagnostic.related));
                if !reported.contains(&key) && calls.holds(proviso, node, reached, module) {
                    reported.insert(key);
                    diagnostics.push(diagnostic.clone());
                }
            }
            diagnostics.extend(linted.first_double.map(|at| doubles::warning(linted.function, at)));
        }
    }
    diagnostics.extend(calls.cycles());
    diagnostics.extend(calls.local_memory(module, settings.local_memory_limit));
    diagnostics
}

/// Whether a kernel only calls its body, which clang 22 emits under a second name.
fn is_stub(linted: &Linted) -> bool {
    let is_body = |callee: Symbol| {
        callee.as_str().strip_prefix(KERNEL_BODY) == Some(linted.function.name.as_str())
    };
    linted.outline.calls.iter().any(|call| is_body(call.0))
}

impl<'a> Calls<'a> {
    fn new(functions: &'a [Linted<'a>]) -> Calls<'a> {
        let mut graph = DiGraph::new();
        let nodes: FxHashMap<Symbol, NodeIndex> =
            functions.iter().map(|f| (f.function.name, graph.add_node(f))).collect();
        for (linted, caller) in functions.iter().zip(graph.node_indices()) {
            for (callee, place) in &linted.outline.calls {
                nodes.get(callee).map(|&callee| graph.add_edge(caller, callee, place));
            }
        }
        let reach = |kernel| {
            let mut search = Dfs::new(&graph, kernel);
            std::iter::from_fn(|| search.next(&graph)).collect()
        };
        let kernels = graph
            .node_indices()
            .filter(|&node| is_kernel(graph[node].function))
            .map(reach)
            .collect();
        Calls { graph, kernels }
    }

    /// Whether a finding in the function `node` stands, for the kernel that reaches `reached`.
    fn holds(
        &self,
        proviso: &Proviso,
        node: NodeIndex,
        reached: &[NodeIndex],
        module: &Module,
    ) -> bool {
        let kernel = self.graph[reached[0]];
        match *proviso {
            Proviso::None => true,
            Proviso::Differs(scope, ref spread, likely) => {
                let sizes = stated_sizes(kernel.function);
                sizes[..3] != [Some(1); 3]
                    && spread.as_ref().is_none_or(|spread| spread.differs(scope, sizes, likely))
            }
            Proviso::SoleUser(variable) => {
                let mut is_in_initializer = false;
                for value in module.variables.iter().filter_map(|other| other.item.value.as_ref()) {
                    value.for_each_global(&mut |name| is_in_initializer |= name == variable);
                }
                let uses =
                    |&&other: &&NodeIndex| self.graph[other].outline.locals.contains(&variable);
                !is_in_initializer && reached.iter().filter(uses).count() == 1
            }
            Proviso::Launched => {
                let mut callers = self.graph.neighbors_directed(node, petgraph::Incoming);
                callers.all(|caller| is_stub(self.graph[caller]))
            }
        }
    }
}
