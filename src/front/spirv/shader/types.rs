//! A shader's types. Each that SPIR-V tells from another is another type of the IR too.

use rspirv::spirv::{Op as Code, StorageClass};

use super::checks::extensible;
use super::decorations::Marks;
use super::scope::{Entry, Meaning, ShaderScope, content_symbol};
use crate::front::spirv::binary::{Id, Instruction};
use crate::front::spirv::error::*;
use crate::front::spirv::literals::SPEC_CONSTANT;
use crate::ir::shader::{
    Declaration, HANDLE_TYPE, OPAQUE_TYPE, STORAGE_ONLY, ShaderType, space_of_class,
};
use crate::ir::*;

/// Bounds the recursion of whatever walks a type or a constant. SPIR-V's own limit is 255.
const MAX_DEPTH: u32 = 256;

bitflags::bitflags! {
    /// What a type is or, if it is an array, what its elements are.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub struct TypeTraits: u8 {
        const HANDLE = 1;
        const BLOCK = 1 << 1;
        const BUFFER_BLOCK = 1 << 2;
        /// A block whose members have offsets.
        const BUFFER = 1 << 3;
        /// A member, at any depth, is coherent or volatile.
        const ORDERED = 1 << 4;
        const UNTYPED_POINTER = 1 << 5;
    }
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub struct TypeInfo {
    pub ty: Type,
    pub is_signed: bool,
    pub traits: TypeTraits,
    depth: u32,
    /// Names it as an operand.
    pub digest: u64,
}

impl TypeInfo {
    pub fn shader_type(self) -> ShaderType {
        ShaderType { ty: self.ty, is_signed: self.is_signed }
    }
}

/// A type on its way to a [`TypeInfo`].
struct NewType {
    ty: ShaderType,
    digest: u128,
    traits: TypeTraits,
    depth: u32,
}

impl NewType {
    fn leaf(ty: impl Into<ShaderType>, digest: u128) -> NewType {
        NewType { ty: ty.into(), digest, traits: TypeTraits::empty(), depth: 0 }
    }
}

/// Whether passes cannot look into a type: a handle or an opaque one.
#[inline]
pub fn is_unmodelled(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Target { .. })
}

impl ShaderScope<'_> {
    pub fn type_info(&self, id: Id) -> Result<TypeInfo> {
        match self.meaning(id) {
            Some(Meaning::Type(info)) => Ok(*info),
            _ => Err(invalid!("%{id} is not a type")),
        }
    }

    /// A type that has values.
    pub fn value_type(&self, id: Id) -> Result<TypeInfo> {
        let info = self.type_info(id)?;
        require!(info.ty != Type::VOID, "there is no value of type `void`");
        Ok(info)
    }

    pub fn define_type(&mut self, inst: Instruction) -> Result {
        use Code::*;
        let new = match inst.code {
            TypeVoid => self.plain(Type::VOID, inst, 0),
            TypeBool => self.plain(Type::I1, inst, 0),
            TypeInt | TypeFloat => self.number(inst)?,
            TypeVector => self.vector(inst)?,
            TypeMatrix => self.matrix(inst)?,
            TypeArray | TypeRuntimeArray => self.array(inst)?,
            TypeStruct => self.structure(inst)?,
            TypePointer => self.pointer(inst)?,
            TypeFunction => {
                let digest = self.distinct_digest(inst, "")?;
                let meaning = Meaning::Token(digest as u64);
                return self.define(inst.id, Entry { meaning, digest, weight: 0 });
            }
            TypeCooperativeMatrixKHR
            | TypeCooperativeMatrixNV
            | TypeVectorIdEXT
            | TypeTensorLayoutNV
            | TypeTensorViewNV => self.unmodelled(OPAQUE_TYPE, inst)?,
            TypeUntypedPointerKHR => {
                let traits = TypeTraits::HANDLE | TypeTraits::UNTYPED_POINTER;
                NewType { traits, ..self.unmodelled(HANDLE_TYPE, inst)? }
            }
            // Of all others, no phi or select is sure to be valid.
            _ => NewType { traits: TypeTraits::HANDLE, ..self.unmodelled(HANDLE_TYPE, inst)? },
        };
        self.add_type(inst.id, new)
    }

    /// What the pointer leads to may hold the pointer, so the IR does not look into it.
    pub fn define_forward_pointer(&mut self, inst: Instruction) -> Result {
        let pointer = self.index.definition(inst.word(0)?)?;
        require!(pointer.code.is_type(), "%{} is not a pointer type", pointer.id);
        if pointer.code != Code::TypePointer || self.entries.get(pointer.id).is_some() {
            return Ok(());
        }
        let space = space_of(pointer)?;
        let name = self.index.name(pointer.word(1)?).unwrap_or_else(|| "struct".into());
        let digest = self.digest_of((inst.code as u32, space, &name));
        let digest = self.made_distinct(digest);
        let pointee = ShaderType::from(target_type(OPAQUE_TYPE, &name, digest));
        self.add_type(pointer.id, NewType::leaf(pointee.pointer(space), digest))
    }

    fn add_type(&mut self, id: Id, NewType { ty, digest, traits, depth }: NewType) -> Result {
        if depth > MAX_DEPTH {
            return Err(unsupported!("nesting more than {MAX_DEPTH} levels deep"));
        }
        self.shader.type_ids.entry(ty).or_insert(id);
        let ShaderType { ty, is_signed } = ty;
        let meaning =
            Meaning::Type(TypeInfo { ty, is_signed, traits, depth, digest: digest as u64 });
        self.define(id, Entry { meaning, digest, weight: 0 })
    }

    /// A type that has no declaration. `identity` is all that tells it from others of its opcode.
    fn plain(
        &mut self,
        ty: impl Into<ShaderType>,
        inst: Instruction,
        identity: impl std::hash::Hash,
    ) -> NewType {
        NewType::leaf(ty, self.digest_of(("plain", inst.code as u32, identity)))
    }

    fn unmodelled(&mut self, family: &str, inst: Instruction) -> Result<NewType> {
        let name = format!("{:?}", inst.code);
        let digest = self.distinct_digest(inst, family)?;
        Ok(NewType::leaf(target_type(family, name.trim_start_matches("Type"), digest), digest))
    }

    fn number(&mut self, inst: Instruction) -> Result<NewType> {
        let features = &self.index.features;
        let (ty, has_arithmetic) = match (inst.code, inst.operands) {
            (Code::TypeInt, [8, _]) => (Type::I8, features.has_int8),
            (Code::TypeInt, [16, _]) => (Type::I16, features.has_int16),
            (Code::TypeInt, [32, _]) => (Type::I32, true),
            (Code::TypeInt, [64, _]) => (Type::I64, true),
            (Code::TypeFloat, [16]) => (Type::HALF, features.has_float16),
            (Code::TypeFloat, [32]) => (Type::FLOAT, true),
            (Code::TypeFloat, [64]) => (Type::DOUBLE, true),
            _ => return self.unmodelled(OPAQUE_TYPE, inst),
        };
        if !has_arithmetic {
            self.traits.has_storage_only_numbers = true;
            return self.opaque_numbers(inst, STORAGE_ONLY);
        }
        let sign = if ty.is_int() { inst.word(1)? } else { 0 };
        require!(sign <= 1, "{sign} is not the signedness of an integer");
        let is_signed = sign == 1;
        Ok(self.plain(ShaderType { ty, is_signed }, inst, (inst.word(0)?, is_signed)))
    }

    /// A number, a vector or a matrix that is opaque. `ints` may say that it is only for storage.
    fn opaque_numbers(&mut self, inst: Instruction, ints: &[u32]) -> Result<NewType> {
        let new = self.unmodelled(OPAQUE_TYPE, inst)?;
        let kind = TypeKind::Target { name: Symbol::new(OPAQUE_TYPE), types: &[], ints };
        let declaration = new.ty.ty.declaration().expect("an opaque type is declared");
        Ok(NewType { ty: Type::declared(kind, declaration).into(), ..new })
    }

    fn vector(&mut self, inst: Instruction) -> Result<NewType> {
        let lane = self.value_type(inst.word(0)?)?;
        let lanes = inst.word(1)?;
        require!(lanes > 0, "there is no vector of 0 components");
        if is_unmodelled(lane.ty) || !(2..=4).contains(&lanes) {
            return self.opaque_numbers(inst, target_ints(lane.ty));
        }
        require!(lane.ty.is_int() || lane.ty.is_float(), "there is no vector of `{}`", lane.ty);
        let ty = ShaderType { ty: Type::vector(lane.ty, lanes), is_signed: lane.is_signed };
        Ok(self.plain(ty, inst, (lane.digest, lanes)))
    }

    fn matrix(&mut self, inst: Instruction) -> Result<NewType> {
        let column = self.value_type(inst.word(0)?)?.ty;
        let columns = inst.word(1)?;
        if is_unmodelled(column) {
            return self.opaque_numbers(inst, target_ints(column));
        }
        let fits = column.is_vector() && column.scalar().is_float() && (2..=4).contains(&columns);
        require!(fits, "there is no matrix of {columns} columns of `{column}`");
        let digest = self.distinct_digest(inst, "")?;
        let declaration = Declaration { is_matrix: true, ..declare("matrix", digest, vec![false]) };
        let kind = TypeKind::Array { element: column, length: columns.into() };
        Ok(NewType::leaf(Type::declared(kind, &declaration), digest))
    }

    fn array(&mut self, inst: Instruction) -> Result<NewType> {
        let element = self.value_type(inst.word(0)?)?;
        let length = match inst.code {
            Code::TypeArray => self.array_length(inst.word(1)?)?,
            _ => Some(0),
        };
        let new = match length {
            Some(length) if !element.traits.contains(TypeTraits::BUFFER) => {
                let plain = element.shader_type().array(length);
                self.holder(inst, "array", plain, element, length)?
            }
            _ if element.traits.contains(TypeTraits::HANDLE) => {
                self.unmodelled(HANDLE_TYPE, inst)?
            }
            _ => self.unmodelled(OPAQUE_TYPE, inst)?,
        };
        Ok(NewType { traits: element.traits, depth: element.depth + 1, ..new })
    }

    /// `None` if it is a specialisation constant.
    fn array_length(&self, id: Id) -> Result<Option<u64>> {
        let Some(Meaning::Value { constant, is_signed, .. }) = self.meaning(id) else {
            return Err(invalid!("%{id} is not a constant integer"));
        };
        if matches!(constant.kind, ConstKind::Declared { .. }) {
            return Ok(None);
        }
        let (Some(bits), Some(signed)) = (constant.as_int(), constant.as_signed()) else {
            return Err(invalid!("%{id} is not a constant integer"));
        };
        if bits != 0 && (signed > 0 || !is_signed) {
            return Ok(Some(bits));
        }
        let is_given = self.index.definition(id)?.code != Code::Constant;
        if is_given && !self.spec_constants.is_empty() {
            let message = format_args!("these constants give an array the length {signed}");
            return Err(Error::new(SPEC_CONSTANT, message));
        }
        Err(invalid!("an array has the length {signed}"))
    }

    fn pointer(&mut self, inst: Instruction) -> Result<NewType> {
        let space = space_of(inst)?;
        let pointee = match self.meaning(inst.word(1)?) {
            Some(Meaning::Type(info)) if info.ty != Type::VOID => *info,
            Some(Meaning::Type(_) | Meaning::Token(_)) => {
                return self.unmodelled(HANDLE_TYPE, inst);
            }
            _ => return Err(invalid!("%{} is not a type", inst.word(1)?)),
        };
        let plain = pointee.shader_type().pointer(space);
        let new = self.holder(inst, "pointer", plain, pointee, space.into())?;
        Ok(NewType { depth: pointee.depth + 1, ..new })
    }

    /// An array or a pointer. It is `plain`, unless it is decorated or an earlier type is that already.
    fn holder(
        &mut self,
        inst: Instruction,
        name: &str,
        plain: Type,
        member: TypeInfo,
        length_or_space: u64,
    ) -> Result<NewType> {
        let is_taken = self.shader.type_ids.contains_key(&plain.into());
        if !is_taken && self.index.decorations.get(inst.id).is_none() {
            return Ok(self.plain(plain, inst, (member.digest, length_or_space)));
        }
        let digest = self.distinct_digest(inst, "")?;
        let declaration = declare(name, digest, vec![member.is_signed]);
        Ok(NewType::leaf(Type::declared(plain.kind(), &declaration), digest))
    }

    fn structure(&mut self, inst: Instruction) -> Result<NewType> {
        let members = inst.operands.iter().map(|&id| self.value_type(id));
        let members = members.collect::<Result<Vec<_>>>()?;
        let name = self.index.name(inst.id).unwrap_or_else(|| "struct".into());
        let digest = self.distinct_digest(inst, &name)?;
        let signs = members.iter().map(|member| member.is_signed).collect();
        let kind = TypeKind::Named { stem: Symbol::new(&name), key: digest };
        let ty = Type::declared(kind, &declare(&name, digest, signs));
        let fields: Vec<Type> = members.iter().map(|member| member.ty).collect();
        ty.define(Type::new(TypeKind::Struct { fields: &fields, packed: false }));
        self.translation.module.types.push((self.type_names.unique(&name), ty));

        let marks = self.index.marks(inst.id);
        let is_block = marks.intersects(Marks::BLOCK | Marks::BUFFER_BLOCK);
        let is_ordered = marks.intersects(Marks::ORDERED_MEMBER | Marks::ORDERED)
            || members.iter().any(|member| member.traits.contains(TypeTraits::ORDERED));
        self.traits.has_ordered_memory |= is_ordered;
        let mut traits = TypeTraits::empty();
        traits.set(TypeTraits::BLOCK, marks.contains(Marks::BLOCK));
        traits.set(TypeTraits::BUFFER_BLOCK, marks.contains(Marks::BUFFER_BLOCK));
        traits.set(TypeTraits::BUFFER, is_block && marks.contains(Marks::LAID_OUT));
        traits.set(TypeTraits::ORDERED, is_ordered);
        let depth = 1 + members.iter().map(|member| member.depth).max().unwrap_or(0);
        Ok(NewType { ty: ty.into(), digest, traits, depth })
    }
}

fn target_ints(ty: Type) -> &'static [u32] {
    match ty.kind() {
        TypeKind::Target { ints, .. } => ints,
        _ => &[],
    }
}

fn declare(name: &str, digest: u128, signed_members: Vec<bool>) -> Declaration {
    Declaration { symbol: content_symbol(name, digest as u64), signed_members, is_matrix: false }
}

/// `family` is [`HANDLE_TYPE`] or [`OPAQUE_TYPE`].
fn target_type(family: &str, name: &str, digest: u128) -> Type {
    let kind = TypeKind::Target { name: Symbol::new(family), types: &[], ints: &[] };
    Type::declared(kind, &declare(name, digest, Vec::new()))
}

/// The address space of an `OpTypePointer`.
fn space_of(pointer: Instruction) -> Result<u32> {
    extensible(pointer, 0, StorageClass::from_u32)?;

    Ok(space_of_class(pointer.word(0)?))
}
