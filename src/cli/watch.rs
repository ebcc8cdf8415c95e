//! `respin watch`.

use std::path::Path;
use std::time::Instant;

use clap::Args;

use super::errors::{Fallible, Status, is_about_setup, system_error, wrong_call};
use super::job::{Job, JobArgs, Published};
use super::monitor::{Monitor, Wake};
use super::output::Product;
use super::streams::STDOUT;
use crate::driver::{Build, Dependencies};

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.required(true)))]
pub struct WatchArgs {
    #[command(flatten)]
    job: JobArgs,
}

pub fn run(args: WatchArgs) -> Status {
    match Job::open(args.job, Product::Module) {
        Ok(mut job) => job.run(watch),
        Err(status) => status,
    }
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
    let mut is_first = true;
    // A newer edit cancels a build, but not two in a row: saving often must still give output.
    let mut may_cancel = true;
    while monitor.begin(&files, may_cancel).map_err(cannot_watch)? == Wake::Build {
        let started = Instant::now();
        let result = job.build();
        may_cancel = result.is_ok();
        if let Ok(build) = result {
            files = files_to_follow(&build, files);
            monitor.catch_up(&files, build.output.is_none()).map_err(cannot_watch)?;
            let published = job.publish(&build, started);
            if is_hopeless(&build, &published, is_first) {
                return Ok(published.status);
            }
            is_first = false;
            job.profile.publish();
            job.console.say(&summary(job, &build, published.status, started));
            job.profile.skip();
        } else {
            tracing::info!("the build was cancelled");
        }
        if monitor.wait() == Wake::Stop {
            break;
        }
    }
    Ok(Status::Success)
}

fn files_to_follow(build: &Build, earlier: Dependencies) -> Dependencies {
    let mut files = build.dependencies.clone();
    // A failed build may have stopped before it reached some of the headers.
    if build.output.is_none() {
        files.sought.extend(earlier.read);
        files.sought.extend(earlier.sought);
    }
    files
}

/// No edit can mend a missing program, or a stream that has lost part of a module.
fn is_hopeless(build: &Build, published: &Published, is_first: bool) -> bool {
    let lacks_setup = is_first && build.diagnostics.iter().any(is_about_setup);
    lacks_setup || published.unwritten.iter().any(|it| it.place.span.file == Path::new(STDOUT))
}

fn summary(job: &Job, build: &Build, status: Status, started: Instant) -> String {
    let time = started.elapsed().as_millis();
    if status != Status::Success {
        return format!("build failed after {time} ms; waiting for changes");
    }
    format!(
        "wrote {} in {time} ms; recompiled {} of {} functions",
        job.results.module.path().display(),
        build.stats.recompiled.len(),
        build.stats.functions,
    )
}
