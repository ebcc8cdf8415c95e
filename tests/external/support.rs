//! What the tests of the second tier share.

use std::env;
use std::fmt::Debug;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rayon::prelude::*;

/// The verdict on one case. The error says what went wrong.
pub type Outcome<T = ()> = Result<T, String>;

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the read-only shared folder: `RESPIN_SHARED`, or `../shared`.
pub fn shared(path: &str) -> PathBuf {
    existing("RESPIN_SHARED", "../shared", path)
}

/// A path in the built corpus, such as a set's name: `RESPIN_CORPUS`, or `target/corpus`.
pub fn corpus(path: &str) -> PathBuf {
    existing("RESPIN_CORPUS", "target/corpus", path)
}

/// A path among conda-forge's packages: `RESPIN_CONDA`, or `target/conda`.
pub fn conda(path: &str) -> PathBuf {
    existing("RESPIN_CONDA", "target/conda", path)
}

/// A path in the built shaders, such as a set's name: `RESPIN_SHADERS`, or `target/shaders`.
pub fn shaders(path: &str) -> PathBuf {
    existing("RESPIN_SHADERS", "target/shaders", path)
}

fn existing(variable: &str, default: &str, path: &str) -> PathBuf {
    let path = env::var_os(variable).map_or_else(|| project(default), PathBuf::from).join(path);
    assert!(path.exists(), "{path:?} is missing: use tests/external/run, or set {variable}");
    path
}

/// The files with that extension at any depth, sorted, without links. There must be some.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).unwrap_or_else(|error| panic!("{folder:?}: {error}")) {
            let entry = entry.unwrap();
            let (kind, path) = (entry.file_type().unwrap(), entry.path());
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() && path.extension().is_some_and(|own| own == extension) {
                found.push(path);
            }
        }
    }
    assert!(!found.is_empty(), "no .{extension} file in {folder:?}");
    found.sort();
    found
}

pub fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"))
}

/// A folder that is deleted when the value is dropped.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// The binary under test.
pub fn respin() -> Command {
    Command::new(env!("CARGO_BIN_EXE_respin"))
}

/// Runs a command to its end with `input` as its standard input. Panics if it cannot start.
pub fn spawn(command: &mut Command, input: &[u8]) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| {
        panic!("cannot run {:?}: {error}; tests/external/run installs it", command.get_program())
    });
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that fails early stops reading; its status tells.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// The standard output of a command that must succeed when given `input`.
pub fn pipe(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome<String> {
    pipe_bytes(command, input).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The same, for output that is not text.
pub fn pipe_bytes(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome<Vec<u8>> {
    let output = spawn(command, input.as_ref());
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let said: Vec<&str> = stderr.lines().chain(stdout.lines()).take(40).collect();
    Err(format!("{command:?}: {}\n{}", output.status, said.join("\n")))
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command) -> Outcome<String> {
    pipe(command, "")
}

/// What `respin compile INPUT ARGUMENTS...` prints.
pub fn compile(input: &Path, arguments: &[&str]) -> Outcome<String> {
    run(respin().arg("compile").arg(input).args(arguments))
}

/// The SPIR-V that `respin compile INPUT ARGUMENTS...` writes.
pub fn compile_to_spirv(input: &Path, arguments: &[&str]) -> Outcome<Vec<u8>> {
    pipe_bytes(respin().args(["compile", "--emit", "spv"]).arg(input).args(arguments), "")
}

/// Whether that version of LLVM reads and verifies a module. Invalid debug info, which LLVM only
/// warns of and drops, is a failure too.
pub fn llvm_accepts(version: u32, module: impl AsRef<[u8]>) -> Outcome {
    let mut command = Command::new(format!("llvm-as-{version}"));
    let output = spawn(command.arg("--disable-output"), module.as_ref());
    let said = String::from_utf8_lossy(&output.stderr);
    if output.status.success() && !said.contains("ignoring invalid debug info") {
        return Ok(());
    }
    Err(format!("LLVM {version} rejects the module:\n{said}"))
}

/// Whether `RESPIN_FULL` asks for all of the slow cases.
pub fn is_full() -> bool {
    env::var_os("RESPIN_FULL").is_some()
}

/// Every `step`th of some slow cases, or all of them if `RESPIN_FULL` is set.
pub fn sample<T>(cases: Vec<T>, step: usize) -> Vec<T> {
    sample_from(cases, 0, step)
}

/// The same, starting elsewhere, so that tests which share their cases cover more of them.
pub fn sample_from<T>(cases: Vec<T>, first: usize, step: usize) -> Vec<T> {
    if is_full() {
        return cases;
    }
    cases.into_iter().skip(first % step).step_by(step).collect()
}

/// Checks all cases in parallel, then fails with every failure. There must be some cases.
pub fn for_each<T: Debug + Sync>(cases: &[T], check: impl Fn(&T) -> Outcome + Sync) {
    assert!(!cases.is_empty(), "there are no cases");
    let failure = |case| check(case).err().map(|error| format!("{case:?}: {error}"));
    let failures: Vec<String> = cases.par_iter().with_max_len(1).filter_map(failure).collect();
    let (failed, all) = (failures.len(), cases.len());
    assert!(failures.is_empty(), "{}\n\n{failed} of {all} cases failed", failures.join("\n\n"));
}

/// The first `count` seeds, unless `RESPIN_SEEDS=FIRST..END` chooses others.
pub fn seeds(count: u64) -> Vec<u64> {
    crate::seeds::seeds(count).collect()
}

/// That clang, set to turn OpenCL C on its standard input into unoptimised IR.
pub fn opencl_clang(version: u32) -> Command {
    let mut clang = Command::new(format!("clang-{version}"));
    clang.args("-target spir64 -cl-std=CL1.2 -w -O2 -Xclang -disable-llvm-passes".split(' '));
    clang.args("-S -emit-llvm -x cl - -o -".split(' '));
    clang
}

/// A module without its target, so that `lli` runs it.
pub fn for_host(module: &str) -> String {
    module.split_inclusive('\n').filter(|line| !line.starts_with("target ")).collect()
}
