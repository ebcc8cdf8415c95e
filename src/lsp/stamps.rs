//! Noticing that files changed on disk, by asking. That works with any editor and file system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::driver::last_change;

/// File times come from a coarse clock, so two writes this close may get the same.
const TICK: Duration = Duration::from_millis(20);

/// For each file, what it was like before it was read; `None` if that is not known.
#[derive(Default)]
pub struct Stamps(BTreeMap<PathBuf, Option<Stamp>>);

/// The length and the time of the last change, unless the file is missing.
type Stamp = Option<(u64, SystemTime)>;

impl Stamps {
    /// Whether any file may have changed since the last call. Call it before reading them.
    pub fn refresh(&mut self) -> bool {
        let (now, mut has_changed) = (SystemTime::now(), false);
        for (path, known) in &mut self.0 {
            let new = stamp(path, now);
            has_changed |= known.is_none() || *known != new;
            *known = new;
        }
        has_changed
    }

    /// Follows these files too, which were read after `since`.
    pub fn add(&mut self, paths: impl Iterator<Item = PathBuf>, since: SystemTime) {
        paths.for_each(|path| _ = self.0.entry(path).or_insert_with_key(|path| stamp(path, since)));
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

/// `None` if the file changed after `since`, or just before.
fn stamp(path: &Path, since: SystemTime) -> Option<Stamp> {
    let stamp = path.metadata().ok().and_then(|file| {
        Some((file.len(), SystemTime::UNIX_EPOCH.checked_add(last_change(&file)?)?))
    });
    let recent = since - TICK..SystemTime::now() + TICK;
    stamp.is_none_or(|(_, time)| !recent.contains(&time)).then_some(stamp)
}
