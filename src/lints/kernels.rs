//! Gathers the findings in what a module's kernels reach, and runs the lints on whole kernels.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::source_name as variable_name;
use super::spread::Sizes;
use super::{
    Barriers, Finding, KERNEL_BODY, Lint, Memory, Outline, Proviso, Settings, source_name,
};
use crate::analysis::{Footprints, LOCAL_SPACE};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// What the lints know of one definition.
pub struct Linted<'a> {
    pub function: &'a Function,
    pub outline: &'a Outline,
    pub memory: Option<&'a Memory>,
    pub barriers: Option<&'a Barriers>,
    /// Asked for only if the device has no `double`.
    pub first_double: Option<&'a Place>,
}

pub fn is_kernel(function: &Function) -> bool {
    function.is_definition() && (function.signature.is_kernel() || function.role.is_entry())
}

/// Whether a function is a kernel, or the body that clang 22 makes of one.
pub fn is_kernel_body(function: &Function) -> bool {
    function.signature.is_kernel() || function.name.as_str().starts_with(KERNEL_BODY)
}

/// Whether a function's arguments may come from the host.
pub fn is_launched(function: &Function) -> bool {
    is_kernel(function) || is_kernel_body(function)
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
            diagnostics.extend(linted.first_double.map(|place| double(linted.function, place)));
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

    /// One report for each set of functions that call each other.
    fn cycles(&self) -> Vec<Diagnostic> {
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

    fn local_memory(&self, module: &Module, limit: u64) -> Vec<Diagnostic> {
        const MAX_LISTED: usize = 3;
        let layout = &module.target.layout;
        let size = |variable: &Variable| layout.alloc_size(variable.ty).unwrap_or(0);
        // Few modules have enough for an exact count to be needed.
        let locals = module
            .variables
            .iter()
            .map(|v| &*v.item)
            .filter(|v| v.placement.address_space == LOCAL_SPACE);
        let padding = |v: &Variable| v.placement.align().or(layout.align(v.ty)).unwrap_or(0);
        if locals.fold(0u64, |sum, v| sum.saturating_add(size(v)).saturating_add(padding(v)))
            <= limit
        {
            return Vec::new();
        }
        let footprints = Footprints::new(module);
        let report = |reached: &Vec<NodeIndex>| {
            let kernel = self.graph[reached[0]].function.name;
            let mut footprint = footprints.of(kernel)?;
            let total = footprint.local.ok().filter(|&total| total > limit)?;
            let message = format!(
                "the kernel `{}` needs {total} bytes of local memory, but the limit is {limit}",
                source_name(kernel)
            );
            let mut warning =
                Diagnostic::warning(Lint::LocalMemoryLimit.code(), Place::Global(kernel), message);
            footprint.local_variables.sort_by_key(|entry| std::cmp::Reverse(size(entry.0)));
            for (variable, _) in footprint.local_variables.iter().take(MAX_LISTED) {
                if let Some(name) = variable_name(variable.name) {
                    warning = warning.note(format!("`{name}` takes {} bytes", size(variable)));
                }
            }
            Some(warning.help("if the device has more, say so with `--local-memory-limit`"))
        };
        self.kernels.iter().filter_map(report).collect()
    }
}

pub fn required_size(kernel: &Function) -> Option<[u64; 3]> {
    stated(kernel, "reqd_work_group_size")
}

fn stated_sizes(kernel: &Function) -> Sizes {
    let [x, y, z] = required_size(kernel).map_or([None; 3], |size| size.map(Some));
    let lanes = stated(kernel, "intel_reqd_sub_group_size").map(|[lanes]| lanes);
    let sub_groups = || Some(x?.checked_mul(y?)?.checked_mul(z?)?.div_ceil(lanes?.max(1)));
    [x, y, z, lanes, sub_groups()]
}

fn stated<const N: usize>(kernel: &Function, attribute: &str) -> Option<[u64; N]> {
    let sizes = find_attachment(&kernel.attachments, attribute)?.operands();
    let sizes: Option<Vec<u64>> = sizes.iter().map(|size| size.as_int()?.try_into().ok()).collect();
    sizes?.try_into().ok()
}

fn double(function: &Function, place: &Place) -> Diagnostic {
    let message =
        format!("`{}` uses `double`, which the device does not have", source_name(function.name));
    Diagnostic::warning(Lint::UnsupportedFp64.code(), place.clone(), message)
        .help("use `float`, and end literals in `f`: `0.5` is a `double`")
}
