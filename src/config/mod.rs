//! The settings that a project's files give an input: `respin.toml` and `compile_commands.json`.
//!
//! Those files may be a stranger's, so nothing in them can name a program, a plug-in or a file to
//! write. Most settings become options of the command line, which knows what their values mean.

mod build_options;
mod commands;
mod file;
mod permutations;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use self::build_options::BuildOption;
pub use self::commands::Compilation;
pub use self::file::parse_glob;
use self::permutations::Choice;
pub use self::permutations::Permutation;
use crate::diagnostic::{Message, Position};
use crate::driver::files::{Unsaved, normalized};
use crate::driver::input::{MAX_INPUT_BYTES, decode, read_up_to, unreadable};
use crate::driver::locate::Locator;
use crate::driver::{Dependencies, Language, Located, Options};

/// The code for a mistake in one of those files.
pub const INVALID_CONFIG: &str = "invalid-config";

const FILE_NAME: &str = "respin.toml";
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Says what is wrong with an option of the command line.
pub type Validator<'a> = &'a dyn Fn(&str) -> Result<(), String>;

/// The settings for one input. Later ones win.
#[derive(Debug, Default)]
pub struct Config {
    settings: Vec<Setting>,
    /// The files that were read, and those that would have been.
    pub files: Dependencies,
    pub errors: Vec<Located>,
}

/// An input's options, or why it has none.
pub struct Configured {
    pub options: Result<Options, Vec<Located>>,
    /// A change to any of these may change the options.
    pub files: Dependencies,
}

#[derive(Clone, Debug)]
enum Setting {
    /// A key that has one value, and the option that it stands for unless it is `false`.
    Key(&'static str, Option<String>),
    /// A lint or `all`, and its level.
    Lint(String, String),
    Build(BuildOption),
    Commands(Option<PathBuf>),
    /// A macro, and the values with which a batch compiles the input.
    Axis(String, Vec<Choice>),
}

impl Config {
    /// With `finds_commands`, a `compile_commands.json` counts even if `respin.toml` names none.
    pub fn find(input: &Path, finds_commands: bool, validate: Validator) -> Config {
        let input = normalized(input);
        let mut config = Config::of_file(&input, validate);
        let named = config.settings.iter().rev().find_map(|setting| match setting {
            Setting::Commands(path) => Some(path.clone()),
            _ => None,
        });
        let is_named = named.is_some();
        let path = named.unwrap_or_else(|| {
            let names = ["compile_commands.json", "build/compile_commands.json"];
            finds_commands.then(|| config.nearest(&input, &names)).flatten()
        });
        if let Some(path) = path
            && let Some(text) = config.read(&path)
        {
            match commands::options(&text, &path, &input, validate) {
                Ok(options) => config.prepend(options),
                Err(error) if is_named || commands::mentions(&text, &input) => {
                    config.report(&path, text, vec![*error]);
                }
                Err(_) => {}
            }
        }
        config
    }

    /// The settings of one entry of a database, and with `reads_file` those of `respin.toml`.
    pub fn of_compilation(entry: &Compilation, reads_file: bool, validate: Validator) -> Config {
        let mut config =
            if reads_file { Config::of_file(&entry.file, validate) } else { Config::default() };
        let language = (entry.language == Language::OpenClC).then(|| "--language=cl".into());
        config.prepend(entry.options.iter().cloned().chain(language.map(BuildOption::Word)));
        config
    }

    /// A database's options are the weakest.
    fn prepend(&mut self, options: impl IntoIterator<Item = BuildOption>) {
        self.settings.splice(..0, options.into_iter().map(Setting::Build));
    }

    fn of_file(input: &Path, validate: Validator) -> Config {
        let mut config = Config::default();
        if let Some(path) = config.nearest(input, &[FILE_NAME])
            && let Some(text) = config.read(&path)
        {
            let (settings, errors) = file::parse(&text, &path, input, validate);
            config.settings = settings;
            config.report(&path, text, errors);
        }
        config
    }

    /// The combinations of macros for a batch. There is one at least, which may be empty.
    pub fn permutations(&self) -> Vec<Permutation> {
        let settings = if self.errors.is_empty() { &self.settings[..] } else { &[] };
        Permutation::all(axes(settings).into_iter())
    }

    /// The options to put before those of the command line, without the keys in `overruled`.
    pub fn words(&self, overruled: &[&str]) -> Vec<String> {
        let mut words = Vec::new();
        for (index, setting) in self.settings.iter().enumerate() {
            let is_set_later = |key: &str| {
                // A level replaces a list of passes, but only from another table.
                let replaces =
                    |later: &str| later == key || (key, later) == ("passes", "opt-level");
                let mut later = self.settings[index + 1..].iter();
                later.any(|later| matches!(later, Setting::Key(later, _) if replaces(later)))
            };
            match setting {
                Setting::Key(key, word) if !overruled.contains(key) && !is_set_later(key) => {
                    words.extend(word.clone());
                }
                Setting::Lint(lint, level) => words.push(format!("--{level}={lint}")),
                Setting::Build(BuildOption::Word(word)) => words.push(word.clone()),
                _ => {}
            }
        }
        words
    }

    /// Adds the settings that are no [`words`](Config::words), behind those that `options` has.
    pub fn complete(&self, options: &mut Options) {
        let clang = &mut options.clang;
        let mut decided: FxHashSet<&str> = clang.defines.iter().map(|it| macro_name(it)).collect();
        // From the strongest down, as the first word on a macro counts, and the first folder.
        let (mut defines, mut arguments) = (Vec::new(), Vec::new());
        for setting in self.settings.iter().rev() {
            let Setting::Build(option) = setting else { continue };
            match option {
                BuildOption::Define(define) if decided.insert(macro_name(define)) => {
                    defines.push(define.clone());
                }
                BuildOption::Undefine(name) if decided.insert(name) => {
                    arguments.push(format!("-U{name}").into());
                }
                BuildOption::Clang(words) => arguments.extend(words.iter().rev().cloned()),
                BuildOption::Include(folders) => {
                    clang.include_dirs.extend(folders.iter().map(|folder| shown(folder)));
                }
                _ => {}
            }
        }
        clang.defines.splice(..0, defines.into_iter().rev());
        clang.arguments.splice(..0, arguments.into_iter().rev());
    }

    fn nearest(&mut self, input: &Path, names: &[&str]) -> Option<PathBuf> {
        let folders = input.ancestors().skip(1);
        let mut paths = folders.flat_map(|folder| names.iter().map(|name| folder.join(name)));
        paths.find(|path| path.is_file() || !self.files.sought.insert(path.clone()))
    }

    fn read(&mut self, path: &Path) -> Option<String> {
        let not_a_file = || Err(std::io::Error::other("there is no such file"));
        let limit = if path.ends_with(FILE_NAME) { MAX_FILE_BYTES } else { MAX_INPUT_BYTES };
        match if path.is_file() { read_up_to(path, limit) } else { not_a_file() } {
            Ok(bytes) => {
                self.files.read.insert(path.to_owned());
                Some(decode(&bytes))
            }
            Err(error) => {
                self.files.sought.insert(path.to_owned());
                self.errors
                    .push(Located { code: INVALID_CONFIG, ..unreadable(&shown(path), error) });
                None
            }
        }
    }

    fn report(&mut self, path: &Path, text: String, errors: Vec<Mistake>) {
        let (path, mut texts) = (shown(path), Unsaved::default());
        texts.insert(&path, text.into_bytes().into());
        let mut locator = Locator::new(&path, &texts);
        let position = |span| Position { ir: Some(span), source: None };
        self.errors.extend(errors.into_iter().map(|e| locator.in_ir(e.map_places(position))));
    }
}

fn macro_name(define: &str) -> &str {
    define.split(['=', '(']).next().unwrap_or_default()
}

/// The last list of choices for each macro.
fn axes(settings: &[Setting]) -> BTreeMap<&str, &[Choice]> {
    let axes = settings.iter().filter_map(|setting| match setting {
        Setting::Axis(name, choices) => Some((&**name, &**choices)),
        _ => None,
    });
    axes.collect()
}

/// An error at some bytes of the file.
type Mistake = Message<std::ops::Range<usize>>;

/// An absolute path, shortened if it lies in the current folder.
fn shown(path: &Path) -> PathBuf {
    match path.strip_prefix(normalized(Path::new("."))) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.into(),
        Err(_) => path.into(),
    }
}
