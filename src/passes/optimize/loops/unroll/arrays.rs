//! Unrolls whatever it takes to get a private array into registers, and nothing for one that stays.
//!
//! ```text
//! for (i = 1; i < 9; i++)
//!     for (j = i; j > 0 && v[j - 1] > v[j]; j--) swap(v, j);    =>    36 comparisons of registers
//! ```
//!
//! No estimate tells whether every index of an array will become constant: an inner loop may get its
//! count only from a copy of the outer one. So the pass tries. It unrolls the loops that index the
//! hopeful arrays, and keeps the result if all of those are then free. If only some are, it starts
//! again for just those. An array that is larger than a work-item's registers is not tried. A short
//! one may keep a few variable indices outside loops, which `select-elements` then sees to.

use std::collections::BTreeMap;

use super::cost::Aim;
use super::private_arrays::for_each_escaping_operand;
use super::unroll_in_rounds;
use crate::analysis::{Addresses, FlowGraph, LoopMap, derives_pointer, may_have_cycle};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::select_elements::MAX_CHOICES;
use crate::passes::optimize::{PassState, has_allocas};

/// GPUs give a work-item at most 256 registers of four bytes.
const MAX_BYTES: u64 = 1024;
const MAX_TRIALS: usize = 2;
/// How many variable indices a short array may keep.
const MAX_KEPT_INDICES: usize = 2;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if context.target().is_shader() || !has_allocas(function) || !may_have_cycle(function) {
        return None;
    }
    let mut wanted = hopeful_arrays(&PassState::new(function, context));
    for _ in 0..MAX_TRIALS {
        if wanted.is_empty() {
            break;
        }
        let arrays: Vec<InstId> = wanted.keys().copied().collect();
        let unrolled = PassState::run(function, context, |pass| {
            unroll_in_rounds(pass, Aim::FreeArrays(&arrays));
            let mut obstacles = pass.editor.inst_map(0);
            for_each_obstacle(pass, &pass.graph(), |obstacle| obstacles[obstacle.array] += 1);
            wanted.retain(|&array, prospect| obstacles[array] <= prospect.kept_indices);
        });
        if wanted.len() == arrays.len() {
            return unrolled;
        }
    }
    None
}

/// An instruction that keeps an array in memory.
struct Obstacle {
    array: InstId,
    inst: InstId,
    block: BlockId,
}

fn for_each_obstacle(pass: &PassState, graph: &FlowGraph, mut visit: impl FnMut(Obstacle)) {
    let editor = &pass.editor;
    let mut addresses = Addresses::default();
    for &block in &graph.cfg.order {
        for inst in editor.code(block) {
            let mut blame = |pointer: Value| {
                if let Some(array) = addresses.alloca_behind(editor, pass.layout, pointer) {
                    visit(Obstacle { array, inst, block });
                }
            };
            match editor.as_gep(inst) {
                Some(gep) if !gep.has_constant_indices() => blame(gep.base),
                _ if derives_pointer(editor, inst) => {}
                _ => for_each_escaping_operand(pass, inst, blame),
            }
        }
    }
}

/// What the obstacles of one array are.
#[derive(Default)]
struct Prospect {
    /// Addresses that unrolling might make constant.
    has_hopeful_index: bool,
    /// Indices outside loops that come from the kernel's input.
    kept_indices: usize,
    is_hopeless: bool,
}

fn hopeful_arrays(pass: &PassState) -> BTreeMap<InstId, Prospect> {
    let (editor, graph) = (&pass.editor, pass.graph());
    let data = DataDependence::new(pass, &graph);
    let mut arrays = BTreeMap::<InstId, Prospect>::new();
    for_each_obstacle(pass, &graph, |Obstacle { array, inst, block }| {
        let prospect = arrays.entry(array).or_default();
        match editor[inst].op {
            Op::Gep(_) | Op::Phi | Op::Select | Op::ICmp(_) if !data.reaches(inst.into()) => {
                prospect.has_hopeful_index = true;
            }
            Op::Gep(_) if graph.loops().around(block).is_none() => prospect.kept_indices += 1,
            _ => prospect.is_hopeless = true,
        }
    });
    arrays.retain(|&array, prospect| {
        let Op::Alloca(ty, _) = editor[array].op else { return false };
        let is_short = ty.member_count().is_some_and(|count| count <= MAX_CHOICES as u64);
        prospect.has_hopeful_index
            && !prospect.is_hopeless
            && prospect.kept_indices <= if is_short { MAX_KEPT_INDICES } else { 0 }
            && fits_registers(pass, array)
    });
    arrays
}

/// For each loop, whether it or a loop inside it holds an obstacle of one of `arrays`.
pub(super) fn loops_that_index(
    pass: &PassState,
    graph: &FlowGraph,
    arrays: &[InstId],
) -> LoopMap<bool> {
    loops_that_hold(pass, graph, |obstacle| arrays.binary_search(&obstacle.array).is_ok())
}

/// The same for the variable indices of all arrays that would fit into registers.
pub(super) fn loops_that_keep_arrays(pass: &PassState, graph: &FlowGraph) -> LoopMap<bool> {
    loops_that_hold(pass, graph, |obstacle| {
        pass.editor.as_gep(obstacle.inst).is_some() && fits_registers(pass, obstacle.array)
    })
}

fn fits_registers(pass: &PassState, array: InstId) -> bool {
    let Op::Alloca(ty, _) = pass.editor[array].op else { return false };
    pass.layout.alloc_size(ty).is_some_and(|bytes| bytes <= MAX_BYTES)
}

fn loops_that_hold(
    pass: &PassState,
    graph: &FlowGraph,
    counts: impl Fn(&Obstacle) -> bool,
) -> LoopMap<bool> {
    let loops = graph.loops();
    let mut indexes = loops.map(false);
    for_each_obstacle(pass, graph, |obstacle| {
        if counts(&obstacle)
            && let Some(id) = loops.around(obstacle.block)
        {
            indexes[id] = true;
        }
    });
    for id in loops.ids().rev() {
        if let Some(parent) = loops.parent(id) {
            indexes[parent] |= indexes[id];
        }
    }
    indexes
}

/// For each loop, whether it or a loop inside it holds any obstacle.
pub(super) fn loops_that_index_any(pass: &PassState, graph: &FlowGraph) -> LoopMap<bool> {
    loops_that_hold(pass, graph, |_| true)
}

/// Which values depend on what the kernel is given. It only spares trials, so it may err.
struct DataDependence {
    dependent: InstSet,
}

impl DataDependence {
    fn new(pass: &PassState, graph: &FlowGraph) -> DataDependence {
        let mut data = DataDependence { dependent: pass.editor.inst_set() };
        // The second walk takes in what comes round a loop.
        for _ in 0..2 {
            for &block in &graph.cfg.order {
                let is_in_loop = graph.loops().around(block).is_some();
                for inst in pass.code(block) {
                    if data.is_dependent(pass, inst, is_in_loop) {
                        data.dependent.insert(inst);
                    }
                }
            }
        }
        data
    }

    fn reaches(&self, value: Value) -> bool {
        value.as_param().is_some() || value.as_inst().is_some_and(|it| self.dependent.contains(it))
    }

    fn is_dependent(&self, pass: &PassState, inst: InstId, is_in_loop: bool) -> bool {
        let editor = &pass.editor;
        let mut operands = editor.operands(inst).iter();
        match editor[inst].op {
            // In `v[x - first]` the two may cancel.
            Op::Binary(BinaryOp::Sub) if is_in_loop && operands.all(|&it| self.reaches(it)) => {
                false
            }
            Op::Load(_) if !reads_table(editor, inst) => true,
            Op::Call(_) if !is_arithmetic(editor, inst) => true,
            _ => editor.operands(inst).iter().any(|&operand| self.reaches(operand)),
        }
    }
}

fn reads_table(function: &Function, load: InstId) -> bool {
    let address = function.accessed_pointer(load).and_then(Value::as_inst);
    address.and_then(|it| function.as_gep(it)).is_some_and(|gep| gep.base.is_const())
}

fn is_arithmetic(function: &Function, call: InstId) -> bool {
    function.callee(call).and_then(Symbol::builtin).is_some_and(|builtin| builtin.is_lanewise())
}
