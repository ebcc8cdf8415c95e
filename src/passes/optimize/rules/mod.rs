//! Peephole rules: algebraic simplification of one instruction at a time, as in LLVM's InstCombine.
//!
//! ```text
//! %a = add i32 %x, 1
//! %b = add i32 %a, 2      =>      %b = add i32 %x, 3
//! ```
//!
//! A rule looks at an instruction and at those that define its operands. It either names a value
//! that the instruction equals, or rewrites the instruction in place. The caller, `simplify`, walks
//! the function and repeats. Rules see neither memory nor control flow and move nothing, so they
//! are safe in convergent code. Every rule keeps these promises:
//!
//! - The result is a refinement: the same value, or less poison.
//! - That also holds if a shift, a lane index, a conversion or a division that is out of range gives
//!   some fixed value, as in OpenCL C and SPIR-V, and not poison. See [`fold`].
//! - It creates nothing that the target's [`Capabilities`] lack.
//! - It adds no instruction, as far as the use counts are right. One rule in `padding` may.
//! - It uses no value more often than before unless that is known to be defined, since each use of
//!   `undef` may differ.
//!
//! In a shader no rule makes poison, or looks into arithmetic that is NoContraction or has other
//! [marks](super::marks) than the instruction at hand. What a rule makes has that instruction's marks.
//! [`words`] says which rules pay there.
//!
//! Each rule has its identity above it. There `x`, `y` and `z` are any values, `C` and `D` are
//! constants, `c` is a condition, and `W` is the width. `>>u` and `>>s` shift without and with sign.

mod aggregate;
mod bit_field;
mod byte_swap;
mod call;
mod cast;
mod compare;
mod compare_constant;
mod conditions;
mod defined;
mod demanded;
mod float;
mod funnel;
mod gep;
mod insertions;
mod lanes;
mod logic;
mod mask_bit;
mod narrow;
mod padding;
mod pattern;
mod product;
mod quotient;
mod reassociate;
mod rewriter;
mod rule;
mod select;
mod shift;
mod shuffle;
mod spirv;
mod sum;
mod truth_table;
mod uses;
mod vector;
mod words;

use smallvec::SmallVec;

use self::call::DeclaredIntrinsics;
use self::pattern::InstPattern;
use self::rewriter::{Rewrite, Rewriter};
pub use self::rule::Rule;
use self::uses::UseCounts;
use super::marks::is_left_to_device;
use crate::analysis::{KnownBits, lane_width};
use crate::builtins;
use crate::ir::fold::{self, FloatMode};
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    /// The instruction was rewritten in place. More rules may apply to it now.
    Changed,
    /// The instruction equals this value, which existed before.
    Replace(Value),
}

/// What the rules remember during one walk over one function.
pub struct Simplifier {
    target: Target,
    is_shader: bool,
    float_mode: FloatMode,
    known: KnownBits,
    uses: UseCounts,
    intrinsics: DeclaredIntrinsics,
    last_rule: Option<Rule>,
}

impl Simplifier {
    pub fn new(function: &Function, target: &Target) -> Simplifier {
        Simplifier {
            target: target.clone(),
            is_shader: target.is_shader(),
            float_mode: FloatMode::of(function),
            known: KnownBits::default(),
            uses: UseCounts::new(function),
            intrinsics: DeclaredIntrinsics::default(),
            last_rule: None,
        }
    }

    /// Applies at most one rule to a reachable instruction. Its operands, and those of the
    /// instructions that dominate it but for phis, must be up to date.
    ///
    /// New instructions go to `created`, unplaced and in order. The caller simplifies each and
    /// places it before `inst`, and removes what becomes dead.
    pub fn simplify(
        &mut self,
        editor: &mut Editor,
        inst: InstId,
        created: &mut Vec<InstId>,
    ) -> Outcome {
        let Inst { op, ty, flags, .. } = editor[inst];
        // What a phi found out about it came from operands that were not simplified yet.
        self.known.forget(inst);
        let width = lane_width(ty).unwrap_or(0);
        let mut rewriter = Rewriter { state: self, editor, created, inst, ty, flags, width };
        let outcome = rewriter.apply(op).unwrap_or(Outcome::Unchanged);
        if outcome == Outcome::Unchanged {
            self.uses.note_kept(editor, inst);
        }
        outcome
    }

    /// Tells that the uses of `inst` now mean `value`. It is harmless after [`Outcome::Replace`].
    #[inline]
    pub fn note_replaced(&mut self, inst: InstId, value: Value) {
        self.uses.transfer(inst, value);
    }

    /// The rule behind the latest outcome other than [`Outcome::Unchanged`].
    pub fn last_rule(&self) -> Option<Rule> {
        self.last_rule
    }
}

impl Rewriter<'_> {
    /// Hands the instruction to the rules for its operation.
    #[inline]
    fn apply(&mut self, op: Op) -> Rewrite {
        // op C, D  =>  its value
        let operands = self.editor.operands(self.inst);
        if operands.iter().all(|operand| operand.is_const())
            && let Some(result) = self.folded(op, self.ty, operands)
        {
            return self.replace_by(Rule::Fold, result);
        }
        match (op, operands) {
            (Op::Binary(_) | Op::FNeg, _) if self.is_exact_as_written() => None,
            (Op::Shader(_, operation), _) => self.shader_operation(operation),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b),
            (Op::Cast(op), &[value]) => self.cast(op, value),
            (Op::ICmp(predicate), &[a, b]) => self.icmp(predicate, a, b),
            (Op::FCmp(predicate), &[a, b]) => self.fcmp(predicate, a, b),
            (Op::FNeg, &[value]) => self.fneg(value),
            // freeze x  =>  x, if that is neither undef nor poison
            (Op::Freeze, &[value]) if self.is_defined(value) => {
                self.replace(Rule::FreezeDefined, value)
            }
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::Gep(_), _) => self.gep(),
            (Op::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Op::InsertElement, &[vector, element, index]) => {
                self.insert_element(vector, element, index)
            }
            (Op::ShuffleVector, &[a, b, mask]) => self.shuffle(a, b, mask),
            (Op::ExtractValue, _) => self.extract_value(),
            (Op::InsertValue, _) => self.insert_value(),
            (Op::Call(_), _) => self.call(),
            _ => None,
        }
    }

    /// The result of `op`, if all operands are constants and it has one.
    fn folded(&self, op: Op, ty: Type, operands: &[Value]) -> Option<Const> {
        let operands: SmallVec<[&Const; 4]> =
            operands.iter().map(|&value| self.editor.as_const(value)).collect::<Option<_>>()?;
        let result = match op {
            _ if self.state.is_shader && is_left_to_device(op, ty, self.flags) => return None,
            Op::Shader(_, operation) => {
                builtins::shader::fold(operation, ty, &operands, self.float_mode())?
            }
            _ => fold::fold(op, ty, &operands, &self.state.target)?,
        };
        let only_moves_bits = !matches!(op, Op::Binary(_) | Op::FCmp(_) | Op::Cast(_))
            || op == Op::Cast(CastOp::BitCast);
        (only_moves_bits || self.float_mode().permits(&operands, &result)).then_some(result)
    }

    /// As [`folded`](Self::folded), as an operand.
    fn folded_value(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let result = self.folded(op, ty, operands)?;
        Some(self.editor.constant(result))
    }

    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        use BinaryOp::*;
        if op.is_float() && self.float_mode().is_strict {
            return None;
        }
        if a.is_const() || b.is_const() {
            // C + x  =>  x + C, so that the other rules look for a constant on the right only
            if !b.is_const() && op.is_commutative() {
                return self.swap_operands(Op::Binary(op));
            }
            if let Some(outcome) = self.binary_with_constant(op, a, b) {
                return Some(outcome);
            }
        }
        let rewrite = match op {
            FAdd | FSub | FMul | FDiv | FRem => self.float_binary(op, a, b),
            _ if self.width == 0 => None,
            Add => self.add(a, b),
            Sub => self.sub(a, b),
            Mul => self.mul(a, b),
            UDiv | SDiv | URem | SRem => self.divide(op, a, b),
            Shl | LShr | AShr => self.shift(op, a, b),
            And | Or | Xor => self.logic(op, a, b),
        };
        rewrite.or_else(|| self.binary_of_vectors(op, a, b))
    }

    /// The rules that all operations share when an operand is a constant.
    fn binary_with_constant(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        use BinaryOp::*;
        // x << C  =>  x << (C % W), and x / 0  =>  x / 1, where LLVM would make poison
        if matches!(op, Shl | LShr | AShr | UDiv | SDiv | URem | SRem)
            && let Some(right) = self.editor.as_const(b)
            && let Some(right) = fold::brought_into_range(op, right)
        {
            let right = self.editor.constant(right);
            return self.become_binary(Rule::OperandOutOfRange, op, a, right);
        }
        // x + undef  =>  undef, x | undef  =>  -1, and x & undef  =>  0
        if self.is_undef(a) || self.is_undef(b) {
            let result = match op {
                Add | Sub | Xor => Const::undef(self.ty),
                Or => Const::int(self.ty, -1),
                And | Mul => Const::zero(self.ty),
                _ => return None,
            };
            return self.replace_by(Rule::UndefOperand, result);
        }
        self.fold_into_select(Op::Binary(op), &[a, b])
    }
}
