//! The integers that a comparison with a constant accepts.

use crate::ir::{IntPredicate, IntPredicate::*, low_bits};

/// `length` consecutive integers, which may wrap around.
#[derive(Clone, Copy)]
pub struct Interval {
    start: u64,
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
        match predicate {
            Eq => Interval::new(c, 1, width),
            Ult | Slt => Interval::new(least, (c ^ least).into(), width),
            Ule | Sle => Interval::new(least, u128::from(c ^ least) + 1, width),
            _ => Interval::accepted(predicate.inverse(), c, width).complement(),
        }
    }

    pub fn start(self) -> u64 {
        self.start
    }

    pub fn length(self) -> u128 {
        self.length
    }

    fn end(self) -> u64 {
        self.start.wrapping_add(self.length as u64) & low_bits(self.width)
    }

    pub fn is_full(self) -> bool {
        self.length == 1 << self.width
    }

    /// Whether every member of `other` is one of this interval too.
    pub fn contains(self, other: Interval) -> bool {
        let from = u128::from(other.before_adding(self.start).start);
        self.is_full() || other.length == 0 || from + other.length <= self.length
    }

    pub fn complement(self) -> Interval {
        Interval::new(self.end(), (1 << self.width) - self.length, self.width)
    }

    /// Every `x` for which `x + c` lies in the interval.
    pub fn before_adding(self, c: u64) -> Interval {
        Interval::new(self.start.wrapping_sub(c), self.length, self.width)
    }

    /// Every `x` for which `c - x` lies in the interval.
    pub fn before_subtracting_from(self, c: u64) -> Interval {
        Interval::new(c.wrapping_sub(self.end()).wrapping_add(1), self.length, self.width)
    }

    /// `None` if there are two pieces.
    pub fn intersection(self, other: Interval) -> Option<Interval> {
        if self.is_full() || other.is_full() {
            return Some(if self.is_full() { other } else { self });
        }
        let from = u128::from(other.before_adding(self.start).start);
        let straight = (from + other.length).min(self.length).saturating_sub(from);
        let wrapped = (from + other.length).saturating_sub(1 << self.width).min(self.length);
        match (straight, wrapped) {
            (_, 0) => Some(Interval { length: straight, ..other }),
            (0, _) => Some(Interval { length: wrapped, ..self }),
            _ => None,
        }
    }

    pub fn union(self, other: Interval) -> Option<Interval> {
        Some(self.complement().intersection(other.complement())?.complement())
    }

    /// Every `x` of that width whose extension lies in the interval.
    pub fn before_extending(self, width: u32, is_signed: bool) -> Option<Interval> {
        let least = if is_signed { u64::MAX << (width - 1) } else { 0 };
        let image = Interval::new(least, 1 << width, self.width);
        let cut = |part: Interval| Interval::new(part.start, part.length, width);
        let outside = || Some(cut(self.complement().intersection(image)?).complement());
        self.intersection(image).map(cut).or_else(outside)
    }

    /// The one strict comparison that accepts just this interval, which is neither empty nor full.
    pub fn as_comparison(self) -> Option<(IntPredicate, u64)> {
        let (ones, sign) = (low_bits(self.width), 1 << (self.width - 1));
        let (start, end) = (self.start, self.end());
        let before = start.wrapping_sub(1) & ones;
        Some(match (start, end) {
            _ if self.length == 1 => (Eq, start),
            _ if self.length == ones.into() => (Ne, end),
            _ if start == sign => (Slt, end),
            _ if end == sign => (Sgt, before),
            (0, _) => (Ult, end),
            (_, 0) => (Ugt, before),
            _ => return None,
        })
    }
}
