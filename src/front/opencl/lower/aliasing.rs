//! `!tbaa`: what C's rules of aliasing say of each access, in the form that clang gives it.
//!
//! All pointers count as one type. Vectors, enums and unions count as `char`, which may alias anything.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::front::opencl::interned::Interned;
use crate::front::opencl::types::{Layouts, Record, Scalar, Shape, Ty};
use crate::ir::*;

/// How an object was reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Path {
    /// By its name, or through a union: nothing is said.
    Untyped,
    /// Through a pointer to its type.
    Direct,
    /// As the member at that offset of a struct.
    Within(Interned<Record>, u64),
}

/// The kinds of object that cannot overlap each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    Any,
    Number(Scalar),
    Pointer,
}

#[derive(Default)]
pub struct Tags {
    accesses: FxHashMap<(Class, Path), AttachmentsId>,
    records: FxHashMap<Interned<Record>, Md>,
}

static CHAR: LazyLock<Md> = LazyLock::new(|| {
    let root = Md::tuple([Md::string("Simple C/C++ TBAA")]);
    Md::tuple([Md::string("omnipotent char"), root, offset(0)])
});

fn offset(bytes: u64) -> Md {
    Md::Const(Const::int(Type::I64, bytes as i64))
}

impl Class {
    fn of(ty: Ty) -> Class {
        match ty.shape() {
            Shape::Scalar(scalar) if scalar.is_float() || scalar == Scalar::Bool => {
                Class::Number(scalar)
            }
            Shape::Scalar(scalar) if scalar.bytes() > 1 => {
                Class::Number(Scalar::integer(scalar.bytes(), true))
            }
            Shape::Pointer(_) => Class::Pointer,
            _ => Class::Any,
        }
    }

    fn node(self) -> Md {
        let name = match self {
            Class::Any => return CHAR.clone(),
            Class::Number(scalar) => scalar.name(),
            Class::Pointer => "any pointer",
        };
        Md::tuple([Md::string(name), CHAR.clone(), offset(0)])
    }

    fn tag(self) -> Md {
        Md::tuple([self.node(), self.node(), offset(0)])
    }
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn tag(&mut self, access: InstId, ty: Ty, path: Path) {
        if path == Path::Untyped || !self.rules.has_strict_aliasing {
            return;
        }
        let class = Class::of(ty);
        let key = (class, if class == Class::Any { Path::Direct } else { path });
        let attachments = match self.tags.accesses.get(&key) {
            Some(&known) => known,
            None => {
                let tag = match key {
                    (_, Path::Within(record, bytes)) => {
                        Md::tuple([self.record_node(record), class.node(), offset(bytes)])
                    }
                    _ => class.tag(),
                };
                let attachments = self.editor.intern_attachments(&[(Symbol::new("tbaa"), tag)]);
                *self.tags.accesses.entry(key).or_insert(attachments)
            }
        };
        self.editor[access].attachments = attachments;
    }

    fn record_node(&mut self, record: Interned<Record>) -> Md {
        if let Some(known) = self.tags.records.get(&record) {
            return known.clone();
        }
        // As in clang, structs without tags that have the same members may stand for each other.
        let tag = record.id.name.filter(|_| record.id.has_tag);
        let name = tag.map(|name| escape(name.bytes())).unwrap_or_default();
        let mut operands = vec![Md::string(&name)];
        for field in &record.fields {
            let node = match self.struct_of(field.ty) {
                _ if self.environment.size(field.ty).unwrap_or(0) == 0 => continue,
                Some(inner) => self.record_node(inner),
                None => Class::of(field.ty).node(),
            };
            operands.extend([node, offset(field.offset)]);
        }
        self.tags.records.entry(record).or_insert(Md::tuple(operands)).clone()
    }

    /// `None` for a union too.
    fn struct_of(&self, ty: Ty) -> Option<Interned<Record>> {
        match ty.shape() {
            Shape::Record(id) if !id.is_union => self.environment.record(id),
            _ => None,
        }
    }

    /// `!tbaa.struct`, which tells the optimiser where a copy's members lie.
    pub(super) fn tag_copy(&mut self, copy: InstId, ty: Ty) {
        const MOST_MEMBERS: usize = 256;
        let mut operands = Vec::new();
        let mut pending = vec![(ty, 0)];
        while let Some((ty, start)) = pending.pop() {
            if operands.len() + pending.len() > 3 * MOST_MEMBERS {
                return;
            }
            match (self.struct_of(ty), self.environment.size(ty).unwrap_or(0)) {
                (_, 0) => {}
                (Some(record), _) => {
                    pending.extend(record.fields.iter().rev().map(|it| (it.ty, start + it.offset)))
                }
                (None, size) => operands.extend([offset(start), offset(size), Class::of(ty).tag()]),
            }
        }
        if self.rules.has_strict_aliasing && !operands.is_empty() {
            self.editor.attach(copy, Symbol::new("tbaa.struct"), Md::tuple(operands));
        }
    }
}
