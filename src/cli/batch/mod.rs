//! `respin batch`: plan all modules, build them here or on a cluster, and sum up.

mod cluster;
mod folder;
mod module;
mod plan;
mod progress;
mod shard;
mod summary;
mod task;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use globset::GlobSet;

use self::cluster::ClusterArgs;
use self::folder::OutputFolder;
use self::module::{Builder, Outcome};
use self::plan::Planner;
use self::progress::Progress;
use self::shard::Shard;
use self::summary::Summary;
use self::task::Task;
use super::console::Console;
use super::errors::{Fallible, Status, system_error, wrong_call};
use super::options::SessionArgs;
use super::output::{Guard, Product};
use super::profile::{Profile, ProfileArgs};
use super::values::parse_seconds;
use super::{remote, signals};
use crate::config::Named;
use crate::driver::{
    BatchPool, Canceller, Format, Language, Located, Location, Resources, emit_outcome,
};
use crate::report;

#[derive(Args)]
pub struct BatchArgs {
    /// Folders, modules in any input format, or a compile_commands.json
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to mirror the inputs: a/b.cl in an input folder becomes DIR/a/b.ll
    #[arg(short, long, value_name = "DIR", allow_hyphen_values = true)]
    output: PathBuf,
    /// The outputs' format [default: spv for a shader, or the device's, or ll]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Named<Format>>,
    /// Leave out the files and folders that match, such as 'inc_*.cl'
    #[arg(long, value_name = "GLOB", value_parser = crate::config::parse_glob)]
    exclude: Vec<globset::Glob>,
    /// Build only share I of N, counting from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Fail a module that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = parse_seconds)]
    time_limit: Duration,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    message_format: report::Format,
    /// Append the summary as one line of JSON
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(mut args: BatchArgs) -> Status {
    let started = Instant::now();
    args.session.remote.wait_at_most(args.time_limit / 8);
    let batch = Batch {
        console: Console::new(args.message_format),
        guard: args.session.guard(args.inputs.iter().map(PathBuf::as_path)),
        interrupt: Canceller::default(),
        args,
    };
    let result = match batch.plan() {
        Ok(tasks) => batch.run(tasks, started),
        Err(errors) => return batch.console.report(&errors),
    };
    signals::die_if_signalled();
    batch.console.status_of(result)
}

struct Batch {
    args: BatchArgs,
    console: Console,
    guard: Guard,
    interrupt: Canceller,
}

impl Batch {
    fn folder(&self) -> OutputFolder<'_> {
        OutputFolder { path: &self.args.output }
    }

    /// Every shard plans the whole batch, so that they all agree to run or to refuse.
    fn plan(&self) -> Result<Vec<Task>, Vec<Located>> {
        let args = &self.args;
        let excluded = GlobSet::new(&args.exclude)
            .map_err(|error| vec![wrong_call(&args.inputs[0], error.to_string())])?;
        let planner = Planner {
            folder: self.folder(),
            emit: args.emit.map(|Named(format)| format),
            excluded,
            args: &args.session,
            guard: &self.guard,
        };
        planner.plan(&args.inputs)
    }

    fn run(&self, mut tasks: Vec<Task>, started: Instant) -> Fallible<Status> {
        let Batch { args, console, guard, .. } = self;
        let stats = guard.claim_if_given(Product::Statistics, args.stats.as_deref())?;
        let profile_files = args.profile.claim(&args.session.inspect, guard)?;
        if tasks.is_empty() && args.shard.is_none() {
            console.report(&[self.nothing_to_compile()]);
        }
        let sources = tasks.iter().filter(|task| self.may_include(task)).count();
        if let Some(shard) = args.shard {
            tasks = tasks.drain(shard.range(tasks.len())).collect();
        }
        self.folder().prepare(&args.inputs, &tasks, guard)?;

        let profile = args.profile.start(profile_files, &args.session.inspect, *console, true)?;
        let summary = self.build(tasks, sources, &profile);
        let profile_status = profile.finish();
        let summary = summary?;
        if !args.cluster.relay {
            console.summarize(&summary.to_text(started.elapsed()));
        }
        if let Some(file) = stats {
            file.append_line(&summary.to_json(started.elapsed()))?;
        }
        Ok(summary.status.max(profile_status))
    }

    fn nothing_to_compile(&self) -> Located {
        let extensions = Language::all().flat_map(Language::extensions);
        let names: Vec<_> = extensions.map(|extension| format!(".{extension}")).collect();
        let place = Location::file(&self.args.inputs[0]);
        Located::warning("no-modules", place, "there is nothing to compile")
            .note(format!("modules are named {}", names.join(", ")))
    }

    fn may_include(&self, task: &Task) -> bool {
        task.is_source() || self.args.session.language() == Some(Language::OpenClC)
    }

    /// `sources` counts the modules that may include a header, those of other shards too.
    fn build(&self, tasks: Vec<Task>, sources: usize, profile: &Arc<Profile>) -> Fallible<Summary> {
        let interrupt = self.interrupt.clone();
        profile.stop_on_signal(move || interrupt.cancel())?;
        let cluster = &self.args.cluster;
        if let Some(scheduler) = &cluster.scheduler {
            return cluster.build(scheduler, &tasks, self.console, &self.interrupt);
        }
        let no_threads = |error| system_error(&self.args.inputs[0], "cannot start threads", error);
        if cluster.relay {
            cluster::stop_with_input(self.interrupt.clone()).map_err(no_threads)?;
        }
        let resources = self.resources().map_err(no_threads)?;
        let summary = self.build_here(tasks.into(), sources, &resources).map_err(no_threads)?;
        if let Some(cache) = resources.cache() {
            cache.finish();
            self.console.warn_of(cache);
        }
        remote::finish(self.console);
        // The process is about to end, and freeing what the cache holds in memory takes long.
        std::mem::forget(resources);
        Ok(summary)
    }

    fn resources(&self) -> std::io::Result<Resources> {
        let mut cache = self.args.session.cache(true);
        if let Some(cache) = &mut cache {
            // Waiting for a locked cache must not use up a module's time.
            cache.patience = cache.patience.min(self.args.time_limit / 4);
        }
        Resources::for_batch(self.args.session.threads(), cache)
    }

    fn build_here(
        &self,
        tasks: Arc<[Task]>,
        mut unlisted_sources: usize,
        resources: &Resources,
    ) -> std::io::Result<Summary> {
        let mut progress = Progress::new(self.console, tasks.len());
        let mut tell = |index: usize, Outcome { record, diagnostics, .. }| {
            emit_outcome(&record.name, &diagnostics);
            match self.args.cluster.relay {
                true => cluster::relay(&tasks[index], record, diagnostics),
                false => progress.add(index, record, diagnostics),
            }
        };
        let mut held_back = Vec::new();
        self.pool(tasks.clone()).run(resources, |index, result| {
            let task = &tasks[index];
            let outcome =
                result.unwrap_or_else(|why| Outcome::unfinished(task, why, self.args.time_limit));
            if outcome.has_listed_headers && self.may_include(task) {
                unlisted_sources -= 1;
            }
            match outcome.held_back {
                Some(_) => held_back.push((index, outcome)),
                None => tell(index, outcome),
            }
        })?;
        // After an interrupt they count as not finished.
        if !self.interrupt.is_cancelled() {
            for (index, mut outcome) in held_back {
                outcome.release(&tasks[index], unlisted_sources == 0);
                tell(index, outcome);
            }
        }
        Ok(progress.finish())
    }

    fn pool(&self, tasks: Arc<[Task]>) -> BatchPool<Outcome> {
        let size = |task: &Task| task.input.metadata().map_or(0, |file| file.len());
        let builder = Builder { args: self.args.session.clone(), guard: self.guard.clone() };
        BatchPool {
            sizes: tasks.iter().map(size).collect(),
            work: Box::new(move |index, resources, canceller| {
                builder.build(&tasks[index], resources, canceller)
            }),
            time_limit: self.args.time_limit,
            interrupt: self.interrupt.clone(),
        }
    }
}
