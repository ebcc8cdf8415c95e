//! Arithmetic on numbers and vectors.

use super::Lowerer;
use crate::front::opencl::settings::Contraction;
use crate::front::opencl::tree::{self, Expr, ExprId, ExprKind, UnaryOp};
use crate::front::opencl::types::{Layouts, Scalar};
use crate::ir::*;

/// A product that may be fused with a sum.
struct Product {
    inst: InstId,
    /// The negation of it that is the sum's operand, if one is.
    negation: Option<InstId>,
}

impl Lowerer<'_> {
    pub(super) fn float_flags(&self) -> Flags {
        let may_fuse =
            if self.contraction == Contraction::Fast { Flags::CONTRACT } else { Flags::empty() };
        (self.rules.fast_math - Flags::CONTRACT) | may_fuse
    }

    /// Signed scalars may not overflow. Vectors wrap, as in clang.
    fn wrap_flags(&self, expr: &Expr) -> Flags {
        let is_signed = expr.ty.scalar().is_some_and(Scalar::is_signed);
        if is_signed && !self.rules.wraps { Flags::NSW } else { Flags::empty() }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: ExprId, expr: &Expr) -> Value {
        if op == UnaryOp::Not {
            let truth = self.truth(operand);
            self.token = expr.span.main;
            let opposite = self.inverted(truth);
            let extension = if expr.ty.is_vector() { CastOp::SExt } else { CastOp::ZExt };
            return self.cast(extension, opposite, self.environment.value_type(expr.ty));
        }
        let value = self.operand(operand, expr);
        let ty = self.type_of(value);
        match op {
            UnaryOp::Complement => self.inverted(value),
            _ if ty.scalar().is_float() => self.negated(value),
            _ => {
                let zero = self.zero(ty);
                self.compute(Op::Binary(BinaryOp::Sub), ty, self.wrap_flags(expr), &[zero, value])
            }
        }
    }

    pub(super) fn inverted(&mut self, value: Value) -> Value {
        let ones = self.editor.int(self.type_of(value), -1);
        self.plain(BinaryOp::Xor, value, ones)
    }

    fn negated(&mut self, value: Value) -> Value {
        self.compute(Op::FNeg, self.type_of(value), self.float_flags(), &[value])
    }

    #[inline]
    pub(super) fn plain(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.compute(Op::Binary(op), self.type_of(left), Flags::empty(), &[left, right])
    }

    pub(super) fn arithmetic(
        &mut self,
        op: tree::BinaryOp,
        left: ExprId,
        right: ExprId,
        expr: &Expr,
    ) -> Value {
        use tree::BinaryOp::*;
        let (first, mut second) = (self.value(left), self.operand(right, expr));
        let (scalar, _) = self.tree[left].ty.lanes().expect("the operands are numbers");
        let ty = self.type_of(first);
        if scalar.is_float() {
            return self.float_arithmetic(op, [(left, first), (right, second)]);
        }
        if matches!(op, ShiftLeft | ShiftRight) {
            let mask = self.editor.int(ty, i64::from(scalar.bits()) - 1);
            second = self.plain(BinaryOp::And, second, mask);
        }
        if matches!(op, Divide | Remainder) {
            return self.divided(op, first, second, scalar);
        }
        let (op, flags) = match op {
            Add => (BinaryOp::Add, self.wrap_flags(expr)),
            Subtract => (BinaryOp::Sub, self.wrap_flags(expr)),
            Multiply => (BinaryOp::Mul, self.wrap_flags(expr)),
            ShiftRight if scalar.is_signed() => (BinaryOp::AShr, Flags::empty()),
            ShiftRight => (BinaryOp::LShr, Flags::empty()),
            ShiftLeft => (BinaryOp::Shl, Flags::empty()),
            BitAnd => (BinaryOp::And, Flags::empty()),
            BitOr => (BinaryOp::Or, Flags::empty()),
            _ => (BinaryOp::Xor, Flags::empty()),
        };
        self.compute(Op::Binary(op), ty, flags, &[first, second])
    }

    /// A quotient or a remainder that cannot fault. In OpenCL C a division by zero, or of the least
    /// integer by -1, gives some value, while in LLVM and SPIR-V the whole program would have no meaning.
    ///
    /// Both divide by 1 instead, and a quotient by -1 is then negated. So what is divided by does not
    /// depend on the dividend, and a GPU works out one reciprocal for all divisions by a number.
    /// The lints look through exactly these guards, in `lints/model/divisions.rs`.
    fn divided(&mut self, op: tree::BinaryOp, left: Value, right: Value, scalar: Scalar) -> Value {
        let is_quotient = op == tree::BinaryOp::Divide;
        let one = self.editor.int(self.type_of(right), 1);
        if !scalar.is_signed() {
            let is_zero = self.equals(right, 0);
            let divisor = self.unless_never(is_zero, |_| one, right);
            let op = if is_quotient { BinaryOp::UDiv } else { BinaryOp::URem };
            return self.plain(op, left, divisor);
        }
        // One test for 0 and -1, which a quotient and a remainder then share.
        let successor = self.plain(BinaryOp::Add, right, one);
        let ty = self.type_of(right);
        let two = self.editor.int(ty, 2);
        let is_below = Op::ICmp(IntPredicate::Ult);
        let may_fault =
            self.compute(is_below, ty.with_scalar(Type::I1), Flags::empty(), &[successor, two]);
        let divisor = self.unless_never(may_fault, |_| one, right);
        if !is_quotient {
            return self.plain(BinaryOp::SRem, left, divisor);
        }
        let quotient = self.plain(BinaryOp::SDiv, left, divisor);
        let negates = self.equals(right, -1);
        let zero = self.zero(ty);
        self.unless_never(negates, |this| this.plain(BinaryOp::Sub, zero, quotient), quotient)
    }

    /// `truth ? special : usual`, which is just `usual` if `truth` is the constant false.
    fn unless_never(
        &mut self,
        truth: Value,
        special: impl FnOnce(&mut Self) -> Value,
        usual: Value,
    ) -> Value {
        if self.is_never(truth) {
            return usual;
        }
        let special = special(self);
        self.compute(Op::Select, self.type_of(usual), Flags::empty(), &[truth, special, usual])
    }

    fn equals(&mut self, value: Value, number: i128) -> Value {
        let ty = self.type_of(value);
        let lane = super::constants::number(tree::Number::integer(number), ty.scalar());
        let other = if ty.lanes().is_some() { Const::splat(ty, lane) } else { lane };
        let other = self.editor.constant(other);
        self.compare(tree::BinaryOp::Equal, value, other, false)
    }

    fn is_never(&self, truth: Value) -> bool {
        self.editor.as_const(truth).is_some_and(Const::is_zero)
    }

    fn float_arithmetic(&mut self, op: tree::BinaryOp, operands: [(ExprId, Value); 2]) -> Value {
        let [(_, left), (_, right)] = operands;
        let op = match op {
            tree::BinaryOp::Add => BinaryOp::FAdd,
            tree::BinaryOp::Subtract => BinaryOp::FSub,
            tree::BinaryOp::Multiply => BinaryOp::FMul,
            _ => BinaryOp::FDiv,
        };
        if matches!(op, BinaryOp::FAdd | BinaryOp::FSub)
            && let Some(fused) = self.fused(op == BinaryOp::FSub, operands)
        {
            return fused;
        }
        let result =
            self.compute(Op::Binary(op), self.type_of(left), self.float_flags(), &[left, right]);
        if op == BinaryOp::FDiv {
            self.allow_error(result, 2.5);
        }
        result
    }

    /// Says by how many units in the last place a `float` result may be off.
    pub(super) fn allow_error(&mut self, result: Value, units: f32) {
        if let Some(inst) = result.as_inst()
            && self.type_of(result).scalar() == Type::FLOAT
            && !self.rules.rounds_division_correctly
        {
            let units = Md::Const(Const::float(Type::FLOAT, units.to_bits().into()));
            self.editor.attach(inst, Symbol::new("fpmath"), Md::tuple([units]));
        }
    }

    /// `llvm.fmuladd`, if an operand is a product that was made just for this sum.
    fn fused(&mut self, is_difference: bool, [left, right]: [(ExprId, Value); 2]) -> Option<Value> {
        if self.contraction != Contraction::On {
            return None;
        }
        let (product, (_, mut addend), negates_product, negates_addend) = match self.product(left) {
            Some(product) => (product, right, false, is_difference),
            None => (self.product(right)?, left, is_difference, false),
        };
        let &[mut first, second] = self.editor.operands(product.inst) else { return None };
        if negates_product != product.negation.is_some() {
            first = self.negated(first);
        }
        if negates_addend {
            addend = self.negated(addend);
        }
        for unused in product.negation.into_iter().chain([product.inst]) {
            self.editor.remove(unused);
        }
        let ty = self.type_of(first);
        Some(self.call_intrinsic(
            "fmuladd",
            &[ty],
            ty,
            self.float_flags(),
            &[first, second, addend],
        ))
    }

    fn product(&self, (id, value): (ExprId, Value)) -> Option<Product> {
        let inst = value.as_inst()?;
        match self.tree[id].kind {
            ExprKind::Binary(tree::BinaryOp::Multiply, ..) => {
                Some(Product { inst, negation: None })
            }
            // Only a compound assignment reuses a float, and it does so once.
            ExprKind::Reuse(shared) if !self.tree[shared].is_lvalue => {
                self.product((shared, value))
            }
            ExprKind::Unary(UnaryOp::Negate, inner)
                if matches!(self.tree[inner].kind, ExprKind::Binary(..)) =>
            {
                let product = self.product((inner, self.editor.operands(inst)[0]))?;
                Some(Product { negation: Some(inst), ..product })
            }
            _ => None,
        }
    }

    pub(super) fn distance(&mut self, left: ExprId, right: ExprId, expr: &Expr) -> Value {
        let ty = self.size_type();
        let pointers = [self.value(left), self.operand(right, expr)];
        let [end, start] = pointers.map(|pointer| self.cast(CastOp::PtrToInt, pointer, ty));
        let bytes = self.plain(BinaryOp::Sub, end, start);
        match self.tree[left].ty.pointee().and_then(|it| self.environment.size(it)) {
            Some(size @ 2..) => {
                let size = self.editor.int(ty, size as i64);
                self.compute(Op::Binary(BinaryOp::SDiv), ty, Flags::EXACT, &[bytes, size])
            }
            _ => bytes,
        }
    }
}
