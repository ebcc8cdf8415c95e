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
use crate::toolchain::{ClangCommand, ClangMessage, Dependencies, Translation, is_repeatable};

/// One run of clang that succeeded.
#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    read: Vec<FileState>,
    /// The places where it looked for a file, or might have.
    sought: Vec<FileState>,
    /// The pairs among `read` that are one file, which `#pragma once` can tell.
    twins: Vec<(usize, usize)>,
    messages: Vec<ClangMessage>,
    /// The key of the IR, which is its digest.
    ir: Key,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct FileState {
    path: PathBuf,
    /// `None` if there is no such file.
    digest: Option<Key>,
}

/// The digests of files as they are now. Runs share most of their files, so each is read once.
#[derive(Default)]
struct Digests(FxHashMap<PathBuf, Option<Key>>);

impl Listed for Run {
    /// So many states of the headers are remembered for one source.
    const LIMIT: usize = 16;

    fn is_like(&self, other: &Run) -> bool {
        (&self.read, &self.sought, &self.twins) == (&other.read, &other.sought, &other.twins)
    }
}

/// `None` if the options may make clang read what it does not list.
pub fn key(clang: Key, command: &ClangCommand, source: &Path, text: &[u8]) -> Option<Key> {
    let command = command.closed_command()?;
    Some(Key::of(&("clang", BUILD, clang, command, source.as_os_str(), Key::of_bytes(text))))
}

/// The translation from the cache, or else from `translate`, which the cache then gets.
pub fn get_or<E>(
    cache: &Cache,
    key: Key,
    translate: impl FnOnce() -> Result<Translation, E>,
) -> Result<Translation, E> {
    let started = SystemTime::now();
    if let Some(found) = get(cache, key) {
        return Ok(found);
    }
    let translation = translate()?;
    put(cache, key, &translation, started);
    Ok(translation)
}

fn get(cache: &Cache, key: Key) -> Option<Translation> {
    let span = tracing::info_span!("cache", what = "translation", hit = false).entered();
    let mut digests = Digests::default();
    let mut runs: Vec<Run> = cache.get(key).unwrap_or_default();
    if !runs.iter().any(|run| run.holds(&mut digests)) {
        // The remote runs stay in the list, as the next upload replaces the remote one.
        let (_, mut remote) = cache.remote_lists::<Run>(vec![key]).pop()?;
        // One that holds goes first, so that the limit cannot cut it off.
        remote.sort_by_cached_key(|run| !run.holds(&mut digests));
        runs = Run::joined(remote, runs);
        cache.put_local(key, &runs);
    }
    let run = runs.into_iter().find(|run| run.holds(&mut digests))?;
    let ir = cache.get_shared(run.ir, Kind::Translation)?;
    span.record("hit", true);
    let dependencies = Dependencies {
        read: run.read.into_iter().map(|file| file.path).collect(),
        sought: run.sought.into_iter().map(|file| file.path).collect(),
    };
    Some(Translation { ir: Some(ir), messages: run.messages, dependencies, has_every_file: true })
}

fn put(cache: &Cache, key: Key, translation: &Translation, started: SystemTime) {
    let _span = tracing::info_span!("cache", what = "translation").entered();
    let Some(ir) = &translation.ir else { return };
    let Some(run) = Run::of(translation, ir, started) else { return };
    cache.put_bytes(run.ir, Kind::Translation, ir);
    let earlier = cache.get(key).unwrap_or_default();
    cache.put(key, Kind::Index, &Run::joined(vec![run], earlier));
}

impl Run {
    /// `None` if clang might give other IR for the same files, or if one of them has changed since
    /// clang was `started`: clang may have seen it either way.
    fn of(translation: &Translation, ir: &[u8], started: SystemTime) -> Option<Run> {
        if !translation.has_every_file {
            return None;
        }
        // Each file is read before its time is looked at, so no change falls in between.
        let mut read = Vec::new();
        for path in &translation.dependencies.read {
            let text = contents(path)?;
            if !is_repeatable(&text) || !is_unchanged_since(path, started) {
                return None;
            }
            read.push(FileState { path: path.clone(), digest: Some(Key::of_bytes(&text)) });
        }
        let mut sought = Vec::new();
        for path in &translation.dependencies.sought {
            let digest = digest_of(path);
            if digest.is_some() && !is_unchanged_since(path, started) {
                return None;
            }
            sought.push(FileState { path: path.clone(), digest });
        }
        let messages = translation.messages.clone();
        Some(Run { twins: twins(&read), read, sought, messages, ir: Key::of_bytes(ir) })
    }

    /// Whether clang would do the same now.
    fn holds(&self, digests: &mut Digests) -> bool {
        let mut files = self.read.iter().chain(&self.sought);
        files.all(|file| digests.of(&file.path) == file.digest) && twins(&self.read) == self.twins
    }
}

impl Digests {
    fn of(&mut self, path: &Path) -> Option<Key> {
        *self.0.entry(path.to_owned()).or_insert_with(|| digest_of(path))
    }
}

fn digest_of(path: &Path) -> Option<Key> {
    contents(path).map(|text| Key::of_bytes(&text))
}

/// Of a plain file only: reading a pipe could block.
fn contents(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() { fs::read(path).ok() } else { None }
}

/// The positions of each two paths that lead to one file.
fn twins(files: &[FileState]) -> Vec<(usize, usize)> {
    let mut twins = Vec::new();
    for (later, file) in files.iter().enumerate() {
        for (earlier, other) in files[..later].iter().enumerate() {
            if file.digest == other.digest
                && same_file::is_same_file(&file.path, &other.path).unwrap_or(false)
            {
                twins.push((earlier, later));
            }
        }
    }
    twins
}

/// Whether the path has led to the same content since `time`. Any folder or link on the way to it
/// could have changed that.
fn is_unchanged_since(path: &Path, time: SystemTime) -> bool {
    let Ok(target) = path.canonicalize() else { return false };
    let steps = path.ancestors().chain(target.ancestors());
    let mut named_steps = steps.filter(|step| step.file_name().is_some());
    named_steps.all(|step| is_step_unchanged_since(step, time).unwrap_or(false))
}

/// `None` if its times cannot be read.
fn is_step_unchanged_since(step: &Path, time: SystemTime) -> Option<bool> {
    let metadata = step.symlink_metadata().ok()?;
    let changed = last_change(&metadata)?;
    // A file system that counts in seconds rounds down by up to two.
    let slack = Duration::from_secs(if changed.subsec_nanos() == 0 { 2 } else { 0 });
    let changed_at = SystemTime::UNIX_EPOCH.checked_add(changed)?;
    // A new entry sets both of a folder's times. Moving the folder sets only one.
    let has_only_new_entries = metadata.is_dir() && metadata.modified().ok()? == changed_at;
    Some(changed_at.checked_add(slack)? < time || has_only_new_entries)
}
