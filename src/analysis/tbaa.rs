//! Type-based alias analysis on `!tbaa` tags in the struct-path format that clang writes.
//!
//! A tag is `{base type, access type, offset}`. A type is `{name, (member type, offset)...}`, where
//! a scalar's only member is its parent.

use crate::ir::Md;

struct Tag<'a> {
    base: &'a Md,
    access: &'a Md,
    offset: i64,
}

/// False only if accesses with these tags cannot touch the same memory.
pub fn may_alias(left: &Md, right: &Md) -> bool {
    left == right || compare(left, right).unwrap_or(true)
}

fn compare(left: &Md, right: &Md) -> Option<bool> {
    let (left, right) = (tag(left)?, tag(right)?);
    // Types with different roots belong to different languages.
    let common =
        ancestors(left.access).find(|&ty| ancestors(right.access).any(|other| other == ty))?;
    Some(
        may_contain(&left, &right, common)
            .or_else(|| may_contain(&right, &left, common))
            .unwrap_or(false),
    )
}

fn tag(md: &Md) -> Option<Tag<'_>> {
    let is_type = |ty: &Md| ty.operands().first().is_some_and(|name| name.as_str().is_some());
    match md.operands() {
        [base, access, offset, ..] if is_type(base) && is_type(access) => {
            Some(Tag { base, access, offset: offset.as_int()? })
        }
        _ => None,
    }
}

fn ancestors(ty: &Md) -> impl Iterator<Item = &Md> {
    std::iter::successors(Some(ty), |ty| ty.operands().get(1))
}

/// Whether `inner` is the same member, if it can be an access to a part of `outer`'s object.
fn may_contain(outer: &Tag, inner: &Tag, common: &Md) -> Option<bool> {
    if outer.access == outer.base && outer.access == common {
        return Some(true);
    }
    let (mut ty, mut offset) = (outer.base, outer.offset);
    while ty != inner.base {
        let members = ty.operands().get(1..)?.chunks(2);
        let start = |member: &[Md]| member.get(1).and_then(Md::as_int).unwrap_or(0);
        let member = members.take_while(|member| start(member) <= offset).last()?;
        (ty, offset) = (&member[0], offset - start(member));
    }
    Some(offset == inner.offset || ty == outer.access || inner.base == inner.access)
}
