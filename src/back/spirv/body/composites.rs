//! The members of vectors, structs and arrays.

use rspirv::spirv::Op as Opcode;
use smallvec::SmallVec;

use super::{Body, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::*;

type Words = SmallVec<[Word; 18]>;

/// In `OpVectorShuffle`, a lane that comes from nowhere.
const UNDEFINED_LANE: u32 = u32::MAX;
/// SPIR-V's universal limit on the indices of one instruction.
pub const MAX_INDICES: usize = 255;

impl Body<'_> {
    /// A scalar in every lane of `ty`. A value that has the type already stays as it is.
    pub fn splat(&mut self, value: Term, ty: Type) -> Term {
        match ty.lanes() {
            Some(lanes) if value.ty != ty => {
                let first = self.assemble(ty, &[value]);
                let mut operands = Words::from_elem(first.into(), 2);
                // Linking refuses any longer vector.
                operands.extend((0..lanes.min(16)).map(|_| Word::Literal(0)));
                self.emit(Opcode::VectorShuffle, ty, &operands)
            }
            _ => value,
        }
    }

    /// A vector, a struct or an array whose first members are these. `OpCompositeConstruct` would
    /// say it at once, but the Khronos translator, up to version 15, takes only constants there.
    pub fn assemble(&mut self, ty: Type, members: &[Term]) -> Term {
        let mut whole = self.constant(Const::undef(ty));
        for (&member, index) in members.iter().zip(0..) {
            let operands = [member.into(), whole.into(), Word::Literal(index)];
            whole = self.emit(Opcode::CompositeInsert, ty, &operands);
        }
        whole
    }

    pub fn lane(&mut self, vector: Term, index: u32) -> Term {
        let operands = [vector.into(), Word::Literal(index)];
        self.emit(Opcode::CompositeExtract, vector.ty.scalar(), &operands)
    }

    pub(super) fn extract_element(&mut self, vector: Value, index: Value) -> Result<Term> {
        let vector = self.term(vector)?;
        let ty = vector.ty.scalar();
        Ok(match self.function.as_int(index) {
            Some(lane) if Some(lane) < vector.ty.member_count() => self.lane(vector, lane as u32),
            Some(_) => self.constant(Const::undef(ty)),
            None => {
                let index = self.lane_index(index)?;
                self.emit(Opcode::VectorExtractDynamic, ty, &[vector.into(), index.into()])
            }
        })
    }

    pub(super) fn insert_element(
        &mut self,
        vector: Value,
        element: Value,
        index: Value,
    ) -> Result<Term> {
        let (vector, element) = (self.term(vector)?, self.term(element)?);
        Ok(match self.function.as_int(index) {
            Some(lane) if Some(lane) < vector.ty.member_count() => {
                let operands = [element.into(), vector.into(), Word::Literal(lane as u32)];
                self.emit(Opcode::CompositeInsert, vector.ty, &operands)
            }
            Some(_) => vector,
            None => {
                let operands = [vector.into(), element.into(), self.lane_index(index)?.into()];
                self.emit(Opcode::VectorInsertDynamic, vector.ty, &operands)
            }
        })
    }

    fn lane_index(&mut self, index: Value) -> Result<Term> {
        let index = self.term(index)?;
        Ok(if index.ty == Type::I1 { self.boolean_to_int(index, Type::I32, 1) } else { index })
    }

    pub(super) fn shuffle(
        &mut self,
        ty: Type,
        left: Value,
        right: Value,
        mask: Value,
    ) -> Result<Term> {
        let (Some(mask), Some(lanes @ ..=16)) = (self.function.as_const(mask), ty.lanes()) else {
            return Err(Refusal::lacks(format_args!("type `{ty}`")));
        };
        let mut operands: Words = [self.term(left)?.into(), self.term(right)?.into()][..].into();
        for lane in 0..lanes {
            let source = mask.member(lane.into()).and_then(|source| source.as_int());
            operands.push(Word::Literal(source.map_or(UNDEFINED_LANE, |source| source as u32)));
        }
        Ok(self.emit(Opcode::VectorShuffle, ty, &operands))
    }

    pub(super) fn extract_value(&mut self, ty: Type, whole: Value, path: &[Value]) -> Result<Term> {
        let whole = self.term(whole)?;
        let operands = self.with_path(&[whole.into()], path)?;
        Ok(self.emit(Opcode::CompositeExtract, ty, &operands))
    }

    pub(super) fn insert_value(
        &mut self,
        whole: Value,
        member: Value,
        path: &[Value],
    ) -> Result<Term> {
        let (whole, member) = (self.term(whole)?, self.term(member)?);
        let operands = self.with_path(&[member.into(), whole.into()], path)?;
        Ok(self.emit(Opcode::CompositeInsert, whole.ty, &operands))
    }

    fn with_path(&self, first: &[Word], path: &[Value]) -> Result<Words> {
        if path.len() > MAX_INDICES {
            return Err(Refusal::past_limit(MAX_INDICES, "indices"));
        }
        let indices = path.iter().filter_map(|&index| self.function.as_int(index));
        Ok(first.iter().copied().chain(indices.map(|index| Word::Literal(index as u32))).collect())
    }
}
