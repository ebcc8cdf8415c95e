//! Splits loads and stores of whole structs and arrays into those of their members.
//!
//! ```text
//! store { i32, float } %v, %p    =>    store (extractvalue %v, 0), %p
//!                                      store (extractvalue %v, 1), (%p + 4)
//! ```

use super::members::{Leaf, WIDEST_INTEGER, cover_with_integers, leaves};
use super::parts::{Slice, Slices, gaps};
use super::survey::Candidate;
use crate::ir::*;
use crate::passes::optimize::memory::{access_align, align_at, offset_pointer};

/// Splits all such accesses of a candidate, or none if one has too many members.
pub fn split(editor: &mut Editor, target: &Target, candidate: Candidate) {
    let layout = &target.layout;
    let mut plans = Vec::new();
    for access in candidate.uses {
        let Some(ty) = access.aggregate_type() else { continue };
        let Some(members) = Members::of(target, ty, access.size) else { return };
        plans.push((access.inst, members));
    }
    for (inst, members) in plans {
        if let Some(load) = editor.as_load(inst) {
            split_load(editor, layout, inst, load, &members.leaves);
        } else if let Some(store) = editor.as_store(inst) {
            split_store(editor, layout, inst, store, &members);
        }
    }
}

/// What the bytes of an aggregate are.
struct Members {
    leaves: Vec<Leaf>,
    padding: Slices,
}

impl Members {
    fn of(target: &Target, ty: Type, size: u32) -> Option<Members> {
        let leaves = leaves(&target.layout, ty, 0..size)?;
        let mut padding = Slices::new();
        for gap in gaps(leaves.iter().map(|leaf| &leaf.slice), 0..size) {
            padding.extend(cover_with_integers(target, gap, 0, WIDEST_INTEGER)?);
        }
        Some(Members { leaves, padding })
    }
}

fn split_load(editor: &mut Editor, layout: &DataLayout, inst: InstId, load: Load, leaves: &[Leaf]) {
    let ty = editor[inst].ty;
    let align = access_align(layout, load.access, ty);
    let mut whole = editor.constant(Const::poison(ty));
    let mut builder = editor.before(inst);
    for Leaf { slice, path } in leaves {
        let address = address_of(&mut builder, layout, load.pointer, slice);
        let member = builder.load(slice.ty, address, align_at(align, slice.offset.into()));
        let operands = with_indices(&mut builder, &[whole, member], path);
        whole = builder.inst(Op::InsertValue, ty, &operands).into();
    }
    editor.replace(inst, whole);
}

fn split_store(
    editor: &mut Editor,
    layout: &DataLayout,
    inst: InstId,
    store: Store,
    members: &Members,
) {
    let align = access_align(layout, store.access, editor.type_of(store.value));
    let mut builder = editor.before(inst);
    for Leaf { slice, path } in &members.leaves {
        let address = address_of(&mut builder, layout, store.pointer, slice);
        let operands = with_indices(&mut builder, &[store.value], path);
        let member = builder.inst(Op::ExtractValue, slice.ty, &operands);
        builder.store(member.into(), address, align_at(align, slice.offset.into()));
    }
    // The store makes its padding `undef`. Any poison that stayed there would spoil a wider load.
    for slice in &members.padding {
        let address = address_of(&mut builder, layout, store.pointer, slice);
        let undef = builder.editor.constant(Const::undef(slice.ty));
        builder.store(undef, address, align_at(align, slice.offset.into()));
    }
    editor.remove(inst);
}

fn address_of(builder: &mut Builder, layout: &DataLayout, start: Value, slice: &Slice) -> Value {
    offset_pointer(builder, layout, start, slice.offset.into(), slice.ty)
}

/// The operands of an `extractvalue` or an `insertvalue`.
fn with_indices(builder: &mut Builder, values: &[Value], path: &[u32]) -> Vec<Value> {
    let indices = path.iter().map(|&index| builder.int(Type::I32, index.into()));
    values.iter().copied().chain(indices).collect()
}
