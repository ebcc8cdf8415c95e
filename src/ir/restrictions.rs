//! What cannot be done with the values of a type.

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
    }
}

type R = Restrictions;

impl Restrictions {
    /// Works out what [`Type::restrictions`] remembers.
    pub(super) fn of(ty: Type) -> Restrictions {
        let inherited = |ty: &Type| ty.restrictions() & (R::UNSIZED | R::SCALABLE | R::NO_STACK);
        match ty.kind() {
            TypeKind::Simple(Simple::Void | Simple::Label | Simple::Metadata | Simple::Token)
            | TypeKind::Function { .. } => R::UNSIZED,
            TypeKind::Simple(Simple::X86Amx) => R::NO_STACK | R::NO_GLOBAL,
            TypeKind::Vector { scalable: true, .. } => R::SCALABLE,
            TypeKind::Target { name, .. } => of_target(name.as_str()),
            TypeKind::Array { element, .. } => inherited(&element),
            TypeKind::Struct { .. } | TypeKind::Named { .. } => {
                let Some((fields, _)) = ty.struct_body() else { return R::UNSIZED };
                let all: R = fields.iter().map(inherited).collect();
                // With a scalable field, only a tuple of one kind of vector has a size.
                let is_tuple = || fields.iter().all(|&it| it == fields[0] && it.is_vector());
                match all.contains(R::SCALABLE) {
                    true if is_tuple() => all | R::NO_INDEX,
                    true => all | R::UNSIZED,
                    false => all,
                }
            }
            _ => R::empty(),
        }
    }
}

fn of_target(name: &str) -> Restrictions {
    match name.split_once('.').unwrap_or_default() {
        ("spirv", "Image" | "SignedImage" | "Type") => R::NO_ZERO,
        ("spirv" | "dx", "Padding") | ("amdgcn", "named.barrier") => R::NO_ZERO | R::NO_STACK,
        ("spirv", rest) if !matches!(rest, "Literal" | "IntegralConstant") => R::empty(),
        ("dx", _) => R::NO_ZERO,
        ("aarch64", "svcount") | ("riscv", "vector.tuple") => R::SCALABLE,
        ("llvm", "test.vectorelement") => R::NO_ZERO | R::NO_GLOBAL,
        _ => R::UNSIZED | R::NO_ZERO | R::NO_GLOBAL,
    }
}
