//! `select`.

use smallvec::SmallVec;

use super::rewriter::shared;
use super::{Rewriter, Rule, Shape::*, Step};
use crate::ir::MathIntrinsic;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{Const, Flags, IntPredicate, Op, Type, Value, sign_extend};

impl Rewriter<'_> {
    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Step {
        if let Some(bit) = self.bits(condition) {
            return self.replace(Rule::SelectConstant, if bit == 1 { a } else { b });
        }
        if a == b || self.is_undef(condition) || self.is_poison(condition) {
            return self.replace(Rule::SelectEither, b);
        }
        for (arm, rest) in [(a, b), (b, a)] {
            if self.is_poison(arm)
                || self.is_undef(arm) && self.is_poison_only_with(rest, condition)
            {
                return self.replace(Rule::SelectUndefined, rest);
            }
        }
        if condition.is_const() {
            return self.select_as_shuffle(condition, a, b);
        }
        if let Some((inner, 1)) = self.with_constant(Xor, condition) {
            return self.rewrite_with(Rule::SelectNot, Op::Select, self.flags, &[inner, b, a]);
        }
        match (self.shape(a), self.shape(b)) {
            (Select(c, x, _), _) if c == condition => {
                return self.rewrite(Rule::SelectNested, Op::Select, &[c, x, b]);
            }
            (_, Select(c, _, y)) if c == condition => {
                return self.rewrite(Rule::SelectNested, Op::Select, &[c, a, y]);
            }
            _ => {}
        }
        let is_lanewise = self.type_of(condition).is_vector() == self.ty.is_vector();
        let step = match self.width {
            _ if !is_lanewise => None,
            0 => None,
            1 => self.select_booleans(condition, a, b),
            _ => self.select_integers(condition, a, b),
        };
        step.or_else(|| self.select_of_like_operations(condition, a, b))
    }

    fn select_booleans(&mut self, condition: Value, a: Value, b: Value) -> Step {
        let yes = if a == condition { Some(1) } else { self.bits(a) };
        let no = if b == condition { Some(0) } else { self.bits(b) };
        let (op, rest) = match (yes, no) {
            (Some(1), Some(0)) => return self.replace(Rule::SelectIsCondition, condition),
            (Some(0), Some(1)) => return self.become_not(Rule::SelectIsCondition, condition),
            (Some(1), _) => (Or, b),
            (_, Some(0)) => (And, a),
            // With the opposite comparison, these are `and` and `or` too.
            (Some(0), _) | (_, Some(1)) => {
                let ICmp(predicate, x, y) = self.shape(condition) else { return None };
                self.is_single(condition).then_some(())?;
                let opposite =
                    self.emit(Op::ICmp(predicate.inverse()), self.ty, Flags::empty(), &[x, y]);
                return self.rewrite(Rule::SelectOpposite, Op::Select, &[opposite, b, a]);
            }
            _ => return None,
        };
        // Unlike `and` and `or`, a `select` hides the poison of the arm that it does not take.
        if self.is_poison_only_with(rest, condition) {
            return self.become_binary(Rule::SelectToLogic, op, condition, rest);
        }
        self.join_tests_of_same_values(op, condition, rest)
    }

    fn select_integers(&mut self, condition: Value, a: Value, b: Value) -> Step {
        match (self.bits(a), self.bits(b)) {
            (Some(1), Some(0)) => {
                self.rewrite(Rule::SelectToExtension, Op::Cast(ZExt), &[condition])
            }
            (Some(ones), Some(0)) if ones == self.ones() => {
                self.rewrite(Rule::SelectToExtension, Op::Cast(SExt), &[condition])
            }
            (Some(0), Some(c)) if (c == 1 || c == self.ones()) && self.is_single(condition) => {
                (matches!(self.shape(condition), ICmp(..))).then_some(())?;
                let not = self.emit_with_constant(Xor, condition, 1);
                let op = Op::Cast(if c == 1 { ZExt } else { SExt });
                self.rewrite(Rule::SelectToExtension, op, &[not])
            }
            _ => match self.shape(condition) {
                ICmp(predicate, x, y) if x == a => self.select_compared(predicate, x, y, b),
                ICmp(predicate, x, y) if x == b => {
                    self.select_compared(predicate.inverse(), x, y, a)
                }
                _ => None,
            },
        }
    }

    /// `x predicate y ? x : rest`
    fn select_compared(
        &mut self,
        predicate: IntPredicate,
        x: Value,
        y: Value,
        rest: Value,
    ) -> Step {
        let which = match predicate {
            Eq | Ne if y == rest => {
                return self.replace(Rule::SelectEqual, if predicate == Eq { rest } else { x });
            }
            Eq | Ne => return None,
            Slt | Sle => MathIntrinsic::SMin,
            Sgt | Sge => MathIntrinsic::SMax,
            Ult | Ule => MathIntrinsic::UMin,
            Ugt | Uge => MathIntrinsic::UMax,
        };
        let number = |value| {
            let signed = |bits| sign_extend(bits, self.width).into();
            self.bits(value)
                .map(|bits| if predicate.is_signed() { signed(bits) } else { i128::from(bits) })
        };
        // The two numbers between which the comparison changes.
        let lower = number(y).map(|y| y - i128::from(matches!(predicate, Slt | Ult | Sge | Uge)));
        let is_boundary = |c: i128| lower.is_some_and(|lower| c == lower || c == lower + 1);
        if y == rest || number(rest).is_some_and(is_boundary) {
            return self.become_call(Rule::SelectToMinMax, which, &[x, rest]);
        }
        if which == MathIntrinsic::SMax && is_boundary(0) && self.negation_of(rest) == Some(x) {
            let allows_poison = self.constant(Type::I1, 0);
            return self.become_call(Rule::SelectToAbs, MathIntrinsic::Abs, &[x, allows_poison]);
        }
        None
    }

    /// `c ? f(x) : f(y)` as `f(c ? x : y)`.
    fn select_of_like_operations(&mut self, condition: Value, a: Value, b: Value) -> Step {
        (self.is_single(a) && self.is_single(b)).then_some(())?;
        (!(self.state.float_mode.is_strict && self.ty.scalar().is_float())).then_some(())?;
        let flags = self.flags_of(a) & self.flags_of(b);
        let choose = |this: &mut Self, x, y| {
            this.emit(Op::Select, this.type_of(x), Flags::empty(), &[condition, x, y])
        };
        match (self.shape(a), self.shape(b)) {
            (Cast(op @ (ZExt | SExt | Trunc | BitCast), x), Cast(second, y))
                if op == second
                    && self.type_of(x) == self.type_of(y)
                    && self.type_of(x).lanes() == self.ty.lanes()
                    && self.type_of(x).is_vector() == self.ty.is_vector()
                    && self.type_of(x).primitive_bits().is_some() =>
            {
                let chosen = choose(self, x, y);
                self.rewrite_with(Rule::SelectOfCasts, Op::Cast(op), flags, &[chosen])
            }
            // A division would turn a poison condition into undefined behaviour.
            (Binary(op, p, q), Binary(second, r, s))
                if op == second && !matches!(op, UDiv | SDiv | URem | SRem | FDiv | FRem) =>
            {
                let operands = match shared([p, q], [r, s])? {
                    (z, x, y) if op.is_commutative() => [choose(self, x, y), z],
                    _ if p == r => [p, choose(self, q, s)],
                    _ if q == s => [choose(self, p, r), q],
                    _ => return None,
                };
                self.rewrite_with(Rule::SelectOfBinaries, Op::Binary(op), flags, &operands)
            }
            _ => None,
        }
    }

    /// Applies `op` to both arms, if one operand is a choice between constants and any other is a
    /// constant.
    pub(super) fn fold_into_select(&mut self, op: Op, operands: &[Value]) -> Step {
        let at = operands.iter().position(|operand| !operand.is_const())?;
        let choice = operands[at];
        let (condition, yes, no) = match self.shape(choice) {
            Select(condition, yes, no) if yes.is_const() && no.is_const() => (condition, yes, no),
            Cast(extension @ (ZExt | SExt), condition)
                if self.width_of(condition) == Some(1)
                    && !matches!(op, Op::Cast(_) | Op::ICmp(_)) =>
            {
                let ty = self.type_of(choice);
                let yes = self.editor.int(ty, if extension == ZExt { 1 } else { -1 });
                (condition, yes, self.editor.int(ty, 0))
            }
            _ => return None,
        };
        let arm = |value| -> Option<Const> {
            let mut operands = SmallVec::<[Value; 2]>::from_slice(operands);
            operands[at] = value;
            self.folded(op, self.ty, &operands)
        };
        let (yes, no) = (arm(yes)?, arm(no)?);
        if !self.capabilities().allows_select(self.ty) {
            return None;
        }
        let (yes, no) = (self.editor.constant(yes), self.editor.constant(no));
        self.rewrite(Rule::FoldIntoSelect, Op::Select, &[condition, yes, no])
    }
}
