//! A truncated or corrupted module gets a located error or valid output, and never a panic.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use respin::Recipe;
use respin::internal::diagnostic::INTERNAL_ERROR;
use respin::internal::driver::{Engine, IrText};

use crate::files::case::{Case, cases};
use crate::incremental::program::Program;
use crate::support::{options, seeds};

#[test]
fn damage_is_reported_in_its_place() {
    let file = |case: Case| {
        let valid = case.text.split("\n\n").filter(|paragraph| !paragraph.contains("; error: "));
        let lines = valid.flat_map(str::lines).filter(|line| !line.starts_with(';'));
        (lines.collect::<Vec<_>>().join("\n"), options(&case.arguments()).recipe)
    };
    let program = |seed| {
        let text = Program::random(&mut Rng::with_seed(seed)).text();
        let abi = if seed % 2 == 0 { "intel" } else { "generic" };
        (text, options(&["--verify-each", "--abi", abi]).recipe)
    };
    let files = ["passes", "reader", "verifier"].into_iter().flat_map(cases).map(file);
    let samples: Vec<(String, Recipe)> = files.chain((0..8).map(program)).collect();
    let only_read = options(&["--passes", "none"]).recipe;
    let mut engine = Engine::new(1).unwrap();
    let mut build = |bytes: &[u8], recipe: &Recipe| {
        let input = IrText { bytes: Arc::new(bytes.to_vec()), hidden_lines: false };
        let build = catch_unwind(AssertUnwindSafe(|| engine.build(&input, recipe).unwrap()));
        build.map_err(|_| "it panics".to_string())
    };
    let mut rejected = 0;
    for seed in seeds(3000) {
        let rng = &mut Rng::with_seed(seed);
        let (sample, recipe) = rng.choice(&samples).unwrap();
        let (mut text, donor) =
            (sample.clone().into_bytes(), rng.choice(&samples).unwrap().0.as_bytes());
        (0..rng.u8(1..3)).for_each(|_| damage(&mut text, donor, rng));
        let verdict = build(&text, recipe).and_then(|compiled| {
            for report in &compiled.reports {
                let is_located = report.place.ir.as_ref().is_some_and(|ir| ir.end <= text.len());
                if report.code == INTERNAL_ERROR || !is_located {
                    return Err(format!("it gives {report:?}"));
                }
            }
            let has_error = compiled.reports.iter().any(|report| report.is_error());
            rejected += usize::from(has_error);
            match compiled.output {
                None if has_error => Ok(()),
                Some(output) if !has_error => match build(output.text().as_bytes(), &only_read)? {
                    again if again.output.is_some() => Ok(()),
                    again => Err(format!("its output is rejected: {:?}", again.reports)),
                },
                _ => Err("there must be either an error or output".into()),
            }
        });
        if let Err(why) = verdict {
            let path = format!("{}/damage-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, text).unwrap();
            panic!("seed {seed} made {path}, and with {recipe:?} {why}");
        }
    }
    assert!(rejected > 0, "no damage was noticed");
}

fn damage(text: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    const BYTES: &[u8] = b"\0\n\r \"!#$%(),-.019:;<=>@[\\]^{}*x\xff";
    const NUMBERS: &[&str] = &["0", "1", "-1", "4294967295", "4294967296", "99999999999999999999"];
    let at = rng.usize(..=text.len());
    let is_gap = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"%@!#_.".contains(byte);
    let around = |text: &[u8], at: usize, is_end: &dyn Fn(&u8) -> bool| {
        let start = text[..at].iter().rposition(is_end).map_or(0, |end| end + 1);
        start..text[at..].iter().position(is_end).map_or(text.len(), |length| at + length)
    };
    let is_newline = |byte: &u8| *byte == b'\n';
    let (word, line) = (around(text, at, &is_gap), around(text, at, &is_newline));
    let other = rng.usize(..=text.len());
    let (range, new) = match rng.u8(..9) {
        0 => (at..text.len(), Vec::new()),
        1 => (at..text.len().min(at + 1), vec![*rng.choice(BYTES).unwrap()]),
        2 => (at..text.len().min(at + rng.usize(1..40)), Vec::new()),
        3 => (word, Vec::new()),
        4 => (word, text[around(text, other, &is_gap)].to_vec()),
        5 => (word, donor[around(donor, rng.usize(..=donor.len()), &is_gap)].to_vec()),
        6 => {
            let digit = text[at..].iter().position(u8::is_ascii_digit).map_or(at, |n| at + n);
            let number = around(text, digit, &|byte| !byte.is_ascii_digit());
            (number, rng.choice(NUMBERS).unwrap().as_bytes().to_vec())
        }
        7 => (line, Vec::new()),
        _ => (line, text[around(text, other, &is_newline)].to_vec()),
    };
    text.splice(range, new);
}
