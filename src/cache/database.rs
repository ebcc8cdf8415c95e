//! The cache's file: an SQLite database.
//!
//! It has a rollback journal, as a write-ahead log works neither on a network drive nor in a folder
//! that is read-only. Nothing is synced: a killed process loses nothing by that, and what a power
//! cut damages is a miss.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, Error, ErrorCode, OptionalExtension, Transaction, TransactionBehavior};

use super::{Census, DEFAULT_SIZE_LIMIT, FORMAT_VERSION, Key, Kind};

pub type Result<T> = rusqlite::Result<T>;

/// A damaged limit could keep the cache empty for good, so it has a checksum too.
const LIMIT_SEAL: Key = Key([0; 32]);

/// A use is recorded apart from the value, so that it does not rewrite it.
const SCHEMA: &str = "
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, kind, size, time) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS settings (name PRIMARY KEY, value) WITHOUT ROWID;
    COMMIT";

pub struct Database {
    path: PathBuf,
    patience: Duration,
    connection: Option<Connection>,
    /// Whether a damaged file was thrown away.
    pub was_replaced: bool,
}

/// When an entry was stored or used, in microseconds since 1970. One commit may hold many builds.
pub type Moment = i64;

pub fn now() -> Moment {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as Moment
}

/// What one commit writes.
pub struct Changes<'a> {
    pub sealed: Vec<(Key, Kind, &'a [u8], Moment)>,
    pub used: &'a [(Key, Moment)],
    pub size_limit: Option<u64>,
}

impl Database {
    /// Nothing is opened or created until it is needed.
    pub fn new(folder: &Path, patience: Duration) -> Database {
        let path = folder.join(format!("respin-cache-{FORMAT_VERSION}.sqlite"));
        // SQLite takes a name that starts with `file:` for a URI.
        Database {
            path: Path::new(".").join(path),
            patience,
            connection: None,
            was_replaced: false,
        }
    }

    pub fn exists(&self) -> bool {
        self.connection.is_some() || self.path.exists()
    }

    /// One transaction serves all the keys, as its locks cost more than a look-up.
    pub fn get(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>> {
        self.run(|connection| {
            let _reading =
                (keys.len() > 1).then(|| connection.unchecked_transaction()).transpose()?;
            let mut query = connection.prepare_cached("SELECT value FROM entries WHERE key = ?")?;
            let get = |key: &Key| query.query_row([key.0], |row| row.get(0)).optional();
            keys.iter().map(get).collect()
        })
    }

    /// Returns how many entries had to go.
    pub fn commit(&mut self, changes: &Changes) -> Result<usize> {
        self.write(|change| {
            let mut put = change.prepare_cached("REPLACE INTO entries VALUES (?, ?)")?;
            let mut list = change.prepare_cached("REPLACE INTO uses VALUES (?, ?, ?, ?)")?;
            let mut touch = change.prepare_cached("UPDATE uses SET time = ? WHERE key = ?")?;
            for &(key, time) in changes.used {
                touch.execute((time, key.0))?;
            }
            for &(key, kind, value, time) in &changes.sealed {
                put.execute((key.0, value))?;
                list.execute((key.0, kind as u8, value.len() as i64, time))?;
            }
            let stored = size_limit(change)?;
            if let Some(limit) = changes.size_limit.filter(|&limit| Some(limit) != stored) {
                let value = LIMIT_SEAL.seal(&limit.to_le_bytes());
                change.execute("REPLACE INTO settings VALUES ('size-limit', ?)", [value])?;
            }
            evict(change, changes.size_limit.or(stored).unwrap_or(DEFAULT_SIZE_LIMIT))
        })
    }

    pub fn clear(&mut self) -> Result<()> {
        self.write(|change| change.execute_batch("DELETE FROM entries; DELETE FROM uses"))
    }

    pub fn census(&mut self) -> Result<Census> {
        self.run(|connection| {
            let count = |kind: Kind| {
                let query = "SELECT count(*) FROM uses WHERE kind = ?";
                connection.query_row(query, [kind as u8], |row| row.get::<_, i64>(0))
            };
            Ok(Census {
                modules: count(Kind::Module)? as u64,
                functions: count(Kind::Function)? as u64,
                translations: count(Kind::Translation)? as u64,
                bytes: size(connection)?,
                size_limit: size_limit(connection)?,
            })
        })
    }

    /// Removes the damaged entries. Returns how many there were in all, and how many of those.
    pub fn verify(&mut self) -> Result<(usize, usize)> {
        let (total, damaged) = self.run(|connection| {
            let verdict: String =
                connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
            if verdict != "ok" {
                let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
                return Err(Error::SqliteFailure(corrupt, Some(verdict)));
            }
            let mut query = connection.prepare("SELECT key, value FROM entries")?;
            let (mut rows, mut total, mut damaged) = (query.query([])?, 0, Vec::new());
            while let Some(row) = rows.next()? {
                let key = Key(row.get(0)?);
                total += 1;
                damaged.extend(key.unseal(row.get_ref(1)?.as_blob()?).is_none().then_some(key));
            }
            Ok((total, damaged))
        })?;
        if !damaged.is_empty() {
            self.write(|change| damaged.iter().try_for_each(|&key| remove(change, key)))?;
        }
        Ok((total, damaged.len()))
    }

    fn write<T>(&mut self, job: impl Fn(&Transaction) -> Result<T>) -> Result<T> {
        // If this fails, so does opening the file.
        let _ = fs::create_dir_all(self.path.with_file_name(""));
        self.run(|connection| {
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = job(&change)?;
            change.commit().map(|()| result)
        })
    }

    /// After a failure, opens the file again, as another process may have replaced it. If it then
    /// proves to be damaged, starts a new one.
    fn run<T>(&mut self, job: impl Fn(&mut Connection) -> Result<T>) -> Result<T> {
        let attempt = |this: &mut Database| {
            let mut connection =
                this.connection.take().map_or_else(|| open(&this.path, this.patience), Ok)?;
            let result = job(&mut connection)?;
            this.connection = Some(connection);
            Ok(result)
        };
        let result = attempt(self).or_else(|error| match is_locked(&error) {
            true => Err(error),
            false => attempt(self),
        });
        match result {
            Err(error) if self.is_damage(&error) && fs::remove_file(&self.path).is_ok() => {
                self.was_replaced = true;
                attempt(self)
            }
            result => result,
        }
    }

    fn is_damage(&self, error: &Error) -> bool {
        use ErrorCode::*;
        match error.sqlite_error() {
            Some(error) if error.code == ReadOnly => {
                // One byte of the header can make a file read-only.
                error.extended_code.get() == rusqlite::ffi::SQLITE_READONLY
                    && File::options().write(true).open(&self.path).is_ok()
            }
            Some(error) => {
                matches!(error.code, DatabaseCorrupt | NotADatabase | ConstraintViolation | Unknown)
            }
            // A column of the wrong type, or a missing one.
            None => true,
        }
    }
}

pub fn is_locked(error: &Error) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
}

fn open(path: &Path, patience: Duration) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(patience)?;
    connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA cell_size_check = ON")?;
    if connection.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))? {
        connection.execute_batch(SCHEMA)?;
    }
    Ok(connection)
}

fn size_limit(connection: &Connection) -> Result<Option<u64>> {
    let mut query =
        connection.prepare_cached("SELECT value FROM settings WHERE name = 'size-limit'")?;
    let sealed: Option<Vec<u8>> = query.query_row([], |row| row.get(0)).optional()?;
    Ok(sealed.and_then(|it| LIMIT_SEAL.unseal(&it)?.try_into().ok()).map(u64::from_le_bytes))
}

/// The size of the file, once the transaction has ended.
fn size(connection: &Connection) -> Result<u64> {
    let pragma = |name: &str| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    Ok(((pragma("page_count")? - pragma("freelist_count")?) * pragma("page_size")?) as u64)
}

/// Removes the entries that were used longest ago, and some more so that this stays rare.
fn evict(change: &Transaction, limit: u64) -> Result<usize> {
    if size(change)? <= limit {
        return Ok(0);
    }
    let mut query = change.prepare("SELECT key FROM uses ORDER BY time, size DESC")?;
    let oldest = query.query_map([], |row| row.get(0).map(Key))?.collect::<Result<Vec<_>>>()?;
    for (count, &key) in oldest.iter().enumerate() {
        if size(change)? <= limit - limit / 10 {
            return Ok(count);
        }
        remove(change, key)?;
    }
    // Damage can leave entries that are not listed.
    Ok(oldest.len() + change.execute("DELETE FROM entries", [])?)
}

fn remove(change: &Transaction, key: Key) -> Result<()> {
    change.prepare_cached("DELETE FROM entries WHERE key = ?")?.execute([key.0])?;
    change.prepare_cached("DELETE FROM uses WHERE key = ?")?.execute([key.0]).map(drop)
}
