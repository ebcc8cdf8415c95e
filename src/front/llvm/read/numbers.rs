//! Recognising a global's text whatever the numbers of its metadata and attribute groups.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// The parser accepts every number of this length. A longer one is left for it to judge.
const MAX_DIGITS: usize = 9;

/// The distinct numbers in a text, in the order of their first use.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UsedNumbers {
    /// Those after `!`.
    nodes: Vec<u32>,
    /// Those after `#`.
    groups: Vec<u32>,
}

/// The new number for each old one.
#[derive(Default)]
pub struct Renumbering {
    pub nodes: FxHashMap<u32, u32>,
    pub groups: FxHashMap<u32, u32>,
}

impl UsedNumbers {
    /// What turns this text into another with the same [`digest`].
    pub fn renumbering_to(&self, new: &UsedNumbers) -> Renumbering {
        let pairs =
            |old: &[u32], new: &[u32]| old.iter().copied().zip(new.iter().copied()).collect();
        Renumbering {
            nodes: pairs(&self.nodes, &new.nodes),
            groups: pairs(&self.groups, &new.groups),
        }
    }
}

/// Counts numbers from their first use.
#[derive(Default)]
struct FirstUses {
    in_order: Vec<u32>,
    ranks: FxHashMap<u32, u32>,
}

impl FirstUses {
    #[inline]
    fn rank(&mut self, number: u32) -> u32 {
        *self.ranks.entry(number).or_insert_with(|| {
            self.in_order.push(number);
            self.in_order.len() as u32
        })
    }
}

/// A digest of the text with its numbers counted from their first use; `None` if one is too long.
pub fn digest(text: &[u8], seed: u64) -> Option<(u128, UsedNumbers)> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
    BUFFER.with_borrow_mut(|canonical| {
        canonical.clear();
        let numbers = write_canonical(text, canonical)?;
        Some((xxh3_128_with_seed(canonical, seed), numbers))
    })
}

/// Copies `text`, with each number's rank in its place.
fn write_canonical(text: &[u8], canonical: &mut Vec<u8>) -> Option<UsedNumbers> {
    let mut nodes = FirstUses::default();
    let mut groups = FirstUses::default();
    let mut copied = 0;
    for sigil in memchr::memchr2_iter(b'!', b'#', text) {
        let (number, length) = leading_number(&text[sigil + 1..])?;
        if length == 0 {
            continue;
        }
        let uses = if text[sigil] == b'#' { &mut groups } else { &mut nodes };
        canonical.extend_from_slice(&text[copied..=sigil]);
        // No other text has a digit here.
        canonical.push(b'0');
        canonical.extend_from_slice(&uses.rank(number).to_le_bytes());
        copied = sigil + 1 + length;
    }
    canonical.extend_from_slice(&text[copied..]);
    Some(UsedNumbers { nodes: nodes.in_order, groups: groups.in_order })
}

/// If two texts differ only in metadata numbers, and consistently, the new number of each.
pub fn node_renumbering(mut before: &[u8], mut now: &[u8]) -> Option<Renumbering> {
    let mut renumbering = Renumbering::default();
    while let Some(sigil) = memchr::memchr(b'!', before) {
        if before.split_off(..=sigil)? != now.split_off(..=sigil)? {
            return None;
        }
        if before.first().is_some_and(u8::is_ascii_digit) {
            let old = take_number(&mut before)?;
            let new = take_number(&mut now)?;
            if *renumbering.nodes.entry(old).or_insert(new) != new {
                return None;
            }
        }
    }
    (before == now).then_some(renumbering)
}

fn take_number(text: &mut &[u8]) -> Option<u32> {
    let (number, length) = leading_number(text)?;
    *text = &text[length..];
    (length > 0).then_some(number)
}

/// The value and the count of the digits that `text` starts with; `None` if there are too many.
#[inline]
fn leading_number(text: &[u8]) -> Option<(u32, usize)> {
    let mut number = 0u32;
    let mut length = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
        length += 1;
    }
    (length <= MAX_DIGITS).then_some((number, length))
}
