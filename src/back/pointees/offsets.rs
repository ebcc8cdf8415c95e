//! From an offset in bytes to the members or elements that lie there. Drivers analyse those better.

use smallvec::{SmallVec, smallvec};

use super::types::{first_member, leading_depth};
use crate::ir::*;

/// The parts of a `getelementptr` with constant indices.
pub struct MemberPath {
    /// The type that the first index steps over.
    pub element: Type,
    pub indices: SmallVec<[PathIndex; 4]>,
    /// What the result points at.
    pub member: Type,
}

#[derive(Clone, Copy)]
pub struct PathIndex {
    position: i64,
    is_field: bool,
}

impl PathIndex {
    /// `ty` is that of the offset. A struct's fields are always counted in `i32`.
    pub fn to_const(self, ty: Type) -> Const {
        Const::int(if self.is_field { Type::I32 } else { ty }, self.position)
    }
}

impl MemberPath {
    /// The best way from a pointer to `base` to what is `offset` bytes further, and will be used as
    /// `wanted`. Each step stays between the two addresses, so `inbounds` still holds.
    pub fn find(
        base: Option<Type>,
        offset: i64,
        wanted: Option<Type>,
        layout: &DataLayout,
    ) -> Option<MemberPath> {
        let own = base.and_then(|base| MemberPath::within(base, offset, layout));
        let Some(wanted) = wanted else { return own };
        match own {
            Some(path) if leading_depth(path.member, wanted).is_some() => Some(path.to(wanted)),
            // As an array of what is wanted, one cast of the base serves all offsets.
            _ => {
                MemberPath::within(wanted, offset, layout).filter(|it| it.member == wanted).or(own)
            }
        }
    }

    /// The path to the outermost thing that starts at `offset` in an array of `element`.
    fn within(element: Type, offset: i64, layout: &DataLayout) -> Option<MemberPath> {
        let size = i64::try_from(layout.alloc_size(element)?).ok()?;
        let first = PathIndex { position: offset.checked_div(size)?, is_field: false };
        let mut path = MemberPath { element, indices: smallvec![first], member: element };
        let mut rest = u64::try_from(offset % size).ok()?;
        while rest > 0 {
            let position = match path.member.kind() {
                TypeKind::Array { length, .. } => {
                    rest.checked_div(layout.stride(path.member)?).filter(|&it| it < length)?
                }
                _ if path.member.is_aggregate() => {
                    let starts = layout.field_offsets(path.member)?;
                    starts.partition_point(|&start| start <= rest).checked_sub(1)? as u64
                }
                _ => return None,
            };
            rest -= layout.member_offset(path.member, position)?;
            path.enter(position, path.member.member(position)?);
        }
        Some(path)
    }

    /// The path from a pointer to `outer` to its leading member `inner`.
    pub fn leading(outer: Type, inner: Type) -> Option<MemberPath> {
        leading_depth(outer, inner)?;
        let first = PathIndex { position: 0, is_field: false };
        Some(MemberPath { element: outer, indices: smallvec![first], member: outer }.to(inner))
    }

    /// Goes on through first members, up to `inner`.
    fn to(mut self, inner: Type) -> MemberPath {
        while self.member != inner
            && let Some(first) = first_member(self.member)
        {
            self.enter(0, first);
        }
        self
    }

    fn enter(&mut self, position: u64, member: Type) {
        let is_field = self.member.struct_body().is_some();
        self.indices.push(PathIndex { position: position as i64, is_field });
        self.member = member;
    }
}

/// What the result of a `getelementptr` points at. `indices` has those that are constant.
#[inline]
pub fn addressed_type(element: Type, indices: impl Iterator<Item = Option<u64>>) -> Type {
    let mut ty = element;
    for index in indices.skip(1) {
        ty = ty.member(index.unwrap_or(0)).expect("the verifier checks each index");
    }
    ty
}
