//! Structs and unions.

use super::{Layouts, Qualifiers, Shape, Ty};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::Name;
use crate::ir::intern::Interner;
use crate::ir::{Symbol, Type, TypeKind, escape};

/// Which struct or union a type is. An edit elsewhere leaves it as it was.
pub type RecordId = Interned<RecordKey>;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct RecordKey {
    pub is_union: bool,
    /// Its tag, or else the `typedef` that names it.
    pub name: Option<Name>,
    pub has_tag: bool,
    /// The function that declares it, if one does.
    pub owner: Option<Name>,
    /// Tells apart those that are alike in the rest.
    pub serial: u32,
    /// Those of a first declaration that is no definition.
    pub attributes: RecordAttributes,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RecordAttributes {
    pub is_packed: bool,
    /// The least that the whole has.
    pub align: Option<u32>,
    pub may_alias: bool,
}

impl RecordAttributes {
    pub fn with(self, other: RecordAttributes) -> RecordAttributes {
        RecordAttributes {
            is_packed: self.is_packed || other.is_packed,
            align: self.align.max(other.align),
            may_alias: self.may_alias || other.may_alias,
        }
    }
}

impl RecordKey {
    pub fn intern(self) -> RecordId {
        static TABLE: Interner<RecordKey> = Interner::new();
        Interned::new(&TABLE, self)
    }

    pub fn keyword(&self) -> &'static str {
        if self.is_union { "union" } else { "struct" }
    }
}

/// A definition, laid out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub id: RecordId,
    pub fields: Box<[Field]>,
    pub size: u64,
    pub align: u64,
    pub ir: Type,
    /// How many levels of structs and arrays it has.
    pub depth: u32,
    pub has_const_part: bool,
    pub has_volatile_part: bool,
    pub may_alias: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// `None` for a struct or union whose own members count as this one's.
    pub name: Option<Name>,
    pub ty: Ty,
    pub offset: u64,
    pub align: u64,
    /// Its place in the IR's struct, which may have padding too.
    pub ir_index: u32,
}

/// A field as it was declared.
pub struct Member {
    pub name: Option<Name>,
    pub ty: Ty,
    pub size: u64,
    /// With any attributes and pragmas applied.
    pub align: u64,
}

impl Record {
    /// `None` if it is too large.
    pub fn lay_out(
        id: RecordId,
        members: &[Member],
        attributes: RecordAttributes,
        layouts: &impl Layouts,
    ) -> Option<Interned<Record>> {
        static TABLE: Interner<Record> = Interner::new();
        let mut fields = Vec::with_capacity(members.len());
        let mut align = u64::from(attributes.align.unwrap_or(1));
        let mut end = 0u64;
        for member in members {
            let offset = if id.is_union { 0 } else { end.checked_next_multiple_of(member.align)? };
            fields.push(Field {
                name: member.name,
                ty: member.ty,
                offset,
                align: member.align,
                ir_index: 0,
            });
            end = end.max(offset.checked_add(member.size)?);
            align = align.max(member.align);
        }
        let size =
            end.checked_next_multiple_of(align).filter(|&size| size <= layouts.max_size())?;
        let ir = ir_type(id, &mut fields, size, align, layouts);
        let (mut depth, mut has_const_part) = (1, false);
        let mut has_volatile_part = false;
        for member in members {
            let inner = match member.ty.innermost_element().shape() {
                Shape::Record(inner) => layouts.record(inner),
                _ => None,
            };
            depth = depth.max(1 + member.ty.depth() as u32 + inner.map_or(0, |it| it.depth));
            has_const_part |= member.ty.qualifiers.contains(Qualifiers::CONST)
                || inner.is_some_and(|it| it.has_const_part);
            has_volatile_part |= member.ty.qualifiers.contains(Qualifiers::VOLATILE)
                || inner.is_some_and(|it| it.has_volatile_part);
        }
        Some(Interned::new(
            &TABLE,
            Record {
                id,
                fields: fields.into(),
                size,
                align,
                ir,
                depth,
                has_const_part,
                has_volatile_part,
                may_alias: attributes.may_alias,
            },
        ))
    }
}

/// As clang makes it: packed only if it must be, and with padding only where alignment gives too little.
/// A union shows its most aligned member, and of those the largest.
fn ir_type(
    id: RecordId,
    fields: &mut [Field],
    size: u64,
    align: u64,
    layouts: &impl Layouts,
) -> Type {
    let layout = layouts.data_layout();
    let measure = |ty: Type| (layout.align(ty).unwrap_or(1), layout.alloc_size(ty).unwrap_or(0));
    let mut parts: Vec<(&mut Field, Type)> = fields
        .iter_mut()
        .map(|field| {
            let ty = layouts.memory_type(field.ty);
            (field, ty)
        })
        .collect();
    if id.is_union {
        parts = parts.into_iter().rev().max_by_key(|&(_, ty)| measure(ty)).into_iter().collect();
    }
    let natural = parts.iter().map(|&(_, ty)| measure(ty).0).max().unwrap_or(1);
    let is_misplaced =
        |(field, ty): &(&mut Field, Type)| !field.offset.is_multiple_of(measure(*ty).0);
    let packed = parts.iter().any(is_misplaced) || !size.is_multiple_of(natural) || natural > align;
    let mut types = Vec::new();
    let mut end = 0u64;
    for (field, ty) in parts {
        let (own_align, own_size) = measure(ty);
        if end.next_multiple_of(if packed { 1 } else { own_align }) != field.offset {
            types.push(padding(field.offset - end));
        }
        field.ir_index = types.len() as u32;
        types.push(ty);
        end = field.offset + own_size;
    }
    if end.next_multiple_of(if packed { 1 } else { natural }) != size {
        types.push(padding(size - end));
    }
    let name = id.name.map_or("anon".into(), |name| escape(name.bytes()));
    let stem = Symbol::new(&format!("{}.{name}", id.keyword()));
    let body = Type::new(TypeKind::Struct { fields: &types, packed });
    let named = Type::new(TypeKind::Named { stem, key: content_key(body) });
    named.define(body);
    named
}

fn padding(bytes: u64) -> Type {
    if bytes == 1 { Type::I8 } else { Type::array(Type::I8, bytes) }
}

/// The same in every process, as it reaches the disk cache.
fn content_key(body: Type) -> u128 {
    let mut text = String::new();
    let mut named = |text: &mut String, ty: Type| match ty.kind() {
        TypeKind::Named { stem, key } => {
            std::fmt::Write::write_fmt(text, format_args!("%{stem:?}#{key}"))
        }
        _ => Ok(()),
    };
    body.write(&mut text, &mut named).expect("writing to a string cannot fail");
    xxhash_rust::xxh3::xxh3_128(text.as_bytes())
}
