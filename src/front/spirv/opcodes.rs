//! The opcodes that have one instruction in the IR.

use rspirv::spirv::Op as Code;

use crate::ir::{BinaryOp as B, FloatPredicate as F, IntPredicate as I, Op};

/// The instruction of the IR that does the same with two operands.
#[inline]
pub fn counterpart(code: Code) -> Option<Op> {
    use {Code::*, Op::*};
    Some(match code {
        IAdd => Binary(B::Add),
        ISub => Binary(B::Sub),
        IMul => Binary(B::Mul),
        UDiv => Binary(B::UDiv),
        SDiv => Binary(B::SDiv),
        UMod => Binary(B::URem),
        SRem => Binary(B::SRem),
        FAdd => Binary(B::FAdd),
        FSub => Binary(B::FSub),
        FMul => Binary(B::FMul),
        FDiv => Binary(B::FDiv),
        FRem => Binary(B::FRem),
        ShiftLeftLogical => Binary(B::Shl),
        ShiftRightLogical => Binary(B::LShr),
        ShiftRightArithmetic => Binary(B::AShr),
        BitwiseAnd | LogicalAnd => Binary(B::And),
        BitwiseOr | LogicalOr => Binary(B::Or),
        BitwiseXor => Binary(B::Xor),
        IEqual | LogicalEqual | PtrEqual => ICmp(I::Eq),
        INotEqual | LogicalNotEqual | PtrNotEqual => ICmp(I::Ne),
        UGreaterThan => ICmp(I::Ugt),
        UGreaterThanEqual => ICmp(I::Uge),
        ULessThan => ICmp(I::Ult),
        ULessThanEqual => ICmp(I::Ule),
        SGreaterThan => ICmp(I::Sgt),
        SGreaterThanEqual => ICmp(I::Sge),
        SLessThan => ICmp(I::Slt),
        SLessThanEqual => ICmp(I::Sle),
        FOrdEqual => FCmp(F::Oeq),
        FOrdNotEqual | LessOrGreater => FCmp(F::One),
        FOrdLessThan => FCmp(F::Olt),
        FOrdLessThanEqual => FCmp(F::Ole),
        FOrdGreaterThan => FCmp(F::Ogt),
        FOrdGreaterThanEqual => FCmp(F::Oge),
        FUnordEqual => FCmp(F::Ueq),
        FUnordNotEqual => FCmp(F::Une),
        FUnordLessThan => FCmp(F::Ult),
        FUnordLessThanEqual => FCmp(F::Ule),
        FUnordGreaterThan => FCmp(F::Ugt),
        FUnordGreaterThanEqual => FCmp(F::Uge),
        Ordered => FCmp(F::Ord),
        Unordered => FCmp(F::Uno),
        _ => return None,
    })
}
