//! Each load of a lane of constant memory becomes one of the whole vector, in the same place.

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

use super::{VectorAccess, VectorPlace, become_extraction};
use crate::ir::shader::space_of_class;
use crate::ir::*;
use crate::passes::optimize::PassState;

const UNIFORM: u32 = space_of_class(StorageClass::Uniform as u32);

/// The loads from one vector.
#[derive(Default)]
struct LoadGroup {
    count: usize,
    /// Whether one of them reads its last lane.
    reaches_end: bool,
}

pub fn widen(pass: &mut PassState) {
    let function: &Function = &pass.editor;
    let is_constant = |access: &VectorAccess| {
        let variable = function.as_const(access.place.start).and_then(Const::as_global);
        variable.is_some_and(|name| pass.calls.is_constant(name))
    };
    let loads = function.placed_insts().filter(|&inst| matches!(function[inst].op, Op::Load(_)));
    let loads: Vec<VectorAccess> =
        loads.filter_map(|load| VectorAccess::of(function, load)).filter(is_constant).collect();
    let mut groups = FxHashMap::<&VectorPlace, LoadGroup>::default();
    for VectorAccess { place, lane, .. } in &loads {
        let group = groups.entry(place).or_default();
        group.count += 1;
        group.reaches_end |= lane.is_none_or(|lane| Some(lane + 1) == place.ty.ty.member_count());
    }
    let editor = &mut pass.editor;
    for VectorAccess { inst, place, lane } in &loads {
        // One lane of a whole variable costs the same either way, and then needs no type of pointer.
        let pays = groups[place].count > 1 || place.indices.is_empty();
        // The host may bind a buffer that ends with the last lane that the shader reads.
        let is_there = groups[place].reaches_end
            || editor.type_of(place.start).address_space() != Some(UNIFORM);
        if let Some(lane) = lane.filter(|_| pays && is_there) {
            let mut builder = editor.before(*inst);
            let pointer = place.address(&mut builder);
            let whole = builder.inst(Op::Load(Access::default()), place.ty.ty, &[pointer]);
            editor[whole].flags = editor[*inst].flags;
            become_extraction(editor, *inst, whole.into(), lane);
        }
    }
    editor.flush_blocks();
}
