//! Types and their layouts. An array's length may be a specialisation constant, so each run has its own.

use respin::internal::ir::Type;
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::Id;
use super::datum::Datum;
use super::module::{Instruction, Shader};
use crate::evaluator::{Halt, unsupported, width};

pub const RUNTIME_ARRAY_LENGTH: u64 = 256;
/// The stride of an array of buffers.
pub const DESCRIPTOR_STRIDE: u64 = 1 << 32;

pub enum DataType {
    Number {
        ty: Type,
        is_signed: bool,
    },
    /// A vector, a matrix or an array. A matrix's own stride and order are left out.
    Row {
        element: Id,
        count: u64,
        stride: u64,
    },
    Struct(Vec<Member>),
    Pointer {
        pointee: Id,
    },
    Opaque,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Id,
    pub offset: u64,
    pub is_volatile: bool,
}

/// What memory holds in one cell.
#[derive(Clone, Copy)]
pub enum Leaf {
    Number(Type),
    Pointer,
    Opaque,
}

#[derive(Default)]
pub struct Types(FxHashMap<Id, DataType>);

impl Types {
    /// `length` is that of an `OpTypeArray`.
    pub fn declare(&mut self, shader: &Shader, declaration: &Instruction, length: Option<u64>) {
        let Instruction { op, result, ids, literals, .. } = declaration;
        let number = |ty| DataType::Number { ty, is_signed: false };
        let row = |count| {
            let is_buffer = [Decoration::Block, Decoration::BufferBlock]
                .iter()
                .any(|&decoration| shader.has(ids[0], decoration));
            let natural = if is_buffer { DESCRIPTOR_STRIDE } else { self.size(ids[0]) };
            let stride = shader.parameter(*result, None, Decoration::ArrayStride);
            DataType::Row { element: ids[0], count, stride: stride.map_or(natural, u64::from) }
        };
        let declared = match (op, &literals[..]) {
            (Op::TypeBool, _) => number(Type::I1),
            (Op::TypeInt, &[width, sign]) => {
                DataType::Number { ty: Type::int(width), is_signed: sign == 1 }
            }
            (Op::TypeFloat, [16]) => number(Type::HALF),
            (Op::TypeFloat, [16, 0]) => number(Type::BFLOAT),
            (Op::TypeFloat, [32]) => number(Type::FLOAT),
            (Op::TypeFloat, [64]) => number(Type::DOUBLE),
            (Op::TypeVector | Op::TypeMatrix, &[count]) => row(count.into()),
            (Op::TypeArray | Op::TypeRuntimeArray, _) => {
                row(length.unwrap_or(RUNTIME_ARRAY_LENGTH))
            }
            (Op::TypeStruct, _) => DataType::Struct(self.members(shader, *result, ids)),
            (Op::TypePointer | Op::TypeUntypedPointerKHR, _) => {
                DataType::Pointer { pointee: ids.first().copied().unwrap_or(0) }
            }
            _ => DataType::Opaque,
        };
        self.0.insert(*result, declared);
    }

    fn members(&self, shader: &Shader, id: Id, types: &[Id]) -> Vec<Member> {
        let mut members = Vec::new();
        let mut end = 0;
        for (index, &ty) in (0..).zip(types) {
            let offset =
                shader.parameter(id, Some(index), Decoration::Offset).map_or(end, u64::from);
            let is_volatile = shader.member_has(id, index, Decoration::Volatile)
                || shader.member_has(id, index, Decoration::Coherent);
            members.push(Member { ty, offset, is_volatile });
            end = offset + self.size(ty);
        }
        members
    }

    /// A type that the grammar lacks is opaque.
    pub fn get(&self, id: Id) -> &DataType {
        self.0.get(&id).unwrap_or(&DataType::Opaque)
    }

    fn size(&self, id: Id) -> u64 {
        match self.get(id) {
            DataType::Number { ty, .. } => width(*ty).div_ceil(8).into(),
            DataType::Row { count, stride, .. } => count.wrapping_mul(*stride),
            DataType::Struct(members) => {
                members.iter().map(|it| it.offset + self.size(it.ty)).max().unwrap_or(0)
            }
            DataType::Pointer { .. } | DataType::Opaque => 8,
        }
    }

    pub fn pointee(&self, pointer: Id) -> Id {
        match self.get(pointer) {
            DataType::Pointer { pointee } => *pointee,
            _ => 0,
        }
    }

    /// The type of the first scalar in a value of this type.
    pub fn innermost(&self, id: Id) -> &DataType {
        match self.get(id) {
            DataType::Row { element, .. } => self.innermost(*element),
            DataType::Struct(members) if !members.is_empty() => self.innermost(members[0].ty),
            other => other,
        }
    }

    /// The members of a composite, with their offsets in it.
    pub fn parts(&self, id: Id) -> Result<Option<Vec<Member>>, Halt> {
        Ok(match *self.get(id) {
            DataType::Row { count: 4097.., .. } => return unsupported("a huge array as a value"),
            DataType::Row { element, count, stride } => {
                let part =
                    |index| Member { ty: element, offset: index * stride, is_volatile: false };
                Some((0..count).map(part).collect())
            }
            DataType::Struct(ref members) => Some(members.clone()),
            _ => None,
        })
    }

    /// A value of a type, from what each of its cells holds. The first is at `offset`.
    pub fn build(
        &self,
        id: Id,
        offset: u64,
        cell: &mut impl FnMut(Leaf, u64) -> Result<Datum, Halt>,
    ) -> Result<Datum, Halt> {
        match *self.get(id) {
            DataType::Number { ty, .. } => cell(Leaf::Number(ty), offset),
            DataType::Pointer { .. } => cell(Leaf::Pointer, offset),
            DataType::Opaque => cell(Leaf::Opaque, offset),
            DataType::Row { .. } | DataType::Struct(_) => {
                let mut members = Vec::new();
                for part in self.parts(id)?.unwrap_or_default() {
                    members.push(self.build(part.ty, offset.wrapping_add(part.offset), cell)?);
                }
                Ok(Datum::List(members))
            }
        }
    }
}
