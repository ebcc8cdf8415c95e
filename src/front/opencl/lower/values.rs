//! The values of expressions that are no structs or arrays.

use super::Lowerer;
use super::lanes::unpacked;
use crate::front::opencl::tree::{BinaryOp, Expr, ExprId, ExprKind};
use crate::front::opencl::types::Layouts;
use crate::ir::{CastOp, Value};

impl Lowerer<'_> {
    /// That of a `void` expression is of no use.
    #[inline]
    pub(super) fn value(&mut self, id: ExprId) -> Value {
        let expr = &self.tree[id];
        if let ExprKind::Number(number) = expr.kind {
            return self
                .editor
                .constant(super::constants::number(number, self.environment.value_type(expr.ty)));
        }
        match self.nested(|it| it.compound_value(id, expr)) {
            Some(value) => value,
            None if expr.ty.is_void() => self.nothing(),
            None => self.undefined(self.environment.value_type(expr.ty)),
        }
    }

    /// The value of an operand, after which the instruction's own token counts again.
    #[inline]
    pub(super) fn operand(&mut self, id: ExprId, of: &Expr) -> Value {
        let value = self.value(id);
        self.token = of.span.main;
        value
    }

    fn compound_value(&mut self, id: ExprId, expr: &Expr) -> Value {
        let tree = self.tree;
        self.token = expr.span.main;
        match expr.kind {
            ExprKind::Load(object) => {
                let target = self.target(object);
                self.token = expr.span.main;
                self.read(&target)
            }
            ExprKind::AddressOf(_) | ExprKind::Offset { .. } => self.pointee(id).address,
            ExprKind::Convert(operand) if expr.ty.is_void() => self.discard(operand),
            ExprKind::Convert(operand) => {
                let value = self.operand(operand, expr);
                self.convert(value, tree[operand].ty, expr.ty)
            }
            ExprKind::Splat(lane) => {
                let lane = self.operand(lane, expr);
                self.splat(lane, self.environment.value_type(expr.ty))
            }
            ExprKind::Reinterpret(operand) => {
                let value = self.operand(operand, expr);
                self.reinterpret(value, self.environment.value_type(expr.ty))
            }
            ExprKind::Unary(op, operand) => self.unary(op, operand, expr),
            ExprKind::Binary(op, ..)
                if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) =>
            {
                let truth = self.truth(id);
                let extension = if expr.ty.is_vector() { CastOp::SExt } else { CastOp::ZExt };
                self.cast(extension, truth, self.environment.value_type(expr.ty))
            }
            ExprKind::Binary(op, left, right) => self.arithmetic(op, left, right, expr),
            ExprKind::Distance(left, right) => self.distance(left, right, expr),
            ExprKind::Conditional(condition, if_true, if_false) => {
                self.conditional(condition, if_true, if_false, expr)
            }
            ExprKind::Assign(target, value) => {
                let value = self.value(value);
                let target = self.target(target);
                self.token = expr.span.main;
                self.write(&target, value);
                value
            }
            ExprKind::Update { target, value, gives_old_value } => {
                self.update(target, value, gives_old_value, expr)
            }
            ExprKind::Let(shared, body) => {
                let value = self.value(shared);
                self.sharing(shared, value, |it| it.value(body))
            }
            ExprKind::Reuse(shared) => {
                let found = self.reusable.iter().rfind(|&&(known, _)| known == shared);
                found.map(|&(_, value)| value).expect("a `Reuse` stands within what it reuses")
            }
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.value(second)
            }
            ExprKind::Call(callee, arguments) => {
                self.call(&tree.callees[callee as usize], &tree[arguments], None)
            }
            ExprKind::Intrinsic(intrinsic, operands) => {
                self.intrinsic(intrinsic, &tree[operands], expr)
            }
            ExprKind::ClosureFunction { callee, as_kernel } => {
                self.closure_function(&tree.callees[callee as usize], as_kernel)
            }
            ExprKind::Member(..) => {
                let place = self.place(id);
                self.load(place)
            }
            ExprKind::Lanes(vector, packed) => {
                let vector = self.operand(vector, expr);
                self.picked(vector, &unpacked(packed, expr.ty))
            }
            ExprKind::Lane(vector, index) => {
                let (vector, index) = (self.value(vector), self.lane_index(index));
                self.extract(vector, index)
            }
            ExprKind::Vector(parts) => {
                self.vector(self.environment.value_type(expr.ty), &tree[parts])
            }
            ExprKind::Statements(block, result) => {
                self.block_then(&tree.blocks[block as usize], true, |it| match result {
                    Some(result) => it.value(result),
                    None => it.nothing(),
                })
            }
            _ => unreachable!("an lvalue is loaded first, and a body with errors is not lowered"),
        }
    }

    pub(super) fn sharing<T>(
        &mut self,
        shared: ExprId,
        value: Value,
        step: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.reusable.push((shared, value));
        let result = step(self);
        self.reusable.pop();
        result
    }

    fn update(
        &mut self,
        object: ExprId,
        value: ExprId,
        gives_old_value: bool,
        expr: &Expr,
    ) -> Value {
        let target = self.target(object);
        self.token = expr.span.main;
        let old = self.read(&target);
        let new = self.sharing(object, old, |it| it.operand(value, expr));
        self.write(&target, new);
        if gives_old_value { old } else { new }
    }

    /// Works out any expression for its effects.
    pub(super) fn discard(&mut self, id: ExprId) -> Value {
        let Expr { kind, ty, is_lvalue, .. } = self.tree[id];
        match kind {
            ExprKind::Assign(target, value) if ty.is_aggregate() => {
                _ = self.assign_aggregate(target, value)
            }
            ExprKind::Load(object) if ty.is_aggregate() => {
                let place = self.place(object);
                if self.is_volatile(place) {
                    let copy = self.temporary(ty);
                    self.copy(copy, place);
                }
            }
            _ if is_lvalue || ty.is_aggregate() => _ = self.target(id),
            _ => return self.value(id),
        }
        self.nothing()
    }
}
