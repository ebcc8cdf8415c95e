//! Csmith's random C programs keep their checksums.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

use crate::khronos;
use crate::support::*;

/// Some programs never end. The limits are in seconds of CPU time, so a busy machine has no say.
const REFERENCE_SECONDS: u32 = 2;
const OPTIMIZED_SECONDS: u32 = 20;

/// LLVM 22 no longer reads some of the constant expressions that clang 14 writes.
fn checksum(version: u32, module: &str, entry: &str, seconds: u32) -> Outcome<String> {
    let script = r#"ulimit -t "$0" && exec "lli-$1" -O0 "--entry-function=$2""#;
    let arguments = ["-c", script, &seconds.to_string(), &version.to_string(), entry];
    pipe(Command::new("sh").args(arguments), module)
}

fn generate(seed: u64, options: &[&str]) -> Outcome<String> {
    // Csmith leaves a file in its working folder.
    let folder = scratch();
    run(Command::new("csmith")
        .args(["--seed", &seed.to_string()])
        .args(options)
        .current_dir(&folder))
}

/// `check` tells whether a seed's program finishes unoptimised, and so could be judged.
fn for_each_seed(count: u64, check: impl Fn(u64) -> Outcome<bool> + Sync) {
    let (seeds, unfinished) = (seeds(count), AtomicUsize::new(0));
    for_each(&seeds, |&seed| {
        if !check(seed)? {
            unfinished.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    });
    let (unfinished, all) = (unfinished.into_inner(), seeds.len());
    println!("{unfinished} of {all} programs do not finish even unoptimised");
    assert!(2 * unfinished <= all, "{unfinished} of {all} programs did not run");
}

#[test]
fn programs_keep_their_checksums() {
    for_each_seed(12, |seed| {
        let version = if seed % 4 == 3 { 14 } else { 22 };
        let mut clang = Command::new(format!("clang-{version}"));
        clang.args("-w -I/usr/include/csmith -O2 -Xclang -disable-llvm-passes".split(' '));
        clang.args("-S -emit-llvm -x c - -o -".split(' ')).args((seed % 5 == 2).then_some("-g"));
        let input = pipe(&mut clang, generate(seed, &[])?)?;
        llvm_accepts(version, &input)?;
        let Ok(expected) = checksum(version, &input, "main", REFERENCE_SECONDS) else {
            return Ok(false);
        };
        let level = ["-O1", "-O2", "-O3"][(seed % 3) as usize];
        let output = pipe(respin().args(["compile", "-", "--verify-each", level]), input)?;
        llvm_accepts(version, &output)?;
        let found = checksum(version, &output, "main", OPTIMIZED_SECONDS)?;
        if found != expected {
            return Err(format!("{level} gives {found} for {expected}"));
        }
        Ok(true)
    });
}

/// As OpenCL C 2.0 they have many pointers to pointers, and variables that hold addresses.
#[test]
fn programs_keep_their_checksums_through_spirv() {
    // Pointers to two address spaces can be compared only as generic ones.
    let compared_address = Regex::new(r"(&\w[\w\[\].]* [!=]=)").unwrap();
    for_each_seed(6, |seed| {
        let source = generate(seed, &["--no-argc", "--no-bitfields", "--no-longlong"])?;
        let version = if seed % 4 == 3 { 14 } else { 22 };
        let mut clang = opencl_clang(version);
        clang.args(["-cl-std=CL2.0", "-I"]).arg(project("testdata/runtime/csmith"));
        clang.arg("-I/usr/include/csmith").args((seed % 5 == 2).then_some("-g"));
        let source = compared_address.replace_all(&source, "(void *)$1");
        let input = pipe(&mut clang, &*source)?;
        let Ok(expected) = checksum(version, &for_host(&input), "entry", REFERENCE_SECONDS) else {
            return Ok(false);
        };
        let level = if seed % 3 == 0 { "-O0" } else { "-O2" };
        let compile = || {
            let mut command = respin();
            command.args(["compile", "-", "--emit", "spv", level]);
            command
        };
        let mut from_source = compile();
        from_source.arg("-I").arg(project("testdata/runtime/csmith"));
        from_source.args("-I/usr/include/csmith -x cl -cl-std=CL2.0 -w --no-lints".split(' '));
        let from_ir = pipe_bytes(&mut compile(), input)?;
        for (origin, spirv) in
            [("IR", from_ir), ("source", pipe_bytes(&mut from_source, &*source)?)]
        {
            khronos::validate(&spirv)?;
            let back = pipe(respin().args(["compile", "-", "--passes", "none"]), spirv)?;
            let found = checksum(14, &for_host(&back), "entry", OPTIMIZED_SECONDS)?;
            if found != expected {
                return Err(format!("from {origin}, {level} gives {found} for {expected}"));
            }
        }
        Ok(true)
    });
}
