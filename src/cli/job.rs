//! What `compile` and `watch` share: a session, and where the results of its builds go.

use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;

use super::console::Console;
use super::errors::{Fallible, Status, system_error};
use super::options::SessionArgs;
use super::output::{Guard, Product, Reading};
use super::profile::{Profile, ProfileArgs};
use super::remote;
use super::results::{ResultArgs, Results};
use super::streams::{STDIN, input_name};
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{
    Build, Cancelled, Canceller, Located, Location, Options, Preprocessed, Resources, Session,
    emit_outcome, unreadable,
};
use crate::report;

#[derive(Args)]
pub struct JobArgs {
    /// LLVM IR text (.ll), OpenCL C (.cl), bitcode (.bc) or SPIR-V (.spv); `-` is standard input
    input: PathBuf,
    #[command(flatten)]
    results: ResultArgs,
    /// How diagnostics are shown on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Reports")]
    message_format: report::Format,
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
    guard: Guard,
}

/// What became of a build's results.
pub struct Published {
    pub status: Status,
    /// The errors about what could not be written. They have been shown.
    pub unwritten: Vec<Located>,
}

impl Job {
    /// `product` is what goes to the output.
    ///
    /// # Errors
    ///
    /// The status, once the reason has been shown.
    pub fn open(args: JobArgs, product: Product) -> Result<Job, Status> {
        let console = Console::new(args.message_format);
        Job::set_up(args, product, console).map_err(|error| console.report(&[*error]))
    }

    fn set_up(args: JobArgs, product: Product, console: Console) -> Fallible<Job> {
        let input = input_name(&args.input);
        // The threads get going while the rest is set up.
        let resources = Resources::new(args.session.threads(), args.session.cache(false))
            .map_err(|error| system_error(input, "cannot start threads", error))?;
        let guard = args.session.guard([input]);
        let results = args.results.claim(product, input, args.session.clang_arguments(), &guard)?;
        let profile_files = args.profile.claim(&args.session.inspect, &guard)?;
        let options = args.session.own_options();
        results.check_terminal(results.format.unwrap_or(options.format))?;
        results.check_streams(profile_files.iter())?;

        let profile = args.profile.start(profile_files, &args.session.inspect, console, false)?;
        let session = Session::with(input, options, resources, Canceller::default());
        Ok(Job { session, console, results, profile, args: args.session, guard })
    }

    /// Hands the job to `command`, and completes its uploads and its profile.
    pub fn run(&mut self, command: impl FnOnce(&mut Job) -> Fallible<Status>) -> Status {
        // The engine reports a panic in a pass itself. After any other, its state is not to be trusted.
        let result = catch_unwind(AssertUnwindSafe(|| command(self))).unwrap_or_else(|_| {
            let place = Location::file(self.session.input());
            Err(Located::error(INTERNAL_ERROR, place, "respin panicked").into())
        });
        remote::finish(self.console);
        self.console.status_of(result).max(self.profile.finish())
    }

    /// Builds with the settings that the project's files give now.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        self.configured(Session::build)
    }

    /// Preprocesses with those settings, and puts the results in place.
    pub fn preprocess(&mut self, drops_markers: bool) -> Result<Status, Cancelled> {
        let mut text = None;
        let build = self.configured(|session| {
            let preprocessed = session.preprocess()?;
            text = preprocessed.text;
            Ok(preprocessed.build)
        })?;
        let status = self.console.report(&build.diagnostics);
        if drops_markers {
            text = text.as_deref().map(without_line_markers);
        }
        let done = Preprocessed { text, build };
        let written = self.results.write_preprocessed(self.session.input(), &done);
        Ok(status.max(self.console.report_failure(written)))
    }

    fn configured(
        &mut self,
        work: impl FnOnce(&mut Session) -> Result<Build, Cancelled>,
    ) -> Result<Build, Cancelled> {
        let config = self.args.config(self.session.input());
        self.guard.protect_settings(&config);
        let mut build = match self.args.options(&config).and_then(|it| self.for_results(it)) {
            Ok(options) => {
                *self.session.options_mut() = options;
                work(&mut self.session)?
            }
            Err(diagnostics) => Build { diagnostics, ..Build::default() },
        };
        // Under `watch`, these may be other files by now.
        self.guard.protect(Reading::Input, self.session.input());
        if let Some(signature) = &self.session.options().phase_signature {
            self.guard.protect(Reading::PhaseSignature, signature);
        }
        self.guard.protect_headers(&build);

        let settings = config.files();
        let dependencies = &mut build.dependencies;
        dependencies.read.extend(settings.read.iter().filter(|it| can_watch(it)).cloned());
        dependencies.sought.extend(settings.sought.iter().filter(|it| can_watch(it)).cloned());
        Ok(build)
    }

    /// Adds what the files to be written need.
    fn for_results(&self, mut options: Options) -> Result<Options, Vec<Located>> {
        options.format = self.results.format.unwrap_or(options.format);
        options.is_format_open = self.results.format.is_none();
        // `respin.toml` may have named the device that chose the format.
        self.results.check_terminal(options.format).map_err(|error| vec![*error])?;
        options.recipe.lowering.exports_phase_signature = self.results.signature.is_some();
        if self.results.reflection.is_some() {
            // Otherwise the front end leaves out the names of the arguments.
            options.clang.arguments.insert(0, "-cl-kernel-arg-info".into());
        }
        Ok(options)
    }

    pub fn is_from_stdin(&self) -> bool {
        self.session.input() == Path::new(STDIN)
    }

    /// On a signal to end, calls `wake` and cancels the build.
    pub fn stop_on_signal(&self, wake: impl FnOnce() + Send + 'static) -> Fallible<()> {
        let canceller = self.session.canceller();
        self.profile.stop_on_signal(move || {
            wake();
            canceller.cancel();
        })
    }

    /// Shows a build's diagnostics, puts its results in place, and then logs it.
    pub fn publish(&self, build: &Build, started: Instant) -> Published {
        let status = self.console.report(&build.diagnostics);
        // The old files are freed only after the log has its time.
        let replaced = self.results.write(self.session.input(), build, self.console);
        let is_ok = status == Status::Success && replaced.is_ok();
        let logged = self.results.log(build, is_ok, started.elapsed());
        let unwritten: Vec<Located> =
            [replaced.err(), logged.err()].into_iter().flatten().map(|error| *error).collect();
        let status = status.max(self.console.report(&unwritten));
        // The session knows nothing of wrong settings and of files that cannot be written.
        if status != Status::Success {
            let all = [&build.diagnostics[..], &unwritten].concat();
            emit_outcome(self.session.input().display(), &all);
        }
        if let Some(cache) = self.session.cache() {
            self.console.warn_of(cache);
        }
        Published { status, unwritten }
    }
}

fn without_line_markers(text: &[u8]) -> Vec<u8> {
    let is_marker = |line: &[u8]| matches!(line, [b'#', b' ', b'0'..=b'9', ..]);
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines.filter(|line| !is_marker(line)).flatten().copied().collect()
}

/// Folders such as /home can often be entered but not watched.
fn can_watch(file: &Path) -> bool {
    let listing = file.with_file_name("").read_dir();
    !listing.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

/// Gives standard input to a session whose input it is.
pub fn read_stdin(session: &mut Session) -> Fallible<()> {
    let text = crate::driver::read_stdin().map_err(|error| unreadable(Path::new(STDIN), error))?;
    session.set_text(STDIN, text);
    Ok(())
}
