//! Arithmetic on integers of at most 64 bits, held zero-extended.

use crate::ir::*;

/// The width of a scalar integer, if it is at most 64.
#[inline]
pub fn width(ty: Type) -> Option<u32> {
    ty.int_width().filter(|&width| width <= 64)
}

/// The number that `width` bits stand for.
#[inline]
pub fn value(bits: u64, width: u32, is_signed: bool) -> i128 {
    if is_signed { sign_extend(bits, width).into() } else { bits.into() }
}

/// What the right operand counts as: itself, unless LLVM gives the operation no result with it.
#[inline]
pub(super) fn right_operand(op: BinaryOp, bits: u64, width: u32) -> u64 {
    use BinaryOp::*;
    match op {
        Shl | LShr | AShr if bits >= width.into() => bits % u64::from(width),
        UDiv | SDiv | URem | SRem if bits == 0 => 1,
        _ => bits,
    }
}

/// `None` for a shift by the width or more, and for a division by zero.
pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<Const> {
    use BinaryOp::*;
    let width = width(ty)?;
    if right_operand(op, b, width) != b {
        return None;
    }
    let signed = |bits| sign_extend(bits, width);
    let bits = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a / b,
        URem => a % b,
        SDiv => signed(a).wrapping_div(signed(b)) as u64,
        SRem => signed(a).wrapping_rem(signed(b)) as u64,
        Shl => a << b,
        LShr => a >> b,
        AShr => (signed(a) >> b) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    };
    Some(Const::int(ty, bits as i64))
}

pub fn compare(predicate: IntPredicate, a: u64, b: u64, width: u32) -> bool {
    use IntPredicate::*;
    let number = |bits| value(bits, width, predicate.is_signed());
    let order = number(a).cmp(&number(b));
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}
