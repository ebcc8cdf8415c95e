//! Vectors, arrays and structs as values.

use rspirv::spirv::Op as Code;

use super::*;

/// Bounds the instructions that one `OpCopyLogical` becomes.
const MAX_COPIED_MEMBERS: u64 = 1 << 12;

impl BodyTranslator<'_> {
    pub(super) fn composite(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            CopyObject if self.combination(self.inst.id).is_some() => return Some(Ok(None)),
            CopyObject => self.operand(0),
            CopyLogical => self.copy_logical(),
            CompositeConstruct => self.construct(),
            CompositeExtract | VectorExtractDynamic => self.extract_operation(),
            CompositeInsert | VectorInsertDynamic => self.insert_operation(),
            VectorShuffle => self.shuffle_operation(),
            _ => return None,
        })
    }

    fn member_type(&self, ty: Type, index: u32) -> Result<Type> {
        let member = ty.member(index.into()).filter(|_| Some(index.into()) < ty.member_count());
        member.ok_or_else(|| invalid!("`{ty}` has no member {index}"))
    }

    pub(super) fn extract(&mut self, whole: Value, index: u32) -> Result<Value> {
        let ty = self.type_of(whole);
        let op = if ty.is_vector() { Op::ExtractElement } else { Op::ExtractValue };
        let member = self.member_type(ty, index)?;
        let index = self.i32(index);
        Ok(self.emit(op, member, &[whole, index]).into())
    }

    fn insert(&mut self, whole: Value, member: Value, index: u32) -> Result<Value> {
        let ty = self.type_of(whole);
        let op = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
        let member = self.coerce(member, self.member_type(ty, index)?)?;
        let index = self.i32(index);
        Ok(self.emit(op, ty, &[whole, member, index]).into())
    }

    /// A vector's components, or a scalar by itself.
    pub(super) fn lanes_of(&mut self, value: Value) -> Result<Vec<Value>> {
        match self.type_of(value).lanes() {
            Some(lanes) => (0..lanes).map(|lane| self.extract(value, lane)).collect(),
            None => Ok(vec![value]),
        }
    }

    /// A composite whose first members are these, or the one scalar that is given.
    pub(super) fn assemble(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        if let (None, &[scalar]) = (ty.member_count(), members) {
            return Ok(scalar);
        }
        let mut whole = self.editor.constant(Const::undef(ty));
        for (&member, index) in members.iter().zip(0..) {
            whole = self.insert(whole, member, index)?;
        }
        Ok(whole)
    }

    /// `scalar` in every lane, if `ty` is a vector.
    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Result<Value> {
        let Some(lanes) = ty.lanes() else { return Ok(scalar) };
        let first = self.assemble(ty, &[scalar])?;
        self.shuffle(first, None, (0..lanes).map(|_| Some(0)))
    }

    /// A vector with more lanes, of which the new ones are undefined.
    pub(super) fn widen(&mut self, vector: Value, lanes: u32) -> Result<Value> {
        match self.type_of(vector).lanes() {
            Some(own) if own < lanes => {
                self.shuffle(vector, None, (0..lanes).map(|lane| (lane < own).then_some(lane)))
            }
            _ => Ok(vector),
        }
    }

    fn shuffle(
        &mut self,
        left: Value,
        right: Option<Value>,
        mask: impl Iterator<Item = Option<u32>>,
    ) -> Result<Value> {
        let right = right.unwrap_or_else(|| self.editor.constant(Const::undef(self.type_of(left))));
        let lane = |lane: Option<u32>| {
            lane.map_or(Const::undef(Type::I32), |lane| Const::int(Type::I32, lane.into()))
        };
        let lanes: Vec<Const> = mask.map(lane).collect();
        let mask = Const::aggregate(Type::vector(Type::I32, lanes.len() as u32), lanes);
        let mask = self.editor.constant(mask);
        self.compute(Op::ShuffleVector, &[left, right, mask])
    }

    /// Unlike LLVM's, the two vectors may differ in length.
    fn shuffle_operation(&mut self) -> Result<Value> {
        let left = self.operand(0)?;
        let right = self.operand(1)?;
        let mask = self.inst.rest(2);
        let [Some(first), Some(second)] = [left, right].map(|value| self.type_of(value).lanes())
        else {
            return Err(invalid!("OpVectorShuffle needs two vectors"));
        };
        require!(
            self.result()?.lanes() == Some(mask.len() as u32)
                && mask.iter().all(|&lane| lane < first + second || lane == u32::MAX),
            "the components of OpVectorShuffle do not fit its vectors"
        );
        let lanes = first.max(second);
        let (left, right) = (self.widen(left, lanes)?, self.widen(right, lanes)?);
        let moved = |&lane: &u32| match lane {
            u32::MAX => None,
            _ => Some(if lane < first { lane } else { lane - first + lanes }),
        };
        self.shuffle(left, Some(right), mask.iter().map(moved))
    }

    fn construct(&mut self) -> Result<Value> {
        let ty = self.result()?;
        let mut members = Vec::new();
        for part in self.operands(0)? {
            members.extend(if ty.is_vector() { self.lanes_of(part)? } else { vec![part] });
        }
        let count = members.len() as u64;
        require!(ty.member_count() == Some(count), "`{ty}` does not have {count} members");
        self.assemble(ty, &members)
    }

    fn extract_operation(&mut self) -> Result<Value> {
        let whole = self.inst.word(0)?;
        let path = self.inst.rest(1);
        let index = match (self.inst.code, path) {
            (Code::VectorExtractDynamic, _) => Some(self.operand(1)?),
            (_, &[lane]) => Some(self.i32(lane)),
            _ => None,
        };
        if let Some((builtin, index)) = self.loaded_builtin(whole).zip(index) {
            return self.work_item(builtin, Some(index), self.result()?);
        }
        let whole = self.value(whole)?;
        match index.filter(|_| self.inst.code == Code::VectorExtractDynamic) {
            Some(index) => self.compute(Op::ExtractElement, &[whole, index]),
            None => path.iter().try_fold(whole, |part, &index| self.extract(part, index)),
        }
    }

    fn insert_operation(&mut self) -> Result<Value> {
        if self.inst.code == Code::VectorInsertDynamic {
            let operands = self.operands(0)?;
            return self.compute(Op::InsertElement, &operands);
        }
        let mut member = self.operand(0)?;
        let mut part = self.operand(1)?;
        let path = self.inst.rest(2);
        // Down the path to the innermost composite, and then each goes back into the one before.
        let mut parts = Vec::new();
        for (depth, &index) in path.iter().enumerate() {
            parts.push((part, index));
            if depth + 1 < path.len() {
                part = self.extract(part, index)?;
            }
        }
        for (whole, index) in parts.into_iter().rev() {
            member = self.insert(whole, member, index)?;
        }
        Ok(member)
    }

    fn copy_logical(&mut self) -> Result<Value> {
        let value = self.operand(0)?;
        let mut budget = MAX_COPIED_MEMBERS;
        self.rebuild(value, self.result()?, &mut budget)
    }

    fn rebuild(&mut self, value: Value, ty: Type, budget: &mut u64) -> Result<Value> {
        let count = ty.member_count().filter(|_| ty.is_aggregate() && self.type_of(value) != ty);
        let Some(count) = count else { return self.coerce(value, ty) };
        let left = budget.checked_sub(count);
        *budget = left.ok_or_else(|| unsupported!("OpCopyLogical of so many members"))?;
        let mut members = Vec::new();
        for index in 0..count as u32 {
            let member = self.extract(value, index)?;
            members.push(self.rebuild(member, self.member_type(ty, index)?, budget)?);
        }
        self.assemble(ty, &members)
    }
}
