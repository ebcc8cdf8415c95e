//! One test for each `.ll` file in `testdata/{lints,passes,reader,verifier,writer}`, for each `.cl`
//! file in `testdata/frontend`, and for each `.spvasm` file in `testdata/shaders`. docs/testing.md
//! describes their directives.

#[path = "../suite/spirv/assembler/mod.rs"]
pub mod assembler;
pub mod case;
mod check;
mod diagnostics;
mod disassembly;
#[path = "../suite/evaluator/mod.rs"]
pub mod evaluator;
mod execution;
#[path = "../suite/seeds.rs"]
mod seeds;
mod shader;
mod snapshot;
#[path = "../suite/support.rs"]
pub mod support;

use std::collections::HashMap;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use respin::{Build, FrontEnd, Located, Options, Session};

use crate::case::Case;
use crate::support::{compile, options, output, read_spirv};

const FOLDERS: [&str; 7] =
    ["frontend", "lints", "passes", "reader", "shaders", "verifier", "writer"];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for case in FOLDERS.into_iter().flat_map(case::cases) {
        let name = case.path.to_string_lossy().replace('\\', "/");
        trials.push(Trial::test(name, move || Ok(run(&case)?)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run(case: &Case) -> Result<(), String> {
    if case.is_shader() {
        return shader::run(case);
    }
    let build = if case.is_source() {
        compile_source(case)
    } else {
        compile(&*case.text, &case.arguments())
    };
    let line_of = |it: &Located| Some(it.place.ir.as_ref().unwrap_or(&it.place.span).line as usize);
    diagnostics::compare(&case.expected(), &build.diagnostics, line_of)?;
    case.check_assertions(build.output.is_some(), check::has_directives(&case.text))?;
    match &build.output {
        Some(module) if disassembly::is_spirv(&module.bytes()) => {
            check_spirv(case, &module.bytes())
        }
        Some(module) => {
            let printed = module.text();
            check_output(case, &printed).map_err(|why| format!("{why}\nThe output is:\n{printed}"))
        }
        None => Ok(()),
    }
}

/// The file keeps its place, so that it finds the headers beside it.
fn compile_source(case: &Case) -> Build {
    let options =
        Options { threads: 1, front_end: Some(FrontEnd::BuiltIn), ..options(&case.arguments()) };
    Session::open(&case.path, options).unwrap().build().unwrap()
}

fn check_output(case: &Case, printed: &str) -> Result<(), String> {
    let read = |text: &str| compile(text, &["--passes", "none"]);
    let again = read(printed);
    if again.output.is_none() {
        return Err(format!("respin rejects its own output: {:?}", again.diagnostics));
    }
    if case.has("UNCHANGED") && output(&read(&case.text)).as_deref() != Some(printed) {
        return Err("the output differs from that of `--passes none`".into());
    }
    if case.has("VERBATIM") {
        check_verbatim(&case.text, printed)?;
    }
    check::check(&case.text, printed)?;
    if case.path.starts_with("testdata/passes") || case.path.starts_with("testdata/writer") {
        execution::check(case, printed)?;
    }
    // Last, so that no output is blessed that fails another check.
    snapshot::check(case, printed)
}

/// `CHECK` lines see the disassembly. `BACK` lines and the interpreter see what the reader makes
/// of the module.
fn check_spirv(case: &Case, module: &[u8]) -> Result<(), String> {
    let listing = disassembly::disassemble(module, &HashMap::new())?;
    let with_listing = |why: String| format!("{why}\nThe output is:\n{listing}");
    check::check(&case.text, &listing).map_err(with_listing)?;

    let read_back = read_spirv(module).map_err(with_listing)?;
    let with_both = |why: String| format!("{}\nIt is read as:\n{read_back}", with_listing(why));
    check::check_with_prefix("BACK", &case.text, &read_back).map_err(with_both)?;
    execution::check(case, &read_back).map_err(with_both)?;
    snapshot::check(case, &listing)
}

fn check_verbatim(input: &str, printed: &str) -> Result<(), String> {
    let mut printed_lines = code_lines(printed);
    for line in code_lines(input) {
        if printed_lines.next() != Some(line) {
            return Err(format!("the output differs from the input at `{line}`"));
        }
    }
    match printed_lines.next() {
        Some(line) => Err(format!("the output goes on with `{line}`")),
        None => Ok(()),
    }
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'))
}
