//! Recognising a global's text whatever the numbers of its metadata and attribute groups.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

/// The parser accepts every number of this length. A longer one is left for it to judge.
const MAX_DIGITS: usize = 9;

/// The distinct numbers after `!`, and those after `#`, in the order of their first use.
pub type Numbers = [Vec<u32>; 2];

/// A digest of the text with its numbers counted from their first use; `None` if one is too long.
pub fn digest(text: &[u8], seed: u64) -> Option<(u128, Numbers)> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::default());
    let (mut numbers, mut places) = <(Numbers, [FxHashMap<u32, u32>; 2])>::default();
    BUFFER
        .with_borrow_mut(|plain| {
            plain.clear();
            let mut done = 0;
            for at in memchr::memchr2_iter(b'!', b'#', text) {
                let (number, length) = leading_number(&text[at + 1..])?;
                if length > 0 {
                    let kind = usize::from(text[at] == b'#');
                    let place = *places[kind].entry(number).or_insert_with(|| {
                        numbers[kind].push(number);
                        numbers[kind].len() as u32
                    });
                    plain.extend_from_slice(&text[done..=at]);
                    // No other text has a digit here.
                    plain.push(b'0');
                    plain.extend_from_slice(&place.to_le_bytes());
                    done = at + 1 + length;
                }
            }
            plain.extend_from_slice(&text[done..]);
            Some(xxh3_128_with_seed(plain, seed))
        })
        .map(|digest| (digest, numbers))
}

/// If two texts differ only in metadata numbers, and consistently, the new number of each.
pub fn renumbering(mut before: &[u8], mut now: &[u8]) -> Option<FxHashMap<u32, u32>> {
    fn number(text: &mut &[u8]) -> Option<u32> {
        let (number, length) = leading_number(text).filter(|found| found.1 > 0)?;
        *text = &text[length..];
        Some(number)
    }
    let mut numbers = FxHashMap::default();
    while let Some(at) = memchr::memchr(b'!', before) {
        (before.split_off(..=at)? == now.split_off(..=at)?).then_some(())?;
        if before.first().is_some_and(u8::is_ascii_digit) {
            let (old, new) = (number(&mut before)?, number(&mut now)?);
            (*numbers.entry(old).or_insert(new) == new).then_some(())?;
        }
    }
    (before == now).then_some(numbers)
}

/// The value and the count of the digits that `text` starts with; `None` if there are too many.
#[inline]
fn leading_number(text: &[u8]) -> Option<(u32, usize)> {
    let (mut number, mut length) = (0u32, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(length) {
        number = number.wrapping_mul(10).wrapping_add((digit - b'0').into());
        length += 1;
    }
    (length <= MAX_DIGITS).then_some((number, length))
}
