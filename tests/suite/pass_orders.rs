//! Any list of lowering passes gives valid IR, or an error that is expected of it.
//!
//! `programs` does the same for the optimisations, where it can also compare what the code means.

use std::collections::BTreeSet;

use fastrand::Rng;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::passes::{Kind, PASSES};
use respin::{Build, Severity};

use crate::files::case::{Case, cases};
use crate::support::{compile, output, seeds};

const FOLDERS: [&str; 6] =
    ["ocl20to12", "bfloat", "implicit-args", "intel-bridge", "implicit-gid", "cross-phase"];

/// The passes that build on each other's lists of implicit arguments, or make calls that need some.
const INTEL_ABI: [&str; 9] = [
    "ocl20to12",
    "igc-add-implicit-gid",
    "intel-bridge",
    "igc-wi-func-analysis",
    "igc-device-enqueue-func-analysis",
    "igc-callgraphscc-analysis",
    "igc-add-implicit-args",
    "igc-wi-func-resolution",
    "igc-device-enqueue-func-resolution",
];

/// What those passes say if one is left out or comes too late.
const ERRORS_OF_ORDER: [&str; 2] = ["implicit-arg-missing", "implicit-arg-order"];

#[test]
fn each_list_gives_output_or_an_expected_error() {
    let in_folder = |folder| cases(&format!("passes/{folder}"));
    let cases: Vec<Case> = FOLDERS.into_iter().flat_map(in_folder).collect();
    let lowerings = PASSES.iter().filter(|pass| pass.kind == Kind::Lower);
    let usual: Vec<&str> = lowerings.map(|pass| pass.name).collect();

    let mut failures = Vec::new();
    let mut lists = 0;
    let mut outputs = 0;
    for seed in seeds(400) {
        let rng = &mut Rng::with_seed(seed);
        let case = rng.choice(&cases).unwrap();
        let list = random_list(&usual, rng);
        let build = run(case, &list);
        let verdict = match output(&build) {
            Some(lowered) => check_output(case, lowered),
            None => check_errors(case, &build, &list, &usual),
        };
        if let Err(why) = verdict {
            failures.push(format!("seed {seed}: {case:?} --passes {}: {why}", list.join(",")));
        }
        lists += 1;
        outputs += usize::from(build.output.is_some());
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(outputs >= lists / 2, "only {outputs} of {lists} lists give output");
}

/// Mostly the usual order, so that the late passes get something to do.
fn random_list<'a>(usual: &[&'a str], rng: &mut Rng) -> Vec<&'a str> {
    let mut list = Vec::new();
    let drops_some = rng.bool();
    for &name in usual {
        if !drops_some || rng.u8(..5) > 0 {
            list.push(name);
        }
    }
    for _ in 0..rng.usize(1..8) {
        list.insert(rng.usize(..=list.len()), rng.choice(usual).unwrap());
    }
    list
}

fn run(case: &Case, list: &[&str]) -> Build {
    compile(&*case.text, &["--passes", &list.join(","), "--verify-each"])
}

fn error_codes(build: &Build) -> BTreeSet<&'static str> {
    let errors = build.diagnostics.iter().filter(|it| it.severity == Severity::Error);
    errors.map(|error| error.code).collect()
}

/// Reading the result again finds any call that no longer fits its callee.
fn check_output(case: &Case, lowered: String) -> Result<(), String> {
    let [before, after] =
        [case.text.clone(), lowered].map(|text| compile(text, &["--passes", "none"]));
    if after.output.is_none() || after.diagnostics.len() != before.diagnostics.len() {
        return Err(format!("its output gives {:?}", after.diagnostics));
    }
    Ok(())
}

/// An error is expected if the case says so, if the usual order gives it too, or if it complains of
/// an order that is indeed not the usual one.
fn check_errors(case: &Case, build: &Build, list: &[&str], usual: &[&str]) -> Result<(), String> {
    let found = error_codes(build);
    if found.is_empty() {
        return Err("there is neither output nor an error".into());
    }
    let marked = case.expected();
    let mut expected: BTreeSet<&str> = error_codes(&run(case, usual));
    expected.extend(marked.iter().map(|it| it.code.as_str()));
    if !list.iter().filter(|name| INTEL_ABI.contains(name)).eq(&INTEL_ABI) {
        expected.extend(ERRORS_OF_ORDER);
    }
    expected.remove(INTERNAL_ERROR);
    if found.is_subset(&expected) {
        return Ok(());
    }
    Err(format!("it gives {found:?}, but only {expected:?} are expected"))
}
