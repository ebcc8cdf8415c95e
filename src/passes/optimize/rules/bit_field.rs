//! Chains of masks, logical shifts and rotations by constants.
//!
//! ```text
//! ((x >>u 8) & 0xff) << 8  =>  x & 0xff00
//! ```
//!
//! Each link is a rotation and then a mask, and so is any chain of them. So the chain is reduced to
//! that form, and built again if that is shorter.

use super::{InstPattern, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp::*, Flags, MathIntrinsic, Value, low_bits};

const MAX_LINKS: usize = 3;

/// `rotate_left(source, rotation) & mask`
#[derive(Clone, Copy)]
pub(super) struct BitField {
    pub source: Value,
    pub rotation: u32,
    pub mask: u64,
    /// The bits that flags promise to be zero even without the mask.
    promised_zeros: u64,
}

impl BitField {
    /// The same field in terms of `inner`, which is its source.
    fn after(self, inner: BitField, width: u32) -> BitField {
        let passed = rotate_left(inner.mask, self.rotation, width);
        BitField {
            source: inner.source,
            rotation: (self.rotation + inner.rotation) % width,
            mask: self.mask & passed,
            // An outer flag says nothing of the bits that the inner mask cleared.
            promised_zeros: self.promised_zeros & passed
                | rotate_left(inner.promised_zeros, self.rotation, width),
        }
    }
}

pub(super) fn rotate_left(bits: u64, n: u32, width: u32) -> u64 {
    if n == 0 { bits } else { (bits << n | bits >> (width - n)) & low_bits(width) }
}

impl Rewriter<'_> {
    /// The one instruction behind a value, as a field.
    #[inline]
    pub(super) fn as_bit_field(&self, value: Value) -> Option<BitField> {
        let ones = self.all_ones();
        // `lossless` is the flag that says that no bit is shifted out.
        let field = |source, rotation, mask: u64, lossless| {
            let is_lossless = self.flags_of(value).intersects(lossless);
            let promised_zeros = if is_lossless { ones & !mask } else { 0 };
            Some(BitField { source, rotation, mask, promised_zeros })
        };
        match self.pattern(value) {
            InstPattern::Binary(And, x, c) => field(x, 0, self.literal(c)?, Flags::empty()),
            InstPattern::Binary(Shl, x, n) => {
                let n = self.shift_amount(n)?;
                field(x, n, ones << n & ones, Flags::NUW)
            }
            InstPattern::Binary(LShr, x, n) => {
                let n = self.shift_amount(n)?;
                field(x, (self.width - n) % self.width, ones >> n, Flags::EXACT)
            }
            InstPattern::Other => match self.intrinsic_call(value)? {
                (MathIntrinsic::Fshl, &[x, y, n]) if x == y => {
                    field(x, self.shift_amount(n)?, ones, Flags::empty())
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Shortens the chain that ends in the instruction.
    pub(super) fn bit_field(&mut self) -> Rewrite {
        let mut field = self.as_bit_field(self.inst.into())?;
        let mut freed = 1;
        let mut is_dying = true;
        for _ in 0..MAX_LINKS {
            let inner = self.as_bit_field(field.source)?;
            is_dying &= self.has_one_use(field.source);
            freed += u32::from(is_dying);
            field = field.after(inner, self.width);
            if let Some(outcome) = self.become_bit_field(field, freed) {
                return Some(outcome);
            }
        }
        None
    }

    /// Builds the field if that takes one instruction, or fewer than `freed`.
    fn become_bit_field(&mut self, field: BitField, freed: u32) -> Rewrite {
        let BitField { source, rotation, .. } = field;
        let source_bits = self.cheap_known_bits(source, self.width).max();
        // Only the bits that may be one need a mask.
        let possible = rotate_left(source_bits, rotation, self.width) & !field.promised_zeros;
        let mask = field.mask & possible;
        // =>  0
        if mask == 0 {
            return self.replace_by_bits(Rule::EmptyField, 0);
        }
        // =>  x
        if rotation == 0 && mask == possible {
            return self.replace(Rule::WholeField, source);
        }
        // =>  x & C
        if rotation == 0 {
            return self.become_constant_op(Rule::FieldToMask, And, source, field.mask);
        }
        // A rotation moves some bits up and the others down. A shift can do one of the two.
        let moved_up = self.all_ones() << rotation & self.all_ones();
        let moved_down = self.all_ones() & !moved_up;
        let (shift, amount, shift_mask) = match mask {
            _ if mask & moved_down == 0 => (Shl, rotation, moved_up),
            _ if mask & moved_up == 0 => (LShr, self.width - rotation, moved_down),
            // =>  rotate(x, n)
            _ if field.mask == self.all_ones() => {
                let arguments = [source, source, self.constant(self.ty, rotation.into())];
                return self.become_call(Rule::Rotations, MathIntrinsic::Fshl, &arguments);
            }
            _ => return None,
        };
        // =>  x << n
        if shift_mask & possible == mask {
            return self.become_constant_op(Rule::FieldToShift, shift, source, amount.into());
        }
        // =>  (x << n) & C
        if freed > 2 {
            let shifted = self.emit_with_constant(shift, source, amount.into());
            return self.become_constant_op(Rule::FieldToShiftAndMask, And, shifted, mask);
        }
        None
    }
}
