//! Each load of a lane of constant memory becomes one of the whole vector, in the same place.

use rustc_hash::FxHashMap;

use super::{VectorAccess, VectorPlace, become_extraction};
use crate::ir::*;
use crate::passes::optimize::PassState;

pub fn widen(pass: &mut PassState) {
    let function: &Function = &pass.editor;
    let is_constant = |access: &VectorAccess| {
        let variable = function.as_const(access.place.start).and_then(Const::as_global);
        variable.is_some_and(|name| pass.calls.is_constant(name))
    };
    let loads = function.placed_insts().filter(|&inst| matches!(function[inst].op, Op::Load(_)));
    let loads: Vec<VectorAccess> =
        loads.filter_map(|load| VectorAccess::of(function, load)).filter(is_constant).collect();
    let mut counts = FxHashMap::<&VectorPlace, usize>::default();
    for load in &loads {
        *counts.entry(&load.place).or_default() += 1;
    }
    let editor = &mut pass.editor;
    for VectorAccess { inst, place, lane } in &loads {
        // One lane of a whole variable costs the same either way, and then needs no type of pointer.
        if let Some(lane) = *lane
            && (counts[place] > 1 || place.indices.is_empty())
        {
            let mut builder = editor.before(*inst);
            let pointer = place.address(&mut builder);
            let whole = builder.inst(Op::Load(Access::default()), place.ty.ty, &[pointer]);
            editor[whole].flags = editor[*inst].flags;
            become_extraction(editor, *inst, whole.into(), lane);
        }
    }
    editor.flush_blocks();
}
