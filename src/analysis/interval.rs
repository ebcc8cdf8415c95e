//! Ranges of integers, as LLVM's `ConstantRange`: what a comparison with a constant accepts.
//!
//! The integers of one width form a circle, and an interval is an arc of it. So one type serves
//! signed and unsigned comparisons, `x != C`, and sums that wrap. Every operation is exact: where
//! the result would be two arcs, there is none.

use crate::ir::{IntPredicate, IntPredicate::*, low_bits};

/// `length` consecutive integers of at most 64 bits, which may wrap around.
#[derive(Clone, Copy)]
pub struct Interval {
    start: u64,
    /// From 0 to 2^width.
    length: u128,
    width: u32,
}

impl Interval {
    pub fn new(start: u64, length: u128, width: u32) -> Interval {
        Interval { start: start & low_bits(width), length, width }
    }

    /// Every `x` for which `x predicate c` holds.
    pub fn accepted(predicate: IntPredicate, c: u64, width: u32) -> Interval {
        let least = if predicate.is_signed() { 1 << (width - 1) } else { 0 };
        let count_below_c = u128::from(c ^ least);
        match predicate {
            Eq => Interval::new(c, 1, width),
            Ult | Slt => Interval::new(least, count_below_c, width),
            Ule | Sle => Interval::new(least, count_below_c + 1, width),
            Ne | Uge | Sge | Ugt | Sgt => {
                Interval::accepted(predicate.inverse(), c, width).complement()
            }
        }
    }

    pub fn start(self) -> u64 {
        self.start
    }

    pub fn length(self) -> u128 {
        self.length
    }

    /// The first integer after the interval.
    fn end(self) -> u64 {
        self.start.wrapping_add(self.length as u64) & low_bits(self.width)
    }

    /// How many integers of this width there are.
    fn circle(self) -> u128 {
        1 << self.width
    }

    /// How far round the circle `other` starts after this one.
    fn distance_to(self, other: Interval) -> u128 {
        (other.start.wrapping_sub(self.start) & low_bits(self.width)).into()
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    pub fn is_full(self) -> bool {
        self.length == self.circle()
    }

    /// Whether every member of `other` is one of this interval too.
    pub fn contains(self, other: Interval) -> bool {
        self.is_full() || other.is_empty() || self.distance_to(other) + other.length <= self.length
    }

    pub fn complement(self) -> Interval {
        Interval::new(self.end(), self.circle() - self.length, self.width)
    }

    /// `None` if there are two pieces.
    pub fn intersection(self, other: Interval) -> Option<Interval> {
        if self.is_full() || other.is_full() {
            return Some(if self.is_full() { other } else { self });
        }
        // Counted from this interval's start, `other` may begin inside it, and may also go all the
        // way round and end inside it.
        let other_start = self.distance_to(other);
        let other_end = other_start + other.length;
        let from_other_start = other_end.min(self.length).saturating_sub(other_start);
        let from_own_start = other_end.saturating_sub(self.circle()).min(self.length);
        match (from_other_start, from_own_start) {
            (length, 0) => Some(Interval { length, ..other }),
            (0, length) => Some(Interval { length, ..self }),
            _ => None,
        }
    }

    /// `None` if there are two pieces.
    pub fn union(self, other: Interval) -> Option<Interval> {
        Some(self.complement().intersection(other.complement())?.complement())
    }

    /// Every `x` for which `x + c` lies in the interval.
    pub fn before_adding(self, c: u64) -> Interval {
        Interval::new(self.start.wrapping_sub(c), self.length, self.width)
    }

    /// Every `x` for which `c - x` lies in the interval.
    pub fn before_subtracting_from(self, c: u64) -> Interval {
        Interval::new(c.wrapping_sub(self.end()).wrapping_add(1), self.length, self.width)
    }

    /// Every `x` of that width whose extension lies in the interval.
    pub fn before_extending(self, width: u32, is_signed: bool) -> Option<Interval> {
        let least = if is_signed { u64::MAX << (width - 1) } else { 0 };
        let extensions = Interval::new(least, 1 << width, self.width);
        let narrowed = |part: Interval| Interval::new(part.start, part.length, width);
        match self.intersection(extensions) {
            Some(inside) => Some(narrowed(inside)),
            // Two pieces at the ends of the extensions meet again in the narrow type.
            None => Some(narrowed(self.complement().intersection(extensions)?).complement()),
        }
    }

    /// The one strict comparison that accepts just this interval, which is neither empty nor full.
    pub fn as_comparison(self) -> Option<(IntPredicate, u64)> {
        let least_signed = 1 << (self.width - 1);
        let end = self.end();
        let before_start = self.start.wrapping_sub(1) & low_bits(self.width);
        Some(match self.length {
            1 => (Eq, self.start),
            length if length == self.circle() - 1 => (Ne, end),
            _ if self.start == least_signed => (Slt, end),
            _ if end == least_signed => (Sgt, before_start),
            _ if self.start == 0 => (Ult, end),
            _ if end == 0 => (Ugt, before_start),
            _ => return None,
        })
    }
}
