//! SPIR-V from real producers, read without an outside program.

#[path = "../suite/spirv/assembler/mod.rs"]
pub mod assembler;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

const LLC: &[&str] = &["llc-22 -O0 -mtriple=spirv64 -filetype=obj -o -"];

/// What a pipeline of tools makes of `input`, unless one of them fails.
fn filtered(pipeline: &[&str], input: Vec<u8>) -> Option<Vec<u8>> {
    pipeline.iter().try_fold(input, |input, line| {
        let words: Vec<&str> = line.split(' ').collect();
        let output = spawn(Command::new(words[0]).args(&words[1..]), &input);
        output.status.success().then_some(output.stdout)
    })
}

/// The module as SPIR-V, if the tools manage. The result is kept beside the tests, by content.
fn converted(pipeline: &[&str], module: &Path) -> Option<PathBuf> {
    let (input, folder) = (read(module), Path::new(env!("CARGO_TARGET_TMPDIR")).join("spirv"));
    let digest = xxhash_rust::xxh3::xxh3_64(&[pipeline.concat().as_bytes(), &input].concat());
    let path = folder.join(format!("{digest:016x}.spv"));
    if !path.exists() {
        fs::create_dir_all(&folder).unwrap();
        let draft = tempfile::NamedTempFile::new_in(&folder).unwrap();
        fs::write(&draft, filtered(pipeline, input).unwrap_or_default()).unwrap();
        draft.persist(&path).unwrap();
    }
    (path.metadata().unwrap().len() > 0).then_some(path)
}

/// `llvm-spirv-14 -r` passes every case too.
#[test]
fn kernels_give_their_known_answers_after_the_translator() {
    let (inputs, outputs) = (corpus("exec-clang14"), scratch());
    for_each(&files(&inputs, "ll"), |input| {
        let module = converted(&["llvm-as-14", "llvm-spirv-14"], input).ok_or("no translation")?;
        let text = compile(&module, &["--verify-each"])?;
        fs::write(outputs.path().join(input.file_name().unwrap()), text).unwrap();
        Ok(())
    });
    let mut oracle = Command::new("python3");
    let verdict = run(oracle.arg(shared("corpus/execute")).arg(inputs).arg(outputs.path()));
    assert_eq!(verdict.unwrap().trim(), "2625 passed, 0 failed");
}

/// Debian's `spirv-val` rejects many of these for a null constant as a field's index, which respin
/// reads. So only one that respin refuses has to be invalid.
#[test]
fn what_llc_emits_is_read_to_valid_ir() {
    let modules = [files(&corpus("apps"), "ll"), files(&corpus("hashcat"), "ll")].concat();
    let valid = std::sync::atomic::AtomicUsize::new(0);
    for_each(&modules, |module| {
        let Some(path) = converted(LLC, module) else { return Ok(()) };
        match compile(&path, &["--passes", "none"]) {
            Ok(text) => {
                valid.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                llvm_accepts(22, text)
            }
            Err(error) => run(Command::new("spirv-val").arg(&path)).map_or(Ok(()), |_| Err(error)),
        }
    });
    assert!(valid.into_inner() >= 90);
}

#[test]
fn optimised_modules_with_lines_are_read() {
    let pipeline = ["opt-15 -O2", "llvm-spirv-15"];
    let modules = files(&corpus("dialects"), "ll");
    let is_old =
        |path: &&PathBuf| !String::from_utf8_lossy(&read(path)).contains("clang version 19");
    let modules: Vec<_> = modules.iter().filter(is_old).step_by(3).collect();
    let with_lines = ["opt-15 -passes=debugify", pipeline[0], pipeline[1]];
    let paths: Vec<_> = modules.iter().filter_map(|path| converted(&with_lines, path)).collect();
    for_each(&paths, |path| {
        let text = compile(path, &["--verify-each"])?;
        assert!(text.contains("!DILocation("));
        llvm_accepts(14, &text).and(llvm_accepts(22, &text))
    });
}

#[test]
fn builtins_get_the_names_that_clang_gives_them() {
    let clang = "clang-14 -x cl - -target spir64 -cl-std=CL2.0 -O1 -Xclang -disable-llvm-passes \
        -S -emit-llvm -o -";
    let original = filtered(&[clang], read(&project("testdata/spirv/builtins.cl"))).unwrap();
    let module = filtered(&["llvm-as-14", "llvm-spirv-14"], original.clone()).unwrap();
    let text = pipe(respin().args(["compile", "-", "--passes", "none"]), module).unwrap();
    llvm_accepts(14, &text).unwrap();
    let declared = |text: &str| -> BTreeSet<String> {
        let lines = text.lines().filter(|line| line.starts_with("declare"));
        let names = lines.map(|line| line.split(['@']).nth(1).unwrap().split('(').next().unwrap());
        names.filter(|name| !name.starts_with("llvm.")).map(String::from).collect()
    };
    let (ours, theirs) = (declared(&text), declared(&String::from_utf8(original).unwrap()));
    assert!(ours.len() > 100);
    assert_eq!(ours.symmetric_difference(&theirs).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_first_tier_s_cases_are_real_spirv_and_give_real_ir() {
    for_each(&Vec::from_iter(assembler::cases().into_iter().map(|case| case.0)), |name| {
        let text = assembler::case(name);
        let compiled = |module| {
            pipe(respin().args(["compile", "-"]).args(assembler::arguments(&text)), module)
        };
        let real = filtered(&["spirv-as --target-env spv1.6 - -o -"], text.clone().into_bytes());
        let real = real.ok_or("spirv-as rejects it")?;
        if !text.contains("; INVALID:") {
            pipe(Command::new("spirv-val").arg("-"), &real)?;
        }
        let output = compiled(real)?;
        assert_eq!(output, compiled(assembler::bytes(&assembler::assemble(&text)))?, "{name}");
        llvm_accepts(14, &output).and(llvm_accepts(22, &output))
    });
}
