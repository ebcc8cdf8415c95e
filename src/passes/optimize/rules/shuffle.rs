//! Making one shuffle, or none, of whatever moves lanes about.
//!
//! Each rule lists where the lanes of the result come from, and hands that list to
//! [`become_shuffle`](Rewriter::become_shuffle).

use super::lanes::{LaneSource, LaneSources, lane_count};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{Const, ConstKind, Op, Type, Value};

impl Rewriter<'_> {
    pub(super) fn shuffle(&mut self, a: Value, b: Value, mask: Value) -> Rewrite {
        let lanes = (0..lane_count(self.ty)?).map(|lane| self.shuffled(a, b, mask, lane));
        let lanes: LaneSources = lanes.collect::<Option<_>>()?;
        let moves_lanes = |operand| matches!(self.pattern(operand), Insert(..) | Shuffle(..));
        if (moves_lanes(a) || moves_lanes(b))
            && let Some(outcome) = self.merge_with_operands(a, b, &lanes)
        {
            return Some(outcome);
        }
        // shuffle(x, y, <0, 1, 2, 3>)  =>  x
        if let Some(source) = self.unmoved(&lanes) {
            return self.replace(Rule::ShuffleIdentity, source);
        }
        // shuffle(x, y, <5, 4>)  =>  shuffle(y, poison, <1, 0>)
        let is_read = |vector| lanes.iter().any(|lane| lane.vector() == Some(vector));
        let has_idle_operand = a == b || !is_read(a) || !is_read(b) && !self.is_poison(b);
        if has_idle_operand && !(self.is_poison(a) && self.is_poison(b)) {
            return self.become_shuffle(Rule::ShuffleIdleOperand, &lanes);
        }
        self.fill_open_lanes(&lanes)
    }

    /// A shuffle of `a` and `b`, which are themselves shuffles or insertions.
    fn merge_with_operands(&mut self, a: Value, b: Value, lanes: &[LaneSource]) -> Rewrite {
        let traced = self.traced_through(&[a, b], lanes);
        if let Some(outcome) = self.shuffle_as_insertions(a, b, &traced) {
            return Some(outcome);
        }
        // shuffle(shuffle(x, y), z)  =>  one shuffle
        // Looking through both operands may lead to too many vectors, where one of them does not.
        for operands in [&[a, b][..], &[a], &[b]] {
            let traced = self.traced_through(operands, lanes);
            if *traced != *lanes
                && let Some(outcome) = self.become_shuffle(Rule::MergeShuffles, &traced)
            {
                return Some(outcome);
            }
        }
        None
    }

    /// The lanes, with those of these vectors followed to their sources.
    fn traced_through(&self, vectors: &[Value], lanes: &[LaneSource]) -> LaneSources {
        let trace = |&lane: &LaneSource| match lane.vector() {
            Some(vector) if vectors.contains(&vector) => self.trace_through_scalars(lane),
            _ => lane,
        };
        lanes.iter().map(trace).collect()
    }

    /// `<true, false> ? x : y  =>  shuffle(x, y, <0, 3>)`
    pub(super) fn select_as_shuffle(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let ConstKind::Aggregate(bits) = &self.editor.as_const(condition)?.kind else {
            return None;
        };
        let source = |(lane, bit): (u32, &Const)| match bit.kind {
            ConstKind::Int(1) => Some(self.lane_of(a, lane)),
            ConstKind::Int(_) | ConstKind::Undef | ConstKind::Poison => Some(self.lane_of(b, lane)),
            _ => None,
        };
        let lanes: LaneSources = (0..).zip(bits.iter()).map(source).collect::<Option<_>>()?;
        self.become_shuffle(Rule::SelectToShuffle, &lanes)
    }

    /// `insert(x, y[2], 1)  =>  shuffle(x, y, <0, 6, 2, 3>)`
    pub(super) fn insert_as_shuffle(
        &mut self,
        vector: Value,
        element: Value,
        place: u32,
    ) -> Rewrite {
        let inserted = self.extracted(element)?;
        let source = |lane| if lane == place { inserted } else { self.lane_of(vector, lane) };
        let lanes: LaneSources = (0..lane_count(self.ty)?).map(source).collect();
        let traced: LaneSources =
            lanes.iter().map(|&lane| self.trace_through_scalars(lane)).collect();
        self.become_shuffle(Rule::InsertToShuffle, &traced)
            .or_else(|| self.become_shuffle(Rule::InsertToShuffle, &lanes))
    }

    /// The vector of the result's type that has each of these lanes in its place.
    fn unmoved(&self, lanes: &[LaneSource]) -> Option<Value> {
        let source = lanes.iter().find_map(|lane| lane.vector())?;
        let is_in_place = |(place, &lane): (u32, &LaneSource)| {
            lane == LaneSource::Of(source, place) || matches!(lane, LaneSource::Poison(_))
        };
        (self.type_of(source) == self.ty && (0..).zip(lanes).all(is_in_place)).then_some(source)
    }

    /// A vector with these lanes, if they come from at most two vectors of one type.
    pub(super) fn become_shuffle(&mut self, rule: Rule, lanes: &[LaneSource]) -> Rewrite {
        if let Some(source) = self.unmoved(lanes) {
            return self.replace(Rule::ShuffleIdentity, source);
        }
        let lanes = self.with_undef_in_open_lanes(lanes);
        let [first, second] = self.shuffle_operands(&lanes)?;
        let count = self.type_of(first).lanes()?;
        let index = |n: u32| Const::int(Type::I32, n.into());
        let entry = |&lane: &LaneSource| match lane {
            LaneSource::Of(vector, n) if vector == first => index(n),
            LaneSource::Of(..) if self.is_undef(second) => index(count),
            LaneSource::Of(_, n) => index(count + n),
            LaneSource::Poison(_) => self.poison(Type::I32),
            LaneSource::Unspecified(_) => Const::undef(Type::I32),
        };
        let mask_type = self.ty.with_scalar(Type::I32);
        let mask = Const::aggregate(mask_type, lanes.iter().map(entry).collect());
        let mask = self.editor.constant(mask);
        self.rewrite(rule, Op::ShuffleVector, &[first, second, mask])
    }

    /// The two vectors that hold all of the lanes, with a constant last.
    fn shuffle_operands(&mut self, lanes: &[LaneSource]) -> Option<[Value; 2]> {
        let vectors = lanes.iter().filter_map(|lane| lane.vector());
        let first = vectors.clone().find(|vector| !vector.is_const()).or(vectors.clone().next())?;
        let ty = self.type_of(first);
        let mut second = None;
        for vector in vectors.filter(|&vector| vector != first) {
            // An `undef` of any length can stand for another.
            let vector =
                if self.is_undef(vector) { self.editor.constant(Const::undef(ty)) } else { vector };
            if *second.get_or_insert(vector) != vector || self.type_of(vector) != ty {
                return None;
            }
        }
        Some([first, second.unwrap_or_else(|| self.editor.constant(self.poison(ty)))])
    }
}
