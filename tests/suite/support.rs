//! What the tests of the first tier share.

use respin::{Build, Options, Session};

pub use crate::seeds::seeds;

/// The options that these words of a command line give.
pub fn options(words: &[impl AsRef<str>]) -> Options {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    respin::cli::parse_options(&words).unwrap_or_else(|error| panic!("{words:?}: {error}"))
}

/// Compiles IR text in a fresh session with one thread.
pub fn compile(text: impl Into<Vec<u8>>, words: &[impl AsRef<str>]) -> Build {
    let mut session = Session::open("test.ll", Options { threads: 1, ..options(words) }).unwrap();
    session.set_text("test.ll", text);
    session.build().unwrap()
}

/// The output, if there was no error.
pub fn output(build: &Build) -> Option<String> {
    build.output.as_ref().map(|output| output.text())
}
