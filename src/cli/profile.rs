//! The options of a profiled run, and where its results go.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use parking_lot::Mutex;
use tracing_subscriber::filter::Targets;

use super::console::Console;
use super::errors::{Fallible, Status, system_error, unwritable, wrong_call};
use super::inspect::InspectArgs;
use super::output::{self, Contents, Guard, OutputFile, Product, StagedFile};
use super::signals;
use super::streams::DASH;
use super::values::one_of;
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

/// The files that a profile writes.
pub struct ProfileFiles {
    trace: Option<OutputFile>,
    report: Option<OutputFile>,
    cfg: Option<OutputFile>,
    call_graph: Option<OutputFile>,
}

/// A profile of the whole process, which may well record nothing.
pub struct Profile {
    profiler: Profiler,
    console: Console,
    times: Option<Style>,
    files: ProfileFiles,
    /// The trace, until it is complete.
    open_trace: Mutex<Option<StagedFile>>,
}

impl ProfileFiles {
    pub fn iter(&self) -> impl Iterator<Item = &OutputFile> {
        [&self.trace, &self.report, &self.cfg, &self.call_graph].into_iter().flatten()
    }
}

impl ProfileArgs {
    pub fn claim(&self, inspect: &InspectArgs, guard: &Guard) -> Fallible<ProfileFiles> {
        if self.trace.as_deref() == Some(Path::new(DASH)) {
            let message = "the trace is written as the build goes, so it needs a file";
            return Err(wrong_call(DASH, message).into());
        }
        let claim =
            |product, path: &Option<PathBuf>| guard.claim_if_given(product, path.as_deref());
        Ok(ProfileFiles {
            trace: claim(Product::Trace, &self.trace)?,
            report: claim(Product::Report, &self.report)?,
            cfg: claim(Product::ControlFlowGraph, &inspect.dot_cfg)?,
            call_graph: claim(Product::CallGraph, &inspect.dot_callgraph)?,
        })
    }

    /// Starts to record. The builds of a batch overlap, so what they say is shown in the end.
    pub fn start(
        &self,
        files: ProfileFiles,
        inspect: &InspectArgs,
        console: Console,
        is_batch: bool,
    ) -> Fallible<Arc<Profile>> {
        for file in files.iter() {
            check_folder(file.path())?;
        }
        let log = log_filter()?;
        let usual = if console.format == Format::Json { Style::Json } else { Style::Text };
        let times = self.time_passes.map(|style| style.unwrap_or(usual));
        let (trace, open_trace) = files.trace.as_ref().map(OutputFile::open).transpose()?.unzip();
        let settings = Settings {
            log,
            trace,
            times: times.is_some(),
            page: files.report.is_some(),
            why: self.why.map(|style| style.unwrap_or(usual)),
            texts: inspect.inspection().is_on(),
            is_batch,
        };
        let profiler = Profiler::install(settings)
            .map_err(|error| system_error(Path::new("respin"), "cannot profile", error))?;
        Ok(Arc::new(Profile { profiler, console, times, files, open_trace: open_trace.into() }))
    }
}

/// A missing folder should not show only after a long run.
fn check_folder(path: &Path) -> Fallible<()> {
    let Some(file) = output::resolved(path) else { return Ok(()) };
    file.with_file_name("").metadata().map(drop).map_err(|error| unwritable(path, error))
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
        let times = self.times.map(|style| record.summary(style));
        for text in record.why_in_all().into_iter().chain(times) {
            let _ = io::stderr().write_all(text.as_bytes());
        }
        let mut status = Status::Success;
        if let Some(file) = &self.files.report {
            let page = record.page();
            status = self.write(file, &|out| out.write_all(page.as_bytes()));
        }
        if let Some(file) = &self.files.cfg {
            status = status.max(self.write_graphs(file, record.cfgs));
        }
        if let Some(file) = &self.files.call_graph {
            status = status.max(self.write_graphs(file, record.call_graphs));
        }
        status
    }

    /// Leaves what was recorded since the last call out of all but the trace.
    pub fn skip(&self) {
        self.profiler.take();
    }

    /// Publishes what is left, and completes the trace.
    pub fn finish(&self) -> Status {
        let trace = self.finish_trace();
        self.publish().max(self.console.report_failure(trace))
    }

    /// Calls `stop` on a signal to end, and completes the profile if the command then fails to.
    pub fn stop_on_signal(self: &Arc<Self>, stop: impl FnOnce() + Send + 'static) -> Fallible<()> {
        let profile = self.clone();
        signals::on_signal(stop, move || _ = profile.finish())
            .map_err(|error| system_error(Path::new("respin"), "cannot handle signals", error))
    }

    /// Completes the profile on a signal to end, for a command that has nothing else to tidy.
    pub fn finish_on_signal(self: &Arc<Self>) -> Fallible<()> {
        let profile = self.clone();
        self.stop_on_signal(move || {
            profile.finish();
            signals::die_if_signalled();
        })
    }

    fn finish_trace(&self) -> Fallible<()> {
        let result = self.profiler.finish_trace();
        let open_trace = self.open_trace.lock().take();
        let (Some(file), Some(staged)) = (&self.files.trace, open_trace) else { return Ok(()) };
        result.map_err(|error| unwritable(file.path(), error))?;
        staged.commit().map(drop)
    }

    fn write_graphs(&self, file: &OutputFile, graphs: Spool) -> Status {
        // A build that failed leaves the old graphs.
        if graphs.is_empty() && file.path().exists() {
            return Status::Success;
        }
        let graphs = RefCell::new(graphs);
        self.write(file, &|out| graphs.take().write_to(out))
    }

    fn write(&self, file: &OutputFile, contents: Contents) -> Status {
        self.console.report_failure(file.write(contents))
    }
}
