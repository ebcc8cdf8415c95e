//! `respin compile`.

use std::time::Instant;

use super::errors::Fallible;
use super::job::{Job, JobArgs, read_stdin};
use super::{Status, signals};

pub fn run(args: JobArgs) -> Status {
    let status = Job::run(args, compile);
    signals::die_if_signalled();
    // The allocator's exit handler returns its memory piece by piece, which costs a small module
    // up to a tenth of its time. `compile` has nothing buffered by now.
    #[cfg(unix)]
    signal_hook::low_level::exit(status as i32);
    #[cfg(not(unix))]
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
    let (status, _) = job.publish(&build, started);
    std::mem::forget(build);
    Ok(status)
}
