//! The lanes of vectors and the members of aggregates.
//!
//! Taking out a member that was just put in gives that value, so a chain of expansions works on
//! the members alone, and the wholes between them die.

use super::Emitter;
use crate::ir::*;

/// How many insertions are searched for a member.
const MAX_INSERTIONS: usize = 256;

impl Emitter<'_> {
    pub fn member(&mut self, whole: Value, index: u64) -> Value {
        let source = match self.find_member(whole, index) {
            Found::Member(member) => return member,
            Found::Within(source) => source,
        };
        let ty = self.type_of(whole);
        let op = if ty.is_vector() { Op::ExtractElement } else { Op::ExtractValue };
        let position = self.int(Type::I32, index as i64);
        self.inst(op, ty.member(index).expect("the member exists"), &[source, position])
    }

    /// A member that can be had without an instruction.
    pub fn known_member(&mut self, whole: Value, index: u64) -> Option<Value> {
        match self.find_member(whole, index) {
            Found::Member(member) => Some(member),
            Found::Within(_) => None,
        }
    }

    /// All members of a vector or an aggregate, or a scalar by itself.
    pub fn members(&mut self, whole: Value) -> Vec<Value> {
        match self.type_of(whole).member_count() {
            Some(count) => (0..count).map(|index| self.member(whole, index)).collect(),
            None => vec![whole],
        }
    }

    pub fn with_member(&mut self, whole: Value, index: u64, member: Value) -> Value {
        let ty = self.type_of(whole);
        let op = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
        let position = self.int(Type::I32, index as i64);
        self.inst(op, ty, &[whole, member, position])
    }

    /// The inverse of [`members`](Emitter::members).
    pub fn assemble(&mut self, ty: Type, members: &[Value]) -> Value {
        if ty.member_count().is_none() {
            return members[0];
        }
        let mut whole = self.poison(ty);
        for (index, &member) in (0..).zip(members) {
            whole = self.with_member(whole, index, member);
        }
        whole
    }

    /// A scalar in each lane of a vector as long as `shape`, if that is a vector.
    pub fn splat(&mut self, scalar: Value, shape: Type) -> Value {
        let lanes = vec![scalar; shape.lanes().unwrap_or(1) as usize];
        self.assemble(shape.with_scalar(self.type_of(scalar)), &lanes)
    }

    /// A vector of type `ty`, each lane of which `compute` makes of the operands' lanes. An operand
    /// that is no vector stands for itself in every lane.
    pub fn lane_by_lane(
        &mut self,
        ty: Type,
        operands: &[Value],
        mut compute: impl FnMut(&mut Self, &[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let mut results = Vec::new();
        for lane in 0..u64::from(ty.lanes()?) {
            let mut lanes = operands.to_vec();
            for operand in &mut lanes {
                if self.type_of(*operand).is_vector() {
                    *operand = self.member(*operand, lane);
                }
            }
            results.push(compute(self, &lanes)?);
        }
        Some(self.assemble(ty, &results))
    }

    fn find_member(&mut self, mut whole: Value, index: u64) -> Found {
        for _ in 0..MAX_INSERTIONS {
            if let Some(member) = self.editor.as_const(whole).and_then(|it| it.member(index)) {
                return Found::Member(self.editor.constant(member));
            }
            let Some(inst) = whole.as_inst() else { break };
            if !matches!(self.editor[inst].op, Op::InsertElement | Op::InsertValue) {
                break;
            }
            let &[earlier, member, position] = self.editor.operands(inst) else { break };
            match self.editor.as_int(position) {
                Some(position) if position == index => return Found::Member(member),
                Some(_) => whole = earlier,
                None => break,
            }
        }
        Found::Within(whole)
    }
}

enum Found {
    Member(Value),
    /// It must be taken out of this value.
    Within(Value),
}
