//! The commands and programs of `docs/pyopencl.md` do what it says.

use std::path::Path;
use std::process::Command;

use crate::host::Runtime;
use crate::sandbox::Sandbox;
use crate::support::*;

const PAGE: &str = include_str!("../../docs/pyopencl.md");

/// The page's blocks of code in one language.
fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn follow(runtime: Runtime, commands: &str, program: &str) {
    let sandbox = Sandbox::with(&[("saxpy.cl", blocks("c")[0]), ("launch.py", program)]);
    let binaries = Path::new(env!("CARGO_BIN_EXE_respin")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.current_dir(sandbox.path("")).env("PATH", path).args(["-ec", commands]);
    run(runtime.offer_to(&mut shell)).unwrap();
    let printed = run(runtime.python().current_dir(sandbox.path("")).arg("launch.py")).unwrap();
    assert_eq!(printed, blocks("text")[0], "{runtime:?}");
}

#[test]
fn a_kernel_goes_from_source_to_a_launch() {
    follow(Runtime::Pocl, blocks("sh")[0], blocks("python")[0]);
}

#[test]
fn it_does_as_bitcode_too() {
    let [program, new_line] = blocks("python")[..] else { panic!("the page has changed") };
    let old_line = program.lines().find(|line| line.starts_with("program = ")).unwrap();
    for runtime in [Runtime::DebianPocl, Runtime::Oclgrind] {
        follow(runtime, blocks("sh")[1], &program.replace(old_line, new_line));
    }
}
