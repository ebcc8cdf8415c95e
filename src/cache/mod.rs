//! The disk cache: values by key, shared among threads, runs and processes.
//!
//! Nothing that goes wrong here fails a build. What cannot be read is a miss, and what cannot be
//! written is dropped. `docs/cache.md` describes the file.

mod database;
mod key;
mod list;
pub mod ownership;
mod remote;
mod tables;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::database::{Database, Error};
pub use self::key::{BUILD, Key};
pub use self::list::Listed;
#[cfg(feature = "remote-cache")]
pub use self::remote::aws;
pub use self::remote::{Address, RemoteCache, RemoteOptions};
use self::tables::{Changes, Moment, Row, now};
use crate::ir::encoding;

/// The version of the file's tables and of the seal around each value. It is in the file's name.
pub const FORMAT_VERSION: u32 = 1;

pub const DEFAULT_SIZE_LIMIT: u64 = 2 << 30;

/// How long uses alone wait to be recorded.
const USE_DELAY: Duration = Duration::from_secs(1);
/// How long a batch gathers entries for one commit, as each rewrites much of the tables' indexes.
const BATCH_DELAY: Duration = Duration::from_millis(100);
/// How long a file is left alone that another process has kept locked, or that another user owns.
const REST: Duration = Duration::from_secs(60);
/// SQLite holds no more than a gigabyte in one value.
const LARGEST_VALUE: usize = 900 << 20;

/// Where a cache is, and how large it may grow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheOptions {
    /// It is made if it is missing. It may hold other files too. One that another user owns is not
    /// used, unless `RESPIN_SAFE_DIRECTORIES` lists it.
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
    /// What an outside program made: clang of a source, or `llvm-as` or `llvm-dis` of a module.
    Translation = 3,
    /// A function as it was parsed, or what the lints found of it.
    Analysis = 4,
}

impl Kind {
    const ALL: [Kind; 5] =
        [Kind::Index, Kind::Module, Kind::Function, Kind::Translation, Kind::Analysis];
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

/// The file, and what went wrong with it.
struct Disk {
    database: Database,
    /// When a [`REST`] began.
    resting_since: Option<Instant>,
    /// The first failure that the user has not been told of, as a phrase about the cache.
    trouble: Option<String>,
}

/// What has happened since the last commit.
#[derive(Default)]
struct Pending {
    new_entries: FxHashMap<Key, NewEntry>,
    /// What the file had for keys that will soon be asked for.
    read_ahead: FxHashMap<Key, Option<Vec<u8>>>,
    used: Vec<(Key, Moment)>,
    last_commit: Option<Instant>,
}

struct NewEntry {
    kind: Kind,
    sealed: Arc<Vec<u8>>,
    last_use: Moment,
}

impl Cache {
    /// Touches no file yet.
    pub fn new(options: CacheOptions) -> Cache {
        let database = Database::new(&options.folder, options.patience);
        let disk = Mutex::new(Disk { database, resting_since: None, trouble: None });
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

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        encoding::decode(&self.get_bytes(key)?)
    }

    pub fn get_bytes(&self, key: Key) -> Option<Vec<u8>> {
        let value = key.unseal(&self.sealed(key)?);
        if value.is_none() {
            self.disk.lock().database.suspect_damage();
        }
        value
    }

    /// A value as it is stored. This counts as a use of it.
    fn sealed(&self, key: Key) -> Option<Arc<Vec<u8>>> {
        let mut pending = self.pending.lock();
        if let Some(entry) = pending.new_entries.get_mut(&key) {
            entry.last_use = now();
            return Some(entry.sealed.clone());
        }
        let sealed = match pending.read_ahead.remove(&key) {
            Some(known) => known?,
            None => MutexGuard::unlocked(&mut pending, || self.disk.lock().read(&[key]).pop())??,
        };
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

    pub fn put(&self, key: Key, kind: Kind, value: &impl Serialize) {
        if let Some(bytes) = encoding::encode(value) {
            self.put_bytes(key, kind, &bytes);
        }
    }

    /// This process finds the value at once, and others do after the next commit.
    pub fn put_bytes(&self, key: Key, kind: Kind, value: &[u8]) {
        if value.len() >= LARGEST_VALUE {
            return;
        }
        let sealed = Arc::new(key.seal(value));
        // An analysis is made sooner than it is downloaded.
        if let Some(remote) = &self.options.remote
            && kind != Kind::Analysis
        {
            remote.upload(key, kind, &sealed);
        }
        self.keep(key, kind, sealed);
    }

    /// Like [`put`](Cache::put), for an index that the remote cache has no use for.
    pub fn put_local(&self, key: Key, index: &impl Serialize) {
        if let Some(bytes) = encoding::encode(index) {
            self.keep(key, Kind::Index, Arc::new(key.seal(&bytes)));
        }
    }

    /// Adds a sealed value to the next commit.
    fn keep(&self, key: Key, kind: Kind, sealed: Arc<Vec<u8>>) {
        if self.options.size_limit.is_none_or(|limit| sealed.len() as u64 <= limit) {
            self.pending.lock().new_entries.insert(key, NewEntry { kind, sealed, last_use: now() });
        }
    }

    /// Writes what is new. Uses, and what a [gathering](Cache::gathering) cache holds, may wait.
    pub fn commit(&self) {
        if self.is_commit_due() {
            self.finish();
        }
    }

    fn is_commit_due(&self) -> bool {
        let pending = self.pending.lock();
        let delay = if pending.new_entries.is_empty() { USE_DELAY } else { self.delay };
        pending.last_commit.is_none_or(|last| last.elapsed() >= delay)
    }

    /// Writes all that is pending.
    pub fn finish(&self) {
        // Whoever finds an entry no longer pending then waits for this lock, and finds it on disk.
        let mut disk = self.disk.lock();
        let next = Pending { last_commit: Some(Instant::now()), ..Pending::default() };
        let Pending { new_entries, used, .. } = std::mem::replace(&mut *self.pending.lock(), next);
        if new_entries.is_empty() && used.is_empty() {
            return;
        }
        let _span = tracing::info_span!("cache", what = "store").entered();
        let mut rows = Vec::with_capacity(new_entries.len());
        for (&key, entry) in &new_entries {
            rows.push(Row { key, kind: entry.kind, sealed: &entry.sealed, time: entry.last_use });
        }
        disk.write(&Changes { rows, used: &used, size_limit: self.options.size_limit });
    }

    /// What kept it or its remote from working since the last call, as sentences for the user.
    pub fn take_troubles(&self) -> Vec<String> {
        let mut troubles = Vec::new();
        if let Some(trouble) = self.disk.lock().trouble.take() {
            troubles.push(format!("the cache in `{}` {trouble}", self.options.folder.display()));
        }
        troubles.extend(self.options.remote.as_ref().and_then(RemoteCache::take_trouble));
        troubles
    }

    /// # Errors
    ///
    /// Here and below, why the file cannot be read or written, or is not to be trusted.
    pub fn census(&self) -> Result<Census, String> {
        self.maintain(Database::census)
    }

    /// Reads every entry, and removes what is damaged.
    pub fn verify(&self) -> Result<Verdict, String> {
        self.maintain(Database::verify)
    }

    /// Brings the cache under its size limit, and returns how many entries went.
    pub fn collect(&self) -> Result<usize, String> {
        let only_limit = Changes { size_limit: self.options.size_limit, ..Changes::default() };
        self.maintain(|database| database.commit(&only_limit))
    }

    pub fn clear(&self) -> Result<(), String> {
        self.maintain(Database::clear)
    }

    /// Runs a job of `respin cache`, which makes no file where there is none.
    fn maintain<T: Default>(
        &self,
        job: impl FnOnce(&mut Database) -> database::Result<T>,
    ) -> Result<T, String> {
        let database = &mut self.disk.lock().database;
        database.check_owners().map_err(|error| error.to_string())?;
        if !database.exists() {
            return Ok(T::default());
        }
        job(database).map_err(|error| error.to_string())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Disk {
    /// The sealed value of each key; or no list at all, if there is no file or it cannot be read.
    fn read(&mut self, keys: &[Key]) -> Vec<Option<Vec<u8>>> {
        if self.is_resting() || !self.database.exists() {
            return Vec::new();
        }
        self.database.get(keys).unwrap_or_else(|error| {
            self.note("read", &error);
            Vec::new()
        })
    }

    fn write(&mut self, changes: &Changes) {
        if self.is_resting() {
            return;
        }
        // A cache that can only be read serves its hits without complaint.
        if let Err(error) = self.database.commit(changes)
            && !changes.rows.is_empty()
        {
            self.note("write", &error);
        }
    }

    fn is_resting(&self) -> bool {
        self.resting_since.is_some_and(|start| start.elapsed() < REST)
    }

    fn note(&mut self, verb: &str, error: &Error) {
        self.resting_since = error.is_lasting().then(Instant::now);
        self.trouble.get_or_insert_with(|| match error {
            Error::Foreign(_) => format!("is not used, as {error}"),
            Error::Sqlite(_) => format!("failed to {verb}: {error}"),
        });
    }
}
