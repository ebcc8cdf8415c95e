//! Calls of arithmetic intrinsics.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::compare::decide;
use super::{Rewriter, Rule, Shape, Step};
use crate::ir::fold::{self, Format};
use crate::ir::{Attributes, BinaryOp, Const, Flags, IntPredicate, Op, Signature, SignatureData};
use crate::ir::{Intrinsics, Symbol, Type, Value};
use crate::ir::{MathIntrinsic, MathIntrinsic::*};

/// Spares reading and spelling names again.
#[derive(Default)]
pub(super) struct Callees {
    /// What each constant names, by its id, once that was asked.
    meanings: RefCell<Vec<Option<Option<MathIntrinsic>>>>,
    introduced: Vec<((MathIntrinsic, Type), (Value, Signature))>,
}

impl Rewriter<'_> {
    /// The intrinsic that a value is a well-typed call of, and the arguments.
    pub(super) fn intrinsic_call(&self, value: Value) -> Option<(MathIntrinsic, &[Value])> {
        let inst = value.as_inst()?;
        let Op::Call(_) = self.editor[inst].op else { return None };
        let (callee, arguments) = self.editor.operands(inst).split_first()?;
        let callee = callee.as_const()?;
        let mut meanings = self.state.callees.meanings.borrow_mut();
        if meanings.len() <= callee.index() {
            meanings.resize(self.editor.consts().len(), None);
        }
        let look_up = || MathIntrinsic::from_name(self.editor[callee].as_global()?.as_str());
        let which = (*meanings[callee.index()].get_or_insert_with(look_up))?;
        // Operand bundles make the count differ.
        (arguments.len() == which.arity()).then_some(())?;
        let has_type = |&argument: &Value| self.type_of(argument) == self.editor[inst].ty;
        (which.reports_overflow() || arguments[..which.value_count()].iter().all(has_type))
            .then_some((which, arguments))
    }

    /// Ends the step with a call of an integer intrinsic.
    pub(super) fn become_call(
        &mut self,
        rule: Rule,
        which: MathIntrinsic,
        arguments: &[Value],
    ) -> Step {
        if !self.capabilities().allows_intrinsics(Intrinsics::of_math(which)) {
            return None;
        }
        let key = (which, self.ty);
        let (callee, signature) = match self.state.callees.introduced.iter().find(|e| e.0 == key) {
            Some(entry) => entry.1,
            None => self.introduce(which, arguments)?,
        };
        let mut operands = SmallVec::<[Value; 4]>::from_slice(&[callee]);
        operands.extend_from_slice(arguments);
        self.rewrite(rule, Op::Call(signature), &operands)
    }

    fn introduce(
        &mut self,
        which: MathIntrinsic,
        arguments: &[Value],
    ) -> Option<(Value, Signature)> {
        let lanes =
            if self.ty.is_vector() { format!("v{}", self.ty.lanes()?) } else { String::new() };
        let name = Symbol::new(&format!("llvm.{}.{lanes}i{}", which.stem(), self.width));
        let params: Vec<Type> = arguments.iter().map(|&value| self.type_of(value)).collect();
        let call = SignatureData::new(self.ty, &params);
        // Every LLVM version reads these spellings.
        let attributes = Attributes::flags(&["nounwind", "readnone", "speculatable", "willreturn"]);
        let declared = SignatureData { attributes, ..call.clone() }.intern();
        let entry = (self.editor.introduce(name, declared, &self.state.target), call.intern());
        self.state.callees.introduced.push(((which, self.ty), entry));
        Some(entry)
    }

    pub(super) fn call(&mut self) -> Step {
        let (which, arguments) = self.intrinsic_call(self.inst.into())?;
        if self.flags.contains(Flags::MUSTTAIL)
            || which.is_float() && self.state.float_mode.is_strict
        {
            return None;
        }
        if arguments.iter().all(|argument| argument.is_const()) {
            let constants: SmallVec<[&Const; 3]> =
                arguments.iter().filter_map(|&argument| self.editor.as_const(argument)).collect();
            let result = fold::intrinsic(which, self.ty, &constants)?;
            self.state.float_mode.permits(&constants, &result).then_some(())?;
            drop(constants);
            return self.replace_by(Rule::Fold, result);
        }
        match (which, arguments) {
            (FAbs, &[x]) => self.fabs(x),
            (Fma | FMulAdd, &[a, b, c]) => self.multiply_add(a, b, c),
            _ if self.width == 0 => None,
            (SMin | SMax | UMin | UMax, &[a, b]) => self.min_max(which, a, b),
            (Fshl | Fshr, &[a, b, n]) => self.funnel_call(which, a, b, n),
            (Abs, &[x, _]) => self
                .known(x, self.width)
                .is_non_negative()
                .then(|| self.replace(Rule::AbsKnown, x))?,
            (Bswap | BitReverse, &[x]) => match self.intrinsic_call(x)? {
                (inner, &[x]) if inner == which => self.replace(Rule::ReverseTwice, x),
                _ => None,
            },
            _ => None,
        }
    }

    fn min_max(&mut self, which: MathIntrinsic, a: Value, b: Value) -> Step {
        if a.is_const() {
            return self.become_call(Rule::ConstantToRight, which, &[b, a]);
        }
        let prefers_first = match which {
            SMin => IntPredicate::Sle,
            SMax => IntPredicate::Sge,
            UMin => IntPredicate::Ule,
            _ => IntPredicate::Uge,
        };
        let (left, right) = (self.known(a, self.width), self.known(b, self.width));
        if a == b || decide(prefers_first, left, right) == Some(true) {
            return self.replace(Rule::MinMaxKnown, a);
        }
        if decide(prefers_first, right, left) == Some(true) {
            return self.replace(Rule::MinMaxKnown, b);
        }
        let (inner, &[x, y]) = self.intrinsic_call(a)? else { return None };
        (inner == which).then_some(())?;
        if b == x || b == y {
            return self.replace(Rule::MinMaxNested, a);
        }
        let limits = [self.editor.as_const(y)?, self.editor.as_const(b)?];
        let limit = fold::intrinsic(which, self.ty, &limits)?;
        let limit = self.editor.constant(limit);
        self.become_call(Rule::MinMaxNested, which, &[x, limit])
    }

    fn funnel_call(&mut self, which: MathIntrinsic, a: Value, b: Value, amount: Value) -> Step {
        let width = u64::from(self.width);
        let Some(given) = self.bits(amount) else {
            let (n, mask) = self.with_constant(BinaryOp::And, amount)?;
            (width.is_power_of_two() && !mask & (width - 1) == 0).then_some(())?;
            return self.become_call(Rule::FunnelAmount, which, &[a, b, n]);
        };
        let n = given % width;
        if n == 0 {
            return self.replace(Rule::Identity, if which == Fshl { a } else { b });
        }
        if which == Fshr || n != given {
            let n = self.constant(self.ty, if which == Fshl { n } else { width - n });
            return self.become_call(Rule::FunnelAmount, Fshl, &[a, b, n]);
        }
        match (self.bits(a), self.bits(b)) {
            (_, Some(0)) => self.become_constant_op(Rule::FunnelToShift, BinaryOp::Shl, a, n),
            (Some(0), _) => {
                self.become_constant_op(Rule::FunnelToShift, BinaryOp::LShr, b, width - n)
            }
            _ => self.bit_field(),
        }
    }

    fn fabs(&mut self, value: Value) -> Step {
        if let Some((FAbs, _)) = self.intrinsic_call(value)
            && !self.flags_of(value).contains(Flags::NSZ)
        {
            return self.replace(Rule::AbsOfSign, value);
        }
        let Shape::FNeg(x) = self.shape(value) else { return None };
        let (op, callee) = (self.editor[self.inst].op, self.editor.operands(self.inst)[0]);
        // An attribute such as `nofpclass` describes the old argument.
        op.signature()?.param_attributes.iter().all(|set| set.is_empty()).then_some(())?;
        self.rewrite_with(Rule::AbsOfSign, op, self.flags, &[callee, x])
    }

    fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Step {
        let format = Format::of(self.ty.scalar())?;
        let (flags, minus_one) = (self.flags & Flags::FAST, format.one() | format.sign());
        let (op, operands) = match [a, b, c].map(|value| self.bits(value)) {
            [_, Some(k), _] if k == format.one() => (BinaryOp::FAdd, [a, c]),
            [Some(k), _, _] if k == format.one() => (BinaryOp::FAdd, [b, c]),
            [_, Some(k), _] if k == minus_one => (BinaryOp::FSub, [c, a]),
            [Some(k), _, _] if k == minus_one => (BinaryOp::FSub, [c, b]),
            [_, _, Some(k)] if k == format.sign() && !self.state.float_mode.may_flush(self.ty) => {
                (BinaryOp::FMul, [a, b])
            }
            _ => return None,
        };
        self.rewrite_with(Rule::MultiplyAddTrivial, Op::Binary(op), flags, &operands)
    }
}
