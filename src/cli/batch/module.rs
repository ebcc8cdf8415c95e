//! Building one module of a batch.

use std::time::Duration;

use super::summary::Record;
use super::task::Task;
use crate::cli::errors::{Fallible, Status, unwritable};
use crate::cli::options::SessionArgs;
use crate::cli::output::{Guard, Occupant, OutputFile};
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{Build, Canceller, Located, Location, Resources, Session, Unfinished};

const TIME_LIMIT: &str = "time-limit";

/// What all modules have in common.
pub struct Builder {
    pub args: SessionArgs,
    pub guard: Guard,
}

/// A module whose build has ended.
pub struct Outcome {
    pub record: Record,
    pub diagnostics: Vec<Located>,
    /// The output, if its place holds a file that another module may turn out to include.
    pub held_back: Option<Vec<u8>>,
    /// Whether the guard now knows of all the headers that it includes.
    pub has_listed_headers: bool,
}

impl Builder {
    /// `None` if it was cancelled.
    pub fn build(
        &self,
        task: &Task,
        resources: &Resources,
        canceller: &Canceller,
    ) -> Option<Outcome> {
        // One input may be built several times, so its path would not do as the module's name.
        let _span = tracing::info_span!("task", module = %task.name()).entered();
        let mut build = self.compile(task, resources, canceller)?;
        if canceller.is_cancelled() {
            return None;
        }
        self.guard.protect_headers(&build);

        let mut outcome = Outcome::new(task, std::mem::take(&mut build.diagnostics));
        // After an error in the source they are listed too, but not if clang did not run to its end.
        outcome.has_listed_headers = outcome.record.status <= Status::BadInput;
        if let Some(stats) = build.stats.cache {
            outcome.record.is_reused = stats.is_hit;
            outcome.record.functions = stats.functions;
            outcome.record.missed = stats.missed;
        }
        if let (Some(output), Some(file)) = (&build.output, &task.file) {
            match file.occupant() {
                Occupant::Replaceable => outcome.note_write(write(file, &output.bytes())),
                Occupant::Empty | Occupant::Unknown => {
                    outcome.held_back = Some(output.bytes().into_owned());
                }
            }
        }
        if !task.permutation.is_empty() {
            for diagnostic in &mut outcome.diagnostics {
                diagnostic.notes.push(format!("compiled with {}", task.permutation));
            }
        }
        Some(outcome)
    }

    fn compile(&self, task: &Task, resources: &Resources, canceller: &Canceller) -> Option<Build> {
        let config = task.config(!self.args.no_config);
        self.guard.protect_settings(config);
        let mut options = match self.args.options(config) {
            Ok(options) => options,
            Err(diagnostics) => return Some(Build { diagnostics, ..Build::default() }),
        };
        options.format = task.format;
        task.permutation.apply(&mut options.clang);
        let mut session = Session::with(&task.input, options, resources.clone(), canceller.clone());
        session.set_variant(&task.output);
        session.build_only_once();
        session.build().ok()
    }
}

impl Outcome {
    fn new(task: &Task, diagnostics: Vec<Located>) -> Outcome {
        let record = Record::new(task.name(), Status::of(&diagnostics));
        Outcome { record, diagnostics, held_back: None, has_listed_headers: false }
    }

    pub fn unfinished(task: &Task, why: Unfinished, time_limit: Duration) -> Outcome {
        let name = task.name();
        let place = Location::file(&task.input);
        let error = match why {
            Unfinished::Panicked => {
                Located::error(INTERNAL_ERROR, place, format!("respin panicked on `{name}`"))
            }
            Unfinished::TimedOut => {
                let message = format!("`{name}` took longer than {} s", time_limit.as_secs_f64());
                Located::error(TIME_LIMIT, place, message).help("raise `--time-limit`")
            }
        };
        Outcome::new(task, vec![error])
    }

    /// Writes what was held back, once no more modules will be built.
    pub fn release(&mut self, task: &Task, knows_every_header: bool) {
        let (Some(bytes), Some(file)) = (self.held_back.take(), &task.file) else { return };
        if knows_every_header || file.occupant() == Occupant::Empty {
            self.note_write(write(file, &bytes));
        } else {
            self.note_write(Err(file.could_be_a_header()));
        }
    }

    fn note_write(&mut self, result: Fallible<bool>) {
        match result {
            Ok(has_changed) => self.record.is_written = Some(has_changed),
            Err(error) => {
                self.diagnostics.push(*error);
                self.record.status = Status::of(&self.diagnostics);
            }
        }
    }
}

/// Returns whether the file had to change.
fn write(file: &OutputFile, bytes: &[u8]) -> Fallible<bool> {
    let _span = tracing::info_span!("write").entered();
    if file.holds(bytes) {
        return Ok(false);
    }
    let folder = file.path().with_file_name("");
    std::fs::create_dir_all(folder).map_err(|error| unwritable(file.path(), error))?;
    file.write(&|out| out.write_all(bytes)).map(|_| true)
}
