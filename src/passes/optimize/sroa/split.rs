//! Splits copies, fills and aggregate accesses of an `alloca` into loads and stores of single values.

use smallvec::SmallVec;

use super::parts::{Part, Parts, partition, scalar_accesses, vector_of};
use super::uses::{Candidate, Survey, Use, UseKind};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::memory::{
    access_align, align_at, filled, is_plain_bits, offset_pointer,
};

/// How many values that the function never names one copy or aggregate access may turn into.
const MAX_EXTRA_PIECES: usize = 64;
/// Many copies of many parts would multiply.
const MAX_PIECES_PER_USE: usize = 2 * MAX_EXTRA_PIECES;
/// In bytes.
const MAX_INTEGER: u32 = 8;

/// A member of an aggregate: where it lies, and the indices that lead to it.
struct Leaf {
    part: Part,
    path: SmallVec<[u32; 4]>,
}

pub fn block_accesses(pass: &mut PassState, survey: &Survey) {
    for (candidate, uses) in survey.understood() {
        let editor = &pass.editor;
        // A copy between two candidates may be gone already; its loads are met in the next round.
        if uses.iter().any(|each| editor[each.inst].op == Op::Nop) {
            continue;
        }
        let (aggregates, copies): (Vec<&Use>, Vec<&Use>) = uses
            .iter()
            .filter(|each| each.is_block(editor))
            .partition(|each| each.accessed_type(editor).is_some());
        if !aggregates.is_empty() {
            let leaves_of =
                |each: &&Use| leaves(pass.layout, each.accessed_type(editor)?, 0..each.size);
            if let Some(all) = aggregates.iter().map(leaves_of).collect::<Option<Vec<_>>>() {
                aggregates
                    .iter()
                    .zip(all)
                    .for_each(|(each, leaves)| split_aggregate(pass, each, &leaves));
            }
        } else if let Some(plans) =
            (!copies.is_empty()).then(|| plan_copies(pass, candidate, uses, &copies)).flatten()
        {
            copies.iter().zip(plans).for_each(|(each, pieces)| split_copy(pass, each, &pieces));
        }
    }
    if pass.has_changed() {
        pass.editor.flush();
    }
}

/// The single values of `ty` that overlap `range`, unless there are too many.
fn leaves(layout: &DataLayout, ty: Type, range: std::ops::Range<u32>) -> Option<Vec<Leaf>> {
    let size = |ty| layout.store_size(ty).map(|size| size as u32);
    let mut found = Vec::new();
    let mut stack = vec![Leaf { part: Part::new(0, size(ty)?, ty), path: SmallVec::new() }];
    while let Some(leaf) = stack.pop() {
        let Part { offset, ty, .. } = leaf.part;
        if offset >= range.end || leaf.part.end() <= range.start || leaf.part.size == 0 {
            continue;
        }
        if !ty.is_aggregate() {
            found.push(leaf);
            continue;
        }
        let (indices, stride) = match ty.kind() {
            TypeKind::Array { element, length } => {
                let stride = layout.alloc_size(element)? as u32;
                let last = (range.end - offset).div_ceil(stride).min(length as u32);
                (range.start.saturating_sub(offset) / stride..last, Some(stride))
            }
            _ => (0..ty.member_count()? as u32, None),
        };
        (found.len() + indices.len() <= 4 * MAX_EXTRA_PIECES).then_some(())?;
        for index in indices.rev() {
            let start = stride.map_or_else(
                || Some(layout.field_offsets(ty)?[index as usize] as u32),
                |s| Some(s * index),
            )?;
            let ty = ty.member(index.into())?;
            let path = leaf.path.iter().copied().chain([index]).collect();
            stack.push(Leaf { part: Part::new(offset + start, size(ty)?, ty), path });
        }
    }
    (found.len() <= MAX_EXTRA_PIECES).then_some(found)
}

fn split_aggregate(pass: &mut PassState, access: &Use, leaves: &[Leaf]) {
    let (editor, layout, inst) = (&mut pass.editor, pass.layout, access.inst);
    let (Op::Load(how) | Op::Store(how), Some(ty)) =
        (editor[inst].op, access.accessed_type(editor))
    else {
        return;
    };
    let (first, pointer) =
        (editor.operands(inst)[0], editor.operands(inst)[editor.operands(inst).len() - 1]);
    let mut whole = editor.constant(Const::poison(ty));
    let mut builder = editor.before(inst);
    for Leaf { part, path } in leaves {
        let address = offset_pointer(&mut builder, layout, pointer, part.offset.into(), part.ty);
        let align = align_at(access_align(layout, how, ty), part.offset.into());
        let path: Vec<Value> =
            path.iter().map(|&index| builder.int(Type::I32, index.into())).collect();
        if access.kind == UseKind::Load {
            let member = builder.load(part.ty, address, align);
            whole =
                builder.inst(Op::InsertValue, ty, &[&[whole, member], &path[..]].concat()).into();
        } else {
            let member = builder.inst(Op::ExtractValue, part.ty, &[&[first], &path[..]].concat());
            builder.store(member.into(), address, align);
        }
    }
    if access.kind == UseKind::Load { editor.replace(inst, whole) } else { editor.remove(inst) }
}

/// The pieces of each copy or fill, if splitting them all lets the `alloca` be promoted.
fn plan_copies(
    pass: &PassState,
    candidate: &Candidate,
    uses: &[Use],
    copies: &[&Use],
) -> Option<Vec<Parts>> {
    let (editor, layout) = (&pass.editor, pass.layout);
    let named = || scalar_accesses(editor, uses);
    let has = |kind| copies.iter().any(|copy| copy.kind == kind);
    // A copy may bring poison right beside any lane that is read.
    let is_copied_in = has(UseKind::CopyIn);
    let passes_through = is_copied_in && has(UseKind::CopyOut);
    let mut parts =
        partition(layout, named().map(|it| Part { writes: it.writes || is_copied_in, ..it }))?;
    // Bytes that are only ever copied need parts too, if they are copied out again.
    let most_pieces = MAX_PIECES_PER_USE * (parts.len() + copies.len());
    let mut piece_count = 0;
    for copy in copies.iter().filter(|copy| copy.kind == UseKind::CopyOut) {
        let mut extra = Parts::new();
        let mut at = copy.offset;
        for part in overlapping(&parts, copy)
            .iter()
            .map(|part| part.offset..part.end())
            .chain(std::iter::once(copy.end()..copy.end()))
        {
            if at < part.start {
                fill_gap(layout, candidate.ty, at..part.start, &mut extra)?;
            }
            at = part.end;
        }
        (extra.len() <= MAX_EXTRA_PIECES).then_some(())?;
        piece_count += overlapping(&parts, copy).len();
        (piece_count <= most_pieces).then_some(())?;
        if let Some(first) = extra.first() {
            let start = parts.partition_point(|part| part.offset < first.offset);
            parts.insert_from_slice(start, &extra);
            let end = parts.partition_point(|part| part.offset < copy.end());
            parts[start..end].sort_by_key(|part| part.offset);
        }
    }
    let piece_count: usize = copies.iter().map(|copy| overlapping(&parts, copy).len()).sum();
    (piece_count <= most_pieces).then_some(())?;
    let plan = |copy: &&Use| {
        let mut pieces = Parts::new();
        for part in overlapping(&parts, copy) {
            let range = part.offset.max(copy.offset)..part.end().min(copy.end());
            // A narrow integer need not keep the rest of its byte, which a copy does.
            let keeps_bits = layout.bits(part.ty).is_none_or(|bits| bits % 8 == 0);
            if passes_through
                && is_plain_bits(part.ty)
                && lies_in_union(layout, candidate.ty, range.start.into())
            {
                // Its type does not tell which member it holds, so any byte may be padding.
                integers(range, 1, &mut pieces)
            } else if range.len() == part.size as usize && keeps_bits {
                pieces.push(*part)
            } else {
                integers(range, part.lane_size(), &mut pieces)
            }
        }
        pieces.iter_mut().for_each(|piece| piece.writes = copy.kind != UseKind::CopyOut);
        let byte = (copy.kind == UseKind::Fill)
            .then(|| editor.as_int(editor.arguments(copy.inst)[1]))
            .flatten();
        byte.is_none_or(|byte| {
            pieces.iter().all(|piece| filled(layout, piece.ty, byte as u8).is_some())
        })
        .then_some(pieces)
    };
    let plans: Vec<Parts> = copies.iter().map(plan).collect::<Option<_>>()?;
    partition(layout, named().chain(plans.iter().flatten().copied())).map(|_| plans)
}

fn overlapping<'a>(parts: &'a [Part], copy: &Use) -> &'a [Part] {
    let parts = &parts[parts.partition_point(|part| part.end() <= copy.offset)..];
    &parts[..parts.partition_point(|part| part.offset < copy.end())]
}

/// Covers `range` with the members of `ty` that lie in it, and the rest with integers.
fn fill_gap(
    layout: &DataLayout,
    ty: Type,
    range: std::ops::Range<u32>,
    pieces: &mut Parts,
) -> Option<()> {
    let mut at = range.start;
    for Leaf { part, .. } in leaves(layout, ty, range.clone())? {
        if part.offset >= at
            && part.end() <= range.end
            && (is_plain_bits(part.ty) || !part.ty.scalar().is_int())
        {
            integers(at..part.offset, MAX_INTEGER, pieces);
            pieces.push(part);
            at = part.end();
        }
    }
    integers(at..range.end, MAX_INTEGER, pieces);
    Some(())
}

fn lies_in_union(layout: &DataLayout, mut ty: Type, mut offset: u64) -> bool {
    while !ty.is_union() {
        let inner = match ty.kind() {
            TypeKind::Array { element, .. } => layout
                .alloc_size(element)
                .and_then(|size| Some((element, offset.checked_rem(size)?))),
            _ if ty.is_aggregate() => layout.field_offsets(ty).and_then(|starts| {
                let index = starts.iter().rposition(|&start| start <= offset)?;
                Some((ty.member(index as u64)?, offset - starts[index]))
            }),
            _ => None,
        };
        let Some(inner) = inner else { return false };
        (ty, offset) = inner;
    }
    true
}

/// Covers `range` with integers, or with vectors of them where they would exceed `lane_size`.
fn integers(range: std::ops::Range<u32>, lane_size: u32, pieces: &mut Parts) {
    let mut offset = range.start;
    while offset < range.end {
        let align = align_at(MAX_INTEGER.into(), offset.into()) as u32;
        let size = align.min(1 << (range.end - offset).ilog2());
        let vector = vector_of(Type::int(lane_size.clamp(1, size) * 8), size);
        pieces.push(Part::new(offset, size, vector.unwrap_or(Type::int(size * 8))));
        offset += size;
    }
}

fn split_copy(pass: &mut PassState, copy: &Use, pieces: &[Part]) {
    let (editor, layout) = (&mut pass.editor, pass.layout);
    // A copy within one `alloca` is listed twice; the source's list comes first and has every byte.
    let Some(signature) = editor[copy.inst].op.signature() else { return };
    let (to, from) = (editor.arguments(copy.inst)[0], editor.arguments(copy.inst)[1]);
    let byte = editor.as_int(from).unwrap_or(0) as u8;
    let mut builder = editor.before(copy.inst);
    let address = |builder: &mut Builder, position: usize, piece: &Part| {
        let offset = u64::from(piece.offset - copy.offset);
        let align = signature.param_attributes[position].align();
        (
            offset_pointer(builder, layout, [to, from][position], offset, piece.ty),
            align_at(align, offset),
        )
    };
    // All loads come first, as the two ranges may overlap.
    let mut values = Vec::new();
    for piece in pieces {
        values.push(if copy.kind == UseKind::Fill {
            builder.editor.constant(filled(layout, piece.ty, byte).expect("the plan checked this"))
        } else {
            let (pointer, align) = address(&mut builder, 1, piece);
            builder.load(piece.ty, pointer, align)
        });
    }
    for (piece, value) in pieces.iter().zip(values) {
        let (pointer, align) = address(&mut builder, 0, piece);
        builder.store(value, pointer, align);
    }
    editor.remove(copy.inst);
}
