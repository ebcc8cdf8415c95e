//! The shape of a `!tbaa` tag, and the path from its base type to its access type.

use crate::ir::*;

pub(super) fn is_valid(tag: &Md) -> bool {
    let is_flag = |md: &Md| matches!(number(md), Some((_, 0 | 1)));
    match tag.operands() {
        // In the format with sizes, a type starts with its parent.
        [Md::Node(_), access, _, _, ..] if matches!(access.operands(), [Md::Node(_), _, _, ..]) => {
            true
        }
        [base @ Md::Node(_), access, offset, flags @ ..] => {
            flags.len() < 2
                && flags.iter().all(is_flag)
                && is_scalar(access)
                && leads_to(base, offset, access).is_some()
        }
        // In the oldest format, the tag is the type.
        [Md::String(_), parent, flag] => is_flag(flag) && is_parent(parent),
        _ => is_scalar(tag),
    }
}

/// The type and the bits of an integer.
fn number(md: &Md) -> Option<(Type, u64)> {
    match md {
        Md::Const(constant) => Some((constant.ty, constant.as_int()?)),
        _ => None,
    }
}

fn is_root(ty: &Md) -> bool {
    matches!(ty, Md::Node(node) if node.operands().len() < 2)
}

fn is_parent(ty: &Md) -> bool {
    is_root(ty) || is_scalar(ty)
}

fn is_scalar(ty: &Md) -> bool {
    match ty.operands() {
        [Md::String(_), parent] => is_parent(parent),
        [Md::String(_), parent, offset] => offset.as_int() == Some(0) && is_parent(parent),
        _ => false,
    }
}

/// Follows the fields that hold `offset`, which must end at the start of an `access`.
fn leads_to(mut ty: &Md, offset: &Md, access: &Md) -> Option<()> {
    let (width, mut offset) = number(offset)?;
    while ty != access {
        let (start, field) = match ty.operands() {
            [Md::String(_), parent] if offset == 0 => (0, parent),
            [Md::String(_), fields @ ..] if fields.len() % 2 == 0 => {
                let (mut found, mut last) = (None, 0);
                for pair in fields.chunks(2) {
                    let (other_width, start) = number(&pair[1])?;
                    let is_field = matches!(pair[0], Md::Node(_)) && other_width == width;
                    (is_field && start >= last).then_some(())?;
                    last = start;
                    found = (start <= offset).then_some((start, &pair[0])).or(found);
                }
                found?
            }
            _ => return None,
        };
        (ty, offset) = (field, offset - start);
    }
    let stated = access.operands().get(2).and_then(number);
    (offset == 0 && stated.is_none_or(|zero| zero.0 == width)).then_some(())
}
