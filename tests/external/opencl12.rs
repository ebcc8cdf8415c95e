//! `--target-env opencl1.2` on what clang really emits: lowered kernels run, and the rest is an error.

use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::front_ends::{BuiltIn, Clang, FrontEnd};
use crate::support::*;

const TARGET: [&str; 3] = ["--target-env", "opencl1.2", "--verify-each"];

/// A clang, its options, and respin's.
type Variant = (u32, &'static str, &'static str);

const UNOPTIMIZED: &str = "-cl-std=CL2.0 -O2 -Xclang -disable-llvm-passes";
const VARIANTS: [Variant; 9] = [
    (22, UNOPTIMIZED, "-O0"),
    (22, UNOPTIMIZED, "-O2"),
    (22, "-cl-std=CL2.0 -O0 -g", "-O2"),
    (22, "-cl-std=CL3.0 -O2 -Xclang -disable-llvm-passes -g", "-O2"),
    (19, "-cl-std=CL2.0 -O0", "-O0"),
    (19, "-cl-std=CL2.0 -O1 -fno-optimize-sibling-calls", "-O1"),
    (15, "-cl-std=CL2.0 -O0 -g", "-O0"),
    (15, "-cl-std=CL3.0 -O2 -Xclang -disable-llvm-passes -g", "-O2"),
    (14, UNOPTIMIZED, "-O2"),
];

fn clang(version: u32, options: &str, source: &Path) -> Outcome<String> {
    let mut command = Command::new(format!("clang-{version}"));
    command.args("--target=spir64 -w -S -emit-llvm -o -".split(' '));
    run(command.args(options.split(' ')).arg(source))
}

fn check_is_version1(module: &str) -> Outcome {
    let version2 = r"addrspace\(4\)|U3AS4|U7_Atomic|@_Z\d+(work_group_|ctz|get_\w+_linear_id)|@__to_|@__opencl_|dwarfAddressSpace: 4|DW_OP_constu, 1, DW_OP_swap|addrspace\(1\) (global|constant)";
    match Regex::new(version2).unwrap().find(module) {
        Some(found) => Err(format!("`{}` is left", found.as_str())),
        None if !module.contains("!{i32 1, i32 2}") => Err("the version is not 1.2".into()),
        None => Ok(()),
    }
}

fn oracle(tests: &Path, modules: &Path, filter: &str) -> String {
    let mut command = Command::new("python3");
    command.arg(shared("corpus/execute")).arg(tests).arg(modules).args(["-k", filter]);
    run(&mut command).unwrap_or_else(|error| panic!("{error}")).trim().to_owned()
}

/// Runs each module on the cases in its source's first comment.
fn execute(modules: impl FnOnce(&Path), sources: &[(String, String)]) {
    // The oracle builds its runtime beside the set, which takes long.
    oracle(&corpus("exec"), &corpus("exec"), "^amdgcn.sign_extend_inreg$");
    let folder = scratch();
    let set = folder.path().join("set");
    fs::create_dir(&set).unwrap();
    fs::copy(corpus("runtime.so"), folder.path().join("runtime.so")).unwrap();
    let mut cases = 0;
    for (name, source) in sources {
        let header = source.split_once("!*/").expect("the source starts with its cases").0;
        cases += header.matches("[test]").count();
        fs::write(set.join(format!("{name}.test")), header).unwrap();
    }
    modules(&set);
    assert_eq!(oracle(&set, &set, ""), format!("{cases} passed, 0 failed"));
}

fn text(path: &Path) -> String {
    String::from_utf8(read(path)).unwrap()
}

#[test]
fn lowered_kernels_give_their_answers() {
    let sources = files(&project("testdata/opencl12/run"), "cl");
    let name = |source: &Path, index| format!("{}-{index}", source.file_stem().unwrap().display());
    let cases = sources.iter().flat_map(|source| {
        VARIANTS.iter().zip(0..).map(move |(variant, index)| (name(source, index), source, variant))
    });
    let fits = |source, options: &str| {
        !(options.contains("-O1") && text(source).contains("// Only unoptimised"))
    };
    let cases: Vec<_> =
        cases.filter(|&(_, source, &(_, options, _))| fits(source, options)).collect();
    let lower = |set: &Path| {
        for_each(&cases, |&(ref name, source, &(version, options, level))| {
            let mut command = respin();
            command.args(["compile", "-", level, "--assume-device-fences"]).args(TARGET);
            let output = pipe(&mut command, clang(version, options, source)?)?;
            check_is_version1(&output)?;
            llvm_accepts(version, &output)?;
            // The oracle's LLVM has another name for this.
            let output = output.replace("cc: DW_CC_LLVM_OpenCLKernel, ", "");
            fs::write(set.join(format!("{name}.ll")), output).map_err(|error| error.to_string())
        });
    };
    let texts: Vec<_> =
        cases.iter().map(|(name, source, _)| (name.clone(), text(source))).collect();
    execute(lower, &texts);
}

/// The runtime has no generic overloads, so this takes the kernels that need none.
#[test]
fn inference_for_2_0_keeps_the_answers() {
    let source = text(&project("testdata/opencl12/run/pointers.cl"));
    let (code, _) = source.split_once("kernel void overloads").unwrap();
    let (cases, _) = code.split_once("[test]\nkernel_name: overloads").unwrap();
    let source = format!("{cases}!*/{}", code.split_once("!*/").unwrap().1);
    let generic = Regex::new(r"(load|store) .*, [^,]*addrspace\(4\)\*? %[\w.]+, align").unwrap();
    let optimize = |set: &Path| {
        let file = set.join("pointers.cl");
        fs::write(&file, &source).unwrap();
        for_each(&[14, 22], |&version| {
            let input = clang(version, UNOPTIMIZED, &file)?;
            let output = pipe(respin().args(["compile", "-", "--verify-each"]), input)?;
            llvm_accepts(version, &output)?;
            let copy = output
                .split("\ndefine ")
                .find(|it| it.lines().next().unwrap().contains("@sum.local("));
            assert!(
                !generic.is_match(copy.expect("`sum` has a copy")) && generic.is_match(&output)
            );
            fs::write(set.join(format!("{version}.ll")), output).map_err(|error| error.to_string())
        });
    };
    execute(optimize, &["14", "22"].map(|name| (name.to_owned(), source.clone())));
}

#[test]
fn float_atomics_become_loops() {
    let source = "/*!\n[test]\nkernel_name: k\nglobal_size: 4\nlocal_size: 2\n\
        arg_in: 0 buffer float[4] 1 1 1 1\narg_out: 0 buffer float[4] 7 -5 0 3\n\
        arg_in: 1 buffer double[1] 0.5\narg_out: 1 buffer double[1] 6.5\n!*/\n\
        kernel void k(global atomic_float *f, global atomic_double *d) {\n\
          float x = get_global_id(0);\n\
          atomic_fetch_add_explicit(f, x, memory_order_relaxed);\n\
          atomic_fetch_sub_explicit(f + 1, x, memory_order_relaxed);\n\
          atomic_fetch_min_explicit(f + 2, x, memory_order_relaxed);\n\
          atomic_fetch_max_explicit(f + 3, x, memory_order_relaxed);\n\
          atomic_fetch_add_explicit(d, (double)x, memory_order_relaxed);\n}\n";
    let lower = |set: &Path| {
        let file = set.join("k.cl");
        fs::write(&file, source).unwrap();
        let input = clang(22, UNOPTIMIZED, &file).unwrap();
        let output = pipe(respin().args(["compile", "-"]).args(TARGET), input).unwrap();
        check_is_version1(&output).unwrap();
        fs::write(set.join("k.ll"), output).unwrap();
    };
    execute(lower, &[("k".to_owned(), source.to_owned())]);
}

/// The runtime has no generic overloads, so the optimised module is then lowered. That also makes
/// null of any cast to the wrong space.
#[test]
fn the_corpus_runs_as_2_0() {
    let (inputs, outputs) = (corpus("exec-cl20"), scratch());
    for_each(&files(&inputs, "ll"), |input| {
        let optimized = compile(input, &["--verify-each"])?;
        let output = pipe(respin().args(["compile", "-", "-O0"]).args(TARGET), optimized)?;
        fs::write(outputs.path().join(input.file_name().unwrap()), output)
            .map_err(|error| error.to_string())
    });
    assert_eq!(oracle(&inputs, outputs.path(), ""), "2625 passed, 0 failed");
}

#[test]
fn the_corpus_runs_as_1_2() {
    let inputs = corpus("exec-cl20");
    for level in sample(vec!["-O2", "-O0"], 2) {
        let outputs = scratch();
        for_each(&files(&inputs, "ll"), |input| {
            let output = compile(input, &[&[level], &TARGET[..]].concat())?;
            check_is_version1(&output)?;
            fs::write(outputs.path().join(input.file_name().unwrap()), output)
                .map_err(|error| error.to_string())
        });
        assert_eq!(oracle(&inputs, outputs.path(), ""), "2625 passed, 0 failed", "{level}");
    }
}

fn errors(front_end: FrontEnd, source: &Path, level: &str) -> Vec<Value> {
    let mut command = respin();
    front_end.select(command.arg("compile")).arg(source);
    command.args([level, "--cl-std", "CL2.0", "--message-format", "json"]).args(TARGET);
    let ran = spawn(&mut command, b"");
    assert!(ran.stdout.is_empty() && ran.status.code() == Some(1), "{ran:?}");
    let lines = String::from_utf8(ran.stderr).unwrap();
    let all = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|message| message["severity"] == "error").collect()
}

#[test]
fn what_1_2_cannot_promise_is_one_error_at_its_line() {
    let sources = files(&project("testdata/opencl12/rejected"), "cl");
    let compilers = [
        (BuiltIn, "-O0"),
        (BuiltIn, "-O2"),
        (Clang(14), "-O2"),
        (Clang(15), "-O0"),
        (Clang(19), "-O2"),
        (Clang(22), "-O0"),
        (Clang(22), "-O2"),
    ];
    let cases: Vec<_> =
        sources.iter().flat_map(|source| compilers.map(|it| (source, it))).collect();
    for_each(&cases, |&(source, (front_end, level))| {
        let marked = |(line, number): (&str, u64)| {
            Some((number, format!("OCL 2.0 {} used in 1.2", line.split_once("// error: ")?.1)))
        };
        let expected: Vec<_> = text(source).lines().zip(1..).filter_map(marked).collect();
        let mut found = Vec::new();
        for error in errors(front_end, source, level) {
            let notes = error["notes"].to_string();
            if !notes.contains("help: ") || !notes.contains("kernel `") {
                return Err(format!("no kernel, or no way out: {error}"));
            }
            found.push((
                error["line"].as_u64().unwrap(),
                error["message"].as_str().unwrap().to_owned(),
            ));
        }
        found.sort();
        if found == expected { Ok(()) } else { Err(format!("found {found:#?}")) }
    });
}

#[test]
fn an_error_shows_the_calls_from_the_kernel() {
    for front_end in [BuiltIn, Clang(14), Clang(22)] {
        let errors = errors(front_end, &project("testdata/opencl12/rejected/ordering.cl"), "-O2");
        let error = errors.iter().find(|error| error["line"] == 4).unwrap();
        let notes = error["notes"].to_string();
        assert!(notes.contains("reached from kernel `second`: second -> bump"), "{notes}");
        assert!(notes.contains("--assume-device-fences") && notes.contains("memory_order_relaxed"));
        let related = error["related"].as_array().unwrap();
        assert_eq!(related.iter().map(|it| it["line"].as_u64()).collect::<Vec<_>>(), [Some(23)]);
    }
}

#[test]
fn the_compare_exchange_case_gives_its_result() {
    let source = shared("cases/cl20-compare-exchange.cl");
    let cases = "/*!\n[test]\nkernel_name: k\n\
        arg_in: 0 buffer int[5] 5 0 0 0 0\narg_out: 0 buffer int[5] 9 0 5 1 5\n!*/";
    let levels = ["-O0", "-O2"];
    let lower = |set: &Path| {
        for level in levels {
            let options = [level, "--cl-std", "CL2.0", "--assume-device-fences"];
            let output = compile(&source, &[&options, &TARGET[..]].concat()).unwrap();
            check_is_version1(&output).unwrap();
            fs::write(set.join(format!("k{level}.ll")), output).unwrap();
        }
    };
    execute(lower, &levels.map(|level| (format!("k{level}"), cases.to_owned())));
}
