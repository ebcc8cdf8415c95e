//! Constants, and operations on numbers and on vectors of them.
//!
//! Nothing tidies up after legalisation, so these fold constants and skip what does nothing.

use std::sync::Arc;

use num_bigint::BigUint;
use smallvec::SmallVec;

use super::Emitter;
use crate::ir::BinaryOp::*;
use crate::ir::*;
use crate::passes::lower::legalize::limits::{bits_type, lane_width};

/// How the bits of an integer are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    pub fn signed_if(is_signed: bool) -> Signedness {
        if is_signed { Signedness::Signed } else { Signedness::Unsigned }
    }

    pub fn is_signed(self) -> bool {
        self == Signedness::Signed
    }

    pub fn less(self) -> IntPredicate {
        if self.is_signed() { IntPredicate::Slt } else { IntPredicate::Ult }
    }

    pub fn shift_right(self) -> BinaryOp {
        if self.is_signed() { AShr } else { LShr }
    }
}

impl Emitter<'_> {
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.editor.int(ty, value)
    }

    /// A constant of the same type as `model`.
    pub fn int_like(&mut self, model: Value, value: i64) -> Value {
        self.int(self.type_of(model), value)
    }

    /// An integer of any width, in each lane. The number fits.
    pub fn big_int(&mut self, ty: Type, number: BigUint) -> Value {
        let kind = match lane_width(ty) {
            ..=64 => ConstKind::Int(number.iter_u64_digits().next().unwrap_or(0)),
            _ => ConstKind::Wide(Arc::new(number)),
        };
        self.editor.constant(Const::splat(ty, Const { ty: ty.scalar(), kind }))
    }

    /// The integer that has only its top bit set: the least signed one.
    pub fn sign_bit(&mut self, ty: Type) -> Value {
        self.big_int(ty, BigUint::from(1u8) << (lane_width(ty) - 1))
    }

    pub fn greatest_signed(&mut self, ty: Type) -> Value {
        self.big_int(ty, (BigUint::from(1u8) << (lane_width(ty) - 1)) - 1u8)
    }

    pub fn float(&mut self, ty: Type, bits: u64) -> Value {
        self.editor.constant(Const::float(ty, bits))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.editor.constant(Const::poison(ty))
    }

    /// The number in a constant, or in each of its lanes.
    pub fn as_number(&self, value: Value) -> Option<u64> {
        self.editor.as_const(value)?.lane_int()
    }

    /// A value that may be used several times. Each use of `undef` could see another number.
    pub fn freeze(&mut self, value: Value) -> Value {
        let is_number = |it: &Const| matches!(it.kind, ConstKind::Int(_) | ConstKind::Float(_));
        let is_settled = match value.kind() {
            ValueKind::Const(id) => {
                let constant = &self.editor[id];
                let lanes = constant.children();
                is_number(constant)
                    || matches!(constant.kind, ConstKind::Wide(_) | ConstKind::Zero)
                    || constant.ty.is_vector() && !lanes.is_empty() && lanes.iter().all(is_number)
            }
            ValueKind::Inst(inst) => matches!(self.editor[inst].op, Op::Freeze),
            ValueKind::Param(index) => {
                self.editor.signature.param_attributes[index as usize].has("noundef")
            }
            ValueKind::Block(_) => true,
        };
        if is_settled { value } else { self.inst(Op::Freeze, self.type_of(value), &[value]) }
    }

    fn folded(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let constants: Option<SmallVec<[&Const; 2]>> =
            operands.iter().map(|&operand| self.editor.as_const(operand)).collect();
        match constants.and_then(|it| fold::fold(op, ty, &it, self.context.target())) {
            Some(result) => self.editor.constant(result),
            None => self.inst(op, ty, operands),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let is_zero = |value| self.editor.as_const(value).is_some_and(Const::is_zero);
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if is_zero(right) => left,
            Add | Or | Xor if is_zero(left) => right,
            Mul | And | Shl | LShr | AShr if is_zero(left) => left,
            Mul | And if is_zero(right) => right,
            _ => self.folded(Op::Binary(op), self.type_of(left), &[left, right]),
        }
    }

    /// An operation whose right operand is a constant.
    pub fn binary_with(&mut self, op: BinaryOp, left: Value, right: impl Into<i64>) -> Value {
        let right = self.int_like(left, right.into());
        self.binary(op, left, right)
    }

    /// `left - right`, where `left` is a constant.
    pub fn subtract_from(&mut self, left: impl Into<i64>, right: Value) -> Value {
        let left = self.int_like(right, left.into());
        self.binary(Sub, left, right)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.binary_with(Xor, value, -1)
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.folded(Op::ICmp(predicate), ty, &[left, right])
    }

    pub fn icmp_with(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Value {
        let right = self.int_like(left, right);
        self.icmp(predicate, left, right)
    }

    pub fn is_negative(&mut self, value: Value) -> Value {
        self.icmp_with(IntPredicate::Slt, value, 0)
    }

    /// `-value` where `condition` holds, and otherwise `value`.
    pub fn negate_if(&mut self, condition: Value, value: Value) -> Value {
        let negated = self.subtract_from(0, value);
        self.select(condition, negated, value)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.inst(Op::FCmp(predicate), ty, &[left, right])
    }

    pub fn is_nan(&mut self, value: Value) -> Value {
        self.fcmp(FloatPredicate::Uno, value, value)
    }

    pub fn fneg(&mut self, value: Value) -> Value {
        self.inst(Op::FNeg, self.type_of(value), &[value])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.as_number(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None if if_true == if_false => if_true,
            None => self.inst(Op::Select, self.type_of(if_true), &[condition, if_true, if_false]),
        }
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to {
            value
        } else if to.scalar().is_pointer() || self.type_of(value).scalar().is_pointer() {
            // Instructions on addresses are lowered further, and constant expressions are not.
            self.inst(Op::Cast(op), to, &[value])
        } else {
            self.folded(Op::Cast(op), to, &[value])
        }
    }

    pub fn bitcast(&mut self, value: Value, to: Type) -> Value {
        self.before_bitcast(value, to).unwrap_or_else(|| self.cast(CastOp::BitCast, value, to))
    }

    /// The value of type `ty` of which `value` is a `bitcast`.
    pub fn before_bitcast(&self, value: Value, ty: Type) -> Option<Value> {
        let cast = self.editor.as_cast(value.as_inst()?)?;
        (cast.op == CastOp::BitCast && self.type_of(cast.value) == ty).then_some(cast.value)
    }

    /// The bits of a float, as an integer.
    pub fn bits_of(&mut self, value: Value) -> Value {
        self.bitcast(value, bits_type(self.type_of(value)))
    }

    /// Extends or truncates an integer, or each lane of a vector, to the integer type `lane`.
    pub fn resize(&mut self, value: Value, lane: Type, signedness: Signedness) -> Value {
        let from = self.type_of(value);
        let op = match signedness {
            _ if lane_width(lane) < lane_width(from) => CastOp::Trunc,
            Signedness::Signed => CastOp::SExt,
            Signedness::Unsigned => CastOp::ZExt,
        };
        self.cast(op, value, from.with_scalar(lane.scalar()))
    }

    /// [`resize`](Emitter::resize), where any new bits are zero.
    pub fn resize_unsigned(&mut self, value: Value, lane: Type) -> Value {
        self.resize(value, lane, Signedness::Unsigned)
    }
}
