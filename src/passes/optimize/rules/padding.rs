//! Keeps poison out of the lanes that are only padding.
//!
//! clang widens a vector of three lanes to four with a poison lane, for `as_uint(uchar3)` and for
//! stores. In LLVM one poison lane makes all of a wider lane poison when the vector is cast, or is
//! stored and loaded as another type, although OpenCL C says that the three others keep their
//! values. An `undef` lane costs as little, and harms no other bits.

use super::lanes::{LaneSource, LaneSources, lane_count};
use super::{Rewrite, Rewriter, Rule};
use crate::ir::{CastOp, Const, Flags, Op, Type, Value};

impl Rewriter<'_> {
    /// The lanes of a shuffle, with `undef` for those that are poison or unspecified.
    ///
    /// That takes one of the shuffle's two operands. If both are needed, a poison lane repeats its
    /// neighbour instead.
    pub(super) fn with_open_lanes_filled(&mut self, lanes: &[LaneSource]) -> LaneSources {
        let mut filled = LaneSources::from_slice(lanes);
        if lanes.iter().all(|lane| lane.vector().is_some()) {
            return filled;
        }
        let vectors = lanes.iter().filter_map(|lane| lane.vector());
        let mut needed = vectors.filter(|&vector| !self.is_undef(vector));
        let first = needed.next();
        let has_spare_operand = needed.all(|vector| Some(vector) == first);

        let undef = LaneSource::Of(self.editor.constant(Const::undef(self.ty)), 0);
        let mut neighbour =
            lanes.iter().copied().find(|lane| lane.vector().is_some()).unwrap_or(undef);
        for lane in &mut filled {
            match *lane {
                LaneSource::Of(..) => neighbour = *lane,
                _ if has_spare_operand => *lane = undef,
                LaneSource::Poison(_) => *lane = neighbour,
                LaneSource::Unspecified(_) => {}
            }
        }
        filled
    }

    /// `bitcast <x, y, poison, poison>  =>  bitcast <x, y, undef, undef>`
    ///
    /// LLVM's optimiser leaves such chains of insertions. The new shuffle merges with the chain,
    /// unless that has other users.
    pub(super) fn bitcast_of_insertions(&mut self, vector: Value) -> Rewrite {
        let ty = self.type_of(vector);
        let count = lane_count(ty)?;
        let is_poison = |lane| matches!(self.trace(vector, lane), LaneSource::Poison(_));
        if self.ty.lanes() == Some(count) || !(0..count).any(is_poison) {
            return None;
        }
        let entry = |lane| Const::int(Type::I32, if is_poison(lane) { count } else { lane }.into());
        let mask = Const::aggregate(ty.with_scalar(Type::I32), (0..count).map(entry).collect());
        let operands = [vector, self.editor.constant(Const::undef(ty)), self.editor.constant(mask)];
        let filled = self.emit(Op::ShuffleVector, ty, Flags::empty(), &operands);
        self.become_cast(Rule::PoisonBeforeCast, CastOp::BitCast, filled)
    }
}
