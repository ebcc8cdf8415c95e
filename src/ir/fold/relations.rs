//! A predicate as the set of relations that it accepts, so that predicates combine as sets do.

use crate::ir::{FloatPredicate, IntPredicate};

bitflags::bitflags! {
    /// How a left operand may relate to a right one. Exactly one holds of any two numbers.
    ///
    /// The bits are those by which LLVM numbers its float predicates.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Relations: u8 {
        const EQUAL = 1;
        const GREATER = 1 << 1;
        const LESS = 1 << 2;
        /// One of two floats is a NaN.
        const UNORDERED = 1 << 3;
    }
}

impl Relations {
    /// The sets of a signed and an unsigned predicate are about different orders, and must not be
    /// mixed: see [`share_an_order`](Relations::share_an_order).
    #[inline]
    pub fn of_int(predicate: IntPredicate) -> Relations {
        use IntPredicate::*;
        match predicate {
            Eq => Relations::EQUAL,
            Ne => Relations::LESS | Relations::GREATER,
            Ugt | Sgt => Relations::GREATER,
            Uge | Sge => Relations::GREATER | Relations::EQUAL,
            Ult | Slt => Relations::LESS,
            Ule | Sle => Relations::LESS | Relations::EQUAL,
        }
    }

    #[inline]
    pub fn of_float(predicate: FloatPredicate) -> Relations {
        Relations::from_bits_retain(predicate as u8)
    }

    /// Whether the sets of two predicates can be compared. Equality is the same in either order.
    #[inline]
    pub fn share_an_order(first: IntPredicate, second: IntPredicate) -> bool {
        first.is_equality() || second.is_equality() || first.is_signed() == second.is_signed()
    }

    /// `None` if the set accepts all pairs of integers, or none.
    pub fn int_predicate(self, is_signed: bool) -> Option<IntPredicate> {
        IntPredicate::ALL.iter().copied().find(|&predicate| {
            let has_order = predicate.is_equality() || predicate.is_signed() == is_signed;
            has_order && Relations::of_int(predicate) == self
        })
    }

    pub fn float_predicate(self) -> FloatPredicate {
        FloatPredicate::ALL[usize::from(self.bits())]
    }
}
