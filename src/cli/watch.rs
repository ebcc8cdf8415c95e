//! `respin watch`.

use std::time::Instant;

use super::args::JobArgs;
use super::job::{Fallible, Job, system_error};
use super::monitor::{Monitor, Wake};
use super::{Status, WRONG_CALL};
use crate::driver::{Build, Dependencies, Located, Location};
use crate::toolchain::{CLANG_ARGUMENT, CLANG_NOT_FOUND, TOOL_NOT_FOUND};

pub fn run(args: JobArgs) -> Status {
    Job::run(args, watch)
}

fn watch(job: &mut Job) -> Fallible<Status> {
    let input = job.session.input().to_owned();
    if job.is_from_stdin() || input.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        let message = format!("cannot watch `{}`, which is not a file", input.display());
        return Err(Located::error(WRONG_CALL, Location::file(input), message).into());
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
            let status = job.publish(&build, started);
            if std::mem::take(&mut is_first) && build.diagnostics.iter().any(is_hopeless) {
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

/// Whether no edit can mend this.
fn is_hopeless(diagnostic: &Located) -> bool {
    [CLANG_NOT_FOUND, CLANG_ARGUMENT, TOOL_NOT_FOUND].contains(&diagnostic.code)
}

fn summary(job: &Job, build: &Build, status: Status, started: Instant) -> String {
    let (output, time) = (job.output.display(), started.elapsed().as_millis());
    if status != Status::Success {
        return format!("build failed after {time} ms; waiting for changes");
    }
    let (recompiled, functions) = (build.stats.recompiled.len(), build.stats.functions);
    format!("wrote {output} in {time} ms; recompiled {recompiled} of {functions} functions")
}
