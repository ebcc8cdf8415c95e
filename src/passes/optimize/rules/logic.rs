//! `and`, `or` and `xor`.

use super::rewriter::shared;
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::{BinaryOp, BinaryOp::*, CastOp::*, Flags, Op, Value};

impl Rewriter<'_> {
    pub(super) fn logic(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        if let Some(c) = self.bits(b) {
            return self.logic_with_constant(op, a, b, c);
        }
        if let Some(step) = self.truth_table(op, a, b) {
            return Some(step);
        }
        let (left, right) = (self.shape(a), self.shape(b));
        let step = match (left, right) {
            (Binary(Shl, ..), Binary(LShr, ..)) | (Binary(LShr, ..), Binary(Shl, ..))
                if op != And =>
            {
                self.funnel_shift(op, a, b)
            }
            (Binary(first, p, q), Binary(second, r, s)) if first == second => self
                .factor_logic(op, first, [a, b], [p, q], [r, s])
                .or_else(|| self.bit_select(op, a, b))
                .or_else(|| self.reassociate(op, a, b)),
            (Binary(..), _) if b.is_const() => self.reassociate(op, a, b),
            (ICmp(..), ICmp(..)) | (FCmp(..), FCmp(..)) => self.join_conditions(op, a, b),
            (Cast(..), Cast(..)) => self.binary_of_extensions(op, a, b),
            (Select(c, p, q), Select(d, r, s)) if c == d && op != And => {
                match [p, q, r, s].map(|arm| self.bits(arm) == Some(0)) {
                    [_, true, true, _] => self.rewrite(Rule::JoinSelects, Op::Select, &[c, p, s]),
                    [true, _, _, true] => self.rewrite(Rule::JoinSelects, Op::Select, &[c, r, q]),
                    _ => None,
                }
            }
            _ => None,
        };
        step.or_else(|| match op {
            And => self.mask_by_boolean(a, b).or_else(|| self.mask_by_boolean(b, a)),
            Or if self.moves_bits(a) && self.moves_bits(b) => self.byte_swap(),
            _ => None,
        })
    }

    fn logic_with_constant(&mut self, op: BinaryOp, a: Value, b: Value, c: u64) -> Step {
        let (width, ones) = (self.width, self.ones());
        match op {
            _ if c == if op == And { ones } else { 0 } => return self.replace(Rule::Identity, a),
            And if c == 0 => return self.replace(Rule::Absorb, b),
            Or if c == ones => return self.replace(Rule::Absorb, b),
            Xor if c == ones => {
                let step = self.not(a, b);
                return step.or_else(|| self.reassociate(op, a, b));
            }
            Xor => return self.reassociate(op, a, b),
            _ => {}
        }
        let bits = self.known(a, width);
        let (demanded, settled) = if op == And { (c, bits.zeros) } else { (!c & ones, bits.ones) };
        if demanded | settled == ones {
            return self.replace(Rule::RedundantMask, a);
        }
        if demanded & !bits.known() == 0 {
            return self.known_result();
        }
        if let Some(step) = self.reassociate(op, a, b).or_else(|| self.bit_field()) {
            return Some(step);
        }
        if op == And
            && let Cast(SExt, narrow) = self.shape(a)
            && self.width_of(narrow).is_some_and(|width| c == crate::ir::low_bits(width))
        {
            return self.rewrite(Rule::MaskExtension, Op::Cast(ZExt), &[narrow]);
        }
        if op == And
            && let Some((x, n)) = self.with_constant(AShr, a)
            && n < width.into()
            && c == ones >> n
        {
            return self.become_constant_op(Rule::MaskSignedShift, LShr, x, n);
        }
        let simpler = self.simpler_for(a, demanded, width)?;
        self.become_binary(Rule::DemandedByMask, op, simpler, b)
    }

    fn not(&mut self, a: Value, ones: Value) -> Step {
        let flags = self.flags_of(a);
        match self.shape(a) {
            ICmp(predicate, x, y) if self.is_single(a) => {
                self.rewrite(Rule::NotCompare, Op::ICmp(predicate.inverse()), &[x, y])
            }
            FCmp(predicate, x, y) if self.is_single(a) && !self.state.float_mode.is_strict => {
                self.rewrite_with(Rule::NotCompare, Op::FCmp(predicate.inverse()), flags, &[x, y])
            }
            Binary(Add, x, c) if let Some(c) = self.bits(c) => {
                self.become_difference(Rule::NotSum, !c, x)
            }
            Binary(Sub, c, x) if let Some(c) = self.bits(c) => {
                self.become_constant_op(Rule::NotSum, Add, x, !c)
            }
            _ => self.truth_table(Xor, a, ones),
        }
    }

    /// `(x inner z) op (y inner z)` as `(x op y) inner z`.
    fn factor_logic(
        &mut self,
        op: BinaryOp,
        inner: BinaryOp,
        [a, b]: [Value; 2],
        left: [Value; 2],
        right: [Value; 2],
    ) -> Step {
        let (z, x, y) = match (inner, op) {
            (And, _) | (Or, And | Or) => shared(left, right)?,
            (Shl | LShr | AShr, _) if left[1] == right[1] && self.is_below_width(left[1]) => {
                (left[1], left[0], right[0])
            }
            _ => return None,
        };
        (self.is_single(a) && self.is_single(b) || x.is_const() && y.is_const()).then_some(())?;
        let joined = self.emit_binary(op, x, y);
        self.become_binary(Rule::FactorLogic, inner, joined, z)
    }

    /// `(x & m) | (y & ~m)` as `((x ^ y) & m) ^ y`.
    fn bit_select(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        (op != And && self.is_single(a) && self.is_single(b)).then_some(())?;
        let (x, y, mask) = [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
            let (Binary(And, p, q), Binary(And, r, s)) = (self.shape(a), self.shape(b)) else {
                return None;
            };
            [(r, s), (s, r)].into_iter().find_map(|(not, y)| {
                let mask = self.not_of(not).filter(|_| self.is_single(not))?;
                let x = super::rewriter::other(mask, p, q)?;
                self.is_defined(y).then_some((x, y, mask))
            })
        })?;
        let difference = self.emit_binary(Xor, x, y);
        let masked = self.emit_binary(And, difference, mask);
        self.become_binary(Rule::BitSelect, Xor, masked, y)
    }

    /// `x & sext c` and `x & (c ? 0 : -1)`, which is how OpenCL selects between vectors.
    fn mask_by_boolean(&mut self, mask: Value, x: Value) -> Step {
        let (condition, is_inverted) = match self.shape(mask) {
            Select(c, a, b) if self.bits(a) == Some(0) && self.bits(b) == Some(self.ones()) => {
                (c, true)
            }
            _ => (self.extended_bool(SExt, mask)?, false),
        };
        let zero = self.constant(self.ty, 0);
        let [yes, no] = if is_inverted { [zero, x] } else { [x, zero] };
        self.rewrite(Rule::MaskByBoolean, Op::Select, &[condition, yes, no])
    }

    /// `op (ext x), (ext y)` as `ext (op x, y)`, for a bitwise operation or an unsigned division.
    pub(super) fn binary_of_extensions(&mut self, op: BinaryOp, a: Value, b: Value) -> Step {
        let (Cast(first, x), Cast(second, y)) = (self.shape(a), self.shape(b)) else { return None };
        let narrow = self.type_of(x);
        let commutes = match op {
            And | Or | Xor => matches!(first, ZExt | SExt),
            _ => first == ZExt && self.width_of(x) > Some(1),
        };
        (commutes && first == second && narrow == self.type_of(y)).then_some(())?;
        (self.is_single(a) || self.is_single(b)).then_some(())?;
        let result = self.emit(Op::Binary(op), narrow, Flags::empty(), &[x, y]);
        self.rewrite(Rule::NarrowExtensions, Op::Cast(first), &[result])
    }
}
