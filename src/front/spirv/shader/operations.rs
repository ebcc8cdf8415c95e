//! Which of a shader's operations on numbers the IR has, in functions and in constants alike.

use std::cmp::Ordering;

use rspirv::spirv::Op as Code;

use crate::front::spirv::opcodes::counterpart;
use crate::ir::{BinaryOp, CastOp, Op, Type};

/// How the IR says an operation.
#[derive(Clone, Copy)]
pub enum Native {
    /// It changes only the sign of its operand's type.
    Same,
    Unary(Op),
    Binary(Op),
    /// Its second operand may have another width.
    Shift(Op),
    /// `0 - x`
    Negation,
    /// `x ^ -1`
    Complement,
}

/// Whether a type is an integer, a float, or a vector of those.
#[inline]
pub fn is_numeric(ty: Type) -> bool {
    let scalar = ty.scalar();
    scalar.is_int() || scalar.is_float()
}

/// An operation whose first operand has type `from`, and whose result has type `to`. `None` if the IR
/// lacks it, or if it does not take such numbers.
#[inline]
pub fn native(code: Code, from: Type, to: Type) -> Option<Native> {
    use {BinaryOp::*, CastOp::*, Code::*};
    if !is_numeric(from) || !is_numeric(to) {
        return None;
    }
    let (source, target) = (from.scalar(), to.scalar());
    if let Some(op) = counterpart(code) {
        let takes_floats = match op {
            Op::Binary(binary) => binary.is_float(),
            _ => matches!(op, Op::FCmp(_)),
        };
        let is_shift = matches!(op, Op::Binary(Shl | LShr | AShr));
        let native = if is_shift { Native::Shift(op) } else { Native::Binary(op) };
        return (takes_floats == source.is_float()).then_some(native);
    }
    let cast = |op| Native::Unary(Op::Cast(op));
    let resize = |narrow, widen| match source.primitive_bits().cmp(&target.primitive_bits()) {
        Ordering::Greater => cast(narrow),
        Ordering::Less => cast(widen),
        Ordering::Equal => Native::Same,
    };
    Some(match (code, source.is_float(), target.is_float()) {
        (SNegate, false, false) => Native::Negation,
        (Not | LogicalNot, false, false) => Native::Complement,
        (FNegate, true, true) => Native::Unary(Op::FNeg),
        (UConvert, false, false) => resize(Trunc, ZExt),
        (SConvert, false, false) => resize(Trunc, SExt),
        (FConvert, true, true) => resize(FpTrunc, FpExt),
        (ConvertFToU, true, false) => cast(FpToUi),
        (ConvertFToS, true, false) => cast(FpToSi),
        (ConvertUToF, false, true) => cast(UiToFp),
        (ConvertSToF, false, true) => cast(SiToFp),
        (Bitcast, ..) if from == to => Native::Same,
        (Bitcast, ..) => cast(BitCast),
        _ => return None,
    })
}
