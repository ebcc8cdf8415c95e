//! What a command says: diagnostics on standard error, and its answer on standard output.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::errors::{Fallible, Status, is_about_setup, unwritable};
use super::output;
use super::streams::DASH;
use crate::cache::Cache;
use crate::driver::{Located, Location};
use crate::report::termcolor::{BufferWriter, ColorChoice};
use crate::report::{self, Format};

/// Failures to write are ignored: there is nowhere left to report them.
#[derive(Clone, Copy)]
pub struct Console {
    pub format: Format,
}

impl Console {
    pub fn new(format: Format) -> Console {
        Console { format }
    }

    /// Shows diagnostics, and returns the status that they call for.
    pub fn report(self, diagnostics: &[Located]) -> Status {
        if !diagnostics.is_empty() {
            // `Auto` respects NO_COLOR and TERM, but does not look at the stream.
            let is_terminal = std::io::stderr().is_terminal();
            let colours = if is_terminal { ColorChoice::Auto } else { ColorChoice::Never };
            let stderr = BufferWriter::stderr(colours);
            let mut buffer = stderr.buffer();
            for diagnostic in diagnostics {
                let _ = report::write(&mut buffer, diagnostic, self.format);
            }
            let _ = stderr.print(&buffer);
        }
        Status::of(diagnostics)
    }

    /// The status of a command, once any error that ended it has been shown.
    pub fn status_of(self, result: Fallible<Status>) -> Status {
        result.unwrap_or_else(|error| self.report(&[*error]))
    }

    /// The same for one step of a command.
    pub fn report_failure<T>(self, result: Fallible<T>) -> Status {
        self.status_of(result.map(|_| Status::Success))
    }

    /// Says so if the cache could not do its job.
    pub fn warn_of(self, cache: &Cache) {
        for trouble in cache.take_troubles() {
            self.warn(&trouble);
        }
    }

    pub fn warn(self, trouble: &str) {
        let warning = Located::warning("cache-unavailable", Location::file(""), trouble);
        match self.format {
            Format::Json => _ = self.report(&[warning]),
            _ => self.summarize(&format!("warning: {trouble}")),
        }
    }

    /// Text that is left out only where every line must be JSON.
    pub fn summarize(self, text: &str) {
        if self.format != Format::Json {
            let _ = writeln!(std::io::stderr(), "{text}");
        }
    }

    /// A line of progress, which only people get to see.
    pub fn say(self, line: &str) {
        if self.format == Format::Human {
            self.summarize(line);
        }
    }
}

/// The diagnostics of earlier inputs. Inputs share the mistakes in their headers and settings, and a
/// missing clang.
#[derive(Default)]
pub struct Shown(FxHashSet<Gist>);

/// What makes two diagnostics the same.
#[derive(PartialEq, Eq, Hash)]
struct Gist {
    code: &'static str,
    message: String,
    /// The file, line and column. A missing program is the same wherever it is missed.
    place: Option<(PathBuf, u32, u32)>,
}

impl Gist {
    fn of(diagnostic: &Located) -> Gist {
        let span = &diagnostic.place.span;
        let place =
            (!is_about_setup(diagnostic)).then(|| (span.file.clone(), span.line, span.column));
        Gist { code: diagnostic.code, message: diagnostic.message.clone(), place }
    }
}

impl Shown {
    /// Of the diagnostics that `may_drop` chooses, drops those that an earlier input had.
    pub fn drop_repeats(&mut self, all: &mut Vec<Located>, may_drop: fn(&Located) -> bool) {
        all.retain(|found| !(may_drop(found) && self.0.contains(&Gist::of(found))));
        self.0.extend(all.iter().filter(|found| may_drop(found)).map(Gist::of));
    }
}

/// Writes a command's answer to standard output.
pub fn answer(text: &[u8]) -> Status {
    status_of_answer(output::print(text))
}

/// Shows the help or the version that was asked for, or a mistake in the arguments.
pub fn show_usage(usage: &clap::Error) -> Status {
    let result = usage.print();
    if usage.use_stderr() { Status::WrongCall } else { status_of_answer(result) }
}

fn status_of_answer(written: std::io::Result<()>) -> Status {
    let result = written.map_err(|error| unwritable(Path::new(DASH), error));
    Console::new(Format::Human).report_failure(result)
}
