//! Building one module of a batch.

use std::io;
use std::path::{Path, PathBuf};

use super::super::errors::{Fallible, unwritable};
use super::super::options::SessionArgs;
use super::super::{Status, output};
use super::plan::Task;
use super::summary::Record;
use crate::driver::{Build, Canceller, Format, Located, Output, Resources, Session};

/// As the output folder it drops every module, for a run that only fills the cache.
const NOWHERE: &str = "/dev/null";

/// Makes the output folder, if it is missing.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    match folder.metadata() {
        Ok(_) if folder == Path::new(NOWHERE) => Ok(()),
        Ok(found) if !found.is_dir() => Err(io::Error::other("a batch needs a folder")),
        _ => std::fs::create_dir_all(folder),
    }
}

/// What all modules have in common.
pub struct Builder {
    pub args: SessionArgs,
    pub folder: PathBuf,
    pub format: Format,
}

impl Builder {
    /// `None` if it was cancelled.
    pub fn build(
        &self,
        task: &Task,
        resources: &Resources,
        canceller: &Canceller,
    ) -> Option<(Record, Vec<Located>)> {
        // One input may be built several times, so its path would not do as the module's name.
        let _span = tracing::info_span!("task", module = %task.name()).entered();
        let mut build = self.compile(task, resources, canceller)?;
        (!canceller.is_cancelled()).then_some(())?;
        let output = build.output.as_ref().filter(|_| self.folder != Path::new(NOWHERE));
        let written = output.map(|output| self.write(task, output));
        let is_written =
            written.and_then(|result| result.map_err(|error| build.diagnostics.push(*error)).ok());
        let mut record = Record::new(task.name(), Status::of(&build.diagnostics));
        record.is_written = is_written;
        if let Some(stats) = build.stats.cache {
            (record.is_reused, record.functions) = (stats.is_hit, stats.functions);
            record.missed = stats.missed;
        }
        if !task.permutation.is_empty() {
            let note = format!("compiled with {}", task.permutation);
            build.diagnostics.iter_mut().for_each(|it| it.notes.push(note.clone()));
        }
        Some((record, build.diagnostics))
    }

    fn compile(&self, task: &Task, resources: &Resources, canceller: &Canceller) -> Option<Build> {
        let config = task.config(!self.args.no_config);
        let mut options = match self.args.options(config) {
            Ok(options) => options,
            Err(diagnostics) => return Some(Build { diagnostics, ..Build::default() }),
        };
        options.format = self.format;
        task.permutation.apply(&mut options.clang);
        let mut session = Session::with(&task.input, options, resources.clone(), canceller.clone());
        session.set_variant(&task.output);
        session.build_only_once();
        session.build().ok()
    }

    /// Returns whether the file had to change.
    fn write(&self, task: &Task, module: &Output) -> Fallible<bool> {
        let _span = tracing::info_span!("write").entered();
        let path = self.folder.join(&task.output);
        std::fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| output::stage_if_changed(&path, &module.bytes()))
            .and_then(|staged| staged.map(output::Staged::commit).transpose())
            .map(|replaced| replaced.is_some())
            .map_err(|error| unwritable(&path, error))
    }
}
