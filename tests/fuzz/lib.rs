//! What the fuzz targets share. `docs/testing.md` says how to run them.

use std::sync::LazyLock;

use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::driver::Resources;
pub use respin::internal::front::spirv::is_shader;
use respin::{Build, Canceller, Format, Options, Session, report};

static THREAD: LazyLock<Resources> = LazyLock::new(|| Resources::new(1, None).unwrap());

pub fn options(words: &str) -> Options {
    respin::cli::parse_options(&words.split(' ').collect::<Vec<_>>()).unwrap()
}

/// Whether `input` would be taken for bitcode or SPIR-V, whatever its name.
pub fn is_binary(input: &[u8]) -> bool {
    matches!(input, [b'B', b'C', ..] | [0xde | 0x03 | 0x07, ..])
}

pub fn session(name: &str, input: &[u8], options: &Options) -> Session {
    // A shader has no other format.
    let format = if is_shader(input) { Format::SpirV } else { options.format };
    let options = Options { format, ..options.clone() };
    let mut session = Session::with(name, options, THREAD.clone(), Canceller::default());
    session.set_text(name, input);
    session
}

/// Builds, and says whether the input was accepted. If so, the output must be too.
pub fn build(session: &mut Session) -> bool {
    static READ: LazyLock<Options> = LazyLock::new(|| options("--passes none"));
    let build = session.build().unwrap();
    report(&build);
    let has_error = build.diagnostics.iter().any(|it| it.is_error());
    assert_eq!(build.output.is_none(), has_error, "there must be either an error or output");
    let Some(output) = build.output else { return false };
    let again = self::session("output.ll", &output.bytes(), &READ).build().unwrap();
    assert!(again.output.is_some(), "the output is rejected: {}", report(&again));
    true
}

/// Checks, which goes on after errors and runs the lints.
pub fn check(session: &mut Session) {
    report(&session.check().unwrap());
}

fn report(build: &Build) -> String {
    let render = |it| report::render(it, report::Format::Human);
    let text = build.diagnostics.iter().map(render).collect();
    assert!(build.diagnostics.iter().all(|it| it.code != INTERNAL_ERROR), "{text}");
    text
}
