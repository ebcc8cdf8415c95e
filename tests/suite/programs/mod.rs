//! Random programs mean the same at each level and after passes in any order, and after
//! the writers of SPIR-V and of LLVM 14's typed pointers.
//!
//! A program is defined for every input: its loops end, its accesses are in bounds, and poison is
//! kept away from branches and addresses. It still computes with poison and `undef`, and shows the
//! results, so the interpreter sees whether a pass has spread them.

mod builder;
mod counters;
mod expressions;
mod module;
mod statements;
mod storage;
mod streams;

use std::collections::HashMap;

use fastrand::Rng;
use respin::Severity;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::ir::Symbol;
use respin::internal::passes::{Kind, PASSES};

use self::module::{BUFFER_SIZE, Generated, ITEMS, generate};
use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare};
use crate::support::{compile, read_spirv, seeds};

const INPUTS: u64 = 2;

#[test]
fn o1_keeps_the_meaning_of_random_programs() {
    check_programs("O1", 40, |_| vec!["-O1".into()]);
}

#[test]
fn o2_keeps_the_meaning_of_random_programs() {
    check_programs("O2", 120, |_| vec!["-O2".into()]);
}

#[test]
fn o3_keeps_the_meaning_of_random_programs() {
    check_programs("O3", 80, |_| vec!["-O3".into()]);
}

#[test]
fn any_order_of_passes_keeps_the_meaning_of_random_programs() {
    check_programs("order", 120, |rng| vec!["--passes".into(), random_passes(rng).join(",")]);
}

#[test]
fn spirv_keeps_the_meaning_of_random_programs() {
    check_programs("spv", 90, |rng| with_random_level(&["--emit", "spv"], rng));
}

#[test]
fn typed_pointers_keep_the_meaning_of_random_programs() {
    check_programs("typed", 60, |rng| with_random_level(&["--llvm-version", "14"], rng));
}

fn with_random_level(options: &[&str], rng: &mut Rng) -> Vec<String> {
    let level = rng.choice(["-O0", "-O1", "-O2", "-O3"]).unwrap();
    options.iter().copied().chain([level]).map(String::from).collect()
}

fn random_passes(rng: &mut Rng) -> Vec<&'static str> {
    let optimizations = PASSES.iter().filter(|pass| pass.kind == Kind::Optimize);
    let mut names: Vec<&str> = optimizations.map(|pass| pass.name).collect();
    // It is a lowering, but keeps the meaning too.
    names.push("legalize");
    let mut passes: Vec<&str> = (0..rng.u8(1..12)).map(|_| *rng.choice(&names).unwrap()).collect();
    // Most passes have little to do before variables are promoted.
    if rng.u8(..4) > 0 {
        passes.insert(0, "sroa");
    }
    passes
}

fn check_programs(name: &str, count: u64, options: impl Fn(&mut Rng) -> Vec<String>) {
    let mut failures = Vec::new();
    let mut undecided = Vec::new();
    let mut programs = 0;
    for seed in seeds(count) {
        // Each test has programs of its own.
        let mut rng =
            Rng::with_seed(name.bytes().fold(seed, |mixed, byte| mixed << 8 ^ u64::from(byte)));
        let program = generate(rng.u64(..));
        let mut options = options(&mut rng);
        // The verifier can hide a fault, as a pass whose result it refuses changes nothing.
        if seed % 2 == 0 {
            options.push("--verify-each".into());
        }
        programs += 1;
        match check(&program, &options) {
            Verdict::Refines => {}
            Verdict::Undecided(why) => undecided.push(format!("seed {seed}: {why}")),
            Verdict::Wrong(why) | Verdict::Unsupported(why) => {
                let path = format!("{}/program-{name}-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, format!("; ARGS: {}\n{}", options.join(" "), program.text))
                    .unwrap();
                failures.push(format!("seed {seed}, {path}, {}: {why}", options.join(" ")));
            }
        }
    }
    assert!(
        failures.is_empty(),
        "{} of {programs} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
    assert!(
        undecided.len() <= programs / 20,
        "too few programs are defined:\n{}",
        undecided.join("\n")
    );
}

fn check(program: &Generated, options: &[String]) -> Verdict {
    let source = match Executable::read(&program.text) {
        Ok(source) => source,
        Err(why) => return Verdict::Unsupported(format!("the generator is at fault: {why}")),
    };
    let build = compile(&*program.text, options);
    if let Some(fault) = build.diagnostics.iter().find(|it| it.code == INTERNAL_ERROR) {
        return Verdict::Wrong(format!("{} {:?}", fault.message, fault.notes));
    }
    let Some(output) = &build.output else {
        let error = build.diagnostics.iter().find(|it| it.severity == Severity::Error).unwrap();
        return Verdict::Wrong(format!("line {}: {}", error.place.span.line, error.message));
    };
    let is_spirv = options.iter().any(|word| word == "spv");
    let text = if is_spirv {
        read_spirv(&output.bytes()).map(|text| with_externals_of(&program.text, &text))
    } else {
        Ok(output.text())
    };
    let target = match text.and_then(|text| Executable::read(&text)) {
        Ok(target) => target,
        Err(why) => return Verdict::Wrong(why),
    };
    for input in 0..INPUTS {
        let conditions = Conditions {
            items: if program.is_collective { ITEMS as usize } else { 1 },
            buffer_size: BUFFER_SIZE,
            is_hostile: false,
            fuel: 200_000,
            reading: if input % 2 == 0 { Reading::Llvm } else { Reading::OpenCl },
        };
        let seed = program.text.len() as u64 + input;
        match compare(&source, &target, Symbol::new("k"), conditions, seed) {
            Verdict::Refines => {}
            verdict => return verdict,
        }
    }
    Verdict::Refines
}

/// SPIR-V does not say what an imported function may do, and the interpreter would take it for
/// another function. So this gives the imports of `text` the attributes that they have in `source`.
fn with_externals_of(source: &str, text: &str) -> String {
    let mut attributes = HashMap::new();
    for line in source.lines().filter(|line| line.starts_with("declare")) {
        let name = callee(line).unwrap();
        if !name.starts_with("_Z") && !name.starts_with("llvm.") {
            attributes.insert(name, line.rsplit_once(')').unwrap().1);
        }
    }
    let mut restored = String::new();
    for line in text.lines() {
        match callee(line).and_then(|name| attributes.get(name)) {
            Some(own) => {
                let (front, _) = line.rsplit_once(')').unwrap();
                let own = if line.starts_with("declare") { own } else { "" };
                restored += &format!("{front}){own}\n");
            }
            None => restored += &format!("{line}\n"),
        }
    }
    restored
}

/// The function that a line calls or declares.
fn callee(line: &str) -> Option<&str> {
    Some(line.split_once('@')?.1.split_once('(')?.0)
}
