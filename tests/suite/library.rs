//! A program written from `docs/library.md` alone. It names nothing in `respin::internal`, so a
//! release that breaks a documented name does not compile.

use std::path::Path;

use respin::{
    Abi, Build, CacheOptions, Cancelled, Config, Definition, Format, LintLevel, LoweringOptions,
    OptLevel, Optimized, Options, PartialOptions, PhaseSignature, Recipe, Session, Severity,
    report,
};

const KERNEL: &str = "\
target triple = \"spir64\"
define spir_kernel void @k(ptr addrspace(1) %out) {
  %sum = add i32 20, 21
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
";

fn text_of(build: &Build) -> String {
    build.output.as_ref().unwrap().text()
}

#[test]
fn files_options_and_results() {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("k.ll");
    std::fs::write(&input, KERNEL).unwrap();
    let lowering = LoweringOptions { exports_phase_signature: true, ..Default::default() };
    let mut options = Options {
        recipe: Recipe { level: OptLevel::O1, lowering, ..Default::default() },
        format: Format::Ir,
        cache: Some(CacheOptions::new(folder.path().join("cache"))),
        ..Default::default()
    };
    options.lints.set_level("recursion", LintLevel::Deny).unwrap();
    let mut session = Session::open(&input, options).unwrap();

    let build = session.build().unwrap();
    let output = build.output.as_ref().unwrap();
    let mut written = Vec::new();
    output.write_to(&mut written).unwrap();
    assert_eq!(written, output.text().as_bytes());
    assert!(output.text().contains("store i32 41"));
    assert_eq!(output.reflection().kernels[0].name, "k");
    assert!(build.dependencies.read.contains(&input) && build.dependencies.sought.is_empty());
    assert_eq!(build.phase_signature, None::<PhaseSignature>);
    assert_eq!((build.stats.parsed, &build.stats.recompiled[..]), (1, &["k".to_owned()][..]));

    let number = KERNEL.find("21").unwrap();
    session.edit(&input, number..number + 2, "22").unwrap();
    assert!(text_of(&session.build().unwrap()).contains("store i32 42"));
    session.use_disk(&input);
    *session.options_mut() = respin::cli::parse_options(&["-O0", "-DWIDTH=4"]).unwrap();
    assert!(text_of(&session.build().unwrap()).contains("add i32 20, 21"));

    session.set_text(&input, KERNEL.replace("21", "%missing"));
    let build = session.build().unwrap();
    let error = &build.diagnostics[0];
    assert_eq!((error.severity, error.code), (Severity::Error, "undefined-name"));
    let span = &error.place.span;
    assert_eq!((Path::new(&span.file), span.line, span.column), (&*input, 3, 22));
    assert!(report::render(error, report::Format::Human).contains(&error.message));
}

#[test]
fn a_project_gives_options() {
    let folder = tempfile::tempdir().unwrap();
    let settings = folder.path().join("respin.toml");
    std::fs::write(&settings, "opt-level = 0\nabi = \"intel\"\n").unwrap();
    let config = Config::find(folder.path().join("k.ll"));
    let options = config.options(PartialOptions::from_words(&["-O1"]).unwrap()).unwrap();
    assert_eq!((options.recipe.level, options.recipe.device.abi()), (OptLevel::O1, Abi::Intel));
    assert!(config.files().read.contains(&settings));
}

#[test]
fn checks_and_cancellation() {
    let mut session = Session::open("k.ll", Options::default()).unwrap();
    session.set_text("k.ll", KERNEL);
    session.prepare().unwrap();
    assert!(session.check().unwrap().diagnostics.is_empty());
    let definitions: Vec<Definition> = session.definitions("k");
    let optimized: Optimized = session.optimize(definitions[0].symbol).unwrap().unwrap();
    assert_eq!(optimized.instructions, 2);
    assert!(optimized.text.contains("store i32 41"));

    let canceller = session.canceller();
    canceller.cancel();
    assert_eq!(session.build().err(), Some(Cancelled));
    canceller.reset();
    assert!(session.build().unwrap().output.is_some());
}
