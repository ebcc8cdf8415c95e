//! Finds the private arrays that only loops keep in memory.
//!
//! `sroa` promotes an array to registers once every index is a constant, which is the greatest gain
//! that unrolling has on a GPU. That cannot happen if the array's address escapes, or if it is also
//! indexed by a variable outside all loops.

use crate::analysis::{Addresses, Cfg, LoopForest};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::evaluate::{PartialEvaluator, PartialValue};
use crate::passes::optimize::memory::is_simple_access;

/// Where a pointer leads.
struct PrivatePointer {
    alloca: InstId,
    has_constant_offset: bool,
}

/// Tells the evaluator of each pointer at a constant offset into such an array.
pub fn mark_promotable(
    pass: &PassState,
    loops: &LoopForest,
    cfg: &Cfg,
    evaluator: &mut PartialEvaluator,
) {
    let editor = &pass.editor;
    let mut addresses = Addresses::default();
    let mut as_private = |value: Value| {
        if !editor.type_of(value).is_pointer() {
            return None;
        }
        let address = addresses.get(editor, pass.layout, value);
        let has_constant_offset = address.object_offset().is_some();
        Some(PrivatePointer { alloca: address.alloca(editor)?, has_constant_offset })
    };
    let mut constant_pointers = Vec::new();
    let mut stays_in_memory = editor.inst_set();
    for &block in &cfg.order {
        for inst in editor.code(block) {
            match as_private(inst.into()) {
                Some(PrivatePointer { alloca, has_constant_offset: true }) => {
                    constant_pointers.push((inst, alloca));
                }
                // Unrolling may make its offset constant.
                Some(_) if loops.around(block).is_some() => {}
                _ => for_each_escaping_operand(pass, inst, |operand| {
                    stays_in_memory.extend(as_private(operand).map(|pointer| pointer.alloca));
                }),
            }
        }
    }
    for (pointer, alloca) in constant_pointers {
        if !stays_in_memory.contains(alloca) {
            evaluator.set_value(pointer, PartialValue::Private(alloca));
        }
    }
}

/// Visits the operands that, if they point into an array, keep it in memory.
pub fn for_each_escaping_operand(pass: &PassState, inst: InstId, mut visit: impl FnMut(Value)) {
    let editor = &pass.editor;
    if is_simple_access(&editor[inst]) {
        if let Some(store) = editor.as_store(inst) {
            visit(store.value);
        }
    } else if pass.calls.intrinsic(editor, inst).is_none() {
        for &operand in editor.operands(inst) {
            visit(operand);
        }
    }
}

/// Whether the blocks index a [marked](mark_promotable) array by something other than a constant.
pub fn indexes_private_array(
    function: &Function,
    blocks: &[BlockId],
    evaluator: &PartialEvaluator,
) -> bool {
    let insts = blocks.iter().flat_map(|&block| &function[block].insts);
    insts.filter_map(|&inst| function.as_gep(inst)).any(|gep| {
        matches!(evaluator.value_of(gep.base), PartialValue::Private(_))
            && !gep.has_constant_indices()
    })
}
