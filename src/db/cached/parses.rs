//! Keeping a batch's parses for later batches.

use std::sync::Arc;

use super::FunctionCache;
use crate::cache::{BUILD, Key, Kind};
use crate::front::llvm::{ParseStore, StoredParse, TextKey};
use crate::ir::Function;

impl ParseStore for FunctionCache {
    fn expect(&self, keys: &mut dyn Iterator<Item = TextKey>) {
        let _span = tracing::info_span!("cache", what = "parses").entered();
        self.cache().read_ahead(keys.map(parse_key).collect());
    }

    fn get(&self, key: TextKey) -> Option<(Arc<Function>, StoredParse)> {
        let _span = tracing::info_span!("cache", what = "parses").entered();
        self.restore(&self.cache().get_bytes(parse_key(key))?)
    }

    fn put(&self, key: TextKey, function: &Arc<Function>, stored: &StoredParse) {
        let _span = tracing::info_span!("cache", what = "parses").entered();
        self.store(parse_key(key), Kind::Analysis, function, stored);
    }
}

fn parse_key(text: TextKey) -> Key {
    Key::of(&("parse", BUILD, text))
}
