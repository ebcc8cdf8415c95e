//! What `compile` and `watch` share: a session, and where the results of its builds go.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;

use super::console::Console;
use super::errors::{Fallible, STDIN, system_error};
use super::options::SessionArgs;
use super::profile::{Profile, ProfileArgs};
use super::results::Results;
use super::{Status, signals};
use crate::config::Named;
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{Build, Cancelled, Format, Located, Location, Session, unreadable};
use crate::report;

#[derive(Args)]
pub struct JobArgs {
    /// LLVM IR text (.ll), OpenCL C (.cl), bitcode (.bc) or SPIR-V (.spv); `-` is standard input
    input: PathBuf,
    /// Where to write the result; `-` is standard output, the default of `compile`
    #[arg(short, long, value_name = "FILE", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// The output's format [default: by its extension, or ll]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Named<Format>>,
    /// Write each kernel's arguments and its local and private memory as JSON
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,
    /// Write the signature of the module's coarse phase
    #[arg(long, value_name = "FILE", help_heading = "Lowering")]
    emit_phase_signature: Option<PathBuf>,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    message_format: report::Format,
    /// Append one line of JSON for each build
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    profile: ProfileArgs,
    #[command(flatten)]
    session: SessionArgs,
}

pub struct Job {
    pub session: Session,
    pub console: Console,
    pub results: Results,
    pub profile: Arc<Profile>,
    args: SessionArgs,
}

impl Job {
    /// Sets a job up, hands it to `command`, and completes its profile.
    pub fn run(args: JobArgs, command: fn(&mut Job) -> Fallible<Status>) -> Status {
        let console = Console(args.message_format);
        let report = |error: Box<Located>| console.report(&[*error]);
        let mut job = match Job::open(args) {
            Ok(job) => job,
            Err(error) => return report(error),
        };
        // The engine reports a panic in a pass itself. After any other, its state is not to be trusted.
        let result = catch_unwind(AssertUnwindSafe(|| command(&mut job))).unwrap_or_else(|_| {
            let place = Location::file(job.session.input());
            Err(Located::error(INTERNAL_ERROR, place, "respin panicked").into())
        });
        super::remote::finish(console);
        let status = result.unwrap_or_else(report).max(job.profile.finish());
        // The process is about to end, and freeing a large module piece by piece takes long.
        std::mem::forget(job);
        status
    }

    fn open(args: JobArgs) -> Fallible<Job> {
        let results = Results {
            module: args.output.unwrap_or_else(|| "-".into()),
            signature: args.emit_phase_signature,
            reflection: args.reflect,
            stats: args.stats,
        };
        let mut options = args.session.own_options();
        options.format = args.emit.map_or(Format::of_path(&results.module), |Named(it)| it);
        results.check(&args.input, &options, &args.profile.files(&args.session.inspect))?;

        let console = Console(args.message_format);
        let profile = args.profile.start(&args.session.inspect, console, false)?;
        let input = if args.input == Path::new("-") { STDIN.into() } else { args.input };
        let session = Session::open(&input, options)
            .map_err(|error| system_error(&input, "cannot start threads", error))?;
        Ok(Job { session, console, results, profile, args: args.session })
    }

    /// Builds with the settings that the project's files give now.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        let config = self.args.config(self.session.input());
        let files = config.files().clone();
        let mut build = match self.args.options(&config) {
            Ok(mut options) => {
                options.format = self.session.options().format;
                options.recipe.lowering.exports_phase_signature = self.results.signature.is_some();
                if self.results.reflection.is_some() {
                    // Otherwise clang leaves out the names of the arguments.
                    options.clang.arguments.insert(0, "-cl-kernel-arg-info".into());
                }
                *self.session.options_mut() = options;
                self.session.build()?
            }
            Err(diagnostics) => Build { diagnostics, ..Build::default() },
        };
        // Folders such as /home can often be entered but not watched.
        let is_forbidden = |error: std::io::Error| error.kind() == ErrorKind::PermissionDenied;
        let can_watch =
            |file: &PathBuf| !file.with_file_name("").read_dir().is_err_and(is_forbidden);
        build.dependencies.read.extend(files.read.into_iter().filter(can_watch));
        build.dependencies.sought.extend(files.sought.into_iter().filter(can_watch));
        Ok(build)
    }

    pub fn is_from_stdin(&self) -> bool {
        self.session.input() == Path::new(STDIN)
    }

    /// On a signal to end, calls `wake` and cancels the build.
    pub fn stop_on_signal(&self, wake: impl FnOnce() + Send + 'static) -> Fallible<()> {
        let canceller = self.session.canceller();
        let stop = move || {
            wake();
            canceller.cancel();
        };
        signals::on_signal(self.profile.clone(), stop)
            .map_err(|error| system_error(self.session.input(), "cannot handle signals", error))
    }

    /// Shows a build's diagnostics, puts its results in place, and then logs it. Returns the status,
    /// and the errors about what could not be written, which it has shown too.
    pub fn publish(&self, build: &Build, started: Instant) -> (Status, Vec<Located>) {
        let (status, mut unwritten) = (self.console.report(&build.diagnostics), Vec::new());
        let replaced = self.results.write(&self.session, build, self.console);
        let replaced = replaced.map_err(|error| unwritten.push(*error));
        let is_ok = status == Status::Success && replaced.is_ok();
        unwritten.extend(self.results.log(build, is_ok, started.elapsed()).err().map(|it| *it));
        let status = status.max(self.console.report(&unwritten));
        self.session.cache().inspect(|cache| self.console.warn_of(cache));
        (status, unwritten)
    }
}

/// Gives standard input to a session whose input it is.
pub fn read_stdin(session: &mut Session) -> Fallible<()> {
    let text = crate::driver::read_stdin().map_err(|error| unreadable(Path::new(STDIN), error))?;
    session.set_text(STDIN, text);
    Ok(())
}
