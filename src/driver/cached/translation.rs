//! What clang made of a source, so that it need not run again.
//!
//! The key is the source and the command. It leads to earlier runs, and one of them counts if every
//! file that it read or might have read is as it was.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::{BUILD, Cache, Key, Kind, Listed};
use crate::driver::last_change;
use crate::toolchain::{ClangMessage, ClangOptions, Dependencies, Translation, is_repeatable};

#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    read: Vec<(PathBuf, Key)>,
    /// With the digest of any file that is there.
    sought: Vec<(PathBuf, Option<Key>)>,
    /// The pairs among `read` that are one file, which `#pragma once` can tell.
    twins: Vec<(usize, usize)>,
    messages: Vec<ClangMessage>,
    ir: Key,
}

impl Listed for Run {
    /// So many states of the headers are remembered for one source.
    const LIMIT: usize = 16;

    fn is_like(&self, other: &Run) -> bool {
        (&self.read, &self.sought, &self.twins) == (&other.read, &other.sought, &other.twins)
    }
}

/// `None` if the options may make clang read what it does not list.
pub fn key(clang: Key, options: &ClangOptions, source: &Path, text: &[u8]) -> Option<Key> {
    let command = options.closed_command()?;
    Some(Key::of(&("clang", BUILD, clang, command, source.as_os_str(), Key::of_bytes(text))))
}

/// The translation from the cache, or else from `translate`, which the cache then gets.
pub fn get_or<E>(
    cache: &Cache,
    key: Key,
    translate: impl FnOnce() -> Result<Translation, E>,
) -> Result<Translation, E> {
    let started = SystemTime::now();
    let fresh = || translate().inspect(|done| _ = put(cache, key, done, started));
    get(cache, key).map_or_else(fresh, Ok)
}

fn get(cache: &Cache, key: Key) -> Option<Translation> {
    let span = tracing::info_span!("cache", what = "translation", hit = false).entered();
    let mut known = FxHashMap::default();
    let mut is = |path: &PathBuf, digest: Option<Key>| {
        let look = || contents(path).map(|text| Key::of_bytes(&text));
        *known.entry(path.clone()).or_insert_with(look) == digest
    };
    let mut holds = |run: &Run| {
        run.read.iter().all(|(path, digest)| is(path, Some(*digest)))
            && run.sought.iter().all(|(path, digest)| is(path, *digest))
            && twins(&run.read) == run.twins
    };
    let mut runs: Vec<Run> = cache.get(key).unwrap_or_default();
    if !runs.iter().any(&mut holds) {
        // The remote runs stay in the list, as the next upload replaces the remote one.
        let (_, mut remote) = cache.remote_lists(vec![key]).pop()?;
        remote.sort_by_cached_key(|run| !holds(run));
        runs = Run::joined(remote, runs);
        cache.put_local(key, &runs);
    }
    let run = runs.into_iter().find(holds)?;
    let dependencies = Dependencies {
        read: run.read.into_iter().map(|file| file.0).collect(),
        sought: run.sought.into_iter().map(|file| file.0).collect(),
    };
    let ir = Some(cache.get_shared(run.ir, Kind::Translation)?);
    span.record("hit", true);
    Some(Translation { ir, messages: run.messages, dependencies, has_every_file: true })
}

/// Stores a success, unless a file has changed since clang was `started`: clang may have seen it
/// either way.
fn put(cache: &Cache, key: Key, done: &Translation, started: SystemTime) -> Option<()> {
    let _span = tracing::info_span!("cache", what = "translation").entered();
    let (ir, mut read, mut sought) = (done.ir.as_ref()?, Vec::new(), Vec::new());
    done.has_every_file.then_some(())?;
    for path in &done.dependencies.read {
        let text = contents(path).filter(|text| is_repeatable(text) && is_older(path, started))?;
        read.push((path.clone(), Key::of_bytes(&text)));
    }
    for path in &done.dependencies.sought {
        let text = contents(path);
        (text.is_none() || is_older(path, started)).then_some(())?;
        sought.push((path.clone(), text.map(|text| Key::of_bytes(&text))));
    }
    let (twins, messages) = (twins(&read), done.messages.clone());
    let run = Run { read, sought, twins, messages, ir: Key::of_bytes(ir) };
    cache.put_bytes(run.ir, Kind::Translation, ir);
    cache.put(key, Kind::Index, &Run::joined(vec![run], cache.get(key).unwrap_or_default()));
    Some(())
}

fn contents(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

fn twins(files: &[(PathBuf, Key)]) -> Vec<(usize, usize)> {
    let pairs = (0..files.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    let is_one = |&(a, b): &(usize, usize)| {
        files[a].1 == files[b].1
            && same_file::is_same_file(&files[a].0, &files[b].0).unwrap_or(false)
    };
    pairs.filter(is_one).collect()
}

/// Whether the path has led to the same content since `time`.
fn is_older(path: &Path, time: SystemTime) -> bool {
    let is_older = |part: &Path| {
        let metadata = part.symlink_metadata().ok()?;
        let changed = last_change(&metadata)?;
        // A file system that counts in seconds rounds down by up to two.
        let slack = Duration::from_secs(if changed.subsec_nanos() == 0 { 2 } else { 0 });
        let changed_at = SystemTime::UNIX_EPOCH.checked_add(changed)?;
        // A new entry sets both of a folder's times. Moving the folder sets only one.
        let has_only_new_entries = metadata.is_dir() && metadata.modified().ok()? == changed_at;
        Some(changed_at.checked_add(slack)? < time || has_only_new_entries)
    };
    path.canonicalize().is_ok_and(|target| {
        let parts = path.ancestors().chain(target.ancestors());
        parts.filter(|part| part.file_name().is_some()).all(|part| is_older(part) == Some(true))
    })
}
