//! Tells apart the structs that have the same stem and content.
//!
//! Each gets a serial number, which never shows in the output. An edit may swap the names of two
//! such structs, so the number does not follow the name from one revision to the next. It follows
//! the struct's first user, which then need not be compiled again.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Item, ItemKind};
use super::{global_token, name_in};
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::ir::Symbol;

pub struct NamedType {
    pub name: Symbol,
    /// The digest of its stem and content.
    pub content: u128,
}

/// The named types of one revision, and the serial number of each.
#[derive(Default)]
pub struct TypeSerials {
    text: Arc<Vec<u8>>,
    items: Arc<Vec<Item>>,
    types: Vec<NamedType>,
    serials: Vec<u32>,
}

/// What a type is recognised by in the next revision.
#[derive(PartialEq, Eq, Hash)]
struct TypeIdentity {
    content: u128,
    /// The first global or type that mentions it. Looked for only if the content is ambiguous.
    first_user: Option<Symbol>,
}

impl TypeSerials {
    pub fn get(&self, index: usize) -> u32 {
        self.serials[index]
    }

    /// Numbers the `types` of a new text. Those that this revision has too keep their numbers.
    pub fn next_revision(
        &self,
        text: &Arc<Vec<u8>>,
        items: &Arc<Vec<Item>>,
        types: Vec<NamedType>,
    ) -> TypeSerials {
        let mut next =
            TypeSerials { text: text.clone(), items: items.clone(), types, serials: Vec::new() };
        let mut ambiguous = self.repeated_contents();
        ambiguous.extend(next.repeated_contents());

        // Each list is reversed, so that its numbers are popped in their old order.
        let mut old_serials = FxHashMap::<TypeIdentity, Vec<u32>>::default();
        for (identity, &serial) in self.identities(&ambiguous).into_iter().zip(&self.serials).rev()
        {
            old_serials.entry(identity).or_default().push(serial);
        }
        let identities = next.identities(&ambiguous);
        let kept: Vec<Option<u32>> =
            identities.iter().map(|identity| old_serials.get_mut(identity)?.pop()).collect();
        next.serials = fill_gaps(&next.types, &kept);
        next
    }

    fn repeated_contents(&self) -> FxHashSet<u128> {
        let mut seen = FxHashSet::default();
        let mut repeated = FxHashSet::default();
        for ty in &self.types {
            if !seen.insert(ty.content) {
                repeated.insert(ty.content);
            }
        }
        repeated
    }

    fn identities(&self, ambiguous: &FxHashSet<u128>) -> Vec<TypeIdentity> {
        let mut identities = Vec::with_capacity(self.types.len());
        let mut sought = FxHashMap::default();
        for (index, &NamedType { name, content }) in self.types.iter().enumerate() {
            identities.push(TypeIdentity { content, first_user: None });
            if ambiguous.contains(&content) && name.as_str().contains('.') {
                sought.insert(name, index);
            }
        }
        for item in self.items.iter() {
            if sought.is_empty() {
                break;
            }
            for name in dotted_names(&self.text, item) {
                if let Some(index) = sought.remove(&name) {
                    identities[index].first_user = item_name(&self.text, item);
                }
            }
        }
        identities
    }
}

/// Gives each type that has `kept` no number the lowest that is free for its content.
fn fill_gaps(types: &[NamedType], kept: &[Option<u32>]) -> Vec<u32> {
    let pairs = || types.iter().map(|ty| ty.content).zip(kept.iter().copied());
    let mut taken: FxHashSet<(u128, u32)> =
        pairs().filter_map(|(content, serial)| Some((content, serial?))).collect();
    let mut lowest_free = FxHashMap::<u128, u32>::default();
    let mut take_lowest = |content| {
        let serial = lowest_free.entry(content).or_default();
        while !taken.insert((content, *serial)) {
            *serial += 1;
        }
        *serial
    };
    pairs().map(|(content, serial)| serial.unwrap_or_else(|| take_lowest(content))).collect()
}

/// Each `%a.b` in an item but its own name. Front ends put a dot in the names of types, and seldom
/// in those of values.
fn dotted_names(text: &[u8], item: &Item) -> impl Iterator<Item = Symbol> {
    let start = item.span.start + 1;
    let end = item.span.end;
    memchr::memchr_iter(b'%', &text[start..end]).filter_map(move |offset| {
        let sigil = start + offset;
        if text.get(sigil + 1).is_some_and(u8::is_ascii_digit) {
            return None;
        }
        let token = Lexer::new(text, sigil..end).next_token();
        let is_dotted = token.kind == Kind::Local && text[token.span()].contains(&b'.');
        is_dotted.then(|| name_in(text, token))
    })
}

fn item_name(text: &[u8], item: &Item) -> Option<Symbol> {
    let token = match item.kind {
        ItemKind::Function => global_token(text, item),
        _ => Lexer::new(text, item.span.clone()).next(),
    };
    Some(name_in(text, token?))
}
