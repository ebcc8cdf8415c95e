//! Random shaders mean the same at each level and after passes in any order, and each build after
//! an edit equals a fresh one.
//!
//! A program is defined for every input: its loops end, its accesses are in bounds, and what may be
//! undefined, such as a derivative in divergent code, is only ever shown.

mod builder;
mod control;
mod edits;
mod expressions;
mod judge;
mod program;
mod statements;
mod types;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use respin::internal::passes::{Kind, PASSES};

use self::program::Program;
use crate::evaluator::Verdict;
use crate::evaluator::shader::{Dispatch, INVOCATIONS, Precision, Shader, compare_shaders};
use crate::spirv::assembler::{assemble, bytes};
use crate::support::{compile_shader, seeds};

#[test]
fn reading_and_writing_keep_the_meaning_of_random_shaders() {
    check_programs("O0", 12, |_| vec!["-O0".into()]);
}

#[test]
fn o2_keeps_the_meaning_of_random_shaders() {
    check_programs("O2", 24, |_| vec!["-O2".into()]);
}

#[test]
fn os_keeps_the_meaning_of_random_shaders() {
    check_programs("Os", 12, |_| vec!["-Os".into()]);
}

#[test]
fn any_order_of_passes_keeps_the_meaning_of_random_shaders() {
    check_programs("order", 24, |rng| vec!["--passes".into(), random_passes(rng).join(",")]);
}

fn random_passes(rng: &mut Rng) -> Vec<&'static str> {
    let optimizations =
        PASSES.iter().filter(|pass| pass.kind == Kind::Optimize && pass.takes_shaders());
    let names: Vec<&str> = optimizations.map(|pass| pass.name).collect();
    let mut passes: Vec<&str> = (0..rng.u8(1..12)).map(|_| *rng.choice(&names).unwrap()).collect();
    // Most passes have little to do before variables are promoted.
    if rng.u8(..4) > 0 {
        passes.insert(0, "sroa");
    }
    passes
}

fn check_programs(name: &str, count: u64, options: impl Fn(&mut Rng) -> Vec<String>) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shaders");
    fs::create_dir_all(&folder).unwrap();
    let mut failures = Vec::new();
    let mut undecided = Vec::new();
    for seed in seeds(count) {
        // Each test has programs of its own.
        let rng =
            &mut Rng::with_seed(name.bytes().fold(seed, |all, byte| all << 8 ^ u64::from(byte)));
        let program = Program::random(rng);
        let mut options = options(rng);
        // The verifier can hide a fault, as a pass whose result it refuses changes nothing.
        if seed % 2 == 0 {
            options.push("--verify-each".into());
        }
        let text = format!("; ARGS: {}\n{}", options.join(" "), program.text());
        let trial = Trial { program: &program, input: bytes(&assemble(&text)), seed };
        let path = folder.join(format!("{name}-{seed}.spvasm"));
        let output = trial.compile(&options);
        fs::write(path.with_extension("in.spv"), &trial.input).unwrap();
        fs::write(path.with_extension("out.spv"), output.as_deref().unwrap_or_default()).unwrap();
        match trial.judge(output) {
            Verdict::Refines => {}
            Verdict::Undecided(why) => undecided.push(format!("seed {seed}: {why}")),
            Verdict::Wrong(why) | Verdict::Unsupported(why) => {
                fs::write(&path, text).unwrap();
                let options = trial.up_to_the_first_fault(options).join(" ");
                failures.push(format!("seed {seed}, {}, {options}: {why}", path.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    assert!(
        undecided.len() <= seeds(count).count() / 10,
        "too few programs are defined:\n{}",
        undecided.join("\n")
    );
}

struct Trial<'a> {
    program: &'a Program,
    input: Vec<u8>,
    seed: u64,
}

impl Trial<'_> {
    fn compile(&self, options: &[String]) -> Result<Vec<u8>, String> {
        let build = compile_shader(&self.input, options);
        match (&build.output, build.diagnostics.first()) {
            (_, Some(said)) => Err(format!("{}: {} {:?}", said.code, said.message, said.notes)),
            (output, None) => Ok(output.as_ref().unwrap().bytes().into_owned()),
        }
    }

    fn judge(&self, output: Result<Vec<u8>, String>) -> Verdict {
        let target = match output.and_then(|output| Shader::read(&output)) {
            Ok(target) => target,
            Err(why) => return Verdict::Wrong(why),
        };
        let source = Shader::read(&self.input).unwrap();
        let run = |seed, is_hostile, precision| {
            let has_aliases = self.seed.is_multiple_of(3);
            let (invocations, fuel) = (INVOCATIONS, 100_000);
            let dispatch = Dispatch { seed, invocations, is_hostile, has_aliases, precision, fuel };
            compare_shaders(&source, &target, dispatch, &BTreeMap::new())
        };
        let verdict = run(self.seed, false, Precision::Full);
        if !matches!(verdict, Verdict::Refines) {
            return verdict;
        }
        // This one may well be undefined.
        match run(!self.seed, true, self.program.style.marks) {
            Verdict::Undecided(_) => Verdict::Refines,
            verdict => verdict,
        }
    }

    /// Cuts a list of passes off after the first whose output is wrong.
    fn up_to_the_first_fault(&self, mut options: Vec<String>) -> Vec<String> {
        if options[0] != "--passes" {
            return options;
        }
        let list = options[1].clone();
        let passes: Vec<&str> = list.split(',').collect();
        for count in 1..=passes.len() {
            options[1] = passes[..count].join(",");
            if matches!(self.judge(self.compile(&options)), Verdict::Wrong(_)) {
                break;
            }
        }
        options
    }
}
