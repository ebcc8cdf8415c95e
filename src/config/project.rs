//! Finding an input's `respin.toml` and `compile_commands.json`, and putting their settings together.
//!
//! Anybody can put such a file in a folder like `/tmp`, above other people's sources. So one that is
//! found, and not named, must pass [the check of its owner](crate::cache::ownership).

use std::io;
use std::path::{Path, PathBuf};

use super::commands::{CommandOptions, Compilation, Database};
use super::file::{self, Commands, Table};
use super::mistake::{INVALID_CONFIG, locate};
use super::options::PartialOptions;
use super::paths::shown;
use super::permutations::Permutation;
use super::values::Named;
use crate::cache::ownership::Trust;
use crate::driver::input::{MAX_INPUT_BYTES, decode, read_up_to, unreadable};
use crate::driver::{Dependencies, Language, Located, Location, Options, normalized};

const FILE_NAME: &str = "respin.toml";
pub const DATABASE_NAME: &str = "compile_commands.json";
const MAX_FILE_BYTES: u64 = 16 << 20;

/// What a project's files say of one input. The default says nothing.
///
/// ```
/// use respin::{Config, PartialOptions, Session};
///
/// let input = "kernels/blur.cl";
/// let given = PartialOptions::from_words(&["-O1"])?;
/// match Config::find(input).options(given) {
///     Ok(options) => _ = Session::open(input, options)?,
///     Err(errors) => eprintln!("{}", errors[0].message),
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Config {
    table: Table,
    files: Dependencies,
    errors: Vec<Located>,
    warnings: Vec<Located>,
}

impl Config {
    /// Reads the nearest `respin.toml`, and the compilation database that it names.
    pub fn find(input: impl AsRef<Path>) -> Config {
        Config::search(input.as_ref(), &[], &Trust::of_process())
    }

    /// As an editor does: if `respin.toml` says nothing of a database, the nearest one counts.
    pub fn find_with_commands(input: impl AsRef<Path>) -> Config {
        let input = input.as_ref();
        if Language::of_path(input) == Some(Language::Ir) {
            return Config::find(input);
        }
        let name = Path::new(DATABASE_NAME);
        Config::search(input, &[name, &Path::new("build").join(name)], &Trust::of_process())
    }

    /// The input's options, with those that were `given` on top of the project's.
    ///
    /// # Errors
    ///
    /// The mistakes in the project's files, and in the device's profile.
    pub fn options(&self, given: PartialOptions) -> Result<Options, Vec<Located>> {
        if !self.errors.is_empty() {
            return Err(self.errors.clone());
        }
        let mut options = self.table.options.clone().under_command_line(given).resolve();
        options.warnings.clone_from(&self.warnings);
        if options.profile_errors.is_empty() { Ok(options) } else { Err(options.profile_errors) }
    }

    /// Counts the file with a device's profile among the [`files`](Config::files).
    pub(crate) fn depend_on_profile(&mut self, profile: Option<&Path>) {
        let Some(path) = profile.map(normalized) else { return };
        let files = if path.is_file() { &mut self.files.read } else { &mut self.files.sought };
        files.insert(path);
    }

    /// The files that were read, and those that would have been. A change to any of them may change
    /// the options.
    pub fn files(&self) -> &Dependencies {
        &self.files
    }

    /// The combinations of macros for a batch. There is one at least, which may be empty.
    pub(crate) fn permutations(&self) -> Vec<Permutation> {
        Permutation::all(&self.table.axes)
    }

    /// The entries of a database that the user named, and that are in a language which respin reads.
    pub(crate) fn compilations(database: &Path) -> Result<Vec<Compilation>, Vec<Located>> {
        let path = normalized(database);
        let text = read(&path, MAX_INPUT_BYTES).map_err(|error| vec![*error])?;
        let compilations = Database { path: &path, text: &text }.compilations();
        compilations.map_err(|mistake| locate(vec![*mistake], &path, text))
    }

    /// The settings of one entry of a database, and with `reads_file` those of `respin.toml`.
    pub(crate) fn of_compilation(entry: &Compilation, reads_file: bool) -> Config {
        let mut config = Config::default();
        if reads_file {
            config.add_file(&entry.file, &Trust::of_process());
        }
        let mut command = entry.command.clone();
        if entry.language == Language::OpenClC {
            command.options.language = Some(Named(Language::OpenClC));
        }
        config.underlay(command);
        config
    }

    /// The `databases` are looked for unless `respin.toml` decides.
    fn search(input: &Path, databases: &[&Path], trust: &Trust) -> Config {
        let input = normalized(input);
        let mut config = Config::default();
        config.add_file(&input, trust);
        match config.table.commands.take() {
            Some(Commands::Named(path)) => config.add_database(&path, &input, true),
            Some(Commands::Off) => {}
            // It is not known what `respin.toml` would have said of a database.
            None if !config.errors.is_empty() => {}
            None => {
                if let Some(path) = config.nearest(&input, databases, trust) {
                    config.add_database(&path, &input, false);
                }
            }
        }
        config
    }

    fn add_file(&mut self, input: &Path, trust: &Trust) {
        let Some(path) = self.nearest(input, &[Path::new(FILE_NAME)], trust) else { return };
        let Some(text) = self.read(&path, MAX_FILE_BYTES) else { return };
        match file::parse(&text, &path, input) {
            Ok(table) => {
                self.depend_on_profile(table.options.profile());
                self.table = table;
            }
            Err(mistakes) => self.errors.extend(locate(mistakes, &path, text)),
        }
    }

    fn add_database(&mut self, path: &Path, input: &Path, is_named: bool) {
        let Some(text) = self.read(path, MAX_INPUT_BYTES) else { return };
        let database = Database { path, text: &text };
        match database.options_for(input) {
            Ok(command) => self.underlay(command),
            Err(mistake) if is_named || database.mentions(input) => {
                self.errors.extend(locate(vec![*mistake], path, text));
            }
            // It is the host code's, and none of respin's business.
            Err(_) => {}
        }
    }

    /// A database's options are the weakest.
    fn underlay(&mut self, command: CommandOptions) {
        let stronger = std::mem::take(&mut self.table.options);
        self.table.options = command.options.overridden_by(stronger);
        self.warnings.extend(command.warning);
        self.files.read.extend(command.response_files.read);
        self.files.sought.extend(command.response_files.sought);
    }

    /// The first file with one of the `names`, from the input's folder upwards. Another user's is an
    /// error, and ends the search: to go on without its settings would give other code in silence.
    fn nearest(&mut self, input: &Path, names: &[&Path], trust: &Trust) -> Option<PathBuf> {
        let folders = input.ancestors().skip(1);
        for path in folders.flat_map(|folder| names.iter().map(|name| folder.join(name))) {
            if path.is_file() {
                let Err(foreign) = trust.check(&path) else { return Some(path) };
                let error = Located::error(
                    INVALID_CONFIG,
                    Location::file(shown(&path)),
                    foreign.to_string(),
                );
                self.errors
                    .push(error.help(foreign.remedy()).help("`--no-config` builds without it"));
                self.files.sought.insert(path);
                return None;
            }
            self.files.sought.insert(path);
        }
        None
    }

    fn read(&mut self, path: &Path, limit: u64) -> Option<String> {
        match read(path, limit) {
            Ok(text) => {
                self.files.read.insert(path.to_owned());
                Some(text)
            }
            Err(error) => {
                self.files.sought.insert(path.to_owned());
                self.errors.push(*error);
                None
            }
        }
    }
}

/// The text of a file of settings.
pub(super) fn read(path: &Path, limit: u64) -> Result<String, Box<Located>> {
    // Reading a pipe or a device may never end.
    let bytes = match path.is_file() {
        true => read_up_to(path, limit),
        false => Err(io::Error::other("there is no such file")),
    };
    let invalid = |error| Located { code: INVALID_CONFIG, ..unreadable(&shown(path), error) };
    Ok(decode(&bytes.map_err(invalid)?))
}

/// An input's options, or why it has none.
pub struct Configured {
    pub options: Result<Options, Vec<Located>>,
    /// A change to any of these may change the options.
    pub files: Dependencies,
}

#[cfg(all(test, unix))]
mod tests {
    use std::ffi::OsStr;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn another_users_files_are_refused_unless_their_folder_is_listed() {
        let database = r#"[{"directory": ".", "file": "src/k.cl", "command": "cc -DA"}]"#;
        for (name, text) in [(FILE_NAME, "define = ['A']"), (DATABASE_NAME, database)] {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join(name);
            std::fs::write(&file, text).unwrap();
            let owner = file.metadata().unwrap().uid();
            let search = |user, safe_folders: &OsStr| {
                let trust = Trust::new(user, None, safe_folders);
                Config::search(&folder.path().join("src/k.cl"), &[Path::new(DATABASE_NAME)], &trust)
            };
            let options = |config: &Config| config.options(PartialOptions::default());

            for trusted in [search(owner, "".as_ref()), search(owner + 1, folder.path().as_ref())] {
                assert_eq!(options(&trusted).unwrap().clang.defines, ["A"]);
            }
            let refused = search(owner + 1, "".as_ref());
            let [error] = &options(&refused).unwrap_err()[..] else { panic!("{refused:?}") };
            assert!(error.code == INVALID_CONFIG && error.message.contains("another user"));
            // `watch` and the editor must notice when it changes hands.
            assert!(refused.files().paths().any(|path| path == file));
        }
    }
}
