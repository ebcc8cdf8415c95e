//! The constants that SPIR-V has only as a null pointer or a null handle.

use crate::builtins::Handle;
use crate::ir::{CastOp, Const, ConstKind, Op, Symbol};

/// Whether a constant address is written as `OpConstantNull`. These are:
///
/// - Null in another type or address space.
/// - The address of a block's body, which `is_body` tells from a variable's. SPIR-V has no function
///   pointers, and OpenCL C needs none: each call of a block names the body, so the address is stored
///   but never used.
/// - A handle that is made of a number. Only `CLK_NULL_EVENT` and its like are.
pub fn is_written_as_null(constant: &Const, is_body: &impl Fn(Symbol) -> bool) -> bool {
    match &constant.kind {
        ConstKind::Zero => constant.ty.is_pointer(),
        ConstKind::Global(name) => is_body(*name),
        ConstKind::Expr(expr) => match expr.op {
            Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {
                is_written_as_null(&expr.operands[0], is_body)
            }
            Op::Cast(CastOp::IntToPtr) => Handle::of(constant.ty).is_some(),
            _ => false,
        },
        _ => false,
    }
}

/// Whether a constant holds an address or an expression that is not written as null.
pub fn is_computed(constant: &Const, is_body: &impl Fn(Symbol) -> bool) -> bool {
    match &constant.kind {
        ConstKind::Global(_) | ConstKind::Expr(_) => !is_written_as_null(constant, is_body),
        ConstKind::Aggregate(members) => members.iter().any(|member| is_computed(member, is_body)),
        _ => false,
    }
}
