//! Csmith's random C programs keep their checksums.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

/// Some programs never end. The limits are in seconds of CPU time, so a busy machine has no say.
const REFERENCE_SECONDS: u32 = 2;
const OPTIMIZED_SECONDS: u32 = 20;

/// LLVM 22 no longer reads some of the constant expressions that clang 14 writes.
fn checksum(version: u32, module: &str, seconds: u32) -> Outcome<String> {
    let script = r#"ulimit -t "$0" && exec "lli-$1" -O0"#;
    pipe(
        Command::new("sh").args(["-c", script, &seconds.to_string(), &version.to_string()]),
        module,
    )
}

#[test]
fn programs_keep_their_checksums() {
    let (seeds, unfinished) = (seeds(12), AtomicUsize::new(0));
    for_each(&seeds, |seed| {
        // Csmith leaves a file in its working folder.
        let folder = scratch();
        let source =
            run(Command::new("csmith").args(["--seed", &seed.to_string()]).current_dir(&folder))?;
        let version = if seed % 4 == 3 { 14 } else { 22 };
        let mut clang = Command::new(format!("clang-{version}"));
        clang.args("-w -I/usr/include/csmith -O2 -Xclang -disable-llvm-passes".split(' '));
        clang.args("-S -emit-llvm -x c - -o -".split(' ')).args((seed % 5 == 2).then_some("-g"));
        let input = pipe(&mut clang, source)?;
        llvm_accepts(version, &input)?;
        let Ok(expected) = checksum(version, &input, REFERENCE_SECONDS) else {
            unfinished.fetch_add(1, Ordering::Relaxed);
            return Ok(());
        };
        let level = if seed % 3 == 0 { "-O1" } else { "-O2" };
        let output = pipe(respin().args(["compile", "-", "--verify-each", level]), input)?;
        llvm_accepts(version, &output)?;
        let found = checksum(version, &output, OPTIMIZED_SECONDS)?;
        if found == expected {
            Ok(())
        } else {
            Err(format!("{level} gives {found} for {expected}"))
        }
    });
    let (unfinished, all) = (unfinished.into_inner(), seeds.len());
    println!("{unfinished} of {all} programs do not finish even unoptimised");
    assert!(2 * unfinished <= all, "{unfinished} of {all} programs did not run");
}
