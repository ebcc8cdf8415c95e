//! Reaching into objects: `&`, `*`, subscripts and members.

use super::Checker;
use super::scopes::with_nearest;
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Record, Shape, Space, Ty};

/// The way to a field, through any members that have no name.
pub type FieldPath = smallvec::SmallVec<[(Interned<Record>, u32); 2]>;

impl Checker<'_> {
    pub(super) fn address_of(&mut self, operand: ExprId, span: Span) -> ExprId {
        let operand = self.addressable(operand);
        let Expr { kind, ty, is_lvalue, is_constant, .. } = self.tree[operand];
        let problem = match kind {
            _ if ty.is_error() => return self.poison(span),
            ExprKind::Function(..) => "OpenCL C has no pointers to functions".into(),
            ExprKind::Lanes(..) | ExprKind::Lane(..) => {
                "a component of a vector has no address".into()
            }
            _ if !is_lvalue => "this is no variable or other object, and so has no address".into(),
            _ if super::restrictions::is_only_named_directly(ty) => {
                format!("OpenCL C has no pointers to {}", ty.unqualified().quoted())
            }
            _ => return self.push(ExprKind::AddressOf(operand), ty.pointer(), span, is_constant),
        };
        self.error(span, problem)
    }

    /// Of a pointer or an lvalue that is reached from a constant number.
    pub(super) fn constant_address(&self, mut part: ExprId) -> Option<i128> {
        let mut bytes = 0i128;
        loop {
            part = match self.tree[part].kind {
                ExprKind::Number(number) => return Some(bytes.wrapping_add(number.as_integer()?)),
                ExprKind::Dereference(inner) | ExprKind::AddressOf(inner) => inner,
                ExprKind::Convert(inner) => {
                    // What an address is in another space is the device's affair.
                    let space = |it: ExprId| self.tree[it].ty.pointee().map(|it| it.space);
                    if space(part).is_none()
                        || space(inner).is_some() && space(inner) != space(part)
                    {
                        return None;
                    }
                    inner
                }
                ExprKind::Member(whole, record, index) => {
                    bytes = bytes.wrapping_add(record.fields[index as usize].offset.into());
                    whole
                }
                ExprKind::Offset { pointer, index, is_backward } => {
                    let stride = self.environment.size(self.tree[pointer].ty.pointee()?)?;
                    let distance = self.integer_value(index)?.wrapping_mul(stride.into());
                    bytes = match is_backward {
                        true => bytes.wrapping_sub(distance),
                        false => bytes.wrapping_add(distance),
                    };
                    pointer
                }
                _ => return None,
            };
        }
    }

    #[inline]
    pub(super) fn dereference(&mut self, pointer: ExprId, span: Span) -> ExprId {
        let pointer = self.value(pointer);
        let Expr { ty, is_constant, .. } = self.tree[pointer];
        match ty.shape() {
            Shape::Pointer(pointee) => {
                self.push_lvalue(ExprKind::Dereference(pointer), pointee, span, is_constant)
            }
            Shape::Error => self.poison(span),
            _ => self.error(span, format!("this needs a pointer, not {}", ty.quoted())),
        }
    }

    pub(super) fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let index = self.value(index);
        let Expr { ty: whole, is_lvalue, .. } = self.tree[base];
        if let (Shape::Vector(element, _), true) = (whole.shape(), self.tree[index].ty.is_integer())
        {
            let (kind, ty) = (ExprKind::Lane(base, index), Ty::from(element).qualified_like(whole));
            return self.push_expr(Expr { kind, ty, span, is_lvalue, is_constant: false });
        }
        let base = self.value(base);
        let (pointer, index) =
            if self.tree[index].ty.pointee().is_some() { (index, base) } else { (base, index) };
        let [first, second] = [pointer, index].map(|it| self.tree[it]);
        match first.ty.pointee() {
            _ if first.ty.is_error() || second.ty.is_error() => self.poison(span),
            None if !first.ty.is_vector() => self.error(
                first.span,
                format!(
                    "only an array, a pointer or a vector has elements, not {}",
                    first.ty.quoted()
                ),
            ),
            Some(_) if second.ty.is_integer() => {
                let address = self.offset(pointer, index, false, span);
                self.dereference(address, span)
            }
            _ => self.error(
                second.span,
                format!("an index must be an integer, not {}", second.ty.quoted()),
            ),
        }
    }

    /// Its name is the span's main token.
    pub(super) fn member(&mut self, mut base: ExprId, is_arrow: bool, span: Span) -> ExprId {
        let (name, written) = (self.token_at(span.main).name, self.tree[base].ty);
        let is_pointer = written.pointee().is_some() || written.element().is_some();
        if is_arrow != is_pointer && !written.is_error() {
            let (wrong, right) = if is_arrow { ("->", ".") } else { (".", "->") };
            let text = format!("`{wrong}` cannot be applied to {}", written.unqualified().quoted());
            let mut message = self.message(Span::of(span.main - 1), text);
            if matches!(
                written.pointee().unwrap_or(written).shape(),
                Shape::Record(_) | Shape::Vector(..)
            ) {
                message = message.help(format!("did you mean `{right}`?"));
            }
            self.report(message, span.main);
            return self.poison(span);
        }
        if is_arrow {
            base = self.dereference(base, span);
        }
        let ty = self.tree[base].ty;
        let record = match ty.shape() {
            Shape::Error => return self.poison(span),
            Shape::Vector(element, count) => return self.components(base, element, count, span),
            Shape::Record(id) => self.environment.record(id),
            _ => {
                return self.error(
                    Span::of(span.main),
                    format!("{} has no members", ty.unqualified().quoted()),
                );
            }
        };
        let Some(record) = record else {
            return self.error(
                Span::of(span.main),
                format!("{} is incomplete here", ty.unqualified().quoted()),
            );
        };
        let Some(path) = self.field_path(record, name) else {
            return self.no_member(record, ty, span.main);
        };
        for (record, index) in path {
            let whole = self.tree[base];
            let ty = record.fields[index as usize].ty;
            let ty = if whole.is_lvalue {
                ty.qualified_like(whole.ty)
            } else if ty.element().is_some() {
                ty.in_space(Space::Private)
            } else {
                ty.unqualified()
            };
            let is_constant = whole.is_constant && whole.is_lvalue;
            base = self.push_expr(Expr {
                kind: ExprKind::Member(base, record, index),
                ty,
                span,
                is_constant,
                ..whole
            });
        }
        base
    }

    #[cold]
    pub(super) fn no_member(
        &mut self,
        record: Interned<Record>,
        ty: Ty,
        token: TokenIndex,
    ) -> ExprId {
        let name = self.token_at(token).name;
        let message = self.message(
            Span::of(token),
            format!("{} has no member `{name}`", ty.unqualified().quoted()),
        );
        self.report(
            with_nearest(message, name, record.fields.iter().filter_map(|field| field.name)),
            token,
        );
        self.poison(Span::of(token))
    }

    pub(super) fn field_path(&self, record: Interned<Record>, name: Name) -> Option<FieldPath> {
        record.fields.iter().zip(0..).find_map(|(field, index)| {
            let mut path = match (field.name, field.ty.shape()) {
                (Some(own), _) => (own == name).then(FieldPath::new)?,
                (None, Shape::Record(inner)) => {
                    self.field_path(self.environment.record(inner)?, name)?
                }
                (None, _) => return None,
            };
            path.insert(0, (record, index));
            Some(path)
        })
    }
}
