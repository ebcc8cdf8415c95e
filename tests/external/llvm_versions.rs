//! With `--llvm-version N`, LLVM N reads and verifies the output of any input.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

const VERSIONS: [u32; 9] = [14, 15, 16, 17, 18, 19, 20, 21, 22];

/// Debian has some versions, and conda-forge the others.
fn assembler(version: u32) -> Command {
    match version {
        14 | 15 | 19 | 22 => Command::new(format!("llvm-as-{version}")),
        _ => Command::new(conda(&format!("envs/llvm{version}/bin/llvm-as"))),
    }
}

/// LLVM only warns of invalid debug info, so a warning is a failure too.
fn check_version(input: &Path, version: u32, options: &[&str]) -> Outcome {
    let number = version.to_string();
    let text = compile(input, &[&["--no-lints", "--llvm-version", &number], options].concat())?;
    let mut assembler = assembler(version);
    if version == 16 {
        // Or else it would drop the pointees unchecked.
        assembler.arg("-opaque-pointers=0");
    }
    let output = spawn(assembler.arg("--disable-output"), text.as_bytes());
    if output.status.success() && output.stderr.is_empty() {
        return Ok(());
    }
    Err(format!("LLVM {version} objects:\n{}", String::from_utf8_lossy(&output.stderr)))
}

fn check_each_version(input: &Path, options: &[&str]) -> Outcome {
    VERSIONS.into_iter().try_for_each(|version| check_version(input, version, options))
}

fn modules(set: &str, step: usize) -> Vec<PathBuf> {
    sample(files(&corpus(set), "ll"), step)
}

#[test]
fn each_version_reads_the_corpus() {
    let sets = [("apps", 11), ("debug", 6), ("dialects", 7), ("exec-cl20", 47)];
    let inputs: Vec<PathBuf> =
        sets.into_iter().flat_map(|(set, step)| modules(set, step)).collect();
    for_each(&inputs, |input| {
        check_each_version(input, &[])?;
        check_version(input, 14, &["-O0"])?;
        check_version(input, 22, &["-O0"])
    });
}

/// LLVM's own optimiser adds flags, attributes and intrinsics that clang does not.
#[test]
fn each_version_reads_what_llvm_22_optimised() {
    for_each(&modules("debug", 4), |input| {
        let folder = scratch();
        let optimised = folder.path().join("optimised.ll");
        run(Command::new("opt-22").args(["-O2", "-S"]).arg(input).arg("-o").arg(&optimised))?;
        check_each_version(&optimised, &["-O0"])
    });
}

#[test]
fn each_version_reads_what_came_from_spirv() {
    for_each(&modules("apps", 22), |input| {
        let folder = scratch();
        let binary = folder.path().join("module.spv");
        std::fs::write(&binary, compile_to_spirv(input, &[])?).unwrap();
        check_each_version(&binary, &[])
    });
}

/// The data files name the versions that they are about. Those that have no errors suit all.
#[test]
fn each_version_reads_the_writer_s_cases() {
    let mut cases = files(&project("testdata/writer/versions"), "ll");
    cases.extend(files(&project("testdata/writer/pointees"), "ll"));
    cases.retain(|case| !String::from_utf8_lossy(&read(case)).contains("; error:"));
    for_each(&cases, |case| check_each_version(case, &["--passes", "none"]));
}
