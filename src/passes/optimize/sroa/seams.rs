//! Finds where the pieces of a copy must be cut, so that they spread no poison.
//!
//! A copy keeps each byte's poison apart, but a load of an `i64` is poison if any byte is:
//!
//! ```text
//! store i32 poison, %a
//! store i32 7, (%a + 4)
//! memcpy(%t, %a, 8)            as one i64, this would lose the 7
//! memcpy(%b, %t, 8)
//! load i32, (%b + 4)
//! ```
//!
//! A *seam* is a place between two bytes at which some access, or a lane of one, starts or ends.
//! Poison can only start or end at the seam of a write, and only a read with a seam can tell. So
//! the seams of writes flow forwards along the copies, those of reads flow backwards, and a lane
//! that has both kinds inside it is too wide.
//!
//! Memory that the survey does not see may have a seam anywhere, so bytes that only pass through
//! are moved as bytes. There are two exceptions, unless something in sight speaks against them. A
//! pointer is taken to be whole, as it cannot be cut. And so is each member, outside unions, of a
//! struct that is *assigned*: the front end then says by `!tbaa.struct` that memory has that type.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::members::leaves;
use super::parts::Slice;
use super::survey::{Candidate, Survey, Use, UseKind};
use crate::ir::*;

/// A larger `alloca` counts as having seams everywhere.
const MAX_BYTES: u32 = 1024;
/// So do all, if the seams still move after this many sweeps over the copies.
const MAX_SWEEPS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    None,
    /// Memory out of sight may have one, against the declared type.
    Possible,
    Expected,
}

/// The seams of one `alloca`: an entry before each byte, and one after the last.
struct Seams {
    written: Vec<Seam>,
    read: Vec<Seam>,
}

impl Seams {
    fn allow_lane(&self, lane: Range<u32>) -> bool {
        let strongest =
            |seams: &[Seam]| seams[interior(&lane)].iter().copied().max().unwrap_or(Seam::None);
        let is_edge = |offset: u32| self.written[offset as usize] != Seam::None;
        match (strongest(&self.written), strongest(&self.read)) {
            (Seam::None, _) | (Seam::Possible, Seam::None | Seam::Possible) => true,
            // Poison may fill the lane unseen, but must end where later copies expect it to.
            (Seam::Expected, Seam::None) => is_edge(lane.start) && is_edge(lane.end),
            _ => false,
        }
    }

    /// Those that the candidate's own uses make. Only the ends of its copies count here.
    fn of_uses(layout: &DataLayout, candidate: Candidate) -> Seams {
        let none = vec![Seam::None; candidate.size as usize + 1];
        let mut seams = Seams { written: none.clone(), read: none };
        mark_ends(&mut seams.written, 0..candidate.size);
        for each in candidate.uses {
            match each.kind {
                UseKind::Load(ty) => mark_access(&mut seams.read, layout, each, ty),
                UseKind::Store(ty) => mark_access(&mut seams.written, layout, each, ty),
                UseKind::CopyOut => mark_ends(&mut seams.read, each.range()),
                UseKind::CopyIn | UseKind::Fill(_) => mark_ends(&mut seams.written, each.range()),
                UseKind::LifetimeStart | UseKind::OtherMarker | UseKind::Declare => {}
            }
        }
        seams
    }
}

/// The seams of the candidates that copies connect.
#[derive(Default)]
pub struct SeamMap {
    /// By `alloca`.
    seams: FxHashMap<InstId, Seams>,
}

/// The bytes of an `alloca` that one end of a copy covers.
struct CopyEnd {
    alloca: InstId,
    range: Range<u32>,
}

/// A copy. An end is missing if it is not in a candidate whose seams are kept.
#[derive(Default)]
struct Link {
    from: Option<CopyEnd>,
    to: Option<CopyEnd>,
}

impl SeamMap {
    pub fn new(function: &Function, layout: &DataLayout, survey: &Survey) -> SeamMap {
        let mut map = SeamMap::default();
        if !survey.candidates().any(|candidate| candidate.relays_bytes()) {
            return map;
        }
        let is_tracked = |it: &Candidate| it.has_compound_use && it.size <= MAX_BYTES;
        let tracked: Vec<Candidate> = survey.candidates().filter(is_tracked).collect();
        let links = find_links(&tracked);
        for &candidate in &tracked {
            let mut seams = Seams::of_uses(layout, candidate);
            for copy in candidate.uses {
                let side = match (copy.kind, links.get(&copy.inst)) {
                    (UseKind::CopyIn, Some(Link { from: None, .. })) => &mut seams.written,
                    (UseKind::CopyOut, Some(Link { to: None, .. })) => &mut seams.read,
                    _ => continue,
                };
                let is_assignment = function.attachment(copy.inst, "tbaa.struct").is_some();
                let declared = declared_seams(layout, candidate, is_assignment);
                let inside = interior(&copy.range());
                merge(&mut side[inside.clone()], &declared[inside]);
            }
            map.seams.insert(candidate.inst, seams);
        }
        let links: Vec<(CopyEnd, CopyEnd)> =
            links.into_values().filter_map(|link| link.from.zip(link.to)).collect();
        for _ in 0..MAX_SWEEPS {
            if !map.sweep(&links) {
                return map;
            }
        }
        SeamMap::default()
    }

    /// Whether a slice can carry its bytes without poisoning any that are read apart from the rest.
    pub fn allows(&self, candidate: Candidate, slice: Slice) -> bool {
        match self.seams.get(&candidate.inst) {
            Some(seams) => lanes(slice).all(|lane| seams.allow_lane(lane)),
            None => slice.lane_size() <= 1,
        }
    }

    /// Takes the seams one step along each copy, in the order of the code. Says whether any moved.
    fn sweep(&mut self, links: &[(CopyEnd, CopyEnd)]) -> bool {
        let mut has_changed = false;
        for (from, to) in links {
            has_changed |= self.carry(from, to, |seams| &mut seams.written);
        }
        for (from, to) in links.iter().rev() {
            has_changed |= self.carry(to, from, |seams| &mut seams.read);
        }
        has_changed
    }

    /// Adds the seams of one kind at one end of a copy to the other. Says whether any was new.
    fn carry(
        &mut self,
        source: &CopyEnd,
        sink: &CopyEnd,
        kind: fn(&mut Seams) -> &mut [Seam],
    ) -> bool {
        let carried = self.within(source, kind).to_vec();
        merge(self.within(sink, kind), &carried)
    }

    fn within(&mut self, end: &CopyEnd, kind: fn(&mut Seams) -> &mut [Seam]) -> &mut [Seam] {
        let seams = self.seams.get_mut(&end.alloca).expect("each end is in a tracked candidate");
        &mut kind(seams)[interior(&end.range)]
    }
}

/// The copies from or to the candidates, by call.
fn find_links(candidates: &[Candidate]) -> BTreeMap<InstId, Link> {
    let mut links = BTreeMap::<InstId, Link>::new();
    for candidate in candidates {
        for copy in candidate.uses {
            let end = Some(CopyEnd { alloca: candidate.inst, range: copy.range() });
            match copy.kind {
                UseKind::CopyOut => links.entry(copy.inst).or_default().from = end,
                UseKind::CopyIn => links.entry(copy.inst).or_default().to = end,
                _ => {}
            }
        }
    }
    links
}

/// Whether the members of a type can be relied on to hold values of their own types.
#[derive(Clone, Copy, PartialEq)]
enum Holder {
    /// Nothing says so yet.
    Unknown,
    Struct,
    /// They cannot, at any depth.
    Bytes,
}

/// The seams of memory out of sight that is copied to or from a candidate, going by its type.
fn declared_seams(layout: &DataLayout, candidate: Candidate, is_assignment: bool) -> Vec<Seam> {
    let mut seams = vec![Seam::Expected; candidate.size as usize + 1];
    let outermost = if is_assignment { Holder::Unknown } else { Holder::Bytes };
    let mut pending = vec![(candidate.ty, 0, outermost)];
    while let Some((ty, offset, outer)) = pending.pop() {
        let size = layout.store_size(ty).unwrap_or(0) as u32;
        if size == 0 {
            continue;
        }
        let holder = match ty.kind() {
            _ if outer == Holder::Bytes || ty.is_union() => Holder::Bytes,
            TypeKind::Named { .. } => Holder::Struct,
            _ => outer,
        };
        let is_pointer_or_handle = !ty.is_aggregate() && ty.primitive_bits().is_none();
        let is_trusted = holder == Holder::Struct || is_pointer_or_handle;
        let range = offset..offset + size;
        seams[interior(&range)].fill(if is_trusted { Seam::Possible } else { Seam::Expected });
        mark_ends(&mut seams, range);
        if !ty.is_aggregate() {
            mark_lanes(&mut seams, Slice::new(offset, size, ty));
            continue;
        }
        for index in 0..ty.member_count().unwrap_or(0) {
            if let Some((member, start)) = ty.member(index).zip(layout.member_offset(ty, index)) {
                pending.push((member, offset + start as u32, holder));
            }
        }
    }
    seams
}

fn mark_access(seams: &mut [Seam], layout: &DataLayout, access: &Use, ty: Type) {
    mark_ends(seams, access.range());
    match leaves(layout, ty, 0..access.size) {
        Some(leaves) => {
            for leaf in leaves {
                mark_lanes(
                    seams,
                    Slice { offset: access.offset + leaf.slice.offset, ..leaf.slice },
                );
            }
        }
        None => seams[interior(&access.range())].fill(Seam::Expected),
    }
}

fn mark_lanes(seams: &mut [Seam], slice: Slice) {
    for lane in lanes(slice) {
        mark_ends(seams, lane);
    }
}

fn mark_ends(seams: &mut [Seam], range: Range<u32>) {
    seams[range.start as usize] = Seam::Expected;
    seams[range.end as usize] = Seam::Expected;
}

/// Keeps the stronger seam at each place. Says whether that changed any.
fn merge(seams: &mut [Seam], added: &[Seam]) -> bool {
    let mut has_changed = false;
    for (seam, &added) in seams.iter_mut().zip(added) {
        has_changed |= added > *seam;
        *seam = added.max(*seam);
    }
    has_changed
}

/// The bytes of each lane. Lanes that are narrower than a byte count as one.
fn lanes(slice: Slice) -> impl Iterator<Item = Range<u32>> {
    let size = slice.lane_size().max(1);
    slice.range().step_by(size as usize).map(move |start| start..slice.end().min(start + size))
}

/// The places strictly inside some bytes.
fn interior(bytes: &Range<u32>) -> Range<usize> {
    let end = bytes.end as usize;
    end.min(bytes.start as usize + 1)..end
}
