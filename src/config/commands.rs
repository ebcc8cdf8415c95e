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
    pub(super) language: Language,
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
        let read = |entry: Entry| entry.compilation(&text, &path, validate).transpose();
        match entries(&text).and_then(|all| all.into_iter().filter_map(read).collect()) {
            Ok(all) => Ok(all),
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
) -> Result<Vec<BuildOption>, Box<Mistake>> {
    let entry = entries(text)?.into_iter().find(|entry| entry.resolve(path, &entry.file) == input);
    let options = |entry: Entry| entry.options(&entry.words(text)?, text, path, validate);
    entry.map_or(Ok(Vec::new()), options)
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

    /// `None` if it is in a language that respin does not read. `text` is the database's.
    fn compilation(
        self,
        text: &str,
        database: &Path,
        validate: Validator,
    ) -> Result<Option<Compilation>, Box<Mistake>> {
        let words = self.words(text)?;
        let operand = |flag| words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &*pair[1]);
        let is_opencl = operand("-x") == Some("cl") || words.iter().any(|word| word == "-xcl");
        let named = is_opencl.then_some(Language::OpenClC);
        let Some(language) = named.or(Language::of_path(&self.file)) else { return Ok(None) };
        let object = self.output.as_deref().or(operand("-o").map(Path::new));
        Ok(Some(Compilation {
            file: self.resolve(database, &self.file),
            object: object.map(|object| self.resolve(database, object)),
            language,
            options: self.options(&words, text, database, validate)?,
        }))
    }

    /// Those after the program.
    fn words(&self, text: &str) -> Result<Vec<String>, Box<Mistake>> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_ref()?));
        let invalid = || self.mistake(text, "has no valid `command` or `arguments`");
        Ok(words.ok_or_else(invalid)?.into_iter().skip(1).collect())
    }

    fn options(
        &self,
        words: &[String],
        text: &str,
        database: &Path,
        validate: Validator,
    ) -> Result<Vec<BuildOption>, Box<Mistake>> {
        // Such an option would be dropped in silence, like those that are not allowed.
        if words.iter().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(self.mistake(text, "has an argument that is not valid UTF-8"));
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        Ok(build_options::parse(&words, &self.resolve(database, Path::new("")), validate).0)
    }

    /// It points at the file's name, as the parser keeps no places.
    fn mistake(&self, text: &str, problem: &str) -> Box<Mistake> {
        let name = self.file.display();
        let quoted = serde_json::Value::from(name.to_string()).to_string();
        let place = text.find(&quoted).map_or(0..0, |at| at..at + quoted.len());
        Mistake::error(INVALID_CONFIG, place, format!("`{name}` {problem}")).into()
    }
}
