//! The instructions that allocate and access memory.

use super::operations::{Operands, points_at, result};
use super::{ATOMIC, Check, TYPE, require};
use crate::ir::Ordering::*;
use crate::ir::*;

#[inline(always)]
pub(super) fn check(op: Op, ty: Type, operands: impl Operands, layout: &DataLayout) -> Check {
    match op {
        Op::Load(access) => {
            let [pointer] = operands.types(op)?;
            accessible(op, pointer, ty)?;
            load_or_store(op, access, ty, Release, layout)
        }
        Op::Store(access) => {
            let [value, pointer] = operands.types(op)?;
            accessible(op, pointer, value)?;
            load_or_store(op, access, value, Acquire, layout)?;
            result(op, ty, Type::VOID)
        }
        _ => other(op, ty, operands, layout),
    }
}

fn other(op: Op, ty: Type, operands: impl Operands, layout: &DataLayout) -> Check {
    match op {
        Op::Alloca(allocated, _) => {
            operands.expect(op, operands.count() < 2)?;
            let count = if operands.count() == 1 { operands.ty(0) } else { Type::I32 };
            require!(count.is_int(), TYPE, "a count must be an integer, not `{count}`");
            let fits = !allocated.restrictions().contains(Restrictions::NO_STACK);
            require!(fits, TYPE, "cannot `alloca` a `{allocated}`");
            accessible(op, ty, allocated)
        }
        Op::AtomicRmw(rmw, access) => {
            let [pointer, value] = operands.types(op)?;
            points_at(op, pointer, value)?;
            ordering(op, access.ordering, &[Unordered])?;
            let fits = match rmw {
                RmwOp::Xchg => value.is_int() || value.is_float() || value.is_pointer(),
                _ if rmw >= RmwOp::FAdd => value.scalar().is_float(),
                _ => value.is_int(),
            };
            require!(fits, ATOMIC, "`atomicrmw {}` cannot work on `{value}`", rmw.keyword());
            atomic_size(value, layout)?;
            result(op, ty, value)
        }
        Op::CmpXchg(on_failure, access) => {
            let [pointer, old, new] = operands.types(op)?;
            require!(old == new, TYPE, "`cmpxchg` mixes `{old}` and `{new}`");
            points_at(op, pointer, old)?;
            ordering(op, access.ordering, &[Unordered])?;
            let fits = matches!(on_failure, Monotonic | Acquire | SeqCst);
            require!(fits, ATOMIC, "`cmpxchg` cannot be `{}` on failure", on_failure.keyword());
            require!(old.is_int() || old.is_pointer(), ATOMIC, "`cmpxchg` cannot work on `{old}`");
            atomic_size(old, layout)?;
            result(op, ty, Type::new(TypeKind::Struct { fields: &[old, Type::I1], packed: false }))
        }
        Op::Fence(access) => {
            operands.types::<0>(op)?;
            ordering(op, access.ordering, &[Unordered, Monotonic])?;
            result(op, ty, Type::VOID)
        }
        _ => unreachable!("`{}` does not access memory", op.keyword()),
    }
}

#[inline(always)]
fn accessible(op: Op, pointer: Type, value: Type) -> Check {
    require!(
        value.is_int() || value.is_sized(),
        TYPE,
        "cannot `{}` a `{value}`, which has no size",
        op.keyword()
    );
    points_at(op, pointer, value)
}

#[inline(always)]
fn load_or_store(op: Op, access: Access, ty: Type, wrong: Ordering, layout: &DataLayout) -> Check {
    if access.ordering.is_none() && access.scope == SyncScope::default() {
        return Ok(());
    }
    ordering(op, access.ordering, &[wrong, AcqRel])?;
    require!(access.align != Align::UNSTATED, ATOMIC, "an atomic `{}` needs `align`", op.keyword());
    atomic_size(ty, layout)
}

fn ordering(op: Op, ordering: Option<Ordering>, wrong: &[Ordering]) -> Check {
    let name = op.keyword();
    require!(ordering.is_some(), ATOMIC, "this `{name}` needs an ordering");
    let wrong = ordering.filter(|ordering| wrong.contains(ordering)).map(Ordering::keyword);
    require!(wrong.is_none(), ATOMIC, "`{name}` cannot be `{}`", wrong.unwrap_or_default());
    Ok(())
}

fn atomic_size(ty: Type, layout: &DataLayout) -> Check {
    let bits = layout.bits(ty);
    require!(bits.is_some(), ATOMIC, "`{ty}` cannot be accessed atomically");
    let fits = bits.is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
    require!(fits, ATOMIC, "an atomic access needs 1, 2, 4, 8, ... bytes, which `{ty}` is not");
    Ok(())
}
