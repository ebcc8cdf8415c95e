//! `compile_commands.json`, as CMake and Bear write it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::build_options::{self, BuildOption};
use super::{Config, INVALID_CONFIG, Mistake, Validator, shown};
use crate::driver::files::normalized;
use crate::driver::{Language, Located};

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    directory: PathBuf,
    #[serde(default)]
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
    output: Option<PathBuf>,
}

/// What one entry of a database asks for.
#[derive(Debug, PartialEq, Eq)]
pub struct Compilation {
    /// Absolute, as is the object.
    pub file: PathBuf,
    /// What the command would write.
    pub object: Option<PathBuf>,
    pub(super) language: Option<Language>,
    pub(super) options: Vec<BuildOption>,
}

impl Compilation {
    /// The entries of a database that are in a language which respin reads.
    ///
    /// # Errors
    ///
    /// If the database cannot be read.
    pub fn list(path: &Path, validate: Validator) -> Result<Vec<Compilation>, Vec<Located>> {
        let (mut config, path) = (Config::default(), normalized(path));
        let Some(text) = config.read(&path) else { return Err(config.errors) };
        let read = |entry: Entry| entry.compilation(&path, validate);
        match entries(&text)
            .and_then(|all| all.into_iter().map(read).collect::<Result<Vec<_>, _>>())
        {
            Ok(all) => Ok(all.into_iter().filter(|it| it.language.is_some()).collect()),
            Err(error) => {
                config.report(&path, text, vec![*error]);
                Err(config.errors)
            }
        }
    }

    /// The file, relative if it lies in the current folder.
    pub fn shown_file(&self) -> PathBuf {
        shown(&self.file)
    }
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
    let entry = entries(text)?.into_iter().find(|entry| entry.resolve(path, &entry.file) == input);
    let compilation = entry.map(|entry| entry.compilation(path, validate)).transpose()?;
    Ok(compilation.into_iter().flat_map(|compilation| compilation.options))
}

fn entries(text: &str) -> Result<Vec<Entry>, Box<Mistake>> {
    serde_json::from_str(text).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = format!("this is no compilation database: {error}");
        Mistake::error(INVALID_CONFIG, at..at, message).into()
    })
}

impl Entry {
    fn resolve(&self, database: &Path, path: &Path) -> PathBuf {
        normalized(&database.with_file_name("").join(&self.directory).join(path))
    }

    fn compilation(
        self,
        database: &Path,
        validate: Validator,
    ) -> Result<Compilation, Box<Mistake>> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?));
        let is_text = |word: &String| !word.contains(char::REPLACEMENT_CHARACTER);
        let words = words.filter(|words| words.iter().all(is_text)).ok_or_else(|| {
            let message =
                format!("`{}` has no valid `command` or `arguments`", self.file.display());
            Mistake::error(INVALID_CONFIG, 0..0, message)
        })?;
        let words: Vec<&str> = words.iter().skip(1).map(String::as_str).collect();
        let operand = |flag| words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| pair[1]);
        let is_opencl = operand("-x") == Some("cl") || words.contains(&"-xcl");
        let object = self.output.as_deref().or(operand("-o").map(Path::new));
        Ok(Compilation {
            file: self.resolve(database, &self.file),
            object: object.map(|object| self.resolve(database, object)),
            language: if is_opencl {
                Some(Language::OpenClC)
            } else {
                Language::of_path(&self.file)
            },
            options: build_options::parse(&words, &self.resolve(database, Path::new("")), validate)
                .0,
        })
    }
}
