//! The instructions that only move values about.

use respin::internal::ir::{DataLayout, Type};
use rspirv::spirv::Op;

use super::Id;
use super::datum::{Datum, Number};
use super::memory::device_address;
use super::module::Instruction;
use super::run::Run;
use super::types::{DataType, Leaf};
use crate::evaluator::compute::reinterpret;
use crate::evaluator::{Halt, Val, undefined};

impl Run<'_> {
    /// `None` if the instruction is none of these, or looks into a value of an opaque type.
    pub fn rearrange(
        &mut self,
        instruction: &Instruction,
        operands: &[&Datum],
    ) -> Result<Option<Datum>, Halt> {
        let Instruction { op, ty, ref literals, .. } = *instruction;
        Ok(Some(match (op, operands) {
            (Op::Undef, _) => self.undefined_value(ty)?,
            (Op::CopyObject | Op::CopyLogical | Op::ExpectKHR, &[value, ..]) => value.clone(),
            (Op::Select, [condition, a, b]) => self.select(ty, condition, a, b)?,
            (Op::CompositeExtract, &[whole]) => {
                return Ok(member_at(&mut whole.clone(), literals).cloned());
            }
            (Op::CompositeInsert, &[part, whole]) => {
                let mut whole = whole.clone();
                let Some(member) = member_at(&mut whole, literals) else { return Ok(None) };
                *member = part.clone();
                whole
            }
            (Op::SampledImage, &[image, sampler]) => {
                Datum::List(vec![image.clone(), sampler.clone()])
            }
            (Op::Image, [Datum::List(parts)]) => parts[0].clone(),
            _ if matches!(self.types.get(ty), DataType::Opaque) => return Ok(None),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite, _) => {
                let is_of_numbers = matches!(*self.types.get(ty), DataType::Row { element, .. }
                    if matches!(self.types.get(element), DataType::Number { .. }));
                Datum::List(match is_of_numbers {
                    true => operands.iter().flat_map(|it| it.members()).cloned().collect(),
                    false => operands.iter().copied().cloned().collect(),
                })
            }
            (
                Op::CompositeConstructReplicateEXT
                | Op::ConstantCompositeReplicateEXT
                | Op::SpecConstantCompositeReplicateEXT,
                &[member],
            ) => Datum::List(vec![member.clone(); self.types.parts(ty)?.unwrap_or_default().len()]),
            (Op::VectorShuffle, [a, b]) => {
                let lanes = [a.numbers(), b.numbers()].concat();
                let lane = |&index: &u32| match lanes.get(index as usize) {
                    Some(lane) => lane.clone().into(),
                    None => self.calculator.any(lanes[0].ty).into(),
                };
                Datum::List(literals.iter().map(lane).collect())
            }
            (Op::VectorExtractDynamic, [vector, index]) => {
                vector.members()[lane_in(vector, index)?].clone()
            }
            (Op::VectorInsertDynamic, &[vector, lane, index]) => {
                let mut lanes = vector.members().to_vec();
                lanes[lane_in(vector, index)?] = lane.clone();
                Datum::List(lanes)
            }
            (Op::Bitcast | Op::ConvertUToPtr | Op::ConvertPtrToU, [value]) => {
                self.bitcast(ty, value)?
            }
            _ => return Ok(None),
        }))
    }

    pub fn undefined_value(&mut self, ty: Id) -> Result<Datum, Halt> {
        self.types.build(ty, 0, &mut |leaf, _| Ok(self.calculator.undefined_cell(leaf)))
    }

    fn select(&mut self, ty: Id, condition: &Datum, a: &Datum, b: &Datum) -> Result<Datum, Halt> {
        let Datum::List(conditions) = condition else {
            return Ok(match condition.number()?.bits() {
                Some(0) => b.clone(),
                Some(_) => a.clone(),
                None if a == b => a.clone(),
                None => self.undefined_value(ty)?,
            });
        };
        let DataType::Row { element, .. } = *self.types.get(ty) else { unreachable!() };
        let mut lanes = Vec::new();
        for (lane, condition) in conditions.iter().enumerate() {
            lanes.push(self.select(element, condition, &a.members()[lane], &b.members()[lane])?);
        }
        Ok(Datum::List(lanes))
    }

    fn bitcast(&mut self, ty: Id, value: &Datum) -> Result<Datum, Halt> {
        if let (Datum::Pointer(_), DataType::Pointer { .. }) = (value, self.types.get(ty)) {
            return Ok(value.clone());
        }
        let lanes = value.numbers();
        let from = lanes[0].ty;
        let bits = Val::List(lanes.into_iter().map(|lane| lane.val).collect());
        let scalar = match self.types.innermost(ty) {
            DataType::Number { ty, .. } => *ty,
            _ => Type::I64,
        };
        let count = self.types.parts(ty)?.map_or(1, |parts| parts.len());
        let to = Type::vector(scalar, count as u32);
        let results = reinterpret(&DataLayout::default(), from, to, &bits);
        let mut results = results.members().iter().cloned();
        self.types.build(ty, 0, &mut |leaf, _| {
            let number = Datum::from(Number { ty: scalar, val: results.next().unwrap() });
            Ok(match leaf {
                Leaf::Pointer => device_address(number.decisive_bits()?),
                _ => number,
            })
        })
    }
}

fn member_at<'a>(whole: &'a mut Datum, path: &[u32]) -> Option<&'a mut Datum> {
    path.iter().try_fold(whole, |part, &index| match part {
        Datum::List(members) => members.get_mut(index as usize),
        _ => None,
    })
}

fn lane_in(vector: &Datum, index: &Datum) -> Result<usize, Halt> {
    let lane = index.decisive_bits()? as usize;
    if lane < vector.members().len() { Ok(lane) } else { undefined("a lane out of range") }
}
