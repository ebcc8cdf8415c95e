//! Profiles: where the time went, and why functions were recompiled.
//!
//! The compiler knows nothing of this module. It opens `tracing` spans and emits events, which one
//! layer turns into a trace, and into a record from which the table and the page are made:
//!
//! ```text
//! spans, events -> layer -> chrome (the trace)
//!                       \-> record -> a build's record -> why
//!                                  -> summary -> table, page
//! ```

mod activity;
mod build;
mod chrome;
mod critical_path;
mod failures;
mod fields;
mod layer;
mod page;
mod record;
mod slice;
mod spool;
mod summary;
mod table;
mod timeline;
mod why;

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use tracing::{Level, Metadata};
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use self::layer::{Collector, ProfileLayer};
pub use self::record::Record;
pub use self::spool::Spool;
use crate::driver::{CAUSES, COUNTS, HISTORY, OUTCOMES, TEXTS};

/// What to record.
#[derive(Default)]
pub struct Settings {
    /// Where the Chrome trace goes.
    pub trace: Option<File>,
    /// Keep the times, for [`Record::summary`].
    pub times: bool,
    /// Keep all that [`Record::page`] shows.
    pub page: bool,
    /// Say after each build why it recompiled what it did.
    pub why: Option<Style>,
    /// Keep the listings and graphs that recipes ask for.
    pub texts: bool,
    /// Builds overlap, so what they say is kept for [`Record::messages`], and not shown at once.
    pub is_batch: bool,
    /// Which ordinary logs go to standard error.
    pub log: Option<Targets>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Text,
    /// One object on one line.
    Json,
}

/// Records the whole process. Any thread may use it.
pub struct Profiler {
    collector: Arc<Collector>,
}

impl Profiler {
    /// Becomes the process's subscriber, unless nothing is asked for.
    ///
    /// # Errors
    ///
    /// If the process has a subscriber already.
    pub fn install(mut settings: Settings) -> io::Result<Profiler> {
        let log = settings.log.take();
        let wanted = Wanted::by(&settings);
        let collector = Arc::new(Collector::new(settings));
        if wanted.any() || log.is_some() {
            subscribe(&collector, wanted, log)?;
        }
        Ok(Profiler { collector })
    }

    /// What happened since the last call; `None` if no module was built or failed to be.
    pub fn take(&self) -> Option<Record> {
        self.collector.take().filter(|record| !record.is_empty())
    }

    /// Writes out what the threads have gathered of the trace.
    pub fn flush_trace(&self) {
        self.collector.flush_trace();
    }

    /// Completes the trace. Spans that are still open end now.
    ///
    /// # Errors
    ///
    /// The first one in writing any of it.
    pub fn finish_trace(&self) -> io::Result<()> {
        let Some(trace) = &self.collector.trace else { return Ok(()) };
        self.collector.end_open_spans();
        self.collector.flush_trace();
        trace.lock().finish()
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let _ = self.finish_trace();
    }
}

fn subscribe(collector: &Arc<Collector>, wanted: Wanted, log: Option<Targets>) -> io::Result<()> {
    let has_log = log.is_some();
    let is_logged = move |metadata: &Metadata| {
        !metadata.target().starts_with("profile::")
            && log.as_ref().is_some_and(|log| log.would_enable(metadata.target(), metadata.level()))
    };
    let logger = fmt::layer()
        .with_writer(io::stderr.with_filter(is_logged.clone()))
        .with_timer(fmt::time::uptime())
        .with_ansi(false)
        .log_internal_errors(false);
    // A filter for each layer would not do: it loses events after `tracing::enabled!`.
    let filter = filter_fn(move |metadata| wanted.includes(metadata) || is_logged(metadata));
    let subscriber = tracing_subscriber::registry()
        .with(wanted.any().then(|| ProfileLayer(collector.clone())))
        .with(has_log.then_some(logger))
        .with(filter);
    tracing::subscriber::set_global_default(subscriber).map_err(io::Error::other)
}

/// The kinds of event that are asked for. The compiler does not work out the others.
#[derive(Clone, Copy)]
struct Wanted {
    counts: bool,
    causes: bool,
    page: bool,
    texts: bool,
    trace: bool,
}

impl Wanted {
    fn by(settings: &Settings) -> Wanted {
        Wanted {
            counts: settings.times || settings.page,
            causes: settings.why.is_some() || settings.page,
            page: settings.page,
            texts: settings.texts,
            trace: settings.trace.is_some(),
        }
    }

    fn any(self) -> bool {
        self.counts || self.causes || self.texts || self.trace
    }

    fn includes(self, metadata: &Metadata) -> bool {
        match metadata.target() {
            COUNTS => self.counts,
            CAUSES => self.causes,
            HISTORY | OUTCOMES => self.page,
            TEXTS => self.texts,
            _ => self.any() && is_ours(metadata),
        }
    }
}

/// Whether a profile has a use for it. Logs may ask for more, such as salsa's own.
fn is_ours(metadata: &Metadata) -> bool {
    let target = metadata.target();
    *metadata.level() == Level::INFO
        && (target.starts_with("respin") || target.starts_with("profile::"))
}

/// Failures are ignored: there is nowhere left to report them.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Text without control characters, as a name may hold any byte and a terminal would obey it.
fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}
