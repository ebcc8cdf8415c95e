//! Reading small constant variables while compiling, which clang allows in a static initialiser.

use super::Checker;
use crate::front::opencl::entities::Contents;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Qualifiers, Shape, Space, Ty};

/// The contents of a larger table are not kept: each edit of it would outdate all of its users.
const MOST_MEMBERS: usize = 64;

impl Checker<'_> {
    /// `None` unless the variable never changes, and holds only a few plain numbers.
    pub(super) fn fixed_contents(&self, ty: Ty, initializer: &Initializer) -> Option<Contents> {
        let is_fixed = ty.qualifiers.contains(Qualifiers::CONST) || ty.space == Space::Constant;
        if !is_fixed || ty.qualifiers.contains(Qualifiers::VOLATILE) {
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
                    path.push(self.integer_value(index)?.try_into().ok()?);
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
        let contents = self.contents_at(object).filter(|_| self.wants_constant)?;
        self.rebuilt(contents, ty.unqualified(), span)
    }

    fn rebuilt(&mut self, contents: &Contents, ty: Ty, span: Span) -> Option<Initializer> {
        let members = match contents {
            Contents::Number(number) => {
                return Some(Initializer::Value(self.number(*number, ty, span)));
            }
            Contents::Members(members) => members,
        };
        if let Shape::Vector(element, _) = ty.shape() {
            let mut lanes = Vec::new();
            for (_, lane) in members {
                let Contents::Number(number) = *lane else { return None };
                lanes.push(self.number(number, element.into(), span));
            }
            return (!lanes.is_empty())
                .then(|| Initializer::Value(self.vector_literal(ty, &lanes, span)));
        }
        let mut rebuilt = Vec::new();
        for (index, member) in members {
            let own = self.member_type_at(ty, *index)?.unqualified();
            rebuilt.push((*index, self.rebuilt(member, own, span)?));
        }
        Some(Initializer::Members(rebuilt))
    }
}
