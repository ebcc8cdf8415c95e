//! Keeps poison out of the lanes that are only padding.
//!
//! clang widens a vector of three lanes to four with a poison lane, for `as_uint(uchar3)` and for
//! stores. In LLVM one poison lane makes all of a wider lane poison when the vector is cast, or is
//! stored and loaded as another type, although OpenCL C says that the three others keep their
//! values. An `undef` lane costs as little, and harms no other bits. A shader has no poison.

use super::lanes::{LaneSource, LaneSources, lane_count};
use super::{Rewrite, Rewriter, Rule};
use crate::ir::{CastOp, Const, Flags, Op, Type, Value};

impl Rewriter<'_> {
    /// `shuffle(x, poison, <0, 1, 2, poison>)  =>  shuffle(x, undef, <0, 1, 2, 3>)`
    ///
    /// If both operands are needed, a poison lane repeats its neighbour instead. That hinders other
    /// rules, so this one is tried last.
    pub(super) fn fill_open_lanes(&mut self, lanes: &[LaneSource]) -> Rewrite {
        if self.state.is_shader {
            return None;
        }
        let mut filled = self.with_undef_in_open_lanes(lanes);
        let mut neighbour = filled.iter().copied().find(|lane| lane.vector().is_some())?;
        for lane in &mut filled {
            match *lane {
                LaneSource::Of(..) => neighbour = *lane,
                LaneSource::Poison(_) => *lane = neighbour,
                LaneSource::Unspecified(_) => {}
            }
        }
        if *filled == *lanes { None } else { self.become_shuffle(Rule::OpenLanes, &filled) }
    }

    /// The lanes of a shuffle, with `undef` for those that are poison or unspecified, if one of the
    /// two operands is free to hold it.
    pub(super) fn with_undef_in_open_lanes(&mut self, lanes: &[LaneSource]) -> LaneSources {
        let has_open_lane = lanes.iter().any(|lane| lane.vector().is_none());
        if !has_open_lane || self.state.is_shader || self.needs_two_operands(lanes) {
            return lanes.into();
        }
        let undef = LaneSource::Of(self.editor.constant(Const::undef(self.ty)), 0);
        lanes.iter().map(|&lane| if lane.vector().is_some() { lane } else { undef }).collect()
    }

    fn needs_two_operands(&self, lanes: &[LaneSource]) -> bool {
        let vectors = lanes.iter().filter_map(|lane| lane.vector());
        let mut needed = vectors.filter(|&vector| !self.is_undef(vector));
        let first = needed.next();
        needed.any(|vector| Some(vector) != first)
    }

    /// `bitcast <x, y, poison, poison>  =>  bitcast <x, y, undef, undef>`
    ///
    /// LLVM's optimiser leaves such chains of insertions. The new shuffle merges with the chain,
    /// unless that has other users.
    pub(super) fn bitcast_of_insertions(&mut self, vector: Value) -> Rewrite {
        let ty = self.type_of(vector);
        let count = lane_count(ty)?;
        let is_poison = |lane| matches!(self.trace(vector, lane), LaneSource::Poison(_));
        if self.state.is_shader || self.ty.lanes() == Some(count) || !(0..count).any(is_poison) {
            return None;
        }
        let entry = |lane| Const::int(Type::I32, if is_poison(lane) { count } else { lane }.into());
        let mask = Const::aggregate(ty.with_scalar(Type::I32), (0..count).map(entry).collect());
        let operands = [vector, self.editor.constant(Const::undef(ty)), self.editor.constant(mask)];
        let filled = self.emit(Op::ShuffleVector, ty, Flags::empty(), &operands);
        self.become_cast(Rule::PoisonBeforeCast, CastOp::BitCast, filled)
    }
}
