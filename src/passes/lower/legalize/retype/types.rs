//! The types that stand for those that the target lacks.
//!
//! Both mappings depend only on the type and the target. So functions, their callers and the
//! module's variables agree without knowing of each other.
//!
//! | Type | As a value | In memory |
//! |--|--|--|
//! | `i1` | `i1` | `i8` |
//! | `i24` | `i32`, whose top bits are anything | `i32` |
//! | `i128` | `<2 x i64>` | `[2 x i64]` |
//! | `bfloat` | `i16` | `i16` |
//! | `<5 x float>` | `[5 x float]` | `[4 x i64]` |
//! | A struct of such | A struct of their values | A packed struct, with its padding spelled out |
//! | A typed pointer to such | A pointer to its memory | `i8*`, which cuts cycles |

use crate::ir::*;
use crate::passes::lower::legalize::limits::{Limits, container, limb_vector};

/// One field of a struct in memory.
pub enum StoredField {
    Member(u64),
    Padding(Type),
}

impl Limits<'_> {
    /// The type of the value that stands for one of type `ty`.
    pub fn value_type(self, ty: Type) -> Type {
        if !self.lacks_value(ty) {
            return ty;
        }
        let of_each =
            |types: &[Type]| -> Vec<Type> { types.iter().map(|&ty| self.value_type(ty)).collect() };
        match ty.kind() {
            TypeKind::Int(width) => match limb_vector(container(width)) {
                Some(limbs) => self.value_type(limbs),
                None => container(width),
            },
            TypeKind::Pointer { pointee: Some(pointee), .. } => {
                ty.repoint(self.memory_type(pointee))
            }
            TypeKind::Vector { element, lanes, .. } if self.is_split(ty) => {
                Type::array(self.value_type(element), lanes.into())
            }
            TypeKind::Array { element, length } => Type::array(self.value_type(element), length),
            TypeKind::Function { result, params, variadic } => {
                let result = self.value_type(result);
                Type::new(TypeKind::Function { result, params: &of_each(params), variadic })
            }
            _ if let Some((fields, packed)) = ty.struct_body() => {
                Type::new(TypeKind::Struct { fields: &of_each(fields), packed })
            }
            _ => ty.with_scalar(Type::I16),
        }
    }

    /// A type that takes as many bytes in memory as `ty`. It may be less aligned.
    pub fn memory_type(self, ty: Type) -> Type {
        if ty.as_function().is_some() {
            return self.value_type(ty);
        }
        if !self.lacks_memory(ty) {
            return ty;
        }
        if ty.is_pointer() {
            return if self.lacks_value(ty) { ty.repoint(Type::I8) } else { ty };
        }
        if let TypeKind::Array { element, length } = ty.kind() {
            return Type::array(self.memory_type(element), length);
        }
        if let Some(stored) = self.stored_fields(ty) {
            let field_type = |field| match field {
                StoredField::Member(index) => Some(self.memory_type(ty.member(index)?)),
                StoredField::Padding(bytes) => Some(bytes),
            };
            let fields: Vec<Type> = stored.into_iter().filter_map(field_type).collect();
            return Type::new(TypeKind::Struct { fields: &fields, packed: true });
        }
        match self.layout.alloc_size(ty) {
            Some(size @ (1 | 2 | 4 | 8)) => Type::int(8 * size as u32),
            Some(size) if size.is_multiple_of(8) => Type::array(Type::I64, size / 8),
            Some(size) => Type::array(Type::I8, size),
            None => ty,
        }
    }

    /// The members of a struct, and the padding between and after them.
    pub fn stored_fields(self, ty: Type) -> Option<Vec<StoredField>> {
        let (members, _) = ty.struct_body()?;
        let offsets = self.layout.field_offsets(ty)?;
        let ends = offsets.iter().copied().skip(1).chain([self.layout.alloc_size(ty)?]);
        let mut fields = Vec::new();
        for (index, end) in ends.enumerate().take(members.len()) {
            fields.push(StoredField::Member(index as u64));
            let gap = end - offsets[index] - self.layout.alloc_size(members[index])?;
            if gap > 0 {
                fields.push(StoredField::Padding(Type::array(Type::I8, gap)));
            }
        }
        Some(fields)
    }

    /// The signature of a function or a call, in the types of values.
    pub fn signature(self, old: Signature) -> Signature {
        // Attributes such as `zeroext` and `range` speak of the old type.
        let attributes_for = |ty: Type, attributes: Attributes| {
            let is_kept = ty.is_pointer() || !self.lacks_value(ty);
            if is_kept { self.with_memory_types(attributes) } else { Attributes::NONE }
        };
        let mut new = old.data();
        new.ty = self.value_type(old.ty);
        new.result_attributes = attributes_for(old.result(), old.result_attributes);
        for (attributes, &ty) in new.param_attributes.iter_mut().zip(old.params()) {
            *attributes = attributes_for(ty, *attributes);
        }
        new.intern()
    }

    /// Retypes `byval(T)` and the like, and states the alignment that `T` implied.
    fn with_memory_types(self, old: Attributes) -> Attributes {
        let mut new = old;
        for attribute in old.list() {
            if let AttributeValue::Type(contents) = attribute.value
                && self.lacks_memory(contents)
            {
                let value = AttributeValue::Type(self.memory_type(contents));
                new = new.with(Attribute { value, ..*attribute });
                if let Some(align) = self.layout.align(contents).filter(|_| !old.has("align")) {
                    new = new.with(Attribute::align(align));
                }
            }
        }
        new
    }
}
