//! Constant folding.
//!
//! A result refines the instruction: where LLVM allows several values, it is one of them. So an
//! `undef` operand mostly counts as zero. No result is a new constant expression.

mod aggregate;
mod bytes;
mod float;
pub mod integer;
mod intrinsic;

use smallvec::SmallVec;

pub use bytes::load;
pub use float::FloatMode;
pub use float::{Format, convert_exactly, exact_reciprocal};
pub use intrinsic::{call, intrinsic};

use crate::ir::*;

/// Longer vectors and arrays are not taken apart.
const MAX_MEMBERS: u64 = 1024;

/// The result of a pure instruction on constants, in the default floating-point environment; see
/// [`FloatMode`] for others. Division by zero is left alone.
///
/// Flags play no part: where one would make the result poison, a program with a signed overflow
/// then behaves as it does unoptimised.
pub fn fold(op: Op, ty: Type, operands: &[&Const], target: &Target) -> Option<Const> {
    match (op, operands) {
        (Op::Cast(CastOp::BitCast), [value]) => bytes::bitcast(value, ty, &target.layout),
        (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), [_, _]) | (Op::Cast(_) | Op::FNeg, [_]) => {
            by_lane(ty, operands, |ty, operands| scalar(op, ty, operands))
        }
        (Op::Select, [_, _, _]) => select(ty, operands),
        (Op::Freeze, [value]) => freeze(value),
        (Op::Gep(_), [base, indices @ ..]) => {
            if operands.iter().any(|operand| is_poison(operand)) {
                return Some(Const::poison(ty));
            }
            (base.ty == ty && indices.iter().all(|index| index.is_zero())).then(|| (*base).clone())
        }
        (Op::ExtractElement, [vector, index]) => aggregate::extract_element(vector, index),
        (Op::InsertElement, [vector, element, index]) => {
            aggregate::insert_element(vector, element, index)
        }
        (Op::ShuffleVector, [left, right, mask]) => aggregate::shuffle(ty, left, right, mask),
        (Op::ExtractValue, [whole, path @ ..]) => {
            path.iter().try_fold((*whole).clone(), |part, index| part.member(index.as_int()?))
        }
        (Op::InsertValue, [whole, member, path @ ..]) => aggregate::insert(whole, member, path),
        _ => None,
    }
}

fn is_poison(constant: &Const) -> bool {
    constant.kind == ConstKind::Poison
}

/// The bits of a scalar of at most 64 bits, with zero for `undef`.
fn bits(constant: &Const) -> Option<u64> {
    match constant.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
        ConstKind::Undef => Some(0),
        _ => None,
    }
}

/// An integer or a float with these bits.
fn from_bits(ty: Type, bits: u64) -> Const {
    if ty.is_int() { Const::int(ty, bits as i64) } else { Const::float(ty, bits) }
}

/// Applies `fold` to scalars, or to each lane of vectors.
fn by_lane(
    ty: Type,
    operands: &[&Const],
    fold: impl Fn(Type, &[&Const]) -> Option<Const>,
) -> Option<Const> {
    if !ty.is_vector() {
        return fold(ty, operands);
    }
    build(ty, |index| {
        let lanes: SmallVec<[Const; 3]> =
            operands.iter().map(|operand| operand.member(index)).collect::<Option<_>>()?;
        fold(ty.scalar(), &lanes.iter().collect::<SmallVec<[&Const; 3]>>())
    })
}

/// A struct, array or fixed vector, member by member.
fn build(ty: Type, member: impl FnMut(u64) -> Option<Const>) -> Option<Const> {
    let count = ty.member_count().filter(|&count| count <= MAX_MEMBERS)?;
    Some(Const::aggregate(ty, (0..count).map(member).collect::<Option<_>>()?))
}

fn scalar(op: Op, ty: Type, operands: &[&Const]) -> Option<Const> {
    use BinaryOp::*;
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    if matches!(op, Op::Binary(UDiv | SDiv | URem | SRem)) && b.as_int()? == 0 {
        return None;
    }
    if is_poison(a) || is_poison(b) {
        return Some(Const::poison(ty));
    }
    let reaches_every_value =
        matches!(op, Op::Binary(Add | Sub | Xor) | Op::FNeg | Op::Cast(CastOp::Trunc));
    if reaches_every_value && (a.is_undefined() || b.is_undefined()) {
        return Some(Const::undef(ty));
    }
    match op {
        Op::Binary(op) if op.is_float() => {
            Some(Const::float(ty, float::binary(op, ty, bits(a)?, bits(b)?)?))
        }
        Op::Binary(op) => integer::binary(op, ty, bits(a)?, bits(b)?),
        Op::FNeg => Some(Const::float(ty, bits(a)? ^ Format::of(ty)?.sign())),
        Op::ICmp(predicate) if a.ty.is_pointer() => {
            let is_same = a == b && matches!(a.kind, ConstKind::Zero | ConstKind::Global(_));
            is_same.then(|| Const::bool(integer::compare(predicate, 0, 0, 1)))
        }
        Op::ICmp(predicate) => {
            let width = integer::width(a.ty)?;
            Some(Const::bool(integer::compare(predicate, bits(a)?, bits(b)?, width)))
        }
        Op::FCmp(predicate) => {
            Some(Const::bool(predicate as u8 & float::outcome(a.ty, bits(a)?, bits(b)?)? != 0))
        }
        Op::Cast(op) => cast(op, ty, a),
        _ => None,
    }
}

fn cast(op: CastOp, ty: Type, value: &Const) -> Option<Const> {
    use CastOp::*;
    match op {
        Trunc | ZExt | SExt => {
            let (from, _) = (integer::width(value.ty)?, integer::width(ty)?);
            let bits = bits(value)?;
            Some(Const::int(ty, if op == SExt { sign_extend(bits, from) } else { bits as i64 }))
        }
        FpTrunc | FpExt => Some(Const::float(ty, float::convert(value.ty, ty, bits(value)?)?.0)),
        FpToUi | FpToSi => float::to_int(value.ty, ty, bits(value)?, op == FpToSi),
        UiToFp | SiToFp => {
            let (width, bits) = (integer::width(value.ty)?, bits(value)?);
            let number = if op == SiToFp { sign_extend(bits, width).into() } else { bits.into() };
            Some(Const::float(ty, float::from_int(ty, number)?))
        }
        PtrToInt | PtrToAddr | IntToPtr => value.is_zero().then(|| Const::zero(ty)),
        // Null in one address space need not be null in another.
        AddrSpaceCast | BitCast => None,
    }
}

fn select(ty: Type, operands: &[&Const]) -> Option<Const> {
    let choose = |ty, operands: &[&Const]| match operands[0] {
        condition if is_poison(condition) => Some(Const::poison(ty)),
        condition => Some(operands[if bits(condition)? == 1 { 1 } else { 2 }].clone()),
    };
    if operands[0].ty.is_vector() { by_lane(ty, operands, choose) } else { choose(ty, operands) }
}

fn freeze(value: &Const) -> Option<Const> {
    use ConstKind::*;
    let scalar = value.ty.scalar();
    match &value.kind {
        Int(_) | Float(_) | Wide(_) | Zero | Bytes(_) | Global(_) => Some(value.clone()),
        Undef | Poison if scalar.is_int() || scalar.is_float() || scalar.is_pointer() => {
            Some(Const::zero(value.ty))
        }
        Aggregate(members) => build(value.ty, |index| freeze(members.get(index as usize)?)),
        _ => None,
    }
}
