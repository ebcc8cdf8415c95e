//! Type-based alias analysis on `!tbaa` tags in the struct-path format that clang writes.
//!
//! A *tag* is `{base type, access type, offset}`: a scalar of the access type is accessed, at that
//! offset in an object of the base type. A *type* is `{name, (member type, offset)...}`, where a
//! scalar's only member is its parent: `char`, which may alias anything, and then the root.
//!
//! Two accesses may alias only if one can be to a part of the other's object. So `s->a` and `s->b`
//! are apart, and so are an `int` and a `float`, but `*p` may be `s->a` if both are `int`s. A tag of
//! any other shape tells nothing.

use crate::ir::Md;

/// False only if accesses with these tags cannot touch the same memory.
pub fn may_alias(left: &Md, right: &Md) -> bool {
    if left == right {
        return true;
    }
    let (Some(left), Some(right)) = (Tag::of(left), Tag::of(right)) else { return true };
    let is_common = |&ty: &&Md| ancestors(right.access).any(|other| other == ty);
    // Types with different roots belong to different languages.
    let Some(common) = ancestors(left.access).find(is_common) else { return true };
    let overlap = left.overlaps_part(&right, common).or_else(|| right.overlaps_part(&left, common));
    overlap.unwrap_or(false)
}

struct Tag<'a> {
    base: &'a Md,
    access: &'a Md,
    offset: i64,
}

impl Tag<'_> {
    fn of(md: &Md) -> Option<Tag<'_>> {
        let is_type = |ty: &Md| ty.operands().first().is_some_and(|name| name.as_str().is_some());
        match md.operands() {
            [base, access, offset, ..] if is_type(base) && is_type(access) => {
                Some(Tag { base, access, offset: offset.as_int()? })
            }
            _ => None,
        }
    }

    /// Whether the two accesses overlap if `inner`'s object is a part of this one's. `None` if it
    /// cannot be. `common` is the nearest ancestor of both access types.
    fn overlaps_part(&self, inner: &Tag, common: &Md) -> Option<bool> {
        // A plain access of the more general type, such as `char`, may be to anything.
        if self.access == self.base && self.access == common {
            return Some(true);
        }
        let mut ty = self.base;
        let mut offset = self.offset;
        while ty != inner.base {
            let member = member_at(ty, offset)?;
            ty = member.ty;
            offset -= member.start;
        }
        Some(offset == inner.offset || ty == self.access || inner.base == inner.access)
    }
}

struct Member<'a> {
    ty: &'a Md,
    start: i64,
}

fn members(ty: &Md) -> impl Iterator<Item = Member<'_>> {
    let pairs = ty.operands().get(1..).unwrap_or_default().chunks(2);
    pairs.map(|pair| Member { ty: &pair[0], start: pair.get(1).and_then(Md::as_int).unwrap_or(0) })
}

/// The last member that starts at or before the offset.
fn member_at(ty: &Md, offset: i64) -> Option<Member<'_>> {
    members(ty).take_while(|member| member.start <= offset).last()
}

/// A scalar type itself, its parent, and so on up to the root.
fn ancestors(ty: &Md) -> impl Iterator<Item = &Md> {
    std::iter::successors(Some(ty), |ty| Some(members(ty).next()?.ty))
}
