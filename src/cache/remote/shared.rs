//! How a [`Cache`] looks in the remote one.
//!
//! An entry that never changes is copied. A list does change, so its owner merges the two versions.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::cache::{Cache, Key, Kind};
use crate::ir::encoding;

impl Cache {
    pub fn has_remote(&self) -> bool {
        self.options.remote.is_some()
    }

    /// The local value, or else the remote one.
    pub fn get_shared(&self, key: Key, kind: Kind) -> Option<Vec<u8>> {
        self.get_bytes(key).or_else(|| {
            let (_, sealed) = self.download(vec![key]).pop()?;
            let value = key.unseal(&sealed);
            self.keep(key, kind, Arc::new(sealed));
            value
        })
    }

    /// Copies the entries that only the remote cache has, in one round.
    pub fn fetch(&self, keys: Vec<Key>, kind: Kind) {
        let mut missing = Vec::new();
        for key in keys {
            if self.sealed(key).is_none_or(|sealed| key.packed(&sealed).is_none()) {
                missing.push(key);
            }
        }
        for (key, sealed) in self.download(missing) {
            self.keep(key, kind, Arc::new(sealed));
        }
    }

    /// The remote versions of lists, in one round.
    pub fn remote_lists<T: DeserializeOwned>(&self, keys: Vec<Key>) -> Vec<(Key, Vec<T>)> {
        let decode =
            |(key, sealed): (Key, Vec<u8>)| Some((key, encoding::decode(&key.unseal(&sealed)?)?));
        self.download(keys).into_iter().filter_map(decode).collect()
    }

    fn download(&self, keys: Vec<Key>) -> Vec<(Key, Vec<u8>)> {
        self.options.remote.as_ref().map(|remote| remote.download(keys)).unwrap_or_default()
    }
}
