//! Casts.

use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::fold::Format;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{CastOp, Flags, Op, Value, low_bits};

impl Rewriter<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value) -> Step {
        let is_float = matches!(op, FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp);
        if is_float && self.state.float_mode.is_strict {
            return None;
        }
        let step = match (op, self.shape(value)) {
            (BitCast, _) => return self.bitcast(value),
            (Trunc, Cast(first @ (Trunc | ZExt | SExt), x))
            | (ZExt | SExt, Cast(first @ ZExt, x))
            | (SExt, Cast(first @ SExt, x)) => self.become_resized(Rule::IntegerCasts, first, x),
            (Trunc, _) if self.width > 0 => self.trunc(value),
            (ZExt | SExt, _) if self.width > 0 => self.extend(op, value),
            (FpTrunc | FpExt, _) => self.resize_float(op, value),
            (SiToFp, Cast(SExt, x)) => self.rewrite(Rule::ConvertExtension, Op::Cast(SiToFp), &[x]),
            (SiToFp | UiToFp, Cast(ZExt, x)) => {
                self.rewrite(Rule::ConvertExtension, Op::Cast(UiToFp), &[x])
            }
            // Where the signs disagree, the result was poison.
            (FpToSi | FpToUi, Cast(first @ (SiToFp | UiToFp), x))
                if self.width_of(x)? <= Format::of(self.type_of(value).scalar())?.precision =>
            {
                self.become_resized(
                    Rule::ConvertRoundTrip,
                    if first == SiToFp { SExt } else { ZExt },
                    x,
                )
            }
            (PtrToInt, Cast(IntToPtr, x)) => {
                let space = self.type_of(value).scalar().address_space()?;
                (self.width_of(x)? <= self.state.target.layout.pointer_bits(space)).then_some(())?;
                self.become_resized(Rule::AddressRoundTrip, ZExt, x)
            }
            (AddrSpaceCast, Cast(AddrSpaceCast, x)) if self.type_of(x) == self.ty => {
                self.replace(Rule::SpaceRoundTrip, x)
            }
            _ => None,
        };
        step.or_else(|| self.fold_into_select(Op::Cast(op), &[value]))
    }

    fn bitcast(&mut self, value: Value) -> Step {
        if self.type_of(value) == self.ty {
            return self.replace(Rule::Identity, value);
        }
        if let Some(x) = self.same_bits(value) {
            return self.rewrite(Rule::BitCasts, Op::Cast(BitCast), &[x]);
        }
        let Select(condition, a, b) = self.shape(value) else {
            return self.shield_from_poison_lanes(value);
        };
        let lanes = self.type_of(condition).lanes();
        let is_lanewise =
            !self.type_of(condition).is_vector() || lanes.is_some() && lanes == self.ty.lanes();
        (self.is_single(value) && is_lanewise && self.ty.primitive_bits().is_some())
            .then_some(())?;
        let mut uncast = |arm| match self.shape(arm) {
            Cast(BitCast, x) if self.type_of(x) == self.ty => Some(x),
            _ => self.folded(Op::Cast(BitCast), self.ty, &[arm]).map(|c| self.editor.constant(c)),
        };
        let operands = [condition, uncast(a)?, uncast(b)?];
        self.rewrite(Rule::BitCastSelect, Op::Select, &operands)
    }

    fn trunc(&mut self, value: Value) -> Step {
        let from = self.width_of(value)?;
        if self.evident(value, from).known() & self.ones() == self.ones() {
            return self.known_result();
        }
        if let Some(simpler) = self.simpler_for(value, self.ones(), from) {
            return self.rewrite(Rule::DemandedByTrunc, Op::Cast(Trunc), &[simpler]);
        }
        self.narrow(value)
    }

    fn extend(&mut self, op: CastOp, value: Value) -> Step {
        let from = self.width_of(value)?;
        match self.shape(value) {
            Cast(Trunc, x) => {
                let bits = self.known(x, self.width_of(x)?);
                let is_lossless = match op {
                    ZExt => bits.fits_unsigned(from) || self.flags_of(value).contains(Flags::NUW),
                    _ => bits.fits_signed(from) || self.flags_of(value).contains(Flags::NSW),
                };
                if is_lossless {
                    return self.become_resized(Rule::LosslessTrunc, op, x);
                }
                if op == ZExt && self.type_of(x) == self.ty {
                    return self.become_constant_op(Rule::TruncToMask, And, x, low_bits(from));
                }
            }
            Binary(And, cut, mask)
                if op == ZExt
                    && let (Cast(Trunc, x), Some(mask)) = (self.shape(cut), self.bits(mask))
                    && self.type_of(x) == self.ty =>
            {
                return self.become_constant_op(Rule::TruncToMask, And, x, mask);
            }
            ICmp(predicate, x, c) if self.type_of(x) == self.ty && self.bits(c) == Some(0) => {
                return self.extend_zero_test(op, predicate, value, x);
            }
            _ => {}
        }
        (op == SExt && self.evident(value, from).is_non_negative()).then_some(())?;
        self.rewrite(Rule::ExtendUnsigned, Op::Cast(ZExt), &[value])
    }

    /// The extension of `x predicate 0` to the type of `x`.
    fn extend_zero_test(
        &mut self,
        op: CastOp,
        predicate: crate::ir::IntPredicate,
        test: Value,
        x: Value,
    ) -> Step {
        let bits = self.known(x, self.width);
        let is_boolean = if op == ZExt { bits.max() == 1 } else { bits.signs == self.width };
        match predicate {
            Ne if is_boolean => self.replace(Rule::ExtendBooleanTest, x),
            _ if !self.is_single(test) => None,
            Eq if is_boolean => {
                let truth = if op == ZExt { 1 } else { u64::MAX };
                self.become_constant_op(Rule::ExtendBooleanTest, Xor, x, truth)
            }
            Slt => {
                let shift = if op == ZExt { LShr } else { AShr };
                self.become_constant_op(Rule::ExtendSignTest, shift, x, u64::from(self.width) - 1)
            }
            _ => None,
        }
    }
}
