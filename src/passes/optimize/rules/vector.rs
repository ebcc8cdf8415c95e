//! Single lanes of vectors, and arithmetic on vectors that were just put together.

use super::shuffle::Lane;
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Const, ConstKind, Flags, Op, Type, Value};

impl Rewriter<'_> {
    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Step {
        if let Insert(_, element, place) = self.shape(vector)
            && place == index
        {
            return self.replace(Rule::ExtractKnownLane, element);
        }
        let (lanes, lane) = (self.type_of(vector).lanes()?, self.editor.as_int(index)?);
        if lane >= lanes.into() {
            return self.replace_by(Rule::LaneOutOfRange, Const::zero(self.ty));
        }
        let traced = self.trace(vector, lane as u32);
        if let Some(scalar) = self.scalar_in(traced) {
            if self.is_undef(scalar) || self.is_poison(scalar) {
                return self.replace_by(Rule::ExtractKnownLane, Const::zero(self.ty));
            }
            return self.replace(Rule::ExtractKnownLane, scalar);
        }
        let Lane::Of(source, lane) = traced else { return None };
        // One type for all indices lets value numbering find equal lanes.
        let index_type =
            if self.capabilities().allows_int_width(64) { Type::I64 } else { Type::I32 };
        if source != vector || self.type_of(index) != index_type {
            let index = self.editor.int(index_type, lane.into());
            return self.rewrite(Rule::ExtractFromSource, Op::ExtractElement, &[source, index]);
        }
        self.is_single(vector).then(|| self.scalarize(vector, index, lane))?
    }

    /// The value in a lane, if that takes no instruction.
    pub(super) fn scalar_in(&mut self, lane: Lane) -> Option<Value> {
        let constant = match lane {
            Lane::Of(vector, lane) => match self.shape(vector) {
                Insert(_, element, place) if self.editor.as_int(place) == Some(lane.into()) => {
                    return Some(element);
                }
                _ => self.editor.as_const(vector)?.member(lane.into())?,
            },
            Lane::Poison(ty) | Lane::Unspecified(ty) => Const::undef(ty),
        };
        Some(self.editor.constant(constant))
    }

    /// Computes just the one lane that is used, if that takes no more instructions.
    fn scalarize(&mut self, vector: Value, index: Value, lane: u32) -> Step {
        let inst = self.editor[vector.as_inst()?];
        let (a, b) = match self.shape(vector) {
            Cast(CastOp::BitCast, whole) => {
                let last = self.type_of(vector).lanes()? - 1;
                let lowest = if self.state.target.layout.big_endian { last } else { 0 };
                (lane == lowest && self.ty.is_int() && self.type_of(whole).is_int())
                    .then_some(())?;
                return self.become_resized(Rule::ExtractLowBits, CastOp::ZExt, whole);
            }
            _ if self.state.float_mode.is_strict => return None,
            Cast(_, a) | FNeg(a) => (a, None),
            Binary(_, a, b) | ICmp(_, a, b) | FCmp(_, a, b) => (a, Some(b)),
            _ => return None,
        };
        let mut scalar = |vector| self.scalar_in(self.trace(vector, lane));
        let (x, y) = (scalar(a), b.map(&mut scalar));
        (x.is_some() || y.flatten().is_some()).then_some(())?;
        let mut extract = |vector| {
            let ty = self.type_of(vector).scalar();
            self.emit(Op::ExtractElement, ty, Flags::empty(), &[vector, index])
        };
        let x = x.unwrap_or_else(|| extract(a));
        let y = b.map(|b| y.flatten().unwrap_or_else(|| extract(b)));
        let operands = &[x, y.unwrap_or(x)][..1 + usize::from(y.is_some())];
        let step = self.rewrite_with(Rule::Scalarize, inst.op, inst.flags, operands);
        self.editor[self.inst].attachments = inst.attachments;
        step
    }

    pub(super) fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Step {
        if self.is_poison(element) || self.shape(element) == Extract(vector, index) {
            return self.replace(Rule::InsertNothing, vector);
        }
        let (lanes, lane) = (self.ty.lanes()?, self.editor.as_int(index)?);
        if lane >= lanes.into() {
            return self.replace(Rule::LaneOutOfRange, vector);
        }
        let step = self.insert_as_shuffle(vector, element, lane as u32);
        step.or_else(|| self.shorten_insertions(vector, element, lane as u32))
    }

    /// Moves an operation above two equal shuffles or insertions.
    #[inline]
    pub(super) fn binary_of_vectors(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        // A division would also run on the lanes that are dropped.
        (self.ty.is_vector() && !matches!(op, UDiv | SDiv | URem | SRem | FDiv)).then_some(())?;
        (self.is_single(a) && self.is_single(b)).then_some(())?;
        match (self.shape(a), self.shape(b)) {
            (Shuffle(x, rest, mask), Shuffle(y, second, same))
                if (rest, mask) == (second, same) && self.is_poison(rest) =>
            {
                let is_undef = |constant: &Const| constant.kind == ConstKind::Undef;
                let lanes = self.editor.as_const(mask)?;
                (!is_undef(lanes) && !lanes.children().iter().any(is_undef)).then_some(())?;
                (self.type_of(x).lanes()? <= self.ty.lanes()?).then_some(())?;
                let result = self.emit(Op::Binary(op), self.type_of(x), self.flags, &[x, y]);
                self.rewrite(Rule::BinaryOfShuffles, Op::ShuffleVector, &[result, rest, mask])
            }
            (Insert(base, x, index), Insert(second, y, same))
                if (base, index) == (second, same) && self.is_poison(base) =>
            {
                let result = self.emit(Op::Binary(op), self.type_of(x), self.flags, &[x, y]);
                self.rewrite(Rule::BinaryOfInserts, Op::InsertElement, &[base, result, index])
            }
            _ => None,
        }
    }
}
