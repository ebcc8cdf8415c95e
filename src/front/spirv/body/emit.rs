//! Making constants and instructions.

use super::*;

impl BodyTranslator<'_> {
    pub(super) fn int(&mut self, ty: Type, value: i64) -> Result<Value> {
        require!(ty.scalar().is_int(), "{} has a `{ty}` where it needs an integer", self.inst);
        Ok(self.editor.int(ty, value))
    }

    pub(super) fn i32(&mut self, value: u32) -> Value {
        self.editor.int(Type::I32, value.into())
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        self.editor.as_const(value).is_some_and(Const::is_zero)
    }

    pub(super) fn create(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let mut inst = Inst::new(op, ty);
        inst.origin = Origin { site: 0, ordinal: self.ordinal };
        self.editor.create(inst, operands)
    }

    /// Adds an instruction to the current block or, with none, to the prologue.
    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let inst = self.create(op, ty, operands);
        match self.block {
            Some(block) => self.editor.place_at_end(block, inst),
            None => self.prologue.push(inst),
        }
        inst
    }

    pub(super) fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.block.take();
        let made = make(self);
        self.block = block;
        made
    }

    /// What `make` adds has no effects, and is dropped if nothing comes to use it.
    pub(super) fn if_needed(
        &mut self,
        make: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let first = self.editor.inst_count() as u32;
        let value = make(self)?;
        let added = (first..self.editor.inst_count() as u32).map(InstId);
        self.speculative.extend(added.filter(|&inst| self.editor[inst].origin != Origin::NONE));
        Ok(value)
    }

    /// An operation whose operands decide its type.
    pub(super) fn compute(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let typed = |&value: &Value| TypedOperand {
            ty: self.type_of(value),
            int: self.editor.as_int(value),
        };
        let typed: SmallVec<[TypedOperand; 4]> = operands.iter().map(typed).collect();
        let ty = result_type(op, &typed).map_err(|why| invalid!("in {}, {why}", self.inst))?;
        Ok(self.emit(op, ty, operands).into())
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), self.type_of(left), &[left, right]).into()
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, left: Value, right: i64) -> Result<Value> {
        let right = self.int(self.type_of(left), right)?;
        Ok(self.binary(op, left, right))
    }

    pub(super) fn compare_with(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        right: i64,
    ) -> Result<Value> {
        let right = self.int(self.type_of(left), right)?;
        self.compute(Op::ICmp(predicate), &[left, right])
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false]).into()
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.emit(Op::Cast(op), to, &[value]).into() }
    }

    /// An integer, or a vector of them, with the width of `scalar`.
    pub(super) fn resize(&mut self, value: Value, scalar: Type, is_signed: bool) -> Result<Value> {
        let from = self.type_of(value);
        let (Some(old), Some(new)) = (from.scalar().int_width(), scalar.int_width()) else {
            return Err(invalid!("{} needs integers, not `{from}` and `{scalar}`", self.inst));
        };
        if let Some(bits) = self.editor.as_int(value) {
            return self.int(scalar, if is_signed { sign_extend(bits, old) } else { bits as i64 });
        }
        let extend = if is_signed { CastOp::SExt } else { CastOp::ZExt };
        let op = if new < old { CastOp::Trunc } else { extend };
        Ok(self.cast(op, value, from.with_scalar(scalar)))
    }
}
