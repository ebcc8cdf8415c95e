//! Reading small constant variables while compiling, which clang allows in a static initialiser.

use super::Checker;
use crate::front::opencl::entities::Contents;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Qualifiers, Scalar, Shape, Space, Ty};

/// The contents of a larger table are not kept: each edit of it would outdate all of its users.
const MOST_MEMBERS: usize = 64;

/// Whether a variable of this type never changes.
pub fn is_fixed(ty: Ty) -> bool {
    let is_const = ty.qualifiers.contains(Qualifiers::CONST) || ty.space == Space::Constant;
    is_const && !ty.qualifiers.contains(Qualifiers::VOLATILE)
}

impl Checker<'_> {
    /// `None` unless the variable never changes, and holds only a few plain numbers.
    pub(super) fn fixed_contents(&self, ty: Ty, initializer: &Initializer) -> Option<Contents> {
        if !is_fixed(ty) {
            return None;
        }
        self.contents(initializer, &mut { MOST_MEMBERS })
    }

    fn contents(&self, initializer: &Initializer, room: &mut usize) -> Option<Contents> {
        match initializer {
            Initializer::Value(value) => self.contents_of_value(*value),
            Initializer::Members(members) => {
                *room = room.checked_sub(members.len())?;
                let mut all = Vec::new();
                for (index, member) in members {
                    all.push((*index, self.contents(member, room)?));
                }
                Some(Contents::Members(all))
            }
        }
    }

    fn contents_of_value(&self, value: ExprId) -> Option<Contents> {
        let lanes = match self.tree[value].kind {
            ExprKind::Number(number) => return Some(Contents::Number(number)),
            ExprKind::Splat(lane) => vec![lane; self.tree[value].ty.lanes()?.1.into()],
            ExprKind::Vector(parts) => self.tree[parts].to_vec(),
            _ => return None,
        };
        let numbered = (0..).zip(lanes);
        let lanes =
            numbered.map(|(index, it)| Some((index, Contents::Number(self.tree.number(it)?))));
        lanes.collect::<Option<_>>().map(Contents::Members)
    }

    /// What an lvalue holds, if it is such a variable or a part of one.
    fn contents_at(&self, mut object: ExprId) -> Option<&'static Contents> {
        let mut path = Vec::new();
        let variable = loop {
            object = match self.tree[object].kind {
                ExprKind::Variable(variable) => break variable.get(),
                ExprKind::Member(whole, record, index) if !record.id.is_union => {
                    path.push(index.into());
                    whole
                }
                ExprKind::Lanes(whole, lane) if !self.tree[object].ty.is_vector() => {
                    path.push(lane);
                    whole
                }
                ExprKind::Dereference(address) => {
                    let ExprKind::Offset { pointer, index, is_backward: false } =
                        self.tree[address].kind
                    else {
                        return None;
                    };
                    let ExprKind::AddressOf(array) = self.tree[pointer].kind else { return None };
                    let element = self.tree[array].ty.element()?;
                    if !element.is(self.tree[object].ty) {
                        return None;
                    }
                    let Shape::Array(_, Some(length)) = self.tree[array].ty.shape() else {
                        return None;
                    };
                    let index = u64::try_from(self.integer_value(index)?).ok()?;
                    path.push(Some(index).filter(|&index| index < length)?);
                    array
                }
                _ => return None,
            };
        };
        path.iter().rev().try_fold(variable.contents.as_ref()?, |whole, &index| whole.member(index))
    }

    /// The value of an lvalue as a constant, if it is known.
    pub(super) fn known_contents(&mut self, object: ExprId) -> Option<Initializer> {
        let Expr { ty, span, .. } = self.tree[object];
        if !self.wants_constant {
            return None;
        }
        if let Some(byte) = self.character_at(object) {
            return Some(Initializer::Value(self.integer(byte.into(), ty.scalar()?, span)));
        }
        let contents = self.contents_at(object)?;
        self.rebuilt(contents, ty.unqualified(), span)
    }

    /// As in `"abc"[1]`.
    fn character_at(&self, object: ExprId) -> Option<u8> {
        let ExprKind::Dereference(address) = self.tree[object].kind else { return None };
        let ExprKind::Offset { pointer, index, is_backward: false } = self.tree[address].kind
        else {
            return None;
        };
        let ExprKind::AddressOf(array) = self.tree[pointer].kind else { return None };
        let ExprKind::String(text) = self.tree[array].kind else { return None };
        let index = usize::try_from(self.integer_value(index)?).ok()?;
        let is_character = self.tree[object].ty.scalar()?.bytes() == 1;
        text.bytes().iter().chain(&[0]).nth(index).copied().filter(|_| is_character)
    }

    fn rebuilt(&mut self, contents: &Contents, ty: Ty, span: Span) -> Option<Initializer> {
        let members = match contents {
            Contents::Number(number) => {
                return Some(Initializer::Value(self.number(*number, ty, span)));
            }
            Contents::Members(members) if members.is_empty() && ty.lanes().is_some() => {
                let zero = self.integer(0, Scalar::Int, span);
                return Some(Initializer::Value(self.convert(zero, ty)));
            }
            Contents::Members(members) => members,
        };
        if let Shape::Vector(element, _) = ty.shape() {
            let mut lanes = Vec::new();
            for (_, lane) in members {
                let Contents::Number(number) = *lane else { return None };
                lanes.push(self.number(number, element.into(), span));
            }
            return Some(Initializer::Value(self.vector_literal(ty, &lanes, span)));
        }
        let mut rebuilt = Vec::new();
        for (index, member) in members {
            let own = self.member_type_at(ty, *index)?.unqualified();
            rebuilt.push((*index, self.rebuilt(member, own, span)?));
        }
        Some(Initializer::Members(rebuilt))
    }
}
