//! The shared folder's reproducers of other compilers' mistakes hold at each level.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

const LEVELS: [&str; 2] = ["-O1", "-O2"];

/// The results that the cases' headers state, in the format of the corpus's oracle.
const RUNS: &[(&str, u32, &str)] = &[
    (
        "barrier-not-duplicated.ll",
        4,
        "arg_in: 0 buffer int[4] 0\narg_in: 1 buffer int[4] NULL\narg_out: 0 buffer int[4] 0 7 0 7",
    ),
    ("local-reload-after-barrier.ll", 4, "arg_in: 1 int 42\narg_out: 0 buffer int[4] 42"),
    (
        "vec3-packed.cl",
        2,
        "arg_in: 0 buffer float[7] 1 2 3 4 5 6 7\narg_out: 0 buffer float[7] 3 2 1 6 5 4 7",
    ),
    ("volatile-accesses.cl", 1, "arg_out: 0 buffer int[2] 2 4"),
];

fn optimize(case: &Path, level: &str) -> Outcome<String> {
    let text = String::from_utf8(read(case)).unwrap();
    let input = match text.lines().find_map(|line| line.strip_prefix("// FLAGS:")) {
        Some(flags) => pipe(opencl_clang(22).args(flags.split_whitespace()), &text)?,
        None => text,
    };
    pipe(respin().args(["compile", "-", "--verify-each", level]), input)
}

fn case(name: &str) -> PathBuf {
    shared("cases").join(name)
}

#[test]
fn check_lines_hold() {
    let mut cases = [files(&shared("cases"), "cl"), files(&shared("cases"), "ll")].concat();
    cases.retain(|case| case.parent() == Some(&shared("cases")));
    for_each(&cases, |case| {
        LEVELS.into_iter().try_for_each(|level| {
            let output = optimize(case, level)?;
            llvm_accepts(22, &output)?;
            pipe(Command::new("FileCheck-22").arg(case), output).map(drop)
        })
    });
}

#[test]
fn inlining_stops_at_its_budget() {
    for level in LEVELS {
        assert!(optimize(&case("inline-doubling.cl"), level).unwrap().lines().count() < 20_000);
    }
}

#[test]
fn kernels_give_the_stated_results() {
    let folder = scratch();
    let set = folder.path().join("set");
    fs::create_dir(&set).unwrap();
    // The oracle builds its runtime beside the set, unless it is there.
    let runtime = corpus("").join("runtime.so");
    if runtime.exists() {
        fs::copy(runtime, folder.path().join("runtime.so")).unwrap();
    }
    for (name, items, arguments) in RUNS {
        for level in LEVELS {
            let test = format!(
                "kernel_name: k\nglobal_size: {items}\nlocal_size: {items}\n[test]\n{arguments}\n"
            );
            fs::write(set.join(format!("{name}{level}.test")), test).unwrap();
            let output = optimize(&case(name), level).unwrap();
            fs::write(set.join(format!("{name}{level}.ll")), output).unwrap();
        }
    }
    let verdict = run(Command::new("python3").arg(shared("corpus/execute")).arg(set)).unwrap();
    assert_eq!(verdict.trim(), format!("{} passed, 0 failed", RUNS.len() * LEVELS.len()));
}

#[test]
fn functions_give_the_stated_results() {
    let calls = [
        ("bf16-round.ll", "i16", "tie_down()", "16384"),
        ("bf16-round.ll", "i16", "tie_up()", "16386"),
        ("bf16-round.ll", "i16", "overflow()", "32640"),
        ("bf16-round.ll", "i1", "full_nan()", "true"),
        ("bf16-round.ll", "i1", "low_nan()", "true"),
        ("nan-compare.ll", "i1", "not_less(float 0x7FF8000000000000, float 1.0)", "true"),
        ("nan-compare.ll", "i1", "self_equal(float 0x7FF8000000000000)", "false"),
    ];
    for_each(&calls, |(name, ty, call, expected)| {
        let main = format!(
            "define i32 @main() {{
               %found = call spir_func {ty} @{call}
               %differs = icmp ne {ty} %found, {expected}
               %status = zext i1 %differs to i32
               ret i32 %status
             }}"
        );
        LEVELS.into_iter().try_for_each(|level| {
            let module = for_host(&optimize(&case(name), level)?) + &main;
            pipe(Command::new("lli-22").arg("-O0"), module).map(drop)
        })
    });
}

#[test]
fn a_function_that_is_only_inline_has_a_body() {
    const SOURCE: &str = "
        inline float plain(float x) { return x * x; }
        __attribute__((noinline)) inline float kept(float x) { return x + 1; }
        kernel void k(global float *p) { p[0] = plain(p[0]) + kept(p[1]); }";
    let ways = [&["-O0"][..], &["-O2"], &["-O0", "--", "-O0"]];
    let cases: Vec<_> =
        [14, 19, 22].iter().flat_map(|clang| ways.map(|way| (clang, way))).collect();
    for_each(&cases, |(clang, way)| {
        let mut command = respin();
        command.env("RESPIN_CLANG", format!("clang-{clang}"));
        let output = pipe(command.args(["compile", "-", "-x", "cl"]).args(*way), SOURCE)?;
        let lacks_body = |line: &&str| {
            line.contains("available_externally")
                || line.starts_with("declare") && !line.contains("@llvm.")
        };
        assert!(output.contains("@kept("), "{output}");
        assert_eq!(output.lines().find(lacks_body), None);
        Ok(())
    });
}

#[test]
fn an_inline_function_that_is_exported_stays_so() {
    const SOURCE: &str = "
        __attribute__((noinline)) inline int kept(int x) { return x + 1; }
        inline int plain(int x) { return x + 2; }
        extern inline int exported(int x) { return x + 3; }
        kernel void k(global int *p) { p[0] = kept(p[0]) + plain(p[1]) + exported(p[2]); }";
    let mut command = respin();
    command.env("RESPIN_CLANG", "clang-22").args(["compile", "-", "-x", "cl", "-O0"]);
    let output = pipe(&mut command, SOURCE).unwrap();
    for header in [
        "dso_local spir_func i32 @kept(",
        "internal spir_func i32 @plain(",
        "dso_local spir_func i32 @exported(",
    ] {
        assert!(output.contains(&format!("define {header}")), "{header}\n{output}");
    }
}

/// The faults that the shared folder's scripts show, where no time or memory is measured.
#[test]
fn fixed_faults_stay_fixed() {
    const FIXED: &[&str] = &[
        "atomic-load-writes",
        "batch-overwrites-header",
        "clcpp-extension",
        "depfile",
        "dropped-options",
        "extension-macro",
        "float-to-int-range",
        "incompatible-pointer",
        "inline-panic-o2",
        "inline-without-static",
        "intel-subgroup-builtins",
        "memcpy-spreads-poison",
        "missing-return",
        "oclgrind-intrinsics",
        "opencl-version-macro",
        "preamble-diagnostic-pop",
        "response-file",
        "sarif-overwrites-source",
        "spirv-aliasing-hints",
        "spirv-any-all",
        "spirv-atomic-scope",
        "spirv-bfloat",
        "spirv-builtins-imported",
        "spirv-convert-same-type",
        "spirv-convert-widens",
        "spirv-unsigned-image",
        "spirv-version",
        "spirv-vloada-half3",
        "spv-array-shrinks",
        "unknown-output-format",
        "user-overload-deleted",
        "vec3-as-uint",
        "vector-component-store",
        "vendor-build-option",
        "watch-macro-note",
    ];
    for_each(FIXED, |name| {
        let mut script = Command::new("sh");
        script.arg(case(&format!("faults/{name}.sh"))).env("RESPIN", env!("CARGO_BIN_EXE_respin"));
        assert_eq!(run(&mut script)?.trim(), format!("ok {name}"));
        Ok(())
    });
}
