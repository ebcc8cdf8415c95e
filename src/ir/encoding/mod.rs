//! The IR as bytes that mean the same in every process.
//!
//! Interned handles differ from one process to the next. Each is written out in full where a value
//! first uses it, and by its number among those afterwards.

mod handles;
pub(super) mod shared;

use std::cell::Cell;

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};

use super::Symbol;

/// Above what the reader accepts, and far below what the stack holds.
const MAX_DEPTH: u32 = 4096;

/// `None` if the value has a path that is not Unicode.
pub fn encode(value: &impl Serialize) -> Option<Vec<u8>> {
    shared::restart();
    postcard::serialize_with_flavor(value, ByteBuffer(Vec::with_capacity(1024))).ok()
}

/// postcard's own buffer calls `memcpy` for each number, and most are one byte.
struct ByteBuffer(Vec<u8>);

impl postcard::ser_flavors::Flavor for ByteBuffer {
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
    decode_first(bytes).map(|(value, _)| value)
}

/// The value that `bytes` start with, and the bytes after it.
pub fn decode_first<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    shared::restart();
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

/// Runs `read` one level down, and fails before damaged bytes can overflow the stack.
fn deeper<T, E: Error>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
    let is_shallow = DEPTH.replace(DEPTH.get() + 1) < MAX_DEPTH;
    let result = if is_shallow { read() } else { Err(E::custom("too deep")) };
    DEPTH.set(DEPTH.get() - 1);
    result
}
