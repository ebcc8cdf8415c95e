//! Casts.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::fold::FloatFormat;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{CastOp, Flags, IntPredicate, Op, Value, low_bits};

impl Rewriter<'_> {
    pub(super) fn cast(&mut self, op: CastOp, value: Value) -> Rewrite {
        let is_float = matches!(op, FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp);
        if is_float && self.float_mode().is_strict {
            return None;
        }
        let rewrite = match (op, self.pattern(value)) {
            (BitCast, _) => return self.bitcast(value),
            // trunc (ext x), ext (zext x) and sext (sext x)  =>  one cast of x, or none
            (Trunc, Cast(first @ (Trunc | ZExt | SExt), x))
            | (ZExt | SExt, Cast(first @ ZExt, x))
            | (SExt, Cast(first @ SExt, x)) => self.become_resized(Rule::IntegerCasts, first, x),
            (Trunc, _) if self.width > 0 => self.trunc(value),
            (ZExt | SExt, _) if self.width > 0 => self.extend(op, value),
            (FpTrunc | FpExt, _) => self.resize_float(op, value),
            // sitofp (sext x)  =>  sitofp x
            (SiToFp, Cast(SExt, x)) => self.become_cast(Rule::ConvertExtension, SiToFp, x),
            // sitofp (zext x) and uitofp (zext x)  =>  uitofp x
            (SiToFp | UiToFp, Cast(ZExt, x)) => self.become_cast(Rule::ConvertExtension, UiToFp, x),
            // fptosi (sitofp x)  =>  x, resized, if the float holds every such x
            // Where the result cannot hold x, any value will do.
            (FpToSi | FpToUi, Cast(first @ (SiToFp | UiToFp), x))
                if self.width_of(x)?
                    <= FloatFormat::of(self.type_of(value).scalar())?.precision =>
            {
                let extension = if first == SiToFp { SExt } else { ZExt };
                self.become_resized(Rule::ConvertRoundTrip, extension, x)
            }
            // ptrtoint (inttoptr x)  =>  x, resized, if the pointer holds every such x
            (PtrToInt, Cast(IntToPtr, x)) => {
                let space = self.type_of(value).scalar().address_space()?;
                if self.width_of(x)? > self.layout().pointer_bits(space) {
                    return None;
                }
                self.become_resized(Rule::AddressRoundTrip, ZExt, x)
            }
            // addrspacecast (addrspacecast x)  =>  x, if it is back in its space
            (AddrSpaceCast, Cast(AddrSpaceCast, x)) if self.type_of(x) == self.ty => {
                self.replace(Rule::SpaceRoundTrip, x)
            }
            _ => None,
        };
        rewrite.or_else(|| self.fold_into_select(Op::Cast(op), &[value]))
    }

    fn bitcast(&mut self, value: Value) -> Rewrite {
        // bitcast x  =>  x, if it has that type
        if self.type_of(value) == self.ty {
            return self.replace(Rule::Identity, value);
        }
        // bitcast (bitcast x)  =>  bitcast x
        if let Some(x) = self.with_same_bits(value) {
            return self.become_cast(Rule::BitCasts, BitCast, x);
        }
        match self.pattern(value) {
            Select(condition, a, b) if self.has_one_use(value) => {
                self.bitcast_of_select(condition, a, b)
            }
            Insert(..) => self.bitcast_of_insertions(value),
            _ => None,
        }
    }

    /// `bitcast (c ? bitcast x : C)  =>  c ? x : bitcast C`
    fn bitcast_of_select(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let condition_type = self.type_of(condition);
        let condition_fits = match condition_type.lanes() {
            Some(lanes) => self.ty.lanes() == Some(lanes),
            None => !condition_type.is_vector(),
        };
        if !condition_fits || self.ty.primitive_bits().is_none() {
            return None;
        }
        let mut cast_for_free = |arm| match self.pattern(arm) {
            Cast(BitCast, x) if self.type_of(x) == self.ty => Some(x),
            _ => self.folded_value(Op::Cast(BitCast), self.ty, &[arm]),
        };
        let operands = [condition, cast_for_free(a)?, cast_for_free(b)?];
        self.rewrite(Rule::BitCastSelect, Op::Select, &operands)
    }

    fn trunc(&mut self, value: Value) -> Rewrite {
        let wide = self.width_of(value)?;
        let kept = self.all_ones();
        // trunc x  =>  a constant, if the bits that stay are known
        if self.cheap_known_bits(value, wide).known() & kept == kept {
            return self.replace_if_known();
        }
        // trunc x  =>  trunc y, for a simpler y that agrees with x in the bits that stay
        if let Some(simpler) = self.simpler_for(value, kept, wide) {
            return self.become_cast(Rule::DemandedByTrunc, Trunc, simpler);
        }
        self.narrow(value)
    }

    /// `zext value` or `sext value`.
    fn extend(&mut self, op: CastOp, value: Value) -> Rewrite {
        let narrow = self.width_of(value)?;
        match self.pattern(value) {
            Cast(Trunc, x) => {
                let bits = self.known_bits(x, self.width_of(x)?);
                let flags = self.flags_of(value);
                let is_lossless = match op {
                    ZExt => bits.fits_unsigned(narrow) || flags.contains(Flags::NUW),
                    _ => bits.fits_signed(narrow) || flags.contains(Flags::NSW),
                };
                // ext (trunc x)  =>  x, resized, if the `trunc` loses nothing
                if is_lossless {
                    return self.become_resized(Rule::LosslessTrunc, op, x);
                }
                // zext (trunc x)  =>  x & C
                if op == ZExt && self.type_of(x) == self.ty {
                    return self.become_constant_op(Rule::TruncToMask, And, x, low_bits(narrow));
                }
            }
            // zext (trunc x & C)  =>  x & C
            Binary(And, cut, mask)
                if op == ZExt
                    && let Cast(Trunc, x) = self.pattern(cut)
                    && let Some(mask) = self.literal(mask)
                    && self.type_of(x) == self.ty =>
            {
                return self.become_constant_op(Rule::TruncToMask, And, x, mask);
            }
            ICmp(predicate, x, zero) if self.type_of(x) == self.ty && self.is_zero(zero) => {
                return self.extend_zero_test(op, predicate, value, x);
            }
            _ => {}
        }
        // sext x  =>  zext x, if x is not negative
        if op == SExt && self.cheap_known_bits(value, narrow).is_non_negative() {
            return self.become_cast(Rule::ExtendUnsigned, ZExt, value);
        }
        None
    }

    /// The extension of `test`, which is `x predicate 0`, to the type of `x`.
    fn extend_zero_test(
        &mut self,
        op: CastOp,
        predicate: IntPredicate,
        test: Value,
        x: Value,
    ) -> Rewrite {
        let bits = self.known_bits(x, self.width);
        // Whether `x` is already what this extension makes of a boolean.
        let is_boolean = if op == ZExt { bits.max() == 1 } else { bits.signs == self.width };
        match predicate {
            // zext (x != 0)  =>  x, if x is 0 or 1
            Ne if is_boolean => self.replace(Rule::ExtendBooleanTest, x),
            _ if !self.has_one_use(test) => None,
            // zext (x == 0)  =>  x ^ 1, if x is 0 or 1
            Eq if is_boolean => {
                let truth = if op == ZExt { 1 } else { u64::MAX };
                self.become_constant_op(Rule::ExtendBooleanTest, Xor, x, truth)
            }
            // zext (x < 0)  =>  x >>u (W - 1)
            Slt => {
                let shift = if op == ZExt { LShr } else { AShr };
                self.become_constant_op(Rule::ExtendSignTest, shift, x, u64::from(self.width) - 1)
            }
            _ => None,
        }
    }
}
