//! Funnel shifts, rotations and byte swaps that are spelled with shifts and masks.

use super::bit_field::{Field, rotate_left};
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::MathIntrinsic;
use crate::ir::{BinaryOp, BinaryOp::*, CastOp, Value};

/// The most instructions that a byte swap is looked for in.
const MAX_SWAP_NODES: u32 = 40;

/// One byte for each byte of a value: 0 if that is zero, or else one more than the place of the
/// source's byte that it holds.
type Provenance = u64;

const UNMOVED: Provenance = 0x0807_0605_0403_0201;

struct Search {
    source: Option<Value>,
    budget: u32,
}

/// All ones in each byte that is not zero.
fn occupied(bytes: Provenance) -> u64 {
    u64::from_le_bytes(bytes.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }))
}

impl Rewriter<'_> {
    /// `(x << n) op (y >> (width - n))`, where `op` is `or`, `xor` or `add`.
    pub(super) fn funnel_shift(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let ((Binary(Shl, x, left), Binary(LShr, y, right))
        | (Binary(LShr, y, right), Binary(Shl, x, left))) = (self.shape(a), self.shape(b))
        else {
            return None;
        };
        (self.is_single(a) || self.is_single(b)).then_some(())?;
        if let (Some(m), Some(n)) = (self.shift_amount(left), self.shift_amount(right)) {
            (m + n == self.width).then_some(())?;
            return self.become_call(Rule::FunnelShift, MathIntrinsic::Fshl, &[x, y, left]);
        }
        for (which, n, rest) in
            [(MathIntrinsic::Fshl, left, right), (MathIntrinsic::Fshr, right, left)]
        {
            // With `n` at 0, the other shift is poison.
            if let Binary(Sub, total, m) = self.shape(rest)
                && m == n
                && self.bits(total) == Some(self.width.into())
                && (x == y || self.is_below_width(n))
            {
                return self.become_call(Rule::VariableFunnelShift, which, &[x, y, n]);
            }
            // With `n` at 0, both shifts give `x`.
            if op == Or
                && x == y
                && let Some(n) = self.opposite_modulo_width(n, rest)
            {
                return self.become_call(Rule::MaskedRotation, which, &[x, x, n]);
            }
        }
        None
    }

    /// If `rest` is `-n` modulo the width and `amount` is `n` or that modulo the width: a value
    /// that is `n` modulo the width.
    fn opposite_modulo_width(&self, amount: Value, rest: Value) -> Option<Value> {
        let low = u64::from(self.width) - 1;
        self.width.is_power_of_two().then_some(())?;
        let unmask = |value| self.with_constant(And, value).filter(|m| m.1 == low).map(|m| m.0);
        let unextend = |value| match self.shape(value) {
            Cast(CastOp::ZExt | CastOp::SExt, x) if self.width_of(x) >= Some(8) => x,
            _ => value,
        };
        let Binary(Sub, total, m) = self.shape(unextend(unmask(rest)?)) else { return None };
        let n = unmask(amount).unwrap_or(amount);
        (self.bits(total)? & low == 0 && (m == amount || unextend(m) == unextend(n))).then_some(n)
    }

    /// Whether the value may be part of a byte swap.
    #[inline]
    pub(super) fn moves_bits(&self, value: Value) -> bool {
        matches!(self.shape(value), Binary(Or, ..)) || self.field(value).is_some()
    }

    pub(super) fn byte_swap(&mut self) -> Step {
        self.width.is_multiple_of(16).then_some(())?;
        let mut search = Search { source: None, budget: MAX_SWAP_NODES };
        let bytes = self.provenance(self.inst.into(), u32::MAX, &mut search)?;
        (bytes == UNMOVED.swap_bytes() >> (64 - self.width)).then_some(())?;
        self.become_call(Rule::ByteSwap, MathIntrinsic::Bswap, &[search.source?])
    }

    /// `uses` is how often the user mentions the value.
    fn provenance(&self, value: Value, uses: u32, search: &mut Search) -> Option<Provenance> {
        search.budget = search.budget.checked_sub(1)?;
        // The source has several users, and may itself be made of shifts and masks.
        let is_inner = search.source != Some(value) && self.state.uses.is_at_most(value, uses);
        let shape = self.shape(value);
        if let (true, Binary(Or, a, b)) = (is_inner, shape) {
            let (a, b) = (self.provenance(a, 1, search)?, self.provenance(b, 1, search)?);
            return (occupied(a) & occupied(b) == 0).then_some(a | b);
        }
        let is_bytewise =
            |field: &Field| field.rotation.is_multiple_of(8) && occupied(field.mask) == field.mask;
        match is_inner.then(|| self.field(value)).flatten().filter(is_bytewise) {
            Some(field) => {
                let uses = if matches!(shape, Binary(..)) { 1 } else { 2 };
                let bytes = self.provenance(field.source, uses, search)?;
                Some(rotate_left(bytes, field.rotation, self.width) & field.mask)
            }
            None => (*search.source.get_or_insert(value) == value).then_some(UNMOVED & self.ones()),
        }
    }
}
