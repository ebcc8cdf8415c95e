//! Showing diagnostics and statistics to people and to programs.

mod explain;
mod json;
mod sarif;
mod text;
mod uri;

use std::io;

pub use codespan_reporting::term::termcolor;
pub use explain::{Explanation, explanations};
pub use json::stats_line;
pub use sarif::sarif;
use termcolor::{NoColor, WriteColor};
pub(crate) use uri::file_uri;

use crate::diagnostic::Severity;
use crate::driver::Located;

/// The form in which a diagnostic is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With the source line, underlined
    #[default]
    Human,
    /// One line each, as FILE:LINE:COLUMN: MESSAGE
    Short,
    /// One JSON object on each line
    Json,
}

/// Writes one diagnostic, in colour if `out` has it.
pub fn write(out: &mut dyn WriteColor, diagnostic: &Located, format: Format) -> io::Result<()> {
    match format {
        Format::Human | Format::Short => text::write(out, diagnostic, format),
        Format::Json => writeln!(out, "{}", json::diagnostic_line(diagnostic)),
    }
}

/// One diagnostic as the command line shows it, without colour.
pub fn render(diagnostic: &Located, format: Format) -> String {
    let mut out = NoColor::new(Vec::new());
    write(&mut out, diagnostic, format).expect("excerpts contain their underlines");
    String::from_utf8_lossy(out.get_ref()).into_owned()
}

/// As JSON and SARIF spell it.
fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}
