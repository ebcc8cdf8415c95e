//! Files on disk, and the texts that stand in for them.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use crate::toolchain::normalized;

pub type Text = Arc<Vec<u8>>;

#[derive(Clone, Default)]
pub struct Unsaved(BTreeMap<PathBuf, Text>);

impl Unsaved {
    pub fn get(&self, path: &Path) -> Option<&Text> {
        // Normalising asks the system for the current folder.
        if self.0.is_empty() { None } else { self.0.get(&normalized(path)) }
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

/// When a file last changed, since 1970. Unlike the time of modification this cannot be set, and it
/// also moves when a file is renamed into place.
pub fn last_change(file: &Metadata) -> Option<Duration> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Some(Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?))
    }
    #[cfg(not(unix))]
    file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()
}
