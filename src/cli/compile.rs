//! `respin compile`.

use std::time::Instant;

use clap::Args;

use super::errors::{Fallible, Status, wrong_call};
use super::job::{Job, JobArgs, read_stdin};
use super::output::{Product, resolved};
use super::signals;
use crate::driver::has_extension;

#[derive(Args)]
pub struct CompileArgs {
    #[command(flatten)]
    job: JobArgs,
    /// Only preprocess
    #[arg(short = 'E', help_heading = "OpenCL C")]
    #[arg(conflicts_with_all = ["emit", "reflect", "emit_phase_signature", "stats"])]
    preprocesses: bool,
    /// Leave the line markers out of preprocessed text
    #[arg(short = 'P', requires = "preprocesses", help_heading = "OpenCL C")]
    drops_markers: bool,
    // Makefiles give it to any compiler, and respin never links.
    #[arg(short = 'c', hide = true)]
    compiles_only: bool,
}

pub fn run(args: CompileArgs) -> Status {
    let product = if args.preprocesses { Product::Preprocessed } else { Product::Module };
    let mut job = match Job::open(args.job, product) {
        Ok(job) => job,
        Err(status) => return status,
    };
    let status = job.run(|job| compile(job, args.drops_markers));
    // The process is about to end, and freeing a large module piece by piece takes long.
    std::mem::forget(job);
    signals::die_if_signalled();
    status
}

fn compile(job: &mut Job, drops_markers: bool) -> Fallible<Status> {
    let output = job.results.module.path();
    if drops_markers && resolved(output).is_some() && !has_extension(output, &["i"]) {
        let message = "without its line markers, the next run would take this text for a source";
        return Err(wrong_call(output, message)
            .help("name a `.i` file, or redirect the output")
            .into());
    }
    if job.is_from_stdin() {
        read_stdin(&mut job.session)?;
    }
    job.session.build_only_once();
    job.stop_on_signal(|| {})?;
    // Only a signal cancels, and it then ends the process.
    if job.results.module.product() == Product::Preprocessed {
        return Ok(job.preprocess(drops_markers).unwrap_or(Status::Fault));
    }
    let started = Instant::now();
    let Ok(build) = job.build() else { return Ok(Status::Fault) };
    let status = job.publish(&build, started).status;
    std::mem::forget(build);
    Ok(status)
}
