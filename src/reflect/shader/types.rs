//! The names and layouts of a shader's types.
//!
//! A type is declared after its parts, so one pass in the module's order describes each of them once.

use rspirv::spirv::{BuiltIn, Decoration, Dim, Op};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::index::{Definition, Id, Index};
use super::name_of;

/// A type, as far as a host cares.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeName {
    /// Without the arrays around it: `f32`, `vec3<i32>`, `mat4x3<f32>` for four columns, `image<2D>`,
    /// or a struct's name.
    pub name: String,
    /// The length of each array around it, from the outermost. `None` if it is not fixed.
    pub lengths: Vec<Option<u64>>,
    /// For a struct: its position in [`Shader::structs`](super::Shader::structs).
    pub struct_index: Option<usize>,
}

/// A struct, or a block of a buffer or a stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Struct {
    /// Its name in the source.
    pub name: Option<String>,
    /// In bytes, up to the end of the last member, or to the start of one whose length is not fixed.
    /// `None` if it has no layout.
    pub size: Option<u64>,
    /// In order.
    pub members: Vec<Member>,
}

/// A member of a struct. Offsets and strides are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// Its name in the source.
    pub name: Option<String>,
    /// Its type.
    #[serde(rename = "type")]
    pub ty: TypeName,
    /// From the start of the struct.
    pub offset: Option<u32>,
    /// Between the elements of its outermost array.
    pub array_stride: Option<u32>,
    /// Between the columns of a matrix, or its rows if it is row-major.
    pub matrix_stride: Option<u32>,
    /// Whether a matrix lies in memory row by row.
    pub row_major: bool,
    /// In a block of a stage.
    pub location: Option<u32>,
    /// SPIR-V's name for it, such as `Position`.
    pub built_in: Option<String>,
}

pub struct Types<'a> {
    index: &'a Index<'a>,
    names: FxHashMap<Id, TypeName>,
    pub structs: Vec<Struct>,
}

impl<'a> Types<'a> {
    pub fn new(index: &'a Index<'a>) -> Types<'a> {
        let mut types = Types { index, names: FxHashMap::default(), structs: Vec::new() };
        for declared in &index.types {
            if let Some(name) = types.describe(declared) {
                types.names.insert(declared.id, name);
            }
        }
        types
    }

    pub fn name(&self, id: Id) -> TypeName {
        self.names.get(&id).cloned().unwrap_or_else(|| plain("unknown"))
    }

    fn describe(&mut self, declared: &Definition) -> Option<TypeName> {
        let (first, second) = (declared.operand(0), declared.operand(1));
        Some(match declared.opcode {
            Op::TypeBool => plain("bool"),
            Op::TypeInt => plain(format!("{}{}", if second? == 0 { 'u' } else { 'i' }, first?)),
            Op::TypeFloat if second.is_none() => plain(format!("f{}", first?)),
            Op::TypeVector => plain(format!("vec{}<{}>", second?, self.name(first?).name)),
            Op::TypeMatrix => {
                let column = self.name(first?).name;
                plain(format!("mat{}x{}", second?, column.strip_prefix("vec")?))
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let mut name = self.name(first?);
                name.lengths.insert(0, second.and_then(|length| self.index.bits(length)));
                name
            }
            Op::TypeStruct => {
                let described = self.describe_struct(declared);
                let name = plain(described.name.as_deref().unwrap_or("struct"));
                self.structs.push(described);
                TypeName { struct_index: Some(self.structs.len() - 1), ..name }
            }
            Op::TypeImage => plain(image_name(declared)?),
            Op::TypeSampledImage => plain(format!("sampled_{}", self.name(first?).name)),
            Op::TypeSampler => plain("sampler"),
            Op::TypeAccelerationStructureKHR => plain("acceleration_structure"),
            Op::TypePointer | Op::TypeForwardPointer => plain("pointer"),
            _ => return None,
        })
    }

    fn describe_struct(&self, declared: &Definition) -> Struct {
        let mut size = Some(0);
        let mut members = Vec::new();
        for (position, &ty) in (0..).zip(declared.operands) {
            let member = self.describe_member(declared.id, position, ty);
            let end = member.offset.and_then(|at| self.size(ty, &member)?.checked_add(at.into()));
            size = size.zip(end).map(|(size, end)| end.max(size));
            members.push(member);
        }
        Struct { name: self.index.name(declared.id, None), size, members }
    }

    fn describe_member(&self, owner: Id, position: u32, ty: Id) -> Member {
        let index = self.index;
        let literal = |decoration| index.literal(owner, Some(position), decoration);
        Member {
            name: index.name(owner, Some(position)),
            ty: self.name(ty),
            offset: literal(Decoration::Offset),
            array_stride: index.literal(ty, None, Decoration::ArrayStride),
            matrix_stride: literal(Decoration::MatrixStride),
            row_major: index.decoration(owner, Some(position), Decoration::RowMajor).is_some(),
            location: literal(Decoration::Location),
            built_in: literal(Decoration::BuiltIn).map(|it| name_of(it, BuiltIn::from_u32)),
        }
    }

    /// The bytes that a member of this type takes.
    fn size(&self, ty: Id, member: &Member) -> Option<u64> {
        const POINTER_BYTES: u64 = 8;
        let declared = self.index.definition(ty)?;
        let number = |definition: &Definition, at| definition.operand(at).map(u64::from);
        match declared.opcode {
            Op::TypeInt | Op::TypeFloat => Some(number(declared, 0)? / 8),
            Op::TypeVector => {
                let lane = self.index.definition(declared.operand(0)?)?;
                Some(number(lane, 0)? / 8 * number(declared, 1)?)
            }
            Op::TypeMatrix => {
                let column = self.index.definition(declared.operand(0)?)?;
                let strides = number(if member.row_major { column } else { declared }, 1)?;
                Some(strides * u64::from(member.matrix_stride?))
            }
            Op::TypeArray => {
                let length = self.index.bits(declared.operand(1)?)?;
                length.checked_mul(member.array_stride?.into())
            }
            Op::TypeRuntimeArray => Some(0),
            Op::TypeStruct => self.structs[member.ty.struct_index?].size,
            Op::TypePointer | Op::TypeForwardPointer => Some(POINTER_BYTES),
            _ => None,
        }
    }
}

fn plain(name: impl Into<String>) -> TypeName {
    TypeName { name: name.into(), ..TypeName::default() }
}

/// Such as `image<2D, arrayed>`.
fn image_name(image: &Definition) -> Option<String> {
    let dimension = name_of(image.operand(1)?, Dim::from_u32);
    let mut name = format!("image<{}", dimension.trim_start_matches("Dim"));
    for (position, property) in [(2, "depth"), (3, "arrayed"), (4, "multisampled")] {
        if image.operand(position) == Some(1) {
            name = format!("{name}, {property}");
        }
    }
    Some(name + ">")
}
