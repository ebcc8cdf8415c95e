//! Arithmetic on integers of at most 64 bits, held zero-extended.

use crate::ir::*;

pub fn width(ty: Type) -> Option<u32> {
    ty.int_width().filter(|&width| width <= 64)
}

/// `None` for a division that has undefined behaviour.
pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> Option<Const> {
    use BinaryOp::*;
    let width = width(ty)?;
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let bits = match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        UDiv => a.checked_div(b)?,
        URem => a.checked_rem(b)?,
        SDiv | SRem if signed_b == -1 && a == 1 << (width - 1) => return None,
        SDiv => signed_a.checked_div(signed_b)? as u64,
        SRem => signed_a.checked_rem(signed_b)? as u64,
        Shl | LShr | AShr if b >= width.into() => return Some(Const::poison(ty)),
        Shl => a << b,
        LShr => a >> b,
        AShr => (signed_a >> b) as u64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    };
    Some(Const::int(ty, bits as i64))
}

pub fn compare(predicate: IntPredicate, a: u64, b: u64, width: u32) -> bool {
    use IntPredicate::*;
    let order = match predicate.is_signed() {
        true => sign_extend(a, width).cmp(&sign_extend(b, width)),
        false => a.cmp(&b),
    };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    }
}
