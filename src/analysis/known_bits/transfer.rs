//! Transfer functions: the known bits of a result, from those of its operands.

use super::Bits;
use crate::ir::{BinaryOp, CastOp, MathIntrinsic, low_bits, sign_extend};

/// `None` if nothing is known.
pub fn binary(op: BinaryOp, a: Bits, b: Bits) -> Option<Bits> {
    use BinaryOp::*;
    let width = a.width;
    let signs = a.signs.min(b.signs);
    Some(match op {
        And => Bits { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, signs, width },
        Or => Bits { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, signs, width },
        Xor => {
            let known = a.known() & b.known();
            let value = a.ones ^ b.ones;
            Bits { zeros: known & !value, ones: known & value, signs, width }
        }
        Add => sum(a, b, 0),
        // a - b = a + ~b + 1
        Sub => sum(a, Bits { zeros: b.ones, ones: b.zeros, ..b }, 1),
        Mul => product(a, b),
        UDiv | URem if b.min() == 0 => return None,
        UDiv => Bits::at_most(a.max() / b.min(), width),
        URem => Bits::at_most(a.max().min(b.max() - 1), width),
        Shl | LShr | AShr if b.max() >= width.into() => return None,
        Shl | LShr | AShr if let Some(n) = b.constant() => shift(op, a, n as u32),
        Shl => {
            let zeros = lowest(a.zeros.trailing_ones() + b.min() as u32, width);
            Bits { zeros, ..Bits::unknown(width) }
        }
        LShr => Bits::at_most(a.max() >> b.min(), width),
        AShr => Bits { signs: a.signs, ..Bits::unknown(width) },
        SDiv | SRem | FAdd | FSub | FMul | FDiv | FRem => return None,
    })
}

/// The lowest `count` bits, but no more than `width`.
fn lowest(count: u32, width: u32) -> u64 {
    if count == 0 { 0 } else { low_bits(count.min(width)) }
}

/// A bit is known if both inputs and the carry are. Carries only grow with the inputs, so one is
/// known if it is the same in the least and the greatest sum.
fn sum(a: Bits, b: Bits, carry: u64) -> Bits {
    let least = a.min().wrapping_add(b.min()).wrapping_add(carry);
    let greatest = a.max().wrapping_add(b.max()).wrapping_add(carry);
    let known = a.known() & b.known() & !(least ^ greatest);
    let signs = (a.signs.min(b.signs) - 1).max(1);
    Bits { zeros: known & !least, ones: known & least, signs, width: a.width }
}

/// The factors' trailing zeros add up, and so do their significant bits.
fn product(a: Bits, b: Bits) -> Bits {
    let width = a.width;
    let high_zeros = Bits::at_most(a.max().saturating_mul(b.max()), width).zeros;
    let low_zeros = lowest(a.zeros.trailing_ones() + b.zeros.trailing_ones(), width);
    let signs = (a.signs + b.signs).saturating_sub(width + 1).max(1);
    Bits { zeros: high_zeros | low_zeros, ones: 0, signs, width }
}

/// `n` is below the width.
fn shift(op: BinaryOp, a: Bits, n: u32) -> Bits {
    let width = a.width;
    let with_sign = |bits| (sign_extend(bits, width) >> n) as u64;
    let (zeros, ones, signs) = match op {
        BinaryOp::Shl => (!(a.max() << n), a.ones << n, a.signs.saturating_sub(n)),
        BinaryOp::LShr => (!(a.max() >> n), a.ones >> n, 1),
        _ => (with_sign(a.zeros), with_sign(a.ones), a.signs + n),
    };
    let mask = low_bits(width);
    Bits { zeros: zeros & mask, ones: ones & mask, signs: signs.clamp(1, width), width }
}

/// `trunc`, `zext` or `sext` to that width.
pub fn resize(op: CastOp, a: Bits, width: u32) -> Bits {
    let mask = low_bits(width);
    if op == CastOp::ZExt {
        return Bits { zeros: !a.max() & mask, ones: a.ones, signs: 1, width };
    }
    let resized = |bits| sign_extend(bits, a.width) as u64 & mask;
    let signs = (a.signs + width).saturating_sub(a.width).max(1);
    Bits { zeros: resized(a.zeros), ones: resized(a.ones), signs, width }
}

/// The arguments that the intrinsic does not have are unknown.
pub fn intrinsic(which: MathIntrinsic, [a, b, c]: [Bits; 3]) -> Option<Bits> {
    use MathIntrinsic::*;
    let width = a.width;
    Some(match which {
        UMin => Bits::at_most(a.max().min(b.max()), width),
        SMax if a.is_non_negative() || b.is_non_negative() => {
            Bits::at_most(a.signed_max().max(b.signed_max()) as u64, width)
        }
        UMax | SMin | SMax => a.either(b),
        Ctpop | Ctlz | Cttz => Bits::at_most(width.into(), width),
        Bswap if width.is_multiple_of(16) => {
            let swapped = |bits: u64| bits.swap_bytes() >> (64 - width);
            Bits { zeros: swapped(a.zeros), ones: swapped(a.ones), signs: 1, width }
        }
        Fshl => match (c.constant()? % u64::from(width)) as u32 {
            0 => a,
            n => {
                let high = shift(BinaryOp::Shl, a, n);
                binary(BinaryOp::Or, high, shift(BinaryOp::LShr, b, width - n))?
            }
        },
        _ => return None,
    })
}
