//! The facts that flow from callers to callees, which no query on one function can find.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::FxHashMap;

use crate::analysis::References;
use crate::ir::{ConstKind, Function, Md, Module, Symbol};
use crate::passes::Pass;
use crate::passes::lower::implicit::{REFERENCED_INDIRECTLY, STACK_CALL};
use crate::passes::lower::{ModuleFacts, Options, Uses, cross_phase, gid, implicit};
use crate::passes::spaces;

/// The inputs that only a look at the whole module gives. It runs on every build, so it reads
/// bodies only if the pipeline needs that.
pub fn survey(
    module: &Module,
    references: &References,
    pipeline: &[&Pass],
    options: &Options,
) -> (ModuleFacts, FxHashMap<Symbol, Uses>) {
    let runs = |name| pipeline.iter().any(|pass| pass.name == name);
    let functions = || module.functions.iter().map(|bound| &*bound.item);
    let mut facts = ModuleFacts::default();

    // One function could have such parameters by chance, but hardly all of them.
    let has_list = |f: &&Function| !f.role.implicit_args.is_empty() && f.role.kind.is_some();
    let mut listed = functions().filter(has_list).filter(|f| f.is_definition()).peekable();
    facts.has_implicit_params = listed.peek().is_some()
        && listed.all(|f| implicit::ends_in_implicit_params(f, &module.target, options));

    let is_shader = |f: &Function| f.role.is_coarse_phase || cross_phase::is_intrinsic(f.name);
    if runs(cross_phase::NAME) && functions().any(is_shader) {
        let callees_first = references.components.iter().flatten();
        let ordered = callees_first.filter_map(|&node| Some(&module.functions.get(node)?.item));
        facts.phase_functions = ordered.filter(|f| f.is_definition()).map(|f| f.name).collect();
        let markers = ["pixel_phase", "sample_phase"].map(|name| module.metadata.named(name));
        let mut marked = markers.into_iter().flatten().flat_map(|md| module.metadata.operands(md));
        facts.declares_phase = marked.any(|md| {
            matches!(md, Md::Const(phase) if functions().any(|f| !f.is_definition() && phase.as_global() == Some(f.name)))
        });
    }
    let needs_uses = runs(implicit::BRIDGE) || runs(implicit::ADD_PARAMETERS) || runs(gid::INSERT);
    (facts, if needs_uses { uses(module, runs(implicit::BRIDGE)) } else { FxHashMap::default() })
}

/// With `marks_indirect`, the bridge will mark each subroutine whose address is taken.
fn uses(module: &Module, marks_indirect: bool) -> FxHashMap<Symbol, Uses> {
    // Unlike the references, this graph has only the direct calls.
    let mut calls = DiGraph::<&Function, ()>::new();
    let functions = module.functions.iter().map(|bound| &*bound.item).filter(|f| f.is_definition());
    let nodes: FxHashMap<Symbol, NodeIndex> =
        functions.map(|function| (function.name, calls.add_node(function))).collect();
    let mut uses = vec![Uses::default(); calls.node_count()];
    let mut take_address = |name| {
        nodes.get(&name).into_iter().for_each(|node| uses[node.index()].is_address_taken = true);
    };
    // `llvm.used` and its like keep a function, but give no one a way to call it.
    let variables = module.variables.iter().filter(|v| !v.item.name.as_str().starts_with("llvm."));
    for value in variables.filter_map(|variable| variable.item.value.as_ref()) {
        value.for_each_global(&mut take_address);
    }
    let mut has_mistyped_call = false;
    for caller in calls.node_indices() {
        let function = calls[caller];
        function.placement.constants().for_each(|value| value.for_each_global(&mut take_address));
        let mut refers_to_definition = false;
        function.for_each_global(&mut |name| refers_to_definition |= nodes.contains_key(&name));
        if !refers_to_definition {
            continue;
        }
        for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
            let ty = function[inst].op.signature().map(|signature| signature.ty);
            let callee = function.callee(inst).and_then(|name| nodes.get(&name));
            let callee = callee.filter(|&&callee| ty == Some(calls[callee].signature.ty));
            if let Some(&callee) = callee {
                calls.add_edge(caller, callee, ());
            }
            has_mistyped_call |= callee.is_none()
                && function.callee(inst).is_some_and(|name| nodes.contains_key(&name));
            let others = &function.operands(inst)[usize::from(callee.is_some())..];
            for constant in others.iter().filter_map(|&value| function.as_const(value)) {
                if !matches!(constant.kind, ConstKind::BlockAddress(..)) {
                    constant.for_each_global(&mut take_address);
                }
            }
        }
    }

    // clang stores the address of a block's body in its literal, but calls the body directly, and
    // gives `enqueue_kernel` a kernel that does the same.
    let blocks: Vec<_> = calls.node_indices().filter(|&node| is_block_body(calls[node])).collect();
    if marks_indirect
        && !blocks.is_empty()
        && !has_mistyped_call
        && !calls.node_weights().any(|f| calls_indirectly(f))
    {
        blocks.into_iter().for_each(|node| uses[node.index()].is_address_taken = false);
    }

    let mut stack_calls = Vec::new();
    for cycle in kosaraju_scc(&calls) {
        // IGC marks recursive functions too, but their callers are known and can pass arguments.
        let is_recursive = cycle.len() > 1 || calls.contains_edge(cycle[0], cycle[0]);
        stack_calls.extend(cycle.into_iter().filter(|&node| {
            let signature = calls[node].signature;
            let has = |attribute| signature.attributes.string(attribute).is_some();
            has(REFERENCED_INDIRECTLY)
                || has(STACK_CALL) && !is_recursive
                || marks_indirect && uses[node.index()].is_address_taken && !signature.is_kernel()
        }));
    }
    for node in reachable(&calls, stack_calls) {
        uses[node.index()].is_under_stack_call = true;
    }
    let id_functions = gid::ID_FUNCTIONS.iter().filter_map(|name| nodes.get(&Symbol::new(name)));
    for node in reachable(&calls, id_functions.copied().collect()) {
        uses[node.index()].computes_debugger_ids = true;
    }
    calls.node_weights().map(|function| function.name).zip(uses).collect()
}

fn is_block_body(function: &Function) -> bool {
    function.placement.linkage.is_local() && spaces::is_block(function.name)
}

fn calls_indirectly(function: &Function) -> bool {
    let mut calls = function.inst_ids().filter(|&inst| function[inst].op.signature().is_some());
    calls.any(|call| function.callee(call).is_none())
}

fn reachable(graph: &DiGraph<&Function, ()>, roots: Vec<NodeIndex>) -> Vec<NodeIndex> {
    let mut search = Dfs::empty(graph);
    search.stack = roots;
    std::iter::from_fn(|| search.next(graph)).collect()
}
