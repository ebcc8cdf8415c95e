//! The cache's file, an SQLite database: opening it, and mending it.
//!
//! It has a rollback journal, as a write-ahead log works neither on a network drive nor in a folder
//! that is read-only. Nothing is synced: a killed process loses nothing by that, and what a power
//! cut damages is a miss.
//!
//! Damage slows down one run and no more. SQLite notices only what a query stumbles on, so a file
//! could otherwise fail a little in run after run. Two rules prevent that:
//!
//! 1. After any sign of damage, the next commit first checks the whole file.
//! 2. A file whose structure is damaged is replaced, and the new one starts with all that this
//!    process has read or written. The next run then finds what this one needed.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use rustc_hash::FxHashSet;

use super::ownership::{Foreign, Trust};
use super::tables::{self, Changes, Found, Row};
use super::{Census, FORMAT_VERSION, Key, Kind, Verdict};

/// SQLite also reads the files whose names go on like this, if they are there.
const COMPANIONS: [&str; 3] = ["-journal", "-wal", "-shm"];

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    Foreign(Foreign),
    Sqlite(rusqlite::Error),
}

impl Error {
    /// Whether it would be a waste to try again soon.
    pub fn is_lasting(&self) -> bool {
        match self {
            Error::Foreign(_) => true,
            Error::Sqlite(error) => error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::Sqlite(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Foreign(foreign) => write!(f, "{foreign}; {}", foreign.remedy()),
            Error::Sqlite(error) => error.fmt(f),
        }
    }
}

pub struct Database {
    folder: PathBuf,
    path: PathBuf,
    patience: Duration,
    connection: Option<Connection>,
    /// The entries that this process has read or written.
    in_use: FxHashSet<Key>,
    /// There was a sign of damage, and the file has not been checked since.
    is_suspect: bool,
    /// A damaged file was thrown away.
    was_replaced: bool,
}

/// What is taken from a damaged file to its replacement.
#[derive(Default)]
struct Salvage {
    entries: Vec<(Key, Kind, Vec<u8>)>,
    size_limit: Option<u64>,
}

impl Database {
    /// Nothing is opened or created until it is needed.
    pub fn new(folder: &Path, patience: Duration) -> Database {
        // SQLite takes a name that starts with `file:` for a URI.
        let folder = Path::new(".").join(folder);
        Database {
            path: folder.join(format!("respin-cache-{FORMAT_VERSION}.sqlite")),
            folder,
            patience,
            connection: None,
            in_use: FxHashSet::default(),
            is_suspect: false,
            was_replaced: false,
        }
    }

    pub fn exists(&self) -> bool {
        self.connection.is_some() || self.path.exists()
    }

    /// Refuses a folder, or a file of the cache in it, that is another user's.
    pub fn check_owners(&self) -> Result<()> {
        let trust = Trust::of_process();
        let check = |path: &Path| {
            let as_given = path.strip_prefix(".").ok().filter(|rest| *rest != Path::new(""));
            trust.check(as_given.unwrap_or(path)).map_err(Error::Foreign)
        };
        check(&self.folder)?;
        check(&self.path)?;
        for ending in COMPANIONS {
            let mut companion = self.path.clone().into_os_string();
            companion.push(ending);
            check(Path::new(&companion))?;
        }
        Ok(())
    }

    /// Has the whole file checked before the next commit.
    pub fn suspect_damage(&mut self) {
        self.is_suspect = true;
    }

    /// The sealed value of each key.
    pub fn get(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
        let found: Vec<Found> = self.run(|file| {
            // One transaction serves all the keys, as its locks cost more than a look-up.
            let _reading = if keys.len() > 1 { Some(file.unchecked_transaction()?) } else { None };
            keys.iter().map(|&key| tables::find(file, key)).collect()
        })?;
        let mut values = Vec::with_capacity(keys.len());
        for (&key, found) in keys.iter().zip(found) {
            values.push(match found {
                Found::Sealed(sealed) => {
                    self.in_use.insert(key);
                    Some(sealed)
                }
                Found::Nothing => None,
                Found::Lost => {
                    self.suspect_damage();
                    None
                }
            });
        }
        Ok(values)
    }

    /// Returns how many entries had to go.
    pub fn commit(&mut self, changes: &Changes) -> Result<usize> {
        // A file that cannot be mended is not worth the time that the check takes.
        if self.is_suspect && !self.run(|file| file.is_readonly(rusqlite::MAIN_DB))? {
            self.verify()?;
        }
        let evicted = self.write(|change| tables::apply(change, changes))?;
        self.in_use.extend(changes.rows.iter().map(|row| row.key));
        Ok(evicted)
    }

    pub fn clear(&mut self) -> Result<()> {
        self.write(tables::clear)
    }

    pub fn census(&mut self) -> Result<Census> {
        self.run(|file| tables::census(file))
    }

    /// Reads the whole file, and removes what is damaged.
    pub fn verify(&mut self) -> Result<Verdict> {
        self.is_suspect = false;
        self.was_replaced = false;
        let audit = self.run(|file| tables::audit(file))?;
        if !audit.damaged.is_empty() {
            self.write(|change| {
                audit.damaged.iter().try_for_each(|&key| tables::remove(change, key))
            })?;
        }
        let damaged = audit.damaged.len();
        Ok(Verdict { entries: audit.entries, damaged, replaced: self.was_replaced })
    }

    fn write<T>(&mut self, job: impl Fn(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        // If this fails, so does opening the file.
        let _ = fs::create_dir_all(&self.folder);
        self.run(|file| in_transaction(file, &job))
    }

    /// Runs a job, and deals with a file that has been replaced or is damaged.
    fn run<T>(&mut self, job: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        match self.attempt(&job) {
            // Another process may have replaced the file, so it is opened again.
            Err(error) if !error.is_lasting() => {}
            result => return result,
        }
        let error = match self.attempt(&job) {
            Err(Error::Sqlite(error)) if self.is_damage(&error) => error,
            result => return result,
        };
        let salvage = self.salvage();
        if fs::remove_file(&self.path).is_err() {
            return Err(error.into());
        }
        self.was_replaced = true;
        self.is_suspect = false;
        self.restore(&salvage)?;
        self.attempt(&job)
    }

    /// A failure closes the file.
    fn attempt<T>(&mut self, job: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        let mut file = match self.connection.take() {
            Some(file) => file,
            None => self.open()?,
        };
        let result = job(&mut file)?;
        self.connection = Some(file);
        Ok(result)
    }

    fn open(&self) -> Result<Connection> {
        // Only now, as somebody else may have made the folder since this process began.
        self.check_owners()?;
        let file = Connection::open(&self.path)?;
        // The same goes for the file, of which SQLite has not obeyed anything yet.
        self.check_owners()?;
        file.busy_timeout(self.patience)?;
        file.execute_batch("PRAGMA synchronous = OFF; PRAGMA cell_size_check = ON")?;
        tables::create_if_missing(&file)?;
        Ok(file)
    }

    /// Reads the entries in use once more, as far as they are whole.
    fn salvage(&self) -> Salvage {
        let Ok(file) = self.open() else { return Salvage::default() };
        let mut entries = Vec::new();
        for &key in &self.in_use {
            if let Ok(Found::Sealed(sealed)) = tables::find(&file, key)
                && key.packed(&sealed).is_some()
            {
                // The kind is only for the census.
                let kind = tables::kind_of(&file, key).unwrap_or(Kind::Index);
                entries.push((key, kind, sealed));
            }
        }
        Salvage { entries, size_limit: tables::size_limit(&file).ok().flatten() }
    }

    fn restore(&mut self, salvage: &Salvage) -> Result<()> {
        let time = tables::now();
        let mut changes = Changes { size_limit: salvage.size_limit, ..Changes::default() };
        for (key, kind, sealed) in &salvage.entries {
            changes.rows.push(Row { key: *key, kind: *kind, sealed, time });
        }
        self.attempt(|file| in_transaction(file, |change| tables::apply(change, &changes)))?;
        Ok(())
    }

    fn is_writable(&self) -> bool {
        File::options().write(true).open(&self.path).is_ok()
    }

    fn is_damage(&self, error: &rusqlite::Error) -> bool {
        use ErrorCode::*;
        match error.sqlite_error() {
            Some(error) if error.code == ReadOnly => {
                // One byte of the header can make a file read-only.
                error.extended_code.get() == rusqlite::ffi::SQLITE_READONLY && self.is_writable()
            }
            Some(error) => {
                matches!(error.code, DatabaseCorrupt | NotADatabase | ConstraintViolation | Unknown)
            }
            // A column of the wrong type, or a missing one.
            None => true,
        }
    }
}

fn in_transaction<T>(
    file: &mut Connection,
    job: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let change = file.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = job(&change)?;
    change.commit()?;
    Ok(result)
}
