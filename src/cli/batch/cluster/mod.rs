//! `respin batch --scheduler`: running the shards on a Dask cluster.
//!
//! `driver.py` submits tasks that each run `respin batch --relay --shard I/N`. Those tell of their
//! modules as events, and this process shows them as if it had built them.

mod events;
mod python;

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use crossbeam_channel::RecvTimeoutError;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use self::events::Event;
pub use self::events::{relay, stop_with_input};
use self::python::Driver;
use super::progress::Progress;
use super::summary::{Record, Summary};
use super::task::Task;
use crate::cache::{BUILD, Key};
use crate::cli::console::Console;
use crate::cli::errors::{CLUSTER_FAILED, Fallible, Status};
use crate::cli::output::{FileId, OutputFile};
use crate::cli::values::parse_seconds;
use crate::driver::{Canceller, Located, Location};

const TICK: Duration = Duration::from_millis(20);

/// Shards would each write the same file, or show only their own part.
const LOCAL_OPTIONS: [&str; 9] = [
    "shard",
    "ProfileArgs",
    "print_before",
    "print_after",
    "print_after_all",
    "print_changed",
    "opt_bisect_limit",
    "dot_cfg",
    "dot_callgraph",
];

#[derive(Args)]
pub struct ClusterArgs {
    /// Build on the workers of this Dask scheduler, which must share the file system
    #[arg(long, value_name = "tcp://HOST:PORT", value_parser = parse_address)]
    #[arg(conflicts_with_all = LOCAL_OPTIONS, help_heading = "Cluster")]
    pub scheduler: Option<String>,
    /// How many shares the workers get [default: four for each of their threads]
    #[arg(long, value_name = "N", requires = "scheduler", help_heading = "Cluster")]
    shards: Option<NonZeroUsize>,
    /// Give up if the scheduler has no workers for so long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    #[arg(requires = "scheduler", help_heading = "Cluster")]
    worker_timeout: Duration,
    // Makes it a shard on a worker, which writes events in place of diagnostics and a summary.
    #[arg(long, hide = true)]
    pub relay: bool,
}

/// Dask's other schemes, and an address without a host, make it look for an outside route.
fn parse_address(text: &str) -> Result<String, &'static str> {
    let place = ["tcp://", "tls://"].iter().find_map(|scheme| text.strip_prefix(scheme));
    match place.and_then(|place| place.rsplit_once(':')) {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("write tcp://HOST:PORT or tls://HOST:PORT"),
    }
}

/// A batch whose modules are built elsewhere.
struct Merger<'a> {
    scheduler: &'a str,
    console: Console,
    progress: Progress,
    /// Each module's place in the batch, until it has ended.
    open: FxHashMap<Key, Option<usize>>,
    tasks: &'a [Task],
    /// Which file each module's output was before the batch.
    old_outputs: Vec<Option<FileId>>,
    said: FxHashSet<String>,
    errors: Vec<Located>,
}

impl ClusterArgs {
    pub fn build(
        &self,
        scheduler: &str,
        tasks: &[Task],
        console: Console,
        interrupt: &Canceller,
    ) -> Fallible<Summary> {
        let settings = json!({
            "scheduler": scheduler,
            "version": format!("respin {BUILD}"),
            "modules": tasks.len(),
            "shards": self.shards,
            "worker_timeout": self.worker_timeout.as_secs_f64(),
        });
        let old_outputs = tasks.iter().map(output_id).collect();
        let driver = Driver::start(&settings).map_err(|why| {
            let message = format!("cannot run `{}`: {why}", python::program().display());
            error(scheduler, &message).help("install Python 3, or name it in RESPIN_PYTHON")
        })?;
        let open =
            tasks.iter().enumerate().map(|(at, task)| (events::id(task), Some(at))).collect();
        let mut merger = Merger {
            scheduler,
            console,
            progress: Progress::new(console, tasks.len()),
            open,
            tasks,
            old_outputs,
            said: FxHashSet::default(),
            errors: Vec::new(),
        };
        let is_done = merger.follow(&driver, interrupt);
        drop(driver);
        Ok(merger.finish(is_done))
    }
}

impl Merger<'_> {
    /// Returns whether every shard has ended.
    fn follow(&mut self, driver: &Driver, interrupt: &Canceller) -> bool {
        while !interrupt.is_cancelled() {
            let event = match driver.lines.recv_timeout(TICK) {
                Ok(line) => serde_json::from_str(&line),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    let python = python::program();
                    let said = driver.last_words();
                    Ok(Event::Fatal(format!("`{}` ended too soon\n{said}", python.display())))
                }
            };
            match event {
                Ok(Event::Module { id, record, diagnostics }) => {
                    match self.open.get_mut(&id).map(Option::take) {
                        Some(Some(index)) => self.add(index, record, diagnostics),
                        Some(None) => {}
                        None => self.fail(&format!("only a worker has `{}`", record.name)),
                    }
                }
                Ok(Event::Said(text)) => self.say(text),
                Ok(Event::Failed(why)) => self.fail(&why),
                Ok(Event::Fatal(why)) => {
                    self.fail(&why);
                    break;
                }
                Ok(Event::Done) => return true,
                // A wrapper or a site's start-up file may print too.
                Err(_) => {}
            }
        }
        false
    }

    fn add(&mut self, index: usize, mut record: Record, diagnostics: Vec<Located>) {
        // A worker that died may have written the file and told nobody, so that the retry found it
        // up to date. An output is replaced as a whole, which makes it another file.
        if record.is_written == Some(false) {
            record.is_written = Some(output_id(&self.tasks[index]) != self.old_outputs[index]);
        }
        self.progress.add(index, record, diagnostics);
    }

    /// Shards have the same complaints.
    fn say(&mut self, text: String) {
        if self.said.insert(text.clone()) {
            self.progress.suspend(|| self.console.summarize(&text));
        }
    }

    fn fail(&mut self, why: &str) {
        let error = error(self.scheduler, why);
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    fn finish(mut self, is_done: bool) -> Summary {
        let left: Vec<_> = self.open.values().flatten().copied().filter(|_| is_done).collect();
        if !left.is_empty() && self.errors.is_empty() {
            self.fail("the workers do not see all the inputs");
        }
        for index in left {
            let record = Record::new(self.tasks[index].name(), Status::WrongCall);
            self.progress.add(index, record, Vec::new());
        }
        let mut summary = self.progress.finish();
        summary.status = summary.status.max(self.console.report(&self.errors));
        summary
    }
}

fn output_id(task: &Task) -> Option<FileId> {
    task.file.as_ref().map(OutputFile::path).and_then(FileId::of)
}

/// The lines after the first become notes.
fn error(scheduler: &str, text: &str) -> Located {
    let mut lines = text.lines();
    let message = lines.next().unwrap_or_default();
    lines.fold(Located::error(CLUSTER_FAILED, Location::file(scheduler), message), Located::note)
}
