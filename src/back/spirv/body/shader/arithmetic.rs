//! Binary operations, casts, comparisons and selection, where a shader's differ from a kernel's.

use rspirv::spirv::{Op as Opcode, StorageClass};

use super::marks::is_handle;
use super::{ShaderBody, Words};
use crate::back::spirv::body::{Term, binary_opcode, conversion_opcode};
use crate::back::spirv::code::Id;
use crate::back::spirv::fragment::Sign;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::storage_class_of;
use crate::ir::*;

/// From this version, `OpSelect` takes any composite, and one condition for all lanes.
pub const SELECTS_COMPOSITES: (u8, u8) = (1, 4);

impl ShaderBody<'_> {
    pub(super) fn binary(&mut self, inst: InstId, op: BinaryOp) -> Result<Id> {
        let function = self.function;
        let Binary { left, right, .. } = function.as_binary(inst).expect("it has two operands");
        let scalar = function[inst].ty.scalar();
        let lane = |value| function.as_const(value).and_then(Const::lane_int);
        let is_all_ones = |value| lane(value) == scalar.int_width().map(low_bits);
        let not = if scalar == Type::I1 { Opcode::LogicalNot } else { Opcode::Not };
        match op {
            BinaryOp::Xor if is_all_ones(right) => self.unary(inst, not, left),
            BinaryOp::Xor if is_all_ones(left) => self.unary(inst, not, right),
            _ if scalar == Type::I1 => {
                let [left, right] = self.terms(inst)?;
                Ok(self.body.binary(op, Flags::empty(), left, right).id)
            }
            BinaryOp::Sub if lane(left) == Some(0) => self.unary(inst, Opcode::SNegate, right),
            _ => self.plain(inst, binary_opcode(op)),
        }
    }

    fn unary(&mut self, inst: InstId, opcode: Opcode, operand: Value) -> Result<Id> {
        let operand = self.value(operand, None)?;
        Ok(self.emit_result(inst, opcode, &[operand.into()]))
    }

    pub(super) fn cast(&mut self, inst: InstId, op: CastOp) -> Result<Id> {
        use CastOp::*;
        let [value] = self.terms(inst)?;
        let to = self.function[inst].ty;
        let from_boolean = value.ty.scalar() == Type::I1;
        Ok(match op {
            _ if value.ty == to => value.id,
            _ if value.ty.is_pointer() || to.is_pointer() => {
                return Err(Refusal::vulkan_lacks("such cast of a pointer"));
            }
            BitCast if from_boolean || to.scalar() == Type::I1 => {
                return Err(Refusal::vulkan_lacks("cast between booleans and their bits"));
            }
            _ if to.scalar() == Type::I1 => self.body.cast(op, value, to)?.id,
            _ if from_boolean => {
                let truth =
                    fold::fold(Op::Cast(op), to, &[&Const::int(value.ty, 1)], self.body.target);
                let truth = truth.ok_or_else(|| Refusal::vulkan_lacks(format!("type `{to}`")))?;
                let sign = Some(self.signs.of(inst));
                let [if_true, if_false] =
                    [truth, Const::zero(to)].map(|it| self.constant(it, sign));
                let operands = [value.into(), if_true.into(), if_false.into()];
                self.emit_result(inst, Opcode::Select, &operands)
            }
            // Both conversions cut alike, but the unsigned one cannot give a signed result.
            Trunc if self.signs.of(inst) != Sign::Unsigned => {
                self.emit_result(inst, Opcode::SConvert, &[value.into()])
            }
            _ => self.emit_result(inst, conversion_opcode(op), &[value.into()]),
        })
    }

    /// Only kernels have `OpOrdered` and `OpUnordered`.
    pub(super) fn fcmp(&mut self, inst: InstId, predicate: FloatPredicate) -> Result<Id> {
        if !matches!(predicate, FloatPredicate::Ord | FloatPredicate::Uno) {
            let [left, right] = self.terms(inst)?;
            return Ok(self.body.fcmp(predicate, left, right).id);
        }
        let function = self.function;
        let (left, right) = (function.operands(inst)[0], function.operands(inst)[1]);
        let mut result = self.test_for_nan(inst, left, predicate)?;
        if right != left && !function.as_const(right).is_some_and(Const::is_zero) {
            let other = self.test_for_nan(inst, right, predicate)?;
            let both = if predicate == FloatPredicate::Ord { BinaryOp::And } else { BinaryOp::Or };
            result = self.body.binary(both, Flags::empty(), result, other);
        }
        Ok(result.id)
    }

    fn test_for_nan(
        &mut self,
        inst: InstId,
        value: Value,
        predicate: FloatPredicate,
    ) -> Result<Term> {
        let ty = self.function[inst].ty;
        let value = self.value(value, None)?;
        let is_nan = self.body.emit(Opcode::IsNan, ty, &[value.into()]);
        Ok(match predicate {
            FloatPredicate::Ord => self.body.emit(Opcode::LogicalNot, ty, &[is_nan.into()]),
            _ => is_nan,
        })
    }

    pub(super) fn select(&mut self, inst: InstId) -> Result<Id> {
        let function = self.function;
        let ty = function[inst].ty;
        let is_old = self.version < SELECTS_COMPOSITES;
        let is_opaque = matches!(ty.kind(), TypeKind::Target { .. });
        if is_opaque || !can_merge(ty) || is_old && ty.is_aggregate() {
            return Err(Refusal::vulkan_lacks(format_args!("way to select a `{ty}`")));
        }
        let condition = self.fusion.condition_of(function, inst);
        let mut condition_id = self.value(condition, None)?;
        if let Some(lanes) = ty.lanes()
            && is_old
            && function.type_of(condition) == Type::I1
        {
            let lanes = Words::from_elem(condition_id.into(), lanes as usize);
            let mask = ty.with_scalar(Type::I1);
            condition_id = self.body.emit(Opcode::CompositeConstruct, mask, &lanes).id;
        }
        let (if_true, if_false) = (self.operand(inst, 1)?, self.operand(inst, 2)?);
        let operands = [condition_id.into(), if_true.into(), if_false.into()];
        Ok(self.emit_result(inst, Opcode::Select, &operands))
    }
}

/// Whether some capability lets a phi or a `select` have the type.
pub fn can_merge(ty: Type) -> bool {
    use StorageClass::*;
    match ty.address_space().map(storage_class_of).and_then(StorageClass::from_u32) {
        Some(class) => matches!(class, StorageBuffer | Workgroup | PhysicalStorageBuffer),
        None => !is_handle(ty),
    }
}
