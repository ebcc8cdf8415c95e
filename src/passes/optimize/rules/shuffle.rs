//! Following lanes through shuffles, insertions and extractions, and making one shuffle of them.

use smallvec::SmallVec;

use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{CastOp, Const, ConstKind, Flags, Op, Type, Value};

/// The most instructions that a lane is followed through.
const MAX_STEPS: usize = 20;
pub(super) const MAX_LANES: u32 = 32;

/// Where a lane's value comes from. The types are those of the lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    Of(Value, u32),
    Poison(Type),
    /// From an `undef` in a mask: `undef` up to LLVM 16, and poison since. It may stay as it is or
    /// become `undef`, and nothing else may become it.
    Unspecified(Type),
}

type Lanes = SmallVec<[Lane; 16]>;

impl Rewriter<'_> {
    fn lane_of(&self, vector: Value, lane: u32) -> Lane {
        let Some(constant) = self.editor.as_const(vector) else { return Lane::Of(vector, lane) };
        match constant
            .children()
            .get(lane as usize)
            .filter(|_| is_listed(constant))
            .unwrap_or(constant)
            .kind
        {
            ConstKind::Poison => Lane::Poison(constant.ty.scalar()),
            _ => Lane::Of(vector, lane),
        }
    }

    /// The operand's lane that one lane of a shuffle copies.
    fn shuffled(&self, a: Value, b: Value, mask: Value, lane: u32) -> Option<Lane> {
        let (ty, mask) = (self.type_of(a), self.editor.as_const(mask)?);
        let count = u64::from(ty.lanes()?);
        let entry = if is_listed(mask) { mask.children().get(lane as usize)? } else { mask };
        Some(match entry.kind {
            ConstKind::Zero => self.lane_of(a, 0),
            ConstKind::Int(n) if n < count => self.lane_of(a, n as u32),
            ConstKind::Int(n) if n < 2 * count => self.lane_of(b, (n - count) as u32),
            ConstKind::Poison => Lane::Poison(ty.scalar()),
            ConstKind::Undef => Lane::Unspecified(ty.scalar()),
            _ => return None,
        })
    }

    /// The lane that an `extractelement` reads.
    pub(super) fn extracted(&self, element: Value) -> Option<Lane> {
        let Extract(vector, index) = self.shape(element) else { return None };
        let count = self.type_of(vector).lanes()?;
        let lane = self.editor.as_int(index).filter(|&lane| lane < count.into())?;
        Some(self.lane_of(vector, lane as u32))
    }

    /// The earliest vector that holds a lane's value.
    pub(super) fn trace(&self, vector: Value, lane: u32) -> Lane {
        self.follow(self.lane_of(vector, lane), false)
    }

    fn follow(&self, mut at: Lane, through_extracts: bool) -> Lane {
        for _ in 0..MAX_STEPS {
            let Lane::Of(vector, lane) = at else { break };
            let earlier = match self.shape(vector) {
                Shuffle(a, b, mask) => self.shuffled(a, b, mask, lane),
                Insert(base, element, index) => match self.editor.as_int(index) {
                    Some(index) if index != u64::from(lane) => Some(self.lane_of(base, lane)),
                    Some(_) if through_extracts => self.extracted(element),
                    _ => None,
                },
                _ => None,
            };
            let Some(earlier) = earlier else { break };
            at = earlier;
        }
        at
    }

    pub(super) fn shuffle(&mut self, a: Value, b: Value, mask: Value) -> Step {
        let count = self.ty.lanes().filter(|&count| count <= MAX_LANES)?;
        let lanes: Lanes =
            (0..count).map(|lane| self.shuffled(a, b, mask, lane)).collect::<Option<_>>()?;
        if [a, b].iter().any(|&operand| matches!(self.shape(operand), Insert(..) | Shuffle(..))) {
            let traced: Lanes = lanes.iter().map(|&lane| self.follow(lane, true)).collect();
            if let Some(step) = self.shuffle_as_insertions(a, b, &traced) {
                return Some(step);
            }
        }
        // Each way of looking through the operands, the deepest first.
        for deep in [[a, b], [a, a], [b, b]] {
            let look = |&lane: &Lane| match lane {
                Lane::Of(vector, _) if deep.contains(&vector) => self.follow(lane, true),
                _ => lane,
            };
            let traced: Lanes = lanes.iter().map(look).collect();
            if traced != lanes
                && let Some(step) = self.become_shuffle(Rule::MergeShuffles, &traced)
            {
                return Some(step);
            }
        }
        let uses = |vector| lanes.iter().any(|lane| matches!(*lane, Lane::Of(v, _) if v == vector));
        let has_idle_operand = a == b || !uses(a) || !uses(b) && !self.is_poison(b);
        match self.unmoved(&lanes) {
            Some(source) => self.replace(Rule::ShuffleIdentity, source),
            None if has_idle_operand && !(self.is_poison(a) && self.is_poison(b)) => {
                self.become_shuffle(Rule::ShuffleIdleOperand, &lanes)
            }
            None => {
                let filled = self.with_open_lanes_filled(&lanes);
                if filled == lanes { None } else { self.become_shuffle(Rule::OpenLanes, &filled) }
            }
        }
    }

    /// The lanes, with `undef` for those that are poison or unspecified.
    fn with_open_lanes_filled(&mut self, lanes: &[Lane]) -> Lanes {
        let mut filled = Lanes::from_slice(lanes);
        if lanes.iter().all(|lane| matches!(lane, Lane::Of(..))) {
            return filled;
        }
        let mut sources = lanes.iter().filter_map(|lane| match *lane {
            Lane::Of(vector, _) if !self.is_undef(vector) => Some(vector),
            _ => None,
        });
        let first = sources.next();
        let has_spare_operand = sources.all(|source| Some(source) == first);
        let undef = Lane::Of(self.editor.constant(Const::undef(self.ty)), 0);
        let mut neighbour =
            lanes.iter().copied().find(|lane| matches!(lane, Lane::Of(..))).unwrap_or(undef);
        for lane in &mut filled {
            match *lane {
                Lane::Of(..) => neighbour = *lane,
                _ if has_spare_operand => *lane = undef,
                Lane::Poison(_) => *lane = neighbour,
                Lane::Unspecified(_) => {}
            }
        }
        filled
    }

    /// A bit cast of a vector whose insertions leave some lanes poison.
    pub(super) fn shield_from_poison_lanes(&mut self, vector: Value) -> Step {
        let Insert(..) = self.shape(vector) else { return None };
        let ty = self.type_of(vector);
        let count = ty.lanes().filter(|&count| count <= MAX_LANES)?;
        let is_poison = |lane| matches!(self.trace(vector, lane), Lane::Poison(_));
        if self.ty.lanes() == Some(count) || !(0..count).any(is_poison) {
            return None;
        }
        let entry = |lane| Const::int(Type::I32, if is_poison(lane) { count } else { lane }.into());
        let mask = Const::aggregate(ty.with_scalar(Type::I32), (0..count).map(entry).collect());
        let operands = [vector, self.editor.constant(Const::undef(ty)), self.editor.constant(mask)];
        let shielded = self.emit(Op::ShuffleVector, ty, Flags::empty(), &operands);
        self.rewrite(Rule::PoisonBeforeCast, Op::Cast(CastOp::BitCast), &[shielded])
    }

    /// A `select` whose condition is a constant vector.
    pub(super) fn select_as_shuffle(&mut self, condition: Value, a: Value, b: Value) -> Step {
        let condition = self.editor.as_const(condition).filter(|c| is_listed(c))?;
        let lane = |(lane, bit): (u32, &Const)| match bit.kind {
            ConstKind::Int(1) => Some(self.lane_of(a, lane)),
            ConstKind::Int(_) | ConstKind::Undef | ConstKind::Poison => Some(self.lane_of(b, lane)),
            _ => None,
        };
        let lanes: Lanes = (0..).zip(condition.children()).map(lane).collect::<Option<_>>()?;
        self.become_shuffle(Rule::SelectToShuffle, &lanes)
    }

    pub(super) fn insert_as_shuffle(&mut self, vector: Value, element: Value, place: u32) -> Step {
        let inserted = self.extracted(element)?;
        let count = self.ty.lanes().filter(|&count| count <= MAX_LANES)?;
        let direct = |lane| if lane == place { inserted } else { self.lane_of(vector, lane) };
        let lanes: Lanes = (0..count).map(direct).collect();
        let traced: Lanes = lanes.iter().map(|&lane| self.follow(lane, true)).collect();
        let step = self.become_shuffle(Rule::InsertToShuffle, &traced);
        step.or_else(|| self.become_shuffle(Rule::InsertToShuffle, &lanes))
    }

    /// The vector that has each of these lanes in its place.
    fn unmoved(&self, lanes: &[Lane]) -> Option<Value> {
        let mut source = None;
        for (place, lane) in (0..).zip(lanes) {
            match *lane {
                Lane::Of(vector, n) if n == place && *source.get_or_insert(vector) == vector => {}
                Lane::Poison(_) => {}
                _ => return None,
            }
        }
        source.filter(|&source| self.type_of(source) == self.ty)
    }

    /// Ends the step with these lanes, if they come from at most two vectors of one type.
    fn become_shuffle(&mut self, rule: Rule, lanes: &[Lane]) -> Step {
        if let Some(source) = self.unmoved(lanes) {
            return self.replace(Rule::ShuffleIdentity, source);
        }
        let lanes = &self.with_open_lanes_filled(lanes);
        let vectors = || {
            lanes.iter().filter_map(|lane| match *lane {
                Lane::Of(vector, _) => Some(vector),
                _ => None,
            })
        };
        let first = vectors().find(|vector| !vector.is_const()).or(vectors().next());
        let ty = first.map_or(self.ty, |first| self.type_of(first));
        // An `undef` of any length can stand for another.
        let fitted = |vector| if self.is_undef(vector) { None } else { Some(vector) };
        let mut rest = vectors().filter(|&vector| Some(vector) != first).map(fitted);
        let second = rest.next();
        rest.all(|vector| Some(vector) == second).then_some(())?;
        second.flatten().is_none_or(|second| self.type_of(second) == ty).then_some(())?;

        let count = ty.lanes()?;
        let entry = |lane: &Lane| match *lane {
            Lane::Of(vector, n) if Some(vector) == first => Const::int(Type::I32, n.into()),
            Lane::Of(..) if second == Some(None) => Const::int(Type::I32, count.into()),
            Lane::Of(_, n) => Const::int(Type::I32, i64::from(count) + i64::from(n)),
            Lane::Poison(_) => Const::poison(Type::I32),
            Lane::Unspecified(_) => Const::undef(Type::I32),
        };
        let mask =
            Const::aggregate(self.ty.with_scalar(Type::I32), lanes.iter().map(entry).collect());
        let mask = self.editor.constant(mask);
        let first = first.unwrap_or_else(|| self.editor.constant(Const::poison(ty)));
        let filler = if second.is_some() { Const::undef(ty) } else { Const::poison(ty) };
        let second = second.flatten().unwrap_or_else(|| self.editor.constant(filler));
        self.rewrite(rule, Op::ShuffleVector, &[first, second, mask])
    }
}

fn is_listed(constant: &Const) -> bool {
    matches!(constant.kind, ConstKind::Aggregate(_))
}
