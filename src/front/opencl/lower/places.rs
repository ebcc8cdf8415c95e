//! Objects: their addresses, and loading and storing them.

use super::Lowerer;
use super::aliasing::Path;
use crate::front::opencl::interned::Interned;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::tree::{Expr, ExprId, ExprKind, LocalId, Number};
use crate::front::opencl::types::{Layouts, Qualifiers, Record, Scalar, Shape, Space, Ty};
use crate::ir::*;

/// Where an object is, and what is known of it there.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Value,
    /// With the object's qualifiers and address space.
    pub ty: Ty,
    pub align: u64,
    pub path: Path,
    /// Whether the alignment is that of a variable, and no mere promise of a pointer's type.
    pub is_declared: bool,
}

impl Place {
    pub fn variable(address: Value, ty: Ty, align: u64) -> Place {
        // The elements of a variable may be reached through pointers too, but a scalar seldom is.
        let path = if ty.is_aggregate() || ty.space != Space::Private {
            Path::Direct
        } else {
            Path::Untyped
        };
        Place { address, ty, align, path, is_declared: true }
    }

    /// A part that starts at a multiple of so many bytes.
    pub fn part(self, address: Value, ty: Ty, multiple: u64) -> Place {
        let align =
            if multiple == 0 { self.align } else { self.align.min(1 << multiple.trailing_zeros()) };
        let path = if self.path == Path::Untyped { self.path } else { Path::Direct };
        Place { address, ty, align, path, ..self }
    }

    pub fn flags(self) -> Flags {
        if self.ty.qualifiers.contains(Qualifiers::VOLATILE) {
            Flags::VOLATILE
        } else {
            Flags::empty()
        }
    }
}

impl Lowerer<'_> {
    /// Of an lvalue that is no part of a vector, or of any struct or array.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        let Expr { kind, ty, span, .. } = self.tree[id];
        match kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Variable(variable) => {
                Place::variable(self.address_of_static(&variable), ty, variable.align)
            }
            ExprKind::String(text) => Place::variable(self.string(text), ty, 1),
            ExprKind::Load(object) => self.place(object),
            ExprKind::Dereference(pointer) => {
                let place = self.pointee(pointer);
                self.with_aliasing(Place { ty, ..place })
            }
            ExprKind::Member(whole, record, index) => {
                let Some(whole) = self.nested(|it| it.place(whole)) else {
                    return self.temporary(ty);
                };
                self.token = span.main;
                self.field(whole, record, index)
            }
            ExprKind::Literal(index) => {
                let (place, tree) = (self.temporary(ty), self.tree);
                self.has_failed_to_fold = true;
                self.initialize(place, &tree.initializers[index as usize]);
                place
            }
            _ => {
                let place = self.temporary(ty);
                self.aggregate_into(id, place);
                place
            }
        }
    }

    /// Warns of a constant index outside its array, on the way to an object that is read or written.
    #[inline]
    pub(super) fn check_bounds(&mut self, mut object: ExprId) {
        let tree = self.tree;
        loop {
            let address = match tree[object].kind {
                ExprKind::Member(whole, ..) => {
                    object = whole;
                    continue;
                }
                ExprKind::Dereference(address) => address,
                _ => return,
            };
            let ExprKind::Offset { pointer, index, is_backward: false } = tree[address].kind else {
                return;
            };
            let ExprKind::AddressOf(array) = tree[pointer].kind else { return };
            let Shape::Array(element, Some(length)) = tree[array].ty.shape() else { return };
            // Such a member often stands for a longer one.
            let is_open = length <= 1 && matches!(tree[array].kind, ExprKind::Member(..));
            if let Some(index) = tree.number(index).and_then(Number::as_integer)
                && !(0..i128::from(length)).contains(&index)
                && element.is(tree[object].ty)
                && !is_open
            {
                let text = format!("the index {index} is outside this array of length {length}");
                return self.warn(Warning::ArrayBounds, tree[object].span, text);
            }
            object = array;
        }
    }

    /// Nothing is said of an access through a type that has `may_alias`.
    #[inline]
    fn with_aliasing(&self, place: Place) -> Place {
        let may_alias = match place.ty.shape() {
            _ if place.ty.may_alias() => true,
            Shape::Record(id) => self.environment.record(id).is_some_and(|it| it.may_alias),
            _ => false,
        };
        if may_alias { Place { path: Path::Untyped, ..place } } else { place }
    }

    pub(super) fn local(&mut self, id: LocalId) -> Place {
        let local = &self.tree[id];
        let address = match self.locals[id.0 as usize] {
            Some(known) => known,
            None => {
                let token = std::mem::replace(&mut self.token, local.token);
                let address = self.alloca(local.ty, local.align);
                self.token = token;
                *self.locals[id.0 as usize].insert(address)
            }
        };
        Place::variable(address, local.ty, local.align)
    }

    pub(super) fn temporary(&mut self, ty: Ty) -> Place {
        let align = self.environment.align(ty);
        Place::variable(self.alloca(ty, align), ty.unqualified().in_space(Space::Private), align)
    }

    /// What a pointer points at. Where the expression shows the object, its alignment counts.
    pub(super) fn pointee(&mut self, pointer: ExprId) -> Place {
        let Expr { kind, ty, span, .. } = self.tree[pointer];
        let ty = ty.pointee().expect("the expression is a pointer");
        let natural = self.environment.align(ty);
        let anywhere =
            |address| Place { address, ty, align: natural, path: Path::Direct, is_declared: false };
        let known = self.nested(|it| match kind {
            ExprKind::AddressOf(object) => {
                let object = it.place(object);
                object.part(object.address, ty, 0)
            }
            ExprKind::Offset { pointer, index, is_backward } => {
                it.element(pointer, index, is_backward, span.main)
            }
            ExprKind::Convert(inner) if it.tree[inner].ty.pointee().is_some() => {
                let inner = it.pointee(inner);
                let address = it.in_space(inner.address, ty.space);
                if inner.is_declared { inner.part(address, ty, 0) } else { anywhere(address) }
            }
            _ => anywhere(it.value(pointer)),
        });
        known.unwrap_or_else(|| anywhere(self.zero(Type::opaque_pointer(ty.space.number()))))
    }

    fn element(&mut self, pointer: ExprId, index: ExprId, is_backward: bool, token: u32) -> Place {
        let tree = self.tree;
        let base = self.pointee(pointer);
        let mut count = self.value(index);
        self.token = token;
        let scalar = tree[index].ty.scalar().expect("an index is an integer");
        count = self.convert_number(count, scalar, self.environment.size_type(true));
        if is_backward {
            let zero = self.zero(self.size_type());
            count = self.compute(
                Op::Binary(BinaryOp::Sub),
                self.size_type(),
                Flags::empty(),
                &[zero, count],
            );
        }
        let stride = self.environment.size(base.ty).unwrap_or(1);
        let address = match tree[pointer].kind {
            // As clang does, this takes `(char *)0 + number` for a way to spell a cast.
            _ if stride == 1 && !count.is_const() && self.is_null(base.address) => {
                self.cast(CastOp::IntToPtr, count, self.type_of(base.address))
            }
            ExprKind::AddressOf(array)
                if tree[array].ty.element().is_some_and(|it| it.is(base.ty)) =>
            {
                self.within_array(base.address, tree[array].ty, count)
            }
            _ => {
                let element = self.memory_type(base.ty);
                self.gep(element, &[base.address, count])
            }
        };
        base.part(address, base.ty, stride.wrapping_mul(self.editor.as_int(count).unwrap_or(1)))
    }

    pub(super) fn within_array(&mut self, address: Value, array: Ty, index: Value) -> Value {
        let (array, zero) = (self.memory_type(array), self.zero(self.size_type()));
        self.gep(array, &[address, zero, index])
    }

    #[inline]
    fn is_null(&self, address: Value) -> bool {
        self.editor.as_const(address).is_some_and(Const::is_zero)
    }

    pub(super) fn gep(&mut self, element: Type, operands: &[Value]) -> Value {
        let flags = if self.rules.wraps || self.is_null(operands[0]) {
            Flags::empty()
        } else {
            Flags::INBOUNDS
        };
        self.compute(Op::Gep(element), self.type_of(operands[0]), flags, operands)
    }

    pub(super) fn field(&mut self, whole: Place, record: Interned<Record>, index: u32) -> Place {
        let field = record.fields[index as usize];
        let ty = field.ty.qualified_like(whole.ty);
        if record.id.is_union {
            return Place { ty, path: Path::Untyped, ..whole };
        }
        self.mention_type(record.ir);
        let indices = [0, field.ir_index].map(|index| self.editor.int(Type::I32, index.into()));
        let address = self.gep(record.ir, &[whole.address, indices[0], indices[1]]);
        let path = match whole.path {
            Path::Untyped => Path::Untyped,
            Path::Direct => Path::Within(record, field.offset),
            Path::Within(outer, offset) => Path::Within(outer, offset + field.offset),
        };
        self.with_aliasing(Place { path, ..whole.part(address, ty, field.offset) })
    }

    #[inline]
    pub(super) fn load_as(&mut self, place: Place, ty: Type) -> Value {
        let load = self.emit(Op::Load(self.access(place)), ty, place.flags(), &[place.address]);
        self.tag(load, place.ty, place.path);
        load.into()
    }

    #[inline]
    pub(super) fn store_as_is(&mut self, place: Place, value: Value) {
        let store = self.emit(
            Op::Store(self.access(place)),
            Type::VOID,
            place.flags(),
            &[value, place.address],
        );
        self.tag(store, place.ty, place.path);
    }

    fn access(&self, place: Place) -> Access {
        Access::aligned(place.align)
    }

    /// A `bool` is a byte in memory, and a vector of three is one of four.
    #[inline]
    pub(super) fn load(&mut self, place: Place) -> Value {
        match place.ty.shape() {
            Shape::Scalar(Scalar::Bool) => {
                let byte = self.load_as(place, Type::I8);
                self.cast(CastOp::Trunc, byte, Type::I1)
            }
            Shape::Vector(element, 3) => {
                let padded = self.load_as(place, Type::vector(element.ir(), 4));
                self.resized(padded, 3)
            }
            _ => self.load_as(place, self.environment.memory_type(place.ty)),
        }
    }

    #[inline]
    pub(super) fn store(&mut self, place: Place, value: Value) {
        let stored = match place.ty.shape() {
            Shape::Scalar(Scalar::Bool) => self.cast(CastOp::ZExt, value, Type::I8),
            Shape::Vector(_, 3) => self.resized(value, 4),
            _ => value,
        };
        self.store_as_is(place, stored);
    }
}
