//! Computing the operand of a `trunc` in the narrow type, which undoes C's integer promotion.

use smallvec::SmallVec;

use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{BinaryOp::*, CastOp::*, Flags, Op, Value, low_bits};

const MAX_DEPTH: u32 = 4;

/// What it takes to have a value in the narrow type.
#[derive(Clone, Copy, Default)]
struct Cost {
    /// The change in the number of instructions.
    growth: i32,
    /// Whether an extension loses a user, so that it may die later.
    skips_extension: bool,
}

const NEW_TRUNC: Cost = Cost { growth: 1, skips_extension: false };

impl Cost {
    fn beats_trunc(self) -> bool {
        self.growth < 1 || self.growth == 1 && self.skips_extension
    }
}

impl Rewriter<'_> {
    pub(super) fn narrow(&mut self, value: Value) -> Step {
        if !self.capabilities().allows_int_width(self.width) {
            return None;
        }
        self.rebuilding_cost(value, MAX_DEPTH)?;
        let (op, operands) = self.narrowed_operation(value, MAX_DEPTH);
        self.rewrite(Rule::Narrow, op, &operands)
    }

    /// The cost of repeating the instruction in the narrow type, if that gives the same low bits
    /// and is better than a `trunc` of it.
    fn rebuilding_cost(&mut self, value: Value, depth: u32) -> Option<Cost> {
        (depth > 0 && self.is_single(value)).then_some(())?;
        let (width, wide) = (self.width, self.width_of(value)?);
        let (a, b) = match self.shape(value) {
            Binary(And | Or | Xor, a, b) | Select(_, a, b) => (a, b),
            _ if width == 1 => return None,
            Binary(Add | Sub | Mul, a, b) => (a, b),
            Binary(op, a, b) => {
                let (left, right) = (self.known(a, wide), self.known(b, wide));
                let is_short = right.max() < width.into();
                let is_exact = match op {
                    Shl => is_short,
                    LShr => {
                        is_short && left.max() >> width & low_bits(right.max().max(1) as u32) == 0
                    }
                    AShr => is_short && left.fits_signed(width),
                    UDiv | URem => left.fits_unsigned(width) && right.fits_unsigned(width),
                    // The least number over -1 overflows only in the narrow type.
                    SDiv | SRem => {
                        left.fits_signed(width) && right.fits_signed(width) && right.zeros != 0
                    }
                    _ => false,
                };
                is_exact.then_some((a, b))?
            }
            _ => return None,
        };
        let (a, b) = (self.cost(a, depth - 1), self.cost(b, depth - 1));
        let skips_extension = a.skips_extension || b.skips_extension;
        Some(Cost { growth: a.growth + b.growth, skips_extension })
            .filter(|cost| cost.beats_trunc())
    }

    fn cost(&mut self, value: Value, depth: u32) -> Cost {
        let dies = i32::from(self.is_single(value));
        match self.shape(value) {
            _ if self.bits(value).is_some() => Cost::default(),
            Cast(ZExt | SExt, x) if self.type_of(x) == self.ty => {
                Cost { growth: -dies, skips_extension: true }
            }
            Cast(ZExt | SExt | Trunc, _) => Cost { growth: 1 - dies, skips_extension: false },
            _ => self.rebuilding_cost(value, depth).unwrap_or(NEW_TRUNC),
        }
    }

    /// The narrow form of an instruction that has a [`rebuilding_cost`](Self::rebuilding_cost).
    fn narrowed_operation(&mut self, value: Value, depth: u32) -> (Op, SmallVec<[Value; 3]>) {
        let inst = value.as_inst().expect("only instructions are rebuilt");
        let op = self.editor[inst].op;
        let mut operands = SmallVec::from_slice(self.editor.operands(inst));
        for operand in &mut operands[usize::from(op == Op::Select)..] {
            *operand = self.narrowed(*operand, depth - 1);
        }
        (op, operands)
    }

    fn narrowed(&mut self, value: Value, depth: u32) -> Value {
        match self.shape(value) {
            _ if let Some(bits) = self.bits(value) => self.constant(self.ty, bits),
            Cast(ZExt | SExt, x) if self.type_of(x) == self.ty => x,
            _ if self.rebuilding_cost(value, depth).is_some() => {
                let (op, operands) = self.narrowed_operation(value, depth);
                self.emit(op, self.ty, Flags::empty(), &operands)
            }
            _ => self.emit(Op::Cast(Trunc), self.ty, Flags::empty(), &[value]),
        }
    }
}
