//! `respin compile`.

use std::time::Instant;

use super::errors::{Fallible, Status};
use super::job::{Job, JobArgs, read_stdin};
use super::signals;

pub fn run(args: JobArgs) -> Status {
    let mut job = match Job::open(args) {
        Ok(job) => job,
        Err(status) => return status,
    };
    let status = job.run(compile);
    // The process is about to end, and freeing a large module piece by piece takes long.
    std::mem::forget(job);
    signals::die_if_signalled();
    status
}

fn compile(job: &mut Job) -> Fallible<Status> {
    if job.is_from_stdin() {
        read_stdin(&mut job.session)?;
    }
    job.session.build_only_once();
    job.stop_on_signal(|| {})?;
    let started = Instant::now();
    // Only a signal cancels, and it then ends the process.
    let Ok(build) = job.build() else { return Ok(Status::Fault) };
    let status = job.publish(&build, started).status;
    std::mem::forget(build);
    Ok(status)
}
