//! Binary operations, comparisons and selection.
//!
//! The IR's `i1` is SPIR-V's boolean, which is no integer and has instructions of its own.

use rspirv::spirv::{Decoration, FPFastMathMode, Op as Opcode};

use super::{Body, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::environment::Offer;
use crate::back::spirv::fragment::Unfused;
use crate::builtins::Handle;
use crate::ir::*;

impl Body<'_> {
    pub fn binary(&mut self, op: BinaryOp, flags: Flags, left: Term, right: Term) -> Term {
        use BinaryOp::*;
        if left.ty.scalar() == Type::I1 {
            return self.boolean_binary(op, left, right);
        }
        let result = self.emit(binary_opcode(op), left.ty, &[left.into(), right.into()]);
        if op.is_float() {
            self.note_float_operation(op, flags, result);
        } else if flags.intersects(Flags::NSW | Flags::NUW) && matches!(op, Add | Sub | Mul | Shl) {
            self.promise_no_wrap(flags, result);
        }
        result
    }

    fn boolean_binary(&mut self, op: BinaryOp, left: Term, right: Term) -> Term {
        use BinaryOp::*;
        let opcode = match op {
            And | Mul => Opcode::LogicalAnd,
            Or => Opcode::LogicalOr,
            Xor | Add | Sub => Opcode::LogicalNotEqual,
            // The only divisor that is defined is true, and the only shift is by nothing.
            URem | SRem => return self.int(left.ty, 0),
            _ => return left,
        };
        self.emit(opcode, left.ty, &[left.into(), right.into()])
    }

    fn note_float_operation(&mut self, op: BinaryOp, flags: Flags, result: Term) {
        let strictness =
            if flags.contains(Flags::CONTRACT) { Unfused::empty() } else { Unfused::STRICT };
        self.fragment.unfused |= match op {
            BinaryOp::FMul => Unfused::PRODUCT | strictness,
            BinaryOp::FAdd | BinaryOp::FSub => Unfused::SUM | strictness,
            _ => Unfused::empty(),
        };
        let permissions = [
            (Flags::NNAN, FPFastMathMode::NOT_NAN),
            (Flags::NINF, FPFastMathMode::NOT_INF),
            (Flags::NSZ, FPFastMathMode::NSZ),
            (Flags::ARCP, FPFastMathMode::ALLOW_RECIP),
            (Flags::FAST, FPFastMathMode::FAST),
        ];
        let given = permissions.into_iter().filter(|&(needed, _)| flags.contains(needed));
        let mode: FPFastMathMode = given.map(|(_, mode)| mode).collect();
        if !mode.is_empty() {
            self.decorate(result.id, Decoration::FPFastMathMode, &[mode.bits()]);
        }
    }

    /// These only help the driver's optimiser, so they never raise the module's version.
    fn promise_no_wrap(&mut self, flags: Flags, result: Term) {
        if self.has_freeze() {
            return;
        }
        let take = || self.fragment.needs.take(Offer::NoWrapDecorations, &self.target.device);
        if !*self.takes_no_wrap.get_or_insert_with(take) {
            return;
        }
        if flags.contains(Flags::NSW) {
            self.decorate(result.id, Decoration::NoSignedWrap, &[]);
        }
        if flags.contains(Flags::NUW) {
            self.decorate(result.id, Decoration::NoUnsignedWrap, &[]);
        }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Term, right: Term) -> Term {
        let ty = left.ty.with_scalar(Type::I1);
        if left.ty == ty && predicate.is_equality() {
            let is_equal = predicate == IntPredicate::Eq;
            let opcode = if is_equal { Opcode::LogicalEqual } else { Opcode::LogicalNotEqual };
            return self.emit(opcode, ty, &[left.into(), right.into()]);
        }
        let left = self.comparable(left, predicate);
        let right = self.comparable(right, predicate);
        self.emit(icmp_opcode(predicate), ty, &[left.into(), right.into()])
    }

    /// Only integers have an order, and pointers are equal or not only from SPIR-V 1.4.
    fn comparable(&mut self, value: Term, predicate: IntPredicate) -> Term {
        match value.ty.scalar() {
            Type::I1 => {
                let truth = if predicate.is_signed() { -1 } else { 1 };
                self.boolean_to_int(value, value.ty.with_scalar(Type::I32), truth)
            }
            scalar if scalar.is_int() => value,
            _ => self.address_to_int(value, value.ty.with_scalar(self.size_type())),
        }
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Term, right: Term) -> Term {
        use FloatPredicate::*;
        let ty = left.ty.with_scalar(Type::I1);
        let opcode = match predicate {
            False => return self.int(ty, 0),
            True => return self.int(ty, 1),
            Oeq => Opcode::FOrdEqual,
            Ogt => Opcode::FOrdGreaterThan,
            Oge => Opcode::FOrdGreaterThanEqual,
            Olt => Opcode::FOrdLessThan,
            Ole => Opcode::FOrdLessThanEqual,
            One => Opcode::FOrdNotEqual,
            Ord => Opcode::Ordered,
            Uno => Opcode::Unordered,
            Ueq => Opcode::FUnordEqual,
            Ugt => Opcode::FUnordGreaterThan,
            Uge => Opcode::FUnordGreaterThanEqual,
            Ult => Opcode::FUnordLessThan,
            Ule => Opcode::FUnordLessThanEqual,
            Une => Opcode::FUnordNotEqual,
        };
        self.emit(opcode, ty, &[left.into(), right.into()])
    }

    /// Whether `OpSelect` takes the type in every version.
    pub(super) fn is_selectable(&self, ty: Type) -> bool {
        !ty.is_aggregate() && Handle::of(ty).is_none()
    }

    /// The condition may be one boolean for whole vectors.
    pub fn select(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        let ty = if_true.ty;
        if ty.is_aggregate() && has_few_members(ty) {
            return self.select_each_member(condition, if_true, if_false);
        }
        if !self.is_selectable(ty) {
            return self.select_by_branching(condition, if_true, if_false);
        }
        let condition = self.splat(condition, ty.with_scalar(Type::I1));
        self.emit(Opcode::Select, ty, &[condition.into(), if_true.into(), if_false.into()])
    }

    /// Better than a branch, which consumers take for undefined if the condition is poison.
    fn select_each_member(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        let ty = if_true.ty;
        let mut members = Vec::new();
        for (member, index) in members_of(ty).zip(0..) {
            let [if_true, if_false] = [if_true, if_false].map(|whole| {
                self.emit(Opcode::CompositeExtract, member, &[whole.into(), Word::Literal(index)])
            });
            members.push(self.select(condition, if_true, if_false));
        }
        self.assemble(ty, &members)
    }

    fn select_by_branching(&mut self, condition: Term, if_true: Term, if_false: Term) -> Term {
        let start = self.current_label();
        let (detour, join) = (self.new_id(), self.new_id());
        self.emit_void(Opcode::BranchConditional, &[condition.into(), detour.into(), join.into()]);
        self.start_block(detour);
        self.emit_void(Opcode::Branch, &[join.into()]);
        self.start_block(join);
        let incoming = [if_true.into(), detour.into(), if_false.into(), start.into()];
        self.emit(Opcode::Phi, if_true.ty, &incoming)
    }
}

fn members_of(ty: Type) -> impl Iterator<Item = Type> {
    (0..ty.member_count().unwrap_or(0)).filter_map(move |index| ty.member(index))
}

/// Whether an aggregate, with those inside it, is small enough to be handled member by member.
fn has_few_members(ty: Type) -> bool {
    const LIMIT: usize = 256;
    let mut found = vec![ty];
    let mut next = 0;
    while next < found.len() && found.len() <= LIMIT {
        if found[next].is_aggregate() {
            found.extend(members_of(found[next]).take(LIMIT));
        }
        next += 1;
    }
    found.len() <= LIMIT
}

pub fn binary_opcode(op: BinaryOp) -> Opcode {
    use BinaryOp::*;
    match op {
        Add => Opcode::IAdd,
        Sub => Opcode::ISub,
        Mul => Opcode::IMul,
        UDiv => Opcode::UDiv,
        SDiv => Opcode::SDiv,
        URem => Opcode::UMod,
        SRem => Opcode::SRem,
        Shl => Opcode::ShiftLeftLogical,
        LShr => Opcode::ShiftRightLogical,
        AShr => Opcode::ShiftRightArithmetic,
        And => Opcode::BitwiseAnd,
        Or => Opcode::BitwiseOr,
        Xor => Opcode::BitwiseXor,
        FAdd => Opcode::FAdd,
        FSub => Opcode::FSub,
        FMul => Opcode::FMul,
        FDiv => Opcode::FDiv,
        FRem => Opcode::FRem,
    }
}

fn icmp_opcode(predicate: IntPredicate) -> Opcode {
    use IntPredicate::*;
    match predicate {
        Eq => Opcode::IEqual,
        Ne => Opcode::INotEqual,
        Ugt => Opcode::UGreaterThan,
        Uge => Opcode::UGreaterThanEqual,
        Ult => Opcode::ULessThan,
        Ule => Opcode::ULessThanEqual,
        Sgt => Opcode::SGreaterThan,
        Sge => Opcode::SGreaterThanEqual,
        Slt => Opcode::SLessThan,
        Sle => Opcode::SLessThanEqual,
    }
}
