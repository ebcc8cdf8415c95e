//! Writing vectors and aggregates by their [recipes](super::fusion), and taking them apart.

use rspirv::spirv::Op as Opcode;

use super::fusion::{AggregateRecipe, constant_lane};
use super::lanes::{Lane, Part, Shuffle, Source, VectorRecipe};
use super::signs::{Need, has_sign, need};
use super::{ShaderBody, Words};
use crate::back::spirv::body::composites::MAX_INDICES;
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::Sign;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::ShaderType;
use crate::ir::*;

impl ShaderBody<'_> {
    pub(super) fn extract_element(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let (sign, index) = (self.signs.of(inst), function.operands(inst)[1]);
        if let Some(source) = constant_lane(function, inst) {
            return self.lane(source, sign);
        }
        if function.as_int(index).is_some() {
            return Ok(self.constant(Const::undef(function[inst].ty), Some(sign)));
        }
        let operands = [self.operand(inst, 0)?.into(), self.index(index, 1)?.into()];
        Ok(self.emit_result(inst, Opcode::VectorExtractDynamic, &operands))
    }

    pub(super) fn extract_value(&mut self, inst: InstId) -> Result<Id> {
        let operands = self.extraction(inst)?;
        Ok(self.emit_result(inst, Opcode::CompositeExtract, &operands))
    }

    /// The operands for an `extractvalue`, with the paths of those that are fused into it.
    fn extraction(&mut self, mut inst: InstId) -> Result<Words> {
        let function = self.function;
        let mut operands = Words::new();
        let whole = loop {
            let (&whole, path) =
                function.operands(inst).split_first().expect("it has an aggregate");
            operands.insert_many(0, self.path(path));
            match self.as_fused_extraction(whole) {
                Some(outer) => inst = outer,
                None => break whole,
            }
        };
        if operands.len() >= MAX_INDICES {
            return Err(Refusal::past_limit(MAX_INDICES, "indices"));
        }
        operands.insert(0, self.value(whole, None)?.into());
        Ok(operands)
    }

    fn as_fused_extraction(&self, value: Value) -> Option<InstId> {
        let inst = value.as_inst()?;
        let is_extraction = matches!(self.function[inst].op, Op::ExtractValue);
        (is_extraction && !self.fusion.is_needed(inst)).then_some(inst)
    }

    fn path(&self, indices: &[Value]) -> impl Iterator<Item = Word> {
        let numbers = indices.iter().filter_map(|&index| self.function.as_int(index));
        numbers.map(|number| Word::Literal(number as u32))
    }

    fn lane(&mut self, Source { vector, index }: Source, sign: Sign) -> Result<Id> {
        let function = self.function;
        if let Some(lane) = function.as_const(vector).and_then(|it| it.member(index.into())) {
            return Ok(self.constant(lane, Some(sign)));
        }
        let (mut operands, own_sign) = match self.as_fused_extraction(vector) {
            Some(inst) => (self.extraction(inst)?, self.signs.of(inst)),
            None => (Words::from_elem(self.value(vector, Some(sign))?.into(), 1), sign),
        };
        operands.push(Word::Literal(index));
        let ty = function.type_of(vector).scalar();
        let lane = self.emit_signed(Opcode::CompositeExtract, ty, own_sign, &operands);
        if own_sign == sign {
            return Ok(lane);
        }
        Ok(self.emit_signed(Opcode::Bitcast, ty, sign, &[lane.into()]))
    }

    fn emit_signed(&mut self, opcode: Opcode, ty: Type, sign: Sign, operands: &[Word]) -> Id {
        let type_id = self.type_id(ty, sign);
        self.body.emit_with_type_id(opcode, type_id, operands)
    }

    /// An `insertelement` or a `shufflevector`.
    pub(super) fn vector(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let Some(recipe) = self.fusion.vectors.remove(&inst) else {
            let (vector, scalar) = (self.operand(inst, 0)?, self.operand(inst, 1)?);
            let index = self.index(function.operands(inst)[2], 1)?;
            let operands = [vector.into(), scalar.into(), index.into()];
            return Ok(self.emit_result(inst, Opcode::VectorInsertDynamic, &operands));
        };
        match recipe {
            VectorRecipe::Undefined => {
                Ok(self.constant(Const::undef(function[inst].ty), Some(self.signs.of(inst))))
            }
            VectorRecipe::Construct(parts) => {
                let mut operands = Words::new();
                for part in &parts {
                    operands.push(self.part(inst, part)?.into());
                }
                Ok(self.emit_result(inst, Opcode::CompositeConstruct, &operands))
            }
            VectorRecipe::Patch(base, missing) => {
                let mut vector = self.part(inst, &base)?;
                for (place, lane) in missing {
                    let scalar = self.part(inst, &Part::Scalar(lane))?;
                    let operands = [scalar.into(), vector.into(), Word::Literal(place)];
                    vector = self.emit_result(inst, Opcode::CompositeInsert, &operands);
                }
                Ok(vector)
            }
        }
    }

    /// A part of the vector that `inst` gives.
    fn part(&mut self, inst: InstId, part: &Part) -> Result<Id> {
        let (scalar, sign) = (self.function[inst].ty.scalar(), self.signs.of(inst));
        match *part {
            Part::Scalar(Lane { scalar: Some(value), .. }) | Part::Vector(value) => {
                self.value(value, Some(sign))
            }
            Part::Scalar(Lane { source: Some(source), .. }) => self.lane(source, sign),
            Part::Scalar(_) => Ok(self.constant(Const::undef(scalar), Some(sign))),
            Part::Shuffle(Shuffle { vectors, ref picks }) => {
                let mut operands = Words::new();
                for vector in vectors {
                    operands.push(self.value(vector, Some(sign))?.into());
                }
                operands.extend(picks.iter().copied().map(Word::Literal));
                let ty = Type::vector(scalar, picks.len() as u32);
                Ok(self.emit_signed(Opcode::VectorShuffle, ty, sign, &operands))
            }
        }
    }

    /// An `insertvalue`.
    pub(super) fn aggregate(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let [whole, _, path @ ..] = function.operands(inst) else {
            unreachable!("it has an aggregate and a member")
        };
        if path.len() >= MAX_INDICES {
            return Err(Refusal::past_limit(MAX_INDICES, "indices"));
        }
        let (member, lane) = match self.fusion.aggregates.remove(&inst) {
            Some(AggregateRecipe::Construct { members, rest }) => {
                return self.construct(inst, &members, rest);
            }
            Some(AggregateRecipe::InsertLane { scalar, index }) => {
                let sign = match need(function, inst, 1) {
                    Need::Exactly(sign) if has_sign(function.type_of(scalar)) => Some(sign),
                    _ => None,
                };
                (self.value(scalar, sign)?, Some(Word::Literal(index)))
            }
            None => (self.operand(inst, 1)?, None),
        };
        let mut operands = Words::from_slice(&[member.into(), self.value(*whole, None)?.into()]);
        operands.extend(self.path(path).chain(lane));
        Ok(self.emit_result(inst, Opcode::CompositeInsert, &operands))
    }

    fn construct(&mut self, inst: InstId, members: &[Option<Value>], rest: Value) -> Result<Id> {
        let function = self.function;
        let whole = ShaderType::from(function[inst].ty);
        let mut operands = Words::new();
        for (&member, index) in members.iter().zip(0..) {
            let ShaderType { ty, is_signed } = whole.member(index).expect("it has this member");
            let sign = Some(Sign::new(is_signed));
            operands.push(Word::Id(match member {
                Some(member) => self.value(member, sign)?,
                None => {
                    let constant = function.as_const(rest).and_then(|rest| rest.member(index));
                    self.constant(constant.unwrap_or(Const::undef(ty)), sign)
                }
            }));
        }
        Ok(self.emit_result(inst, Opcode::CompositeConstruct, &operands))
    }
}
