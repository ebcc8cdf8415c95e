//! The left side of a rule: views of the instruction behind a value, and what is known of it.

use super::Rewriter;
use crate::analysis::{Bits, lane_width};
use crate::ir::fold::FloatMode;
use crate::ir::*;

/// The instruction that defines a value, in a form to match on. Operands are in LLVM's order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstPattern {
    Binary(BinaryOp, Value, Value),
    Cast(CastOp, Value),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    FNeg(Value),
    /// A condition, and the values if it is true and if it is false.
    Select(Value, Value, Value),
    /// A vector and an index.
    Extract(Value, Value),
    /// A vector, an element and an index.
    Insert(Value, Value, Value),
    /// Two vectors and a mask.
    Shuffle(Value, Value, Value),
    /// Another instruction, a parameter or a constant.
    Other,
}

/// Two pairs of operands that have a value in common.
#[derive(Clone, Copy)]
pub struct Shared {
    pub common: Value,
    /// The other value of the first pair.
    pub left: Value,
    /// The other value of the second pair.
    pub right: Value,
}

/// What two pairs share, in whichever order each is.
#[inline]
pub fn shared([a, b]: [Value; 2], [c, d]: [Value; 2]) -> Option<Shared> {
    let around = |common, left| Some(Shared { common, left, right: other(common, c, d)? });
    around(a, b).or_else(|| around(b, a))
}

/// If `value` is one of `a` and `b`, the other one.
#[inline]
pub fn other(value: Value, a: Value, b: Value) -> Option<Value> {
    if value == a { Some(b) } else { (value == b).then_some(a) }
}

/// The bits that every lane of a vector has.
fn splat_bits(constant: &Const) -> Option<u64> {
    if constant.ty.scalar().primitive_bits()? > 64 {
        return None;
    }
    if constant.kind == ConstKind::Zero {
        return Some(0);
    }
    match constant.repeated_lane()?.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
        _ => None,
    }
}

impl Rewriter<'_> {
    #[inline(always)]
    pub fn pattern(&self, value: Value) -> InstPattern {
        use InstPattern::*;
        let Some(inst) = value.as_inst() else { return Other };
        // Only a phi's operands may be out of date, and those are not handed out.
        let function: &Function = self.editor;
        if self.state.is_shader && self.is_sealed(&function[inst]) {
            return Other;
        }
        match (function[inst].op, function.operands(inst)) {
            (Op::Binary(op), &[a, b]) => Binary(op, a, b),
            (Op::Cast(op), &[a]) => Cast(op, a),
            (Op::ICmp(predicate), &[a, b]) => ICmp(predicate, a, b),
            (Op::FCmp(predicate), &[a, b]) => FCmp(predicate, a, b),
            // With `nsz` it may keep a zero's sign, and all of its users must agree on that.
            (Op::FNeg, &[a]) if !(self.editor[inst].flags - self.flags).contains(Flags::NSZ) => {
                FNeg(a)
            }
            (Op::Select, &[condition, a, b]) => Select(condition, a, b),
            (Op::ExtractElement, &[vector, index]) => Extract(vector, index),
            (Op::InsertElement, &[vector, element, index]) => Insert(vector, element, index),
            (Op::ShuffleVector, &[a, b, mask]) => Shuffle(a, b, mask),
            _ => Other,
        }
    }

    /// Whether a rule that looked into this instruction of a shader could lose or spread a mark.
    fn is_sealed(&self, inner: &Inst) -> bool {
        let has_other_marks = (inner.flags ^ self.flags).intersects(Flags::DECORATIONS);
        match inner.op {
            // Lanes that are only moved are as good with all their bits.
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {
                (inner.flags - self.flags).contains(Flags::NON_UNIFORM)
            }
            Op::Binary(_) | Op::FNeg if inner.ty.scalar().is_float() => {
                has_other_marks || !inner.flags.contains(Flags::CONTRACT)
            }
            // A relaxed integer may have 16 bits, and the rules count with all of them.
            _ => {
                has_other_marks
                    || inner.flags.contains(Flags::RELAXED) && inner.ty.scalar().is_int()
            }
        }
    }

    /// The bits of an integer or float constant, or of a vector that has one in all lanes.
    #[inline]
    pub fn literal(&self, value: Value) -> Option<u64> {
        match self.editor.as_const(value)? {
            &Const { kind: ConstKind::Int(bits) | ConstKind::Float(bits), .. } => Some(bits),
            constant => splat_bits(constant),
        }
    }

    #[inline]
    pub fn is_zero(&self, value: Value) -> bool {
        self.literal(value) == Some(0)
    }

    /// Whether a value of the result's width is -1.
    #[inline]
    pub fn is_all_ones(&self, value: Value) -> bool {
        self.literal(value) == Some(self.all_ones())
    }

    /// `x` and `C` of `x op C`.
    #[inline]
    pub fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        match self.pattern(value) {
            InstPattern::Binary(found, x, c) if found == op => Some((x, self.literal(c)?)),
            _ => None,
        }
    }

    /// `x` of `~x`, for a value of the result's width.
    #[inline]
    pub fn not_of(&self, value: Value) -> Option<Value> {
        let (x, c) = self.with_constant(BinaryOp::Xor, value)?;
        (c == self.all_ones()).then_some(x)
    }

    /// `x` of `0 - x`.
    #[inline]
    pub fn negation_of(&self, value: Value) -> Option<Value> {
        match self.pattern(value) {
            InstPattern::Binary(BinaryOp::Sub, zero, x) if self.is_zero(zero) => Some(x),
            _ => None,
        }
    }

    /// `c` of `zext c` or `sext c`, for a boolean `c`.
    #[inline]
    pub fn extended_bool(&self, op: CastOp, value: Value) -> Option<Value> {
        match self.pattern(value) {
            InstPattern::Cast(found, c) if found == op && self.width_of(c) == Some(1) => Some(c),
            _ => None,
        }
    }

    #[inline]
    pub fn is_poison(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(|constant| self.counts_as_poison(constant))
    }

    /// Any value may take the place of poison. A shader has none, so there the same holds of `undef`.
    #[inline]
    pub fn counts_as_poison(&self, constant: &Const) -> bool {
        match constant.kind {
            ConstKind::Poison => true,
            ConstKind::Undef => self.state.is_shader,
            _ => false,
        }
    }

    /// A constant that [counts as poison](Self::counts_as_poison).
    pub fn poison(&self, ty: Type) -> Const {
        if self.state.is_shader { Const::undef(ty) } else { Const::poison(ty) }
    }

    #[inline]
    pub fn is_undef(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(|c| matches!(c.kind, ConstKind::Undef))
    }

    /// Whether the value is an instruction that seems to have no other user, and so dies if the
    /// rule fires. This may be wrong: it says what pays, never what is correct.
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.state.uses.is_at_most(value, 1)
    }

    #[inline]
    pub fn both_have_one_use(&self, a: Value, b: Value) -> bool {
        self.has_one_use(a) && self.has_one_use(b)
    }

    #[inline]
    pub fn flags_of(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.editor[inst].flags)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    /// The width of a value's lanes, if they are integers of at most 64 bits.
    #[inline]
    pub fn width_of(&self, value: Value) -> Option<u32> {
        lane_width(self.type_of(value))
    }

    /// -1 in the result's width.
    #[inline]
    pub fn all_ones(&self) -> u64 {
        low_bits(self.width)
    }

    /// What the target lets a rule create.
    #[inline]
    pub fn capabilities(&self) -> &Capabilities {
        &self.state.target.capabilities
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.state.target.layout
    }

    #[inline]
    pub fn float_mode(&self) -> FloatMode {
        self.state.float_mode
    }

    #[inline]
    pub fn known_bits(&mut self, value: Value, width: u32) -> Bits {
        self.state.known.get(self.editor, value, width)
    }

    /// As [`known_bits`](Self::known_bits), but it does not ask about sums, hashes and the like, of
    /// which there are many and little is known.
    #[inline]
    pub fn cheap_known_bits(&mut self, value: Value, width: u32) -> Bits {
        use BinaryOp::*;
        let is_promising = value.as_inst().is_none_or(|inst| match self.editor[inst].op {
            Op::Binary(Add | Sub | Xor) | Op::Call(_) => false,
            Op::Binary(And) => self.editor.as_binary(inst).is_some_and(|and| and.right.is_const()),
            _ => true,
        });
        if is_promising { self.known_bits(value, width) } else { Bits::unknown(width) }
    }
}
