//! Standard error.

use std::io::{IsTerminal, Write};
use std::path::Path;

use super::Status;
use super::job::unwritable;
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
        match self.0 {
            Format::Json => {
                _ = self.report(&[Located::warning(
                    "cache-unavailable",
                    Location::file(""),
                    trouble,
                )])
            }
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

/// Writes a command's answer to standard output. A reader that has had enough is no error.
pub fn answer(text: &[u8]) -> Status {
    match std::io::stdout().write_all(text) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Console(Format::Human).report(&[*unwritable(Path::new("-"), error)])
        }
        _ => Status::Success,
    }
}
