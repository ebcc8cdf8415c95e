//! Which rewrites a shader gets.
//!
//! A driver optimises a shader again, so the measure is SPIR-V's words. There a product is as short as
//! a shift, a constant that the module lacks costs as much as an instruction, and a boolean is no
//! number.

use super::{Rewriter, Rule};
use crate::ir::{CastOp, FloatPredicate, Op, Type, Value};

impl Rewriter<'_> {
    /// Whether a shader is better off if the instruction becomes this one.
    pub(super) fn pays_in_words(&self, rule: Rule, op: Op, operands: &[Value]) -> bool {
        let is_one_instruction = |&helper| {
            let helper_operands = self.editor.operands(helper);
            self.is_one_instruction(self.editor[helper].op, self.editor[helper].ty, helper_operands)
        };
        !only_changes_form(rule)
            && self.is_one_instruction(op, self.ty, operands)
            && self.created.iter().all(is_one_instruction)
    }

    /// Whether SPIR-V for Vulkan has an instruction for it.
    fn is_one_instruction(&self, op: Op, ty: Type, operands: &[Value]) -> bool {
        let has_booleans = |ty: Type| ty.scalar() == Type::I1;
        match (op, operands) {
            (Op::Cast(op), &[value]) => {
                let source = self.type_of(value);
                let is_same_size = op != CastOp::BitCast || source.primitive_bits().is_some();
                is_same_size && !has_booleans(ty) && !has_booleans(source)
            }
            (Op::ICmp(predicate), &[value, _]) => {
                predicate.is_equality() || !has_booleans(self.type_of(value))
            }
            (Op::FCmp(predicate), _) => {
                !matches!(predicate, FloatPredicate::Ord | FloatPredicate::Uno)
            }
            _ => true,
        }
    }
}

/// Whether a rule trades one instruction for another that needs a new constant, or prepares for what
/// only LLVM's back ends do.
fn only_changes_form(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        AddSelf
            | CanonicalCompare
            | CompareBit
            | DivideToShift
            | ExactReciprocal
            | MulToShift
            | NarrowFloat
            | RemainderToMask
            | SubConstant
    )
}
