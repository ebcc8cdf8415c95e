//! Declaring types.

use rspirv::spirv::{Capability, Decoration, Op as Opcode, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use super::sections::Section;
use crate::back::spirv::code::{literal_string, string_words};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Handle;
use crate::ir::*;

/// SPIR-V's universal limits.
const MAX_MEMBERS: usize = 16383;
const MAX_STRUCT_DEPTH: usize = 255;

pub struct Types {
    ids: FxHashMap<Type, u32>,
    /// By opcode and operands. SPIR-V allows no two such types to be alike, while several of the
    /// IR's may come to the same.
    by_operands: FxHashMap<(Opcode, Vec<u32>), u32>,
    /// The name that each struct has in this revision.
    names: FxHashMap<Type, Symbol>,
    /// The structs whose members are being declared.
    open: FxHashSet<Type>,
    /// The pointers that are declared forward, and wait for their pointees.
    forward: Vec<ForwardPointer>,
}

struct ForwardPointer {
    id: u32,
    class: StorageClass,
    pointee: Type,
}

impl Types {
    pub fn new(module: &Module) -> Types {
        Types {
            ids: FxHashMap::default(),
            by_operands: FxHashMap::default(),
            names: module.types.iter().map(|&(name, ty)| (ty, name)).collect(),
            open: FxHashSet::default(),
            forward: Vec::new(),
        }
    }
}

impl Linker<'_> {
    /// The type of something that is computed with. Any device can point at a `half`, but not all
    /// can hold one.
    #[inline]
    pub(super) fn value_type(&mut self, ty: Type) -> Result<u32> {
        if ty.scalar() == Type::HALF {
            self.require(Capability::Float16)?;
        }
        if let Some(&known) = self.types.ids.get(&ty) {
            return Ok(known);
        }
        let id = self.any_type(ty);
        self.complete_forward_pointers()?;
        id
    }

    fn any_type(&mut self, ty: Type) -> Result<u32> {
        if let Some(&known) = self.types.ids.get(&ty) {
            return Ok(known);
        }
        let id = match Handle::of(ty) {
            Some(handle) => self.handle_type(handle)?,
            None => self.declare_type(ty)?,
        };
        self.types.ids.insert(ty, id);
        Ok(id)
    }

    fn declare_type(&mut self, ty: Type) -> Result<u32> {
        match ty.kind() {
            TypeKind::Simple(Simple::Void) => Ok(self.unique_type(Opcode::TypeVoid, &[])),
            TypeKind::Int(1) => Ok(self.unique_type(Opcode::TypeBool, &[])),
            TypeKind::Int(8) => self.number_type(ty, Capability::Int8),
            TypeKind::Int(16) => self.number_type(ty, Capability::Int16),
            TypeKind::Int(64) => self.number_type(ty, Capability::Int64),
            TypeKind::Int(32) | TypeKind::Simple(Simple::Float) => {
                self.number_type(ty, Capability::Kernel)
            }
            TypeKind::Simple(Simple::Half) => self.number_type(ty, Capability::Float16Buffer),
            TypeKind::Simple(Simple::Double) => self.number_type(ty, Capability::Float64),
            TypeKind::Vector { element, lanes: lanes @ (2 | 3 | 4 | 8 | 16), scalable: false }
                if !element.is_pointer() =>
            {
                if lanes > 4 {
                    self.require(Capability::Vector16)?;
                }
                let element = self.any_type(element)?;
                Ok(self.unique_type(Opcode::TypeVector, &[element, lanes]))
            }
            TypeKind::Array { element, length: length @ 1.. } => {
                let element = self.any_type(element)?;
                let counter = if length <= i32::MAX as u64 { Type::I32 } else { Type::I64 };
                let length = self.constant(&Const::int(counter, length as i64))?;
                Ok(self.unique_type(Opcode::TypeArray, &[element, length]))
            }
            TypeKind::Pointer { space, pointee: Some(pointee) } => {
                let class = self.storage_class(space)?;
                self.pointer_type(class, pointee)
            }
            TypeKind::Struct { .. } | TypeKind::Named { .. } => self.struct_type(ty),
            TypeKind::Function { result, params, variadic: false } => {
                let parts = [result].into_iter().chain(params.iter().copied());
                let operands =
                    parts.map(|part| self.value_type(part)).collect::<Result<Vec<_>>>()?;
                Ok(self.unique_type(Opcode::TypeFunction, &operands))
            }
            _ => Err(Refusal::lacks(format_args!("type `{ty}`"))),
        }
    }

    fn unique_type(&mut self, opcode: Opcode, operands: &[u32]) -> u32 {
        let key = (opcode, operands.to_vec());
        if let Some(&known) = self.types.by_operands.get(&key) {
            return known;
        }
        let id = self.new_id();
        self.sections.put(Section::Declarations, opcode, [id].iter().chain(operands).copied());
        self.types.by_operands.insert(key, id);
        id
    }

    fn number_type(&mut self, ty: Type, capability: Capability) -> Result<u32> {
        const NO_SIGN: u32 = 0;
        self.require(capability)?;
        Ok(match ty.int_width() {
            Some(width) => self.unique_type(Opcode::TypeInt, &[width, NO_SIGN]),
            None => self.unique_type(Opcode::TypeFloat, ty.float_width().as_slice()),
        })
    }

    pub(super) fn storage_class(&mut self, space: u32) -> Result<StorageClass> {
        Ok(match self.target.spaces().kind(space) {
            Some(SpaceKind::Private) => StorageClass::Function,
            Some(SpaceKind::Global) => StorageClass::CrossWorkgroup,
            Some(SpaceKind::Constant) => StorageClass::UniformConstant,
            Some(SpaceKind::Local) => StorageClass::Workgroup,
            Some(SpaceKind::Generic) => {
                self.require(Capability::GenericPointer)?;
                StorageClass::Generic
            }
            None => return Err(Refusal::lacks(format_args!("address space {space}"))),
        })
    }

    /// Within a struct, a pointer to a struct that is not declared yet may close a cycle. It is
    /// declared forward, and completed once no struct is open.
    pub(super) fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Result<u32> {
        let pointee = self.memory_types.pointee(pointee);
        let is_new_struct =
            pointee.struct_body().is_some() && !self.types.ids.contains_key(&pointee);
        if is_new_struct && !self.types.open.is_empty() {
            let id = self.new_id();
            self.sections.put(
                Section::Declarations,
                Opcode::TypeForwardPointer,
                [id, class as u32],
            );
            self.types.forward.push(ForwardPointer { id, class, pointee });
            return Ok(id);
        }
        let pointee = self.any_type(pointee)?;
        // A pointee that leads back to itself has just had this very pointer declared forward.
        self.complete_forward_pointers()?;
        Ok(self.unique_type(Opcode::TypePointer, &[class as u32, pointee]))
    }

    fn complete_forward_pointers(&mut self) -> Result {
        while self.types.open.is_empty()
            && let Some(ForwardPointer { id, class, pointee }) = self.types.forward.pop()
        {
            let operands = vec![class as u32, self.any_type(pointee)?];
            let words = [id].into_iter().chain(operands.iter().copied());
            self.sections.put(Section::Declarations, Opcode::TypePointer, words);
            self.types.by_operands.entry((Opcode::TypePointer, operands)).or_insert(id);
        }
        Ok(())
    }

    fn struct_type(&mut self, ty: Type) -> Result<u32> {
        let name = match ty.kind() {
            TypeKind::Named { stem, .. } => {
                Some(self.types.names.get(&ty).copied().unwrap_or(stem))
            }
            _ => None,
        };
        let Some((fields, is_packed)) = ty.struct_body() else { return self.opaque_type(ty, name) };
        if fields.len() > MAX_MEMBERS {
            return Err(Refusal::past_limit(MAX_MEMBERS, "members in a struct"));
        }
        if self.types.open.len() >= MAX_STRUCT_DEPTH {
            return Err(Refusal::past_limit(MAX_STRUCT_DEPTH, "levels of structs"));
        }
        if !self.types.open.insert(ty) {
            return Err(Refusal::lacks(format_args!(
                "way to declare `{ty}`, which leads to itself"
            )));
        }
        let members: Result<Vec<u32>> = fields.iter().map(|&field| self.any_type(field)).collect();
        self.types.open.remove(&ty);
        let members = members?;
        let id = self.new_id();
        self.sections.put(
            Section::Declarations,
            Opcode::TypeStruct,
            [id].into_iter().chain(members),
        );
        if is_packed {
            self.sections.decorate(id, Decoration::CPacked, []);
        }
        if let Some(name) = name.filter(|name| !name.as_str().starts_with(CONTENT_MARK)) {
            self.sections.name(id, name.as_str());
        }
        Ok(id)
    }

    fn opaque_type(&mut self, ty: Type, name: Option<Symbol>) -> Result<u32> {
        let name = name.and_then(|name| literal_string(name.as_str())).unwrap_or_default();
        // These are handles of some extension, which a pointer to an unknown struct is not.
        if name.starts_with("opencl.") || name.starts_with("spirv.") {
            return Err(Refusal::lacks(format_args!("type `{ty}`")));
        }
        Ok(self.unique_type(Opcode::TypeOpaque, &string_words(&name).collect::<Vec<_>>()))
    }

    pub(super) fn handle_type(&mut self, handle: Handle) -> Result<u32> {
        let (opcode, capability, operands) = match handle {
            Handle::Image(image) => {
                for capability in image.capabilities() {
                    self.require(capability)?;
                }
                let texel = self.any_type(Type::VOID)?;
                let operands = [texel].into_iter().chain(image.operands()).collect();
                (Opcode::TypeImage, Capability::ImageBasic, operands)
            }
            Handle::SampledImage(image) => {
                let image = self.handle_type(Handle::Image(image))?;
                (Opcode::TypeSampledImage, Capability::ImageBasic, vec![image])
            }
            Handle::Sampler => (Opcode::TypeSampler, Capability::ImageBasic, vec![]),
            Handle::Event => (Opcode::TypeEvent, Capability::Kernel, vec![]),
            Handle::DeviceEvent => (Opcode::TypeDeviceEvent, Capability::DeviceEnqueue, vec![]),
            Handle::Queue => (Opcode::TypeQueue, Capability::DeviceEnqueue, vec![]),
            Handle::ReserveId => (Opcode::TypeReserveId, Capability::Pipes, vec![]),
            Handle::Pipe(access) => (Opcode::TypePipe, Capability::Pipes, vec![access as u32]),
        };
        self.require(capability)?;
        Ok(self.unique_type(opcode, &operands))
    }
}
