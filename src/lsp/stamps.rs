//! Noticing that files changed on disk, by asking. That works with any editor and file system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::driver::last_change;

/// File times come from a coarse clock, so two writes this close may get the same.
const TICK: Duration = Duration::from_millis(20);

/// For each file, what it was like before it was read.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    Missing,
    Present {
        length: u64,
        changed: SystemTime,
    },
    /// It changed about when it was read, so that it may have been read either way.
    Unsure,
}

impl Stamps {
    /// Whether any file may have changed since the last call. Call it before reading them.
    pub fn refresh(&mut self) -> bool {
        let now = SystemTime::now();
        let mut has_changed = false;
        for (path, known) in &mut self.0 {
            let new = stamp(path, now);
            has_changed |= *known == Stamp::Unsure || *known != new;
            *known = new;
        }
        has_changed
    }

    /// Follows these files too, which were read after `since`.
    pub fn add(&mut self, paths: impl Iterator<Item = PathBuf>, since: SystemTime) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| stamp(path, since));
        }
    }

    /// From now on follows only these files, which were read after `since`.
    pub fn follow(&mut self, paths: impl Iterator<Item = PathBuf>, since: SystemTime) {
        let old = std::mem::take(&mut self.0);
        for path in paths {
            let known = old.get(&path).copied().unwrap_or_else(|| stamp(&path, since));
            self.0.insert(path, known);
        }
    }
}

/// It is unsure if the file changed after `since`, or just before.
fn stamp(path: &Path, since: SystemTime) -> Stamp {
    let Ok(file) = path.metadata() else { return Stamp::Missing };
    let changed = last_change(&file).and_then(|time| SystemTime::UNIX_EPOCH.checked_add(time));
    let recent = since - TICK..SystemTime::now() + TICK;
    match changed {
        None => Stamp::Missing,
        Some(changed) if recent.contains(&changed) => Stamp::Unsure,
        Some(changed) => Stamp::Present { length: file.len(), changed },
    }
}
