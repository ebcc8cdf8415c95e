//! Operators on numbers and pointers. Those on vectors start here too.

use super::conversions::{PointerFit, pointer_fit};
use super::{Checker, folding};
use crate::builtins::Handle;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Qualifiers, Scalar, Shape, Space, Ty};

pub fn needs_integers(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor)
}

impl Checker<'_> {
    /// `None` is unary plus.
    pub(super) fn unary(&mut self, op: Option<UnaryOp>, operand: ExprId, span: Span) -> ExprId {
        if self.is_atomic(operand) {
            return self.bad_operand(operand, span);
        }
        let mut operand = self.value(operand);
        let ty = self.tree[operand].ty;
        let result = match (op, ty.lanes()) {
            _ if ty.is_error() => return self.poison(span),
            (Some(UnaryOp::Not), Some((element, _))) if !self.has_truth(element) => None,
            (Some(UnaryOp::Complement), Some((element, _))) if element.is_float() => None,
            (Some(UnaryOp::Not), Some((element, lanes @ 2..))) => {
                Some(super::vectors::mask_type(element, lanes))
            }
            (Some(UnaryOp::Not), lanes) => {
                (lanes.is_some() || ty.pointee().is_some()).then_some(Ty::INT)
            }
            (_, Some((scalar, 1))) => {
                operand = self.convert(operand, scalar.promoted().into());
                Some(self.tree[operand].ty)
            }
            (_, lanes) => lanes.map(|_| ty),
        };
        let Some(result) = result else { return self.bad_operand(operand, span) };
        match (op, self.tree.number(operand), self.tree[operand].ty.scalar()) {
            (None, ..) => operand,
            (Some(op), Some(number), Some(scalar)) => {
                self.number(folding::unary(op, number, scalar), result, span)
            }
            (Some(op), ..) => self.push(
                ExprKind::Unary(op, operand),
                result,
                span,
                self.tree[operand].is_constant,
            ),
        }
    }

    /// OpenCL C lets no operator read one.
    #[inline]
    fn is_atomic(&self, operand: ExprId) -> bool {
        matches!(self.tree[operand].ty.shape(), Shape::Atomic(_))
    }

    /// Whether `!`, `&&` and `||` take it.
    fn has_truth(&self, scalar: Scalar) -> bool {
        !scalar.is_float() || self.rules.version >= (1, 2)
    }

    fn bad_operand(&mut self, operand: ExprId, span: Span) -> ExprId {
        let operator = self.token_at(span.main).describe();
        self.error(
            span,
            format!("{operator} cannot be applied to {}", self.tree[operand].ty.quoted()),
        )
    }

    #[cold]
    pub(super) fn bad_operands(
        &mut self,
        left: ExprId,
        right: ExprId,
        span: Span,
        why: &str,
    ) -> ExprId {
        let operator = self.token_at(span.main).describe();
        let [left, right] = [left, right].map(|operand| self.tree[operand].ty.unqualified());
        if left.is_error() || right.is_error() {
            return self.poison(span);
        }
        let text = format!(
            "{operator} cannot be applied to {} and {}{why}",
            left.quoted(),
            right.quoted()
        );
        self.error(Span::of(span.main), text)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> ExprId {
        if self.is_atomic(left) || self.is_atomic(right) {
            return self.bad_operands(left, right, span, "; use the atomic functions");
        }
        let (left, right) = (self.value(left), self.value(right));
        let (left_type, right_type) = (self.tree[left].ty, self.tree[right].ty);
        match (left_type.lanes(), right_type.lanes()) {
            (Some((first, _)), Some((second, _)))
                if needs_integers(op) && first.max(second).is_float() =>
            {
                self.bad_operands(left, right, span, "")
            }
            (Some((first, _)), Some((second, _)))
                if matches!(op, BinaryOp::And | BinaryOp::Or)
                    && !self.has_truth(first.max(second)) =>
            {
                self.bad_operands(left, right, span, " before OpenCL C 1.2")
            }
            (Some((_, 1)), Some((_, 1))) if matches!(op, BinaryOp::And | BinaryOp::Or) => {
                self.logical(op, left, right, span)
            }
            (Some((first, 1)), Some((second, 1))) => {
                self.arithmetic(op, (left, first), (right, second), span)
            }
            (Some(_), Some(_)) => self.vector_binary(op, left, right, span),
            _ if left_type.is_error() || right_type.is_error() => self.poison(span),
            _ => self
                .pointer_binary(op, left, right, span)
                .unwrap_or_else(|| self.bad_operands(left, right, span, "")),
        }
    }

    #[inline]
    pub(super) fn push_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        ty: Ty,
        span: Span,
    ) -> ExprId {
        let is_constant = self.tree[left].is_constant && self.tree[right].is_constant;
        self.push(ExprKind::Binary(op, left, right), ty, span, is_constant)
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        (left, first): (ExprId, Scalar),
        (right, second): (ExprId, Scalar),
        span: Span,
    ) -> ExprId {
        // Only the low bits of a shift's count matter, so it may take the other operand's type.
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        let scalar = if is_shift { first.promoted() } else { first.common(second) };
        if scalar == Scalar::Double {
            self.warn_of_promotion(left, scalar.into());
            self.warn_of_promotion(right, scalar.into());
        }
        let (left, right) = (self.convert(left, scalar.into()), self.convert(right, scalar.into()));
        let ty = if op.is_comparison() { Ty::INT } else { self.tree[left].ty };
        if let (Some(a), Some(b)) = (self.tree.number(left), self.tree.number(right))
            && let Some(result) = folding::binary(op, a, b, scalar)
        {
            return self.number(result, ty, span);
        }
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && self.integer_value(right) == Some(0)
        {
            self.warn(Warning::DivisionByZero, Span::of(span.main), "this divides by zero");
            return self.push(ExprKind::Binary(op, left, right), ty, span, false);
        }
        self.push_binary(op, left, right, ty, span)
    }

    /// Whether a constant is other than zero.
    pub(super) fn truth(&self, id: ExprId) -> Option<bool> {
        Some(folding::is_true(self.tree.number(id)?, self.tree[id].ty.scalar()?))
    }

    fn logical(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> ExprId {
        let decisive = op == BinaryOp::Or;
        match (self.truth(left), self.truth(right)) {
            (Some(truth), _) if truth == decisive => self.integer(truth.into(), Scalar::Int, span),
            (Some(_), Some(truth)) => self.integer(truth.into(), Scalar::Int, span),
            _ => self.push(ExprKind::Binary(op, left, right), Ty::INT, span, false),
        }
    }

    /// With an operand that is no number. `None` if the operator takes no such operands.
    fn pointer_binary(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<ExprId> {
        let (first, second) = (self.tree[left].ty, self.tree[right].ty);
        let is_testable = |ty: Ty| ty.scalar().is_some() || ty.pointee().is_some();
        Some(match (op, first.pointee(), second.pointee()) {
            (BinaryOp::And | BinaryOp::Or, ..) if is_testable(first) && is_testable(second) => {
                self.logical(op, left, right, span)
            }
            (BinaryOp::Add, None, Some(_)) if first.is_integer() => {
                self.offset(right, left, false, span)
            }
            (BinaryOp::Add | BinaryOp::Subtract, Some(_), None) if second.is_integer() => {
                self.offset(left, right, op == BinaryOp::Subtract, span)
            }
            (BinaryOp::Subtract, Some(own), Some(other)) if own.is_compatible(other) => {
                let (left, right) = self.with_common_pointer_type(left, right, span)?;
                self.check_stride(own, span);
                self.push(
                    ExprKind::Distance(left, right),
                    self.environment.size_type(true).into(),
                    span,
                    false,
                )
            }
            _ if op.is_comparison() => {
                let (left, right) = match first.handle().or(second.handle()) {
                    Some(Handle::DeviceEvent | Handle::Queue)
                        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) =>
                    {
                        let ty = if first.handle().is_some() { first } else { second };
                        let fits = |it: ExprId| self.tree[it].ty.is(ty) || self.is_null(it);
                        (fits(left) && fits(right))
                            .then(|| (self.convert(left, ty), self.convert(right, ty)))?
                    }
                    _ => self.with_common_pointer_type(left, right, span)?,
                };
                self.push(ExprKind::Binary(op, left, right), Ty::INT, span, false)
            }
            _ => return None,
        })
    }

    /// Two pointers, or a pointer and an integer, as one type. `None` if their spaces are disjoint.
    fn with_common_pointer_type(
        &mut self,
        left: ExprId,
        right: ExprId,
        span: Span,
    ) -> Option<(ExprId, ExprId)> {
        let (first, second) = (self.tree[left].ty, self.tree[right].ty);
        let mismatch =
            || format!("{} and {} are not the same type", first.quoted(), second.quoted());
        let common = match (first.pointee(), second.pointee()) {
            (Some(_), _) if self.is_null(right) => first,
            (_, Some(_)) if self.is_null(left) => second,
            (Some(own), Some(other)) => {
                let space = [own.space, other.space]
                    .into_iter()
                    .find(|it| it.encloses(own.space) && it.encloses(other.space))?;
                let mut pointee = match pointer_fit(own.in_space(space), other.in_space(space)) {
                    PointerFit::OtherPointee | PointerFit::OtherSpace => {
                        self.warn(
                            Warning::IncompatiblePointerTypes,
                            Span::of(span.main),
                            mismatch(),
                        );
                        Ty::VOID
                    }
                    _ if other.is_void() => other,
                    _ => own,
                };
                pointee.qualifiers = own.qualifiers | other.qualifiers;
                pointee.in_space(space).pointer()
            }
            (Some(_), None) | (None, Some(_)) if first.is_integer() || second.is_integer() => {
                self.warn(Warning::IntConversion, Span::of(span.main), mismatch());
                if first.is_integer() { second } else { first }
            }
            _ => return None,
        };
        Some((self.convert(left, common), self.convert(right, common)))
    }

    /// As in GNU C, a pointer to `void` moves by bytes.
    fn check_stride(&mut self, pointee: Ty, span: Span) {
        if self.environment.size(pointee).is_none() && !pointee.is_void() {
            self.error(
                span,
                format!("a pointer to the incomplete type {} cannot be moved", pointee.quoted()),
            );
        }
    }

    pub(super) fn offset(
        &mut self,
        pointer: ExprId,
        index: ExprId,
        is_backward: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.tree[pointer].ty;
        self.check_stride(ty.pointee().unwrap_or(Ty::ERROR), span);
        let is_constant = self.tree[pointer].is_constant && self.tree[index].is_constant;
        self.push(ExprKind::Offset { pointer, index, is_backward }, ty, span, is_constant)
    }

    pub(super) fn conditional(
        &mut self,
        condition: ExprId,
        if_true: ExprId,
        if_false: ExprId,
        span: Span,
    ) -> ExprId {
        let [condition, if_true, if_false] =
            [condition, if_true, if_false].map(|it| self.value(it));
        let [test, first, second] = [condition, if_true, if_false].map(|it| self.tree[it].ty);
        if test.is_error() || first.is_error() || second.is_error() {
            return self.poison(span);
        }
        if test.lanes().is_some_and(|(element, _)| element.is_float()) {
            return self.error(
                self.tree[condition].span,
                "in OpenCL C, the condition of `?` cannot be a float",
            );
        }
        if test.is_vector() {
            return self.vector_conditional(condition, if_true, if_false, span);
        }
        let condition = self.condition(condition);
        let operands = match (first.lanes(), second.lanes()) {
            (Some((own, 1)), Some((other, 1))) => Some(
                [if_true, if_false].map(|it| self.convert(it, own.common(other).into())).into(),
            ),
            (Some(_), Some(_)) => match self.with_common_vector_type(if_true, if_false, span) {
                Ok(operands) => Some(operands),
                Err(error) => return error,
            },
            _ if first.is_void() || second.is_void() => {
                Some([if_true, if_false].map(|it| self.convert(it, Ty::VOID)).into())
            }
            _ if first.is_closure() => None,
            _ if first.is(second) => Some((if_true, if_false)),
            _ => self.with_common_pointer_type(if_true, if_false, span),
        };
        let Some((if_true, if_false)) = operands else {
            return self.bad_operands(if_true, if_false, span, "");
        };
        let chosen = self.truth(condition).map(|truth| if truth { if_true } else { if_false });
        match chosen {
            Some(chosen) => self.push_expr(Expr {
                span: Span { main: self.tree[chosen].span.main, ..span },
                ..self.tree[chosen]
            }),
            None => self.push(
                ExprKind::Conditional(condition, if_true, if_false),
                self.tree[if_true].ty,
                span,
                false,
            ),
        }
    }

    /// Builds an expression that may use the value of `shared` several times. That is worked out first.
    pub(super) fn with_reused(
        &mut self,
        shared: ExprId,
        build: impl FnOnce(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        let shared = self.value(shared);
        let Expr { ty, span, is_constant, .. } = self.tree[shared];
        // A constant may have to stay one. To repeat a long one would double the work at each level.
        const MOST_REPEATED_TOKENS: u32 = 16;
        let is_short = span.last.saturating_sub(span.first) < MOST_REPEATED_TOKENS;
        let is_repeated = self.tree.number(shared).is_some() || is_constant && is_short;
        if is_repeated || ty.is_aggregate() || ty.is_void() {
            return build(self, shared);
        }
        let reused = self.push(ExprKind::Reuse(shared), ty, span, false);
        let body = build(self, reused);
        self.push(ExprKind::Let(shared, body), self.tree[body].ty, self.tree[body].span, false)
    }

    /// Reports why a target cannot be assigned to, if so.
    pub(super) fn is_modifiable(&mut self, target: ExprId, span: Span) -> bool {
        let Expr { kind, ty, is_lvalue, .. } = self.tree[target];
        let problem = match ty.shape() {
            Shape::Error => return false,
            _ if matches!(kind, ExprKind::Lanes(..))
                && !is_lvalue
                && self.is_lvalue_within(target) =>
            {
                "it names a component twice".into()
            }
            _ if !is_lvalue => "it is no variable or other object".into(),
            Shape::Array(..) => "it is an array".into(),
            Shape::Atomic(_) => "an atomic is changed only by the atomic functions".into(),
            _ if ty.space == Space::Constant => "it is in `constant` memory".into(),
            _ if self.has_const_part(ty) => "it is `const`".into(),
            _ if super::restrictions::is_only_named_directly(ty)
                || self.environment.size(ty).is_none() =>
            {
                format!("it has the type {}", ty.quoted())
            }
            _ => {
                self.check_half(ty, span);
                return true;
            }
        };
        let own = self.tree[target].span;
        self.error(
            Span { main: span.main, ..own },
            format!("this cannot be assigned to: {problem}"),
        );
        false
    }

    fn is_lvalue_within(&self, lanes: ExprId) -> bool {
        matches!(self.tree[lanes].kind, ExprKind::Lanes(base, _) if matches!(self.tree[base].kind, ExprKind::Load(_)))
    }

    fn has_const_part(&self, ty: Ty) -> bool {
        ty.qualifiers.contains(Qualifiers::CONST)
            || matches!(ty.shape(), Shape::Record(id) if self.environment.record(id).is_some_and(|it| it.has_const_part))
    }

    pub(super) fn assign(&mut self, target: ExprId, value: ExprId, span: Span) -> ExprId {
        if !self.is_modifiable(target, span) {
            return self.poison(span);
        }
        let ty = self.tree[target].ty.unqualified();
        let value = self.converted_as_if_assigned(value, ty, "assign");
        self.push(ExprKind::Assign(target, value), ty, span, false)
    }

    pub(super) fn compound_assignment(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        span: Span,
    ) -> ExprId {
        if !self.is_modifiable(target, span) {
            return self.poison(span);
        }
        // The operand may change the target, which is read only afterwards.
        self.with_reused(operand, |it, operand| it.update(op, target, operand, false, span))
    }

    fn update(
        &mut self,
        op: BinaryOp,
        target: ExprId,
        operand: ExprId,
        gives_old_value: bool,
        span: Span,
    ) -> ExprId {
        let ty = self.tree[target].ty.unqualified();
        let old = self.push(ExprKind::Reuse(target), ty, self.tree[target].span, false);
        let value = self.binary(op, old, operand, span);
        let result = self.tree[value].ty;
        if result.is_vector() != ty.is_vector() && !result.is_error()
            || result.pointee().is_some() != ty.pointee().is_some() && !result.is_error()
        {
            return self.bad_operands(old, operand, span, "");
        }
        let value = self.convert(value, ty);
        self.push(ExprKind::Update { target, value, gives_old_value }, ty, span, false)
    }

    /// `++` or `--`.
    pub(super) fn step(
        &mut self,
        target: ExprId,
        is_up: bool,
        is_postfix: bool,
        span: Span,
    ) -> ExprId {
        if !self.is_modifiable(target, span) {
            return self.poison(span);
        }
        let ty = self.tree[target].ty;
        let scalar = match ty.lanes() {
            Some((element, 2..)) if !element.is_float() => element,
            Some((_, 1)) => Scalar::Int,
            _ if ty.pointee().is_some() => Scalar::Int,
            _ => return self.bad_operand(target, span),
        };
        let one = self.integer(1, scalar, span);
        self.update(
            if is_up { BinaryOp::Add } else { BinaryOp::Subtract },
            target,
            one,
            is_postfix,
            span,
        )
    }
}
