//! Splits the copies and fills of an `alloca` into loads and stores of single values, its *pieces*.
//!
//! The pieces follow the parts that the `alloca`'s own loads and stores make. Bytes that are copied
//! out but never named follow its declared type, and those that are only written are dropped.
//! Nothing is split unless the `alloca` can then be promoted.
//!
//! A piece spreads poison through each of its lanes, which a copy does not. That cannot show if the
//! `alloca` is only a source, as no part has wider lanes than a store to it. Nor can it if it is
//! only a destination, as no piece then has wider lanes than a load. Where bytes are both copied in
//! and copied out, the [`SeamMap`] tells how narrow the lanes must be.

use std::ops::Range;

use super::members::{Leaf, MAX_LEAVES, WIDEST_INTEGER, cover_with_integers, leaves};
use super::parts::{Slice, Slices, gaps, partition};
use super::seams::SeamMap;
use super::survey::{Candidate, Use, UseKind};
use crate::ir::*;
use crate::passes::optimize::memory::{
    BlockContents, BlockWrite, align_at, filled, is_plain_bits, offset_pointer,
};

/// Many copies of many parts would multiply, so each of either adds only this much to the budget.
const MAX_PIECES_PER_USE: usize = 2 * MAX_LEAVES;

/// The candidate has no accesses of aggregates.
pub fn split(editor: &mut Editor, target: &Target, candidate: Candidate, seams: &SeamMap) {
    let copies: Vec<&Use> = candidate.uses.iter().filter(|each| each.is_block_write()).collect();
    let planner = Planner {
        target,
        candidate,
        copies: &copies,
        seams: candidate.relays_bytes().then_some(seams),
    };
    let Some(plans) = planner.plan() else { return };
    for (copy, pieces) in copies.iter().zip(plans) {
        replace_by_pieces(editor, &target.layout, copy, &pieces);
    }
}

struct Planner<'a> {
    target: &'a Target,
    candidate: Candidate<'a>,
    /// The copies and the fills.
    copies: &'a [&'a Use],
    /// Present if the pieces' lanes must be checked.
    seams: Option<&'a SeamMap>,
}

impl Planner<'_> {
    /// The pieces of each copy.
    fn plan(&self) -> Option<Vec<Slices>> {
        let named = || self.candidate.uses.iter().filter_map(Slice::of);
        // A copy may bring poison right beside any lane that is read, so such a lane is written.
        let is_copied_in = self.copies.iter().any(|copy| copy.kind == UseKind::CopyIn);
        let as_written = |access: Slice| Slice { writes: access.writes || is_copied_in, ..access };
        let mut parts = partition(self.target, named().map(as_written))?;

        let budget = MAX_PIECES_PER_USE * (parts.len() + self.copies.len());
        self.add_unnamed_parts(&mut parts, budget)?;
        let counts = self.copies.iter().map(|copy| overlapping(&parts, copy.range()).len());
        if counts.sum::<usize>() > budget {
            return None;
        }
        let plans = self.copies.iter().map(|copy| self.pieces(copy, &parts));
        let plans: Vec<Slices> = plans.collect::<Option<_>>()?;
        let accesses = named().chain(plans.iter().flatten().copied());
        partition(self.target, accesses).is_some().then_some(plans)
    }

    /// Adds parts for the bytes that are copied out and have none yet.
    fn add_unnamed_parts(&self, parts: &mut Slices, mut budget: usize) -> Option<()> {
        for copy in self.copies.iter().filter(|copy| copy.kind == UseKind::CopyOut) {
            let copied = copy.range();
            let known = overlapping(parts, copied.clone());
            budget = budget.checked_sub(known.len())?;
            let mut added = Slices::new();
            for gap in gaps(known.iter(), copied.clone()) {
                added.extend(self.cover_gap(gap)?);
            }
            if added.len() > MAX_LEAVES {
                return None;
            }
            let Some(first) = added.first() else { continue };
            let start = parts.partition_point(|part| part.offset < first.offset);
            parts.insert_from_slice(start, &added);
            let end = parts.partition_point(|part| part.offset < copied.end);
            parts[start..end].sort_by_key(|part| part.offset);
        }
        Some(())
    }

    /// Covers a range with the declared members that lie in it, and the rest with integers.
    fn cover_gap(&self, gap: Range<u32>) -> Option<Slices> {
        // An integer such as `i1` need not keep all the bits of its bytes.
        let keeps_bits = |ty: Type| is_plain_bits(ty) || !ty.scalar().is_int();
        let fits = |slice: &Slice| {
            gap.start <= slice.offset && slice.end() <= gap.end && keeps_bits(slice.ty)
        };
        let members = leaves(&self.target.layout, self.candidate.ty, gap.clone())?;
        let mut cover: Slices =
            members.iter().map(|&Leaf { slice, .. }| slice).filter(fits).collect();
        for rest in gaps(cover.iter(), gap.clone()) {
            cover.extend(cover_with_integers(self.target, rest, 0, WIDEST_INTEGER)?);
        }
        cover.sort_by_key(|slice| slice.offset);
        Some(cover)
    }

    /// What one copy or fill becomes.
    fn pieces(&self, copy: &Use, parts: &[Slice]) -> Option<Slices> {
        let layout = &self.target.layout;
        let copied = copy.range();
        let mut pieces = Slices::new();
        for part in overlapping(parts, copy.range()) {
            let range = part.offset.max(copied.start)..part.end().min(copied.end);
            // A narrow integer need not keep the rest of its byte, which a copy does.
            let keeps_bits = layout.bits(part.ty).is_none_or(|bits| bits % 8 == 0);
            if range == part.range() && keeps_bits {
                pieces.extend(self.cut_at_seams(*part)?);
                continue;
            }
            for piece in cover_with_integers(self.target, range, part.offset, part.lane_size())? {
                pieces.extend(self.cut_at_seams(piece)?);
            }
        }
        for piece in &mut pieces {
            piece.writes = copy.kind != UseKind::CopyOut;
            if let UseKind::Fill(byte) = copy.kind {
                filled(layout, piece.ty, byte)?;
            }
        }
        Some(pieces)
    }

    /// The piece itself if it spreads no poison, or else the widest integer lanes that spread none.
    fn cut_at_seams(&self, piece: Slice) -> Option<Slices> {
        let is_safe = |piece: &Slice| self.seams.is_none_or(|it| it.allows(self.candidate, *piece));
        if is_safe(&piece) {
            return Some(Slices::from_slice(&[piece]));
        }
        let with_lanes = |size| cover_with_integers(self.target, piece.range(), piece.offset, size);
        [8, 4, 2, 1].into_iter().filter_map(with_lanes).find(|cut| cut.iter().all(is_safe))
    }
}

/// Those of the sorted `parts` that overlap a range.
fn overlapping(parts: &[Slice], range: Range<u32>) -> &[Slice] {
    let parts = &parts[parts.partition_point(|part| part.end() <= range.start)..];
    &parts[..parts.partition_point(|part| part.offset < range.end)]
}

fn replace_by_pieces(editor: &mut Editor, layout: &DataLayout, copy: &Use, pieces: &[Slice]) {
    // A copy within one `alloca` is listed twice. Its use as a source comes first, and has a piece
    // for every byte.
    let Some(write) = BlockWrite::of(editor, copy.inst) else { return };
    let offset_of = |piece: &Slice| u64::from(piece.offset - copy.offset);
    let mut builder = editor.before(copy.inst);
    // All loads come first, as the two ranges may overlap.
    let mut values = Vec::new();
    for piece in pieces {
        let offset = offset_of(piece);
        values.push(match (write.contents, copy.kind) {
            (BlockContents::Copy { from }, _) => {
                let address = offset_pointer(&mut builder, layout, from, offset, piece.ty);
                builder.load(piece.ty, address, align_at(write.align(BlockWrite::FROM), offset))
            }
            (_, UseKind::Fill(byte)) if let Some(value) = filled(layout, piece.ty, byte) => {
                builder.editor.constant(value)
            }
            _ => unreachable!("the plan has a constant for each piece of a fill"),
        });
    }
    for (piece, value) in pieces.iter().zip(values) {
        let offset = offset_of(piece);
        let address = offset_pointer(&mut builder, layout, write.to, offset, piece.ty);
        builder.store(value, address, align_at(write.align(BlockWrite::TO), offset));
    }
    editor.remove(copy.inst);
}
