//! The lints on OpenCL C, and on real kernels.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use respin::internal::lints::Lint;
use serde_json::Value;

use crate::examples;
use crate::front_ends::{BuiltIn, Clang, FrontEnd};
use crate::support::{
    Outcome, corpus, files, for_each, project, read, respin, run, scratch, shared, spawn,
};

/// The line and the code of each diagnostic, sorted.
fn findings(command: &mut Command) -> Vec<(u64, String)> {
    let stderr = spawn(command.args(["-w", "--message-format", "json"]), b"").stderr;
    let finding = |line| {
        let json: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("{line}"));
        (json["line"].as_u64().unwrap(), json["code"].as_str().unwrap().to_owned())
    };
    let mut all: Vec<_> = str::from_utf8(&stderr).unwrap().lines().map(finding).collect();
    all.sort();
    all
}

/// Each `// expect: CODE` must be reported on its line, and nothing else.
fn check_case(path: &Path, front_end: FrontEnd) -> Outcome {
    let text = String::from_utf8(read(path)).unwrap();
    let marked =
        |(line, number): (&str, u64)| Some((number, line.split_once("// expect: ")?.1.to_owned()));
    let expected: Vec<_> = text.lines().zip(1..).filter_map(marked).collect();
    let mut words: Vec<&str> = text
        .lines()
        .filter_map(|line| line.strip_prefix("// ARGS: "))
        .flat_map(|line| line.split(' '))
        .collect();
    words.extend(text.contains("// device: no-fp64").then_some("--no-fp64"));
    let check = |command: &str, input: &Path| {
        let found = findings(front_end.select(respin().arg(command)).arg(input).args(&words));
        if found != expected {
            return Err(format!("{command} {input:?} gives {found:?}, not {expected:?}"));
        }
        Ok(())
    };
    check("check", path)?;
    let Clang(version) = front_end else { return Ok(()) };

    // At -O0 clang marks each function `optnone`, and emits no lifetimes.
    let folder = scratch();
    let ir = folder.path().join("case.ll");
    let standard =
        words.iter().find(|word| word.starts_with("-cl-std")).unwrap_or(&"-cl-std=CL1.2");
    run(Command::new(format!("clang-{version}"))
        .args(["--target=spir64", "-O0", "-g", "-w", "-S", "-emit-llvm", standard])
        .arg(path)
        .arg("-o")
        .arg(&ir))?;
    check("compile", &ir)
}

#[test]
fn the_cases_match_exactly() {
    let paths =
        [files(&shared("cases/lints"), "cl"), files(&project("testdata/lints"), "cl")].concat();
    let front_ends = [BuiltIn, Clang(14), Clang(22)];
    let cases: Vec<_> = paths.iter().flat_map(|path| front_ends.map(|it| (path, it))).collect();
    for_each(&cases, |&(path, front_end)| check_case(path, front_end));
}

/// The line and the code of each diagnostic on a source that may include `wait.h`.
fn check_source(front_end: FrontEnd, source: &str) -> Vec<String> {
    let folder = scratch();
    let header =
        "void wait_if(int wanted) {\n  if (wanted)\n    barrier(CLK_LOCAL_MEM_FENCE);\n}\n";
    std::fs::write(folder.path().join("wait.h"), header).unwrap();
    std::fs::write(folder.path().join("k.cl"), source).unwrap();
    let mut command = respin();
    front_end.select(command.args(["check", "k.cl", "--message-format", "json"]));
    command.current_dir(folder.path());
    let summary = |line| {
        let json: Value = serde_json::from_str(line).unwrap();
        format!("{} {}", json["line"], json["code"].as_str().unwrap())
    };
    str::from_utf8(&spawn(&mut command, b"").stderr).unwrap().lines().map(summary).collect()
}

#[test]
fn a_lint_replaces_the_same_warning_of_the_front_end() {
    let kernel = "kernel void k(global int *out) {\n  int a[2] = {0};\n  *out = a[2];\n}\n";
    for (front_end, warning) in [(Clang(22), "3 clang-warning"), (BuiltIn, "3 opencl-c-warning")] {
        assert_eq!(check_source(front_end, kernel), ["3 out-of-bounds"]);
        assert_eq!(check_source(front_end, &kernel.replace("kernel ", "")), [warning]);
    }
}

#[test]
fn a_mistake_in_a_header_can_be_allowed_at_each_call() {
    let call = |comment: &str| format!("  wait_if(get_local_id(0)); {comment}\n");
    let (allowed, plain) = (call("// respin: allow(divergent-barrier)"), call(""));
    let check = |calls: &str| {
        check_source(BuiltIn, &format!("#include \"wait.h\"\nkernel void k() {{\n{calls}}}\n"))
    };
    assert_eq!(check(&allowed), [""; 0]);
    assert_eq!(check(&[&*allowed, &plain, &plain].concat()), ["3 divergent-barrier"]);
}

#[test]
fn the_examples_in_opencl_do_what_they_say() {
    let checked = examples::check_all("c", "example.cl");
    assert!(Lint::ALL.iter().all(|lint| checked.contains(&lint.code())), "{checked:?}");
}

/// `edge.cl` adds to a variable that it never set. Twelve kernels in `reductor.cl` let some
/// work-items return before two barriers.
#[test]
fn the_corpus_has_just_its_real_mistakes() {
    let mut counts = BTreeMap::<String, usize>::new();
    for path in [files(&corpus("apps"), "ll"), files(&corpus("hashcat"), "ll")].concat() {
        for (_, code) in findings(respin().arg("check").arg(&path)) {
            *counts
                .entry(format!("{} {code}", path.file_stem().unwrap().display()))
                .or_default() += 1;
        }
    }
    let expected =
        [("ufo-edge uninitialized-read".into(), 1), ("ufo-reductor divergent-barrier".into(), 24)];
    assert_eq!(counts, expected.into());
}
