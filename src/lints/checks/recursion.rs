//! `recursion`: a cycle of calls that a kernel reaches.
//!
//! Each strongly connected component of the call graph is reported once. The report follows the
//! shortest cycle through the function at which a kernel enters the component, and stands on the
//! call that closes it.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use petgraph::graph::NodeIndex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lint;
use crate::builtins::source_name;
use crate::diagnostic::Diagnostic;
use crate::lints::module::{CallGraph, LintedModule};

/// How many calls of a cycle are shown, besides the last.
const MAX_LABELS: usize = 8;

pub fn check(module: &LintedModule) -> Vec<Diagnostic> {
    let calls = &module.calls;
    let mut warnings = Vec::new();
    for members in petgraph::algo::kosaraju_scc(calls) {
        if members.len() == 1 && !calls.contains_edge(members[0], members[0]) {
            continue;
        }
        let arrivals = members.iter().filter_map(|&member| module.arrival_at(member));
        if let Some(entry) = arrivals.min_by_key(|arrival| arrival.order) {
            let cycle = shortest_cycle(calls, entry.function, &members.into_iter().collect());
            warnings.extend(warning(calls, entry.kernel, &cycle));
        }
    }
    warnings
}

/// The functions on the shortest way from `first` back to it, beginning with it.
fn shortest_cycle(
    calls: &CallGraph,
    first: NodeIndex,
    members: &FxHashSet<NodeIndex>,
) -> Vec<NodeIndex> {
    // Breadth first, noting from which caller each function was reached.
    let mut callers = FxHashMap::default();
    let mut work = VecDeque::from([first]);
    while let Some(caller) = work.pop_front()
        && !callers.contains_key(&first)
    {
        for callee in calls.neighbors(caller).filter(|callee| members.contains(callee)) {
            if let Entry::Vacant(entry) = callers.entry(callee) {
                entry.insert(caller);
                work.push_back(callee);
            }
        }
    }
    let mut cycle = Vec::new();
    let mut function = first;
    while let Some(&caller) = callers.get(&function) {
        cycle.push(caller);
        if caller == first {
            break;
        }
        function = caller;
    }
    cycle.reverse();
    cycle
}

fn warning(calls: &CallGraph, kernel: NodeIndex, cycle: &[NodeIndex]) -> Option<Diagnostic> {
    let name = |function: NodeIndex| source_name(calls[function].function.name);
    let call = |caller, callee| Some(calls[calls.find_edge(caller, callee)?].clone());
    let (first, last) = (*cycle.first()?, *cycle.last()?);
    let message = if first == last {
        format!("`{}` calls itself", name(first))
    } else {
        format!("`{}` calls `{}`, which leads back to it", name(last), name(first))
    };
    let mut warning = Diagnostic::warning(Lint::Recursion.code(), call(last, first)?, message);
    for (&caller, &callee) in cycle.iter().zip(&cycle[1..]).take(MAX_LABELS) {
        let label = format!("`{}` calls `{}`", name(caller), name(callee));
        warning = warning.related(call(caller, callee)?, label);
    }
    let note =
        format!("the kernel `{}` reaches this, and OpenCL does not allow recursion", name(kernel));
    Some(warning.note(note).help("use a loop, with an array as its stack if it needs one"))
}
