//! `and`, `or` and `xor`.

use super::pattern::{Shared, other, shared};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp::*, Op, Value, low_bits};

impl Rewriter<'_> {
    pub(super) fn logic(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        if let Some(c) = self.literal(b) {
            return self.logic_with_constant(op, a, b, c);
        }
        let rewrite = self.truth_table(op, a, b).or_else(|| self.logic_of_like_operands(op, a, b));
        rewrite.or_else(|| match op {
            And => self.mask_by_boolean(a, b).or_else(|| self.mask_by_boolean(b, a)),
            Or => self.byte_swap(a, b),
            _ => None,
        })
    }

    /// The rules for two operands that are made in the same way.
    #[inline]
    fn logic_of_like_operands(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        match (self.pattern(a), self.pattern(b)) {
            (Binary(Shl, ..), Binary(LShr, ..)) | (Binary(LShr, ..), Binary(Shl, ..))
                if op != And =>
            {
                self.funnel_shift(op, a, b)
            }
            (Binary(first, ..), Binary(second, ..)) if first == second => self
                .factor_logic(op, a, b)
                .or_else(|| self.bit_select(op, a, b))
                .or_else(|| self.reassociate(op, a, b))
                .or_else(|| self.deeper_gate_first(op, a, b)),
            (Binary(..), _) if b.is_const() => self.reassociate(op, a, b),
            (ICmp(..), ICmp(..)) | (FCmp(..), FCmp(..)) => self.join_conditions(op, a, b),
            (Cast(..), Cast(..)) => self.binary_of_extensions(op, a, b),
            // (c ? x : 0) | (c ? 0 : y)  =>  c ? x : y
            (Select(c, p, q), Select(d, r, s)) if c == d && op != And => {
                match [p, q, r, s].map(|arm| self.is_zero(arm)) {
                    [_, true, true, _] => self.rewrite(Rule::JoinSelects, Op::Select, &[c, p, s]),
                    [true, _, _, true] => self.rewrite(Rule::JoinSelects, Op::Select, &[c, r, q]),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `a op b`, where `b` is the constant `c`.
    fn logic_with_constant(&mut self, op: BinaryOp, a: Value, b: Value, c: u64) -> Rewrite {
        let ones = self.all_ones();
        match op {
            // x & -1, x | 0 and x ^ 0  =>  x
            And if c == ones => self.replace(Rule::Identity, a),
            Or | Xor if c == 0 => self.replace(Rule::Identity, a),
            // x & 0  =>  0, and x | -1  =>  -1
            And if c == 0 => self.replace(Rule::Absorb, b),
            Or if c == ones => self.replace(Rule::Absorb, b),
            Xor if c == ones => self.not(a, b).or_else(|| self.reassociate(op, a, b)),
            Xor => self.reassociate(op, a, b),
            _ => self.mask(op, a, b, c),
        }
    }

    /// `a & b` or `a | b`, where `b` is the constant `c`: some bits pass and the others are forced.
    fn mask(&mut self, op: BinaryOp, a: Value, b: Value, c: u64) -> Rewrite {
        let bits = self.known_bits(a, self.width);
        let passed = if op == And { c } else { !c & self.all_ones() };
        let already_forced = if op == And { bits.zeros } else { bits.ones };
        // x & C  =>  x, if x has no bit outside C
        if passed | already_forced == self.all_ones() {
            return self.replace(Rule::RedundantMask, a);
        }
        // x & C  =>  a constant, if the bits that pass are known
        if passed & !bits.known() == 0 {
            return self.replace_if_known();
        }
        if let Some(outcome) = self.reassociate(op, a, b).or_else(|| self.bit_field()) {
            return Some(outcome);
        }
        match (op, self.pattern(a)) {
            // sext x & (the bits of x)  =>  zext x
            (And, Cast(SExt, x)) if self.width_of(x).map(low_bits) == Some(c) => {
                self.become_cast(Rule::MaskExtension, ZExt, x)
            }
            // (x >>s n) & (-1 >>u n)  =>  x >>u n
            (And, Binary(AShr, x, n))
                if let Some(n) = self.shift_amount(n)
                    && c == self.all_ones() >> n =>
            {
                self.become_constant_op(Rule::MaskSignedShift, LShr, x, n.into())
            }
            // x & C  =>  y & C, for a simpler y that agrees with x in the bits that pass
            _ => {
                let simpler = self.simpler_for(a, passed, self.width)?;
                self.become_binary(Rule::DemandedByMask, op, simpler, b)
            }
        }
    }

    /// `a ^ ones`
    fn not(&mut self, a: Value, ones: Value) -> Rewrite {
        match self.pattern(a) {
            // !(x < y)  =>  x >= y
            ICmp(predicate, x, y) if self.has_one_use(a) => {
                self.rewrite(Rule::NotCompare, Op::ICmp(predicate.inverse()), &[x, y])
            }
            // !(x olt y)  =>  x uge y
            FCmp(predicate, x, y) if self.has_one_use(a) && !self.float_mode().is_strict => {
                let inverse = Op::FCmp(predicate.inverse());
                self.rewrite_with(Rule::NotCompare, inverse, self.flags_of(a), &[x, y])
            }
            // ~(x + C)  =>  ~C - x
            Binary(Add, x, c) if let Some(c) = self.literal(c) => {
                self.become_difference(Rule::NotSum, !c, x)
            }
            // ~(C - x)  =>  x + ~C
            Binary(Sub, c, x) if let Some(c) = self.literal(c) => {
                self.become_constant_op(Rule::NotSum, Add, x, !c)
            }
            _ => self.truth_table(Xor, a, ones),
        }
    }

    /// `(x inner z) op (y inner z)  =>  (x op y) inner z`, where `inner` distributes over `op`
    fn factor_logic(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let (Binary(inner, p, q), Binary(_, r, s)) = (self.pattern(a), self.pattern(b)) else {
            return None;
        };
        let Shared { common, left, right } = match (inner, op) {
            (And, _) | (Or, And | Or) => shared([p, q], [r, s])?,
            (Shl | LShr | AShr, _) if q == s && self.is_below_width(q) => {
                Shared { common: q, left: p, right: r }
            }
            _ => return None,
        };
        let will_fold = left.is_const() && right.is_const();
        if !(will_fold || self.both_have_one_use(a, b)) {
            return None;
        }
        let joined = self.emit_binary(op, left, right);
        self.become_binary(Rule::FactorLogic, inner, joined, common)
    }

    /// `(x & z) | (y & ~z)  =>  ((x ^ y) & z) ^ y`
    fn bit_select(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        if op == And || !self.both_have_one_use(a, b) {
            return None;
        }
        let (Binary(And, p, q), Binary(And, r, s)) = (self.pattern(a), self.pattern(b)) else {
            return None;
        };
        // The `~z` may be either operand of either side.
        for (not, y, [first, second]) in
            [(r, s, [p, q]), (s, r, [p, q]), (p, q, [r, s]), (q, p, [r, s])]
        {
            if let Some(z) = self.not_of(not)
                && let Some(x) = other(z, first, second)
                && self.has_one_use(not)
                && self.is_defined(y)
            {
                let difference = self.emit_binary(Xor, x, y);
                let masked = self.emit_binary(And, difference, z);
                return self.become_binary(Rule::BitSelect, Xor, masked, y);
            }
        }
        None
    }

    /// `(x & y) | (z & (x ^ y))  =>  (z & (x ^ y)) | (x & y)`, and likewise with other gates inside.
    /// NVIDIA's assembler makes one instruction of such a function of three values only in this order.
    fn deeper_gate_first(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let inputs_of = |gate| match self.pattern(gate) {
            Binary(And | Or | Xor, x, y) => Some([x, y]),
            _ => None,
        };
        let [x, y] = inputs_of(a)?;
        let joins_them = |gate| inputs_of(gate).is_some_and(|it| it == [x, y] || it == [y, x]);
        if !inputs_of(b)?.into_iter().any(joins_them) {
            return None;
        }
        self.rewrite_with(Rule::DeeperGateFirst, Op::Binary(op), self.flags, &[b, a])
    }

    /// `mask & x`, for the masks with which OpenCL selects between vectors.
    fn mask_by_boolean(&mut self, mask: Value, x: Value) -> Rewrite {
        let operands = match self.pattern(mask) {
            // (c ? 0 : -1) & x  =>  c ? 0 : x
            Select(c, zero, ones) if self.is_zero(zero) && self.is_all_ones(ones) => [c, zero, x],
            // sext c & x  =>  c ? x : 0
            _ => [self.extended_bool(SExt, mask)?, x, self.constant(self.ty, 0)],
        };
        self.rewrite(Rule::MaskByBoolean, Op::Select, &operands)
    }

    /// `ext x op ext y  =>  ext (x op y)`, for a bitwise operation or an unsigned division
    pub(super) fn binary_of_extensions(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        let (Cast(extension, x), Cast(second, y)) = (self.pattern(a), self.pattern(b)) else {
            return None;
        };
        let commutes = match op {
            And | Or | Xor => matches!(extension, ZExt | SExt),
            _ => extension == ZExt && self.width_of(x) > Some(1),
        };
        let are_alike = extension == second && self.type_of(x) == self.type_of(y);
        let frees_one = self.has_one_use(a) || self.has_one_use(b);
        if !(commutes && are_alike && frees_one) {
            return None;
        }
        let narrow = self.emit_binary(op, x, y);
        self.become_cast(Rule::NarrowExtensions, extension, narrow)
    }
}
