//! Following a lane back through shuffles, insertions and extractions.

use smallvec::SmallVec;

use super::{InstPattern::*, Rewriter};
use crate::ir::{Const, ConstKind, Type, Value};

/// The most instructions that a lane is followed through.
const MAX_STEPS: usize = 20;
/// Longer vectors are not taken apart.
const MAX_LANES: u32 = 32;

/// Where a lane's value comes from. The types are those of the lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LaneSource {
    /// A vector, and a lane of it.
    Of(Value, u32),
    Poison(Type),
    /// From an `undef` in a mask: `undef` up to LLVM 16, and poison since. It may stay as it is or
    /// become `undef`, and nothing else may become it.
    Unspecified(Type),
}

/// The source of each lane of a vector.
pub(super) type LaneSources = SmallVec<[LaneSource; 16]>;

impl LaneSource {
    pub fn vector(self) -> Option<Value> {
        match self {
            LaneSource::Of(vector, _) => Some(vector),
            _ => None,
        }
    }
}

/// The length of a vector that is short enough to be taken apart.
pub(super) fn lane_count(ty: Type) -> Option<u32> {
    ty.lanes().filter(|&count| count <= MAX_LANES)
}

/// The constant that says what a lane is: the lane itself if lanes are listed, or else the whole.
fn lane_or_whole(vector: &Const, lane: u32) -> Option<&Const> {
    match &vector.kind {
        ConstKind::Aggregate(lanes) => lanes.get(lane as usize),
        _ => Some(vector),
    }
}

impl Rewriter<'_> {
    /// A lane of a vector, without looking into instructions.
    pub(super) fn lane_of(&self, vector: Value, lane: u32) -> LaneSource {
        match self.editor.as_const(vector).and_then(|constant| lane_or_whole(constant, lane)) {
            Some(open) if self.counts_as_poison(open) => LaneSource::Poison(open.ty.scalar()),
            _ => LaneSource::Of(vector, lane),
        }
    }

    /// The operand's lane that one lane of a shuffle copies.
    pub(super) fn shuffled(
        &self,
        a: Value,
        b: Value,
        mask: Value,
        lane: u32,
    ) -> Option<LaneSource> {
        let ty = self.type_of(a);
        let count = u64::from(ty.lanes()?);
        Some(match lane_or_whole(self.editor.as_const(mask)?, lane)?.kind {
            ConstKind::Zero => self.lane_of(a, 0),
            ConstKind::Int(n) if n < count => self.lane_of(a, n as u32),
            ConstKind::Int(n) if n < 2 * count => self.lane_of(b, (n - count) as u32),
            ConstKind::Poison => LaneSource::Poison(ty.scalar()),
            ConstKind::Undef if self.state.is_shader => LaneSource::Poison(ty.scalar()),
            ConstKind::Undef => LaneSource::Unspecified(ty.scalar()),
            _ => return None,
        })
    }

    /// The lane that an `extractelement` reads.
    pub(super) fn extracted(&self, element: Value) -> Option<LaneSource> {
        let Extract(vector, index) = self.pattern(element) else { return None };
        let count = self.type_of(vector).lanes()?;
        let lane = self.editor.as_int(index).filter(|&lane| lane < count.into())?;
        Some(self.lane_of(vector, lane as u32))
    }

    /// The earliest vector that holds a lane's value. It stops at the insertion that wrote it.
    pub(super) fn trace(&self, vector: Value, lane: u32) -> LaneSource {
        self.follow(self.lane_of(vector, lane), false)
    }

    /// As [`trace`](Self::trace), but it goes on where the inserted value was extracted.
    pub(super) fn trace_through_scalars(&self, lane: LaneSource) -> LaneSource {
        self.follow(lane, true)
    }

    fn follow(&self, mut at: LaneSource, through_scalars: bool) -> LaneSource {
        for _ in 0..MAX_STEPS {
            let LaneSource::Of(vector, lane) = at else { break };
            let earlier = match self.pattern(vector) {
                Shuffle(a, b, mask) => self.shuffled(a, b, mask, lane),
                Insert(base, element, index) => match self.editor.as_int(index) {
                    Some(index) if index != u64::from(lane) => Some(self.lane_of(base, lane)),
                    Some(_) if through_scalars => self.extracted(element),
                    _ => None,
                },
                _ => None,
            };
            let Some(earlier) = earlier else { break };
            at = earlier;
        }
        at
    }

    /// The value in a lane, if that takes no instruction.
    pub(super) fn scalar_in(&mut self, source: LaneSource) -> Option<Value> {
        let constant = match source {
            LaneSource::Of(vector, lane) => match self.pattern(vector) {
                Insert(_, element, index) if self.editor.as_int(index) == Some(lane.into()) => {
                    return Some(element);
                }
                _ => self.editor.as_const(vector)?.member(lane.into())?,
            },
            LaneSource::Poison(ty) | LaneSource::Unspecified(ty) => Const::undef(ty),
        };
        Some(self.editor.constant(constant))
    }
}
