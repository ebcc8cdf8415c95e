//! The constants that SPIR-V has only as a null pointer or a null handle.

use crate::builtins::{Handle, is_block};
use crate::ir::{CastOp, Const, ConstKind, Op};

/// Whether a constant address is written as `OpConstantNull`. These are:
///
/// - Null in another type or address space.
/// - The address of a block's body. SPIR-V has no function pointers, and OpenCL C needs none: each
///   call of a block names the body, so the address is stored but never used.
/// - A handle that is made of a number. Only `CLK_NULL_EVENT` and its like are.
pub fn is_written_as_null(constant: &Const) -> bool {
    match &constant.kind {
        ConstKind::Zero => constant.ty.is_pointer(),
        ConstKind::Global(name) => is_block(*name),
        ConstKind::Expr(expr) => match expr.op {
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                is_written_as_null(&expr.operands[0])
            }
            Op::Cast(CastOp::IntToPtr) => Handle::of(constant.ty).is_some(),
            _ => false,
        },
        _ => false,
    }
}
