//! Simplifying a value for a user that looks at only some of its bits.

use super::{Rewriter, Shape::*};
use crate::ir::{BinaryOp::*, Value, low_bits};

/// How many levels of instructions without other users may be rebuilt.
const MAX_DEPTH: u32 = 2;

impl Rewriter<'_> {
    /// A simpler value that agrees with `value` in the `demanded` bits. The user must drop its
    /// flags, as the other bits change.
    #[inline]
    pub(super) fn simpler_for(&mut self, value: Value, demanded: u64, width: u32) -> Option<Value> {
        self.simpler_within(value, demanded, width, MAX_DEPTH)
    }

    fn simpler_within(
        &mut self,
        value: Value,
        demanded: u64,
        width: u32,
        depth: u32,
    ) -> Option<Value> {
        let Binary(op, a, b) = self.shape(value) else { return None };
        if demanded == 0 || demanded == low_bits(width) {
            return None;
        }
        // Carries move upwards only.
        let up_to_highest = u64::MAX >> demanded.leading_zeros();
        let amount = self.bits(b).filter(|&n| n < width.into());
        let passed_on = match op {
            And | Or | Xor => demanded,
            Add | Sub | Mul if up_to_highest != low_bits(width) => up_to_highest,
            Shl => demanded >> amount?,
            LShr => demanded << amount? & low_bits(width),
            AShr => {
                let is_low = demanded <= low_bits(width) >> amount?;
                return match self.shape(a) {
                    Binary(Shl, x, n) if n == b && is_low => Some(x),
                    _ => None,
                };
            }
            _ => return None,
        };
        let neutral = |this: &mut Self, operand| {
            let bits = this.evident(operand, width);
            passed_on & !(if op == And { bits.ones } else { bits.zeros }) == 0
        };
        if matches!(op, And | Or | Xor | Add | Sub) && neutral(self, b) {
            return Some(a);
        }
        if matches!(op, Or | Xor | Add) && neutral(self, a) {
            return Some(b);
        }
        (depth > 0 && self.is_single(value)).then_some(())?;
        if let Some(a) = self.simpler_within(a, passed_on, width, depth - 1) {
            return Some(self.emit_binary(op, a, b));
        }
        (!matches!(op, Shl | LShr)).then_some(())?;
        let b = self.simpler_within(b, passed_on, width, depth - 1)?;
        Some(self.emit_binary(op, a, b))
    }
}
