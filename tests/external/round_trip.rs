//! Reading and printing changes nothing that LLVM can see, and keeps the dialect.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

const SETS: &[&str] =
    &["big", "hashcat", "cache", "apps", "debug", "dialects", "exec", "exec-clang14", "exec-cl20"];

#[test]
fn corpus_modules() {
    let modules: Vec<PathBuf> = SETS.iter().flat_map(|set| files(&corpus(set), "ll")).collect();
    for_each(&sample(modules, 3), |path| {
        let input = String::from_utf8(read(path)).unwrap();
        let output = round_trip(22, &input)?;
        match clang_version(&input).ok_or("no clang signed the module")? {
            22 => Ok(()),
            version => llvm_accepts(version, &output),
        }?;
        same_dialect(&input, &output)
    });
}

#[test]
fn syntax_samples() {
    for_each(&files(&shared("syntax"), "ll"), |path| {
        round_trip(22, &String::from_utf8(read(path)).unwrap()).map(drop)
    });
}

#[test]
fn libclc_bitcode() {
    let mut libraries = files(Path::new("/usr/lib/clc"), "bc");
    let mut seen = HashSet::new();
    libraries.retain(|path| seen.insert(read(path)));
    for_each(&sample(libraries, 3), |path| {
        round_trip(22, &run(Command::new("llvm-dis-22").arg(path).args(["-o", "-"]))?).map(drop)
    });
}

/// Returns what `--passes none` makes of a module, if that version of `opt` prints both alike.
pub fn round_trip(version: u32, input: &str) -> Outcome<String> {
    let output = pipe(respin().args(["compile", "-", "--passes", "none"]), input)?;
    // Text that is the same already needs no LLVM, which takes ten times as long.
    if code_lines(input).eq(code_lines(&output)) {
        return Ok(output);
    }
    let print = |module| {
        pipe(Command::new(format!("opt-{version}")).args(["-S", "-disable-verify"]), module)
    };
    let (expected, found) = (print(input)?, print(&output)?);
    let mut found = code_lines(&found).chain(["the end"]);
    for expected in code_lines(&expected).chain(["the end"]) {
        if let Some(found) = found.next().filter(|&found| found != expected) {
            return Err(format!("LLVM reads the output differently:\n- {expected}\n+ {found}"));
        }
    }
    Ok(output)
}

/// The lines without their comments, apart from blank ones and `source_filename`.
fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| {
        let mut in_string = false;
        let starts_comment = |byte: u8| {
            in_string ^= byte == b'"';
            byte == b';' && !in_string
        };
        line[..line.bytes().position(starts_comment).unwrap_or(line.len())].trim()
    });
    lines.filter(|line| !line.is_empty() && !line.starts_with("source_filename"))
}

fn clang_version(module: &str) -> Option<u32> {
    module.rsplit_once("clang version ")?.1.split('.').next()?.parse().ok()
}

/// The spellings that `opt-22` does not tell apart must stay as they are.
pub fn same_dialect(input: &str, output: &str) -> Outcome {
    let spellings =
        ["* %", "ptr %", "#dbg_", "call void @llvm.dbg.", "splat (", "nocapture", "memory("];
    let has = |text, spelling| code_lines(text).any(|line| line.contains(spelling));
    match spellings.iter().find(|&&spelling| has(input, spelling) != has(output, spelling)) {
        Some(spelling) => Err(format!("`{spelling}` is in only one of the input and the output")),
        None => Ok(()),
    }
}
