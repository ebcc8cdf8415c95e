//! `respin watch`.

use std::path::Path;
use std::time::Instant;

use clap::Args;

use super::Status;
use super::errors::{Fallible, STDOUT, is_about_setup, system_error, wrong_call};
use super::job::{Job, JobArgs};
use super::monitor::{Monitor, Wake};
use crate::driver::{Build, Dependencies};

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.required(true)))]
pub struct WatchArgs {
    #[command(flatten)]
    job: JobArgs,
}

pub fn run(args: WatchArgs) -> Status {
    Job::run(args.job, watch)
}

fn watch(job: &mut Job) -> Fallible<Status> {
    let input = job.session.input().to_owned();
    if job.is_from_stdin() || input.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        let message = format!("cannot watch `{}`, which is not a file", input.display());
        return Err(wrong_call(input, message).into());
    }
    let cannot_watch = |error| system_error(&input, "cannot watch for changes", error);
    let mut monitor = Monitor::new(job.session.canceller());
    job.stop_on_signal(monitor.stopper())?;

    let mut files = Dependencies::default();
    files.sought.insert(input.clone());
    files.sought.extend(job.session.options().phase_signature.clone());
    let (mut is_first, mut was_cancelled) = (true, false);
    loop {
        // A newer edit cancels a build, but not two in a row: saving often must still give output.
        if monitor.begin(&files, !was_cancelled).map_err(cannot_watch)? == Wake::Stop {
            return Ok(Status::Success);
        }
        let started = Instant::now();
        let result = job.build();
        was_cancelled = result.is_err();
        if was_cancelled {
            tracing::info!("the build was cancelled");
        }
        if let Ok(build) = result {
            // A failed build may have stopped before it reached some of the headers.
            let old = std::mem::replace(&mut files, build.dependencies.clone());
            if build.output.is_none() {
                files.sought.extend(old.read.into_iter().chain(old.sought));
            }
            monitor.catch_up(&files, build.output.is_none()).map_err(cannot_watch)?;
            let (status, unwritten) = job.publish(&build, started);
            // No edit can mend a missing program, or a stream that has lost part of a module.
            if std::mem::take(&mut is_first) && build.diagnostics.iter().any(is_about_setup)
                || unwritten.iter().any(|it| it.place.span.file == Path::new(STDOUT))
            {
                return Ok(status);
            }
            job.profile.publish();
            job.console.say(&summary(job, &build, status, started));
            // An edit may cancel this, and is then built as usual.
            let _ = job.session.prepare();
            job.profile.skip();
        }
        if monitor.wait() == Wake::Stop {
            return Ok(Status::Success);
        }
    }
}

fn summary(job: &Job, build: &Build, status: Status, started: Instant) -> String {
    let (output, time) = (job.results.module.display(), started.elapsed().as_millis());
    if status != Status::Success {
        return format!("build failed after {time} ms; waiting for changes");
    }
    let (recompiled, functions) = (build.stats.recompiled.len(), build.stats.functions);
    format!("wrote {output} in {time} ms; recompiled {recompiled} of {functions} functions")
}
