//! Real Vulkan shaders, judged by SPIRV-Tools and by what they compute on lavapipe.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::khronos::recent;
use crate::support::*;

const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];

/// Those that `tests/external/run` builds.
fn sets() -> Vec<&'static str> {
    let mut sets =
        vec!["ggml", "fsr2", "materials", "toys", "slang", "stages", "features", "debug", "cache"];
    if is_full() {
        sets.extend(["wgsl", "linked"]);
    }
    sets
}

fn modules(set: &str) -> Vec<PathBuf> {
    files(&shaders(set), "spv")
}

fn all_modules() -> Vec<PathBuf> {
    sets().into_iter().flat_map(modules).collect()
}

pub fn validate_for(environment: &str, module: &[u8]) -> Outcome {
    let options = ["--scalar-block-layout", "--target-env", environment, "-"];
    pipe(recent("spirv-val").args(options), module).map(drop)
}

/// By Vulkan's rules. An input that breaks those, as most of naga's do, must still keep SPIR-V's.
fn validate(input: &[u8], output: &[u8]) -> Outcome {
    validate_for("vulkan1.4", output).or_else(|error| match validate_for("vulkan1.4", input) {
        Ok(()) => Err(error),
        Err(_) => validate_for("spv1.6", output),
    })
}

fn disassemble(module: &[u8]) -> Outcome<String> {
    pipe(recent("spirv-dis").args(["--raw-id", "--no-indent", "--no-header", "-"]), module)
}

#[test]
fn the_corpus_is_valid_at_each_level() {
    for (turn, level) in LEVELS.into_iter().enumerate() {
        let step = if level == "-O2" { 1 } else { 3 };
        for_each(&sample_from(all_modules(), turn, step), |input| {
            let output = compile_to_spirv(input, &[level, "--verify-each"])?;
            validate(&read(input), &output).map_err(|error| format!("{level}: {error}"))
        });
    }
}

#[test]
fn shaders_compute_what_they_did() {
    let mut passed = 0;
    for set in sets() {
        let inputs = sample(modules(set), 16);
        let name = |input: &PathBuf| regex::escape(&input.file_stem().unwrap().to_string_lossy());
        let names: Vec<String> = inputs.iter().map(name).collect();
        for level in sample(vec!["-O2", "-O0", "-Os"], 2) {
            let outputs = scratch();
            for_each(&inputs, |input| {
                let output = outputs.path().join(input.file_name().unwrap());
                compile(input, &[level, "-o", output.to_str().unwrap()]).map(drop)
            });
            let mut oracle = Command::new("python3");
            oracle.arg("-B").arg(shared("shaders/execute")).arg(shaders(set)).arg(outputs.path());
            let verdict = run(oracle.arg("-k").arg(format!("^({})$", names.join("|"))));
            let verdict = verdict.unwrap_or_else(|error| panic!("{set} {level}: {error}"));
            passed += verdict.split(' ').next().unwrap().parse::<usize>().unwrap();
        }
    }
    // The oracle only validates what it cannot run.
    assert!(passed >= 40, "only {passed} modules were run");
}

/// The instructions that say how the host and other stages reach the module, with the variables' names.
fn interface(module: &[u8]) -> Outcome<BTreeSet<String>> {
    let listing = disassemble(module)?;
    let lines = || listing.lines().map(|line| (line, line.split(' ').collect::<Vec<_>>()));
    let mut found = BTreeSet::new();
    let mut reached = BTreeSet::new();
    for (line, words) in lines() {
        match words[..] {
            ["OpDecorate", id, "DescriptorSet" | "Binding" | "Location" | "SpecId", ..] => {
                reached.insert(id);
            }
            ["OpEntryPoint", stage, _, name, ..] => _ = found.insert(format!("{stage} {name}")),
            ["OpExecutionMode" | "OpExecutionModeId" | "OpCapability" | "OpExtension", ..] => {
                found.insert(line.to_owned());
            }
            _ => {}
        }
    }
    for (line, words) in lines() {
        if let ["OpDecorate" | "OpName", id, ..] | [id, "=", ..] = words[..]
            && reached.contains(id)
        {
            found.insert(line.to_owned());
        }
    }
    Ok(found)
}

#[test]
fn the_interface_is_untouched() {
    for_each(&sample(all_modules(), 5), |input| {
        let (before, after) =
            (interface(&read(input))?, interface(&compile_to_spirv(input, &[])?)?);
        match before.symmetric_difference(&after).next() {
            Some(line) => Err(format!("only one of input and output has `{line}`")),
            None => Ok(()),
        }
    });
}

#[test]
fn stripping_leaves_valid_modules() {
    for_each(&sample_from(all_modules(), 1, 7), |input| {
        let output = compile_to_spirv(input, &["--strip-debug", "--strip-unused-bindings"])?;
        validate(&read(input), &output)?;
        let listing = disassemble(&output)?;
        let debug_info = ["OpName", "OpLine", "OpSource", "DebugInfo"];
        match debug_info.into_iter().find(|word| listing.contains(word)) {
            Some(word) => Err(format!("{word} is left")),
            None => Ok(()),
        }
    });
}

/// A module after spirv-opt has taken its debug info out.
fn stripped(module: &[u8]) -> Outcome<Vec<u8>> {
    let options = ["--strip-debug", "--strip-nonsemantic", "--skip-validation", "-", "-o", "-"];
    pipe_bytes(recent("spirv-opt").args(options), module)
}

/// The opcodes within a module's functions.
fn code(module: &[u8]) -> Outcome<Vec<String>> {
    let listing = disassemble(module)?;
    let opcodes = listing.split_whitespace().filter(|word| word.starts_with("Op"));
    Ok(opcodes.skip_while(|&word| word != "OpFunction").map(String::from).collect())
}

#[test]
fn debug_info_survives_and_changes_no_code() {
    for_each(&sample(modules("debug"), 3), |input| {
        let output = compile_to_spirv(input, &[])?;
        let (before, after) = (disassemble(&read(input))?, disassemble(&output)?);
        let kinds = ["OpLine", "DebugLine", "DebugScope", "DebugFunctionDefinition"];
        if let Some(kind) = kinds.iter().find(|&it| before.contains(it) && !after.contains(it)) {
            return Err(format!("no {kind} is left"));
        }
        let plain = pipe_bytes(respin().args(["compile", "-"]), stripped(&read(input))?)?;
        if code(&stripped(&output)?)? == code(&plain)? { Ok(()) } else { Err("it differs".into()) }
    });
}

#[test]
fn a_batch_from_cached_functions_gives_what_each_compile_gives() {
    let (inputs, folder) = (shaders("cache"), scratch());
    let [outputs, cache] = ["out", "cache"].map(|name| folder.path().join(name));
    run(respin().arg("batch").arg(&inputs).arg("-o").arg(&outputs).arg("--cache").arg(cache))
        .unwrap();
    for_each(&sample(modules("cache"), 3), |input| {
        let output = read(&outputs.join(input.file_name().unwrap()));
        if output == compile_to_spirv(input, &[])? { Ok(()) } else { Err("it differs".into()) }
    });
}

#[test]
fn the_bundled_shader_is_that_of_its_source() {
    let (source, folder) = (project("testdata/examples/lit.frag"), scratch());
    let output = folder.path().join("lit.frag.spv");
    let mut glslang = Command::new(shaders("tools/bin/glslang"));
    run(glslang.args(["-V", "-Od", "-o"]).arg(&output).arg(&source)).unwrap();
    let bundled: &Path = &source.with_extension("frag.spv");
    assert!(fs::read(output).unwrap() == read(bundled));
    validate(&read(bundled), &compile_to_spirv(bundled, &[]).unwrap()).unwrap();
}
