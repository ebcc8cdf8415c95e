//! What each kind of handle stands for.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::shared::{self, SharedTable, SharedTables, WrittenOnce};
use crate::ir::shader::{Declaration, ShaderOpData};
use crate::ir::*;

macro_rules! serde_as_shared {
    ($($name:ty),*) => {$(
        impl Serialize for $name {
            #[inline]
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                shared::serialize(self, out)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            #[inline]
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                shared::deserialize(from)
            }
        }
    )*};
}

serde_as_shared!(Symbol, Type, Attributes, Signature, ShaderOp);

impl WrittenOnce for Symbol {
    type Content = Cow<'static, str>;

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Symbol> {
        &mut tables.symbols
    }

    fn content(&self) -> Cow<'static, str> {
        self.as_str().into()
    }

    fn of(text: Cow<'static, str>) -> Option<Symbol> {
        Some(Symbol::new(&text))
    }
}

impl WrittenOnce for Attributes {
    type Content = Cow<'static, [Attribute]>;

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Attributes> {
        &mut tables.sets
    }

    fn content(&self) -> Self::Content {
        self.list().into()
    }

    fn of(list: Self::Content) -> Option<Attributes> {
        Some(Attributes::new(&list))
    }
}

impl WrittenOnce for Signature {
    type Content = SignatureData;

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Signature> {
        &mut tables.signatures
    }

    fn content(&self) -> SignatureData {
        self.data()
    }

    fn of(data: SignatureData) -> Option<Signature> {
        Some(data.intern())
    }
}

impl WrittenOnce for ShaderOp {
    type Content = ShaderOpData;

    fn table(tables: &mut SharedTables) -> &mut SharedTable<ShaderOp> {
        &mut tables.shader_ops
    }

    fn content(&self) -> ShaderOpData {
        (**self).clone()
    }

    fn of(data: ShaderOpData) -> Option<ShaderOp> {
        Some(data.intern())
    }
}

impl WrittenOnce for Arc<MdNode> {
    type Content = (NodeKind, bool, Box<[Symbol]>, Box<[Md]>);

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Self> {
        &mut tables.nodes
    }

    fn content(&self) -> Self::Content {
        (self.kind, self.distinct, self.fields().into(), self.operands().into())
    }

    fn of((kind, distinct, fields, operands): Self::Content) -> Option<Self> {
        Some(Arc::new(MdNode::new(kind, distinct, fields, operands)))
    }
}

/// A [`TypeKind`] that owns its lists. A named struct has no fields here: its key decides them, and
/// the module that uses it defines it.
#[derive(Serialize, Deserialize)]
pub enum TypeContent {
    Simple(Simple),
    Int(u32),
    Pointer(u32, Option<Type>),
    Vector(Type, u32, bool),
    Array(Type, u64),
    Struct(Vec<Type>, bool),
    Named(Symbol, u128),
    Function(Type, Vec<Type>, bool),
    Target(Symbol, Vec<Type>, Vec<u32>),
}

impl WrittenOnce for Type {
    type Content = (TypeContent, Option<Declaration>);

    const COMMON: &[Type] = &[Type::I32, Type::VOID, Type::opaque_pointer(0), Type::I64];

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Type> {
        &mut tables.types
    }

    fn content(&self) -> Self::Content {
        use TypeContent::*;
        let kind = match self.kind() {
            TypeKind::Simple(simple) => Simple(simple),
            TypeKind::Int(width) => Int(width),
            TypeKind::Pointer { space, pointee } => Pointer(space, pointee),
            TypeKind::Vector { element, lanes, scalable } => Vector(element, lanes, scalable),
            TypeKind::Array { element, length } => Array(element, length),
            TypeKind::Struct { fields, packed } => Struct(fields.into(), packed),
            TypeKind::Named { stem, key } => Named(stem, key),
            TypeKind::Function { result, params, variadic } => {
                Function(result, params.into(), variadic)
            }
            TypeKind::Target { name, types, ints } => Target(name, types.into(), ints.into()),
        };
        (kind, self.declaration().cloned())
    }

    fn of((content, declaration): Self::Content) -> Option<Type> {
        use TypeContent::*;
        let kind = match content {
            Simple(simple) => TypeKind::Simple(simple),
            Int(width @ 1..=MAX_INT_WIDTH) => TypeKind::Int(width),
            Pointer(space @ ..=MAX_ADDRESS_SPACE, pointee) => TypeKind::Pointer { space, pointee },
            Int(_) | Pointer(..) => return None,
            Vector(element, lanes, scalable) => TypeKind::Vector { element, lanes, scalable },
            Array(element, length) => TypeKind::Array { element, length },
            Struct(ref fields, packed) => TypeKind::Struct { fields, packed },
            Named(stem, key) => TypeKind::Named { stem, key },
            Function(result, ref params, variadic) => {
                TypeKind::Function { result, params, variadic }
            }
            Target(name, ref types, ref ints) => TypeKind::Target { name, types, ints },
        };
        Some(match declaration {
            Some(declaration) => Type::declared(kind, &declaration),
            None => Type::new(kind),
        })
    }
}

impl Serialize for SyncScope {
    #[inline]
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(out)
    }
}

impl<'de> Deserialize<'de> for SyncScope {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<SyncScope, D::Error> {
        let scope = Option::deserialize(from)?.map_or(Some(SyncScope::default()), SyncScope::new);
        scope.ok_or_else(|| D::Error::custom("too many scopes"))
    }
}
