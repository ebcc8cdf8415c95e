//! Computing the operand of a `trunc` in the narrow type, which undoes C's integer promotion.
//!
//! ```text
//! trunc (zext x + zext y)  =>  x + y
//! ```
//!
//! A first search finds what that costs, and a second one builds it.

use smallvec::SmallVec;

use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp::*, Flags, Op, Value, low_bits};

const MAX_DEPTH: u32 = 4;

/// What it takes to have a value in the narrow type.
#[derive(Clone, Copy, Default)]
struct NarrowingCost {
    /// The change in the number of instructions.
    growth: i32,
    /// Whether an extension loses a user, so that it may die later.
    skips_extension: bool,
}

const NEW_TRUNC: NarrowingCost = NarrowingCost { growth: 1, skips_extension: false };

impl NarrowingCost {
    fn beats_trunc(self) -> bool {
        self.growth < 1 || self.growth == 1 && self.skips_extension
    }
}

impl Rewriter<'_> {
    /// `trunc (x op y)  =>  trunc x op trunc y`, where those two are free
    pub(super) fn narrow(&mut self, value: Value) -> Rewrite {
        if !self.capabilities().allows_int_width(self.width) {
            return None;
        }
        self.rebuilding_cost(value, MAX_DEPTH)?;
        let (op, operands) = self.narrowed_operation(value, MAX_DEPTH);
        self.rewrite(Rule::Narrow, op, &operands)
    }

    /// The cost of repeating the instruction in the narrow type, if that gives the same low bits
    /// and is better than a `trunc` of it.
    fn rebuilding_cost(&mut self, value: Value, depth: u32) -> Option<NarrowingCost> {
        if depth == 0 || !self.has_one_use(value) {
            return None;
        }
        let wide = self.width_of(value)?;
        let (a, b) = match self.pattern(value) {
            Binary(And | Or | Xor, a, b) | Select(_, a, b) => (a, b),
            _ if self.width == 1 => return None,
            Binary(Add | Sub | Mul, a, b) => (a, b),
            Binary(op, a, b) if self.high_bits_do_not_matter(op, a, b, wide) => (a, b),
            _ => return None,
        };
        let left = self.narrowing_cost(a, depth - 1);
        let right = self.narrowing_cost(b, depth - 1);
        let total = NarrowingCost {
            growth: left.growth + right.growth,
            skips_extension: left.skips_extension || right.skips_extension,
        };
        total.beats_trunc().then_some(total)
    }

    /// Whether a shift or a division of width `wide` has the same low bits in the narrow type.
    fn high_bits_do_not_matter(&mut self, op: BinaryOp, a: Value, b: Value, wide: u32) -> bool {
        let narrow = self.width;
        let left = self.known_bits(a, wide);
        let right = self.known_bits(b, wide);
        let is_short_shift = right.max() < narrow.into();
        match op {
            Shl => is_short_shift,
            // The bits that are shifted in from above are zero.
            LShr => {
                is_short_shift && left.max() >> narrow & low_bits(right.max().max(1) as u32) == 0
            }
            AShr => is_short_shift && left.fits_signed(narrow),
            UDiv | URem => left.fits_unsigned(narrow) && right.fits_unsigned(narrow),
            // The least number over -1 overflows only in the narrow type.
            SDiv | SRem => {
                left.fits_signed(narrow) && right.fits_signed(narrow) && right.zeros != 0
            }
            _ => false,
        }
    }

    fn narrowing_cost(&mut self, value: Value, depth: u32) -> NarrowingCost {
        let freed = i32::from(self.has_one_use(value));
        match self.pattern(value) {
            _ if self.literal(value).is_some() => NarrowingCost::default(),
            Cast(ZExt | SExt, x) if self.type_of(x) == self.ty => {
                NarrowingCost { growth: -freed, skips_extension: true }
            }
            // The `trunc` merges with this cast.
            Cast(ZExt | SExt | Trunc, _) => NarrowingCost { growth: 1 - freed, ..NEW_TRUNC },
            _ => self.rebuilding_cost(value, depth).unwrap_or(NEW_TRUNC),
        }
    }

    /// The narrow form of an instruction that has a [`rebuilding_cost`](Self::rebuilding_cost).
    fn narrowed_operation(&mut self, value: Value, depth: u32) -> (Op, SmallVec<[Value; 3]>) {
        let mut operands = SmallVec::new();
        let (op, wide_operands) = match self.pattern(value) {
            Binary(op, a, b) => (Op::Binary(op), [a, b]),
            Select(condition, a, b) => {
                operands.push(condition);
                (Op::Select, [a, b])
            }
            _ => unreachable!("nothing else has a cost"),
        };
        for operand in wide_operands {
            operands.push(self.narrowed(operand, depth - 1));
        }
        (op, operands)
    }

    fn narrowed(&mut self, value: Value, depth: u32) -> Value {
        match self.pattern(value) {
            _ if let Some(bits) = self.literal(value) => self.constant(self.ty, bits),
            Cast(ZExt | SExt, x) if self.type_of(x) == self.ty => x,
            _ if self.rebuilding_cost(value, depth).is_some() => {
                let (op, operands) = self.narrowed_operation(value, depth);
                self.emit(op, self.ty, Flags::empty(), &operands)
            }
            _ => self.emit(Op::Cast(Trunc), self.ty, Flags::empty(), &[value]),
        }
    }
}
