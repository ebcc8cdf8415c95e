//! `compile_commands.json`, as CMake and Bear write it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::build_options::{self, BuildOption};
use super::{INVALID_CONFIG, Mistake, Validator};
use crate::driver::files::normalized;

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    #[serde(default)]
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// Whether a database that cannot be read may have been meant for `input`.
pub fn mentions(text: &str, input: &Path) -> bool {
    input.file_name().is_some_and(|name| text.contains(&*name.to_string_lossy()))
}

/// The allowed options of the first command that compiles `input`. The program is never run.
pub fn options(
    text: &str,
    path: &Path,
    input: &Path,
    validate: Validator,
) -> Result<impl Iterator<Item = BuildOption> + use<>, Box<Mistake>> {
    let entries: Vec<Entry> = serde_json::from_str(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        Mistake::error(INVALID_CONFIG, at..at, format!("this is no compilation database: {error}"))
    })?;
    let folder = |entry: &Entry| path.with_file_name("").join(&entry.directory);
    let is_for_input = |entry: &Entry| normalized(&folder(entry).join(&entry.file)) == input;
    let Some(entry) = entries.into_iter().find(is_for_input) else {
        return Ok(Vec::new().into_iter());
    };
    let folder = folder(&entry);
    let words = entry.arguments.or_else(|| shlex::split(&entry.command?)).ok_or_else(|| {
        let message = format!("`{}` has no valid `command` or `arguments`", entry.file.display());
        Mistake::error(INVALID_CONFIG, 0..0, message)
    })?;
    let words: Vec<&str> = words.iter().skip(1).map(String::as_str).collect();
    Ok(build_options::parse(&words, &folder, validate).0.into_iter())
}
