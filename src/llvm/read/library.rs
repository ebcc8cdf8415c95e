//! Functions that were parsed for other modules.
//!
//! Permutations of a shader repeat most of their text, but number its metadata and attribute groups
//! differently. So a function is found by its text with those numbers counted from their first use.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::globals::Entry;
use crate::ir::{Module, Symbol};
use crate::recent::Recent;

const BYTES: u64 = 32 << 20;

/// What the readers of a batch share.
pub struct Library(Recent<(Symbol, u128), Arc<(Entry, Numbers)>>);

/// The distinct numbers after `!`, and those after `#`, in the order of their first use.
type Numbers = [Vec<u32>; 2];

/// The search for one function.
pub(super) struct Search<'a> {
    library: &'a Library,
    key: (Symbol, u128),
    numbers: Numbers,
    text_length: usize,
}

impl Default for Library {
    fn default() -> Library {
        Library(Recent::new(BYTES))
    }
}

impl Library {
    /// A digest of all in a module's preamble that a parse or its verdict may depend on.
    pub(super) fn settings(module: &Module) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        (&module.target, module.hidden_lines).hash(&mut hasher);
        hasher.finish()
    }

    pub(super) fn search(&self, settings: u64, name: Symbol, text: &[u8]) -> Option<Search<'_>> {
        let (digest, numbers) = digest(text, settings)?;
        Some(Search { library: self, key: (name, digest), numbers, text_length: text.len() })
    }
}

impl Search<'_> {
    /// The entry with this text's numbers. Whether they still mean the same is left to check.
    pub fn found(&self) -> Option<Entry> {
        let known = self.library.0.get(&self.key)?;
        let mut entry = known.0.clone();
        if known.1 != self.numbers {
            let pairs = |kind: usize| known.1[kind].iter().copied().zip(self.numbers[kind].clone());
            entry.renumber(&pairs(0).collect(), &pairs(1).collect())?;
        }
        Some(entry)
    }

    pub fn keep(self, entry: &Entry) {
        // A parsed function is a little larger than its text.
        let bytes = 1024 + self.text_length * 5 / 4;
        self.library.0.insert(self.key, Arc::new((entry.clone(), self.numbers)), bytes);
    }
}

/// `None` if a number is too large.
fn digest(text: &[u8], seed: u64) -> Option<(u128, Numbers)> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
    let (mut numbers, mut places) = <(Numbers, [FxHashMap<u32, u32>; 2])>::default();
    BUFFER
        .with_borrow_mut(|plain| {
            plain.clear();
            let mut done = 0;
            for at in memchr::memchr2_iter(b'!', b'#', text) {
                let (mut end, mut number) = (at + 1, 0u32);
                while let Some(digit @ b'0'..=b'9') = text.get(end) {
                    number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
                    end += 1;
                }
                if end > at + 1 {
                    let kind = usize::from(text[at] == b'#');
                    let place = *places[kind].entry(number).or_insert_with(|| {
                        numbers[kind].push(number);
                        numbers[kind].len() as u32
                    });
                    plain.extend_from_slice(&text[done..=at]);
                    // No other text has a digit here.
                    plain.push(b'0');
                    plain.extend_from_slice(&place.to_le_bytes());
                    done = end;
                }
            }
            plain.extend_from_slice(&text[done..]);
            Some(xxh3_128_with_seed(plain, seed))
        })
        .map(|digest| (digest, numbers))
}
