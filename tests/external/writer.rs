//! What real consumers make of the writers' output for the corpus.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

use crate::front_ends::{BuiltIn, Clang};
use crate::host::Runtime;
use crate::khronos::{self, Interface};
use crate::manifest::{Module, modules};
use crate::support::*;

/// Each set, with the step of its sample.
const SETS: [(&str, usize); 9] = [
    ("apps", 2),
    ("debug", 2),
    ("dialects", 4),
    ("exec", 7),
    ("exec-clang14", 11),
    ("exec-cl20", 7),
    ("hashcat", 12),
    ("cache", 56),
    ("big", 2),
];

fn to_spirv(ir: &str, options: &[&str]) -> Outcome<Vec<u8>> {
    pipe_bytes(respin().args(["compile", "-", "--emit", "spv"]).args(options), ir)
}

fn ir_of(module: &Module) -> String {
    String::from_utf8(read(&module.ir())).unwrap()
}

/// Every kernel is an entry point, and nothing that the device provides is an import.
fn check_interface(ir: &str, spirv: &[u8]) -> Outcome {
    let interface = Interface::of(spirv)?;
    let kernel = Regex::new(r"(?m)^define [^@]*spir_kernel void @(\w+)\(").unwrap();
    let kernels: BTreeSet<String> = kernel.captures_iter(ir).map(|it| it[1].to_owned()).collect();
    let entry_points = BTreeSet::from_iter(interface.entry_points);
    if entry_points != kernels {
        return Err(format!("the kernels are {kernels:?}, and the entry points {entry_points:?}"));
    }
    let provided = Regex::new(r"^(_Z|__|llvm\.|printf$)").unwrap();
    match interface.imports.iter().find(|name| provided.is_match(name)) {
        Some(name) => Err(format!("`{name}` is an import")),
        None => Ok(()),
    }
}

#[test]
fn the_corpus_is_valid_and_complete() {
    let mut cases = Vec::new();
    for (set, step) in SETS {
        for (first, level) in [(1, "-O2"), (2, "-O0")] {
            let modules = sample_from(modules(set), first, step);
            cases.extend(modules.into_iter().map(|module| (module, level)));
        }
    }
    for_each(&cases, |(module, level)| {
        let ir = ir_of(module);
        let spirv = to_spirv(&ir, &[level])?;
        khronos::validate(&spirv)?;
        check_interface(&ir, &spirv)
    });
}

#[test]
fn the_corpus_is_valid_with_32_bits_and_with_lines() {
    let apps = sample(modules("apps"), 5);
    let all = [apps, sample(modules("exec-cl20"), 23), sample_from(modules("hashcat"), 3, 12)];
    for_each(&all.concat(), |module| {
        for (clang, level) in [(22, "-O2"), (14, "-O0")] {
            let ir = module.recompiled(clang, &["-target", "spir", "-g"])?;
            let spirv = to_spirv(&ir, &[level])?;
            khronos::validate(&spirv)?;
            check_interface(&ir, &spirv)?;
            let listing = pipe(khronos::recent("spirv-dis").arg("-"), &spirv)?;
            if !listing.contains("OpMemoryModel Physical32") || !listing.contains("OpLine") {
                return Err(format!("clang {clang}: the width of addresses or the lines are lost"));
            }
        }
        Ok(())
    });
}

#[test]
fn the_corpus_is_valid_in_the_environment_that_it_is_compiled_for() {
    let all = [sample_from(modules("apps"), 1, 5), sample_from(modules("exec-cl20"), 1, 11)];
    let mut all = all.concat();
    // The validator's environments have no extensions, such as `cl_khr_int64_base_atomics`.
    all.retain(|module| !module.name.starts_with("atomic_int64_"));
    for_each(&all, |module| {
        for environment in ["opencl1.2", "opencl2.0"] {
            let spirv = compile_to_spirv(&module.ir(), &["--target-env", environment])?;
            khronos::validate_for(environment, &spirv)?;
        }
        Ok(())
    });
}

/// Runs all of a set in the corpus's oracle, after a way there and back.
fn check_answers(set: &'static str, there_and_back: impl Fn(&Path) -> Outcome<String> + Sync) {
    let outputs = scratch();
    for_each(&modules(set), |module| {
        let output = outputs.path().join(format!("{}.ll", module.name));
        fs::write(output, there_and_back(&module.ir())?).map_err(|error| error.to_string())
    });
    let mut oracle = Command::new("python3");
    let verdict = run(oracle.arg(shared("corpus/execute")).arg(corpus(set)).arg(outputs.path()));
    assert_eq!(verdict.unwrap_or_else(|error| panic!("{error}")).trim(), "2625 passed, 0 failed");
}

/// A real runtime takes too long for every case on every run, and this does not.
#[test]
fn kernels_give_their_known_answers_after_respin_s_reader() {
    for (set, level) in sample(vec![("exec", "-O2"), ("exec", "-O0"), ("exec-clang14", "-O2")], 3) {
        check_answers(set, |input| {
            let spirv = compile_to_spirv(input, &[level])?;
            pipe(respin().args(["compile", "-", "--passes", "none"]), spirv)
        });
    }
}

fn ocloc(folder: &Path, input: &Path, options: &[&str]) -> Outcome {
    let mut ocloc = Command::new("ocloc");
    ocloc.current_dir(folder).args(["compile", "-device", "tgllp"]).args(options);
    run(ocloc.arg("-file").arg(input)).map(drop)
}

#[test]
fn intel_s_compiler_builds_whatever_it_builds_from_source() {
    let mut cases = Vec::new();
    for (first, format, option) in [(1, "spv", "-spirv_input"), (5, "bc", "-llvm_input")] {
        let modules = sample_from(modules("apps"), first, 9);
        cases.extend(modules.into_iter().map(|module| (module, format, option)));
    }
    let built = AtomicUsize::new(0);
    for_each(&cases, |(module, format, option)| {
        let folder = scratch();
        let output = folder.path().join(format!("k.{format}"));
        let mut respin = respin();
        respin.arg("compile").arg(module.source()).args(module.build_options());
        let compiled = run(respin.args(["--device", "intel-tgllp", "-o"]).arg(&output));
        let Err(error) = compiled.and_then(|_| ocloc(folder.path(), &output, &[option])) else {
            built.fetch_add(1, Ordering::Relaxed);
            return Ok(());
        };
        let options = module.build_options().join(" ");
        if ocloc(folder.path(), &module.source(), &["-options", &options]).is_ok() {
            return Err(error);
        }
        println!("ocloc rejects the source of {module:?} too");
        Ok(())
    });
    let (built, all) = (built.into_inner(), cases.len());
    println!("ocloc builds {built} of {all}");
    assert!(built * 4 > all * 3, "ocloc builds only {built} of {all}, with or without respin");
}

#[test]
fn a_runtime_tells_the_same_of_the_arguments_as_from_source() {
    let source = project("testdata/runtime/arguments.cl");
    let describe = |program: &Path| run(Runtime::Pocl.host("arguments.py").arg(program));
    let expected = describe(&source).unwrap();
    assert!(expected.contains("images [4, 2, 1]"), "{expected}");
    let cases = [(BuiltIn, "-O2"), (Clang(22), "-O2"), (Clang(22), "-O0"), (Clang(14), "-O2")];
    for_each(&cases, |(front_end, level)| {
        let folder = scratch();
        let output = folder.path().join("k.spv");
        let mut respin = respin();
        front_end.select(respin.arg("compile")).arg(&source);
        run(respin.args(["-cl-kernel-arg-info", level, "-o"]).arg(&output))?;
        let found = describe(&output)?;
        if found == expected { Ok(()) } else { Err(format!("{found}\nis not\n{expected}")) }
    });
}

/// The metadata from which a runtime answers `clGetKernelArgInfo`, by kernel and by question.
fn argument_info(ir: &str) -> BTreeSet<String> {
    let kernel = Regex::new(r"(?m)^define [^@]*spir_kernel void @(\w+)\(.*").unwrap();
    let question = Regex::new(r"!kernel_arg_(addr_space|access_qual|type|type_qual|name) (!\d+)");
    let question = question.unwrap();
    let mut answers = BTreeSet::new();
    for kernel in kernel.captures_iter(ir) {
        for found in question.captures_iter(&kernel[0]) {
            let start = format!("{} = ", &found[2]);
            let node = ir.lines().find_map(|line| line.strip_prefix(&start)).unwrap();
            answers.insert(format!("{} {} {node}", &kernel[1], &found[1]));
        }
    }
    answers
}

/// Runtimes read SPIR-V with the translator. PoCL does not ask it for names and exact types.
#[test]
fn the_translator_reads_all_of_the_argument_info() {
    let source = read(&project("testdata/runtime/arguments.cl"));
    for_each(&[(22, "-O2"), (22, "-O0"), (14, "-O2")], |&(clang, level)| {
        let ir = pipe(opencl_clang(clang).arg("-cl-kernel-arg-info"), &source)?;
        let expected = argument_info(&ir);
        assert_eq!(expected.len(), 5 * 5);
        let found = argument_info(&khronos::translate(&to_spirv(&ir, &[level])?)?);
        let differences: Vec<_> = found.symmetric_difference(&expected).collect();
        if differences.is_empty() { Ok(()) } else { Err(format!("{differences:#?}")) }
    });
}
