//! Floating point. A rule is exact unless it asks for a fast-math flag.
//!
//! Where denormals may be flushed, even `x * 1.0` changes them. So a rule that takes an operation
//! away, or moves it to another type, first asks [`may_flush`](Rewriter::may_flush).

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::fold::{FloatFormat, Relations, convert_exactly, exact_reciprocal};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, CastOp::*, Flags, FloatPredicate, Op, Type, Value};

impl Rewriter<'_> {
    pub(super) fn float_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        match (op, self.pattern(a), self.pattern(b)) {
            // x + -y  =>  x - y
            (FAdd, _, FNeg(y)) => self.become_float_op(Rule::FloatAddNegation, FSub, a, y),
            // -x + y  =>  y - x
            (FAdd, FNeg(x), _) => self.become_float_op(Rule::FloatAddNegation, FSub, b, x),
            // x - -y  =>  x + y
            (FSub, _, FNeg(y)) => self.become_float_op(Rule::FloatAddNegation, FAdd, a, y),
            // -x * -y  =>  x * y, and -x * C  =>  x * -C
            (FMul | FDiv, FNeg(x), _) if let Some(y) = self.negated_for_free(b) => {
                self.become_float_op(Rule::FloatNegations, op, x, y)
            }
            // C / -y  =>  -C / y
            (FMul | FDiv, _, FNeg(y)) if let Some(x) = self.negated_for_free(a) => {
                self.become_float_op(Rule::FloatNegations, op, x, y)
            }
            (FSub, ..) if self.may_flush(self.ty) => None,
            // x - x  =>  0.0, with nnan
            (FSub, ..) if a == b && self.flags.contains(Flags::NNAN) => {
                self.replace_by_bits(Rule::FloatSubSelf, 0)
            }
            // -0.0 - x  =>  -x, and so for 0.0 with nsz
            (FSub, ..) if let Some(c) = self.literal(a) => {
                let minus_zero = FloatFormat::of(self.ty.scalar())?.sign();
                if !(c == minus_zero || c == 0 && self.flags.contains(Flags::NSZ)) {
                    return None;
                }
                self.rewrite_with(Rule::FloatToNegation, Op::FNeg, self.flags, &[b])
            }
            _ => self.float_with_constant(op, a, b, self.literal(b)?),
        }
    }

    /// `a op b`, where `b` is the constant `c`.
    fn float_with_constant(&mut self, op: BinaryOp, a: Value, b: Value, c: u64) -> Rewrite {
        let format = FloatFormat::of(self.ty.scalar())?;
        let flags = self.flags;
        let is_any_zero = c & !format.sign() == 0 && flags.contains(Flags::NSZ);
        let is_identity = match op {
            FAdd => c == format.sign() || is_any_zero,
            FSub => c == 0 || is_any_zero,
            FMul | FDiv => c == format.one(),
            _ => false,
        };
        let keeps_denormals = !self.may_flush(self.ty);
        match op {
            // x + -0.0, x - 0.0, x * 1.0 and x / 1.0  =>  x
            _ if is_identity && keeps_denormals => self.replace(Rule::FloatIdentity, a),
            // x * -1.0  =>  -x
            FMul | FDiv if c == format.one() | format.sign() && keeps_denormals => {
                self.rewrite_with(Rule::FloatToNegation, Op::FNeg, flags, &[a])
            }
            // x * 0.0  =>  0.0, with nnan and nsz
            FMul if is_any_zero && flags.contains(Flags::NNAN) => {
                self.replace_by_bits(Rule::FloatMulZero, 0)
            }
            // x / 2^n  =>  x * 2^-n
            FDiv if let Some(reciprocal) = exact_reciprocal(self.ty.scalar(), c) => {
                let reciprocal = self.constant(self.ty, reciprocal);
                self.become_float_op(Rule::ExactReciprocal, FMul, a, reciprocal)
            }
            // x / C  =>  x * (1.0 / C), with arcp
            FDiv if flags.contains(Flags::ARCP) && format.is_normal(c) => {
                let one = self.constant(self.ty, format.one());
                let reciprocal = self.normal_result(FDiv, one, b, format)?;
                self.become_float_op(Rule::AllowedReciprocal, FMul, a, reciprocal)
            }
            // (x + D) + C  =>  x + (D + C), with reassoc and nsz on both
            FAdd | FMul
                if let Binary(inner, x, d) = self.pattern(a)
                    && inner == op
                    && let common = flags & self.flags_of(a)
                    && common.contains(Flags::REASSOC | Flags::NSZ) =>
            {
                let joined = self.normal_result(op, d, b, format)?;
                self.rewrite_with(Rule::FloatReassociate, Op::Binary(op), common, &[x, joined])
            }
            _ => None,
        }
    }

    pub(super) fn fneg(&mut self, value: Value) -> Rewrite {
        if self.float_mode().is_strict {
            return None;
        }
        let flags = self.flags_of(value);
        match self.pattern(value) {
            // --x  =>  x
            FNeg(x) => self.replace(Rule::DoubleNegation, x),
            // A flushed result may always be +0.
            _ if !self.has_one_use(value) || self.may_flush(self.ty) => None,
            // -(x * C)  =>  x * -C
            Binary(FMul, x, c) => {
                let c = self.negated_for_free(c)?;
                self.rewrite_with(Rule::NegateFloatProduct, Op::Binary(FMul), flags, &[x, c])
            }
            // -(x - y)  =>  y - x, with nsz on either
            Binary(FSub, x, y) if (self.flags | flags).contains(Flags::NSZ) => {
                self.rewrite_with(Rule::NegateFloatDifference, Op::Binary(FSub), flags, &[y, x])
            }
            _ => None,
        }
    }

    pub(super) fn fcmp(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Rewrite {
        if self.float_mode().is_strict {
            return None;
        }
        // C < x  =>  x > C
        if a.is_const() && !b.is_const() {
            return self.swap_operands(Op::FCmp(predicate.swapped()));
        }
        // x olt x  =>  false, and x une NaN  =>  true
        let possible = self.possible_relations(a, b)?;
        let accepted = Relations::of_float(predicate) & possible;
        if accepted.is_empty() || accepted == possible {
            return self.replace_by_bits(Rule::FloatCompareKnown, (!accepted.is_empty()).into());
        }
        match self.pattern(a) {
            // -x < -y  =>  x > y
            FNeg(x) => {
                let operands = [x, self.negated_for_free(b)?];
                let swapped = Op::FCmp(predicate.swapped());
                self.rewrite_with(Rule::CompareNegations, swapped, self.flags, &operands)
            }
            // fpext x < fpext y  =>  x < y
            Cast(FpExt, x) => {
                let operands = [x, self.unwidened(b, self.type_of(x))?];
                self.rewrite_with(Rule::CompareWidened, Op::FCmp(predicate), self.flags, &operands)
            }
            _ => None,
        }
    }

    /// How the operands of the comparison may relate.
    fn possible_relations(&self, a: Value, b: Value) -> Option<Relations> {
        let format = FloatFormat::of(self.type_of(a).scalar())?;
        let possible = match self.literal(b) {
            Some(c) if format.is_nan(c) => Relations::UNORDERED,
            _ if a == b => Relations::EQUAL | Relations::UNORDERED,
            _ => Relations::all(),
        };
        let excludes_nans = self.flags.contains(Flags::NNAN);
        Some(if excludes_nans { possible - Relations::UNORDERED } else { possible })
    }

    /// `fpext value` or `fptrunc value`.
    pub(super) fn resize_float(&mut self, op: CastOp, value: Value) -> Rewrite {
        let middle = self.type_of(value);
        match self.pattern(value) {
            // fptrunc (fpext x) and fpext (fpext x)  =>  one cast of x, or none
            Cast(FpExt, x) => {
                let source = self.type_of(x);
                if [source, middle, self.ty].into_iter().any(|ty| self.may_flush(ty)) {
                    return None;
                }
                if source == self.ty {
                    return self.replace(Rule::FloatCasts, x);
                }
                let from = FloatFormat::of(source.scalar())?.width;
                let to = FloatFormat::of(self.ty.scalar())?.width;
                // `half` and `bfloat` have the same width and no cast between them.
                if from == to {
                    return None;
                }
                self.become_cast(Rule::FloatCasts, if from < to { FpExt } else { FpTrunc }, x)
            }
            // fptrunc (fpext x + fpext y)  =>  x + y, from float to double and back
            // A `double` has over twice the precision of a `float`, so rounding twice is the same
            // as once. Division is left: OpenCL devices divide floats less exactly.
            Binary(inner @ (FAdd | FSub | FMul), a, b)
                if op == FpTrunc
                    && self.ty.scalar() == Type::FLOAT
                    && middle.scalar() == Type::DOUBLE
                    && self.has_one_use(value) =>
            {
                let x = self.unwidened(a, self.ty)?;
                let y = self.unwidened(b, self.ty)?;
                self.become_binary(Rule::NarrowFloat, inner, x, y)
            }
            _ => None,
        }
    }

    fn may_flush(&self, ty: Type) -> bool {
        self.float_mode().may_flush(ty)
    }

    /// `a op b`, with the instruction's flags.
    fn become_float_op(&mut self, rule: Rule, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let before = self.editor[self.inst];
        let rewrite = self.rewrite_with(rule, Op::Binary(op), self.flags, &[a, b]);
        // `!fpmath` still holds for the same operation.
        if before.op == Op::Binary(op) {
            self.editor[self.inst].attachments = before.attachments;
        }
        rewrite
    }

    /// The opposite of a value, if that takes no instruction.
    fn negated_for_free(&mut self, value: Value) -> Option<Value> {
        match self.pattern(value) {
            FNeg(x) => Some(x),
            _ => self.folded_value(Op::FNeg, self.type_of(value), &[value]),
        }
    }

    /// `a op b` on constants, if the result is a normal number.
    fn normal_result(
        &mut self,
        op: BinaryOp,
        a: Value,
        b: Value,
        format: FloatFormat,
    ) -> Option<Value> {
        let result = self.folded_value(Op::Binary(op), self.ty, &[a, b])?;
        format.is_normal(self.literal(result)?).then_some(result)
    }

    /// A value of the type `narrow` that is the same number, if that takes no instruction.
    fn unwidened(&mut self, value: Value, narrow: Type) -> Option<Value> {
        let wide = self.type_of(value);
        if self.may_flush(narrow) || self.may_flush(wide) {
            return None;
        }
        match self.pattern(value) {
            Cast(FpExt, x) => (self.type_of(x) == narrow).then_some(x),
            _ => {
                let bits = convert_exactly(wide.scalar(), narrow.scalar(), self.literal(value)?)?;
                Some(self.constant(narrow, bits))
            }
        }
    }
}
