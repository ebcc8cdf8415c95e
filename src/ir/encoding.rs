//! The IR as bytes that mean the same in every process.
//!
//! Interned handles differ from one process to the next. Each is written out in full where a value
//! first uses it, and by its number among those afterwards.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::*;

/// Above what the reader accepts, and far below what the stack holds.
const MAX_DEPTH: u32 = 4096;

/// `None` if the value has a path that is not Unicode.
pub fn encode(value: &impl Serialize) -> Option<Vec<u8>> {
    TABLES.with_borrow_mut(Tables::clear);
    postcard::serialize_with_flavor(value, Bytes(Vec::with_capacity(1024))).ok()
}

/// postcard's own buffer calls `memcpy` for each number, and most are one byte.
struct Bytes(Vec<u8>);

impl postcard::ser_flavors::Flavor for Bytes {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            [a, b] => self.0.extend([a, b]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    Some(decode_first(bytes)?.0)
}

/// The value that `bytes` start with, and the bytes after it.
pub fn decode_first<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    TABLES.with_borrow_mut(Tables::clear);
    postcard::take_from_bytes(bytes).ok()
}

/// One of a few fixed texts. Under this name, serde does not try to borrow it.
pub type Word = &'static str;

/// For serde's `deserialize_with`.
pub fn word<'de, D: Deserializer<'de>>(from: D) -> Result<Word, D::Error> {
    Ok(Symbol::new(<&str>::deserialize(from)?).as_str())
}

/// For serde's `deserialize_with`, on a field through which a value may hold its own kind.
pub fn nested<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    deeper(|| T::deserialize(from))
}

fn deeper<T, E: Error>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let is_shallow = DEPTH.replace(DEPTH.get() + 1) < MAX_DEPTH;
    let result = if is_shallow { read() } else { Err(E::custom("too deep")) };
    DEPTH.set(DEPTH.get() - 1);
    result
}

thread_local! {
    // serde has no way to hand state to the parts of a value.
    static TABLES: RefCell<Tables> = RefCell::default();
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

#[derive(Default)]
pub struct Tables {
    symbols: Table<Symbol>,
    types: Table<Type>,
    sets: Table<Attributes>,
    signatures: Table<Signature>,
    nodes: Table<Arc<MdNode>>,
}

impl Tables {
    fn clear(&mut self) {
        self.symbols.clear();
        self.types.clear();
        self.sets.clear();
        self.signatures.clear();
        self.nodes.clear();
    }
}

pub struct Table<T> {
    written: FxHashMap<T, u32>,
    read: Vec<T>,
}

impl<T> Table<T> {
    fn clear(&mut self) {
        self.written.clear();
        self.read.clear();
    }
}

impl<T> Default for Table<T> {
    fn default() -> Table<T> {
        Table { written: FxHashMap::default(), read: Vec::new() }
    }
}

/// A value that is written once, however often it is used.
pub trait Shared: Clone + Eq + Hash + 'static {
    type Content: Serialize + DeserializeOwned;

    /// The commonest values, which every table starts with.
    const COMMON: &[Self] = &[];

    fn table(tables: &mut Tables) -> &mut Table<Self>;
    fn content(&self) -> Self::Content;
    fn of(content: Self::Content) -> Option<Self>;
}

/// For serde's `with`. A use is the value's number from 1, or 0 and the content.
pub(super) mod shared {
    use std::marker::PhantomData;

    use serde::de::{SeqAccess, Visitor};

    use super::*;

    #[inline]
    pub fn serialize<T: Shared, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
        let common = T::COMMON.iter().position(|it| it == value).map(|index| index as u32 + 1);
        let written =
            || TABLES.with_borrow_mut(|tables| T::table(tables).written.get(value).copied());
        match common.or_else(written) {
            Some(number) => (number,).serialize(out),
            None => first_use(value, out),
        }
    }

    #[cold]
    fn first_use<T: Shared, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
        let result = (0u32, value.content()).serialize(out);
        TABLES.with_borrow_mut(|tables| {
            let written = &mut T::table(tables).written;
            written.insert(value.clone(), (T::COMMON.len() + written.len()) as u32 + 1);
        });
        result
    }

    #[inline]
    pub fn deserialize<'de, T: Shared, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        from.deserialize_tuple(2, Use(PhantomData))
    }

    struct Use<T>(PhantomData<T>);

    impl<'de, T: Shared> Visitor<'de> for Use<T> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a number or a definition")
        }

        #[inline]
        fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<T, A::Error> {
            let value = match parts.next_element::<u32>()?.and_then(|n| n.checked_sub(1)) {
                Some(index) => T::COMMON.get(index as usize).cloned().or_else(|| {
                    let index = index as usize - T::COMMON.len();
                    TABLES.with_borrow_mut(|tables| T::table(tables).read.get(index).cloned())
                }),
                None => {
                    let content = deeper(|| parts.next_element());
                    let value = content?.and_then(T::of);
                    TABLES.with_borrow_mut(|tables| T::table(tables).read.extend(value.clone()));
                    value
                }
            };
            value.ok_or_else(|| A::Error::custom("invalid IR"))
        }
    }
}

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

serde_as_shared!(Symbol, Type, Attributes, Signature);

impl Shared for Symbol {
    type Content = Cow<'static, str>;

    fn table(tables: &mut Tables) -> &mut Table<Symbol> {
        &mut tables.symbols
    }

    fn content(&self) -> Cow<'static, str> {
        self.as_str().into()
    }

    fn of(text: Cow<'static, str>) -> Option<Symbol> {
        Some(Symbol::new(&text))
    }
}

impl Shared for Attributes {
    type Content = Cow<'static, [Attribute]>;

    fn table(tables: &mut Tables) -> &mut Table<Attributes> {
        &mut tables.sets
    }

    fn content(&self) -> Self::Content {
        self.list().into()
    }

    fn of(list: Self::Content) -> Option<Attributes> {
        Some(Attributes::new(&list))
    }
}

impl Shared for Signature {
    type Content = SignatureData;

    fn table(tables: &mut Tables) -> &mut Table<Signature> {
        &mut tables.signatures
    }

    fn content(&self) -> SignatureData {
        self.data()
    }

    fn of(data: SignatureData) -> Option<Signature> {
        Some(data.intern())
    }
}

impl Shared for Arc<MdNode> {
    type Content = (NodeKind, bool, Box<[Symbol]>, Box<[Md]>);

    fn table(tables: &mut Tables) -> &mut Table<Self> {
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

impl Shared for Type {
    type Content = TypeContent;

    const COMMON: &[Type] = &[Type::I32, Type::VOID, Type::opaque_pointer(0), Type::I64];

    fn table(tables: &mut Tables) -> &mut Table<Type> {
        &mut tables.types
    }

    fn content(&self) -> TypeContent {
        use TypeContent::*;
        match self.kind() {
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
        }
    }

    fn of(content: TypeContent) -> Option<Type> {
        use TypeContent::*;
        Some(Type::new(match content {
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
        }))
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
