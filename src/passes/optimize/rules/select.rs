//! `select`.

use smallvec::SmallVec;

use super::pattern::shared;
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::ir::fold::integer;
use crate::ir::{BinaryOp::*, CastOp::*, IntPredicate::*};
use crate::ir::{Flags, IntPredicate, MathIntrinsic, Op, Type, Value};

impl Rewriter<'_> {
    /// `condition ? a : b`
    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        if let Some(outcome) = self.select_one_arm(condition, a, b) {
            return Some(outcome);
        }
        if condition.is_const() {
            return self.select_as_shuffle(condition, a, b);
        }
        // !c ? x : y  =>  c ? y : x
        if let Some((c, 1)) = self.with_constant(Xor, condition) {
            return self.rewrite_with(Rule::SelectNot, Op::Select, self.flags, &[c, b, a]);
        }
        match (self.pattern(a), self.pattern(b)) {
            // c ? (c ? x : y) : z  =>  c ? x : z
            (Select(c, x, _), _) if c == condition => {
                return self.rewrite(Rule::SelectNested, Op::Select, &[c, x, b]);
            }
            // c ? z : (c ? x : y)  =>  c ? z : y
            (_, Select(c, _, y)) if c == condition => {
                return self.rewrite(Rule::SelectNested, Op::Select, &[c, a, y]);
            }
            _ => {}
        }
        let is_lanewise = self.type_of(condition).is_vector() == self.ty.is_vector();
        let rewrite = match self.width {
            1 if is_lanewise => self.select_booleans(condition, a, b),
            2.. if is_lanewise => self.select_integers(condition, a, b),
            _ => None,
        };
        rewrite
            .or_else(|| self.select_of_like_operations(condition, a, b))
            .or_else(|| self.select_by_lanes(condition, a, b))
    }

    fn select_one_arm(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        // true ? x : y  =>  x, and false ? x : y  =>  y
        if let Some(bit) = self.literal(condition) {
            return self.replace(Rule::SelectConstant, if bit == 1 { a } else { b });
        }
        // c ? y : y and undef ? x : y  =>  y
        if a == b || self.is_undef(condition) || self.is_poison(condition) {
            return self.replace(Rule::SelectEither, b);
        }
        // c ? poison : x  =>  x, and so for undef if that brings in no poison from x
        for (arm, rest) in [(a, b), (b, a)] {
            if self.is_poison(arm)
                || self.is_undef(arm) && self.is_poison_only_with(rest, condition)
            {
                return self.replace(Rule::SelectUndefined, rest);
            }
        }
        None
    }

    fn select_booleans(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let if_true = if a == condition { Some(1) } else { self.literal(a) };
        let if_false = if b == condition { Some(0) } else { self.literal(b) };
        let (op, rest) = match (if_true, if_false) {
            // c ? true : false  =>  c
            (Some(1), Some(0)) => return self.replace(Rule::SelectIsCondition, condition),
            // c ? false : true  =>  !c
            (Some(0), Some(1)) => return self.become_not(Rule::SelectIsCondition, condition),
            (Some(1), _) => (Or, b),
            (_, Some(0)) => (And, a),
            // x < y ? false : z  =>  x >= y ? z : false, which is one of the two forms above
            (Some(0), _) | (_, Some(1))
                if let ICmp(predicate, x, y) = self.pattern(condition)
                    && self.has_one_use(condition) =>
            {
                let inverse = Op::ICmp(predicate.inverse());
                let opposite = self.emit(inverse, self.ty, Flags::empty(), &[x, y]);
                return self.rewrite(Rule::SelectOpposite, Op::Select, &[opposite, b, a]);
            }
            _ => return None,
        };
        // c ? true : x  =>  c | x, and c ? x : false  =>  c & x
        // Unlike `and` and `or`, a `select` hides the poison of the arm that it does not take.
        if self.is_poison_only_with(rest, condition) {
            return self.become_binary(Rule::SelectToLogic, op, condition, rest);
        }
        self.join_tests_of_same_values(op, condition, rest)
    }

    fn select_integers(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let ones = self.all_ones();
        let extension_to = |c| match c {
            1 => Some(ZExt),
            _ => (c == ones).then_some(SExt),
        };
        match (self.literal(a), self.literal(b)) {
            // c ? 1 : 0  =>  zext c, and c ? -1 : 0  =>  sext c
            (Some(c), Some(0)) if let Some(extension) = extension_to(c) => {
                self.become_cast(Rule::SelectToExtension, extension, condition)
            }
            // c ? 0 : 1  =>  zext !c, if the comparison c takes the `not` in
            (Some(0), Some(c))
                if let Some(extension) = extension_to(c)
                    && self.has_one_use(condition) =>
            {
                let ICmp(..) = self.pattern(condition) else { return None };
                let not = self.emit_with_constant(Xor, condition, 1);
                self.become_cast(Rule::SelectToExtension, extension, not)
            }
            _ => match self.pattern(condition) {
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
    ) -> Rewrite {
        let intrinsic = match predicate {
            // x == y ? x : y  =>  y
            Eq if y == rest => return self.replace(Rule::SelectEqual, y),
            // x != y ? x : y  =>  x
            Ne if y == rest => return self.replace(Rule::SelectEqual, x),
            Eq | Ne => return None,
            Slt | Sle => MathIntrinsic::SMin,
            Sgt | Sge => MathIntrinsic::SMax,
            Ult | Ule => MathIntrinsic::UMin,
            Ugt | Uge => MathIntrinsic::UMax,
        };
        let number =
            |value| Some(integer::value(self.literal(value)?, self.width, predicate.is_signed()));
        // The comparison changes between this number and the next. Either serves as a limit.
        let lower = number(y).map(|y| y - i128::from(matches!(predicate, Slt | Ult | Sge | Uge)));
        let is_boundary = |c: i128| lower.is_some_and(|lower| c == lower || c == lower + 1);
        // x < y ? x : y  =>  min(x, y), and x < 5 ? x : 4  =>  min(x, 4)
        if y == rest || number(rest).is_some_and(is_boundary) {
            return self.become_call(Rule::SelectToMinMax, intrinsic, &[x, rest]);
        }
        // x > 0 ? x : -x  =>  abs(x)
        if intrinsic == MathIntrinsic::SMax && is_boundary(0) && self.negation_of(rest) == Some(x) {
            let allows_poison = self.constant(Type::I1, 0);
            return self.become_call(Rule::SelectToAbs, MathIntrinsic::Abs, &[x, allows_poison]);
        }
        None
    }

    fn select_of_like_operations(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let is_strict = self.float_mode().is_strict && self.ty.scalar().is_float();
        if is_strict || !self.both_have_one_use(a, b) {
            return None;
        }
        let flags = self.flags_of(a) & self.flags_of(b);
        match (self.pattern(a), self.pattern(b)) {
            // c ? cast x : cast y  =>  cast (c ? x : y), for numbers with the same lanes
            (Cast(op @ (ZExt | SExt | Trunc | BitCast), x), Cast(second, y))
                if op == second
                    && self.type_of(x) == self.type_of(y)
                    && self.type_of(x).lanes() == self.ty.lanes()
                    && self.type_of(x).is_vector() == self.ty.is_vector()
                    && self.type_of(x).primitive_bits().is_some() =>
            {
                let chosen = self.emit_select(condition, x, y);
                self.rewrite_with(Rule::SelectOfCasts, Op::Cast(op), flags, &[chosen])
            }
            // c ? x op z : y op z  =>  (c ? x : y) op z
            // A division would turn a poison condition into undefined behaviour.
            (Binary(op, p, q), Binary(second, r, s))
                if op == second && !matches!(op, UDiv | SDiv | URem | SRem | FDiv | FRem) =>
            {
                let terms = shared([p, q], [r, s])?;
                let operands = if op.is_commutative() {
                    [self.emit_select(condition, terms.left, terms.right), terms.common]
                } else if p == r {
                    [p, self.emit_select(condition, q, s)]
                } else if q == s {
                    [self.emit_select(condition, p, r), q]
                } else {
                    return None;
                };
                self.rewrite_with(Rule::SelectOfBinaries, Op::Binary(op), flags, &operands)
            }
            _ => None,
        }
    }

    /// For numbers, which every target can select.
    fn emit_select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.emit(Op::Select, self.type_of(a), Flags::empty(), &[condition, a, b])
    }

    /// `(c ? C : D) op E  =>  c ? (C op E) : (D op E)`, for any operation that then folds
    pub(super) fn fold_into_select(&mut self, op: Op, operands: &[Value]) -> Rewrite {
        let position = operands.iter().position(|operand| !operand.is_const())?;
        let choice = operands[position];
        let (condition, arms) = match self.pattern(choice) {
            Select(c, a, b) if a.is_const() && b.is_const() => (c, [a, b]),
            // An extended boolean is such a choice too. Casts and comparisons have better rules.
            Cast(extension @ (ZExt | SExt), c)
                if self.width_of(c) == Some(1) && !matches!(op, Op::Cast(_) | Op::ICmp(_)) =>
            {
                let ty = self.type_of(choice);
                let truth = if extension == ZExt { 1 } else { -1 };
                (c, [self.editor.int(ty, truth), self.editor.int(ty, 0)])
            }
            _ => return None,
        };
        // In SPIR-V a `select` is longer than the operation.
        let is_longer = self.state.is_shader && !self.has_one_use(choice);
        if is_longer || !self.capabilities().allows_select(self.ty) {
            return None;
        }
        let mut chosen = SmallVec::<[Value; 3]>::from_slice(&[condition]);
        let mut operands = SmallVec::<[Value; 2]>::from_slice(operands);
        for arm in arms {
            operands[position] = arm;
            chosen.push(self.folded_value(op, self.ty, &operands)?);
        }
        self.rewrite(Rule::FoldIntoSelect, Op::Select, &chosen)
    }
}
