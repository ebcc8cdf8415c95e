//! The optimiser's output is valid, has only SPIR-V's types, does not depend on `-g`, and computes
//! what its input does.

mod kernels;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use respin::internal::passes::{Kind, PASSES};

use crate::support::*;

fn optimize(input: &str, arguments: &[&str]) -> Outcome<String> {
    pipe(respin().args(["compile", "-", "--verify-each"]).args(arguments), input)
}

/// The integer widths and vector lengths in a module that SPIR-V lacks.
fn odd_types(module: &str) -> BTreeSet<&str> {
    static TYPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[ (]i[0-9]+[ ,)>*]|<[0-9]+ x ").unwrap());
    let found =
        TYPES.find_iter(module).map(|ty| ty.as_str().trim_matches([' ', '(', ')', ',', '>', '*']));
    let usual = ["i1", "i8", "i16", "i32", "i64", "<2 x", "<3 x", "<4 x", "<8 x", "<16 x"];
    found.filter(|ty| !usual.contains(ty)).collect()
}

fn is_fit(version: u32, input: &str, output: &str) -> Outcome {
    llvm_accepts(version, output)?;
    match odd_types(output).difference(&odd_types(input)).next() {
        Some(ty) => Err(format!("the output has a new type, `{ty}`")),
        None => Ok(()),
    }
}

/// `execute` does the same for the sets that it runs.
#[test]
fn corpus_outputs_are_fit_for_their_llvm() {
    let sets = ["big", "hashcat", "cache", "apps", "debug", "dialects", "exec-cl20"];
    let modules: Vec<PathBuf> = sets.iter().flat_map(|set| files(&corpus(set), "ll")).collect();
    for_each(&sample(modules, 3), |path| {
        check_output(path, &compile(path, &["-O2", "--verify-each"])?)
    });
}

/// Whether the LLVM that wrote a module accepts its output, and that has no new odd type.
pub fn check_output(input: &std::path::Path, output: &str) -> Outcome {
    let input = String::from_utf8(read(input)).unwrap();
    let signature = input.rsplit_once("clang version ").ok_or("no clang signed the module")?.1;
    is_fit(signature[..2].parse().unwrap(), &input, output)
}

/// The globals and functions, without debug info and the numbers of metadata and attributes.
fn code(version: u32, module: &str) -> Outcome<Vec<String>> {
    static NUMBERS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[!#][0-9]+").unwrap());
    let text = pipe(Command::new(format!("opt-{version}")).args(["-S", "-strip-debug"]), module)?;
    let is_code = |line: &&str| {
        !line.is_empty()
            && !line.starts_with(['!', ';'])
            && !line.starts_with("attributes")
            && !line.contains("@llvm.dbg.")
    };
    Ok(text.lines().filter(is_code).map(|line| NUMBERS.replace_all(line, "N").into()).collect())
}

fn same_code(version: u32, plain: &str, debug: &str) -> Outcome {
    let (plain, debug) = (code(version, plain)?, code(version, debug)?);
    match plain.iter().zip(&debug).find(|pair| pair.0 != pair.1) {
        Some((plain, debug)) => Err(format!("-g changes the code:\n- {plain}\n+ {debug}")),
        None if plain.len() != debug.len() => Err("-g changes the length of the code".into()),
        None => Ok(()),
    }
}

#[test]
fn debug_info_changes_no_code() {
    let manifest = String::from_utf8(read(&corpus("debug/manifest.tsv"))).unwrap();
    let rows = manifest.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let cases: Vec<_> =
        rows.flat_map(|row| [14, 22].map(|version| (version, row[1], row[3]))).collect();
    for_each(&cases, |&(version, source, flags)| {
        let build = |debug: &str| {
            // The manifest's flags are quoted for a shell.
            let script = format!(r#"clang-{version} {flags} {debug} "$0" -o -"#);
            let input =
                run(Command::new("sh").args(["-c", &script, source]).current_dir(corpus("")))?;
            optimize(&input, &["-O2"])
        };
        let debug = build("-g")?;
        llvm_accepts(version, &debug)?;
        same_code(version, &build("-g0")?, &debug)
    });
}

#[test]
fn locations_and_variables_survive() {
    let source = "\
static int inner(int x) {
  return x * 41;
}
static int outer(int y) {
  int sum = inner(y) + 3;
  return sum;
}
kernel void k(global int *out) {
  struct { int low, high; } pair = {out[0], out[1]};
  out[2] = outer(pair.low) ^ pair.high;
}
";
    for version in [14, 22] {
        let input = pipe(opencl_clang(version).arg("-g"), source).unwrap();
        let output = optimize(&input, &["-O2"]).unwrap();
        // The intrinsic, spelled as a record.
        let output = output.replace("@llvm.dbg.value", "#dbg_value").replace("metadata ", "");
        let find = |pattern: &str| {
            let found = Regex::new(pattern).unwrap().captures(&output);
            found.unwrap_or_else(|| panic!("clang {version}: no `{pattern}` in\n{output}"))[1]
                .to_owned()
        };
        let mut location = find(r"mul nsw i32 %\w+, 41, !dbg (!\d+)");
        for line in [2, 5] {
            location = find(&format!(r"\n{location} = .*\(line: {line},.* inlinedAt: (!\d+)"));
        }
        find(&format!(r"\n{location} = .*\((line: 10),"));

        let sum = find(r"(%\w+) = add nsw i32 %\w+, 3");
        let variable = find(&format!(r"#dbg_value\(i32 {sum}, (!\d+), !DIExpression\(\)"));
        find(&format!(r#"\n{variable} = !DILocalVariable\(name: "(sum)""#));
        let variable = find(r"#dbg_value\(i32 %\w+, (!\d+), .*DW_OP_LLVM_fragment, 32, 32");
        find(&format!(r#"\n{variable} = !DILocalVariable\(name: "(pair)""#));
    }
}

#[test]
fn random_kernels_keep_their_results() {
    let folder = scratch();
    let host = folder.path().join("host.o");
    let mut clang = Command::new("clang-22");
    pipe(
        clang.args(["-c", "-fPIC", "-x", "c", "-", "-o"]).arg(&host),
        include_str!("optimizer/host.c"),
    )
    .unwrap();
    let execute = |module: &str| {
        let script = r#"ulimit -t 20 && exec lli-22 -O0 --extra-object "$0""#;
        pipe(Command::new("sh").args(["-c", script]).arg(&host), for_host(module))
    };
    let passes: Vec<&str> =
        PASSES.iter().filter(|pass| pass.kind == Kind::Optimize).map(|pass| pass.name).collect();
    for_each(&seeds(24), |&seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let source = kernels::program(&mut random);
        let version = if seed % 3 == 2 { 14 } else { 22 };
        let list: Vec<&str> = (0..12).filter_map(|_| random.choice(&passes).copied()).collect();
        let list = format!("--passes=sroa,{}", list.join(","));
        let check = || {
            let input = pipe(&mut opencl_clang(version), &source)?;
            let expected = execute(&optimize(&input, &["-O0"])?)?;
            for arguments in ["-O2", if seed % 4 == 0 { "-O1" } else { &list }] {
                let output = optimize(&input, &[arguments])?;
                is_fit(version, &input, &output)?;
                if execute(&output)? != expected {
                    return Err(format!("{arguments} changes the results"));
                }
                if arguments == "-O2" && seed % 4 == 1 {
                    let debug =
                        optimize(&pipe(opencl_clang(version).arg("-g"), &source)?, &["-O2"])?;
                    llvm_accepts(version, &debug)?;
                    same_code(version, &output, &debug)?;
                }
            }
            let level = if seed % 2 == 0 { "-O2" } else { "-O0" };
            let spirv =
                pipe_bytes(respin().args(["compile", "-", "--emit", "spv", level]), &input)?;
            crate::khronos::validate(&spirv)?;
            let back = pipe(respin().args(["compile", "-", "--passes", "none"]), spirv)?;
            if execute(&back)? != expected {
                return Err(format!("SPIR-V at {level} changes the results"));
            }
            Ok(())
        };
        check().map_err(|error: String| {
            let path = format!("{}/kernel-{seed}.cl", env!("CARGO_TARGET_TMPDIR"));
            fs::write(&path, &source).unwrap();
            format!("{path}, by clang {version}: {error}")
        })
    });
}
