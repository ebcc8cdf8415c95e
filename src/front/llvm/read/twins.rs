//! Tells apart the structs that have the same stem and content.
//!
//! Each twin has a serial number, which follows its first user from one revision to the next and
//! never shows in the output.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::global_token;
use super::split::{Item, ItemKind};
use crate::front::llvm::lexer::{Kind, Lexer};
use crate::front::llvm::parse::symbol_of;
use crate::ir::Symbol;

/// The named types of one revision.
#[derive(Default)]
pub struct Twins {
    pub text: Arc<Vec<u8>>,
    pub items: Arc<Vec<Item>>,
    /// Each type's name, and the digest of its stem and content.
    pub types: Vec<(Symbol, u128)>,
    pub serials: Vec<u32>,
}

impl Twins {
    /// Fills in the serial numbers, keeping those of the `previous` revision.
    pub fn number(&mut self, previous: &Twins) {
        let contested: FxHashSet<u128> = self.repeated().chain(previous.repeated()).collect();
        let mut known = FxHashMap::<_, Vec<u32>>::default();
        for (identity, &serial) in
            previous.identities(&contested).into_iter().zip(&previous.serials).rev()
        {
            known.entry(identity).or_default().push(serial);
        }
        let identities = self.identities(&contested);
        let kept: Vec<Option<u32>> =
            identities.iter().map(|identity| known.get_mut(identity)?.pop()).collect();
        let mut taken: FxHashSet<(u128, u32)> = identities
            .iter()
            .zip(&kept)
            .filter_map(|(identity, &serial)| Some((identity.0, serial?)))
            .collect();
        let mut lowest_free = FxHashMap::<u128, u32>::default();
        let mut fresh = |content| {
            let next = lowest_free.entry(content).or_default();
            while !taken.insert((content, *next)) {
                *next += 1;
            }
            *next
        };
        self.serials = identities
            .iter()
            .zip(kept)
            .map(|(identity, serial)| serial.unwrap_or_else(|| fresh(identity.0)))
            .collect();
    }

    fn repeated(&self) -> impl Iterator<Item = u128> {
        let mut seen = FxHashSet::default();
        self.types.iter().map(|ty| ty.1).filter(move |&content| !seen.insert(content))
    }

    /// Each type's content and, if that is contested, the first global or type that mentions it.
    fn identities(&self, contested: &FxHashSet<u128>) -> Vec<(u128, Option<Symbol>)> {
        let text = &self.text[..];
        let mut identities: Vec<_> = self.types.iter().map(|ty| (ty.1, None)).collect();
        let mut open: FxHashMap<Symbol, usize> = self
            .types
            .iter()
            .zip(0..)
            .filter(|(ty, _)| contested.contains(&ty.1))
            .map(|(ty, index)| (ty.0, index))
            .collect();
        open.retain(|name, _| name.as_str().contains('.'));
        for item in self.items.iter() {
            if open.is_empty() {
                break;
            }
            let body = item.span.start + 1..item.span.end;
            for at in memchr::memchr_iter(b'%', &text[body.clone()]).map(|at| body.start + at) {
                if text.get(at + 1).is_some_and(u8::is_ascii_digit) {
                    continue;
                }
                let token = Lexer::new(text, at..body.end).next_token();
                let name = &text[token.span()][1..];
                // Front ends put a dot in the names of types, and seldom in those of values.
                if token.kind == Kind::Local
                    && name.contains(&b'.')
                    && let Some(index) = open.remove(&symbol_of(name))
                {
                    let user = match item.kind {
                        ItemKind::Function => global_token(text, item),
                        _ => Lexer::new(text, item.span.clone()).next(),
                    };
                    identities[index].1 = user.map(|user| symbol_of(&text[user.span()][1..]));
                }
            }
        }
        identities
    }
}
