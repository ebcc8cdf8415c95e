//! Types and constants without the generic space.
//!
//! A generic pointer inside another type becomes a private one. That only gives memory its
//! layout: each load and store has the type of the pointer that really lies there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::is_generic;
use crate::builtins::{Space, is_block};
use crate::ir::*;

/// Tells a struct from the one that it was made of.
const LOWERED_KEY: u128 = 0x6f70_656e_636c_312e_325f_7374_7275_6374;

/// Lowers types and constants, and remembers the types.
pub struct Retyper {
    /// False on a target without a generic space, where nothing changes.
    is_active: bool,
    known: FxHashMap<Type, Type>,
}

/// The types that one type leads to, short of those that are settled.
#[derive(Default)]
struct Reached {
    /// For each, the types that are written with it.
    users: FxHashMap<Type, Vec<Type>>,
    /// The named structs that are not settled.
    structs: Vec<Type>,
    /// Those that are known to change.
    changing: Vec<Type>,
}

impl Retyper {
    pub fn new(target: &Target) -> Retyper {
        Retyper { is_active: target.spaces().has_generic(), known: FxHashMap::default() }
    }

    pub fn ty(&mut self, ty: Type) -> Type {
        if !self.is_active || ty.is_int() || matches!(ty.kind(), TypeKind::Simple(_)) {
            return ty;
        }
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let mut list = |types: &[Type]| types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>();
        let lowered = match ty.kind() {
            TypeKind::Pointer { space, pointee } => Type::new(TypeKind::Pointer {
                space: if is_generic(ty) { Space::Private as u32 } else { space },
                pointee: pointee.map(|pointee| self.ty(pointee)),
            }),
            TypeKind::Vector { element, .. } => ty.with_scalar(self.ty(element)),
            TypeKind::Array { element, length } => Type::array(self.ty(element), length),
            TypeKind::Struct { fields, packed } => {
                Type::new(TypeKind::Struct { fields: &list(fields), packed })
            }
            TypeKind::Function { result, params, variadic } => {
                let params = &list(params);
                Type::new(TypeKind::Function { result: self.ty(result), params, variadic })
            }
            TypeKind::Named { .. } => {
                self.lower_structs(ty);
                self.known[&ty]
            }
            _ => ty,
        };
        self.known.insert(ty, lowered);
        lowered
    }

    /// Settles all the named structs that `root` leads to at once, as any number may form a ring.
    /// One changes if a generic pointer can be reached from it.
    fn lower_structs(&mut self, root: Type) {
        let Reached { mut users, structs, mut changing } = self.search_from(root);
        self.known.extend(structs.iter().map(|&ty| (ty, ty)));
        let mut renamed = Vec::new();
        while let Some(ty) = changing.pop() {
            let Some(own_users) = users.remove(&ty) else { continue };
            changing.extend(own_users);
            if let TypeKind::Named { stem, key } = ty.kind() {
                let lowered = Type::new(TypeKind::Named { stem, key: key ^ LOWERED_KEY });
                if self.known.insert(ty, lowered) != Some(lowered) {
                    renamed.push((ty, lowered));
                }
            }
        }
        // Only now are all the names known that the fields may mention.
        for (ty, lowered) in renamed {
            let (fields, packed) = ty.struct_body().unwrap_or_default();
            lowered.define(self.ty(Type::new(TypeKind::Struct { fields, packed })));
        }
    }

    fn search_from(&self, root: Type) -> Reached {
        let mut reached = Reached::default();
        reached.users.insert(root, Vec::new());
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            if let Some(&lowered) = self.known.get(&ty) {
                if lowered != ty {
                    reached.changing.push(ty);
                }
                continue;
            }
            if is_generic(ty) {
                reached.changing.push(ty);
            } else if matches!(ty.kind(), TypeKind::Named { .. }) {
                reached.structs.push(ty);
            }
            for part in parts(ty) {
                if !reached.users.contains_key(&part) {
                    pending.push(part);
                }
                reached.users.entry(part).or_default().push(ty);
            }
        }
        reached
    }

    /// The type of a pointer that is known to point into `space`.
    pub fn pointer(&mut self, ty: Type, space: Space) -> Type {
        let pointee = ty.pointee().map(|pointee| self.ty(pointee));
        Type::new(TypeKind::Pointer { space: space as u32, pointee })
    }

    pub fn signature(&mut self, signature: Signature) -> SignatureData {
        let mut data = signature.data();
        data.ty = self.ty(data.ty);
        for attributes in &mut data.param_attributes {
            for attribute in attributes.list() {
                if let AttributeValue::Type(ty) = attribute.value {
                    let value = AttributeValue::Type(self.ty(ty));
                    *attributes = attributes.with(Attribute { value, ..*attribute });
                }
            }
        }
        data
    }

    /// `None` if the constant holds a generic pointer that is not null.
    pub fn constant(&mut self, constant: &Const) -> Option<Const> {
        let ty = self.ty(constant.ty);
        let kind = match &constant.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => constant.kind.clone(),
            _ if self.is_active && is_block_address(constant) => ConstKind::Zero,
            _ if self.is_active && is_generic(constant.ty.scalar()) => return None,
            ConstKind::Aggregate(members) => {
                return Some(Const::aggregate(ty, self.constants(members)?));
            }
            // clang's `NULL` is a generic pointer.
            ConstKind::Expr(_) if self.is_active && is_null_cast(constant) => ConstKind::Zero,
            ConstKind::Expr(expr) => {
                let op =
                    if let Op::Gep(source) = expr.op { Op::Gep(self.ty(source)) } else { expr.op };
                let operands = self.constants(&expr.operands)?;
                ConstKind::Expr(ConstExpr { op, operands, ..**expr }.into())
            }
            kind => kind.clone(),
        };
        Some(Const { ty, kind })
    }

    fn constants(&mut self, constants: &[Const]) -> Option<Vec<Const>> {
        constants.iter().map(|constant| self.constant(constant)).collect()
    }
}

/// Whether this is a generic null that is cast to another space.
pub fn is_null_cast(constant: &Const) -> bool {
    matches!(&constant.kind, ConstKind::Expr(expr) if expr.op == Op::Cast(CastOp::AddrSpaceCast)
        && is_generic(expr.operands[0].ty)
        && expr.operands[0].is_zero())
}

/// Whether this is the address of a block's body as its literal holds it. clang calls the body by
/// name, so only `enqueue_kernel` would read it.
pub fn is_block_address(constant: &Const) -> bool {
    let mut inner = constant;
    while let ConstKind::Expr(expr) = &inner.kind
        && matches!(expr.op, Op::Cast(_))
    {
        inner = &expr.operands[0];
    }
    // The variables in a block have its name too, but only functions are in space 0.
    is_generic(constant.ty)
        && inner.ty.address_space() == Some(0)
        && inner.as_global().is_some_and(is_block)
}

/// Whether the constant, or any that it is made of, passes the test.
pub fn contains(constant: &Const, test: &impl Fn(&Const) -> bool) -> bool {
    test(constant) || constant.children().iter().any(|child| contains(child, test))
}

/// Whether `ty` is a pointer that `test` accepts, or has one among its members.
pub fn holds(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    if ty.is_aggregate() { has_member(ty, test) } else { test(ty.scalar()) }
}

pub fn has_union(ty: Type) -> bool {
    ty.is_aggregate() && has_member(ty, Type::is_union)
}

/// At any depth, and counting the type itself.
fn has_member(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if test(ty) {
            return true;
        }
        if !ty.is_pointer() && seen.insert(ty) {
            pending.extend(parts(ty));
        }
    }
    false
}

/// The types that a type is written with.
fn parts(ty: Type) -> impl Iterator<Item = Type> {
    let (single, list) = match ty.kind() {
        TypeKind::Pointer { pointee, .. } => (pointee, &[][..]),
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
            (Some(element), &[][..])
        }
        TypeKind::Function { result, params, .. } => (Some(result), params),
        _ => (None, ty.struct_body().map_or(&[][..], |(fields, _)| fields)),
    };
    single.into_iter().chain(list.iter().copied())
}
