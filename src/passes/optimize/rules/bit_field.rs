//! Chains of masks, logical shifts and rotations by constants. Each is a rotation and then a mask.

use super::{Rewriter, Rule, Shape, Step};
use crate::ir::MathIntrinsic;
use crate::ir::{BinaryOp::*, Flags, Value, low_bits};

const MAX_LINKS: usize = 3;

/// `rotate_left(source, rotation) & mask`
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub source: Value,
    pub rotation: u32,
    pub mask: u64,
    /// The bits that flags promise to be zero even without the mask.
    zeros: u64,
}

pub(super) fn rotate_left(bits: u64, n: u32, width: u32) -> u64 {
    if n == 0 { bits } else { (bits << n | bits >> (width - n)) & low_bits(width) }
}

impl Rewriter<'_> {
    /// The one instruction behind a value, as a field.
    #[inline]
    pub(super) fn field(&self, value: Value) -> Option<Field> {
        let (width, ones) = (self.width, self.ones());
        let (source, rotation, mask, lossless) = match self.shape(value) {
            Shape::Binary(And, x, c) => (x, 0, self.bits(c)?, Flags::empty()),
            Shape::Binary(Shl, x, n) => {
                self.shift_amount(n).map(|n| (x, n, ones << n & ones, Flags::NUW))?
            }
            Shape::Binary(LShr, x, n) => {
                self.shift_amount(n).map(|n| (x, (width - n) % width, ones >> n, Flags::EXACT))?
            }
            Shape::Other => match self.intrinsic_call(value)? {
                (MathIntrinsic::Fshl, &[x, y, n]) if x == y => {
                    (x, self.shift_amount(n)?, ones, Flags::empty())
                }
                _ => return None,
            },
            _ => return None,
        };
        let zeros = if self.flags_of(value).intersects(lossless) { ones & !mask } else { 0 };
        Some(Field { source, rotation, mask, zeros })
    }

    /// Shortens the chain that ends in the instruction.
    pub(super) fn bit_field(&mut self) -> Step {
        let width = self.width;
        let mut field = self.field(self.inst.into())?;
        let (mut freed, mut is_dying) = (1, true);
        for _ in 0..MAX_LINKS {
            let inner = self.field(field.source)?;
            is_dying &= self.is_single(field.source);
            freed += u32::from(is_dying);
            let passed = rotate_left(inner.mask, field.rotation, width);
            field = Field {
                source: inner.source,
                rotation: (field.rotation + inner.rotation) % width,
                mask: field.mask & passed,
                // An outer flag says nothing of the bits that the inner mask cleared.
                zeros: field.zeros & passed | rotate_left(inner.zeros, field.rotation, width),
            };
            if let Some(step) = self.become_field(field, freed) {
                return Some(step);
            }
        }
        None
    }

    /// Builds the field if that takes one instruction, or fewer than `freed`.
    fn become_field(&mut self, field: Field, freed: u32) -> Step {
        let (width, ones, Field { source, rotation, .. }) = (self.width, self.ones(), field);
        let possible = rotate_left(self.evident(source, width).max(), rotation, width);
        let matters = possible & !field.zeros;
        let mask = field.mask & matters;
        if mask == 0 {
            return self.replace_by_bits(Rule::EmptyField, 0);
        }
        if rotation == 0 {
            return match mask == matters {
                true => self.replace(Rule::WholeField, source),
                false => self.become_constant_op(Rule::FieldToMask, And, source, field.mask),
            };
        }
        let high = ones << rotation & ones;
        let (op, n, kept) = match mask {
            _ if mask & !high == 0 => (Shl, rotation, high),
            _ if mask & high == 0 => (LShr, width - rotation, ones & !high),
            _ if field.mask == ones => {
                let n = self.constant(self.ty, rotation.into());
                return self.become_call(
                    Rule::Rotations,
                    MathIntrinsic::Fshl,
                    &[source, source, n],
                );
            }
            _ => return None,
        };
        if kept & matters == mask {
            return self.become_constant_op(Rule::FieldToShift, op, source, n.into());
        }
        (freed > 2).then_some(())?;
        let shifted = self.emit_with_constant(op, source, n.into());
        self.become_constant_op(Rule::FieldToShiftAndMask, And, shifted, mask)
    }
}
