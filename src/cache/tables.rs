//! The tables of the cache's file, and the SQL on them.
//!
//! `entries` has the values. `uses` lists the same keys again with their kinds and times, so that
//! recording a use rewrites no value. A key that only one of them has is a sign of damage.

use std::time::SystemTime;

use rusqlite::{Connection, Error, OptionalExtension, Result, Transaction};

use super::{Census, DEFAULT_SIZE_LIMIT, Key, Kind};

const SCHEMA: &str = "
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, kind, size, time) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS settings (name PRIMARY KEY, value) WITHOUT ROWID;
    COMMIT";

/// A damaged limit could keep the cache empty for good, so it has a checksum too.
const LIMIT_SEAL: Key = Key([0; 32]);

/// When an entry was stored or used, in microseconds since 1970. One commit may hold many builds.
pub type Moment = i64;

pub fn now() -> Moment {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as Moment
}

/// An entry to be written.
pub struct Row<'a> {
    pub key: Key,
    pub kind: Kind,
    pub sealed: &'a [u8],
    pub time: Moment,
}

/// What one commit writes.
#[derive(Default)]
pub struct Changes<'a> {
    pub rows: Vec<Row<'a>>,
    pub used: &'a [(Key, Moment)],
    pub size_limit: Option<u64>,
}

/// What the file has for a key.
pub enum Found {
    Sealed(Vec<u8>),
    Nothing,
    /// `uses` lists it, but it has no value.
    Lost,
}

/// What reading all entries showed.
pub struct Audit {
    pub entries: usize,
    pub damaged: Vec<Key>,
}

pub fn create_if_missing(file: &Connection) -> Result<()> {
    if file.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))? {
        file.execute_batch(SCHEMA)?;
    }
    Ok(())
}

pub fn find(file: &Connection, key: Key) -> Result<Found> {
    // `coalesce` is lazy, so only a miss looks at `uses`. No sealed value is empty.
    let mut query = file.prepare_cached(
        "SELECT coalesce((SELECT value FROM entries WHERE key = ?1),
                         (SELECT x'' FROM uses WHERE key = ?1))",
    )?;
    Ok(match query.query_row([key.0], |row| row.get::<_, Option<Vec<u8>>>(0))? {
        None => Found::Nothing,
        Some(sealed) if sealed.is_empty() => Found::Lost,
        Some(sealed) => Found::Sealed(sealed),
    })
}

pub fn kind_of(file: &Connection, key: Key) -> Option<Kind> {
    let mut query = file.prepare_cached("SELECT kind FROM uses WHERE key = ?").ok()?;
    let number: u8 = query.query_row([key.0], |row| row.get(0)).ok()?;
    Kind::ALL.into_iter().find(|&kind| kind as u8 == number)
}

/// Returns how many entries had to go to make room.
pub fn apply(change: &Transaction, changes: &Changes) -> Result<usize> {
    let mut touch = change.prepare_cached("UPDATE uses SET time = ? WHERE key = ?")?;
    for &(key, time) in changes.used {
        touch.execute((time, key.0))?;
    }
    let mut put = change.prepare_cached("REPLACE INTO entries VALUES (?, ?)")?;
    let mut list = change.prepare_cached("REPLACE INTO uses VALUES (?, ?, ?, ?)")?;
    for &Row { key, kind, sealed, time } in &changes.rows {
        put.execute((key.0, sealed))?;
        list.execute((key.0, kind as u8, sealed.len() as i64, time))?;
    }
    let stored_limit = size_limit(change)?;
    if let Some(limit) = changes.size_limit
        && Some(limit) != stored_limit
    {
        let sealed = LIMIT_SEAL.seal(&limit.to_le_bytes());
        change.execute("REPLACE INTO settings VALUES ('size-limit', ?)", [sealed])?;
    }
    evict(change, changes.size_limit.or(stored_limit).unwrap_or(DEFAULT_SIZE_LIMIT))
}

pub fn clear(change: &Transaction) -> Result<()> {
    change.execute_batch("DELETE FROM entries; DELETE FROM uses")
}

pub fn census(file: &Connection) -> Result<Census> {
    let count = |kind: Kind| {
        let query = "SELECT count(*) FROM uses WHERE kind = ?";
        file.query_row(query, [kind as u8], |row| row.get::<_, i64>(0))
    };
    Ok(Census {
        modules: count(Kind::Module)? as u64,
        functions: count(Kind::Function)? as u64,
        translations: count(Kind::Translation)? as u64,
        bytes: size(file)?,
        size_limit: size_limit(file)?,
    })
}

/// Reads the whole file. Damage to its structure, and not just to values, is an error.
pub fn audit(file: &Connection) -> Result<Audit> {
    let verdict: String = file.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
        return Err(Error::SqliteFailure(corrupt, Some(verdict)));
    }
    let mut audit = Audit { entries: 0, damaged: Vec::new() };
    let mut query = file.prepare("SELECT key, value FROM entries")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let key = Key(row.get(0)?);
        audit.entries += 1;
        if key.unseal(row.get_ref(1)?.as_blob()?).is_none() {
            audit.damaged.push(key);
        }
    }
    Ok(audit)
}

pub fn remove(change: &Transaction, key: Key) -> Result<()> {
    change.prepare_cached("DELETE FROM entries WHERE key = ?")?.execute([key.0])?;
    change.prepare_cached("DELETE FROM uses WHERE key = ?")?.execute([key.0])?;
    Ok(())
}

pub fn size_limit(file: &Connection) -> Result<Option<u64>> {
    let mut query = file.prepare_cached("SELECT value FROM settings WHERE name = 'size-limit'")?;
    let sealed: Option<Vec<u8>> = query.query_row([], |row| row.get(0)).optional()?;
    let bytes = sealed.and_then(|sealed| LIMIT_SEAL.unseal(&sealed));
    Ok(bytes.and_then(|bytes| bytes.try_into().ok()).map(u64::from_le_bytes))
}

/// The size of the file, once the transaction has ended.
fn size(file: &Connection) -> Result<u64> {
    let pragma = |name: &str| file.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let pages_in_use = pragma("page_count")? - pragma("freelist_count")?;
    Ok((pages_in_use * pragma("page_size")?) as u64)
}

/// Removes the entries that were used longest ago, and some more so that this stays rare.
fn evict(change: &Transaction, limit: u64) -> Result<usize> {
    if size(change)? <= limit {
        return Ok(0);
    }
    let mut query = change.prepare("SELECT key FROM uses ORDER BY time, size DESC")?;
    let oldest = query.query_map([], |row| row.get(0).map(Key))?.collect::<Result<Vec<_>>>()?;
    for (removed, &key) in oldest.iter().enumerate() {
        if size(change)? <= limit - limit / 10 {
            return Ok(removed);
        }
        remove(change, key)?;
    }
    // Damage can leave entries that are not listed.
    Ok(oldest.len() + change.execute("DELETE FROM entries", [])?)
}
