//! Which modules a batch has, and where each one goes.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use globset::GlobSet;
use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

use super::folder::{Nesting, OutputFolder};
use super::task::Task;
use crate::cli::errors::{Fallible, wrong_call};
use crate::cli::options::SessionArgs;
use crate::cli::output::{Guard, Product, Reading};
use crate::config::{Config, Permutation};
use crate::driver::{Format, Language, Located, holds_shader, normalized, unreadable};

pub struct Planner<'a> {
    pub folder: OutputFolder<'a>,
    /// The format that was asked for.
    pub emit: Option<Format>,
    /// Matches paths within an input folder or database.
    pub excluded: GlobSet,
    pub args: &'a SessionArgs,
    pub guard: &'a Guard,
}

impl Planner<'_> {
    /// The tasks in the order of their outputs' names, which keeps similar ones together.
    ///
    /// # Errors
    ///
    /// If an input is missing, or anything would be overwritten that must not be.
    pub fn plan(&self, inputs: &[PathBuf]) -> Result<Vec<Task>, Vec<Located>> {
        let mut tasks = Vec::new();
        for input in inputs {
            for task in self.modules_of(input)? {
                self.guard.protect(Reading::Input, &task.input);
                tasks.extend(self.permute(&task));
            }
        }
        tasks.sort_by(|a, b| a.output.cmp(&b.output));
        tasks.dedup_by(|a, b| a.is_same_module(b));
        self.claim_outputs(&mut tasks)?;
        self.check_nesting(inputs).map_err(|error| vec![*error])?;
        Ok(tasks)
    }

    fn modules_of(&self, input: &Path) -> Result<Vec<Task>, Vec<Located>> {
        let is_database = input.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        match input.metadata() {
            Ok(metadata) if metadata.is_dir() => self.walk(input).map_err(|error| vec![*error]),
            Ok(_) if is_database => self.compilations(input),
            Ok(_) => Ok(vec![Task::new(input, Path::new(input.file_name().unwrap_or_default()))]),
            Err(error) => Err(vec![unreadable(input, error)]),
        }
    }

    fn walk(&self, root: &Path) -> Fallible<Vec<Task>> {
        let is_left_out = |path: &Path| {
            let is_hidden =
                path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
            is_hidden || self.excluded.is_match(path.strip_prefix(root).unwrap_or(path))
        };
        let is_output_folder = |entry: &DirEntry| {
            entry.file_type().is_dir()
                && same_file::is_same_file(entry.path(), self.folder.path).unwrap_or(false)
        };
        let is_entered = |entry: &DirEntry| {
            entry.depth() == 0 || !(is_left_out(entry.path()) || is_output_folder(entry))
        };
        let mut tasks = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_entered) {
            let path = match entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => entry.into_path(),
                Err(error) if error.loop_ancestor().is_some() => continue,
                // A link that leads nowhere fails when it is built.
                Err(error) => match error.path().filter(|path| !path.is_dir()) {
                    Some(link) => link.to_owned(),
                    None => return Err(unreadable(error.path().unwrap_or(root), &error).into()),
                },
            };
            if Language::of_path(&path).is_some() && !is_left_out(&path) {
                tasks.push(Task::new(&path, path.strip_prefix(root).unwrap_or(&path)));
            }
        }
        Ok(tasks)
    }

    /// Outputs mirror the tree that holds both the database and its sources.
    fn compilations(&self, database: &Path) -> Result<Vec<Task>, Vec<Located>> {
        let compilations = Config::compilations(database)?;
        let database = normalized(database);
        let holds_all = |it: &&Path| compilations.iter().all(|entry| entry.file.starts_with(it));
        let root = database.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
        let mut entries_of = FxHashMap::<PathBuf, usize>::default();
        for compilation in &compilations {
            *entries_of.entry(compilation.file.clone()).or_default() += 1;
        }
        let mut tasks = Vec::new();
        for compilation in compilations {
            let source = within(&compilation.file, root);
            if source.ancestors().any(|path| self.excluded.is_match(path)) {
                continue;
            }
            let name = match &compilation.object {
                // Only their objects tell apart the entries for one source.
                Some(object) if entries_of[&compilation.file] > 1 => within(object, root),
                _ => source,
            };
            let mut task = Task::new(&compilation.shown_file(), &name);
            task.compilation = Some(compilation.into());
            tasks.push(task);
        }
        Ok(tasks)
    }

    /// A task for each permutation, with the output's final name.
    fn permute(&self, plain: &Task) -> Vec<Task> {
        let permutations = match plain.is_source() {
            true => self.config(plain).permutations(),
            false => vec![Permutation::default()],
        };
        let format = self.emit.unwrap_or_else(|| self.default_format(plain));
        let mut tasks = Vec::new();
        for permutation in permutations {
            let mut name = plain.output.file_stem().unwrap_or_default().to_owned();
            name.extend([&permutation.suffix(), ".", format.extension()].map(OsStr::new));
            let mut task = plain.clone();
            task.output.set_file_name(name);
            task.format = format;
            task.permutation = permutation;
            tasks.push(task);
        }
        tasks
    }

    /// Each module may have its own device. A mistake in its settings is reported when it is built.
    fn default_format(&self, task: &Task) -> Format {
        if Language::of_path(&task.input) == Some(Language::SpirV) && holds_shader(&task.input) {
            return Format::SpirV;
        }
        self.args.options(self.config(task)).map(|options| options.format).unwrap_or_default()
    }

    fn config<'a>(&self, task: &'a Task) -> &'a Config {
        task.config(!self.args.no_config)
    }

    fn claim_outputs(&self, tasks: &mut [Task]) -> Result<(), Vec<Located>> {
        let mut errors = Vec::new();
        for task in tasks {
            let path = self.folder.path.join(&task.output);
            let title = format!("the output of `{}`", task.name());
            match self.guard.claim_as(Product::Module, &path, title) {
                Ok(_) if self.folder.drops_outputs() => {}
                Ok(file) => task.file = Some(file),
                Err(error) => errors.push(*error),
            }
        }
        errors.extend(self.guard.blocked_folders());
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Within an input folder, outputs need a place where none can be taken for a source.
    fn check_nesting(&self, inputs: &[PathBuf]) -> Fallible<()> {
        let Some(Nesting { input, depth }) = self.folder.nesting(inputs) else { return Ok(()) };
        let has_modules = || self.walk(self.folder.path).is_ok_and(|modules| !modules.is_empty());
        let folder = self.folder.path.display();
        let message = if depth == 0 {
            format!("`{folder}` is both an input and the output")
        } else if !self.folder.is_marked() && has_modules() {
            let input = input.display();
            format!("`{folder}` lies in `{input}`, and holds modules that respin did not write")
        } else {
            return Ok(());
        };
        Err(wrong_call(self.folder.path, message).help("name another folder with `-o`").into())
    }
}

/// An absolute path as a relative one that stays inside any folder.
fn within(path: &Path, root: &Path) -> PathBuf {
    let parts = path.strip_prefix(root).unwrap_or(path).components();
    parts.filter(|part| matches!(part, Component::Normal(_))).collect()
}
