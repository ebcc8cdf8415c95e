//! Floating point. A rule is exact unless it asks for a fast-math flag.

use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::fold::{Format, convert_exactly, exact_reciprocal};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, CastOp::*, Flags, FloatPredicate, Op, Type, Value};

impl Rewriter<'_> {
    fn become_float_op(&mut self, rule: Rule, op: BinaryOp, a: Value, b: Value) -> Step {
        // `!fpmath` still holds for the same operation.
        let (before, attachments) = (self.editor[self.inst].op, self.editor[self.inst].attachments);
        let step = self.rewrite_with(rule, Op::Binary(op), self.flags, &[a, b]);
        if before == Op::Binary(op) {
            self.editor[self.inst].attachments = attachments;
        }
        step
    }

    /// The opposite of a value, if that takes no instruction.
    fn negated_for_free(&mut self, value: Value) -> Option<Value> {
        match self.shape(value) {
            FNeg(x) => Some(x),
            _ => self
                .folded(Op::FNeg, self.type_of(value), &[value])
                .map(|c| self.editor.constant(c)),
        }
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        match (op, self.shape(a), self.shape(b)) {
            (FAdd, _, FNeg(y)) => self.become_float_op(Rule::FloatAddNegation, FSub, a, y),
            (FAdd, FNeg(x), _) => self.become_float_op(Rule::FloatAddNegation, FSub, b, x),
            (FSub, _, FNeg(y)) => self.become_float_op(Rule::FloatAddNegation, FAdd, a, y),
            (FMul | FDiv, FNeg(x), _) if let Some(y) = self.negated_for_free(b) => {
                self.become_float_op(Rule::FloatNegations, op, x, y)
            }
            (FMul | FDiv, _, FNeg(y)) if let Some(x) = self.negated_for_free(a) => {
                self.become_float_op(Rule::FloatNegations, op, x, y)
            }
            (FSub, ..) if a == b && self.flags.contains(Flags::NNAN) => {
                (!self.state.float_mode.may_flush(self.ty)).then_some(())?;
                self.replace_by_bits(Rule::FloatSubSelf, 0)
            }
            (FSub, ..) if let Some(c) = self.bits(a) => {
                let is_zero = c == Format::of(self.ty.scalar())?.sign()
                    || c == 0 && self.flags.contains(Flags::NSZ);
                (is_zero && !self.state.float_mode.may_flush(self.ty)).then_some(())?;
                self.rewrite_with(Rule::FloatToNegation, Op::FNeg, self.flags, &[b])
            }
            _ => self.float_with_constant(op, a, b, self.bits(b)?),
        }
    }

    fn float_with_constant(&mut self, op: BinaryOp, a: Value, b: Value, c: u64) -> Step {
        let format = Format::of(self.ty.scalar())?;
        let (sign, one, flags) = (format.sign(), format.one(), self.flags);
        let is_zero = c & !sign == 0;
        // Where denormals are flushed, even multiplying by one changes them.
        let is_ieee = !self.state.float_mode.may_flush(self.ty);
        let is_identity = match op {
            FAdd => c == sign || is_zero && flags.contains(Flags::NSZ),
            FSub => c == 0 || is_zero && flags.contains(Flags::NSZ),
            FMul | FDiv => c == one,
            _ => false,
        };
        match op {
            _ if is_identity && is_ieee => self.replace(Rule::FloatIdentity, a),
            FMul | FDiv if c == one | sign && is_ieee => {
                self.rewrite_with(Rule::FloatToNegation, Op::FNeg, flags, &[a])
            }
            FMul if is_zero && flags.contains(Flags::NNAN | Flags::NSZ) => {
                self.replace_by_bits(Rule::FloatMulZero, 0)
            }
            FDiv if let Some(reciprocal) = exact_reciprocal(self.ty.scalar(), c) => {
                let reciprocal = self.constant(self.ty, reciprocal);
                self.become_float_op(Rule::ExactReciprocal, FMul, a, reciprocal)
            }
            FDiv if flags.contains(Flags::ARCP) && format.is_normal(c) => {
                let one = self.constant(self.ty, one);
                let reciprocal = self.normal_result(FDiv, one, b, format)?;
                self.become_float_op(Rule::AllowedReciprocal, FMul, a, reciprocal)
            }
            FAdd | FMul => {
                let Binary(inner, x, first) = self.shape(a) else { return None };
                let flags = flags & self.flags_of(a);
                (inner == op && flags.contains(Flags::REASSOC | Flags::NSZ)).then_some(())?;
                let joined = self.normal_result(op, first, b, format)?;
                self.rewrite_with(Rule::FloatReassociate, Op::Binary(op), flags, &[x, joined])
            }
            _ => None,
        }
    }

    /// `a op b` on constants, if the result is a normal number.
    fn normal_result(&mut self, op: BinaryOp, a: Value, b: Value, format: Format) -> Option<Value> {
        let result = self.folded(Op::Binary(op), self.ty, &[a, b])?;
        let result = self.editor.constant(result);
        format.is_normal(self.bits(result)?).then_some(result)
    }

    pub(super) fn fneg(&mut self, value: Value) -> Step {
        if self.state.float_mode.is_strict {
            return None;
        }
        let flags = self.flags_of(value);
        match self.shape(value) {
            FNeg(x) => self.replace(Rule::DoubleNegation, x),
            // A flushed result may always be +0.
            _ if !self.is_single(value) || self.state.float_mode.may_flush(self.ty) => None,
            Binary(FMul, x, c) => {
                let c = self.negated_for_free(c)?;
                self.rewrite_with(Rule::NegateFloatProduct, Op::Binary(FMul), flags, &[x, c])
            }
            Binary(FSub, x, y) if (self.flags | flags).contains(Flags::NSZ) => {
                self.rewrite_with(Rule::NegateFloatDifference, Op::Binary(FSub), flags, &[y, x])
            }
            _ => None,
        }
    }

    pub(super) fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Step {
        if self.state.float_mode.is_strict {
            return None;
        }
        if a.is_const() && !b.is_const() {
            return self.swap_operands(Op::FCmp(predicate.swapped()), 0);
        }
        // The outcomes that can occur, as the bits of a predicate.
        let format = Format::of(self.type_of(a).scalar())?;
        let mut possible = match self.bits(b) {
            Some(c) if format.is_nan(c) => 8,
            _ if a == b => 9,
            _ => 15,
        };
        if self.flags.contains(Flags::NNAN) {
            possible &= 7;
        }
        let accepted = predicate as u8 & possible;
        if accepted == 0 || accepted == possible {
            return self.replace_by_bits(Rule::FloatCompareKnown, (accepted != 0).into());
        }
        let (rule, predicate, x, y) = match self.shape(a) {
            FNeg(x) => (Rule::CompareNegations, predicate.swapped(), x, self.negated_for_free(b)?),
            Cast(FpExt, x) => {
                (Rule::CompareWidened, predicate, x, self.unwidened(b, self.type_of(x))?)
            }
            _ => return None,
        };
        self.rewrite_with(rule, Op::FCmp(predicate), self.flags, &[x, y])
    }

    /// A value of the narrower type `ty` that is the same number, if that takes no instruction.
    fn unwidened(&mut self, value: Value, ty: Type) -> Option<Value> {
        let (wide, mode) = (self.type_of(value), self.state.float_mode);
        (!mode.may_flush(ty) && !mode.may_flush(wide)).then_some(())?;
        match self.shape(value) {
            Cast(FpExt, x) => (self.type_of(x) == ty).then_some(x),
            _ => {
                let bits = convert_exactly(wide.scalar(), ty.scalar(), self.bits(value)?)?;
                Some(self.constant(ty, bits))
            }
        }
    }

    pub(super) fn resize_float(&mut self, op: CastOp, value: Value) -> Step {
        match self.shape(value) {
            Cast(FpExt, x) => {
                let (from, mode) = (self.type_of(x), self.state.float_mode);
                let types = [from, self.type_of(value), self.ty];
                (!types.iter().any(|&ty| mode.may_flush(ty))).then_some(())?;
                if from == self.ty {
                    return self.replace(Rule::FloatCasts, x);
                }
                // `half` and `bfloat` have the same width and no cast between them.
                let (from, to) = (Format::of(from.scalar())?, Format::of(self.ty.scalar())?);
                (from.width != to.width).then_some(())?;
                let op = if from.width < to.width { FpExt } else { FpTrunc };
                self.rewrite(Rule::FloatCasts, Op::Cast(op), &[x])
            }
            // A `double` has over twice the precision of a `float`, so rounding twice is the same
            // as once. Division is left: OpenCL devices divide floats less exactly.
            Binary(inner @ (FAdd | FSub | FMul), a, b)
                if op == FpTrunc
                    && self.ty.scalar() == Type::FLOAT
                    && self.type_of(value).scalar() == Type::DOUBLE
                    && self.is_single(value) =>
            {
                let (a, b) = (self.unwidened(a, self.ty)?, self.unwidened(b, self.ty)?);
                self.become_binary(Rule::NarrowFloat, inner, a, b)
            }
            _ => None,
        }
    }
}
