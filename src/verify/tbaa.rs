//! The shape of a `!tbaa` tag, and the path from its base type to its access type.
//!
//! A tag is `!{base type, access type, offset}`, perhaps with a size and a flag for "constant". A
//! scalar type is `!{name, parent}`, and a struct `!{name, (member, offset)...}`. In the format with
//! sizes, a type is `!{parent, size, name, (member, offset, size)...}`.

use super::tuples::Tuples;
use crate::ir::*;

/// Ends a cycle of types.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
struct Number {
    ty: Type,
    bits: u64,
}

/// A place in an object of a type.
#[derive(Clone, Copy)]
struct PathStep<'a> {
    ty: &'a Md,
    offset: Number,
}

pub(super) fn is_valid<'a>(tuples: Tuples<'a>, tag: &'a Md) -> bool {
    match tuples.get(tag).unwrap_or_default() {
        [base, access, offset, rest @ ..] if tuples.node(base).is_some() => {
            let Some(offset) = number(offset) else { return false };
            let has_sizes = matches!(
                tuples.get(access),
                Some([parent, _, _, ..]) if tuples.node(parent).is_some()
            );
            let is_well_formed = match rest {
                [Md::Const(_), flag @ ..] if has_sizes => is_optional_flag(flag),
                flag => is_optional_flag(flag) && is_scalar(tuples, access, offset.ty),
            };
            is_well_formed && leads_to(tuples, PathStep { ty: base, offset }, access, has_sizes)
        }
        // In the oldest format, the tag is the type.
        [Md::String(_), parent, flag] => {
            is_flag(flag) && (is_root(tuples, parent) || is_scalar(tuples, parent, Type::I64))
        }
        _ => is_scalar(tuples, tag, Type::I64),
    }
}

fn number(md: &Md) -> Option<Number> {
    let Md::Const(constant) = md else { return None };
    Some(Number { ty: constant.ty, bits: constant.as_int()? })
}

fn is_flag(md: &Md) -> bool {
    number(md).is_some_and(|flag| flag.bits <= 1)
}

fn is_optional_flag(operands: &[Md]) -> bool {
    operands.len() <= 1 && operands.iter().all(is_flag)
}

fn is_root<'a>(tuples: Tuples<'a>, ty: &'a Md) -> bool {
    matches!(tuples.get(ty), Some([] | [_]))
}

/// Whether parents lead from `ty` to a root, and any offset on the way is a zero of that width.
fn is_scalar<'a>(tuples: Tuples<'a>, mut ty: &'a Md, width: Type) -> bool {
    let zero = Number { ty: width, bits: 0 };
    for _ in 0..MAX_DEPTH {
        ty = match tuples.get(ty) {
            Some([Md::String(_), parent]) => parent,
            Some([Md::String(_), parent, offset]) if number(offset) == Some(zero) => parent,
            _ => return false,
        };
        if is_root(tuples, ty) {
            return true;
        }
    }
    false
}

/// Whether the members that hold the offset lead to the start of an `access`.
fn leads_to<'a>(
    tuples: Tuples<'a>,
    mut step: PathStep<'a>,
    access: &'a Md,
    has_sizes: bool,
) -> bool {
    for _ in 0..MAX_DEPTH {
        let Ok(inner) = step_inwards(tuples, step, has_sizes) else { return false };
        if tuples.are_same(step.ty, access) {
            return step.offset.bits == 0;
        }
        let Some(inner) = inner else { return false };
        step = inner;
    }
    false
}

struct MalformedType;

/// The same place within the last member that starts at or before it, if there is one.
fn step_inwards<'a>(
    tuples: Tuples<'a>,
    PathStep { ty, offset }: PathStep<'a>,
    has_sizes: bool,
) -> Result<Option<PathStep<'a>>, MalformedType> {
    let fields = match (has_sizes, tuples.get(ty).ok_or(MalformedType)?) {
        (false, [Md::String(_), parent]) if offset.bits == 0 => {
            return Ok(Some(PathStep { ty: parent, offset }));
        }
        (false, [Md::String(_), fields @ ..]) | (true, [_, Md::Const(_), _, fields @ ..]) => fields,
        _ => return Err(MalformedType),
    };
    let mut inner = None;
    let mut previous_start = 0;
    for field in fields.chunks(if has_sizes { 3 } else { 2 }) {
        let ((false, [member, start]) | (true, [member, start, Md::Const(_)])) = (has_sizes, field)
        else {
            return Err(MalformedType);
        };
        let start = number(start).ok_or(MalformedType)?;
        if tuples.node(member).is_none() || start.ty != offset.ty || start.bits < previous_start {
            return Err(MalformedType);
        }
        previous_start = start.bits;
        if let Some(bits) = offset.bits.checked_sub(start.bits) {
            inner = Some(PathStep { ty: member, offset: Number { bits, ..offset } });
        }
    }
    Ok(inner)
}
