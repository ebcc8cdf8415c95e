//! A test of one bit of a number that was made from a comparison.
//!
//! ```text
//! (((sext c ^ x) << 2) + 4) & 4 == 0    =>    c ^ (x & 1 != 0)
//! ```
//!
//! OpenCL's comparisons of vectors give masks, from which programs compute the lanes to select or to
//! shuffle. The bit is followed back through the operations that only move it or flip it.

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp::*, CastOp::SExt, Flags, IntPredicate, Op, Value};

const MAX_STEPS: usize = 4;

/// One bit of each lane of a value.
#[derive(Clone, Copy)]
struct Bit {
    of: Value,
    position: u32,
}

impl Rewriter<'_> {
    /// `x & (1 << position) predicate 0`, for `==` or `!=`, where nothing else uses the `and`.
    pub(super) fn test_mask_bit(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        position: u32,
    ) -> Rewrite {
        let mut bit = Bit { of: x, position };
        let mut constant_term = None;
        for _ in 0..MAX_STEPS {
            if let Some((condition, other)) = self.split_off_mask(bit.of) {
                let terms = other.map(|of| Bit { of, ..bit }).into_iter().chain(constant_term);
                return self.become_parity(predicate, condition, terms);
            }
            bit = match self.pattern(bit.of) {
                Binary(Shl, y, amount) => {
                    let position = u64::from(bit.position).checked_sub(self.literal(amount)?)?;
                    Bit { of: y, position: position as u32 }
                }
                Binary(Add, y, c) if c.is_const() && constant_term.is_none() => {
                    // No carry may reach the bit.
                    let width = self.width_of(y)?;
                    if self.known_bits(y, width).max().trailing_zeros() < bit.position {
                        return None;
                    }
                    constant_term = Some(Bit { of: c, ..bit });
                    Bit { of: y, ..bit }
                }
                _ => return None,
            };
        }
        None
    }

    /// `c` of `sext c`, or `c` and `x` of `sext c ^ x`, for a boolean `c`.
    fn split_off_mask(&self, value: Value) -> Option<(Value, Option<Value>)> {
        let condition_of = |mask| self.extended_bool(SExt, mask);
        match self.pattern(value) {
            Binary(Xor, a, b) if let Some(condition) = condition_of(a) => {
                Some((condition, Some(b)))
            }
            Binary(Xor, a, b) => Some((condition_of(b)?, Some(a))),
            _ => Some((condition_of(value)?, None)),
        }
    }

    /// Compares with zero the `xor` of a boolean and some bits.
    fn become_parity(
        &mut self,
        predicate: IntPredicate,
        condition: Value,
        bits: impl Iterator<Item = Bit>,
    ) -> Rewrite {
        let mut flipped = self.constant(self.ty, (predicate == IntPredicate::Eq).into());
        for Bit { of, position } in bits {
            let masked = self.emit_with_constant(And, of, 1 << position);
            let zero = self.constant(self.type_of(of), 0);
            let is_set = Op::ICmp(IntPredicate::Ne);
            let is_set = self.emit(is_set, self.ty, Flags::empty(), &[masked, zero]);
            flipped = self.emit_binary(Xor, is_set, flipped);
        }
        self.become_binary(Rule::MaskBit, Xor, condition, flipped)
    }
}
