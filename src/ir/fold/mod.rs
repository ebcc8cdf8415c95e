//! Constant folding.
//!
//! A result refines the instruction: where LLVM allows several values, it is one of them. So an
//! `undef` operand mostly counts as zero. No result is a new constant expression.
//!
//! Folding never makes or spreads poison. LLVM's poison often stands where OpenCL C and SPIR-V have
//! a value that is merely unspecified, which a program may clamp, mask or ignore. So each such
//! operation gets one fixed result:
//!
//! | Operation | Result |
//! |--|--|
//! | A float converted to an integer that cannot hold it | The nearest integer that can; 0 for NaN |
//! | A shift by the width or more | The amount counts modulo the width |
//! | A division by zero | The divisor counts as 1 |
//! | The least integer divided by -1 | It wraps |
//! | A lane out of range | Reading it gives 0, and writing it does nothing |
//! | Anything on a number that is poison | The number counts as 0 |

mod aggregate;
mod bytes;
pub mod float;
pub mod integer;
mod intrinsic;
mod relations;

use smallvec::SmallVec;

pub use bytes::load;
pub use float::FloatMode;
pub use float::{FloatFormat, convert_exactly, exact_reciprocal};
pub use intrinsic::intrinsic;
pub use relations::Relations;

use crate::ir::*;

/// Longer vectors and arrays are not taken apart.
const MAX_MEMBERS: u64 = 1024;

/// The result of a pure instruction on constants, in the default floating-point environment; see
/// [`FloatMode`] for others.
///
/// Flags play no part: where one would make the result poison, a program with a signed overflow
/// then behaves as it does unoptimised.
pub fn fold(op: Op, ty: Type, operands: &[&Const], target: &Target) -> Option<Const> {
    // Not even moving one is folded: a constant that held it would depend on the pipeline too.
    if operands.iter().any(|operand| matches!(operand.kind, ConstKind::Declared { .. })) {
        return None;
    }
    match (op, operands) {
        // No constant holds a shader's variables.
        (Op::InsertValue, _) if ty.restrictions().contains(Restrictions::HOLDS_RESOURCE) => None,
        (Op::Cast(CastOp::BitCast), [value]) => bytes::bitcast(value, ty, &target.layout),
        (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), [_, _]) | (Op::Cast(_) | Op::FNeg, [_]) => {
            by_lane(ty, operands, |ty, operands| scalar(op, ty, operands))
        }
        (Op::Select, [condition, _, _]) if condition.ty.is_vector() => {
            by_lane(ty, operands, |_, lanes| select(lanes))
        }
        (Op::Select, _) => select(operands),
        (Op::Freeze, [value]) => freeze(value),
        (Op::Gep(_), [base, indices @ ..]) => {
            let stays = base.ty == ty && indices.iter().all(|index| index.is_zero());
            stays.then(|| (*base).clone())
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

/// The constant with zero for each number in it that is poison. `None` if it has no such number.
#[inline]
pub fn without_poison(constant: &Const) -> Option<Const> {
    match constant.kind {
        ConstKind::Poison if is_numeric(constant.ty) => Some(Const::zero(constant.ty)),
        ConstKind::Aggregate(_) | ConstKind::Expr(_) => children_without_poison(constant),
        _ => None,
    }
}

fn children_without_poison(constant: &Const) -> Option<Const> {
    let children = constant.children();
    let first = children.iter().position(has_poison_number)?;
    let mut children = children.to_vec();
    for child in &mut children[first..] {
        if let Some(replacement) = without_poison(child) {
            *child = replacement;
        }
    }
    Some(match &constant.kind {
        ConstKind::Expr(expr) => {
            let expr = ConstExpr { operands: children, ..**expr };
            Const { ty: constant.ty, kind: ConstKind::Expr(expr.into()) }
        }
        _ => Const::aggregate(constant.ty, children),
    })
}

fn has_poison_number(constant: &Const) -> bool {
    match constant.kind {
        ConstKind::Poison => is_numeric(constant.ty),
        ConstKind::Aggregate(_) | ConstKind::Expr(_) => {
            constant.children().iter().any(has_poison_number)
        }
        _ => false,
    }
}

/// What a shift's amount or a divisor counts as, if some lane of it is out of range.
#[inline]
pub fn brought_into_range(op: BinaryOp, right: &Const) -> Option<Const> {
    let width = integer::width(right.ty.scalar())?;
    let is_in_range = |lane: &Const| {
        lane.as_int().is_some_and(|number| integer::right_operand(op, number, width) == number)
    };
    let is_listed = matches!(right.kind, ConstKind::Aggregate(_));
    if is_in_range(right) || is_listed && right.children().iter().all(is_in_range) {
        return None;
    }
    let adjusted = by_lane(right.ty, &[right], |ty, lanes| {
        Some(from_bits(ty, integer::right_operand(op, bits(lanes[0])?, width)))
    })?;
    (adjusted != *right).then_some(adjusted)
}

/// Whether a type is an integer, a float or a vector of them.
fn is_numeric(ty: Type) -> bool {
    let scalar = ty.scalar();
    scalar.is_int() || scalar.is_float()
}

/// The bits of a scalar of at most 64 bits, with zero for `undef` and poison.
fn bits(constant: &Const) -> Option<u64> {
    match constant.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Some(bits),
        ConstKind::Undef | ConstKind::Poison => Some(0),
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

/// An operation on one lane.
fn scalar(op: Op, ty: Type, operands: &[&Const]) -> Option<Const> {
    use BinaryOp::*;
    let reaches_every_value =
        matches!(op, Op::Binary(Add | Sub | Xor) | Op::FNeg | Op::Cast(CastOp::Trunc));
    if reaches_every_value && operands.iter().any(|operand| operand.kind == ConstKind::Undef) {
        return Some(Const::undef(ty));
    }
    match (op, operands) {
        (Op::Binary(op), [a, b]) if op.is_float() => {
            Some(Const::float(ty, float::binary(op, ty, bits(a)?, bits(b)?)?))
        }
        (Op::Binary(op), [a, b]) => {
            let right = integer::right_operand(op, bits(b)?, integer::width(ty)?);
            integer::binary(op, ty, bits(a)?, right)
        }
        (Op::FNeg, [a]) => Some(Const::float(ty, bits(a)? ^ FloatFormat::of(ty)?.sign())),
        // Two different globals may be aliases, or weak and null.
        (Op::ICmp(predicate), [a, b]) if a.ty.is_pointer() => {
            let is_same = a == b && matches!(a.kind, ConstKind::Zero | ConstKind::Global(_));
            is_same.then(|| Const::bool(Relations::of_int(predicate).contains(Relations::EQUAL)))
        }
        (Op::ICmp(predicate), [a, b]) => {
            let width = integer::width(a.ty)?;
            Some(Const::bool(integer::compare(predicate, bits(a)?, bits(b)?, width)))
        }
        (Op::FCmp(predicate), [a, b]) => {
            let relation = float::relation(a.ty, bits(a)?, bits(b)?)?;
            Some(Const::bool(Relations::of_float(predicate).contains(relation)))
        }
        (Op::Cast(op), [value]) => cast(op, ty, value),
        _ => None,
    }
}

fn cast(op: CastOp, ty: Type, value: &Const) -> Option<Const> {
    use CastOp::*;
    match op {
        Trunc | ZExt | SExt => {
            integer::width(ty)?;
            Some(Const::int(ty, integer_value(value, op == SExt)? as i64))
        }
        FpTrunc | FpExt => Some(Const::float(ty, float::convert(value.ty, ty, bits(value)?)?.bits)),
        FpToUi | FpToSi => float::to_int(value.ty, ty, bits(value)?, op == FpToSi),
        UiToFp | SiToFp => {
            Some(Const::float(ty, float::from_int(ty, integer_value(value, op == SiToFp)?)?))
        }
        PtrToInt | PtrToAddr | IntToPtr => value.is_zero().then(|| Const::zero(ty)),
        // Null in one address space need not be null in another.
        AddrSpaceCast | BitCast => None,
    }
}

fn integer_value(constant: &Const, is_signed: bool) -> Option<i128> {
    Some(integer::value(bits(constant)?, integer::width(constant.ty)?, is_signed))
}

fn select(operands: &[&Const]) -> Option<Const> {
    let &[condition, if_true, if_false] = operands else { return None };
    Some(if bits(condition)? == 1 { if_true } else { if_false }.clone())
}

fn freeze(value: &Const) -> Option<Const> {
    use ConstKind::*;
    match &value.kind {
        Int(_) | Float(_) | Wide(_) | Zero | Bytes(_) | Global(_) => Some(value.clone()),
        Undef | Poison if is_numeric(value.ty) || value.ty.scalar().is_pointer() => {
            Some(Const::zero(value.ty))
        }
        Aggregate(members) => build(value.ty, |index| freeze(members.get(index as usize)?)),
        _ => None,
    }
}
