//! Comparisons, `&&`, `||` and `?:`, and the blocks that they need.

use smallvec::SmallVec;

use super::Lowerer;
use crate::front::opencl::tree::{self, Expr, ExprId, ExprKind, UnaryOp};
use crate::front::opencl::types::Layouts;
use crate::ir::*;

/// The value that each path brings to a join, and the block that it comes from.
type Incoming = SmallVec<[(Value, BlockId); 2]>;

impl Lowerer<'_> {
    /// Goes on in a block, whether anything leads there yet or not.
    pub(super) fn force_start(&mut self, block: BlockId) {
        self.jump(block);
        self.order.push(block);
        self.block = Some(block);
    }

    /// Goes on in a block, if the code so far or some branch leads there.
    pub(super) fn start(&mut self, block: BlockId) {
        if self.block.is_some() || self.is_reached.contains(block) {
            self.force_start(block);
        }
    }

    /// Ends the current block, if there is one.
    pub(super) fn end_with(&mut self, op: Op, operands: &[Value]) -> Option<InstId> {
        self.block?;
        for target in operands.iter().filter_map(|operand| operand.as_block()) {
            self.is_reached.insert(target);
        }
        let terminator = self.emit(op, Type::VOID, Flags::empty(), operands);
        self.block = None;
        Some(terminator)
    }

    pub(super) fn jump(&mut self, target: BlockId) -> Option<InstId> {
        self.end_with(Op::Br, &[target.into()])
    }

    /// Branches on a scalar, without working out more of it than decides.
    pub(super) fn branch(&mut self, condition: ExprId, if_true: BlockId, if_false: BlockId) {
        let expr = &self.tree[condition];
        self.nested(|it| match expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => it.branch(operand, if_false, if_true),
            ExprKind::Binary(op @ (tree::BinaryOp::And | tree::BinaryOp::Or), left, right) => {
                let undecided = it.editor.add_block();
                match op {
                    tree::BinaryOp::And => it.branch(left, undecided, if_false),
                    _ => it.branch(left, if_true, undecided),
                }
                it.start(undecided);
                if it.block.is_some() {
                    it.branch(right, if_true, if_false);
                }
            }
            _ => {
                let truth = it.truth(condition);
                it.token = expr.span.first;
                it.branch_on(truth, if_true, if_false);
            }
        });
    }

    pub(super) fn branch_on(
        &mut self,
        truth: Value,
        if_true: BlockId,
        if_false: BlockId,
    ) -> Option<InstId> {
        match self.editor.as_int(truth) {
            Some(known) => self.jump(if known == 0 { if_false } else { if_true }),
            None => self.end_with(Op::CondBr, &[truth, if_true.into(), if_false.into()]),
        }
    }

    /// Whether a value, or each of its lanes, is other than zero.
    pub(super) fn truth(&mut self, id: ExprId) -> Value {
        let expr = &self.tree[id];
        let truth = self.nested(|it| match expr.kind {
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                let (first, second) = (it.value(left), it.operand(right, expr));
                it.compare(
                    op,
                    first,
                    second,
                    it.tree[left].ty.lanes().is_some_and(|(it, _)| it.is_signed()),
                )
            }
            ExprKind::Binary(op @ (tree::BinaryOp::And | tree::BinaryOp::Or), left, right)
                if expr.ty.is_vector() =>
            {
                let (first, second) = (it.truth(left), it.truth(right));
                it.token = expr.span.main;
                it.plain(
                    if op == tree::BinaryOp::And { BinaryOp::And } else { BinaryOp::Or },
                    first,
                    second,
                )
            }
            ExprKind::Binary(op @ (tree::BinaryOp::And | tree::BinaryOp::Or), left, right) => {
                it.short_circuit(op == tree::BinaryOp::Or, left, right, expr)
            }
            _ => {
                let value = it.value(id);
                it.is_not_zero(value)
            }
        });
        truth.unwrap_or_else(|| {
            self.zero(self.environment.value_type(expr.ty).with_scalar(Type::I1))
        })
    }

    pub(super) fn is_not_zero(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if ty == Type::I1 {
            return value;
        }
        let zero = self.zero(ty);
        self.compare(tree::BinaryOp::NotEqual, value, zero, false)
    }

    pub(super) fn compare(
        &mut self,
        op: tree::BinaryOp,
        left: Value,
        right: Value,
        is_signed: bool,
    ) -> Value {
        use {FloatPredicate as F, IntPredicate as I};
        let (signed, unsigned, float) = match op {
            tree::BinaryOp::Equal => (I::Eq, I::Eq, F::Oeq),
            tree::BinaryOp::Less => (I::Slt, I::Ult, F::Olt),
            tree::BinaryOp::Greater => (I::Sgt, I::Ugt, F::Ogt),
            tree::BinaryOp::LessEqual => (I::Sle, I::Ule, F::Ole),
            tree::BinaryOp::GreaterEqual => (I::Sge, I::Uge, F::Oge),
            _ => (I::Ne, I::Ne, F::Une),
        };
        let operands = [left, right].map(|operand| self.comparable(operand));
        let ty = self.type_of(left);
        let (op, flags) = match ty.scalar().is_float() {
            true => (Op::FCmp(float), self.float_flags()),
            false => (Op::ICmp(if is_signed { signed } else { unsigned }), Flags::empty()),
        };
        self.compute(op, ty.with_scalar(Type::I1), flags, &operands)
    }

    /// The IR cannot compare an event or a queue, but it can load one as a number.
    fn comparable(&mut self, value: Value) -> Value {
        if !matches!(self.type_of(value).kind(), TypeKind::Target { .. }) {
            return value;
        }
        let place = self.temporary(self.environment.size_type(false).into());
        self.store_as_is(place, value);
        self.load(place)
    }

    fn short_circuit(&mut self, decisive: bool, left: ExprId, right: ExprId, expr: &Expr) -> Value {
        let [decided, undecided, join] = [(); 3].map(|()| self.editor.add_block());
        let (if_true, if_false) =
            if decisive { (decided, undecided) } else { (undecided, decided) };
        self.branch(left, if_true, if_false);
        let mut incoming = Incoming::new();
        self.arm(decided, join, &mut incoming, |it| it.editor.constant(Const::bool(decisive)));
        self.arm(undecided, join, &mut incoming, |it| it.truth(right));
        self.token = expr.span.main;
        self.joined(join, &incoming, Type::I1)
    }

    /// Fills a block that goes on to `join`, if anything leads to it.
    fn arm(
        &mut self,
        block: BlockId,
        join: BlockId,
        incoming: &mut Incoming,
        fill: impl FnOnce(&mut Self) -> Value,
    ) {
        self.start(block);
        if self.block.is_some() {
            let value = fill(self);
            incoming.extend(self.block.map(|last| (value, last)));
            self.jump(join);
        }
    }

    fn joined(&mut self, join: BlockId, incoming: &Incoming, ty: Type) -> Value {
        self.start(join);
        match incoming[..] {
            _ if ty == Type::VOID => self.nothing(),
            [(first, first_block), (second, second_block)] => {
                let flags =
                    if ty.scalar().is_float() { self.float_flags() } else { Flags::empty() };
                self.emit(
                    Op::Phi,
                    ty,
                    flags,
                    &[first, first_block.into(), second, second_block.into()],
                )
                .into()
            }
            [(only, _)] => only,
            _ => self.undefined(ty),
        }
    }

    /// Runs one of two steps, as a scalar condition says.
    pub(super) fn either(
        &mut self,
        condition: ExprId,
        ty: Type,
        expr: &Expr,
        step: impl Fn(&mut Self, bool) -> Value,
    ) -> Value {
        let [if_true, if_false, join] = [(); 3].map(|()| self.editor.add_block());
        self.branch(condition, if_true, if_false);
        let mut incoming = Incoming::new();
        self.arm(if_true, join, &mut incoming, |it| step(it, true));
        self.arm(if_false, join, &mut incoming, |it| step(it, false));
        self.token = expr.span.main;
        self.joined(join, &incoming, ty)
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
        expr: &Expr,
    ) -> Value {
        let (tree, ty) = (self.tree, self.environment.value_type(expr.ty));
        let choice = match tree[condition].ty.lanes() {
            Some((_, 2..)) => {
                let lanes = self.operand(condition, expr);
                let zero = self.zero(self.type_of(lanes));
                self.compare(tree::BinaryOp::Less, lanes, zero, true)
            }
            _ if tree.number(if_true).and(tree.number(if_false)).is_some() => self.truth(condition),
            _ => {
                return self.either(condition, ty, expr, |it, truth| {
                    it.value(if truth { if_true } else { if_false })
                });
            }
        };
        let operands = [choice, self.value(if_true), self.operand(if_false, expr)];
        self.compute(Op::Select, ty, Flags::empty(), &operands)
    }
}
