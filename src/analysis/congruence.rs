//! Congruence analysis: the low bits of integers and addresses, also round loops.
//!
//! ```text
//! for (i = 2; i < n; i += 8) p[i * w]         if p % 16 == 0 and w % 4 == 0, each address % 16 == 0
//! ```
//!
//! It is optimistic: a phi starts with no value at all, and the walks go on until nothing changes.
//! Only the low [`MAX_BITS`] are kept, which wrapping does not touch, so no flag matters. A fact says
//! nothing of a value that is poison.

use super::{Cfg, Step, gep_steps};
use crate::ir::*;

const MAX_BITS: u32 = 4;
const MAX_WALKS: usize = 16;

/// A value that is `remainder` modulo two to the power of `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residue {
    bits: u32,
    remainder: u64,
}

impl Residue {
    pub const UNKNOWN: Residue = Residue { bits: 0, remainder: 0 };
    /// The greatest modulus.
    pub const MAX_MODULUS: u64 = 1 << MAX_BITS;

    /// `factor` is a power of two.
    pub fn multiple_of(factor: u64) -> Residue {
        Residue::new(factor.trailing_zeros(), 0)
    }

    /// The greatest power of two that is known to divide the value.
    pub fn alignment(self) -> u64 {
        1 << self.zeros()
    }

    fn new(bits: u32, value: u64) -> Residue {
        let bits = bits.min(MAX_BITS);
        Residue { bits, remainder: value & ((1 << bits) - 1) }
    }

    fn exactly(value: u64) -> Residue {
        Residue::new(MAX_BITS, value)
    }

    fn zeros(self) -> u32 {
        self.remainder.trailing_zeros().min(self.bits)
    }

    fn either(self, other: Residue) -> Residue {
        let agreeing = (self.remainder ^ other.remainder).trailing_zeros();
        Residue::new(self.bits.min(other.bits).min(agreeing), self.remainder)
    }

    fn plus(self, other: Residue) -> Residue {
        Residue::new(self.bits.min(other.bits), self.remainder + other.remainder)
    }

    fn times(self, other: Residue) -> Residue {
        let bits = (self.bits + other.zeros()).min(other.bits + self.zeros());
        Residue::new(bits, self.remainder * other.remainder)
    }

    fn binary(op: BinaryOp, a: Residue, b: Residue) -> Residue {
        let common = a.bits.min(b.bits);
        match op {
            BinaryOp::Add => a.plus(b),
            BinaryOp::Sub => Residue::new(common, a.remainder.wrapping_sub(b.remainder)),
            BinaryOp::Mul => a.times(b),
            BinaryOp::Or => Residue::new(common, a.remainder | b.remainder),
            BinaryOp::Xor => Residue::new(common, a.remainder ^ b.remainder),
            BinaryOp::And => {
                Residue::new(common.max(a.zeros()).max(b.zeros()), a.remainder & b.remainder)
            }
            _ => Residue::UNKNOWN,
        }
    }
}

pub struct Congruences<'a> {
    function: &'a Function,
    layout: &'a DataLayout,
    /// By position.
    params: &'a [Residue],
    /// `None` for what no walk has given a value yet.
    insts: InstMap<Option<Residue>>,
}

impl<'a> Congruences<'a> {
    /// `params` says what is assumed of each parameter.
    pub fn new(
        function: &'a Function,
        cfg: &Cfg,
        layout: &'a DataLayout,
        params: &'a [Residue],
    ) -> Congruences<'a> {
        let mut all = Congruences { function, layout, params, insts: function.inst_map(None) };
        if !(0..MAX_WALKS).any(|_| all.is_stable_in_walk(cfg)) {
            all.insts = function.inst_map(None);
        }
        all
    }

    pub fn of(&self, value: Value) -> Residue {
        self.so_far(value).unwrap_or(Residue::UNKNOWN)
    }

    fn is_stable_in_walk(&mut self, cfg: &Cfg) -> bool {
        let mut is_stable = true;
        for inst in cfg.order.iter().flat_map(|&block| self.function.code(block)) {
            let residue = Some(self.compute(inst).unwrap_or(Residue::UNKNOWN));
            is_stable &= std::mem::replace(&mut self.insts[inst], residue) == residue;
        }
        is_stable
    }

    fn so_far(&self, value: Value) -> Option<Residue> {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(position) => Some(self.params[position as usize]),
            // A shorter integer has fewer low bits than a residue does.
            _ if self.function.type_of(value).int_width() < Some(MAX_BITS) => {
                Some(Residue::UNKNOWN)
            }
            _ => Some(self.function.as_int(value).map_or(Residue::UNKNOWN, Residue::exactly)),
        }
    }

    fn compute(&self, inst: InstId) -> Option<Residue> {
        let function = self.function;
        let ty = function[inst].ty;
        if !ty.is_pointer() && ty.int_width() < Some(MAX_BITS) {
            return None;
        }
        match (function[inst].op, function.operands(inst)) {
            (Op::Binary(BinaryOp::Shl), &[value, amount]) => {
                // A shift by the width or more may give anything.
                let width = ty.int_width()?.min(64);
                let amount = function.as_int(amount).filter(|&amount| amount < width.into())?;
                Some(self.of(value).times(Residue::exactly(1 << amount)))
            }
            (Op::Binary(op), &[a, b]) => Some(Residue::binary(op, self.of(a), self.of(b))),
            (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), &[value]) => {
                Some(self.of(value))
            }
            (Op::Cast(CastOp::BitCast), &[value]) if ty.is_pointer() => Some(self.of(value)),
            (Op::Select, &[_, a, b]) => Some(self.of(a).either(self.of(b))),
            (Op::Phi, _) => {
                let known = function.incoming(inst).filter_map(|(value, _)| self.so_far(value));
                known.reduce(Residue::either)
            }
            _ => self.of_address(function.as_gep(inst)?),
        }
    }

    fn of_address(&self, gep: Gep) -> Option<Residue> {
        let constants = gep.indices.iter().map(|&index| self.function.as_const(index)?.as_signed());
        let mut total = self.of(gep.base);
        for (step, &index) in gep_steps(self.layout, gep.element, constants).zip(gep.indices) {
            total = total.plus(match step? {
                Step::Field { offset } => Residue::exactly(offset),
                Step::Element { size } => self.of(index).times(Residue::exactly(size)),
            });
        }
        Some(total)
    }
}
