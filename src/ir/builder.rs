//! Creating instructions at one place in a function.

use super::*;

/// Inserts instructions, in order, before one anchor. It folds nothing but casts to the same type.
pub struct Builder<'a> {
    pub editor: &'a mut Editor,
    /// The origin that new instructions get.
    pub origin: Origin,
    pub(super) anchor: InstId,
}

impl Builder<'_> {
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let inst = self.editor.create(Inst::new(op, ty).with_origin(self.origin), operands);
        self.editor.insert_before(self.anchor, inst);
        inst
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.editor.type_of(value)
    }

    /// See [`Const::int`].
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.editor.int(ty, value)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.inst(Op::Binary(op), self.type_of(left), &[left, right]).into()
    }

    pub fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.inst(Op::Cast(op), to, &[value]).into() }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.inst(Op::ICmp(predicate), ty, &[left, right]).into()
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let ty = self.type_of(left).with_scalar(Type::I1);
        self.inst(Op::FCmp(predicate), ty, &[left, right]).into()
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inst(Op::Select, self.type_of(if_true), &[condition, if_true, if_false]).into()
    }

    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        self.inst(Op::ExtractElement, self.type_of(vector).scalar(), &[vector, index]).into()
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Value {
        self.inst(Op::InsertElement, self.type_of(vector), &[vector, element, index]).into()
    }

    /// A vector of type `ty` with `element` in every lane.
    pub fn splat(&mut self, element: Value, ty: Type) -> Value {
        let poison = self.editor.constant(Const::poison(ty));
        let first_lane = self.int(Type::I32, 0);
        let single = self.insert_element(poison, element, first_lane);
        let mask = self.editor.constant(Const::zero(ty.with_scalar(Type::I32)));
        self.inst(Op::ShuffleVector, ty, &[single, poison, mask]).into()
    }

    pub fn load(&mut self, ty: Type, pointer: Value, align: u64) -> Value {
        self.inst(Op::Load(Access::aligned(align)), ty, &[pointer]).into()
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: u64) -> InstId {
        self.inst(Op::Store(Access::aligned(align)), Type::VOID, &[value, pointer])
    }

    /// Calls a function with the type, convention and parameter attributes of its `declared`
    /// signature.
    pub fn call(&mut self, callee: Value, declared: Signature, arguments: &[Value]) -> InstId {
        let signature = SignatureData { attributes: Attributes::NONE, ..declared.data() }.intern();
        self.inst(Op::Call(signature), signature.result(), &[&[callee], arguments].concat())
    }

    /// Says that a source variable has this value from here on.
    pub fn debug_value(&mut self, value: Value, variable: Md, expression: Md) -> InstId {
        let inst = self.inst(Op::Debug(DebugKind::Value, Attributes::NONE), Type::VOID, &[value]);
        self.editor[inst].attachments = self.editor.intern_attachments(&[
            (DebugOperand::Variable.kind(), variable),
            (DebugOperand::Expression.kind(), expression),
        ]);
        inst
    }
}
