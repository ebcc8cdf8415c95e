//! Which modules a batch has, and where each one goes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use globset::GlobSet;
use rustc_hash::FxHashMap;
use walkdir::WalkDir;

use super::super::errors::{Fallible, wrong_call};
use super::super::output;
use crate::config::{Compilation, Config, Permutation};
use crate::driver::{Format, Language, Located, normalized, unreadable};

const MARKER: &str = ".respin-output";

/// One module to build.
#[derive(Clone)]
pub struct Task {
    pub input: PathBuf,
    /// Within the output folder.
    pub output: PathBuf,
    /// The entry of a compilation database that asks for it.
    compilation: Option<Arc<Compilation>>,
    pub permutation: Permutation,
    /// Permutations share it.
    config: Arc<OnceLock<Config>>,
}

impl Task {
    /// The settings of its entry and, with `reads_file`, of `respin.toml`. They are read once.
    pub fn config(&self, reads_file: bool) -> &Config {
        self.config.get_or_init(|| match &self.compilation {
            Some(compilation) => Config::of_compilation(compilation, reads_file),
            None if reads_file => Config::find(&self.input),
            None => Config::default(),
        })
    }

    /// What the summary calls it.
    pub fn name(&self) -> String {
        match self.permutation.to_string() {
            macros if macros.is_empty() => self.input.display().to_string(),
            macros => format!("{} with {macros}", self.input.display()),
        }
    }
}

pub struct Planner<'a> {
    pub folder: &'a Path,
    pub format: Format,
    /// Matches paths within an input folder or database.
    pub excluded: GlobSet,
    pub reads_config: bool,
}

impl Planner<'_> {
    /// The tasks in the order of their outputs' names, which keeps similar ones together.
    ///
    /// # Errors
    ///
    /// If an input is missing, or anything would be overwritten that must not be. The files in
    /// `logs` are written too.
    pub fn plan(&self, inputs: &[PathBuf], logs: &[&Path]) -> Result<Vec<Task>, Vec<Located>> {
        let mut tasks = Vec::new();
        for input in inputs {
            let is_database = input.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
            let found = match input.metadata() {
                Ok(metadata) if metadata.is_dir() => self.walk(input).map_err(|it| vec![*it])?,
                Ok(_) if is_database => self.compilations(input)?,
                Ok(_) => vec![task(input, Path::new(input.file_name().unwrap_or_default()))],
                Err(error) => return Err(vec![unreadable(input, error)]),
            };
            tasks.extend(found.into_iter().flat_map(|task| self.permute(task)));
        }
        tasks.sort_by(|a, b| a.output.cmp(&b.output));
        // A file that is named twice, as by a folder and by itself, is one module.
        tasks.dedup_by(|a, b| {
            (&a.output, &a.permutation) == (&b.output, &b.permutation)
                && a.compilation == b.compilation
                && output::is_same_file(&a.input, &b.input)
        });
        let conflicts = self.conflicts(&tasks, inputs, logs);
        if !conflicts.is_empty() {
            return Err(conflicts);
        }
        self.check_folder(inputs).map(|()| tasks).map_err(|error| vec![*error])
    }

    /// Within an input folder, outputs need a place where none can be taken for a source.
    fn check_folder(&self, inputs: &[PathBuf]) -> Fallible<()> {
        let Some((input, depth)) = nesting(self.folder, inputs) else { return Ok(()) };
        let has_sources = || self.walk(self.folder).is_ok_and(|modules| !modules.is_empty());
        let message = match (self.folder.display(), input.display()) {
            (folder, _) if depth == 0 => format!("`{folder}` is both an input and the output"),
            (folder, input) if !self.folder.join(MARKER).exists() && has_sources() => {
                format!("`{folder}` lies in `{input}`, and holds modules that respin did not write")
            }
            _ => return Ok(()),
        };
        let error = wrong_call(self.folder, message);
        Err(error.help("name another folder with `-o`").into())
    }

    fn walk(&self, root: &Path) -> Fallible<Vec<Task>> {
        let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let is_left_out = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                || self.excluded.is_match(inside(path))
        };
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_output = || same_file::is_same_file(entry.path(), self.folder).unwrap_or(false);
            entry.depth() == 0
                || !(is_left_out(entry.path()) || entry.file_type().is_dir() && is_output())
        };
        let mut tasks = Vec::new();
        for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted) {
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
                tasks.push(task(&path, &inside(&path)));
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
        let mut counts = FxHashMap::<PathBuf, usize>::default();
        compilations.iter().for_each(|it| *counts.entry(it.file.clone()).or_default() += 1);
        let mut tasks = Vec::new();
        for compilation in compilations {
            let source = within(&compilation.file, root);
            if !source.ancestors().any(|path| self.excluded.is_match(path)) {
                // Only their objects tell apart the entries for one source.
                let object = compilation.object.as_ref().filter(|_| counts[&compilation.file] > 1);
                let name = object.map_or(source, |object| within(object, root));
                let plain = task(&compilation.shown_file(), &name);
                tasks.push(Task { compilation: Some(compilation.into()), ..plain });
            }
        }
        Ok(tasks)
    }

    /// A task for each permutation, with the output's final name.
    fn permute(&self, task: Task) -> Vec<Task> {
        let is_source = Language::of_path(&task.input) == Some(Language::OpenClC);
        let permutations = match is_source || task.compilation.is_some() {
            true => task.config(self.reads_config).permutations(),
            false => vec![Permutation::default()],
        };
        let permute = |permutation: Permutation| {
            let mut name = task.output.file_stem().unwrap_or_default().to_owned();
            name.extend([&permutation.suffix(), ".", self.format.extension()].map(OsStr::new));
            Task { output: task.output.with_file_name(name), permutation, ..task.clone() }
        };
        permutations.into_iter().map(permute).collect()
    }

    fn conflicts(&self, tasks: &[Task], named: &[PathBuf], logs: &[&Path]) -> Vec<Located> {
        let inputs = tasks.iter().map(|task| &task.input).chain(named);
        let mut owners: BTreeMap<PathBuf, String> = inputs
            .filter_map(|it| Some((output::resolved(it)?, format!("the input `{}`", it.display()))))
            .collect();
        let outputs = tasks.iter().map(|task| {
            (self.folder.join(&task.output), format!("the output of `{}`", task.name()))
        });
        let logs = logs.iter().map(|&log| (log.to_owned(), format!("`{}`", log.display())));
        let mut errors = Vec::new();
        for (path, writer) in outputs.chain(logs) {
            match output::resolved(&path).map(|file| owners.entry(file)) {
                Some(Entry::Occupied(owner)) => {
                    let message = format!("{writer} would overwrite {}", owner.get());
                    errors.push(wrong_call(path, message));
                }
                Some(Entry::Vacant(free)) => _ = free.insert(writer),
                None => {}
            }
        }
        for (file, writer) in &owners {
            if let Some((folder, owner)) =
                file.ancestors().skip(1).find_map(|it| owners.get_key_value(it))
            {
                let message = format!("{writer} needs a folder in place of {owner}");
                errors.push(wrong_call(folder, message));
            }
        }
        errors
    }
}

/// The input folder that `folder` lies in, and how deep.
fn nesting<'a>(folder: &Path, inputs: &'a [PathBuf]) -> Option<(&'a PathBuf, usize)> {
    let marker = output::resolved(&folder.join(MARKER))?;
    let depth = |input: &Path| {
        Some(marker.strip_prefix(input.canonicalize().ok()?).ok()?.iter().count() - 1)
    };
    inputs
        .iter()
        .filter(|input| input.is_dir())
        .filter_map(|input| Some((input, depth(input)?)))
        .min_by_key(|it| it.1)
}

/// Says of an output folder among the inputs that the modules in it are not sources.
pub fn mark_if_nested(folder: &Path, inputs: &[PathBuf]) -> std::io::Result<()> {
    let marker = folder.join(MARKER);
    if nesting(folder, inputs).is_some() && !marker.exists() {
        std::fs::write(marker, "respin batch writes its outputs to this folder.\n")?;
    }
    Ok(())
}

fn task(input: &Path, name: &Path) -> Task {
    let (compilation, permutation, config) = Default::default();
    Task { input: input.to_owned(), output: name.to_owned(), compilation, permutation, config }
}

/// An absolute path as a relative one that stays inside any folder.
fn within(path: &Path, root: &Path) -> PathBuf {
    let parts = path.strip_prefix(root).unwrap_or(path).components();
    parts.filter(|part| matches!(part, Component::Normal(_))).collect()
}
