//! The typed form of each type, where nothing tells what its pointers point at.

use rustc_hash::FxHashMap;

use crate::builtins::Handle;
use crate::ir::*;

/// Sets a converted struct's key apart from that of the struct that it was made from.
const CONVERTED_KEY: u128 = u128::from_be_bytes(*b"typed pointers  ");

const ND_RANGE_STEM: &str = "struct.ndrange_t";

pub struct TypeConverter<'a> {
    pub layout: &'a DataLayout,
    converted: FxHashMap<Type, Type>,
}

impl<'a> TypeConverter<'a> {
    pub fn new(target: &'a Target) -> TypeConverter<'a> {
        TypeConverter { layout: &target.layout, converted: FxHashMap::default() }
    }

    #[inline]
    pub fn convert(&mut self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Simple(_) | TypeKind::Int(_) => ty,
            TypeKind::Pointer { pointee: Some(_), .. } => ty,
            TypeKind::Pointer { space, pointee: None } => pointer(Type::I8, space),
            TypeKind::Vector { element, .. } if !element.is_pointer() => ty,
            _ => self.convert_compound(ty),
        }
    }

    fn convert_compound(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.converted.get(&ty) {
            return known;
        }
        let converted = match ty.kind() {
            TypeKind::Vector { element, .. } => ty.with_scalar(self.convert(element)),
            TypeKind::Array { element, length } => Type::array(self.convert(element), length),
            TypeKind::Struct { fields, packed } => {
                Type::new(TypeKind::Struct { fields: &self.convert_all(fields), packed })
            }
            TypeKind::Named { stem, key } => self.convert_named(ty, stem, key),
            TypeKind::Function { result, params, variadic } => {
                let result = self.convert(result);
                let params = &self.convert_all(params);
                Type::new(TypeKind::Function { result, params, variadic })
            }
            // Other target types have no typed form, and are for the writer to report.
            _ => Handle::of(ty).map_or(ty, handle_pointer),
        };
        self.converted.insert(ty, converted);
        converted
    }

    fn convert_all(&mut self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|&ty| self.convert(ty)).collect()
    }

    fn convert_named(&mut self, ty: Type, stem: Symbol, key: u128) -> Type {
        if stem == ND_RANGE_STEM && ty.struct_body() == self.nd_range().struct_body() {
            return self.nd_range();
        }
        let Some((fields, packed)) = ty.struct_body() else { return ty };
        let converted = self.convert_all(fields);
        if converted == fields {
            return ty;
        }
        let named = Type::new(TypeKind::Named { stem, key: key ^ CONVERTED_KEY });
        named.define(Type::new(TypeKind::Struct { fields: &converted, packed }));
        named
    }

    /// OpenCL's `size_t`.
    pub fn size_type(&self) -> Type {
        Type::int(self.layout.pointer_bits(0))
    }

    /// OpenCL's `ndrange_t`. The functions that enqueue kernels take a pointer to it, and nothing
    /// in their declarations leads to the module's own struct. So this one stands in for that.
    pub fn nd_range(&self) -> Type {
        let sizes = Type::array(self.size_type(), 3);
        let key = self.layout.pointer_bits(0).into();
        let named = Type::new(TypeKind::Named { stem: Symbol::new(ND_RANGE_STEM), key });
        let fields = &[Type::I32, sizes, sizes, sizes];
        named.define(Type::new(TypeKind::Struct { fields, packed: false }));
        named
    }

    /// With the types that `byval` and the like state converted.
    pub fn convert_attributes(&mut self, attributes: Attributes) -> Attributes {
        let mut converted = attributes;
        for attribute in attributes.list() {
            if let AttributeValue::Type(ty) = attribute.value {
                let value = AttributeValue::Type(self.convert(ty));
                converted = converted.with(Attribute { value, ..*attribute });
            }
        }
        converted
    }
}

#[inline]
pub fn pointer(pointee: Type, space: u32) -> Type {
    Type::new(TypeKind::Pointer { space, pointee: Some(pointee) })
}

/// A pointer, or a vector of them, like `like` but to `pointee`. Other types stay as they are.
#[inline]
pub fn with_pointee(like: Type, pointee: Type) -> Type {
    match like.scalar().address_space() {
        Some(space) => like.with_scalar(pointer(pointee, space)),
        None => like,
    }
}

/// The opaque struct that a handle points at.
pub fn handle_struct(handle: Handle) -> Type {
    Type::new(TypeKind::Named { stem: Symbol::new(&handle.struct_name()), key: 0 })
}

pub fn handle_pointer(handle: Handle) -> Type {
    pointer(handle_struct(handle), handle.space() as u32)
}

/// Whether a pointer to this is a handle. SPIR-V has no casts of those.
#[inline]
pub fn is_handle_struct(pointee: Type) -> bool {
    matches!(pointee.kind(), TypeKind::Named { key: 0, .. }) && pointee.struct_body().is_none()
}

/// The first field or element of a struct or an array.
#[inline]
pub fn first_member(ty: Type) -> Option<Type> {
    if ty.is_aggregate() { ty.member(0) } else { None }
}

/// How many times one takes the first member to get from `outer` to `inner`: 2 from
/// `{ [4 x float], i32 }` to `float`.
///
/// A pointer to the one becomes a pointer to the other by a `getelementptr` with that many zeros
/// after its first. If there is no such way, it takes a `bitcast`.
#[inline]
pub fn leading_depth(outer: Type, inner: Type) -> Option<usize> {
    std::iter::successors(Some(outer), |&ty| first_member(ty)).position(|ty| ty == inner)
}
