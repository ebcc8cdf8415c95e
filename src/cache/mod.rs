//! The disk cache: values by key, shared among threads, runs and processes.
//!
//! Nothing that goes wrong here fails a build. What cannot be read is a miss, and what cannot be
//! written is dropped. `docs/cache.md` describes the file.

mod database;
mod key;
mod list;
mod remote;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::database::{Changes, Database, Moment, now};
pub use self::key::{BUILD, Key};
pub use self::list::Listed;
pub use self::remote::{Address, RemoteCache, RemoteOptions};
use crate::ir::encoding;

/// The version of the file's tables and of the seal around each value. It is in the file's name.
pub const FORMAT_VERSION: u32 = 1;

pub const DEFAULT_SIZE_LIMIT: u64 = 2 << 30;

/// How long uses alone wait to be recorded.
const USE_DELAY: Duration = Duration::from_secs(1);
/// How long a batch gathers entries for one commit, as each rewrites much of the tables' indexes.
const BATCH_DELAY: Duration = Duration::from_millis(100);
/// How long a file is left alone once another process has kept it locked.
const LOCKED_REST: Duration = Duration::from_secs(60);

/// Where a cache is, and how large it may grow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheOptions {
    /// It is made if it is missing. It may hold other files too.
    pub folder: PathBuf,
    /// In bytes. The cache remembers it for those who give none.
    pub size_limit: Option<u64>,
    /// How long to wait for another process that has the file locked.
    pub patience: Duration,
    /// Where to look after a miss, and to send what is new.
    pub remote: Option<RemoteCache>,
}

impl CacheOptions {
    /// The defaults for a cache in that folder.
    pub fn new(folder: impl Into<PathBuf>) -> CacheOptions {
        let patience = Duration::from_secs(10);
        CacheOptions { folder: folder.into(), size_limit: None, patience, remote: None }
    }
}

/// What an entry holds. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What leads to other entries. A later value for the same key replaces it.
    Index = 0,
    Module = 1,
    Function = 2,
    /// The IR that clang made of a source.
    Translation = 3,
    /// A function as it was parsed, or what the lints found of it.
    Analysis = 4,
}

/// What a cache holds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Census {
    pub modules: u64,
    pub functions: u64,
    pub translations: u64,
    pub bytes: u64,
    /// The one that was last given.
    pub size_limit: Option<u64>,
}

/// What [`Cache::verify`] found.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Verdict {
    pub entries: usize,
    /// How many of them were damaged, and are now gone.
    pub damaged: usize,
    /// Whether the file as a whole was damaged, and is now empty.
    pub replaced: bool,
}

pub struct Cache {
    options: CacheOptions,
    disk: Mutex<Disk>,
    pending: Mutex<Pending>,
    /// The least time between two commits of new entries.
    delay: Duration,
}

struct Disk {
    database: Database,
    locked_at: Option<Instant>,
    trouble: Option<String>,
}

#[derive(Default)]
struct Pending {
    sealed: FxHashMap<Key, (Kind, Arc<Vec<u8>>, Moment)>,
    /// What the file had for keys that will soon be asked for.
    read_ahead: FxHashMap<Key, Option<Vec<u8>>>,
    used: Vec<(Key, Moment)>,
    last_commit: Option<Instant>,
}

impl Cache {
    /// Touches no file yet.
    pub fn new(options: CacheOptions) -> Cache {
        let database = Database::new(&options.folder, options.patience);
        let disk = Mutex::new(Disk { database, locked_at: None, trouble: None });
        Cache { options, disk, pending: Mutex::default(), delay: Duration::ZERO }
    }

    /// For many builds in a row: a commit that follows another closely waits for the next.
    pub fn gathering(options: CacheOptions) -> Cache {
        let mut cache = Cache::new(options);
        cache.delay = BATCH_DELAY;
        cache
    }

    pub fn options(&self) -> &CacheOptions {
        &self.options
    }

    pub fn get_bytes(&self, key: Key) -> Option<Vec<u8>> {
        key.unseal(&self.sealed(key)?)
    }

    fn sealed(&self, key: Key) -> Option<Arc<Vec<u8>>> {
        let mut pending = self.pending.lock();
        if let Some(entry) = pending.sealed.get_mut(&key) {
            entry.2 = now();
            return Some(entry.1.clone());
        }
        let read = || self.disk.lock().read(&[key]).pop()?;
        let ahead = pending.read_ahead.remove(&key);
        let sealed = ahead.unwrap_or_else(|| MutexGuard::unlocked(&mut pending, read))?;
        pending.used.push((key, now()));
        Some(Arc::new(sealed))
    }

    /// Makes the next [`get`](Cache::get) of each key cheaper.
    pub fn read_ahead(&self, keys: Vec<Key>) {
        if !keys.is_empty() {
            // The lock keeps out a commit, which forgets these values as it may outdate them.
            let mut disk = self.disk.lock();
            let values = disk.read(&keys);
            self.pending.lock().read_ahead.extend(keys.into_iter().zip(values));
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        encoding::decode(&self.get_bytes(key)?)
    }

    /// This process finds the value at once, and others do after the next commit.
    pub fn put_bytes(&self, key: Key, kind: Kind, value: &[u8]) {
        // SQLite holds no more than a gigabyte in one value.
        if let Some(sealed) = (value.len() < 900 << 20).then(|| Arc::new(key.seal(value))) {
            // An analysis is made sooner than it is downloaded.
            let remote = self.options.remote.iter().filter(|_| kind != Kind::Analysis);
            remote.for_each(|remote| remote.upload(key, kind, &sealed));
            self.keep(key, kind, sealed);
        }
    }

    fn keep(&self, key: Key, kind: Kind, sealed: Arc<Vec<u8>>) {
        if self.options.size_limit.is_none_or(|limit| sealed.len() as u64 <= limit) {
            self.pending.lock().sealed.insert(key, (kind, sealed, now()));
        }
    }

    pub fn put(&self, key: Key, kind: Kind, value: &impl Serialize) {
        if let Some(bytes) = encoding::encode(value) {
            self.put_bytes(key, kind, &bytes);
        }
    }

    /// Like [`put`](Cache::put), for an index that the remote cache has no use for.
    pub fn put_local(&self, key: Key, index: &impl Serialize) {
        if let Some(bytes) = encoding::encode(index) {
            self.keep(key, Kind::Index, Arc::new(key.seal(&bytes)));
        }
    }

    /// Writes what is new. Uses, and what a [gathering](Cache::gathering) cache holds, may wait.
    pub fn commit(&self) {
        let is_due = |Pending { sealed, last_commit, .. }: &Pending| {
            let delay = if sealed.is_empty() { USE_DELAY } else { self.delay };
            last_commit.is_none_or(|last| last.elapsed() >= delay)
        };
        if is_due(&self.pending.lock()) {
            self.finish();
        }
    }

    /// Writes all that is pending.
    pub fn finish(&self) {
        // Whoever finds an entry no longer pending then waits for this lock, and finds it on disk.
        let mut disk = self.disk.lock();
        let next = Pending { last_commit: Some(Instant::now()), ..Pending::default() };
        let Pending { sealed, used, .. } = std::mem::replace(&mut *self.pending.lock(), next);
        if sealed.is_empty() && used.is_empty() {
            return;
        }
        let _span = tracing::info_span!("cache", what = "store").entered();
        let sealed: Vec<_> = sealed.iter().map(|(&key, it)| (key, it.0, &it.1[..], it.2)).collect();
        let is_news = !sealed.is_empty();
        let changes = Changes { sealed, used: &used, size_limit: self.options.size_limit };
        // A cache that can only be read serves its hits without complaint.
        disk.attempt("write", |file| {
            file.commit(&changes).or_else(|e| is_news.then_some(e).map_or(Ok(0), Err))
        });
    }

    /// What kept it or its remote from working since the last call, as sentences for the user.
    pub fn take_troubles(&self) -> Vec<String> {
        let (folder, local) = (self.options.folder.display(), self.disk.lock().trouble.take());
        let local = local.map(|trouble| format!("the cache in `{folder}` {trouble}"));
        let remote = self.options.remote.as_ref().and_then(RemoteCache::take_trouble);
        local.into_iter().chain(remote).collect()
    }

    /// # Errors
    ///
    /// Here and below, why the file cannot be read or written.
    pub fn census(&self) -> Result<Census, String> {
        self.maintain(Database::census)
    }

    /// Reads every entry, and removes what is damaged.
    pub fn verify(&self) -> Result<Verdict, String> {
        self.maintain(|file| {
            file.was_replaced = false;
            let (entries, damaged) = file.verify()?;
            Ok(Verdict { entries, damaged, replaced: file.was_replaced })
        })
    }

    /// Brings the cache under its size limit, and returns how many entries went.
    pub fn collect(&self) -> Result<usize, String> {
        let size_limit = self.options.size_limit;
        self.maintain(|file| file.commit(&Changes { sealed: Vec::new(), used: &[], size_limit }))
    }

    pub fn clear(&self) -> Result<(), String> {
        self.maintain(Database::clear)
    }

    fn maintain<T: Default>(
        &self,
        job: impl FnOnce(&mut Database) -> database::Result<T>,
    ) -> Result<T, String> {
        let database = &mut self.disk.lock().database;
        if database.exists() { job(database).map_err(|e| e.to_string()) } else { Ok(T::default()) }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Disk {
    /// Nothing, if there is no file or it cannot be read.
    fn read(&mut self, keys: &[Key]) -> Vec<Option<Vec<u8>>> {
        let read = |file: &mut Database| file.exists().then(|| file.get(keys)).transpose();
        self.attempt("read", read).flatten().unwrap_or_default()
    }

    fn attempt<T>(
        &mut self,
        verb: &str,
        job: impl FnOnce(&mut Database) -> database::Result<T>,
    ) -> Option<T> {
        if self.locked_at.is_some_and(|at| at.elapsed() < LOCKED_REST) {
            return None;
        }
        let note = |error: rusqlite::Error| {
            self.locked_at = database::is_locked(&error).then(Instant::now);
            self.trouble.get_or_insert_with(|| format!("failed to {verb}: {error}"));
        };
        job(&mut self.database).map_err(note).ok()
    }
}
