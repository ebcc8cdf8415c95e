//! What `compile` and `watch` share: a session, and where the results of its builds go.

use std::fmt::Display;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::args::{JobArgs, SessionArgs};
use super::config::configure;
use super::console::Console;
use super::output::{self, Replaced, Staged};
use super::profile::Profile;
use super::{SYSTEM_ERROR, Status, UNWRITABLE_OUTPUT, WRONG_CALL, signals};
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{Build, Cancelled, Configured, Format, Located, Location, Session, unreadable};
use crate::report;

/// What diagnostics call standard input.
pub const STDIN: &str = "<stdin>";

pub type Fallible<T> = Result<T, Box<Located>>;

pub struct Job {
    pub session: Session,
    pub console: Console,
    pub output: PathBuf,
    args: SessionArgs,
    signature: Option<PathBuf>,
    reflect: Option<PathBuf>,
    stats: Option<PathBuf>,
    pub profile: Arc<Profile>,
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
        let output = args.output.unwrap_or_else(|| "-".into());
        let mut options = args.session.clone().options();
        options.format = args.emit.unwrap_or(Format::of_path(&output));
        let profiled = args.profile.files(&args.session.inspect);
        let others = [&[("the reflection", args.reflect.as_ref())][..], &profiled].concat();
        check_destinations(&output, options.format, &others)?;
        let written = [
            ("the output", Some(&output)),
            ("the statistics", args.stats.as_ref()),
            ("the reflection", args.reflect.as_ref()),
            ("the phase signature", args.emit_phase_signature.as_ref()),
        ];
        // A phase signature may be read and then written back.
        let old_signature = options.phase_signature.as_ref().filter(|old| {
            args.emit_phase_signature.as_ref().is_none_or(|new| !output::is_same_file(old, new))
        });
        let read = [("the input", Some(&args.input)), ("the phase signature", old_signature)];
        check_distinct(&[&read[..], &written, &profiled].concat(), read.len())?;

        let profile =
            args.profile.start(&args.session.inspect, Console(args.message_format), false)?;
        let input = if args.input == Path::new("-") { STDIN.into() } else { args.input };
        let session = Session::open(&input, options)
            .map_err(|error| system_error(&input, "cannot start threads", error))?;
        let (console, signature) = (Console(args.message_format), args.emit_phase_signature);
        Ok(Job {
            session,
            console,
            output,
            args: args.session,
            signature,
            reflect: args.reflect,
            stats: args.stats,
            profile,
        })
    }

    /// Builds with the settings that the project's files give now.
    pub fn build(&mut self) -> Result<Build, Cancelled> {
        let Configured { options, files } = configure(&self.args, self.session.input(), false);
        let mut build = match options {
            Ok(mut options) => {
                options.format = self.session.options().format;
                options.recipe.lowering.exports_phase_signature = self.signature.is_some();
                if self.reflect.is_some() {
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

    /// On Ctrl-C or SIGTERM, calls `wake` and cancels the build.
    pub fn stop_on_signal(&self, wake: impl FnOnce() + Send + 'static) -> Fallible<()> {
        let canceller = self.session.canceller();
        let stop = move || {
            wake();
            canceller.cancel();
        };
        signals::on_signal(self.profile.clone(), stop)
            .map_err(|error| system_error(self.session.input(), "cannot handle signals", error))
    }

    /// Shows a build's diagnostics, puts its outputs in place, and then logs it.
    pub fn publish(&self, build: &Build, started: Instant) -> Status {
        let mut status = self.console.report(&build.diagnostics);
        let replaced = self.write_outputs(build).unwrap_or_else(|error| {
            status = status.max(self.console.report(&[*error]));
            Vec::new()
        });
        if let Some(path) = &self.stats {
            let ok = status == Status::Success;
            let line = report::stats_line(ok, &build.stats, started.elapsed());
            let is_header = |file: &PathBuf| output::is_same_file(file, path);
            let result = match build.dependencies.read.iter().any(is_header) {
                true => Err(unwritable(path, "the build reads it")),
                false => append_line(path, &line),
            };
            if let Err(error) = result {
                status = status.max(self.console.report(&[*error]));
            }
        }
        self.session.cache().inspect(|cache| self.console.warn_of(cache));
        drop(replaced);
        status
    }

    fn write_outputs(&self, build: &Build) -> Fallible<Vec<Replaced>> {
        let Some(text) = &build.output else { return Ok(Vec::new()) };
        let _span = tracing::info_span!("write").entered();
        self.check_headers(build)?;
        let module = output::stage(&self.output, &|out| text.write_to(out))
            .map_err(|error| unwritable(&self.output, error))?;
        // The signature goes first: a coarse phase whose writes were folded is useless without it.
        let signature = self.stage_signature(build)?;
        // So does the reflection, for whoever loads the module as soon as it changes.
        let reflection = match &self.reflect {
            Some(path) => stage_text(path, &text.reflection().to_json())?,
            None => None,
        };
        let staged = signature.into_iter().chain(reflection).chain([(&*self.output, module)]);
        staged.map(|(path, file)| file.commit().map_err(|error| unwritable(path, error))).collect()
    }

    fn stage_signature(&self, build: &Build) -> Fallible<Option<(&Path, Staged)>> {
        let Some(path) = &self.signature else { return Ok(None) };
        let Some(signature) = &build.phase_signature else {
            let place = Location::file(self.session.input());
            let message = format!("`{}` was not written", path.display());
            let note = "the module has no coarse phase, or the cross-phase pass did not run";
            self.console
                .report(&[Located::warning("no-phase-signature", place, message).note(note)]);
            return Ok(None);
        };
        stage_text(path, &signature.to_text())
    }

    /// Which headers the input includes is known only after a build.
    fn check_headers(&self, build: &Build) -> Fallible<()> {
        let signature = self.session.options().phase_signature.as_ref();
        let is_header = |file: &&PathBuf| *file != self.session.input() && Some(*file) != signature;
        build.dependencies.read.iter().filter(is_header).try_for_each(|header| {
            let files = [
                ("an included file", Some(header)),
                ("the output", Some(&self.output)),
                ("the phase signature", self.signature.as_ref()),
                ("the reflection", self.reflect.as_ref()),
            ];
            check_distinct(&files, 1)
        })
    }
}

/// Gives standard input to a session whose input it is.
pub fn read_stdin(session: &mut Session) -> Fallible<()> {
    let text = crate::driver::read_stdin().map_err(|error| unreadable(Path::new(STDIN), error))?;
    session.set_text(STDIN, text);
    Ok(())
}

fn check_destinations(
    output: &Path,
    format: Format,
    others: &[(&str, Option<&PathBuf>)],
) -> Fallible<()> {
    let shares = |path: &PathBuf| output::share_stdout(output, path);
    let message = if format != Format::Ir && output::is_terminal(output) {
        "binary output is not written to a terminal".into()
    } else if let Some((role, _)) = others.iter().find(|other| other.1.is_some_and(shares)) {
        format!("the output and {role} cannot both go to standard output")
    } else {
        return Ok(());
    };
    let error = Located::error(WRONG_CALL, Location::file(output), message);
    Err(error.help("name a file with `-o`").into())
}

fn stage_text<'a>(path: &'a Path, text: &str) -> Fallible<Option<(&'a Path, Staged)>> {
    let staged =
        output::stage_if_changed(path, text.as_bytes()).map_err(|error| unwritable(path, error))?;
    Ok(staged.map(|staged| (path, staged)))
}

/// Refuses to write any of `files` over another. The first `read` of them are not written.
pub fn check_distinct(files: &[(&str, Option<&PathBuf>)], read: usize) -> Fallible<()> {
    for (index, &(role, path)) in files.iter().enumerate().skip(read) {
        for &(other_role, other) in &files[..index] {
            if let (Some(path), Some(other)) = (path, other)
                && output::is_same_file(path, other)
            {
                let message = format!("{role} `{}` would overwrite {other_role}", path.display());
                return Err(Located::error(WRONG_CALL, Location::file(path), message).into());
            }
        }
    }
    Ok(())
}

/// In one write, so that neither a reader nor another build sees half a line.
pub fn append_line(path: &Path, line: &str) -> Fallible<()> {
    let written = output::append(path, format!("{line}\n").as_bytes());
    written.map_err(|error| unwritable(path, error))
}

pub fn unwritable(path: &Path, error: impl Display) -> Box<Located> {
    let message = format!("cannot write `{}`: {error}", path.display());
    Located::error(UNWRITABLE_OUTPUT, Location::file(path), message).into()
}

pub fn system_error(input: &Path, what: &str, error: impl Display) -> Box<Located> {
    Located::error(SYSTEM_ERROR, Location::file(input), format!("{what}: {error}")).into()
}
