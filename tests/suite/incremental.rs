//! After any edits, with any thread count and cache, output and diagnostics are those of a fresh
//! single-threaded compile; and an edit that only renames or renumbers reruns no pass and
//! no writer.

mod accesses;
pub mod edits;
pub mod program;
mod render;

use std::fs;
use std::sync::Arc;

use fastrand::Rng;
use program::Program;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::driver::{Canceller, Compiled, Engine, IrText, Resources};
use respin::{CacheOptions, Format};

use crate::support::{self, seeds};

const EDITS: usize = 40;
pub const RECIPES: &[&str] = &[
    "--verify-each",
    "-O1",
    "-O0 --verify-each",
    "--abi intel --verify-each",
    "--abi intel -O0",
    "--target-env opencl1.2 --verify-each",
    "--target-env opencl1.2 --assume-device-fences --abi intel",
    "--passes none",
];

/// Text in the input's dialect, for no device in particular.
const PLAIN_TEXT: &str = "";
/// Outputs that a writer may refuse. A device chooses its own, and an engine stops short of bitcode.
const OTHER_OUTPUTS: &[&str] = &[
    "--emit spv",
    "--emit spv --whole-program",
    "--emit spv --device opencl2.0",
    "--device intel-tgllp",
    "--device pocl",
    "--llvm-version 14",
    "--device oclgrind",
];

/// Shows that the test reaches the cases that it is about.
#[derive(Debug, Default)]
struct Coverage {
    succeeded: usize,
    failed: usize,
    partly_reused: usize,
    cosmetic: usize,
    cancelled: usize,
    partly_recalled: usize,
    /// Builds of a new batch that parsed only some functions.
    partly_restored: usize,
    partly_rewritten: usize,
    /// Builds that gave SPIR-V, and those that its writer refused.
    spirv: usize,
    refused: usize,
}

#[test]
fn every_build_equals_a_fresh_one() {
    let coverage = edit_sessions(24, &[PLAIN_TEXT]);
    assert!(coverage.succeeded > coverage.failed, "{coverage:?}");
}

#[test]
fn so_does_every_build_to_spirv_or_to_llvm_14_as_devices_change() {
    let coverage = edit_sessions(16, OTHER_OUTPUTS);
    let Coverage { succeeded, spirv, refused, .. } = coverage;
    assert!(succeeded > spirv && spirv > refused && refused > 0, "{coverage:?}");
}

fn edit_sessions(count: u64, outputs: &[&'static str]) -> Coverage {
    let mut coverage = Coverage::default();
    let folder = tempfile::tempdir().unwrap();
    for seed in seeds(count) {
        // Every recipe gets its turn with the cache, which all seeds share.
        let has_cache = !(seed / RECIPES.len() as u64).is_multiple_of(3);
        let cache = has_cache.then(|| CacheOptions::new(folder.path()));
        edit_session(seed, outputs, cache, &mut coverage);
    }
    let Coverage { failed, partly_reused, cosmetic, cancelled, .. } = coverage;
    let Coverage { partly_recalled, partly_restored, partly_rewritten, .. } = coverage;
    let of_edits = [failed, partly_reused, partly_rewritten, cosmetic, cancelled];
    let of_cache = [partly_recalled, partly_restored];
    assert!(!of_edits.contains(&0) && !of_cache.contains(&0), "{coverage:?}");
    coverage
}

fn linting(resources: &Resources) -> Engine {
    let mut engine = Engine::with(resources, Canceller::default());
    engine.set_lints(Some(Default::default()));
    engine
}

fn fresh_engine() -> Engine {
    linting(&Resources::new(1, None).unwrap())
}

fn edit_session(
    seed: u64,
    outputs: &[&'static str],
    cache: Option<CacheOptions>,
    coverage: &mut Coverage,
) {
    let rng = &mut Rng::with_seed(seed);
    let mut program = Program::random(rng);
    let is_for_opencl = outputs != [PLAIN_TEXT];
    if is_for_opencl {
        program.keep_to_opencl();
    }
    let mut options = RECIPES[seed as usize % RECIPES.len()];
    let mut output_options = outputs[seed as usize % outputs.len()];
    let mut hidden_lines = false;
    let mut resources = Resources::for_batch(rng.usize(1..=4), cache.clone()).unwrap();
    let mut engine = linting(&resources);
    // A batch stores only the parses of long texts.
    let long_entry = format!("\nentry: ;{}\n", "-".repeat(4096));
    let (mut history, mut last_text) = (Vec::new(), String::new());
    let mut earlier = vec![program.clone()];
    // Whether the engine holds every result for the program as it was before this edit.
    let mut is_warm = false;
    for _ in 0..EDITS {
        let mut is_cosmetic = false;
        history.push(match rng.u8(..20) {
            0 => {
                options = rng.choice(RECIPES).unwrap();
                options
            }
            1 if rng.bool() => {
                hidden_lines = !hidden_lines;
                "hide or show line tables"
            }
            2 => {
                program = rng.choice(&earlier).unwrap().clone();
                "undo"
            }
            3..7 => {
                is_cosmetic = true;
                edits::cosmetic(&mut program, rng)
            }
            7..10 if outputs.len() > 1 => {
                output_options = rng.choice(outputs).unwrap();
                output_options
            }
            _ => edits::real(&mut program, rng),
        });
        if is_for_opencl {
            program.keep_to_opencl();
        }
        earlier.push(program.clone());
        let text = program.text().replace("\nentry:\n", &long_entry);
        let input = IrText { bytes: Arc::new(text.clone().into()), hidden_lines };
        let line = format!("{options} {output_options}");
        let recipe = support::recipe(&line.split_whitespace().collect::<Vec<_>>());

        let mut is_new_batch = false;
        if cache.is_some() && rng.u8(..3) == 0 {
            history.push("restart");
            resources.cache().unwrap().finish();
            // Otherwise it is the next module of a batch.
            is_new_batch = rng.bool();
            if is_new_batch {
                resources = Resources::for_batch(rng.usize(1..=4), cache.clone()).unwrap();
            }
            (engine, is_warm) = (linting(&resources), false);
        }
        if rng.u8(..8) == 0 {
            history.push("cancel");
            let (canceller, delay) = (engine.canceller(), rng.u32(..4).pow(3) * 20_000);
            if delay == 0 {
                canceller.cancel();
            }
            // Wherever the cancellation lands, the next build must be right.
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    (0..delay).for_each(|_| std::hint::spin_loop());
                    canceller.cancel();
                });
                coverage.cancelled += usize::from(engine.build(&input, &recipe).is_err());
            });
            canceller.reset();
            (is_warm, is_new_batch) = (false, false);
            if rng.bool() {
                continue;
            }
        }

        let compiled = engine.build(&input, &recipe).unwrap();
        let fresh = fresh_engine().build(&input, &recipe).unwrap();
        let bytes = |compiled: &Compiled| Some(compiled.output.as_ref()?.bytes().into_owned());
        let [output, expected] = [&compiled, &fresh].map(bytes);
        let fail = |why: String| -> ! {
            let folder = format!("{}/incremental-{seed}", env!("CARGO_TARGET_TMPDIR"));
            fs::create_dir_all(&folder).unwrap();
            let save =
                |name: &str, bytes: &[u8]| fs::write(format!("{folder}/{name}"), bytes).unwrap();
            let extension = recipe.format.extension();
            save("before.ll", last_text.as_bytes());
            save("after.ll", text.as_bytes());
            save(&format!("incremental.{extension}"), output.as_deref().unwrap_or_default());
            save(&format!("fresh.{extension}"), expected.as_deref().unwrap_or_default());
            panic!("seed {seed} with `{line}`: {why}\nedits: {history:?}\nfiles: {folder}");
        };
        if compiled.reports != fresh.reports {
            fail(format!("reports {:#?}, not {:#?}", compiled.reports, fresh.reports));
        } else if output != expected {
            fail("the output differs from that of a fresh compile".into());
        } else if compiled.phase_signature != fresh.phase_signature {
            fail("the phase signature differs from that of a fresh compile".into());
        } else if compiled.reports.iter().any(|report| report.code == INTERNAL_ERROR) {
            fail(format!("respin is at fault: {:#?}", compiled.reports));
        } else if line.trim() == "--passes none" && output.is_none() != program.is_broken() {
            fail(format!("the wrong verdict on the input: {:#?}", compiled.reports));
        } else if is_cosmetic && is_warm && !compiled.recompiled.is_empty() {
            fail(format!("{:?} were recompiled", compiled.recompiled));
        } else if is_cosmetic && is_warm && !compiled.rewritten.is_empty() {
            fail(format!("{:?} were written again", compiled.rewritten));
        }
        coverage.partly_rewritten +=
            usize::from((1..fresh.rewritten.len()).contains(&compiled.rewritten.len()));
        coverage.spirv += usize::from(recipe.format == Format::SpirV && output.is_some());
        coverage.refused += usize::from(fresh.reports.iter().any(|it| it.code == "not-in-spirv"));
        coverage.cosmetic += usize::from(is_cosmetic && is_warm && !fresh.recompiled.is_empty());
        coverage.partly_reused +=
            usize::from((1..fresh.recompiled.len()).contains(&compiled.recompiled.len()));
        coverage.partly_recalled += usize::from(compiled.tally.hits * compiled.tally.affected > 0);
        coverage.partly_restored +=
            usize::from(is_new_batch && (1..fresh.parsed).contains(&compiled.parsed));
        is_warm = output.is_some();
        *if is_warm { &mut coverage.succeeded } else { &mut coverage.failed } += 1;
        last_text = text;
    }
}
