//! Keys, and the form in which a value is stored under one.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::ir::encoding;

/// The version and a digest of the sources. Builds that differ in it share no results.
pub const BUILD: &str = env!("RESPIN_BUILD");

const CHECKSUM_BYTES: usize = 16;

/// A BLAKE3 digest.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub [u8; 32]);

impl Key {
    pub fn of_bytes(bytes: &[u8]) -> Key {
        Key(blake3::hash(bytes).into())
    }

    /// # Panics
    ///
    /// If `value` has a `Path`, which may not be Unicode. Give its `OsStr`.
    pub fn of(value: &impl Serialize) -> Key {
        Key::of_bytes(&encoding::encode(value).expect("a key has no path"))
    }

    /// The key of settings in this build. As `Debug` is derived, no new setting can be forgotten.
    pub fn of_settings(settings: &impl fmt::Debug) -> Key {
        Key::of_bytes(format!("{BUILD} {settings:?}").as_bytes())
    }

    /// Compresses a value, and adds a checksum that ties it to this key.
    pub(super) fn seal(self, value: &[u8]) -> Vec<u8> {
        let mut sealed = lz4_flex::block::compress_prepend_size(value);
        sealed.extend(self.checksum(&sealed));
        sealed
    }

    /// `None` if the bytes are damaged, or belong to another key.
    pub(super) fn unseal(self, sealed: &[u8]) -> Option<Vec<u8>> {
        let (size, block) = lz4_flex::block::uncompressed_size(self.packed(sealed)?).ok()?;
        // One byte of LZ4 stands for at most 255.
        if size / 255 > block.len() {
            return None;
        }
        lz4_flex::block::decompress(block, size).ok()
    }

    /// A fuzzer cannot guess checksums.
    #[cfg(fuzzing)]
    pub fn unseal_unchecked(self, packed: &[u8]) -> Option<Vec<u8>> {
        self.unseal(packed).or_else(|| self.unseal(&[packed, &self.checksum(packed)].concat()))
    }

    /// The part before the checksum, if that holds.
    pub(super) fn packed(self, sealed: &[u8]) -> Option<&[u8]> {
        let (packed, checksum) = sealed.split_last_chunk::<CHECKSUM_BYTES>()?;
        (*checksum == self.checksum(packed)).then_some(packed)
    }

    fn checksum(self, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
        let mut hasher = Xxh3Default::new();
        hasher.update(&self.0);
        hasher.update(bytes);
        hasher.digest128().to_le_bytes()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}
