//! Runs every `.ll` file in `testdata/{lints,passes,reader,verifier}` as docs/testing.md describes.

pub mod case;
pub mod check;

use std::panic::catch_unwind;

use case::{Case, Expected};
use respin::Located;

use crate::support::{compile, output};

#[test]
fn data_files() {
    let cases: Vec<Case> =
        ["lints", "passes", "reader", "verifier"].into_iter().flat_map(case::cases).collect();
    assert!(!cases.is_empty(), "RESPIN_FILES selects no file");
    let failure = |case: &Case| {
        let verdict = catch_unwind(|| run(case)).unwrap_or_else(|_| Err("panicked".into()));
        verdict.err().map(|error| format!("--- {case:?}: {error}"))
    };
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    let (failed, all) = (failures.len(), cases.len());
    assert!(failures.is_empty(), "{}\n{failed} of {all} files failed", failures.join("\n"));
}

fn run(case: &Case) -> Result<(), String> {
    let build = compile(&*case.text, &case.arguments());
    let (output, expected) = (output(&build), case.expected());
    compare_diagnostics(&expected, &build.diagnostics)?;
    let shown = output.as_deref().unwrap_or("(none)");
    let assertions = compare_output(case, output.as_deref())
        .map_err(|error| format!("{error}\nThe output is:\n{shown}"))?;
    if assertions + expected.len() == 0 {
        return Err("the case asserts nothing".into());
    }
    Ok(())
}

fn compare_diagnostics(expected: &[Expected], found: &[Located]) -> Result<(), String> {
    let mut missing: Vec<&Expected> = expected.iter().collect();
    let mut complaints = Vec::new();
    for Located { severity, code, message, place, notes, .. } in found {
        let line = place.ir.as_ref().unwrap_or(&place.span).line as usize;
        let severity = format!("{severity:?}").to_lowercase();
        let is_this = |expected: &&Expected| {
            (expected.line, &*expected.severity, &*expected.code) == (line, &*severity, *code)
                && notes.iter().chain([message]).any(|text| text.contains(&expected.message))
        };
        match missing.iter().position(is_this) {
            Some(found) => drop(missing.remove(found)),
            None => {
                complaints.push(format!("line {line}: unexpected {severity}: {code}: {message}"))
            }
        }
    }
    for Expected { line, severity, code, message } in missing {
        complaints.push(format!("line {line}: missing {severity}: {code}: {message}"));
    }
    if complaints.is_empty() { Ok(()) } else { Err(format!("\n{}", complaints.join("\n"))) }
}

/// Returns how many assertions the case makes about its output.
fn compare_output(case: &Case, printed: Option<&str>) -> Result<usize, String> {
    let (unchanged, verbatim) = (case.has("UNCHANGED"), case.has("VERBATIM"));
    let Some(printed) = printed else {
        let wants_output = unchanged || verbatim || case.directives("CHECK").next().is_some();
        return if wants_output { Err("there is no output to check".into()) } else { Ok(0) };
    };
    let read = |text: &str| compile(text, &["--passes", "none"]);
    if unchanged && output(&read(&case.text)).as_deref() != Some(printed) {
        return Err("the output differs from that of `--passes none`".into());
    }
    if verbatim {
        let mut lines = code_lines(printed);
        if let Some(line) = code_lines(&case.text).find(|&line| lines.next() != Some(line)) {
            return Err(format!("the output differs from the input at `{line}`"));
        } else if let Some(line) = lines.next() {
            return Err(format!("the output goes on with `{line}`"));
        }
    }
    let again = read(printed);
    if again.output.is_none() {
        return Err(format!("respin rejects its own output: {:?}", again.diagnostics));
    }
    Ok(check::check(&case.text, printed)? + usize::from(unchanged) + usize::from(verbatim))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'))
}
