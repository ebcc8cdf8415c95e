//! Instructions as polynomials.
//!
//! Division is not polynomial, so its quotient is an unknown. Remainders, shifts and masks are
//! written with that same unknown, which lets `x / 64 * 64 + x % 64` come out as `x`.

use super::{Expander, Unknown, is_wide};
use crate::analysis::Step;
use crate::ir::*;
use crate::lints::model::LaneSource;
use crate::lints::uniformity::polynomial::{Atom, Polynomial};

impl Expander<'_> {
    pub(super) fn inst(&mut self, inst: InstId) -> Option<Polynomial> {
        let model = self.model;
        let function = model.function;
        if !is_wide(function[inst].ty) {
            return None;
        }
        match (function[inst].op, function.operands(inst)) {
            (Op::Binary(_), _) => self.binary(inst, function.as_binary(inst)?),
            (Op::Cast(_) | Op::Freeze, &[from]) if is_wide(function.type_of(from)) => {
                Some(self.value(from))
            }
            // An id that is kept in a `uchar` is meant to fit.
            (Op::Cast(CastOp::ZExt), &[from]) if function.type_of(from).int_width() == Some(8) => {
                let narrowed = self.value(model.resolve_int(from));
                let is_id = narrowed.terms().all(|it| matches!(it.as_atom(), Some(Atom::Id(_))));
                is_id.then_some(narrowed)
            }
            (Op::Gep(_), _) => self.address(function.as_gep(inst)?),
            (Op::Select, _) => self.phi_or_select(inst.into()),
            (Op::Load(_), _) => Some(self.value(model.stored_value(inst)?)),
            (Op::ExtractElement, _) => {
                let (vector, lane) = model.extracted_lane(inst)?;
                self.lane(vector, lane)
            }
            (Op::Call(_), _) => self.call(inst),
            _ => None,
        }
    }

    fn address(&mut self, gep: Gep) -> Option<Polynomial> {
        let mut address = self.value(gep.base);
        for (step, index) in self.model.gep_steps(gep) {
            address = match step? {
                Step::Field { offset } => address.plus(offset as i64)?,
                Step::Element { size } => address.plus(self.value(index).times(size as i64)?)?,
            };
        }
        Some(address)
    }

    fn lane(&mut self, vector: Value, lane: u32) -> Option<Polynomial> {
        self.take_step()?;
        let inst = self.model.resolve(vector).as_inst()?;
        match self.model.function.as_binary(inst) {
            Some(Binary { op: BinaryOp::Add, left, right }) => {
                self.lane(left, lane)?.plus(self.lane(right, lane)?)
            }
            Some(Binary { op: BinaryOp::Sub, left, right }) => {
                self.lane(left, lane)?.minus(self.lane(right, lane)?)
            }
            _ => match self.model.lane_source(inst, lane)? {
                LaneSource::Lane { vector, lane } => self.lane(vector, lane),
                LaneSource::Scalar(element) => Some(self.value(element)),
            },
        }
    }

    fn binary(&mut self, inst: InstId, binary: Binary) -> Option<Polynomial> {
        use BinaryOp::*;
        let Binary { op, left, right } = binary;
        match op {
            Add => self.value(left).plus(self.value(right)),
            Sub => self.value(left).minus(self.value(right)),
            Mul => self.value(left).times(self.value(right)),
            // x << n = x * 2^n
            Shl => {
                let shifted = self.value(left);
                let factor = Unknown::Factor(self.model.resolve(right));
                shifted.times(self.power_of_two(right).unwrap_or_else(|| self.unknown(factor)))
            }
            // ~x = -1 - x
            Xor if self.value(right) == Polynomial::from(-1) => {
                Polynomial::from(-1).minus(self.value(left))
            }
            // x ^ x = 0
            Xor if self.model.are_equal(left, right) => Some(0.into()),
            // y << 4 | x = 16 * y + x, as it is meant, and n | 63 = n / 64 * 64 + 63
            Or => {
                let high = self.value(left);
                let is_shifted =
                    high.terms().all(|it| !it.is_constant() && it.coefficient % 2 == 0);
                let high = if is_shifted { high } else { self.rounded_down(inst)? };
                high.plus(self.value(right))
            }
            // x & 0 = 0
            And if self.model.int(left) == Some(0) || self.model.int(right) == Some(0) => {
                Some(0.into())
            }
            UDiv | SDiv | LShr | AShr => {
                self.divisor(binary)?;
                Some(self.unknown(Unknown::Quotient(inst)))
            }
            // x & ~63 = x / 64 * 64
            And if self.is_high_mask(right) => self.rounded_down(inst),
            // x % d = x - x / d * d, and x & 63 = x % 64
            URem | SRem | And if self.splits_remainders => {
                self.value(left).minus(self.rounded_down(inst)?)
            }
            _ => None,
        }
    }

    /// The instruction of an unknown that is a remainder or a mask.
    pub(super) fn as_remainder(&self, unknown: Unknown) -> Option<(InstId, Binary)> {
        let Unknown::Value(value) = unknown else { return None };
        let inst = value.as_inst()?;
        let binary = self.model.function.as_binary(inst)?;
        let is_remainder = matches!(binary.op, BinaryOp::URem | BinaryOp::SRem | BinaryOp::And);
        is_remainder.then_some((inst, binary))
    }

    /// An instruction's first operand, rounded down to a multiple of its divisor.
    pub(super) fn rounded_down(&mut self, inst: InstId) -> Option<Polynomial> {
        let divisor = self.divisor(self.model.function.as_binary(inst)?)?;
        divisor.times(self.unknown(Unknown::Quotient(inst)))
    }

    /// What a division, a remainder, a shift or a mask divides by.
    pub(super) fn divisor(&mut self, Binary { op, right, .. }: Binary) -> Option<Polynomial> {
        let constant = self.model.int(right);
        match op {
            BinaryOp::LShr | BinaryOp::AShr => self.power_of_two(right),
            // ~(d - 1) = -d
            BinaryOp::And if self.is_high_mask(right) => match constant {
                Some(mask) => Some((1i64 << mask.trailing_zeros().min(62)).into()),
                None => self.value(right).times(-1),
            },
            // The mask is d - 1.
            BinaryOp::And | BinaryOp::Or => {
                let divisor = self.value(right).plus(1)?;
                let is_low_mask = constant.is_none_or(|mask| mask & mask.wrapping_add(1) == 0);
                (is_low_mask && divisor.terms().len() == 1).then_some(divisor)
            }
            _ => Some(self.value(right)),
        }
    }

    /// Whether a mask is like `~63`, or `~(size - 1)`.
    pub(super) fn is_high_mask(&mut self, mask: Value) -> bool {
        match self.model.int(mask) {
            Some(bits) => bits > u16::MAX.into() && bits % 2 == 0,
            None => self.value(mask).terms().map(|term| term.coefficient).eq([-1]),
        }
    }

    fn power_of_two(&self, exponent: Value) -> Option<Polynomial> {
        self.model.int(exponent).filter(|&bits| bits < 63).map(|bits| (1i64 << bits).into())
    }
}
