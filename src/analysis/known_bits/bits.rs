//! What is known of the bits of one value, and what follows from that.

use crate::ir::{IntPredicate, low_bits, sign_extend};

/// What is known of an integer of at most 64 bits, or of all lanes of a vector of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    /// The bits that are always 0.
    pub zeros: u64,
    /// The bits that are always 1.
    pub ones: u64,
    /// How many of the highest bits are equal: at least 1.
    pub signs: u32,
    pub width: u32,
}

impl Bits {
    #[inline]
    pub fn unknown(width: u32) -> Bits {
        Bits { zeros: 0, ones: 0, signs: 1, width }
    }

    #[inline]
    pub fn exactly(value: u64, width: u32) -> Bits {
        Bits { zeros: !value & low_bits(width), ones: value, signs: 1, width }.tightened()
    }

    /// A number from 0 to `limit`.
    pub(super) fn at_most(limit: u64, width: u32) -> Bits {
        let possible = u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0);
        Bits { zeros: !possible & low_bits(width), ..Bits::unknown(width) }
    }

    /// What is known of a value that is one of the two.
    pub(super) fn either(self, other: Bits) -> Bits {
        let signs = self.signs.min(other.signs);
        Bits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, signs, ..self }
    }

    /// Makes the count of sign bits agree with the known bits.
    #[inline]
    pub(super) fn tightened(self) -> Bits {
        let leading = |bits: u64| (bits << (64 - self.width)).leading_ones();
        Bits { signs: self.signs.max(leading(self.zeros)).max(leading(self.ones)), ..self }
    }

    /// The set of bits that are known.
    #[inline]
    pub fn known(self) -> u64 {
        self.zeros | self.ones
    }

    #[inline]
    pub fn constant(self) -> Option<u64> {
        (self.known() == low_bits(self.width)).then_some(self.ones)
    }

    #[inline]
    pub fn min(self) -> u64 {
        self.ones
    }

    /// Also the set of bits that may be one.
    #[inline]
    pub fn max(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    pub fn signed_min(self) -> i64 {
        let by_bits = self.min() | self.sign_bit() & self.max();
        let by_signs = -1 << (self.width - self.signs);
        sign_extend(by_bits, self.width).max(by_signs)
    }

    pub fn signed_max(self) -> i64 {
        let by_bits = self.max() & !self.sign_bit() | self.min();
        let by_signs = !(-1 << (self.width - self.signs));
        sign_extend(by_bits, self.width).min(by_signs)
    }

    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.zeros & self.sign_bit() != 0
    }

    /// Whether the value is the zero extension of its low `width` bits.
    pub fn fits_unsigned(self, width: u32) -> bool {
        self.max() <= low_bits(width)
    }

    /// Whether the value is the sign extension of its low `width` bits.
    pub fn fits_signed(self, width: u32) -> bool {
        self.signs + width > self.width
    }

    /// The result of `self predicate other`, if the known bits decide it.
    pub fn compare(self, predicate: IntPredicate, other: Bits) -> Option<bool> {
        use IntPredicate::*;
        let (always, never) = match predicate {
            Eq => (false, self.ones & other.zeros | self.zeros & other.ones != 0),
            Ult => (self.max() < other.min(), self.min() >= other.max()),
            Slt => {
                (self.signed_max() < other.signed_min(), self.signed_min() >= other.signed_max())
            }
            Ugt | Sgt => return other.compare(predicate.swapped(), self),
            Ne | Uge | Ule | Sge | Sle => {
                return self.compare(predicate.inverse(), other).map(|holds| !holds);
            }
        };
        (always || never).then_some(always)
    }
}
