//! The texts that stand in for files on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use crate::toolchain::normalized;

pub type Text = Arc<Vec<u8>>;

#[derive(Clone, Default)]
pub struct Unsaved(BTreeMap<PathBuf, Text>);

impl Unsaved {
    pub fn get(&self, path: &Path) -> Option<&Text> {
        self.0.get(&normalized(path))
    }

    pub fn insert(&mut self, path: &Path, text: Text) {
        self.0.insert(normalized(path), text);
    }

    pub fn remove(&mut self, path: &Path) {
        self.0.remove(&normalized(path));
    }

    pub fn list(&self) -> Vec<(&Path, &[u8])> {
        self.0.iter().map(|(path, text)| (path.as_path(), text.as_slice())).collect()
    }
}
