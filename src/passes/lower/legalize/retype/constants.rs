//! Constants in the types that stand for those that the target lacks.
//!
//! Each function gives `None` for an expression that computes in such a type.

use num_bigint::BigUint;

use super::types::StoredField;
use crate::ir::*;
use crate::passes::lower::legalize::limits::{Limits, lane_width};
use crate::passes::lower::legalize::memory::{Displacement, displacements};
use crate::passes::lower::legalize::survey::constant_features;

impl Limits<'_> {
    /// The constant as an operand.
    pub fn value_constant(self, old: &Const) -> Option<Const> {
        if !self.lacks(constant_features(old)) {
            return Some(old.clone());
        }
        let ty = self.value_type(old.ty);
        match &old.kind {
            // An intrinsic's name fixes its type.
            ConstKind::Global(name) if name.is_llvm_reserved() => Some(old.clone()),
            ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Wide(_) => {
                Some(from_bits(ty, &bits(old)?))
            }
            ConstKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.value_constant(member));
                Some(Const::aggregate(ty, members.collect::<Option<_>>()?))
            }
            ConstKind::Expr(expr) => match self.folded(old) {
                Some(number) => self.value_constant(&number),
                None => self.expression(old.ty, expr),
            },
            ConstKind::Zero => Some(Const::zero(ty)),
            kind => old.children().is_empty().then(|| Const { ty, kind: kind.clone() }),
        }
    }

    /// The constant as a variable's contents.
    pub fn memory_constant(self, old: &Const) -> Option<Const> {
        let ty = self.memory_type(old.ty);
        if ty == old.ty {
            return self.value_constant(old);
        }
        if old.is_zero() {
            return Some(Const::zero(ty));
        }
        if old.is_undefined() {
            return Some(Const { ty, kind: old.kind.clone() });
        }
        if ty.is_pointer() {
            return Some(cast_pointer(self.value_constant(old)?, ty));
        }
        if let Some(number) = self.folded(old) {
            return self.memory_constant(&number);
        }
        let member = |index| self.memory_constant(&old.member(index)?);
        let members: Option<Vec<Const>> = match self.stored_fields(old.ty) {
            Some(fields) => {
                let field = |field| match field {
                    StoredField::Member(index) => member(index),
                    StoredField::Padding(bytes) => Some(Const::zero(bytes)),
                };
                fields.into_iter().map(field).collect()
            }
            None if old.ty.is_aggregate() => (0..old.ty.member_count()?).map(member).collect(),
            None => return Some(from_bits(ty, &bits(old)?)),
        };
        Some(Const::aggregate(ty, members?))
    }

    /// The value of an expression of numbers. clang leaves `as_uchar4(1)` as a cast of a `<1 x i32>`.
    fn folded(self, constant: &Const) -> Option<Const> {
        let ConstKind::Expr(expr) = &constant.kind else { return None };
        let number = |operand: &Const| match operand.kind {
            ConstKind::Expr(_) => self.folded(operand),
            _ => (!operand.has_global()).then(|| operand.clone()),
        };
        let operands: Vec<Const> = expr.operands.iter().map(number).collect::<Option<_>>()?;
        let operands: Vec<&Const> = operands.iter().collect();
        fold::fold(expr.op, constant.ty, &operands, self.target)
    }

    /// An expression in which only what pointers point at changes.
    fn expression(self, old_type: Type, expr: &ConstExpr) -> Option<Const> {
        let mut types = expr.operands.iter().map(|operand| operand.ty).chain([old_type]);
        if types.any(|ty| !ty.is_pointer() && self.lacks_value(ty)) {
            return None;
        }
        let ty = self.value_type(old_type);
        let operands = expr.operands.iter().map(|operand| self.value_constant(operand));
        let mut operands: Vec<Const> = operands.collect::<Option<_>>()?;
        Some(match expr.op {
            Op::Cast(CastOp::BitCast) if ty.is_pointer() => cast_pointer(operands.pop()?, ty),
            Op::Gep(source) => self.address(ty, source, expr.flags, operands)?,
            op => Const::expr(ty, op, expr.flags, operands),
        })
    }

    fn address(self, ty: Type, source: Type, flags: Flags, operands: Vec<Const>) -> Option<Const> {
        let (base, indices) = operands.split_first()?;
        let numbers: Vec<Option<u64>> = indices.iter().map(Const::as_int).collect();
        let Some(displacements) = displacements(source, &numbers, self) else {
            return Some(Const::expr(ty, Op::Gep(self.memory_type(source)), flags, operands));
        };
        let mut offset = 0i64;
        for (displacement, index) in displacements.into_iter().zip(indices) {
            offset = offset.wrapping_add(match displacement {
                Displacement::Bytes(bytes) => bytes as i64,
                Displacement::Stride(stride) => index.as_signed()?.wrapping_mul(stride as i64),
            });
        }
        let offset_type = Type::int(self.layout.index_bits(ty.address_space()?));
        let bytes = ty.repoint(Type::I8);
        let operands = vec![cast_pointer(base.clone(), bytes), Const::int(offset_type, offset)];
        Some(cast_pointer(Const::expr(bytes, Op::Gep(Type::I8), Flags::empty(), operands), ty))
    }
}

fn cast_pointer(pointer: Const, ty: Type) -> Const {
    if pointer.ty == ty {
        return pointer;
    }
    Const::expr(ty, Op::Cast(CastOp::BitCast), Flags::empty(), vec![pointer])
}

/// The bits of a number, or of a vector's lanes side by side. What is undefined counts as zero.
fn bits(constant: &Const) -> Option<BigUint> {
    match &constant.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some((*bits).into()),
        ConstKind::Wide(bits) => Some(BigUint::clone(bits)),
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(BigUint::ZERO),
        ConstKind::Aggregate(lanes) => {
            let width = constant.ty.scalar().primitive_bits()?;
            let mut all = BigUint::ZERO;
            for lane in lanes.iter().rev() {
                all = all << width | bits(lane)?;
            }
            Some(all)
        }
        _ => None,
    }
}

/// An integer, or a vector or an array of integers, with these bits.
fn from_bits(ty: Type, bits: &BigUint) -> Const {
    let Some((count, element)) = ty.member_count().zip(ty.member(0)) else {
        return Const::int(ty, bits.iter_u64_digits().next().unwrap_or(0) as i64);
    };
    let width = u64::from(lane_width(element));
    let members = (0..count).map(|index| from_bits(element, &(bits >> (index * width))));
    Const::aggregate(ty, members.collect())
}
