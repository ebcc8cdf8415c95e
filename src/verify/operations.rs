//! The types and flags of the operations that both instructions and constants have.

use super::{CAST, Check, FLAG, OPERANDS, TYPE, fault, require};
use crate::ir::*;

/// The operands of an instruction or of a constant expression.
pub(super) trait Operands: Copy {
    fn count(self) -> usize;
    fn ty(self, index: usize) -> Type;
    fn constant(&self, index: usize) -> Option<&Const>;

    /// The types of exactly `N` operands.
    #[inline(always)]
    fn types<const N: usize>(self, op: Op) -> Check<[Type; N]> {
        self.expect(op, self.count() == N)?;
        Ok(std::array::from_fn(|index| self.ty(index)))
    }

    #[inline(always)]
    fn expect(self, op: Op, count_fits: bool) -> Check {
        require!(count_fits, OPERANDS, "`{}` cannot have {} operands", op.keyword(), self.count());
        Ok(())
    }
}

impl Operands for &[Const] {
    fn count(self) -> usize {
        self.len()
    }

    fn ty(self, index: usize) -> Type {
        self[index].ty
    }

    fn constant(&self, index: usize) -> Option<&Const> {
        Some(&self[index])
    }
}

/// Checks every expression within a constant.
#[inline]
pub(super) fn constant(value: &Const, layout: &DataLayout) -> Check {
    match value.children() {
        [] => Ok(()),
        _ => compound(value, layout),
    }
}

fn compound(value: &Const, layout: &DataLayout) -> Check {
    value.children().iter().try_for_each(|child| constant(child, layout))?;
    if let ConstKind::Expr(expr) = &value.kind {
        check(expr.op, value.ty, &expr.operands[..], layout)?;
        flags(expr.op, value.ty, expr.flags)?;
        let fits = expr.flags.is_empty()
            || matches!(expr.op, Op::Gep(_) | Op::Binary(_))
                && !expr.flags.intersects(Flags::FAST | Flags::DISJOINT);
        require!(fits, FLAG, "a constant `{}` cannot have these flags", expr.op.keyword());
    }
    Ok(())
}

/// Checks an operation that computes a value of type `ty` from its operands alone.
#[inline(always)]
pub(super) fn check(op: Op, ty: Type, operands: impl Operands, layout: &DataLayout) -> Check {
    let expected = match op {
        Op::Binary(binary) => {
            let [left, right] = operands.types(op)?;
            same(op, left, right)?;
            if binary.is_float() { floats(op, left)? } else { integers(op, left)? }
        }
        Op::Cast(cast_op) => {
            let [from] = operands.types(op)?;
            return cast(cast_op, from, ty, layout);
        }
        Op::Gep(source) => gep(source, operands)?,
        Op::ICmp(_) => {
            let [left, right] = operands.types(op)?;
            same(op, left, right)?;
            let fits = left.scalar().is_int() || left.scalar().is_pointer();
            require!(fits, TYPE, "`icmp` needs integers or pointers, not `{left}`");
            left.with_scalar(Type::I1)
        }
        Op::FCmp(_) => {
            let [left, right] = operands.types(op)?;
            same(op, left, right)?;
            floats(op, left)?.with_scalar(Type::I1)
        }
        Op::FNeg => floats(op, operands.types::<1>(op)?[0])?,
        Op::Freeze => data(op, operands.types::<1>(op)?[0])?,
        Op::Select => {
            let [condition, left, right] = operands.types(op)?;
            same(op, left, right)?;
            let fits = condition == Type::I1 || condition == left.with_scalar(Type::I1);
            require!(fits, TYPE, "a condition of type `{condition}` cannot select a `{left}`");
            data(op, left)?
        }
        Op::ExtractElement => {
            let [vector, index] = operands.types(op)?;
            element(op, vector, index)?
        }
        Op::InsertElement => {
            let [vector, value, index] = operands.types(op)?;
            let fits = value == element(op, vector, index)?;
            require!(fits, TYPE, "`{value}` is not the element type of `{vector}`");
            vector
        }
        Op::ShuffleVector => shuffle(operands)?,
        Op::ExtractValue => member(op, operands, 1)?,
        Op::InsertValue => {
            let member = member(op, operands, 2)?;
            let value = operands.ty(1);
            require!(member == value, TYPE, "the member has type `{member}`, not `{value}`");
            operands.ty(0)
        }
        _ => return Err(fault!(OPERANDS, "`{}` cannot stand here", op.keyword())),
    };
    result(op, ty, expected)
}

#[inline(always)]
pub(super) fn result(op: Op, ty: Type, expected: Type) -> Check {
    require!(ty == expected, TYPE, "this `{}` gives `{expected}`, not `{ty}`", op.keyword());
    Ok(())
}

#[inline(always)]
fn same(op: Op, left: Type, right: Type) -> Check {
    require!(left == right, TYPE, "`{}` mixes `{left}` and `{right}`", op.keyword());
    Ok(())
}

#[inline(always)]
fn integers(op: Op, ty: Type) -> Check<Type> {
    require!(ty.scalar().is_int(), TYPE, "`{}` needs integers, not `{ty}`", op.keyword());
    Ok(ty)
}

#[inline(always)]
fn floats(op: Op, ty: Type) -> Check<Type> {
    let fits = ty.scalar().is_float();
    require!(fits, TYPE, "`{}` needs floating-point values, not `{ty}`", op.keyword());
    Ok(ty)
}

#[inline]
pub(super) fn data(op: Op, ty: Type) -> Check<Type> {
    require!(ty.is_data(), TYPE, "`{}` cannot work on `{ty}`", op.keyword());
    Ok(ty)
}

/// Checks that a typed pointer points at `pointee`. An opaque one points at anything.
#[inline(always)]
pub(super) fn points_at(op: Op, pointer: Type, pointee: Type) -> Check {
    let TypeKind::Pointer { pointee: actual, .. } = pointer.kind() else {
        return Err(fault!(TYPE, "`{}` needs a pointer, not `{pointer}`", op.keyword()));
    };
    let fits = actual.is_none_or(|actual| actual == pointee);
    require!(fits, TYPE, "`{}` needs a pointer to `{pointee}`, not `{pointer}`", op.keyword());
    Ok(())
}

/// The lane count of a vector, and whether it is scalable.
#[inline]
fn shape(ty: Type) -> Option<(u32, bool)> {
    match ty.kind() {
        TypeKind::Vector { lanes, scalable, .. } => Some((lanes, scalable)),
        _ => None,
    }
}

fn cast(op: CastOp, from: Type, to: Type, layout: &DataLayout) -> Check {
    use CastOp::*;
    let (source, target) = (from.scalar(), to.scalar());
    let grows = |a: Option<u32>, b: Option<u32>| a.is_some() && a < b;
    let spaces = || source.address_space().zip(target.address_space());
    let (fits, rule) = match op {
        Trunc => (grows(target.int_width(), source.int_width()), "makes an integer narrower"),
        ZExt | SExt => (grows(source.int_width(), target.int_width()), "makes an integer wider"),
        FpTrunc => (grows(target.float_width(), source.float_width()), "makes a float narrower"),
        FpExt => (grows(source.float_width(), target.float_width()), "makes a float wider"),
        FpToUi | FpToSi => (source.is_float() && target.is_int(), "turns a float into an integer"),
        UiToFp | SiToFp => (source.is_int() && target.is_float(), "turns an integer into a float"),
        PtrToInt => (source.is_pointer() && target.is_int(), "turns a pointer into an integer"),
        IntToPtr => (source.is_int() && target.is_pointer(), "turns an integer into a pointer"),
        PtrToAddr => {
            let width = source.address_space().map(|space| layout.index_bits(space));
            (width.is_some() && width == target.int_width(), "gives an integer of address width")
        }
        AddrSpaceCast => {
            (spaces().is_some_and(|(a, b)| a != b), "moves a pointer to another address space")
        }
        BitCast if source.is_pointer() || target.is_pointer() => {
            (spaces().is_some_and(|(a, b)| a == b), "keeps a pointer in its address space")
        }
        BitCast => {
            let fits = bit_size(from).is_some() && bit_size(from) == bit_size(to);
            (fits, "keeps the size, and takes no aggregate")
        }
    };
    let lanes_fit = match op {
        BitCast if !source.is_pointer() => true,
        BitCast => shape(from).unwrap_or((1, false)) == shape(to).unwrap_or((1, false)),
        _ => shape(from) == shape(to),
    };
    if fits && lanes_fit {
        return Ok(());
    }
    let rule = if fits { "keeps the number of lanes" } else { rule };
    let name = op.keyword();
    Err(fault!(CAST, "cannot `{name}` from `{from}` to `{to}`").help(format!("`{name}` {rule}")))
}

/// The size that `bitcast` must keep, and whether it is scalable. Target types count as empty.
fn bit_size(ty: Type) -> Option<(u64, bool)> {
    let bits = match ty.scalar().kind() {
        TypeKind::Simple(Simple::X86Mmx) => 64,
        TypeKind::Simple(Simple::X86Amx) => 8192,
        TypeKind::Target { .. } => 0,
        _ => ty.scalar().primitive_bits()?,
    };
    let (lanes, scalable) = shape(ty).unwrap_or((1, false));
    Some((bits * u64::from(lanes), scalable))
}

#[inline]
pub(super) fn gep(source: Type, operands: impl Operands) -> Check<Type> {
    let op = Op::Gep(source);
    operands.expect(op, operands.count() > 0)?;
    let base = operands.ty(0);
    points_at(op, base.scalar(), source)?;
    if source.restrictions().intersects(Restrictions::UNSIZED | Restrictions::NO_INDEX) {
        let size = if source.is_sized() { "fixed size" } else { "size" };
        return Err(fault!(TYPE, "cannot index `{source}`, which has no {size}"));
    }
    // The first vector among the operands sets the number of lanes.
    let mut widest = base;
    let mut reached = source;
    for at in 1..operands.count() {
        let index = operands.ty(at);
        if !index.is_int() {
            require!(index.scalar().is_int(), TYPE, "an index must be an integer, not `{index}`");
            let fits = !widest.is_vector() || shape(widest) == shape(index);
            require!(fits, TYPE, "`{widest}` and `{index}` differ in their number of lanes");
            widest = index;
        }
        reached = match reached.kind() {
            _ if at == 1 => reached,
            TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
            TypeKind::Struct { .. } | TypeKind::Named { .. } => {
                let field = operands.constant(at).and_then(field_number);
                let field = field.and_then(|field| reached.member(field));
                field.ok_or_else(|| {
                    fault!(TYPE, "index {at} is no field of `{reached}`")
                        .help("a struct's field is chosen by an `i32` constant")
                })?
            }
            _ => {
                return Err(fault!(TYPE, "index {at} is one too many: `{reached}` has no members"));
            }
        };
    }
    Ok(widest.with_scalar(base.scalar().repoint(reached)))
}

/// An `i32`, or a fixed vector with the same one in every lane.
#[inline]
fn field_number(index: &Const) -> Option<u64> {
    if index.ty == Type::I32 {
        return index.as_int();
    }
    index.ty.lanes().filter(|_| index.ty.scalar() == Type::I32)?;
    let first = index.member(0)?;
    first.as_int().filter(|_| index.children().iter().all(|lane| *lane == first))
}

fn element(op: Op, vector: Type, index: Type) -> Check<Type> {
    require!(vector.is_vector(), TYPE, "`{}` needs a vector, not `{vector}`", op.keyword());
    require!(index.is_int(), TYPE, "an index must be an integer, not `{index}`");
    Ok(vector.scalar())
}

fn shuffle(operands: impl Operands) -> Check<Type> {
    let op = Op::ShuffleVector;
    let [left, right, mask] = operands.types(op)?;
    same(op, left, right)?;
    let Some((lanes, scalable)) = shape(left) else {
        return Err(fault!(TYPE, "`shufflevector` needs vectors, not `{left}`"));
    };
    let fits = mask.scalar() == Type::I32 && shape(mask).is_some_and(|mask| mask.1 == scalable);
    require!(fits, TYPE, "`{mask}` cannot be the mask for `{left}`");
    let choices = 2 * u64::from(lanes);
    let is_choice =
        |lane: &Const| lane.is_undefined() || lane.as_int().is_some_and(|n| n < choices);
    let fits = operands.constant(2).is_some_and(|mask| match &mask.kind {
        ConstKind::Aggregate(lanes) => lanes.iter().all(is_choice),
        _ => mask.is_zero() || mask.is_undefined(),
    });
    require!(fits, OPERANDS, "the mask must be a constant with lanes below {choices}");
    Ok(mask.with_scalar(left.scalar()))
}

/// The type of the member that the operands from `first` on choose in operand 0.
fn member(op: Op, operands: impl Operands, first: usize) -> Check<Type> {
    operands.expect(op, operands.count() > first)?;
    (first..operands.count()).try_fold(operands.ty(0), |ty, at| {
        let name = op.keyword();
        require!(ty.is_aggregate(), TYPE, "`{name}` needs a struct or an array, not `{ty}`");
        let Some(index) = operands.constant(at).and_then(Const::as_int) else {
            return Err(fault!(OPERANDS, "the indices of `{name}` must be constants"));
        };
        let member = ty.member(index).filter(|_| Some(index) < ty.member_count());
        member.ok_or_else(|| fault!(TYPE, "`{ty}` has no member {index}"))
    })
}

/// Whether fast-math flags and `nofpclass` apply to values of this type.
pub(super) fn holds_floats(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Array { element, .. } => holds_floats(element),
        TypeKind::Struct { fields: [first, rest @ ..], .. } => {
            first.scalar().is_float() && rest.iter().all(|field| field == first)
        }
        _ => ty.scalar().is_float(),
    }
}

pub(super) fn flags(op: Op, ty: Type, flags: Flags) -> Check {
    use BinaryOp::*;
    let fast = || if holds_floats(ty) { Flags::FAST } else { Flags::empty() };
    let tail = Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL;
    let allowed = match op {
        Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
        Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => Flags::FAST,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::ICmp(_) => Flags::SAMESIGN,
        Op::Gep(_) => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        Op::Select | Op::Phi => fast(),
        Op::Call(_) => fast() | tail,
        Op::Debug(..) => Flags::ARG_LIST | tail,
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => Flags::VOLATILE,
        Op::CmpXchg(..) => Flags::VOLATILE | Flags::WEAK,
        Op::Alloca(..) => Flags::INALLOCA | Flags::SWIFTERROR,
        Op::LandingPad => Flags::CLEANUP,
        Op::CatchSwitch => Flags::TO_CALLER,
        _ => Flags::empty(),
    };
    let wrong = flags - allowed;
    if let Some((name, _)) = wrong.iter_names().next() {
        let name = if wrong.contains(Flags::FAST) { "fast".into() } else { name.to_lowercase() };
        return Err(fault!(FLAG, "`{name}` does not apply to `{}` of `{ty}`", op.keyword()));
    }
    require!((flags & tail).bits().count_ones() < 2, FLAG, "a call has one tail marker at most");
    Ok(())
}
