//! `compile_commands.json`, as CMake and Bear write it. Its commands are never run.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::build_options::{self, Refused};
use super::mistake::{Mistake, mistake};
use super::options::PartialOptions;
use super::paths::shown;
use super::response_files::ResponseFiles;
use crate::driver::{Dependencies, Language, Located, Location, normalized};
use crate::toolchain::flags::Meaning;

/// The code for an option of a database's command that respin leaves out.
pub const DROPPED_OPTION: &str = "dropped-option";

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
    pub(super) command: CommandOptions,
}

/// What respin makes of one command's words.
#[derive(Clone, Debug, Default)]
pub struct CommandOptions {
    pub options: PartialOptions,
    /// It names the options that were dropped.
    pub warning: Option<Located>,
    pub response_files: Dependencies,
}

/// A command's words after the program, with those of its response files in place.
struct Words {
    list: Vec<String>,
    response_files: Dependencies,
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
            && self.command.options.clone().resolve() == other.command.options.clone().resolve()
    }
}

impl Database<'_> {
    /// The entries that are in a language which respin reads.
    pub fn compilations(&self) -> Result<Vec<Compilation>, Box<Mistake>> {
        let mut compilations = Vec::new();
        for entry in self.entries()? {
            let words = self.words(&entry)?;
            let is_opencl = last_value(&words.list, "-x") == Some("cl")
                || words.list.iter().any(|word| word == "-xcl");
            let language =
                if is_opencl { Some(Language::OpenClC) } else { Language::of_path(&entry.file) };
            let Some(language) = language else { continue };
            let object = entry.output.as_deref().or(last_value(&words.list, "-o").map(Path::new));
            compilations.push(Compilation {
                file: self.resolve(&entry, &entry.file),
                object: object.map(|object| self.resolve(&entry, object)),
                language,
                command: self.options(&entry, words)?,
            });
        }
        Ok(compilations)
    }

    /// The allowed options of the first command that compiles `input`.
    pub fn options_for(&self, input: &Path) -> Result<CommandOptions, Box<Mistake>> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| self.resolve(entry, &entry.file) == input) {
            Some(entry) => self.options(entry, self.words(entry)?),
            None => Ok(CommandOptions::default()),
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

    fn words(&self, entry: &Entry) -> Result<Words, Box<Mistake>> {
        let given = entry.arguments.clone().or_else(|| shlex::split(entry.command.as_ref()?));
        let Some(given) = given else {
            return Err(self.mistake_in(entry, "has no valid `command` or `arguments`"));
        };
        let mut response_files = ResponseFiles::new(&self.resolve(entry, Path::new("")));
        let mut list = Vec::new();
        for word in given.iter().skip(1) {
            match response_files.expand(word) {
                Ok(words) => list.extend(words),
                // It is named among the dropped options, as a missing one is. An error would be
                // out of place in an entry for the host's code.
                Err(_) => list.push(word.clone()),
            }
        }
        Ok(Words { list, response_files: response_files.files })
    }

    /// Flags that are not allowed are dropped, as a real command has many.
    fn options(&self, entry: &Entry, words: Words) -> Result<CommandOptions, Box<Mistake>> {
        let Words { list, response_files } = words;
        // A flag with such a value would be dropped too, although it is allowed.
        if list.iter().any(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(self.mistake_in(entry, "has an argument that is not valid UTF-8"));
        }
        let list: Vec<&str> = list.iter().map(String::as_str).collect();
        let parsed = build_options::parse(&list, &self.resolve(entry, Path::new("")));
        let warning = self.warning_of_dropped(&list, &parsed.refused);
        Ok(CommandOptions { options: parsed.options, warning, response_files })
    }

    /// It is about the whole database, so that entries with the same options give it once.
    fn warning_of_dropped(&self, words: &[&str], refused: &[Refused]) -> Option<Located> {
        let mut names = Vec::new();
        for Refused { index, meaning, .. } in refused {
            // Any other word is a file, or the compiler behind a launcher such as ccache.
            let is_option = words[*index].starts_with(['-', '@']) && words[*index] != "--";
            if is_option && !matches!(meaning, Meaning::Step | Meaning::Depfile) {
                names.push(format!("`{}`", words[*index].escape_debug()));
            }
        }
        if names.is_empty() {
            return None;
        }
        let message = format!("respin leaves out {} of the compile command", names.join(", "));
        let mut warning =
            Located::warning(DROPPED_OPTION, Location::file(shown(self.path)), message);
        if names.iter().any(|name| name.starts_with("`@")) {
            warning = warning.note("a response file is left out if it cannot be read");
        }
        Some(warning)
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
