//! What the tests of the first tier share.

use respin::{Build, Format, Options, Recipe, Session};

pub use crate::seeds::seeds;

/// The options that these words of a command line give. `--emit spv` may be among them.
pub fn options(words: &[impl AsRef<str>]) -> Options {
    let mut words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    // That option belongs to a command, and not to its session.
    let emit = words.windows(2).position(|pair| pair == ["--emit", "spv"]);
    if let Some(at) = emit {
        words.drain(at..at + 2);
    }
    let mut options =
        respin::cli::parse_options(&words).unwrap_or_else(|error| panic!("{words:?}: {error}"));
    if emit.is_some() {
        options.format = Format::SpirV;
    }
    options
}

/// The same for an engine, which has no session to tell it the format.
#[allow(dead_code, reason = "the data files run in sessions")]
pub fn recipe(words: &[impl AsRef<str>]) -> Recipe {
    let options = options(words);
    Recipe { format: options.format, ..options.recipe }
}

/// Compiles IR text in a fresh session with one thread.
pub fn compile(text: impl Into<Vec<u8>>, words: &[impl AsRef<str>]) -> Build {
    let mut session = Session::open("test.ll", Options { threads: 1, ..options(words) }).unwrap();
    session.set_text("test.ll", text);
    session.build().unwrap()
}

/// Compiles a shader to SPIR-V in a fresh session with one thread.
pub fn compile_shader(module: &[u8], words: &[impl AsRef<str>]) -> Build {
    let options = Options { threads: 1, format: Format::SpirV, ..options(words) };
    let mut session = Session::open("test.spv", options).unwrap();
    session.set_text("test.spv", module);
    session.build().unwrap()
}

/// The output, if there was no error.
pub fn output(build: &Build) -> Option<String> {
    build.output.as_ref().map(|output| output.text())
}

/// The IR text that respin's reader makes of a SPIR-V module.
pub fn read_spirv(module: &[u8]) -> Result<String, String> {
    let options = Options { threads: 1, ..options(&["--passes", "none"]) };
    let mut session = Session::open("test.spv", options).unwrap();
    session.set_text("test.spv", module);
    let build = session.build().unwrap();
    output(&build).ok_or_else(|| format!("respin rejects the SPIR-V: {:?}", build.diagnostics))
}
