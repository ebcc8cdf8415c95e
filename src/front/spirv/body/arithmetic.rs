//! Arithmetic, logic and comparisons.

use rspirv::spirv::{FPRoundingMode, Op as Code};

use super::calls::SIGNED;
use super::*;
use crate::front::spirv::decorations::Marks;
use crate::front::spirv::opcodes::counterpart;
use crate::ir::{BinaryOp as B, FloatPredicate as F, IntPredicate as I};

impl BodyTranslator<'_> {
    pub(super) fn arithmetic(&mut self) -> Option<Yield> {
        use Code::*;
        if let Some(op) = counterpart(self.inst.code) {
            return yields(self.plain(op));
        }
        yields(match self.inst.code {
            SNegate | FNegate | Not | LogicalNot => self.unary(),
            SMod => self.signed_modulo(),
            FMod => self.float_modulo(),
            VectorTimesScalar => self.vector_times_scalar(),
            Dot => self.dot(),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.with_high_part(),
            Any | All => self.any_or_all(),
            IsNan | IsInf | IsFinite | IsNormal | SignBitSet => self.classify(),
            Select => self.choose(),
            _ => return None,
        })
    }

    fn plain(&mut self, op: Op) -> Result<Value> {
        let left = self.operand(0)?;
        let ty = self.type_of(left);
        let right = match op {
            Op::Binary(B::Shl | B::LShr | B::AShr) => self.shift_amount(ty)?,
            _ => self.operand(1)?,
        };
        let right = self.coerce(right, ty)?;
        self.decorated(op, &[left, right])
    }

    /// A shift by the width or more gives some value in SPIR-V, but poison in LLVM. So the amount
    /// is taken modulo the width, as in OpenCL C.
    fn shift_amount(&mut self, shifted: Type) -> Result<Value> {
        let amount = self.operand_resized(1, shifted.scalar())?;
        let Some(width) = shifted.scalar().int_width() else { return Ok(amount) };
        match self.editor.as_int(amount) {
            Some(constant) if constant < u64::from(width) => Ok(amount),
            _ if width.is_power_of_two() => self.binary_with(B::And, amount, i64::from(width) - 1),
            _ => self.binary_with(B::URem, amount, width.into()),
        }
    }

    /// The operation, with those of the instruction's flags that it can have.
    fn decorated(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let value = self.compute(op, operands)?;
        let allowed = match op {
            Op::Binary(B::Add | B::Sub | B::Mul | B::Shl) => Flags::NSW | Flags::NUW,
            Op::Binary(op) if op.is_float() => Flags::FAST,
            Op::FNeg | Op::FCmp(_) => Flags::FAST,
            _ => return Ok(value),
        };
        self.set_flags(value, allowed)
    }

    pub(super) fn set_flags(&mut self, value: Value, allowed: Flags) -> Result<Value> {
        let decorations = self.decorations(self.inst.id);
        if let Some(mode) = decorations.rounding.filter(|&mode| mode != FPRoundingMode::RTE) {
            return Err(unsupported!("{} with the rounding mode {mode:?}", self.inst));
        }
        let mut flags = decorations.flags & allowed;
        if decorations.has(Marks::NO_CONTRACTION) {
            flags -= Flags::CONTRACT | Flags::REASSOC;
        }
        if let Some(inst) = value.as_inst() {
            self.editor[inst].flags |= flags;
        }
        Ok(value)
    }

    fn unary(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        match self.inst.code {
            Code::FNegate => self.decorated(Op::FNeg, &[value]),
            Code::SNegate => {
                let zero = self.int(self.type_of(value), 0)?;
                let negated = self.binary(B::Sub, zero, value);
                self.set_flags(negated, Flags::NSW)
            }
            _ => self.binary_with(B::Xor, value, -1),
        }
    }

    /// The remainder that has the divisor's sign.
    fn signed_modulo(&mut self) -> Result<Value> {
        let (dividend, divisor) = (self.operand(0)?, self.operand(1)?);
        let remainder = self.binary(B::SRem, dividend, divisor);
        let signs = self.binary(B::Xor, remainder, divisor);
        let differ = self.compare_with(I::Slt, signs, 0)?;
        let is_inexact = self.compare_with(I::Ne, remainder, 0)?;
        let is_off = self.binary(B::And, differ, is_inexact);
        let moved = self.binary(B::Add, remainder, divisor);
        Ok(self.select(is_off, moved, remainder))
    }

    fn float_modulo(&mut self) -> Result<Value> {
        let (dividend, divisor) = (self.operand(0)?, self.operand(1)?);
        let remainder = self.decorated(Op::Binary(B::FRem), &[dividend, divisor])?;
        let signed = self.copy_sign(remainder, divisor)?;
        // Zeros are equal whatever their signs, so they only take the divisor's.
        let is_off = self.compute(Op::FCmp(F::One), &[signed, remainder])?;
        let moved = self.binary(B::FAdd, remainder, divisor);
        Ok(self.select(is_off, moved, signed))
    }

    /// By the bits, as a specialisation constant can call nothing.
    fn copy_sign(&mut self, value: Value, sign: Value) -> Result<Value> {
        let ty = self.type_of(value);
        let Some(width) = ty.scalar().float_width() else {
            return Err(invalid!("{} needs a float, not a `{ty}`", self.inst));
        };
        let bits = ty.with_scalar(Type::int(width));
        let mask = low_bits(width - 1) as i64;
        let [value, sign] = [value, sign].map(|own| self.cast(CastOp::BitCast, own, bits));
        let magnitude = self.binary_with(B::And, value, mask)?;
        let sign = self.binary_with(B::And, sign, !mask)?;
        let signed = self.binary(B::Or, magnitude, sign);
        Ok(self.cast(CastOp::BitCast, signed, ty))
    }

    fn vector_times_scalar(&mut self) -> Result<Value> {
        let vector = self.operand(0)?;
        let scalar = self.operand(1)?;
        let factor = self.splat(scalar, self.type_of(vector))?;
        self.decorated(Op::Binary(B::FMul), &[vector, factor])
    }

    fn dot(&mut self) -> Result<Value> {
        let (left, right) = (self.operand(0)?, self.operand(1)?);
        // OpenCL C has no `dot` of more than four components.
        if self.type_of(left).lanes() <= Some(4) {
            return self.builtin("dot", self.result()?, &[(left, SIGNED), (right, SIGNED)]);
        }
        let products = self.decorated(Op::Binary(B::FMul), &[left, right])?;
        self.reduce(B::FAdd, products)
    }

    pub(super) fn reduce(&mut self, op: BinaryOp, vector: Value) -> Result<Value> {
        let lanes = self.lanes_of(vector)?;
        Ok(lanes[1..].iter().fold(lanes[0], |sum, &lane| self.binary(op, sum, lane)))
    }

    fn any_or_all(&mut self) -> Result<Value> {
        let vector = self.operand(0)?;
        self.reduce(if self.inst.code == Code::Any { B::Or } else { B::And }, vector)
    }

    /// The operations whose result is a struct of the low part and the carry or the high part.
    fn with_high_part(&mut self) -> Result<Value> {
        let (left, right) = (self.operand(0)?, self.operand(1)?);
        let ty = self.type_of(left);
        let (low, carry) = match self.inst.code {
            Code::IAddCarry => {
                let sum = self.binary(B::Add, left, right);
                (sum, [sum, left])
            }
            Code::ISubBorrow => (self.binary(B::Sub, left, right), [left, right]),
            code => {
                let traits = SIGNED.signed(code == Code::SMulExtended);
                let low = self.binary(B::Mul, left, right);
                let high = self.builtin("mul_hi", ty, &[(left, traits), (right, traits)])?;
                return self.assemble(self.result()?, &[low, high]);
            }
        };
        let carry = self.compute(Op::ICmp(I::Ult), &carry)?;
        let high = self.resize(carry, ty.scalar(), false)?;
        self.assemble(self.result()?, &[low, high])
    }

    /// By the bits, which is right even where the device flushes denormals.
    fn classify(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        let ty = self.type_of(value);
        let (width, fraction) = match ty.scalar() {
            Type::HALF => (16, 10),
            Type::FLOAT => (32, 23),
            Type::DOUBLE => (64, 52),
            _ => return Err(invalid!("{} needs a float, not a `{ty}`", self.inst)),
        };
        if self.inst.code == Code::IsNan {
            return self.compute(Op::FCmp(F::Uno), &[value, value]);
        }
        let bits = self.cast(CastOp::BitCast, value, ty.with_scalar(Type::int(width)));
        if self.inst.code == Code::SignBitSet {
            return self.compare_with(I::Slt, bits, 0);
        }
        let mask = low_bits(width - 1) as i64;
        let least_normal = 1i64 << fraction;
        let magnitude = self.binary_with(B::And, bits, mask)?;
        let infinity = mask & -least_normal;
        match self.inst.code {
            Code::IsInf => self.compare_with(I::Eq, magnitude, infinity),
            Code::IsFinite => self.compare_with(I::Ult, magnitude, infinity),
            _ => {
                let above = self.binary_with(B::Sub, magnitude, least_normal)?;
                self.compare_with(I::Ult, above, infinity - least_normal)
            }
        }
    }

    fn choose(&mut self) -> Result<Value> {
        let condition = self.operand(0)?;
        let ty = self.result()?;
        let (if_true, if_false) = (self.operand_as(1, ty)?, self.operand_as(2, ty)?);
        Ok(self.select(condition, if_true, if_false))
    }
}
