//! What rules are written with: views of values, and the ways to end a step.

use super::{Outcome, Rule, Simplifier};
use crate::analysis::{Bits, lane_width};
use crate::ir::*;

/// `None` if no rule applied, in which case no instruction was created.
pub type Step = Option<Outcome>;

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

/// The instruction behind a value, in a form to match on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Binary(BinaryOp, Value, Value),
    Cast(CastOp, Value),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    FNeg(Value),
    Select(Value, Value, Value),
    Extract(Value, Value),
    Insert(Value, Value, Value),
    Shuffle(Value, Value, Value),
    Other,
}

/// The bits that every lane of a vector has.
fn splat_bits(constant: &Const) -> Option<u64> {
    constant.ty.scalar().primitive_bits().filter(|&bits| bits <= 64)?;
    let (first, rest) = match &constant.kind {
        ConstKind::Zero => return Some(0),
        ConstKind::Splat(_) | ConstKind::Aggregate(_) => constant.children().split_first()?,
        _ => return None,
    };
    match first.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) if rest.iter().all(|lane| lane == first) => {
            Some(bits)
        }
        _ => None,
    }
}

/// If two pairs share a value: that value, the rest of the first and the rest of the second.
#[inline]
pub fn shared([a, b]: [Value; 2], [c, d]: [Value; 2]) -> Option<(Value, Value, Value)> {
    other(a, c, d).map(|rest| (a, b, rest)).or_else(|| other(b, c, d).map(|rest| (b, a, rest)))
}

/// If `value` is one of `a` and `b`, the other one.
#[inline]
pub fn other(value: Value, a: Value, b: Value) -> Option<Value> {
    if value == a { Some(b) } else { (value == b).then_some(a) }
}

impl Rewriter<'_> {
    #[inline(always)]
    pub fn shape(&self, value: Value) -> Shape {
        let Some(inst) = value.as_inst() else { return Shape::Other };
        match (self.editor[inst].op, self.editor.operands(inst)) {
            (Op::Binary(op), &[a, b]) => Shape::Binary(op, a, b),
            (Op::Cast(op), &[a]) => Shape::Cast(op, a),
            (Op::ICmp(predicate), &[a, b]) => Shape::ICmp(predicate, a, b),
            (Op::FCmp(predicate), &[a, b]) => Shape::FCmp(predicate, a, b),
            // With `nsz` it may keep a zero's sign, and all of its users must agree on that.
            (Op::FNeg, &[a]) if !(self.editor[inst].flags - self.flags).contains(Flags::NSZ) => {
                Shape::FNeg(a)
            }
            (Op::Select, &[condition, a, b]) => Shape::Select(condition, a, b),
            (Op::ExtractElement, &[vector, index]) => Shape::Extract(vector, index),
            (Op::InsertElement, &[vector, element, index]) => Shape::Insert(vector, element, index),
            (Op::ShuffleVector, &[a, b, mask]) => Shape::Shuffle(a, b, mask),
            _ => Shape::Other,
        }
    }

    /// The bits of an integer or float constant, which may be a splat.
    #[inline]
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self.editor.as_const(value)? {
            &Const { kind: ConstKind::Int(bits) | ConstKind::Float(bits), .. } => Some(bits),
            constant => splat_bits(constant),
        }
    }

    /// `x` and `c` of `op x, c`.
    #[inline]
    pub fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        match self.shape(value) {
            Shape::Binary(found, x, c) if found == op => Some((x, self.bits(c)?)),
            _ => None,
        }
    }

    /// `x` of `xor x, -1`, for a value of the result's width.
    #[inline]
    pub fn not_of(&self, value: Value) -> Option<Value> {
        self.with_constant(BinaryOp::Xor, value).filter(|not| not.1 == self.ones()).map(|not| not.0)
    }

    /// `x` of `sub 0, x`.
    #[inline]
    pub fn negation_of(&self, value: Value) -> Option<Value> {
        match self.shape(value) {
            Shape::Binary(BinaryOp::Sub, zero, x) if self.bits(zero) == Some(0) => Some(x),
            _ => None,
        }
    }

    /// `b` of `zext b` or `sext b` for a boolean `b`.
    #[inline]
    pub fn extended_bool(&self, op: CastOp, value: Value) -> Option<Value> {
        match self.shape(value) {
            Shape::Cast(found, b) if found == op && self.width_of(b) == Some(1) => Some(b),
            _ => None,
        }
    }

    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(|c| matches!(c.kind, ConstKind::Poison))
    }

    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(|c| matches!(c.kind, ConstKind::Undef))
    }

    /// Whether the value is an instruction that seems to have no other user.
    #[inline]
    pub fn is_single(&self, value: Value) -> bool {
        self.state.uses.is_single(value)
    }

    #[inline]
    pub fn flags_of(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.editor[inst].flags)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    #[inline]
    pub fn width_of(&self, value: Value) -> Option<u32> {
        lane_width(self.type_of(value))
    }

    /// What the target lets a rule create.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.state.target.capabilities
    }

    /// All bits of the result's width.
    #[inline]
    pub fn ones(&self) -> u64 {
        low_bits(self.width)
    }

    #[inline]
    pub fn known(&mut self, value: Value, width: u32) -> Bits {
        self.state.known.get(self.editor, value, width)
    }

    /// As [`known`](Self::known), but it does not ask about sums, hashes and the like, of which
    /// there are many and little is known.
    #[inline]
    pub fn evident(&mut self, value: Value, width: u32) -> Bits {
        use BinaryOp::*;
        let is_promising = value.as_inst().is_none_or(|inst| match self.editor[inst].op {
            Op::Binary(Add | Sub | Xor) | Op::Call(_) => false,
            Op::Binary(And) => self.editor.operands(inst)[1].is_const(),
            _ => true,
        });
        if is_promising { self.known(value, width) } else { Bits::unknown(width) }
    }

    /// An integer or float constant, or a splat.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        match ty.scalar().is_int() {
            true => self.editor.int(ty, bits as i64),
            false => self.editor.constant(Const::float(ty, bits)),
        }
    }

    /// Creates a helper instruction.
    pub fn emit(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let origin = self.editor[self.inst].origin;
        let mut inst = Inst::new(op, ty);
        (inst.origin, inst.flags) = (origin, flags);
        let inst = self.editor.create(inst, operands);
        self.state.uses.acquire(operands);
        self.created.push(inst);
        inst.into()
    }

    pub fn emit_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(a), Flags::empty(), &[a, b])
    }

    pub fn emit_with_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.type_of(a), bits);
        self.emit_binary(op, a, b)
    }

    /// Ends the step: the instruction equals a value that existed before.
    pub fn replace(&mut self, rule: Rule, value: Value) -> Step {
        self.state.last_rule = Some(rule);
        // The extra use keeps the value alive while the instruction's own uses go.
        self.state.uses.acquire(&[value]);
        self.state.uses.release_operands(self.editor, self.inst);
        self.state.uses.transfer(self.inst, value);
        self.state.uses.drop_one(value);
        Some(Outcome::Replace(value))
    }

    pub fn replace_by(&mut self, rule: Rule, constant: Const) -> Step {
        let value = self.editor.constant(constant);
        self.replace(rule, value)
    }

    pub fn replace_by_bits(&mut self, rule: Rule, bits: u64) -> Step {
        let value = self.constant(self.ty, bits);
        self.replace(rule, value)
    }

    /// Ends the step: the instruction becomes another one, with just these flags and without
    /// attachments.
    pub fn rewrite_with(&mut self, rule: Rule, op: Op, flags: Flags, operands: &[Value]) -> Step {
        self.state.last_rule = Some(rule);
        self.state.uses.acquire(operands);
        self.state.uses.release_operands(self.editor, self.inst);
        self.state.known.forget(self.inst);
        self.editor.set_operands(self.inst, operands);
        let inst = &mut self.editor[self.inst];
        (inst.op, inst.flags, inst.attachments) = (op, flags, AttachmentsId(0));
        Some(Outcome::Changed)
    }

    pub fn rewrite(&mut self, rule: Rule, op: Op, operands: &[Value]) -> Step {
        self.rewrite_with(rule, op, Flags::empty(), operands)
    }

    pub fn become_binary(&mut self, rule: Rule, op: BinaryOp, a: Value, b: Value) -> Step {
        self.rewrite(rule, Op::Binary(op), &[a, b])
    }

    /// Ends the step with `op a, bits`.
    pub fn become_constant_op(&mut self, rule: Rule, op: BinaryOp, a: Value, bits: u64) -> Step {
        let b = self.constant(self.ty, bits);
        self.become_binary(rule, op, a, b)
    }

    /// Ends the step with `sub bits, a`.
    pub fn become_difference(&mut self, rule: Rule, bits: u64, a: Value) -> Step {
        let minuend = self.constant(self.ty, bits);
        self.become_binary(rule, BinaryOp::Sub, minuend, a)
    }

    pub fn become_not(&mut self, rule: Rule, a: Value) -> Step {
        self.become_constant_op(rule, BinaryOp::Xor, a, u64::MAX)
    }

    /// Ends the step with `value`, cut or extended by `extension` to the result's width.
    pub fn become_resized(&mut self, rule: Rule, extension: CastOp, value: Value) -> Step {
        let width = |ty: Type| ty.scalar().int_width();
        match width(self.type_of(value)).cmp(&width(self.ty)) {
            std::cmp::Ordering::Less => self.rewrite(rule, Op::Cast(extension), &[value]),
            std::cmp::Ordering::Equal => self.replace(rule, value),
            std::cmp::Ordering::Greater => self.rewrite(rule, Op::Cast(CastOp::Trunc), &[value]),
        }
    }

    /// Ends the step by exchanging the operand at `first` with the next. All else stays.
    pub fn swap_operands(&mut self, op: Op, first: usize) -> Step {
        self.state.last_rule = Some(Rule::ConstantToRight);
        self.editor.operands_mut(self.inst).swap(first, first + 1);
        self.editor[self.inst].op = op;
        Some(Outcome::Changed)
    }

    /// Ends the step if every bit of the result is known.
    pub fn known_result(&mut self) -> Step {
        let bits = self.known(self.inst.into(), self.width).constant()?;
        self.replace_by_bits(Rule::KnownResult, bits)
    }
}
