//! The private memory that one function needs for itself.

use std::cell::LazyCell;

use petgraph::graph::DiGraph;

use super::{Bytes, Unbounded, place_after};
use crate::ir::*;

/// A function's stack frame, and whose frames may lie on top of it.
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
        let mut callees = Vec::new();
        let mut has_indirect_call = false;
        for call in function.inst_ids().filter(|&inst| function[inst].op.signature().is_some()) {
            // Typed pointers may put a cast round the callee. Inline assembly names none.
            match function.operands(call).first().and_then(|&callee| function.as_const(callee)) {
                Some(callee) => callee.for_each_global(&mut |name| callees.push(name)),
                None => has_indirect_call = true,
            }
        }
        callees.sort_unstable();
        callees.dedup();
        Frame { private: frame_size(function, layout), callees, has_indirect_call }
    }

    /// Of a variable that is called. Only an alias says what such a call runs.
    pub(super) fn of_variable(variable: &Variable) -> Frame {
        let is_alias = variable.kind == VariableKind::Alias;
        let mut callees = Vec::new();
        if is_alias && let Some(aliased) = &variable.value {
            aliased.for_each_global(&mut |name| callees.push(name));
        }
        Frame { private: Ok(0), callees, has_indirect_call: !is_alias }
    }
}

fn frame_size(function: &Function, layout: &DataLayout) -> Bytes {
    let variables = size_of_allocas(function, layout)?;
    let mut largest = variables;
    for call in function.inst_ids().filter_map(|inst| function[inst].op.signature()) {
        let mut end = variables;
        for &attributes in call.param_attributes.iter() {
            if let Some(ty) = by_value(attributes) {
                end = place_after(end, ty, 1, stated_align(attributes), layout)?.end;
            }
        }
        largest = largest.max(end);
    }
    Ok(largest)
}

fn size_of_allocas(function: &Function, layout: &DataLayout) -> Bytes {
    let in_cycles = LazyCell::new(|| blocks_in_cycles(function));
    let mut end = 0;
    for block in function.block_ids() {
        for &inst in &function[block].insts {
            let Op::Alloca(ty, align) = function[inst].op else { continue };
            if block != BlockId::ENTRY && in_cycles.contains(block) {
                return Err(Unbounded::DynamicAllocation);
            }
            let count = function.operands(inst).first().map_or(Some(1), |&n| function.as_int(n));
            let count = count.ok_or(Unbounded::DynamicAllocation)?;
            end = place_after(end, ty, count, align.bytes(), layout)?.end;
        }
    }
    Ok(end)
}

/// The blocks that control can come back to.
fn blocks_in_cycles(function: &Function) -> BlockSet {
    let edges = |from: BlockId| function.successors(from).map(move |to| (from.0, to.0));
    let graph = DiGraph::<(), ()>::from_edges(function.block_ids().flat_map(edges));
    let mut in_cycles = function.block_set();
    for component in petgraph::algo::kosaraju_scc(&graph) {
        if component.len() > 1 || graph.contains_edge(component[0], component[0]) {
            in_cycles.extend(component.iter().map(|node| BlockId(node.index() as u32)));
        }
    }
    in_cycles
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
