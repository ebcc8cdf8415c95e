//! Noticing that files changed.
//!
//! A path can come to mean other bytes through any folder or link on the way to it, so the monitor
//! watches each step of that way from the folder above. That covers saves by rename, files and
//! folders that come and go, and links that are pointed elsewhere.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::{Condvar, Mutex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::driver::{Canceller, Dependencies, last_change};

/// How long to wait for more when a save may be unfinished. Linux says when a writer is done, so
/// there it only delays deletions and writers that keep the file open.
const SETTLE: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 100 } else { 20 });

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wake {
    Build,
    Stop,
}

pub struct Monitor {
    shared: Arc<Shared>,
    watcher: Option<RecommendedWatcher>,
    /// The folders that `watcher` watches.
    folders: FxHashSet<PathBuf>,
    /// The paths that were followed before the current build began.
    known: FxHashSet<PathBuf>,
}

struct Shared {
    state: Mutex<Changes>,
    changed: Condvar,
    canceller: Canceller,
}

/// What the watcher's thread has seen, and what it needs to judge that.
#[derive(Default)]
struct Changes {
    /// Every step on the way to a file, and whether it is a folder or link before the last.
    steps: FxHashMap<PathBuf, bool>,
    /// When to build, if anything changed since the last build began.
    due: Option<Instant>,
    /// A watched folder may have gone, or events were lost.
    is_stale: bool,
    /// The file that was last renamed into place, unless something was written since.
    renamed: Vec<PathBuf>,
    /// When the last build began.
    began: Option<SystemTime>,
    /// The last build failed, perhaps for want of a permission.
    has_failed: bool,
    may_cancel: bool,
    is_stopped: bool,
}

impl Monitor {
    pub fn new(canceller: Canceller) -> Monitor {
        let shared =
            Arc::new(Shared { state: Mutex::default(), changed: Condvar::new(), canceller });
        Monitor {
            shared,
            watcher: None,
            folders: FxHashSet::default(),
            known: FxHashSet::default(),
        }
    }

    /// A function that ends the waiting for good.
    pub fn stopper(&self) -> impl FnOnce() + Send + 'static {
        let shared = self.shared.clone();
        move || {
            shared.state.lock().is_stopped = true;
            shared.changed.notify_all();
        }
    }

    /// Call this before a build. Every later change to `files` ends the next [`wait`](Self::wait),
    /// and cancels the build if `may_cancel`.
    pub fn begin(&mut self, files: &Dependencies, may_cancel: bool) -> notify::Result<Wake> {
        let mut state = self.shared.state.lock();
        if state.is_stopped {
            return Ok(Wake::Stop);
        }
        self.shared.canceller.reset();
        state.due = None;
        state.may_cancel = may_cancel;
        state.began = Some(SystemTime::now());
        state.has_failed = false;
        let is_stale = std::mem::take(&mut state.is_stale);
        drop(state);
        if is_stale || self.watcher.is_none() {
            self.restart_watcher()?;
        }
        self.known = files.paths().map(Path::to_owned).collect();
        let steps = self.follow(files.paths())?;
        self.shared.state.lock().steps.retain(|step, _| steps.contains_key(step));
        Ok(Wake::Build)
    }

    /// Call this after a build, with the files that it turned out to need.
    pub fn catch_up(&mut self, files: &Dependencies, has_failed: bool) -> notify::Result<()> {
        let mut state = self.shared.state.lock();
        state.has_failed = has_failed;
        let began = state.began;
        drop(state);
        let new: Vec<_> = files.paths().filter(|file| !self.known.contains(*file)).collect();
        self.follow(new.iter().copied())?;
        // Nobody was watching these while the build read them.
        let has_changed = |file: &&Path| match file.metadata() {
            Ok(metadata) => latest_change(&metadata) >= began,
            Err(_) => files.read.contains(*file),
        };
        if new.iter().any(has_changed) {
            self.shared.state.lock().due.get_or_insert_with(Instant::now);
        }
        Ok(())
    }

    /// Blocks until a change is complete.
    pub fn wait(&self) -> Wake {
        let changed = &self.shared.changed;
        let mut state = self.shared.state.lock();
        while !state.is_stopped {
            match state.due {
                Some(due) if due <= Instant::now() => return Wake::Build,
                Some(due) => _ = changed.wait_until(&mut state, due),
                None => changed.wait(&mut state),
            }
        }
        Wake::Stop
    }

    fn restart_watcher(&mut self) -> notify::Result<()> {
        let shared = self.shared.clone();
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds);
        self.watcher = Some(RecommendedWatcher::new(move |event| shared.handle(event), config)?);
        self.folders.clear();
        Ok(())
    }

    fn follow<'a>(&mut self, files: impl Iterator<Item = &'a Path>) -> notify::Result<Seen> {
        let mut seen = Seen::default();
        for file in files {
            self.walk(&std::path::absolute(file)?, &mut seen)?;
        }
        Ok(seen)
    }

    /// Resolves `path` as the system would, as far as it exists. Each step is watched before it is
    /// looked at, so no change falls in between.
    fn walk(&mut self, path: &Path, seen: &mut Seen) -> notify::Result<()> {
        const MOST_LINKS: usize = 40;
        // The part that is resolved, and the part that is still to go.
        let mut folder = PathBuf::new();
        let mut rest = path.to_owned();
        let mut links = 0;
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Ok(()) };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::Normal(name) => {
                    let step = folder.join(name);
                    let leads_on = parts.next().is_some();
                    if leads_on || !seen.contains_key(&step) {
                        self.add_step(&step, leads_on);
                        self.watch(&folder, leads_on)?;
                    }
                    match seen.entry(step.clone()).or_insert_with(|| Entry::at(&step)) {
                        Entry::Folder => folder = step,
                        Entry::Link(target) if links < MOST_LINKS => {
                            after = target.join(after);
                            links += 1;
                        }
                        _ => return Ok(()),
                    }
                }
                Component::ParentDir => _ = folder.pop(),
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => folder.push(part),
            }
            rest = after;
        }
    }

    fn add_step(&self, step: &Path, leads_on: bool) {
        let mut state = self.shared.state.lock();
        *state.steps.entry(step.to_owned()).or_default() |= leads_on;
    }

    fn watch(&mut self, folder: &Path, is_optional: bool) -> notify::Result<()> {
        let Some(watcher) = self.watcher.as_mut().filter(|_| !self.folders.contains(folder)) else {
            return Ok(());
        };
        let Err(error) = watcher.watch(folder, RecursiveMode::NonRecursive) else {
            self.folders.insert(folder.to_owned());
            return Ok(());
        };
        match &error.kind {
            // It has just gone, and the folder above says so.
            notify::ErrorKind::PathNotFound => Ok(()),
            notify::ErrorKind::Io(cause) => match cause.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(()),
                // Folders such as /home can often be entered but not read.
                ErrorKind::PermissionDenied if is_optional => Ok(()),
                _ => Err(error),
            },
            _ => Err(error),
        }
    }
}

/// What each step was, when one round of walks looked at it.
type Seen = FxHashMap<PathBuf, Entry>;

enum Entry {
    Folder,
    Link(PathBuf),
    /// A file, or nothing.
    End,
}

impl Entry {
    fn at(path: &Path) -> Entry {
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => Entry::Folder,
            Ok(metadata) if metadata.is_symlink() => {
                path.read_link().map_or(Entry::End, Entry::Link)
            }
            _ => Entry::End,
        }
    }
}

impl Shared {
    fn handle(&self, event: notify::Result<Event>) {
        let mut state = self.state.lock();
        let Some(delay) = state.delay(event) else { return };
        state.due = Some(Instant::now() + delay);
        if state.may_cancel {
            self.canceller.cancel();
        }
        self.changed.notify_all();
    }
}

impl Changes {
    /// How long after an event to build, if at all. One save should make one build.
    fn delay(&mut self, event: notify::Result<Event>) -> Option<Duration> {
        let Some(Event { kind, paths, .. }) = event.ok().filter(|event| !event.need_rescan())
        else {
            self.is_stale = true;
            return Some(SETTLE);
        };
        let leads_on = *paths.iter().filter_map(|path| self.steps.get(path)).max()?;
        let began = self.began;
        let is_newer =
            |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok() > began;
        let is_touched = || !leads_on && paths.iter().any(is_newer);
        let delay = match kind {
            // clang renames its output into place first, and closes it afterwards.
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
                let was_renamed = std::mem::take(&mut self.renamed) == paths;
                return (!was_renamed || is_touched()).then_some(Duration::ZERO);
            }
            EventKind::Access(_) => return None,
            // Many tools set permissions or times just after saving, which is no new edit.
            EventKind::Modify(ModifyKind::Metadata(_)) => {
                return (self.due.is_none() && (self.has_failed || is_touched())).then_some(SETTLE);
            }
            // It repeats the two events before it.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) if cfg!(target_os = "linux") => {
                return None;
            }
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) => {
                self.renamed = paths;
                Duration::ZERO
            }
            _ => {
                self.renamed.clear();
                SETTLE
            }
        };
        self.is_stale |= leads_on;
        Some(delay)
    }
}

/// The latest time at which a file may have changed.
fn latest_change(file: &std::fs::Metadata) -> Option<SystemTime> {
    let time = last_change(file)?;
    // No fraction means a file system that rounds to seconds.
    let rounding = Duration::from_secs(u64::from(time.subsec_nanos() == 0));
    SystemTime::UNIX_EPOCH.checked_add(time + rounding)
}
