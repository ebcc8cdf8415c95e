//! The whole module: which kernels reach which functions, and so which findings stand.
//!
//! Unlike the summaries, this is done again in each build. Many kernels may share many functions,
//! so nothing here is done for each pair of a kernel and a function.

mod preconditions;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxHashMap, FxHashSet};

use self::preconditions::Preconditions;
use super::budget::StepBudget;
use super::finding::Finding;
use super::kernels::{is_body_of, is_kernel};
use super::{DivergenceSummary, MemorySummary, Outline, checks};
use crate::builtins::kernel_of_body;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// The diagnostics of all lints. `functions` are in the module's order, and include all that the
/// kernels reach.
pub fn diagnostics(module: &Module, functions: &[LintedFunction]) -> Vec<Diagnostic> {
    let linted = LintedModule::new(module, functions);
    let mut diagnostics = linted.standing_findings();
    diagnostics.extend(checks::check_module(&linted));
    diagnostics
}

/// A definition, and its summaries.
pub struct LintedFunction<'a> {
    pub function: &'a Function,
    pub outline: &'a Outline,
    pub memory: Option<&'a MemorySummary>,
    pub divergence: Option<&'a DivergenceSummary>,
}

impl LintedFunction<'_> {
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let of_memory = self.memory.iter().flat_map(|summary| &summary.findings);
        of_memory.chain(self.divergence.iter().flat_map(|summary| &summary.findings))
    }

    /// Whether it is a kernel that only calls its body.
    fn is_stub(&self) -> bool {
        self.outline.calls.iter().any(|call| is_body_of(call.callee, self.function.name))
    }
}

/// Each edge has the place of the first such call.
pub type CallGraph<'a> = DiGraph<&'a LintedFunction<'a>, &'a Place>;

/// What a lint on the whole module sees.
pub struct LintedModule<'a> {
    pub module: &'a Module,
    pub calls: CallGraph<'a>,
    pub budget: StepBudget,
    /// The functions that kernels reach, in the order of their arrivals.
    reached: Vec<NodeIndex>,
    arrivals: FxHashMap<NodeIndex, Arrival>,
    stubs: FxHashSet<NodeIndex>,
    /// The kernels that have a body beside them. One that is no stub has that only to be called.
    called_kernels: FxHashSet<&'static str>,
}

/// How a search from each kernel in turn first came to a function.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub function: NodeIndex,
    pub kernel: NodeIndex,
    /// How many functions it had found before.
    pub order: usize,
}

impl<'a> LintedModule<'a> {
    fn new(module: &'a Module, functions: &'a [LintedFunction<'a>]) -> LintedModule<'a> {
        let calls = call_graph(functions);
        let mut reached = Vec::new();
        let mut arrivals = FxHashMap::default();
        // Going on from the next kernel keeps the marks, so each function is visited once.
        let mut search = Dfs::empty(&calls);
        for kernel in kernels(&calls) {
            search.move_to(kernel);
            while let Some(function) = search.next(&calls) {
                arrivals.insert(function, Arrival { function, kernel, order: reached.len() });
                reached.push(function);
            }
        }
        let stubs = kernels(&calls).filter(|&kernel| calls[kernel].is_stub()).collect();
        let budget =
            StepBudget::new(calls.node_count() + calls.edge_count() + module.variables.len());
        let bodies = functions.iter().map(|linted| linted.function.name);
        let called_kernels = bodies.filter_map(kernel_of_body).collect();
        LintedModule { module, calls, budget, reached, arrivals, stubs, called_kernels }
    }

    pub fn kernels(&self) -> impl Iterator<Item = NodeIndex> {
        kernels(&self.calls)
    }

    /// The kernels and all that they call. Stubs are left out, as their bodies say it all.
    pub fn reached_functions(&self) -> impl Iterator<Item = (NodeIndex, &'a LintedFunction<'a>)> {
        let nodes = self.reached.iter().filter(|node| !self.stubs.contains(node));
        nodes.map(|&node| (node, self.calls[node]))
    }

    /// `None` if no kernel calls its way to the function.
    pub fn arrival_at(&self, function: NodeIndex) -> Option<Arrival> {
        self.arrivals.get(&function).copied()
    }

    /// The findings whose preconditions hold, one of each code for each place.
    fn standing_findings(&self) -> Vec<Diagnostic> {
        let mut preconditions = Preconditions::new(self);
        let mut reported = FxHashSet::default();
        let mut diagnostics = Vec::new();
        for (node, linted) in self.reached_functions() {
            for Finding { diagnostic, precondition } in linted.findings() {
                // A comment may allow a callee's mistake at one call and not at another.
                let is_in_callee = diagnostic.place.function() != Some(linted.function.name);
                let way_there = is_in_callee.then_some(&diagnostic.related);
                let key = (diagnostic.code, &diagnostic.place, way_there);
                if !reported.contains(&key) && preconditions.holds(precondition, node) {
                    reported.insert(key);
                    diagnostics.push(diagnostic.clone());
                }
            }
        }
        diagnostics
    }
}

fn call_graph<'a>(functions: &'a [LintedFunction<'a>]) -> CallGraph<'a> {
    let mut graph = CallGraph::new();
    let mut nodes = FxHashMap::default();
    for linted in functions {
        nodes.insert(linted.function.name, graph.add_node(linted));
    }
    for (linted, caller) in functions.iter().zip(graph.node_indices()) {
        for call in &linted.outline.calls {
            if let Some(&callee) = nodes.get(&call.callee) {
                graph.add_edge(caller, callee, &call.place);
            }
        }
    }
    graph
}

fn kernels(calls: &CallGraph) -> impl Iterator<Item = NodeIndex> {
    calls.node_indices().filter(|&node| is_kernel(calls[node].function))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtins::Scope;
    use crate::lints::finding::Precondition;
    use crate::lints::summaries::FirstCall;

    /// Anything that is done for each pair of a kernel and a function would take many minutes here.
    #[test]
    fn very_many_kernels_can_share_very_many_functions() {
        const COUNT: usize = 20_000;
        let helper = |number: usize| Symbol::new(&format!("helper{number}"));
        let variable = Symbol::new("tile");
        let mut signature = SignatureData::new(Type::VOID, &[]);
        let mut definitions = Vec::new();
        let mut define = |name, signature: &SignatureData, callees: &[Symbol]| {
            let mut function = Function::new(name, signature.intern());
            function.blocks.push(Block::default());
            let call = |&callee: &Symbol| FirstCall { callee, place: Place::Global(name) };
            let local_variables = if name == helper(0) { vec![variable] } else { Vec::new() };
            let calls = callees.iter().map(call).collect();
            definitions.push((function, Outline { calls, local_variables, ..Outline::default() }));
        };
        // Each helper calls itself, and the one before it.
        for number in 0..COUNT {
            define(helper(number), &signature, &[helper(number), helper(number.saturating_sub(1))]);
        }
        signature.convention = Some(Symbol::new("spir_kernel"));
        for number in 0..COUNT {
            define(Symbol::new(&format!("kernel{number}")), &signature, &[helper(COUNT - 1)]);
        }
        let functions: Vec<_> = (definitions.iter())
            .map(|(function, outline)| LintedFunction {
                function,
                outline,
                memory: None,
                divergence: None,
            })
            .collect();

        let module = Module::default();
        let linted = LintedModule::new(&module, &functions);
        assert_eq!(checks::check_module(&linted).len(), COUNT);
        let mut preconditions = Preconditions::new(&linted);
        let mut count_where = |precondition| {
            let functions = linted.calls.node_indices();
            functions.filter(|&function| preconditions.holds(&precondition, function)).count()
        };
        let differ = Precondition::WorkItemsDiffer {
            scope: Scope::WorkGroup,
            observation: None,
            likely_sizes: None,
        };
        assert_eq!(count_where(differ), 2 * COUNT);
        assert_eq!(count_where(Precondition::Launched), COUNT);
        assert_eq!(count_where(Precondition::SoleUserOf(variable)), 1);
    }
}
