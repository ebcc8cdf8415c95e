//! What cannot be done with the values of a type.
//!
//! These are rules of LLVM's language, which the verifier enforces on any target. What a device or
//! an output format lacks is in [`Capabilities`](super::Capabilities).

use super::shader::{BUFFER_ADDRESS_SPACE, HANDLE_TYPE};
use super::{Simple, Type, TypeKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Restrictions: u8 {
        const UNSIZED = 1;
        /// Its size is known only at run time.
        const SCALABLE = 1 << 1;
        /// No `getelementptr` has it as its source.
        const NO_INDEX = 1 << 2;
        /// No `alloca` or `byval` holds it.
        const NO_STACK = 1 << 3;
        const NO_GLOBAL = 1 << 4;
        /// It has no `zeroinitializer`.
        const NO_ZERO = 1 << 5;
        /// It is a shader's struct or array, with a handle or a logical pointer in it at some depth.
        const HOLDS_RESOURCE = 1 << 6;
    }
}

impl Restrictions {
    /// Works out what [`Type::restrictions`] remembers.
    pub(super) fn of(ty: Type) -> Restrictions {
        match ty.kind() {
            TypeKind::Simple(Simple::Void | Simple::Label | Simple::Metadata | Simple::Token)
            | TypeKind::Function { .. } => Self::UNSIZED,
            TypeKind::Simple(Simple::X86Amx) => Self::NO_STACK | Self::NO_GLOBAL,
            TypeKind::Vector { scalable: true, .. } => Self::SCALABLE,
            TypeKind::Target { name, .. } => Self::of_target_type(name.as_str()),
            TypeKind::Array { element, .. } => {
                Self::inherited_from(element) | Self::of_shader_members(ty, &[element])
            }
            TypeKind::Struct { .. } | TypeKind::Named { .. } => match ty.struct_body() {
                Some((fields, _)) => Self::of_struct(fields) | Self::of_shader_members(ty, fields),
                None => Self::UNSIZED,
            },
            _ => Self::empty(),
        }
    }

    /// What an array or a struct takes over from a member.
    fn inherited_from(member: Type) -> Restrictions {
        member.restrictions() & (Self::UNSIZED | Self::SCALABLE | Self::NO_STACK)
    }

    fn of_shader_members(whole: Type, members: &[Type]) -> Restrictions {
        let is_resource = |&member: &Type| match member.kind() {
            TypeKind::Target { name, .. } => name == HANDLE_TYPE,
            TypeKind::Pointer { space, .. } => {
                whole.declaration().is_some() && space != BUFFER_ADDRESS_SPACE
            }
            _ => member.restrictions().contains(Self::HOLDS_RESOURCE),
        };
        if members.iter().any(is_resource) { Self::HOLDS_RESOURCE } else { Self::empty() }
    }

    fn of_struct(fields: &[Type]) -> Restrictions {
        let inherited: Restrictions = fields.iter().copied().map(Self::inherited_from).collect();
        if !inherited.contains(Self::SCALABLE) {
            return inherited;
        }
        // With a scalable field, only a tuple of one kind of vector has a size.
        let is_tuple = fields.iter().all(|&field| field == fields[0] && field.is_vector());
        inherited | if is_tuple { Self::NO_INDEX } else { Self::UNSIZED }
    }

    /// For `target("name")`. One that LLVM does not know can do least.
    fn of_target_type(name: &str) -> Restrictions {
        match name.split_once('.').unwrap_or_default() {
            ("spirv", "Image" | "SignedImage" | "Type") => Self::NO_ZERO,
            ("spirv" | "dx", "Padding") | ("amdgcn", "named.barrier") => {
                Self::NO_ZERO | Self::NO_STACK
            }
            ("spirv", rest) if !matches!(rest, "Literal" | "IntegralConstant") => Self::empty(),
            ("dx", _) => Self::NO_ZERO,
            ("aarch64", "svcount") | ("riscv", "vector.tuple") => Self::SCALABLE,
            ("llvm", "test.vectorelement") => Self::NO_ZERO | Self::NO_GLOBAL,
            _ => Self::UNSIZED | Self::NO_ZERO | Self::NO_GLOBAL,
        }
    }
}
