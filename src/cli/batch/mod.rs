//! `respin batch`.

mod cluster;
mod module;
mod plan;
mod progress;
mod shard;
mod summary;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use globset::GlobSet;

use self::cluster::ClusterArgs;
use self::module::Builder;
use self::plan::{Planner, Task};
use self::progress::Progress;
use self::shard::Shard;
use self::summary::{Record, Summary};
use super::console::Console;
use super::errors::{Fallible, system_error, unwritable, wrong_call};
use super::options::SessionArgs;
use super::profile::{Profile, ProfileArgs};
use super::values::parse_seconds;
use super::{Status, output, remote, signals};
use crate::config::Named;
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{self, BatchPool, Canceller, Located, Location, Resources, Unfinished};
use crate::report::Format;

const TIME_LIMIT: &str = "time-limit";

#[derive(Args)]
pub struct BatchArgs {
    /// Folders, modules in any input format, or a compile_commands.json
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to mirror the inputs: a/b.cl in an input folder becomes DIR/a/b.ll
    #[arg(short, long, value_name = "DIR", allow_hyphen_values = true)]
    output: PathBuf,
    /// The outputs' format
    #[arg(long, value_name = "FORMAT", default_value = "ll")]
    emit: Named<driver::Format>,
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
    message_format: Format,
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
    args.session.remote.wait_at_most(args.time_limit / 8);
    let (console, started) = (Console(args.message_format), Instant::now());
    let tasks = match args.plan() {
        Ok(tasks) => tasks,
        Err(errors) => return console.report(&errors),
    };
    if let Err(error) = module::make_folder(&args.output) {
        return console.report(&[*unwritable(&args.output, error)]);
    }
    let finish = |summary: Summary| {
        if !args.cluster.relay {
            console.summarize(&summary.to_text(started.elapsed()));
        }
        let line = summary.to_json(started.elapsed());
        let log = |path| output::append_line(path, &line).map_err(|it| unwritable(path, it));
        args.stats.as_deref().map_or(Ok(()), log).map(|()| summary.status)
    };
    let status = args.profile.start(&args.session.inspect, console, true).and_then(|profile| {
        let summary = args.build(tasks, console, profile.clone());
        let status = profile.finish();
        Ok(finish(summary?)?.max(status))
    });
    signals::die_if_signalled();
    status.unwrap_or_else(|error| console.report(&[*error]))
}

impl BatchArgs {
    /// Every shard checks the whole batch, so that they all agree to run or to refuse.
    fn plan(&self) -> Result<Vec<Task>, Vec<Located>> {
        let excluded = GlobSet::new(&self.exclude)
            .map_err(|error| vec![wrong_call(&self.inputs[0], error.to_string())])?;
        let reads_config = !self.session.no_config;
        let planner = Planner { folder: &self.output, format: self.emit.0, excluded, reads_config };
        let profiles = self.profile.files(&self.session.inspect).map(|file| file.1);
        let logs: Vec<_> =
            profiles.into_iter().flatten().chain(&self.stats).map(|it| &**it).collect();
        let mut tasks = planner.plan(&self.inputs, &logs)?;
        if let Some(shard) = self.shard {
            tasks = tasks.drain(shard.range(tasks.len())).collect();
        }
        Ok(tasks)
    }

    fn build(
        &self,
        tasks: Vec<Task>,
        console: Console,
        profile: Arc<Profile>,
    ) -> Fallible<Summary> {
        let refused = |what| move |error| system_error(&self.inputs[0], what, error);
        plan::mark_if_nested(&self.output, &self.inputs)
            .map_err(|it| unwritable(&self.output, it))?;
        if tasks.is_empty() && self.shard.is_none() {
            let place = Location::file(&self.inputs[0]);
            let warning = Located::warning("no-modules", place, "there is nothing to compile");
            console.report(&[warning.note("modules are named .cl, .ocl, .ll, .bc or .spv")]);
        }
        let folders: BTreeSet<_> = tasks.iter().filter_map(|task| task.output.parent()).collect();
        folders.into_iter().for_each(|it| output::remove_abandoned(&self.output.join(it)));

        let interrupt = Canceller::default();
        let stopper = interrupt.clone();
        signals::on_signal(profile, move || stopper.cancel())
            .map_err(refused("cannot handle signals"))?;
        if let Some(scheduler) = &self.cluster.scheduler {
            return self.cluster.build(scheduler, &tasks, console, &interrupt);
        } else if self.cluster.relay {
            cluster::stop_with_input(interrupt.clone()).map_err(refused("cannot start threads"))?;
        }

        let (threads, mut cache) = (self.session.threads(), self.session.cache(true));
        // Waiting for a locked cache must not use up a module's time.
        cache.iter_mut().for_each(|it| it.patience = it.patience.min(self.time_limit / 4));
        let resources =
            Resources::for_batch(threads, cache).map_err(refused("cannot start threads"))?;
        let size = |task: &Task| task.input.metadata().map_or(0, |file| file.len());
        let (sizes, tasks) = (tasks.iter().map(size).collect(), Arc::new(tasks));
        let builder = Builder {
            args: self.session.clone(),
            folder: self.output.clone(),
            format: self.emit.0,
        };
        let list = tasks.clone();
        let work = Box::new(move |index: usize, resources: &_, canceller: &_| {
            builder.build(&list[index], resources, canceller)
        });
        let mut progress = Progress::new(console, tasks.len());
        let report = |index: usize, result: Result<_, Unfinished>| {
            let (record, diagnostics) =
                result.unwrap_or_else(|why| self.failure(&tasks[index], why));
            match self.cluster.relay {
                true => cluster::relay(&tasks[index], record, diagnostics),
                false => progress.add(index, record, diagnostics),
            }
        };
        let pool = BatchPool { sizes, work, time_limit: self.time_limit, interrupt };
        pool.run(&resources, report).map_err(refused("cannot start threads"))?;
        let summary = progress.finish();
        if let Some(cache) = resources.cache() {
            cache.finish();
            console.warn_of(cache);
        }
        remote::finish(console);
        // The process is about to end, and freeing what the cache holds in memory takes long.
        std::mem::forget(resources);
        Ok(summary)
    }

    fn failure(&self, task: &Task, why: Unfinished) -> (Record, Vec<Located>) {
        let (name, place) = (task.name(), Location::file(&task.input));
        let errors = vec![match why {
            Unfinished::Panicked => {
                Located::error(INTERNAL_ERROR, place, format!("respin panicked on `{name}`"))
            }
            Unfinished::TimedOut => {
                let message =
                    format!("`{name}` took longer than {} s", self.time_limit.as_secs_f64());
                Located::error(TIME_LIMIT, place, message).help("raise `--time-limit`")
            }
        }];
        (Record::new(name, Status::of(&errors)), errors)
    }
}
