//! Profiles: where the time went, and why functions were recompiled.
//!
//! The compiler knows nothing of this module. It opens `tracing` spans and emits events, which one
//! layer turns into a trace, and into a record from which the table and the page are made.

mod build;
mod chrome;
mod fields;
mod layer;
mod page;
mod record;
mod spool;
mod summary;
mod timeline;
mod why;

use std::fs::File;
use std::io::{self, Write};
use std::sync::Arc;

use tracing::{Level, Metadata};
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use self::layer::{Recorder, Shared};
pub use self::record::Record;
pub use self::spool::Spool;
use crate::driver::{CAUSES, COUNTS, HISTORY, TEXTS};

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
pub struct Profiler(Arc<Shared>);

impl Profiler {
    /// Becomes the process's subscriber, unless nothing is asked for.
    ///
    /// # Errors
    ///
    /// If the process has a subscriber already.
    pub fn install(mut settings: Settings) -> io::Result<Profiler> {
        let log = settings.log.take();
        let wanted = Wanted {
            counts: settings.times || settings.page,
            causes: settings.why.is_some() || settings.page,
            history: settings.page,
            texts: settings.texts,
            trace: settings.trace.is_some(),
        };
        let shared = Arc::new(Shared::new(settings));
        let has_log = log.is_some();
        if wanted.any() || has_log {
            let is_logged = move |metadata: &Metadata| {
                let (target, level) = (metadata.target(), metadata.level());
                !target.starts_with("profile::")
                    && log.as_ref().is_some_and(|log| log.would_enable(target, level))
            };
            let logs = is_logged.clone();
            // A filter for each layer would not do: it loses events after `tracing::enabled!`.
            let filter = filter_fn(move |metadata| wanted.includes(metadata) || logs(metadata));
            let writer = io::stderr.with_filter(is_logged);
            let logger = fmt::layer().with_writer(writer).with_timer(fmt::time::uptime());
            let logger = has_log.then(|| logger.with_ansi(false).log_internal_errors(false));
            let recorder = wanted.any().then(|| Recorder(shared.clone()));
            let subscriber =
                tracing_subscriber::registry().with(recorder).with(logger).with(filter);
            tracing::subscriber::set_global_default(subscriber).map_err(io::Error::other)?;
        }
        Ok(Profiler(shared))
    }

    /// What happened since the last call; `None` if no module was built.
    pub fn take(&self) -> Option<Record> {
        self.0.take().filter(|record| record.counts.builds > 0)
    }

    /// Writes out what the threads have gathered of the trace.
    pub fn flush_trace(&self) {
        self.0.flush_trace(false);
    }

    /// Completes the trace. Spans that are still open end now.
    ///
    /// # Errors
    ///
    /// The first one in writing any of it.
    pub fn finish_trace(&self) -> io::Result<()> {
        self.0.flush_trace(true);
        self.0.trace.as_ref().map_or(Ok(()), |trace| trace.lock().finish())
    }
}

impl Drop for Profiler {
    fn drop(&mut self) {
        let _ = self.finish_trace();
    }
}

#[derive(Clone, Copy)]
struct Wanted {
    counts: bool,
    causes: bool,
    history: bool,
    texts: bool,
    trace: bool,
}

impl Wanted {
    fn any(self) -> bool {
        self.counts || self.causes || self.texts || self.trace
    }

    fn includes(self, metadata: &Metadata) -> bool {
        match metadata.target() {
            COUNTS => self.counts,
            CAUSES => self.causes,
            HISTORY => self.history,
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

/// A panic elsewhere must not cost the profile.
/// Failures are ignored: there is nowhere left to report them.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Text without control characters, as a name may hold any byte and a terminal would obey it.
fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    text.chars()
        .for_each(|c| if c.is_control() { out.extend(c.escape_default()) } else { out.push(c) });
    out
}
