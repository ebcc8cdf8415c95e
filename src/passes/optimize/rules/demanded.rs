//! Demanded bits: simplifying a value for a user that looks at only some of its bits.
//!
//! ```text
//! ((x | 0x100) + y) & 0xff  =>  (x + y) & 0xff
//! ```

use super::{InstPattern::*, Rewriter};
use crate::ir::{BinaryOp, BinaryOp::*, Value, low_bits};

/// How many levels of instructions without other users may be rebuilt.
const MAX_DEPTH: u32 = 2;

/// The bits of a value that its user looks at.
#[derive(Clone, Copy)]
struct Demand {
    bits: u64,
    width: u32,
}

impl Demand {
    fn is_total(self) -> bool {
        self.bits == low_bits(self.width)
    }

    /// What `op` then needs of its operands. `amount` is the right one, if that is a valid shift.
    fn through(self, op: BinaryOp, amount: Option<u64>) -> Option<Demand> {
        let bits = match op {
            And | Or | Xor => self.bits,
            // Carries move upwards only.
            Add | Sub | Mul => {
                let up_to_highest = Demand { bits: u64::MAX >> self.bits.leading_zeros(), ..self };
                return (!up_to_highest.is_total()).then_some(up_to_highest);
            }
            Shl => self.bits >> amount?,
            LShr => self.bits << amount? & low_bits(self.width),
            _ => return None,
        };
        Some(Demand { bits, ..self })
    }
}

impl Rewriter<'_> {
    /// A simpler value that agrees with `value` in the `demanded` bits. The user must drop its
    /// flags, as the other bits change.
    #[inline]
    pub(super) fn simpler_for(&mut self, value: Value, demanded: u64, width: u32) -> Option<Value> {
        self.simpler_within(value, Demand { bits: demanded, width }, MAX_DEPTH)
    }

    fn simpler_within(&mut self, value: Value, demand: Demand, depth: u32) -> Option<Value> {
        let Binary(op, a, b) = self.pattern(value) else { return None };
        if demand.bits == 0 || demand.is_total() {
            return None;
        }
        let amount = self.literal(b).filter(|&n| n < demand.width.into());
        // (x << n) >>s n  =>  x, if the high n bits are not demanded
        if op == AShr {
            let is_low = demand.bits <= low_bits(demand.width) >> amount?;
            return match self.pattern(a) {
                Binary(Shl, x, n) if n == b && is_low => Some(x),
                _ => None,
            };
        }
        let inner = demand.through(op, amount)?;
        // x op y  =>  x, if y changes no demanded bit
        if matches!(op, And | Or | Xor | Add | Sub) && self.is_neutral(op, b, inner) {
            return Some(a);
        }
        // x op y  =>  y, likewise
        if matches!(op, Or | Xor | Add) && self.is_neutral(op, a, inner) {
            return Some(b);
        }
        // x op y  =>  the same with a simpler operand
        if depth == 0 || !self.has_one_use(value) {
            return None;
        }
        if let Some(a) = self.simpler_within(a, inner, depth - 1) {
            return Some(self.emit_binary(op, a, b));
        }
        if matches!(op, Shl | LShr) {
            return None;
        }
        let b = self.simpler_within(b, inner, depth - 1)?;
        Some(self.emit_binary(op, a, b))
    }

    /// Whether an operand of `op` leaves the demanded bits of the other one as they are.
    fn is_neutral(&mut self, op: BinaryOp, operand: Value, demand: Demand) -> bool {
        let bits = self.cheap_known_bits(operand, demand.width);
        let neutral = if op == And { bits.ones } else { bits.zeros };
        demand.bits & !neutral == 0
    }
}
