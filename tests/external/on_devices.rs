//! The corpus's kernels give their known answers on real runtimes, from SPIR-V and from bitcode.
//!
//! A runtime has faults of its own. So a case may fail only if it also does when that runtime
//! compiles the source itself.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::host::Runtime;
use crate::manifest::{Module, modules};
use crate::support::*;

/// How many modules share one start of Python.
const BATCH: usize = 4;

/// A set of the corpus, and respin's options. `DEVICE` stands for the runtime's own profile.
type Way = (&'static str, &'static str);

#[test]
fn spirv_runs_on_pocl() {
    let ways = [
        ("exec", "-O2 --device DEVICE"),
        ("exec", "-O0"),
        ("exec-clang14", "-O2"),
        ("exec-clang14", "-O0 --device DEVICE"),
        ("exec-cl20", "-O2"),
        ("exec-cl20", "-O2 --target-env opencl1.2"),
    ];
    check(Runtime::Pocl, "spv", &ways, 47);
}

#[test]
fn bitcode_runs_on_oclgrind() {
    let ways = [
        ("exec", "-O2 --device DEVICE"),
        ("exec", "-O0 --llvm-version 14"),
        ("exec-cl20", "-O2 --llvm-version 14 --target-env opencl1.2"),
    ];
    check(Runtime::Oclgrind, "bc", &ways, 7);
}

#[test]
fn bitcode_runs_on_debian_s_pocl() {
    let ways = [("exec", "-O2 --device DEVICE"), ("exec", "-O2 --llvm-version 14")];
    check(Runtime::DebianPocl, "bc", &ways, 53);
}

/// Runs every `step`th module in each way.
fn check(runtime: Runtime, format: &str, ways: &[Way], step: usize) {
    let folder = scratch();
    let profile = runtime.save_profile(folder.path());
    let mut batches = Vec::new();
    for (number, &(set, options)) in ways.iter().enumerate() {
        let modules = sample_from(modules(set), 8 * number, step);
        let options: Vec<String> =
            options.split(' ').map(|word| word.replace("DEVICE", &profile)).collect();
        for modules in modules.chunks(BATCH) {
            batches.push(Batch { modules: modules.to_vec(), options: options.clone() });
        }
    }
    let tally = Tally::default();
    for_each(&batches, |batch| batch.check(runtime, format, &tally));
    let (passed, excused) = (tally.passed.into_inner(), tally.excused.into_inner());
    println!("{runtime:?}: {passed} cases pass, and {excused} fail from source too");
    assert!(excused * 10 < passed, "{runtime:?} is too faulty to judge");
}

#[derive(Debug)]
struct Batch {
    modules: Vec<Module>,
    options: Vec<String>,
}

#[derive(Default)]
struct Tally {
    passed: AtomicUsize,
    excused: AtomicUsize,
}

impl Batch {
    fn check(&self, runtime: Runtime, format: &str, tally: &Tally) -> Outcome {
        let folder = scratch();
        let mut jobs = Vec::new();
        for module in &self.modules {
            let program = folder.path().join(format!("{}.{format}", module.name));
            let mut respin = respin();
            run(respin
                .arg("compile")
                .arg(module.ir())
                .args(&self.options)
                .arg("-o")
                .arg(&program))?;
            jobs.push(job(module, &program, &[]));
        }

        let mut faults = Vec::new();
        for (module, complaints) in self.modules.iter().zip(launch(runtime, &jobs)?) {
            let passed = complaints.iter().filter(|complaint| complaint.is_empty()).count();
            tally.passed.fetch_add(passed, Ordering::Relaxed);
            if passed == complaints.len() {
                continue;
            }
            let own = launch_from_source(runtime, module, folder.path())?;
            for (complaint, own) in complaints.iter().zip(own).filter(|(it, _)| !it.is_empty()) {
                if own.is_empty() {
                    faults.push(format!("{module:?}: {complaint}"));
                } else {
                    println!("{runtime:?} fails {module:?} from source too: {own}");
                    tally.excused.fetch_add(1, Ordering::Relaxed);
                }
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
    }
}

fn job(module: &Module, program: &Path, options: &[String]) -> Value {
    json!({"cases": module.cases(), "program": program, "options": options})
}

/// For each job, what is wrong with each of its cases. That is nothing for one that passes.
fn launch(runtime: Runtime, jobs: &[Value]) -> Outcome<Vec<Vec<String>>> {
    let mut host = runtime.host("cases.py");
    let printed = pipe(host.arg(shared("corpus/execute")), json!(jobs).to_string())?;
    serde_json::from_str(&printed).map_err(|error| format!("{error}: {printed}"))
}

fn launch_from_source(runtime: Runtime, module: &Module, folder: &Path) -> Outcome<Vec<String>> {
    let source = folder.join("source.cl");
    fs::write(&source, module.whole_source()).unwrap();
    // These runtimes have no OpenCL C 2.0, and would fail every case for that alone.
    let mut options = module.build_options();
    options.retain(|option| !option.starts_with("-cl-std="));
    Ok(launch(runtime, &[job(module, &source, &options)])?.remove(0))
}
