//! After any edits to a shader, with any thread count and cache, a build equals a fresh one.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use respin::{Build, CacheOptions, Format, Options, Session};

use super::program::{CONTROLS, Program};
use crate::spirv::assembler::{assemble, bytes};
use crate::support::{compile_shader, options, seeds};

const EDITS: usize = 10;
const OPTIONS: [&[&str]; 6] = [
    &["-O2"],
    &["-O2", "--verify-each"],
    &["-Os"],
    &["-O0"],
    &["-O1", "--spec-constant", "0=2"],
    &["-O2", "--strip-debug", "--strip-unused-bindings"],
];

#[test]
fn every_build_of_a_shader_equals_a_fresh_one() {
    let cache = tempfile::tempdir().unwrap();
    let mut partly_reused = 0;
    for seed in seeds(6) {
        partly_reused += edit_session(seed, (seed % 2 == 0).then(|| cache.path()));
    }
    assert!(partly_reused > 0);
}

/// Counts the builds that recompiled some functions, but not all.
fn edit_session(seed: u64, cache: Option<&Path>) -> usize {
    let rng = &mut Rng::with_seed(seed);
    let open = |rng: &mut Rng| {
        let (threads, cache) = (rng.usize(1..=4), cache.map(CacheOptions::new));
        let options = Options { threads, cache, format: Format::SpirV, ..Options::default() };
        Session::open("test.spv", options).unwrap()
    };
    let mut session = open(rng);
    let mut program = Program::random(rng);
    let mut versions = vec![program.clone()];
    let mut words = OPTIONS[seed as usize % OPTIONS.len()];
    let mut history = Vec::new();
    let mut partly_reused = 0;
    for _ in 0..EDITS {
        let mut is_cosmetic = false;
        history.push(match rng.u8(..12) {
            0 => {
                words = rng.choice(OPTIONS).unwrap();
                "other options"
            }
            1 => {
                program = rng.choice(&versions).unwrap().clone();
                "undo"
            }
            2 if cache.is_some() => {
                session = open(rng);
                "restart"
            }
            3..6 => {
                is_cosmetic = !history.is_empty();
                cosmetic_edit(&mut program, rng)
            }
            _ => real_edit(&mut program, rng),
        });
        versions.push(program.clone());
        let input = bytes(&assemble(&program.text()));
        let own = session.options_mut();
        *own = Options {
            threads: own.threads,
            cache: own.cache.take(),
            format: own.format,
            ..options(words)
        };
        session.set_text("test.spv", &*input);
        let build = session.build().unwrap();
        let fresh = compile_shader(&input, words);

        let recompiled = &build.stats.recompiled;
        let fault = if fresh.output.is_none() {
            format!("there is no output: {:?}", fresh.diagnostics)
        } else if results(&build) != results(&fresh) {
            "it differs from a fresh compile".into()
        } else if is_cosmetic && !recompiled.is_empty() {
            format!("{recompiled:?} were recompiled")
        } else {
            partly_reused +=
                usize::from((1..fresh.stats.recompiled.len()).contains(&recompiled.len()));
            continue;
        };
        let stem = format!("{}/shader-edit-{seed}", env!("CARGO_TARGET_TMPDIR"));
        fs::write(format!("{stem}.before.spvasm"), versions[versions.len() - 2].text()).unwrap();
        fs::write(format!("{stem}.after.spvasm"), program.text()).unwrap();
        panic!("seed {seed} with {words:?}: {fault}\nedits: {history:?}\nfiles: {stem}.*");
    }
    partly_reused
}

fn results(build: &Build) -> (Option<Vec<u8>>, Vec<&String>) {
    let output = build.output.as_ref().map(|output| output.bytes().into_owned());
    (output, build.diagnostics.iter().map(|it| &it.message).collect())
}

fn cosmetic_edit(program: &mut Program, rng: &mut Rng) -> &'static str {
    match &mut program.first_line {
        Some(line) if rng.bool() => {
            *line += 7;
            "move the lines"
        }
        _ => {
            program.padding += 1;
            "renumber the ids"
        }
    }
}

fn real_edit(program: &mut Program, rng: &mut Rng) -> &'static str {
    let function = rng.usize(..program.functions.len());
    let is_helper = function + 1 < program.functions.len();
    match rng.u8(..12) {
        0 => {
            program.default_of_special += 1;
            "another default for the specialisation constant"
        }
        1 => {
            program.style.minor_version = rng.u8(3..=6);
            "another version"
        }
        2 => {
            program.first_line = program.first_line.xor(Some(1));
            "add or drop the lines"
        }
        3 | 4 if !program.privates.is_empty() => {
            program.privates[0].initializer = (rng.u8(..4) > 0).then(|| rng.u64(..));
            "another initialiser"
        }
        5 if is_helper => {
            program.functions[function].control = rng.choice(CONTROLS).unwrap();
            "another hint on inlining"
        }
        6 if is_helper => {
            let result = rng.bool().then(|| program.random_type(rng));
            program.functions[function].result = result;
            "another type of result"
        }
        _ => {
            program.functions[function].seed = rng.u64(..);
            "another body"
        }
    }
}
