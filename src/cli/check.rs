//! `respin check`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::{Console, Shown};
use super::errors::{Fallible, Status, system_error};
use super::job::read_stdin;
use super::options::SessionArgs;
use super::output::{Guard, Product};
use super::profile::ProfileArgs;
use super::remote;
use super::streams::{STDIN, input_name};
use crate::driver::{Located, Session, emit_outcome};
use crate::report::{self, Format};

#[derive(Args)]
pub struct CheckArgs {
    /// LLVM IR text (.ll), OpenCL C (.cl), bitcode (.bc) or SPIR-V (.spv); `-` is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    message_format: Format,
    /// Also write the diagnostics as SARIF, for code scanning; `-` is standard output
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    sarif: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub fn run(args: CheckArgs) -> Status {
    let console = Console::new(args.message_format);
    console.status_of(check_all(&args, console))
}

fn check_all(args: &CheckArgs, console: Console) -> Fallible<Status> {
    let inputs = || args.inputs.iter().map(|input| input_name(input));
    let guard = args.session.guard(inputs());
    let sarif = guard.claim_if_given(Product::Sarif, args.sarif.as_deref())?;
    let profile_files = args.profile.claim(&args.session.inspect, &guard)?;
    let profile = args.profile.start(profile_files, &args.session.inspect, console, false)?;
    profile.finish_on_signal()?;

    let mut checker = Checker { args: &args.session, guard, console, troubles: Vec::new() };
    let mut all = Vec::new();
    let mut shown = Shown::default();
    for input in inputs() {
        let mut diagnostics = checker.check(input).unwrap_or_else(|error| vec![*error]);
        emit_outcome(input.display(), &diagnostics);
        shown.drop_repeats(&mut diagnostics, |_| true);
        console.report(&diagnostics);
        all.extend(diagnostics);
    }
    remote::finish(console);

    let mut status = Status::of(&all);
    if let Some(file) = sarif {
        let log = report::sarif(&all);
        status =
            status.max(console.report_failure(file.write(&|out| out.write_all(log.as_bytes()))));
    }
    Ok(status.max(profile.finish()))
}

struct Checker<'a> {
    args: &'a SessionArgs,
    guard: Guard,
    console: Console,
    /// What was said of the cache. Each input's session would say it again.
    troubles: Vec<String>,
}

impl Checker<'_> {
    fn check(&mut self, input: &Path) -> Fallible<Vec<Located>> {
        let config = self.args.config(input);
        self.guard.protect_settings(&config);
        let options = match self.args.options(&config) {
            Ok(options) => options,
            Err(errors) => return Ok(errors),
        };
        let mut session = Session::open(input, options)
            .map_err(|error| system_error(input, "cannot start threads", error))?;
        if input == Path::new(STDIN) {
            read_stdin(&mut session)?;
        }
        let build = session.check().expect("nobody cancels");
        self.guard.protect_headers(&build);
        for trouble in session.cache().into_iter().flat_map(|cache| cache.take_troubles()) {
            if !self.troubles.contains(&trouble) {
                self.console.warn(&trouble);
                self.troubles.push(trouble);
            }
        }
        Ok(build.diagnostics)
    }
}
