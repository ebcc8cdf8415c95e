//! Vectors that are put together lane by lane, by a chain of `insertelement`s.

use smallvec::SmallVec;

use super::lanes::{LaneSource, lane_count};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{Const, Flags, Op, Type, Value, low_bits};

#[derive(Clone, Copy)]
struct Insertion {
    lane: u32,
    element: Value,
}

/// The last insertion first.
type Chain = SmallVec<[Insertion; 16]>;

impl Rewriter<'_> {
    /// The base and the rest of an `insertelement` at a constant place.
    fn as_insertion(&self, value: Value) -> Option<(Value, Insertion)> {
        let Insert(base, element, index) = self.pattern(value) else { return None };
        let count = lane_count(self.type_of(base))?;
        let lane = self.editor.as_int(index).filter(|&lane| lane < count.into())? as u32;
        Some((base, Insertion { lane, element }))
    }

    /// Drops what the chain that ends in the instruction overwrites, and moves a constant into a
    /// constant base.
    pub(super) fn shorten_insertions(&mut self) -> Rewrite {
        let (mut base, last) = self.as_insertion(self.inst.into())?;
        let all_lanes = low_bits(lane_count(self.ty)?);
        let mut chain = Chain::from_slice(&[last]);
        // One bit for each lane.
        let mut written = 1 << last.lane;
        while !base.is_const() {
            // insert(insert(x, y, 0), z, 1)  =>  the same on poison, if those are all lanes
            if written == all_lanes {
                let poison = self.editor.constant(self.poison(self.ty));
                return self.become_insertions(Rule::InsertOverwrites, poison, &chain);
            }
            let (older, insertion) = self.as_insertion(base)?;
            // insert(insert(x, y, 0), z, 0)  =>  insert(x, z, 0)
            if written & 1 << insertion.lane != 0 {
                return self.become_insertions(Rule::InsertOverwrites, older, &chain);
            }
            if !self.has_one_use(base) {
                return None;
            }
            chain.push(insertion);
            written |= 1 << insertion.lane;
            base = older;
        }
        // insert(insert(C, x, 0), D, 1)  =>  insert(C with D in lane 1, x, 0)
        let Insert(_, element, index) = self.pattern(self.inst.into()) else { return None };
        let base = self.folded_value(Op::InsertElement, self.ty, &[base, element, index])?;
        self.become_insertions(Rule::InsertConstant, base, &chain[1..])
    }

    /// `shuffle(x, insert(poison, y, 0), <0, 4, 2, 3>)  =>  insert(x, y, 1)`
    ///
    /// Inserts scalars straight into the result of a shuffle of `a` and `b` that has these lanes,
    /// if that takes no more instructions.
    pub(super) fn shuffle_as_insertions(
        &mut self,
        a: Value,
        b: Value,
        lanes: &[LaneSource],
    ) -> Rewrite {
        let mut chain = Chain::new();
        // The one vector whose lanes stay in their places.
        let mut base = None;
        let mut has_constant_lanes = false;
        for (place, &source) in (0..).zip(lanes) {
            match source {
                LaneSource::Poison(_) => {}
                LaneSource::Of(vector, lane) if !vector.is_const() => {
                    if let Some(element) = self.inserted_scalar(vector, lane) {
                        // A splat stays one.
                        if chain.iter().any(|earlier| earlier.element == element) {
                            return None;
                        }
                        chain.push(Insertion { lane: place, element });
                    } else if lane != place || *base.get_or_insert(vector) != vector {
                        return None;
                    }
                }
                _ => has_constant_lanes = true,
            }
        }
        let freed = |vector| self.dying_insertions(vector, chain.len());
        if chain.is_empty() || chain.len() > 1 + freed(a).max(freed(b)) {
            return None;
        }
        let base = match base {
            Some(base) if has_constant_lanes || self.type_of(base) != self.ty => return None,
            Some(base) => base,
            None => self.constant_lanes(lanes)?,
        };
        chain.reverse();
        self.become_insertions(Rule::ShuffleToInserts, base, &chain)
    }

    /// The scalar that `vector` inserts into that lane, unless it comes from another vector.
    fn inserted_scalar(&self, vector: Value, lane: u32) -> Option<Value> {
        let (_, insertion) = self.as_insertion(vector)?;
        let is_scalar = insertion.lane == lane && self.extracted(insertion.element).is_none();
        is_scalar.then_some(insertion.element)
    }

    /// How many insertions die with the user of `vector`, up to `limit`.
    fn dying_insertions(&self, mut vector: Value, limit: usize) -> usize {
        let mut count = 0;
        while count < limit
            && self.has_one_use(vector)
            && let Some((base, _)) = self.as_insertion(vector)
        {
            count += 1;
            vector = base;
        }
        count
    }

    /// A vector with those of the lanes that are constant, and poison in the others.
    fn constant_lanes(&mut self, lanes: &[LaneSource]) -> Option<Value> {
        let mut members = Vec::with_capacity(lanes.len());
        for &source in lanes {
            if source.vector().is_some_and(|vector| !vector.is_const()) {
                members.push(self.poison(self.ty.scalar()));
            } else {
                let scalar = self.scalar_in(source)?;
                members.push(self.editor.as_const(scalar)?.clone());
            }
        }
        Some(self.editor.constant(Const::aggregate(self.ty, members)))
    }

    fn become_insertions(&mut self, rule: Rule, base: Value, chain: &[Insertion]) -> Rewrite {
        let (last, earlier) = chain.split_first()?;
        let mut vector = base;
        for &Insertion { lane, element } in earlier.iter().rev() {
            let operands = [vector, element, self.editor.int(Type::I32, lane.into())];
            vector = self.emit(Op::InsertElement, self.ty, Flags::empty(), &operands);
        }
        let operands = [vector, last.element, self.editor.int(Type::I32, last.lane.into())];
        self.rewrite(rule, Op::InsertElement, &operands)
    }
}
