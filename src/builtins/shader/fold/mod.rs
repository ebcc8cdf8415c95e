//! The results of a shader's own instructions on constants.
//!
//! Vulkan allows a function of floats some error, and leaves denormals, infinities and NaNs to the
//! device. So a result is worked out by the formula that defines it, with each step rounded to nearest,
//! and only if every number on the way is zero or normal. Nothing is folded where the specification
//! leaves the result undefined or to the device, or under a rounding mode.

mod float;
mod geometry;
mod integer;

use rspirv::spirv::Op as Opcode;
use smallvec::SmallVec;

use self::float::Precision;
use super::Instruction;
use crate::ir::fold::FloatMode;
use crate::ir::{Const, ShaderOp, Type};

/// The lanes of a vector, or one lane of each operand.
type Few<T> = SmallVec<[T; 4]>;

pub fn fold(operation: ShaderOp, ty: Type, operands: &[&Const], mode: FloatMode) -> Option<Const> {
    let instruction = Instruction::of(operation)?;
    let first = *operands.first()?;
    if let Some(precision) = Precision::of(innermost(first.ty)) {
        return match instruction {
            _ if mode.is_strict => None,
            _ if instruction.is_lanewise() => by_lane(ty, operands, |ty, lanes| {
                let numbers: Few<f64> =
                    lanes.iter().map(|lane| precision.read(lane)).collect::<Option<_>>()?;
                float::lane(instruction, precision, ty, &numbers)
            }),
            _ => geometry::fold(instruction, precision, ty, operands),
        };
    }
    match instruction {
        Instruction::Core(opcode @ (Opcode::Any | Opcode::All)) => {
            let lanes: Few<u64> =
                members(first)?.iter().map(Const::as_int).collect::<Option<_>>()?;
            let holds =
                if opcode == Opcode::Any { lanes.contains(&1) } else { !lanes.contains(&0) };
            Some(Const::bool(holds))
        }
        _ => by_lane(ty, operands, |ty, lanes| integer::lane(instruction, ty, lanes)),
    }
}

/// The scalar that a vector or a matrix is made of.
fn innermost(ty: Type) -> Type {
    let is_matrix = ty.declaration().is_some_and(|declaration| declaration.is_matrix);
    ty.member(0).filter(|_| is_matrix).unwrap_or(ty).scalar()
}

/// The lanes of a vector or the columns of a matrix. A scalar is its one lane.
fn members(whole: &Const) -> Option<Few<Const>> {
    match whole.ty.member_count() {
        Some(count) => (0..count).map(|index| whole.member(index)).collect(),
        None => Some(Few::from_elem(whole.clone(), 1)),
    }
}

/// Applies `fold` to scalars, or to each lane of vectors. A scalar operand serves every lane.
fn by_lane(
    ty: Type,
    operands: &[&Const],
    fold: impl Fn(Type, &[Const]) -> Option<Const>,
) -> Option<Const> {
    let lane = |index: u32| {
        let of_operand = |&operand: &&Const| match operand.ty.is_vector() {
            true => operand.member(index.into()),
            false => Some(operand.clone()),
        };
        fold(ty.scalar(), &operands.iter().map(of_operand).collect::<Option<Few<Const>>>()?)
    };
    match ty.lanes() {
        Some(count) => Some(Const::aggregate(ty, (0..count).map(lane).collect::<Option<_>>()?)),
        None => lane(0),
    }
}
