//! How much private and local memory a function needs, with all that it reaches.
//!
//! Private memory is the sum of the [frames](frame) on the deepest chain of calls. Local memory is
//! that of each local variable that is mentioned on the way, laid out in the module's order.

mod frame;
mod reach;

use std::ops::Range;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

pub use self::frame::{Frame, by_value, stated_align};
use self::reach::MarkedReach;
use crate::ir::*;

/// Whether each work-group has one copy of a variable.
pub fn is_in_local_memory(variable: &Variable, target: &Target) -> bool {
    target.spaces().is(variable.placement.address_space, SpaceKind::Local)
}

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

/// What a function needs together with all that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Footprint<'a> {
    /// For one work-item: the frames of the deepest chain of calls. Declarations count as 0.
    pub private: Bytes,
    /// For one work-group: `local_variables`, with the padding between them.
    pub local: Bytes,
    /// In the module's order.
    pub local_variables: Vec<PlacedVariable<'a>>,
    /// The functions that the module does not define, sorted.
    pub imports: Vec<Symbol>,
    /// What it took to find these, for a caller that asks of very many functions.
    pub search_steps: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedVariable<'a> {
    pub variable: &'a Variable,
    /// `None` from the first variable on whose size is not known.
    pub offset: Option<u64>,
}

/// A node of the graph of mentions.
#[derive(Clone, Copy)]
enum Mentioned<'a> {
    Definition(&'a Function),
    Variable(&'a Variable),
    Import(Symbol),
}

/// The footprints of one module's functions.
pub struct Footprints<'a> {
    layout: &'a DataLayout,
    mentions: DiGraph<Mentioned<'a>, ()>,
    nodes: FxHashMap<Symbol, NodeIndex>,
    /// The private memory of each definition, and of each variable as a callee.
    private: FxHashMap<NodeIndex, Bytes>,
    /// The local variables and the imports are marked.
    reach: MarkedReach,
}

impl<'a> Footprints<'a> {
    pub fn new(module: &'a Module) -> Footprints<'a> {
        let layout = &module.target.layout;
        let (mentions, nodes) = graph_of_mentions(module);
        let private = deepest_chains(&mentions, &nodes, layout);
        let reach = MarkedReach::new(&mentions, |node| match *node {
            Mentioned::Definition(_) => false,
            Mentioned::Variable(it) => is_in_local_memory(it, &module.target) && !it.is_alias(),
            Mentioned::Import(_) => true,
        });
        Footprints { layout, mentions, nodes, private, reach }
    }

    /// `None` if the module does not define the function.
    pub fn of(&self, function: Symbol) -> Option<Footprint<'a>> {
        let root = *self.nodes.get(&function)?;
        let private = *self.private.get(&root)?;
        let reached = self.reach.search(root);
        let mut footprint = Footprint {
            private,
            local: Ok(0),
            local_variables: Vec::new(),
            imports: Vec::new(),
            search_steps: reached.steps,
        };
        for node in reached.marked {
            match self.mentions[node] {
                Mentioned::Variable(variable) => footprint.add_local(variable, self.layout),
                Mentioned::Import(name) => footprint.imports.push(name),
                Mentioned::Definition(_) => {}
            }
        }
        footprint.imports.sort_unstable();
        Some(footprint)
    }
}

impl<'a> Footprint<'a> {
    fn add_local(&mut self, variable: &'a Variable, layout: &DataLayout) {
        let align = variable.placement.align();
        let bytes = self.local.and_then(|end| place_after(end, variable.ty, 1, align, layout));
        let offset = bytes.as_ref().ok().map(|bytes| bytes.start);
        self.local_variables.push(PlacedVariable { variable, offset });
        self.local = bytes.map(|bytes| bytes.end);
    }
}

/// Any mention is an edge. The variables' nodes are in the module's order.
fn graph_of_mentions(
    module: &Module,
) -> (DiGraph<Mentioned<'_>, ()>, FxHashMap<Symbol, NodeIndex>) {
    let mut graph = DiGraph::new();
    let mut nodes = FxHashMap::default();
    for function in module.functions.iter().map(|it| &*it.item).filter(|it| it.is_definition()) {
        nodes.insert(function.name, graph.add_node(Mentioned::Definition(function)));
    }
    for variable in module.variables.iter().map(|bound| &*bound.item) {
        nodes.insert(variable.name, graph.add_node(Mentioned::Variable(variable)));
    }
    for from in graph.node_indices() {
        let user = graph[from];
        // A pass may have introduced a call of a function that the module does not even declare.
        let mut mention = |name| {
            let to = *nodes.entry(name).or_insert_with(|| graph.add_node(Mentioned::Import(name)));
            graph.add_edge(from, to, ());
        };
        match user {
            Mentioned::Definition(function) => function.for_each_global(&mut mention),
            Mentioned::Variable(Variable { value: Some(value), .. }) => {
                value.for_each_global(&mut mention);
            }
            _ => {}
        }
    }
    (graph, nodes)
}

/// For each global that can be called, its frame and those of the deepest chain of calls below it.
fn deepest_chains(
    mentions: &DiGraph<Mentioned, ()>,
    nodes: &FxHashMap<Symbol, NodeIndex>,
    layout: &DataLayout,
) -> FxHashMap<NodeIndex, Bytes> {
    let frame_of = |_, node: &Mentioned| match *node {
        Mentioned::Definition(function) => Some(Frame::of(function, layout)),
        Mentioned::Variable(variable) => Some(Frame::of_variable(variable)),
        Mentioned::Import(_) => None,
    };
    // The same nodes, with only the calls as edges.
    let mut calls = mentions.map(frame_of, |_, _| ());
    calls.clear_edges();
    for caller in calls.node_indices() {
        let names = calls[caller].iter().flat_map(|frame| &frame.callees);
        let callees: Vec<NodeIndex> = names.filter_map(|name| nodes.get(name).copied()).collect();
        for callee in callees {
            if calls[callee].is_some() {
                calls.add_edge(caller, callee, ());
            }
        }
    }

    let mut private = FxHashMap::<NodeIndex, Bytes>::default();
    for node in petgraph::algo::kosaraju_scc(&calls).into_iter().flatten() {
        let Some(frame) = &calls[node] else { continue };
        // Callees come first, so only a member of the same cycle has no size yet.
        let size_of = |callee| private.get(&callee).copied().unwrap_or(Err(Unbounded::Recursion));
        let indirect = frame.has_indirect_call.then_some(Err(Unbounded::IndirectCall));
        // Any reason is greater than any size.
        let below = calls.neighbors(node).map(size_of).chain(indirect).max().unwrap_or(Ok(0));
        let total =
            below.and_then(|below| frame.private?.checked_add(below).ok_or(Unbounded::UnknownSize));
        private.insert(node, total);
    }
    private
}

/// Where `count` objects lie if they follow the byte `end`.
fn place_after(
    end: u64,
    ty: Type,
    count: u64,
    align: Option<u64>,
    layout: &DataLayout,
) -> Result<Range<u64>, Unbounded> {
    let place = || {
        let start = end.checked_next_multiple_of(align.or_else(|| layout.align(ty))?)?;
        Some(start..start.checked_add(layout.alloc_size(ty)?.checked_mul(count)?)?)
    };
    place().ok_or(Unbounded::UnknownSize)
}
