//! `respin batch` on a shader cache, against as many opts at once as there are cores.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::process::{Contender, Cost, measure, side_by_side};
use crate::{Args, Comparison, Fallible, formats, median, ms, versus};

const NEW_FUNCTION: &str =
    "\ndefine spir_func i32 @gained(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}\n";

pub fn run(args: &Args, set: &Path) -> Fallible {
    let modules = versus::modules(set, "ll")?;
    println!("\n{}: a batch of {} modules", set.display(), modules.len());
    if args.wants(Comparison::Optimize) {
        against_opt(args, set, &modules)?;
    }
    if args.wants(Comparison::Formats) {
        formats::unchanged_batch(args, set)?;
    }
    Ok(())
}

/// A batch that keeps its outputs and its cache in `folder`.
pub fn command(args: &Args, input: &Path, folder: &Path) -> Command {
    let mut command = Command::new(&args.respin);
    command.arg("batch").arg(input);
    command.arg("-o").arg(folder.join("out")).arg("--cache").arg(folder.join("cache"));
    command
}

fn against_opt(args: &Args, set: &Path, modules: &[PathBuf]) -> Fallible {
    let scratch = tempfile::tempdir()?;
    let path = |name: &str| scratch.path().join(name);
    let batch = |input: &Path| measure(&mut command(args, input, scratch.path()));
    let remove = |names: &[&str]| {
        for name in names {
            _ = fs::remove_dir_all(path(name));
        }
    };

    let shared = most_shared(modules)?;
    copy(modules, &path("gained"), |text| text + NEW_FUNCTION)?;
    copy(modules, &path("changed"), |text| change(text, &shared))?;
    let mut costs: [Vec<Cost>; 5] = Default::default();
    for _ in 0..args.runs {
        remove(&["cache", "out"]);
        costs[0].push(batch(set)?);
        costs[1].push(batch(set)?);
        remove(&["out"]);
        costs[2].push(batch(set)?);
        costs[3].push(batch(&path("gained"))?);
        costs[4].push(batch(&path("changed"))?);
    }
    // Another triple makes every function new, so this is ten times the work.
    for number in 0..10 {
        let triple = format!("target triple = \"spir64-copy{number}");
        let rename = |text: String| text.replace("target triple = \"spir64", &triple);
        copy(modules, &path(&format!("tenfold/{number}")), rename)?;
    }
    remove(&["cache", "out"]);
    let tenfold = batch(&path("tenfold"))?;

    let peer = side_by_side(&Contender::opt_o2(args), modules)?;

    let names = [
        "empty cache",
        "nothing changed",
        "nothing changed, outputs deleted",
        "every module gains a function",
        &format!("`{shared}` changes"),
    ];
    let time = |costs: &[Cost]| median(costs.iter().map(|cost| cost.wall).collect());
    for (name, costs) in names.iter().zip(&costs) {
        let speed = peer.div_duration_f64(time(costs));
        println!("  {name:36} {speed:6.1}x as fast ({} vs {})", ms(time(costs)), ms(peer));
    }
    let peak = costs[0].iter().map(|cost| cost.peak_memory).max().unwrap_or(1) as f64;
    println!(
        "  {:36} {:6.1}x the time; {:.2}x the memory ({:.0} vs {:.0} MB)",
        "ten times the work",
        tenfold.wall.div_duration_f64(time(&costs[0])),
        tenfold.peak_memory as f64 / peak,
        tenfold.peak_memory as f64 / 1e6,
        peak / 1e6,
    );
    Ok(())
}

fn copy(modules: &[PathBuf], folder: &Path, edit: impl Fn(String) -> String) -> Fallible {
    fs::create_dir_all(folder)?;
    modules.iter().try_for_each(|module| {
        let name = module.file_name().unwrap_or_default();
        let mut file = File::create(folder.join(name))?;
        file.write_all(edit(fs::read_to_string(module)?).as_bytes())?;
        // Otherwise the system writes the copies back while a batch is timed.
        Ok(file.sync_all()?)
    })
}

/// Of the functions with a number to change, the one that most modules define.
fn most_shared(modules: &[PathBuf]) -> Fallible<String> {
    let definition = Regex::new(r"(?s)\ndefine [^@]*@([\w.]+)\(.*?\n\}")?;
    let number = operand();
    let mut counts = BTreeMap::<String, usize>::new();
    for module in modules {
        let text = fs::read_to_string(module)?;
        for found in definition.captures_iter(&text).filter(|found| number.is_match(&found[0])) {
            *counts.entry(found[1].into()).or_default() += 1;
        }
    }
    Ok(counts.into_iter().max_by_key(|entry| entry.1).ok_or("no function has a number")?.0)
}

/// Matches up to a constant operand of integer arithmetic.
fn operand() -> Regex {
    Regex::new(r"= (?:add|sub|mul|and|or|xor)[ a-z]* i32 %[\w.]+, -?\d").expect("it is valid")
}

/// Flips the lowest bit of one digit of the function's first such operand.
fn change(mut text: String, function: &str) -> String {
    let name = format!("@{function}(");
    let is_definition =
        |at: &usize| text[..*at].rsplit('\n').next().is_some_and(|it| it.starts_with("define"));
    let start = text.match_indices(&name).map(|found| found.0).find(is_definition);
    if let Some(end) = start.and_then(|start| Some(operand().find_at(&text, start)?.end())) {
        let digit = char::from(text.as_bytes()[end - 1] ^ 1);
        text.replace_range(end - 1..end, digit.encode_utf8(&mut [0]));
    }
    text
}
