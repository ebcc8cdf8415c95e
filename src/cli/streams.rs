//! The names of standard input and output.

use std::path::Path;

/// What diagnostics call them.
pub const STDIN: &str = "<stdin>";
pub const STDOUT: &str = "<stdout>";

/// What the command line calls both.
pub const DASH: &str = "-";

/// The name under which a session knows an input of the command line.
pub fn input_name(given: &Path) -> &Path {
    if given == Path::new(DASH) { Path::new(STDIN) } else { given }
}

pub fn is_stdout(path: &Path) -> bool {
    path == Path::new(DASH) || path == Path::new("/dev/stdout")
}
