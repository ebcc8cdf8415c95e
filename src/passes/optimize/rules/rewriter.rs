//! The right side of a rule: the ways to end a rewrite.
//!
//! A rule checks all of its conditions first, then may [`emit`](Rewriter::emit) helpers, and ends
//! with one `replace*`, `rewrite*` or `become_*`. These keep the use counts and known bits true.

use std::cmp::Ordering;

use super::{Outcome, Rule, Simplifier};
use crate::ir::shader::is_float_arithmetic;
use crate::ir::*;
use crate::passes::optimize::marks::{PRECISION, loses_non_uniform};

/// `None` if no rule applied, in which case no instruction was created.
pub type Rewrite = Option<Outcome>;

/// One attempt on one instruction.
pub struct Rewriter<'a> {
    pub state: &'a mut Simplifier,
    pub editor: &'a mut Editor,
    pub created: &'a mut Vec<InstId>,
    pub inst: InstId,
    pub ty: Type,
    pub flags: Flags,
    /// The width of the result's lanes; 0 unless they are integers of at most 64 bits.
    pub width: u32,
}

impl Rewriter<'_> {
    /// An integer or float constant, or a vector with it in all lanes.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        if ty.scalar().is_int() {
            self.editor.int(ty, bits as i64)
        } else {
            self.editor.constant(Const::float(ty, bits))
        }
    }

    /// Creates a helper instruction, which will stand before the one that is rewritten.
    pub fn emit(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let origin = self.editor[self.inst].origin;
        let flags = if self.state.is_shader { self.with_marks(op, ty, flags) } else { flags };
        let helper = Inst::new(op, ty).with_flags(flags).with_origin(origin);
        let helper = self.editor.create(helper, operands);
        self.state.uses.acquire(operands);
        self.created.push(helper);
        helper.into()
    }

    /// The flags of what a rule makes in a shader. It has seen nothing that is NoContraction.
    fn with_marks(&self, op: Op, ty: Type, flags: Flags) -> Flags {
        let mut flags = flags | self.flags & Flags::DECORATIONS;
        if is_float_arithmetic(op, ty) {
            flags |= Flags::CONTRACT;
        }
        // The precision of a comparison or a conversion is not that of its operands.
        if ty.scalar() != self.ty.scalar() { flags - PRECISION } else { flags }
    }

    /// Takes back the helpers of a rule that does not apply after all.
    fn give_up(&mut self) -> Rewrite {
        while let Some(helper) = self.created.pop() {
            self.state.uses.release_operands(self.editor, helper);
        }
        None
    }

    pub fn emit_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(a), Flags::empty(), &[a, b])
    }

    pub fn emit_with_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.type_of(a), bits);
        self.emit_binary(op, a, b)
    }

    /// The instruction equals a value that existed before.
    pub fn replace(&mut self, rule: Rule, value: Value) -> Rewrite {
        if loses_non_uniform(self.editor, self.flags, value) {
            return self.give_up();
        }
        self.state.last_rule = Some(rule);
        // The extra use keeps the value alive while the instruction's own uses go.
        self.state.uses.acquire(&[value]);
        self.state.uses.release_operands(self.editor, self.inst);
        self.state.uses.transfer(self.inst, value);
        self.state.uses.drop_one(value);
        Some(Outcome::Replace(value))
    }

    pub fn replace_by(&mut self, rule: Rule, constant: Const) -> Rewrite {
        let value = self.editor.constant(constant);
        self.replace(rule, value)
    }

    pub fn replace_by_bits(&mut self, rule: Rule, bits: u64) -> Rewrite {
        let value = self.constant(self.ty, bits);
        self.replace(rule, value)
    }

    /// The instruction is a constant, if every bit of it is known.
    pub fn replace_if_known(&mut self) -> Rewrite {
        let bits = self.known_bits(self.inst.into(), self.width).constant()?;
        self.replace_by_bits(Rule::KnownResult, bits)
    }

    /// The instruction becomes another one, with just these flags and its marks, and without attachments.
    pub fn rewrite_with(
        &mut self,
        rule: Rule,
        op: Op,
        mut flags: Flags,
        operands: &[Value],
    ) -> Rewrite {
        if self.state.is_shader {
            if !self.pays_in_words(rule, op, operands) {
                return self.give_up();
            }
            flags = self.with_marks(op, self.ty, flags);
        }
        self.state.last_rule = Some(rule);
        self.state.uses.acquire(operands);
        self.state.uses.release_operands(self.editor, self.inst);
        self.state.known.forget(self.inst);
        self.editor.set_operands(self.inst, operands);
        let inst = &mut self.editor[self.inst];
        inst.op = op;
        inst.flags = flags;
        inst.attachments = AttachmentsId::default();
        Some(Outcome::Changed)
    }

    /// As [`rewrite_with`](Self::rewrite_with), without flags, which is always safe.
    pub fn rewrite(&mut self, rule: Rule, op: Op, operands: &[Value]) -> Rewrite {
        self.rewrite_with(rule, op, Flags::empty(), operands)
    }

    /// `a op b`
    pub fn become_binary(&mut self, rule: Rule, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        self.rewrite(rule, Op::Binary(op), &[a, b])
    }

    /// `a op bits`
    pub fn become_constant_op(&mut self, rule: Rule, op: BinaryOp, a: Value, bits: u64) -> Rewrite {
        let b = self.constant(self.ty, bits);
        self.become_binary(rule, op, a, b)
    }

    /// `bits - a`
    pub fn become_difference(&mut self, rule: Rule, bits: u64, a: Value) -> Rewrite {
        let minuend = self.constant(self.ty, bits);
        self.become_binary(rule, BinaryOp::Sub, minuend, a)
    }

    /// `~a`
    pub fn become_not(&mut self, rule: Rule, a: Value) -> Rewrite {
        self.become_constant_op(rule, BinaryOp::Xor, a, u64::MAX)
    }

    pub fn become_cast(&mut self, rule: Rule, op: CastOp, value: Value) -> Rewrite {
        self.rewrite(rule, Op::Cast(op), &[value])
    }

    /// `value`, cut or extended by `extension` to the result's width.
    pub fn become_resized(&mut self, rule: Rule, extension: CastOp, value: Value) -> Rewrite {
        let width = |ty: Type| ty.scalar().int_width();
        match width(self.type_of(value)).cmp(&width(self.ty)) {
            Ordering::Less => self.become_cast(rule, extension, value),
            Ordering::Equal => self.replace(rule, value),
            Ordering::Greater => self.become_cast(rule, CastOp::Trunc, value),
        }
    }

    /// The two operands change places, and the operation becomes `op`. All else stays.
    pub fn swap_operands(&mut self, op: Op) -> Rewrite {
        self.state.last_rule = Some(Rule::ConstantToRight);
        self.editor.operands_mut(self.inst).reverse();
        self.editor[self.inst].op = op;
        Some(Outcome::Changed)
    }
}
