//! Vectors that are put together lane by lane.

use smallvec::SmallVec;

use super::shuffle::{Lane, MAX_LANES};
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{Const, Flags, Op, Type, Value, low_bits};

/// Lanes and the values for them, the last insertion first.
type Insertions = SmallVec<[(u32, Value); 16]>;

impl Rewriter<'_> {
    /// The vector, lane and element of an `insertelement` at a constant place.
    fn insertion(&self, value: Value) -> Option<(Value, u32, Value)> {
        let Insert(vector, element, index) = self.shape(value) else { return None };
        let count = self.type_of(vector).lanes().filter(|&count| count <= MAX_LANES)?;
        let lane = self.editor.as_int(index).filter(|&lane| lane < count.into())?;
        Some((vector, lane as u32, element))
    }

    /// Drops what a chain of insertions overwrites, and moves constants into a constant base.
    pub(super) fn shorten_insertions(
        &mut self,
        mut base: Value,
        element: Value,
        lane: u32,
    ) -> Step {
        let count = self.ty.lanes().filter(|&count| count <= MAX_LANES)?;
        let mut chain = Insertions::from_slice(&[(lane, element)]);
        let mut written = 1 << lane;
        while !base.is_const() {
            if written == low_bits(count) {
                let poison = self.editor.constant(Const::poison(self.ty));
                return self.become_insertions(Rule::InsertOverwrites, poison, &chain);
            }
            let (older, lane, element) = self.insertion(base)?;
            if written & 1 << lane != 0 {
                return self.become_insertions(Rule::InsertOverwrites, older, &chain);
            }
            self.is_single(base).then_some(())?;
            chain.push((lane, element));
            (base, written) = (older, written | 1 << lane);
        }
        let index = self.editor.operands(self.inst)[2];
        let base = self.folded(Op::InsertElement, self.ty, &[base, element, index])?;
        let base = self.editor.constant(base);
        self.become_insertions(Rule::InsertConstant, base, &chain[1..])
    }

    /// Inserts scalars straight into the result of a shuffle of `a` and `b` that has these lanes,
    /// if that takes no more instructions.
    pub(super) fn shuffle_as_insertions(&mut self, a: Value, b: Value, lanes: &[Lane]) -> Step {
        let (mut chain, mut base, mut needs_constants) = (Insertions::new(), None, false);
        for (place, &lane) in (0..).zip(lanes) {
            match lane {
                Lane::Poison(_) => {}
                Lane::Of(vector, n) if !vector.is_const() => match self.insertion(vector) {
                    Some((_, at, element)) if at == n && self.extracted(element).is_none() => {
                        // A splat stays one.
                        chain.iter().all(|known| known.1 != element).then_some(())?;
                        chain.push((place, element));
                    }
                    _ if n == place && *base.get_or_insert(vector) == vector => {}
                    _ => return None,
                },
                _ => needs_constants = true,
            }
        }
        let dying = |vector| {
            let older = |&vector: &Value| self.insertion(vector).map(|insertion| insertion.0);
            let vectors = std::iter::successors(Some(vector), older).take(chain.len());
            vectors.take_while(|&v| self.is_single(v) && self.insertion(v).is_some()).count()
        };
        (!chain.is_empty() && chain.len() <= 1 + dying(a).max(dying(b))).then_some(())?;
        let base = match base {
            Some(base) if needs_constants || self.type_of(base) != self.ty => return None,
            Some(base) => base,
            None => {
                let poison = Const::poison(self.ty.scalar());
                let mut constant = |&lane: &Lane| match lane {
                    Lane::Of(vector, _) if !vector.is_const() => Some(poison.clone()),
                    _ => {
                        self.scalar_in(lane).and_then(|value| self.editor.as_const(value).cloned())
                    }
                };
                let members = lanes.iter().map(&mut constant).collect::<Option<_>>()?;
                self.editor.constant(Const::aggregate(self.ty, members))
            }
        };
        chain.reverse();
        self.become_insertions(Rule::ShuffleToInserts, base, &chain)
    }

    fn become_insertions(&mut self, rule: Rule, mut vector: Value, chain: &[(u32, Value)]) -> Step {
        let (&(last, element), earlier) = chain.split_first()?;
        for &(lane, element) in earlier.iter().rev() {
            let index = self.editor.int(Type::I32, lane.into());
            vector =
                self.emit(Op::InsertElement, self.ty, Flags::empty(), &[vector, element, index]);
        }
        let index = self.editor.int(Type::I32, last.into());
        self.rewrite(rule, Op::InsertElement, &[vector, element, index])
    }
}
