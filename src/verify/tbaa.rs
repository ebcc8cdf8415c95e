//! The shape of a `!tbaa` tag, and the path from its base type to its access type.

use super::tuples::Tuples;
use crate::ir::*;

/// Ends a cycle of types.
const MAX_DEPTH: usize = 1024;

pub(super) fn is_valid<'a>(tuples: Tuples<'a>, tag: &'a Md) -> bool {
    let is_flag = |md: &Md| matches!(number(md), Some((_, 0 | 1)));
    let are_flags = |flags: &[Md]| flags.len() < 2 && flags.iter().all(is_flag);
    match tuples.get(tag).unwrap_or_default() {
        [base, access, offset, rest @ ..] if tuples.node(base).is_some() => {
            // In the format with sizes, a type starts with its parent.
            let has_sizes = matches!(
                tuples.get(access),
                Some([parent, _, _, ..]) if tuples.node(parent).is_some()
            );
            let fits = match rest {
                [Md::Const(_), flags @ ..] if has_sizes => are_flags(flags),
                _ => {
                    are_flags(rest)
                        && number(offset).is_some_and(|n| is_scalar(tuples, access, n.0))
                }
            };
            fits && leads_to(tuples, base, offset, access, has_sizes).is_some()
        }
        // In the oldest format, the tag is the type.
        [Md::String(_), parent, flag] => {
            is_flag(flag) && (is_root(tuples, parent) || is_scalar(tuples, parent, Type::I64))
        }
        _ => is_scalar(tuples, tag, Type::I64),
    }
}

/// The type and the bits of an integer.
fn number(md: &Md) -> Option<(Type, u64)> {
    match md {
        Md::Const(constant) => Some((constant.ty, constant.as_int()?)),
        _ => None,
    }
}

fn is_root<'a>(tuples: Tuples<'a>, ty: &'a Md) -> bool {
    matches!(tuples.get(ty), Some([] | [_]))
}

/// Whether parents lead from `ty` to a root, and any offset on the way is a zero of that width.
fn is_scalar<'a>(tuples: Tuples<'a>, mut ty: &'a Md, width: Type) -> bool {
    for _ in 0..MAX_DEPTH {
        ty = match tuples.get(ty) {
            Some([Md::String(_), parent]) => parent,
            Some([Md::String(_), parent, offset]) if number(offset) == Some((width, 0)) => parent,
            _ => return false,
        };
        if is_root(tuples, ty) {
            return true;
        }
    }
    false
}

/// Follows the fields that hold `offset`, which must end at the start of an `access`.
fn leads_to<'a>(
    tuples: Tuples<'a>,
    mut ty: &'a Md,
    offset: &Md,
    access: &'a Md,
    has_sizes: bool,
) -> Option<()> {
    let (width, mut offset) = number(offset)?;
    for _ in 0..MAX_DEPTH {
        let (mut found, fields) = match (has_sizes, tuples.get(ty)?) {
            (false, [Md::String(_), parent]) if offset == 0 => (Some((0, parent)), &[][..]),
            (false, [Md::String(_), fields @ ..]) => (None, fields),
            (true, [_, Md::Const(_), _, fields @ ..]) => (None, fields),
            _ => return None,
        };
        let mut last = 0;
        for field in fields.chunks(2 + usize::from(has_sizes)) {
            let (member, (other_width, start)) = match (has_sizes, field) {
                (false, [member, start]) | (true, [member, start, Md::Const(_)]) => {
                    (member, number(start)?)
                }
                _ => return None,
            };
            (tuples.node(member).is_some() && other_width == width && start >= last)
                .then_some(())?;
            last = start;
            found = (start <= offset).then_some((start, member)).or(found);
        }
        if tuples.are_same(ty, access) {
            return (offset == 0).then_some(());
        }
        let (start, member) = found?;
        (ty, offset) = (member, offset - start);
    }
    None
}
