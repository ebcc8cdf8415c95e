//! What a command says: diagnostics on standard error, and its answer on standard output.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::errors::{is_about_setup, unwritable};
use super::{Status, output};
use crate::cache::Cache;
use crate::driver::{Located, Location};
use crate::report::termcolor::{BufferWriter, ColorChoice};
use crate::report::{self, Format};

/// Failures to write are ignored: there is nowhere left to report them.
#[derive(Clone, Copy)]
pub struct Console(pub Format);

impl Console {
    /// Shows diagnostics, and returns the status that they call for.
    pub fn report(self, diagnostics: &[Located]) -> Status {
        if !diagnostics.is_empty() {
            // `Auto` respects NO_COLOR and TERM, but does not look at the stream.
            let on_terminal = std::io::stderr().is_terminal();
            let stderr = BufferWriter::stderr(if on_terminal {
                ColorChoice::Auto
            } else {
                ColorChoice::Never
            });
            let mut buffer = stderr.buffer();
            for diagnostic in diagnostics {
                let _ = report::write(&mut buffer, diagnostic, self.0);
            }
            let _ = stderr.print(&buffer);
        }
        Status::of(diagnostics)
    }

    /// Says so if the cache could not do its job.
    pub fn warn_of(self, cache: &Cache) {
        cache.take_troubles().iter().for_each(|trouble| self.warn(trouble));
    }

    pub fn warn(self, trouble: &str) {
        let warning = Located::warning("cache-unavailable", Location::file(""), trouble);
        match self.0 {
            Format::Json => _ = self.report(&[warning]),
            _ => self.summarize(&format!("warning: {trouble}")),
        }
    }

    /// Text that is left out only where every line must be JSON.
    pub fn summarize(self, text: &str) {
        if self.0 != Format::Json {
            let _ = writeln!(std::io::stderr(), "{text}");
        }
    }

    /// A line of progress, which only people get to see.
    pub fn say(self, line: &str) {
        if self.0 == Format::Human {
            self.summarize(line);
        }
    }
}

/// The diagnostics of earlier inputs. Inputs share the mistakes in their headers and settings, and a
/// missing clang.
#[derive(Default)]
pub struct Shown(FxHashSet<Gist>);

type Gist = (&'static str, String, Option<(PathBuf, u32, u32)>);

impl Shown {
    /// Of the diagnostics that `may_drop` chooses, drops those that an earlier input had.
    pub fn drop_repeats(&mut self, all: &mut Vec<Located>, may_drop: fn(&Located) -> bool) {
        let gist = |found: &Located| {
            let span = &found.place.span;
            let place =
                (!is_about_setup(found)).then(|| (span.file.clone(), span.line, span.column));
            may_drop(found).then(|| (found.code, found.message.clone(), place))
        };
        all.retain(|found| gist(found).is_none_or(|gist| !self.0.contains(&gist)));
        self.0.extend(all.iter().filter_map(gist));
    }
}

/// Writes a command's answer to standard output.
pub fn answer(text: &[u8]) -> Status {
    status_of_answer(output::stage(Path::new("-"), &|out| out.write_all(text)).map(drop))
}

/// Shows the help or the version that was asked for, or a mistake in the arguments.
pub fn show_usage(usage: &clap::Error) -> Status {
    let result = usage.print();
    if usage.use_stderr() { Status::WrongCall } else { status_of_answer(result) }
}

fn status_of_answer(written: std::io::Result<()>) -> Status {
    let error = written.err().map(|error| *unwritable(Path::new("-"), error));
    Console(Format::Human).report(error.as_slice())
}
