//! Values that are written in full where they are first used, for serde's `with`.
//!
//! A use is the value's number from 1, or 0 and the content.

use std::cell::RefCell;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use super::deeper;
use crate::ir::{Attributes, MdNode, ShaderOp, Signature, Symbol, Type};

thread_local! {
    // serde has no way to hand state to the parts of a value.
    static TABLES: RefCell<SharedTables> = RefCell::default();
}

/// Forgets what the last value used.
pub(super) fn restart() {
    TABLES.with_borrow_mut(SharedTables::clear);
}

#[derive(Default)]
pub struct SharedTables {
    pub(super) symbols: SharedTable<Symbol>,
    pub(super) types: SharedTable<Type>,
    pub(super) sets: SharedTable<Attributes>,
    pub(super) signatures: SharedTable<Signature>,
    pub(super) shader_ops: SharedTable<ShaderOp>,
    pub(super) nodes: SharedTable<Arc<MdNode>>,
}

impl SharedTables {
    fn clear(&mut self) {
        self.symbols.clear();
        self.types.clear();
        self.sets.clear();
        self.signatures.clear();
        self.shader_ops.clear();
        self.nodes.clear();
    }
}

pub struct SharedTable<T> {
    written: FxHashMap<T, u32>,
    read: Vec<T>,
}

impl<T> SharedTable<T> {
    fn clear(&mut self) {
        self.written.clear();
        self.read.clear();
    }
}

impl<T> Default for SharedTable<T> {
    fn default() -> SharedTable<T> {
        SharedTable { written: FxHashMap::default(), read: Vec::new() }
    }
}

/// A value that is written once, however often it is used.
pub trait WrittenOnce: Clone + Eq + Hash + 'static {
    type Content: Serialize + DeserializeOwned;

    /// The commonest values, which every table starts with.
    const COMMON: &[Self] = &[];

    fn table(tables: &mut SharedTables) -> &mut SharedTable<Self>;
    fn content(&self) -> Self::Content;
    fn of(content: Self::Content) -> Option<Self>;
}

#[inline]
pub fn serialize<T: WrittenOnce, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
    let common = T::COMMON.iter().position(|it| it == value).map(|index| index as u32 + 1);
    let written = || TABLES.with_borrow_mut(|tables| T::table(tables).written.get(value).copied());
    match common.or_else(written) {
        Some(number) => (number,).serialize(out),
        None => first_use(value, out),
    }
}

#[cold]
fn first_use<T: WrittenOnce, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
    let result = (0u32, value.content()).serialize(out);
    TABLES.with_borrow_mut(|tables| {
        let written = &mut T::table(tables).written;
        written.insert(value.clone(), (T::COMMON.len() + written.len()) as u32 + 1);
    });
    result
}

#[inline]
pub fn deserialize<'de, T: WrittenOnce, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    from.deserialize_tuple(2, UseVisitor(PhantomData))
}

struct UseVisitor<T>(PhantomData<T>);

impl<'de, T: WrittenOnce> Visitor<'de> for UseVisitor<T> {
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
