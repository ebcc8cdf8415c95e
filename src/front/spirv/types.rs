//! Types, as clang 14 spells them for SPIR: typed pointers, and opaque structs for handles.

use rspirv::spirv::{AccessQualifier, Dim, Op as Code, StorageClass};

use super::binary::{Id, Instruction};
use super::decorations::Marks;
use super::error::*;
use super::globals::{Entity, GlobalScope};
use crate::builtins::{GENERIC_SPACE, Handle, ImageType, Space};
use crate::front::stem;
use crate::ir::*;

pub const PRIVATE: u32 = Space::Private as u32;
pub const GLOBAL: u32 = Space::Global as u32;
pub const CONSTANT: u32 = Space::Constant as u32;
pub const LOCAL: u32 = Space::Local as u32;
pub const GENERIC: u32 = GENERIC_SPACE;
/// Where built-in variables are. Their loads become calls, so it does not reach the output.
const INPUT: u32 = 7;

/// How many pointers and arrays may lie between a forward pointer and a type that is known.
pub const MAX_FORWARD_STEPS: u32 = 64;

pub fn pointer(pointee: Type, space: u32) -> Type {
    Type::new(TypeKind::Pointer { space, pointee: Some(pointee) })
}

impl GlobalScope<'_> {
    pub fn ty(&self, id: Id) -> Result<Type> {
        match self.entity(id)? {
            Entity::Type(ty) => Ok(*ty),
            _ => Err(invalid!("%{id} is not a type")),
        }
    }

    pub fn define_type(&mut self, inst: Instruction) -> Result<Type> {
        use Code::*;
        Ok(match inst.code {
            TypeVoid => Type::VOID,
            TypeBool => Type::I1,
            TypeInt => match inst.word(0)? {
                width @ 1..=64 => Type::int(width),
                width => return Err(unsupported!("an integer of {width} bits")),
            },
            TypeFloat => match inst.operands {
                [16] => Type::HALF,
                [32] => Type::FLOAT,
                [64] => Type::DOUBLE,
                _ => return Err(unsupported!("this float format of {} bits", inst.word(0)?)),
            },
            TypeVector => {
                let element = self.ty(inst.word(0)?)?;
                let lanes = inst.word(1)?;
                let is_scalar = element.is_int() || element.is_float() || element.is_pointer();
                require!(is_scalar, "there is no vector of `{element}`");
                require!((1..=64).contains(&lanes), "there is no vector of {lanes} components");
                Type::vector(element, lanes)
            }
            TypeArray => Type::array(self.member(inst.word(0)?)?, self.integer(inst.word(1)?)?),
            // What `llc` makes of an array of no elements.
            TypeRuntimeArray => Type::array(self.member(inst.word(0)?)?, 0),
            TypeStruct => {
                let fields = inst.operands.iter().map(|&id| self.member(id));
                let fields = &fields.collect::<Result<Vec<_>>>()?;
                let packed = self.index.decorations(inst.id).has(Marks::PACKED);
                let ty = self.named_struct(inst.id);
                ty.define(Type::new(TypeKind::Struct { fields, packed }));
                ty
            }
            TypeOpaque => {
                let name = escape(&inst.string(0)?);
                self.opaque(if name.is_empty() { "opaque" } else { &name })
            }
            TypePointer => self.pointer(inst, 0)?,
            TypeFunction => {
                let result = match self.ty(inst.word(0)?) {
                    Ok(Type::VOID) => Type::VOID,
                    _ => self.member(inst.word(0)?)?,
                };
                let params = inst.rest(1).iter().map(|&id| self.member(id));
                Type::function(result, &params.collect::<Result<Vec<_>>>()?)
            }
            TypeImage => self.handle(Handle::Image(image_type(inst)?)),
            TypeSampler => self.handle(Handle::Sampler),
            TypeSampledImage => {
                let fields = &[self.member(inst.word(0)?)?, self.handle(Handle::Sampler)];
                Type::new(TypeKind::Struct { fields, packed: false })
            }
            TypeEvent => self.handle(Handle::Event),
            TypeDeviceEvent => self.handle(Handle::DeviceEvent),
            TypeReserveId => self.handle(Handle::ReserveId),
            TypeQueue => self.handle(Handle::Queue),
            TypePipe => self.handle(Handle::Pipe(inst.choice(0, AccessQualifier::from_u32)?)),
            _ => return Err(unsupported!("{inst} outside a function")),
        })
    }

    /// A type that has values. It may be a pointer that is declared forward.
    fn member(&mut self, id: Id) -> Result<Type> {
        let definition = self.index.definition(id)?;
        if definition.code == Code::TypePointer && !self.meanings.contains_key(&id) {
            return self.pointer(definition, 0);
        }
        let ty = self.ty(id)?;
        require!(ty.is_sized(), "there is no value of type `{ty}`");
        Ok(ty)
    }

    fn pointer(&mut self, inst: Instruction, depth: u32) -> Result<Type> {
        require!(depth < MAX_FORWARD_STEPS, "a pointer type points at itself");
        let space = match inst.choice(0, StorageClass::from_u32)? {
            StorageClass::Function => PRIVATE,
            StorageClass::CrossWorkgroup => GLOBAL,
            StorageClass::UniformConstant => CONSTANT,
            StorageClass::Workgroup => LOCAL,
            StorageClass::Generic => GENERIC,
            StorageClass::Input => INPUT,
            other => return Err(unsupported!("the storage class {other:?}")),
        };
        self.has_generic_pointers |= space == GENERIC;
        Ok(match self.pointee(inst.word(1)?, depth)? {
            Type::VOID => pointer(Type::I8, space),
            ty if ty.as_function().is_some() => return Err(unsupported!("a function pointer")),
            ty => pointer(ty, space),
        })
    }

    /// Behind a forward pointer, a type is needed before its turn.
    fn pointee(&mut self, id: Id, depth: u32) -> Result<Type> {
        let inst = self.index.definition(id)?;
        match inst.code {
            _ if self.meanings.contains_key(&id) || !self.digests.contains_key(&id) => self.ty(id),
            Code::TypeStruct => Ok(self.named_struct(id)),
            Code::TypePointer => self.pointer(inst, depth + 1),
            Code::TypeArray if depth < MAX_FORWARD_STEPS => {
                let element = self.pointee(inst.word(0)?, depth + 1)?;
                Ok(Type::array(element, self.integer(inst.word(1)?)?))
            }
            _ => self.ty(id),
        }
    }

    /// Structs that differ only in the number after their names become one.
    fn named_struct(&mut self, id: Id) -> Type {
        let name = self.index.names.get(&id).map_or("struct.anon", |name| name);
        let key = self.digests[&id];
        self.declare(name, Type::new(TypeKind::Named { stem: Symbol::new(stem(name)), key }))
    }

    fn opaque(&mut self, name: &str) -> Type {
        self.declare(name, Type::new(TypeKind::Named { stem: Symbol::new(name), key: 0 }))
    }

    fn handle(&mut self, handle: Handle) -> Type {
        pointer(self.opaque(&handle.struct_name()), handle.space() as u32)
    }

    fn declare(&mut self, name: &str, ty: Type) -> Type {
        if self.named_types.insert(ty) {
            self.module.types.push((self.type_names.unique(name), ty));
        }
        ty
    }
}

fn image_type(inst: Instruction) -> Result<ImageType> {
    let dim = inst.choice(1, Dim::from_u32)?;
    if inst.operands.len() > 7 {
        inst.choice(7, AccessQualifier::from_u32)?;
    }
    ImageType::from_operands(inst.rest(1)).ok_or_else(|| unsupported!("this kind of {dim:?} image"))
}
