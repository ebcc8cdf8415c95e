//! `compile_commands.json`, as CMake and Bear write it. Its commands are never run.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::build_options;
use super::mistake::{Mistake, mistake};
use super::options::PartialOptions;
use super::paths::shown;
use crate::driver::{Language, normalized};

/// A compilation database that has been read.
pub struct Database<'a> {
    /// Absolute.
    pub path: &'a Path,
    pub text: &'a str,
}

/// What one entry of a database asks for.
#[derive(Debug)]
pub struct Compilation {
    /// Absolute, as is the object.
    pub file: PathBuf,
    /// What the command would write.
    pub object: Option<PathBuf>,
    pub(super) language: Language,
    pub(super) options: PartialOptions,
}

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

impl Compilation {
    /// The file, relative if it lies in the current folder.
    pub fn shown_file(&self) -> PathBuf {
        shown(&self.file)
    }
}

/// Two are equal if they give the same result, however they spell it.
impl PartialEq for Compilation {
    fn eq(&self, other: &Compilation) -> bool {
        self.file == other.file
            && self.object == other.object
            && self.language == other.language
            && self.options.clone().resolve() == other.options.clone().resolve()
    }
}

impl Database<'_> {
    /// The entries that are in a language which respin reads.
    pub fn compilations(&self) -> Result<Vec<Compilation>, Box<Mistake>> {
        let mut compilations = Vec::new();
        for entry in self.entries()? {
            let words = self.words(&entry)?;
            let is_opencl =
                last_value(&words, "-x") == Some("cl") || words.iter().any(|word| word == "-xcl");
            let language =
                if is_opencl { Some(Language::OpenClC) } else { Language::of_path(&entry.file) };
            let Some(language) = language else { continue };
            let object = entry.output.as_deref().or(last_value(&words, "-o").map(Path::new));
            compilations.push(Compilation {
                file: self.resolve(&entry, &entry.file),
                object: object.map(|object| self.resolve(&entry, object)),
                language,
                options: self.options(&entry, &words)?,
            });
        }
        Ok(compilations)
    }

    /// The allowed options of the first command that compiles `input`.
    pub fn options_for(&self, input: &Path) -> Result<PartialOptions, Box<Mistake>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| self.resolve(entry, &entry.file) == input) {
            Some(entry) => self.options(entry, &self.words(entry)?),
            None => Ok(PartialOptions::default()),
        }
    }

    /// Whether it may have been meant for `input`, even if it is malformed.
    pub fn mentions(&self, input: &Path) -> bool {
        input.file_name().is_some_and(|name| self.text.contains(&*name.to_string_lossy()))
    }

    fn entries(&self) -> Result<Vec<Entry>, Box<Mistake>> {
        serde_json::from_str(self.text).map_err(|error| {
            let earlier = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            mistake(at..at, format!("this is no compilation database: {error}")).into()
        })
    }

    fn resolve(&self, entry: &Entry, path: &Path) -> PathBuf {
        normalized(&self.path.with_file_name("").join(&entry.directory).join(path))
    }

    /// Those after the program.
    fn words(&self, entry: &Entry) -> Result<Vec<String>, Box<Mistake>> {
        let words = entry.arguments.clone().or_else(|| shlex::split(entry.command.as_ref()?));
        match words {
            Some(words) => Ok(words.into_iter().skip(1).collect()),
            None => Err(self.mistake_in(entry, "has no valid `command` or `arguments`")),
        }
    }

    /// Flags that are not allowed are dropped, as a real command has many.
    fn options(&self, entry: &Entry, words: &[String]) -> Result<PartialOptions, Box<Mistake>> {
        // A flag with such a value would be dropped too, although it is allowed.
        if words.iter().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(self.mistake_in(entry, "has an argument that is not valid UTF-8"));
        }
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        Ok(build_options::parse(&words, &self.resolve(entry, Path::new(""))).options)
    }

    /// It points at the file's name, as the parser keeps no places.
    fn mistake_in(&self, entry: &Entry, problem: &str) -> Box<Mistake> {
        let name = entry.file.display();
        let quoted = serde_json::Value::from(name.to_string()).to_string();
        let place = self.text.find(&quoted).map_or(0..0, |at| at..at + quoted.len());
        mistake(place, format!("`{name}` {problem}")).into()
    }
}

/// The word after the last `flag`.
fn last_value<'a>(words: &'a [String], flag: &str) -> Option<&'a str> {
    words.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &*pair[1])
}
