//! Single lanes of vectors, and arithmetic on vectors that were just put together. The identities
//! show `extractelement` as `x[i]`.

use smallvec::SmallVec;

use super::lanes::LaneSource;
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Const, ConstKind, Flags, Op, Type, Value};

impl Rewriter<'_> {
    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Rewrite {
        // insert(x, y, i)[i]  =>  y
        if let Insert(_, element, place) = self.pattern(vector)
            && place == index
        {
            return self.replace(Rule::ExtractKnownLane, element);
        }
        let count = self.type_of(vector).lanes()?;
        let lane = self.editor.as_int(index)?;
        // x[C]  =>  0, if there is no such lane
        if lane >= count.into() {
            return self.replace_by(Rule::LaneOutOfRange, Const::zero(self.ty));
        }
        // x[C]  =>  the scalar that was put there, or 0 for padding, so that all uses agree
        let traced = self.trace(vector, lane as u32);
        if let Some(scalar) = self.scalar_in(traced) {
            if self.is_undef(scalar) || self.is_poison(scalar) {
                return self.replace_by(Rule::ExtractKnownLane, Const::zero(self.ty));
            }
            return self.replace(Rule::ExtractKnownLane, scalar);
        }
        // shuffle(x, y)[C]  =>  x[D]
        // One type for all indices lets value numbering find equal lanes.
        let LaneSource::Of(source, lane) = traced else { return None };
        let is_wide = !self.state.is_shader && self.capabilities().allows_int_width(64);
        let index_type = if is_wide { Type::I64 } else { Type::I32 };
        if source != vector || self.type_of(index) != index_type {
            let index = self.editor.int(index_type, lane.into());
            return self.rewrite(Rule::ExtractFromSource, Op::ExtractElement, &[source, index]);
        }
        match self.pattern(vector) {
            _ if !self.has_one_use(vector) => None,
            Cast(CastOp::BitCast, whole) => self.extract_low_bits(whole, lane, count),
            _ if self.float_mode().is_strict => None,
            Cast(_, x) | FNeg(x) => self.scalarize(vector, &[x], index, lane),
            Binary(_, x, y) | ICmp(_, x, y) | FCmp(_, x, y) => {
                self.scalarize(vector, &[x, y], index, lane)
            }
            _ => None,
        }
    }

    /// `(bitcast x)[0]  =>  trunc x`, for an integer that is cast to `count` lanes
    fn extract_low_bits(&mut self, whole: Value, lane: u32, count: u32) -> Rewrite {
        let lowest = if self.layout().big_endian { count - 1 } else { 0 };
        if lane != lowest || !self.ty.is_int() || !self.type_of(whole).is_int() {
            return None;
        }
        self.become_resized(Rule::ExtractLowBits, CastOp::ZExt, whole)
    }

    /// `(x op y)[C]  =>  x[C] op y[C]`, if one of those two lanes is there for free
    fn scalarize(&mut self, vector: Value, operands: &[Value], index: Value, lane: u32) -> Rewrite {
        let operation = self.editor[vector.as_inst()?];
        let free: SmallVec<[Option<Value>; 2]> =
            operands.iter().map(|&operand| self.scalar_in(self.trace(operand, lane))).collect();
        if free.iter().all(Option::is_none) {
            return None;
        }
        let mut scalars = SmallVec::<[Value; 2]>::new();
        for (&operand, scalar) in operands.iter().zip(free) {
            let ty = self.type_of(operand).scalar();
            let extract = || self.emit(Op::ExtractElement, ty, Flags::empty(), &[operand, index]);
            scalars.push(scalar.unwrap_or_else(extract));
        }
        let rewrite = self.rewrite_with(Rule::Scalarize, operation.op, operation.flags, &scalars);
        self.editor[self.inst].attachments = operation.attachments;
        rewrite
    }

    pub(super) fn insert_element(
        &mut self,
        vector: Value,
        element: Value,
        index: Value,
    ) -> Rewrite {
        // insert(x, x[i], i) and insert(x, poison, i)  =>  x
        if self.is_poison(element) || self.pattern(element) == Extract(vector, index) {
            return self.replace(Rule::InsertNothing, vector);
        }
        // insert(x, y, C)  =>  x, if there is no such lane
        let lane = self.editor.as_int(index)?;
        if lane >= self.ty.lanes()?.into() {
            return self.replace(Rule::LaneOutOfRange, vector);
        }
        self.insert_as_shuffle(vector, element, lane as u32).or_else(|| self.shorten_insertions())
    }

    /// Moves an operation above two equal shuffles or insertions.
    #[inline]
    pub(super) fn binary_of_vectors(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        if self.state.is_shader
            && self.ty.is_vector()
            && let Some(outcome) = self.binary_of_splats(op, a, b)
        {
            return Some(outcome);
        }
        // A division would also run on the lanes that are dropped.
        let is_division = matches!(op, UDiv | SDiv | URem | SRem | FDiv);
        if !self.ty.is_vector() || is_division || !self.both_have_one_use(a, b) {
            return None;
        }
        match (self.pattern(a), self.pattern(b)) {
            // shuffle(x, poison, C) op shuffle(y, poison, C)  =>  shuffle(x op y, poison, C)
            (Shuffle(x, rest, mask), Shuffle(y, second_rest, second_mask))
                if rest == second_rest && mask == second_mask && self.is_poison(rest) =>
            {
                let is_undef = |constant: &Const| constant.kind == ConstKind::Undef;
                let entries = self.editor.as_const(mask)?;
                let has_undef_lane = is_undef(entries) || entries.children().iter().any(is_undef);
                if has_undef_lane || self.type_of(x).lanes()? > self.ty.lanes()? {
                    return None;
                }
                let result = self.emit(Op::Binary(op), self.type_of(x), self.flags, &[x, y]);
                self.rewrite(Rule::BinaryOfShuffles, Op::ShuffleVector, &[result, rest, mask])
            }
            // insert(poison, x, i) op insert(poison, y, i)  =>  insert(poison, x op y, i)
            (Insert(base, x, index), Insert(second_base, y, second_index))
                if base == second_base && index == second_index && self.is_poison(base) =>
            {
                let result = self.emit(Op::Binary(op), self.type_of(x), self.flags, &[x, y]);
                self.rewrite(Rule::BinaryOfInserts, Op::InsertElement, &[base, result, index])
            }
            _ => None,
        }
    }
}
