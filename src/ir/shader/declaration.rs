//! What a shader says of a type, beyond its shape.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::ir::{Symbol, Type, TypeKind};

/// The name of the target type for images, samplers, acceleration structures and ray queries, and
/// for arrays of those that are opaque. Their values pass through no phi or `select`.
pub const HANDLE_TYPE: &str = "spirv.Handle";

/// The name of the target type for all else that passes must not look into or compute with:
///
/// - a type that respin does not model, such as a cooperative matrix;
/// - an array whose length is a specialisation constant;
/// - an array of buffers, whose elements may be the same memory;
/// - what a pointer that is declared forward points at, so that types have no cycles;
/// - a number of 8 or 16 bits, if the module may only load, store and convert it.
pub const OPAQUE_TYPE: &str = "spirv.Opaque";

/// The integers of an [opaque](OPAQUE_TYPE) number that may only be loaded, stored and converted, and
/// of a vector or a matrix of them. It passes through no phi.
pub const STORAGE_ONLY: &[u32] = &[1];

/// Tells a type from others of the same [kind](Type::kind). Matrices, structs and opaque types always
/// have one. Arrays and pointers have one if they are decorated, or if they hold signed integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declaration {
    /// A name for listings, and a digest of the definition with its decorations and names.
    pub symbol: Symbol,
    /// For each field of a struct, or for the one element or pointee: whether it is a signed integer,
    /// or a vector of them.
    pub signed_members: Vec<bool>,
    /// A matrix is an array of its columns.
    pub is_matrix: bool,
}

/// A type as SPIR-V tells it from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShaderType {
    pub ty: Type,
    /// Only an integer, or a vector of them, can be signed.
    pub is_signed: bool,
}

impl From<Type> for ShaderType {
    fn from(ty: Type) -> ShaderType {
        ShaderType { ty, is_signed: false }
    }
}

impl ShaderType {
    /// The type of a field, an element, a column or a lane.
    pub fn member(self, index: u64) -> Option<ShaderType> {
        let ty = self.ty.member(index)?;
        if self.ty.is_vector() {
            return Some(ShaderType { ty, ..self });
        }
        let position = if self.ty.struct_body().is_some() { index as usize } else { 0 };
        Some(ShaderType { ty, is_signed: self.has_signed_member(position) })
    }

    pub fn pointee(self) -> Option<ShaderType> {
        Some(ShaderType { ty: self.ty.pointee()?, is_signed: self.has_signed_member(0) })
    }

    /// The pointer to this type that has no decoration. The input need not declare it.
    pub fn pointer(self, space: u32) -> Type {
        self.held_in(TypeKind::Pointer { space, pointee: Some(self.ty) })
    }

    /// Likewise an array of it.
    pub fn array(self, length: u64) -> Type {
        self.held_in(TypeKind::Array { element: self.ty, length })
    }

    fn held_in(self, kind: TypeKind) -> Type {
        static SIGNED: LazyLock<Declaration> = LazyLock::new(|| Declaration {
            symbol: Symbol::new("signed"),
            signed_members: vec![true],
            is_matrix: false,
        });
        if self.is_signed { Type::declared(kind, &SIGNED) } else { Type::new(kind) }
    }

    fn has_signed_member(self, position: usize) -> bool {
        self.ty.declaration().is_some_and(|it| it.signed_members.get(position) == Some(&true))
    }
}
