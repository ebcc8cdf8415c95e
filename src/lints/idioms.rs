//! Expressions of a work-item's id on which a group agrees, or is meant to.

use super::form::Form;
use super::groups::Scope;
use super::source_name;
use crate::ir::*;

pub enum Idiom {
    /// The id cancels out.
    Uniform,
    /// A comparison that holds alike for all local ids below `beyond`.
    Threshold { id: InstId, beyond: u64 },
}

/// A constant that is a multiple of this may be the size of the group.
fn granule(scope: Scope) -> u64 {
    match scope {
        Scope::WorkGroup => 16,
        Scope::SubGroup => 8,
    }
}

/// A call of a work-item builtin.
#[derive(Clone, Copy)]
struct Query {
    call: InstId,
    name: &'static str,
    dimension: Option<u64>,
}

fn query(form: &Form, value: Value) -> Option<Query> {
    let call = form.resolve_int(value).as_inst()?;
    let name = source_name(form.function.callee(call)?).strip_prefix("get_")?;
    let dimension = form.function.arguments(call).first().and_then(|&first| form.int(first));
    Some(Query { call, name, dimension })
}

pub fn recognize(form: &Form, inst: InstId, scope: Scope) -> Option<Idiom> {
    let &[left, right] = form.function.operands(inst) else { return None };
    match form.function[inst].op {
        Op::Binary(op) => cancels(form, op, left, right, scope).then_some(Idiom::Uniform),
        Op::ICmp(predicate) => compare(form, predicate, left, right, scope)
            .or_else(|| compare(form, predicate.swapped(), right, left, scope)),
        _ => None,
    }
}

/// Whether a value is an id on which the work-items of a group are neighbours.
fn is_run(form: &Form, value: Value, scope: Scope) -> bool {
    query(form, value).is_some_and(|id| match id.name {
        "global_id" | "global_linear_id" => true,
        "local_id" | "local_linear_id" => scope == Scope::SubGroup,
        _ => false,
    })
}

fn is_group_size(form: &Form, value: Value, scope: Scope) -> bool {
    let is_size = |size: Query| match size.name {
        "local_size" | "enqueued_local_size" => true,
        "sub_group_size" | "max_sub_group_size" => scope == Scope::SubGroup,
        _ => false,
    };
    form.int(value).is_some_and(|size| size % granule(scope) == 0)
        || query(form, value).is_some_and(is_size)
}

fn cancels(form: &Form, op: BinaryOp, left: Value, right: Value, scope: Scope) -> bool {
    let is_size = |size: Option<u64>| size.is_some_and(|size| size % granule(scope) == 0);
    match op {
        BinaryOp::Sub | BinaryOp::Xor if form.resolve_int(left) == form.resolve_int(right) => true,
        BinaryOp::Mul | BinaryOp::And
            if [left, right].iter().any(|&side| form.int(side) == Some(0)) =>
        {
            true
        }
        // The first id of the group.
        BinaryOp::Sub => query(form, left).zip(query(form, right)).is_some_and(|(outer, inner)| {
            is_run(form, left, scope)
                && (inner.name == "local_id" && inner.dimension == outer.dimension
                    || inner.name == "sub_group_local_id" && scope == Scope::SubGroup)
        }),
        // The number of the group.
        BinaryOp::UDiv | BinaryOp::SDiv => {
            is_run(form, left, scope) && is_group_size(form, right, scope)
        }
        BinaryOp::LShr | BinaryOp::AShr => {
            is_run(form, left, scope)
                && is_size(form.int(right).and_then(|bits| 1u64.checked_shl(bits as u32)))
        }
        BinaryOp::And => {
            is_run(form, left, scope)
                && is_size(form.int(right))
                && form.int(right) > Some(u16::MAX.into())
        }
        _ => false,
    }
}

fn compare(
    form: &Form,
    predicate: IntPredicate,
    left: Value,
    right: Value,
    scope: Scope,
) -> Option<Idiom> {
    use IntPredicate::*;
    let uniform = Some(Idiom::Uniform);
    let splits_at = match predicate {
        Ult | Slt | Uge | Sge => form.int(right),
        Ule | Sle | Ugt | Sgt => form.int(right).and_then(|last| last.checked_add(1)),
        Eq | Ne => return None,
    };
    // `for (i = id; i < 4 * SIZE; i += SIZE)` takes all work-items round equally often.
    if let Some((_, start, step @ 2..)) = form.counter(form.resolve_int(left))
        && query(form, start).is_some_and(|id| id.name == "local_id")
        && (step as u64).is_multiple_of(granule(scope))
        && splits_at.is_some_and(|bound| bound % step as u64 == 0)
    {
        return uniform;
    }
    let id = query(form, left)?;
    if let Some(size) = query(form, right).filter(|_| matches!(predicate, Ult | Slt | Uge | Sge)) {
        let is_own_size = id.dimension == size.dimension
            && matches!(
                (id.name, size.name),
                ("local_id", "local_size" | "enqueued_local_size")
                    | ("global_id", "global_size")
                    | ("sub_group_local_id", "sub_group_size" | "max_sub_group_size")
                    | ("sub_group_id", "num_sub_groups")
            );
        return uniform.filter(|_| {
            is_own_size || scope == Scope::SubGroup && is_group_size(form, right, scope)
        });
    }
    match splits_at? {
        0 => uniform,
        // `if (id < 32)` picks whole sub-groups.
        bound
            if scope == Scope::SubGroup
                && is_run(form, left, scope)
                && bound % granule(scope) == 0 =>
        {
            uniform
        }
        beyond => (id.name == "local_id").then_some(Idiom::Threshold { id: id.call, beyond }),
    }
}
