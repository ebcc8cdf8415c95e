//! Random programs mean the same after `-O1`, after `-O2` and after passes in any order.
//!
//! A program is defined for every input: its loops end, its accesses are in bounds, and poison is
//! kept away from branches and addresses. It still computes with poison and `undef`, and shows the
//! results, so the interpreter sees whether a pass has spread them.

mod builder;
mod expressions;
mod module;
mod statements;
mod storage;

use fastrand::Rng;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::ir::Symbol;
use respin::internal::passes::{Kind, PASSES};

use self::module::{BUFFER_SIZE, Generated, ITEMS, generate};
use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare};
use crate::support::{compile, output, seeds};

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
fn any_order_of_passes_keeps_the_meaning_of_random_programs() {
    check_programs("order", 120, |rng| vec!["--passes".into(), random_passes(rng).join(",")]);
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
    let target = match output(&build).as_deref().map(Executable::read) {
        Some(Ok(target)) => target,
        Some(Err(why)) => return Verdict::Wrong(why),
        None => return Verdict::Wrong(format!("there is no output: {:?}", build.diagnostics)),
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
