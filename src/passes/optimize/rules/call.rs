//! Calls of LLVM's arithmetic intrinsics.

use smallvec::SmallVec;

use super::{InstPattern, Rewrite, Rewriter, Rule};
use crate::builtins;
use crate::ir::fold::{self, FloatFormat};
use crate::ir::{Attributes, BinaryOp, Const, Flags, IntPredicate, Op, Signature, SignatureData};
use crate::ir::{Intrinsics, Type, Value};
use crate::ir::{MathIntrinsic, MathIntrinsic::*};

/// The intrinsics that the rules have declared in this function, so that each is spelled once.
#[derive(Default)]
pub(super) struct DeclaredIntrinsics {
    list: Vec<DeclaredIntrinsic>,
}

#[derive(Clone, Copy)]
struct DeclaredIntrinsic {
    which: MathIntrinsic,
    ty: Type,
    callee: Value,
    /// That of a call.
    signature: Signature,
}

impl Rewriter<'_> {
    /// The intrinsic that a value is a well-typed call of, and the arguments.
    pub(super) fn intrinsic_call(&self, value: Value) -> Option<(MathIntrinsic, &[Value])> {
        let inst = value.as_inst()?;
        let Op::Call(_) = self.editor[inst].op else { return None };
        let which = self.editor.callee(inst)?.math_intrinsic()?;
        // With an operand bundle there are more of these than the intrinsic takes.
        let (_, arguments) = self.editor.operands(inst).split_first()?;
        let has_result_type = |&argument: &Value| self.type_of(argument) == self.editor[inst].ty;
        let is_well_typed = arguments.len() == which.arity()
            && (which.reports_overflow()
                || arguments[..which.value_count()].iter().all(has_result_type));
        is_well_typed.then_some((which, arguments))
    }

    /// The instruction becomes a call of an integer intrinsic, if the target allows that one.
    pub(super) fn become_call(
        &mut self,
        rule: Rule,
        which: MathIntrinsic,
        arguments: &[Value],
    ) -> Rewrite {
        let is_scalable = self.ty.is_vector() && self.ty.lanes().is_none();
        if is_scalable || !self.capabilities().may_create(Intrinsics::of_math(which)) {
            return None;
        }
        let DeclaredIntrinsic { callee, signature, .. } = self.declare(which, arguments);
        let mut operands = SmallVec::<[Value; 4]>::from_slice(&[callee]);
        operands.extend_from_slice(arguments);
        self.rewrite(rule, Op::Call(signature), &operands)
    }

    /// Finds or declares an intrinsic for the result's type.
    fn declare(&mut self, which: MathIntrinsic, arguments: &[Value]) -> DeclaredIntrinsic {
        let ty = self.ty;
        let mut known = self.state.intrinsics.list.iter();
        if let Some(&declared) = known.find(|it| it.which == which && it.ty == ty) {
            return declared;
        }
        let params: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        let call = SignatureData::new(ty, &params);
        // Every LLVM version reads these spellings.
        let attributes = Attributes::flags(&["nounwind", "readnone", "speculatable", "willreturn"]);
        let header = SignatureData { attributes, ..call.clone() }.intern();
        let name = builtins::intrinsic_symbol(which.stem(), &[ty]);
        let callee = self.editor.introduce(name, header, &self.state.target);
        let declared = DeclaredIntrinsic { which, ty, callee, signature: call.intern() };
        self.state.intrinsics.list.push(declared);
        declared
    }

    pub(super) fn call(&mut self) -> Rewrite {
        let (which, arguments) = self.intrinsic_call(self.inst.into())?;
        let is_strict = which.is_float() && self.float_mode().is_strict;
        if is_strict || self.flags.contains(Flags::MUSTTAIL) {
            return None;
        }
        if arguments.iter().all(|argument| argument.is_const()) {
            let result = self.folded_call(which, arguments)?;
            return self.replace_by(Rule::Fold, result);
        }
        match (which, arguments) {
            (FAbs, &[x]) => self.fabs(x),
            (Fma | FMulAdd, &[a, b, c]) => self.multiply_add(a, b, c),
            _ if self.width == 0 => None,
            (SMin | SMax | UMin | UMax, &[a, b]) => self.min_max(which, a, b),
            (Fshl | Fshr, &[a, b, amount]) => self.funnel_call(which, a, b, amount),
            (Abs, &[x, _]) => self.abs_call(x),
            (Bswap | BitReverse, &[x]) => self.reversal(which, x),
            _ => None,
        }
    }

    fn folded_call(&self, which: MathIntrinsic, arguments: &[Value]) -> Option<Const> {
        let constants: SmallVec<[&Const; 3]> =
            arguments.iter().filter_map(|&argument| self.editor.as_const(argument)).collect();
        let result = fold::intrinsic(which, self.ty, &constants)?;
        self.float_mode().permits(&constants, &result).then_some(result)
    }

    /// `abs(x)` => `x`, if `x >= 0`
    fn abs_call(&mut self, x: Value) -> Rewrite {
        if !self.known_bits(x, self.width).is_non_negative() {
            return None;
        }
        self.replace(Rule::AbsKnown, x)
    }

    /// `bswap(bswap(x))` => `x`, and the same for `bitreverse`
    fn reversal(&mut self, which: MathIntrinsic, value: Value) -> Rewrite {
        match self.intrinsic_call(value)? {
            (inner, &[x]) if inner == which => self.replace(Rule::ReverseTwice, x),
            _ => None,
        }
    }

    /// The identities are written for `min`, and hold for `max` alike.
    fn min_max(&mut self, which: MathIntrinsic, a: Value, b: Value) -> Rewrite {
        // min(C, x) => min(x, C)
        if a.is_const() {
            return self.become_call(Rule::ConstantToRight, which, &[b, a]);
        }
        // min(a, b) => a, if a <= b
        let prefers_first = match which {
            SMin => IntPredicate::Sle,
            SMax => IntPredicate::Sge,
            UMin => IntPredicate::Ule,
            _ => IntPredicate::Uge,
        };
        let left = self.known_bits(a, self.width);
        let right = self.known_bits(b, self.width);
        if a == b || left.compare(prefers_first, right) == Some(true) {
            return self.replace(Rule::MinMaxKnown, a);
        }
        if right.compare(prefers_first, left) == Some(true) {
            return self.replace(Rule::MinMaxKnown, b);
        }
        let (x, y) = match self.intrinsic_call(a)? {
            (inner, &[x, y]) if inner == which => (x, y),
            _ => return None,
        };
        // min(min(x, y), x) => min(x, y)
        if b == x || b == y {
            return self.replace(Rule::MinMaxNested, a);
        }
        // min(min(x, C), D) => min(x, min(C, D))
        let limits = [self.editor.as_const(y)?, self.editor.as_const(b)?];
        let limit = fold::intrinsic(which, self.ty, &limits)?;
        let limit = self.editor.constant(limit);
        self.become_call(Rule::MinMaxNested, which, &[x, limit])
    }

    /// `W` is the width.
    fn funnel_call(&mut self, which: MathIntrinsic, a: Value, b: Value, amount: Value) -> Rewrite {
        let width = u64::from(self.width);
        let Some(given) = self.literal(amount) else {
            return self.unmask_funnel_amount(which, a, b, amount);
        };
        // fshl(a, b, 0) => a; fshr(a, b, 0) => b
        let n = given % width;
        if n == 0 {
            return self.replace(Rule::Identity, if which == Fshl { a } else { b });
        }
        // fshl(a, b, C) => fshl(a, b, C % W); fshr(a, b, C) => fshl(a, b, W - C % W)
        if which == Fshr || n != given {
            let n = self.constant(self.ty, if which == Fshl { n } else { width - n });
            return self.become_call(Rule::FunnelAmount, Fshl, &[a, b, n]);
        }
        // fshl(a, 0, C) => a << C; fshl(0, b, C) => b >> (W - C)
        match (self.literal(a), self.literal(b)) {
            (_, Some(0)) => self.become_constant_op(Rule::FunnelToShift, BinaryOp::Shl, a, n),
            (Some(0), _) => {
                self.become_constant_op(Rule::FunnelToShift, BinaryOp::LShr, b, width - n)
            }
            _ => self.bit_field(),
        }
    }

    /// `fshl(a, b, n & C)` => `fshl(a, b, n)`, if `C` keeps all the bits that count
    fn unmask_funnel_amount(
        &mut self,
        which: MathIntrinsic,
        a: Value,
        b: Value,
        amount: Value,
    ) -> Rewrite {
        let width = u64::from(self.width);
        let (n, mask) = self.with_constant(BinaryOp::And, amount)?;
        if !width.is_power_of_two() || !mask & (width - 1) != 0 {
            return None;
        }
        self.become_call(Rule::FunnelAmount, which, &[a, b, n])
    }

    /// `fabs(fabs(x))` => `fabs(x)`; `fabs(-x)` => `fabs(x)`
    fn fabs(&mut self, value: Value) -> Rewrite {
        if let Some((FAbs, _)) = self.intrinsic_call(value)
            && !self.flags_of(value).contains(Flags::NSZ)
        {
            return self.replace(Rule::AbsOfSign, value);
        }
        let InstPattern::FNeg(x) = self.pattern(value) else { return None };
        let op = self.editor[self.inst].op;
        // An attribute such as `nofpclass` describes the old argument.
        if op.signature()?.param_attributes.iter().any(|set| !set.is_empty()) {
            return None;
        }
        let callee = self.editor.operands(self.inst)[0];
        self.rewrite_with(Rule::AbsOfSign, op, self.flags, &[callee, x])
    }

    /// `fma(a, 1, c)` => `a + c`; `fma(a, -1, c)` => `c - a`; `fma(a, b, -0)` => `a * b`
    fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Rewrite {
        let format = FloatFormat::of(self.ty.scalar())?;
        let one = format.one();
        let minus_zero = format.sign();
        let minus_one = one | format.sign();
        let (op, operands) = match [a, b, c].map(|value| self.literal(value)) {
            [_, Some(k), _] if k == one => (BinaryOp::FAdd, [a, c]),
            [Some(k), _, _] if k == one => (BinaryOp::FAdd, [b, c]),
            [_, Some(k), _] if k == minus_one => (BinaryOp::FSub, [c, a]),
            [Some(k), _, _] if k == minus_one => (BinaryOp::FSub, [c, b]),
            [_, _, Some(k)] if k == minus_zero && !self.float_mode().may_flush(self.ty) => {
                (BinaryOp::FMul, [a, b])
            }
            _ => return None,
        };
        let flags = self.flags & Flags::FAST;
        self.rewrite_with(Rule::MultiplyAddTrivial, Op::Binary(op), flags, &operands)
    }
}
