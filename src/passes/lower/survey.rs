//! The facts that flow from callers to callees, which no query on one function can find.
//!
//! The survey runs before each stage of functions, in every build. So it reads bodies only if a
//! pass of the stage [needs](Needs) that.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::implicit::{REFERENCED_INDIRECTLY, STACK_CALL};
use super::{
    GroupShape, ModuleFacts, Options, Uses, callers, cross_phase, gid, implicit, ocl20to12,
};
use crate::analysis::{KernelProperties, KernelTable, References, only_launched, reachable};
use crate::builtins;
use crate::ir::{ConstKind, Function, Md, Module, Symbol};
use crate::passes::Needs;

/// Whether the module has anything to do with a shader's phases.
pub fn has_phases(module: &Module) -> bool {
    let mut functions = module.functions.iter().map(|bound| &bound.item);
    functions.any(|it| it.role.is_coarse_phase || cross_phase::is_intrinsic(it.name))
}

impl ModuleFacts {
    pub fn new(module: &Module, references: &References, needs: Needs, options: &Options) -> Self {
        let mut facts = ModuleFacts {
            has_implicit_params: has_implicit_params(module, options),
            ..ModuleFacts::default()
        };
        if needs.contains(Needs::PHASES) && has_phases(module) {
            let callees_first = references.components().iter().flatten();
            let functions = callees_first.filter_map(|&node| module.functions.get(node));
            let definitions = functions.filter(|function| function.item.is_definition());
            facts.phase_functions = definitions.map(|function| function.item.name).collect();
            facts.declares_phase = declares_phase(module);
        }
        facts
    }
}

/// One function could end in such parameters by chance, but hardly all that have a list.
fn has_implicit_params(module: &Module, options: &Options) -> bool {
    let has_list = |function: &&Function| {
        let role = &function.role;
        !role.implicit_args.is_empty() && role.kind.is_some() && function.is_definition()
    };
    let mut listed = module.functions.iter().map(|bound| &*bound.item).filter(has_list).peekable();
    listed.peek().is_some()
        && listed.all(|it| implicit::ends_in_implicit_params(it, &module.target, options))
}

fn declares_phase(module: &Module) -> bool {
    let is_declaration =
        |name| module.functions.iter().any(|it| it.item.name == name && !it.item.is_definition());
    let markers = ["pixel_phase", "sample_phase"].map(|name| module.metadata.named(name));
    let mut marked = markers.into_iter().flatten().flat_map(|md| module.metadata.operands(md));
    marked.any(|md| matches!(md, Md::Const(phase) if phase.as_global().is_some_and(is_declaration)))
}

/// How the module uses each definition. Empty unless a pass needs it.
pub fn find_uses(
    module: &Module,
    references: &References,
    needs: Needs,
) -> FxHashMap<Symbol, Uses> {
    let mut uses = find_uses_by_calls(module, needs);
    if needs.contains(Needs::LAUNCHES) {
        let table = KernelTable::of(module);
        let functions = module.functions.iter().map(|bound| &*bound.item).enumerate();
        for (index, kernel) in functions.filter(|(_, function)| function.signature.is_kernel()) {
            let shape = group_shape(kernel, &table);
            for launched in only_launched(module, references, index) {
                let uses = uses.entry(module.functions[launched].item.name).or_default();
                uses.is_only_launched = true;
                uses.group_shape = shape;
            }
        }
    }
    if needs.contains(Needs::CALLERS) && module.target.is_shader() {
        callers::survey(module, references, &mut uses);
    }
    uses
}

fn group_shape<'a>(function: &'a Function, table: &KernelTable<'a>) -> Option<GroupShape> {
    let size = KernelProperties::of(function, table).numbers::<3>("reqd_work_group_size")?;
    let [x, y, z] = size.map(|count| u32::try_from(count).ok().filter(|&count| count > 0));
    let is_uniform =
        function.signature.attributes.string("uniform-work-group-size") == Some("true");
    Some(GroupShape { size: [x?, y?, z?], is_uniform })
}

fn find_uses_by_calls(module: &Module, needs: Needs) -> FxHashMap<Symbol, Uses> {
    if !needs.contains(Needs::USES) {
        return FxHashMap::default();
    }
    let marks_indirect = needs.contains(Needs::INDIRECT_USES);
    let mut calls = CallGraph::new(module);
    if marks_indirect {
        calls.forget_block_literals();
    }
    let is_under_stack_call = calls.reached_from(calls.stack_calls(marks_indirect));
    let id_functions = gid::id_functions().into_iter().filter_map(|name| calls.nodes.get(&name));
    let computes_debugger_ids = calls.reached_from(id_functions.copied().collect());
    let uses_of = |node: usize| Uses {
        is_address_taken: calls.is_address_taken[node],
        is_under_stack_call: is_under_stack_call[node],
        computes_debugger_ids: computes_debugger_ids[node],
        ..Uses::default()
    };
    calls.nodes.iter().map(|(&name, node)| (name, uses_of(node.index()))).collect()
}

/// The definitions and their direct calls. Unlike the [`References`], it has no other mentions.
struct CallGraph<'a> {
    graph: DiGraph<&'a Function, ()>,
    nodes: FxHashMap<Symbol, NodeIndex>,
    is_address_taken: Vec<bool>,
    /// Whether a definition is called with a type that is not its own.
    has_mistyped_call: bool,
}

impl<'a> CallGraph<'a> {
    fn new(module: &'a Module) -> Self {
        let mut graph = DiGraph::new();
        let definitions =
            module.functions.iter().map(|it| &*it.item).filter(|it| it.is_definition());
        let nodes = definitions.map(|function| (function.name, graph.add_node(function))).collect();
        let is_address_taken = vec![false; graph.node_count()];
        let mut calls = CallGraph { graph, nodes, is_address_taken, has_mistyped_call: false };
        for variable in module.variables.iter().map(|bound| &bound.item) {
            // `llvm.used` and its like keep a function, but give no one a way to call it.
            if let Some(value) = variable.value.as_ref().filter(|_| !ocl20to12::is_list(variable)) {
                value.for_each_global(&mut |name| calls.take_address(name));
            }
        }
        for caller in calls.graph.node_indices() {
            calls.scan(caller);
        }
        calls
    }

    fn take_address(&mut self, function: Symbol) {
        if let Some(node) = self.nodes.get(&function) {
            self.is_address_taken[node.index()] = true;
        }
    }

    /// Adds a function's calls, and notes the addresses that it takes.
    fn scan(&mut self, caller: NodeIndex) {
        let function = self.graph[caller];
        for constant in function.placement.constants() {
            constant.for_each_global(&mut |name| self.take_address(name));
        }
        let mut refers_to_definition = false;
        function
            .for_each_global(&mut |name| refers_to_definition |= self.nodes.contains_key(&name));
        if !refers_to_definition {
            return;
        }
        for inst in function.inst_ids().filter(|&inst| !function[inst].op.is_debug()) {
            let mut operands = function.operands(inst);
            if let Some(&callee) = function.callee(inst).and_then(|name| self.nodes.get(&name)) {
                let called_type = function[inst].op.signature().map(|signature| signature.ty);
                if called_type == Some(self.graph[callee].signature.ty) {
                    self.graph.add_edge(caller, callee, ());
                    operands = &operands[1..];
                } else {
                    self.has_mistyped_call = true;
                }
            }
            for constant in operands.iter().filter_map(|&value| function.as_const(value)) {
                if !matches!(constant.kind, ConstKind::BlockAddress(..)) {
                    constant.for_each_global(&mut |name| self.take_address(name));
                }
            }
        }
    }

    /// clang stores the address of a block's body in its literal, but calls the body directly, and
    /// gives `enqueue_kernel` a kernel that does the same. That address is then never called.
    fn forget_block_literals(&mut self) {
        let is_block_body = |&node: &NodeIndex| {
            let function = self.graph[node];
            function.placement.linkage.is_local() && builtins::is_block(function.name)
        };
        let blocks: Vec<NodeIndex> = self.graph.node_indices().filter(is_block_body).collect();
        if blocks.is_empty()
            || self.has_mistyped_call
            || self.graph.node_weights().any(|function| calls_indirectly(function))
        {
            return;
        }
        for node in blocks {
            self.is_address_taken[node.index()] = false;
        }
    }

    /// The functions that are called through the stack. With `marks_indirect`, that will be each
    /// subroutine whose address is taken.
    fn stack_calls(&self, marks_indirect: bool) -> Vec<NodeIndex> {
        let mut stack_calls = Vec::new();
        for cycle in kosaraju_scc(&self.graph) {
            // IGC marks recursive functions too, but their callers are known and can pass arguments.
            let is_recursive = cycle.len() > 1 || self.graph.contains_edge(cycle[0], cycle[0]);
            for node in cycle {
                let signature = self.graph[node].signature;
                let has = |attribute| signature.attributes.string(attribute).is_some();
                let will_be_marked =
                    marks_indirect && self.is_address_taken[node.index()] && !signature.is_kernel();
                if has(REFERENCED_INDIRECTLY) || has(STACK_CALL) && !is_recursive || will_be_marked
                {
                    stack_calls.push(node);
                }
            }
        }
        stack_calls
    }

    fn reached_from(&self, roots: Vec<NodeIndex>) -> Vec<bool> {
        let callees = |node| self.graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index);
        reachable(self.graph.node_count(), roots.into_iter().map(NodeIndex::index), callees)
    }
}

fn calls_indirectly(function: &Function) -> bool {
    let mut calls = function.inst_ids().filter(|&inst| function[inst].op.signature().is_some());
    calls.any(|call| function.callee(call).is_none())
}
