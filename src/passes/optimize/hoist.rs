//! Code hoisting: computes once what a shader computes in several branches, to make it smaller.
//!
//! ```text
//! if (a) f(x * y);             t = x * y;
//! if (b) g(x * y);      =>     if (a) f(t);
//!                              if (b) g(t);
//! ```
//!
//! It is value numbering down the dominator tree. Where an equal instruction does not dominate the one
//! at hand, it moves to the nearest block that dominates both. So it may run on paths where it did not,
//! and only what is harmless anywhere moves: no derivative, no subgroup operation, and no load but of
//! memory that is constant and sure to be there. Nothing moves into a loop.

use std::collections::hash_map::Entry;

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::PassState;
use super::memory::is_simple_access;
use crate::analysis::FlowGraph;
use crate::ir::shader::storage_class_of;
use crate::ir::*;
use crate::passes::Context;

/// How many of the blocks that load from a buffer are asked whether they dominate another.
const MAX_LOADING_BLOCKS: usize = 8;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !context.target().is_shader() || function.blocks.len() < 3 {
        return None;
    }
    PassState::run(function, context, |pass| {
        let graph = pass.graph();
        let mut hoister = Hoister {
            graph: &graph,
            leaders: FxHashMap::default(),
            homes: pass.editor.parent_blocks(),
            loading_blocks: SecondaryMap::new(),
        };
        pass.editor.allow_stale_reads();
        for &block in &graph.dominators().preorder {
            for position in 0..pass.editor[block].insts.len() {
                hoister.visit(pass, block, pass.editor[block].insts[position]);
            }
        }
        pass.editor.flush();
        // In this order an instruction is placed after its operands.
        for &block in &graph.dominators().preorder {
            let has_left = |inst, _: &Inst| hoister.homes[inst] != block;
            for inst in pass.editor.take_insts_if(block, has_left) {
                let end = end_of_code(&pass.editor, hoister.homes[inst]);
                pass.editor.insert_before(end, inst);
            }
        }
        pass.editor.flush_blocks();
    })
}

/// A block's terminator, or the marker of the selection that it heads.
fn end_of_code(function: &Function, block: BlockId) -> InstId {
    let last = function.code(block).nth_back(1);
    last.filter(|&it| function[it].op == Op::SelectionMerge).unwrap_or(function.terminator(block))
}

#[derive(PartialEq, Eq, Hash)]
struct Computation {
    op: Op,
    ty: Type,
    flags: Flags,
    operands: SmallVec<[Value; 4]>,
}

struct Hoister<'a> {
    graph: &'a FlowGraph,
    leaders: FxHashMap<Computation, InstId>,
    /// Where each instruction is to stand.
    homes: InstMap<BlockId>,
    /// For each uniform buffer, the blocks so far that load from it.
    loading_blocks: ConstMap<Vec<BlockId>>,
}

/// When a load may run although it did not.
#[derive(Clone, Copy)]
enum Safety {
    Always,
    /// A descriptor need not be valid unless it is used, so only after another load from this buffer.
    AfterLoadOf(ConstId),
}

impl Hoister<'_> {
    fn visit(&mut self, pass: &mut PassState, block: BlockId, inst: InstId) {
        pass.editor.refresh(inst);
        let Some(safety) = safety_of(pass, inst) else { return };
        if let Safety::AfterLoadOf(buffer) = safety
            && self.loading_blocks[buffer].last() != Some(&block)
        {
            self.loading_blocks[buffer].push(block);
        }
        let Inst { op, ty, flags, .. } = pass.editor[inst];
        let operands = SmallVec::from_slice(pass.editor.operands(inst));
        let computation = Computation { op, ty, flags, operands };
        let leader = match self.leaders.entry(computation) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(inst);
                return;
            }
        };
        let home = common_home(self.graph, self.homes[*leader], block);
        let is_safe_in = |home| match safety {
            Safety::Always => true,
            Safety::AfterLoadOf(buffer) => self.loading_blocks[buffer]
                .iter()
                .take(MAX_LOADING_BLOCKS)
                .any(|&loading| self.graph.dominators().dominates(loading, home)),
        };
        match home.filter(|&home| home == self.homes[*leader] || is_safe_in(home)) {
            Some(home) => {
                self.homes[*leader] = home;
                pass.editor.replace(inst, (*leader).into());
            }
            None => *leader = inst,
        }
    }
}

/// The nearest block that dominates both, unless a leader that moved there would enter a loop.
fn common_home(graph: &FlowGraph, leader: BlockId, other: BlockId) -> Option<BlockId> {
    let dominators = graph.dominators();
    let mut home = leader;
    while !dominators.dominates(home, other) {
        home = dominators.parent(home);
    }
    let loops = graph.loops();
    loops.around(home).is_none_or(|id| loops.contains(id, leader)).then_some(home)
}

/// `None` for an instruction that must stay where it is.
fn safety_of(pass: &PassState, inst: InstId) -> Option<Safety> {
    let function: &Function = &pass.editor;
    let Some(load) = function.as_load(inst) else {
        // Which descriptor is chosen may be uniform only within a branch.
        let ty = function[inst].ty;
        let is_movable = function[inst].op.is_computation()
            && ValueClasses::of(ty.pointee().unwrap_or(ty)) != ValueClasses::HANDLES
            && pass.calls.is_speculatable(function, inst);
        return is_movable.then_some(Safety::Always);
    };
    let mut start = load.pointer;
    while let Some(gep) = start.as_inst().and_then(|chain| function.as_gep(chain)) {
        if !gep.indices.iter().all(|&index| function.as_int(index).is_some()) {
            return None;
        }
        start = gep.base;
    }
    let variable = start.as_const()?;
    let is_constant = pass.calls.is_constant(function[variable].as_global()?);
    let class = storage_class_of(function[variable].ty.address_space()?);
    match StorageClass::from_u32(class)? {
        _ if !is_constant || !is_simple_access(&function[inst]) => None,
        StorageClass::Input | StorageClass::PushConstant => Some(Safety::Always),
        StorageClass::Uniform => Some(Safety::AfterLoadOf(variable)),
        _ => None,
    }
}
