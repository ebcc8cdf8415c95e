//! How much private and local memory a function needs, alone and with all that it reaches.

use std::cell::LazyCell;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;
use rustc_hash::FxHashMap;

use crate::ir::*;

/// OpenCL's `local`, on SPIR, AMDGPU and NVPTX alike.
pub const LOCAL_SPACE: u32 = 3;

/// Why an amount of memory cannot be known before the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unbounded {
    Recursion,
    IndirectCall,
    /// An `alloca` in a loop, or of a size that is not constant.
    DynamicAllocation,
    /// A type without a fixed size, or a total beyond 64 bits.
    UnknownSize,
}

pub type Bytes = Result<u64, Unbounded>;

/// What one function needs for itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Its `alloca`s, in order and each aligned, and then room for any one call's `byval` copies.
    pub private: Bytes,
    /// The globals that it calls, each once.
    pub callees: Vec<Symbol>,
    pub has_indirect_call: bool,
}

impl Frame {
    pub fn of(function: &Function, layout: &DataLayout) -> Frame {
        let (mut callees, mut has_indirect_call) = (Vec::new(), false);
        for call in function.inst_ids().filter(|&inst| function[inst].op.signature().is_some()) {
            // Typed pointers may put a cast round the callee. Inline assembly names none.
            match function.as_const(function.operands(call)[0]) {
                Some(callee) => callee.for_each_global(&mut |name| callees.push(name)),
                None => has_indirect_call = true,
            }
        }
        callees.sort_unstable();
        callees.dedup();
        Frame { private: frame_size(function, layout), callees, has_indirect_call }
    }
}

fn frame_size(function: &Function, layout: &DataLayout) -> Bytes {
    let mut variables = 0;
    let in_cycles = LazyCell::new(|| blocks_in_cycles(function));
    for block in function.block_ids() {
        for &inst in &function[block].insts {
            let Op::Alloca(ty, align) = function[inst].op else { continue };
            if block != BlockId(0) && in_cycles[block.index()] {
                return Err(Unbounded::DynamicAllocation);
            }
            let count = function.operands(inst).first().map_or(Some(1), |&n| function.as_int(n));
            let count = count.ok_or(Unbounded::DynamicAllocation)?;
            variables = append(variables, ty, count, align.bytes(), layout)?.end;
        }
    }
    let with_copies = |call: Signature| {
        call.param_attributes.iter().try_fold(variables, |end, &attributes| {
            let Some(ty) = by_value(attributes) else { return Ok(end) };
            Ok(append(end, ty, 1, stated_align(attributes), layout)?.end)
        })
    };
    let mut calls = function.inst_ids().filter_map(|inst| function[inst].op.signature());
    calls.try_fold(variables, |most, call| Ok(most.max(with_copies(call)?)))
}

/// For each block, whether control can come back to it.
fn blocks_in_cycles(function: &Function) -> Vec<bool> {
    let edges = |from: BlockId| function.successors(from).map(move |to| (from.0, to.0));
    let graph = DiGraph::<(), ()>::from_edges(function.block_ids().flat_map(edges));
    let mut in_cycles = vec![false; function.blocks.len()];
    for component in petgraph::algo::kosaraju_scc(&graph) {
        if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
            component.iter().for_each(|node| in_cycles[node.index()] = true);
        }
    }
    in_cycles
}

/// Where `count` objects lie if they follow the byte `end`.
fn append(
    end: u64,
    ty: Type,
    count: u64,
    align: Option<u64>,
    layout: &DataLayout,
) -> Result<std::ops::Range<u64>, Unbounded> {
    let place = || {
        let start = end.checked_next_multiple_of(align.or_else(|| layout.align(ty))?)?;
        Some(start..start.checked_add(layout.alloc_size(ty)?.checked_mul(count)?)?)
    };
    place().ok_or(Unbounded::UnknownSize)
}

/// The type of the object that a pointer parameter or argument passes by value.
pub fn by_value(attributes: Attributes) -> Option<Type> {
    match attributes.get("byval")? {
        AttributeValue::Type(ty) => Some(ty),
        _ => None,
    }
}

/// The alignment of what a pointer parameter or argument points at.
pub fn stated_align(attributes: Attributes) -> Option<u64> {
    match attributes.get("align")? {
        AttributeValue::Int(bytes) => Some(bytes),
        _ => None,
    }
}

/// What a function needs together with all that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint<'a> {
    /// For one work-item: the frames of the deepest chain of calls. Declarations count as 0.
    pub private: Bytes,
    /// For one work-group: `local_variables`, with the padding between them.
    pub local: Bytes,
    /// In the module's order, each with its offset as far as sizes are known.
    pub local_variables: Vec<(&'a Variable, Option<u64>)>,
    /// The functions that the module does not define, sorted.
    pub imports: Vec<Symbol>,
}

/// The footprints of one module's functions.
pub struct Footprints<'a> {
    module: &'a Module,
    /// Any mention is an edge. The nodes are the definitions, the variables, and then other names.
    mentions: DiGraph<Symbol, ()>,
    nodes: FxHashMap<Symbol, NodeIndex>,
    /// The private memory of each definition, and of each alias or other variable as a callee.
    private: Vec<Bytes>,
}

impl<'a> Footprints<'a> {
    pub fn new(module: &'a Module) -> Footprints<'a> {
        let functions = module.functions.iter().map(|bound| &*bound.item);
        let definitions: Vec<&Function> = functions.filter(|f| f.is_definition()).collect();
        let variables = || module.variables.iter().map(|bound| &*bound.item);
        let mut mentions = DiGraph::new();
        let names = definitions.iter().map(|f| f.name).chain(variables().map(|v| v.name));
        let mut nodes: FxHashMap<_, _> =
            names.map(|name| (name, mentions.add_node(name))).collect();
        let mut frames: Vec<Frame> = Vec::new();
        let mut mention = |from: usize, name: Symbol| {
            let to = *nodes.entry(name).or_insert_with(|| mentions.add_node(name));
            mentions.add_edge(NodeIndex::new(from), to, ());
        };
        for function in definitions {
            function.for_each_global(&mut |name| mention(frames.len(), name));
            frames.push(Frame::of(function, &module.target.layout));
        }
        for variable in variables() {
            let mut callees = Vec::new();
            variable.value.iter().for_each(|value| value.for_each_global(&mut |n| callees.push(n)));
            callees.iter().for_each(|&name| mention(frames.len(), name));
            // Only an alias says what a call of it runs.
            let has_indirect_call = variable.kind != VariableKind::Alias;
            callees.retain(|_| !has_indirect_call);
            frames.push(Frame { private: Ok(0), callees, has_indirect_call });
        }
        let private = deepest_chains(&frames, &nodes);
        Footprints { module, mentions, nodes, private }
    }

    /// `None` if the module does not define the function.
    pub fn of(&self, function: Symbol) -> Option<Footprint<'a>> {
        let root = *self.nodes.get(&function)?;
        let private = *self.private.get(root.index())?;
        let mut search = Dfs::new(&self.mentions, root);
        let mut reached: Vec<NodeIndex> =
            std::iter::from_fn(|| search.next(&self.mentions)).collect();
        reached.sort_unstable();

        let first_variable = self.private.len() - self.module.variables.len();
        let (mut local, mut local_variables, mut imports) = (Ok(0), Vec::new(), Vec::new());
        for node in reached.into_iter().filter(|node| node.index() >= first_variable) {
            let Some(bound) = self.module.variables.get(node.index() - first_variable) else {
                imports.push(self.mentions[node]);
                continue;
            };
            let (variable, layout) = (&*bound.item, &self.module.target.layout);
            if variable.placement.address_space == LOCAL_SPACE && !variable.is_alias() {
                let align = variable.placement.align();
                let place = local.and_then(|end| append(end, variable.ty, 1, align, layout));
                local_variables.push((variable, place.as_ref().ok().map(|place| place.start)));
                local = place.map(|place| place.end);
            }
        }
        imports.sort_unstable();
        Some(Footprint { private, local, local_variables, imports })
    }
}

fn deepest_chains(frames: &[Frame], nodes: &FxHashMap<Symbol, NodeIndex>) -> Vec<Bytes> {
    let mut calls = DiGraph::<&Frame, ()>::new();
    frames.iter().for_each(|frame| _ = calls.add_node(frame));
    for caller in calls.node_indices() {
        let callees = calls[caller].callees.iter().filter_map(|name| nodes.get(name));
        for &callee in callees.filter(|callee| callee.index() < frames.len()) {
            calls.add_edge(caller, callee, ());
        }
    }
    // Callees come first, so only a member of the same cycle still has this value when it is read.
    let mut private = vec![Err(Unbounded::Recursion); frames.len()];
    for node in petgraph::algo::kosaraju_scc(&calls).into_iter().flatten() {
        let frame = calls[node];
        let indirect = frame.has_indirect_call.then_some(Err(Unbounded::IndirectCall));
        // Any reason is greater than any size.
        let below =
            calls.neighbors(node).map(|callee| private[callee.index()]).chain(indirect).max();
        private[node.index()] = below
            .unwrap_or(Ok(0))
            .and_then(|below| frame.private?.checked_add(below).ok_or(Unbounded::UnknownSize));
    }
    private
}
