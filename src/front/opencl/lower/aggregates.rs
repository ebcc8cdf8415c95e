//! Structs and arrays, which live in memory: copying them, and initialising any object.

use super::Lowerer;
use super::places::Place;
use crate::front::opencl::tree::{ExprId, ExprKind, Initializer};
use crate::front::opencl::types::{Layouts, Shape, Space, Ty};
use crate::ir::*;

impl Lowerer<'_> {
    /// Puts the value of a struct in a private object that the expression cannot name.
    pub(super) fn aggregate_into(&mut self, id: ExprId, to: Place) {
        let tree = self.tree;
        let expr = &tree[id];
        self.token = expr.span.main;
        self.nested(|it| match expr.kind {
            ExprKind::Call(callee, arguments) => {
                _ = it.call(&tree.callees[callee as usize], &tree[arguments], Some(to))
            }
            ExprKind::Comma(first, second) => {
                it.discard(first);
                it.aggregate_into(second, to);
            }
            ExprKind::Let(shared, body) => {
                let value = it.value(shared);
                it.sharing(shared, value, |it| it.aggregate_into(body, to));
            }
            ExprKind::Conditional(condition, if_true, if_false) => {
                it.either(condition, Type::VOID, expr, |it, truth| {
                    it.aggregate_into(if truth { if_true } else { if_false }, to);
                    it.nothing()
                });
            }
            ExprKind::Statements(block, Some(result)) => {
                it.block_then(&tree.blocks[block as usize], true, |it| {
                    it.aggregate_into(result, to)
                });
            }
            ExprKind::Assign(target, value) => {
                let assigned = it.assign_aggregate(target, value);
                it.copy(to, assigned);
            }
            _ => {
                let from = it.place(id);
                it.copy(to, from);
            }
        });
    }

    /// Returns the target.
    pub(super) fn assign_aggregate(&mut self, target: ExprId, value: ExprId) -> Place {
        let token = self.tree[target].span.last + 1;
        let (from, to) = (self.place(value), self.place(target));
        self.token = token;
        self.copy(to, from);
        to
    }

    /// The two are the same object, or do not overlap.
    pub(super) fn copy(&mut self, to: Place, from: Place) {
        let bytes = self.environment.size(to.ty).unwrap_or(0);
        if bytes == 0 {
            return;
        }
        let is_volatile = self.is_volatile(to) || self.is_volatile(from);
        let length = self.editor.int(self.size_type(), bytes as i64);
        let operands =
            [to.address, from.address, length, self.editor.constant(Const::bool(is_volatile))];
        let overloads = [to.address, from.address, length].map(|it| self.type_of(it));
        let copy = self.aligned_intrinsic(
            "memcpy",
            &overloads,
            Type::VOID,
            Flags::empty(),
            &operands,
            &[to.align, from.align],
        );
        if matches!(to.ty.shape(), Shape::Record(_))
            && to.path != super::aliasing::Path::Untyped
            && from.path != super::aliasing::Path::Untyped
        {
            self.tag_copy(copy, to.ty);
        }
    }

    /// A volatile member counts too, where something else could change it.
    pub(super) fn is_volatile(&self, place: Place) -> bool {
        let has_volatile_part = || match place.ty.innermost_element().shape() {
            Shape::Record(id) => self.environment.record(id).is_some_and(|it| it.has_volatile_part),
            _ => false,
        };
        let is_shared = !matches!(place.ty.space, Space::Private | Space::Constant);
        !place.flags().is_empty() || is_shared && has_volatile_part()
    }

    fn clear(&mut self, place: Place) {
        if !place.ty.is_aggregate() {
            let zero = self.zero(self.environment.value_type(place.ty));
            return self.store(place, zero);
        }
        let bytes = self.environment.size(place.ty).unwrap_or(0);
        let length = self.editor.int(self.size_type(), bytes as i64);
        let is_volatile = self.editor.constant(Const::bool(!place.flags().is_empty()));
        let operands = [place.address, self.zero(Type::I8), length, is_volatile];
        let overloads = [self.type_of(place.address), self.size_type()];
        if bytes > 0 {
            self.aligned_intrinsic(
                "memset",
                &overloads,
                Type::VOID,
                Flags::empty(),
                &operands,
                &[place.align],
            );
        }
    }

    /// Of a private object.
    pub(super) fn initialize(&mut self, place: Place, initializer: &Initializer) {
        if place.ty.is_aggregate()
            && self.tree.is_constant(initializer)
            && let Some(contents) = self.constant(place.ty, initializer)
            // The passes can follow an address that is stored, but not one in a table.
            && !contents.has_global()
        {
            if contents.is_zero() {
                return self.clear(place);
            }
            let table = self.table(contents, place.align);
            return self.copy(
                place,
                Place::variable(
                    table,
                    place.ty.unqualified().in_space(Space::Constant),
                    place.align,
                ),
            );
        }
        if !self.covers(place.ty, initializer) {
            self.clear(place);
        }
        self.store_members(place, initializer);
    }

    /// Whether it gives a value to every member, so that nothing is left to be zero.
    fn covers(&self, ty: Ty, initializer: &Initializer) -> bool {
        let Initializer::Members(members) = initializer else { return true };
        match ty.shape() {
            Shape::Array(element, length) => {
                length == Some(members.len() as u64)
                    && members.iter().all(|(_, it)| self.covers(element, it))
            }
            Shape::Record(id) if !id.is_union => {
                self.environment.record(id).is_some_and(|record| {
                    let mut pairs = record.fields.iter().zip(members);
                    record.fields.len() == members.len()
                        && pairs.all(|(field, (_, it))| self.covers(field.ty, it))
                })
            }
            _ => false,
        }
    }

    fn store_members(&mut self, place: Place, initializer: &Initializer) {
        let members = match *initializer {
            Initializer::Members(ref members) => members,
            Initializer::Value(value) if matches!(self.tree[value].kind, ExprKind::String(_)) => {
                return self.initialize(place, initializer);
            }
            // A call's result needs all of its type's alignment, which a packed member may lack.
            Initializer::Value(value) if place.ty.is_aggregate() => {
                if place.align >= self.environment.align(place.ty) && place.flags().is_empty() {
                    return self.aggregate_into(value, place);
                }
                let from = self.place(value);
                return self.copy(place, from);
            }
            Initializer::Value(value) => {
                let token = self.token;
                let value = self.value(value);
                self.token = token;
                return self.store(place, value);
            }
        };
        for (index, member) in members {
            let part = match (place.ty.shape(), place.ty.element()) {
                (Shape::Record(id), _) if let Some(record) = self.environment.record(id) => {
                    self.field(place, record, *index as u32)
                }
                (_, Some(element)) => {
                    let position = self.editor.int(self.size_type(), *index as i64);
                    let address = self.within_array(place.address, place.ty, position);
                    place.part(
                        address,
                        element,
                        index * self.environment.size(element).unwrap_or(1),
                    )
                }
                _ => continue,
            };
            self.store_members(part, member);
        }
    }
}
