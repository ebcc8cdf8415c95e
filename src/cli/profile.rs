//! The options of a profiled run, and where its results go.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use tracing_subscriber::filter::Targets;

use super::console::Console;
use super::errors::{Fallible, Role, system_error, unwritable, wrong_call};
use super::inspect::InspectArgs;
use super::values::one_of;
use super::{Status, output, signals};
use crate::profile::{Profiler, Settings, Spool, Style};
use crate::report::Format;

const LOG_VARIABLE: &str = "RESPIN_LOG";

#[derive(Args, Clone)]
pub struct ProfileArgs {
    /// Write a Chrome trace, which Perfetto opens
    #[arg(long, value_name = "FILE", help_heading = "Profiling")]
    trace: Option<PathBuf>,
    /// Show where the time went [default: as --message-format]
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = one_of([("table", Style::Text), ("json", Style::Json)]))]
    #[arg(help_heading = "Profiling")]
    time_passes: Option<Option<Style>>,
    /// Show why each function was recompiled, and where a change stopped
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = one_of([("text", Style::Text), ("json", Style::Json)]))]
    #[arg(help_heading = "Profiling")]
    why: Option<Option<Style>>,
    /// Write a page with the timeline, the times, the causes and what each pass changed
    #[arg(long, value_name = "FILE.html", help_heading = "Profiling")]
    report: Option<PathBuf>,
}

/// A profile of the whole process, which may well record nothing.
pub struct Profile {
    profiler: Profiler,
    console: Console,
    times: Option<Style>,
    trace: Option<PathBuf>,
    report: Option<PathBuf>,
    cfg: Option<PathBuf>,
    call_graph: Option<PathBuf>,
}

impl ProfileArgs {
    /// The files that a profile writes.
    pub fn files<'a>(&'a self, inspect: &'a InspectArgs) -> [Role<'a>; 4] {
        [
            ("the trace", self.trace.as_ref()),
            ("the report", self.report.as_ref()),
            ("the control-flow graph", inspect.dot_cfg.as_ref()),
            ("the call graph", inspect.dot_callgraph.as_ref()),
        ]
    }

    /// Starts to record. The builds of a batch overlap, so what they say is shown in the end.
    pub fn start(
        &self,
        inspect: &InspectArgs,
        console: Console,
        is_batch: bool,
    ) -> Fallible<Arc<Profile>> {
        if let Some(path) = self.trace.as_ref().filter(|path| *path == Path::new("-")) {
            let message = "the trace is written as the build goes, so it needs a file";
            return Err(wrong_call(path, message).into());
        }
        let mut files = self.files(inspect).into_iter();
        files.try_for_each(|(role, path)| path.map_or(Ok(()), |path| check_file(role, path)))?;
        let usual = if console.0 == Format::Json { Style::Json } else { Style::Text };
        let [times, why] = [self.time_passes, self.why].map(|it| Some(it?.unwrap_or(usual)));
        let create = |path: &PathBuf| File::create(path).map_err(|error| unwritable(path, error));
        let settings = Settings {
            log: log_filter()?,
            trace: self.trace.as_ref().map(create).transpose()?,
            times: times.is_some(),
            page: self.report.is_some(),
            why,
            texts: inspect.inspection().is_on(),
            is_batch,
        };
        let profiler = Profiler::install(settings)
            .map_err(|error| system_error(Path::new("respin"), "cannot profile", error))?;
        let (trace, report) = (self.trace.clone(), self.report.clone());
        let (cfg, call_graph) = (inspect.dot_cfg.clone(), inspect.dot_callgraph.clone());
        Ok(Arc::new(Profile { profiler, console, times, trace, report, cfg, call_graph }))
    }
}

/// Which headers a build reads is known too late, so a profile replaces only what looks like one.
fn check_file(role: &str, path: &Path) -> Fallible<()> {
    const EXTENSIONS: [&str; 6] = ["json", "html", "htm", "dot", "gv", "trace"];
    const STARTS: [&[u8]; 3] = [b"[{\"ph\"", b"<!doctype html>", b"digraph "];
    let Some(file) = output::resolved(path) else { return Ok(()) };
    file.with_file_name("").metadata().map_err(|error| unwritable(path, error))?;
    let mut start = Vec::new();
    let _ = File::open(&file).and_then(|file| file.take(16).read_to_end(&mut start));
    let is_named_so = path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it))
        && !path.ends_with("compile_commands.json");
    if start.is_empty() || is_named_so || STARTS.iter().any(|it| start.starts_with(it)) {
        return Ok(());
    }
    let message = format!("{role} would overwrite `{}`, which is no profile", path.display());
    Err(wrong_call(path, message).into())
}

fn log_filter() -> Fallible<Option<Targets>> {
    let Some(given) = std::env::var_os(LOG_VARIABLE).filter(|given| !given.is_empty()) else {
        return Ok(None);
    };
    let targets = given.to_string_lossy().parse::<Targets>().map_err(|error| {
        let message = format!("{LOG_VARIABLE} is malformed: {error}");
        wrong_call(LOG_VARIABLE, message)
            .help("write a level, or a list such as `info,respin::toolchain=debug`")
    })?;
    // A bare level is respin's own: salsa logs every query.
    let own = targets.default_level().map(|level| ("respin", level));
    Ok(Some(Targets::new().with_targets(own).with_targets(targets.iter())))
}

impl Profile {
    /// Shows and writes what was recorded since the last call.
    pub fn publish(&self) -> Status {
        self.profiler.flush_trace();
        let Some(mut record) = self.profiler.take() else { return Status::Success };
        let _ = std::mem::take(&mut record.messages).write_to(&mut io::stderr());
        for text in record.why_in_all().into_iter().chain(self.times.map(|it| record.summary(it))) {
            let _ = io::stderr().write_all(text.as_bytes());
        }
        let mut status = Status::Success;
        if let Some(path) = &self.report {
            let page = record.page();
            status = self.write(path, &|out| out.write_all(page.as_bytes()));
        }
        for (path, spool) in [(&self.cfg, record.cfgs), (&self.call_graph, record.call_graphs)] {
            // A build that failed leaves the old graphs.
            if let Some(path) = path.as_ref().filter(|it| !spool.is_empty() || !it.exists()) {
                let spool: RefCell<Spool> = spool.into();
                status = status.max(self.write(path, &|out| spool.take().write_to(out)));
            }
        }
        status
    }

    /// Leaves what was recorded since the last call out of all but the trace.
    pub fn skip(&self) {
        self.profiler.take();
    }

    /// Publishes what is left, and completes the trace.
    pub fn finish(&self) -> Status {
        let result = self.profiler.finish_trace();
        let failure = self.trace.as_ref().zip(result.err());
        let failure = failure.map(|(path, error)| *unwritable(path, error));
        self.publish().max(self.console.report(failure.as_slice()))
    }

    /// Completes the profile on a signal to end, for a command that has nothing else to tidy.
    pub fn finish_on_signal(self: &Arc<Self>) -> Fallible<()> {
        let profile = self.clone();
        let end = move || {
            profile.finish();
            signals::die_if_signalled();
        };
        signals::on_signal(self.clone(), end)
            .map_err(|error| system_error(Path::new("respin"), "cannot handle signals", error))
    }

    fn write(&self, path: &Path, contents: output::Contents) -> Status {
        let result = output::stage(path, contents).and_then(|staged| staged.commit());
        self.console.report(result.err().map(|error| *unwritable(path, error)).as_slice())
    }
}
